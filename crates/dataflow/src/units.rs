//! The units of a program, and the order in which they call each other.

use crate::Reason;
use crate::contracts::Contracts;
use crate::flatten::{MAX_WORK, Policies, Watches};
use crate::solve::Goal;
use crate::survey::Survey;
use crate::symbolic::Depth;
use crate::unit::{Cause, Unit, budget};
use aplomb_ir::FunctionId;
use aplomb_work::Allowance;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Units {
    pub built: BTreeMap<FunctionId, Arc<Unit>>,
    /// Why each of these has none.
    pub failed: BTreeMap<FunctionId, Reason>,
}

impl Units {
    pub fn has(&self, function: FunctionId) -> bool {
        self.built.contains_key(&function) || self.failed.contains_key(&function)
    }

    /// Adds a unit for each of `roots`, and for each function that a new unit does not inline. Each gets its cheapest
    /// solution at once, so that a run that is short of time still proves something.
    pub fn extend(&mut self, survey: &Survey, policies: &Policies, roots: BTreeSet<FunctionId>, allowance: &Allowance) {
        let old = self.clone();
        // A root that turns out to need a summary is built again, so those that are never inlined get one at once.
        let mut summarised = &survey.called() & &roots;
        summarised.retain(|&root| !policies.after(0).inlines(root));
        let mut pending = Vec::from_iter(roots);
        while !pending.is_empty() {
            pending.retain(|&function| !old.has(function));
            let build = |&it: &FunctionId| (it, build(survey, policies, it, summarised.contains(&it), allowance));
            let new: Vec<(FunctionId, Result<Unit, Reason>)> = pending.par_iter().with_max_len(1).map(build).collect();
            pending.clear();
            for (function, unit) in new {
                match unit {
                    Ok(unit) => {
                        pending.extend(unit.graph.callees().filter(|&callee| summarised.insert(callee)));
                        self.failed.remove(&function);
                        self.built.insert(function, Arc::new(unit));
                    }
                    Err(reason) => self.fail(function, reason),
                }
            }
        }
    }

    pub fn fail(&mut self, function: FunctionId, reason: Reason) {
        self.built.remove(&function);
        self.failed.insert(function, reason);
    }

    /// That of the smallest graph. There must be a cause.
    pub fn plainest_reason(&self, causes: &[Cause]) -> Reason {
        let size = |cause: &&Cause| self.built.get(&cause.function).map_or(0, |unit| unit.graph.nodes.len());
        Reason::clone(&causes.iter().min_by_key(size).expect("an open check has a cause").reason)
    }

    /// Callees come first. The units of one level call each other only within a recursion.
    pub fn levels(&self) -> Vec<Vec<&Unit>> {
        let mut calls = DiGraph::<&Unit, ()>::new();
        let nodes = BTreeMap::from_iter(self.built.iter().map(|(&function, unit)| (function, calls.add_node(unit))));
        for (function, unit) in &self.built {
            for callee in unit.graph.callees().filter_map(|callee| nodes.get(&callee)) {
                calls.add_edge(nodes[function], *callee, ());
            }
        }
        let (mut heights, mut levels) = (BTreeMap::new(), Vec::<Vec<&Unit>>::new());
        for members in petgraph::algo::kosaraju_scc(&calls) {
            let below = members.iter().flat_map(|&member| calls.neighbors(member)).filter_map(|it| heights.get(&it));
            let height = below.max().map_or(0, |highest| highest + 1);
            heights.extend(members.iter().map(|&member| (member, height)));
            levels.resize(levels.len().max(height + 1), Vec::new());
            levels[height].extend(members.iter().map(|&member| calls[member]));
        }
        // The largest first, so that the threads finish together.
        for level in &mut levels {
            level.sort_by_key(|unit| (std::cmp::Reverse(unit.graph.nodes.len()), unit.function));
        }
        levels
    }
}

pub fn build(
    survey: &Survey,
    policies: &Policies,
    function: FunctionId,
    is_summarised: bool,
    allowance: &Allowance,
) -> Result<Unit, Reason> {
    let budget = budget(MAX_WORK, &survey.program.functions[function].body, allowance);
    let mut unit = Unit::new(survey, policies, function, is_summarised, &Watches::new(), &budget)?;
    let goals = Vec::from_iter(unit.open_steps().map(|(step, _)| Goal::plain(step)));
    if !goals.is_empty() {
        let (open, _) = unit.prove(survey.program, &Contracts::default(), &goals, Depth::Ranges, allowance);
        unit.closed = goals.iter().zip(open).filter(|(_, open)| open.is_none()).map(|(goal, _)| goal.step).collect();
    }
    Ok(unit)
}
