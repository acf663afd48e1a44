//! Bounds how much of its dependencies' code one program holds.
//!
//! A function's *distance* is the least number of dependencies' functions on a chain of calls from the package to it,
//! itself included. The nearest are built first, and their statements are counted. Once those exceed the budget, a
//! dependency's function is *left out*: its body is one call of unseen code.

use aplomb_ir::{FunctionId, IndexVec, Origin};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// In statements. What the package calls itself may go on to twice as many, since some of it is found late.
const BUDGET: usize = 40_000;

pub const LEFT_OUT: &str = "the program has as much of its dependencies' code as it may, and nearer calls came first";

/// The functions that are yet to be built.
#[derive(Default)]
pub struct Queue {
    distances: IndexVec<FunctionId, u32>,
    unbuilt: BTreeSet<(u32, FunctionId)>,
    left_out: FxHashSet<FunctionId>,
    /// That of the function that is being built.
    pub current_distance: u32,
    spent: usize,
}

impl Queue {
    /// The current function mentions this one, which may be new.
    pub fn reach(&mut self, function: FunctionId, origin: Origin) {
        let distance = match origin {
            Origin::Package => 0,
            Origin::Dependency => self.current_distance + 1,
            Origin::Std => self.current_distance,
        };
        let Some(known) = self.distances.get_mut(function) else {
            self.distances.push(distance);
            self.unbuilt.insert((distance, function));
            return;
        };
        if distance < *known {
            let former = std::mem::replace(known, distance);
            if self.unbuilt.remove(&(former, function)) || self.left_out.remove(&function) {
                self.unbuilt.insert((distance, function));
            }
        }
    }

    pub fn next(&self) -> Option<FunctionId> {
        self.unbuilt.first().map(|&(_, function)| function)
    }

    /// Marks it as built, and says whether it was not.
    pub fn claim(&mut self, function: FunctionId) -> bool {
        self.unbuilt.remove(&(self.distances[function], function))
    }

    pub fn distance(&self, function: FunctionId) -> u32 {
        self.distances[function]
    }

    pub fn count(&mut self, function: FunctionId, statements: usize) {
        if self.distances[function] > 0 {
            self.spent += statements;
        }
    }

    /// Claims a dependency's function if there is no room for it, and says whether it did.
    pub fn leave_out(&mut self, function: FunctionId) -> bool {
        let limit = if self.distances[function] <= 1 { 2 * BUDGET } else { BUDGET };
        self.spent > limit && self.claim(function) && self.left_out.insert(function)
    }

    /// The roots are complete, so what they reach must not change. What only counterexamples call has a budget of its own.
    pub fn renew_budget(&mut self) {
        self.left_out.clear();
        self.spent = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_out_is_built_once_the_package_calls_it() {
        let (mut queue, [near, far, own]) = (Queue::default(), [0, 1, 2].map(FunctionId::new));
        queue.reach(near, Origin::Dependency);
        assert!(queue.claim(near));
        queue.current_distance = 1;
        queue.reach(far, Origin::Dependency);
        queue.reach(own, Origin::Package);
        queue.count(near, BUDGET + 1);
        assert_eq!(queue.next(), Some(own));
        assert!(queue.claim(own) && queue.leave_out(far));
        assert_eq!(queue.next(), None);

        queue.current_distance = 0;
        queue.reach(far, Origin::Dependency);
        assert_eq!(queue.next(), Some(far));
        assert!(!queue.leave_out(far));
    }
}
