//! `cargo xtask test [ARGS]` installs Z3 and Lean, checks the theorems and runs every test; `ARGS` go to `cargo test`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const LEAN_VERSION: &str = include_str!("../../crates/pure/lean/version").trim_ascii();

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    if args.next().is_none_or(|task| task != "test") {
        eprintln!("usage: cargo xtask test [ARGS of cargo test]");
        return ExitCode::from(2);
    }
    let Some(lake) = lake() else {
        eprintln!(
            "error: the tests need Lean {LEAN_VERSION}: put its `lake` on the PATH, or `micromamba` to install it"
        );
        return ExitCode::FAILURE;
    };
    let theory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/certify/lean");
    // The tests' build makes the binary too, beside this program.
    let aplomb = env::current_exe().unwrap_or_default().with_file_name("aplomb");
    let passed = succeeds(Command::new(&lake).arg("build").current_dir(theory))
        && succeeds(cargo().args(["test", "--workspace", "--locked", "--no-run", "--quiet"]))
        && succeeds(Command::new(aplomb).arg("setup"))
        && succeeds(
            cargo().args(["test", "--workspace", "--locked", "--no-fail-fast"]).args(args).env("APLOMB_LAKE", lake),
        );
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The one on the `PATH` if it has the right version, or else conda-forge's, which goes into the build folder.
fn lake() -> Option<PathBuf> {
    let fits = |lake: &PathBuf| {
        let version = Command::new(lake).arg("--version").output();
        version.is_ok_and(|output| {
            String::from_utf8_lossy(&output.stdout).contains(&format!("Lean version {LEAN_VERSION}"))
        })
    };
    let prefix = Path::new(env!("CARGO_MANIFEST_DIR")).parent()?.join("target/lean");
    let own = prefix.join("bin/lake");
    [PathBuf::from("lake"), own.clone()].into_iter().find(fits).or_else(|| {
        let mut install = Command::new("micromamba");
        install.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(prefix);
        succeeds(install.arg(format!("lean4={LEAN_VERSION}"))).then_some(own)
    })
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

fn succeeds(command: &mut Command) -> bool {
    let program = command.get_program().display().to_string();
    command
        .status()
        .inspect_err(|error| eprintln!("error: cannot run {program}: {error}"))
        .is_ok_and(|end| end.success())
}
