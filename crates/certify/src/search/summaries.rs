//! What a function that is called apart promises: bounds on the integers of its result and of what it was lent, and on
//! their distances from those of its arguments.

use super::facts::{Facts, Knowledge, Reach};
use super::guess::thresholds_near;
use super::promises::{Observation, Promise, Promises};
use super::record::{Event, Record};
use super::tree::{Term, Tree, Var, Vars};
use super::units::Overview;
use super::{Explorer, Halt, State};
use crate::certificate::Summary;
use crate::export::RESULT;
use crate::language::{CONTENT, Condition, Failure, Path, Sum, joined, path};
use aplomb_dataflow::Budget;
use aplomb_ir::{CheckKind, SiteId};
use aplomb_numeric::{Number, fits};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const RESULT_INTEGERS: usize = 8;
const ARGUMENT_INTEGERS: usize = 8;
const LENT_INTEGERS: usize = 24;
/// After so many rounds of a recursion, a bound that fails is dropped.
const PATIENT_ROUNDS: usize = 3;

/// Its facts are over the memory at the start, as symbol 0, and the result, as symbol 1. The default promises never to end.
#[derive(Clone, Default, PartialEq)]
pub struct Contract {
    /// `None` if it never returns.
    ensures: Option<Condition>,
    /// The bounds that a recursion dropped, but that follow once the rest holds. The recursion does not rely on them.
    narrowed: Condition,
    passes: BTreeSet<CheckKind>,
    /// Whether a precondition might rule out a failure that matters.
    pub wants_precondition: bool,
}

impl Contract {
    fn ensures(&self, with_narrowed: bool) -> Condition {
        let mut facts = self.ensures.clone().unwrap_or_else(|| vec![Sum::constant(-1)]);
        if with_narrowed {
            facts.extend_from_slice(&self.narrowed);
        }
        facts
    }
}

/// A summary that is right if the promises that it was made with are, and nothing falls short. Its calls name functions,
/// not summaries.
pub struct Explored {
    pub summary: Summary,
    pub contract: Contract,
    pub observations: Vec<Observation>,
    /// Near the tests that it makes of its arguments.
    pub thresholds: BTreeSet<Sum>,
}

/// In a recursion, the contract that it gives is no stronger than the function's own in `promises`.
pub fn explore(
    overview: &Overview,
    promises: &Promises,
    budget: &Budget,
    function: usize,
    round: usize,
) -> Result<Explored, Halt> {
    let (mut vars, mut record) = (Vars::default(), Record::default());
    let (entry, last) = (Tree::unknown(vars.symbol(0)), record.events.push((None, Event::Steps(0))));
    let (pointers, known, quotients) = Default::default();
    let mut start = State { memory: entry.clone(), pointers, known, fresh: 1, quotients, last, steps: 0 };
    let (callers, observations, guards, live, endless) = Default::default();
    let (facts, is_summarised) = (Facts::new(budget), overview.is_called_apart(function));
    let mut explorer = Explorer {
        overview,
        promises,
        function,
        budget,
        is_summarised,
        vars,
        facts,
        record,
        callers,
        observations,
        guards,
        live,
        endless,
    };
    let requires = promises.demanded(Promise::Call(function));
    for fact in &requires {
        let term = fact.substitute(|path| entry.read(&mut explorer.vars, path));
        explorer.give(&mut start, term);
    }

    let start = Vec::from_iter(explorer.feasible(start));
    let exits = explorer.run_function(function, start)?;
    let earlier = promises.contracts.get(&function).filter(|_| overview.are_in_recursion(function, function));
    let mut contract = earlier.cloned().unwrap_or_default();
    explorer.finish(exits, &mut contract, round < PATIENT_ROUNDS);
    for observation in &explorer.observations {
        if let Observation::Fails(failure) = observation {
            contract.wants_precondition |= overview.matters(*failure) && !overview.program.roots.contains(&function);
            if failure.site.is_none() {
                contract.passes.insert(failure.kind);
            }
        }
    }
    let thresholds = explorer.thresholds_of_arguments();
    let (script, invariants) = explorer.record.write(&mut explorer.vars, &explorer.facts);
    let (ensures, passes) = (contract.ensures(true), contract.passes.clone());
    let summary = Summary { function, requires, ensures, passes, script, invariants };
    Ok(Explored { summary, contract, observations: explorer.observations, thresholds })
}

