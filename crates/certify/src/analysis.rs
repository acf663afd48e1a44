//! Asks the analyses that are proved in `lean/Theory` about a program's functions, and reads their answers.

use crate::export::{Exporter, Watch, entry_of};
use crate::language::Program;
use crate::plan::Plan;
use aplomb_dataflow::inspect::{ByLine, Integer, Numbers};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{Blame, FunctionId};
use aplomb_numeric::{Interval, Number};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub enum Analysis {
    Sign,
    Constants,
}

/// The checker's file, as `lean/Analyser.lean` reads it.
#[derive(Serialize)]
pub struct Questions {
    format: u64,
    program: Program,
    queries: Vec<Query>,
}

#[derive(Serialize)]
struct Query {
    root: usize,
    watches: Vec<Watch>,
}

/// For each watch that a run may get to, the sign or value of each place that has only one.
pub type Answer = Vec<Option<Vec<Option<String>>>>;

impl Questions {
    /// Each function is a root, so it is analysed for any arguments.
    pub fn new(program: &aplomb_ir::Program, functions: &[FunctionId]) -> Questions {
        let (blame, plan) = (Blame::new(program), Plan::for_analysis(program, functions));
        let exporter = Exporter::new(program, &blame, &[]);
        let query =
            |&function: &FunctionId| Query { root: entry_of(function), watches: exporter.watches(&plan, function) };
        let (program, queries) = (exporter.export(&plan, functions), functions.iter().map(query).collect());
        Questions { format: crate::FORMAT, program, queries }
    }

    pub fn count(&self) -> usize {
        self.queries.len()
    }

    /// What the answer to one of the queries says of each line: all that holds on every arrival there.
    pub fn numbers(&self, query: usize, analysis: Analysis, answer: &Answer) -> ByLine<Numbers> {
        let mut known = ByLine::<Vec<Integer>>::new();
        for (watch, classes) in self.queries[query].watches.iter().zip(answer) {
            let Some(classes) = classes else { continue };
            // What is shown under a name holds of every variable of that name.
            let mut here: BTreeMap<&str, Interval> = BTreeMap::new();
            for (variable, class) in watch.variables.iter().zip(classes) {
                let bounds = class.as_deref().and_then(|class| analysis.bounds(class)).unwrap_or(variable.bounds);
                here.entry(&variable.name).and_modify(|other| *other = other.join(&bounds)).or_insert(bounds);
            }
            let unseen = |variable: &Integer| Integer { name: variable.name.clone(), bounds: Interval::EMPTY };
            let integers = known.entry(watch.line).or_insert_with(|| watch.variables.iter().map(unseen).collect());
            integers.retain(|integer| here.contains_key(&*integer.name));
            for integer in integers {
                integer.bounds = integer.bounds.join(&here[&*integer.name]);
            }
        }
        known.into_iter().map(|(line, integers)| (line, Numbers { integers, relations: Vec::new() })).collect()
    }
}

impl Analysis {
    pub(crate) fn mode(self) -> &'static str {
        match self {
            Analysis::Sign => "sign",
            Analysis::Constants => "constants",
        }
    }

    fn bounds(self, class: &str) -> Option<Interval> {
        Some(match (self, class.parse::<Number>().ok()?) {
            (Analysis::Sign, sign) if sign > 0 => Interval::at_least(1),
            (Analysis::Sign, sign) if sign < 0 => Interval::at_most(-1),
            (_, value) => Interval::point(value),
        })
    }
}
