//! Kani's harnesses, without Kani.

use crate::support::field;
use crate::{Folder, SAFE};
use serde_json::Value;

/// Each harness as `name status`, sorted.
fn statuses(report: &Value) -> Vec<String> {
    let entries = report["entries"].as_array().unwrap().iter();
    let mut statuses = Vec::from_iter(entries.map(|it| format!("{} {}", field(it, "name"), field(it, "status"))));
    statuses.sort();
    statuses
}

/// Checks a file in which each line that must have a finding ends in `// refuted`, or in `// unknown: ` and a part of the
/// reason.
#[track_caller]
fn check_marked(source: &str) -> Value {
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--kani"]);
    let open = Vec::from_iter(crate::support::checks(&report).iter().filter(|check| check["status"] != "proved"));
    for (index, line) in source.lines().enumerate() {
        let found = Vec::from_iter(open.iter().filter(|check| check["line"] == index + 1));
        let is_right = match (line.split_once("// ").map(|(_, mark)| mark), &found[..]) {
            (None, []) => true,
            (Some("refuted"), [check]) => check["status"] == "refuted",
            (Some(mark), [check]) => {
                check["status"] == "unknown" && field(check, "reason").contains(mark.trim_start_matches("unknown: "))
            }
            _ => false,
        };
        assert!(is_right, "{line}\n{found:#?}\n{open:#?}");
    }
    report
}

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

    fn lower(low: u8, _: u8) -> u8 { low }

    #[kani::proof]
    #[kani::stub(half_way, lower)]
    fn stubbed() { half_way(1, 0); }
}
"#;

#[test]
fn harnesses_run_unchanged() {
    let folder = Folder::package(SOURCE, "");
    let report = folder.check(&["--kani"]);
    let expected = [
        "finds_each_variant refuted",
        "needs_order proved",
        "never_panics refuted",
        "stays_between proved",
        "stubbed proved",
    ];
    assert_eq!(statuses(&report), expected.map(|it| format!("verification::{it}")), "{report:#}");

    folder.expect(&["check", "src/lib.rs", "--kani", "--harness=stays_between"], 0, "proved");
    folder.expect(&["check", "--kani", "--harness=absent"], 2, "no `#[kani::proof]` harness named `absent`");
    assert_eq!(folder.doubts(&[]), ["demo src/lib.rs:8"]);
}

#[test]
fn harness_matches_a_part_of_the_path_unless_exact() {
    let source = "mod m { #[kani::proof] fn add() {} #[kani::proof] fn add_more() {} } #[kani::proof] fn other() {}";
    let folder = Folder::with(&[("a.rs", source)]);
    let chosen = |flags: &[&str]| statuses(&folder.check(&[&["a.rs", "--kani"], flags].concat()));
    assert_eq!(chosen(&["--harness=m::ad"]), ["m::add proved", "m::add_more proved"]);
    assert_eq!(chosen(&["--harness=m::add", "--harness=other", "--exact"]), ["m::add proved", "other proved"]);
    folder.expect(&["check", "a.rs", "--kani", "--harness=add", "--exact"], 2, "harness named `add`");
}

