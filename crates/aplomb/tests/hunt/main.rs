//! Hunts for wrong answers in generated programs and their mutants.
//!
//! Each is compiled and run on many inputs. A line that panics must hold an open check of that kind under each engine,
//! and no prover may rule out a state that a run had; each refutation must replay; and the interpreter and the
//! translation must give the compiled results. A program with a fault is shrunk and kept as a file for `tests/traps`.
//! `APLOMB_SEEDS=0..20000`, as `cargo xtask hunt` sets it, chooses the programs.
//!
//! Those programs are plain code. `routes` has a hunt of its own, for wrong answers about who may call what.

mod batch;
mod generate;
mod routes;
#[path = "../support/sample.rs"]
#[allow(unused_macros, reason = "only its generator is used")]
mod sample;
#[path = "../support/mod.rs"]
mod support;

use batch::{Batch, Fault};
use generate::Program;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;
use support::checks;

const BATCH: usize = 60;
/// Search goes first, since the provers must also leave open what it refutes.
const ENGINES: [&str; 3] = ["search", "dataflow", "horn"];
/// Stands for the comparison of runs, in place of an engine.
const RUNS: &str = "runs";

#[derive(Debug, Default)]
struct Tally {
    programs: usize,
    panics: usize,
    /// Those whose original was proved, and that panic when compiled.
    mutants: usize,
    /// Calls on the pure evaluator.
    evaluated: usize,
    /// For each engine, how many checks it decided alone, and of how many.
    decided: BTreeMap<String, (usize, usize)>,
}

/// The wrong answers of one method, and its report if it is an engine.
fn examine(batch: &mut Batch, method: &str, tally: &mut Tally) -> (Vec<Fault>, Option<Value>) {
    if method == RUNS {
        let (faults, evaluated) = batch.disagreements();
        tally.evaluated += evaluated;
        return (faults, None);
    }
    let report = batch.check(method);
    batch.add_refutations(&report);
    let (decided, all) = tally.decided.entry(method.to_owned()).or_default();
    for check in checks(&report).iter().filter(|it| !batch.is_probe(it["line"].as_u64().unwrap())) {
        (*decided, *all) = (*decided + usize::from(check["status"] != "unknown"), *all + 1);
    }
    (batch.faults_in(method, &report), Some(report))
}

#[test]
fn no_engine_gives_a_wrong_answer() {
    let chosen = std::env::var("APLOMB_ENGINES").ok();
    let methods: Vec<&str> =
        chosen.as_ref().map_or(ENGINES.into_iter().chain([RUNS]).collect(), |it| it.split(' ').collect());
    let mut tally = Tally::default();
    for seeds in Vec::from_iter(support::seeds(0..12)).chunks(BATCH) {
        let mut programs = Vec::from_iter(seeds.iter().map(|&seed| Program::new(seed)));
        let mut mutations = Vec::new();
        for original in (0..seeds.len()).step_by(3) {
            let Some((index, weakened)) = programs[original].mutations.first().cloned() else { continue };
            let mut mutant = programs[original].clone();
            mutant.body[index] = weakened;
            mutations.push((original, programs.len(), index));
            programs.push(mutant);
        }
        let mut batch = Batch::run(&programs);
        for &method in &methods {
            let (mut faults, report) = examine(&mut batch, method, &mut tally);
            if let Some(Fault { program, what }) = faults.pop() {
                println!("{method}, among seeds {}..: {what}", seeds[0]);
                panic!("{}", keep(shrink(programs.swap_remove(program), method), method));
            }
            if let Some(report) = report.filter(|_| method == "dataflow") {
                let is_proved =
                    |line| checks(&report).iter().filter(|it| it["line"] == line).all(|it| it["status"] == "proved");
                let is_caught = |&&(original, mutant, index): &&_| {
                    is_proved(batch.line(original, index))
                        && batch.panics.iter().any(|it| it.line == batch.line(mutant, index))
                };
                tally.mutants += mutations.iter().filter(is_caught).count();
            }
        }
        (tally.programs, tally.panics) = (tally.programs + seeds.len(), tally.panics + batch.panics.len());
        println!("{tally:?}");
    }
    assert!(tally.panics > 0 && tally.decided.values().all(|&(decided, _)| decided > 0));
    assert!(tally.evaluated > 0 || !methods.contains(&RUNS));
}

/// Drops lines and whole blocks for as long as some fault remains. All the candidates of a round are one batch.
fn shrink(mut program: Program, method: &str) -> Program {
    loop {
        let without = |start: usize| {
            let mut depths = program.body[start..].iter().scan(0, |depth, line| {
                *depth += i32::from(line.ends_with('{')) - i32::from(line == "}}");
                Some(*depth)
            });
            let end = start + depths.position(|depth| depth == 0)?;
            Some(Program { body: [&program.body[..start], &program.body[end + 1..]].concat(), ..program.clone() })
        };
        let candidates =
            Vec::from_iter((0..program.body.len()).filter(|&it| program.body[it] != "}}").filter_map(without));
        let faulty = if candidates.is_empty() {
            Vec::new()
        } else {
            examine(&mut Batch::run(&candidates), method, &mut Tally::default()).0
        };
        match faulty.iter().map(|fault| &candidates[fault.program]).min_by_key(|it| it.body.len()) {
            Some(smaller) => program = smaller.clone(),
            None => return program,
        }
    }
}

fn keep(program: Program, method: &str) -> String {
    let batch = Batch::run(&[program]);
    let source = batch.source_for(if method == RUNS { "search" } else { method });
    let marked = |(line, text)| {
        let panic = batch.panics.iter().find(|it| it.line == line);
        panic.map_or(format!("{text}\n"), |it| format!("{text} //~ panics: {}\n", it.call))
    };
    let (text, path) = (
        String::from_iter((1..).zip(source.lines()).map(marked)),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("hunted_{method}.rs")),
    );
    std::fs::write(&path, &text).unwrap();
    format!("shrunk to {}:\n{text}", path.display())
}
