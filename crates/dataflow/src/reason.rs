//! Why a check is not proved, in words for the user.

use crate::framework::Failure;
use crate::numeric::{Interval, Number, power_of_two};
use crate::solve::{Doubt, Gap};
use crate::symbolic::Source;
use aplomb_ir::{Deadline, External, ExternalKind, Integer, Program};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The check is a call of code that we cannot see.
    Unseen(External),
    /// The analysis finished, and what it found allows a failure, as described here.
    Undecided(String, Obstacle),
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

/// What stood in the way of a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A value came from code that we cannot see.
    External(External),
    SharedMemory,
    Float,
    /// A value came from the named function, which was not inlined.
    Summary(String),
    /// Nothing bounds an operand enough.
    Range,
    /// No relation between the operands was found.
    Relation,
    /// Nothing rules out the way to a panic.
    Path,
}

impl Obstacle {
    /// Where the doubtful values came from, if that is to blame.
    fn origin(&self) -> Option<String> {
        match self {
            Obstacle::External(external) => Some(external.reason()),
            Obstacle::SharedMemory => {
                Some("it depends on memory that has other names, such as a cell or a static".into())
            }
            Obstacle::Float => Some("it depends on floating point".into()),
            Obstacle::Summary(function) => Some(format!("only a summary of `{function}` is known")),
            Obstacle::Range | Obstacle::Relation | Obstacle::Path => None,
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Reason::Unseen(external) => f.write_str(&external.reason()),
            Reason::Undecided(gap, obstacle) => match obstacle.origin() {
                Some(origin) => write!(f, "{gap} ({origin})"),
                None => f.write_str(gap),
            },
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
        let ranked = |source: &Source| match *source {
            Source::External(id) => {
                let external = program.externals[id].clone();
                Some((u8::from(external.kind == ExternalKind::Caller), Obstacle::External(external)))
            }
            Source::SharedMemory => Some((2, Obstacle::SharedMemory)),
            Source::Float => Some((2, Obstacle::Float)),
            Source::Summary(id) => Some((3, Obstacle::Summary(program.functions[id].name.clone()))),
            Source::Join | Source::Argument | Source::Untracked => None,
        };
        let obstacle = match (doubt.sources.iter().filter_map(ranked).min_by_key(|it| it.0), doubt.gap) {
            (Some((_, obstacle)), _) => obstacle,
            (None, Gap::Range { .. }) => Obstacle::Range,
            (None, Gap::Relation) if !doubt.is_reachability => Obstacle::Relation,
            (None, _) => Obstacle::Path,
        };
        Reason::Undecided(gap, obstacle)
    }
}

fn values(interval: &Interval) -> String {
    match interval.as_point() {
        Some(value) => number(value),
        None if interval.is_finite() => format!("in {}..={}", number(interval.low()), number(interval.high())),
        None => format!("in {interval}"),
    }
}

/// Names the long numbers that are near the end of a type, or just below a power of two.
pub fn number(value: Number) -> String {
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
    let bits = 256 - value.leading_zeros();
    match power_of_two(bits.min(250)) - value {
        gap if value > i128::from(u32::MAX) && gap < 1000 => format!("2^{bits} - {gap}"),
        _ => value.to_string(),
    }
}
