//! What a report records of a finding in order to group and rank it. It is all in the JSON, for `aplomb merge`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Triage {
    /// Shared by the findings that have one cause.
    pub group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Needs>,
    /// The main part of the reason, without what the later engines add.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derive: Option<Derive>,
    /// The crate in whose code it would fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dependency: Option<String>,
    /// Whether that crate, or the derive's, is trusted already, so that trust is no way out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trusted: bool,
    /// Whether it would fail in another crate's code that the package hands out, or that a macro such as `format!` runs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub premise: Option<Premise>,
}

/// An invariant of the struct `of` that was not proved, and from which the check would follow.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Premise {
    pub of: String,
    /// As Rust, in terms of `self`.
    pub condition: String,
}

/// What a failure takes, from the likeliest to the least likely. For an unknown check it is a guess, and only ranks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Needs {
    OrdinaryInput,
    Unclear,
    ExtremeValue,
    /// About 2^63 small steps.
    WrappedCounter,
    AbsurdCapacity,
    Forget,
    LyingStream,
}

/// The derive that wrote a check's function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Derive {
    pub name: String,
    /// Those that it may come from.
    pub crates: Vec<String>,
    pub line: u32,
}

impl Needs {
    /// Whether only a caller who is out to break the code would do this.
    pub fn is_contrived(self) -> bool {
        self >= Needs::AbsurdCapacity
    }
}
