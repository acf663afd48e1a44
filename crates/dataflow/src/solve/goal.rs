//! What a graph is asked, and the conditions under which its function may fail.

use crate::contracts::Combination;
use crate::graph::StepId;
use crate::numeric::Interval;
use serde::{Deserialize, Serialize};

/// Bounds on sums of a function's arguments, all of which hold in every call that fails in some way. So to break one
/// of them is enough to pass. Without any, it says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Condition(pub Vec<(Combination, Interval)>);

/// To show that a step cannot fail, or for a call, that its arguments do not meet a condition.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Goal {
    pub step: StepId,
    pub when: Condition,
    /// Once one goal of a group stays open, the others are not worth a proof by cases. Without a group, none is.
    pub group: Option<usize>,
}

impl Goal {
    pub fn plain(step: StepId) -> Goal {
        Goal { step, when: Condition::default(), group: None }
    }
}
