//! A way into a check. The module `ways` finds them.

use aplomb_ir::{CheckId, SiteId};
use serde::{Deserialize, Serialize};

/// The runs that get from one root to a check through the same calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Way {
    pub check: CheckId,
    /// The first of the package's functions on the stack.
    pub root: String,
    /// The call that breaks a precondition, or else the root's own. Absent if the check is in the root.
    pub call: Option<SiteId>,
    /// The call of the function that holds the check, if that is further down and no precondition is broken. Without
    /// it, all that a `main` does would be one way.
    pub last_call: Option<SiteId>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    /// The root documents the failure.
    Announced,
    /// It does not, and the function that is called does.
    AgainstDocs,
    /// The function that is called holds the check, which is an excused guard.
    AgainstExcusedGuard,
    Plain,
}
