//! What the engines make of a check, and of a package.

use crate::doubts::Unknown;
use crate::report::{CauseKind, Replayed, Status, Way};
use aplomb_dataflow::{Residue, TypeInvariant};
use aplomb_ir::{CheckId, EntryId, SiteId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Serialize, Deserialize)]
pub enum Finding {
    Proved(Proof),
    Refuted(Refutation),
    Unknown(Unknown),
}

impl Finding {
    pub fn status(&self) -> Status {
        match self {
            Finding::Proved(_) => Status::Proved,
            Finding::Unknown(_) => Status::Unknown,
            Finding::Refuted(_) => Status::Refuted,
        }
    }

    /// Whether compiled code has confirmed it, or was to.
    pub fn needed_replay(&self) -> bool {
        match self {
            Finding::Proved(_) => false,
            Finding::Refuted(refutation) => refutation.replayed == Replayed::Native,
            Finding::Unknown(unknown) => unknown.cause.kind == CauseKind::NotReplayed,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Proof {
    Dataflow,
    /// With its invariants, for people to read.
    Horn(Vec<String>),
    Exhaustion,
    /// By the user's theorems, of which some may rest on compiled code.
    Lean {
        trusts_compiler: bool,
    },
    /// By `trust` or `assume` alone.
    Granted,
}

impl Proof {
    /// As the report names it.
    pub fn engine(&self) -> &'static str {
        match self {
            Proof::Dataflow => "dataflow",
            Proof::Horn(_) => "horn",
            Proof::Exhaustion => "exhaustion",
            Proof::Lean { .. } => "lean",
            Proof::Granted => "assumption",
        }
    }
}

/// One for each check of a program.
pub type Findings = BTreeMap<CheckId, Finding>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Refutation {
    pub entry: EntryId,
    /// The check's site, and then those of the calls that lead to it.
    pub sites: Vec<SiteId>,
    pub replayed: Replayed,
    pub program: Option<String>,
    pub inputs: Vec<String>,
    pub run: Option<BinaryRun>,
    /// What the compiled code said.
    pub message: Option<String>,
    /// What an engine had made of the check, if that was a proof.
    pub false_proof: Option<Proof>,
}

/// A run of one of a Cargo package's binaries.
#[derive(Clone, Serialize, Deserialize)]
pub struct BinaryRun {
    pub binary: String,
    pub inputs: aplomb_application::Inputs,
}

/// What the engines found in one package.
pub struct Outcome {
    pub findings: Findings,
    pub invariants: Vec<TypeInvariant>,
    /// The proved checks that the Lean checker has confirmed.
    pub certified: BTreeSet<CheckId>,
    pub warnings: Vec<String>,
    /// Empty until they are asked for.
    pub ways: Ways,
    /// For some of the checks that are not proved, when they fail. Empty until they are asked for.
    pub conditions: BTreeMap<CheckId, String>,
    /// Absent if dataflow did not run, as when the findings were remembered.
    pub residue: Option<Arc<Residue>>,
}

impl Outcome {
    pub fn new(findings: Findings, invariants: Vec<TypeInvariant>) -> Outcome {
        let (certified, warnings, ways, conditions, residue) = Default::default();
        Outcome { findings, invariants, certified, warnings, ways, conditions, residue }
    }
}

#[derive(Default)]
pub struct Ways {
    /// How many documented checks have too many callers to tell whether those keep to the documentation.
    pub left_out: usize,
    pub open: BTreeMap<CheckId, Vec<OpenWay>>,
    /// The checks whose every failure is announced, or is a finding at some call.
    pub documented: BTreeSet<CheckId>,
}

/// A way that is not proved.
pub struct OpenWay {
    pub way: Way,
    /// Absent if no engine was given it.
    pub finding: Option<Finding>,
    /// Whether its call is a finding, whatever a baseline says of its check.
    pub stands_alone: bool,
}
