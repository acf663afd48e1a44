//! Which findings fail a run. In the programs under `gate/`, `//~ fails` marks each line that has one.

use crate::support::checks;
use crate::{Folder, manifest};
use serde_json::Value;
use std::collections::BTreeSet;

#[track_caller]
fn assert_marked_lines_fail(report: &Value, source: &str) {
    let failing = checks(report).iter().filter(|check| check["fails"] == true);
    let failing = BTreeSet::from_iter(failing.map(|check| check["line"].as_u64().unwrap()));
    let marked = source.lines().zip(1..).filter(|(line, _)| line.contains("//~ fails"));
    assert_eq!(failing, marked.map(|(_, number)| number).collect(), "{report:#}");
}

#[test]
fn after_an_edit_only_new_panics_fail() {
    let folder = Folder::package(include_str!("gate/before.rs"), "");
    folder.expect(&["check", "--update-baseline"], 0, "in the baseline");
    let after = include_str!("gate/after.rs");
    folder.write("src/lib.rs", after);
    let report = folder.check(&[]);
    assert_marked_lines_fail(&report, after);

    let at_call = checks(&report).iter().find(|check| check["function"] == "careless_caller").unwrap();
    assert_eq!((&at_call["status"], &at_call["leads_to"]["function"]), (&"refuted".into(), &"field".into()));
    assert_eq!(folder.check(&[])["checks"], report["checks"], "a cached run agrees");
}

#[test]
fn documented_panics_are_preconditions() {
    let source = include_str!("gate/documented.rs");
    let folder = Folder::with(&[("a.rs", source)]);
    assert_marked_lines_fail(&folder.check(&["a.rs", "--fail-on=undocumented"]), source);
}

#[test]
fn a_doubt_is_unexpected_unless_it_is_documented() {
    let documented = "/// Panics if `x` is 255.\npub fn next(x: u8) -> u8 { x + 1 }\n";
    let careless = format!("{documented}pub fn careless(x: u8) -> u8 {{ next(x) }}\n");
    let folder = Folder::with(&[("a.rs", documented), ("b.rs", &careless)]);
    folder.expect(&["check", "a.rs", "--engines=dataflow", "--fail-on=unexpected"], 0, "allowed by fail-on");
    folder.expect(&["check", "b.rs", "--engines=dataflow", "--fail-on=unexpected"], 3, "failed: 1 finding");
}

#[test]
fn a_comment_accepts_what_follows_it() {
    let source = include_str!("gate/accepted.rs");
    let folder = Folder::with(&[("a.rs", &format!("\u{feff}{}", source.replace('\n', "\r\n")))]);
    let report = folder.check(&["a.rs"]);
    assert_marked_lines_fail(&report, source);
    let accepted = &checks(&report).iter().find(|check| check["line"] == 4).unwrap()["suppressed"];
    assert_eq!(*accepted, serde_json::json!({ "by": "comment", "reason": "both are counted" }));

    let warnings = report["warnings"].as_array().unwrap();
    let expected =
        ["a.rs:44 accepts nothing: it gives no reason", "the nearest is `overflow`", "no check of that kind"];
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    for (warning, words) in warnings.iter().zip(expected) {
        assert!(warning.as_str().unwrap().contains(words), "{warning}");
    }
}

#[test]
fn an_excluded_guard_does_not_hide_its_bad_callers() {
    let source = "fn guard(x: u8) { assert!(x < 8) }\n\
                  pub fn good(x: u8) { guard(x % 8) }\n\
                  pub fn bad(x: u8) { guard(x % 9) } //~ fails\n";
    let folder = Folder::package(source, "[package.metadata.aplomb]\nexclude = [{ function = 'guard', reason = 'x' }]");
    assert_marked_lines_fail(&folder.check(&[]), source);
    folder.expect(&["check", "--update-baseline"], 0, "1 in the baseline, 1 excluded");
}

#[test]
fn a_harness_that_fails_is_never_documented() {
    let source = "/// Panics if `x` is 0.\nfn guard(x: u8) { assert!(x > 0) }\n\
                  /// Panics always.\n#[kani::proof]\nfn harness() { guard(0) }\n";
    let folder = Folder::with(&[("a.rs", source)]);
    folder.expect(&["check", "a.rs", "--kani", "--fail-on=undocumented"], 1, "1 refuted");
}

/// With so many callers, it is dataflow that picks out the careless ones.
#[test]
fn one_careless_caller_is_found_among_many() {
    let callers =
        String::from_iter((0..250).map(|n| format!("pub fn f{n}(x: u8) -> u8 {{ middle(x % {}) }}\n", n + 1)));
    let before = format!("pub fn next(x: u8) -> u8 {{ x + 1 }}\nfn middle(x: u8) -> u8 {{ next(x) }}\n{callers}");
    let folder = Folder::with(&[("a.rs", &before)]);
    folder.expect(&["check", "a.rs", "--baseline=b.json", "--update-baseline"], 0, "1 in the baseline");
    assert!(!folder.read("b.json").contains("f200"));
    let after = before.replace("middle(x % 201) }", "middle(x) } //~ fails");
    folder.write("a.rs", &after);
    assert_marked_lines_fail(&folder.check(&["a.rs", "--baseline=b.json"]), &after);
}

#[test]
fn an_entry_for_unseen_code_ends_when_that_code_changes() {
    let unseen = |value: u8| format!("pub fn get() -> u8 {{ unsafe {{ std::arch::asm!(\"\") }}; {value} }}\n");
    let own = |value| format!("{}pub fn call() -> u8 {{ other::get() }}\n", unseen(value));
    let folder = Folder::package(&own(1), "[dependencies]\nother = { path = 'other' }");
    folder.write("other/Cargo.toml", &manifest("other", ""));
    folder.write("other/src/lib.rs", &unseen(1));
    let failing = || {
        let report = folder.check(&["--engines=dataflow"]);
        Vec::from_iter(checks(&report).iter().filter(|it| it["fails"] == true).map(|it| it["function"].clone()))
    };
    folder.expect(&["check", "--engines=dataflow", "--update-baseline"], 0, "2 in the baseline");
    folder.write("src/lib.rs", &own(2));
    assert_eq!(failing(), ["get"]);
    folder.write("other/src/lib.rs", &unseen(2));
    assert_eq!(failing(), ["get", "call"]);
}

#[test]
fn equal_expressions_keep_their_own_ways() {
    let source = "fn step(x: u8, is_first: bool) -> u8 { if is_first { x + 1 } else { x + 1 } }\n\
                  pub fn both(x: u8) -> [u8; 3] { [step(x, true), step(x / 2 * 2 + x % 2, false), step(!x, false)] }\n";
    for source in [source.to_owned(), source.replace("if is_first", "if !is_first")] {
        let folder = Folder::with(&[("a.rs", &source)]);
        folder.expect(&["check", "a.rs", "--engines=dataflow", "--baseline=b.json", "--update-baseline"], 0, "passed");
    }
}
