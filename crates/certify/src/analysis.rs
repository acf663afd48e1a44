//! Asks the analyses that are proved in `lean/Theory` about a program's functions, and reads their answers.

use crate::export::{Exporter, Watch, entry_of};
use crate::language::Program;
use crate::plan::Plan;
use aplomb_dataflow::inspect::{ByLine, Integer, Numbers};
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
            let found = watch.names.iter().zip(classes.iter().map(|class| analysis.bounds(class.as_deref())));
            // Two variables of one name, or two fields that a model hides behind one, say nothing of either.
            let mut here = BTreeMap::new();
            for (name, bounds) in found {
                here.entry(name).and_modify(|it| *it = Interval::ALL).or_insert(bounds);
            }
            let first = || watch.names.iter().map(|name| Integer { name: name.clone(), bounds: here[name] }).collect();
            let integers = known.entry(watch.line).or_insert_with(first);
            integers.retain(|integer| here.contains_key(&integer.name));
            for integer in integers.iter_mut().filter(|integer| integer.bounds != here[&integer.name]) {
                integer.bounds = Interval::ALL;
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

    fn bounds(self, class: Option<&str>) -> Interval {
        match (self, class.and_then(|digits| digits.parse::<Number>().ok())) {
            (_, None) => Interval::ALL,
            (Analysis::Sign, Some(sign)) if sign > 0 => Interval::at_least(1),
            (Analysis::Sign, Some(sign)) if sign < 0 => Interval::at_most(-1),
            (_, Some(value)) => Interval::point(value),
        }
    }
}
