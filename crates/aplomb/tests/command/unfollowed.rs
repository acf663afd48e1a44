//! Bodies of a dependency that is read, but into which no run is followed.

use crate::support::field;
use crate::{Folder, doubts, finding, manifest};

fn with_dependency(source: &str, dependency: &str) -> Folder {
    let folder = Folder::package(source, "[dependencies]\ndep = { path = \"dep\" }\n[workspace]\nexclude = [\"dep\"]");
    folder.write("dep/Cargo.toml", &manifest("dep", ""));
    folder.write("dep/src/lib.rs", dependency);
    folder
}

#[test]
fn the_report_says_why_a_dependency_s_body_is_unread() {
    let dependency = "pub fn rest(all: [String; 70]) -> [String; 69] { let [_, rest @ ..] = all; rest }";
    let folder = with_dependency("pub fn f(all: [String; 70]) -> [String; 69] { dep::rest(all) }", dependency);
    let report = folder.check(&["--engines=dataflow"]);
    let reason = field(finding(&report), "reason");
    assert!(reason.contains("is not followed: a pattern moves the rest of a long array"), "{reason}");
}

#[test]
fn far_calls_into_a_dependency_are_left_out_and_near_ones_kept() {
    // A billion instances, of which only the last can panic. Each is long, so that few of them spend the budget.
    let mut dependency = "pub struct A<T>(T); pub struct B<T>(T); pub fn half(x: u8) -> u8 { x / 2 }\n".to_owned();
    let filler = "let x = !x;".repeat(200);
    for level in 0..30 {
        let next = level + 1;
        dependency += &format!("pub fn f{level}<T>(x: u8) {{ {filler} f{next}::<A<T>>(x); f{next}::<B<T>>(x) }}\n");
    }
    dependency += "pub fn f30<T>(x: u8) { assert!(x > 0) }";
    let source = "pub fn far(x: u8) { dep::f0::<()>(x) }\npub fn near(x: u8) -> u8 { dep::half(x) + 1 }";
    let report = with_dependency(source, &dependency).check(&["--engines=dataflow"]);
    assert_eq!(doubts(&report), ["demo src/lib.rs:1"]);
    let reason = field(finding(&report), "reason");
    assert!(reason.contains("as much of its dependencies' code as it may"), "{reason}");
}
