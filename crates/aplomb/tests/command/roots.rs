//! Who may call what, where that takes a second crate or a whole report.

use crate::{Folder, UNREAD, finding, manifest, support};

fn with_helper(source: &str, helper: &str) -> Folder {
    let folder = Folder::package(source, "[dependencies]\nhelper = { path = \"helper\" }\n[workspace]");
    folder.write("helper/Cargo.toml", &manifest("helper", ""));
    folder.write("helper/src/lib.rs", helper);
    folder
}

fn open_lines(folder: &Folder) -> Vec<u32> {
    let line = |doubt: String| doubt.rsplit(':').next().unwrap().parse().unwrap();
    let mut lines: Vec<u32> = folder.doubts(&[]).into_iter().map(line).collect();
    lines.dedup();
    lines
}

#[test]
fn what_a_dependency_may_have_supplied_is_not_the_caller_s() {
    let helper = "
        pub trait Gauge { fn read(&self) -> u8; fn name(&self) -> u8; }
        impl Gauge for u8 { fn read(&self) -> u8 { self + 1 } fn name(&self) -> u8 { 0 } }
        pub struct Rule(fn(u8) -> u8);
        impl Rule {
            pub fn inverse() -> Rule { Rule(|x| 1 / x) }
            pub fn apply(&self, x: u8) -> u8 { self.0(x) }
        }
        pub trait Feed { fn ids(&self) -> impl Iterator<Item = u8>; }
        impl Feed for u8 { fn ids(&self) -> impl Iterator<Item = u8> { *self.. } }
        pub trait Session {} pub struct Open; impl Session for Open {}
        impl Drop for Open { fn drop(&mut self) { panic!() } }
        pub fn doubler() -> impl Fn(u8) -> u8 { |x| x * 2 }";
    let source = "\
        pub fn by_field(rule: &helper::Rule) -> u8 { rule.apply(0) }
        pub fn by_parameter(gauge: impl helper::Gauge) -> u8 { gauge.read() }
        pub fn by_object(gauge: &dyn helper::Gauge) -> u8 { gauge.read() }
        pub fn by_closure() -> impl Fn(u8) -> u8 { helper::doubler() }
        pub fn by_result(feed: &impl helper::Feed) { feed.ids().next(); }
        pub fn by_drop(_: impl helper::Session) {}
        pub fn harmless(gauge: impl helper::Gauge) -> u8 { gauge.name() }";
    assert_eq!(open_lines(&with_helper(source, helper)), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_dependency_s_provided_methods_count() {
    let helper = "
        pub trait Dice { fn sides(&self) -> u8; fn roll(&self, seed: u8) -> u8 { seed % self.sides() } }
        pub trait Tape { unsafe fn wind(&mut self, by: u8); fn rewind(&mut self) { unsafe { self.wind(9) } } }";
    let source = "\
        pub struct Coin; pub struct Sphere; pub struct Reel(pub u8);
        impl helper::Dice for Coin { fn sides(&self) -> u8 { 2 } }
        impl helper::Dice for Sphere { fn sides(&self) -> u8 { 0 } }
        impl helper::Tape for Reel {
            unsafe fn wind(&mut self, by: u8) { self.0 -= by }
        }";
    assert_eq!(open_lines(&with_helper(source, helper)), [3, 5]);
    // Unread, either trait may have any provided method.
    assert_eq!(open_lines(&with_helper(source, &format!("{helper}{UNREAD}"))), [2, 3, 4, 5]);
}

#[test]
fn the_reason_at_an_outlet_names_what_gets_out() {
    let source =
        "pub fn all(items: Vec<Option<u8>>) -> impl Iterator<Item = u8> { items.into_iter().map(Option::unwrap) }";
    let report = Folder::with(&[("lib.rs", source)]).check(&["lib.rs", "--engines=dataflow"]);
    let reason = support::field(finding(&report), "reason");
    assert!(reason.starts_with("this lets outside code run `") && reason.contains("unwrap`"), "{reason}");
    assert_eq!(report["entries"][0]["status"], "unknown");
}

#[test]
fn the_summary_counts_unreached_checks_apart() {
    let source = "pub fn half(x: u8) -> u8 { x / 2 }\nfn _unused(x: u8) -> u8 { x + 1 }\n";
    let counts = "2 checks (1 proved, 1 never reached, 0 refuted, 0 unknown)";
    Folder::with(&[("lib.rs", source)]).expect(&["check", "lib.rs"], 0, counts);
}

#[test]
fn exit_and_abort_fail_a_harness_and_nothing_else() {
    let source = "\
        pub fn quit() { std::process::exit(0) }
        pub fn stop() { std::process::abort() }
        #[cfg(kani)] #[kani::proof] fn quits() { if kani::any() { quit() } else { stop() } }";
    let folder = Folder::with(&[("lib.rs", source)]);
    assert_eq!(crate::refutations(&folder.check(&["lib.rs", "--kani"])).len(), 2);
    assert_eq!(folder.doubts(&["lib.rs"]), [""; 0]);
}

#[test]
fn code_in_an_unread_constant_gets_out_with_it() {
    let helper = "pub const HOOK: fn() = || panic!(); pub const KEPT: fn(u8) = |_| (); pub const LIMIT: u8 = 1;";
    let source = "\
        pub fn hook() -> fn() { helper::HOOK }
        pub fn kept() { let _unused = helper::KEPT; }
        pub fn limit() -> u8 { helper::LIMIT }";
    assert_eq!(open_lines(&with_helper(source, &format!("{helper}{UNREAD}"))), [1]);
}

#[test]
fn the_error_of_main_is_printed() {
    let program = |printed: &str| {
        let source = format!(
            "struct Fault;
            impl std::fmt::Debug for Fault {{
                fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ {printed} }}
            }}
            fn main() -> Result<(), Fault> {{ Err(Fault) }}"
        );
        Folder::with(&[("app.rs", &source)]).doubts(&["app.rs"])
    };
    assert_eq!(program("Err(std::fmt::Error)"), ["app app.rs:5"]);
    assert_eq!(program("f.write_str(\"fault\")"), [""; 0]);
}

