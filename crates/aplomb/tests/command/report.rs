mod groups;
mod reasons;

use crate::support::{self, checks, field, run, text};
use crate::{Folder, OVERFLOWS, SAFE, finding};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

fn entries(report: &Value) -> Vec<String> {
    let entries = report["entries"].as_array().unwrap().iter();
    let mut entries: Vec<_> =
        entries.map(|entry| format!("{} {}", field(entry, "name"), field(entry, "status"))).collect();
    entries.sort();
    entries
}

#[test]
fn the_json_has_its_documented_fields_and_its_program_stands_alone() {
    let folder = Folder::with(&[("demo.rs", &format!("{OVERFLOWS}{SAFE}"))]);
    let report = folder.check(&["demo.rs"]);
    assert_eq!((&report["schema"], &report["functions"]), (&json!(1), &json!({ "total": 2, "read": 2 })));
    assert!(field(&report, "assumptions").contains("no undefined behaviour"));
    assert_eq!(entries(&report), ["fail refuted", "safe proved"]);
    let (refuted, run_to_it) = (finding(&report), &finding(&report)["counterexample"]);
    let expected = json!({
        "package": "demo", "function": "fail", "kind": "overflow", "file": "demo.rs", "line": 1, "column": 28,
        "status": "refuted", "engine": "search", "reason": null, "documented": false,
        "end": { "line": 1, "column": 33 }, "path": "demo.rs", "code": "x + 1", "fingerprint": refuted["fingerprint"],
        "suppressed": null, "fails": true, "reached": true, "assumes": [],
        "group": "demo/refuted/site:demo.rs:1:28", "needs": "ordinary-input", "condition": "x == 255",
        "counterexample": {
            "entry": "fail", "replayed": "native", "message": "attempt to add with overflow",
            "program": run_to_it["program"], "inputs": run_to_it["inputs"], "calls": [],
        },
    });
    assert_eq!(*refuted, expected);
    assert!(checks(&report).iter().filter(|check| *check != refuted).all(|check| check["engine"] == "dataflow"));

    folder.write("client.rs", &field(run_to_it, "program"));
    for args in [["--crate-type=lib", "demo.rs"], ["--extern=demo=libdemo.rlib", "client.rs"]] {
        let compiled = run(support::rustc().current_dir(folder.path("")).arg("--edition=2021").args(args));
        assert!(compiled.status.success(), "{}", text(&compiled.stderr));
    }
    assert!(text(&run(&mut Command::new(folder.path("client"))).stderr).contains("panicked at demo.rs:1:28"));
}

#[test]
fn an_entry_answers_for_the_code_that_it_hands_out() {
    let source = format!("{SAFE}pub fn adder() -> impl Fn(u8) -> u8 {{ |x| x + 1 }}");
    let report = Folder::with(&[("a.rs", &source)]).check(&["a.rs", "--engines=dataflow"]);
    assert_eq!(entries(&report), ["adder unknown", "safe proved"]);
}

#[test]
fn the_human_report_shows_refutations_then_doubts_then_a_summary() {
    let source = "extern \"C\" { fn outside() -> u8; }\npub fn doubt() -> u8 { 9 / unsafe { outside() } }\n";
    let folder = Folder::with(&[("demo.rs", &format!("{source}{OVERFLOWS}{SAFE}"))]);
    let output = run(&mut folder.aplomb(&["check", "demo.rs"]));
    let mut rest = &text(&output.stdout)[..];
    for expected in [
        "error[overflow]: found an arithmetic overflow in `fail`\n --> demo.rs:3:28\n",
        "3 | pub fn fail(x: u8) -> u8 { x + 1 }\n  |                            ^^^^^ attempt to add with overflow\n",
        "demo::fail(",
        "warning[divide]: cannot rule out a division by zero in `doubt`\n --> demo.rs:2:24\n",
        "= note: ",
        "\nrefuted: ",
        "1 refuted",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("{expected:?} is missing from:\n{rest}")).1;
    }
    assert_eq!((output.status.code(), rest.lines().count()), (Some(1), 1));
}

#[test]
fn a_file_without_entries_says_so() {
    let folder = Folder::with(&[("a.rs", "fn start() { panic!() }")]);
    assert!(text(&run(&mut folder.aplomb(&["check", "a.rs"])).stdout).contains("`--entry parse`"));
}

#[test]
fn the_examples_have_the_verdicts_that_the_readme_gives() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let scratch = Folder::with(&[]);
    for (example, verdict) in [("midpoint.rs", "refuted"), ("hex.rs", "proved"), ("packet", "refuted")] {
        let mut command = support::aplomb();
        command.arg("check").arg(examples.join(example)).env("CARGO_TARGET_DIR", scratch.path("target"));
        let report = support::report(&mut command);
        assert_eq!(report["verdict"], verdict, "{example}");
        assert!(checks(&report).iter().all(|check| check["status"] != "unknown"), "{report:#}");
    }
}

