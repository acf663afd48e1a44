//! Why a check is not proved, in words for the user.

use crate::framework::Failure;
use crate::numeric::{Interval, Number};
use crate::solve::{Doubt, Gap};
use crate::symbolic::Source;
use aplomb_ir::{Deadline, ExternalKind, Integer, Program};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The check is a call of code that we cannot see, described here.
    Unseen(String),
    /// The analysis finished, and what it found allows a failure, as described here.
    Undecided(String),
    /// The named function took more steps than the budget allows.
    Budget(String),
    Timeout,
    /// The named function has a loop with two ways in.
    Irreducible(String),
    /// A fault of ours in the analysis of a function.
    Internal {
        function: String,
        fault: String,
    },
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Reason::Unseen(text) | Reason::Undecided(text) => f.write_str(text),
            Reason::Budget(function) => write!(f, "the dataflow analysis of `{function}` ran out of steps"),
            Reason::Timeout => f.write_str("the dataflow analysis ran out of time"),
            Reason::Irreducible(function) => write!(f, "unsupported: a loop with two ways in, under `{function}`"),
            Reason::Internal { function, fault } => {
                write!(f, "internal error in the analysis of `{function}`: {fault}")
            }
        }
    }
}

impl Reason {
    pub(crate) fn exhausted(function: &str, deadline: Deadline) -> Reason {
        if deadline.has_passed() { Reason::Timeout } else { Reason::Budget(function.to_owned()) }
    }

    pub(crate) fn of_failure(failure: Failure, function: &str, deadline: Deadline) -> Reason {
        match failure {
            Failure::Interrupted => Reason::exhausted(function, deadline),
            _ => {
                Reason::Internal { function: function.to_owned(), fault: format!("fixed point rejected: {failure:?}") }
            }
        }
    }

    pub(crate) fn of_doubt(doubt: &Doubt, program: &Program) -> Reason {
        let gap = match (doubt.gap, doubt.is_reachability) {
            (Gap::Range { known, harmful }, _) if known != harmful => {
                format!("an operand may be {}, and must not be {}", values(&known), values(&harmful))
            }
            (Gap::Range { known, .. }, _) => format!("an operand may be {}", values(&known)),
            (Gap::Relation, false) => "found no relation between the operands that rules out a failure".to_owned(),
            (Gap::Relation, true) => {
                "found no relation between the compared values that rules out this path".to_owned()
            }
            (Gap::Other, false) => "the condition may be false for all that is known".to_owned(),
            (Gap::Other, true) => "found nothing that rules out this path".to_owned(),
        };
        let cause = |source: &Source| match *source {
            Source::External(id) => {
                Some((u8::from(program.externals[id].kind == ExternalKind::Caller), program.externals[id].reason()))
            }
            Source::SharedMemory => {
                Some((2, "it depends on memory that has other names, such as a cell or a static".to_owned()))
            }
            Source::Float => Some((2, "it depends on floating point".to_owned())),
            Source::Summary(id) => Some((3, format!("only a summary of `{}` is known", program.functions[id].name))),
            Source::Join | Source::Argument | Source::Untracked => None,
        };
        Reason::Undecided(match doubt.sources.iter().filter_map(cause).min_by_key(|cause| cause.0) {
            Some((_, cause)) => format!("{gap} ({cause})"),
            None => gap,
        })
    }
}

fn values(interval: &Interval) -> String {
    match interval.as_point() {
        Some(value) => number(value),
        None if interval.is_finite() => format!("in {}..={}", number(interval.low()), number(interval.high())),
        None => format!("in {interval}"),
    }
}

/// Names the long numbers that are near the end of a type.
fn number(value: Number) -> String {
    for (signed, bits) in [32, 64, 128].into_iter().flat_map(|bits| [(true, bits), (false, bits)]) {
        let (range, name) = (Interval::of(Integer::Machine { signed, bits }), if signed { 'i' } else { 'u' });
        let (end, sign, gap) =
            if value < 0 { ("MIN", '+', value - range.low()) } else { ("MAX", '-', range.high() - value) };
        if gap == 0 {
            return format!("{name}{bits}::{end}");
        } else if gap > 0 && gap < 1000 {
            return format!("{name}{bits}::{end} {sign} {gap}");
        }
    }
    value.to_string()
}
