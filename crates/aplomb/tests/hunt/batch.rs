//! Many programs in one file: what their compiled runs do, and where aplomb disagrees.

use crate::generate::{PROBE, Program};
use crate::support::{self, checks, field, succeed, text};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

/// What a probe sees. The arguments are among it, so that an exact prover can compute the rest.
const STATE: [&str; 12] =
    ["given.0", "given.1", "given.2", "given.3", "a", "b", "c", "n", "at", "items.len()", "dial.at", "table[1]"];

pub struct Batch {
    folder: tempfile::TempDir,
    source: String,
    /// For each program, the line on which its module starts and the one on which its body does.
    starts: Vec<(u64, u64)>,
    pub panics: Vec<Panic>,
    refuted: Vec<Panic>,
    /// By the line of a probe, the condition that holds of one state that a run had there.
    states: BTreeMap<u64, String>,
    /// Calls, each with what it returns.
    results: Vec<(String, String)>,
}

pub struct Panic {
    pub line: u64,
    /// That of its check, if the message tells.
    kind: Option<String>,
    pub call: String,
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
        let (mut lines, mut starts, mut traced, mut calls) = (Vec::new(), Vec::new(), String::new(), String::new());
        let probe =
            format!("crate::driver::probe(line!(), &[{}]);", STATE.map(|it| format!("{it} as u128")).join(", "));
        for (number, program) in programs.iter().enumerate() {
            let (module, body) = program.module(&format!("p{number}"));
            starts.push((lines.len() as u64 + 1, (lines.len() + body) as u64 + 1));
            for (index, line) in module.iter().enumerate() {
                let is_in_body = (body..body + program.body.len()).contains(&index);
                let line = if line == PROBE { &probe } else { line };
                traced += &format!("{}{line}\n", if is_in_body { "crate::driver::at(line!()); " } else { "" });
            }
            lines.extend(module);
            calls += &format!("driver::exercise(\"p{number}\", |bits| bits as {}, p{number}::run);", program.ty);
        }
        let (folder, source) = (tempfile::tempdir().unwrap(), lines.join("\n") + "\n");
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        let (driver, sample) = (tests.join("hunt/native/driver.rs"), tests.join("support/sample.rs"));
        let main = format!(
            "#[path = {driver:?}] mod driver; #[path = {sample:?}] mod sample; fn main() {{ driver::start(); {calls} }}"
        );
        std::fs::write(folder.path().join("native.rs"), traced + &main).unwrap();
        // LLVM's quick instruction selector crashes on some branches over 128-bit comparisons.
        let args = ["--edition=2021", "-Cllvm-args=-fast-isel=false", "native.rs"];
        succeed(support::rustc().current_dir(&folder).args(args)).unwrap();

