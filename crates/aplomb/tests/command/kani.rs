//! Kani's harnesses, without Kani.

use crate::support::field;
use crate::{Folder, SAFE};

const SOURCE: &str = r#"
#[cfg_attr(kani, derive(kani::Arbitrary))]
pub struct Span<T: Copy, const N: usize = 2> where T: Ord { pub start: T, pub(crate) ends: [T; N], mode: Mode }
#[cfg_attr(kani, derive(kani::Arbitrary))]
#[repr(u8)]
enum Mode { Off = 1 << 1, Scaled(u8, Option<bool>), Named { by: (u8, i8) } }

pub fn half_way(low: u8, high: u8) -> u8 { low + (high - low) / 2 }

#[cfg(kani)]
mod verification {
    use super::*;

    #[kani::proof]
    #[kani::unwind(3)]
    fn stays_between() {
        let (low, high): (u8, u8) = kani::any();
        kani::assume(low <= high);
        let mut count = 0;
        while count < kani::any_where(|limit: &u64| *limit < 1 << 40) { count += 1 }
        assert!(half_way(low, high) <= high);
    }

    #[kani::proof]
    fn finds_each_variant() {
        let span: Span<u16> = kani::any();
        kani::cover!(span.start == 1);
        assert!(!matches!(span.mode, Mode::Named { by: (7, -1) }) || span.ends[1] != 300);
    }

    #[kani::proof]
    #[kani::should_panic]
    fn needs_order() { half_way(kani::any(), kani::any()); }

    #[kani::should_panic]
    #[kani::proof]
    fn never_panics() { half_way(0, kani::any()); }

    #[kani::proof]
    #[kani::stub(half_way, u8::min)]
    fn stubbed() { half_way(1, 0); }
}
"#;

#[test]
fn harnesses_run_unchanged() {
    let folder = Folder::package(SOURCE, "");
    let report = folder.check(&["--kani"]);
    let entries =
        report["entries"].as_array().unwrap().iter().map(|it| format!("{} {}", field(it, "name"), field(it, "status")));
    let expected = [
        "stays_between proved",
        "finds_each_variant refuted",
        "needs_order proved",
        "never_panics refuted",
        "stubbed unknown",
    ];
    assert_eq!(Vec::from_iter(entries), expected.map(|it| format!("verification::{it}")), "{report:#}");
    assert!(
        report.to_string().contains("does not support `#[kani::stub]`")
            && report["warnings"].to_string().contains("kani::cover!")
    );

    folder.expect(&["check", "src/lib.rs", "--kani", "--harness=stays_between"], 0, "proved");
    folder.expect(&["check", "--kani", "--harness=absent"], 2, "no `#[kani::proof]` harness named `absent`");
    assert_eq!(folder.doubts(&[]), ["demo src/lib.rs:8"]);
}

#[test]
fn a_contract_that_a_harness_reaches_is_left_open() {
    let source = "#[kani::requires(x > 0)] pub fn reached(x: u8) -> u8 { x }\n\
                  #[kani::ensures(|it| *it > 0)] pub fn other(x: u8) -> u8 { x }\n\
                  #[kani::proof] fn harness() { reached(0); }";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--kani"]);
    assert_eq!(field(crate::finding(&report), "reason"), "aplomb does not support `#[kani::requires]`");
}

#[test]
fn what_is_missing_is_named() {
    let folder = Folder::with(&[("none.rs", SAFE), ("new.rs", "#[kani::proof] fn a() { kani::block_on(async {}) }")]);
    folder.expect(&["check", "none.rs", "--kani"], 2, "there is no `#[kani::proof]` harness");
    folder.expect(&["check", "new.rs", "--kani"], 2, "cannot find function `block_on` in crate `kani`");
}

#[test]
fn no_harness_is_dropped_in_silence() {
    let source = "#[kani::proof] fn plain() {}\n\
                  #[kani::proof] pub async fn waits() { assert!(kani::any::<bool>()) }\n\
                  #[kani::should_panic] #[kani::proof(schedule = kani::RoundRobin::default())] async fn scheduled() {}\n\
                  #[kani::proof_for_contract(plain)] #[kani::unwind(2)] async fn contract() -> Option<()> { None? }\n\
                  macro_rules! harness { ($item:item) => { #[kani::proof] $item } }\n\
                  harness! { async fn passed_on() {} }\n\
                  macro_rules! named { ($name:ident $body:block) => { #[kani::proof] pub fn $name() $body } }\n\
                  named! { public { assert!(1 + 1 == 3) } }\n";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--kani"]);
    let entries = report["entries"].as_array().unwrap().iter();
    let mut entries = Vec::from_iter(entries.map(|it| format!("{} {}", field(it, "name"), field(it, "status"))));
    entries.sort();
    let expected = [
        "contract unknown",
        "passed_on unknown",
        "plain proved",
        "public refuted",
        "scheduled unknown",
        "waits unknown",
    ];
    assert_eq!(entries, expected, "{report:#}");
    assert_eq!(report.to_string().matches("cannot read the body of an `async` harness").count(), 3);

    let folder = Folder::with(&[("a.rs", "pub trait Checked { #[kani::proof] fn bodiless(); }")]);
    folder.expect(&["check", "a.rs", "--kani"], 2, "belongs on a function with a body");
}

#[test]
fn each_harness_is_a_run_of_its_own() {
    let source = "static mut COUNT: u8 = 0;\n\
                  fn count() -> u8 { unsafe { COUNT = COUNT.wrapping_add(1); COUNT } }\n\
                  #[kani::proof] fn one() { assert!(count() == 1) }\n\
                  #[kani::proof] fn other() { assert!(count() == 1 && count() == 2) }\n\
                  #[kani::proof] fn wrong() { assert!(count() == 2) }\n";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--kani"]);
    assert_eq!(crate::refutations(&report), ["a.rs:5:29 interpreter"]);
}

#[test]
fn a_harness_that_reaches_a_dependency_s_contract_is_left_open() {
    let source = "#[kani::proof] fn breaks_it() { inner::positive(0); }\n#[kani::proof] fn plain() {}";
    let folder = Folder::package(source, "[dependencies]\ninner = { path = 'inner' }");
    folder.write("inner/Cargo.toml", &crate::manifest("inner", ""));
    folder.write("inner/src/lib.rs", "#[kani::requires(x > 0)] pub fn positive(x: u8) -> u8 { x }");
    let report = folder.check(&["--kani"]);
    assert_eq!(field(crate::finding(&report), "function"), "breaks_it");
    assert!(field(crate::finding(&report), "reason").contains("a contract in a dependency"), "{report:#}");
}
