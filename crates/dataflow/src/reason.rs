//! Why a check is not proved, in words for the user.

use crate::framework::Failure;
use crate::numeric::{Interval, Number, power_of_two};
use crate::solve::{Doubt, Gap};
use crate::symbolic::{Atom, Source, Terms};
use aplomb_ir::{Deadline, External, ExternalKind, Integer, Limit, Program};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The check is a call of code that we cannot see.
    Unseen(External),
    /// The analysis finished, and what it found allows a failure.
    Undecided(Missing, Obstacle),
    /// The named function took more steps than the budget allows.
    Budget(String),
    Stopped(Limit),
    /// The named function has a loop with two ways in.
    Irreducible(String),
    /// A fault of ours in the analysis of a function.
    Internal {
        function: String,
        fault: String,
    },
}

/// The fact that a proof lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// That one value is not among these. It is an operand, or a value from which an operand is computed.
    Bound(Harmful),
    /// A relation between the operands.
    Relation,
    /// That the check's condition holds, where that is no comparison.
    Condition,
    /// That the branch to a certain failure is never taken.
    Path,
}

/// The values at which a check fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Harmful {
    /// As `0` or `in 33..=255`.
    pub text: String,
    /// The two ends saturate at those of their type.
    pub low: i64,
    pub high: i64,
}

impl Harmful {
    fn new(interval: &Interval) -> Harmful {
        let saturated = |end: Number| end.clamp(i64::MIN.into(), i64::MAX.into()).as_i64();
        Harmful { text: values(interval), low: saturated(interval.low()), high: saturated(interval.high()) }
    }

    /// Whether one of them is small enough to turn up in everyday input.
    pub fn is_modest(&self) -> bool {
        const LARGEST: i64 = 1 << 24;
        self.low <= LARGEST && self.high >= -LARGEST
    }
}

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Missing::Bound(harmful) => write!(f, "it fails if a value is {}, which nothing rules out", harmful.text),
            Missing::Relation => f.write_str("found no relation between the operands that rules out a failure"),
            Missing::Condition => f.write_str("found nothing that makes its condition hold"),
            Missing::Path => f.write_str("found nothing that rules out this path"),
        }
    }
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
    pub fn origin(&self) -> Option<String> {
        match self {
            Obstacle::External(external) => Some(external.reason()),
            Obstacle::SharedMemory => {
                Some("it depends on memory that other code may change, for all that is known".into())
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
            Reason::Undecided(missing, obstacle) => match obstacle.origin() {
                Some(origin) => write!(f, "{missing} ({origin})"),
                None => missing.fmt(f),
            },
            Reason::Budget(function) => {
                write!(f, "the dataflow analysis of `{function}` ran out of steps (see --effort)")
            }
            Reason::Stopped(limit) => write!(f, "the dataflow analysis {limit}"),
            Reason::Irreducible(function) => write!(f, "unsupported: a loop with two ways in, under `{function}`"),
            Reason::Internal { function, fault } => {
                write!(f, "internal error in the analysis of `{function}`: {fault}")
            }
        }
    }
}

impl Reason {
    pub(crate) fn exhausted(function: &str, deadline: Deadline) -> Reason {
        if deadline.has_passed() { Reason::Stopped(deadline.limit()) } else { Reason::Budget(function.to_owned()) }
    }

    pub(crate) fn of_failure(failure: Failure, function: &str, deadline: Deadline) -> Reason {
        match failure {
            Failure::Interrupted => Reason::exhausted(function, deadline),
            _ => {
                Reason::Internal { function: function.to_owned(), fault: format!("fixed point rejected: {failure:?}") }
            }
        }
    }

    pub(crate) fn of_doubt(doubt: &Doubt, terms: &Terms, program: &Program) -> Reason {
        let missing = match (doubt.gap, doubt.is_reachability) {
            (Gap::Range { harmful }, _) => Missing::Bound(Harmful::new(&harmful)),
            (_, true) => Missing::Path,
            (Gap::Relation, false) => Missing::Relation,
            (Gap::Other, false) => Missing::Condition,
        };
        let ranked = |&variable: &Atom| match terms.source(variable)? {
            Source::External(id) => {
                let external = program.externals[id].clone();
                Some((u8::from(external.kind == ExternalKind::Caller), Obstacle::External(external)))
            }
            Source::SharedMemory => Some((2, Obstacle::SharedMemory)),
            Source::Float => Some((2, Obstacle::Float)),
            Source::Summary(id) => Some((3, Obstacle::Summary(program.functions[id].name.clone()))),
            Source::Join | Source::Argument | Source::Untracked => None,
        };
        let obstacle = match (doubt.variables.iter().filter_map(ranked).min_by_key(|it| it.0), doubt.gap) {
            (Some((_, obstacle)), _) => obstacle,
            (None, Gap::Range { .. }) => Obstacle::Range,
            (None, Gap::Relation) if !doubt.is_reachability => Obstacle::Relation,
            (None, _) => Obstacle::Path,
        };
        Reason::Undecided(missing, obstacle)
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
