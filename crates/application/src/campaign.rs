//! The loop of the search. It makes a batch of inputs, runs them side by side, and looks at their traces in order. So
//! nothing depends on how many run at once.

use crate::corpus::{Corpus, Novelty};
use crate::documents::Writer;
use crate::help;
use crate::inputs::{Inputs, as_word};
use crate::mutate::Changer;
use crate::servers::{Mode, Servers};
use crate::trace::{End, Panic, Trace};
use crate::vocabulary::Vocabulary;
use aplomb_fuzz::mutate::Rng;
use aplomb_ir::Program;
use aplomb_work::Allowance;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;

const BATCH: usize = 32;
/// In short runs, the most work in all.
const MAX_WORK: usize = 40_000;
/// The work without a new edge or panic after which the search ends: this much, and more for each member of the corpus.
const LEAST_PATIENCE: usize = 600;
const PATIENCE_PER_MEMBER: usize = 60;
const MOST_PATIENCE: usize = 8_000;
/// Each takes seconds.
const MAX_STUCK_RUNS: usize = 6;
const LINES_PER_COMMAND: usize = 8;
const MAX_FIRST_WORDS: usize = 100;
/// How many missing files are supplied in a row to inputs that show nothing new.
const MAX_SUPPLIED: u8 = 3;
/// A recursion gives one panic many stacks.
const STACKS_PER_PLACE: usize = 6;
/// Some inputs may panic by a race, and others in any case.
const TRIES_PER_PANIC: usize = 4;

/// Each panic with a few of the inputs that led to it.
pub(crate) type Panics = BTreeMap<Panic, Vec<Inputs>>;

struct Trial {
    inputs: Inputs,
    /// A member of the corpus.
    parent: Option<usize>,
    supplied: u8,
}

struct Campaign<'a> {
    servers: &'a Servers<'a>,
    changer: Changer<'a>,
    corpus: Corpus,
    queue: VecDeque<Trial>,
    panics: Panics,
    refused: BTreeSet<String>,
    stuck_runs: usize,
    work: u64,
    work_at_progress: u64,
}

/// Also gives what runs were refused.
pub(crate) fn explore(
    program: &Program,
    servers: &Servers,
    seeds: &[Vec<u8>],
    allowance: &Allowance,
) -> Result<(Panics, BTreeSet<String>), String> {
    let broken = |error: io::Error| format!("its instrumented build does not run ({error})");
    let (vocabulary, commands) = (Vocabulary::of(program, servers.binary.entry), help::learn(servers).map_err(broken)?);
    tracing::debug!(?commands, ?vocabulary.words, ?vocabulary.keys, documents = vocabulary.documents.len());
    let writer = Writer { program, vocabulary: &vocabulary, seeds, rng: Rng::new(0) };
    let (corpus, queue, panics, refused, stuck_runs, work, work_at_progress) = Default::default();
    let changer = Changer { writer, commands: &commands };
    let mut campaign =
        Campaign { servers, changer, corpus, queue, panics, refused, stuck_runs, work, work_at_progress };
    campaign.queue_first_inputs();
    while !campaign.is_over(allowance) && !allowance.deadline.has_passed() {
        campaign.round().map_err(broken)?;
    }
    tracing::info!(campaign.work, members = campaign.corpus.members.len(), panics = campaign.panics.len());
    Ok((campaign.panics, campaign.refused))
}

