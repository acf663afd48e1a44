//! Tests the provers on seeded programs: what a compiled run has seen must not be proved impossible.
//!
//! A generated library holds *probes*. It is first compiled with each probe printing the variables in scope, and run on
//! many sequences of calls. Then each probe becomes an assertion that denies a state which it saw:
//!
//! ```text
//! if probe == 7 { assert!(!(self.level == 3 && i == 2 && data.len() == 9)); }
//! ```
//!
//! No such assertion may be proved, and neither may a line that panicked. `APLOMB_SEEDS=100..200` tries other seeds.

mod cells;
mod expressions;
mod program;
#[path = "../support/sample.rs"]
#[allow(unused_macros, reason = "only its generator is used")]
mod sample;
mod stores;
#[path = "../support/mod.rs"]
mod support;

use program::Line;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use support::seeds;

#[test]
fn dataflow_proves_nothing_that_a_run_contradicts() {
    seeds(0..3).for_each(|seed| confront("dataflow", seed, &Subject::units(seed, 4)));
}

#[test]
fn horn_over_dataflow_proves_nothing_that_a_run_contradicts() {
    seeds(3..4).for_each(|seed| confront("dataflow,horn", seed, &Subject::units(seed, 1)));
}

#[test]
fn horn_proves_nothing_that_a_run_contradicts() {
    seeds(0..1).for_each(|seed| confront("horn", seed, &Subject::units(seed, 1)));
}

#[test]
fn ownership_proves_nothing_that_a_run_contradicts() {
    seeds(0..1).for_each(|seed| confront("dataflow,horn", seed, &Subject::cells(seed)));
}

#[test]
fn invariants_of_stores_hold_in_every_run() {
    seeds(0..1).for_each(|seed| confront("dataflow", seed, &Subject::stores(seed, 16)));
}

struct Subject {
    lines: Vec<Line>,
    /// Statements that call the library.
    calls: String,
}

impl Subject {
    fn units(seed: u64, types: usize) -> Subject {
        let calls = (0..types).map(|number| format!("exercise!(Unit{number}); ")).collect();
        Subject { lines: program::generate(seed, types), calls }
    }

    fn stores(seed: u64, types: usize) -> Subject {
        Subject { lines: stores::generate(seed, types), calls: stores::calls(types) }
    }

    fn cells(seed: u64) -> Subject {
        Subject { lines: cells::generate(seed), calls: format!("{} exercise();", cells::DRIVER) }
    }
}

fn confront(engine: &str, seed: u64, subject: &Subject) {
    let Observed { states, panics } = observe(subject);
    assert!(!states.is_empty(), "seed {seed} reaches no probe");

    let denial = |number: usize, names: &[String]| {
        let equalities: Vec<String> =
            names.iter().zip(states.get(&number)?).map(|(name, value)| format!("{name} == {value}")).collect();
        Some(format!("if probe == {number} {{ assert!(!({})); }}", equalities.join(" && ")))
    };
    let name = format!("{}_{seed}.rs", std::thread::current().name().unwrap_or("generated"));
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&file, render(&subject.lines, |number, names| denial(number, names).unwrap_or_default())).unwrap();
    let report = support::report(support::aplomb().arg("check").arg(&file).args(["--engines", engine]));
    assert_eq!(report["functions"]["read"], report["functions"]["total"], "{}", file.display());

    let checks = support::checks(&report);
    assert!(
        checks.iter().any(|check| support::field(check, "status") == "proved"),
        "nothing is proved in {}",
        file.display()
    );
    let is_open = |line: &usize| checks.iter().any(|check| check["line"] == *line && check["status"] != "proved");
    let wrong: Vec<_> = states.keys().chain(&panics).filter(|line| !is_open(line)).collect();
    assert!(wrong.is_empty(), "{} fails on lines {wrong:?}, which {engine} proves", file.display());
    std::fs::remove_file(file).unwrap();
}

/// The library, with `probe` writing each probe from its line number and its variables.
fn render(lines: &[Line], probe: impl Fn(usize, &[String]) -> String) -> String {
    let text = |(number, line): (usize, &Line)| match line {
        Line::Code(code) => code.clone(),
        Line::Probe(names) => probe(number, names),
    };
    (1..).zip(lines).map(text).collect::<Vec<_>>().join("\n")
}

struct Observed {
    /// One state for each probe that was reached, by its line.
    states: BTreeMap<usize, Vec<String>>,
    panics: BTreeSet<usize>,
}

fn observe(Subject { lines, calls }: &Subject) -> Observed {
    let library = render(lines, |number, names| {
        let values: Vec<String> = names.iter().map(|name| format!("{name} as i128")).collect();
        format!("crate::driver::see({number}, &[{}]);", values.join(", "))
    });
    let tests = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let driver = tests.join("generated/native/driver.rs");
    let scratch = tempfile::tempdir().unwrap();
    let source =
        format!("{library}\n#[macro_use] #[path = {driver:?}] mod driver; fn main() {{ {calls} driver::report() }}");
    std::fs::write(scratch.path().join("subject.rs"), source).unwrap();
    let built = support::run(support::rustc().current_dir(&scratch).args(["--edition=2021", "subject.rs"]));
    assert!(built.status.success(), "{}", support::text(&built.stderr));

    let mut observed = Observed { states: BTreeMap::new(), panics: BTreeSet::new() };
    for line in support::text(&support::run(&mut Command::new(scratch.path().join("subject"))).stdout).lines() {
        let mut words = line.split(' ').map(str::to_owned);
        let (what, number) = (words.next().unwrap(), words.next().unwrap().parse().unwrap());
        if what == "panic" {
            observed.panics.insert(number);
        } else {
            observed.states.insert(number, words.collect());
        }
    }
    observed
}
