//! Limits on work. They count steps, so that a verdict does not depend on the machine's speed.

use aplomb_fixpoint::Failure;
use aplomb_ir::Deadline;
use std::cell::Cell;

/// How much work may pass between two looks at the clock.
const CLOCK_PERIOD: usize = 4096;

pub struct Budget {
    pub limit: usize,
    spent: Cell<usize>,
    pub deadline: Deadline,
    next_look: Cell<usize>,
}

impl Budget {
    pub fn new(limit: usize, deadline: Deadline) -> Budget {
        Budget { limit, spent: Cell::new(0), deadline, next_look: Cell::new(0) }
    }

    pub fn spend(&self, work: usize) {
        self.spent.set(self.spent.get() + work);
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    /// Spares the preparation of work that could not go on.
    pub fn unless_exhausted<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        if self.is_exhausted() { Err(Failure::Interrupted) } else { work() }
    }

    pub fn is_exhausted(&self) -> bool {
        if self.spent() >= self.next_look.get() {
            if self.deadline.has_passed() {
                return true;
            }
            self.next_look.set(self.spent() + CLOCK_PERIOD);
        }
        self.spent() > self.limit
    }
}
