//! Why a command, or one of its stages, gives no result.

use aplomb_ir::Limit;
use aplomb_rustc::{Error, LinkError};

#[derive(Debug)]
pub enum Failure {
    BadInput(String),
    /// Cargo or rustc rejects the input, in these words.
    Rejected(String),
    /// The input may be fine, but a stage gave no result, for this reason.
    Unfinished(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Rejected(message) => Failure::Rejected(message),
            Error::BadInput(_) | Error::Io { .. } => Failure::BadInput(error.to_string()),
            Error::Timeout | Error::Link(LinkError::Timeout) => Failure::timeout("the front end"),
            Error::ModelsTimeout => Failure::Unfinished(error.to_string()),
            Error::Dump { .. } | Error::Link(_) => Failure::Unfinished(format!("the front end stopped: {error}")),
        }
    }
}

impl Failure {
    pub fn timeout(stage: &str) -> Failure {
        Failure::stopped(stage, Limit::Timeout)
    }

    pub fn stopped(stage: &str, limit: Limit) -> Failure {
        Failure::Unfinished(format!("{stage} {limit}"))
    }

    /// One line without colours.
    pub fn reason(&self) -> String {
        let (Failure::BadInput(text) | Failure::Rejected(text) | Failure::Unfinished(text)) = self;
        anstream::adapter::strip_str(text.lines().next().unwrap_or_default()).to_string()
    }
}
