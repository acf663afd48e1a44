//! What the steps of a replay hand to each other.

use std::path::PathBuf;

/// The error finishes the sentence "the interpreter fails here, but".
pub type Outcome<T> = Result<T, String>;

/// A compiled counterexample.
pub struct Executable {
    pub path: PathBuf,
    /// Chooses among the programs of a batch.
    pub argument: Option<String>,
}
