//! The identity of a check, which survives instantiation, inlining and rewriting.

use serde::{Deserialize, Serialize};

crate::ids! {
    /// An assertion or a call in the package's own source.
    SiteId;
    /// One of the package's own source files.
    FileId;
}

/// Lines and columns count from 1; columns count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// The path of the definition that holds it.
    pub function: String,
    /// Its number among that definition's sites.
    pub ordinal: u32,
    pub span: Span,
    /// Present in a function that a derive wrote, and in code from any other macro of a dependency.
    pub expansion: Option<Expansion>,
    /// For a call, the dependency that the callee's path names. Reports group by it, and no verdict rests on it.
    pub callee_crate: Option<String>,
}

/// The invocation of a macro that a site comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expansion {
    /// As written: `Parser`, `json`. It may be empty for a macro that is no derive.
    pub name: String,
    /// The crates that it may come from. None for a derive of std's, or of unknown origin.
    pub crates: Vec<String>,
    pub is_derive: bool,
    /// For a derive, its name in the attribute.
    pub call: Span,
    /// True only if the code is surely the macro's, and no part of what its user gave it.
    pub is_macros_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    Overflow,
    Divide,
    Index,
    Range,
    Unwrap,
    Assert,
    Panic,
    Borrow,
    /// Code that we cannot see into, or a precondition of a function outside the package.
    Call,
    /// In `.imp`: an `alias` whose sides differ.
    Alias,
    /// In `.imp`: a use of `null`.
    Null,
}

impl CheckKind {
    pub const ALL: [CheckKind; 11] = {
        use CheckKind::*;
        [Overflow, Divide, Index, Range, Unwrap, Assert, Panic, Borrow, Call, Alias, Null]
    };

    pub fn name(self) -> &'static str {
        match self {
            CheckKind::Overflow => "overflow",
            CheckKind::Divide => "divide",
            CheckKind::Index => "index",
            CheckKind::Range => "range",
            CheckKind::Unwrap => "unwrap",
            CheckKind::Assert => "assert",
            CheckKind::Panic => "panic",
            CheckKind::Borrow => "borrow",
            CheckKind::Call => "call",
            CheckKind::Alias => "alias",
            CheckKind::Null => "null",
        }
    }
}

/// One kind of failure at one place in the package.
///
/// Checks and calls outside the package have no site. A failure there belongs to the innermost call on the stack
/// that has one; with no such call it is not the package's failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CheckId {
    pub site: SiteId,
    pub kind: CheckKind,
}
