//! What one run did. The user's code could write over the runtime's notes, so none is trusted to be well formed.

use crate::inputs::{as_path, as_word, is_settable};
use crate::wire::{Note, STUCK_STATUS, records};
use aplomb_fuzz::mutate::{Hint, MAX_OPERAND, number_in};
use std::collections::{BTreeMap, BTreeSet};

/// Work is counted in short runs. So many steps cost as much as one.
const STEPS_PER_RUN: u64 = 100_000;

/// Tells one panic from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Panic {
    pub place: String,
    pub stack: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum End {
    Succeeded,
    /// With another exit status, or by a signal.
    Failed,
    Panicked(Panic),
    /// It was about to use this.
    Refused(String),
    /// It took seconds, outside instrumented code.
    Stuck,
    /// It took too many steps, or waited for ever.
    #[default]
    Unfit,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub end: End,
    pub cost: u64,
    /// Each edge that it took, and how often.
    pub hits: Vec<(u32, u8)>,
    pub hints: Vec<Hint>,
    /// The start of both streams.
    pub output: Vec<u8>,
    pub asked: Asked,
}

/// The inputs that a run has looked at, or for.
#[derive(Default)]
pub(crate) struct Asked {
    pub stdin: bool,
    pub variables: BTreeSet<String>,
    /// Each with a digest of the calls that last led to it.
    pub files: BTreeMap<String, u64>,
    pub folders: BTreeSet<String>,
}

impl Trace {
    pub fn unfit() -> Trace {
        Trace { cost: 1, ..Trace::default() }
    }

    pub fn of(reply: &[u8]) -> Trace {
        let (mut trace, mut early_end) = (Trace::unfit(), None);
        for (tag, bytes) in records(reply) {
            let (number, rest) = bytes.split_at(bytes.len().min(8));
            let (number, (left, right)) = (number_in(number) as u64, bytes.split_at(bytes.len() / 2));
            match Note::ALL.get(usize::from(tag)) {
                Some(Note::Status) if number == 0 => trace.end = End::Succeeded,
                Some(Note::Status) if number >> 8 == STUCK_STATUS as u64 => trace.end = End::Stuck,
                Some(Note::Status) => trace.end = End::Failed,
                Some(Note::Hits) => {
                    trace.cost += number / STEPS_PER_RUN;
                    trace.hits = rest.chunks_exact(5).map(|hit| (number_in(&hit[..4]) as u32, hit[4])).collect();
                }
                Some(Note::ComparedNumbers) if bytes.len() <= 16 => {
                    let (width, left, right) = (left.len() as u8, number_in(left) as u64, number_in(right) as u64);
                    let hint = |(seen, wanted)| Hint::Number { seen, wanted, width };
                    trace.hints.extend([(left, right), (right, left)].map(hint));
                }
                Some(Note::ComparedBytes) if right.len() <= MAX_OPERAND => {
                    trace.hints.extend([Hint::of_bytes(left, right), Hint::of_bytes(right, left)]);
                }
                Some(Note::Output) => trace.output.extend(bytes),
                Some(Note::ReadStdin) => trace.asked.stdin = true,
                Some(Note::ReadVariable) => {
                    trace.asked.variables.extend(Some(as_word(bytes)).filter(|it| is_settable(it)))
                }
                Some(Note::ReadFile) => {
                    trace.asked.files.extend(as_path(rest).filter(|path| !path.is_empty()).map(|path| (path, number)));
                }
                Some(Note::ListedFolder) => trace.asked.folders.extend(as_path(bytes)),
                Some(Note::Panicked) => early_end = Some(End::Panicked(Panic { place: as_word(rest), stack: number })),
                Some(Note::Refused) => early_end = Some(End::Refused(as_word(bytes))),
                Some(Note::Unfit) => early_end = Some(End::Unfit),
                Some(Note::ComparedNumbers | Note::ComparedBytes) | None => {}
            }
        }
        Trace { end: early_end.unwrap_or(trace.end.clone()), ..trace }
    }
}
