//! `aplomb analyze`

use crate::Folder;
use crate::support::{field, run, succeed, text};
use serde_json::Value;

const COUNT: &str = "\
pub fn count(items: &[u8], level: &mut i8) -> usize {
    let step = 2;
    let (mut i, mut j) = (0, 0);
    *level = -3;
    while i < items.len() {
        i += 1;
        j += step / 2;
    }
    if step > 5 {
        return \"never \\\" &lt;\".len();
    }
    j + *level as usize % 2
}
";

/// The facts at one line of the file's one function.
fn facts(file: &str, source: &str, analysis: &str, line: u64) -> String {
    facts_in(&report(file, source, &["--analysis", analysis]), line)
}

fn report(file: &str, source: &str, flags: &[&str]) -> Value {
    let folder = Folder::with(&[(file, source)]);
    serde_json::from_str(&succeed(folder.aplomb(&["analyze", file, "--format=json"]).args(flags)).unwrap()).unwrap()
}

fn facts_in(report: &Value, line: u64) -> String {
    let found = report["functions"][0]["lines"].as_array().unwrap().iter().find(|it| it["line"] == line).unwrap();
    let variables = found["variables"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{}: {}", field(it, "name"), field(it, "value")));
    let relations = found["relations"].as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_owned());
    if found["reachable"] == true {
        Vec::from_iter(variables.chain(relations)).join(", ")
    } else {
        "unreachable".into()
    }
}

#[test]
fn each_analysis_tells_what_holds_on_arrival_at_a_line() {
    let at = |analysis, line| facts("a.rs", COUNT, analysis, line);
    assert_eq!(at("sign", 7), "items.len(): +, *level: -, step: +, i: +, j: 0+");
    assert_eq!(at("constants", 7), "*level: -3, step: 2");
    assert_eq!(at("liveness", 12), "j: live, level: live");
    assert_eq!(at("intervals", 10), "unreachable");
    assert!(at("intervals", 6).starts_with("items.len(): 1..=i64::MAX, *level: -3, step: 2, i: 0..=i64::MAX - 1"));
    let relations = at("relations", 7);
    assert!(relations.contains("items.len() >= i") && relations.contains("i == j + 1"), "{relations}");
}

#[test]
fn the_analyses_that_are_proved_in_lean_run_on_rust() {
    let signs = report("a.rs", COUNT, &["--certify"]);
    assert!(signs["analysis"] == "sign" && signs["certified"] == true);
    assert_eq!(facts_in(&signs, 5), "items.len(): 0+, *level: -, step: +, i: 0+, j: 0+");
    let constants = report("a.rs", COUNT, &["--certify", "--analysis=constants"]);
    assert_eq!(facts_in(&constants, 7), "*level: -3, step: 2");
    assert_eq!(facts_in(&constants, 10), "unreachable");

    let folder = Folder::with(&[("a.rs", COUNT)]);
    let refused = run(&mut folder.aplomb(&["analyze", "a.rs", "--certify", "--analysis=intervals"]));
    assert_eq!(refused.status.code(), Some(2));
    assert!(text(&refused.stderr).contains("--analysis sign"), "{}", text(&refused.stderr));
}

#[test]
fn imp_has_unbounded_integers() {
    let source = "{\n  let x = _ in\n  if x > 2 then\n    assert(x > 0)\n  else ()\n}\n";
    assert_eq!(facts("a.imp", source, "intervals", 4), "x: 3..");
}

#[test]
fn the_source_is_annotated_and_the_graph_keeps_it_as_text() {
    let folder = Folder::with(&[("a.rs", &COUNT.replace('\n', "\r\n"))]);
    let source = succeed(&mut folder.aplomb(&["analyze", "a.rs", "--analysis=constants"])).unwrap();
    assert!(source.contains("   |     // step: 2\n 3 |     let (mut i, mut j) = (0, 0);\n"), "{source}");

    let graph = succeed(&mut folder.aplomb(&["analyze", "a.rs", "--format=dot"])).unwrap();
    assert!(graph.contains(r#"10: return \"never \\\" &amp;lt;\".len();\l"];"#), "{graph}");
    assert!(graph.contains("f0_entry -> f0_0;") && graph.contains("f0_5 -> f0_3;"), "{graph}");

    let elsewhere = run(&mut folder.aplomb(&["check", "a.rs", "--format=dot"]));
    assert_eq!(elsewhere.status.code(), Some(2), "{}", text(&elsewhere.stdout));
}
