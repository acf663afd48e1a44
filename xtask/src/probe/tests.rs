//! The whole task on a small local package, which needs no network.

use super::*;
use serde_json::json;
use std::collections::BTreeMap;

/// Each marked line holds one probe, and names the way in which the tests reach it, if they do.
const LIBRARY: &str = r#"#![no_std]
#![forbid(missing_docs)]
//! ```
//! assert_eq!(small::sign(-1), 0);
//! ```
//! ```
//! let broken: u8 = "not a number";
//! ```
pub fn sign(number: i8) -> u8 { //~ Call
    if number > 100 && number < 50 { //~ dead
        return 9;
    }
    match number {
        ..0 => /* é */ 0, //~ Call
        0 => 1, //~ unreached
        _ => Some(2)
            .map_or(0, |it| it), //~ Call
    }
}

pub const fn constant(flag: bool) -> usize { if flag { 1 } else { 2 } }
pub struct Table(pub [u8; if true { 1 } else { 2 }]);

macro_rules! getters {
    ($($visibility:vis $name:ident)*) => {$(
        $visibility fn $name(flag: bool) -> u8 { //~ Call
            while flag { //~ Call
                return $crate::sign(1);
            }
            0
        }
    )*};
}
getters!(pub first pub second);

#[macro_export]
macro_rules! twice {
    ($value:expr) => {
        for _ in 0..2 { //~ Expansion
            $value;
        }
    };
}

pub struct Guard;
impl Drop for Guard {
    fn drop(&mut self) {} //~ AfterPanic
}

pub unsafe fn raw() {} //~ AfterUnsafe

#[test]
fn unit_tests_do_not_run() { sign(0); }
"#;

const TESTS: &str = "
#[test] fn plain() { small::second(true); small::twice!(small::constant(true)); }
#[test] #[should_panic] fn unwinds() { let _guard = small::Guard; panic!() }
#[test] fn trusts() { unsafe { small::raw() } }
";

/// Building the workspace's tests puts it there.
fn aplomb() -> PathBuf {
    let tests = std::env::current_exe().unwrap();
    let aplomb = tests.ancestors().nth(2).unwrap().join(format!("aplomb{}", std::env::consts::EXE_SUFFIX));
    assert!(aplomb.exists(), "this test needs {}: run `cargo xtask test`", aplomb.display());
    aplomb
}

#[test]
fn tells_reached_probes_from_proved_ones() {
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("a package");
    write(&package.join("Cargo.toml"), "[package]\nname = 'small'\nedition = '2021'\n[workspace]\n").unwrap();
    write(&package.join("src/lib.rs"), &format!("\u{feff}{}", LIBRARY.replace('\n', "\r\n"))).unwrap();
    write(&package.join("tests/small.rs"), TESTS).unwrap();
    write(&package.join("tests/broken.rs"), "use nothing::at_all;").unwrap();
    let (engines, out) = ("dataflow".to_owned(), folder.path().join("out"));
    // The one that the other tests fill.
    let cache = Some(aplomb().ancestors().nth(2).unwrap().join("tmp/cache"));
    let options = Options { aplomb: aplomb(), cache, engines, jobs: 1, out, record: false, subjects: Vec::new() };

    let (reach, verdicts) = examine(package.to_str().unwrap(), &options).unwrap();
    assert_eq!((reach.ran, reach.left_out.len()), (4, 2), "{:?}", reach.left_out);
    assert_eq!(Reach::from_json(&reach.to_json()).unwrap().to_json(), reach.to_json());
    let marks =
        BTreeMap::from_iter((1..).zip(LIBRARY.lines()).filter_map(|(at, it)| Some((at, it.split_once("//~ ")?.1))));
    for (&line, &mark) in &marks {
        let index = reach.probes.iter().position(|it| it.line == line).unwrap_or_else(|| panic!("none on line {line}"));
        let ways = String::from_iter(reach.probes[index].visits.keys().map(|it| format!("{it:?}")));
        match mark {
            "dead" => assert_eq!(verdicts[index], Verdict::UnreachedProved),
            "unreached" => assert_eq!(verdicts[index], Verdict::Unreached),
            "Call" => assert_eq!((ways.as_str(), verdicts[index]), (mark, Verdict::Open), "line {line}"),
            _ => assert_eq!(ways, mark, "line {line}"),
        }
    }

    // Two wrong verifiers: one proves everything, and one sees no check.
    let proof =
        |it: &reach::Probe| json!({ "file": it.file, "line": it.line, "column": it.column, "status": "proved" });
    for (checks, fault) in
        [(Vec::from_iter(reach.probes.iter().map(proof)), Verdict::Proved), (vec![], Verdict::Missing)]
    {
        let verdicts = verdict::verdicts(&reach, &json!({ "checks": checks })).unwrap();
        for (probe, verdict) in reach.probes.iter().zip(verdicts) {
            match marks.get(&probe.line).copied() {
                Some("Call" | "Expansion") => assert_eq!(verdict, fault),
                Some("AfterPanic") => assert_eq!(verdict, Verdict::AfterPanic),
                Some("AfterUnsafe") => assert_eq!(verdict, Verdict::AfterUnsafe),
                Some(_) => assert!(!verdict.is_reached()),
                None => {}
            }
        }
    }
}
