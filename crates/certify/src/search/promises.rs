//! What one function may rely on because others show it: summaries, preconditions, and the invariants of pools.

use super::facts::Reach;
use super::guess::{Guess, Guesses};
use super::record::Event;
use super::summaries::Contract;
use super::tree::Term;
use super::{Explorer, State};
use crate::language::{Condition, Failure, Path, Sum};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// What an entry's callers show, and what it gives them in return.
    Call(usize),
    Pool(usize),
}

/// What a path meets that others need to know of.
pub enum Observation {
    Fails(Failure),
    Relies(Promise),
    /// The path cannot show the promise's fact in this direction, but at best a `weaker` one.
    FallsShort {
        promise: Promise,
        direction: Box<Sum>,
        weaker: Option<Box<Sum>>,
    },
    /// What is known of the arguments in a call.
    Offers {
        function: usize,
        facts: Condition,
    },
}

#[derive(Default)]
pub struct Promises {
    /// An entry that is not listed is taken never to end.
    pub contracts: BTreeMap<usize, Contract>,
    /// What is to be shown at each call, and of each struct that is handed out.
    demands: BTreeMap<Promise, Guesses<Path>>,
}

impl Promises {
    pub fn demanded(&self, promise: Promise) -> Condition {
        let guesses = self.demands.get(&promise).into_iter().flat_map(Guesses::values);
        guesses.filter_map(|guess| guess.fact.clone()).collect()
    }

    pub fn demand(&mut self, promise: Promise, facts: Condition) {
        self.demands.insert(promise, facts.into_iter().map(|it| (it.direction(), Guess::new(Some(it)))).collect());
    }

    pub fn weaken(&mut self, promise: Promise, direction: &Sum, weaker: Option<Sum>, thresholds: &BTreeSet<Sum>) {
        if let Some(guess) = self.demands.get_mut(&promise).and_then(|guesses| guesses.get_mut(direction)) {
            guess.weaken(weaker, thresholds);
        }
    }
}

impl Explorer<'_> {
    /// Shows what a promise demands, with a `meaning` for each of its paths, or notes where that falls short.
    pub(super) fn show(&mut self, state: &mut State, promise: Promise, meaning: impl Fn(&mut Self, &Path) -> Term) {
        self.observations.push(Observation::Relies(promise));
        let mut shown = Vec::new();
        for fact in self.promises.demanded(promise) {
            let term = fact.substitute(|path| meaning(self, path));
            match self.facts.prove(&state.known, &term, Reach::Simplex) {
                Some(proof) => shown.push(proof),
                None => {
                    let least = self.facts.lowest(&state.known, &term, Reach::Simplex);
                    let weaker = least.map(|it| fact.clone().offset(-it.value)).filter(Sum::is_modest).map(Box::new);
                    self.observations.push(Observation::FallsShort {
                        promise,
                        direction: fact.direction().into(),
                        weaker,
                    });
                }
            }
        }
        self.note(state, Event::Needs(shown));
    }

    pub(super) fn hand_out(&mut self, mut state: State, pool: usize, values: &Condition) -> State {
        let values = self.guard(&state, values);
        self.show(&mut state, Promise::Pool(pool), |_, path| values[path[0] as usize].clone());
        state.steps += 1;
        state
    }

    pub(super) fn take_in(&mut self, mut state: State, pool: usize, values: &Condition) -> Option<State> {
        self.observations.push(Observation::Relies(Promise::Pool(pool)));
        let values = self.guard(&state, values);
        state.steps += 1;
        for fact in self.promises.demanded(Promise::Pool(pool)) {
            self.give(&mut state, fact.substitute(|path| values[path[0] as usize].clone()));
        }
        self.feasible(state)
    }
}
