//! The inputs that have shown something new: an edge, a count of an edge, or an error message.

use crate::inputs::Inputs;
use crate::trace::{Asked, End, Trace};
use aplomb_fuzz::mutate::{Hint, Rng};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A message may echo its input in a form that we do not recognise, and so be new without end.
const MAX_MESSAGES: usize = 100;
const MESSAGE_WORDS: usize = 12;
const MAX_HINTS: usize = 256;

pub(crate) struct Member {
    pub inputs: Inputs,
    pub asked: Asked,
    pub hints: Vec<Hint>,
    edges: Vec<u32>,
    /// The work on its mutants so far.
    pub spent: u64,
}

#[derive(Default)]
pub(crate) struct Corpus {
    pub members: Vec<Member>,
    /// The members' files and standard inputs.
    pub contents: Vec<Vec<u8>>,
    /// The positions of those that each place in the program has opened.
    pub opened_at: BTreeMap<u64, Vec<usize>>,
    /// Each edge with the logarithm of a count.
    features: HashSet<(u32, u32)>,
    messages: BTreeSet<Vec<String>>,
    /// By edge, how many runs have taken it.
    runs_through: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Novelty {
    None,
    CountOrMessage,
    Edge,
}

impl Corpus {
    pub fn observe(&mut self, inputs: &Inputs, trace: &Trace) -> Novelty {
        let (mut has_new_edge, mut has_new_count) = (false, false);
        for &(edge, count) in trace.hits.iter().filter(|&&(edge, _)| edge < 1 << 20) {
            self.runs_through.resize(self.runs_through.len().max(edge as usize + 1), 0);
            has_new_edge |= self.runs_through[edge as usize] == 0;
            self.runs_through[edge as usize] += 1;
            has_new_count |= self.features.insert((edge, count.checked_ilog2().unwrap_or(0).min(3)));
        }
        // Dependencies are not instrumented, but they say what is wrong.
        let has_failed = trace.end == End::Failed && self.messages.len() < MAX_MESSAGES;
        let has_new_message = has_failed && self.messages.insert(message(inputs, &trace.output));
        match (has_new_edge, has_new_count || has_new_message) {
            (true, _) => Novelty::Edge,
            (false, true) => Novelty::CountOrMessage,
            (false, false) => Novelty::None,
        }
    }

    /// `trace` has the comparisons.
    pub fn add(&mut self, mut inputs: Inputs, trace: Trace) {
        let Trace { asked, mut hints, hits, .. } = trace;
        let is_in = |path: &str, folder: &String| folder.is_empty() || path.starts_with(&format!("{folder}/"));
        inputs.files.retain(|path, _| {
            asked.files.contains_key(path) || asked.files.keys().chain(&asked.folders).any(|it| is_in(path, it))
        });
        if !asked.stdin {
            inputs.stdin.clear();
        }
        let opened = inputs.files.iter().map(|(path, contents)| (asked.files.get(path), contents));
        for (place, contents) in opened.chain([(None, &inputs.stdin)]).filter(|(_, contents)| !contents.is_empty()) {
            if let Some(&place) = place {
                self.opened_at.entry(place).or_default().push(self.contents.len());
            }
            self.contents.push(contents.clone());
        }
        hints.retain(|hint| match hint {
            Hint::Bytes { seen, length, .. } => inputs.mentions(&seen[..usize::from(*length)]),
            Hint::Number { .. } => true,
        });
        // The last comparisons tell why the run ended.
        hints.drain(..hints.len().saturating_sub(MAX_HINTS));
        let edges = hits.into_iter().map(|(edge, _)| edge).collect();
        self.members.push(Member { inputs, asked, hints, edges, spent: 0 });
    }

    /// Prefers one that takes edges which few runs have taken, and that has had little work.
    pub fn draw(&self, rng: &mut Rng) -> usize {
        let promise = |&index: &usize| {
            let Member { edges, spent, .. } = &self.members[index];
            let runs = edges.iter().filter_map(|&edge| self.runs_through.get(edge as usize));
            let rarity: u64 = runs.map(|&runs| (1 << 30) / u64::from(runs + 16)).sum();
            rarity / (spent + 32)
        };
        (0..3).map(|_| rng.below(self.members.len())).max_by_key(promise).unwrap_or(0)
    }
}

/// Its first words, without those that come from the inputs.
fn message(inputs: &Inputs, output: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(output);
    let words = text.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| word.len() > 2);
    words
        .take(4 * MESSAGE_WORDS)
        .filter(|word| !inputs.mentions(word.as_bytes()))
        .take(MESSAGE_WORDS)
        .map(String::from)
        .collect()
}