        let (mut panics, mut results, mut states) = (Vec::new(), Vec::new(), BTreeMap::new());
        for line in succeed(&mut Command::new(folder.path().join("native"))).unwrap().lines() {
            match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
                ["result", value, call] => results.push((call.to_owned(), value.to_owned())),
                ["state", line, values] => {
                    let parts = STATE.iter().zip(values.split(' ')).map(|(it, value)| match *it {
                        "given.0" | "given.1" | "a" | "b" | "c" => format!("({it} == {value}u128 as T)"),
                        _ => format!("({it} == {value})"),
                    });
                    states.insert(line.parse().unwrap(), Vec::from_iter(parts).join(" & "));
                }
                [kind, line, call] => {
                    let kind = (kind != "any").then(|| kind.to_owned());
                    panics.push(Panic { line: line.parse().unwrap(), kind, call: call.to_owned() });
                }
                _ => panic!("the driver says `{line}`"),
            }
        }
        Batch { folder, source, starts, panics, refuted: Vec::new(), states, results }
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

    fn program_at(&self, line: u64) -> usize {
        self.starts.partition_point(|start| start.0 <= line) - 1
    }

    /// The slowest engine is spared the programs that never panic.
    fn is_shown(&self, engine: &str, line: u64) -> bool {
        engine != "horn" || self.failures().any(|it| self.program_at(it.line) == self.program_at(line))
    }

    pub fn is_probe(&self, line: u64) -> bool {
        self.states.contains_key(&line)
    }

    /// For a prover, `run` takes one more argument: the line of a probe, which then panics in the state that it saw.
    pub fn source_for(&self, engine: &str) -> String {
        let shown = |(line, text): (u64, &str)| match self.states.get(&line) {
            _ if engine == "search" => text.to_owned(),
            _ if !self.is_shown(engine, line) => String::new(),
            Some(state) => format!("if (probe == {line}) & {state} {{ panic!() }}"),
            None => text.replace("pub fn run(", "pub fn run(probe: u32, "),
        };
        (1..).zip(self.source.lines()).map(|line| shown(line) + "\n").collect()
    }

    pub fn check(&self, engine: &str) -> Value {
        std::fs::write(self.folder.path().join("subject.rs"), self.source_for(engine)).unwrap();
        let timeout = if engine == "dataflow" { "--timeout=60" } else { "--timeout=14" };
        support::report(&mut self.aplomb(&["check", "subject.rs", "--engines", engine, timeout]))
    }

    /// Search finds failures that random inputs miss, and has replayed each.
    pub fn add_refutations(&mut self, report: &Value) {
        for check in checks(report).iter().filter(|it| it["status"] == "refuted") {
            let (line, kind) = (check["line"].as_u64().unwrap(), Some(field(check, "kind")));
            self.refuted.push(Panic { line, kind, call: field(&check["counterexample"], "program") });
        }
    }

    fn failures(&self) -> impl Iterator<Item = &Panic> {
        self.panics.iter().chain(&self.refuted)
    }

    /// The panics that a report proves away or leaves out, and its failing runs that the compiled code does not make.
    pub fn faults_in(&self, engine: &str, report: &Value) -> Vec<Fault> {
        assert_eq!(report["functions"]["read"], report["functions"]["total"]);
        let at = |line: u64, what: String| Fault { program: self.program_at(line), what };
        let is_open = |panic: &Panic| {
            let mut open = checks(report).iter().filter(|it| it["line"] == panic.line && it["status"] != "proved");
            open.any(|check| panic.kind.as_ref().is_none_or(|kind| check["kind"] == *kind))
        };
        let missed = self.failures().filter(|panic| !is_open(panic));
        let mut faults =
            Vec::from_iter(missed.map(|it| at(it.line, format!("nothing is open where {} panics", it.call))));
        for &line in self.states.keys().filter(|&&line| engine != "search" && self.is_shown(engine, line)) {
            if !is_open(&Panic { line, kind: Some("panic".to_owned()), call: String::new() }) {
                faults.push(at(line, format!("a state that a run has is ruled out: {}", self.states[&line])));
            }
        }
        for check in checks(report) {
            let (cause, reason) = (field(&check["cause"], "kind"), field(check, "reason"));
            let is_excused = reason.contains("time") || reason.contains("LLVM ERROR");
            if cause == "internal"
                || (cause == "not-replayed" && !is_excused)
                || check["counterexample"]["replayed"] == "interpreter"
            {
                faults.push(at(check["line"].as_u64().unwrap(), reason));
            }
        }
        faults
    }

    /// The calls that end otherwise on the interpreter or on the pure evaluator than compiled; and how many the latter ran.
    pub fn disagreements(&self) -> (Vec<Fault>, usize) {
        let calls = Vec::from_iter(
            self.results.iter().map(|it| (&it.0, Some(&it.1))).chain(self.panics.iter().map(|it| (&it.call, None))),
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
        // What uses a cell is not pure.
        let mut runs = Vec::from_iter(calls.into_iter().zip(report["runs"].as_array().unwrap()));
        runs.retain(|(_, run)| !field(run, "outcome").starts_with("skipped"));
        for &((call, value), run) in &runs {
            let (outcome, printed) = (field(run, "outcome"), field(run, "printed"));
            let agrees = value.map_or(outcome == "panics", |value| outcome == "ok" && printed.trim() == value);
            if !agrees {
                faults.push(Fault {
                    program: program_of(call),
                    what: format!("translated, {call} gives {outcome} {printed}"),
                });
            }
        }
        (faults, runs.len())
    }
}
