//! What the engines are asked of one package.

use super::switch::Switch;
use crate::doubts::Unknown;
use crate::front_end::Subject;
use crate::options::Engines;
use aplomb_ir::CheckId;
use aplomb_work::{Allowance, Key};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The checks of one package that are to be decided.
pub struct Task<'a> {
    pub subject: &'a Subject,
    pub checks: BTreeSet<CheckId>,
    /// Not worth more than dataflow.
    pub excluded: BTreeSet<CheckId>,
    pub restricted: BTreeMap<CheckId, Restriction>,
    /// Why the provers, which are then not among the engines, have already failed on a check.
    pub unproved: BTreeMap<CheckId, Unknown>,
    pub engines: Engines,
    /// Those of a compiled search, if it may get one.
    pub seeds: Option<Arc<Vec<Vec<u8>>>>,
    pub allowance: Allowance,
}

/// For a check on which some engines would only repeat a failure.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Restriction {
    NoSearch,
    OnlyDataflow,
}

impl Task<'_> {
    pub fn new(subject: &Subject, engines: Engines, allowance: Allowance) -> Task<'_> {
        let (excluded, restricted, unproved) = Default::default();
        Task {
            subject,
            checks: subject.program.checks.clone(),
            excluded,
            restricted,
            unproved,
            engines,
            seeds: None,
            allowance,
        }
    }

    /// Of all that its outcome depends on. That names lines, so it includes where the code is.
    pub fn key(&self, program: Key) -> Key {
        let bodies = self.subject.program.functions.iter().flat_map(|function| &function.body.blocks);
        let statements = Vec::from_iter(bodies.flat_map(|block| &block.statements).map(|statement| statement.span));
        let sites = Vec::from_iter(self.subject.program.sites.iter().map(|site| site.span));
        let unproved = Vec::from_iter(self.unproved.iter().map(|(id, unknown)| (id, unknown.reason())));
        let question = (&self.checks, &self.excluded, &self.restricted, unproved, self.engines, self.allowance.effort);
        Key::of(("outcome", program, statements, sites, question, &self.seeds, Switch::read()))
    }
}
