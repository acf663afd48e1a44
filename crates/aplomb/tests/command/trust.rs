//! `--trust`, `--assume`, and the names of `--any` and `--entry`.

use crate::support::{checks, field};
use crate::{Folder, finding, manifest};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const HELPER: &str = "pub struct Loud;\n\
    impl std::fmt::Display for Loud { fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { panic!() } }\n\
    pub fn exported(x: u8) -> u8 { x + 1 }\n\
    pub fn kept(x: u8) -> u8 { x + 1 }\n\
    /// Panics if `x` is zero.\npub fn divide(x: u8) -> u8 { 8 / x }\n";

const KIT: &str = r#"
pub use helper::{divide as renamed, exported};
pub use kit_derive::{Build, started};
pub async fn later<T>(value: T) -> T { value }
pub fn quiet(x: u8) -> u8 { x + 1 }
pub fn apply(f: impl Fn(u8) -> u8) -> u8 { f(1) }
pub fn show<T: std::fmt::Display>(value: T) -> String { value.to_string() }
pub fn maybe() -> Option<u8> { None }
pub struct Table([u8; 4]);
impl Table {
    /// # Panics
    /// If `at` is 4 or more.
    pub fn at(&self, at: usize) -> u8 { self.get(at) }
    pub fn get(&self, at: usize) -> u8 { self.0[at] }
}
/// Panics if the key is absent.
impl std::ops::Index<usize> for Table { type Output = u8; fn index(&self, at: usize) -> &u8 { &self.0[at] } }
#[macro_export]
macro_rules! pair { ($value:expr) => { ($crate::maybe().unwrap(), $value) } }
#[macro_export]
macro_rules! operate { ($left:expr, $operator:tt, $right:expr) => { $left $operator $right } }
pub fn inner_docs(x: u8) {
    //! Panics if `x` is zero.
    assert!(x > 0)
}
"#;

/// Copies what stands in `#[with(..)]`, as tokens. It loses the spans of what stands in `#[text(..)]`.
const DERIVE: &str = r#"
use proc_macro::*;
#[proc_macro_derive(Build, attributes(with, text))]
pub fn build(item: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(item);
    let mut body: TokenStream = "if x == 7 { unreachable!() } kit::maybe().unwrap(); table.at(x as usize);".parse().unwrap();
    let TokenTree::Group(attribute) = &tokens[1] else { panic!() };
    let [name, code] = &Vec::from_iter(attribute.stream())[..] else { panic!() };
    body.extend(if name.to_string() == "with" { code.clone().into() } else { code.to_string().parse::<TokenStream>().unwrap() });
    let name = tokens[tokens.len() - 2].to_string().to_lowercase();
    let mut function: TokenStream = format!("pub fn {name}(x: u8, table: &kit::Table) -> u8").parse().unwrap();
    function.extend([TokenTree::from(Group::new(Delimiter::Brace, body))]);
    function
}
/// Starts a function with a call, to which it gives the span of the function's last token.
#[proc_macro_attribute]
pub fn started(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(item);
    let Some(TokenTree::Group(body)) = tokens.pop() else { panic!() };
    let span = body.stream().into_iter().last().unwrap().span();
    let start = "kit::maybe().unwrap();".parse::<TokenStream>().unwrap().into_iter();
    let start = start.map(|mut token| { token.set_span(span); token });
    tokens.push(Group::new(Delimiter::Brace, start.chain(body.stream()).collect()).into());
    tokens.into_iter().collect()
}
"#;

/// Each line that ends in `// open` has a finding, and no other line has.
const USER: &str = r#"use kit::Build;
pub fn quiet(x: u8) -> u8 { kit::quiet(x) }
pub fn exported(x: u8) -> u8 { kit::exported(x) }
pub fn undocumented(table: &kit::Table, at: usize) -> u8 { table.get(at) }
pub fn careless(table: &kit::Table, at: usize) -> u8 { table.at(at) } // open
pub fn indexed(table: &kit::Table, at: usize) -> u8 { table[at] } // open
pub fn renamed(x: u8) -> u8 { kit::renamed(x) } // open
pub fn not_exported(x: u8) -> u8 { helper::kept(x) } // open
pub fn closure() -> u8 { kit::apply(|x| x + 1) } // open
pub fn untrusted_type() -> String { kit::show(helper::Loud) } // open
pub fn result() -> u8 { 8 / kit::quiet(1) } // open
pub fn macro_code(x: u8) -> (u8, u8) { kit::pair!(x) }
pub fn macro_argument(x: u8) -> (u8, u8) { kit::pair!(8 / x) } // open
pub fn macro_operator(x: u8) -> u8 { kit::operate!(8, /, x) } // open
pub fn inner_docs() { kit::inner_docs(0) } // open
#[derive(Build)]
#[with(x)]
pub struct Plain;
#[derive(kit::Build)]
#[with(8 / x)] // open
pub struct Divides;
#[derive(Build)] // open
#[text(8 / x)]
pub struct Reparsed;
#[kit::started] pub fn attribute_code(x: u8) -> u8 { x }
#[kit::started] pub fn attribute_input(x: Option<u8>) -> u8 { x.unwrap() } // open
pub async fn awaited(bytes: Vec<u8>) { kit::later(bytes).await; }
"#;

