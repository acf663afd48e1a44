//! The rounds of the search, and when to stop.
//!
//! In a round, a fixed number of workers read one corpus and each does a fixed amount of work, counted in the
//! interpreter's steps. Their finds are then merged in order. So the result depends neither on the number of threads
//! nor on the machine's speed, unless the deadline cuts the search short.

use crate::aim::Aim;
use crate::catalogue::{Catalogue, NEVER};
use crate::compiled::is_parser;
use crate::corpus::Corpus;
use crate::dictionary::Dictionary;
use crate::plan::Plan;
use crate::symbolic::Symbolic;
use crate::worker::{Shared, Worker};
use crate::{Plans, Searched};
use aplomb_interp::Stuck;
use aplomb_ir::CheckId;
use aplomb_work::Allowance;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

const WORKERS: usize = 8;
/// A worker's work in the first round. It doubles from round to round, up to the second number.
const ROUND_WORK: (u64, u64) = (20_000, 500_000);
/// The work without a new branch or failure after which the search ends, if one check is open.
const PATIENCE: u64 = 40_000_000;
/// The work without a new failure after which it ends, as a multiple of its patience.
const MAX_PATIENCES: u64 = 3;
/// The patience grows with the square root of the number of open checks, up to this factor.
const MAX_PATIENCE_FACTOR: u64 = 2;
/// The patience, however many checks are open, before the symbolic search gets a turn.
const PATIENCE_BEFORE_SOLVING: u64 = 6_000_000;
/// The search is held back if one run in so many meets code that the interpreter cannot run.
const RUNS_PER_OBSTACLE: u64 = 50;
/// If so many of its plans and a fifth of all end in a parser, the format has more cases than it has time to try.
const PLANS_OF_A_FORMAT: usize = 100;

/// For each check that was made to fail, the cheapest plan found and its cost; and all but the counterexamples.
pub(crate) fn explore(
    catalogue: &Catalogue,
    wanted: &BTreeSet<CheckId>,
    mut symbolic: Option<Symbolic>,
    allowance: &Allowance,
) -> (BTreeMap<CheckId, (Plan, u64)>, Searched) {
    let Allowance { effort, deadline, .. } = *allowance;
    let mut aim = Aim::new(catalogue, wanted);
    let everything = Dictionary::union(&aim.dictionaries);
    let mut corpus = Corpus::new(catalogue.program.api.examples.clone());
    let mut workers: Vec<_> = (0..WORKERS as u64).map(|seed| Worker::new(catalogue, seed, deadline)).collect();
    let mut failures: BTreeMap<CheckId, (Plan, u64)> = BTreeMap::new();
    let mut obstacles = FxHashMap::<Stuck, u64>::default();
    let (mut work, mut runs, mut round_work) = (0, 0, ROUND_WORK.0);
    let (mut work_at_progress, mut work_at_failure) = (0, 0);

    // The first round calls everything once, for the values that the targets need.
    let is_usable =
        |&callable: &usize| catalogue.callable(callable).entry.is_some() && catalogue.call_rank(callable) != NEVER;
    let mut sweep: Vec<usize> = (0..catalogue.signatures.len()).filter(is_usable).collect();
    while !aim.targets.is_empty() && !deadline.has_passed() {
        let patience = PATIENCE * (aim.open_checks() as u64).isqrt().min(MAX_PATIENCE_FACTOR);
        let patience = if symbolic.is_some() { PATIENCE_BEFORE_SOLVING } else { patience };
        let patience = effort.scale(patience as usize) as u64;
        let mut proposals = Vec::new();
        if work - work_at_progress > patience || work - work_at_failure > patience * MAX_PATIENCES {
            proposals.extend(symbolic.iter_mut().flat_map(|symbolic| symbolic.propose(&aim, &corpus)));
            if proposals.is_empty() {
                break;
            }
        }
        let shared = Shared { catalogue, aim: &aim, corpus: &corpus, everything: &everything, deadline };
        let round = |(index, worker): (usize, &mut Worker)| {
            let proposals = proposals.iter().skip(index).step_by(WORKERS);
            worker.round(shared, proposals, sweep.iter().copied().skip(index).step_by(WORKERS), round_work)
        };
        let harvests: Vec<_> = workers.par_iter_mut().enumerate().map(round).collect();
        sweep.clear();

        let (mut found, mut has_new_branch) = (Vec::new(), false);
        for harvest in harvests {
            (work, runs) = (work + harvest.work, runs + harvest.runs);
            harvest.work_on.into_iter().for_each(|(member, work)| corpus.members[member].work += work);
            harvest.candidates.into_iter().for_each(|candidate| has_new_branch |= corpus.offer(candidate));
            harvest.obstacles.into_iter().for_each(|(stuck, count)| *obstacles.entry(stuck).or_default() += count);
            for (check, failure) in harvest.failures {
                found.push(check);
                if failures.get(&check).is_none_or(|known| failure.1 < known.1) {
                    failures.insert(check, failure);
                }
            }
        }
        if has_new_branch || !found.is_empty() {
            work_at_progress = work;
        }
        if !found.is_empty() {
            tracing::debug!(work, runs, failures = failures.len(), "the search found a failure");
            aim.close(&found);
            work_at_failure = work;
        }
        corpus.reweigh(&aim);
        round_work = ROUND_WORK.1.min(round_work * 2);
    }
    tracing::debug!(work, runs, kept = corpus.members.len(), open = aim.open_checks(), "the search ended");
    let mut blocked_runs = 0;
    for (stuck, runs) in obstacles {
        tracing::debug!(runs, "runs got stuck: {stuck}");
        blocked_runs +=
            if matches!(stuck, Stuck::External(_) | Stuck::NoValue { .. } | Stuck::Punned) { runs } else { 0 };
    }
    let plans = Plans(corpus.members.into_iter().map(|it| it.plan).filter(|plan| !plan.steps.is_empty()).collect());
    let parsers = BTreeSet::from_iter(aim.targets.iter().copied().filter(|&target| is_parser(catalogue, target)));
    let parsing = plans.0.iter().filter(|plan| plan.last_callable().is_some_and(|it| parsers.contains(&it))).count();
    let is_parsing = parsing >= PLANS_OF_A_FORMAT.max(plans.0.len() / 5);
    let was_held_back = is_parsing || blocked_runs * RUNS_PER_OBSTACLE > runs;
    (failures, Searched { counterexamples: Vec::new(), plans, left: aim.into_open(), was_held_back })
}
