//! Results that are kept between runs.

use crate::Folder;
use crate::support::{self, checks, field, text};
use serde_json::Value;
use std::process::{Command, Stdio};

/// Only Horn clauses prove the assertion.
const SOURCE: &str = "
fn step() -> u32 { 2 }
fn double(n: u32) -> u32 { if n == 0 { 0 } else { double(n - 1).wrapping_add(step()) } }
pub fn check(n: u32) { assert!(n > 255 || double(n) == 2 * n) }
pub struct Dial { at: usize }
impl Dial {
    pub fn new() -> Dial { Dial { at: 0 } }
    pub fn turn(&mut self) { self.at = (self.at % 4 + 1) % 4 }
    pub fn label(&self) -> u8 { [1, 2, 3, 4][self.at] }
}
pub fn fail(x: u8) -> u8 { x + 1 }
";

/// The statuses that are not `proved`, by function, and the stages of the engines that ran.
fn run(command: &mut Command) -> (Vec<String>, String) {
    let output = support::run(command.args(["check", "--format=json"]).env("APLOMB_LOG", "aplomb=info"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", text(&output.stderr)));
    let open = checks(&report).iter().filter(|check| check["status"] != "proved");
    let ran = ["dataflow", "Horn", "search"].into_iter().filter(|stage| text(&output.stderr).contains(stage));
    (
        open.map(|it| format!("{} {}", field(it, "function"), field(it, "status"))).collect(),
        Vec::from_iter(ran).join(" "),
    )
}

fn results(folder: &Folder) -> Vec<std::path::PathBuf> {
    let files = walkdir::WalkDir::new(folder.path("target/aplomb")).max_depth(2).into_iter().flatten();
    files.filter(|it| it.file_name().to_string_lossy().starts_with("results-")).map(|it| it.into_path()).collect()
}

#[test]
fn a_result_is_kept_until_something_that_it_depends_on_changes() {
    let folder = Folder::package(SOURCE, "");
    let again = |source: &str| {
        folder.write("src/lib.rs", source);
        run(&mut folder.aplomb(&[]))
    };
    let (cold, ran) = again(SOURCE);
    assert_eq!((&cold[..], &*ran), (&["fail refuted".to_owned()][..], "dataflow Horn search"));
    assert_eq!(again(SOURCE), (cold.clone(), String::new()));
    assert_eq!(again(&format!("// Moved.\n{}", SOURCE.replace("x + 1", "x + 2"))).0, cold);

    assert_eq!(again(&SOURCE.replace("x + 1", "x / 2")).0, [""; 0]);
    assert_eq!(again(&SOURCE.replace("{ 2 }", "{ 3 }")).0, ["check refuted", "fail refuted"], "a callee");
    again(SOURCE);
    assert_eq!(
        again(&SOURCE.replace("+ 1) % 4", "+ 1) % 5")).0,
        ["Dial::label refuted", "fail refuted"],
        "another method"
    );
    again(SOURCE);
    assert_eq!(
        again(&SOURCE.replace("{ at: usize", "{ pub at: usize")).0,
        ["Dial::label refuted", "fail refuted"],
        "a type"
    );
}

#[cfg(unix)]
#[test]
fn other_flags_and_other_tools_do_not_share_results() {
    let folder = Folder::package(SOURCE, "");
    run(&mut folder.aplomb(&[]));
    assert_eq!(folder.doubts(&["--overflow=wrap"]), ["demo src/lib.rs:4"]);
    assert_eq!(folder.check(&["--no-cache", "--any=step", "--engines=dataflow"])["verdict"], "unknown");

    // Other models, or another release, give another binary.
    let release = folder.path("aplomb");
    support::succeed(
        Command::new("sh").args(["-c", r#"cp "$0" "$1" && echo >> "$1""#, env!("CARGO_BIN_EXE_aplomb")]).arg(&release),
    )
    .unwrap();
    let (usual, mut other) = (folder.aplomb(&[]), Command::new(release));
    other.current_dir(folder.path("")).envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert!(run(other.env_remove("CARGO_TARGET_DIR")).1.contains("Horn"));

    run(&mut folder.aplomb(&[]));
    let rustc = folder.script("rustc", r#"rustc "$@" && if [ "$1" = -vV ]; then echo "patched: yes"; fi"#);
    assert!(run(folder.aplomb(&[]).env("RUSTC", rustc)).1.contains("Horn"));

    run(&mut folder.aplomb(&[]));
    let useless = folder.script("z3", "exit 1");
    assert_eq!(run(folder.aplomb(&[]).env("APLOMB_Z3", useless)).0, ["check unknown", "fail refuted"]);
    assert_eq!(run(&mut folder.aplomb(&[])).0, ["fail refuted"]);
}

#[test]
fn damage_is_a_miss_and_runs_may_overlap() {
    let folder = Folder::package(crate::OVERFLOWS, "");
    let start = |_| folder.aplomb(&["check"]).stdout(Stdio::null()).spawn().unwrap();
    assert_eq!([0, 1].map(start).map(|mut child| child.wait().unwrap().code()), [Some(1); 2]);
    let [file] = &results(&folder)[..] else { panic!("one file holds the results") };
    let intact = std::fs::read(file).unwrap();
    assert_eq!(run(&mut folder.aplomb(&[])).1, "");
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [&intact[..intact.len() / 2], &flipped] {
        std::fs::write(file, damaged).unwrap();
        assert_eq!(run(&mut folder.aplomb(&[])), (vec!["fail refuted".to_owned()], "dataflow Horn search".to_owned()));
    }
}

#[test]
fn an_edit_solves_only_what_it_changes_and_gives_the_report_of_a_cold_run() {
    let folder = Folder::package(SOURCE, "");
    let logged = |flags: &[&str]| {
        let mut command = folder.aplomb(&["check", "--format=json"]);
        let output = support::run(command.args(flags).env("APLOMB_LOG", "aplomb_dataflow=debug,aplomb_process=debug"));
        let lines = text(&output.stderr).lines().map(str::to_owned).collect::<Vec<_>>();
        let count = |words: [&str; 2]| lines.iter().filter(|line| words.iter().all(|word| line.contains(word))).count();
        (text(&output.stdout).to_string(), count(["observed", "Dial"]), count(["-smt2", "-in"]))
    };
    let (_, observed, solvers) = logged(&[]);
    assert!(observed > 0);

    folder.write("src/lib.rs", &format!("pub fn first(x: u8) -> u8 {{ x / 3 }}\n{SOURCE}"));
    let (warm, observed, fewer) = logged(&[]);
    assert!(observed == 0 && fewer < solvers, "{observed} graphs, {fewer} of {solvers} solvers");
    assert_eq!(warm, logged(&["--no-cache", "--jobs=1"]).0);
}
