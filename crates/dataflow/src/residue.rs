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
use aplomb_ir::{AdtId, CheckId};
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

    pub(crate) fn unit(&self, graph: usize) -> &Unit {
        &self.numbered[graph]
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
        allowance.remember(inputs, || {
            let budget = Budget::new(allowance.effort.scale(SOLVE_WORK / 2), allowance.deadline);
            let guarantees = unit.graph.steps().filter(|(_, step)| matches!(step, Step::Guarantee(_)));
            let goals: BTreeSet<StepId> = guarantees.map(|(id, _)| id).chain(goals).collect();
            (find_seeds(&unit.graph, &self.contracts, &goals, &budget), budget.spent())
        })
    }

    pub fn structs_with_invariants(&self) -> BTreeSet<AdtId> {
        let of_struct = |contract| if let Contract::Invariant(adt) = contract { Some(adt) } else { None };
        self.contracts.inferred().into_iter().filter_map(of_struct).collect()
    }
}

impl Seeds {
    /// What holds in the loops of a graph with prophecies that lead to `goals`, and of its structs by `residue`.
    pub fn of(graph: &Graph, goals: &BTreeSet<StepId>, residue: Option<&Residue>, allowance: &Allowance) -> Seeds {
        let budget = Budget::new(allowance.effort.scale(SOLVE_WORK / 20), allowance.deadline);
        let has_loop = (0..graph.nodes.len()).any(|node| graph.loop_end(node).is_some());
        let (no_contracts, no_goals) = (Contracts::default(), BTreeSet::new());
        let contracts = residue.map_or(&no_contracts, |residue| &residue.contracts);
        find_seeds(graph, contracts, if has_loop { goals } else { &no_goals }, &budget)
    }
}

fn find_seeds(graph: &Graph, contracts: &Contracts, goals: &BTreeSet<StepId>, budget: &Budget) -> Seeds {
    let (mut copy, mut seeds) = (graph.clone(), Seeds::default());
    for (id, step) in graph.steps() {
        if let Step::Rely(instance) = step
            && let Some(description) = contracts.description(instance.contract)
        {
            let clauses = contracts.relied_clauses(instance, &mut copy.terms);
            let rows = clauses.into_iter().zip(description.values().unwrap_or_default());
            let seed = |(clause, &values): (Option<crate::contracts::Clause>, &Scalar)| {
                clause.map(|it| Seed { guard: it.guard, sum: copy.terms.linear(it.term), values })
            };
            let absurd = description.values().is_none().then(Seed::absurd);
            seeds.at_steps.insert(id, rows.filter_map(seed).chain(absurd).collect());
        }
    }
    if goals.is_empty() {
        return seeds;
    }
    let solve =
        || facts_at_joins(&mut copy, contracts, goals, budget).map_err(|_| Reason::exhausted("", budget.deadline));
    for (node, facts) in guarded("", solve).unwrap_or_default() {
        seeds.at_nodes.insert(node, seeds_of(&facts, &copy, graph.terms.atoms.len()));
    }
    seeds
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
