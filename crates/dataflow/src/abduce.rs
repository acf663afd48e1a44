//! For people: the one fact about a struct on which several open checks rest. It proves nothing.
//!
//! Each comparison of a struct's fields that such a check makes is a guess at its invariant. A guess is supposed, and the
//! checks are tried again. The best one settles most, among those that the struct's constructors make true.
//!
//! ```text
//! self.entries.len() - self.len      guesses `self.len <= self.entries.len()`, and its opposite
//! self.capacity() - self.len         is settled by the first, too
//! self.len -= 1                      guesses `self.len >= 1`, which `new` makes false
//! ```

use crate::contracts::{Combination, Contracts};
use crate::framework::Lattice;
use crate::graph::{Contract, Graph, Selector, Step, StepId};
use crate::invariants::{comparisons, field_name};
use crate::numeric::Interval;
use crate::residue::{self, Residue};
use crate::solve::Goal;
use crate::symbolic::Depth;
use aplomb_ir::{AdtId, CheckId, Program};
use aplomb_work::Allowance;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// For each struct.
const MOST_GUESSES: usize = 8;
const MOST_WORK: usize = 3_000_000;

/// If every value of the struct `of` met `condition`, dataflow would prove the check.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Premise {
    pub of: String,
    /// As Rust, in terms of `self`.
    pub condition: String,
}

type Guess = (Combination, Interval);
type Open = BTreeMap<CheckId, Vec<residue::Goal>>;

struct Abduction<'a> {
    program: &'a Program,
    residue: &'a Residue,
    allowance: &'a Allowance,
    work: usize,
}

/// For some of `checks`, a premise that another shares.
pub fn premises(
    program: &Program,
    residue: &Residue,
    checks: &BTreeSet<CheckId>,
    allowance: &Allowance,
) -> BTreeMap<CheckId, Premise> {
    let mut by_struct = BTreeMap::<AdtId, Open>::new();
    for (check, goals) in checks.iter().filter_map(|&check| Some((check, residue.goals(check)?))) {
        for &contract in goals.first().into_iter().flat_map(|goal| residue.unit(goal.0).contracts.keys()) {
            if let Contract::Invariant(adt) = contract
                && goals.iter().all(|goal| residue.unit(goal.0).relies_on(contract))
            {
                by_struct.entry(adt).or_default().insert(check, goals.clone());
            }
        }
    }
    let (mut abduction, mut found) = (Abduction { program, residue, allowance, work: 0 }, BTreeMap::new());
    for (adt, open) in by_struct.into_iter().filter(|(_, open)| open.len() > 1) {
        let mut settled = abduction.try_guesses(adt, &open);
        // The first that settles the most goes first.
        settled.sort_by_key(|(_, checks)| std::cmp::Reverse(checks.len()));
        for (premise, mut checks) in settled {
            checks.retain(|check| !found.contains_key(check));
            if checks.len() > 1 {
                found.extend(checks.into_iter().map(|check| (check, premise.clone())));
            }
        }
    }
    found
}