#[test]
fn documented_panics_are_marked_and_come_last() {
    let source = "\u{feff}
/// # Panics
/// If it is 255.
#[inline]
pub const fn own(x: u8) -> u8 { x + 1 }
/** Adds two.

 # Panics
 Likewise. */
pub fn through(x: u8) -> u8 { helper(x) }
fn helper(x: u8) -> u8 { x + 2 }
pub trait Step {
    /// ## Panics
    fn step(&self) -> u8;
    fn skip(&self) -> u8;
}
impl Step for u8 {
    fn step(&self) -> u8 { (|| self + 3)() }
    fn skip(&self) -> u8 { self + 4 }
}
/// # Panics
pub struct Unit;
/// Never panics.
/// ```
/// # panic!()
/// ```
pub fn silent(x: u8) -> u8 { x + 5 }
";
    let folder = Folder::with(&[("a.rs", &source.replace('\n', "\r\n"))]);
    let shown = text(&run(&mut folder.aplomb(&["check", "a.rs"])).stdout);
    let titles = shown.lines().filter_map(|line| line.strip_prefix("error[overflow]: found an arithmetic overflow"));
    let expected = [
        " in `<u8 as Step>::skip`",
        " in `silent`",
        ", documented under `# Panics`, in `own`",
        ", documented under `# Panics`, in `helper`",
        ", documented under `# Panics`, in `<u8 as Step>::step::{closure#0}`",
    ];
    assert_eq!(titles.collect::<Vec<_>>(), expected);
    assert!(shown.contains("5 refuted of which 3 documented"), "{shown}");
}

#[test]
fn the_causes_of_unknown_are_ranked() {
    let source = "
pub fn one(x: u8) -> u8 { x + 1 }
pub fn two(x: f32) -> u8 { x as u8 + 1 }
pub fn three(x: f32) -> u8 { x as u8 * 2 }";
    let folder = Folder::with(&[("a.rs", source)]);
    let report = folder.check(&["a.rs", "--engines=dataflow"]);
    let part = |name, line| json!({ "name": name, "checks": 1, "first": format!("a.rs:{line}") });
    let expected = json!([
        { "kind": "float", "checks": 2, "parts": [part("three", 4), part("two", 3)] },
        { "kind": "no-bound", "checks": 1, "parts": [part("one", 2)] },
    ]);
    assert_eq!(report["causes"], expected);
    assert_eq!(checks(&report)[0]["cause"], json!({ "kind": "no-bound", "subject": null }));

    let output = run(&mut folder.aplomb(&["check", "a.rs", "--engines=dataflow", "--causes"]));
    let start = "note: why checks are unknown\n     2  a value comes from floating point [float]\n           1  `three`, as at a.rs:4\n";
    assert!(text(&output.stdout).starts_with(start), "{}", text(&output.stdout));
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn verbose_shows_the_invariants_of_types() {
    let source = "
pub struct Reader { data: Vec<u8>, at: usize, width: u8 }
impl Reader {
    pub fn new(data: Vec<u8>, is_wide: bool) -> Reader { Reader { data, at: 0, width: if is_wide { 8 } else { 1 } } }
    pub fn skip(&mut self) { if self.at < self.data.len() { self.at += 1 } }
    pub fn left(&self) -> usize { (self.data.len() - self.at) / self.width as usize }
}";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "-v"]);
    let invariant = &report["type_invariants"][0];
    assert_eq!(invariant["name"], "Reader");
    for fact in ["self.data.len() >= self.at", "self.width >= 1", "self.width <= 8"] {
        assert!(invariant["facts"].as_array().unwrap().contains(&json!(fact)), "{invariant:#}");
    }
}

#[test]
fn verbose_shows_the_cases_that_a_proof_needs() {
    let source = "
enum Mode { Idle, Busy, Done }
pub struct Job { mode: Mode, text: Option<u8> }
impl Job {
    pub fn new(is_done: bool) -> Job { Job { mode: if is_done { Mode::Done } else { Mode::Idle }, text: None } }
    pub fn start(&mut self) { (self.mode, self.text) = (Mode::Busy, Some(1)) }
    pub fn text(&self) -> u8 { if let Mode::Busy = self.mode { self.text.unwrap() } else { 0 } }
}";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "-v"]);
    let facts = report["type_invariants"][0]["facts"].as_array().unwrap();
    assert!(facts.contains(&json!("self.text is Some || self.mode is Idle | Done")), "{facts:?}");
}

#[test]
fn the_examples_in_the_docs_seed_the_search() {
    let source = r#"
/// ```
/// a::open("the quick brown fox");
/// ```
pub fn open(key: &str) -> u8 {
    let hash = key.bytes().fold(7u64, |hash, byte| hash.wrapping_mul(1_000_003).rotate_left(5) ^ u64::from(byte));
    if hash.wrapping_mul(hash) % 0xffff_fffb == HASH { panic!() } else { 0 }
}"#;
    let hash = "the quick brown fox"
        .bytes()
        .fold(7u64, |it, byte| it.wrapping_mul(1_000_003).rotate_left(5) ^ u64::from(byte));
    let source = source.replace("HASH", &(hash.wrapping_mul(hash) % 0xffff_fffb).to_string());
    let report = Folder::with(&[("a.rs", &source)]).check(&["a.rs", "--engines=search"]);
    let programs =
        Vec::from_iter(checks(&report).iter().filter_map(|check| check["counterexample"]["program"].as_str()));
    assert_eq!(programs, [r#"fn main() { a::open("the quick brown fox"); }"#]);
}

#[test]
fn a_failure_that_rests_on_a_capacity_needs_a_native_run() {
    let source = "
fn kept() { let mut items = vec![1u8; 4]; items.clear(); assert!(items.capacity() >= 4); }
pub fn public() { kept() }";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--entry", "kept"]);
    let check = checks(&report).iter().find(|check| check["kind"] == "assert").unwrap();
    assert_eq!((&check["status"], &check["cause"]["kind"]), (&json!("unknown"), &json!("not-replayed")));
}
