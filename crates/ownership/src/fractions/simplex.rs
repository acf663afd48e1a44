//! Decides whether linear sums can meet their bounds, by the simplex method of Dutertre and de Moura (CAV 2006).
//!
//! Each row gives one *basic* variable as a sum of others. Those others always keep their bounds. A basic variable that
//! breaks one changes places with a variable of its row that has room to make up for it. If none has, the bounds of the
//! row contradict each other.
//!
//! ```text
//! s = x + y    s <= 1    x >= 1    y >= δ      s is 1 + δ, and neither x nor y can fall:
//!                                              the three bounds conflict, though only by δ
//! ```

use super::Failure;
use aplomb_ir::Deadline;
use num_rational::Rational64;
use num_traits::{CheckedAdd, CheckedMul, One, Zero};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A number plus a multiple of δ, which is above 0 and as small as need be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount {
    pub real: Rational64,
    pub deltas: Rational64,
}

impl Amount {
    pub fn new(real: i64, deltas: i64) -> Amount {
        Amount { real: real.into(), deltas: deltas.into() }
    }

    fn plus_times(self, factor: Rational64, other: Amount) -> Result<Amount, Failure> {
        Ok(Amount {
            real: plus_times(self.real, factor, other.real)?,
            deltas: plus_times(self.deltas, factor, other.deltas)?,
        })
    }
}

fn plus_times(sum: Rational64, factor: Rational64, other: Rational64) -> Result<Rational64, Failure> {
    // Nearly all numbers are whole, and need no common divisor taken out.
    let result = match [sum, factor, other].iter().all(Rational64::is_integer) {
        true => factor.numer().checked_mul(other.numer()).and_then(|it| it.checked_add(*sum.numer())).map(Into::into),
        false => factor.checked_mul(&other).and_then(|product| sum.checked_add(&product)),
    };
    result.filter(|result: &Rational64| *result.numer() != i64::MIN).ok_or(Failure::Overflow)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Low,
    High,
}

/// Bounds that cannot all hold.
pub struct Clash {
    pub bounds: Vec<(usize, Side)>,
    /// Whether they could if δ were 0. Each of them is then met exactly.
    pub is_by_delta: bool,
}

type Row = BTreeMap<usize, Rational64>;

#[derive(Default)]
struct Variable {
    value: Amount,
    low: Option<Amount>,
    high: Option<Amount>,
    /// Present if it is basic.
    row: Option<Row>,
    /// The basic variables in whose rows it is.
    uses: FxHashSet<usize>,
}

#[derive(Default)]
pub struct Simplex {
    variables: Vec<Variable>,
    /// The basic variables that may break a bound.
    suspects: BTreeSet<usize>,
}

impl Simplex {
    /// Variables and sums are numbered together, from 0.
    pub fn add_variable(&mut self) {
        self.variables.push(Variable::default());
    }

    /// Of variables only, and before any bound is set.
    pub fn add_sum(&mut self, terms: impl Iterator<Item = (usize, i64)>) {
        let mut row = Row::new();
        terms.for_each(|(variable, factor)| *row.entry(variable).or_default() += factor);
        row.retain(|_, factor| !factor.is_zero());
        let sum = self.variables.len();
        row.keys().for_each(|&variable| _ = self.variables[variable].uses.insert(sum));
        self.variables.push(Variable { row: Some(row), ..Variable::default() });
    }

    pub fn value(&self, variable: usize) -> Amount {
        self.variables[variable].value
    }

    pub fn bound(&self, variable: usize, side: Side) -> Option<Amount> {
        if side == Side::Low { self.variables[variable].low } else { self.variables[variable].high }
    }

    pub fn set_bounds(&mut self, variable: usize, low: Option<Amount>, high: Option<Amount>) -> Result<(), Failure> {
        (self.variables[variable].low, self.variables[variable].high) = (low, high);
        match (self.variables[variable].row.is_some(), self.breach(variable)) {
            (true, _) => _ = self.suspects.insert(variable),
            (false, Some((_, bound))) => self.move_to(variable, bound)?,
            (false, None) => {}
        }
        Ok(())
    }

