//! Finds simple lemmas by guessing many and [striking out](houdini) the wrong ones.
//!
//! Spacer is slow to find equalities, such as that two counters move in step, and a guess costs little.
//!
//! ```text
//! i = 0; k = 0; while i < n { i += 1; k += 1 }     guesses  i <= n  i < n  i >= n  i <= k  k <= i  ..
//!                                                  remain   i <= n  i <= k  k <= i
//! ```

use crate::houdini::{self, Claims};
use crate::lemmas::{Lemmas, instantiate, parameter};
use crate::rules::Rule;
use crate::slice::{Signature, Slice};
use crate::unit::{Predicate, Unit};
use aplomb_smt::{Answer, Error, Op, Solver, Sort, Term, Var};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// For each predicate.
const MOST_GUESSES: usize = 320;
/// Sums of two values are guessed only among so few.
const MOST_SUMMANDS: usize = 6;

/// Adds nothing unless it finishes before the solver has spent `end`.
pub fn add_lemmas(solver: &mut Solver, slice: &Slice, lemmas: &mut Lemmas, end: usize) -> Result<(), Error> {
    let predicates = slice.predicates.iter().filter(|(predicate, _)| !matches!(predicate, Predicate::Fails(..)));
    let mut guesses: BTreeMap<Predicate, Vec<Term>> =
        predicates.map(|(&predicate, signature)| (predicate, guesses_for(slice, predicate, signature))).collect();
    let mut rules: Vec<(&Rule, bool)> = slice.rules.iter().map(|rule| (rule, true)).collect();
    rules.retain(|(rule, _)| rule.head.as_ref().is_some_and(|head| guesses.contains_key(&head.predicate)));
    rules.sort_by_key(|(rule, _)| rule.atoms.first().map(|atom| atom.predicate));
    while let Some((rule, is_pending)) = rules.iter_mut().find(|(_, is_pending)| *is_pending) {
        if solver.spent() >= end {
            return Ok(());
        }
        *is_pending = false;
        if let Some(weakened) = strike_out(solver, rule, &mut guesses, lemmas, end)? {
            for (rule, is_pending) in &mut rules {
                *is_pending |= rule.atoms.iter().any(|atom| atom.predicate == weakened);
            }
        }
    }
    for (predicate, kept) in guesses {
        let defining =
            rules.iter().find(|(rule, _)| rule.head.as_ref().is_some_and(|head| head.predicate == predicate));
        let mut known = lemmas.of(predicate);
        known.extend(defining.into_iter().flat_map(|(rule, _)| ranges(rule.unit, predicate)));
        lemmas.add(predicate, &Term::all(essential(solver, kept, known, end)?));
    }
    Ok(())
}

/// What the types say of a predicate's arguments.
fn ranges(unit: &Unit, predicate: Predicate) -> Vec<Term> {
    let range = |(position, param): (usize, Term)| {
        let var = param.as_var()?;
        let renaming = FxHashMap::from_iter([(var.clone(), parameter(position, &var.sort).term())]);
        Some(unit.variables.ranges.get(var)?.substitute(&renaming))
    };
    unit.params(predicate).into_iter().enumerate().filter_map(range).collect()
}

/// Drops the lemmas that follow from the others and from what is `known`, since they only distract Spacer and the reader.
fn essential(solver: &mut Solver, mut lemmas: Vec<Term>, known: Vec<Term>, end: usize) -> Result<Vec<Term>, Error> {
    solver.script.push();
    solver.script.assert(&Term::all(known));
    for index in (0..lemmas.len()).rev() {
        let Some(steps) = end.checked_sub(solver.spent()) else { break };
        let lemma = lemmas.remove(index);
        solver.script.push();
        solver.script.assert(&Term::all(lemmas.iter().cloned().chain([lemma.not()])));
        if solver.check_within(steps)? != Answer::Unsat {
            lemmas.insert(index, lemma);
        }
        solver.script.pop();
    }
    solver.script.pop();
    Ok(lemmas)
}

/// Leaves only the guesses about the rule's head that follow from its body. Gives the predicate if it lost any.
fn strike_out(
    solver: &mut Solver,
    rule: &Rule,
    guesses: &mut BTreeMap<Predicate, Vec<Term>>,
    lemmas: &Lemmas,
    end: usize,
) -> Result<Option<Predicate>, Error> {
    let head = rule.head.as_ref().expect("goals are left out");
    let known = rule
        .atoms
        .iter()
        .flat_map(|atom| instantiate(guesses[&atom.predicate].iter().chain(&lemmas.of(atom.predicate)), atom));
    let before = &guesses[&head.predicate];
    let mut left = Guesses(before.iter().cloned().zip(instantiate(before, head)).collect());
    left.0.retain(|(_, instance)| instance.as_bool() != Some(false));
    let (premise, steps) = (rule.body(known, &Term::all(left.probes())), end.saturating_sub(solver.spent()));
    houdini::strike_out(solver, &premise, &mut left, steps)?;
    let Guesses(left) = left;
    let has_lost = left.len() < before.len();
    guesses.insert(head.predicate, left.into_iter().map(|(guess, _)| guess).collect());
    Ok(has_lost.then_some(head.predicate))
}

