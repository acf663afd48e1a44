//! Bounds the inference by a count of its steps, so that its result does not depend on the machine's speed.

use super::Failure;
use aplomb_ir::Deadline;
use std::cell::Cell;

/// A step is the update of one coefficient in the simplex.
pub const STEPS_PER_STATEMENT: usize = 20;

pub struct Fuel {
    spent: Cell<usize>,
    limit: usize,
    deadline: Deadline,
}

impl Fuel {
    pub fn new(limit: usize, deadline: Deadline) -> Fuel {
        Fuel { spent: Cell::new(0), limit, deadline }
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn spend(&self, steps: usize) -> Result<(), Failure> {
        self.spent.set(self.spent().saturating_add(steps));
        if self.spent() > self.limit {
            Err(Failure::Exhausted)
        } else if self.deadline.has_passed() {
            Err(Failure::Timeout(self.deadline.limit()))
        } else {
            Ok(())
        }
    }
}
