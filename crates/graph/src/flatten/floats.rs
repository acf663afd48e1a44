//! A float is two integers, so that the engines need no domain of their own for it.
//!
//! Both are the float's [rank](crate::numeric::rank). They differ only for a NaN, which is above every rank in one and
//! below every rank in the other. So each comparison, with its rule for NaN, is one test of integers:
//!
//! ```text
//! x < 0.0      x.above < rank(0.0)        if it is false, x.above >= rank(0.0)
//! x > 9.5      x.below > rank(9.5)        if it is false, x.below <= rank(9.5)
//! ```
//!
//! After both, `x` is in `0.0..=9.5` or is a NaN. Arithmetic takes such ranges from the facts at hand, and gives new
//! variables with the range of the result.

use super::calls::Typed;
use super::value::{Float, Val};
use super::{Flattener, State};
use crate::numeric::{Floats, Interval, Operator, nan_rank};
use crate::symbolic::{Moment, Source, Term};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{BinaryOp, FloatFunction, FloatTy, Ty, TyKind};

impl Flattener<'_> {
    /// `None` unless it is a float, and floats are followed.
    pub(super) fn float_ty(&self, ty: Ty) -> Option<FloatTy> {
        match self.program.types[ty] {
            TyKind::Float(format) if self.prophecies.is_none() => Some(format),
            _ => None,
        }
    }

    /// Any one of `floats`.
    pub(super) fn some_float(&mut self, floats: Floats, birth: Moment) -> Val {
        let (ranks, nan) = (floats.ranks(), nan_rank(floats.format));
        let mut variable = |range: Interval| match range.as_point() {
            Some(only) => self.terms.constant(only),
            None => self.terms.variable(range, birth, Source::Float),
        };
        if !floats.may_be_nan && !ranks.is_bottom() {
            let rank = variable(ranks);
            return Val::Float(Float { above: rank, below: rank });
        }
        let [above, below] = [nan, -nan].map(|side| variable(ranks.join(&Interval::point(side))));
        Val::Float(Float { above, below })
    }

    /// A float's terms, and the values that it may have in this state.
    fn float(&mut self, state: &mut State, value: Val, format: FloatTy) -> (Float, Floats) {
        let Val::Float(float) = self.open(state, value) else {
            let any = self.some_float(Floats::all(format), self.now);
            return self.float(state, any, format);
        };
        let [above, below] = [float.above, float.below].map(|term| self.value_of(state, term).interval);
        let may_be_nan = above.contains(nan_rank(format)) && below.contains(-nan_rank(format));
        let floats = Floats::of_ranks(format, &above.meet(&below), may_be_nan);
        if may_be_nan {
            return (float, floats);
        }
        let is_number = self.terms.equal(float.above, float.below);
        self.assume(state, is_number);
        (Float { above: float.above, below: float.above }, floats)
    }

    pub(super) fn float_binary(&mut self, state: &mut State, op: BinaryOp, pair: [Val; 2], format: FloatTy) -> Val {
        let [(a, left), (b, right)] = pair.map(|value| self.float(state, value, format));
        if op.is_comparison() {
            return Val::Integer(self.compare_floats(op, a, b));
        }
        self.some_float(left.binary(op, right), self.now)
    }

    fn compare_floats(&mut self, op: BinaryOp, a: Float, b: Float) -> Term {
        match op {
            BinaryOp::Le => self.terms.at_most(a.above, b.below),
            BinaryOp::Ge => self.compare_floats(BinaryOp::Le, b, a),
            BinaryOp::Lt => {
                let is_not_less = self.terms.at_most(b.below, a.above);
                self.terms.not(is_not_less)
            }
            BinaryOp::Gt => self.compare_floats(BinaryOp::Lt, b, a),
            BinaryOp::Eq => {
                let [at_most, at_least] = [BinaryOp::Le, BinaryOp::Ge].map(|op| self.compare_floats(op, a, b));
                if at_most == at_least { at_most } else { self.terms.both(at_most, at_least) }
            }
            _ => {
                let is_equal = self.compare_floats(BinaryOp::Eq, a, b);
                self.terms.not(is_equal)
            }
        }
    }

    pub(super) fn negate_float(&mut self, state: &mut State, value: Val, format: FloatTy) -> Val {
        let (float, _) = self.float(state, value, format);
        Val::Float(self.negated(float))
    }

    fn negated(&mut self, Float { above, below }: Float) -> Float {
        Float { above: self.terms.subtract(Term::ZERO, below), below: self.terms.subtract(Term::ZERO, above) }
    }

    pub(super) fn float_function(&mut self, state: &mut State, function: FloatFunction, (value, ty): &Typed) -> Val {
        let Some(format) = self.float_ty(*ty) else { return self.arbitrary(*ty, Source::Float) };
        let (float, floats) = self.float(state, value.clone(), format);
        if function != FloatFunction::Abs {
            return self.some_float(floats.apply(function), self.now);
        }
        // As a maximum, a bound on it also bounds the operand.
        let negated = self.negated(float);
        let larger = self.terms.extreme(Operator::Max, float.above, negated.above);
        let above = self.terms.extreme(Operator::Max, larger, Term::ZERO);
        let below =
            if floats.may_be_nan { self.terms.extreme(Operator::Max, float.below, negated.below) } else { above };
        Val::Float(Float { above, below })
    }

    /// Rust's `as`, from a float or to one.
    pub(super) fn cast_float(&mut self, state: &mut State, value: Val, from: Ty, to: Ty) -> Val {
        match (self.float_ty(from), self.float_ty(to), self.range_of(to)) {
            (Some(old), Some(new), _) => {
                let (_, floats) = self.float(state, value, old);
                self.some_float(floats.converted(new), self.now)
            }
            (None, Some(format), _) => {
                let integer = self.integer(&value, from);
                self.some_float(Floats::of_integers(format, &self.value_of(state, integer).interval), self.now)
            }
            (Some(format), None, Some(range)) if range.is_finite() => {
                let integers = self.float(state, value, format).1.truncated(&range);
                let integers = if integers.is_bottom() { range } else { integers };
                Val::Integer(self.terms.variable(integers, self.now, Source::Float))
            }
            _ => self.arbitrary(to, Source::Float),
        }
    }

    /// Any float within the bounds of `values`.
    pub(super) fn one_float_of(&mut self, state: &mut State, values: &[Val], format: FloatTy) -> Val {
        let (mut above, mut below) = (Interval::EMPTY, Interval::EMPTY);
        for value in values {
            let Val::Float(float) = value else { return self.some_float(Floats::all(format), self.now) };
            above = above.join(&self.value_of(state, float.above).interval);
            below = below.join(&self.value_of(state, float.below).interval);
        }
        let may_be_nan = above.contains(nan_rank(format));
        self.some_float(Floats::of_ranks(format, &above.meet(&below), may_be_nan), self.now)
    }
}
