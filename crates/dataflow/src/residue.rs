//! What dataflow leaves open, with all that it found on the way, for a solver to take further.

use crate::Reason;
use crate::budget::Budget;
use crate::contracts::Contracts;
use crate::framework::{Bounded, Lattice};
use crate::graph::{Contract, Graph, Step, StepId};
use crate::numeric::{Number, Scalar};
use crate::solve::facts_at_joins;
use crate::symbolic::{Atom, Facts, Linear, Term};
use crate::unit::{Cause, SOLVE_WORK, Unit, guarded};
use crate::units::Units;
use aplomb_ir::CheckId;
use aplomb_work::Allowance;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A [`Step::Check`], by its graph's number.
pub type Goal = (usize, StepId);

pub struct Residue {
    pub(crate) units: Units,
    pub(crate) contracts: Contracts,
    numbered: Vec<Arc<Unit>>,
    unknowable: BTreeSet<Contract>,
    /// For the open checks that fail only at [`Step::Check`]s.
    goals: BTreeMap<CheckId, Vec<Goal>>,
}

/// Where `guard` is true, `sum` has one of the `values`.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Seed {
    pub guard: Term,
    #[serde(with = "Sum")]
    pub sum: Linear,
    pub values: Scalar,
}

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Linear")]
struct Sum {
    parts: aplomb_numeric::Parts<Atom, i64>,
    #[serde(with = "aplomb_numeric::words")]
    constant: Number,
}

/// What dataflow proved about one graph.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Seeds {
    /// At the start of some nodes.
    pub at_nodes: BTreeMap<usize, Vec<Seed>>,
    /// At the steps that rely on a contract.
    pub at_steps: BTreeMap<StepId, Vec<Seed>>,
}

impl Seed {
    fn absurd() -> Seed {
        Seed { guard: Term::ONE, sum: Linear::default(), values: Scalar::bottom() }
    }
}

impl Residue {
    pub(crate) fn new(
        units: Units,
        contracts: Contracts,
        unknowable: BTreeSet<Contract>,
        causes: &BTreeMap<CheckId, Vec<Cause>>,
    ) -> Residue {
        let numbered = Vec::from_iter(units.built.values().cloned());
        let goal = |cause: &Cause| {
            let (number, step) = (numbered.binary_search_by_key(&cause.function, |it| it.function).ok()?, cause.step?);
            matches!(numbered[number].graph.step(step), Step::Check { .. }).then_some((number, step))
        };
        let all = |causes: &Vec<Cause>| causes.iter().map(goal).collect::<Option<Vec<Goal>>>();
        let goals = causes.iter().filter_map(|(&check, causes)| Some((check, all(causes)?))).collect();
        Residue { units, contracts, numbered, unknowable, goals }
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.numbered.iter().map(|unit| &unit.graph)
    }

    /// Whether every value that passes through the contract does so at a [`Step::Guarantee`] of these graphs.
    pub fn is_inferable(&self, contract: Contract) -> bool {
        !self.unknowable.contains(&contract)
    }

    /// The check holds if none of these steps can fail. `None` if it may fail in some other way.
    pub fn goals(&self, check: CheckId) -> Option<Vec<Goal>> {
        self.goals.get(&check).cloned()
    }

    /// What holds on the way to a graph's goals and its guarantees, and the work that it takes to find.
    pub fn seeds(&self, graph: usize, allowance: &Allowance) -> (Seeds, usize) {
        let unit = &self.numbered[graph];
        let own = self.goals.values().flatten().filter(|goal| goal.0 == graph);
        let goals: BTreeSet<StepId> = own.map(|goal| goal.1).collect();
        let inputs = ("seeds", unit.key_under(&self.contracts), goals.clone());
        allowance.remember(inputs, || self.find_seeds(unit, goals, allowance))
    }

    fn find_seeds(&self, unit: &Unit, mut goals: BTreeSet<StepId>, allowance: &Allowance) -> (Seeds, usize) {
        let (mut copy, mut seeds) = (unit.graph.clone(), Seeds::default());
        for (id, step) in unit.graph.steps() {
            match step {
                Step::Guarantee(_) => {
                    goals.insert(id);
                }
                Step::Rely(instance) if let Some(description) = self.contracts.description(instance.contract) => {
                    let clauses = self.contracts.relied_clauses(instance, &mut copy.terms);
                    let rows = clauses.into_iter().zip(description.values().unwrap_or_default());
                    let seed = |(clause, &values): (Option<crate::contracts::Clause>, &Scalar)| {
                        clause.map(|it| Seed { guard: it.guard, sum: copy.terms.linear(it.term), values })
                    };
                    let absurd = description.values().is_none().then(Seed::absurd);
                    seeds.at_steps.insert(id, rows.filter_map(seed).chain(absurd).collect());
                }
                _ => {}
            }
        }
        let budget = Budget::new(allowance.effort.scale(SOLVE_WORK / 2), allowance.deadline);
        let solve = || {
            facts_at_joins(&mut copy, &self.contracts, &goals, &budget)
                .map_err(|_| Reason::exhausted("", allowance.deadline))
        };
        for (node, facts) in guarded("", solve).unwrap_or_default() {
            seeds.at_nodes.insert(node, seeds_of(&facts, &copy, unit.graph.terms.atoms.len()));
        }
        (seeds, budget.spent())
    }
}

/// Leaves out the facts about atoms that only the copy of the graph has.
fn seeds_of(facts: &Facts, copy: &Graph, atoms: usize) -> Vec<Seed> {
    if facts.is_bottom() {
        return vec![Seed::absurd()];
    }
    let known = facts.iter().filter(|(_, values)| !values.is_top());
    let seeds = known.map(|(form, &values)| Seed { guard: Term::ONE, sum: copy.terms.form_linear(form), values });
    seeds.filter(|seed| seed.sum.atoms().all(|atom| atom.index() < atoms)).collect()
}