    fn breach(&self, variable: usize) -> Option<(Side, Amount)> {
        let Variable { value, low, high, .. } = self.variables[variable];
        let below = low.filter(|&low| value < low).map(|low| (Side::Low, low));
        below.or(high.filter(|&high| value > high).map(|high| (Side::High, high)))
    }

    fn row(&self, basic: usize) -> &Row {
        self.variables[basic].row.as_ref().expect("it is basic")
    }

    fn move_to(&mut self, variable: usize, value: Amount) -> Result<(), Failure> {
        let change =
            value.plus_times(-Rational64::one(), std::mem::replace(&mut self.variables[variable].value, value))?;
        for basic in self.variables[variable].uses.clone() {
            self.variables[basic].value = self.value(basic).plus_times(self.row(basic)[&variable], change)?;
            self.suspects.insert(basic);
        }
        Ok(())
    }

    /// `None` once every bound is met. The variable that is in fewest rows enters, which keeps the rows short. That
    /// may go round in circles, so in the end the least one does (Bland's rule).
    pub fn repair(&mut self, deadline: Deadline) -> Result<Option<Clash>, Failure> {
        let mut patience = 4 * self.variables.len();
        while let Some(basic) = self.suspects.pop_first() {
            let Some((side, bound)) = self.breach(basic) else { continue };
            if deadline.has_passed() {
                return Err(Failure::Timeout(deadline.limit()));
            }
            let limit = |(&variable, factor): (&usize, &Rational64)| {
                (variable, if (*factor > Rational64::zero()) == (side == Side::Low) { Side::High } else { Side::Low })
            };
            let limits = || self.row(basic).iter().map(limit);
            let with_room =
                limits().filter(|&(variable, side)| self.bound(variable, side) != Some(self.value(variable)));
            patience = patience.saturating_sub(1);
            match with_room
                .min_by_key(|&(variable, _)| if patience > 0 { self.variables[variable].uses.len() } else { 0 })
            {
                Some((variable, _)) => self.pivot(basic, variable, bound)?,
                None => {
                    let bounds = limits().chain([(basic, side)]).collect();
                    self.suspects.insert(basic);
                    return Ok(Some(Clash { bounds, is_by_delta: self.value(basic).real == bound.real }));
                }
            }
        }
        Ok(None)
    }

    /// Makes `entering` basic in place of `leaving`, which takes `value`.
    fn pivot(&mut self, leaving: usize, entering: usize, value: Amount) -> Result<(), Failure> {
        let mut solved = self.variables[leaving].row.take().expect("it is basic");
        solved.keys().for_each(|&variable| _ = self.variables[variable].uses.remove(&leaving));
        let inverse = solved.remove(&entering).expect("it is in the row").recip();
        for factor in solved.values_mut() {
            *factor = plus_times(Rational64::zero(), -inverse, *factor)?;
        }
        solved.insert(leaving, inverse);
        for basic in std::mem::take(&mut self.variables[entering].uses) {
            let mut row = self.variables[basic].row.take().expect("only basic variables use others");
            let weight = row.remove(&entering).expect("it is in the row");
            for (&variable, &factor) in &solved {
                let sum = plus_times(row.get(&variable).copied().unwrap_or_default(), weight, factor)?;
                if sum.is_zero() {
                    row.remove(&variable);
                    self.variables[variable].uses.remove(&basic);
                } else if row.insert(variable, sum).is_none() {
                    self.variables[variable].uses.insert(basic);
                }
            }
            self.variables[basic].row = Some(row);
        }
        solved.keys().for_each(|&variable| _ = self.variables[variable].uses.insert(entering));
        self.variables[entering].row = Some(solved);
        self.move_to(leaving, value)
    }
}
