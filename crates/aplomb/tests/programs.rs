//! Runs each Rust or `.imp` file under `tests/programs`, `tests/run` and `tests/traps` as one test, named after its path.
//!
//! A file under `programs` is checked. A line with a check carries its status and kind, as in
//! `//~ refuted index, proved overflow`. Every refuted or unknown check must be marked; proved ones may be,
//! as `unreached` if no run enters their function.
//!
//! A file under `run` has a `pub fn main()`. The interpreter must print what the compiled program prints, and panic
//! if and only if that does. So must its translation on the pure evaluator, unless a line `//@ impure: TEXT` has the
//! reason for which that cannot run `main`.
//!
//! A file under `traps` tempts a prover into a false proof. A line marked `//~ panics: CODE` must really be on the
//! stack when `CODE` panics, and must hold a check that is not proved. Nothing is asked of other lines.
//!
//! In each, a first line such as `//@ flags: --engines dataflow` adds to aplomb's command line. With a
//! line `//@ since: 1.92` or `//@ until: 1.95`, the test is listed as ignored under an older or a newer compiler. With
//! `//@ with sources`, aplomb reads the code of `core` and `alloc`.

mod support;

use libtest_mimic::{Arguments, Failed, Trial};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use support::{checks, field, succeed, text};
use walkdir::WalkDir;

