//! Lists the ways into some checks, by the call graph or by what dataflow leaves of it.
//!
//! A program has far too many stacks to go through. But once a call breaks a check's precondition, the rest of the stack
//! does not matter to that check. So a walk down from a root carries the checks that are still *free*, takes the others
//! from a table of what may fail below each function, and returns to a call only with free checks that are new there.
//!
//! ```text
//! /// Panics if `i >= 8`.
//! pub fn at(i) { guard(i) @1; rest() @2 }      below `at`: the assertion in `guard`, and an overflow in `rest`
//! pub fn f(i) { at(i) @3 }                     @3 is the way into the assertion; the walk goes on for the overflow
//! ```

use super::check_graph::{CheckGraph, Leads};
use super::trail::{HolderId, Tracer, Trail};
use crate::report::Way;
use aplomb_dataflow::{End, Lead};
use aplomb_ir::{CheckId, CheckKind, Deadline, FunctionId, SiteId};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A function's analysis relies on its callers', so below one that has none only the call graph holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Visit {
    function: FunctionId,
    is_analysed: bool,
}

/// What may fail in a call.
#[derive(Clone, Default, PartialEq)]
struct Below {
    /// By their positions among the listed checks.
    checks: FixedBitSet,
    /// The failures that belong to the caller's site.
    passed_up: BTreeSet<CheckKind>,
}

struct Lister<'a> {
    tracer: &'a Tracer<'a>,
    graph: &'a CheckGraph,
    analysed: &'a Leads,
    /// Sorted.
    checks: Vec<CheckId>,
    below: FxHashMap<Visit, Below>,
    /// The leads below which something may fail.
    risky: FxHashMap<Visit, Vec<(&'a Lead, Below)>>,
    /// The checks that are written in each function.
    held: FxHashMap<HolderId, FixedBitSet>,
    deadline: Deadline,
}

/// `analysed` has what dataflow found of each function that it analysed. `None` if the time runs out.
///
/// It leaves out, and also gives, those of the `optional` checks that over `most_roots` roots reach.
pub fn list(
    tracer: &Tracer,
    (graph, analysed): (&CheckGraph, &Leads),
    checks: &BTreeSet<CheckId>,
    (optional, most_roots): (&BTreeSet<CheckId>, usize),
    deadline: Deadline,
) -> Option<(BTreeSet<Way>, BTreeSet<CheckId>)> {
    let reaching = graph.reaching(checks);
    let checks = Vec::from_iter(checks.iter().copied());
    let mut held = FxHashMap::<HolderId, FixedBitSet>::default();
    for (position, check) in checks.iter().enumerate() {
        held.entry(tracer.holder_of(check.site)).or_default().grow_and_insert(position);
    }
    let (below, risky) = Default::default();
    let mut lister = Lister { tracer, graph, analysed, checks, below, risky, held, deadline };
    let roots = tracer.program.roots.iter().filter(|root| reaching.contains(root));
    let roots = Vec::from_iter(roots.map(|&function| lister.visit(function, true)));
    lister.tabulate(&roots, &reaching)?;
    let (mut ways, mut left_out, mut listed) = (BTreeSet::new(), BTreeSet::new(), FixedBitSet::new());
    for (position, check) in lister.checks.iter().enumerate() {
        let reaching = roots.iter().filter(|root| lister.below[root].checks.contains(position));
        if optional.contains(check) && reaching.count() > most_roots {
            left_out.insert(*check);
        } else {
            listed.grow_and_insert(position);
        }
    }
    for root in roots {
        lister.walk(root, &listed, &mut ways)?;
    }
    tracing::debug!(checks = lister.checks.len(), ways = ways.len(), "listed");
    Some((ways, left_out))
}

impl<'a> Lister<'a> {
    /// `None` once the time is up.
    fn go_on(&self) -> Option<()> {
        (!self.deadline.has_passed()).then_some(())
    }

    fn visit(&self, function: FunctionId, is_caller_analysed: bool) -> Visit {
        Visit { function, is_analysed: is_caller_analysed && self.analysed.contains_key(&function) }
    }

