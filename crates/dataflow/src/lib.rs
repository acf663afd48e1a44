//! aplomb's dataflow engine. This crate is internal: it has no stable interface.

use aplomb_ir::{CheckId, Deadline, Program};
use std::collections::BTreeMap;

/// Why a check is not proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(String);

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Proves the checks that no root reaches.
pub fn prove(program: &Program, _: Deadline) -> BTreeMap<CheckId, Result<(), Reason>> {
    let reached = aplomb_ir::Blame::new(program).checks_from(&program.roots);
    let verdict = |check| if reached.contains(check) { Err(Reason("an entry may reach it".into())) } else { Ok(()) };
    program.checks.iter().map(|check| (*check, verdict(check))).collect()
}
