//! Which findings become alerts in code scanning.

use crate::support::{self, field};
use crate::{Folder, OVERFLOWS};
use serde_json::Value;

fn sarif_run(folder: &Folder, args: &[&str]) -> Value {
    let output = support::run(folder.aplomb(&["check", "--format=sarif"]).args(args));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"][0].take()
}

fn lines(items: &Value, location: impl Fn(&Value) -> &Value) -> Vec<String> {
    let line = |item| field(&location(item)["physicalLocation"]["region"], "startLine");
    items.as_array().unwrap().iter().map(line).collect()
}

fn alerts(run: &Value) -> Vec<String> {
    lines(&run["results"], |result| &result["locations"][0])
}

#[test]
fn only_the_findings_that_fail_are_results() {
    let exclusion = "[package.metadata.aplomb]\nexclude = [{ function = 'excluded', reason = 'intended' }]";
    let folder = Folder::package(OVERFLOWS, exclusion);
    folder.expect(&["check", "--engines=dataflow", "--update-baseline"], 0, "");
    let more = "pub fn excluded(x: u8) -> u8 { x * 2 }\n\
                pub fn accepted(x: u8) -> u8 { x * 3 } // aplomb: accept(overflow) intended\n\
                pub fn fresh(x: u8) -> u8 { x - 1 }\n";
    folder.write("src/lib.rs", &format!("{OVERFLOWS}{more}"));

    let strict = sarif_run(&folder, &["--engines=dataflow"]);
    assert_eq!(alerts(&strict), ["4"]);
    assert_eq!(strict["properties"]["excused"], 3);
    let lenient = sarif_run(&folder, &["--engines=dataflow", "--fail-on=refuted"]);
    assert!(alerts(&lenient).is_empty() && lenient["properties"]["excused"] == 4, "{lenient:#}");
}

#[test]
fn a_bad_call_points_to_the_check_that_fails() {
    let source = "/// # Panics\n/// If `x` is large.\n\
                  pub fn small(x: u8) { assert!(x < 8) }\n\
                  pub fn careless(x: u8) { small(x % 9) }\n";
    let run = sarif_run(&Folder::with(&[("a.rs", source)]), &["a.rs", "--fail-on=undocumented"]);
    assert_eq!(alerts(&run), ["4"]);
    let result = &run["results"][0];
    assert_eq!(lines(&result["relatedLocations"], |location| location), ["3"]);
    assert_eq!(lines(&result["codeFlows"][0]["threadFlows"][0]["locations"], |step| &step["location"]), ["4", "3"]);
}