fn with_kit(source: &str, settings: &str) -> Folder {
    let dependencies =
        "[dependencies]\nkit = { path = 'kit' }\nhelper = { path = 'helper' }\n[package.metadata.aplomb]";
    let folder = Folder::package(source, &format!("{dependencies}\n{settings}"));
    let of_kit = "[dependencies]\nhelper = { path = '../helper' }\nkit-derive = { path = '../derive' }";
    folder.write("kit/Cargo.toml", &manifest("kit", of_kit));
    folder.write("kit/src/lib.rs", KIT);
    folder.write("helper/Cargo.toml", &manifest("helper", ""));
    folder.write("helper/src/lib.rs", HELPER);
    folder.write("derive/Cargo.toml", &manifest("kit-derive", "[lib]\nproc-macro = true"));
    folder.write("derive/src/lib.rs", DERIVE);
    folder
}

fn open_lines(report: &Value) -> BTreeSet<u64> {
    checks(report).iter().filter(|it| it["status"] != "proved").map(|it| it["line"].as_u64().unwrap()).collect()
}

fn marked_lines(source: &str) -> BTreeSet<u64> {
    (1..).zip(source.lines()).filter(|(_, line)| line.ends_with("// open")).map(|(number, _)| number).collect()
}

fn check_in<'r>(report: &'r Value, function: &str) -> &'r Value {
    checks(report).iter().find(|check| check["function"] == function).unwrap_or_else(|| panic!("{report:#}"))
}

#[test]
fn trust_covers_the_crate_s_own_code_whether_or_not_it_is_read() {
    let careful = "pub fn careful(table: &kit::Table, at: usize) -> u8 { table.at(at % 4) }\n";
    let folder = with_kit(&format!("{USER}{careful}").replace('\n', "\r\n"), "trust = ['kit']");
    let report = folder.check(&["--engines=dataflow"]);
    assert_eq!(open_lines(&report), marked_lines(USER), "{report:#}");
    assert_eq!(check_in(&report, "quiet")["assumes"], json!(["trust:kit"]));
    assert_eq!(check_in(&report, "careful")["assumes"], json!([]));
    assert!(report["assumptions"].to_string().contains("`kit` is trusted"));

    folder.write("src/lib.rs", USER);
    folder.write("kit/src/lib.rs", &format!("{KIT}/// {}\npub fn ballast() {{}}", "too large to read ".repeat(40_000)));
    let report = folder.check(&["--engines=dataflow"]);
    assert_eq!(open_lines(&report), marked_lines(USER), "{report:#}");
    assert!(field(check_in(&report, "careless"), "reason").contains("its docs say that it can panic"));
}

#[test]
fn trust_is_part_of_the_cache_s_key_and_needs_a_real_name() {
    let folder = with_kit("pub fn quiet(x: u8) -> u8 { kit::quiet(x) }", "");
    folder.expect(&["check", "--engines=dataflow", "--trust=kit"], 0, "`kit` is trusted");
    folder.expect(&["check", "--engines=dataflow", "--trust=helper"], 3, "cannot rule out");
    folder.expect(&["check", "--trust=kitt"], 2, "no dependency named `kitt`; the nearest is `kit`");
    folder.expect(&["check", "--assume=luck"], 2, "counters");
}

