//! A reason names the operand, and says nothing untrue.

use crate::support::{self, checks, field, run, text};
use crate::{Folder, finding, refutations};
use serde_json::Value;
use std::process::Command;

fn reasons(report: &Value) -> Vec<String> {
    let unknown = checks(report).iter().filter(|check| check["status"] == "unknown");
    unknown.map(|check| field(check, "reason").to_string()).collect()
}

#[test]
fn a_reason_names_the_operand() {
    let source = "\u{feff}pub fn a(é: u8, parts: u8) -> u8 { é / parts }
pub fn b(count: u8, jobs: u8) -> u8 { count.div_ceil(jobs) }
pub fn c(rows: &Vec<u8>, at: usize) { println!(\"{}\", rows[at]) }
pub fn d(name: &str) -> &str { if name.len() > 3 { &name[..3] } else { name } }
pub fn e(name: &str) -> char {
    name
        .chars()
        .next()
        .unwrap()
}
pub fn f(width: u8) -> u8 { (width * 8) / 2 }
pub fn g(low: u8, high: u8) { assert_ne!(low, high) }
macro_rules! next { ($x:ident) => { $x + 1 } }
pub fn h(x: u8) -> u8 { next!(x) }";
    let report = Folder::with(&[("a.rs", &source.replace('\n', "\r\n"))]).check(&["a.rs", "--engines=dataflow"]);
    let expected = [
        "`parts` may be 0",
        "`jobs` may be 0",
        "`rows` may have nothing at `[at]`",
        "`..3` may cut `name` inside a character",
        "`name.chars().next()` may be `None` or `Err`",
        "`width` may be too large for `* 8`, if a value is in 32..=255",
        "`low` may equal `high`",
        "it fails if a value is 255, which nothing rules out",
    ];
    assert_eq!(reasons(&report), expected);
}

#[test]
fn safe_code_is_not_told_of_raw_pointers() {
    let source = "
pub fn buffered(bytes: &mut Vec<u8>) -> usize {
    let writer = std::io::LineWriter::new(bytes);
    writer.get_ref().len() - 1
}
pub fn count(total: &std::sync::Mutex<u8>) -> u8 { total.lock().map_or(0, |total| *total + 1) }";
    let folder = Folder::with(&[("a.rs", source)]);
    let report = folder.check(&["a.rs", "--engines=dataflow,horn"]).to_string();
    assert!(
        report.contains("Horn clauses cannot follow a `&mut`") && report.contains("other code may change"),
        "{report}"
    );
    assert!(!report.contains("raw pointer"), "{report}");
}

#[test]
fn code_from_a_build_script_is_the_packages() {
    let source = r#"include!(concat!(env!("OUT_DIR"), "/items.rs"));
pub fn pick(at: usize) -> u8 { include!(concat!(env!("OUT_DIR"), "/pick.rs")) }"#;
    let script = r#"fn main() {
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
    std::fs::write(folder.join("items.rs"), "pub fn look(at: usize) -> u8 {\n[1, 2][at]\n}").unwrap();
    std::fs::write(folder.join("pick.rs"), "match at {\n7 => unreachable!(),\n_ => [1, 2][at],\n}").unwrap();
}"#;
    let folder = Folder::package(source, "");
    folder.write("build.rs", script);
    let found = refutations(&folder.check(&["--engines=dataflow,search"]));
    let found = Vec::from_iter(found.iter().map(|place| place.rsplit('/').next().unwrap()));
    assert_eq!(found, ["items.rs:2:1 native", "pick.rs:2:6 native", "pick.rs:3:6 native"]);
}

#[test]
fn a_counterexample_that_needs_one_hash_order_panics_every_time() {
    let source = "
pub fn order() {
    let set = std::collections::HashSet::from([1u8, 2, 3, 4]);
    if set.iter().copied().eq([1, 2, 3, 4]) { panic!(\"sorted\") }
}";
    let folder = Folder::with(&[("demo.rs", source)]);
    let report = folder.check(&["demo.rs", "--engines=dataflow,search"]);
    assert_eq!(finding(&report)["status"], "refuted");
    folder.write("client.rs", &field(&finding(&report)["counterexample"], "program"));
    for args in [["--crate-type=lib", "demo.rs"], ["--extern=demo=libdemo.rlib", "client.rs"]] {
        support::succeed(support::rustc().current_dir(folder.path("")).arg("--edition=2021").args(args)).unwrap();
    }
    for _ in 0..10 {
        assert!(text(&run(&mut Command::new(folder.path("client"))).stderr).contains("sorted"));
    }
}

#[test]
fn a_lookup_in_a_hash_table_is_not_repeated() {
    let source = "pub fn get(key: u8) -> u8 { std::collections::HashMap::from([(0, 0)])[&key] }";
    let report = Folder::with(&[("a.rs", source)]).check(&["a.rs", "--engines=search"]);
    let programs = Vec::from_iter(checks(&report).iter().filter_map(|it| it["counterexample"]["program"].as_str()));
    assert_eq!(programs, ["fn main() { a::get(1); }"]);
}

#[test]
fn types_of_one_name_do_not_print_as_one_of_them() {
    let source = "pub fn one(_: first::Error) {}\npub fn two(_: second::Error) {}";
    let folder = Folder::package(source, "[dependencies]\nfirst.path = 'first'\nsecond.path = 'second'");
    for name in ["first", "second"] {
        folder.write(&format!("{name}/src/lib.rs"), &format!("pub struct Error(pub String); {}", crate::UNREAD));
        folder.write(&format!("{name}/Cargo.toml"), &crate::manifest(name, ""));
    }
    assert_eq!(reasons(&folder.check(&["--engines=dataflow"])), ["no model for `drop of {first | second}::Error`"; 2]);
}
