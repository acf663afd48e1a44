//! Infers contracts: the invariants of structs and of shared memory, and what holds before and after the calls that are not inlined.
//!
//! Given invariants, one sweep up the call graph finds each postcondition from those of the callees, for any
//! arguments. One sweep down finds each precondition from the callers, and also what the units leave in structs. The
//! invariants start from "no such value exists", and are widened by that until the sweeps find nothing new. Then all
//! hold, by induction over the values that a run passes between units.
//!
//! ```text
//! fn new() -> Cursor { Cursor { at: 0 } }         round 1: nothing exists, so only `new` runs     at = 0
//! fn bump(&mut self) { self.at = next(self.at) }  round 2: `next` gives 0..=7 for any argument    at in 0..=7
//! fn next(at) -> usize { (at + 1) % 8 }           round 3: nothing new
//! ```
//!
//! A recursion is widened in the same way, within its level of a sweep. A unit is solved again only when a contract
//! that it mentions has changed, since its answers are remembered.

use crate::contracts::{Contracts, Description};
use crate::graph::{Contract, Step};
use crate::summary::Scope;
use crate::survey::Survey;
use crate::unit::{Observation, Unit};
use crate::units::Units;
use aplomb_ir::{FunctionId, Program};
use aplomb_work::Allowance;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// A contract that still changes after this many rounds is abandoned.
const MAX_ROUNDS: usize = 24;
/// A contract is widened only from its third change on, and without thresholds from its seventh.
const JOINS: usize = 2;
const THRESHOLD_ROUNDS: usize = 6;
/// The invariants settle among the graphs with at most so many nodes before larger ones join in, since most of
/// what grows does so in constructors and small methods.
const SIZES: [usize; 3] = [40, 400, usize::MAX];

struct Inference<'a> {
    program: &'a Program,
    levels: Vec<Vec<&'a Unit>>,
    contracts: Contracts,
    /// The most nodes of a graph that takes part.
    size: usize,
    /// The units that could not be solved once, and so may pass on anything.
    unsolved: BTreeSet<FunctionId>,
    /// The postconditions that are not worth finding anew in each round.
    postponed: BTreeSet<Contract>,
    allowance: &'a Allowance,
}

/// Contracts that hold, for the units with open checks. Nothing is inferred about the `unknowable` ones.
pub fn infer(survey: &Survey, units: &Units, unknowable: &BTreeSet<Contract>, allowance: &Allowance) -> Contracts {
    let graphs = Vec::from_iter(units.built.values().map(|unit| &unit.graph));
    let contracts = Contracts::new(&wanted(survey, units, unknowable), &graphs);
    let invariants = Vec::from_iter(contracts.wanted().filter(|it| it.is_invariant()));
    let (program, levels, unsolved) = (survey.program, units.levels(), BTreeSet::new());
    let mut inference =
        Inference { program, levels, contracts, size: usize::MAX, unsolved, postponed: BTreeSet::new(), allowance };

    let is_late = |it: &Contract| matches!(*it, Contract::Postcondition(function) if survey.is_formatting(function));
    inference.postponed = inference.contracts.wanted().filter(is_late).collect();

    let mut ascent = Ascent::start(&mut inference.contracts, invariants.clone());
    for size in SIZES.into_iter().filter(|&size| size == usize::MAX || !invariants.is_empty()) {
        inference.size = size;
        ascent.renew(size == usize::MAX);
        loop {
            let preconditions = inference.contracts.wanted().filter(|it| matches!(it, Contract::Precondition(_)));
            Vec::from_iter(preconditions).into_iter().for_each(|contract| inference.contracts.suspend(contract));
            inference.sweep_up();
            let observed = inference.sweep_down();
            tracing::debug!(size, round = ascent.round, "swept");
            if ascent.step(&mut inference.contracts, &observed).is_empty() {
                break;
            }
        }
    }
    // The preconditions hold, and make the postconditions sharper.
    inference.postponed.clear();
    inference.sweep_up();
    inference.contracts
}

impl Inference<'_> {
    fn sweep_up(&mut self) {
        for mut level in self.levels.clone() {
            let is_due = |contract| self.contracts.is_wanted(contract) && !self.postponed.contains(&contract);
            level.retain(|unit| is_due(Contract::Postcondition(unit.function)));
            let targets = level.iter().map(|unit| Contract::Postcondition(unit.function)).collect();
            self.settle(&level, targets, &mut Observation::new());
        }
    }

    /// Gives all that the units pass on.
    fn sweep_down(&mut self) -> Observation {
        let mut observed = Observation::new();
        for mut level in self.levels.clone().into_iter().rev() {
            let is_asked = |it| self.contracts.is_wanted(it) && !matches!(it, Contract::Postcondition(_));
            let targets = level.iter().map(|unit| Contract::Precondition(unit.function)).collect();
            level.retain(|unit| unit.graph.guaranteed().any(|it| is_asked(it.contract)));
            self.settle(&level, targets, &mut observed);
        }
        observed
    }

    /// Believes of each of `targets` what has been `observed` so far and what `units` add, and adds that.
    fn settle(&mut self, units: &[&Unit], targets: Vec<Contract>, observed: &mut Observation) {
        let earlier: Observation = targets.iter().filter_map(|&it| Some((it, observed.get(&it)?.clone()))).collect();
        let mut ascent = Ascent::start(&mut self.contracts, targets);
        earlier.iter().for_each(|(&contract, description)| self.contracts.believe(contract, description.clone()));
        let mut each: Vec<Option<Observation>> = vec![None; units.len()];
        loop {
            self.observe(units, &mut each);
            let mut total = earlier.clone();
            each.iter().flatten().for_each(|observation| add(&mut total, observation));
            let changed = ascent.step(&mut self.contracts, &total);
            if changed.is_empty() {
                return add(observed, &total);
            }
            for (unit, observation) in units.iter().zip(&mut each) {
                if changed.iter().any(|&contract| unit.relies_on(contract)) {
                    *observation = None;
                }
            }
        }
    }

    /// Fills in the missing ones of `each`.
    fn observe(&mut self, units: &[&Unit], each: &mut [Option<Observation>]) {
        let missing = units.iter().zip(each.iter_mut()).filter(|(_, observation)| observation.is_none());
        missing.par_bridge().for_each(|(unit, observation)| {
            if unit.graph.nodes.len() > self.size {
                *observation = Some(Observation::new());
            } else if !self.unsolved.contains(&unit.function) {
                *observation = unit.observe(self.program, &self.contracts, self.allowance);
            }
        });
        for (unit, observation) in units.iter().zip(each).filter(|(_, observation)| observation.is_none()) {
            self.unsolved.insert(unit.function);
            let wanted = unit.graph.guaranteed().map(|it| it.contract).filter(|&it| self.contracts.is_wanted(it));
            *observation = Some(wanted.map(|contract| (contract, self.contracts.top(contract))).collect());
        }
    }
}