#[test]
fn all_of_a_hidden_type_s_own_code_gets_out() {
    let helper = "
        pub struct Items; pub struct Guard;
        impl Iterator for Items {
            type Item = u8;
            fn next(&mut self) -> Option<u8> { None }
            fn nth(&mut self, _: usize) -> Option<u8> { panic!() }
        }
        impl std::fmt::Display for Items {
            fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { Err(std::fmt::Error) }
        }
        impl Drop for Guard { fn drop(&mut self) { panic!() } }";
    let source = "\
        pub fn by_override() -> impl Iterator { helper::Items.fuse() }
        pub fn by_to_string() -> impl std::fmt::Display { helper::Items }
        pub fn by_item() -> impl Iterator<Item = impl Sized> { std::iter::repeat_with(|| helper::Guard) }
        pub trait Sink { fn put<T>(&self, value: T); } pub fn by_argument(sink: &impl Sink) { sink.put(helper::Guard) }
        #[macro_export] macro_rules! by_macro { () => { $crate::openly() } }
        pub fn openly() -> helper::Guard { helper::Guard }";
    assert_eq!(open_lines(&with_helper(source, helper)), [1, 2, 3, 4, 5]);
}

#[test]
fn a_dependency_s_type_that_the_package_names_is_the_package_s_choice() {
    let helper = "
        pub struct Id(pub u8); pub struct Name; pub struct Guard;
        impl From<u32> for Id { fn from(wide: u32) -> Id { Id(wide.try_into().unwrap()) } }
        impl From<u32> for Name { fn from(_: u32) -> Name { Name } }
        impl Default for Name { fn default() -> Name { panic!() } }
        impl Drop for Guard { fn drop(&mut self) { panic!() } }";
    let source = "\
        pub fn by_conversion(id: impl Into<helper::Id>) -> u8 { id.into().0 }
        pub fn harmless(name: impl Into<helper::Name>) { name.into(); }
        pub struct Maker<T>(fn() -> T); impl<T> Maker<T> { pub fn discard(&self) { self.0(); } }
        pub fn guards() -> Maker<helper::Guard> { Maker(|| helper::Guard) }
        pub struct Slot<T>(T); impl<T: Default> Slot<T> { pub fn new() -> Self { Slot(T::default()) } }
        pub struct Form { pub name: Slot<helper::Name> }
        pub fn by_another_bound<T: Into<helper::Name> + Default>() -> T { T::default() }
        pub fn by_drop(_: impl Iterator<Item = helper::Guard>) {}";
    assert_eq!(open_lines(&with_helper(source, helper)), [1, 3, 5, 7, 8]);
}

#[test]
fn a_dependency_s_code_may_run_inside_std_s_or_a_macro_s() {
    let helper = "
        pub struct Guard; pub struct Failure(pub std::io::Error);
        impl Clone for Guard { fn clone(&self) -> Guard { panic!() } }
        impl Drop for Guard { fn drop(&mut self) { panic!() } }
        pub fn abort() { panic!() }";
    let source = "\
        pub fn by_clone<C: for<'a> From<&'a [helper::Guard]>>(all: &[helper::Guard]) -> C { all.into() }
        pub fn by_error(_: helper::Failure) {}
        pub fn by_nth() -> impl Iterator { std::iter::repeat_with(|| helper::Guard) }
        #[macro_export] macro_rules! by_import { () => { $crate::run(abort) } }
        #[macro_export] macro_rules! by_operator { ($operator:tt) => { 1 $operator $crate::ZERO } }
        pub use helper::abort; pub const ZERO: u8 = 0; pub fn run(action: fn()) { action() }";
    assert_eq!(open_lines(&with_helper(source, helper)), [1, 2, 3, 4, 5]);
}

#[test]
fn a_dependency_may_be_who_passes_an_object() {
    let helper = "pub trait Visitor { fn visit(&self, child: &dyn Fn()); } pub struct Holder<F>(pub F);";
    let source = "\
        pub struct Walk; impl helper::Visitor for Walk { fn visit(&self, child: &dyn Fn()) { child() } }
        pub fn by_holder(holder: helper::Holder<fn(u8)>) { holder.0(0) }
        pub fn by_the_caller(action: fn(u16)) { action(0) }";
    assert_eq!(open_lines(&with_helper(source, helper)), [1, 2]);
}
