//! Findings are grouped by cause and ranked, alike in the JSON, the terminal and a merged report.

use crate::support::{checks, field, run, text};
use crate::{Folder, manifest};
use serde_json::Value;

/// Each group as the functions of its checks, in the report's order.
fn groups(report: &Value) -> Vec<String> {
    let describe = |group: &Value| {
        let members = group["checks"].as_array().unwrap().iter();
        let members = Vec::from_iter(members.map(|index| &checks(report)[index.as_u64().unwrap() as usize]));
        assert!(members.iter().all(|check| check["group"] == group["id"]), "{group}");
        let mut functions = Vec::from_iter(members.iter().map(|check| field(check, "function")));
        functions.sort();
        functions.dedup();
        functions.join(" ")
    };
    report["groups"].as_array().unwrap().iter().map(describe).collect()
}

fn printed(folder: &Folder, args: &[&str]) -> String {
    text(&run(&mut folder.aplomb(args)).stdout)
}

#[track_caller]
fn assert_in_order(mut rest: &str, parts: &[&str]) {
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing from:\n{rest}")).1;
    }
}

#[test]
fn refutations_are_ranked_by_what_they_need_and_symptoms_share_a_group() {
    let source = "
pub fn lied_to(mut input: impl std::io::Read) -> u8 {
    let mut buffer = [0; 4];
    let count = input.read(&mut buffer).unwrap_or(0);
    if count == 0 { 0 } else { buffer[count - 1] }
}
pub fn roomy(count: usize) -> Vec<u64> { Vec::with_capacity(count) }
pub fn extreme(x: u64) -> u64 { x + 1 }
pub struct Dial { steps: u8 }
impl Dial {
    pub fn new(steps: u8) -> Dial { Dial { steps } }
    pub fn angle(&self) -> u8 { 240 / self.steps }
    pub fn last(&self) -> u8 { self.steps - 1 }
}
pub fn ordinary(items: &[u8]) -> u8 { items[0] }";
    let folder = Folder::with(&[("a.rs", source)]);
    let args = ["check", "a.rs", "--engines=dataflow,search"];
    let expected = ["Dial::angle Dial::last", "ordinary", "extreme", "roomy", "lied_to"];
    assert_eq!(groups(&folder.check(&args[1..])), expected);
    assert_in_order(
        &printed(&folder, &args),
        &["error[", "1 more panic after `a::Dial::new(0)`", "a.rs:1", "= help: ", "`# Panics`", "in `ordinary`"],
    );
}

#[test]
fn checks_that_rest_on_one_fact_share_a_group_that_names_it() {
    let source = "
pub struct Pool { items: Vec<u8>, used: usize }
impl Pool {
    pub fn new() -> Pool { Pool { items: vec![0; 4], used: 0 } }
    pub fn count(&mut self, counter: fn(&[u8]) -> usize) { self.used = counter(&self.items) }
    pub fn free(&self) -> usize { self.items.len() - self.used }
    pub fn head(&self) -> &[u8] { &self.items[..self.used] }
    pub fn tail(&self) -> &[u8] { &self.items[self.used..] }
    pub fn second(&self) -> u8 { self.items[self.used / 2 + 9] }
}
pub trait Block { fn bits() -> usize; }
pub fn blocks<B: Block>(bits: usize) -> usize { bits / B::bits() }
pub fn rest<B: Block>(bits: usize) -> usize { bits % B::bits() }
pub fn last<B: Block>() -> usize { B::bits() - 1 }";
    let folder = Folder::with(&[("a.rs", source)]);
    let args = ["check", "a.rs", "--engines=dataflow"];
    let mut found = groups(&folder.check(&args[1..]));
    found.sort();
    assert_eq!(found, ["Pool::free Pool::head Pool::tail", "Pool::second", "blocks last rest"]);
    let parts = ["if every `Pool` had `self.items.len() >= self.used`", "`assert!(self.items.len() >= self.used)`"];
    assert_in_order(&printed(&folder, &args), &parts);
}

