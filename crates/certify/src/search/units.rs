//! Summarises every root and every function that is called apart, until the promises between them are all kept.
//!
//! Such a function is a *unit*. One that is stale is explored, callees first. That makes others stale: its callers, if its
//! contract has changed, and all who rely on a promise of which it fell short, since that is then weakened. Promises only get
//! weaker, so this settles. Then each private function that can still fail is given, as its precondition, what all its
//! callers offer, and it settles again.

use super::flow::ControlFlow;
use super::promises::{Observation, Promise, Promises};
use super::summaries::{Explored, explore};
use super::{Halt, MOST_WORK};
use crate::certificate::{Certificate, Instruction, Position, Summary};
use crate::export::{Exporter, body_of, entry_of, function_of};
use crate::language::{Condition, Failure, Program, Statement, Sum};
use crate::plan::{Calls, Plan};
use aplomb_dataflow::Budget;
use aplomb_ir::{CheckId, Deadline, FunctionId};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// How often preconditions are sought. A function's own may improve what it offers to its callees.
const PRECONDITION_PASSES: usize = 2;
/// The most work for one unit, over all the times that it is explored.
const MOST_WORK_IN_ALL: usize = 4 * MOST_WORK;

/// What the search knows of a program before it runs it.
pub struct Overview<'s> {
    pub program: Program,
    calls: &'s Calls,
    wanted: &'s BTreeSet<CheckId>,
    called_apart: BTreeSet<usize>,
    flows: Vec<OnceLock<ControlFlow>>,
}

impl Overview<'_> {
    pub fn flow(&self, function: usize) -> &ControlFlow {
        self.flows[function].get_or_init(|| ControlFlow::new(&self.program.functions[function]))
    }

    pub fn live_before(&self, Position { function, block, statement }: Position) -> BTreeSet<u32> {
        self.flow(function).live_before(&self.program.functions[function], block, statement)
    }

    pub fn size(&self, function: usize) -> usize {
        self.calls.sizes[function_of(function)]
    }

    pub fn is_called_apart(&self, function: usize) -> bool {
        self.called_apart.contains(&function)
    }

    /// Whether it would be a gain to rule the failure out.
    pub fn matters(&self, failure: Failure) -> bool {
        failure.check().is_none_or(|check| self.wanted.contains(&check))
    }

    /// Whether two entries may call each other.
    pub fn are_in_recursion(&self, one: usize, other: usize) -> bool {
        let cycle = |entry| self.calls.recursive.get(&function_of(entry));
        cycle(one).is_some() && cycle(one) == cycle(other)
    }

    /// A level for each entry. It calls only those of lower levels, and those that may call it.
    fn levels(&self) -> BTreeMap<usize, usize> {
        let mut levels: BTreeMap<FunctionId, usize> = BTreeMap::new();
        for members in &self.calls.components {
            let bodies = members.iter().flat_map(|&member| &self.program.functions[body_of(member)]);
            let after = |callee| Some(levels.get(&function_of(callee))? + usize::from(self.is_called_apart(callee)));
            let level = bodies.flat_map(|block| block.callees()).filter_map(after).max().unwrap_or(0);
            levels.extend(members.iter().map(|&member| (member, level)));
        }
        let entries = levels.into_iter().map(|(function, level)| (entry_of(function), level));
        entries.filter(|&(entry, _)| !self.program.functions[entry].is_empty()).collect()
    }
}

#[derive(Default)]
struct Unit {
    level: usize,
    explored: Option<Explored>,
    relies: BTreeSet<Promise>,
    /// How often it has been explored since its contract was last started anew.
    rounds: usize,
    work: usize,
}

impl Unit {
    fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.explored.iter().flat_map(|explored| &explored.observations)
    }
}

struct Search<'s> {
    exporter: &'s Exporter<'s>,
    plan: &'s mut Plan,
    overview: Overview<'s>,
    promises: Promises,
    units: BTreeMap<usize, Unit>,
    stale: BTreeSet<usize>,
    /// Those who rely on these are not yet marked as stale.
    changed: BTreeSet<Promise>,
    /// What each precondition was before it was weakened.
    offered: BTreeMap<usize, Condition>,
    deadline: Deadline,
}

