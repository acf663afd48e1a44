//! Asks rustc what the paths in a crate's bodies mean that lead through a dependency.
//!
//! No flag makes a dump of MIR print definitions. But declarations do print them, so we compile a crate that imports
//! each such path, and read its declarations. Imports that fail, as that of a method does, have no answer.

use super::{Driver, Error, Invocation};
use crate::Upstream;
use crate::hir::{self, Owner};
use crate::link::{Defined, Meaning, Reexports, extern_crate, is_std};
use crate::unit::Unit;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const CRATE_NAME: &str = "aplomb_paths";
/// The flags that decide which crates rustc finds, and whether it accepts them.
const KEPT_FLAGS: [&str; 6] = ["--extern", "--target", "--sysroot", "-L", "-C", "-Z"];

impl Driver<'_> {
    pub(super) fn reexports(
        self,
        unit: &Unit,
        upstream: &Upstream,
        invocation: &Invocation,
    ) -> Result<Reexports, Error> {
        let Reexports { meanings, disputed, .. } =
            self.resolve(&printed_paths(unit, upstream), upstream, invocation)?;

        // The models know `core::iter::sources::repeat::repeat` by its public path, which we suspect and rustc confirms.
        let values = meanings.values().filter_map(|meaning| meaning.value.as_ref());
        let suspected: BTreeMap<&Defined, String> =
            values.filter_map(|value| Some((value, without_inner_modules(value)?))).collect();
        let answers = self.resolve(&suspected.values().cloned().collect(), upstream, invocation)?.meanings;
        let confirmed =
            suspected.into_iter().filter(|(value, path)| answers.get(path).is_some_and(|it| it.is_value(value)));
        let public_paths = confirmed.map(|(value, path)| (value.clone(), path)).collect();
        Ok(Reexports { meanings, public_paths, disputed })
    }

    /// Each of `paths` starts with the real name of a direct dependency, or of one of the standard library's crates.
    fn resolve(
        self,
        paths: &BTreeSet<String>,
        upstream: &Upstream,
        invocation: &Invocation,
    ) -> Result<Reexports, Error> {
        if paths.is_empty() {
            return Ok(Reexports::default());
        }
        let folder = self.supervisor.scratch_folder("paths")?;
        let (source, printed) = (folder.join("lib.rs"), folder.join("declarations"));
        let importer = Importer::new(paths, &upstream.files);
        fs::write(&source, &importer.source).map_err(Error::io("write a scratch file"))?;
        let mut command = self.command(&Invocation { args: kept_flags(&invocation.args), ..invocation.clone() });
        command.args(["--crate-name", CRATE_NAME, "--crate-type=lib", "--edition=2021", "-Zunpretty=hir-tree"]);
        command.args(&importer.flags).env("RUSTC_BOOTSTRAP", "1").arg(source).arg("-o").arg(&printed);
        // The imports that fail give an exit status, and the others are printed all the same.
        self.run(command)?;
        let owners = hir::read(&printed, self.deadline).map_err(crate::LinkError::from)?;
        Ok(importer.answers(&owners))
    }
}

/// A crate that imports each path from every version of the crate where it starts.
struct Importer<'a> {
    source: String,
    flags: BTreeSet<String>,
    /// The path of each import, by the name that it gets.
    asked: BTreeMap<String, &'a str>,
}

