//! The project's own tasks. `docs/testing.md` describes them.

mod bench;
mod probe;
mod tools;

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
usage: cargo xtask test [ARGS of cargo test]
       cargo xtask install
       cargo xtask hunt [START..END] [ENGINES]...
       cargo xtask probe [--bin APLOMB] [NAME[@VERSION] | FOLDER]...
       cargo xtask compilers [VERSION]...
       cargo xtask bench [NAME@VERSION | FUNCTIONS | FLAG]...";
const COMPILERS: [&str; 5] = ["1.85.1", "1.89.0", "1.92.0", "1.93.1", "1.96.0"];

type Outcome = Result<(), String>;

fn main() -> ExitCode {
    let mut args = env::args().skip(1);
    let outcome = match args.next().as_deref() {
        Some("test") => test(args.collect()),
        Some("install") => run(cargo_test().arg("--test=install")),
        Some("hunt") => hunt(args.collect()),
        Some("probe") => probe::probe(args.collect()),
        Some("compilers") => compilers(args.collect()),
        Some("bench") => bench::bench(args.collect()),
        _ => Err(USAGE.to_owned()),
    };
    outcome.inspect_err(|problem| eprintln!("error: {problem}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// With arguments, only the tests that they select.
fn test(args: Vec<String>) -> Outcome {
    // Downloads and Lean use one core at most, so they go beside the build.
    let (built, tools) = std::thread::scope(|scope| {
        let tools = scope.spawn(|| {
            let lake = tools::lake()?;
            // The tests build the other target, the checker, as users do.
            run(Command::new(&lake).args(["build", "Audit"]).current_dir(root().join("crates/certify/lean")))?;
            run(Command::new(tools::conda("actionlint", "", &["actionlint"])?)
                .arg(root().join("examples/github-actions.yml")))?;
            Ok::<_, String>([
                ("APLOMB_LAKE", lake.into_os_string()),
                ("APLOMB_CHROMIUM", tools::chromium()?.into_os_string()),
                ("APLOMB_RUST_SRC", tools::rust_src()?.into_os_string()),
                ("PATH", tools::path_with_pip_and_uv()?),
            ])
        });
        (run(cargo_test().args(["--no-run", "--quiet"])), tools.join().expect("installing does not panic"))
    });
    let tools = built.and(tools)?;
    // The tests' build has made the binary, beside this program.
    run(Command::new(env::current_exe().unwrap_or_default().with_file_name("aplomb"))
        .arg("setup")
        .envs(tools.clone()))?;
    run(cargo_test().arg("--no-fail-fast").args(&args).envs(tools))
}

fn hunt(args: Vec<String>) -> Outcome {
    run(cargo().args(["run", "--release", "--locked", "--bin=aplomb", "setup"]))?;
    let mut hunt = cargo_test();
    hunt.env("APLOMB_SEEDS", args.first().map_or("0..20000", String::as_str));
    hunt.envs(args.get(1..).filter(|engines| !engines.is_empty()).map(|engines| ("APLOMB_ENGINES", engines.join(" "))));
    run(hunt.env("APLOMB_BINARY", root().join("target/release/aplomb")).args(["--test=hunt", "--", "--nocapture"]))
}

/// The front end's tests, with each of these versions of rustc reading and compiling the programs.
fn compilers(versions: Vec<String>) -> Outcome {
    for version in if versions.is_empty() { COMPILERS.map(String::from).to_vec() } else { versions } {
        let rustc = tools::conda("rustc", &format!("rustc {version}"), &[&format!("rust={version}")])?;
        for filter in ["run/", "programs/front_end", "programs/roots", "traps/"] {
            run(cargo_test().args(["--test=programs", "--", filter]).env("APLOMB_RUSTC", &rustc))?;
        }
    }
    Ok(())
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
