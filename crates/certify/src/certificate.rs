//! Certificates, as `lean/Checker/Check.lean` defines and explains them. Their sums are over symbols.

use crate::language::{Condition, Failure, Path, Sum};
use aplomb_ir::{CheckKind, SiteId};
use aplomb_numeric::Exact;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct Certificate {
    pub claims: BTreeSet<Failure>,
    pub summaries: Vec<Summary>,
    pub pools: Vec<Condition>,
}

#[derive(Serialize)]
pub struct Summary {
    pub function: usize,
    pub requires: Condition,
    pub ensures: Condition,
    pub passes: BTreeSet<CheckKind>,
    pub script: Vec<Instruction>,
    pub invariants: Vec<Invariant>,
}

#[derive(Serialize)]
pub struct Invariant {
    pub control: Control,
    pub own: u32,
    pub memory: Pattern,
    pub facts: Condition,
    pub script: Vec<Instruction>,
}

/// Where the rest of a value comes from, if that is known; its own integer; and its parts.
#[derive(Serialize)]
pub struct Pattern(pub Option<Path>, pub Option<Sum>, pub Vec<(u32, Pattern)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Position {
    pub function: usize,
    pub block: usize,
    pub statement: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Caller {
    pub resume: Position,
    pub result: u32,
    pub site: Option<SiteId>,
}

#[derive(Clone, Serialize)]
pub struct Control {
    pub position: Position,
    /// The innermost first.
    pub callers: Vec<Caller>,
    pub pointers: Vec<(Path, Path)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Instruction {
    Step { count: usize },
    Exact { quotient: Sum },
    Bound { lemmas: Vec<Lemma> },
    Call { summary: usize },
    Divide { dividend: Sum, divisor: Exact },
    Cases { path: Path, low: Exact, count: usize },
    Derive { parts: Vec<(Exact, Sum)> },
    Jump { invariant: usize, values: Vec<Sum> },
    Absurd,
    Finish,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Lemma {
    Left,
    Right,
    Square,
    AtLeast { bound: Exact },
    AtMost { bound: Exact },
    Exactly { bound: Exact },
    Magnitude { bound: Exact },
    Width { bits: u32 },
    Corner { x: Exact, y: Exact, s: i32, t: i32 },
}