impl<'a> Importer<'a> {
    fn new(paths: &'a BTreeSet<String>, files: &BTreeMap<String, BTreeSet<String>>) -> Importer<'a> {
        let (mut lines, mut flags, mut asked) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
        for path in paths {
            let Some((root, inside)) = path.split_once("::") else { continue };
            let mut crates = Vec::new();
            if is_std(root) {
                lines.insert(format!("extern crate {root} as the_{root};\n"));
                crates.push(format!("the_{root}"));
            } else {
                for (version, file) in files.get(root).into_iter().flatten().enumerate() {
                    flags.insert(format!("--extern=version{version}_{root}={file}"));
                    crates.push(format!("version{version}_{root}"));
                }
            }
            for krate in crates {
                let name = format!("import{}", asked.len());
                lines.insert(format!("use {krate}::r#{} as {name};\n", inside.replace("::", "::r#")));
                asked.insert(name, path.as_str());
            }
        }
        Importer { source: format!("#![no_std]\n{}", String::from_iter(lines)), flags, asked }
    }

    /// A path has no answer if two versions of its crate give it different meanings.
    fn answers(&self, owners: &[Owner]) -> Reexports {
        let mut meanings: BTreeMap<&str, Vec<Meaning>> = BTreeMap::new();
        for import in owners.iter().filter(|owner| owner.kind().is("Use") && !owner.imported().is_empty()) {
            if let Some(path) = import.imported_name().and_then(|name| self.asked.get(name)) {
                meanings.entry(path).or_default().push(meaning_of(import));
            }
        }
        let mut answers = Reexports::default();
        for (path, mut versions) in meanings {
            let root = path.split("::").next().unwrap_or_default();
            let mut containers = versions.iter().flat_map(|meaning| meaning.module.iter().chain(&meaning.ty));
            if versions.iter().all(|meaning| *meaning == versions[0]) {
                answers.meanings.insert(path.to_owned(), versions.swap_remove(0));
            } else if containers.any(|target| target.krate != root) {
                answers.disputed.insert(path.to_owned());
            }
        }
        answers
    }
}

fn meaning_of(import: &Owner) -> Meaning {
    let mut meaning = Meaning::default();
    for target in import.imported() {
        let defined = target.def_id("1").map(Defined::from);
        match target.head_at("0") {
            "Mod" => meaning.module = defined,
            "Struct" | "Enum" | "Union" | "Trait" | "Variant" => meaning.ty = defined,
            "Fn" | "Const" | "Static" => meaning.value = defined,
            _ => {}
        }
    }
    meaning
}

/// The paths into dependencies that the bodies print, with all their prefixes. Also each path into the standard
/// library that ends as one of those does, since a namesake there must be accounted for.
fn printed_paths(unit: &Unit, upstream: &Upstream) -> BTreeSet<String> {
    let roots = roots(unit, upstream);
    if roots.is_empty() {
        return BTreeSet::new();
    }
    let mut words = BTreeSet::new();
    for text in unit.bodies.values().filter_map(|body| body.text()) {
        let code = text.lines().filter(|line| !line.trim_ascii_start().starts_with(['/', '|']));
        for word in code.flat_map(|line| line.split(|c: char| c.is_ascii() && !is_in_path(c))) {
            if word.contains("::") && !words.contains(word) {
                words.insert(word.to_owned());
            }
        }
    }
    let (mut paths, mut of_std) = (BTreeSet::new(), Vec::new());
    for word in &words {
        let segments: Vec<&str> = word.split("::").map(|segment| segment.trim_start_matches("r#")).collect();
        // An `extern crate` may stand in any module, so the crate's name need not come first.
        for (at, root) in segments.iter().enumerate() {
            let mut inside = segments[at + 1..].iter().take_while(|segment| can_be_imported(segment));
            if is_std(root) {
                of_std.push(inside.by_ref().fold(root.to_string(), |path, segment| format!("{path}::{segment}")));
            }
            for mut path in roots.get(*root).into_iter().flatten().cloned() {
                for segment in inside.clone() {
                    path = format!("{path}::{segment}");
                    paths.insert(path.clone());
                }
            }
        }
    }
    let names: BTreeSet<&str> = paths.iter().map(|path| hir::last_segment(path)).collect();
    of_std.retain(|path| path.contains("::") && names.contains(hir::last_segment(path)));
    paths.extend(of_std);
    paths
}

fn is_in_path(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | ':' | '#')
}

fn can_be_imported(segment: &str) -> bool {
    syn::parse_str::<syn::Ident>(&format!("r#{segment}")).is_ok()
}

/// The real names of the direct dependencies, by each name under which bodies may print them.
fn roots(unit: &Unit, upstream: &Upstream) -> BTreeMap<String, BTreeSet<String>> {
    let mut real_names = upstream.real_names.clone();
    real_names.retain(|_, real_name| !is_std(real_name));
    let mut roots: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (alias, real_name) in &real_names {
        for name in [alias, real_name] {
            roots.entry(name.clone()).or_default().insert(real_name.clone());
        }
    }
    for (name, alias) in unit.owners().iter().filter_map(extern_crate) {
        if let Some(real_name) = real_names.get(alias) {
            roots.entry(name.to_owned()).or_default().insert(real_name.clone());
        }
    }
    roots
}

fn kept_flags(args: &[String]) -> Vec<String> {
    let (mut kept, mut args) = (Vec::new(), args.iter().cloned());
    while let Some(arg) = args.next() {
        if KEPT_FLAGS.contains(&&*arg) {
            kept.push(arg);
            kept.extend(args.next());
        } else if KEPT_FLAGS.iter().any(|flag| arg.starts_with(flag)) {
            kept.push(arg);
        }
    }
    kept
}

/// For a value of the standard library that is defined deep in a module, its name directly in that module.
fn without_inner_modules(value: &Defined) -> Option<String> {
    match value.path.split("::").collect::<Vec<_>>()[..] {
        [outer, _, .., name] if is_std(&value.krate) => Some(format!("{}::{outer}::{name}", value.krate)),
        _ => None,
    }
}
