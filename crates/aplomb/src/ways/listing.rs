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
use super::trail::{Tracer, Trail};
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
    deadline: Deadline,
}

/// `analysed` has what dataflow found of each function that it analysed. `None` if the time runs out.
pub fn list(
    tracer: &Tracer,
    (graph, analysed): (&CheckGraph, &Leads),
    checks: &BTreeSet<CheckId>,
    deadline: Deadline,
) -> Option<BTreeSet<Way>> {
    let reaching = graph.reaching(checks);
    let checks = Vec::from_iter(checks.iter().copied());
    let mut lister = Lister { tracer, graph, analysed, checks, below: FxHashMap::default(), deadline };
    let roots = tracer.program.roots.iter().filter(|root| reaching.contains(root));
    let roots = Vec::from_iter(roots.map(|&function| lister.visit(function, true)));
    lister.tabulate(&roots, &reaching)?;
    let mut ways = BTreeSet::new();
    for root in roots {
        lister.walk(root, &mut ways)?;
    }
    Some(ways)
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
                    let Below { checks, passed_up } = self.at_end(visit, lead, lead.sites.last().copied());
                    all.checks.union_with(&checks);
                    all.passed_up.extend(passed_up);
                }
                has_grown |= all != self.below[&visit];
                self.below.insert(visit, all);
            }
        }
        Some(())
    }

    /// What may fail at the end of a lead, if `site` is the last on the stack.
    fn at_end(&self, visit: Visit, lead: &Lead, site: Option<SiteId>) -> Below {
        let mut below = match lead.end {
            End::Failure(kind) => Below { checks: FixedBitSet::new(), passed_up: BTreeSet::from([kind]) },
            End::Call(callee) => self.below.get(&self.visit(callee, visit.is_analysed)).cloned().unwrap_or_default(),
        };
        below.checks.grow(self.checks.len());
        if let Some(site) = site {
            for kind in std::mem::take(&mut below.passed_up) {
                below.checks.extend(self.checks.binary_search(&CheckId { site, kind }).ok());
            }
        }
        below
    }

    fn walk(&self, root: Visit, ways: &mut BTreeSet<Way>) -> Option<()> {
        let mut pending = vec![(root, Trail::default(), self.below[&root].checks.clone())];
        let mut walked: FxHashMap<(Visit, Trail), FixedBitSet> = FxHashMap::default();
        while let Some((visit, trail, free)) = pending.pop() {
            self.go_on()?;
            for lead in self.leads(visit) {
                let mut free_below = self.at_end(visit, lead, lead.sites.last().copied().or(trail.last())).checks;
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
                let known = walked.entry((callee, after.clone())).or_default();
                free_below.difference_with(known);
                if !free_below.is_clear() {
                    known.union_with(&free_below);
                    pending.push((callee, after, free_below));
                }
            }
        }
        Some(())
    }
}