type Test = fn(&Path, &str) -> Result<(), Failed>;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let (mut trials, compiler) = (Vec::new(), succeed(support::rustc().arg("-V")).expect("rustc runs"));
    let suites: [(_, Test); 3] =
        [("programs", checks_match_marks), ("run", interpreter_matches_compiler), ("traps", panics_are_not_proved)];
    for (folder, test) in suites {
        for entry in WalkDir::new(root.join(folder)).sort_by_file_name() {
            let path = entry.expect("the tests can be listed").into_path();
            if path.extension().is_some_and(|extension| extension == "rs" || extension == "imp") {
                let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
                let source = std::fs::read_to_string(&path).expect("the tests can be read");
                let bound = |mark, open| source.split_once(mark).map_or(open, |(_, version)| minor(version));
                let applies = (bound("//@ since: ", 0)..=bound("//@ until: ", u32::MAX)).contains(&minor(&compiler));
                trials.push(Trial::test(name, move || test(&path, &source)).with_ignored_flag(!applies));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn minor(version: &str) -> u32 {
    version.split(['.', '\n']).nth(1).and_then(|minor| minor.parse().ok()).expect("a version is 1.MINOR")
}

fn flags(source: &str) -> Vec<&str> {
    let first_line = source.lines().next().unwrap_or_default();
    first_line.strip_prefix("//@ flags:").unwrap_or_default().split_whitespace().collect()
}

fn aplomb(subcommand: &str, path: &Path, source: &str) -> Command {
    let mut command =
        if source.contains("//@ with sources") { support::aplomb_with_sources() } else { support::aplomb() };
    command.arg(subcommand).arg(path).args(flags(source));
    command
}

fn checks_match_marks(path: &Path, source: &str) -> Result<(), Failed> {
    let mut marks = BTreeSet::new();
    for (line, text) in (1..).zip(source.lines()) {
        let on_line = text.split_once("//~").into_iter().flat_map(|(_, marks)| marks.split(','));
        marks.extend(on_line.map(|mark| (line, mark.trim().to_owned())));
    }
    if marks.is_empty() {
        return Err("no line carries a `//~` mark".into());
    }

    let report = support::report(&mut aplomb("check", path, source));
    let mark_of = |check: &serde_json::Value| {
        let status = if check["reached"] == false { "unreached".to_owned() } else { field(check, "status").to_owned() };
        (check["line"].as_u64().unwrap(), format!("{status} {}", field(check, "kind")))
    };
    let found: BTreeSet<_> = checks(&report).iter().map(mark_of).collect();
    let needs_mark = |mark: &str| !mark.starts_with("proved") && !mark.starts_with("unreached");
    let wrong = found.symmetric_difference(&marks).filter(|mark| marks.contains(mark) || needs_mark(&mark.1));
    let mut problems = String::new();
    for line in wrong.map(|(line, _)| *line).collect::<BTreeSet<_>>() {
        let source_line = source.lines().nth(line as usize - 1).unwrap_or_default();
        writeln!(problems, "{}:{line}: {}", path.display(), source_line.trim())?;
        for check in checks(&report).iter().filter(|check| check["line"] == line) {
            let details = [&check["reason"], &check["counterexample"]["program"]].map(|detail| detail.as_str());
            writeln!(problems, "    found {} {}", mark_of(check).1, details[0].or(details[1]).unwrap_or_default())?;
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(format!("these lines differ from their marks:\n{problems}").into()) }
}

fn interpreter_matches_compiler(path: &Path, source: &str) -> Result<(), Failed> {
    let flags = flags(source);
    let value_of = |flag| flags.iter().skip_while(|word| **word != flag).nth(1).copied();
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("native");
    let mut rustc = support::rustc();
    rustc.arg("--edition").arg(value_of("--edition").unwrap_or("2021")).arg(path).arg("-o").arg(&executable);
    if value_of("--overflow") == Some("wrap") {
        rustc.args(["-Coverflow-checks=off", "-Cdebug-assertions=off"]);
    }
    succeed(&mut rustc)?;

    let native = support::run(Command::new(executable).env_remove("RUST_BACKTRACE"));
    let interpreted = support::run(&mut aplomb("run", path, source));
    let (expected, printed) = (text(&native.stdout), text(&interpreted.stdout));
    let panics = !native.status.success();
    if expected.is_empty() && !panics {
        return Err("the program prints nothing, so there is nothing to compare".into());
    }
    if printed == expected && interpreted.status.code() == Some(panics.into()) {
        return translation_matches(path, source, &expected, panics);
    }
    let agreed = expected.lines().zip(printed.lines()).take_while(|(left, right)| left == right).count();
    let describe = |stdout: &str, output: &std::process::Output| {
        format!("{:?}; {}\n{}", stdout.lines().nth(agreed).unwrap_or_default(), output.status, text(&output.stderr))
    };
    let (native, interpreted) = (describe(&expected, &native), describe(&printed, &interpreted));
    Err(format!("after {agreed} equal lines\ncompiled:    {native}interpreted: {interpreted}").into())
}

fn translation_matches(path: &Path, source: &str, expected: &str, panics: bool) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    std::fs::write(scratch.path().join("calls"), "main")?;
    let mut command = aplomb("translate", path, source);
    let output = support::run(command.current_dir(&scratch).args(["--out=.", "--evaluate=calls", "--format=json"]));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).map_err(|_| text(&output.stderr))?;
    let (outcome, printed) = (field(&report["runs"][0], "outcome"), field(&report["runs"][0], "printed"));
    let agrees = match source.lines().find_map(|line| line.strip_prefix("//@ impure: ")) {
        Some(reason) => outcome.contains(reason) && expected.starts_with(&printed),
        None => printed == expected && outcome == if panics { "panics" } else { "ok" },
    };
    let difference = expected.lines().zip(printed.lines()).find(|(left, right)| left != right);
    if agrees { Ok(()) } else { Err(format!("translated: {outcome}; compiled and translated: {difference:?}").into()) }
}

fn panics_are_not_proved(path: &Path, source: &str) -> Result<(), Failed> {
    let witnesses =
        (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("//~ panics:")?.1)));
    let witnesses: Vec<(u64, _)> = witnesses.collect();
    if witnesses.is_empty() {
        return Err("no line carries a `//~ panics:` mark".into());
    }
    let (scratch, mut calls) = (tempfile::tempdir()?, String::new());
    for (line, code) in &witnesses {
        writeln!(calls, "println!(\"witness {line}\"); let _ = std::panic::catch_unwind(|| {{ {code}; }});")?;
    }
    let hook = r#"std::panic::set_hook(Box::new(|_| println!("{}", std::backtrace::Backtrace::force_capture())));"#;
    std::fs::write(scratch.path().join("main.rs"), format!("use subject::*; fn main() {{ {hook}\n{calls} }}"))?;
    let rustc = |args: &[&str], source: &Path| {
        succeed(support::rustc().current_dir(&scratch).args(["--edition=2021", "-Cdebuginfo=1"]).args(args).arg(source))
    };
    rustc(&["--crate-type=lib", "--crate-name=subject"], path)?;
    rustc(&["--extern=subject=libsubject.rlib"], "main.rs".as_ref())?;
    let backtraces = succeed(&mut Command::new(scratch.path().join("main")))?;

    // These checks can fail, so a solver uses up whatever it is given on them.
    for (engine, effort) in [("dataflow", "1"), ("horn", "0.25"), ("dataflow,horn,exhaustion", "0.25")] {
        let report = support::report(aplomb("check", path, source).args(["--engines", engine, "--effort", effort]));
        panics_are_open(path, &witnesses, &backtraces, &report).map_err(|problems| format!("{engine}: {problems}"))?;
    }
    Ok(())
}

fn panics_are_open(
    path: &Path,
    witnesses: &[(u64, &str)],
    backtraces: &str,
    report: &serde_json::Value,
) -> Result<(), String> {
    if report["functions"]["read"] == 0 {
        return Err(format!("nothing was read: {report:#}"));
    }
    let mut problems = String::new();
    for ((line, _), backtrace) in witnesses.iter().zip(backtraces.split("witness ").skip(1)) {
        let mut on_line = checks(report).iter().filter(|check| check["line"] == *line).peekable();
        let problem = if !backtrace.contains(&format!("{}:{line}:", path.file_name().unwrap().display())) {
            "its witness does not panic here"
        } else if on_line.peek().is_none() {
            "it panics, but has no check"
        } else if on_line.all(|check| check["status"] == "proved") {
            "it panics, but is proved"
        } else {
            continue;
        };
        problems += &format!("{}:{line}: {problem}\n", path.display());
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}
