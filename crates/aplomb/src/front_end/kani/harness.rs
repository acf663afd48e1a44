//! What a subject records of its harnesses.

use super::probes::Probes;
use aplomb_ir::{CheckId, SiteId};
use std::collections::BTreeMap;

/// A harness that is a subject by itself.
#[derive(Clone)]
pub struct Harness {
    pub site: SiteId,
    pub claim: Claim,
}

#[derive(Clone)]
pub enum Claim {
    ShouldPanic,
    /// It cannot be run, for this reason.
    Unsupported(String),
}

/// What a subject's harnesses need besides the proofs of its checks.
#[derive(Clone, Default)]
pub struct Obligations {
    /// Checks, each at a harness, that stay unknown for this reason.
    pub doubts: BTreeMap<CheckId, String>,
    pub probes: Option<Probes>,
}

/// `--harness` and `--exact`.
#[derive(Clone, Default)]
pub struct Filter {
    pub patterns: Vec<String>,
    pub is_exact: bool,
}

impl Filter {
    pub fn matches(&self, pattern: &str, harness: &str) -> bool {
        if self.is_exact { harness == pattern } else { harness.contains(pattern) }
    }
}
