//! Compares translated functions, on the pure evaluator and in Lean, with compiled Rust.
//!
//! Each file under `tests/translate` is one test. Its functions `pub fn check_*(a: u8, b: u8, c: u8) -> u32` are run on
//! seeded arguments, and must return or panic alike all three ways. Its lines may carry marks:
//!
//! - `//~ skipped: TEXT`: a function is skipped at this line, for a reason with this text. No other may be.
//! - `//~ lean: TEXT`: the Lean code has this text.
//! - `//~ abstractions: N`: the state at the head of the loop on this line has so many.
//!
//! Random programs go through the evaluator in the same way; `APLOMB_SEEDS=100..200` tries other seeds.

mod chains;
mod example;
mod generate;
mod lean;
mod parts;
mod proofs;
#[path = "../support/sample.rs"]
#[allow(unused_macros, reason = "only its generator is used")]
mod sample;
#[path = "../support/mod.rs"]
mod support;

use libtest_mimic::{Arguments, Failed, Trial};
use sample::Random;
use serde_json::Value;
use std::path::Path;
use std::process::{Command, ExitCode};
use support::{field, succeed};

const CALLS_PER_FUNCTION: usize = 60;

struct Call {
    function: String,
    args: [u8; 3],
}

fn main() -> ExitCode {
    let mut trials = vec![
        Trial::test("tactics", example::tactics_work),
        Trial::test("proofs_cases", proofs::only_true_proofs_count),
        Trial::test("proofs_goals", proofs::goals_are_written_and_counted),
        Trial::test("proofs_edits", proofs::edits_do_not_count),
        Trial::test("proofs_bad_input", proofs::bad_input_is_an_error),
        Trial::test("parts", parts::proofs_rest_on_specifications),
    ];
    for (name, theorems) in example::EXAMPLES {
        trials.push(Trial::test(format!("example_{name}"), move || example::proofs_hold(name, theorems)));
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/translate");
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let path = entry.expect("the tests can be listed").into_path();
        trials.push(Trial::test(path.file_stem().unwrap().display().to_string(), move || marked_file(&path)));
    }
    for seed in support::seeds(0..4) {
        trials.push(Trial::test(format!("generated_{seed}"), move || {
            generated(&format!("borrowing_{seed}"), &generate::program(seed))
        }));
    }
    for seed in support::seeds(0..2) {
        let name = format!("chains_{seed}");
        trials.push(Trial::test(name.clone(), move || generated(&name, &chains::program(seed))));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn marked_file(path: &Path) -> Result<(), Failed> {
    let source = std::fs::read_to_string(path)?;
    let calls = calls_for(&source);
    let expected = run_natively(&source, &calls)?;
    let project = lean::Project::shared();
    let report = translate(path, project.folder(), &calls)?;
    check_marks(&source, &report, &project.code(&report)?)?;
    compare("the evaluator", &calls, &expected, evaluated(&report))?;
    project.build()?;
    compare("Lean", &calls, &expected, project.evaluate(&report, &calls)?)
}

/// A program that fails stays in the build folder.
fn generated(name: &str, source: &str) -> Result<(), Failed> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.rs"));
    std::fs::write(&path, source)?;
    let (calls, scratch) = (calls_for(source), tempfile::tempdir()?);
    let report = translate(&path, scratch.path(), &calls)?;
    compare("the evaluator", &calls, &run_natively(source, &calls)?, evaluated(&report))?;
    Ok(std::fs::remove_file(path)?)
}

fn calls_for(source: &str) -> Vec<Call> {
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    let mut byte = || if random.below(5) == 0 { random.bits() as u8 } else { random.below(8) as u8 };
    let names = source.lines().filter_map(|line| line.strip_prefix("pub fn ")?.split_once('(')).map(|(name, _)| name);
    let names = names.filter(|name| name.starts_with("check_")).flat_map(|name| [name; CALLS_PER_FUNCTION]);
    names.map(|name| Call { function: name.to_owned(), args: [byte(), byte(), byte()] }).collect()
}

/// For each call, `ok` and the result, or `panics`.
fn run_natively(source: &str, calls: &[Call]) -> Result<Vec<String>, Failed> {
    let rows: String = calls.iter().map(|Call { function, args }| format!("({function}, {args:?}),\n")).collect();
    let main = format!(
        r#"fn main() {{
            std::panic::set_hook(Box::new(|_| ()));
            let calls: &[(fn(u8, u8, u8) -> u32, [u8; 3])] = &[{rows}];
            for &(function, [a, b, c]) in calls {{
                println!("{{}}", std::panic::catch_unwind(|| function(a, b, c)).map_or("panics".into(), |n| format!("ok {{n}}")));
            }}
        }}"#
    );
    let scratch = tempfile::tempdir()?;
    std::fs::write(scratch.path().join("native.rs"), format!("{source}\n{main}"))?;
    succeed(support::rustc().current_dir(&scratch).args(["--edition=2021", "native.rs"]))?;
    let outcomes: Vec<String> =
        succeed(&mut Command::new(scratch.path().join("native")))?.lines().map(str::to_owned).collect();
    if outcomes.iter().any(|outcome| outcome.starts_with("ok")) { Ok(outcomes) } else { Err("no call returns".into()) }
}