impl Campaign<'_> {
    fn queue_first_inputs(&mut self) {
        let mut first = vec![Inputs::default()];
        for command in self.changer.commands {
            first.extend((0..LINES_PER_COMMAND).map(|_| self.changer.command_line(command)));
        }
        // With no list of subcommands, any word of the program may be one.
        if self.changer.commands.len() == 1 {
            let vocabulary = self.changer.writer.vocabulary;
            let mut texts =
                Vec::from_iter(vocabulary.tokens.iter().map(|token| as_word(token)).filter(|it| it.len() > 1));
            texts.sort_by_key(|text| !vocabulary.flags.contains(text) && !vocabulary.words.contains(text));
            for text in texts.into_iter().take(MAX_FIRST_WORDS) {
                first.push(Inputs::of_args(vec![text.clone()]));
                first.push(Inputs::of_args(vec![text, "1".to_owned()]));
            }
        }
        self.queue.extend(first.into_iter().map(|inputs| Trial { inputs, parent: None, supplied: 0 }));
    }

    fn is_over(&self, allowance: &Allowance) -> bool {
        let patience = MOST_PATIENCE.min(LEAST_PATIENCE + PATIENCE_PER_MEMBER * self.corpus.members.len());
        let exceeds = |work: u64, limit: usize| work > allowance.effort.scale(limit) as u64;
        let has_nothing = self.queue.is_empty() && self.corpus.members.is_empty();
        has_nothing
            || self.stuck_runs >= MAX_STUCK_RUNS
            || exceeds(self.work, MAX_WORK)
            || exceeds(self.work - self.work_at_progress, patience)
    }

    fn round(&mut self) -> io::Result<()> {
        // The first are small, in case every run gets stuck.
        let size = (self.work as usize).clamp(2, BATCH);
        let mut trials = Vec::from_iter(self.queue.drain(..self.queue.len().min(size)));
        while trials.len() < size && !self.corpus.members.is_empty() {
            let parent = self.corpus.draw(&mut self.changer.writer.rng);
            let inputs = self.changer.mutant(&self.corpus.members[parent], &self.corpus);
            trials.push(Trial { inputs, parent: Some(parent), supplied: 0 });
        }
        let run = |trial: &Trial| {
            let is_late = self.servers.binary.deadline.has_passed();
            if is_late { Ok(Trace::unfit()) } else { self.servers.run(&trial.inputs, Mode::Plain) }
        };
        let traces: Vec<Trace> = trials.par_iter().map(run).collect::<io::Result<_>>()?;
        for (trial, trace) in trials.into_iter().zip(traces) {
            self.observe(trial, trace)?;
        }
        Ok(())
    }

    fn observe(&mut self, Trial { inputs, parent, supplied }: Trial, trace: Trace) -> io::Result<()> {
        self.work += trace.cost;
        if let Some(parent) = parent {
            self.corpus.members[parent].spent += trace.cost;
        }
        match &trace.end {
            End::Panicked(panic) => self.note_panic(panic, &inputs),
            End::Refused(what) => {
                self.refused.insert(what.clone());
            }
            End::Stuck => {
                self.stuck_runs += 1;
                return Ok(());
            }
            // Its mutants would be as costly. But a program that never ends has no other runs.
            End::Unfit if trace.cost > 2 && !self.corpus.members.is_empty() => return Ok(()),
            End::Unfit | End::Succeeded | End::Failed => {}
        }
        let novelty = self.corpus.observe(&inputs, &trace);
        if novelty == Novelty::Edge {
            self.work_at_progress = self.work;
        }
        // A program may look for a file that it does not need, in each run.
        let is_known = |path| parent.is_some_and(|it| self.corpus.members[it].asked.files.contains_key(path));
        let asks_anew = !trace.asked.files.keys().all(is_known) || trace.end == End::Failed;
        if supplied < MAX_SUPPLIED && (asks_anew || novelty != Novelty::None) {
            let better = self.changer.supply(&inputs, &trace.asked, &self.corpus);
            self.queue.extend(better.map(|inputs| Trial { inputs, parent, supplied: supplied + 1 }));
        }
        if novelty != Novelty::None {
            self.work += trace.cost;
            let trace = self.servers.run(&inputs, Mode::WithComparisons)?;
            self.corpus.add(inputs, trace);
        }
        if novelty == Novelty::Edge {
            let transplants = self.changer.transplants(&self.corpus);
            self.queue.extend(transplants.into_iter().map(|inputs| Trial { inputs, parent: None, supplied: 0 }));
        }
        Ok(())
    }

    fn note_panic(&mut self, panic: &Panic, inputs: &Inputs) {
        if !self.panics.contains_key(panic) {
            if self.panics.keys().filter(|known| known.place == panic.place).count() >= STACKS_PER_PLACE {
                return;
            }
            tracing::debug!(self.work, panic.place, ?inputs);
            self.work_at_progress = self.work;
        }
        let tries = self.panics.entry(panic.clone()).or_default();
        if tries.len() < TRIES_PER_PANIC {
            tries.push(inputs.clone());
        }
    }
}
