//! Why a solver gives no answer.

use std::fmt::Display;

/// How much of a solver's output an error quotes.
const QUOTED_CHARS: usize = 120;

/// After any of these the process is gone, and each further request fails in the same way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("Z3 cannot be started: {0}")]
    Start(String),
    #[error("Z3 ran out of time")]
    Timeout,
    #[error("Z3 ran out of steps")]
    Steps,
    #[error("Z3 ran out of memory")]
    Memory,
    #[error("Z3 was stopped")]
    Cancelled,
    #[error("Z3 crashed ({0})")]
    Crashed(String),
    #[error("Z3 rejected a query: {0}")]
    Rejected(String),
    #[error("Z3 gave a reply that cannot be read: {0}")]
    Nonsense(String),
    #[error("a query cannot be saved: {0}")]
    Save(String),
}

impl Error {
    pub(crate) fn nonsense(reply: impl Display) -> Error {
        Error::Nonsense(excerpt(&reply.to_string()))
    }
}

pub(crate) fn excerpt(text: &str) -> String {
    text.trim().chars().take(QUOTED_CHARS).map(|each| if each.is_control() { ' ' } else { each }).collect()
}
