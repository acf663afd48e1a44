use crate::Folder;
use crate::support::{field, run, text};
use serde_json::{Value, json};

const HANDED_BACK: &str = "bump(cell) cell := *cell + 1
{
  let p = mkref 0 in {
    let q = p in
      bump(q);
    p := *p + 1;
    assert(*p = 2)
  }
}";

fn ownership(name: &str, source: &str) -> (Value, String) {
    let folder = Folder::with(&[(name, source)]);
    let output = run(&mut folder.aplomb(&["ownership", name, "--format=json"]));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(if report["typed"] == true { 0 } else { 3 }));
    (report, text(&run(&mut folder.aplomb(&["ownership", name])).stdout))
}

fn conflicts(report: &Value) -> Vec<String> {
    let lines = report["conflicts"].as_array().unwrap().iter().flat_map(|it| it["lines"].as_array().unwrap());
    lines.map(|it| format!("{} {}", it["line"], field(it, "kind"))).collect()
}

#[test]
fn shares_stand_beside_each_line_and_in_signatures() {
    let (report, human) = ownership("a.imp", HANDED_BACK);
    assert_eq!(report["typed"], true);
    let whole = json!([{ "name": "cell", "fraction": "1", "deep": false }]);
    assert_eq!(report["functions"][0]["name"], "bump");
    assert_eq!(report["functions"][0]["signature"], json!({ "entry": whole, "exit": whole, "result": [] }));
    assert!(human.lines().any(|line| line.contains("p := *p + 1;") && line.ends_with("p: 1")), "{human}");
}

#[test]
fn without_a_typing_the_lines_that_conflict_are_shown() {
    let source = "pick(a, b) if _ then a else b
{ let x = mkref 0 in let y = mkref 0 in let z = pick(x, y) in {
  z := 1;
  x := 2;
  assert(*z > 0) } }";
    let (report, human) = ownership("a.imp", source);
    assert!(["3 write", "4 write"].iter().all(|it| conflicts(&report).contains(&it.to_string())), "{report:#}");
    assert!(human.contains("this write needs the whole cell") && human.contains("not typed"), "{human}");
}

#[test]
fn two_arguments_may_be_one_cell() {
    let source = "use std::cell::Cell;\npub fn both(a: &Cell<u8>, b: &Cell<u8>) {\n    a.set(1);\n    b.set(2);\n}";
    let (report, _) = ownership("a.rs", source);
    assert_eq!(conflicts(&report), ["3 write", "4 write"]);
    assert_eq!(report["conflicts"][0]["arguments_may_alias"], true);
}

#[test]
fn a_constant_pointer_survives_the_rewrite_into_a_heap() {
    let source = "thread_local!(static NAME: String = String::new());\n\
                  pub fn share() -> usize { NAME.with(|name| 8 / name.len()) }\n";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--engines=horn"]);
    assert!(report["verdict"] == "unknown" && !report.to_string().contains("internal error"), "{report:#}");
}
