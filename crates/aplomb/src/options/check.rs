//! What `aplomb check` is asked.

use super::{Assume, CommonOptions, Engines, FailOn, Format};
use crate::shard::Shard;
use aplomb_work::Effort;
use std::path::PathBuf;

/// All that bears on the report.
pub struct CheckOptions {
    pub entries: Vec<String>,
    pub harnesses: Vec<String>,
    /// Whether each of `harnesses` is a whole path.
    pub exact: bool,
    pub any: Vec<String>,
    pub trust: Vec<String>,
    pub assume: Vec<Assume>,
    pub engines: Engines,
    pub shows_invariants: bool,
    pub certify: bool,
    pub save_certificates: Option<PathBuf>,
    pub proofs: Option<PathBuf>,
    pub no_proofs: bool,
    pub effort: Effort,
    pub no_cache: bool,
    pub fail_on: Option<FailOn>,
    pub baseline: Option<PathBuf>,
    pub update_baseline: bool,
    pub no_baseline: bool,
    pub shard: Option<Shard>,
    pub common: CommonOptions,
}

/// What the command does with the report.
pub struct CheckOutput {
    pub format: Format,
    /// Whether the terminal shows each finding by itself.
    pub all: bool,
    /// Whether it shows only why checks are unknown.
    pub causes: bool,
    /// Whether to print the IR, and make no report.
    pub emit_ir: bool,
    pub write_tests: Option<PathBuf>,
}

impl CheckOptions {
    /// Whether the run starts from only some of the package's entries.
    pub fn is_narrowed(&self) -> bool {
        !self.entries.is_empty() || self.common.kani
    }
}
