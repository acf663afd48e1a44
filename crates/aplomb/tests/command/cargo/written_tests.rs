//! `cargo test` on what `--write-tests` wrote.

use crate::support::{self, text};
use crate::{Folder, OVERFLOWS, SAFE, manifest};
use std::process::Command;

/// Gives what aplomb said on standard error.
fn write_tests(folder: &Folder, args: &[&str]) -> String {
    let output = support::run(folder.aplomb(&["check", "--engines=dataflow,search"]).args(args));
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    text(&output.stderr)
}

/// How many of the written tests panic under this command, which must compile them.
#[track_caller]
fn panics(folder: &Folder, command: &str) -> usize {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder.path("")).args(command.split(' ').skip(1));
    let output = support::run(cargo.args(["--test=*", "--no-fail-fast", "--target-dir=target"]));
    let said = text(&output.stdout);
    assert!(said.contains("test result"), "{}", text(&output.stderr));
    said.matches("attempt to add with overflow").count()
}

/// The command that aplomb says to run.
#[track_caller]
fn advised(said: &str) -> &str {
    said.lines().find_map(|line| line.trim().strip_prefix("Run ")).unwrap_or_else(|| panic!("{said}"))
}

#[test]
fn each_member_of_a_virtual_workspace_gets_its_own_tests_in_its_own_edition() {
    let old = "pub trait Source { fn next(&self) -> u8; }\n\
               pub fn async(source: &dyn Source) -> u8 { source.next() + 1 }\n";
    let folder = Folder::with(&[
        ("Cargo.toml", "[workspace]\nmembers = ['old', 'new']\nresolver = '2'\n"),
        ("old/Cargo.toml", &manifest("old-one", "").replace("2021", "2015")),
        ("old/src/lib.rs", old),
        ("new/Cargo.toml", &manifest("new", "[lints.rust]\nunused = 'deny'").replace("2021", "2024")),
        ("new/src/lib.rs", &format!("#[must_use] {}", OVERFLOWS.replace("fail", "r#gen"))),
    ]);
    let said = write_tests(&folder, &["--write-tests=tests"]);
    assert!(said.contains("Wrote old/tests/") && said.contains("Wrote new/tests/") && !said.contains("Note"), "{said}");
    assert!(!folder.path("tests").exists());
    assert_eq!(panics(&folder, "cargo test"), 2);
}

#[test]
fn a_test_runs_under_its_features_and_compiles_under_the_others() {
    let source = "#[cfg(feature = \"extra\")] pub fn with(x: u8) -> u8 { x + 1 }\n\
                  #[cfg(not(feature = \"inner\"))] pub fn without(x: u8) -> u8 { x + 1 }\n";
    let folder = Folder::package(source, "[features]\ndefault = ['usual']\nusual = ['inner']\ninner = []\nextra = []");
    let with = write_tests(&folder, &["--write-tests=tests", "-F", "extra"]);
    let without = write_tests(&folder, &["--write-tests=tests", "--no-default-features"]);
    assert_eq!(advised(&with), "cargo test -p demo --features extra");
    assert_eq!(panics(&folder, advised(&with)), 1);
    assert_eq!(panics(&folder, advised(&without)), 1);
    assert_eq!(panics(&folder, "cargo test"), 0);
}

#[test]
fn a_test_that_cargo_does_not_find_comes_with_its_lines_for_the_manifest() {
    for (rest, place) in [("autotests = false", "tests"), ("", "my \"own\" tests")] {
        let folder = Folder::package(OVERFLOWS, rest);
        let said = write_tests(&folder, &["--write-tests", place]);
        let (note, tables) = said.split_once("add this to Cargo.toml:").unwrap_or_else(|| panic!("{said}"));
        assert!(note.contains("autotests = false"));
        folder.write("Cargo.toml", &(folder.read("Cargo.toml") + tables.split_once(" Run ").unwrap().0));
        assert_eq!(panics(&folder, advised(&said)), 1);
    }
}

#[test]
fn a_dependency_s_test_goes_to_a_member_that_can_name_it() {
    let root =
        "[workspace]\nexclude = ['near', 'far']\n[dependencies]\nnick-name = { package = 'near', path = 'near' }";
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", root)),
        ("src/lib.rs", SAFE),
        ("near/Cargo.toml", &manifest("near", "[dependencies]\nfar = { path = '../far' }")),
        ("near/src/lib.rs", OVERFLOWS),
        ("far/Cargo.toml", &manifest("far", "")),
        ("far/src/lib.rs", OVERFLOWS),
    ]);
    let said = write_tests(&folder, &["--write-tests=tests", "-p", "near", "-p", "far"]);
    assert!(said.contains("Skipping far/src/lib.rs:1") && !folder.path("near/tests").exists(), "{said}");
    assert_eq!(panics(&folder, advised(&said)), 1);
}
