//! Inlining as a refinement: a unit whose summary has a failure that may be to blame on its callees' summaries is
//! built again with those callees in it.
//!
//! Both graphs cover every run, so a failure that either rules out is gone. The small ones go first: they may show at
//! little cost that a check cannot be proved, which spares the large ones.

use crate::flatten::{Inlining, MAX_WORK, Policies};
use crate::summary::{Failure, Summaries, Summary};
use crate::survey::Survey;
use crate::unit::Unit;
use crate::units::{Units, build};
use aplomb_ir::{CheckId, FunctionId};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// So many are refined at a time. A fixed number keeps the result independent of the number of threads.
const WAVE: usize = 4;
/// Refinement ends after this much work without a gain, and after this much in all.
const PATIENCE: usize = 4_000_000;
const MOST_WORK: usize = 16_000_000;

/// Shrinks the summaries. Gives `on_refined` each new unit whose summary may be believed.
pub fn refine(survey: &Survey, units: &Units, summaries: &mut Summaries, mut on_refined: impl FnMut(&Unit, &Summary)) {
    let deep = Policies::new(survey, Inlining::Deep);
    let could_inline = |unit: &Unit| unit.graph.callees().any(|it| it != unit.function && deep.after(0).inlines(it));
    let (mut candidates, settled): (Vec<&Unit>, Vec<&Unit>) =
        units.built.values().map(|unit| &**unit).partition(|unit| could_inline(unit));
    candidates.sort_by_key(|unit| (deep.after(0).size(unit.function), unit.function));

    let mut hopes = Hopes { survey, checks: summaries.causes().into_keys().collect() };
    settled.iter().for_each(|unit| hopes.settle(summaries, unit.function));
    let effort = summaries.allowance.effort;
    let (patience, most) = (effort.scale(PATIENCE), effort.scale(MOST_WORK));
    let (mut candidates, mut work, mut work_at_gain) = (candidates.into_iter(), 0, 0);
    while work - work_at_gain < patience && work < most && !summaries.allowance.deadline.has_passed() {
        let mut wave = Vec::new();
        while wave.len() < WAVE
            && let Some(unit) = candidates.next()
        {
            summaries.prune(unit.function);
            if summaries.known[&unit.function].keys().any(|&failure| hopes.has(failure)) {
                wave.push(unit);
            }
        }
        if wave.is_empty() {
            break;
        }
        let attempt = |unit: &&Unit| attempt(survey, &deep, units, summaries, unit);
        let outcomes: Vec<_> = wave.par_iter().with_max_len(1).map(attempt).collect();
        for (unit, (refined, spent)) in wave.iter().zip(outcomes) {
            work += spent;
            if let Some((refined, better)) = refined {
                on_refined(&refined, &better);
                let summary = summaries.known.entry(unit.function).or_default();
                let gone = summary.extract_if(.., |failure, _| !better.contains_key(failure));
                if gone.filter(|(failure, _)| hopes.has(*failure)).count() > 0 {
                    work_at_gain = work;
                }
            }
            tracing::debug!(name = survey.program.functions[unit.function].name, work, work_at_gain, "refined");
            hopes.settle(summaries, unit.function);
        }
    }
    units.levels().iter().flatten().for_each(|unit| summaries.prune(unit.function));
}

/// The checks that refinement may still prove.
struct Hopes<'a> {
    survey: &'a Survey<'a>,
    checks: BTreeSet<CheckId>,
}

impl Hopes<'_> {
    fn has(&self, failure: Failure) -> bool {
        failure.check().is_some_and(|check| self.checks.contains(&check))
    }

    /// A check that a root still fails after its own refinement stays open, whatever the others show.
    fn settle(&mut self, summaries: &Summaries, function: FunctionId) {
        if self.survey.roots.contains(&function) && !summaries.scope.tells_calls_apart {
            for check in summaries.known[&function].keys().filter_map(|failure| failure.check()) {
                self.checks.remove(&check);
            }
        }
    }
}

/// The deep unit and its summary, if that is better and may be believed; and the work that it took.
fn attempt(
    survey: &Survey,
    deep: &Policies,
    units: &Units,
    summaries: &Summaries,
    unit: &Unit,
) -> (Option<(Unit, Summary)>, usize) {
    let Summaries { program, contracts, allowance, .. } = *summaries;
    let Ok(refined) = build(survey, deep, unit.function, unit.is_summarised, allowance) else {
        return (None, allowance.effort.scale(MAX_WORK));
    };
    // A function that was inlined everywhere has no summary, and need not keep the invariants by itself.
    if !refined.graph.callees().all(|callee| units.has(callee)) {
        return (None, refined.work);
    }
    let (summary, work) = summaries.assess(&refined);
    let is_better = summaries.scope.tells_calls_apart
        || summaries.known[&unit.function].keys().any(|failure| !summary.contains_key(failure));
    let work = refined.work + work;
    ((is_better && refined.keeps(program, contracts, allowance)).then_some((refined, summary)), work)
}
