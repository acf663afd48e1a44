//! The three answers.

use serde::{Deserialize, Serialize};
use std::process::ExitCode;

/// What is known of a check, an entry or a whole report, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// No run fails.
    #[default]
    Proved,
    /// Neither of the others was shown.
    Unknown,
    /// A run that fails was found, and made.
    Refuted,
}

impl Status {
    pub(crate) fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Status::Proved => 0,
            Status::Refuted => 1,
            Status::Unknown => 3,
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Status::Proved => "proved",
            Status::Refuted => "refuted",
            Status::Unknown => "unknown",
        }
    }
}
