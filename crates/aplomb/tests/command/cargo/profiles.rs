//! `--release` and `--profile`

use crate::support::{self, checks, field};
use crate::{Folder, OVERFLOWS, doubts, finding, manifest, refutations};

/// A line for each way in which a profile can make code panic.
const SOURCE: &str = "pub fn add(x: u8) -> u8 { x + 1 }\n\
                      pub fn square(x: u8) -> u8 { x.pow(2) }\n\
                      pub fn asserted(x: u8) { debug_assert!(x != 7) }\n\
                      pub fn scripted(x: u8) { assert!(env!(\"BUILT\").len() != \"release 3\".len() || x != 7) }\n";
const SCRIPT: &str = r#"fn main() {
    let [profile, level] = ["PROFILE", "OPT_LEVEL"].map(|name| std::env::var(name).unwrap());
    println!("cargo::rustc-env=BUILT={profile} {level}");
}"#;

/// The functions with a refuted check. Each was replayed natively, and every other check is proved.
fn failing(report: &serde_json::Value) -> Vec<String> {
    let open = checks(report).iter().filter(|check| check["status"] != "proved");
    open.inspect(|check| assert_eq!(check["counterexample"]["replayed"], "native", "{check:#}"))
        .map(|check| field(check, "function"))
        .collect()
}

#[test]
fn the_profile_decides_each_kind_of_check_and_what_build_scripts_see() {
    let profiles = "[profile.release]\noverflow-checks = true\nlto = true\nstrip = true\n\
                    [profile.asserting]\ninherits = 'dev'\noverflow-checks = false";
    let folder = Folder::package(SOURCE, profiles);
    folder.write("build.rs", SCRIPT);
    let report = folder.check(&["--release"]);
    assert_eq!(failing(&report), ["add", "square", "scripted"]);
    let assumption = "profile `release`: overflow checks are on, and debug assertions are off";
    assert!(report["assumptions"].to_string().contains(assumption), "{report:#}");
    assert!(!report["assumptions"].to_string().contains("wraps"), "{report:#}");

    assert_eq!(failing(&folder.check(&["--release", "--profile=asserting"])), ["asserted"]);
    assert_eq!(failing(&folder.check(&["--release", "--overflow=wrap"])), ["scripted"]);
    assert_eq!(folder.doubts(&["--profile=test"]), [1, 2, 3].map(|line| format!("demo src/lib.rs:{line}")));
    folder.expect(&["check", "--profile=absent"], 2, "profile `absent` is not defined");
    folder.expect(&["check", "--profile=a\"b"], 2, "expected a name");
}

#[test]
fn rustflags_count_with_a_profile_and_cost_a_replay_nothing() {
    let folder = Folder::package(OVERFLOWS, "");
    let check =
        |flags: &str, args: &[&str]| support::report(folder.aplomb(&["check"]).args(args).env("RUSTFLAGS", flags));
    assert_eq!(check("", &["--release"])["verdict"], "proved");
    assert_eq!(failing(&check("--codegen overflow_checks", &["--release"])), ["fail"]);
    assert_eq!(check("-O", &["--profile=dev"])["verdict"], "proved");
    assert_eq!(failing(&check("-Copt-level=3 -Cstrip=symbols -Coverflow-checks=no", &[])), ["fail"]);
}

#[test]
fn a_result_is_not_kept_for_other_arguments_of_rustc() {
    let folder = Folder::package(OVERFLOWS, "");
    folder.write("src/main.rs", "fn main() { demo::fail(255); }");
    let check = |flags| support::report(folder.aplomb(&["check", "--entry=main"]).env("RUSTFLAGS", flags));
    assert!(field(finding(&check("-Clink-arg=--no-such-option")), "reason").contains("does not link"));
    assert_eq!(failing(&check("")), ["fail"]);
}

#[test]
fn where_crates_differ_an_overflow_outside_the_package_may_fail_and_may_wrap() {
    let source = "pub fn own(x: u8) -> u8 { x + 1 }\n\
                  pub fn theirs(x: u8) -> u8 { inner::square(x) }\n\
                  pub fn next(x: u8) -> u8 { let next = inner::next::<()>(x);\n\
                      100 / next }\n\
                  pub fn small(x: u8) -> u8 { 100 / inner::next::<()>(x / 2) }\n";
    let rest = "[dependencies]\ninner = { path = 'inner' }\n[profile.release.package.inner]\noverflow-checks = true";
    let folder = Folder::package(source, rest);
    folder.write("inner/Cargo.toml", &manifest("inner", ""));
    folder.write("inner/src/lib.rs", "pub fn square(x: u8) -> u8 { x.pow(2) }\npub fn next<T>(x: u8) -> u8 { x + 1 }");
    let report = folder.check(&["--release", "--engines=dataflow"]);
    assert_eq!(doubts(&report), [2, 3, 4].map(|line| format!("demo src/lib.rs:{line}")), "{report:#}");
}

#[test]
fn a_dependency_s_own_settings_count_only_with_a_profile() {
    let rest = "[dependencies]\ninner = { path = 'inner' }\n[build-dependencies]\ninner = { path = 'inner' }\n\
                [profile.dev.package.inner]\ndebug-assertions = false\noverflow-checks = true";
    let folder = Folder::package("pub fn outer(x: u8) { inner::asserted(x) }\n", rest);
    folder.write("build.rs", "fn main() { inner::asserted(0) }");
    folder.write("inner/Cargo.toml", &manifest("inner", ""));
    folder.write("inner/src/lib.rs", "pub fn asserted(x: u8) { debug_assert!(x != 7) }");
    assert_eq!(failing(&folder.check(&[])), ["outer"]);
    assert_eq!(failing(&folder.check(&["-p", "demo", "-p", "inner"])), ["outer", "asserted"]);
    assert_eq!(folder.check(&["--profile=dev"])["verdict"], "proved");
}

#[test]
fn a_profile_wins_over_an_overflow_from_a_weaker_place() {
    let with = |table: &str| format!("[profile.release]\noverflow-checks = true\n[package.metadata.aplomb]\n{table}");
    let folder = Folder::package(OVERFLOWS, &with("overflow = 'wrap'"));
    assert_eq!(folder.doubts(&["--release"]), ["demo src/lib.rs:1"]);
    folder.write("Cargo.toml", &manifest("demo", &with("profile = 'release'")));
    folder.expect(&["check", "--engines=dataflow", "--format=json"], 3, "the profile `release`");
    folder.expect(&["check", "--engines=dataflow", "--format=json", "--profile=dev"], 3, "the profile `dev`");
}

#[test]
fn a_single_file_has_cargo_s_default_profiles() {
    let folder = Folder::with(&[("a.rs", OVERFLOWS), ("a.imp", "{ assert(1 = 1) }")]);
    folder.expect(&["check", "a.rs", "--release", "--format=json"], 0, "arithmetic wraps");
    assert_eq!(refutations(&folder.check(&["a.rs", "--profile=dev"])), ["a.rs:1:28 native"]);
    folder.expect(&["check", "a.rs", "--profile=mine"], 2, "only profiles are `dev` and `release`");
    folder.expect(&["check", "a.imp", "--profile=dev"], 2, "do not apply");
}