impl Explorer<'_> {
    fn instantiate(&mut self, sum: &Sum, entry: &Tree, result: &Tree) -> Term {
        sum.substitute(|path| (if path[0] == 0 { entry } else { result }).read(&mut self.vars, &path[1..]))
    }

    fn thresholds_of_arguments(&self) -> BTreeSet<Sum> {
        let guards = self.guards.iter().filter(|guard| guard.atoms().all(|var| self.vars.symbol_of(var) == 0));
        guards.flat_map(|guard| thresholds_near(&guard.rename(|&var| path(&self.vars.path(var)[1..])))).collect()
    }

    pub(super) fn call_apart(
        &mut self,
        state: &mut State,
        function: usize,
        memory: Path,
        result: Path,
        site: Option<SiteId>,
    ) {
        let (contract, site) = (self.promises.contracts.get(&function).cloned().unwrap_or_default(), self.site(site));
        self.observations.extend(contract.passes.iter().map(|&kind| Observation::Fails(Failure { site, kind })));
        let entry = state.memory.under(&mut self.vars, &memory);
        let is_recursive = self.overview.are_in_recursion(self.function, function);
        if contract.wants_precondition && !is_recursive {
            let facts = self.offer(state, &entry);
            self.observations.push(Observation::Offers { function, facts });
        }
        self.show(state, Promise::Call(function), |this, path| entry.read(&mut this.vars, path));
        self.note(state, Event::Call(function));
        self.forget(state, &result);
        state.pointers.remove(&result);
        let result = state.memory.under(&mut self.vars, &result);
        for sum in contract.ensures(!is_recursive) {
            let term = self.instantiate(&sum, &entry, &result);
            self.give(state, term);
        }
    }

    /// The bounds on the integers of some arguments and on their distances, where these say more than a type does.
    fn offer(&mut self, state: &State, arguments: &Tree) -> Condition {
        let bounded = self.bounded_parts(state);
        let found = self.integers(arguments, Path::new(), &state.known, &bounded);
        let integers = Vec::from_iter(found.into_iter().take(LENT_INTEGERS).map(Sum::atom));
        let paired = &integers[..integers.len().min(ARGUMENT_INTEGERS)];
        let distances = paired.iter().flat_map(|one| paired.iter().map(move |other| one - other));
        let mut facts = Vec::new();
        for direction in integers.iter().flat_map(|it| [-it, it.clone()]).chain(distances) {
            let term = direction.substitute(|path| arguments.read(&mut self.vars, path));
            let Some(least) = self.facts.lowest(&state.known, &term, Reach::Simplex) else { continue };
            let is_telling = match direction.parts.len() {
                0 => false,
                1 => least.value.abs() < Number::from(u64::MAX),
                _ => fits(least.value, 16),
            };
            if is_telling {
                facts.push(direction.offset(-least.value));
            }
        }
        facts
    }

    /// Weakens the contract until each path that returns keeps it, and ends those paths.
    fn finish(&mut self, exits: Vec<State>, contract: &mut Contract, is_patient: bool) {
        let entry = Tree::unknown(self.vars.symbol(0));
        let results: Vec<Tree> = exits.iter().map(|state| state.memory.under(&mut self.vars, &[0, 0])).collect();
        if let Some(first) = exits.first() {
            let directions = self.candidates(first, &results[0]);
            let mut strongest = |direction: &Sum| {
                let mut least = Number::MAX;
                for (state, result) in exits.iter().zip(&results) {
                    let term = self.instantiate(direction, &entry, result);
                    least = least.min(self.facts.lowest(&state.known, &term, Reach::Simplex)?.value);
                }
                Some(direction.clone().offset(-least)).filter(Sum::is_modest)
            };
            let mut weakened = |old: &Sum| match strongest(&old.direction())? {
                new if new.constant <= old.constant => Some(old.clone()),
                new => Some(new).filter(|_| is_patient),
            };
            let ensures: Condition = match &contract.ensures {
                Some(old) => old.iter().filter_map(&mut weakened).collect(),
                None => directions.iter().filter_map(&mut strongest).collect(),
            };
            let is_dropped = |it: &&Sum| it.parts.len() == 1 && ensures.iter().all(|fact| fact.parts != it.parts);
            contract.narrowed = directions.iter().filter(is_dropped).filter_map(strongest).collect();
            contract.ensures = Some(ensures);
        }
        for (mut state, result) in exits.into_iter().zip(results) {
            let terms: Vec<Term> =
                contract.ensures(true).iter().map(|sum| self.instantiate(sum, &entry, &result)).collect();
            let ensured = self.facts.prove_all(&state.known, &terms).expect("the bounds were found before");
            state.steps += 1;
            self.note(&mut state, Event::Finish(ensured));
        }
    }

    /// The directions in which a result is bounded. Each integer that was lent is also compared with its first value.
    fn candidates(&mut self, state: &State, result: &Tree) -> BTreeSet<Sum> {
        if !self.is_summarised {
            return BTreeSet::new();
        }
        let (bounded, entry) = (self.bounded_parts(state), Tree::unknown(self.vars.symbol(0)));
        let outputs = self.integers(result, path(&[1]), &state.known, &bounded);
        let arguments = self.integers(&entry, path(&[0]), &state.known, &bounded);
        let mut terms = Vec::new();
        for (index, output) in outputs.into_iter().enumerate().take(RESULT_INTEGERS + LENT_INTEGERS) {
            let mut others =
                Vec::from_iter(arguments.iter().take(ARGUMENT_INTEGERS).filter(|_| index < RESULT_INTEGERS).cloned());
            if let [_, param, ref parts @ ..] = output[..]
                && param != RESULT
            {
                others.push(joined(&[0, 0, param, CONTENT], parts));
            }
            let output = Sum::atom(output);
            terms.extend(others.into_iter().map(|other| &output - &Sum::atom(other)));
            terms.push(output);
        }
        terms.into_iter().flat_map(|term| [-&term, term]).collect()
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
