//! The one encoding of each IR operator on integers, `bool` and `char`. Floats have none.

mod bit_vectors;
mod bitwise;
mod integers;

use crate::{BigInt, Fresh, Kind, Op, Sort, Term};
use aplomb_ir::{BinaryOp, Integer, UnaryOp};
use num_traits::ToPrimitive;

const BOOL: Integer = Integer::Machine { signed: false, bits: 1 };

/// In each of them a `bool` is a [`Sort::Bool`], and an [`Integer::Unbounded`] is a [`Sort::Int`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Exact on machine integers.
    BitVectors,
    /// A value is a mathematical integer within its type's range. Bitwise operations on two variables and counts of
    /// ones are approximated.
    Integers,
}

impl Encoding {
    pub fn sort(self, ty: Integer) -> Sort {
        match ty {
            BOOL => Sort::Bool,
            Integer::Machine { bits, .. } if self == Encoding::BitVectors => Sort::BitVec(bits),
            _ => Sort::Int,
        }
    }

    /// `value` is encoded as [`Value::Scalar`](aplomb_ir::Value::Scalar) is.
    pub fn constant(self, ty: Integer, value: u128) -> Term {
        match self.sort(ty) {
            Sort::Bool => Term::bool(value != 0),
            Sort::BitVec(bits) => Term::bit_vec(value, bits),
            _ if is_signed(ty) => Term::int(value as i128),
            _ => Term::int(value),
        }
    }

    /// The inverse of [`Encoding::constant`]; `None` unless `literal` is a literal that a scalar can hold.
    pub fn scalar(ty: Integer, literal: &Term) -> Option<u128> {
        match (literal.kind(), ty) {
            (Kind::Bool(value), _) => Some((*value).into()),
            (Kind::BitVec(value), Integer::Machine { signed: true, bits }) => {
                Some(((value << (128 - bits)) as i128 >> (128 - bits)) as u128)
            }
            (Kind::BitVec(value), _) => Some(*value),
            (Kind::Int(value), _) if is_signed(ty) => value.to_i128().map(|value| value as u128),
            (Kind::Int(value), _) => value.to_u128(),
            _ => None,
        }
    }

    /// That `value` fits `ty`. The operators assume it of their operands.
    pub fn in_range(ty: Integer, value: &Term) -> Term {
        match bounds(ty) {
            Some((min, max)) if *value.sort() == Sort::Int => Term::int(min).le(value).and(&value.le(&Term::int(max))),
            _ => Term::bool(true),
        }
    }
}

/// Turns operations into terms. An operation that has no exact term gives a fresh variable, with constraints that
/// its true result satisfies.
#[derive(Debug)]
pub struct Encoder {
    pub encoding: Encoding,
    /// Take other names from here too, and none will clash.
    pub fresh: Fresh,
    /// What is known of the fresh variables so far. Whoever uses a result takes these along.
    pub constraints: Vec<Term>,
    /// How many results were approximated so far.
    pub approximations: usize,
}

impl Encoder {
    pub fn new(encoding: Encoding) -> Encoder {
        Encoder { encoding, fresh: Fresh::default(), constraints: Vec::new(), approximations: 0 }
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Integer, value: &Term) -> Term {
        match self.encoding.sort(ty) {
            Sort::Bool => value.not(),
            Sort::BitVec(bits) => bit_vectors::unary(op, bits, value),
            _ => self.integer_unary(op, ty, value),
        }
    }

    /// `ty` is the type of `left`. Where the IR rules out an operation, such as an `Add` that overflows, the result
    /// means nothing and may be out of range.
    pub fn binary(&mut self, op: BinaryOp, ty: Integer, left: &Term, right: &Term) -> Term {
        match (op, self.encoding.sort(ty)) {
            (BinaryOp::Eq, _) => left.equals(right),
            (BinaryOp::Ne, _) => left.equals(right).not(),
            (BinaryOp::Gt, _) => self.binary(BinaryOp::Lt, ty, right, left),
            (BinaryOp::Ge, _) => self.binary(BinaryOp::Le, ty, right, left),
            (_, Sort::Bool) => boolean(op, left, right),
            (_, Sort::BitVec(bits)) => bit_vectors::binary(op, is_signed(ty), bits, left, right),
            _ => self.integer_binary(op, ty, left, right),
        }
    }

    /// [`Cast::Numeric`](aplomb_ir::Cast::Numeric).
    pub fn cast(&self, from: Integer, to: Integer, value: &Term) -> Term {
        let constant = |ty, value| self.encoding.constant(ty, value);
        match (self.encoding.sort(from), self.encoding.sort(to)) {
            _ if from == to => value.clone(),
            (Sort::Bool, _) => value.ite(&constant(to, 1), &constant(to, 0)),
            (_, Sort::Bool) => value.equals(&constant(from, 0)).not(),
            (Sort::BitVec(_), Sort::BitVec(bits)) => bit_vectors::resize(value, is_signed(from), bits),
            (Sort::BitVec(_), _) => integers::wrap(from, &value.under(Op::BvToInt)),
            (_, Sort::BitVec(bits)) => value.under(Op::IntToBv(bits)),
            _ => integers::cast(from, to, value),
        }
    }

    /// A fresh integer of type `ty`, of which `facts` hold.
    fn approximate<const N: usize>(&mut self, ty: Integer, facts: impl FnOnce(&Term) -> [Term; N]) -> Term {
        let result = self.fresh.var("approximate", Sort::Int).term();
        self.approximations += 1;
        let known = [Encoding::in_range(ty, &result)].into_iter().chain(facts(&result));
        self.constraints.extend(known.filter(|fact| fact.as_bool() != Some(true)));
        result
    }
}

fn boolean(op: BinaryOp, left: &Term, right: &Term) -> Term {
    match op {
        BinaryOp::And => left.and(right),
        BinaryOp::Or => left.or(right),
        BinaryOp::Xor => left.equals(right).not(),
        BinaryOp::Lt => left.not().and(right),
        BinaryOp::Le => left.implies(right),
        _ => unreachable!("{op:?} does not apply to `bool`"),
    }
}

fn is_signed(ty: Integer) -> bool {
    !matches!(ty, Integer::Machine { signed: false, .. })
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// The least and the greatest value.
fn bounds(ty: Integer) -> Option<(BigInt, BigInt)> {
    let Integer::Machine { signed, bits } = ty else { return None };
    let end = power_of_two(bits - u32::from(signed));
    Some((if signed { -&end } else { BigInt::ZERO }, end - 1))
}
