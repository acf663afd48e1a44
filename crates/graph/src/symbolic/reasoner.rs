//! Evaluates terms under facts.

use super::{Atom, Definition, Facts, Form, Term, Terms};
use crate::budget::Budget;
use crate::numeric::{Interval, Scalar};
use aplomb_fixpoint::Lattice;
use rustc_hash::FxHashMap;

/// How many definitions deep an evaluation looks.
const MAX_DEFINITIONS: u32 = 8;

/// How hard to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// Look each form up, and evaluate it from its atoms.
    Ranges,
    /// Also combine facts that relate several atoms.
    Relations,
}

pub struct Reasoner<'a> {
    pub(super) terms: &'a Terms,
    pub(super) facts: Facts,
    pub(super) depth: Depth,
    pub(super) budget: &'a Budget,
    evaluated: FxHashMap<Form, Scalar>,
    pub(super) related: FxHashMap<Form, Scalar>,
}

impl<'a> Reasoner<'a> {
    pub fn new(terms: &'a Terms, facts: Facts, depth: Depth, budget: &'a Budget) -> Reasoner<'a> {
        Reasoner { terms, facts, depth, budget, evaluated: FxHashMap::default(), related: FxHashMap::default() }
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    pub fn into_facts(self) -> Facts {
        self.facts
    }

    /// Whether the facts are known to contradict each other.
    pub fn is_absurd(&self) -> bool {
        self.facts.is_bottom()
    }

    pub(super) fn record(&mut self, form: Form, value: Scalar) {
        self.facts.set(form, value);
        self.evaluated.clear();
        self.related.clear();
    }

    /// The values that `term` may have. No work is spent on bounds that are tighter than `enough`.
    pub fn value_within(&mut self, term: Term, enough: &Interval) -> Scalar {
        let quick = self.quick_value(term);
        if self.depth == Depth::Ranges || quick.interval.leq(enough) || quick.as_constant().is_some() {
            return quick;
        }
        self.through(term, |this, form| this.relate(form, true))
    }

    /// The values that `term` may have, at [`Depth::Ranges`].
    pub fn quick_value(&mut self, term: Term) -> Scalar {
        self.through(term, Self::evaluate)
    }

    /// The same for a form.
    pub fn form_value(&mut self, form: Form) -> Scalar {
        if self.is_absurd() { Scalar::bottom() } else { self.evaluate(form) }
    }

    /// The value of a term, given a way to find that of its form.
    pub(super) fn through(&mut self, term: Term, of_form: impl FnOnce(&mut Self, Form) -> Scalar) -> Scalar {
        let affine = self.terms[term];
        match affine.form {
            _ if self.is_absurd() => Scalar::bottom(),
            Some(form) => of_form(self, form).affine(affine.scale, affine.offset),
            None => Scalar::constant(affine.offset),
        }
    }

    pub(super) fn evaluate(&mut self, form: Form) -> Scalar {
        self.evaluate_within(form, MAX_DEFINITIONS)
    }

    pub(super) fn evaluate_atom(&mut self, atom: Atom) -> Scalar {
        self.evaluate(self.terms.atoms[atom].form)
    }

    /// What the facts and the table say about this very form.
    pub(super) fn recorded(&self, form: Form) -> Scalar {
        let range = &self.terms.forms[form].range;
        self.facts.get(form).map_or(*range, |known| known.meet(range))
    }

    fn evaluate_within(&mut self, form: Form, fuel: u32) -> Scalar {
        self.budget.spend(1);
        if let Some(value) = self.evaluated.get(&form) {
            return *value;
        }
        let (terms, recorded) = (self.terms, self.recorded(form));
        let computed = match terms.sole_atom(form) {
            Some(atom) if fuel == 0 || matches!(terms.atoms[atom].definition, Definition::Variable(_)) => {
                return self.without_holes(form, recorded);
            }
            Some(atom) => self.define(atom, |this, operand| this.evaluate_within(operand, fuel - 1)),
            None => terms.forms[form].parts.iter().fold(Scalar::constant(0), |sum, &(atom, coefficient)| {
                sum.plus(&self.evaluate_within(terms.atoms[atom].form, fuel).scaled(coefficient))
            }),
        };
        let value = self.without_holes(form, recorded.meet(&computed).reduced());
        self.evaluated.insert(form, value);
        value
    }

    /// The value of an atom by its definition, given a way to find those of its operands' forms.
    pub(super) fn define(&mut self, atom: Atom, of_form: impl Fn(&mut Self, Form) -> Scalar) -> Scalar {
        match self.terms.atoms[atom].definition {
            Definition::Variable(_) => self.recorded(self.terms.atoms[atom].form),
            Definition::Apply(operator, left, right) => {
                self.budget.spend(2);
                operator.apply(&self.through(left, &of_form), &self.through(right, &of_form))
            }
            Definition::Test(form, interval) => {
                let value = of_form(self, form);
                let outcome = |possible: bool, bit: i32| if possible { Interval::point(bit) } else { Interval::EMPTY };
                let (inside, outside) = (!value.within(&interval).is_bottom(), !value.interval.leq(&interval));
                outcome(inside, 1).join(&outcome(outside, 0)).into()
            }
        }
    }

    /// Trims the ends of `value` by the tests that are known to be false.
    pub(super) fn without_holes(&self, form: Form, value: Scalar) -> Scalar {
        self.terms.forms[form].holes.iter().fold(value, |value, &test| {
            let test = &self.terms.atoms[test];
            match (test.definition, self.facts.get(test.form)) {
                (Definition::Test(_, hole), Some(known)) if known.interval.high() == 0 => {
                    value.within(&value.interval.without(&hole))
                }
                _ => value,
            }
        })
    }
}
