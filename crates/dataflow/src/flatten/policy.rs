//! Which calls are inlined, and how much precision is paid for.
//!
//! Inlining is exact, but copies a function into each of its callers, and theirs. So at first a function is
//! *summarised* if its copies would be many and large, which keeps all the graphs together about as large as the
//! program. A closure or an iterator's adaptor has one caller, and so is inlined. So is what std does with a `dyn` or a
//! function pointer, as in formatting: a summary would not know which code that runs.
//!
//! Precision falls as the work on one graph mounts up, so that it gets finished.

use crate::survey::Survey;
use aplomb_analyses::callees;
use aplomb_ir::{Callee, FunctionId, IndexVec, Origin, Program};
use std::collections::BTreeSet;

pub fn knob(name: &str, default: usize) -> usize {
    std::env::var(name).ok().and_then(|it| it.parse().ok()).unwrap_or(default)
}

/// Sizes count statements, with those of inlined callees.
pub struct Precision {
    /// The work after which the next precision takes over.
    until: usize,
    inline_limit: usize,
    /// Paths are merged before a larger call, rather than each inlining it.
    large_call: usize,
    /// The most paths that are kept apart at one point of a function.
    pub partitions: usize,
    /// The most work that unrolling one loop may take.
    pub unroll_work: usize,
}

/// When the type is not known and a call has more targets than this, each is summarised.
pub const MAX_INLINED_TARGETS: usize = 3;
/// The most work for one graph.
pub const MAX_WORK: usize = 2_000_000;

const PRECISIONS: [Precision; 3] = [
    Precision { until: 100_000, inline_limit: 40_000, large_call: 400, partitions: 6, unroll_work: 20_000 },
    Precision { until: 700_000, inline_limit: 8_000, large_call: 100, partitions: 3, unroll_work: 0 },
    Precision { until: usize::MAX, inline_limit: 200, large_call: 50, partitions: 2, unroll_work: 0 },
];

#[derive(Clone, Copy)]
pub enum Inlining {
    /// A large function with many callers is summarised.
    Modular,
    /// As much as one graph can hold.
    Deep,
}

/// A precision, applied to a program.
pub struct Policy {
    pub precision: Precision,
    sizes: IndexVec<FunctionId, usize>,
    is_inlined: IndexVec<FunctionId, bool>,
}

pub struct Policies([Policy; PRECISIONS.len()]);

impl Policies {
    pub fn new(survey: &Survey, inlining: Inlining) -> Policies {
        let (order, mut is_shared) = (callees_first(survey), survey.program.functions.iter().map(|_| false).collect());
        if let Inlining::Modular = inlining {
            let [finest, ..] = PRECISIONS;
            is_shared = worth_sharing(survey, &order, &Policy::new(survey, &order, finest, &is_shared));
        }
        Policies(PRECISIONS.map(|precision| Policy::new(survey, &order, precision, &is_shared)))
    }

    pub fn after(&self, work: usize) -> &Policy {
        &self.0[self.0.partition_point(|policy| policy.precision.until <= work)]
    }
}

impl Policy {
    fn new(
        survey: &Survey,
        order: &[FunctionId],
        precision: Precision,
        is_shared: &IndexVec<FunctionId, bool>,
    ) -> Policy {
        let program = survey.program;
        let mut sizes: IndexVec<FunctionId, usize> = program.functions.iter().map(|_| 0).collect();
        let mut is_inlined: IndexVec<FunctionId, bool> = program.functions.iter().map(|_| false).collect();
        for &function in order {
            let body = &program.functions[function].body;
            let inlined = |callee| {
                let targets = likely_inlined(program, callee).into_iter().filter(|&target| is_inlined[target]);
                targets.map(|target| sizes[target]).max().unwrap_or(0)
            };
            sizes[function] = body.statements().count() + callees(body).map(inlined).sum::<usize>();
            // A root is analysed on its own anyway, so inlining it gains less.
            let limit = precision.inline_limit / if survey.roots.contains(&function) { 4 } else { 1 };
            is_inlined[function] = sizes[function] <= limit && !is_shared[function];
        }
        Policy { precision, sizes, is_inlined }
    }

    pub fn inlines(&self, function: FunctionId) -> bool {
        self.is_inlined[function]
    }

    pub fn size(&self, function: FunctionId) -> usize {
        self.sizes[function]
    }

    pub fn is_large(&self, function: FunctionId) -> bool {
        self.sizes[function] > self.precision.large_call
    }
}

fn likely_inlined(program: &Program, callee: Callee) -> Vec<FunctionId> {
    Some(program.targets(callee)).filter(|targets| targets.len() <= MAX_INLINED_TARGETS).unwrap_or_default()
}

/// Each function after those that it is likely to inline, but for the ones that close a recursion.
fn callees_first(survey: &Survey) -> Vec<FunctionId> {
    let (program, mut order, mut seen) = (survey.program, Vec::new(), BTreeSet::new());
    let starts = survey.reached.iter().rev().chain(survey.roots.iter().rev());
    let mut pending = Vec::from_iter(starts.map(|&function| (function, false)));
    while let Some((function, is_done)) = pending.pop() {
        if is_done {
            order.push(function);
        } else if seen.insert(function) {
            pending.push((function, true));
            let targets = callees(&program.functions[function].body).flat_map(|callee| likely_inlined(program, callee));
            pending.extend(targets.map(|target| (target, false)));
        }
    }
    order
}

/// The functions whose copies would cost too much, if all that `deep` inlines were inlined.
fn worth_sharing(survey: &Survey, order: &[FunctionId], deep: &Policy) -> IndexVec<FunctionId, bool> {
    let program = survey.program;
    let (small, small_in_std, most_copied) = (knob("K_SMALL", 400), knob("K_STD", 1500), knob("K_COPIED", 20_000));
    let mut dispatches: IndexVec<FunctionId, bool> = program.functions.iter().map(|_| false).collect();
    for &function in order.iter().filter(|&&function| program.functions[function].origin == Origin::Std) {
        dispatches[function] = callees(&program.functions[function].body).any(|callee| match callee {
            Callee::Function(target) => dispatches[target],
            other => matches!(other, Callee::Dispatch(_)),
        });
    }
    let may_be_shared = |function: FunctionId| match program.functions[function].origin {
        Origin::Std => deep.size(function) > small_in_std && !dispatches[function],
        _ => deep.size(function) > small,
    };

    let mut is_shared: IndexVec<FunctionId, bool> = program.functions.iter().map(|_| false).collect();
    let mut is_counted = is_shared.clone();
    let mut copies: IndexVec<FunctionId, usize> = program.functions.iter().map(|_| 0).collect();
    survey.roots.iter().for_each(|&root| copies[root] = 1);
    for &function in order.iter().rev() {
        let copied = deep.size(function).saturating_mul(copies[function].saturating_sub(1));
        is_shared[function] = may_be_shared(function) && copied > most_copied;
        is_counted[function] = true;
        let own = if is_shared[function] || !deep.inlines(function) { 1 } else { copies[function].max(1) };
        for callee in callees(&program.functions[function].body).flat_map(|callee| likely_inlined(program, callee)) {
            copies[callee] = copies[callee].saturating_add(own);
            // It closes a recursion, every path through which would be copied.
            is_shared[callee] |= is_counted[callee] && callee != function && may_be_shared(callee);
        }
    }
    is_shared
}