const DOUBTS: &str = "
pub fn tally(total: &mut u64) { *total += 1 }
pub fn far(x: u32) -> u32 { x + 7 }
pub fn sure(x: u8) { assert!(x != 3); assert!(x != 4) }
pub fn third(items: &[u8]) -> u8 { if items.len() < 2 { 0 } else { items[2] } }
pub fn pause() { std::process::Stdio::null(); std::process::Stdio::piped(); }
";

#[test]
fn the_terminal_lists_the_packages_own_doubts_and_sums_up_the_rest() {
    let folder = Folder::with(&[("a.rs", DOUBTS)]);
    let shown = printed(&folder, &["check", "a.rs", "--engines=dataflow"]);
    assert_in_order(
        &shown,
        &[
            "2 unknown checks in the package's own code",
            "--> a.rs:5:68: index in `third`: `items` may have nothing at `[2]`\n",
            "--> a.rs:3:29: overflow in `far`: `x` may be too large for `+ 7`\n",
            "// aplomb: accept(KIND) REASON",
            "2 in the assertions and panics of `sure`",
            "1 in 64-bit counters that grow by small steps, as at a.rs:2:33: `--assume counters`",
            "2 in calls of functions without a model",
            "--update-baseline",
        ],
    );
    assert!(!shown.contains("cannot rule out"), "{shown}");
    let all = printed(&folder, &["check", "a.rs", "--engines=dataflow", "--all"]);
    assert_eq!(all.matches("cannot rule out").count(), 7, "{all}");
}

#[test]
fn merged_shards_have_the_groups_of_the_whole_run() {
    let folder = Folder::with(&[("a.rs", DOUBTS)]);
    for (file, shard) in [("1.json", "--shard=1/2"), ("2.json", "--shard=2/2")] {
        folder.write(file, &folder.check(&["a.rs", "--engines=dataflow", shard]).to_string());
    }
    let merged: Value =
        serde_json::from_str(&printed(&folder, &["merge", "1.json", "2.json", "--format=json"])).unwrap();
    assert_eq!(merged["groups"], folder.check(&["a.rs", "--engines=dataflow"])["groups"]);
    assert_eq!(printed(&folder, &["merge", "1.json", "2.json", "--all"]).matches("cannot rule out").count(), 7);
}

#[test]
fn a_derive_is_one_group_and_so_are_the_calls_into_a_dependency() {
    let source = "
#[derive(shapes::Sized2)]
pub struct Square(pub u8);
pub fn one(x: u8) -> u8 { gauge::next(x) }
pub fn two(x: u8) -> u8 { gauge::share(x) }";
    let derive = r#"
#[proc_macro_derive(Sized2)]
pub fn derive(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    "impl Square { pub fn area(&self) -> u8 { self.0 * self.0 } pub fn rim(&self) -> u8 { self.0 * 4 } }".parse().unwrap()
}"#;
    let folder = Folder::package(source, "[dependencies]\nshapes.path = 'shapes'\ngauge.path = 'gauge'");
    folder.write("shapes/Cargo.toml", &manifest("shapes", "[lib]\nproc-macro = true"));
    folder.write("shapes/src/lib.rs", derive);
    folder.write("gauge/Cargo.toml", &manifest("gauge", ""));
    folder.write("gauge/src/lib.rs", "pub fn next(x: u8) -> u8 { x + 1 }\npub fn share(x: u8) -> u8 { 9 / x }");
    let report = folder.check(&["--engines=dataflow"]);
    assert_eq!(groups(&report), ["Square::area Square::rim", "one two"]);
    assert_eq!([0, 1].map(|it| field(&report["groups"][it], "advice")), ["`--trust shapes`", "`--trust gauge`"]);
    let trusting = folder.check(&["--engines=dataflow", "--trust=gauge", "--trust=shapes"]);
    assert!(!trusting["groups"].to_string().contains("--trust"), "{trusting:#}");
}
