//! Hunts for panics that a client can cause, and that aplomb proves away because it misses how the client gets there.
//!
//! Many generated libraries are the modules of one package, which has one dependency. A client is compiled with them and
//! makes each panic. If that is on a line of the package, the line must have an open check. If it is in the dependency,
//! some line of that library must.

mod exits;
mod faces;
mod generate;
mod holders;

use crate::support::{self, checks, succeed};
use generate::{FAILS, Program};
use std::fs;
use std::path::Path;
use std::process::Command;

const BATCH: usize = 40;
const LIBRARY: &str = "src/lib.rs";
const PANICS_ON_ZERO: &str = r#"
fn panics_on_zero(seed: u64, run: fn(u8) -> u8) {
    run(1);
    assert!(std::panic::catch_unwind(|| run(0)).is_err(), "program {seed} does not panic");
}
"#;

#[test]
fn no_route_hides_a_panic() {
    let seeds = Vec::from_iter(support::seeds(0..BATCH as u64));
    let mut faulty = Vec::new();
    for seeds in seeds.chunks(BATCH) {
        faulty.extend(faults(Vec::from_iter(seeds.iter().map(|&seed| Program::new(seed)))));
    }
    faulty.sort_by_key(|it| it.library.len() + it.dependency.len());
    for program in &faulty {
        println!("seed {}: {}", program.seed, program.route.join(", "));
    }
    if let Some(smallest) = faulty.first() {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hunted_route");
        write_package(&folder, std::slice::from_ref(smallest));
        panic!("{} of {} panics are proved away; the smallest is in {}", faulty.len(), seeds.len(), folder.display());
    }
}

/// The programs whose panic has no open check.
fn faults(programs: Vec<Program>) -> Vec<Program> {
    let folder = tempfile::tempdir().unwrap();
    write_package(folder.path(), &programs);
    run_client(folder.path());

    // One prover is enough, since all start from the same roots.
    let report = support::report(support::aplomb().current_dir(&folder).args(["check", "--engines=dataflow"]));
    // Each of these would leave checks open for a reason that has nothing to do with the route.
    assert_eq!(report["functions"]["read"], report["functions"]["total"]);
    for check in checks(&report) {
        assert!(check["cause"]["kind"] != "internal" && check["cause"]["kind"] != "unfinished", "{check:#}");
    }
    let open = checks(&report).iter().filter(|it| it["status"] != "proved" && it["file"] == LIBRARY);
    let open = Vec::from_iter(open.map(|it| it["line"].as_u64().unwrap() as usize));

    let (mut faulty, mut start) = (Vec::new(), 1);
    for program in programs {
        let module = start..start + program.library.lines().count();
        let failing = program.library.lines().position(|line| line.ends_with(FAILS));
        let lines = failing.map_or(module.clone(), |at| start + at..start + at + 1);
        start = module.end;
        if !open.iter().any(|it| lines.contains(it)) {
            faulty.push(program);
        }
    }
    faulty
}

fn write_package(folder: &Path, programs: &[Program]) {
    let manifest = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let run = |it: &Program| format!("    panics_on_zero({}, |byte| {{ {} }});\n", it.seed, it.client);
    let client = format!("fn main() {{\n{}}}\n{PANICS_ON_ZERO}", String::from_iter(programs.iter().map(run)));
    for (path, text) in [
        ("Cargo.toml", manifest("subject") + "[workspace]\n[dependencies]\ndep.path = 'dep'\n"),
        (LIBRARY, programs.iter().map(|it| it.library.as_str()).collect()),
        ("dep/Cargo.toml", manifest("dep")),
        ("dep/src/lib.rs", programs.iter().map(|it| it.dependency.as_str()).collect()),
        ("examples/client.rs", client),
    ] {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// Confirms that each program panics on 0, and not on 1.
fn run_client(folder: &Path) {
    let compile = |args: &[&str]| {
        let compiled = succeed(support::rustc().current_dir(folder).args(["--edition=2021", "-L."]).args(args));
        compiled.unwrap_or_else(|errors| panic!("a generated program does not compile:\n{errors}"))
    };
    compile(&["dep/src/lib.rs", "--crate-type=lib", "--crate-name=dep"]);
    compile(&[LIBRARY, "--crate-type=lib", "--crate-name=subject", "--extern=dep"]);
    compile(&["examples/client.rs", "--extern=dep", "--extern=subject"]);
    succeed(Command::new(folder.join("client")).env("RUST_BACKTRACE", "0")).unwrap();
}
