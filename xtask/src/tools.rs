//! The programs that the tests need besides Rust and Z3.

use crate::{root, succeeds};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const LEAN_VERSION: &str = include_str!("../../crates/pure/lean/version").trim_ascii();
const RUST_SRC: &str = "rust-src=1.95.0";

fn prints(program: &Path, version: &str) -> bool {
    let output = Command::new(program).arg("--version").output();
    output.is_ok_and(|output| output.status.success() && String::from_utf8_lossy(&output.stdout).contains(version))
}

/// Installs packages of conda-forge, which the caller names, into `prefix`.
fn micromamba(prefix: &Path) -> Command {
    let mut install = Command::new("micromamba");
    install.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(prefix);
    install
}

/// The one on the `PATH` if it has the right version, or else conda-forge's, which goes into the build folder.
pub fn conda(program: &str, version: &str, packages: &[&str]) -> Result<PathBuf, String> {
    let prefix = root().join("target/tools").join(packages[0].replace('=', "-"));
    let own = prefix.join("bin").join(program);
    let mut install = micromamba(&prefix);
    install.args(packages);
    let found = [PathBuf::from(program), own.clone()].into_iter().find(|program| prints(program, version));
    found.or_else(|| succeeds(&mut install).then_some(own)).ok_or_else(|| {
        format!("the tests need `{program}` of {}: put it on the PATH, or `micromamba` to install it", packages[0])
    })
}

pub fn lake() -> Result<PathBuf, String> {
    conda("lake", &format!("Lean version {LEAN_VERSION}"), &[&format!("lean4={LEAN_VERSION}")])
}

/// The `PATH`, followed by the folders of those of the two that had to be installed.
pub fn path_with_pip_and_uv() -> Result<OsString, String> {
    let mut folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    for program in [conda("pip3", "", &["pip"])?, conda("uv", "", &["uv"])?] {
        if program.is_absolute() {
            folders.push(program.with_file_name(""));
        }
    }
    std::env::join_paths(folders).map_err(|error| format!("cannot extend the PATH: {error}"))
}

/// The folder with the source of `core`, `alloc` and `std`, of the release that the models are held against.
pub fn rust_src() -> Result<PathBuf, String> {
    let prefix = root().join("target/tools").join(RUST_SRC.replace('=', "-"));
    let own = prefix.join("lib/rustlib/src/rust/library");
    let library = std::env::var_os("APLOMB_RUST_SRC").map_or(own, PathBuf::from);
    let is_there = || library.join("core/src/lib.rs").exists();
    if is_there() || (succeeds(micromamba(&prefix).args(["--no-deps", RUST_SRC])) && is_there()) {
        return Ok(library);
    }
    Err(format!("the tests need {RUST_SRC}: name its `library` in APLOMB_RUST_SRC, or put `micromamba` on the PATH"))
}

/// conda-forge has none, so this tries Debian's, which needs root.
pub fn chromium() -> Result<PathBuf, String> {
    let named = std::env::var_os("APLOMB_CHROMIUM").map(PathBuf::from);
    let mut usual = named.into_iter().chain(["chromium", "chromium-browser", "google-chrome"].map(PathBuf::from));
    let apt = |args: &[&str]| {
        succeeds(Command::new("apt-get").args(["-qq", "-y"]).args(args).env("DEBIAN_FRONTEND", "noninteractive"))
    };
    let install =
        || (apt(&["update"]) && apt(&["install", "--no-install-recommends", "chromium"])).then(|| "chromium".into());
    let found = usual.find(|program| prints(program, "Chrom")).or_else(install);
    found.ok_or_else(|| {
        "the tests need Chromium or Chrome: put it on the PATH, or name it in APLOMB_CHROMIUM".to_owned()
    })
}
