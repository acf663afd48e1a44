//! Summarises every root and every function that is called apart, callees first.

use super::outline::Outline;
use super::summaries::{Contracts, Explored, explore};
use super::{Halt, MOST_WORK};
use crate::certificate::{Certificate, Instruction, Position, Summary};
use crate::export::{Exporter, body_of, entry_of, function_of};
use crate::language::{Failure, Program, Statement};
use crate::plan::{Calls, Plan};
use aplomb_dataflow::Budget;
use aplomb_ir::{self as ir, CheckId, Deadline, FunctionId};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// What the search knows of a program before it runs it.
pub struct Survey<'s> {
    pub program: Program,
    calls: &'s Calls,
    wanted: &'s BTreeSet<CheckId>,
    called_apart: BTreeSet<usize>,
    outlines: Vec<OnceLock<Outline>>,
}

impl Survey<'_> {
    pub fn outline(&self, function: usize) -> &Outline {
        self.outlines[function].get_or_init(|| Outline::new(&self.program.functions[function]))
    }

    pub fn live_before(&self, Position { function, block, statement }: Position) -> BTreeSet<u32> {
        self.outline(function).live_before(&self.program.functions[function], block, statement)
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

    /// The groups of entries that call each other. A group calls only those of earlier levels.
    fn levels(&self) -> Vec<Vec<Vec<usize>>> {
        let mut levels: Vec<Vec<Vec<usize>>> = Vec::new();
        // The first level at which a function may be followed.
        let mut ready: BTreeMap<FunctionId, usize> = BTreeMap::new();
        for members in &self.calls.components {
            let bodies = members.iter().flat_map(|&member| &self.program.functions[body_of(member)]);
            let after = |callee| Some(ready.get(&function_of(callee))? + usize::from(self.is_called_apart(callee)));
            let level = bodies.flat_map(|block| block.callees()).filter_map(after).max().unwrap_or(0);
            ready.extend(members.iter().map(|&member| (member, level)));
            let entries = members.iter().map(|&member| entry_of(member));
            let entries: Vec<usize> = entries.filter(|&it| !self.program.functions[it].is_empty()).collect();
            levels.resize(levels.len().max(level + 1), Vec::new());
            levels[level].extend(Some(entries).filter(|entries| !entries.is_empty()));
        }
        levels
    }

    /// Weakens the group's contracts until its summaries, which rely on them, keep them.
    fn summarise(&self, group: &[usize], known: &Contracts, deadline: Deadline) -> Result<Vec<Explored>, Halt> {
        let mut contracts = known.clone();
        let is_recursive = self.calls.recursive.contains(&function_of(group[0]));
        let budget = Budget::new(MOST_WORK, deadline);
        for round in 0.. {
            let (mut all, mut is_stable) = (Vec::new(), true);
            for &function in group {
                let explored = explore(self, &contracts, &budget, function, round)?;
                is_stable &=
                    contracts.insert(function, explored.contract.clone()).unwrap_or_default() == explored.contract;
                all.push(explored);
            }
            if is_stable || !is_recursive {
                tracing::debug!(function = group[0], work = budget.spent(), round, "summarised");
                return Ok(all);
            }
        }
        unreachable!("the budget ends the rounds")
    }
}

/// A program, and a certificate that claims those of the `wanted` checks that it can. A function that is too much
/// for the search is added to the plan's outlined ones.
pub fn search(
    program: &ir::Program,
    exporter: &Exporter,
    (plan, calls): (&mut Plan, &Calls),
    wanted: &BTreeSet<CheckId>,
    deadline: Deadline,
) -> (Program, Certificate) {
    let exported = exporter.export(plan);
    let statements = exported.functions.iter().flatten().flat_map(|block| &block.statements);
    let called_apart =
        statements.filter_map(|it| if let Statement::CallApart { function, .. } = it { Some(*function) } else { None });
    let (called_apart, outlines) =
        (called_apart.collect(), exported.functions.iter().map(|_| OnceLock::new()).collect());
    let mut survey = Survey { program: exported, calls, wanted, called_apart, outlines };
    let (mut contracts, mut explored) = (Contracts::new(), Vec::new());
    for level in survey.levels() {
        let outcomes: Vec<_> = level.par_iter().map(|group| survey.summarise(group, &contracts, deadline)).collect();
        for (group, outcome) in level.iter().zip(outcomes) {
            let all = outcome.unwrap_or_else(|halt| {
                tracing::debug!(name = program.functions[function_of(group[0])].name, ?halt, "outlined");
                for &entry in group {
                    plan.outlined.insert(function_of(entry));
                    survey.program.functions[entry] = exporter.function(plan, entry);
                    survey.outlines[entry] = OnceLock::new();
                }
                survey.summarise(group, &contracts, Deadline::NEVER).expect("an outline is two statements")
            });
            contracts.extend(all.iter().map(|it| (it.summary.function, it.contract.clone())));
            explored.extend(all);
        }
    }
    survey.program.drop_unreached();
    explored.retain(|it| !survey.program.functions[it.summary.function].is_empty());
    let failures: BTreeSet<Failure> = explored.iter().flat_map(|it| &it.failures).copied().collect();
    let claims = wanted.iter().map(|&check| Failure::from(check)).filter(|it| !failures.contains(it)).collect();
    (survey.program, Certificate { claims, summaries: numbered(explored.into_iter().map(|it| it.summary).collect()) })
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
