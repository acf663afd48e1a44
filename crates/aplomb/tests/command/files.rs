use crate::support::{self, field, run, text};
use crate::{Folder, OVERFLOWS, SAFE, finding, refutations};

#[test]
fn positions_survive_byte_order_marks_line_endings_tabs_and_accents() {
    let source = "\u{feff}pub fn première(x: u8) -> u8 { x + 1 }\r\n\r\n\
                  pub fn größe(x: u8) {\r\n\t/* 日本語 */ assert!(x != 9, \"née\");\r\n}";
    let folder = Folder::with(&[("my code/día 1.rs", source)]);
    let report = folder.check(&["my code/día 1.rs"]);
    assert_eq!(refutations(&report), ["día 1.rs:1:32 native", "día 1.rs:4:12 native"]);
}

#[test]
fn a_file_may_have_modules_and_any_name() {
    let folder = Folder::with(&[("loop.rs", "pub mod inner;"), ("inner.rs", OVERFLOWS), ("-dash.RS", SAFE)]);
    assert_eq!(refutations(&folder.check(&["loop.rs"])), ["inner.rs:1:28 native"]);
    assert_eq!(folder.check(&["./-dash.RS"])["verdict"], "proved");
}

#[test]
fn the_last_edition_given_wins() {
    let folder = Folder::with(&[("old.rs", &OVERFLOWS.replace("fail", "dyn"))]);
    assert_eq!(refutations(&folder.check(&["old.rs", "--edition=2024", "--edition=2015"])), ["old.rs:1:27 native"]);
}

#[test]
fn runs_that_compiled_code_cannot_make_are_replayed_on_the_interpreter() {
    let source = "fn hidden(x: u8) -> u8 { x + 1 }\n\
                  fn random() -> u8 { 4 }\n\
                  pub fn roll() -> u8 { 60 / random() }\n\
                  pub fn next(x: u8) { assert!(x + 1 != 0); assert!(x < 200 || x + 100 < 200); }\n";
    let folder = Folder::with(&[("a.rs", source)]);
    for (flags, expected) in [
        (&["--entry=hidden"][..], "a.rs:1:26 interpreter"),
        (&["--entry=roll", "--any=random"], "a.rs:3:23 interpreter"),
        (&["--entry=next", "--overflow=unbounded"], "a.rs:4:43 interpreter"),
    ] {
        let report = folder.check(&[&["a.rs"], flags].concat());
        assert!(refutations(&report).contains(&expected.to_owned()), "{flags:?}: {report:#}");
        for check in support::checks(&report).iter().filter(|check| check["status"] == "refuted") {
            assert!(check["counterexample"]["program"].is_null());
            assert_ne!(field(&check["counterexample"], "inputs"), "[]");
        }
    }
}

#[test]
fn wrapping_arithmetic_is_replayed_as_a_release_build() {
    let source = "pub fn f(x: u8) -> u8 { debug_assert!(x < 9); 1 / (x + 1) }";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--overflow=wrap"]);
    assert_eq!(refutations(&report), ["a.rs:1:47 native"]);
    assert_eq!(finding(&report)["kind"], "divide");
}

#[test]
fn run_takes_arguments_and_shows_the_result_or_the_failure() {
    let folder = Folder::with(&[("a.rs", OVERFLOWS)]);
    let returned = run(&mut folder.aplomb(&["run", "a.rs", "--entry=fail", "--", "41"]));
    assert_eq!((returned.status.code(), text(&returned.stdout).as_str()), (Some(0), "42\n"));
    let panicked = run(&mut folder.aplomb(&["run", "a.rs", "--entry=fail", "--format=json", "--", "255"]));
    let json: serde_json::Value = serde_json::from_slice(&panicked.stdout).unwrap();
    assert_eq!(panicked.status.code(), Some(1));
    assert_eq!([field(&json, "outcome"), field(&json["check"], "kind")], ["panicked", "overflow"]);
}