fn translate(path: &Path, folder: &Path, calls: &[Call]) -> Result<Value, Failed> {
    let list = tempfile::NamedTempFile::new()?;
    std::fs::write(
        &list,
        calls.iter().map(|Call { function, args: [a, b, c] }| format!("{function} {a} {b} {c}\n")).collect::<String>(),
    )?;
    let mut command = support::aplomb();
    command.arg("translate").arg(path).arg("--out").arg(folder).arg("--evaluate").arg(list.path());
    let output = support::run(command.args(["--explain-loops", "--format=json"]));
    serde_json::from_slice(&output.stdout).map_err(|_| support::text(&output.stderr).into())
}

fn list<'r>(report: &'r Value, name: &str) -> impl Iterator<Item = &'r Value> {
    report[name].as_array().into_iter().flatten()
}

fn evaluated(report: &Value) -> Vec<String> {
    list(report, "runs").map(|run| field(run, "outcome")).collect()
}

fn compare(who: &str, calls: &[Call], expected: &[String], found: Vec<String>) -> Result<(), Failed> {
    if found.len() != expected.len() {
        return Err(format!("{who} made {} of {} calls: {found:?}", found.len(), expected.len()).into());
    }
    let mut wrong: Vec<_> =
        calls.iter().zip(expected.iter().zip(&found)).filter(|(_, (one, other))| one != other).collect();
    wrong.dedup_by_key(|(call, _)| &call.function);
    let lines = wrong
        .iter()
        .map(|(it, (expected, found))| format!("{}{:?}: Rust `{expected}`, {who} `{found}`\n", it.function, it.args));
    if wrong.is_empty() { Ok(()) } else { Err(lines.collect::<String>().into()) }
}

fn check_marks(source: &str, report: &Value, code: &str) -> Result<(), Failed> {
    let mut problems = String::new();
    let mut skipped: Vec<&Value> =
        list(report, "functions").filter(|function| function["status"] == "skipped").collect();
    for (line, text) in (1..).zip(source.lines()) {
        let Some((kind, mark)) = text.split_once("//~ ").and_then(|(_, mark)| mark.split_once(": ")) else { continue };
        let abstractions =
            |head: &Value| list(head, "state").filter(|it| it.to_string().contains("abstraction")).count();
        let holds = match kind {
            "skipped" => {
                skipped.extract_if(.., |it| it["line"] == line && field(it, "reason").contains(mark)).count() > 0
            }
            "lean" => code.contains(mark),
            "abstractions" => {
                list(report, "loops").any(|head| head["line"] == line && abstractions(head).to_string() == mark)
            }
            _ => false,
        };
        problems.extend((!holds).then(|| format!("line {line}: not so: {kind}: {mark}\n")));
    }
    problems.extend(skipped.into_iter().map(|function| format!("skipped without a mark: {function}\n")));
    if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
}
