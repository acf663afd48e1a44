//! One function with all that is inlined into it: what is analysed at a time, and what a failure of ours costs.

use crate::Reason;
use crate::budget::Budget;
use crate::contracts::{Contracts, Description};
use crate::flatten::{self, Halt, Policies, Watches, flatten};
use crate::graph::{Contract, Graph, Step, StepId};
use crate::solve;
use crate::survey::Survey;
use crate::symbolic::Depth;
use aplomb_ir::{CheckId, Deadline, FunctionId, Program};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The most work for one solution of a graph.
pub const SOLVE_WORK: usize = 6_000_000;

pub struct Unit {
    pub function: FunctionId,
    pub graph: Graph,
    /// The checks that may fail and the calls that may be reached, each with why.
    pub open: BTreeMap<StepId, Reason>,
}

/// Turns a panic of ours into a reason.
pub fn guarded<T>(function: &str, work: impl FnOnce() -> Result<T, Reason>) -> Result<T, Reason> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Reason::Internal { function: function.to_owned(), fault: message.unwrap_or("a panic").to_owned() })
    })
}

impl Unit {
    pub fn new(
        survey: &Survey,
        policies: &Policies,
        function: FunctionId,
        summarised: bool,
        watches: &Watches,
        deadline: Deadline,
    ) -> Result<Unit, Reason> {
        let name = &survey.program.functions[function].name;
        let budget = Budget::new(flatten::MAX_WORK, deadline);
        let graph = guarded(name, || {
            flatten(survey, policies, function, summarised, watches, &budget).map_err(|halt| match halt {
                Halt::Budget => Reason::exhausted(name, deadline),
                Halt::Irreducible => Reason::Irreducible(name.clone()),
            })
        })?;
        tracing::debug!(name, work = budget.spent(), nodes = graph.nodes.len(), "flattened");
        tracing::trace!("the graph of {name}:\n{graph}");
        let goals = graph
            .steps()
            .filter(|(_, step)| matches!(step, Step::Check { .. } | Step::Unseen { .. } | Step::Call { .. }));
        Ok(Unit { function, open: goals.map(|(id, _)| (id, Reason::Timeout(deadline.limit()))).collect(), graph })
    }

    pub fn step(&self, (node, index): StepId) -> &Step {
        &self.graph.nodes[node].steps[index]
    }

    /// Whether a better analysis could be expected to close a step.
    pub fn has_open_checks(&self) -> bool {
        self.open.keys().any(|&id| matches!(self.step(id), Step::Check { .. }))
    }

    /// Closes the open steps that cannot fail if `contracts` hold. Those of the `lost` checks are left alone.
    pub fn prove(
        &mut self,
        program: &Program,
        contracts: &Contracts,
        depth: Depth,
        lost: &BTreeSet<CheckId>,
        deadline: Deadline,
    ) {
        let name = &program.functions[self.function].name;
        let is_goal = |id: &StepId| self.check(*id).is_none_or(|check| !lost.contains(&check));
        let goals: BTreeSet<StepId> = self.open.keys().copied().filter(is_goal).collect();
        let has_checks = goals.iter().any(|&id| matches!(self.step(id), Step::Check { .. }));
        if goals.is_empty() || (depth == Depth::Relations && !has_checks) {
            return;
        }
        let budget = Budget::new(SOLVE_WORK, deadline);
        let doubts = guarded(name, || {
            let doubts = solve::doubts(&mut self.graph, contracts, &goals, depth, &budget);
            doubts.map_err(|failure| Reason::of_failure(failure, name, deadline))
        });
        let left = doubts.as_ref().map(BTreeMap::len);
        tracing::debug!(name, ?depth, work = budget.spent(), goals = goals.len(), ?left, "solved");
        for id in goals {
            match doubts.as_ref().map(|doubts| doubts.get(&id)) {
                Ok(None) => self.open.remove(&id),
                Ok(Some(doubt)) => self.open.insert(id, Reason::of_doubt(doubt, program)),
                Err(reason) => self.open.insert(id, reason.clone()),
            };
        }
    }

    /// The check that a step is an instance of, if it has a site.
    pub fn check(&self, id: StepId) -> Option<CheckId> {
        if let Step::Check { kind, site, .. } = *self.step(id) { Some(CheckId { site: site?, kind }) } else { None }
    }

    /// What the unit passes through each of the inferred contracts, if they all hold. `None` if that is not known.
    pub fn observe(
        &mut self,
        program: &Program,
        contracts: &Contracts,
        deadline: Deadline,
    ) -> Option<BTreeMap<Contract, Description>> {
        let name = &program.functions[self.function].name;
        let is_goal = |step: &Step| matches!(step, Step::Guarantee(it) if contracts.description(it.contract).is_some());
        let goals: BTreeSet<StepId> = self.graph.steps().filter(|(_, step)| is_goal(step)).map(|(id, _)| id).collect();
        if goals.is_empty() {
            return Some(BTreeMap::new());
        }
        let budget = Budget::new(SOLVE_WORK / 3, deadline);
        let observed = guarded(name, || {
            let observed = solve::guarantees(&mut self.graph, contracts, &goals, &budget);
            observed.map_err(|failure| Reason::of_failure(failure, name, deadline))
        });
        tracing::debug!(name, work = budget.spent(), failure = ?observed.as_ref().err(), "observed");
        observed.ok()
    }
}