const COUNTERS: &str = r#"
#[derive(Clone, Default)]
pub struct Stats { hits: u64, depth: i64, set: u64, lent: u64, sum: u64, twice: u64, late: u64, pub public: u64, narrow: u32 }
impl Stats {
    pub const LATE: Stats = Stats { hits: 0, depth: 0, set: 0, lent: 0, sum: 0, twice: 0, late: u64::MAX, public: 0, narrow: 0 };
    pub fn hit(&mut self) { self.hits += 1 }
    pub fn reset(&mut self) { self.hits = 0 }
    pub fn leave(&mut self) { self.depth -= 2 }
    pub fn undo(&mut self) { self.hits -= 1 } // open
    pub fn leap(&self) -> u64 { self.hits + (1 << 62) } // open
    pub fn set(&mut self, to: u64) { self.set = to }
    pub fn after_set(&mut self) { self.set += 1 } // open
    pub fn lend(&mut self) -> &mut u64 { &mut self.lent }
    pub fn after_lend(&mut self) { self.lent += 1 } // open
    pub fn add(&mut self, more: u32) { self.sum = self.sum.wrapping_add(more as u64) }
    pub fn after_add(&mut self) { self.sum += 1 } // open
    pub fn double(&mut self) { self.twice = self.twice.wrapping_mul(2) }
    pub fn after_double(&mut self) { self.twice += 1 } // open
    pub fn late(&mut self) { self.late += 1 } // open
    pub fn public(&mut self) { self.public += 1 } // open
    pub fn narrow(&mut self) { self.narrow += 1 } // open
}
pub struct Holder<T>(T);
impl<T> Holder<T> { pub fn new(value: T) -> Self { Holder(value) } }
impl Holder<u64> { pub fn next(&self) -> u64 { self.0 + 1 } } // open
pub fn given(x: u64) -> u64 { x + 1 } // open
pub fn parsed(text: &str) -> u64 { text.parse::<u64>().unwrap_or(0) + 1 } // open
pub fn count(mut more: impl FnMut() -> bool) -> usize { let mut n = 0; while more() { n += 1 } n }
pub fn number(more: impl FnMut() -> Option<u8>) -> usize {
    let mut last = 0;
    for (index, _) in std::iter::from_fn(more).enumerate() { last = index + 1 }
    last
}
"#;

#[test]
fn only_what_grows_by_small_steps_is_a_counter() {
    let folder = Folder::with(&[("lib.rs", COUNTERS)]);
    let report = folder.check(&["lib.rs", "--engines=dataflow", "--assume=counters"]);
    assert_eq!(open_lines(&report), marked_lines(COUNTERS), "{report:#}");
    assert_eq!(check_in(&report, "Stats::hit")["assumes"], json!(["assume:counters"]));
}

#[test]
fn any_accepts_each_name_that_a_report_prints() {
    let source = "pub fn run(list: &mut std::collections::LinkedList<u8>) -> u8 {\n\
                  list.extend([1]); list.split_off(1); std::env::remove_var(\"A\"); 0 }";
    let folder = Folder::with(&[("lib.rs", source)]);
    let report = folder.check(&["lib.rs", "--engines=dataflow"]);
    let open = checks(&report).iter().filter(|check| check["status"] != "proved");
    let flags = Vec::from_iter(open.map(|check| format!("--any={}", field(&check["cause"], "subject"))));
    assert!(flags.len() >= 3 && flags.iter().any(|flag| flag.contains(" as ")), "{flags:?}");
    let mut args = vec!["check", "lib.rs", "--engines=dataflow", "--format=json"];
    args.extend(flags.iter().map(String::as_str));
    folder.expect(&args, 0, "returns any value");
    folder.expect(&["check", "lib.rs", "--any=Extend::extent"], 2, "no function named `Extend::extent`");
}

#[test]
fn an_entry_s_receiver_is_built_through_the_public_api() {
    let source = "pub struct Ring { items: [u8; 4], at: usize }\n\
        impl Ring {\n\
        pub fn new(at: usize) -> Option<Ring> { (at < 4).then(|| Ring { items: [1; 4], at }) }\n\
        pub fn put(&mut self, item: u8) { self.items[self.at] = share(item) }\n\
        pub fn peek(&self) -> u8 { self.items[self.at] / share(1) }\n\
        pub fn inverse(&self) -> u8 { 8 / self.items[self.at] }\n\
        }\n\
        fn share(parts: u8) -> u8 { 8 / parts }";
    let folder = Folder::package(source, "");
    let report = folder.check(&["--entry=Ring::peek", "--engines=dataflow"]);
    assert_eq!(report["verdict"], "proved", "{report:#}");
    assert_eq!(report["entries"].as_array().unwrap().len(), 1);

    let report = folder.check(&["--entry=Ring::inverse", "--engines=dataflow,search"]);
    let run = &finding(&report)["counterexample"];
    assert_eq!([field(run, "entry"), field(run, "replayed")], ["Ring::inverse", "native"], "{report:#}");
    assert!(field(run, "program").contains("put"), "{run:#}");
}

#[test]
fn stored_code_that_a_chosen_entry_lets_out_keeps_its_checks() {
    let source = "pub struct Job(Box<dyn Fn()>);\n\
        impl Job {\n\
            pub fn new(n: u8) -> Job { Job(Box::new(move || { let _ = 1 / n; })) }\n\
            pub fn run(self) { runner::call(self.0) }\n\
            pub fn other(n: u8) -> u8 { n + 1 }\n\
        }\n";
    let folder = Folder::package(source, "[dependencies]\nrunner = { path = 'runner' }");
    folder.write("runner/Cargo.toml", &manifest("runner", ""));
    folder.write("runner/src/lib.rs", "pub fn call(f: impl FnOnce()) { f() }");
    let open = open_lines(&folder.check(&["--engines=dataflow", "--entry=Job::run", "--trust=runner"]));
    assert!(open.contains(&3) && !open.contains(&5), "{open:?}");
}
