//! The rounds of compiled search, and when to stop.
//!
//! As on the interpreter, a fixed number of workers each do a fixed amount of work in a round, and their finds are
//! merged in order. Here the work is counted in the edges that the compiled code takes.

use super::Quest;
use super::driver::Driver;
use super::glue::Glue;
use super::pool::Pool;
use super::proximity::Proximity;
use super::triage::Triage;
use super::worker::{Chore, Shared, Worker};
use crate::aim::Aim;
use crate::catalogue::Catalogue;
use aplomb_fuzz::wire::Request;
use aplomb_work::Allowance;
use rayon::prelude::*;

pub(super) const WORKERS: usize = 4;
/// A worker's work in the first round. It doubles from round to round, up to the second number.
const ROUND_WORK: (u64, u64) = (1_000_000, 12_000_000);
/// The work without a new edge or failure after which the search ends: so much for each edge covered, and so much more
/// if that took text or bytes; within these bounds.
const PATIENCE_PER_EDGE: u64 = 40_000;
const PATIENCE_PER_PARSING_EDGE: u64 = 160_000;
const PATIENCE: (u64, u64) = (300_000_000, 1_200_000_000);
/// The work without a new failure after which it ends, as a multiple of its patience.
const MAX_PATIENCES: u64 = 3;
const MAX_WORK: u64 = 4_000_000_000;
/// So many features fit a message.
const FEATURES_PER_MESSAGE: usize = 1 << 16;

/// Hands each new kind of panic to `triage`, and gives the drivers back.
pub(super) fn explore(
    catalogue: &Catalogue,
    glue: &Glue,
    quest: &Quest,
    drivers: Vec<Driver>,
    triage: &mut Triage,
    allowance: &Allowance,
) -> Result<Vec<Driver>, String> {
    let _stage = tracing::info_span!("compiled runs").entered();
    let Allowance { effort, deadline, .. } = *allowance;
    let scaled = |work: u64| (work as f64 * effort.0) as u64;
    let (mut aim, proximity) = (Aim::new(catalogue, &quest.wanted), Proximity::new(catalogue.program));
    let mut pool = Pool::new(catalogue, glue);
    let mut workers = Vec::from_iter((0..).zip(drivers).map(|(seed, it)| Worker::new(catalogue, it, seed, deadline)));
    let mut chores = Vec::from_iter(quest.plans.0.iter().map(Chore::Adopt));
    chores.extend(aim.targets.iter().filter(|&&target| glue.calls(target)).map(|&target| Chore::Call(target)));

    let (mut work, mut runs, mut deaths, mut round_work) = (0, 0, 0, ROUND_WORK.0);
    let (mut work_at_progress, mut work_at_failure) = (0, 0);
    while !aim.targets.is_empty() && !deadline.has_passed() {
        pool.reweigh(&aim, &proximity);
        let shared =
            Shared { catalogue, glue, aim: &aim, proximity: &proximity, pool: &pool, seeds: &quest.seeds, deadline };
        let round = |(index, worker): (usize, &mut Worker)| {
            worker.round(shared, chores.iter().skip(index).step_by(WORKERS), round_work)
        };
        let all_finds: Vec<_> = workers.par_iter_mut().enumerate().map(round).collect();
        chores.clear();
        if workers.iter().all(|worker| worker.driver.is_broken) {
            return Err("the driver has ended".to_owned());
        }

        let (edges, mut features, mut panics) = (pool.edges(), Vec::new(), Vec::new());
        for finds in all_finds {
            (work, runs, deaths) = (work + finds.work.max(round_work), runs + finds.runs, deaths + finds.deaths);
            finds.members.into_iter().for_each(|member| features.extend(pool.offer(member, work)));
            finds.charges.into_iter().for_each(|(account, work, has_gained)| pool.charge(account, work, has_gained));
            finds.stalled.into_iter().for_each(|callable| pool.ban(callable));
            panics.extend(finds.panics);
        }
        share(&mut workers, &features, panics.iter().map(|&(_, signature, _)| signature).collect());
        let found = triage.examine(panics);
        if pool.edges() > edges || !found.is_empty() {
            work_at_progress = work;
        }
        if !found.is_empty() {
            tracing::debug!(work, runs, edges = pool.edges(), found = found.len(), "compiled search found a failure");
            aim.close(&found);
            work_at_failure = work;
        }
        let patience = PATIENCE_PER_EDGE * pool.edges() as u64 + PATIENCE_PER_PARSING_EDGE * pool.parsing_edges as u64;
        let patience = scaled(patience.clamp(PATIENCE.0, PATIENCE.1));
        let is_stalled = work - work_at_progress > patience || work - work_at_failure > patience * MAX_PATIENCES;
        if is_stalled || work > scaled(MAX_WORK) {
            break;
        }
        round_work = ROUND_WORK.1.min(round_work * 2);
    }
    let (edges, kept, open) = (pool.edges(), pool.members.len(), aim.open_checks());
    tracing::debug!(work, work_at_progress, runs, deaths, edges, kept, open, "compiled search ended");
    Ok(workers.into_iter().map(|worker| worker.driver).collect())
}

/// Tells each driver what all have found.
fn share(workers: &mut [Worker], features: &[u32], panics: Vec<u64>) {
    let chunks = features.chunks(FEATURES_PER_MESSAGE);
    let of_features = chunks.map(|chunk| Request::Learn { features: chunk.to_vec(), panics: Vec::new() });
    for request in of_features.chain([Request::Learn { features: Vec::new(), panics }]) {
        for worker in workers.iter_mut() {
            worker.driver.send(&request);
        }
    }
}
