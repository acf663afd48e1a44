//! What a function that is called apart promises: bounds on the integers of its result, and on their distances from
//! those of its arguments.

use super::facts::{Facts, Knowledge, Reach};
use super::record::{Event, Record};
use super::tree::{Term, Tree, Var, Vars};
use super::units::Survey;
use super::{Explorer, Halt, State};
use crate::certificate::Summary;
use crate::language::{Condition, Failure, Path, Sum, joined, path};
use aplomb_dataflow::Budget;
use aplomb_ir::{CheckKind, SiteId};
use aplomb_numeric::Number;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

const RESULT_INTEGERS: usize = 8;
const ARGUMENT_INTEGERS: usize = 6;
/// After so many rounds of a recursion, a bound that fails is dropped.
const PATIENT_ROUNDS: usize = 3;

/// By function. The default promises never to end.
pub type Contracts = BTreeMap<usize, Contract>;

#[derive(Clone, Default, PartialEq)]
pub struct Contract {
    /// Over the memory at the start, as symbol 0, and the result, as symbol 1. `None` if it never returns.
    ensures: Option<Condition>,
    passes: BTreeSet<CheckKind>,
}

impl Contract {
    fn ensures(&self) -> Condition {
        self.ensures.clone().unwrap_or_else(|| vec![Sum::constant(-1)])
    }
}

/// A summary that is right if the contracts that it was made with are. Its calls name functions, not summaries.
pub struct Explored {
    pub summary: Summary,
    pub contract: Contract,
    pub failures: Vec<Failure>,
}

/// The contract that it gives is no stronger than the function's own in `contracts`.
pub fn explore(
    survey: &Survey,
    contracts: &Contracts,
    budget: &Budget,
    function: usize,
    round: usize,
) -> Result<Explored, Halt> {
    let (mut vars, mut record) = (Vars::default(), Record::default());
    let (memory, last) = (Tree::unknown(vars.symbol(0)), record.events.push((None, Event::Steps(0))));
    let (pointers, known, quotients) = Default::default();
    let start = State { memory, pointers, known, fresh: 1, quotients, last, steps: 0 };
    let (callers, failures, guards, live, endless) = Default::default();
    let (facts, is_summarised) = (Facts::new(budget), survey.is_called_apart(function));
    let mut explorer = Explorer {
        survey,
        contracts,
        budget,
        is_summarised,
        vars,
        facts,
        record,
        callers,
        failures,
        guards,
        live,
        endless,
    };

    let exits = explorer.run_function(function, vec![start])?;
    let mut contract = contracts.get(&function).cloned().unwrap_or_default();
    explorer.finish(exits, &mut contract, round < PATIENT_ROUNDS);
    contract.passes.extend(explorer.failures.iter().filter(|it| it.site.is_none()).map(|failure| failure.kind));
    let (script, invariants) = explorer.record.write(&mut explorer.vars, &explorer.facts);
    let (ensures, passes) = (contract.ensures(), contract.passes.clone());
    let summary = Summary { function, requires: Vec::new(), ensures, passes, script, invariants };
    Ok(Explored { summary, contract, failures: explorer.failures })
}

impl Explorer<'_> {
    fn instantiate(&mut self, sum: &Sum, entry: &Tree, result: &Tree) -> Term {
        sum.substitute(|path| (if path[0] == 0 { entry } else { result }).read(&mut self.vars, &path[1..]))
    }

    pub(super) fn call_apart(
        &mut self,
        state: &mut State,
        function: usize,
        memory: Path,
        result: Path,
        site: Option<SiteId>,
    ) {
        let (contract, site) = (self.contracts.get(&function).cloned().unwrap_or_default(), self.site(site));
        self.failures.extend(contract.passes.iter().map(|&kind| Failure { site, kind }));
        self.note(state, Event::Call(function, Vec::new()));
        let entry = state.memory.under(&mut self.vars, &memory);
        self.forget(state, &result);
        state.pointers.remove(&result);
        let result = state.memory.under(&mut self.vars, &result);
        for sum in contract.ensures() {
            let term = self.instantiate(&sum, &entry, &result);
            self.give(state, term);
        }
    }

    /// Weakens the contract until each path that returns keeps it, and ends those paths.
    fn finish(&mut self, exits: Vec<State>, contract: &mut Contract, is_patient: bool) {
        let entry = Tree::unknown(self.vars.symbol(0));
        let results: Vec<Tree> = exits.iter().map(|state| state.memory.under(&mut self.vars, &[0, 0])).collect();
        if let Some(first) = exits.first() {
            let is_new = contract.ensures.is_none();
            let candidates = contract.ensures.take().unwrap_or_else(|| self.candidates(first, &results[0]));
            let weakened = |candidate: Sum| {
                let mut least = Number::MAX;
                for (state, result) in exits.iter().zip(&results) {
                    let term = self.instantiate(&candidate.direction(), &entry, result);
                    least = least.min(self.facts.lowest(&state.known, &term, Reach::Simplex)?.value);
                }
                match !is_new && least + candidate.constant >= 0 {
                    true => Some(candidate),
                    false => {
                        Some(candidate.direction().offset(-least)).filter(|it| (is_new || is_patient) && it.is_modest())
                    }
                }
            };
            contract.ensures = Some(candidates.into_iter().filter_map(weakened).collect());
        }
        for (mut state, result) in exits.into_iter().zip(results) {
            let terms: Vec<Term> =
                contract.ensures().iter().map(|sum| self.instantiate(sum, &entry, &result)).collect();
            let ensured = self.facts.prove_all(&state.known, &terms).expect("the bounds were found before");
            state.steps += 1;
            self.note(&mut state, Event::Finish(ensured));
        }
    }

    /// The directions in which a result is bounded.
    fn candidates(&mut self, state: &State, result: &Tree) -> Condition {
        let (bounded, entry) = (self.bounded_parts(state), Tree::unknown(self.vars.symbol(0)));
        let [results, arguments] =
            [(result, 1, RESULT_INTEGERS), (&entry, 0, ARGUMENT_INTEGERS)].map(|(tree, symbol, most)| {
                let found = self.integers(tree, path(&[symbol]), &state.known, &bounded);
                Vec::from_iter(found.into_iter().take(if self.is_summarised { most } else { 0 }).map(Sum::atom))
            });
        let terms =
            results.iter().flat_map(|result| arguments.iter().map(move |it| result - it).chain([result.clone()]));
        terms.flat_map(|term| [-&term, term]).collect()
    }

    fn integers(
        &mut self,
        tree: &Tree,
        here: Path,
        known: &Knowledge,
        bounded: &FxHashMap<Var, Vec<u32>>,
    ) -> Vec<Path> {
        let implicit = bounded.get(&tree.base).into_iter().flatten().copied();
        let selectors: BTreeSet<u32> = tree.parts.iter().map(|part| part.0).chain(implicit).collect();
        let mut found =
            Vec::from_iter((tree.number.is_some() || known.bounds.contains_key(&tree.base)).then(|| here.clone()));
        for selector in selectors {
            let part = tree.under(&mut self.vars, &[selector]);
            found.extend(self.integers(&part, joined(&here, &[selector]), known, bounded));
        }
        found
    }
}
