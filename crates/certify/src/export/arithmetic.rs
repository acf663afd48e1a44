//! Machine arithmetic, as exact arithmetic and remainders.

use super::Writer;
use crate::language::*;
use aplomb_fixpoint::Lattice;
use aplomb_ir::{BinaryOp, Integer, UnaryOp};
use aplomb_numeric::{Interval, Number, power_of_two};

impl Writer<'_> {
    fn set(&mut self, target: &Path, value: Sum) {
        self.assign(target.clone().into(), value);
    }

    fn compute(&mut self, operator: Operator, left: Sum, right: Sum) -> Sum {
        let target = self.temporary();
        self.emit(Statement::Compute { target: target.clone(), operator, left: left.into(), right: right.into() });
        Sum::atom(target)
    }

    /// 1 if the condition holds, or else 0.
    fn test(&mut self, condition: Condition) -> Sum {
        let target = self.temporary();
        self.emit(Statement::Test { target: target.clone(), condition });
        Sum::atom(target)
    }

    fn wrapped(&mut self, value: Sum, integer: Integer) -> Sum {
        let Integer::Machine { bits, .. } = integer else { return value };
        let low = Interval::of(integer).low();
        self.compute(Operator::Modulo, value.offset(-low), Sum::constant(power_of_two(bits))).offset(low)
    }

    /// Converts a value that is within `range`.
    pub(super) fn convert(&mut self, target: &Path, value: Sum, range: Interval, integer: Integer) {
        let value = if range.leq(&Interval::of(integer)) { value } else { self.wrapped(value, integer) };
        self.set(target, value);
    }

    pub(super) fn unary(&mut self, target: &Path, op: UnaryOp, value: Sum, integer: Integer) {
        match (op, integer) {
            (UnaryOp::Not, Integer::Machine { signed: false, bits }) => {
                self.set(target, value.opposite().offset(power_of_two(bits)));
            }
            (UnaryOp::Not, _) => self.set(target, value.opposite()),
            (UnaryOp::Neg, _) => self.convert(target, -&value, Interval::ALL, integer),
            (UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, Integer::Machine { bits, .. }) => {
                self.forget(target.clone().into());
                self.assume_within(&Sum::atom(target.clone()), Number::ZERO, bits.into());
            }
            _ => self.forget(target.clone().into()),
        }
    }

    /// `integer` is the type of `left`.
    pub(super) fn binary(&mut self, target: &Path, op: BinaryOp, left: Sum, right: Sum, integer: Integer) {
        use BinaryOp::*;
        let negation = |truth: Sum| (-&truth).offset(1);
        let value = match (op, integer) {
            (Add | Sub | Mul | Div | Rem, _) => {
                let value = self.exact(op, left, right);
                self.set(target, value);
                return self.typed(target, integer);
            }
            (WrappingAdd | WrappingSub | WrappingMul, _) => {
                let value = self.exact(op, left, right);
                self.wrapped(value, integer)
            }
            (AddOverflows | SubOverflows | MulOverflows, Integer::Unbounded) => Sum::constant(0),
            (AddOverflows | SubOverflows | MulOverflows, _) => {
                let (value, range) = (self.exact(op, left, right), Interval::of(integer));
                negation(self.test(within(&value, range.low(), range.high())))
            }
            (And | Or | Xor | Shl | Shr, Integer::Unbounded) => return self.forget(target.clone().into()),
            (And | Or | Xor, Integer::Machine { signed, bits }) => {
                let operator = if op == And {
                    Operator::And
                } else if op == Or {
                    Operator::Or
                } else {
                    Operator::Xor
                };
                if signed {
                    let unsigned = Integer::Machine { signed: false, bits };
                    let [left, right] = [left, right].map(|operand| self.wrapped(operand, unsigned));
                    let value = self.compute(operator, left, right);
                    self.wrapped(value, integer)
                } else {
                    self.compute(operator, left, right)
                }
            }
            (Shl | Shr, Integer::Machine { bits, .. }) => {
                let amount = match right.as_number() {
                    Some(amount) => Sum::constant(amount.rem_euclid(bits.into())),
                    None => self.compute(Operator::Modulo, right, Sum::constant(bits)),
                };
                let value =
                    self.compute(if op == Shl { Operator::ShiftLeft } else { Operator::ShiftRight }, left, amount);
                if op == Shl { self.wrapped(value, integer) } else { value }
            }
            (Eq, _) => self.test(vec![&left - &right, &right - &left]),
            (Ne, _) => negation(self.test(vec![&left - &right, &right - &left])),
            (Lt, _) => self.test(vec![(&right - &left).offset(-1)]),
            (Le, _) => self.test(vec![&right - &left]),
            (Gt, _) => self.test(vec![(&left - &right).offset(-1)]),
            (Ge, _) => self.test(vec![&left - &right]),
        };
        self.set(target, value);
    }

    /// The mathematical result that an arithmetic operator starts from.
    fn exact(&mut self, op: BinaryOp, left: Sum, right: Sum) -> Sum {
        use BinaryOp::*;
        match op {
            Add | WrappingAdd | AddOverflows => &left + &right,
            Sub | WrappingSub | SubOverflows => &left - &right,
            Div => self.compute(Operator::Divide, left, right),
            Rem => self.compute(Operator::Remainder, left, right),
            _ => self.compute(Operator::Multiply, left, right),
        }
    }
}