#[test]
fn a_contract_is_assumed_by_its_own_harness_and_asserted_elsewhere() {
    check_marked(
        r#"
        #[kani::requires(by != 0)]
        #[kani::ensures(|result| *result <= x)]
        fn divide(mut x: u8, by: u8) -> u8 { x /= by; x }
        #[kani::proof_for_contract(divide)] fn divides() { divide(kani::any(), kani::any()); }

        #[kani::requires(x > 0)] // refuted
        fn positive(x: u8) -> u8 { x - 1 }
        #[kani::proof_for_contract(positive)] fn own() { positive(kani::any()); }
        #[kani::proof] fn careless() { positive(kani::any()); }

        #[kani::requires(n > 0)] // refuted
        fn down(n: u8) { if n < 3 { down(n - 1) } }
        #[kani::proof_for_contract(down)] fn recursive() { down(kani::any()); }

        #[kani::ensures(|result| result.is_some())] // refuted
        fn early<T>(x: Option<T>) -> Option<T> { Some(x?) }
        #[kani::proof_for_contract(early)] fn generic() { early::<u8>(kani::any()); }

        #[kani::ensures(|result| *result == x)] // refuted
        fn given(mut x: u8) -> u8 { x /= 2; x }
        #[kani::proof] fn sees_the_argument() { given(kani::any()); }

        #[kani::ensures(|result| *result == same(x))]
        #[kani::ensures(|result| *result != 4)] // refuted
        fn same(x: u8) -> u8 { x }
        #[kani::proof_for_contract(same)] fn clause_calls_back() { same(kani::any()); }

        trait Step { fn step(&self, x: u8) -> u8; }
        impl Step for () { #[kani::requires(x < 255)] fn step(&self, x: u8) -> u8 { x + 1 } }
        #[kani::proof_for_contract(<() as Step>::step)] fn dynamic() { (&() as &dyn Step).step(kani::any()); }
        "#,
    );
}

#[test]
fn a_const_fn_has_a_contract_too() {
    check_marked(
        r#"
        #[kani::requires([x].iter().all(|x| *x > 1))]
        #[kani::ensures(|result| *result > 0)]
        #[kani::ensures(|result| *result < 200)] // refuted
        const fn lower(x: u8) -> u8 {
            #[kani::proof_for_contract(lower)] fn nested() { lower(kani::any()); return; }
            if x == 9 { return 200; }
            x / 2
        }
        const UNCHECKED: u8 = lower(0);
        #[kani::proof] fn constant() { assert!(UNCHECKED == 0) }

        macro_rules! leave { () => { return 0 } }
        #[kani::ensures(|result| *result > 0)]
        const fn hidden(x: bool) -> u8 { if x { leave!() } 1 }
        #[kani::proof_for_contract(hidden)] // unknown: a macro returns
        fn skips() { hidden(kani::any()); }
        "#,
    );
}

#[test]
fn old_values_and_modifies_are_checked() {
    check_marked(
        r#"
        #[derive(kani::Arbitrary)] struct Tank { level: u8, fills: u8 }
        impl Tank {
            #[kani::requires(self.level < 9)]
            #[kani::modifies(&mut self.level)]
            #[kani::ensures(|_| self.level == old(self.level) + 1)]
            #[kani::ensures(|_| self.level == old(self.level))] // refuted
            fn fill(&mut self) { self.level += 1 }

            #[kani::modifies(&self.level)]
            fn reset(&mut self) { self.level = 0; self.fills = 0 }
        }
        #[kani::proof_for_contract(Tank::fill)] fn fills() { kani::any::<Tank>().fill() }
        #[kani::proof_for_contract(Tank::reset)] // unknown: may write to `self.fills`
        fn resets() { kani::any::<Tank>().reset() }
        #[kani::proof] // unknown: can write through its arguments
        #[kani::stub_verified(Tank::reset)]
        fn replaces() { kani::any::<Tank>().reset() }
        "#,
    );
}

#[test]
fn a_proof_that_says_nothing_does_not_pass() {
    check_marked(
        r#"
        #[kani::requires(x > 5 && x < 3)] fn impossible(x: u8) {}
        #[kani::proof_for_contract(impossible)] // unknown: is vacuous
        fn vacuous() { impossible(kani::any()) }
        #[kani::proof_for_contract(impossible)] // unknown: no call of `impossible`
        fn forgets() {}
        fn bare() {}
        #[kani::proof_for_contract(bare)] fn no_contract() { bare() } // unknown: no function `bare` with a contract

        static mut LEVEL: u8 = 0;
        #[kani::ensures(|_| true)] fn level() -> u8 { unsafe { LEVEL } }
        #[kani::proof_for_contract(level)] // unknown: any value of the static `LEVEL`
        fn first_value() { level(); }

        #[kani::ensures(|_| false)] fn lies() {}
        #[kani::proof] #[kani::stub_verified(lies)] fn trusts() { lies() } // unknown: needs another harness
        "#,
    );
}

#[test]
fn a_verified_stub_gives_only_what_its_contract_promises() {
    check_marked(
        r#"
        #[kani::requires(x != 7)] // refuted
        #[kani::ensures(|result| *result < 200)]
        const fn half(x: u8) -> u8 { x / 2 }
        #[kani::proof_for_contract(half)] fn proves() { half(kani::any()); }
        const ONE: u8 = half(2);
        #[kani::proof]
        #[kani::stub_verified(half)]
        fn uses() {
            let result = half(kani::any());
            assert!(result < 200 && ONE == 1);
            assert!(result < 128); // refuted
        }
        "#,
    );
}

#[test]
fn a_stub_holds_in_its_own_harness_only() {
    check_marked(
        r#"
        mod clock { pub fn read() -> u8 { 0 } pub fn pick<T: Default>() -> T { T::default() } }
        mod other { pub fn read() -> u8 { 0 } pub const fn fixed() -> u8 { 0 } }
        use other::read as peek;
        const FIXED: u8 = other::fixed();
        fn one() -> u8 { 1 }
        fn anything<T: kani::Arbitrary>() -> T { kani::any() }
        #[kani::proof] #[kani::stub(clock::read, one)]
        fn stubbed() { let read: fn() -> u8 = clock::read; assert!(read() == 1 && other::read() == 0) }
        #[kani::proof] fn real() { assert!(clock::read() == 0) }
        #[kani::proof] #[kani::stub(crate::clock::pick, anything)]
        fn generic() { assert!(clock::pick::<u8>() == 0) } // refuted
        mod inner {
            fn one() -> u8 { 2 }
            fn around() { #[kani::proof] #[kani::stub(crate::clock::read, super::one)] fn up() { assert!(crate::clock::read() == 1) } }
        }
        fn process() -> u32 { 5 }
        #[kani::proof] #[kani::stub(std::process::id, process)]
        fn of_std() { assert!(std::process::id() == 5) }
        #[kani::proof] #[kani::stub(peek, one)] fn renamed() {} // unknown: `peek` may be an alias
        #[kani::proof] #[kani::stub(other::fixed, one)] fn constant() {} // unknown: the constant `FIXED`
        #[kani::proof] #[kani::stub(clock::read, process)] fn misfit() {} // unknown: another signature
        "#,
    );
}

#[test]
fn a_loop_invariant_is_checked() {
    check_marked(
        r#"#![feature(stmt_expr_attributes, proc_macro_hygiene)]
        #[kani::proof] fn counts() {
            let mut i = 0u8;
            #[kani::loop_invariant(i <= 5)]
            'outer: while i < 5 { i += 1; continue 'outer }
            #[kani::loop_invariant(i < 9)] // refuted
            while i < 9 { i += 1 }
        }
        #[kani::proof] // unknown: a loop in `looks_back` has a contract
        fn looks_back() { let i = 0; #[kani::loop_invariant(i == on_entry(i))] while i > 0 {} }
        "#,
    );
}

#[test]
fn bounded_values_reach_their_bounds_and_an_unsatisfied_cover_is_a_warning() {
    let report = check_marked(
        r#"
        #[derive(kani::BoundedArbitrary)] struct Packet<T> { #[bounded] pub items: Vec<T>, kind: u8 }
        #[kani::proof] fn bounded() {
            let packet: Packet<u8> = kani::bounded_any::<_, 3>();
            kani::cover!(packet.kind == 4, "a kind");
            kani::cover!(packet.items.len() == 4);
            kani::cover!();
            assert!(packet.items.len() <= 3);
            assert!(packet.items.len() < 3); // refuted
        }
        #[kani::proof] fn text() {
            let text: String = kani::bounded_any::<_, 2>();
            assert!(text.len() <= 2);
            assert!(text.len() < 2); // refuted
        }
        "#,
    );
    assert_eq!(report["warnings"], serde_json::json!(["no run satisfies the `cover!` at a.rs:6"]));
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn only_a_harness_is_unknown_for_being_unreadable() {
    check_marked(
        r#"
        pub fn pause() { unsafe { std::arch::asm!("nop") } }
        #[kani::proof] fn unread() { unsafe { std::arch::asm!("nop") } } // unknown: this harness cannot be read
        fn nothing() {}
        #[kani::proof] #[kani::stub(pause, nothing)] fn avoids() { pause() }
        "#,
    );
}