fn add(total: &mut Observation, more: &Observation) {
    for (&contract, description) in more {
        let known = total.entry(contract).or_insert_with(Description::bottom);
        *known = known.join(description);
    }
}

/// The search for beliefs about some contracts that cover all that is observed under them.
struct Ascent {
    /// Each with how often it has changed.
    targets: BTreeMap<Contract, usize>,
    round: usize,
    /// Whether all the units take part.
    is_final: bool,
    is_narrowed: bool,
}

impl Ascent {
    fn start(contracts: &mut Contracts, targets: Vec<Contract>) -> Ascent {
        targets.iter().for_each(|&contract| contracts.believe(contract, Description::bottom()));
        let targets = targets.into_iter().map(|contract| (contract, 0)).collect();
        Ascent { targets, round: 0, is_final: true, is_narrowed: false }
    }

    /// For when more units join in.
    fn renew(&mut self, is_final: bool) {
        self.targets.values_mut().for_each(|changes| *changes = (JOINS - 1).min(*changes));
        (self.round, self.is_final, self.is_narrowed) = (0, is_final, false);
    }

    /// Gives the beliefs that `observed` has changed. With none, they cover it.
    fn step(&mut self, contracts: &mut Contracts, observed: &Observation) -> Vec<Contract> {
        self.targets.retain(|&contract, _| contracts.is_wanted(contract));
        self.round += 1;
        let nothing = Description::bottom();
        let observed = |contract| observed.get(&contract).unwrap_or(&nothing);
        let mut changes = Vec::new();
        for (&contract, count) in &mut self.targets {
            let (old, new) = (contracts.description(contract).expect("a target is believed"), observed(contract));
            if !new.leq(old) {
                let wider = match *count {
                    _ if self.round > MAX_ROUNDS => contracts.top(contract),
                    ..JOINS => old.join(new),
                    _ => contracts.widened(contract, old, new, *count < THRESHOLD_ROUNDS),
                };
                changes.push((contract, wider));
                *count += 1;
            }
        }
        if changes.is_empty() && self.is_final {
            // That no struct of a kind is ever made would prove all its methods, which is too much to rest on that.
            let is_unmade = |it: &Contract| it.is_invariant() && observed(*it).values().is_none();
            changes.extend(self.targets.keys().copied().filter(is_unmade).map(|it| (it, contracts.top(it))));
        }
        if changes.is_empty() && !std::mem::replace(&mut self.is_narrowed, true) {
            let is_loose = |it: &Contract| contracts.description(*it) != Some(observed(*it));
            changes.extend(self.targets.keys().copied().filter(is_loose).map(|it| (it, observed(it).clone())));
        }
        let changed = changes.iter().map(|(contract, _)| *contract).collect();
        changes.into_iter().for_each(|(contract, description)| contracts.believe(contract, description));
        changed
    }
}

/// The contracts that the open checks rest on, directly or through the units that guarantee them.
fn wanted(survey: &Survey, units: &Units, unknowable: &BTreeSet<Contract>) -> BTreeSet<Contract> {
    let scope = Scope::of_checks(survey.checks);
    let mut guarantors: BTreeMap<Contract, Vec<&Unit>> = BTreeMap::new();
    // Each unit that matters, and whether its precondition does.
    let mut pending = Vec::new();
    for unit in units.built.values() {
        for contract in BTreeSet::from_iter(unit.graph.guaranteed().map(|it| it.contract)) {
            guarantors.entry(contract).or_default().push(unit);
        }
        let is_open = |(id, step): (_, &Step)| matches!(step, Step::Check { .. }) && scope.failure(unit, id).is_some();
        if unit.open_steps().any(is_open) {
            pending.push((&**unit, true));
        }
    }
    let mut wanted = BTreeSet::new();
    while let Some((unit, needs_context)) = pending.pop() {
        for &contract in unit.contracts.keys().filter(|&&it| unit.relies_on(it) && !unknowable.contains(&it)) {
            let is_worthwhile = match contract {
                Contract::Precondition(function) => needs_context && !survey.is_formatting(function),
                _ => true,
            };
            if is_worthwhile && wanted.insert(contract) {
                // Just for its result, a function without checks (formatting, mostly) is not worth a precondition.
                let needs_context = |unit: &Unit| {
                    survey.effects[unit.function].has_own_checks || !matches!(contract, Contract::Postcondition(_))
                };
                pending.extend(guarantors.get(&contract).into_iter().flatten().map(|&it| (it, needs_context(it))));
            }
        }
    }
    wanted
}
