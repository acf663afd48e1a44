//! A compiler whose dumps we can parse, but misread.

use crate::support::{self, run, text};
use crate::{Folder, doubts};
use std::process::Command;

/// Checks `a.rs`, with a cache of its own and a compiler that edits each body with this script for `sed`.
fn check_with(folder: &Folder, edit: &str) -> Command {
    let script = format!(
        r#"echo "$@" >> calls; rustc "$@" || exit; for arg; do case "$arg" in
        -Zdump-mir-dir=*) find "${{arg#*=}}" -type f -exec sed -i '{edit}' {{}} + ;; esac; done"#
    );
    let mut command = folder.aplomb(&["check", "a.rs", "--engines=dataflow", "--timeout=600"]);
    command.env("RUSTC", folder.script("rustc", &script)).env("APLOMB_CACHE", folder.path("cache"));
    command
}

#[test]
fn a_misread_operator_costs_only_the_code_that_uses_it() {
    let source = "pub fn direct(x: u8) -> u8 { if x >= 255 { x + 1 } else { 0 } }
        pub fn in_a_model(x: u8) { if PartialOrd::ge(&x, &255) { panic!() } }
        pub fn unaffected(x: u8) -> u8 { x / 2 + 1 }";
    let folder = Folder::with(&[("a.rs", source)]);
    for is_first_run in [true, false] {
        folder.write("calls", "");
        let report = support::report(&mut check_with(&folder, "s/= Ge(/= Gt(/"));
        let mut open = doubts(&report);
        open.dedup();
        assert_eq!(open, ["a a.rs:1", "a a.rs:2"], "{report:#}");
        let reason = support::checks(&report)[0].to_string();
        assert!(reason.contains("its test `operator_at_least(1, 1)` gives false, not true"), "{report:#}");
        assert_eq!(folder.read("calls").contains("known_answers"), is_first_run);
    }
}

#[test]
fn a_misreading_that_leaves_no_trace_costs_all_proofs() {
    let source = "pub struct Bomb; impl Drop for Bomb { fn drop(&mut self) { panic!() } } pub fn light(_: Bomb) {}";
    let folder = Folder::with(&[("a.rs", source)]);
    let output = run(&mut check_with(&folder, r"s/drop(_[0-9]*) -> \[return: \(bb[0-9]*\)[^]]*\]/goto -> \1/"));
    let said = text(&[output.stdout, output.stderr].concat());
    assert!(output.status.code() == Some(3) && said.contains("its test `drops(true)` gives 0, not 1"), "{said}");
}
