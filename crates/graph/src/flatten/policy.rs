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

/// A function with no more statements than this, those of its inlined callees included, is always inlined. The models
/// of std take many statements to say little.
const SMALL: usize = 400;
const SMALL_IN_STD: usize = 1500;
/// The most statements that the copies of a larger one may add.
const MOST_COPIED: usize = 20_000;
/// The largest function that is inlined for a solver.
const LARGEST_FOR_SOLVER: usize = 2500;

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
    /// As much as a solver can take. A recursive function is never inlined, not even once.
    ForSolver,
}

/// A precision, applied to a program.
pub struct Policy {
    pub precision: Precision,
    sizes: IndexVec<FunctionId, usize>,
    is_inlined: IndexVec<FunctionId, bool>,
}

pub struct Policies {
    by_precision: [Policy; PRECISIONS.len()],
    inlining: Inlining,
}

impl Policies {
    pub fn new(survey: &Survey, inlining: Inlining) -> Policies {
        let order = callees_first(survey);
        let mut is_shared: IndexVec<FunctionId, bool> = survey.program.functions.iter().map(|_| false).collect();
        let mut precisions = PRECISIONS;
        match inlining {
            Inlining::Modular => {
                let [finest, ..] = PRECISIONS;
                is_shared = worth_sharing(survey, &order, &Policy::new(survey, &order, finest, &is_shared));
            }
            Inlining::Deep => {}
            Inlining::ForSolver => {
                let components = survey.calls.components(&survey.program.roots);
                for &function in components.iter().filter(|it| survey.calls.is_recursive(it)).flatten() {
                    is_shared[function] = true;
                }
                for precision in &mut precisions {
                    precision.inline_limit = precision.inline_limit.min(LARGEST_FOR_SOLVER);
                }
            }
        }
        Policies { by_precision: precisions.map(|it| Policy::new(survey, &order, it, &is_shared)), inlining }
    }

    /// Whether it is inlined even under a call of itself. In std that is seldom a recursion: one `write!` formats a
    /// value whose `fmt` has another.
    pub fn reenters(&self, program: &Program, function: FunctionId) -> bool {
        matches!(self.inlining, Inlining::Deep) && program.functions[function].origin == Origin::Std
    }

    pub fn after(&self, work: usize) -> &Policy {
        &self.by_precision[self.by_precision.partition_point(|policy| policy.precision.until <= work)]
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
            let inlined = direct_callees(program, function).filter(|&callee| is_inlined[callee]);
            let below: usize = inlined.map(|callee| sizes[callee]).sum();
            sizes[function] = program.functions[function].body.statements().count() + below;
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

/// A call through a `dyn` or a function pointer counts for nothing, since most of its targets are not meant.
fn direct_callees(program: &Program, function: FunctionId) -> impl Iterator<Item = FunctionId> {
    callees(&program.functions[function].body).filter_map(|callee| match callee {
        Callee::Function(target) => Some(target),
        _ => None,
    })
}

/// Each function after its direct callees, but for the ones that close a recursion.
fn callees_first(survey: &Survey) -> Vec<FunctionId> {
    let (program, mut order, mut seen) = (survey.program, Vec::new(), BTreeSet::new());
    let starts = survey.reached.iter().rev().chain(survey.roots.iter().rev());
    let mut pending = Vec::from_iter(starts.map(|&function| (function, false)));
    while let Some((function, is_done)) = pending.pop() {
        if is_done {
            order.push(function);
        } else if seen.insert(function) {
            pending.push((function, true));
            pending.extend(direct_callees(program, function).map(|callee| (callee, false)));
        }
    }
    order
}

/// The functions whose copies would cost too much, if all that `deep` inlines were inlined.
fn worth_sharing(survey: &Survey, order: &[FunctionId], deep: &Policy) -> IndexVec<FunctionId, bool> {
    let program = survey.program;
    let mut dispatches: IndexVec<FunctionId, bool> = program.functions.iter().map(|_| false).collect();
    for &function in order.iter().filter(|&&function| program.functions[function].origin == Origin::Std) {
        dispatches[function] = callees(&program.functions[function].body).any(|callee| match callee {
            Callee::Function(target) => dispatches[target],
            other => matches!(other, Callee::Dispatch(_)),
        });
    }
    let may_be_shared = |function: FunctionId| match program.functions[function].origin {
        Origin::Std => deep.size(function) > SMALL_IN_STD && !dispatches[function],
        _ => deep.size(function) > SMALL,
    };

    let mut is_shared: IndexVec<FunctionId, bool> = program.functions.iter().map(|_| false).collect();
    let mut is_counted = is_shared.clone();
    let mut copies: IndexVec<FunctionId, usize> = program.functions.iter().map(|_| 0).collect();
    survey.roots.iter().for_each(|&root| copies[root] = 1);
    for &function in order.iter().rev() {
        let copied = deep.size(function).saturating_mul(copies[function].saturating_sub(1));
        is_shared[function] = may_be_shared(function) && copied > MOST_COPIED;
        is_counted[function] = true;
        let own = if is_shared[function] || !deep.inlines(function) { 1 } else { copies[function].max(1) };
        for callee in direct_callees(program, function) {
            copies[callee] = copies[callee].saturating_add(own);
            // It closes a recursion, every path through which would be copied.
            is_shared[callee] |= is_counted[callee] && callee != function && may_be_shared(callee);
        }
    }
    is_shared
}
