//! Invariants for loops: guess the strongest from the paths that enter, go around, and weaken what did not come back.
//!
//! An invariant is a *shape*, which is the memory with a variable wherever it changes, and a lower bound in each of some
//! *directions*, which are sums of variables. [`Explorer::stabilise`] goes around the loop from its guess, again and again,
//! and improves the guess in one of four ways. It stops when none of them changes anything.
//!
//! | Step | When | What it does |
//! | --- | --- | --- |
//! | Reshape | A path comes back with a memory that does not fit | Starts anew, from a shape that fits all the paths |
//! | Suggest | Twice for each shape | Adds the directions that the loop tests, or in which two variables keep pace |
//! | Weaken | A bound does not come back | Lowers it to a threshold near one of the loop's tests, or drops it |
//! | Narrow | Once, when all else is stable | Bounds a variable anew, if the other facts limit what comes back |
//!
//! For `i = 0; while i < n { i += 1 }`, where `n >= 0`:
//!
//! | Round | Starts from | Comes back with | So |
//! | --- | --- | --- | --- |
//! | 1 | `i = 0` | `i = 1` | Reshape: `i = g`, and on entry `0 <= g <= 0` |
//! | 2 | `0 <= g <= 0` | `g = 1` | The test suggests `n - g`, which is at least 0 on entry. `g <= 0` is weakened |
//! | 3 | `0 <= g <= 1`, `g <= n` | `1 <= g <= 2`, `g <= n` | `g <= 1` has no threshold beyond it, and is dropped |
//! | 4 | `0 <= g <= n` | `1 <= g <= n` | Nothing changes: this is the invariant |
//!
//! A loop whose invariant leaves a check open is also tried unrolled.

use super::facts::Reach;
use super::guess::{Guess, Guesses, thresholds_near};
use super::promises::Observation;
use super::shape::Shape;
use super::tree::{Term, Tree, Var};
use super::{Explorer, Halt, State, Waiting};
use crate::certificate::Position;
use aplomb_fixpoint::Order;
use aplomb_numeric::Number;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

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

/// The invariant as it is guessed so far.
struct Candidate {
    shape: Shape,
    guesses: Guesses<Var>,
    /// The variables of which a fact may speak.
    mentioned: FxHashSet<Var>,
    thresholds: BTreeSet<Term>,
    suggestions_left: usize,
}

/// Paths, each with its number in the shape.
type Numbered<'s> = Vec<(usize, &'s State)>;

/// How long each list is that an abandoned attempt adds to.
#[derive(Clone, Copy)]
struct Mark {
    events: usize,
    invariants: usize,
    facts: usize,
    observations: usize,
    guards: usize,
}

