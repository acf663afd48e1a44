//! Mutates the leaves of one plan until its work is done, and reports each run that shows something new.
//!
//! A mutant that takes a new edge is trimmed, becomes the parent of the next ones, and earns them more work. So a chain
//! of comparisons, as in a file's header, is climbed within one request.

use crate::mutate::{Hint, Mutator, Rng, repair};
use crate::run::{Outcome, Runner};
use crate::shared::{self, Shared};
use crate::wire::{self, Kind, Leaf, RANGES, Reply, Run, Task};
use crate::{comparisons, trace};
use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;

/// A new edge earns the work of so many runs, up to this much in one request.
const BONUS_RUNS: u64 = 150;
const MAX_BONUS: u64 = 6_000_000;
const MAX_DEATHS_IN_TRIALS: u64 = 4;
const HINT_COST: u64 = 8;
const MUTATION_COST: u64 = 60;
/// The most runs to trim one sequence, and to colour one.
const TRIMMING_RUNS: usize = 24;
const COLOURING_RUNS: usize = 40;

pub struct Exploration<'a> {
    runner: &'a mut Runner,
    task: &'a Task,
    output: &'a File,
    shared: &'static Shared,
    rng: Rng,
    parent: Vec<Leaf>,
    hints: Vec<Hint>,
    /// What a seed holds besides its new edges may be of use later, so only mutants are trimmed.
    is_mutating: bool,
}

