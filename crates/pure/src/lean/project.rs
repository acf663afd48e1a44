//! The files of the Lake project.

use super::words::{identifier, word};
use super::{PROOFS, Printer};

/// The version of Lean that the library and the printer are written for.
pub const VERSION: &str = include_str!("../../lean/version").trim_ascii();
/// In the first line of each file that may be overwritten.
pub const MARKER: &str = "Written by aplomb, which overwrites this file as long as it starts with this line.";

macro_rules! library {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../lean/", $name)))),*] };
}

const LIBRARY: &[(&str, &str)] = &library![
    "Aplomb.lean",
    "Aplomb/Arithmetic.lean",
    "Aplomb/Bits.lean",
    "Aplomb/Floats.lean",
    "Aplomb/Integers.lean",
    "Aplomb/Lemmas.lean",
    "Aplomb/ListLemmas.lean",
    "Aplomb/Lists.lean",
    "Aplomb/Prelude.lean",
    "Aplomb/Result.lean",
    "Aplomb/Rules.lean",
    "Aplomb/Sequences.lean",
    "Aplomb/Specs.lean",
    "Aplomb/Step.lean",
    "Aplomb/Tactic/Attributes.lean",
    "Aplomb/Tactic/Bounds.lean",
    "Aplomb/Tactic/Facts.lean",
    "Aplomb/Tactic/Focus.lean",
    "Aplomb/Tactic/Inference.lean",
    "Aplomb/Tactic/Intervals.lean",
    "Aplomb/Tactic/Loops.lean",
    "Aplomb/Tactic/Omega.lean",
    "Aplomb/Tactic/Premises.lean",
    "Aplomb/Tactic/Rewrites.lean",
    "Aplomb/Tactic/Steps.lean",
    "Aplomb/Tactic/Walk.lean",
    "Aplomb/Valid.lean"
];

pub struct File {
    /// From the project's folder.
    pub path: String,
    pub text: String,
}

impl File {
    pub(super) fn lean(path: &str, text: &str) -> File {
        File { path: path.to_owned(), text: format!("-- {MARKER}\n{text}") }
    }
}

/// `csv-core` is `CsvCore`.
pub fn capitalized(name: &str) -> String {
    let each = |part: &str| {
        part.char_indices().map(|(at, it)| if at == 0 { it.to_ascii_uppercase() } else { it }).collect::<String>()
    };
    word(name).split(|char: char| !char.is_ascii_alphanumeric()).map(each).collect()
}

pub fn module_name(package: &str) -> String {
    let name = capitalized(package);
    let is_taken =
        ["Aplomb", "Audit", "Init", "Lake", "Lean", "Std", "Proofs"].iter().any(|it| it.eq_ignore_ascii_case(&name));
    if is_taken || identifier(&name) != name || !name.starts_with(char::is_alphabetic) {
        format!("Crate{name}")
    } else {
        name
    }
}

/// For a target whose `usize` has so many bits.
pub fn library_files(bits: u32) -> Vec<File> {
    let target = format!("\n/-- The width of `usize` and `isize`. -/\nabbrev Aplomb.pointerBits : Nat := {bits}\n");
    LIBRARY.iter().chain(&[("Aplomb/Target.lean", &*target)]).map(|(path, text)| File::lean(path, text)).collect()
}

/// The library and the settings of a project with these packages. It builds the user's proofs too if it `has_proofs`.
pub fn project_files(packages: &[&Printer], has_proofs: bool) -> Vec<File> {
    let bits = packages.first().map_or(usize::BITS, |printer| printer.module.pointer_bits);
    let mut files = vec![
        File { path: "lean-toolchain".to_owned(), text: format!("leanprover/lean4:v{VERSION}\n") },
        File { path: "lakefile.toml".to_owned(), text: lakefile(packages, has_proofs) },
    ];
    files.extend(library_files(bits));
    files
}

fn lakefile(packages: &[&Printer], has_proofs: bool) -> String {
    let targets = packages.iter().map(|it| &*it.name).chain(has_proofs.then_some(PROOFS.trim_end_matches(".lean")));
    let quoted: Vec<String> = targets.map(|target| format!("\"{target}\"")).collect();
    let libraries: String =
        ["\"Aplomb\"".to_owned()].iter().chain(&quoted).map(|it| format!("\n[[lean_lib]]\nname = {it}\n")).collect();
    format!("# {MARKER}\nname = \"translation\"\ndefaultTargets = [{}]\n{libraries}", quoted.join(", "))
}
