//! Makes a program in which each way is a check of its own, so that every engine can decide it.
//!
//! Each function on a way is copied once for each trail that leads to it, and its checks get new sites:
//!
//! ```text
//! fn wrapped(i) { at(i % 9) }              fn wrapped(i) { at'(i % 9) }     fn at'(i) { check i < 8 @2 }
//! fn at(i) { check i < 8 @1 }      ==>     fn at(i) { check i < 8 @1 }
//! ```
//!
//! The copies do what the originals do, and a new site has its original's place, so a counterexample replays as it is.

use super::check_graph::CheckGraph;
use super::trail::{Tracer, Trail};
use crate::report::Way;
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// The most statements that may be copied.
const MOST_STATEMENTS: usize = 400_000;

pub struct Copied {
    /// Its checks are those of `ways`.
    pub program: Program,
    /// A way may be several checks, and fails if one does.
    pub ways: BTreeMap<CheckId, Way>,
    pub originals: BTreeMap<SiteId, SiteId>,
}

struct Copier<'p> {
    tracer: &'p Tracer<'p>,
    wanted: BTreeSet<&'p Way>,
    wanted_sites: BTreeSet<SiteId>,
    /// For each root, the functions that reach a check into which it has a wanted way. `None` stands for any root.
    reaching: BTreeMap<Option<&'p str>, BTreeSet<FunctionId>>,
    copies: FxHashMap<(FunctionId, Trail), FunctionId>,
    sites: FxHashMap<Trail, SiteId>,
    /// The copies whose calls still go to originals.
    pending: Vec<(FunctionId, Trail)>,
    copied: Copied,
}

/// `None` if it would be too large.
pub fn copy<'p>(tracer: &'p Tracer<'p>, graph: &CheckGraph, wanted: &[&'p Way]) -> Option<Copied> {
    let mut checks: BTreeMap<Option<&str>, Vec<CheckId>> = BTreeMap::new();
    for way in wanted {
        checks.entry(Some(&way.root)).or_default().push(way.check);
        checks.entry(None).or_default().push(way.check);
    }
    let mut copier = Copier {
        tracer,
        wanted: wanted.iter().copied().collect(),
        wanted_sites: wanted.iter().map(|way| way.check.site).collect(),
        reaching: checks.into_iter().map(|(root, checks)| (root, graph.reaching(&checks))).collect(),
        copies: FxHashMap::default(),
        sites: FxHashMap::default(),
        pending: Vec::new(),
        copied: Copied { program: tracer.program.clone(), ways: BTreeMap::new(), originals: BTreeMap::new() },
    };
    copier.copy_starts();
    let mut statement_count = 0;
    while let Some((function, trail)) = copier.pending.pop() {
        statement_count += copier.copied.program.functions[function].body.statements().count();
        if statement_count > MOST_STATEMENTS {
            return None;
        }
        copier.redirect(function, &trail);
    }
    copier.copied.program.checks = copier.copied.ways.keys().copied().collect();
    Some(copier.copied)
}

impl<'p> Copier<'p> {
    /// Runs start in copies, so that a function's ways as a root are not mixed with those of its callers.
    fn copy_starts(&mut self) {
        let original = self.tracer.program;
        let (mut roots, mut entries, mut api) =
            (original.roots.clone(), original.entries.clone(), original.api.clone());
        let starts = (roots.iter_mut())
            .chain(entries.iter_mut().flat_map(|entry| &mut entry.functions))
            .chain(api.callables.iter_mut().map(|callable| &mut callable.function));
        for function in starts {
            *function = self.function(*function, &Trail::default());
        }
        let program = &mut self.copied.program;
        (program.roots, program.entries, program.api) = (roots, entries, api);
    }

    fn function(&mut self, original: FunctionId, trail: &Trail) -> FunctionId {
        let root = self.tracer.root(trail).filter(|_| !self.tracer.is_at_outlet(trail));
        if !self.reaching.get(&root).is_some_and(|reaching| reaching.contains(&original)) {
            return original;
        }
        *self.copies.entry((original, trail.clone())).or_insert_with(|| {
            let copy = self.copied.program.functions.push(self.tracer.program.functions[original].clone());
            self.pending.push((copy, trail.clone()));
            copy
        })
    }

    fn redirect(&mut self, copy: FunctionId, trail: &Trail) {
        let mut blocks = std::mem::take(&mut self.copied.program.functions[copy].body.blocks);
        for statement in blocks.iter_mut().flat_map(|block| &mut block.statements) {
            let (site, callee) = match &mut statement.kind {
                StatementKind::Check { site, .. } => (site, None),
                StatementKind::Call { site, callee, .. } => (site, Some(callee)),
                _ => continue,
            };
            let after = self.tracer.along(trail, *site);
            if let Some(callee) = callee {
                *callee = self.callee(*callee, &after);
            }
            if let Some(site) = site {
                *site = self.site(*site, after);
            }
        }
        self.copied.program.functions[copy].body.blocks = blocks;
    }

    fn callee(&mut self, original: Callee, trail: &Trail) -> Callee {
        match original {
            Callee::Function(function) => Callee::Function(self.function(function, trail)),
            Callee::Dispatch(id) => {
                let mut dispatch = self.tracer.program.dispatches[id].clone();
                for (_, target) in &mut dispatch.targets {
                    *target = self.function(*target, trail);
                }
                Callee::Dispatch(self.copied.program.dispatches.push(dispatch))
            }
            Callee::Intrinsic(_) | Callee::External(_) => original,
        }
    }

    fn site(&mut self, original: SiteId, trail: Trail) -> SiteId {
        if !self.wanted_sites.contains(&original) {
            return original;
        }
        let ways = CheckKind::ALL.into_iter().filter_map(|kind| self.tracer.way(&trail, kind));
        let ways = Vec::from_iter(ways.filter(|way| self.wanted.contains(way)));
        if ways.is_empty() {
            return original;
        }
        let sites = &mut self.copied.program.sites;
        let site = *self.sites.entry(trail).or_insert_with(|| sites.push(sites[original].clone()));
        self.copied.originals.insert(site, original);
        self.copied.ways.extend(ways.into_iter().map(|way| (CheckId { site, kind: way.check.kind }, way)));
        site
    }
}
