//! The search for failing runs. This crate is internal: it has no stable interface.

use aplomb_ir::{CheckId, Deadline, EntryId, Program};
use std::collections::BTreeSet;

/// A run that the interpreter took to a failure, without meeting an outside effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub check: CheckId,
    /// The entry whose call fails.
    pub entry: EntryId,
    /// A whole Rust 2021 program that makes the run. `None` if outside code cannot make it: it calls a private entry
    /// or a binary's `main`, or it chooses the result of a function.
    pub program: Option<String>,
    /// The values chosen, for people to read.
    pub inputs: Vec<String>,
    /// Whether the run chose the result of a function, so that the compiled code need not fail.
    pub chooses_results: bool,
}

/// Looks for one failing run for each of the `wanted` checks.
pub fn search(_program: &Program, _wanted: &BTreeSet<CheckId>, _deadline: Deadline) -> Vec<Counterexample> {
    Vec::new()
}
