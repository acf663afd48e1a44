//! `cargo xtask test [ARGS]` installs Z3 and runs every test; `ARGS` go to `cargo test`.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    if args.next().is_none_or(|task| task != "test") {
        eprintln!("usage: cargo xtask test [ARGS of cargo test]");
        return ExitCode::from(2);
    }
    let passed = succeeds(cargo().args(["run", "--locked", "--bin", "aplomb", "--", "setup"]))
        && succeeds(cargo().args(["test", "--workspace", "--locked", "--no-fail-fast"]).args(args));
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

fn succeeds(command: &mut Command) -> bool {
    command.status().inspect_err(|error| eprintln!("error: cannot run cargo: {error}")).is_ok_and(|end| end.success())
}
