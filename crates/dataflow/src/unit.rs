//! One function with all that is inlined into it: what is analysed at a time, and what a failure of ours costs.
//!
//! An answer about a unit depends only on its graph and on the contracts that this mentions, and is remembered under
//! those. So an edit that leaves a function's contracts as they were causes no solving in its callers.

use crate::Reason;
use crate::budget::Budget;
use crate::contracts::{Contracts, Description};
use crate::flatten::{Halt, Policies, Watches, flatten};
use crate::framework::Failure;
use crate::graph::{Contract, Graph, Step, StepId};
use crate::solve::{self, Condition, Goal, Room};
use crate::survey::Survey;
use crate::symbolic::Depth;
use aplomb_ir::{Body, FunctionId, Program};
use aplomb_work::{Allowance, Key};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// The most work for one solution of a graph.
pub const SOLVE_WORK: usize = 6_000_000;
const WORK_PER_STATEMENT: usize = 100;

pub struct Unit {
    pub function: FunctionId,
    pub graph: Graph,
    /// Whether the graph guarantees the function's postcondition.
    pub is_summarised: bool,
    /// What flattening took.
    pub work: usize,
    /// The steps that cannot fail, whatever the contracts say.
    pub closed: BTreeSet<StepId>,
    /// Those that the graph mentions, each with whether it relies on it.
    pub contracts: IndexMap<Contract, bool>,
    key: Key,
}

/// Why a goal is not proved, and a condition that the arguments meet when it fails.
pub type Open = (Reason, Condition);

/// Where a failure starts.
#[derive(Clone)]
pub struct Cause {
    pub function: FunctionId,
    /// Absent if the function has no graph.
    pub step: Option<StepId>,
    pub reason: Arc<Reason>,
}

/// What passes through each contract.
pub type Observation = BTreeMap<Contract, Description>;

/// Turns a panic of ours into a reason.
pub fn guarded<T>(function: &str, work: impl FnOnce() -> Result<T, Reason>) -> Result<T, Reason> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Reason::Internal { function: function.to_owned(), fault: message.unwrap_or("a panic").to_owned() })
    })
}

/// `work`, and more for a long function. A budget is there to stop what inlining and loops multiply.
pub fn budget(work: usize, body: &Body, allowance: &Allowance) -> Budget {
    Budget::new(allowance.effort.scale(work + WORK_PER_STATEMENT * body.statements().count()), allowance.deadline)
}

/// Solves with many templates and, if the budget does not last, again with few. Also gives the work of both.
fn with_room<T>(budget: &Budget, solve: impl Fn(Room, &Budget) -> Result<T, Failure>) -> (Result<T, Failure>, usize) {
    let answer = budget.unless_exhausted(|| solve(Room::AMPLE, budget));
    if !matches!(answer, Err(Failure::Interrupted)) {
        return (answer, budget.spent());
    }
    let again = Budget::new(budget.limit, budget.deadline);
    (again.unless_exhausted(|| solve(Room::SCANT, &again)), budget.spent() + again.spent())
}

impl Unit {
    pub fn new(
        survey: &Survey,
        policies: &Policies,
        function: FunctionId,
        is_summarised: bool,
        watches: &Watches,
        budget: &Budget,
    ) -> Result<Unit, Reason> {
        let name = &survey.program.functions[function].name;
        let graph = guarded(name, || {
            let graph = flatten(survey, policies, function, is_summarised, watches, budget);
            // All the graphs are kept until the end.
            graph.map(|graph| graph.compacted()).map_err(|halt| match halt {
                Halt::Budget => Reason::exhausted(name, budget.deadline),
                Halt::Irreducible => Reason::Irreducible(name.clone()),
                Halt::Obstacle(_) => unreachable!("dataflow asks for no prophecies"),
            })
        })?;
        tracing::debug!(
            name,
            work = budget.spent(),
            nodes = graph.nodes.len(),
            atoms = graph.terms.atoms.len(),
            "flattened"
        );
        tracing::trace!("the graph of {name}:\n{graph}");
        let (work, contracts, key) = (budget.spent(), graph.contracts(), Key::of(&graph));
        Ok(Unit { function, graph, is_summarised, work, closed: BTreeSet::new(), contracts, key })
    }

