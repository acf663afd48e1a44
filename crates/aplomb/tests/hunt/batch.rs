//! Many programs in one file: what their compiled runs do, and where aplomb disagrees.

use crate::generate::Program;
use crate::support::{self, checks, field, succeed, text};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

pub struct Batch {
    folder: tempfile::TempDir,
    pub source: String,
    /// For each program, the line on which its module starts and the one on which its body does.
    starts: Vec<(u64, u64)>,
    /// By line, a call that panics there.
    pub panics: BTreeMap<u64, String>,
    /// Calls, each with what it returns.
    results: Vec<(String, String)>,
}

/// A wrong answer.
pub struct Fault {
    pub program: usize,
    pub what: String,
}

/// The module of a call such as `p3::run(…)`.
fn program_of(call: &str) -> usize {
    call[1..].split("::").next().and_then(|number| number.parse().ok()).expect("a call starts with its module")
}

impl Batch {
    pub fn run(programs: &[Program]) -> Batch {
        let (mut lines, mut starts, mut calls) = (Vec::new(), Vec::new(), String::new());
        for (number, program) in programs.iter().enumerate() {
            let (module, body) = program.module(&format!("p{number}"));
            starts.push((lines.len() as u64 + 1, (lines.len() + body) as u64 + 1));
            lines.extend(module);
            calls += &format!("driver::exercise(\"p{number}\", |bits| bits as {}, p{number}::run);", program.ty);
        }
        let (folder, source) = (tempfile::tempdir().unwrap(), lines.join("\n") + "\n");
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        let (driver, sample) = (tests.join("hunt/native/driver.rs"), tests.join("support/sample.rs"));
        let main = format!(
            "#[path = {driver:?}] mod driver; #[path = {sample:?}] mod sample; fn main() {{ driver::start(); {calls} }}"
        );
        std::fs::write(folder.path().join("subject.rs"), &source).unwrap();
        std::fs::write(folder.path().join("native.rs"), source.clone() + &main).unwrap();
        succeed(support::rustc().current_dir(&folder).args(["--edition=2021", "native.rs"])).unwrap();

        let (mut panics, mut results) = (BTreeMap::new(), Vec::new());
        for line in succeed(&mut Command::new(folder.path().join("native"))).unwrap().lines() {
            match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
                // Some of std's panics do not name their caller.
                ["panic", "0", _] => {}
                ["panic", line, call] => _ = panics.insert(line.parse().unwrap(), call.to_owned()),
                [_, value, call] => results.push((call.to_owned(), value.to_owned())),
                _ => panic!("the driver says `{line}`"),
            }
        }
        Batch { folder, source, starts, panics, results }
    }

    /// The line in the file of a line of a program's body.
    pub fn line(&self, program: usize, index: usize) -> u64 {
        self.starts[program].1 + index as u64
    }

    fn aplomb(&self, args: &[&str]) -> Command {
        let mut command = support::aplomb();
        command.current_dir(&self.folder).args(args);
        command
    }

    pub fn check(&self, engines: &str) -> Value {
        let seconds = 10 + self.starts.len() / 4;
        support::report(&mut self.aplomb(&[
            "check",
            "subject.rs",
            "--engines",
            engines,
            &format!("--timeout={seconds}"),
        ]))
    }

    /// The panics that a report proves away or leaves out, and its failing runs that the compiled code does not make.
    pub fn faults_in(&self, report: &Value) -> Vec<Fault> {
        assert_eq!(report["functions"]["read"], report["functions"]["total"]);
        let at =
            |line: u64, what: String| Fault { program: self.starts.partition_point(|start| start.0 <= line) - 1, what };
        let is_open =
            |line: u64| checks(report).iter().any(|check| check["line"] == line && check["status"] != "proved");
        let missed = self.panics.iter().filter(|(line, _)| !is_open(**line));
        let mut faults =
            Vec::from_iter(missed.map(|(&line, call)| at(line, format!("nothing is open where {call} panics"))));
        for check in checks(report) {
            let (cause, reason) = (field(&check["cause"], "kind"), field(check, "reason"));
            let is_late = reason.contains("time");
            if cause == "internal"
                || (cause == "not-replayed" && !is_late)
                || check["counterexample"]["replayed"] == "interpreter"
            {
                faults.push(at(check["line"].as_u64().unwrap(), reason));
            }
        }
        faults
    }

    /// The calls that end otherwise on the interpreter or on the pure evaluator than compiled.
    pub fn disagreements(&self) -> Vec<Fault> {
        let calls = Vec::from_iter(
            self.results.iter().map(|it| (&it.0, Some(&it.1))).chain(self.panics.values().map(|it| (it, None))),
        );
        let wrappers = calls
            .iter()
            .enumerate()
            .map(|(index, (call, _))| format!("pub fn call{index}() {{ println!(\"{{}}\", {call}) }}\n"));
        let main: String = (0..self.results.len()).map(|index| format!("call{index}();")).collect();
        let source = format!("{}{}pub fn main() {{ {main} }}", self.source, String::from_iter(wrappers));
        std::fs::write(self.folder.path().join("calls.rs"), source).unwrap();
        std::fs::write(
            self.folder.path().join("calls"),
            String::from_iter((0..calls.len()).map(|it| format!("call{it}\n"))),
        )
        .unwrap();

        let mut faults = Vec::new();
        let interpreted = support::run(&mut self.aplomb(&["run", "calls.rs"]));
        let printed = text(&interpreted.stdout);
        let mut printed = printed.lines();
        if let Some((call, value)) = self.results.iter().find(|(_, value)| printed.next() != Some(value)) {
            let what = format!("on the interpreter {call} is not {value}: {}", text(&interpreted.stderr));
            faults.push(Fault { program: program_of(call), what });
        }
        let translated = support::run(&mut self.aplomb(&[
            "translate",
            "calls.rs",
            "--out=pure",
            "--evaluate=calls",
            "--format=json",
        ]));
        let report: Value =
            serde_json::from_slice(&translated.stdout).unwrap_or_else(|_| panic!("{}", text(&translated.stderr)));
        for ((call, value), run) in calls.into_iter().zip(report["runs"].as_array().unwrap()) {
            let (outcome, printed) = (field(run, "outcome"), field(run, "printed"));
            let agrees = value.map_or(outcome == "panics", |value| outcome == "ok" && printed.trim() == value);
            // What uses a cell is not pure.
            if !agrees && !outcome.starts_with("skipped") {
                faults.push(Fault {
                    program: program_of(call),
                    what: format!("translated, {call} gives {outcome} {printed}"),
                });
            }
        }
        faults
    }
}
