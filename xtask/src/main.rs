//! The project's own tasks. `docs/testing.md` describes them.

mod tools;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "usage: cargo xtask test [ARGS of cargo test]";

type Outcome = Result<(), String>;

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    let outcome = match args.next().unwrap_or_default().to_str() {
        Some("test") => test(args.collect()),
        _ => Err(USAGE.to_owned()),
    };
    outcome.inspect_err(|problem| eprintln!("error: {problem}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// With arguments, only the tests that they select.
fn test(args: Vec<OsString>) -> Outcome {
    // Downloads and Lean use one core at most, so they go beside the build.
    let (built, tools) = std::thread::scope(|scope| {
        let tools = scope.spawn(|| {
            let lake = tools::lake()?;
            run(Command::new(&lake).arg("build").current_dir(root().join("crates/certify/lean")))?;
            run(Command::new(tools::conda("actionlint", "", &["actionlint"])?)
                .arg(root().join("examples/github-actions.yml")))?;
            Ok::<_, String>([("APLOMB_LAKE", lake), ("APLOMB_CHROMIUM", tools::chromium()?)])
        });
        (run(cargo_test().args(["--no-run", "--quiet"])), tools.join().expect("installing does not panic"))
    });
    let tools = built.and(tools)?;
    // The tests' build has made the binary, beside this program.
    run(Command::new(env::current_exe().unwrap_or_default().with_file_name("aplomb")).arg("setup"))?;
    run(cargo_test().arg("--no-fail-fast").args(&args).envs(tools))?;
    if args.is_empty() { run(cargo_test().arg("--test=install")) } else { Ok(()) }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

fn cargo_test() -> Command {
    let mut cargo = cargo();
    cargo.args(["test", "--workspace", "--locked"]);
    cargo
}

fn run(command: &mut Command) -> Outcome {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} ended with {status}")),
        Err(error) => Err(format!("cannot run {}: {error}", command.get_program().display())),
    }
}

fn succeeds(command: &mut Command) -> bool {
    run(command).inspect_err(|problem| eprintln!("warning: {problem}")).is_ok()
}