impl<'a> Exploration<'a> {
    pub fn new(runner: &'a mut Runner, task: &'a Task, output: &'a File) -> Exploration<'a> {
        let shared = shared::get();
        // After a death, the same mutants must not come again.
        let rng = Rng::new(task.seed.wrapping_add(shared.deaths.load(Relaxed)));
        Exploration {
            runner,
            task,
            output,
            shared,
            rng,
            parent: task.leaves.clone(),
            hints: Vec::new(),
            is_mutating: false,
        }
    }

    pub fn go(mut self) -> io::Result<()> {
        if !self.shared.has_run_plan.load(Relaxed) {
            let outcome = self.run(&self.task.leaves);
            self.shared.has_run_plan.store(true, Relaxed);
            self.judge(&self.task.leaves, outcome)?;
        }
        if self.shared.deaths.load(Relaxed) <= MAX_DEATHS_IN_TRIALS {
            self.try_whole_inputs()?;
        }
        if self.parent.is_empty() || !self.has_work() {
            return Ok(());
        }
        self.is_mutating = true;
        self.take_hints();
        let mut mutant = self.parent.clone();
        while self.has_work() && !self.runner.has_leaked_much() {
            for (leaf, original) in mutant.iter_mut().zip(&self.parent) {
                leaf.bytes.clone_from(&original.bytes);
            }
            let Task { tokens, donors, .. } = self.task;
            Mutator { rng: &mut self.rng, tokens, donors, hints: &self.hints }.mutate(&mut mutant);
            self.shared.charge(MUTATION_COST + mutant.iter().map(|leaf| 2 + leaf.bytes.len() as u64 / 8).sum::<u64>());
            let outcome = self.run(&mutant);
            if self.judge(&mutant, outcome)? {
                self.take_hints();
            }
        }
        Ok(())
    }

    fn has_work(&self) -> bool {
        let allowed = self.task.work + self.shared.bonus.load(Relaxed).min(MAX_BONUS);
        self.shared.work.load(Relaxed) < allowed && !self.runner.wants_checkpoint()
    }

    fn run(&mut self, leaves: &[Leaf]) -> Outcome {
        self.runner.run(&self.task.code, leaves, self.task.fuel)
    }

    fn try_whole_inputs(&mut self) -> io::Result<()> {
        let open = Vec::from_iter((0..self.parent.len()).filter(|&index| self.parent[index].kind.is_open()));
        while let Some(trial) = self.task.trials.get(self.shared.trials.fetch_add(1, Relaxed)) {
            let Some(&index) = self.rng.pick(&open) else { break };
            let mut leaves = self.parent.clone();
            leaves[index].bytes.clone_from(trial);
            repair(&mut leaves[index], 0);
            let outcome = self.run(&leaves);
            self.judge(&leaves, outcome)?;
        }
        Ok(())
    }

    /// Reports the run that has just ended, if it is news. Tells whether it has become the parent.
    fn judge(&mut self, leaves: &[Leaf], outcome: Outcome) -> io::Result<bool> {
        let shared = self.shared;
        if outcome.panic.is_some() || trace::features().all(|feature| shared.has_seen(feature)) {
            return self.report(leaves, outcome).map(|()| false);
        }
        let new_edges = trace::features().filter(|&feature| !shared.has_seen_edge_of(feature));
        let new_edges = Vec::from_iter(new_edges.map(|feature| feature / RANGES));
        if new_edges.is_empty() {
            return self.report(leaves, outcome).map(|()| false);
        }
        self.parent = leaves.to_vec();
        let outcome = if self.is_mutating { self.trim(&new_edges)? } else { outcome };
        shared.bonus.fetch_add(if self.task.work > 0 { BONUS_RUNS * outcome.cost } else { 0 }, Relaxed);
        self.report(&self.parent, outcome).map(|()| true)
    }

    fn report(&self, leaves: &[Leaf], outcome: Outcome) -> io::Result<()> {
        let (shared, mut output) = (self.shared, self.output);
        let run = || Run { leaves: leaves.to_vec(), steps: outcome.steps, cost: outcome.cost };
        if let Some(signature) = outcome.panic {
            if shared.add_panic(signature) {
                wire::send(&Reply::Panicked { run: run(), signature, report: Vec::new() }, &mut output)?;
            }
            return Ok(());
        }
        let features = Vec::from_iter(trace::features().filter(|&feature| !shared.has_seen(feature)));
        if features.is_empty() {
            return Ok(());
        }
        let new_edges = features.iter().filter(|&&feature| !shared.has_seen_edge_of(feature)).count() as u32;
        features.iter().for_each(|&feature| shared.see(feature));
        wire::send(&Reply::Covered { run: run(), features, new_edges }, &mut output)
    }

    /// Cuts from the parent what it does not need to take `edges`, and runs it last.
    fn trim(&mut self, edges: &[u32]) -> io::Result<Outcome> {
        let mut leaves = std::mem::take(&mut self.parent);
        for index in 0..leaves.len() {
            let mut chunk = if leaves[index].kind.is_open() { leaves[index].bytes.len() / 2 } else { 0 };
            let mut end = leaves[index].bytes.len();
            for _ in 0..TRIMMING_RUNS {
                if chunk < 4 {
                    break;
                }
                let (whole, start) = (leaves[index].bytes.clone(), end.saturating_sub(chunk));
                leaves[index].bytes.drain(start..end.min(whole.len()));
                repair(&mut leaves[index], 0);
                let outcome = self.run(&leaves);
                if outcome.panic.is_some() {
                    self.report(&leaves, outcome)?;
                }
                if outcome.panic.is_some() || edges.iter().any(|&edge| trace::count(edge) == 0) {
                    leaves[index].bytes = whole;
                }
                end = start.min(leaves[index].bytes.len());
                if end == 0 {
                    (chunk, end) = (chunk / 2, leaves[index].bytes.len());
                }
            }
        }
        let outcome = self.run(&leaves);
        self.parent = leaves;
        Ok(outcome)
    }

    fn take_hints(&mut self) {
        let mut leaves = std::mem::take(&mut self.parent);
        let is_worth_colouring = |leaf: &Leaf| leaf.kind == Kind::Bytes && leaf.bytes.len() >= 16;
        if let Some(index) = leaves.iter().position(is_worth_colouring).filter(|_| self.rng.one_in(3)) {
            self.colour(&mut leaves, index);
        }
        self.hints = comparisons::noted_during(|| {
            self.run(&leaves);
        });
        self.shared.charge(HINT_COST * self.hints.len() as u64);
        self.parent = leaves;
    }

    /// Makes as many bytes random as the path allows, so that an operand shows where it came from (Redqueen).
    fn colour(&mut self, leaves: &mut [Leaf], index: usize) {
        let cost = self.run(leaves).cost;
        if self.task.work + self.shared.bonus.load(Relaxed) < 3 * COLOURING_RUNS as u64 * cost {
            return;
        }
        let path = Vec::from_iter(trace::features());
        let mut ranges = std::collections::VecDeque::new();
        ranges.push_back(0..leaves[index].bytes.len());
        for _ in 0..COLOURING_RUNS {
            let Some(range) = ranges.pop_front() else { break };
            let before = leaves[index].bytes[range.clone()].to_vec();
            leaves[index].bytes[range.clone()].fill_with(|| self.rng.word() as u8);
            self.run(leaves);
            if !trace::features().eq(path.iter().copied()) {
                leaves[index].bytes[range.clone()].copy_from_slice(&before);
                let middle = range.start + range.len() / 2;
                if range.len() > 1 {
                    ranges.extend([range.start..middle, middle..range.end]);
                }
            }
        }
    }
}