/// A program, and a certificate that claims those of the `wanted` checks that it can. `pools` has a first guess for each
/// of the plan's. A function that is too much for the search is added to the plan's outlined ones.
pub fn search(
    exporter: &Exporter,
    (plan, calls): (&mut Plan, &Calls),
    wanted: &BTreeSet<CheckId>,
    pools: Vec<Condition>,
    deadline: Deadline,
) -> (Program, Certificate) {
    let program = exporter.export(plan, &exporter.program.roots);
    let statements = program.functions.iter().flatten().flat_map(|block| &block.statements);
    let called_apart =
        statements.filter_map(|it| if let Statement::CallApart { function, .. } = it { Some(*function) } else { None });
    let (called_apart, flows) = (called_apart.collect(), program.functions.iter().map(|_| OnceLock::new()).collect());
    let overview = Overview { program, calls, wanted, called_apart, flows };
    let units =
        BTreeMap::from_iter(overview.levels().into_iter().map(|(it, level)| (it, Unit { level, ..Unit::default() })));
    let (stale, mut promises) = (units.keys().copied().collect(), Promises::default());
    for (pool, facts) in pools.into_iter().enumerate() {
        promises.demand(Promise::Pool(pool), facts);
    }
    let (changed, offered) = Default::default();
    let mut search = Search { exporter, plan, overview, promises, units, stale, changed, offered, deadline };
    search.settle();
    for _ in 0..PRECONDITION_PASSES {
        search.demand_what_is_offered();
        search.settle();
    }
    search.conclude()
}

