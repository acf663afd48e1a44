//! What dataflow leaves open, with all that it found on the way, for a solver to take further.

use crate::Reason;
use crate::budget::Budget;
use crate::contracts::Contracts;
use crate::framework::{Bounded, Lattice};
use crate::graph::{Contract, Graph, Step, StepId};
use crate::numeric::Scalar;
use crate::solve::facts_at_joins;
use crate::symbolic::{Facts, Linear, Term};
use crate::unit::{SOLVE_WORK, Unit, guarded};
use aplomb_ir::{CheckId, CheckKind, Deadline, FunctionId, SiteId};
use std::collections::{BTreeMap, BTreeSet};

/// A [`Step::Check`], by its graph's number.
pub type Goal = (usize, StepId);

pub struct Residue {
    units: Vec<Unit>,
    contracts: Contracts,
    unknowable: BTreeSet<Contract>,
    /// The open checks that no function without a graph may reach.
    retriable: BTreeSet<CheckId>,
}

/// Where `guard` is true, `sum` has one of the `values`.
pub struct Seed {
    pub guard: Term,
    pub sum: Linear,
    pub values: Scalar,
}

/// What dataflow proved about one graph.
#[derive(Default)]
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
        units: Vec<Unit>,
        contracts: Contracts,
        unknowable: BTreeSet<Contract>,
        retriable: BTreeSet<CheckId>,
    ) -> Residue {
        Residue { units: if retriable.is_empty() { Vec::new() } else { units }, contracts, unknowable, retriable }
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.units.iter().map(|unit| &unit.graph)
    }

    /// Whether every value that passes through the contract does so at a [`Step::Guarantee`] of these graphs.
    pub fn is_inferable(&self, contract: Contract) -> bool {
        !self.unknowable.contains(&contract)
    }

    /// The check holds if none of these steps can fail. `None` if it may fail in some other way.
    pub fn goals(&self, check: CheckId) -> Option<Vec<Goal>> {
        self.retriable.contains(&check).then_some(())?;
        let (mut goals, mut callees) = (Vec::new(), Vec::new());
        for unit in 0..self.units.len() {
            self.add_goals(unit, Some(check.site), check.kind, &mut goals, &mut callees)?;
        }
        let mut seen = BTreeSet::new();
        while let Some(callee) = callees.pop() {
            if seen.insert(callee) {
                let unit = self.units.iter().position(|unit| unit.function == callee)?;
                self.add_goals(unit, None, check.kind, &mut goals, &mut callees)?;
            }
        }
        // The check is open, so some step must be to blame.
        (!goals.is_empty()).then_some(goals)
    }

    /// The open steps of one graph that are charged to `site`, or without one, passed up.
    fn add_goals(
        &self,
        unit: usize,
        site: Option<SiteId>,
        kind: CheckKind,
        goals: &mut Vec<Goal>,
        callees: &mut Vec<FunctionId>,
    ) -> Option<()> {
        for &id in self.units[unit].open.keys() {
            match *self.units[unit].step(id) {
                Step::Check { site: own, kind: of, .. } if (own, of) == (site, kind) => goals.push((unit, id)),
                Step::Unseen { site: own, .. } if (own, CheckKind::Call) == (site, kind) => return None,
                Step::Call { site: own, function } if own == site => callees.push(function),
                _ => {}
            }
        }
        Some(())
    }

    /// What holds on the way to a graph's open steps and its guarantees.
    pub fn seeds(&self, graph: usize, deadline: Deadline) -> Seeds {
        let unit = &self.units[graph];
        let (mut copy, mut seeds) = (unit.graph.clone(), Seeds::default());
        let mut goals: BTreeSet<StepId> = unit.open.keys().copied().collect();
        for (id, step) in unit.graph.steps() {
            match step {
                Step::Guarantee(_) => _ = goals.insert(id),
                Step::Rely(instance) if let Some(description) = self.contracts.description(instance.contract) => {
                    let clauses = self.contracts.clauses(instance, true, &mut copy.terms);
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
        let budget = Budget::new(SOLVE_WORK / 2, deadline);
        let solve = || {
            facts_at_joins(&mut copy, &self.contracts, &goals, &budget).map_err(|_| Reason::Timeout(deadline.limit()))
        };
        for (node, facts) in guarded("", solve).unwrap_or_default() {
            seeds.at_nodes.insert(node, seeds_of(&facts, &copy, unit.graph.terms.atoms.len()));
        }
        seeds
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
