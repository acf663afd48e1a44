//! The operators and ranges of a graph, for the solver. Of a product and the like only a few consequences are linear.

use aplomb_fixpoint::Lattice;
use aplomb_graph::numeric::{Interval, Number, Operator, Scalar, power_of_two};
use aplomb_ir::Integer;
use aplomb_smt::{BigInt, Term};

/// An operand with fewer values than this is taken value by value.
const FEW_VALUES: i32 = 9;
const MOST_EXPONENTS: i32 = 129;
const LARGEST_MODULUS: i64 = 64;

pub struct Operand {
    pub value: Term,
    pub range: Interval,
}

pub fn number(value: Number) -> Term {
    Term::int(BigInt::from_signed_bytes_le(&value.to_le_bytes()))
}

/// That `value - base` lies in the interval.
pub fn within(value: &Term, base: &Term, interval: &Interval) -> Term {
    if interval.is_bottom() {
        return Term::bool(false);
    } else if let Some(only) = interval.as_point() {
        return value.equals(&base.plus(&number(only)));
    }
    let low = interval.has_low().then(|| value.ge(&base.plus(&number(interval.low()))));
    Term::all(low.into_iter().chain(interval.has_high().then(|| value.le(&base.plus(&number(interval.high()))))))
}

pub fn congruent(value: &Term, values: &Scalar) -> Term {
    match values.congruence.parts() {
        (modulus @ 2..=LARGEST_MODULUS, residue) => value.modulo(&Term::int(modulus)).equals(&Term::int(residue)),
        _ => Term::bool(true),
    }
}

pub fn among(value: &Term, values: &Scalar) -> Term {
    within(value, &Term::int(0), &values.interval).and(&congruent(value, values))
}

fn values_of(range: Interval) -> impl Iterator<Item = Number> {
    std::iter::successors(Some(range.low()), |value| Some(value + 1)).take_while(move |&value| value <= range.high())
}

fn is_small(range: &Interval, limit: i32) -> bool {
    range.is_finite() && range.high() - range.low() < Number::from(limit)
}

/// A quotient by a positive number, rounded towards zero.
fn truncated(dividend: &Operand, divisor: &Term) -> Term {
    let [up, down] = [dividend.value.clone(), dividend.value.negated()].map(|it| it.quotient(divisor));
    if dividend.range.low() >= 0 { up } else { dividend.value.ge(&Term::int(0)).ite(&up, &down.negated()) }
}

/// The operator's value, if linear arithmetic has a term for it.
pub fn linear(operator: Operator, left: &Operand, right: &Operand) -> Option<Term> {
    let (a, b, zero, one) = (&left.value, &right.value, Term::int(0), Term::int(1));
    let [left_is_flag, right_is_flag] = [left, right].map(|operand| operand.range.leq(&Interval::BOOLEAN));
    let divisor = right.range.as_point().filter(|&divisor| divisor > 0).map(number);
    let (p, q, are_flags) = (a.equals(&one), b.equals(&one), left_is_flag && right_is_flag);
    Some(match operator {
        Operator::Multiply | Operator::And if are_flags => p.and(&q).ite(&one, &zero),
        Operator::Or if are_flags => p.or(&q).ite(&one, &zero),
        Operator::Xor if are_flags => p.equals(&q).ite(&zero, &one),
        Operator::Add => a.plus(b),
        Operator::Min => a.le(b).ite(a, b),
        Operator::Max => a.le(b).ite(b, a),
        Operator::Multiply if left_is_flag => p.ite(b, &zero),
        Operator::Multiply if right_is_flag => q.ite(a, &zero),
        Operator::Multiply if a.is_literal() || b.is_literal() => a.times(b),
        Operator::FloorDivide => a.quotient(&divisor?),
        Operator::Divide => truncated(left, &divisor?),
        Operator::And => masked(left, right)?,
        Operator::Or => a.plus(b).minus(&masked(left, right)?),
        Operator::Xor => a.plus(b).minus(&masked(left, right)?.times(&Term::int(2))),
        Operator::Wrap(Integer::Unbounded) => a.clone(),
        Operator::Wrap(integer) => wrapped(left, Interval::of(integer)),
        Operator::Multiply | Operator::Remainder | Operator::PowerOfTwo | Operator::BitLength => return None,
    })
}

/// The bits that two operands have in common, if one is a constant whose set bits are adjacent.
fn masked(left: &Operand, right: &Operand) -> Option<Term> {
    [(left, &right.value), (right, &left.value)].into_iter().find_map(|(constant, other)| {
        let mask = constant.range.as_point().filter(|&mask| mask > 0)?;
        let (low, high) = (power_of_two(mask.trailing_zeros()), power_of_two(256 - mask.leading_zeros()));
        (high - low == mask).then(|| other.modulo(&number(high)).minus(&other.modulo(&number(low))))
    })
}

fn wrapped(Operand { value, range: own }: &Operand, range: Interval) -> Term {
    let count = range.high() - range.low() + 1;
    let (low, high, turn) = (number(range.low()), number(range.high()), number(count));
    if !own.leq(&Interval::new(range.low() - count, range.high() + count)) {
        return value.minus(&low).modulo(&turn).plus(&low);
    }
    // Solvers find a choice easier than `mod`.
    value.gt(&high).ite(&value.minus(&turn), &value.lt(&low).ite(&value.plus(&turn), value))
}

