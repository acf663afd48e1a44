//! A bound that is weakened each time that it fails, and after a few times dropped.

use aplomb_numeric::Linear;
use std::collections::{BTreeMap, BTreeSet};

/// By direction.
pub type Guesses<V> = BTreeMap<Linear<V>, Guess<V>>;

/// What is believed in one direction.
pub struct Guess<V> {
    pub fact: Option<Linear<V>>,
    weakenings: usize,
}

impl<V: Clone + Ord> Guess<V> {
    pub fn new(fact: Option<Linear<V>>) -> Guess<V> {
        Guess { fact, weakenings: 0 }
    }

    /// Takes what was `found` instead the first time, and later the nearest threshold beyond it.
    pub fn weaken(&mut self, found: Option<Linear<V>>, thresholds: &BTreeSet<Linear<V>>) {
        self.weakenings += 1;
        self.fact = found.and_then(|found| match self.weakenings {
            1 if found.parts.len() == 1 => Some(found),
            1..=4 => {
                let beyond = thresholds.range(&found..).next().filter(|it| it.parts == found.parts).cloned();
                let zero = Some(found.direction()).filter(|_| found.constant <= 0);
                beyond.into_iter().chain(zero).min()
            }
            _ => None,
        });
    }
}

/// The bounds that a test suggests: each of its outcomes, and one step past it.
pub fn thresholds_near<V: Clone + Ord>(guard: &Linear<V>) -> [Linear<V>; 4] {
    let (yes, no) = (guard.clone().tightened(), guard.opposite().tightened());
    [yes.clone().offset(1), no.clone().offset(1), yes, no]
}

#[test]
fn a_bound_goes_to_what_was_found_then_to_thresholds_and_is_then_dropped() {
    let at_most = |bound: i32| (-&Linear::<char>::atom('x')).offset(bound);
    let thresholds = BTreeSet::from(thresholds_near(&at_most(30)));
    let mut guess = Guess::new(Some(at_most(0)));
    for (found, expected) in [(1, Some(1)), (2, Some(30)), (31, Some(31)), (32, None)] {
        guess.weaken(Some(at_most(found)), &thresholds);
        assert_eq!(guess.fact, expected.map(at_most));
    }
}
