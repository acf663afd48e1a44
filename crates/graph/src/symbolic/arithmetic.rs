//! The IR's integer operations, as terms over the mathematical integers.

use super::{Definition, Depth, Facts, Linear, Reasoner, Source, Term, Terms};
use crate::budget::Budget;
use crate::numeric::{Interval, Number, Operator, Scalar, floor_div, power_of_two, small};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{BinaryOp, Integer, UnaryOp};

/// Builds terms that equal an operation's result wherever `facts` hold.
pub struct Arithmetic<'a> {
    pub terms: &'a mut Terms,
    pub facts: &'a Facts,
    pub budget: &'a Budget,
}

impl Arithmetic<'_> {
    fn value(&self, term: Term) -> Scalar {
        Reasoner::new(self.terms, self.facts.clone(), Depth::Ranges, self.budget).quick_value(term)
    }

    fn lies_in(&self, term: Term, interval: &Interval) -> bool {
        self.terms.range(term).leq(interval) || self.value(term).interval.leq(interval)
    }

    /// `integer` is the type of `left`. The result of `Add` to `Rem` is the mathematical one.
    pub fn binary(&mut self, op: BinaryOp, integer: Integer, left: Term, right: Term) -> Term {
        use BinaryOp::*;
        match op {
            Add => self.terms.add(left, right),
            Sub => self.terms.subtract(left, right),
            Mul => self.terms.multiply(left, right),
            Div => self.divide(integer, left, right),
            Rem => self.remainder(integer, left, right),
            WrappingAdd | WrappingSub | WrappingMul => {
                let exact = self.binary(exact_version(op), integer, left, right);
                self.wrap(exact, integer)
            }
            AddOverflows | SubOverflows | MulOverflows => {
                let exact = self.binary(exact_version(op), integer, left, right);
                let fits = self.fits(op, integer, exact);
                self.terms.not(fits)
            }
            And => self.and(integer, left, right),
            Or | Xor => self.or(if op == Or { Operator::Or } else { Operator::Xor }, left, right),
            Shl => {
                let power = self.power(integer, right);
                let exact = self.terms.multiply(left, power);
                self.wrap(exact, integer)
            }
            Shr => {
                let power = self.power(integer, right);
                self.floor_divide(left, power)
            }
            Le => self.terms.at_most(left, right),
            Ge => self.terms.at_most(right, left),
            Eq => {
                let difference = self.terms.subtract(left, right);
                self.terms.test(difference, &Interval::point(0))
            }
            Ne | Lt | Gt => {
                let opposite = if op == Ne {
                    Eq
                } else if op == Lt {
                    Ge
                } else {
                    Le
                };
                let opposite = self.binary(opposite, integer, left, right);
                self.terms.not(opposite)
            }
        }
    }

    /// Whether `exact`, the result of `op` on two values of a type, is one too. It tests only the ends that `op` can
    /// pass.
    pub fn fits(&mut self, op: BinaryOp, integer: Integer, exact: Term) -> Term {
        let range = Interval::of(integer);
        let wanted = match exact_version(op) {
            _ if range.low() != 0 => range,
            BinaryOp::Sub => Interval::at_least(0),
            BinaryOp::Add | BinaryOp::Mul => Interval::at_most(range.high()),
            _ => Interval::ALL,
        };
        self.terms.test(exact, &wanted)
    }

    /// `None` where the operation has no meaning.
    pub fn unary(&mut self, op: UnaryOp, integer: Integer, operand: Term) -> Option<Term> {
        let Integer::Machine { signed, bits } = integer else {
            let base = self.terms.constant(if op == UnaryOp::Not { -1 } else { 0 });
            return matches!(op, UnaryOp::Not | UnaryOp::Neg).then(|| self.terms.subtract(base, operand));
        };
        let birth = self.terms.birth(operand);
        let unsigned = Integer::Machine { signed: false, bits };
        let constant = self.terms.as_constant(operand).map(|value| (value & (power_of_two(bits) - 1)).as_u128());
        Some(match (op, constant) {
            (UnaryOp::Not, _) => {
                let all_ones = self.terms.constant(if signed { Number::MINUS_ONE } else { power_of_two(bits) - 1 });
                self.terms.subtract(all_ones, operand)
            }
            (UnaryOp::Neg, _) => self.binary(BinaryOp::WrappingSub, integer, Term::ZERO, operand),
            (UnaryOp::LeadingZeros, _) => {
                let (operand, width) = (self.wrap(operand, unsigned), self.terms.constant(bits));
                let length = self.terms.apply(Operator::BitLength, operand, Term::ZERO);
                self.terms.subtract(width, length)
            }
            (UnaryOp::CountOnes, Some(value)) => self.terms.constant(value.count_ones()),
            (UnaryOp::CountOnes, None) => self.terms.variable(Interval::new(0, bits), birth, Source::Untracked),
            (UnaryOp::TrailingZeros, Some(value)) => self.terms.constant(value.trailing_zeros().min(bits)),
            (UnaryOp::TrailingZeros, None) => {
                let otherwise = self.terms.variable(Interval::new(0, bits - 1), birth, Source::Untracked);
                let is_zero = self.terms.test(operand, &Interval::point(0));
                let if_zero = self.terms.scale(is_zero, bits.into());
                self.terms.extreme(Operator::Max, if_zero, otherwise)
            }
            (UnaryOp::SwapBytes | UnaryOp::ReverseBits, Some(value)) => {
                let turned = if op == UnaryOp::SwapBytes { value.swap_bytes() } else { value.reverse_bits() };
                let turned = self.terms.constant(turned >> (128 - bits));
                self.wrap(turned, integer)
            }
            (UnaryOp::SwapBytes | UnaryOp::ReverseBits, None) => {
                self.terms.variable(Interval::of(integer), birth, Source::Untracked)
            }
        })
    }

    /// The value of the type that has the same low bits.
    pub fn wrap(&mut self, term: Term, integer: Integer) -> Term {
        let range = Interval::of(integer);
        if self.terms.range(term).leq(&range) {
            return term;
        }
        match self.value(term).interval.wrapping_offset(&range) {
            Some(offset) => self.terms.shift(term, offset),
            None => self.terms.apply(Operator::Wrap(integer), term, Term::ZERO),
        }
    }

    /// What a shift by `amount` multiplies or divides by.
    fn power(&mut self, integer: Integer, mut amount: Term) -> Term {
        if let Integer::Machine { bits, .. } = integer {
            amount = self.modulo(amount, bits.into());
        }
        self.terms.apply(Operator::PowerOfTwo, amount, Term::ZERO)
    }

    fn floor_divide(&mut self, dividend: Term, divisor: Term) -> Term {
        let Some(size) = self.terms.as_constant(divisor).and_then(small).filter(|&size| size > 0) else {
            return self.terms.apply(Operator::FloorDivide, dividend, divisor);
        };
        let mut linear = self.terms.linear(dividend);
        if linear.parts.iter().all(|part| part.1 % size == 0) {
            linear.parts.iter_mut().for_each(|part| part.1 /= size);
            return self.terms.intern(Linear { constant: floor_div(linear.constant, size.into()), ..linear });
        }
        if self.terms.as_atom(dividend).is_some()
            && let Some(Definition::Apply(Operator::FloorDivide, inner, first)) = self.terms.definition(dividend)
            && let Some(both) = self.terms.as_constant(first).and_then(small).and_then(|it| it.checked_mul(size))
            && both > 0
        {
            let both = self.terms.constant(both);
            return self.floor_divide(inner, both);
        }
        self.terms.apply(Operator::FloorDivide, dividend, divisor)
    }

    /// The remainder that is not negative, for a positive `size`.
    fn modulo(&mut self, dividend: Term, size: Number) -> Term {
        let range = Interval::new(0, size - 1);
        if self.lies_in(dividend, &range) {
            return dividend;
        }
        let divisor = self.terms.constant(size);
        let quotient = self.floor_divide(dividend, divisor);
        self.rest(dividend, quotient, size, &range)
    }

    /// `dividend - size * quotient`, which always lies in `range`.
    fn rest(&mut self, dividend: Term, quotient: Term, size: Number, range: &Interval) -> Term {
        let taken = self.terms.scale(quotient, size);
        let rest = self.terms.subtract(dividend, taken);
        self.terms.bound(rest, range);
        rest
    }

    fn rounds_down(&self, integer: Integer, dividend: Term, divisor: Term) -> bool {
        matches!(integer, Integer::Machine { signed: false, .. })
            || (self.lies_in(divisor, &Interval::at_least(1)) && self.lies_in(dividend, &Interval::at_least(0)))
    }

    fn divide(&mut self, integer: Integer, dividend: Term, divisor: Term) -> Term {
        match self.rounds_down(integer, dividend, divisor) {
            true => self.floor_divide(dividend, divisor),
            false => self.terms.apply(Operator::Divide, dividend, divisor),
        }
    }

    fn remainder(&mut self, integer: Integer, dividend: Term, divisor: Term) -> Term {
        match self.terms.as_constant(divisor).filter(|&size| size > 0 && small(size).is_some()) {
            Some(size) if self.rounds_down(integer, dividend, divisor) => self.modulo(dividend, size),
            Some(size) => {
                let quotient = self.terms.apply(Operator::Divide, dividend, divisor);
                self.rest(dividend, quotient, size, &self.terms.range(dividend).remainder(&Interval::point(size)))
            }
            None => self.terms.apply(Operator::Remainder, dividend, divisor),
        }
    }

    /// Masks of low or high bits are linear in a quotient.
    fn and(&mut self, integer: Integer, left: Term, right: Term) -> Term {
        let (operand, mask) = match (self.terms.as_constant(left), self.terms.as_constant(right)) {
            (_, Some(mask)) => (left, mask),
            (Some(mask), _) => (right, mask),
            _ => return self.terms.apply(Operator::And, left, right),
        };
        let is_small_power = |size: Number| size > 0 && size.count_ones() == 1 && small(size).is_some();
        let range = Interval::of(integer);
        let alignment = if range.low() == 0 { range.high() + 1 - mask } else { -mask };
        if is_small_power(mask + 1) {
            self.modulo(operand, mask + 1)
        } else if is_small_power(alignment) {
            let rest = self.modulo(operand, alignment);
            self.terms.subtract(operand, rest)
        } else {
            self.terms.apply(Operator::And, left, right)
        }
    }

    /// Without a bit in common, `|` and `^` add.
    fn or(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        match self.value(left).all_bits().is_disjoint(&self.value(right).all_bits()) {
            true => self.terms.add(left, right),
            false => self.terms.apply(operator, left, right),
        }
    }
}

fn exact_version(op: BinaryOp) -> BinaryOp {
    use BinaryOp::*;
    match op {
        WrappingAdd | AddOverflows => Add,
        WrappingSub | SubOverflows => Sub,
        WrappingMul | MulOverflows => Mul,
        _ => op,
    }
}
