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
