//! Looks for false proofs in real crates.
//!
//! Each block of a library gets a *probe*. In one copy the probe logs that it is reached, and the library's own
//! integration tests and doc examples run on that copy. In another copy the probe divides by a number of which nothing
//! is known, so aplomb proves it exactly if it holds that no run gets there. No probe may be both reached and proved.

mod blocks;
mod examples;
mod package;
mod reach;
mod record;
mod recording;
mod source;
#[cfg(test)]
mod tests;
mod verdict;

use crate::{Outcome, cargo, root, run};
use package::Package;
use reach::Reach;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use verdict::Verdict;

const CRATES: &str = include_str!("crates.txt");
const USAGE: &str = "usage: cargo xtask probe [--bin APLOMB] [--engines LIST] [--jobs N] [--out FOLDER] [--record] \
                     [NAME[@VERSION] | FOLDER]...";

struct Options {
    aplomb: PathBuf,
    /// In place of the user's cache.
    cache: Option<PathBuf>,
    engines: String,
    /// How many crates are at work at once, each on one core.
    jobs: usize,
    out: PathBuf,
    /// Whether to run the tests of a published crate again, though their reach is on disk.
    record: bool,
    subjects: Vec<String>,
}

pub fn probe(args: Vec<String>) -> Outcome {
    let options = Options::parse(args)?;
    let (waiting, results) = (Mutex::new(options.subjects.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().expect("no job panics").next();
    std::thread::scope(|scope| {
        for _ in 0..options.jobs {
            scope.spawn(|| {
                while let Some(subject) = next() {
                    let result = examine(subject, &options);
                    match &result {
                        Ok((reach, verdicts)) => println!("{}", describe(subject, reach, verdicts)),
                        Err(problem) => println!("{subject}: error: {problem}"),
                    }
                    results.lock().expect("no job panics").push(result.map(|(_, verdicts)| verdicts));
                }
            });
        }
    });
    let results = results.into_inner().expect("no job panics");
    let all = Vec::from_iter(results.iter().flatten().flatten().copied());
    let errors = results.iter().filter(|it| it.is_err()).count();
    let faulty = results.iter().flatten().filter(|verdicts| verdicts.iter().any(|it| it.is_fault())).count();
    println!("in all: {}", summary(&all));
    match (faulty, errors) {
        (0, 0) => Ok(()),
        _ => Err(format!("of {} crates, {faulty} show faults and {errors} could not be probed", results.len())),
    }
}

impl Options {
    fn parse(args: Vec<String>) -> Result<Options, String> {
        let absolute = |path: String| std::path::absolute(&path).map_err(|error| format!("`{path}`: {error}"));
        let (mut aplomb, mut engines, mut out) = (None, "dataflow".to_owned(), root().join("target/probe"));
        let (mut jobs, mut record) = (std::thread::available_parallelism().map_or(1, usize::from), false);
        let (mut args, mut subjects) = (args.into_iter(), Vec::new());
        while let Some(arg) = args.next() {
            let mut value = || args.next().ok_or(USAGE);
            match arg.as_str() {
                "--bin" => aplomb = Some(absolute(value()?)?),
                "--engines" => engines = value()?,
                "--jobs" => jobs = value()?.parse().ok().filter(|&jobs| jobs > 0).ok_or(USAGE)?,
                "--out" => out = absolute(value()?)?,
                "--record" => record = true,
                _ if arg.starts_with('-') => return Err(USAGE.to_owned()),
                _ if subjects.contains(&arg) => {}
                _ => subjects.push(arg),
            }
        }
        if subjects.is_empty() {
            subjects = CRATES.lines().map(String::from).collect();
        }
        if aplomb.is_none() {
            run(cargo().args(["build", "--release", "--locked", "--bin=aplomb"]))?;
        }
        let aplomb = aplomb.unwrap_or(root().join("target/release/aplomb"));
        Ok(Options { aplomb, cache: None, engines, jobs, out, record, subjects })
    }
}

fn examine(subject: &str, options: &Options) -> Result<(Reach, Vec<Verdict>), String> {
    // Anything but a crate's name is a folder, as `./name` is.
    let is_published = subject.starts_with(|it: char| it.is_ascii_alphabetic())
        && subject.chars().all(|it| it.is_ascii_alphanumeric() || "-_@.+".contains(it));
    let folder = match is_published {
        true => options.out.join("published").join(subject),
        false => options.out.join("local").join(subject.replace(|it: char| !it.is_alphanumeric(), "_") + "_"),
    };
    let (checked, saved) = (folder.join("checked"), folder.join("reach.json"));
    let earlier = fs::read(&saved).ok().and_then(|it| Reach::from_json(&serde_json::from_slice(&it).ok()?));
    let reach = match earlier {
        Some(reach) if is_published && !options.record => reach,
        _ => {
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(|error| format!("cannot clear {}: {error}", folder.display()))?;
            }
            let package = match is_published {
                true => Package::published(subject, &folder.join("download"))?,
                false => Package::local(Path::new(subject))?,
            };
            let reach = record::record(&package, &folder.join("recording"), &checked, &options.out.join("build"))?;
            write(&saved, &reach.to_json().to_string())?;
            reach
        }
    };
    if reach.probes.iter().all(|it| it.visits.is_empty()) {
        return Err(format!("its {} tests and examples reach no probe", reach.ran));
    }
    let report = check(&checked, options)?;
    write(&folder.join("report.json"), &report.to_string())?;
    let verdicts = verdict::verdicts(&reach, &report)?;
    Ok((reach, verdicts))
}

fn check(package: &Path, options: &Options) -> Result<Value, String> {
    let mut aplomb = Command::new(&options.aplomb);
    aplomb.args(["check", "--lib", "--format=json", "--no-cache", "--no-baseline", "--timeout=900", "--jobs=1"]);
    aplomb.args(["--engines", &options.engines]).current_dir(package).env("CARGO_TARGET_DIR", package.join("target"));
    if let Some(cache) = &options.cache {
        aplomb.env("APLOMB_CACHE", cache);
    }
    let output = aplomb.output().map_err(|error| format!("cannot run {}: {error}", options.aplomb.display()))?;
    serde_json::from_slice(&output.stdout)
        .map_err(|_| format!("aplomb gave no report:\n{}", String::from_utf8_lossy(&output.stderr)))
}

/// A line of counts, and one for each probe that is reached and yet not open.
fn describe(subject: &str, reach: &Reach, verdicts: &[Verdict]) -> String {
    let (ran, left_out) = (reach.ran, reach.left_out.len());
    let mut lines = vec![format!("{subject}: {ran} tests run, {left_out} left out; {}", summary(verdicts))];
    for (probe, verdict) in reach.probes.iter().zip(verdicts) {
        let what = match verdict {
            Verdict::Proved => "FAULT: proved, but reached by",
            Verdict::Missing => "FAULT: no check, but reached by",
            Verdict::AfterPanic => "not covered: reached only after a panic, in",
            Verdict::AfterUnsafe => "not covered: reached only after the `unsafe` of",
            _ => continue,
        };
        let test = probe.visits.values().next().map_or("", String::as_str);
        lines.push(format!("  {}:{}:{}: {what} {test}", probe.file, probe.line, probe.column));
    }
    lines.join("\n")
}

fn summary(verdicts: &[Verdict]) -> String {
    let count = |wanted: Verdict| verdicts.iter().filter(|&&it| it == wanted).count();
    format!(
        "{} probes reached: {} proved, {} without a check, {} open, {} open as a whole function or macro, \
         {} only after a panic, {} only after `unsafe`; {} others proved",
        verdicts.iter().filter(|it| it.is_reached()).count(),
        count(Verdict::Proved),
        count(Verdict::Missing),
        count(Verdict::Open),
        count(Verdict::OpenAsWhole),
        count(Verdict::AfterPanic),
        count(Verdict::AfterUnsafe),
        count(Verdict::UnreachedProved),
    )
}

/// What a command prints, if it succeeds.
fn output(command: &mut Command) -> Result<String, String> {
    let output =
        command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    if !output.status.success() {
        return Err(format!("{command:?} ended with {}:\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Also creates the file's folder.
fn write(path: &Path, text: &str) -> Outcome {
    let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, text));
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// The items of a JSON array; none if the field is absent.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string; empty if the field is absent.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