/// What follows, in linear arithmetic, from `result` being the operator's value.
pub fn consequences(operator: Operator, left: &Operand, right: &Operand, result: &Term) -> Term {
    if let Some(value) = linear(operator, left, right) {
        return result.equals(&value);
    }
    let (a, b, zero, one) = (&left.value, &right.value, Term::int(0), Term::int(1));
    let by_cases = |operand: &Operand, value_for: &dyn Fn(Number) -> Term| {
        let case = |value| operand.value.equals(&number(value)).implies(&result.equals(&value_for(value)));
        Term::all(values_of(operand.range).map(case))
    };
    let is_listed = is_small(&right.range, FEW_VALUES) && right.range.low() > 0;
    let are_natural = a.ge(&zero).and(&b.ge(&zero));
    let divides = a.ge(&zero).and(&b.ge(&one));
    match operator {
        Operator::Multiply if is_small(&right.range, FEW_VALUES) => by_cases(right, &|it| number(it).times(a)),
        Operator::Multiply if is_small(&left.range, FEW_VALUES) => by_cases(left, &|it| number(it).times(b)),
        Operator::Multiply => Term::all([(a, b), (b, a)].into_iter().flat_map(|(factor, other)| {
            let grows = factor.ge(&one).and(&other.ge(&zero)).implies(&result.ge(other));
            [
                factor.equals(&zero).implies(&result.equals(&zero)),
                factor.equals(&one).implies(&result.equals(other)),
                factor.lt(&zero).and(&other.lt(&zero)).implies(&result.gt(&zero)),
                factor.gt(&zero).and(&other.lt(&zero)).implies(&result.le(other)),
                grows,
            ]
        })),
        Operator::FloorDivide if is_listed => by_cases(right, &|it| a.quotient(&number(it))),
        Operator::Divide if is_listed => by_cases(right, &|it| truncated(left, &number(it))),
        Operator::Remainder if is_listed => {
            by_cases(right, &|it| a.minus(&number(it).times(&truncated(left, &number(it)))))
        }
        Operator::FloorDivide | Operator::Divide => {
            let shrinks = b.equals(&one).ite(&result.equals(a), &result.plus(result).le(a));
            divides.implies(&Term::all([result.ge(&zero), shrinks, a.lt(b).equals(&result.equals(&zero))]))
        }
        Operator::Remainder => {
            let exact = a.lt(&b.plus(b)).implies(&result.equals(&a.lt(b).ite(a, &a.minus(b))));
            divides.implies(&Term::all([result.ge(&zero), result.lt(b), result.le(a), exact]))
        }
        Operator::And | Operator::Or | Operator::Xor => are_natural.implies(&result.ge(&zero).and(&match operator {
            Operator::And => result.le(a).and(&result.le(b)),
            Operator::Or => Term::all([result.ge(a), result.ge(b), result.le(&a.plus(b))]),
            _ => result.le(&a.plus(b)).and(&a.equals(b).equals(&result.equals(&zero))),
        })),
        Operator::PowerOfTwo if left.range.leq(&Interval::new(0, MOST_EXPONENTS)) => {
            by_cases(left, &|exponent| number(power_of_two(exponent.as_u32())))
        }
        Operator::PowerOfTwo => result.gt(a),
        Operator::BitLength => {
            let powers = (0..MOST_EXPONENTS as u32).take_while(|&bit| power_of_two(bit) <= left.range.high());
            Term::all(powers.map(|bit| a.ge(&number(power_of_two(bit))).equals(&result.gt(&Term::int(bit)))))
        }
        Operator::Add | Operator::Min | Operator::Max | Operator::Wrap(_) => unreachable!("{operator:?} is linear"),
    }
}

/// The exact meaning of a product, or of a division by a positive number.
pub fn nonlinear(operator: Operator, left: &Term, right: &Term, result: &Term) -> Option<Term> {
    let towards_zero = |apply: fn(&Term, &Term) -> Term| {
        left.ge(&Term::int(0)).ite(&apply(left, right), &apply(&left.negated(), right).negated())
    };
    let value = match operator {
        Operator::Multiply => return Some(result.equals(&left.times(right))),
        Operator::FloorDivide => left.quotient(right),
        Operator::Divide => towards_zero(Term::quotient),
        Operator::Remainder => towards_zero(Term::modulo),
        _ => return None,
    };
    Some(right.gt(&Term::int(0)).implies(&result.equals(&value)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use aplomb_smt::Op;

    /// The consequences are about literals, so they fold to a truth value.
    #[test]
    fn every_consequence_holds_of_the_real_result() {
        use Operator::*;
        let wraps = [(true, 8), (false, 4)].map(|(signed, bits)| Wrap(Integer::Machine { signed, bits }));
        let operators = [Add, Multiply, FloorDivide, Divide, Remainder, And, Or, Xor, Min, Max, PowerOfTwo, BitLength];
        let values = [-130, -9, -8, -1, 0, 1, 2, 3, 5, 6, 7, 8, 12, 15, 16, 100];
        let operands = |value: i32| {
            let ranges = [Interval::point(value), Interval::new(value, value + 1), Interval::new(-200, 200)];
            ranges.map(|range| Operand { value: Term::int(value), range })
        };
        for operator in operators.into_iter().chain(wraps) {
            for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
                let Some(result) = operator.apply(&Scalar::constant(a), &Scalar::constant(b)).as_constant() else {
                    panic!("{operator:?} of {a} and {b} is no constant")
                };
                for (left, right) in operands(a).iter().flat_map(|left| operands(b).map(|right| (left, right))) {
                    let exact = nonlinear(operator, &left.value, &right.value, &number(result));
                    let claim =
                        Term::all(exact.into_iter().chain([consequences(operator, left, &right, &number(result))]));
                    assert_ne!(claim.op(), Some(&Op::And), "{claim} does not fold");
                    assert_eq!(claim.as_bool(), Some(true), "{operator:?} of {a} and {b}: {claim}");
                }
            }
        }
    }
}
