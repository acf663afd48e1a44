//! Which checks each function can fail, going by the call graph alone.

use crate::*;
use std::collections::BTreeSet;

pub struct Blame<'p> {
    program: &'p Program,
    /// For each function, the kinds of failure that it passes up to its caller's site.
    passed_up: IndexVec<FunctionId, BTreeSet<CheckKind>>,
}

impl<'p> Blame<'p> {
    pub fn new(program: &'p Program) -> Blame<'p> {
        let mut blame = Blame { program, passed_up: program.functions.iter().map(|_| BTreeSet::new()).collect() };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // Callees tend to be numbered after their callers.
            for (id, function) in program.functions.iter_enumerated().rev() {
                for statement in function.body.statements() {
                    if let (None, kinds) = blame.failures(statement) {
                        kinds.into_iter().for_each(|kind| changed |= blame.passed_up[id].insert(kind));
                    }
                }
            }
        }
        blame
    }

    /// A statement's site, and the kinds of failure that are charged to it.
    pub fn failures(&self, statement: &StatementKind) -> (Option<SiteId>, Vec<CheckKind>) {
        match *statement {
            StatementKind::Check { kind, site, .. } => (site, vec![kind]),
            StatementKind::Call { callee, site, .. } => {
                let inherited = self.program.targets(callee).into_iter().flat_map(|target| &self.passed_up[target]);
                let unseen = self.program.external(callee).is_some_and(|external| external.may_panic);
                (site, inherited.copied().chain(unseen.then_some(CheckKind::Call)).collect())
            }
            StatementKind::Assign(..) | StatementKind::Assume { .. } => (None, Vec::new()),
        }
    }

    /// The kinds of failure in `function` that are charged to its caller.
    pub fn passed_up(&self, function: FunctionId) -> &BTreeSet<CheckKind> {
        &self.passed_up[function]
    }

    /// The checks written in `function` itself, or charged to its calls.
    pub fn checks_in(&self, function: FunctionId) -> impl Iterator<Item = CheckId> {
        self.program.functions[function].body.statements().flat_map(|statement| {
            let (site, kinds) = self.failures(statement);
            kinds.into_iter().filter_map(move |kind| Some(CheckId { site: site?, kind }))
        })
    }

    /// The checks in `starts` and in everything that they call.
    pub fn checks_from(&self, starts: &[FunctionId]) -> BTreeSet<CheckId> {
        self.program.reachable_from(starts).into_iter().flat_map(|function| self.checks_in(function)).collect()
    }
}

impl Program {
    /// `starts` and everything that they call, directly or not.
    pub fn reachable_from(&self, starts: &[FunctionId]) -> BTreeSet<FunctionId> {
        let mut reached = BTreeSet::new();
        let mut pending = starts.to_vec();
        while let Some(function) = pending.pop() {
            if reached.insert(function) {
                for statement in self.functions[function].body.statements() {
                    if let StatementKind::Call { callee, .. } = statement {
                        pending.extend(self.targets(*callee));
                    }
                }
            }
        }
        reached
    }
}
