//! Which callables are worth calling: those that lead to a check that is still open.

use crate::catalogue::{Catalogue, NEVER};
use crate::dictionary::Dictionary;
use aplomb_analyses::CallGraph;
use aplomb_ir::{Blame, CheckId, FunctionId, IndexVec, SiteId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

pub(crate) struct Aim {
    open: BTreeSet<CheckId>,
    open_sites: FxHashSet<SiteId>,
    /// For each callable, the open checks that it may fail.
    checks: Vec<Vec<CheckId>>,
    /// For each callable, the constants of all that it calls.
    pub dictionaries: Vec<Dictionary>,
    pub is_target: Vec<bool>,
    pub targets: Vec<usize>,
    /// For each callable, how much of the search it deserves.
    pub shares: Vec<f64>,
}

impl Aim {
    pub fn new(catalogue: &Catalogue, wanted: &BTreeSet<CheckId>) -> Aim {
        let program = catalogue.program;
        let blame = Blame::new(program);
        let own: IndexVec<FunctionId, Vec<CheckId>> = program
            .functions
            .indices()
            .map(|id| blame.checks_in(id).filter(|it| wanted.contains(it)).collect())
            .collect();
        let calls = CallGraph::new(program);
        let constants: IndexVec<FunctionId, Dictionary> =
            program.functions.iter().map(|function| Dictionary::of(program, function)).collect();

        let survey = |index: usize| {
            let reached = calls.below([catalogue.callable(index).function]);
            let is_usable = catalogue.callable(index).entry.is_some() && catalogue.call_rank(index) != NEVER;
            let checks: BTreeSet<_> = reached.iter().filter(|_| is_usable).flat_map(|&it| &own[it]).copied().collect();
            (Vec::from_iter(checks), Dictionary::union(reached.iter().map(|&function| &constants[function])))
        };
        let (checks, dictionaries): (Vec<_>, _) = (0..catalogue.signatures.len()).into_par_iter().map(survey).unzip();
        let open = checks.iter().flatten().copied().collect();
        let (is_target, targets, shares) = Default::default();
        let mut aim = Aim { open, open_sites: FxHashSet::default(), checks, dictionaries, is_target, targets, shares };
        aim.close(&[]);
        aim
    }

    pub fn open_checks(&self) -> usize {
        self.open.len()
    }

    pub fn into_open(self) -> BTreeSet<CheckId> {
        self.open
    }

    pub fn is_open(&self, check: CheckId) -> bool {
        self.open.contains(&check)
    }

    pub fn is_open_site(&self, site: Option<SiteId>) -> bool {
        site.is_some_and(|site| self.open_sites.contains(&site))
    }

    pub fn close(&mut self, found: &[CheckId]) {
        self.open.retain(|check| !found.contains(check));
        self.open_sites = self.open.iter().map(|check| check.site).collect();
        self.checks.iter_mut().for_each(|checks| checks.retain(|check| !found.contains(check)));
        self.is_target = self.checks.iter().map(|checks| !checks.is_empty()).collect();
        self.targets = (0..self.checks.len()).filter(|&callable| self.is_target[callable]).collect();
        // Each check divides one share among the callables that lead to it.
        let mut ways = rustc_hash::FxHashMap::<CheckId, f64>::default();
        self.checks.iter().flatten().for_each(|&check| *ways.entry(check).or_default() += 1.0);
        self.shares =
            self.checks.iter().map(|checks| checks.iter().map(|it| 1.0 / ways[it]).sum::<f64>().sqrt()).collect();
    }
}