/// Each with what it says of a rule's head.
struct Guesses(Vec<(Term, Term)>);

impl Claims for Guesses {
    fn formula(&self) -> Option<Term> {
        (!self.0.is_empty()).then(|| Term::all(self.probes()))
    }

    fn probes(&self) -> Vec<Term> {
        self.0.iter().map(|(_, instance)| instance.clone()).collect()
    }

    fn allow(&mut self, values: &[bool]) -> bool {
        let mut holds = values.iter();
        self.0.retain(|_| holds.next() == Some(&true));
        values.contains(&false)
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

fn guesses_for(slice: &Slice, predicate: Predicate, signature: &Signature) -> Vec<Term> {
    let defining = |rule: &&Rule| rule.head.as_ref().is_some_and(|head| head.predicate == predicate);
    let (mut guesses, entry) = (IndexSet::from([Term::bool(false)]), slice.rules.iter().find(defining));
    let mut fixed = 0;
    if let (Predicate::Cut(_, node), Some(entry)) = (predicate, entry) {
        let cut = &entry.unit.cuts[&node];
        fixed = if cut.place.is_some() { cut.kept } else { 0 };
        let named =
            |(&position, sort)| Some((Term::as_var(&cut.params[position])?.clone(), parameter(position, sort).term()));
        let names: FxHashMap<Var, Term> = signature.iter().filter_map(named).collect();
        guesses.extend(from_conditions(slice, predicate, &names));
        guesses.extend(from_first_values(entry, signature, cut.kept, &names));
    }
    let mut varying = Vec::new();
    let mut numbers = Vec::new();
    for (&position, sort) in signature {
        let value = parameter(position, sort).term();
        if *sort == Sort::Bool {
            guesses.extend([value.not(), value]);
            continue;
        }
        if position >= fixed {
            guesses.extend([value.ge(&Term::int(0)), value.ge(&Term::int(1))]);
            guesses.extend(numbers.iter().flat_map(|other| [value.le(other), value.ge(other), value.lt(other)]));
            varying.push(value.clone());
        }
        numbers.push(value);
    }
    let mut guarded = Vec::new();
    if varying.len() <= MOST_SUMMANDS {
        for (index, first) in varying.iter().enumerate() {
            for second in &varying[..index] {
                let (sum, others) = (first.plus(second), numbers.iter().filter(|it| *it != first && *it != second));
                for bound in others.flat_map(|other| [sum.le(other), sum.ge(other)]) {
                    guarded.extend([first, second].map(|summand| summand.ge(&Term::int(0)).implies(&bound)));
                    guesses.insert(bound);
                }
            }
        }
    }
    // A summary is about all arguments, and a function that counts one down does something else below zero.
    guesses.extend(guarded.into_iter().filter(|_| matches!(predicate, Predicate::Returns(_))));
    guesses.into_iter().filter(|guess| guess.as_bool() != Some(true)).take(MOST_GUESSES).collect()
}

/// The comparisons that follow the cut, each way round.
fn from_conditions(slice: &Slice, predicate: Predicate, names: &FxHashMap<Var, Term>) -> Vec<Term> {
    let mut guesses = IndexSet::new();
    for rule in slice.rules.iter().filter(|rule| rule.atoms.iter().any(|atom| atom.predicate == predicate)) {
        let conditions = Term::all(rule.facts.iter().map(|fact| fact.body.term.clone()));
        for term in conditions.subterms(|_| true) {
            if let (Some(Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::Eq), [left, right]) = (term.op(), term.args())
                && *left.sort() == Sort::Int
                && term.free_vars().iter().all(|var| names.contains_key(var))
            {
                let (left, right) = (left.substitute(names), right.substitute(names));
                // A loop that goes on while a comparison holds may pass its bound by one.
                let below = right.minus(&Term::int(1));
                guesses.extend([left.le(&right), left.lt(&right), left.ge(&right), left.ge(&below), left.gt(&right)]);
            }
        }
    }
    guesses.into_iter().take(MOST_GUESSES / 2).collect()
}

/// That a value only grows or only shrinks, and that two move in step.
fn from_first_values(entry: &Rule, signature: &Signature, kept: usize, names: &FxHashMap<Var, Term>) -> Vec<Term> {
    let (head, zero) = (entry.head.as_ref().expect("it defines the cut"), Term::int(0));
    let (mut guesses, mut moves) = (Vec::new(), Vec::<Term>::new());
    for (&position, sort) in signature.range(kept..).filter(|(_, sort)| **sort == Sort::Int) {
        let first = &head.args[position];
        if first.uses().all.iter().all(|var| names.contains_key(var)) {
            let moved = parameter(position, sort).term().minus(&first.term.substitute(names));
            guesses.extend([moved.ge(&zero), moved.le(&zero)]);
            for other in moves.iter().take(MOST_SUMMANDS) {
                let opposite = moved.plus(other);
                guesses.extend([moved.le(other), moved.ge(other), opposite.le(&zero), opposite.ge(&zero)]);
            }
            moves.push(moved);
        }
    }
    guesses
}