impl Search<'_> {
    fn name(&self, entry: usize) -> &str {
        &self.exporter.program.functions[function_of(entry)].name
    }

    fn settle(&mut self) {
        while let Some(level) = self.stale.iter().map(|entry| self.units[entry].level).min() {
            let wave = Vec::from_iter(self.stale.extract_if(.., |entry| self.units[entry].level == level));
            let outcomes: Vec<_> = wave.par_iter().with_max_len(1).map(|&it| self.explore(it, self.deadline)).collect();
            for (&entry, (outcome, work)) in wave.iter().zip(outcomes) {
                tracing::debug!(name = self.name(entry), work, halt = ?outcome.as_ref().err(), "explored");
                let explored = outcome.unwrap_or_else(|_| self.outline(entry));
                self.keep(entry, explored, work);
            }
            self.weaken_promises(&wave);
        }
    }

    /// Also gives the work that it took.
    fn explore(&self, entry: usize, deadline: Deadline) -> (Result<Explored, Halt>, usize) {
        let unit = &self.units[&entry];
        let is_outlined = self.plan.outlined.contains(&function_of(entry));
        let budget = match is_outlined {
            true => Budget::new(usize::MAX, Deadline::NEVER),
            false => Budget::new(MOST_WORK.min(MOST_WORK_IN_ALL.saturating_sub(unit.work)), deadline),
        };
        (explore(&self.overview, &self.promises, &budget, entry, unit.rounds), budget.spent())
    }

    fn outline(&mut self, entry: usize) -> Explored {
        self.plan.outlined.insert(function_of(entry));
        self.overview.program.functions[entry] = self.exporter.function(self.plan, entry);
        self.overview.flows[entry] = OnceLock::new();
        self.explore(entry, Deadline::NEVER).0.expect("an outline has no loop, and no budget")
    }

    fn keep(&mut self, entry: usize, explored: Explored, work: usize) {
        let old = self.promises.contracts.insert(entry, explored.contract.clone());
        let is_changed = old.unwrap_or_default() != explored.contract;
        let relied = |observation: &Observation| {
            if let Observation::Relies(promise) = observation { Some(*promise) } else { None }
        };
        let unit = self.units.entry(entry).or_default();
        unit.relies = explored.observations.iter().filter_map(relied).collect();
        (unit.explored, unit.rounds, unit.work) = (Some(explored), unit.rounds + 1, unit.work + work);
        if is_changed {
            self.changed.insert(Promise::Call(entry));
        }
    }

    /// Weakens each fact of which the units fell short, once, and marks as stale all who rely on what has changed.
    fn weaken_promises(&mut self, wave: &[usize]) {
        let mut weakest: BTreeMap<(Promise, &Sum), Option<&Sum>> = BTreeMap::new();
        for (entry, observation) in
            wave.iter().flat_map(|&entry| self.units[&entry].observations().map(move |it| (entry, it)))
        {
            if let Observation::FallsShort { promise, direction, weaker } = observation {
                tracing::debug!(name = self.name(entry), ?promise, ?direction, ?weaker, "falls short");
                let known = weakest.entry((*promise, direction)).or_insert(weaker.as_deref());
                *known = known.zip(weaker.as_deref()).map(|(one, other)| one.max(other));
            }
        }
        let no_thresholds = BTreeSet::new();
        for ((promise, direction), weaker) in weakest {
            let mut thresholds = &no_thresholds;
            if let Promise::Call(callee) = promise {
                thresholds = self.units[&callee].explored.as_ref().map_or(thresholds, |it| &it.thresholds);
                self.stale.insert(callee);
            }
            self.promises.weaken(promise, direction, weaker.cloned(), thresholds);
            self.changed.insert(promise);
        }
        let changed = std::mem::take(&mut self.changed);
        self.stale.extend(self.units.iter().filter(|(_, unit)| !unit.relies.is_disjoint(&changed)).map(|it| *it.0));
    }

    /// The units that the roots call on some path.
    fn used(&self) -> BTreeSet<usize> {
        let (mut used, mut pending) = (BTreeSet::new(), self.overview.program.roots.clone());
        while let Some(entry) = pending.pop() {
            if used.insert(entry) {
                let callee = |promise: &Promise| if let Promise::Call(callee) = promise { Some(*callee) } else { None };
                pending.extend(self.units[&entry].relies.iter().filter_map(callee));
            }
        }
        used
    }

    fn demand_what_is_offered(&mut self) {
        let mut offers: BTreeMap<usize, Condition> = BTreeMap::new();
        for observation in self.used().iter().flat_map(|entry| self.units[entry].observations()) {
            if let Observation::Offers { function, facts } = observation {
                let common = offers.entry(*function).or_insert_with(|| facts.clone());
                let weaker =
                    |old: &Sum| facts.iter().find(|new| new.parts == old.parts).map(|new| old.max(new).clone());
                *common = common.iter().filter_map(weaker).collect();
            }
        }
        for (entry, facts) in offers {
            // That an integer is not negative is mostly what its type says.
            let is_telling = facts.iter().any(|it| it.constant != 0 || it.parts.len() > 1 || it.parts[0].1 < 0);
            if !is_telling
                || self.offered.get(&entry) == Some(&facts)
                || self.plan.outlined.contains(&function_of(entry))
            {
                continue;
            }
            self.offered.insert(entry, facts.clone());
            self.promises.demand(Promise::Call(entry), facts);
            for (&other, unit) in &mut self.units {
                // A recursion only ever weakens its contracts, so it has to start anew.
                if other == entry || self.overview.are_in_recursion(entry, other) {
                    self.promises.contracts.remove(&other);
                    unit.rounds = 0;
                    self.changed.insert(Promise::Call(other));
                    self.stale.insert(other);
                }
            }
        }
    }

    fn conclude(mut self) -> (Program, Certificate) {
        let used = self.used();
        let mut claims: BTreeSet<Failure> = self.overview.wanted.iter().map(|&check| check.into()).collect();
        for observation in used.iter().flat_map(|entry| self.units[entry].observations()) {
            if let Observation::Fails(failure) = observation {
                claims.remove(failure);
            }
        }
        let summaries = used.iter().filter_map(|entry| Some(self.units.remove(entry)?.explored?.summary));
        let summaries = numbered(summaries.collect());
        let pools = (0..self.plan.pools.len()).map(|pool| self.promises.demanded(Promise::Pool(pool))).collect();
        self.overview.program.drop_unreached();
        (self.overview.program, Certificate { claims, summaries, pools })
    }
}

/// Lets each call name a summary by its position.
fn numbered(mut summaries: Vec<Summary>) -> Vec<Summary> {
    let positions: BTreeMap<usize, usize> = summaries.iter().map(|summary| summary.function).zip(0..).collect();
    for Summary { script, invariants, .. } in &mut summaries {
        for instruction in script.iter_mut().chain(invariants.iter_mut().flat_map(|invariant| &mut invariant.script)) {
            if let Instruction::Call { summary } = instruction {
                *summary = positions[summary];
            }
        }
    }
    summaries
}
