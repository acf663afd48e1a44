//! What `aplomb analyze` finds. These types are the JSON, whose fields may be added to but never changed.

use crate::options::Analysis;
use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    pub schema: u32,
    pub analysis: Analysis,
    /// Whether the facts come from the analysis that is proved in Lean.
    pub certified: bool,
    pub functions: Vec<Function>,
    pub warnings: Vec<String>,
}

/// A generic function has one of these for each instance that differs.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Function {
    pub package: String,
    pub lines: Vec<Line>,
    pub name: String,
    pub edges: Vec<(Node, Node)>,
    /// Why nothing is known, if the analysis did not finish.
    pub reason: Option<String>,
}

/// The position of a line in `lines`; `None` before the first and after the last.
pub type Node = Option<usize>;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
    pub text: String,
    pub reachable: bool,
    #[serde(flatten)]
    pub known: Known,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Known {
    pub variables: Vec<Variable>,
    pub relations: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Variable {
    pub name: String,
    /// A sign, a number, a range, or `live`.
    pub value: String,
    /// The ends of the range, in full, where it has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high: Option<String>,
}
