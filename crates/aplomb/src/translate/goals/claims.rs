//! Dataflow's claims about a struct, as facts about its translation.

use aplomb_borrows::{Measure, number_at};
use aplomb_dataflow::Claim;
use aplomb_dataflow::graph::Selector;
use aplomb_ir::{Integer, Program, Ty};
use aplomb_pure::lean::{Fact, Number};

struct Inequality {
    sum: Vec<(i64, Number, Ty)>,
    least: i128,
}

/// Leaves out what the translation cannot say, and the relations that follow from the bounds on single numbers.
pub fn facts(claims: &[Claim], program: &Program, ty: Ty) -> Vec<Fact> {
    let all = Vec::from_iter(claims.iter().filter_map(|claim| inequality(claim, program, ty)));
    let least_of = |(factor, number, ty): &(i64, Number, Ty)| {
        let is_bound =
            |it: &&Inequality| matches!(&it.sum[..], [(sign, own, _)] if own == number && *sign == factor.signum());
        let least = all.iter().find(is_bound).map(|it| it.least).or(least_by_type(program, *ty, factor.signum()))?;
        least.checked_mul(factor.abs().into())
    };
    let is_implied = |it: &Inequality| {
        let least = it.sum.iter().try_fold(0i128, |sum, term| sum.checked_add(least_of(term)?));
        it.sum.len() > 1 && least.is_some_and(|least| least >= it.least)
    };
    let fact = |it: &Inequality| Fact::AtLeast {
        sum: it.sum.iter().map(|(factor, number, _)| (*factor, number.clone())).collect(),
        least: it.least,
    };
    all.iter().filter(|it| !is_implied(it)).map(fact).collect()
}

/// Of `sign` times a value of the type.
fn least_by_type(program: &Program, ty: Ty, sign: i64) -> Option<i128> {
    let Integer::Machine { signed, bits } = program.integer(ty)? else { return None };
    let count = 2i128.checked_pow(bits - u32::from(signed))?;
    Some(if sign < 0 { 1 - count } else { -count * i128::from(signed) })
}

fn inequality(claim: &Claim, program: &Program, ty: Ty) -> Option<Inequality> {
    let term = |(path, factor): &(Vec<Selector>, i64)| {
        // The bounds on a sequence's items need not be reached, so they say something only in one direction.
        let (fields, measure) = match path.split_last()? {
            (Selector::Length, fields) => (fields, Measure::Length),
            (Selector::Least, fields) if *factor > 0 => (fields, Measure::EachItem),
            (Selector::Greatest, fields) if *factor < 0 => (fields, Measure::EachItem),
            _ => (&path[..], Measure::Integer),
        };
        let index = |selector: &Selector| if let Selector::Field(index) = selector { Some(*index) } else { None };
        let steps: Vec<u32> = fields.iter().map(index).collect::<Option<_>>()?;
        number_at(program, ty, &steps, measure).map(|(number, ty)| (*factor, number, ty))
    };
    Some(Inequality { sum: claim.sum.iter().map(term).collect::<Option<_>>()?, least: claim.least.parse().ok()? })
}
