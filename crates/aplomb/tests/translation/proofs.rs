//! `translate --goals` and `check --proofs`

use crate::lean::{Project, shared_artifacts};
use crate::support::{self, checks, field, succeed};
use libtest_mimic::Failed;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

/// `aplomb check`, once the library is built.
fn checker() -> Command {
    static BUILD_LIBRARY: Once = Once::new();
    let command = || {
        let mut command = support::aplomb();
        command.envs(shared_artifacts()).args(["check", "--timeout=1200"]);
        command
    };
    BUILD_LIBRARY.call_once(|| {
        let (turn, empty) = (Project::shared(), tempfile::NamedTempFile::with_suffix(".rs").unwrap());
        succeed(command().arg(empty.path()).arg("--proofs").arg(turn.folder())).unwrap();
    });
    command()
}

fn check(path: &Path, folder: &Path) -> Value {
    support::report(checker().arg(path).args(["--engines=dataflow", "--proofs"]).arg(folder))
}

fn unproved_reasons(report: &Value) -> String {
    checks(report)
        .iter()
        .filter(|check| check["status"] != "proved")
        .map(|check| field(check, "reason") + "\n")
        .collect()
}

/// The marked lines of `tests/proofs/cases.rs`.
pub fn only_true_proofs_count() -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/proofs");
    let report = check(&folder.join("cases.rs"), &folder);
    let mut problems = String::new();
    for (line, text) in (1..).zip(fs::read_to_string(folder.join("cases.rs"))?.lines()) {
        let on_line = Vec::from_iter(checks(&report).iter().filter(|check| check["line"] == line));
        let is_by_lean = on_line.iter().any(|check| check["engine"] == "lean" && check["status"] == "proved");
        let holds = match text.split_once(" //~ ").map(|(_, mark)| mark.strip_prefix("open: ")) {
            Some(Some(reason)) => !is_by_lean && on_line.iter().any(|check| field(check, "reason").contains(reason)),
            Some(None) => is_by_lean,
            None => !is_by_lean,
        };
        if !holds {
            let found = Vec::from_iter(on_line.iter().map(|it| field(it, "engine") + ": " + &field(it, "reason")));
            problems += &format!("line {line}: {}\n  {found:?}\n", text.trim());
        }
    }
    if !problems.is_empty() {
        return Err(format!("{problems}{:#}", report["warnings"]).into());
    }
    let trusting = checks(&report).iter().filter(|check| field(check, "assumes").contains("lean-compiler"));
    assert_eq!(Vec::from_iter(trusting.map(|check| field(check, "function"))), ["by_compiled_code"]);
    assert!(field(&report, "assumptions").contains("Lean's compiler is right"));
    assert!(field(&report, "warnings").contains("`Leaky::leak` returns a mutable borrow"));
    Ok(())
}

/// Each goal is false without what Rust guarantees of the arguments.
const GUARANTEES: &str = "
pub fn nested(rows: &[[u8; 4]]) -> u8 { if rows.is_empty() { 0 } else { rows[0][3] } }
pub enum Message { Key(u8, [u8; 4]), Empty }
pub fn key(message: Option<&Message>) -> u8 { if let Some(Message::Key(_, key)) = message { key[3] } else { 0 } }
pub fn bytes(words: &Vec<u32>) -> usize { words.len() * 4 }
pub fn share(count: std::num::NonZeroU64) -> u64 { 7 % count.get() }
pub fn nanoseconds(time: std::time::Duration) -> u32 { time.subsec_nanos() * 4 }
pub fn last<const N: usize>(items: [u8; N]) -> u8 { if N > 0 { items[N - 1] } else { 0 } }
pub fn caller(words: &Vec<u32>) -> usize { bytes(words) }
pub fn faulty(a: u64) -> u64 { a + 1 }
";

const MANIFEST: &str = "[package]\nname = \"valid\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"
[package.metadata.aplomb]\nproofs = \"lean\"\nengines = [\"exhaustion\"]\n[workspace]\n";

