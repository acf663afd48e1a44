//! Why a check is unknown: in words, and as a cause by which checks can be counted.

use crate::report::{Cause, CauseKind};
use aplomb_dataflow::{Missing, Obstacle, Premise};
use aplomb_ir::{External, ExternalKind, Limit};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What each engine has said of a check that is still open.
#[derive(Default)]
pub struct Doubts {
    pub dataflow: Option<aplomb_dataflow::Reason>,
    pub horn: Option<aplomb_horn::Reason>,
    /// A run that the interpreter took to this failure did not fail natively, for this reason.
    pub replay: Option<String>,
    pub was_searched_symbolically: bool,
    pub is_excluded: bool,
    /// Search has found a failing run, which only its replay can make a refutation.
    pub has_counterexample: bool,
    /// Whether the limit on memory kept some step from it.
    pub lacked_memory: bool,
    /// The steps that did not finish.
    pub unfinished: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Unknown {
    pub cause: Cause,
    pub doubt: Doubt,
    /// Why the other engines did not decide it.
    pub notes: Vec<String>,
    pub premise: Option<Premise>,
}

/// The main reason why a check is unknown.
#[derive(Clone, Serialize, Deserialize)]
pub enum Doubt {
    /// Dataflow lacks this fact, which a report words in terms of the source. `origin` says where the values come from.
    Lacks {
        missing: Missing,
        origin: Option<String>,
    },
    Other(String),
}

impl Unknown {
    pub fn new(reason: String, cause: Cause) -> Unknown {
        Unknown { cause, doubt: Doubt::Other(reason), notes: Vec::new(), premise: None }
    }

    /// The main reason. `words` may have a better way to say which fact is missing.
    pub fn summary(&self, words: impl FnOnce(&Missing) -> Option<String>) -> String {
        match &self.doubt {
            Doubt::Lacks { missing, origin } => {
                let missing = words(missing).unwrap_or_else(|| missing.to_string());
                origin.as_ref().map_or(missing.clone(), |origin| format!("{missing} ({origin})"))
            }
            Doubt::Other(reason) => reason.clone(),
        }
    }

    /// The main reason, as given, and then the others.
    pub fn reason_after(&self, summary: &str) -> String {
        self.notes.iter().fold(summary.to_owned(), |reason, note| format!("{reason}; {note}"))
    }

    pub fn reason(&self) -> String {
        self.reason_after(&self.summary(|_| None))
    }
}

impl Doubts {
    pub fn is_unseen_call(&self) -> bool {
        matches!(self.dataflow, Some(aplomb_dataflow::Reason::Unseen(_)))
            || matches!(self.horn, Some(aplomb_horn::Reason::Unseen(_)))
    }

    pub fn conclude(self) -> Unknown {
        let cause = self.cause();
        if self.is_excluded {
            return Unknown::new("the settings exclude it, so only dataflow has looked at it".to_owned(), cause);
        } else if let Some(problem) = self.replay {
            return Unknown::new(format!("the interpreter fails here, but {problem}"), cause);
        }
        // Dataflow names the cause of a possible failure, which the Horn clauses cannot.
        let adds_nothing = |reason: &aplomb_horn::Reason| matches!(reason, aplomb_horn::Reason::MayFail(_));
        let horn = self.horn.filter(|reason| self.dataflow.is_none() || !adds_nothing(reason));
        let provers = self.dataflow.iter().map(ToString::to_string).chain(horn.iter().map(ToString::to_string));
        let mut notes: Vec<String> = provers.collect();
        for step in self.unfinished {
            // An engine that runs out of time may say so itself, just as its time is called.
            if !notes.contains(&step) {
                notes.push(step);
            }
        }
        if notes.is_empty() {
            return Unknown::new("no failing run was found, and --engines names no prover".to_owned(), cause);
        }
        let first = notes.remove(0);
        let doubt = match self.dataflow {
            Some(aplomb_dataflow::Reason::Undecided(missing, obstacle)) => {
                Doubt::Lacks { missing, origin: obstacle.origin() }
            }
            _ => Doubt::Other(first),
        };
        Unknown { cause, doubt, notes, premise: None }
    }

    fn cause(&self) -> Cause {
        match (&self.replay, &self.dataflow, &self.horn) {
            _ if self.is_excluded => CauseKind::Excluded.alone(),
            _ if self.lacked_memory => CauseKind::Budget.alone(),
            (Some(_), ..) => CauseKind::NotReplayed.alone(),
            (_, Some(reason), _) => dataflow_cause(reason),
            (_, _, Some(reason)) => horn_cause(reason),
            _ if self.unfinished.is_empty() => CauseKind::NoProver.alone(),
            _ => CauseKind::Unfinished.alone(),
        }
    }
}

fn external_cause(external: &External) -> Cause {
    let kind = match external.kind {
        ExternalKind::Caller | ExternalKind::Chosen => CauseKind::CallerCode,
        ExternalKind::Unmodelled => CauseKind::NoModel,
        ExternalKind::Unsupported => CauseKind::Unsupported,
        ExternalKind::Unreadable => CauseKind::Unread,
    };
    kind.of(&external.name)
}

fn dataflow_cause(reason: &aplomb_dataflow::Reason) -> Cause {
    use aplomb_dataflow::Reason::*;
    match reason {
        Unseen(external) | Undecided(_, Obstacle::External(external)) => external_cause(external),
        Undecided(_, Obstacle::SharedMemory) => CauseKind::SharedMemory.alone(),
        Undecided(_, Obstacle::Float) => CauseKind::Float.alone(),
        Undecided(_, Obstacle::Summary(function)) => CauseKind::Summary.of(function),
        Undecided(_, Obstacle::Range) => CauseKind::NoBound.alone(),
        Undecided(_, Obstacle::Relation) => CauseKind::NoRelation.alone(),
        Undecided(_, Obstacle::Path) => CauseKind::Path.alone(),
        Budget(function) => CauseKind::Budget.of(function),
        Stopped(Limit::Timeout) => CauseKind::Unfinished.alone(),
        Stopped(Limit::Memory) => CauseKind::Budget.alone(),
        Irreducible(_) => CauseKind::Unsupported.of("a loop with two ways in"),
        Internal { function, .. } => CauseKind::Internal.of(function),
    }
}

fn horn_cause(reason: &aplomb_horn::Reason) -> Cause {
    use aplomb_horn::Reason::*;
    match reason {
        Unseen(external) => external_cause(external),
        MayFail(_) => CauseKind::Path.alone(),
        TooLarge(function) => CauseKind::Budget.of(function),
        Budget | NotReached | Deadline(Limit::Memory) => CauseKind::Budget.alone(),
        Internal(function) => CauseKind::Internal.of(function),
        _ if reason.may_be_overcome() => CauseKind::Unfinished.alone(),
        _ => CauseKind::Unsupported.alone(),
    }
}
