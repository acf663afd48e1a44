//! Runs the `aplomb` binary as a user would.
#![allow(dead_code, reason = "each test program uses a part")]

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Once;

/// The binary, with a cache that belongs to the tests.
pub fn aplomb() -> Command {
    // Otherwise each of the first tests would prepare the models for itself.
    static FILL_CACHE: Once = Once::new();
    FILL_CACHE.call_once(|| {
        let empty = tempfile::NamedTempFile::with_suffix(".rs").unwrap();
        run(binary().arg("check").arg(empty.path()));
    });
    binary()
}

/// The same, with the sources of `core` and `alloc`.
pub fn aplomb_with_sources() -> Command {
    static FILL_CACHE: Once = Once::new();
    let with_sources = || {
        let mut command = aplomb();
        let sources = std::env::var_os("APLOMB_RUST_SRC").expect("the tests need rust-src: run `cargo xtask test`");
        command.env("RUST_SRC_PATH", sources);
        command
    };
    FILL_CACHE.call_once(|| {
        let empty = tempfile::NamedTempFile::with_suffix(".rs").unwrap();
        run(with_sources().arg("check").arg(empty.path()).arg("--timeout=1200"));
    });
    with_sources()
}

pub fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

fn binary() -> Command {
    let mut command = Command::new(std::env::var_os("APLOMB_BINARY").unwrap_or(env!("CARGO_BIN_EXE_aplomb").into()));
    command.envs(std::env::var_os("APLOMB_RUSTC").map(|rustc| ("RUSTC", rustc)));
    command.env("APLOMB_CACHE", cache());
    // Only the tests that ask for std's sources get them, whatever is installed.
    command.env("RUST_SRC_PATH", std::env::var_os("APLOMB_WITH_SOURCES").unwrap_or_default());
    // Nor does any other test pay for the build of a compiled search.
    command.env("APLOMB_COMPILED_SEARCH", "off");
    let z3 = aplomb_smt::Z3::installed().expect("the tests need Z3: run `cargo xtask test` or `aplomb setup`");
    command.env("APLOMB_Z3", z3.path());
    for inherited in ["APLOMB_LOG", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CLICOLOR_FORCE"] {
        command.env_remove(inherited);
    }
    command
}

/// Compiles as a debug build does.
pub fn rustc() -> Command {
    let mut command = Command::new(std::env::var_os("APLOMB_RUSTC").unwrap_or("rustc".into()));
    command.args(["-Coverflow-checks=on", "-Cdebug-assertions=on", "--cap-lints=allow"]);
    command
}

pub fn run(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The JSON report of `aplomb check`, whose exit status must agree with it.
pub fn report(command: &mut Command) -> Value {
    let output = run(command.arg("--format=json"));
    let Ok(report) = serde_json::from_slice::<Value>(&output.stdout) else {
        panic!("no report ({}):\n{}", output.status, text(&output.stderr));
    };
    let status =
        [("proved", 0), ("refuted", 1), ("unknown", 3)].into_iter().find(|(word, _)| report["verdict"] == *word);
    assert_eq!(output.status.code(), status.map(|(_, code)| code), "{report:#}");
    report
}

pub fn checks(report: &Value) -> &[Value] {
    report["checks"].as_array().expect("a report lists its checks")
}

/// A field as text, without JSON's quotes.
pub fn field(object: &Value, name: &str) -> String {
    object[name].as_str().map_or_else(|| object[name].to_string(), str::to_owned)
}

/// The standard output of a command that must not fail.
pub fn succeed(command: &mut Command) -> Result<String, String> {
    let output = run(command);
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&[output.stdout, output.stderr].concat())) }
}

pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("APLOMB_SEEDS") else { return usual };
    let (start, end) = range.split_once("..").expect("APLOMB_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}
