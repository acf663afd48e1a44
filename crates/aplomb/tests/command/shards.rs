//! `--shard` and `aplomb merge`

use crate::{Folder, OVERFLOWS, manifest};
use serde_json::Value;

#[test]
fn merged_shards_are_one_run_and_an_incomplete_set_is_refused() {
    let source: String = (0..8).map(|n| format!("pub fn f{n}(x: u8) -> u8 {{ x / 2 + {} }}\n", 124 + n)).collect();
    let (a, b) = (manifest("a", ""), manifest("b", ""));
    let workspace = ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'");
    let folder = Folder::with(&[
        workspace,
        ("a/Cargo.toml", &a),
        ("b/Cargo.toml", &b),
        ("a/src/lib.rs", &source),
        ("b/src/lib.rs", OVERFLOWS),
    ]);
    let whole = folder.check(&["--workspace"]);
    let shard = |index: usize| {
        let report = folder.check(&["--workspace", &format!("--shard={index}/3")]);
        assert!(report["checks"].as_array().unwrap().len() < whole["checks"].as_array().unwrap().len());
        for (own, whole) in report["entries"].as_array().unwrap().iter().zip(whole["entries"].as_array().unwrap()) {
            assert!(own["name"] == whole["name"] && (own["status"] == "unknown" || own["status"] == whole["status"]));
        }
        folder.write(&format!("{index}.json"), &report.to_string());
    };
    (1..=3).for_each(shard);

    let (status, merged) = folder.outcome(&["merge", "3.json", "1.json", "2.json", "--format=json"]);
    assert_eq!((status, serde_json::from_str::<Value>(&merged).unwrap()), (1, whole.clone()));
    folder.expect(&["merge", "1.json", "2.json", "3.json"], 1, "1 | pub fn fail(x: u8) -> u8 { x + 1 }");
    folder.expect(&["merge", "1.json", "3.json"], 2, "shard 2/3 is missing");
    folder.expect(&["merge", "1.json", "2.json", "3.json", "2.json"], 2, "are both shard 2/3");
    folder.expect(&["merge", "Cargo.toml"], 2, "is not a JSON report");

    folder.write("b/src/lib.rs", &OVERFLOWS.replace("+ 1", "+ 2"));
    shard(2);
    folder.expect(&["merge", "1.json", "2.json", "3.json"], 2, "differ in their code");
    folder.expect(&["check", "--shard=0/3"], 2, "I from 1 to N");
}