impl Abduction<'_> {
    /// Each guess that settles a check which makes it, with all that it settles.
    fn try_guesses(&mut self, adt: AdtId, open: &Open) -> Vec<(Premise, BTreeSet<CheckId>)> {
        let contract = Contract::Invariant(adt);
        let mut makers = IndexMap::<Guess, BTreeSet<CheckId>>::new();
        for (&check, goals) in open {
            for guess in
                goals.iter().flat_map(|&(graph, step)| guesses(&self.residue.unit(graph).graph, contract, step))
            {
                makers.entry(guess).or_default().insert(check);
            }
        }
        makers.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let mut results = Vec::new();
        for (guess, makers) in makers {
            if results.len() == MOST_GUESSES || self.work > self.allowance.effort.scale(MOST_WORK) {
                break;
            }
            let contracts = self.residue.contracts.supposing(contract, &guess.0, guess.1);
            let name = |path: &[Selector]| field_name(self.program, adt, path);
            let Some([condition]) =
                comparisons(&guess.0, &guess.1, &Interval::ALL, name).and_then(|it| <[String; 1]>::try_from(it).ok())
            else {
                continue;
            };
            let own = Open::from_iter(makers.iter().map(|check| (*check, open[check].clone())));
            if self.holds_at_first(contract, &contracts, guess.1) && !self.settled(&contracts, &own).is_empty() {
                let premise = Premise { of: self.program.adts[adt].name.clone(), condition };
                results.push((premise, self.settled(&contracts, open)));
            }
        }
        results
    }

    /// Whether no constructor surely breaks the guess, which is the last row of the contract.
    fn holds_at_first(&self, contract: Contract, contracts: &Contracts, bounds: Interval) -> bool {
        let mut constructors =
            self.residue.units.built.values().filter(|unit| unit.contracts.get(&contract) == Some(&false));
        constructors.all(|unit| {
            let observed = unit.observe(self.program, contracts, self.allowance);
            let made = observed.and_then(|it| Some(it.get(&contract)?.values()?.last()?.interval));
            made.is_none_or(|made| made.meet(&bounds) != Interval::EMPTY)
        })
    }

    fn settled(&mut self, contracts: &Contracts, open: &Open) -> BTreeSet<CheckId> {
        let mut by_graph = BTreeMap::<usize, BTreeSet<StepId>>::new();
        open.values().flatten().for_each(|&(graph, step)| _ = by_graph.entry(graph).or_default().insert(step));
        let mut closed = BTreeSet::new();
        for (graph, steps) in by_graph {
            if self.work > self.allowance.effort.scale(MOST_WORK) {
                break;
            }
            let goals = Vec::from_iter(
                steps.iter().enumerate().map(|(group, &step)| Goal { group: Some(group), ..Goal::plain(step) }),
            );
            let (doubts, work) =
                self.residue.unit(graph).prove(self.program, contracts, &goals, Depth::Relations, self.allowance);
            closed.extend(
                steps.into_iter().zip(doubts).filter(|(_, doubt)| doubt.is_none()).map(|(step, _)| (graph, step)),
            );
            self.work += work;
        }
        open.iter()
            .filter(|(_, goals)| goals.iter().all(|goal| closed.contains(goal)))
            .map(|(&check, _)| check)
            .collect()
    }
}

/// Both sides of each comparison of a struct's own integers that a check, or the branch to it, makes.
fn guesses(graph: &Graph, contract: Contract, step: StepId) -> Vec<Guess> {
    let Step::Check { condition, .. } = *graph.step(step) else { return Vec::new() };
    let guards = graph.nodes[step.0].incoming.iter().flat_map(|edge| &edge.guards);
    let tests = Vec::from_iter([&condition].into_iter().chain(guards).flat_map(|&it| graph.terms.tests(it)));
    let mut guesses = Vec::new();
    for instance in graph.relied().filter(|it| it.contract == contract) {
        let numbers =
            || instance.leaves.iter().filter(|it| it.is_plain() && it.path.last() != Some(&Selector::Discriminant));
        let path_of = |atom| Some(numbers().find(|it| graph.terms.as_atom(it.term) == Some(atom))?.path.clone());
        for &(form, interval) in &tests {
            let parts = graph.terms.forms[form].parts.iter().map(|&(atom, factor)| Some((path_of(atom)?, factor)));
            let Some(mut combination) = parts.collect::<Option<Combination>>() else { continue };
            combination.sort();
            let sign = combination[0].1.signum();
            combination.iter_mut().for_each(|part| part.1 *= sign);
            let (interval, range) = (interval.scaled(sign), graph.terms.forms[form].range.interval.scaled(sign));
            for cut in [interval.low(), interval.high() + 1]
                .into_iter()
                .filter(|&cut| range.low() < cut && cut <= range.high())
            {
                guesses.extend(
                    [Interval::at_least(cut), Interval::at_most(cut - 1)].map(|side| (combination.clone(), side)),
                );
            }
        }
    }
    guesses
}
