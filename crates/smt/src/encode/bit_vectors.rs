//! The operators over bit-vectors.

use crate::{Op, Sort, Term};
use aplomb_ir::{BinaryOp, UnaryOp};

/// The width of a count of bits, which is a `u32`.
const COUNT_BITS: u32 = 32;

pub(super) fn unary(op: UnaryOp, bits: u32, value: &Term) -> Term {
    let bit = |position| value.under(Op::Extract(position, position));
    let count = |count: u32| Term::bit_vec(count.into(), COUNT_BITS);
    let zeros_before_a_one = |position: &dyn Fn(u32) -> u32| {
        let is_set = |zeros| bit(position(zeros)).equals(&Term::bit_vec(1, 1));
        (0..bits).rev().fold(count(bits), |later, zeros| is_set(zeros).ite(&count(zeros), &later))
    };
    let reversed = |unit: u32| {
        let units = (0..bits / unit).map(|index| value.under(Op::Extract((index + 1) * unit - 1, index * unit)));
        units.reduce(|high, low| high.with(Op::Concat, &low)).unwrap_or_else(|| value.clone())
    };
    match op {
        UnaryOp::Not => value.under(Op::BvNot),
        UnaryOp::Neg => value.under(Op::BvNeg),
        UnaryOp::CountOnes => {
            let ones = (0..bits).map(|position| resize(&bit(position), false, 8));
            resize(&ones.fold(Term::bit_vec(0, 8), |sum, one| sum.with(Op::BvAdd, &one)), false, COUNT_BITS)
        }
        UnaryOp::LeadingZeros => zeros_before_a_one(&|zeros| bits - 1 - zeros),
        UnaryOp::TrailingZeros => zeros_before_a_one(&|zeros| zeros),
        UnaryOp::SwapBytes => reversed(8),
        UnaryOp::ReverseBits => reversed(1),
    }
}

pub(super) fn binary(op: BinaryOp, signed: bool, bits: u32, left: &Term, right: &Term) -> Term {
    use BinaryOp::*;
    let either = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
    let apply = |op| left.with(op, right);
    let is_negative = |value: &Term| value.with(Op::BvSlt, &Term::bit_vec(0, bits));
    // Widths are powers of two, so a mask takes the amount modulo the width.
    let amount = || resize(right, false, bits).with(Op::BvAnd, &Term::bit_vec((bits - 1).into(), bits));
    match op {
        Add | WrappingAdd => apply(Op::BvAdd),
        Sub | WrappingSub => apply(Op::BvSub),
        Mul | WrappingMul => apply(Op::BvMul),
        Div => apply(either(Op::BvSdiv, Op::BvUdiv)),
        Rem => apply(either(Op::BvSrem, Op::BvUrem)),
        AddOverflows if signed => apply(Op::BvAdd).with(Op::BvSlt, left).equals(&is_negative(right)).not(),
        AddOverflows => apply(Op::BvAdd).with(Op::BvUlt, left),
        SubOverflows if signed => left.with(Op::BvSlt, &apply(Op::BvSub)).equals(&is_negative(right)).not(),
        SubOverflows => apply(Op::BvUlt),
        MulOverflows if signed => {
            let magnitude = |value: &Term| is_negative(value).ite(&value.under(Op::BvNeg), value);
            let (first, second) = (magnitude(left), magnitude(right));
            let half = 1 << (bits - 1);
            let same_sign = is_negative(left).equals(&is_negative(right));
            let greatest = same_sign.ite(&Term::bit_vec(half - 1, bits), &Term::bit_vec(half, bits));
            product_overflows(&first, &second, bits).or(&greatest.with(Op::BvUlt, &first.with(Op::BvMul, &second)))
        }
        MulOverflows => product_overflows(left, right, bits),
        And => apply(Op::BvAnd),
        Or => apply(Op::BvOr),
        Xor => apply(Op::BvXor),
        Shl => left.with(Op::BvShl, &amount()),
        Shr => left.with(either(Op::BvAshr, Op::BvLshr), &amount()),
        Lt => apply(either(Op::BvSlt, Op::BvUlt)),
        Le => apply(either(Op::BvSle, Op::BvUle)),
        Eq | Ne | Gt | Ge => unreachable!("{op:?} is the same in every encoding"),
    }
}

/// Of unsigned numbers. With a constant factor a comparison does, which is far cheaper than a multiplier.
fn product_overflows(left: &Term, right: &Term, bits: u32) -> Term {
    match (left.as_bit_vec(), right.as_bit_vec(), [left, right]) {
        (Some(factor), _, [_, other]) | (_, Some(factor), [other, _]) => {
            Term::bit_vec((u128::MAX >> (128 - bits)) / factor.max(1), bits).with(Op::BvUlt, other)
        }
        _ => left.with(Op::BvUmulo, right),
    }
}

pub(super) fn resize(value: &Term, signed: bool, to: u32) -> Term {
    let Sort::BitVec(from) = *value.sort() else { unreachable!("{value} is a bit-vector") };
    value.under(match to.checked_sub(from) {
        None => Op::Extract(to - 1, 0),
        Some(more) if signed => Op::SignExtend(more),
        Some(more) => Op::ZeroExtend(more),
    })
}