impl Explorer<'_> {
    fn mark(&self) -> Mark {
        Mark {
            events: self.record.events.len(),
            invariants: self.record.invariants.len(),
            facts: self.facts.all.len(),
            observations: self.observations.len(),
            guards: self.guards.len(),
        }
    }

    fn roll_back(&mut self, mark: Mark) {
        self.record.events.truncate(mark.events);
        self.record.invariants.truncate(mark.invariants);
        self.facts.all.truncate(mark.facts);
        self.observations.truncate(mark.observations);
        self.guards.truncate(mark.guards);
    }

    /// Gives the paths that leave the loop.
    pub(super) fn run_loop(&mut self, cycle: Loop, entering: Vec<State>) -> Result<Waiting, Halt> {
        let mark = self.mark();
        let exits = self.with_invariants(cycle, entering.clone())?;
        let key = (cycle.head, self.callers.clone());
        let is_open = self.observations[mark.observations..].iter().any(|observation| match observation {
            Observation::Fails(failure) => self.overview.matters(*failure),
            Observation::FallsShort { .. } => true,
            Observation::Relies(_) | Observation::Offers { .. } => false,
        });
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
            for (block, states) in leaving {
                exits.entry(block).or_default().extend(states);
            }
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
            for (block, states) in leaving {
                exits.entry(block).or_default().extend(states);
            }
        }
        Err(Halt::Pointers)
    }

    /// Gives the paths that come back with other pointers, and those that leave.
    fn stabilise(&mut self, cycle: Loop, entering: Vec<State>) -> Result<(Vec<State>, Waiting), Halt> {
        let slots = self.live_slots(cycle.head, &entering[0]);
        let first: Numbered = entering.iter().enumerate().collect();
        let shape = self.shape(&entering, &[], &slots);
        let (mut candidate, mut may_narrow) = (self.first_guess(shape, &first), true);
        for round in 0..MOST_ROUNDS {
            let mark = self.mark();
            let facts = Vec::from_iter(candidate.guesses.values().filter_map(|guess| guess.fact.clone()));
            let (invariant, start) = self.open_invariant(&candidate.shape, &facts, cycle.head, &entering[0]);
            let start = Vec::from_iter(self.feasible(start));
            let (back, exits) = self.go_around(cycle, start)?;
            let (back, strays): (Vec<State>, _) = back.into_iter().partition(|it| it.pointers == entering[0].pointers);

            // The old shape counts as a path, so that the new one is no narrower.
            let others: Vec<&Tree> =
                [&candidate.shape.memory].into_iter().chain(back.iter().map(|state| &state.memory)).collect();
            let shape = self.shape(&entering, &others, &slots);
            if shape.memory != candidate.shape.memory {
                self.roll_back(mark);
                candidate = self.first_guess(shape, &first);
                continue;
            }
            candidate.shape = shape;
            let returning: Numbered = (entering.len() + 1..).zip(&back).collect();
            let all = [&first[..], &returning].concat();
            let suggested = self.suggest(&mut candidate, mark, &first, &returning);
            let is_weakened = self.weaken(&mut candidate, &returning, round < self.effort().patient_rounds);
            let mut is_stable = suggested.is_empty() && !is_weakened;
            candidate.guesses.extend(suggested);
            if is_stable && std::mem::take(&mut may_narrow) {
                is_stable = !self.narrow(&mut candidate, &all);
            }
            if is_stable {
                for (path, state) in all {
                    self.jump(state.clone(), invariant, &candidate.shape, path);
                }
                return Ok((strays, exits));
            }
            self.roll_back(mark);
        }
        Err(Halt::Unstable)
    }

    /// All that holds on entry, in the directions that any invariant bounds.
    fn first_guess(&mut self, shape: Shape, entering: &Numbered) -> Candidate {
        let (directions, mentioned) = self.directions(&shape, entering[0].1);
        let guesses = self.on_entry(&shape, directions, entering);
        Candidate { shape, guesses, mentioned, thresholds: BTreeSet::new(), suggestions_left: 2 }
    }

    fn on_entry(&self, shape: &Shape, directions: BTreeSet<Term>, entering: &Numbered) -> Guesses<Var> {
        let guess = |direction: Term| {
            let fact = self.strongest(shape, &direction, entering.iter().copied());
            (direction, Guess::new(fact))
        };
        directions.into_iter().map(guess).collect()
    }

    /// Takes thresholds from the tests that were made since `mark`, and gives guesses in new directions.
    fn suggest(
        &self,
        candidate: &mut Candidate,
        mark: Mark,
        entering: &Numbered,
        returning: &Numbered,
    ) -> Guesses<Var> {
        let Candidate { shape, guesses, mentioned, thresholds, suggestions_left } = candidate;
        let is_sayable = |term: &&Term| term.parts.len() <= 4 && term.atoms().all(|var| mentioned.contains(&var));
        let guards: BTreeSet<Term> = self.guards[mark.guards..].iter().filter(is_sayable).cloned().collect();
        thresholds.extend(guards.iter().flat_map(thresholds_near));
        if *suggestions_left == 0 {
            return Guesses::new();
        }
        let changes = |term: &&Term| term.atoms().any(|var| self.vars.symbol_of(var) > shape.own);
        let mut directions: BTreeSet<Term> = thresholds.iter().filter(changes).map(Term::direction).collect();
        let guards = Vec::from_iter(guards);
        for &(path, _) in returning {
            directions.extend(self.reworded(shape, path, &guards, mentioned));
        }
        directions.extend(self.growth_rates(shape, returning.iter().copied()));
        directions.retain(|direction| !guesses.contains_key(direction));
        let mut suggested = self.on_entry(shape, directions, entering);
        suggested.retain(|_, guess| guess.fact.is_some());
        *suggestions_left -= usize::from(!suggested.is_empty());
        suggested
    }

    /// Tells whether some bound did not come back.
    fn weaken(&self, candidate: &mut Candidate, returning: &Numbered, is_patient: bool) -> bool {
        let mut is_weakened = false;
        for (direction, guess) in candidate.guesses.iter_mut().filter(|_| !returning.is_empty()) {
            let Some(fact) = &guess.fact else { continue };
            let returned = self.strongest(&candidate.shape, direction, returning.iter().copied());
            if returned.as_ref().is_none_or(|returned| returned.constant > fact.constant) {
                guess.weaken(returned.filter(|_| is_patient), &candidate.thresholds);
                is_weakened = true;
            }
        }
        is_weakened
    }

    /// Tells whether some variable has a bound again. The next round tests it.
    fn narrow(&self, candidate: &mut Candidate, paths: &Numbered) -> bool {
        let mut is_narrowed = false;
        for (direction, guess) in &mut candidate.guesses {
            if direction.parts.len() == 1 && guess.fact.is_none() {
                let found = self.strongest(&candidate.shape, direction, paths.iter().copied());
                guess.fact = found.filter(|fact| !is_type_bound(fact));
                is_narrowed |= guess.fact.is_some();
            }
        }
        is_narrowed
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

/// Whether a bound is about as weak as that of a wide integer type, which each read gives anyway.
fn is_type_bound(fact: &Term) -> bool {
    fact.constant.abs() >= i128::from(i32::MAX)
}
