//! One statement on one path. It mirrors `lean/Core/Control.lean`, down to the order of arms and of new symbols.

use super::facts::{Origin, Reach};
use super::promises::Observation;
use super::record::Event;
use super::tree::{Term, Tree};
use super::{Explorer, Halt, State};
use crate::certificate::Caller;
use crate::export::LONGEST_ARRAY;
use crate::language::{Condition, FIRST_FIELD, Failure, Path, Place, Statement, Sum, joined, within};
use aplomb_ir::{Integer, SiteId};
use aplomb_numeric::{Interval, Number};

impl Explorer<'_> {
    pub(super) fn depth(&self) -> u32 {
        self.callers.len() as u32
    }

    fn in_frame(&self, path: &[u32]) -> Path {
        joined(&[self.depth()], path)
    }

    fn value(&mut self, state: &State, sum: &Sum) -> Term {
        sum.substitute(|path| {
            let path = self.in_frame(path);
            state.memory.read(&mut self.vars, &path)
        })
    }

    pub(super) fn guard(&mut self, state: &State, condition: &Condition) -> Vec<Term> {
        condition.iter().map(|sum| self.value(state, sum)).collect()
    }

    pub(super) fn site(&self, site: Option<SiteId>) -> Option<SiteId> {
        site.or_else(|| self.callers.iter().rev().find_map(|caller| caller.site))
    }

    /// Records an event after the steps that the path has taken since its last one.
    pub(super) fn note(&mut self, state: &mut State, event: Event) {
        let steps = Some(std::mem::take(&mut state.steps)).filter(|&steps| steps > 0);
        for event in steps.map(Event::Steps).into_iter().chain([event]) {
            state.last = self.record.events.push((Some(state.last), event));
        }
    }

    /// Ends the path if its facts contradict each other.
    pub(super) fn feasible(&mut self, mut state: State) -> Option<State> {
        let Some(fact) = state.known.contradiction else { return Some(state) };
        self.note(&mut state, Event::Absurd(fact));
        None
    }

    pub(super) fn give(&mut self, state: &mut State, term: Term) {
        if self.facts.prove(&state.known, &term, Reach::Lookup).is_none() {
            let fact = self.facts.add(term, Origin::Given);
            self.facts.learn(&mut state.known, fact);
        }
    }

    /// Takes a step with one arm.
    fn assume(&mut self, mut state: State, guard: Vec<Term>) -> Option<State> {
        state.steps += 1;
        if guard.iter().any(is_false) {
            self.note(&mut state, Event::Steps(0));
            return None;
        }
        for term in guard {
            self.give(&mut state, term);
        }
        self.feasible(state)
    }

    /// Takes a step with these guards, and gives the arms that may be open, each with its position.
    pub(super) fn fork(&mut self, mut state: State, guards: Vec<Vec<Term>>) -> Vec<(usize, State)> {
        let arms: Vec<_> = guards.into_iter().enumerate().filter(|(_, guard)| !guard.iter().any(is_false)).collect();
        state.steps += 1;
        if let [(position, guard)] = &arms[..]
            && guard.iter().all(|term| term.parts.is_empty())
        {
            return vec![(*position, state)];
        }
        self.note(&mut state, Event::Steps(0));
        let mut open = Vec::new();
        for (position, guard) in arms {
            let start = self.record.events.push((Some(state.last), Event::Steps(0)));
            self.guards.extend(guard.iter().filter(|term| !term.parts.is_empty()).cloned());
            let mut refute =
                |term: &Term| Some((self.facts.prove(&state.known, &term.opposite(), Reach::Simplex)?, term.clone()));
            match guard.iter().find_map(&mut refute) {
                Some((opposite, term)) => {
                    let given = self.facts.add(term, Origin::Given);
                    let absurd = self.facts.derive(vec![(Number::ONE, given), (Number::ONE, opposite)]);
                    self.record.events.push((Some(start), Event::Absurd(absurd)));
                }
                None => open.push((position, start, guard)),
            }
        }
        self.budget.spend(open.len().saturating_sub(1) * (state.known.bounds.len() / 16));
        let copies = std::iter::repeat_n(state, open.len());
        let enter = |((position, last, guard), state): ((_, _, Vec<Term>), _)| {
            let mut state = State { last, ..state };
            for term in guard {
                self.give(&mut state, term);
            }
            Some((position, self.feasible(state)?))
        };
        open.into_iter().zip(copies).filter_map(enter).collect()
    }

    /// Arm 0 is where the condition holds.
    fn either(&mut self, state: State, condition: &Condition) -> Vec<(usize, State)> {
        let guard = self.guard(&state, condition);
        let opposites: Vec<Vec<Term>> = guard.iter().map(|term| vec![term.opposite()]).collect();
        self.fork(state, [guard].into_iter().chain(opposites).collect())
    }

    fn fail(&mut self, mut state: State, failure: Failure) {
        self.note(&mut state, Event::Finish(Vec::new()));
        self.observations.push(Observation::Fails(Failure { site: self.site(failure.site), ..failure }));
    }

    pub(super) fn forget(&mut self, state: &mut State, path: &[u32]) {
        let symbol = self.vars.symbol(state.fresh);
        state.fresh += 1;
        state.memory.put(&mut self.vars, path, Tree::unknown(symbol));
    }

    fn transfer(&mut self, state: &mut State, target: Option<Path>, source: Option<Path>) {
        match (target, source) {
            (Some(target), Some(source)) => {
                let value = state.memory.under(&mut self.vars, &source);
                state.memory.put(&mut self.vars, &target, value);
                state.pointers.copy(&target, &source);
            }
            (Some(target), None) => {
                self.forget(state, &target);
                state.pointers.remove(&target);
            }
            (None, Some(source)) => {
                for path in state.pointers.release(&source) {
                    self.forget(state, &path);
                }
            }
            (None, None) => {}
        }
    }

    fn borrow(&mut self, state: &mut State, target: Option<Path>, source: Option<Path>) {
        match (target, source) {
            (Some(target), source) => {
                state.pointers.remove(&target);
                if let Some(source) = source {
                    state.pointers.add(target, source);
                }
            }
            (None, Some(source)) => {
                self.forget(state, &source);
                self.transfer(state, None, Some(source));
            }
            (None, None) => {}
        }
    }

    /// The checker copies an item only if its selector is a constant. So if something is known of the items, each value
    /// that the selector may have gets a path of its own.
    fn cases(&mut self, mut state: State, sequence: &[u32], selector: &Sum) -> Vec<State> {
        let index = self.in_frame(&selector.parts[0].0);
        let value = state.memory.read(&mut self.vars, &index);
        let has_items = state.memory.under(&mut self.vars, sequence).parts.iter().any(|part| part.0 >= FIRST_FIELD);
        if !has_items || value.parts.is_empty() {
            return vec![state];
        }
        let range = self.facts.range(&state.known, &value, Reach::Simplex);
        let (low, count) = (range.low(), range.high() - range.low() + 1);
        if !(Number::ONE..=LONGEST_ARRAY.into()).contains(&count) {
            return vec![state];
        }
        let Some(bounds) = self.facts.prove_all(&state.known, &within(&value, low, range.high())) else {
            return vec![state];
        };
        self.note(&mut state, Event::Needs(bounds));
        self.note(&mut state, Event::Cases(index.clone(), low, count.as_usize()));
        let case = |offset: u32| {
            let known = low + Number::from(offset);
            let mut state =
                State { last: self.record.events.push((Some(state.last), Event::Steps(0))), ..state.clone() };
            state.memory.set(&mut self.vars, &index, Term::constant(known));
            for term in within(&value, known, known) {
                self.give(&mut state, term);
            }
            self.feasible(state)
        };
        (0..count.as_u32()).filter_map(case).collect()
    }

    fn select(&mut self, mut state: State, target: &[u32], sequence: Option<&Path>, selector: &Sum) -> State {
        let target = self.in_frame(target);
        match sequence.zip(self.value(&state, selector).as_number()) {
            Some((sequence, selector)) => {
                let selector = selector.max(Number::ZERO).as_u32();
                let item = state.memory.under(&mut self.vars, &joined(sequence, &[selector]));
                state.memory.put(&mut self.vars, &target, item);
            }
            None => self.forget(&mut state, &target),
        }
        state.pointers.remove(&target);
        state.steps += 1;
        state
    }

    pub(super) fn enter(&mut self, state: &mut State, frame: u32) {
        let (callee, frame) = (joined(&[self.depth() + 1], &[]), self.in_frame(&[frame]));
        self.transfer(state, Some(callee), Some(frame.clone()));
        state.pointers.remove(&frame);
        state.steps += 1;
    }

    /// The caller is no longer on the stack.
    pub(super) fn leave(&mut self, state: &mut State, caller: Caller) {
        let callee = self.depth() + 1;
        self.transfer(state, Some(self.in_frame(&[caller.result])), Some(joined(&[callee], &[0])));
        state.pointers.remove(&[callee]);
        state.steps += 1;
    }

    /// Any statement but a call that is followed. The paths that go on are added to `after`.
    pub(super) fn step(&mut self, mut state: State, statement: &Statement, after: &mut Vec<State>) -> Result<(), Halt> {
        let (depth, pointers) = (self.depth(), &state.pointers);
        let locate = |place: &Place| pointers.locate(depth, place);
        match statement {
            Statement::Copy { target, source } | Statement::Borrow { target, source } => {
                let change = if let Statement::Copy { .. } = statement { Self::transfer } else { Self::borrow };
                let (target, source) = (locate(target), locate(source));
                change(self, &mut state, target, source);
            }
            Statement::Forget { target } => {
                let target = locate(target);
                self.transfer(&mut state, target, None);
            }
            Statement::Release { place } => {
                let source = locate(place);
                self.transfer(&mut state, None, source);
            }
            Statement::Select { target, source, selector } => {
                let sequence = locate(source);
                let cases = match &sequence {
                    Some(sequence) => self.cases(state, sequence, selector),
                    None => vec![state],
                };
                for state in cases {
                    if self.value(&state, selector).as_number().is_some_and(|it| it > Number::from(u32::MAX)) {
                        return Err(Halt::HugeNumber);
                    }
                    after.push(self.select(state, target, sequence.as_ref(), selector));
                }
                return Ok(());
            }
            Statement::IsInside { target, place } => {
                let (target, answer) = (self.in_frame(target), Term::constant(locate(place).is_some()));
                state.memory.set(&mut self.vars, &target, answer);
            }
            Statement::Unlink { path } => state.pointers.remove(&self.in_frame(path)),
            Statement::Assign { target, value } => {
                let (target, value) = (self.in_frame(target), self.value(&state, value));
                if !value.is_modest() {
                    return Err(Halt::HugeNumber);
                }
                state.memory.set(&mut self.vars, &target, value);
            }
            _ => {
                self.decide(state, statement, after);
                return Ok(());
            }
        }
        state.steps += 1;
        after.push(state);
        Ok(())
    }

    /// The statements that involve facts.
    fn decide(&mut self, mut state: State, statement: &Statement, after: &mut Vec<State>) {
        match statement {
            Statement::Compute { target, operator, left, right } => {
                let (left, right) = (self.value(&state, left), self.value(&state, right));
                let (target, value) = (self.in_frame(target), self.compute(&mut state, *operator, &left, &right));
                state.memory.set(&mut self.vars, &target, value);
                after.extend(self.feasible(state));
            }
            Statement::Test { target, condition } => {
                for (arm, mut state) in self.either(state, condition) {
                    let target = self.in_frame(target);
                    state.memory.set(&mut self.vars, &target, Term::constant(arm == 0));
                    after.push(state);
                }
            }
            &Statement::Typed { ref path, signed, bits } => {
                let (path, range) = (self.in_frame(path), Interval::of(Integer::Machine { signed, bits }));
                let value = state.memory.read(&mut self.vars, &path);
                after.extend(
                    self.assume(state, vec![value.clone().offset(-range.low()), (-&value).offset(range.high())]),
                );
            }
            Statement::Assume { condition } => {
                let guard = self.guard(&state, condition);
                after.extend(self.assume(state, guard));
            }
            Statement::Check { condition, failure } => {
                for (arm, state) in self.either(state, condition) {
                    if arm == 0 { after.push(state) } else { self.fail(state, *failure) }
                }
            }
            Statement::MayFail { failures } => {
                for (arm, state) in self.fork(state, vec![Vec::new(); 1 + failures.len()]) {
                    if arm == 0 { after.push(state) } else { self.fail(state, failures[arm - 1]) }
                }
            }
            Statement::HandOut { pool, values } => after.push(self.hand_out(state, *pool, values)),
            Statement::TakeIn { pool, values } => after.extend(self.take_in(state, *pool, values)),
            &Statement::CallApart { function, memory, result, site } => {
                self.call_apart(&mut state, function, self.in_frame(&[memory]), self.in_frame(&[result]), site);
                after.extend(self.feasible(state));
            }
            _ => unreachable!("the other statements only move values, or enter a function"),
        }
    }
}

fn is_false(term: &Term) -> bool {
    term.as_number().is_some_and(|number| number < 0)
}
