//! Light simplification, as a term is built. Each rule looks at an operator and its direct arguments only.

use crate::{BigInt, Kind, Op, Sort, Term};
use num_traits::{Euclid, One, Zero};

pub(super) fn apply(op: Op, mut args: Vec<Term>, sort: Sort) -> Term {
    let folded = match op {
        Op::And | Op::Or => connective(op == Op::And, &mut args),
        Op::Add | Op::Mul => sum_or_product(&op, &mut args),
        _ => logic(&op, &args).or_else(|| integers(&op, &args)).or_else(|| bit_vectors(&op, &args, &sort)),
    };
    folded.unwrap_or_else(|| Term::new(Kind::Apply(op), args, sort))
}

fn connective(neutral: bool, args: &mut Vec<Term>) -> Option<Term> {
    args.retain(|arg| arg.as_bool() != Some(neutral));
    args.dedup();
    match &args[..] {
        [] => Some(Term::bool(neutral)),
        [only] => Some(only.clone()),
        many => many.iter().find(|arg| arg.is_literal()).cloned(),
    }
}

/// Gathers the literals into one, which goes last. `(x + 1) + 1` becomes `x + 2`.
fn sum_or_product(op: &Op, args: &mut Vec<Term>) -> Option<Term> {
    if let [inner, literal] = &args[..]
        && literal.is_literal()
        && inner.op() == Some(op)
    {
        *args = inner.args().iter().chain([literal]).cloned().collect();
    }
    let literals = args.iter().filter_map(Term::as_int);
    let literal: BigInt = if *op == Op::Add { literals.sum() } else { literals.product() };
    args.retain(|arg| !arg.is_literal());
    if args.is_empty() || (*op == Op::Mul && literal.is_zero()) {
        return Some(Term::int(literal));
    }
    if !(if *op == Op::Add { literal.is_zero() } else { literal.is_one() }) {
        args.push(Term::int(literal));
    }
    if args.len() == 1 { args.pop() } else { None }
}

fn logic(op: &Op, args: &[Term]) -> Option<Term> {
    let signed = |term: &Term, positive: bool| if positive { term.clone() } else { term.not() };
    Some(match (op, args) {
        (Op::Not, [only]) if only.op() == Some(&Op::Not) => only.args()[0].clone(),
        (Op::Not, [only]) => Term::bool(!only.as_bool()?),
        (Op::Implies, [left, right]) if left.is_literal() || right.is_literal() => left.not().or(right),
        (Op::Xor, [left, right]) if left.is_literal() || right.is_literal() => left.equals(right).not(),
        (Op::Eq, [left, right]) if left == right => Term::bool(true),
        (Op::Eq, [left, right]) if left.is_literal() && right.is_literal() => Term::bool(false),
        (Op::Eq, [literal, other] | [other, literal]) if literal.is_literal() => match (other.op(), other.args()) {
            (Some(Op::Ite), [condition, then, otherwise]) if then.is_literal() && otherwise.is_literal() => {
                condition.ite(&then.equals(literal), &otherwise.equals(literal))
            }
            _ => signed(other, literal.as_bool()?),
        },
        (Op::Ite, [_, then, otherwise]) if then == otherwise => then.clone(),
        (Op::Ite, [condition, then, otherwise]) => match (condition.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(holds), ..) => if holds { then } else { otherwise }.clone(),
            (_, Some(positive), Some(_)) => signed(condition, positive),
            _ => return None,
        },
        (Op::Select, [array, index]) => match (array.op()?, array.args()) {
            (Op::ConstArray(_), [element]) => element.clone(),
            (Op::Store, [_, written, element]) if written == index => element.clone(),
            _ => return None,
        },
        _ => return None,
    })
}

fn integers(op: &Op, args: &[Term]) -> Option<Term> {
    let [left, right] = args else {
        return match (op, args) {
            (Op::Sub, [only]) => Some(Term::int(-only.as_int()?)),
            (Op::BvToInt, [only]) => Some(Term::int(only.as_bit_vec()?)),
            _ => None,
        };
    };
    let right = right.as_int()?;
    Some(match op {
        Op::Sub => left.plus(&Term::int(-right)),
        Op::Div if right.is_one() => left.clone(),
        Op::Mod if right.is_one() => Term::int(0),
        Op::Div if !right.is_zero() => Term::int(left.as_int()?.div_euclid(right)),
        Op::Mod if !right.is_zero() => Term::int(left.as_int()?.rem_euclid(right)),
        Op::Le => Term::bool(left.as_int()? <= right),
        Op::Lt => Term::bool(left.as_int()? < right),
        Op::Ge => Term::bool(left.as_int()? >= right),
        Op::Gt => Term::bool(left.as_int()? > right),
        _ => return None,
    })
}

fn bit_vectors(op: &Op, args: &[Term], sort: &Sort) -> Option<Term> {
    let first = args.first()?;
    let Sort::BitVec(bits) = *first.sort() else { return None };
    if matches!(op, Op::ZeroExtend(0) | Op::SignExtend(0)) || *op == Op::Extract(bits - 1, 0) {
        return Some(first.clone());
    }
    let left = first.as_bit_vec()?;
    let right = args.last()?.as_bit_vec()?;
    let signed = |value: u128| (value << (128 - bits)) as i128 >> (128 - bits);
    let value = match op {
        Op::BvNot => !left,
        Op::BvNeg => left.wrapping_neg(),
        Op::BvAdd => left.wrapping_add(right),
        Op::BvSub => left.wrapping_sub(right),
        Op::BvMul => left.wrapping_mul(right),
        Op::BvUdiv => left.checked_div(right)?,
        Op::BvUrem => left.checked_rem(right)?,
        Op::BvAnd => left & right,
        Op::BvOr => left | right,
        Op::BvXor => left ^ right,
        Op::BvUle => (left <= right).into(),
        Op::BvUlt => (left < right).into(),
        Op::BvSle => (signed(left) <= signed(right)).into(),
        Op::BvSlt => (signed(left) < signed(right)).into(),
        Op::Extract(_, low) => left >> low,
        Op::ZeroExtend(_) => left,
        Op::SignExtend(_) => signed(left) as u128,
        _ => return None,
    };
    Some(if let Sort::BitVec(bits) = *sort { Term::bit_vec(value, bits) } else { Term::bool(value == 1) })
}
