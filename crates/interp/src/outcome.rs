//! The ways in which a run ends without returning.

use crate::scalar::Undefined;
use aplomb_ir::{CheckId, CheckKind, External, SiteId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program panicked.
    Failed(Failure),
    /// The interpreter cannot tell how the run goes on.
    Stuck(Stuck),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: CheckKind,
    /// The sites on the stack, innermost first.
    pub sites: Vec<SiteId>,
}

impl Failure {
    /// The check to blame; `None` if the failure is not the package's.
    pub fn check(&self) -> Option<CheckId> {
        self.sites.first().map(|&site| CheckId { site, kind: self.kind })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Stuck {
    #[error("{}", .0.reason())]
    External(External),
    /// Undefined behaviour in the program, or a fault in a model or in the front end.
    #[error("{what} in `{function}`")]
    BrokenPromise { what: &'static str, function: String },
    #[error("{cause} in `{function}`")]
    Arithmetic { cause: Undefined, function: String },
    #[error("`{function}` needs an arbitrary value")]
    NoValue { function: String },
    #[error("the first value of the static `{0}` is not known")]
    UnknownStatic(String),
    #[error("a pointer leads outside the program's memory")]
    WildPointer,
    #[error("memory is used as another type than it has, in a way that the interpreter cannot follow")]
    Punned,
    #[error("a value does not have the shape of its type")]
    Malformed,
    /// Only on a strict machine.
    #[error("compiled code may do something else in `{function}`")]
    Inexact { function: String },
    #[error("the run took too many steps")]
    OutOfFuel,
    #[error("the run took too much time")]
    OutOfTime,
    #[error("the run took too much memory")]
    OutOfMemory,
    #[error("calls are nested too deeply")]
    TooDeep,
}

impl From<Stuck> for Stop {
    fn from(stuck: Stuck) -> Stop {
        Stop::Stuck(stuck)
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Stop::Failed(failure) => write!(f, "a check of kind `{}` failed", failure.kind.name()),
            Stop::Stuck(stuck) => stuck.fmt(f),
        }
    }
}
