//! Finds the facts that hold at each node of a [`Graph`], and answers questions from them.
//!
//! The states are [`Facts`]: a value for each of some linear forms. An edge into a node with parameters gives a value
//! to each of that node's *templates* (see [`templates`]), by bounding the template with the edge's arguments in
//! place of the parameters. From there on, joining and widening are form by form.

mod cases;
mod explain;
mod goal;
mod problem;
mod project;
mod solution;
mod templates;

use crate::budget::Budget;
use crate::contracts::{Contracts, Description};
use crate::framework::{Bounded, Failure};
use crate::graph::{Contract, Graph, Probe, Step, StepId};
use crate::numeric::{Interval, Scalar};
use crate::symbolic::{Depth, Facts, Term};
pub use explain::{Doubt, Gap};
pub use goal::{Condition, Goal};
use problem::Problem;
use solution::Solution;
use std::collections::{BTreeMap, BTreeSet};
pub use templates::Room;

/// For each of `goals`, nothing if it holds. Otherwise what stands in the way of a proof, and a condition that the
/// arguments meet in every run that fails it.
pub fn doubts(
    graph: &mut Graph,
    contracts: &Contracts,
    goals: &[Goal],
    (depth, room): (Depth, Room),
    budget: &Budget,
) -> Result<Vec<Option<(Doubt, Condition)>>, Failure> {
    let problem = Problem::new(graph, contracts, goals, (depth, room), budget);
    let solution = Solution::new(&problem)?;
    let mut by_step: BTreeMap<StepId, Vec<usize>> = BTreeMap::new();
    goals.iter().enumerate().for_each(|(index, goal)| by_step.entry(goal.step).or_default().push(index));
    let (mut doubts, mut lost) = (vec![None; goals.len()], BTreeSet::new());
    solution.visit(&by_step.keys().copied().collect(), |id, _, reasoner| {
        for &index in &by_step[&id] {
            let (claims, group) = (&problem.claims[index], goals[index].group);
            let is_worth_cases = depth == Depth::Relations && group.is_some_and(|group| !lost.contains(&group));
            let mut failing = problem.reasoner(reasoner.facts().clone());
            claims.iter().for_each(|&(condition, value)| failing.assume(condition, value));
            if failing.is_absurd() || (is_worth_cases && solution.refutes(id.0, failing.facts().clone(), claims)) {
                continue;
            }
            let doubt = solution.explain(id.0, reasoner, claims.first().map_or(Term::ZERO, |claim| claim.0));
            doubts[index] = Some((doubt, solution.project(id.0, claims, reasoner, &mut failing)));
            lost.extend(group);
        }
    });
    Ok(doubts)
}

fn plain_goals(steps: &BTreeSet<StepId>) -> Vec<Goal> {
    steps.iter().map(|&step| Goal::plain(step)).collect()
}

/// What the graph guarantees of each contract that a step in `goals` is about.
pub fn guarantees(
    graph: &mut Graph,
    contracts: &Contracts,
    goals: &BTreeSet<StepId>,
    room: Room,
    budget: &Budget,
) -> Result<BTreeMap<Contract, Description>, Failure> {
    let problem = Problem::new(graph, contracts, &plain_goals(goals), (Depth::Relations, room), budget);
    let mut found: BTreeMap<Contract, Description> = BTreeMap::new();
    Solution::new(&problem)?.visit(goals, |id, step, reasoner| {
        let Step::Guarantee(instance) = step else { return };
        let mut existing = problem.reasoner(reasoner.facts().clone());
        existing.assume(instance.guard, true);
        if existing.is_absurd() {
            return;
        }
        let known = found.entry(instance.contract).or_insert_with(Description::bottom);
        let enough = |row: usize| known.values().map_or(Interval::EMPTY, |values| values[row].interval);
        let values = problem.clauses[&id].iter().enumerate().map(|(row, clause)| match clause {
            None => Scalar::top(),
            Some(clause) if clause.guard == Term::ONE || clause.guard == instance.guard => {
                existing.value_within(clause.term, &enough(row))
            }
            Some(clause) => {
                let mut active = problem.reasoner(existing.facts().clone());
                active.assume(clause.guard, true);
                active.value_within(clause.term, &enough(row))
            }
        });
        *known = known.join(&Description::new(values.collect()));
    });
    Ok(found)
}

/// Shows `visit` each probe that a run may reach, with the bounds of its values.
pub fn probe(
    graph: &mut Graph,
    depth: Depth,
    budget: &Budget,
    mut visit: impl FnMut(&Probe, Vec<Interval>),
) -> Result<(), Failure> {
    let goals = graph.steps().filter(|(_, step)| matches!(step, Step::Probe(_))).map(|(id, _)| id).collect();
    let contracts = Contracts::default();
    let problem = Problem::new(graph, &contracts, &plain_goals(&goals), (depth, Room::AMPLE), budget);
    Solution::new(&problem)?.visit(&goals, |_, step, reasoner| {
        let Step::Probe(probe) = step else { return };
        visit(probe, probe.values.iter().map(|it| reasoner.value_within(it.1, &Interval::EMPTY).interval).collect());
    });
    Ok(())
}

/// The facts at the start of each node that has several ways in and leads to one of `goals`.
pub fn facts_at_joins(
    graph: &mut Graph,
    contracts: &Contracts,
    goals: &BTreeSet<StepId>,
    budget: &Budget,
) -> Result<Vec<(usize, Facts)>, Failure> {
    let problem = Problem::new(graph, contracts, &plain_goals(goals), (Depth::Relations, Room::AMPLE), budget);
    let solution = Solution::new(&problem)?;
    let joins: BTreeSet<usize> = problem.links.iter().filter(|link| link.position > 0).map(|link| link.to).collect();
    Ok(joins.into_iter().map(|node| (node, solution.states[node].clone())).collect())
}