    fn leads(&self, visit: Visit) -> &'a BTreeSet<Lead> {
        if visit.is_analysed { &self.analysed[&visit.function] } else { &self.graph.leads[&visit.function] }
    }

    fn tabulate(&mut self, roots: &[Visit], reaching: &BTreeSet<FunctionId>) -> Option<()> {
        let (mut callees_first, mut pending) = (Vec::new(), Vec::from_iter(roots.iter().map(|&root| (root, false))));
        while let Some((visit, is_done)) = pending.pop() {
            if is_done {
                callees_first.push(visit);
            } else if self.below.insert(visit, Below::default()).is_none() {
                pending.push((visit, true));
                for lead in self.leads(visit) {
                    if let End::Call(callee) = lead.end
                        && (reaching.contains(&callee) || self.graph.passing_up.contains(&callee))
                    {
                        pending.push((self.visit(callee, visit.is_analysed), false));
                    }
                }
            }
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &visit in &callees_first {
                self.go_on()?;
                let mut all = Below::default();
                for lead in self.leads(visit) {
                    let Below { checks, passed_up } = self.at_end(visit, lead);
                    all.checks.union_with(&checks);
                    all.passed_up.extend(passed_up);
                }
                has_grown |= all != self.below[&visit];
                self.below.insert(visit, all);
            }
        }
        for visit in callees_first {
            let leads = self.leads(visit).iter().map(|lead| (lead, self.at_end(visit, lead)));
            let risky = leads.filter(|(_, below)| !below.checks.is_clear() || !below.passed_up.is_empty()).collect();
            self.risky.insert(visit, risky);
        }
        Some(())
    }

    /// What may fail at the end of a lead.
    fn at_end(&self, visit: Visit, lead: &Lead) -> Below {
        let mut below = match lead.end {
            End::Failure(kind) => Below { checks: FixedBitSet::new(), passed_up: BTreeSet::from([kind]) },
            End::Call(callee) => self.below.get(&self.visit(callee, visit.is_analysed)).cloned().unwrap_or_default(),
        };
        below.checks.grow(self.checks.len());
        if let Some(&site) = lead.sites.last() {
            below.checks.extend(self.checks_at(site, &std::mem::take(&mut below.passed_up)));
        }
        below
    }

    fn checks_at(&self, site: SiteId, kinds: &BTreeSet<CheckKind>) -> impl Iterator<Item = usize> {
        kinds.iter().filter_map(move |&kind| self.checks.binary_search(&CheckId { site, kind }).ok())
    }

    fn walk(&self, root: Visit, listed: &FixedBitSet, ways: &mut BTreeSet<Way>) -> Option<()> {
        let mut pending = vec![(root, Trail::default(), listed.clone())];
        let mut walked: FxHashMap<(Visit, Trail), FixedBitSet> = FxHashMap::default();
        while let Some((visit, trail, free)) = pending.pop() {
            self.go_on()?;
            for (lead, below) in self.risky.get(&visit).into_iter().flatten() {
                if below.passed_up.is_empty() && below.checks.is_disjoint(&free) {
                    continue;
                }
                let mut free_below = below.checks.clone();
                free_below.extend(trail.last().into_iter().flat_map(|site| self.checks_at(site, &below.passed_up)));
                free_below.intersect_with(&free);
                if free_below.is_clear() {
                    continue;
                }
                let mut after = self.tracer.along(&trail, lead.sites.iter().copied());
                let End::Call(callee) = lead.end else {
                    ways.extend(free_below.ones().filter_map(|at| self.tracer.way_into(&after, self.checks[at])));
                    continue;
                };
                if after.has_guarded_calls() {
                    for at in Vec::from_iter(free_below.ones()) {
                        if self.tracer.breaks_precondition(&after, self.checks[at]) {
                            ways.extend(self.tracer.way_into(&after, self.checks[at]));
                            free_below.remove(at);
                        }
                    }
                    after.forget_guarded_calls();
                }
                let callee = self.visit(callee, visit.is_analysed);
                // On the way to a check in another function there will be a later call, so many trails are one.
                let mut near =
                    after.last().and_then(|it| self.held.get(&self.tracer.holder_of(it))).cloned().unwrap_or_default();
                near.intersect_with(&free_below);
                free_below.difference_with(&near);
                for (trail, mut checks) in [(after.without_last_call(), free_below), (after, near)] {
                    if !checks.is_clear() {
                        let known = walked.entry((callee, trail.clone())).or_default();
                        checks.difference_with(known);
                        known.union_with(&checks);
                        pending.extend((!checks.is_clear()).then_some((callee, trail, checks)));
                    }
                }
            }
        }
        Some(())
    }
}
