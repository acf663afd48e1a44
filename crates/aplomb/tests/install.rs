//! Installs the last commit as a new user would. It replaces the binaries in `target/debug`, so it runs by itself,
//! as `cargo xtask install`.

#[path = "support/mod.rs"]
mod support;

use serde_json::Value;
use std::path::Path;
use std::process::Command;
use support::{succeed, text};

#[test]
fn an_install_from_git_works_in_a_new_crate() {
    let (scratch, repository) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap());
    let (prefix, project) = (scratch.path().join("prefix"), scratch.path().join("fresh"));
    let cargo = |folder: &Path| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(folder).env_remove("CARGO_TARGET_DIR");
        cargo
    };
    let mut install = cargo(scratch.path());
    install
        .args(["install", "--locked", "--git", &format!("file://{}", repository.display()), "aplomb", "--root"])
        .arg(&prefix);
    // The dependencies are then those that the tests have built, and our own crates compile quickly.
    install.arg("--debug").arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join(".."));
    let unoptimised = std::fs::read_dir(repository.join("crates")).unwrap().map(|entry| {
        match entry.unwrap().file_name().to_str().unwrap() {
            "aplomb" => "aplomb".to_owned(),
            name => format!("aplomb-{name}"),
        }
    });
    succeed(install.args(unoptimised.map(|name| format!("--config=profile.dev.package.{name}.opt-level=0")))).unwrap();

    succeed(cargo(scratch.path()).args(["new", "--lib", "--vcs=none", "fresh"])).unwrap();
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([prefix.join("bin")].into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let mut check = cargo(&project);
    check.args(["aplomb", "--format", "sarif", "--offline", "--timeout=600"]).env("PATH", path);
    let output =
        support::run(check.env("APLOMB_CACHE", support::cache()).env("CARGO_HOME", scratch.path().join("home")));
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    let result = serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"][0]["results"][0].take();
    assert_eq!(result["ruleId"], "overflow");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "src/lib.rs");
    assert!(succeed(Command::new(prefix.join("bin/aplomb")).arg("--version")).unwrap().starts_with("aplomb "));
}
