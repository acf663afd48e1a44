//! The causes of `unknown`, by which checks can be counted.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    /// The function or construct in question.
    pub subject: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    NoModel,
    Unsupported,
    Unread,
    CallerCode,
    SharedMemory,
    Float,
    Summary,
    NoBound,
    NoRelation,
    Path,
    Budget,
    Unfinished,
    NotReplayed,
    NoProver,
    Excluded,
    Internal,
}

impl CauseKind {
    pub const ALL: [CauseKind; 16] = [
        CauseKind::NoModel,
        CauseKind::Unsupported,
        CauseKind::Unread,
        CauseKind::CallerCode,
        CauseKind::SharedMemory,
        CauseKind::Float,
        CauseKind::Summary,
        CauseKind::NoBound,
        CauseKind::NoRelation,
        CauseKind::Path,
        CauseKind::Budget,
        CauseKind::Unfinished,
        CauseKind::NotReplayed,
        CauseKind::NoProver,
        CauseKind::Excluded,
        CauseKind::Internal,
    ];

    /// As the JSON has it.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn description(self) -> &'static str {
        match self {
            CauseKind::NoModel => "a function has no model",
            CauseKind::Unsupported => "a construct is not supported",
            CauseKind::Unread => "code could not be read",
            CauseKind::CallerCode => "a value comes from code that the caller supplies",
            CauseKind::SharedMemory => "a value is in memory that other code may change",
            CauseKind::Float => "a value comes from floating point",
            CauseKind::Summary => "a value comes from a function that is too large to inline, or recursive",
            CauseKind::NoBound => "no bound was found for an operand",
            CauseKind::NoRelation => "no relation was found between the operands",
            CauseKind::Path => "nothing was found that rules out the way to a panic",
            CauseKind::Budget => "an engine ran out of steps or memory",
            CauseKind::Unfinished => "an engine did not finish",
            CauseKind::NotReplayed => "the interpreter fails, but the compiled code did not confirm it",
            CauseKind::NoProver => "no prover ran",
            CauseKind::Excluded => "the settings exclude it",
            CauseKind::Internal => "a fault in aplomb",
        }
    }

    pub fn alone(self) -> Cause {
        Cause { kind: self, subject: None }
    }

    pub fn of(self, subject: &str) -> Cause {
        Cause { kind: self, subject: Some(subject.to_owned()) }
    }
}
