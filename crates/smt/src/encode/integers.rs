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
            Mul => left.times(right),
            Div | Rem => divide(op, ty, left, right),
            WrappingAdd => wrap_once(ty, &left.plus(right)),
            WrappingSub => wrap_once(ty, &left.minus(right)),
            WrappingMul => wrap(ty, &left.times(right)),
            AddOverflows => overflows(&left.plus(right)),
            SubOverflows => overflows(&left.minus(right)),
            MulOverflows if ty == Integer::Unbounded => Term::bool(false),
            MulOverflows => overflows(&left.times(right)),
            And | Or | Xor => self.bitwise(op, ty, left, right),
            Shl | Shr => self.shift(op, ty, left, right),
            Lt => left.lt(right),
            Le => left.le(right),
            Eq | Ne | Gt | Ge => unreachable!("{op:?} is the same in every encoding"),
        }
    }
}

/// Rust rounds towards zero, which SMT-LIB does too if the dividend is not negative.
fn divide(op: BinaryOp, ty: Integer, left: &Term, right: &Term) -> Term {
    let is_negative = if is_signed(ty) { left.lt(&Term::int(0)) } else { Term::bool(false) };
    let apply = |dividend: &Term| if op == BinaryOp::Div { dividend.quotient(right) } else { dividend.modulo(right) };
    is_negative.ite(&apply(&left.negated()).negated(), &apply(left))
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
