//! What the engines are asked of one package.

use crate::finding::Findings;
use crate::front_end::Subject;
use aplomb_dataflow::TypeInvariant;
use aplomb_ir::CheckId;
use std::collections::{BTreeMap, BTreeSet};

/// The checks of one package that are to be decided, and what earlier runs tell of them.
pub struct Task<'a> {
    pub subject: &'a Subject,
    pub checks: BTreeSet<CheckId>,
    /// Not worth more than dataflow.
    pub excluded: BTreeSet<CheckId>,
    pub restricted: BTreeMap<CheckId, Restriction>,
    pub known: Findings,
    pub invariants: Vec<TypeInvariant>,
    /// What the checks were before an edit; for the unknown ones, an edit outside their own functions.
    pub were_refuted: BTreeSet<CheckId>,
    pub were_unknown: BTreeSet<CheckId>,
    /// Whether to take the steps that are slow and seldom decide anything in a whole package.
    pub is_thorough: bool,
}

/// For a check on which some engines would only repeat a failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Restriction {
    NoSearch,
    OnlyDataflow,
}

impl Task<'_> {
    pub fn new(subject: &Subject) -> Task<'_> {
        let (excluded, restricted, known, invariants, were_refuted, were_unknown) = Default::default();
        Task {
            subject,
            checks: subject.program.checks.clone(),
            excluded,
            restricted,
            known,
            invariants,
            were_refuted,
            were_unknown,
            is_thorough: true,
        }
    }
}
