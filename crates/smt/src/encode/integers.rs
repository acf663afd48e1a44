//! Arithmetic and casts over mathematical integers.

use super::{Encoder, Encoding, bounds, is_signed, power_of_two};
use crate::Term;
use aplomb_ir::{BinaryOp, Integer, UnaryOp};

impl Encoder {
    pub(super) fn integer_unary(&mut self, op: UnaryOp, ty: Integer, value: &Term) -> Term {
        match (op, ty) {
            (UnaryOp::Not, _) => bounds(ty).map_or(Term::int(-1), |(min, max)| Term::int(min + max)).minus(value),
            (UnaryOp::Neg, _) => wrap_once(ty, &value.negated()),
            (_, Integer::Machine { bits, .. }) => self.count_or_permute(op, ty, bits, value),
            (_, Integer::Unbounded) => self.approximate(ty, |_| []),
        }
    }

    pub(super) fn integer_binary(&mut self, op: BinaryOp, ty: Integer, left: &Term, right: &Term) -> Term {
        use BinaryOp::*;
        let overflows = |exact: &Term| Encoding::in_range(ty, exact).not();
        match op {
            Add => left.plus(right),
            Sub => left.minus(right),
            Mul => self.product(left, right),
            Div | Rem => self.divide(op, ty, left, right),
            WrappingAdd => wrap_once(ty, &left.plus(right)),
            WrappingSub => wrap_once(ty, &left.minus(right)),
            WrappingMul => wrap(ty, &self.product(left, right)),
            AddOverflows => overflows(&left.plus(right)),
            SubOverflows => overflows(&left.minus(right)),
            MulOverflows if ty == Integer::Unbounded => Term::bool(false),
            MulOverflows => overflows(&self.product(left, right)),
            And | Or | Xor => self.bitwise(op, ty, left, right),
            Shl | Shr => self.shift(op, ty, left, right),
            Lt => left.lt(right),
            Le => left.le(right),
            Eq | Ne | Gt | Ge => unreachable!("{op:?} is the same in every encoding"),
        }
    }

    fn product(&mut self, left: &Term, right: &Term) -> Term {
        if !self.is_linear() || left.is_literal() || right.is_literal() {
            return left.times(right);
        }
        let (zero, one) = (Term::int(0), Term::int(1));
        let (first, second) = (magnitude(left), magnitude(right));
        let size = self.approximate(Integer::Unbounded, |size| {
            let has_zero = left.equals(&zero).or(&right.equals(&zero));
            [
                has_zero.ite(&size.equals(&zero), &size.ge(&first.plus(&second).minus(&one))),
                first.equals(&one).implies(&size.equals(&second)),
                second.equals(&one).implies(&size.equals(&first)),
            ]
        });
        left.lt(&zero).equals(&right.lt(&zero)).ite(&size, &size.negated())
    }

    /// Rust rounds towards zero, which SMT-LIB does too if the dividend is not negative.
    fn divide(&mut self, op: BinaryOp, ty: Integer, left: &Term, right: &Term) -> Term {
        let zero = Term::int(0);
        let is_negative = |value: &Term| if is_signed(ty) { value.lt(&zero) } else { Term::bool(false) };
        let negated_if = |condition: Term, value: &Term| condition.ite(&value.negated(), value);
        if !self.is_linear() || right.as_int().is_some_and(|divisor| divisor.bits() > 0) {
            let apply =
                |dividend: &Term| if op == BinaryOp::Div { dividend.quotient(right) } else { dividend.modulo(right) };
            return is_negative(left).ite(&apply(&left.negated()).negated(), &apply(left));
        }
        let (dividend, divisor) = (negated_if(is_negative(left), left), negated_if(is_negative(right), right));
        let (one, twice) = (Term::int(1), |value: &Term| value.times(&Term::int(2)));
        let size = self.approximate(Integer::Unbounded, |size| {
            let (if_none, if_once, if_more) = if op == BinaryOp::Div {
                let at_most = divisor.equals(&one).ite(&size.equals(&dividend), &twice(size).le(&dividend));
                (&zero, one.clone(), size.gt(&one).and(&at_most))
            } else {
                (&dividend, dividend.minus(&divisor), size.ge(&zero).and(&size.lt(&divisor)))
            };
            let fits = dividend.lt(&twice(&divisor)).ite(&size.equals(&if_once), &if_more);
            [divisor.gt(&zero).implies(&dividend.lt(&divisor).ite(&size.equals(if_none), &fits))]
        });
        let flips = if op == BinaryOp::Div { is_negative(right) } else { Term::bool(false) };
        negated_if(is_negative(left).equals(&flips).not(), &size)
    }
}

fn magnitude(value: &Term) -> Term {
    value.lt(&Term::int(0)).ite(&value.negated(), value)
}

pub(super) fn cast(from: Integer, to: Integer, value: &Term) -> Term {
    match (from, to) {
        (Integer::Machine { signed, bits }, Integer::Machine { signed: to_signed, bits: to_bits })
            if bits <= to_bits =>
        {
            let keeps_value = signed == to_signed || (to_signed && bits < to_bits);
            if keeps_value { value.clone() } else { wrap_once(to, value) }
        }
        _ => wrap(to, value),
    }
}

/// The value of `ty` that has the same low bits.
pub(super) fn wrap(ty: Integer, value: &Term) -> Term {
    let Some((min, max)) = bounds(ty) else { return value.clone() };
    let (count, min) = (Term::int(max + 1 - &min), Term::int(min));
    value.minus(&min).modulo(&count).plus(&min)
}

/// Like [`wrap`] for a value that is off by at most one turn, and without `mod`, which solvers find harder.
pub(super) fn wrap_once(ty: Integer, value: &Term) -> Term {
    let (Integer::Machine { bits, .. }, Some((min, max))) = (ty, bounds(ty)) else { return value.clone() };
    let turn = Term::int(power_of_two(bits));
    let unless_above = value.lt(&Term::int(min)).ite(&value.plus(&turn), value);
    value.gt(&Term::int(max)).ite(&value.minus(&turn), &unless_above)
}
