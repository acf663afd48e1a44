//! Adds an assumption to the facts, and passes its consequences down to the atoms that it mentions.

use super::{Atom, Definition, Depth, Form, Reasoner, Term};
use crate::numeric::{Congruence, Interval, Operator, Scalar, small};
use aplomb_fixpoint::{Bounded, Lattice};

/// How many definitions deep the consequences are passed.
const MAX_STEPS: u32 = 5;

impl Reasoner<'_> {
    /// Keeps the runs in which the boolean `condition` has the value `expected`.
    pub fn assume(&mut self, condition: Term, expected: bool) {
        self.restrict_term(condition, &Interval::point(i32::from(expected)), MAX_STEPS, self.depth);
    }

    /// As [`Reasoner::assume`] of a true condition, and looks for no contradiction among relations.
    pub fn suppose(&mut self, condition: Term) {
        self.restrict(condition, &Interval::point(1));
    }

    /// Keeps the runs in which `term` lies in `interval`, and looks for no contradiction among relations.
    pub fn restrict(&mut self, term: Term, interval: &Interval) {
        self.restrict_term(term, interval, MAX_STEPS, Depth::Ranges);
    }

    /// As [`Reasoner::restrict`], with the other things that `value` tells if `term` is an atom.
    pub fn restrict_to(&mut self, term: Term, value: &Scalar) {
        self.restrict(term, &value.interval);
        self.terms.as_atom(term).into_iter().for_each(|atom| self.restrict_atom(atom, value));
    }

    fn restrict_atom(&mut self, atom: Atom, value: &Scalar) {
        let form = self.terms.atoms[atom].form;
        let known = self.recorded(form);
        if !known.leq(value) {
            self.record(form, known.meet(value).reduced());
        }
    }

    fn restrict_term(&mut self, term: Term, interval: &Interval, steps: u32, depth: Depth) {
        let affine = self.terms[term];
        match affine.form {
            Some(form) => self.restrict_form(form, &affine.preimage(interval), steps, depth),
            None if interval.contains(affine.offset) => {}
            None => self.facts = Lattice::bottom(),
        }
    }

    fn value_at(&mut self, form: Form, depth: Depth) -> Scalar {
        if depth == Depth::Relations { self.relate(form, true) } else { self.evaluate(form) }
    }

    fn restrict_form(&mut self, form: Form, interval: &Interval, steps: u32, depth: Depth) {
        let range = self.terms.forms[form].range.interval;
        if self.is_absurd() || range.leq(interval) {
            return;
        }
        let atom = self.terms.sole_atom(form);
        if let (Some(atom), Some(bit), 1..) = (atom, range.meet(interval).as_point(), steps)
            && self.is_connective(atom)
        {
            return self.assume_connective(atom, bit == 1, steps - 1, depth);
        }
        let old = self.value_at(form, depth);
        let new = self.without_holes(form, old.within(interval));
        let kept = if atom.is_some() || new.is_bottom() {
            new
        } else {
            // The side that was not asked for follows from other facts, and would only clutter them.
            let asked = Interval::new(
                if interval.low() > range.low() { new.interval.low() } else { Interval::ALL.low() },
                if interval.high() < range.high() { new.interval.high() } else { Interval::ALL.high() },
            );
            let known = self.facts.get(form).copied().unwrap_or_else(Scalar::top);
            Scalar { interval: asked, ..Scalar::top() }.meet(&known)
        };
        if !self.recorded(form).leq(&kept) {
            self.record(form, kept);
        }
        if steps > 0 && !self.is_absurd() && new.interval != old.interval {
            match atom {
                Some(atom) => self.restrict_operands(atom, &new.interval, steps - 1),
                None => self.restrict_parts(form, &new.interval, steps - 1),
            }
        }
    }

    /// Whether the atom is a test, or a boolean function of booleans.
    pub(super) fn is_connective(&self, atom: Atom) -> bool {
        match self.terms.atoms[atom].definition {
            Definition::Test(..) => true,
            Definition::Apply(Operator::And | Operator::Or, left, right) => {
                [left, right].iter().all(|&operand| self.terms.range(operand).leq(&Interval::BOOLEAN))
            }
            _ => false,
        }
    }

    fn assume_connective(&mut self, atom: Atom, holds: bool, steps: u32, depth: Depth) {
        let (own, bit) = (self.terms.atoms[atom].form, Interval::point(i32::from(holds)));
        let known = self.recorded(own).within(&bit);
        if known.is_bottom() {
            return self.record(own, known);
        }
        match self.terms.atoms[atom].definition {
            Definition::Test(form, interval) if holds => self.restrict_form(form, &interval, steps, depth),
            Definition::Test(form, interval) if !interval.is_finite() => {
                self.restrict_form(form, &Interval::ALL.without(&interval), steps, depth);
            }
            Definition::Test(form, interval) => {
                let value = self.value_at(form, depth).interval;
                if value.without(&interval) != value || value.is_bottom() {
                    self.restrict_form(form, &value.without(&interval), steps, Depth::Ranges);
                }
                self.record(own, known);
            }
            Definition::Apply(operator, left, right) if holds == (operator == Operator::And) => {
                [left, right].into_iter().for_each(|operand| self.restrict_term(operand, &bit, steps, depth));
            }
            Definition::Apply(_, left, right) => {
                for (one, other) in [(left, right), (right, left)] {
                    if self.through(one, |this, form| this.value_at(form, depth)).within(&bit).is_bottom() {
                        self.restrict_term(other, &bit, steps, depth);
                    }
                }
                self.record(own, known);
            }
            Definition::Variable(_) => self.record(own, known),
        }
    }

    /// Bounds each atom of a sum by what the others leave.
    fn restrict_parts(&mut self, form: Form, interval: &Interval, steps: u32) {
        let parts = &self.terms.forms[form].parts;
        let values: Vec<Interval> =
            parts.iter().map(|&(atom, by)| self.evaluate_atom(atom).interval.scaled(by)).collect();
        for (position, &(atom, coefficient)) in parts.iter().enumerate() {
            let others = values.iter().enumerate().filter(|&(other, _)| other != position);
            let left = others.fold(*interval, |left, (_, value)| left.plus(&value.negated()));
            if !values[position].leq(&left) {
                self.restrict_form(self.terms.atoms[atom].form, &left.unscaled(coefficient), steps, Depth::Ranges);
            }
            // From `len - 2q = 0` it follows that `len` is even.
            if let (Some(total), 1 | -1) = (interval.as_point(), coefficient) {
                let others = parts.iter().filter(|part| part.0 != atom);
                let left = others.fold(Congruence::constant(total), |left, &(other, by)| {
                    left.plus(&self.evaluate_atom(other).congruence.scaled(-by))
                });
                self.restrict_atom(atom, &Scalar { congruence: left.scaled(coefficient), ..Scalar::top() });
            }
        }
    }

    fn restrict_operands(&mut self, atom: Atom, result: &Interval, steps: u32) {
        let Definition::Apply(operator, left, right) = self.terms.atoms[atom].definition else { return };
        let (a, b) = (self.quick_value(left).interval, self.quick_value(right).interval);
        let mut restrict = |term, interval: Interval| self.restrict_term(term, &interval, steps, Depth::Ranges);
        match (operator, b.as_point().and_then(small).filter(|&divisor| divisor > 0)) {
            (Operator::FloorDivide, Some(by)) => restrict(left, result.scaled(by).plus(&Interval::new(0, by - 1))),
            (Operator::Divide, Some(by)) => restrict(left, result.scaled(by).plus(&Interval::new(1 - by, by - 1))),
            (Operator::Wrap(integer), _) => {
                if let Some(offset) = a.wrapping_offset(&Interval::of(integer)) {
                    restrict(left, result.plus(&Interval::point(-offset)));
                }
            }
            (Operator::Min, _) => {
                [left, right].into_iter().for_each(|it| restrict(it, Interval::at_least(result.low())))
            }
            (Operator::Max, _) => {
                [left, right].into_iter().for_each(|it| restrict(it, Interval::at_most(result.high())))
            }
            (Operator::BitLength, _) if result.low() > 0 => restrict(left, Interval::at_least(1)),
            _ => {}
        }
    }
}