    /// The steps that may fail and the calls, but for those that are closed.
    pub fn open_steps(&self) -> impl Iterator<Item = (StepId, &Step)> {
        let may_fail = |step: &Step| matches!(step, Step::Check { .. } | Step::Unseen { .. } | Step::Call { .. });
        self.graph.steps().filter(move |(id, step)| may_fail(step) && !self.closed.contains(id))
    }

    pub fn relies_on(&self, contract: Contract) -> bool {
        self.contracts.get(&contract) == Some(&true)
    }

    /// All that an answer about it can depend on, besides the question.
    pub fn key_under(&self, contracts: &Contracts) -> Key {
        let premises = self.contracts.iter().map(|(&contract, &is_relied)| contracts.key(contract, is_relied));
        Key::of((self.key, Vec::from_iter(premises)))
    }

    /// For each of `goals`, nothing if it holds provided that `contracts` do; and the work that this takes.
    pub fn prove(
        &self,
        program: &Program,
        contracts: &Contracts,
        goals: &[Goal],
        depth: Depth,
        allowance: &Allowance,
    ) -> (Vec<Option<Open>>, usize) {
        let (name, deadline, mut spent) = (&program.functions[self.function].name, allowance.deadline, 0);
        let budget = budget(SOLVE_WORK, &program.functions[self.function].body, allowance);
        let solve = || {
            let (doubts, work) = with_room(&budget, |room, budget| {
                solve::doubts(&mut self.graph.clone(), contracts, goals, (depth, room), budget)
            });
            tracing::debug!(name, ?depth, work, goals = goals.len(), "solved");
            (doubts, work)
        };
        let doubts = guarded(name, || {
            let doubts;
            (doubts, spent) =
                allowance.remember(("doubts", self.key_under(contracts), goals, depth, budget.limit), solve);
            doubts.map_err(|failure| Reason::of_failure(failure, name, deadline))
        });
        let open = |(doubt, when)| (Reason::of_doubt(&doubt, &self.graph.terms, program), when);
        match doubts {
            Ok(doubts) => (doubts.into_iter().map(|doubt| doubt.map(open)).collect(), spent),
            Err(reason) => (vec![Some((reason, Condition::default())); goals.len()], spent),
        }
    }

    /// What the unit passes through each of the wanted contracts, if the beliefs hold. `None` if that is not known.
    pub fn observe(&self, program: &Program, contracts: &Contracts, allowance: &Allowance) -> Option<Observation> {
        let name = &program.functions[self.function].name;
        let is_goal = |step: &Step| matches!(step, Step::Guarantee(it) if contracts.is_wanted(it.contract));
        let goals: BTreeSet<StepId> = self.graph.steps().filter(|(_, step)| is_goal(step)).map(|(id, _)| id).collect();
        if goals.is_empty() {
            return Some(Observation::new());
        }
        let budget = budget(SOLVE_WORK / 3, &program.functions[self.function].body, allowance);
        // What is remembered names each contract by its position in the graph.
        let solve = || {
            let (found, work) = with_room(&budget, |room, budget| {
                solve::guarantees(&mut self.graph.clone(), contracts, &goals, room, budget)
            });
            tracing::debug!(name, work, failure = ?found.as_ref().err(), "observed");
            let found = found.ok()?;
            Some(Vec::from_iter(self.contracts.keys().map(|it| Some(contracts.rounded(*it, found.get(it)?)))))
        };
        let found =
            guarded(name, || Ok(allowance.remember(("observed", self.key_under(contracts), budget.limit), solve)))
                .ok()??;
        Some(self.contracts.keys().zip(found).filter_map(|(&contract, found)| Some((contract, found?))).collect())
    }

    /// Whether all that it passes to others is as `contracts` say. Only then may a unit that had no part in their
    /// inference rely on them.
    pub fn keeps(&self, program: &Program, contracts: &Contracts, allowance: &Allowance) -> bool {
        let is_allowed = |(contract, observed): (Contract, Description)| {
            // Its function's postcondition holds already.
            contract == Contract::Postcondition(self.function)
                || contracts.description(contract).is_none_or(|believed| observed.leq(believed))
        };
        self.observe(program, contracts, allowance).is_some_and(|observed| observed.into_iter().all(is_allowed))
    }
}