/// These functions have too many inputs for exhaustion, so each check is open.
pub fn goals_are_written_and_counted() -> Result<(), Failed> {
    let package = tempfile::tempdir()?;
    let (source, folder) = (package.path().join("lib.rs"), package.path().join("lean"));
    fs::write(package.path().join("Cargo.toml"), MANIFEST)?;
    let translate = |code: &str| -> Result<String, Failed> {
        fs::write(&source, code)?;
        let flags = ["--goals", "--engines=exhaustion", "--out"];
        succeed(support::aplomb().arg("translate").arg(package.path()).args(flags).arg(&folder))?;
        Ok(fs::read_to_string(folder.join("Proofs.lean"))?)
    };
    let stated = translate(GUARANTEES)?;
    assert_eq!(stated.matches("theorem ").count(), 7, "{stated}");
    let by_settings = || support::report(checker().arg(package.path()));
    let report = by_settings();
    let open = checks(&report).iter().filter(|check| check["engine"] != "lean");
    assert_eq!(Vec::from_iter(open.map(|check| field(check, "function"))), ["faulty"], "{}", unproved_reasons(&report));
    assert!(!field(&report, "assumptions").contains("compiler"));
    assert_eq!(by_settings()["checks"], report["checks"]);

    let more = "pub fn text(text: &str) -> usize { text.len() + usize::from(faulty(0) > 0) }";
    let extended = translate(&format!("{GUARANTEES}{more}"))?;
    assert!(extended.strip_prefix(&stated).is_some_and(|new| new.contains("Utf8 text")), "{extended}");
    let lake = std::env::var_os("APLOMB_LAKE").ok_or("the tests need Lean")?;
    succeed(Command::new(lake).envs(shared_artifacts()).current_dir(&folder).arg("build"))?;
    Ok(())
}

/// With `% 2` it cannot fail.
const PICK: &str = "pub fn pick(n: bool) -> u8 { [1, 2][(usize::from(n) + 1) % 3] }";

pub fn edits_do_not_count() -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let (source, folder) = (scratch.path().join("edited.rs"), scratch.path().join("lean"));
    let translate = || succeed(support::aplomb().arg("translate").arg(&source).arg("--out").arg(&folder));
    fs::write(&source, PICK.replace("% 3", "% 2"))?;
    translate()?;
    let proof =
        "import Aplomb\nimport Edited\ntheorem edited.pick.never_fails (n : Bool) : (pick n).Safe := by steps\n";
    fs::write(folder.join("Proofs.lean"), proof)?;

    fs::write(&source, PICK)?;
    let reasons = unproved_reasons(&check(&source, &folder));
    assert!(reasons.contains("the Rust or its options have changed"), "{reasons}");

    translate()?;
    for (file, from, to) in [("Edited.lean", "% 3", "% 2"), ("Aplomb/Specs.lean", "run ≠ fail failure", "True")] {
        let original = fs::read_to_string(folder.join(file))?;
        fs::write(folder.join(file), original.replace(from, to))?;
        let reasons = unproved_reasons(&check(&source, &folder));
        assert!(reasons.contains(&format!("{file} has been edited")), "{reasons}");
        fs::write(folder.join(file), original)?;
    }

    let unchecked = "\nopen Lean in run_meta withOptions (debug.skipKernelTC.set · true) do
  addDecl (.thmDecl { name := `unchecked, levelParams := [], type := .const ``False [], value := .const ``trivial [] })
theorem edited.pick.never_fails (n : Bool) : (pick n).Safe := unchecked.elim";
    fs::write(folder.join("Proofs.lean"), format!("import Aplomb\nimport Edited{unchecked}"))?;
    let reasons = unproved_reasons(&check(&source, &folder));
    assert!(reasons.contains("Lean rejects the proofs"), "{reasons}");

    fs::write(folder.join("Proofs.lean"), format!("\u{feff}{proof}"))?;
    let reasons = unproved_reasons(&check(&source, &folder));
    assert!(reasons.contains("starts with a byte order mark"), "{reasons}");
    Ok(())
}

pub fn bad_input_is_an_error() -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("lib.rs"), PICK)?;
    let cases: [(&[&str], &str); 3] = [
        (&["--proofs=missing"], "there is no folder missing"),
        (&["--proofs=.", "--overflow=unbounded"], "does not go with --overflow unbounded"),
        (&["--proofs=."], "--proofs needs Lean"),
    ];
    for (flags, message) in cases {
        let mut command = support::aplomb();
        let output = support::run(
            command.current_dir(&scratch).env("APLOMB_LAKE", "no-lake").args(["check", "lib.rs"]).args(flags),
        );
        assert!(output.status.code() == Some(2) && support::text(&output.stderr).contains(message), "{output:?}");
    }
    Ok(())
}
