//! Invariants for loops: guess the strongest from the paths that enter, go around, and weaken what did not come back.
//!
//! In `i = 0; while i < n { i += 1 }` the first round finds that `i` changes, and makes it a variable `g`. The second
//! starts from `0 <= g <= 0`, and its guard suggests the direction `n - g`, which is at least 0 on entry. Then `g <= 0`
//! is weakened and dropped, and `g >= 0` and `n - g >= 0` come back. A loop whose invariant leaves a check open is
//! also tried unrolled.

use super::facts::Reach;
use super::shape::Shape;
use super::tree::{Term, Tree};
use super::{Explorer, Halt, State, Waiting};
use crate::certificate::Position;
use aplomb_fixpoint::Order;
use aplomb_numeric::Number;
use std::collections::{BTreeMap, BTreeSet};

/// After so many rounds a bound that fails is dropped, not weakened.
const PATIENT_ROUNDS: usize = 14;
const MOST_ROUNDS: usize = 40;
/// The most invariants for one loop, each with other pointers.
const MOST_INVARIANTS: usize = 12;
const UNROLLED_ITERATIONS: usize = 66;
const UNROLLING_WORK: usize = 40_000;
/// The most variables whose growth is compared with a counter's.
const COMPARED_VARIABLES: usize = 6;

#[derive(Clone, Copy)]
pub struct Loop<'l> {
    pub head: Position,
    pub body: &'l Order,
}

/// What is believed in one direction.
struct Guess {
    fact: Option<Term>,
    weakenings: usize,
}

type Guesses = BTreeMap<Term, Guess>;

/// How long each list is that an abandoned attempt adds to.
#[derive(Clone, Copy)]
struct Mark([usize; 5]);

