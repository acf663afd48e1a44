//! How much an engine may do, and what it need not do again. This crate is internal: it has no stable interface.
//!
//! Every budget counts steps, so a piece of work is a function of its inputs alone. That is what lets a [`Memo`] stand
//! in for it, and why a run gives the same results on any machine, with a cache or without.

mod memo;

pub use memo::{Key, Memo};

use aplomb_ir::Deadline;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The factor by which every budget is scaled.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Effort(pub f64);

impl Effort {
    pub const USUAL: Effort = Effort(1.0);
    pub const THOROUGH: Effort = Effort(4.0);

    pub fn scale(self, steps: usize) -> usize {
        (steps as f64 * self.0) as usize
    }
}

impl Hash for Effort {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

/// What an engine is given besides its question.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub effort: Effort,
    pub deadline: Deadline,
    pub memo: Arc<Memo>,
}

impl Allowance {
    /// The usual effort, with nothing remembered.
    pub fn until(deadline: Deadline) -> Allowance {
        Allowance { effort: Effort::USUAL, deadline, memo: Arc::default() }
    }

    /// The result of `work`, which must depend on nothing but `inputs` and the effort. One that the deadline may have
    /// spoilt is not kept.
    pub fn remember<T: Serialize + DeserializeOwned>(&self, inputs: impl Hash, work: impl FnOnce() -> T) -> T {
        let key = Key::of((inputs, self.effort));
        if let Some(known) = self.memo.get(key) {
            return known;
        }
        let result = work();
        if !self.deadline.has_passed() {
            self.memo.put(key, &result);
        }
        result
    }
}

#[test]
fn only_finished_work_at_the_same_effort_is_remembered() {
    let usual = Allowance::until(Deadline::NEVER);
    assert_eq!(usual.remember("a", || 1), 1);
    assert_eq!(usual.remember("a", || 2), 1);
    assert_eq!(Allowance { effort: Effort::THOROUGH, ..usual.clone() }.remember("a", || 3), 3);

    let late = Allowance { deadline: Deadline::after(std::time::Duration::ZERO), ..usual.clone() };
    assert_eq!(late.remember("b", || 4), 4);
    assert_eq!(usual.remember("b", || 5), 5);
}
