//! `cargo xtask test [ARGS]` runs every test; `ARGS` go to `cargo test`. The tests need nothing but Rust.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    if args.next().is_none_or(|task| task != "test") {
        eprintln!("usage: cargo xtask test [ARGS of cargo test]");
        return ExitCode::from(2);
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    match cargo.args(["test", "--workspace", "--locked", "--no-fail-fast"]).args(args).status() {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: cannot run cargo: {error}");
            ExitCode::FAILURE
        }
    }
}
