//! How much precision to pay for. The effort falls as the work on one graph mounts up, so that it gets finished.

use crate::survey::Survey;
use aplomb_ir::{FunctionId, IndexVec};

/// Sizes count statements, with those of inlined callees.
pub struct Effort {
    /// The work after which the next effort takes over.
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

const EFFORTS: [Effort; 3] = [
    Effort { until: 100_000, inline_limit: 40_000, large_call: 400, partitions: 6, unroll_work: 20_000 },
    Effort { until: 700_000, inline_limit: 8_000, large_call: 100, partitions: 3, unroll_work: 0 },
    Effort { until: usize::MAX, inline_limit: 200, large_call: 50, partitions: 2, unroll_work: 0 },
];

/// An effort, applied to a program.
pub struct Policy {
    pub effort: Effort,
    sizes: IndexVec<FunctionId, usize>,
}

pub struct Policies([Policy; EFFORTS.len()]);

impl Policies {
    pub fn new(survey: &Survey) -> Policies {
        Policies(
            EFFORTS.map(|effort| Policy { sizes: survey.sizes(|it, size| effort.inlines(survey, it, size)), effort }),
        )
    }

    pub fn after(&self, work: usize) -> &Policy {
        &self.0[self.0.partition_point(|policy| policy.effort.until <= work)]
    }
}

impl Effort {
    /// A root is analysed on its own anyway, so inlining it gains less.
    fn inlines(&self, survey: &Survey, function: FunctionId, size: usize) -> bool {
        size <= self.inline_limit / if survey.roots.contains(&function) { 4 } else { 1 }
    }
}

impl Policy {
    pub fn inlines(&self, survey: &Survey, function: FunctionId) -> bool {
        self.effort.inlines(survey, function, self.sizes[function])
    }

    pub fn is_large(&self, function: FunctionId) -> bool {
        self.sizes[function] > self.effort.large_call
    }
}