#[test]
fn each_clause_of_a_cfg_attr_has_its_own_place() {
    check_marked(
        r#"
        #[cfg_attr(kani,
            kani::ensures(|result| *result < 200),
            kani::ensures(|result| *result < 100), // refuted
        )]
        fn half(x: u8) -> u8 { x / 2 }
        #[kani::proof] fn halves() { half(kani::any::<(u8, u8, u8, u8, u8, u8, u8, u8)>().7); }
        fn unused() {}
        #[kani::proof] #[kani::stub(unused, halves)] fn reports_it_once() { half(255); }
        "#,
    );
}

#[test]
fn a_range_takes_the_steps_of_the_package_s_own_type() {
    check_marked(
        r#"#![feature(step_trait)]
        #[derive(Clone, Copy, PartialEq, PartialOrd)] struct Floor(usize);
        impl std::iter::Step for Floor {
            fn steps_between(low: &Floor, high: &Floor) -> (usize, Option<usize>) {
                (high.0.saturating_sub(low.0), high.0.checked_sub(low.0))
            }
            fn forward_checked(low: Floor, by: usize) -> Option<Floor> { low.0.checked_add(by).map(Floor) }
            fn backward_checked(high: Floor, by: usize) -> Option<Floor> { high.0.checked_sub(by).map(Floor) }
        }
        #[kani::proof] fn open() {
            let mut floors = Floor(1)..Floor(6);
            assert!(floors.nth(1).unwrap().0 == 2 && floors.nth_back(1).unwrap().0 == 4);
            assert!(floors.next().unwrap().0 == 3);
            assert!(floors.next_back().is_some()); // refuted
        }
        #[kani::proof] fn closed() {
            let mut floors = Floor(1)..=Floor(2);
            assert!(floors.next_back().unwrap().0 == 2);
            assert!(floors.nth(0).is_none()); // refuted
        }
        #[kani::proof] fn too_far() { std::iter::Step::backward(Floor(0), 1); } // refuted
        "#,
    );
}