impl Explorer<'_> {
    fn mark(&self) -> Mark {
        let record = &self.record;
        Mark([
            record.events.len(),
            record.invariants.len(),
            self.facts.all.len(),
            self.failures.len(),
            self.guards.len(),
        ])
    }

    fn roll_back(&mut self, Mark([events, invariants, facts, failures, guards]): Mark) {
        self.record.events.truncate(events);
        self.record.invariants.truncate(invariants);
        self.facts.all.truncate(facts);
        self.failures.truncate(failures);
        self.guards.truncate(guards);
    }

    /// Gives the paths that leave the loop.
    pub(super) fn run_loop(&mut self, cycle: Loop, entering: Vec<State>) -> Result<Waiting, Halt> {
        let (mark, failures) = (self.mark(), self.failures.len());
        let exits = self.with_invariants(cycle, entering.clone())?;
        let key = (cycle.head, self.callers.clone());
        let is_open = self.failures[failures..].iter().any(|&failure| self.survey.matters(failure));
        if !is_open || !self.effort().unrolls || self.endless.contains(&key) {
            return Ok(exits);
        }
        self.roll_back(mark);
        if let Some(exits) = self.unrolled(cycle, entering.clone())? {
            return Ok(exits);
        }
        self.roll_back(mark);
        self.endless.insert(key);
        self.with_invariants(cycle, entering)
    }

    /// Gives the paths that come back, and those that leave.
    fn go_around(&mut self, cycle: Loop, states: Vec<State>) -> Result<(Vec<State>, Waiting), Halt> {
        let mut waiting = Waiting::new();
        self.run_block(cycle.head.function, cycle.head.block, states, &mut waiting)?;
        self.run_order(cycle.head.function, cycle.body, &mut waiting)?;
        Ok((waiting.remove(&cycle.head.block).unwrap_or_default(), waiting))
    }

    fn unrolled(&mut self, cycle: Loop, mut states: Vec<State>) -> Result<Option<Waiting>, Halt> {
        let (mut exits, until) = (Waiting::new(), self.budget.spent() + UNROLLING_WORK);
        for _ in 0..UNROLLED_ITERATIONS {
            let leaving;
            (states, leaving) = self.go_around(cycle, states)?;
            leaving.into_iter().for_each(|(block, states)| exits.entry(block).or_default().extend(states));
            if states.is_empty() || self.budget.spent() > until {
                break;
            }
        }
        Ok(states.is_empty().then_some(exits))
    }

    /// Paths that come back with other pointers enter an invariant of their own.
    fn with_invariants(&mut self, cycle: Loop, mut pending: Vec<State>) -> Result<Waiting, Halt> {
        let mut exits = Waiting::new();
        for _ in 0..MOST_INVARIANTS {
            let Some(pointers) = pending.first().map(|state| state.pointers.clone()) else { return Ok(exits) };
            let entering: Vec<State> = pending.extract_if(.., |state| state.pointers == pointers).collect();
            let (strays, leaving) = self.stabilise(cycle, entering)?;
            pending.extend(strays);
            leaving.into_iter().for_each(|(block, states)| exits.entry(block).or_default().extend(states));
        }
        Err(Halt::Pointers)
    }

    /// Gives the paths that come back with other pointers, and those that leave.
    fn stabilise(&mut self, cycle: Loop, entering: Vec<State>) -> Result<(Vec<State>, Waiting), Halt> {
        let slots = self.live_slots(cycle.head, &entering[0]);
        let mut shape = self.shape(&entering, &[], &slots);
        let (mut guesses, mut thresholds) = (Guesses::new(), BTreeSet::new());
        let (mut directions, mut mentioned) = self.directions(&shape, &entering[0]);
        let (mut suggestions_left, mut may_narrow) = (2, true);
        for round in 0..MOST_ROUNDS {
            for direction in std::mem::take(&mut directions) {
                let guess = || Guess { fact: self.strongest(&shape, &direction, (0..).zip(&entering)), weakenings: 0 };
                guesses.entry(direction.clone()).or_insert_with(guess);
            }
            let (mark, first_guard) = (self.mark(), self.guards.len());
            let facts: Vec<Term> = guesses.values().filter_map(|guess| guess.fact.clone()).collect();
            let (invariant, start) = self.open_invariant(&shape, &facts, cycle.head, &entering[0]);
            let start = Vec::from_iter(self.feasible(start));
            let (back, exits) = self.go_around(cycle, start)?;
            let (back, strays): (Vec<State>, _) = back.into_iter().partition(|it| it.pointers == entering[0].pointers);

            // The old shape counts as a path, so that the new one is no narrower.
            let others: Vec<&Tree> =
                [&shape.memory].into_iter().chain(back.iter().map(|state| &state.memory)).collect();
            let next = self.shape(&entering, &others, &slots);
            let is_reshaped = next.memory != shape.memory;
            shape = next;
            let returning = || (entering.len() + 1..).zip(&back);
            if is_reshaped {
                (directions, mentioned) = self.directions(&shape, &entering[0]);
                (guesses, thresholds, suggestions_left) = (Guesses::new(), BTreeSet::new(), 2);
                self.roll_back(mark);
                continue;
            }
            let is_sayable = |term: &&Term| term.parts.len() <= 4 && term.atoms().all(|var| mentioned.contains(&var));
            let guards: BTreeSet<Term> = self.guards[first_guard..].iter().filter(is_sayable).cloned().collect();
            for guard in guards.iter().flat_map(|guard| [guard.clone().tightened(), guard.opposite().tightened()]) {
                thresholds.extend([0, 1].map(|slack| guard.clone().offset(slack)));
            }
            if suggestions_left > 0 {
                let is_variable = |var: &_| self.vars.symbol_of(*var) > shape.own;
                directions.extend(
                    thresholds.iter().filter(|it| it.atoms().any(|var| is_variable(&var))).map(Term::direction),
                );
                let guards = Vec::from_iter(guards);
                returning().for_each(|(path, _)| directions.extend(self.reworded(&shape, path, &guards, &mentioned)));
                directions.extend(self.growth_rates(&shape, returning()));
                directions.retain(|direction| !guesses.contains_key(direction));
                directions.retain(|it| self.strongest(&shape, it, (0..).zip(&entering)).is_some());
                suggestions_left -= usize::from(!directions.is_empty());
            }
            let mut is_stable = directions.is_empty();
            for (direction, guess) in guesses.iter_mut().filter(|_| !back.is_empty()) {
                let Some(fact) = &guess.fact else { continue };
                let returned = self.strongest(&shape, direction, returning());
                if returned.as_ref().is_none_or(|returned| returned.constant > fact.constant) {
                    guess.weaken(returned.filter(|_| round < PATIENT_ROUNDS), &thresholds);
                    is_stable = false;
                }
            }
            if is_stable && std::mem::take(&mut may_narrow) {
                for (direction, guess) in guesses.iter_mut().filter(|it| it.0.parts.len() == 1 && it.1.fact.is_none()) {
                    let paths = (0..).zip(&entering).chain(returning());
                    guess.fact = self.strongest(&shape, direction, paths).filter(|fact| !is_type_bound(fact));
                    is_stable &= guess.fact.is_none();
                }
            }
            if is_stable {
                let paths = (0..).zip(entering.iter().cloned()).chain((entering.len() + 1..).zip(back));
                paths.for_each(|(path, state)| self.jump(state, invariant, &shape, path));
                return Ok((strays, exits));
            }
            self.roll_back(mark);
        }
        Err(Halt::Unstable)
    }

    /// If a counter moves by 1 each round and a sum by at most 255, the direction `255 * counter - sum`.
    fn growth_rates<'s>(&self, shape: &Shape, paths: impl Iterator<Item = (usize, &'s State)> + Clone) -> Vec<Term> {
        let variables = shape.variables.iter().take(COMPARED_VARIABLES).map(|it| Term::atom(it.0));
        let least_step = |term: Term| {
            let step = |(path, state): (usize, &State)| {
                Some(self.facts.lowest(&state.known, &(&shape.on_path(&term, path) - &term), Reach::Simplex)?.value)
            };
            Some((paths.clone().map(step).min()??, term))
        };
        let steps: Vec<(Number, Term)> = variables.flat_map(|it| [-&it, it]).filter_map(least_step).collect();
        let (counters, sums) = (steps.iter().filter(|it| it.0 > 0), steps.iter().filter(|it| it.0 < 0));
        let pairs =
            counters.flat_map(|counter| sums.clone().map(move |sum| counter.1.scaled(-sum.0).plus(counter.0, &sum.1)));
        pairs.filter(|term| term.parts.len() == 2 && term.is_modest()).map(|term| term.direction()).collect()
    }
}

impl Guess {
    /// Takes what came back the first time, and later the nearest threshold beyond it.
    fn weaken(&mut self, returned: Option<Term>, thresholds: &BTreeSet<Term>) {
        self.weakenings += 1;
        self.fact = returned.and_then(|returned| match self.weakenings {
            1 if returned.parts.len() == 1 => Some(returned),
            1..=4 => {
                let beyond = thresholds.range(&returned..).next().filter(|it| it.parts == returned.parts).cloned();
                beyond.into_iter().chain((returned.constant <= 0).then(|| returned.direction())).min()
            }
            _ => None,
        });
    }
}

/// Whether a bound is about as weak as that of a wide integer type, which each read gives anyway.
fn is_type_bound(fact: &Term) -> bool {
    fact.constant.abs() >= i128::from(i32::MAX)
}
