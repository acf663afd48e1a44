//! Compiled search, on code that the interpreter cannot run.

use crate::support::{self, checks, field};
use crate::{Folder, manifest};
use serde_json::Value;
use std::process::Command;

/// The interpreter stops at a call of `opaque`. It takes the first line of a test's source.
const OPAQUE: &str = r#"extern "C" { fn abs(x: i32) -> i32; } fn opaque() { unsafe { abs(0) }; }"#;

fn check(folder: &Folder) -> Command {
    let mut command = folder.aplomb(&["check", "--engines=dataflow,search"]);
    command.env_remove("APLOMB_COMPILED_SEARCH");
    command
}

/// To stand for a fault of ours, the code that runs is not the code that was read: it has `cfg(linked)`.
fn check_other_code(folder: &Folder) -> Command {
    let script =
        r#"case "$*" in *--emit=dep-info,metadata,link*|*sancov*) exec "$@" --cfg linked;; *) exec "$@";; esac"#;
    let mut command = check(folder);
    command.env("RUSTC_WRAPPER", folder.script("wrapper", script));
    command
}

/// The refuted checks must be those on the lines that end in `// KIND`, and of that kind.
fn assert_refuted_as_marked(report: &Value, source: &str) {
    let refuted = checks(report).iter().filter(|check| check["status"] == "refuted");
    let found = Vec::from_iter(refuted.map(|check| {
        assert_eq!(check["counterexample"]["replayed"], "native");
        format!("{} {}", check["line"], field(check, "kind"))
    }));
    let marked = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some(format!("{number} {}", line.split_once("; // ")?.1)));
    assert_eq!(found, Vec::from_iter(marked));
}

#[test]
fn it_learns_formats_and_gives_one_result_for_any_jobs() {
    let source = OPAQUE.to_owned()
        + r#"
        pub fn header(bytes: &[u8]) {
            opaque();
            let Some((magic, rest)) = bytes.split_first_chunk::<4>() else { return };
            if u32::from_be_bytes(*magic) != 0xcafe_d00d || rest.len() < 300 || !rest.starts_with(b"chunk") { return }
            let _ = rest[usize::from(u16::from_le_bytes([rest[5], rest[6]]))]; // index
        }
        pub fn script(text: &str) {
            opaque();
            static COSTLY: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
            COSTLY.get_or_init(|| (0..300_000).map(std::hint::black_box).count());
            let mut names = std::collections::HashSet::new();
            for statement in text.split(';') {
                match statement.split_once(' ') {
                    Some(("let", name)) if name.len() > 3 => drop(names.insert(name)),
                    Some(("use", name)) if names.contains(name) => {
                        unreachable!(); // panic
                    }
                    _ => {}
                }
            }
        }
        pub fn digest(bytes: &[u8]) {
            opaque();
            let sum = bytes.iter().fold(7u64, |sum, &byte| sum.wrapping_mul(1_000_003) ^ u64::from(byte));
            assert!(sum.wrapping_mul(sum) != SUM.wrapping_mul(SUM)); // assert
        }
        pub enum Mode { Plain, Scaled { by: [u16; 2] } }
        pub struct Tally<'a> { name: &'a str, total: u8 }
        impl<'a> Tally<'a> {
            pub fn new(name: &'a str, modes: Vec<Mode>) -> Option<Self> {
                opaque();
                matches!(modes[..], [Mode::Scaled { by: [_, 9] }]).then_some(Tally { name, total: 0 })
            }
            pub fn add(&mut self, amount: impl Fn() -> u8) {
                if self.name == "é" {
                    self.total += amount(); // overflow
                }
            }
        }"#;
    let fixture = "nothing but a fixture has this";
    let sum = fixture.bytes().fold(7u64, |sum, byte| sum.wrapping_mul(1_000_003) ^ u64::from(byte));
    let folder = Folder::package(&format!("{source}\nconst SUM: u64 = {sum};"), "");
    folder.write("tests/data/sample.bin", fixture);
    let report = support::report(check(&folder).arg("--jobs=2"));
    assert_refuted_as_marked(&report, &source);
    assert_eq!(report["checks"], support::report(check(&folder).args(["--jobs=1", "--no-cache"]))["checks"]);
}

#[test]
fn only_panics_are_reported_and_no_other_end_stops_it() {
    let source = OPAQUE.to_owned()
        + r#"
        fn deep(depth: u64) -> u64 { std::hint::black_box([depth; 64])[0] ^ deep(depth ^ 1) }
        pub fn hostile(way: u8, key: u32) {
            opaque();
            println!("this must not reach aplomb");
            match way {
                1 => std::process::abort(),
                2 => loop { std::hint::black_box(()) },
                3 => drop(deep(0)),
                4 => drop(std::hint::black_box(vec![1u8; 1 << 40])),
                5 => std::process::exit(0),
                6 => std::thread::sleep(std::time::Duration::from_secs(1000)),
                7 => drop(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/escaped"), "")),
                _ => {}
            }
            assert!(way != 7 || key != 0x1234_5678); // assert
        }
        pub fn waits(index: usize) -> u8 {
            opaque();
            loop { std::thread::park(); if index == 1 << 60 { return [0][index] } }
        }
        pub fn does_not_compile<const N: usize>(items: [u8; N], index: usize) -> u8 {
            const { assert!(N == 77) };
            opaque();
            items[index]
        }"#;
    let folder = Folder::package(&source, "");
    let report = support::report(&mut check(&folder));
    assert_refuted_as_marked(&report, &source);
    assert_eq!(report["complete"], true);
    assert!(!folder.path("escaped").exists());
}

#[test]
fn a_compiled_run_overrules_a_proof() {
    let source = OPAQUE.to_owned()
        + r#"
        pub fn share(total: u32, parts: u32) -> u32 {
            opaque();
            if parts == 0 && !cfg!(linked) { return 0 }
            let each = helper::same(total) / parts; // divide
            each
        }"#;
    let folder = Folder::package(&source, "[dependencies]\nhelper = { path = \"helper\" }");
    folder.write("helper/Cargo.toml", &manifest("helper", "").replace("[workspace]", ""));
    folder.write("helper/src/lib.rs", "pub fn same(x: u32) -> u32 { x }");
    let report = support::report(&mut check_other_code(&folder));
    assert_refuted_as_marked(&report, &source);
    let warning = "APLOMB IS AT FAULT: its engine `dataflow` proved the check at src/lib.rs:5,";
    assert!(report["warnings"][0].as_str().is_some_and(|text| text.starts_with(warning)), "{report:#}");
}

#[test]
fn an_audit_attacks_a_package_without_an_open_check() {
    let source = "pub fn share(parts: u32) -> u32 {
        if parts == 0 && !cfg!(linked) { return 0 }
        let each = 100 / parts; // divide
        each
    }";
    let folder = Folder::package(source, "");
    assert_refuted_as_marked(&support::report(&mut check_other_code(&folder)), "");
    let audited = support::report(check_other_code(&folder).env("APLOMB_COMPILED_SEARCH", "audit"));
    assert_refuted_as_marked(&audited, source);
}