#[test]
fn what_is_missing_is_named() {
    let folder = Folder::with(&[("none.rs", SAFE), ("new.rs", "#[kani::proof] fn a() { kani::spawn(async {}) }")]);
    folder.expect(&["check", "none.rs", "--kani"], 2, "there is no `#[kani::proof]` harness");
    folder.expect(&["check", "new.rs", "--kani"], 2, "cannot find function `spawn` in crate `kani`");
}

#[test]
fn no_harness_is_dropped_in_silence() {
    let source = "#[kani::proof] fn plain() {}\n\
                  #[kani::proof] pub async fn waits() { assert!(kani::any::<bool>()) }\n\
                  #[kani::should_panic] #[kani::proof(schedule = kani::RoundRobin::default())] async fn scheduled() {}\n\
                  #[kani::proof_for_contract(plain)] #[kani::unwind(2)] async fn contract() -> Option<()> { None? }\n\
                  macro_rules! harness { ($item:item) => { #[kani::proof] $item } }\n\
                  harness! { async fn passed_on() {} }\n\
                  #[kani::requires(false)] async fn picky() {}\n\
                  #[kani::proof] async fn rude() { picky().await }\n\
                  macro_rules! named { ($name:ident $body:block) => { #[kani::proof] pub fn $name() $body } }\n\
                  named! { public { assert!(1 + 1 == 3) } }\n";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--kani"]);
    let expected = [
        "contract unknown",
        "passed_on proved",
        "plain proved",
        "public refuted",
        "rude unknown",
        "scheduled refuted",
        "waits refuted",
    ];
    assert_eq!(statuses(&report), expected, "{report:#}");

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
fn a_dependency_for_kani_is_built_and_its_contract_is_checked_at_the_call() {
    let source = "#[kani::proof] fn breaks_it() { inner::positive(0); }\n\
                  #[kani::proof] fn keeps_it() { assert!(inner::positive(1) == 1 && env!(\"SEEN\").len() == 3) }";
    let folder = Folder::package(source, "[target.'cfg(kani)'.dependencies]\ninner = { path = 'inner' }");
    folder.write(
        "build.rs",
        r#"fn main() { std::env::var("CARGO_CFG_KANI").unwrap(); println!("cargo:rustc-env=SEEN=yes") }"#,
    );
    folder.write("inner/Cargo.toml", &crate::manifest("inner", ""));
    let inner = "#![no_std] #![cfg_attr(kani, feature(never_type))]\n\
                 #[cfg_attr(kani, kani::requires(x > 0))] pub fn positive(x: u8) -> u8 { x }";
    folder.write("inner/src/lib.rs", inner);
    let report = folder.check(&["--kani"]);
    assert_eq!(crate::refutations(&report), ["src/lib.rs:1:33 interpreter"]);
    assert_eq!(statuses(&report), ["breaks_it refuted", "keeps_it proved"]);
}

#[test]
fn a_stub_that_leads_back_to_its_original_proves_nothing() {
    let source = "fn real() -> u8 { 0 }\nfn wrapper() -> u8 { real() }\n\
                  #[kani::proof]\n#[kani::stub(real, wrapper)]\nfn harness() { real(); assert!(false) }\n";
    let folder = Folder::with(&[("a.rs", source)]);
    folder.expect(&["check", "a.rs", "--kani", "--engines=dataflow"], 3, "calls the function that it replaces");
}
