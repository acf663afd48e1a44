//! The operators on bits, over mathematical integers. A negative number has ones without end on its left.
//!
//! `x mod 2^k` is the low `k` bits of `x`, so a constant mask is a sum over its runs of ones:
//! `x & 0b1101 = (x mod 16 - x mod 4) + x mod 2`. `Or` and `Xor` follow from `And`, as `x + y = (x | y) + (x & y)`.

use super::integers::{wrap, wrap_once};
use super::{Encoder, Encoding, is_signed, power_of_two};
use crate::{BigInt, Term};
use aplomb_ir::{BinaryOp, Integer, UnaryOp};
use num_traits::{Signed, ToPrimitive};

/// Shifts of an unbounded integer by this much or more are approximated.
const UNBOUNDED_SHIFTS: u32 = 128;

impl Encoder {
    pub(super) fn bitwise(&mut self, op: BinaryOp, ty: Integer, left: &Term, right: &Term) -> Term {
        let or = |and: &Term| left.plus(right).minus(and);
        let xor = |and: &Term| or(and).minus(and);
        let and = match (left.as_int(), right.as_int()) {
            (_, Some(mask)) => masked(ty, left, mask),
            (Some(mask), _) => masked(ty, right, mask),
            _ => self.approximate(ty, |and| {
                let zero = Term::int(0);
                let is_negative = |value: &Term| if is_signed(ty) { value.lt(&zero) } else { Term::bool(false) };
                let (left_negative, right_negative) = (is_negative(left), is_negative(right));
                [
                    is_negative(and).equals(&left_negative.and(&right_negative)),
                    is_negative(&or(and)).equals(&left_negative.or(&right_negative)),
                    left_negative.implies(&right_negative).implies(&and.le(left)),
                    right_negative.implies(&left_negative).implies(&and.le(right)),
                    left.equals(right).implies(&and.equals(left)),
                    Encoding::in_range(ty, &or(and)),
                    Encoding::in_range(ty, &xor(and)),
                ]
            }),
        };
        match op {
            BinaryOp::And => and,
            BinaryOp::Or => or(&and),
            _ => xor(&and),
        }
    }

    pub(super) fn shift(&mut self, op: BinaryOp, ty: Integer, value: &Term, amount: &Term) -> Term {
        let by = |amount: u32| match (op, Term::int(power_of_two(amount))) {
            _ if amount == 0 => value.clone(),
            (BinaryOp::Shl, factor) => wrap(ty, &value.times(&factor)),
            (_, factor) => value.quotient(&factor),
        };
        let (amount, count) = match ty {
            Integer::Machine { bits, .. } => (amount.modulo(&Term::int(bits)), bits),
            Integer::Unbounded => (amount.clone(), UNBOUNDED_SHIFTS),
        };
        if let Some(amount) = amount.as_int().and_then(BigInt::to_u32).filter(|&amount| amount < count) {
            return by(amount);
        }
        let last = if ty == Integer::Unbounded { self.approximate(ty, |_| []) } else { by(count - 1) };
        (0..count).rev().fold(last, |later, each| amount.equals(&Term::int(each)).ite(&by(each), &later))
    }

    pub(super) fn count_or_permute(&mut self, op: UnaryOp, ty: Integer, bits: u32, value: &Term) -> Term {
        let unsigned =
            if is_signed(ty) { wrap_once(Integer::Machine { signed: false, bits }, value) } else { value.clone() };
        let (zero, width, power) = (Term::int(0), Term::int(bits), |exponent| Term::int(power_of_two(exponent)));
        let first = |holds: &dyn Fn(u32) -> Term| {
            (0..bits).rev().fold(width.clone(), |later, count| holds(count).ite(&Term::int(count), &later))
        };
        let digit = |position, unit| unsigned.quotient(&power(position)).modulo(&power(unit));
        let is_zero = value.equals(&zero);
        match op {
            UnaryOp::LeadingZeros => first(&|zeros| unsigned.ge(&power(bits - 1 - zeros))),
            UnaryOp::TrailingZeros => first(&|zeros| unsigned.modulo(&power(zeros + 1)).gt(&zero)),
            UnaryOp::CountOnes if value.is_literal() => Term::sum((0..bits).map(|position| digit(position, 1))),
            UnaryOp::CountOnes => self.approximate(Integer::Unbounded, |count| {
                [is_zero.ite(&count.equals(&zero), &count.gt(&zero)), count.le(&width), count.le(&unsigned)]
            }),
            _ => {
                let unit = if op == UnaryOp::SwapBytes { 8 } else { 1 };
                let moved = |index| digit(index * unit, unit).times(&power(bits - (index + 1) * unit));
                wrap_once(ty, &Term::sum((0..bits / unit).map(moved)))
            }
        }
    }
}

fn masked(ty: Integer, value: &Term, mask: &BigInt) -> Term {
    if mask.is_negative() {
        return value.minus(&masked(ty, value, &!mask));
    }
    let low_bits = |count: u32| match ty {
        Integer::Machine { signed: false, bits } if count >= bits => value.clone(),
        _ => value.modulo(&Term::int(power_of_two(count))),
    };
    // A run of ones starts or ends wherever a bit differs from the one below it.
    let edges: BigInt = mask ^ (mask << 1);
    Term::sum((0..edges.bits()).filter(|&position| edges.bit(position)).map(|position| {
        let below = low_bits(position as u32);
        if mask.bit(position) { below.negated() } else { below }
    }))
}
