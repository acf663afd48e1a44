//! Sums of variables with integer coefficients.

use aplomb_dataflow::numeric::{Number, floor_div, small};
use serde::{Serialize, Serializer};
use std::ops::{Add, Neg, Sub};

/// As a condition, it says that it is not negative. Arithmetic wraps, so callers keep the numbers [modest](Self::is_modest).
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear<V> {
    /// Sorted by variable, with no zero coefficient.
    pub terms: Vec<(V, Number)>,
    pub constant: Number,
}

impl<V: Clone + Ord> Linear<V> {
    pub fn number(constant: impl Into<Number>) -> Self {
        Linear { terms: Vec::new(), constant: constant.into() }
    }

    pub fn variable(variable: V) -> Self {
        Linear { terms: vec![(variable, Number::ONE)], constant: Number::ZERO }
    }

    pub fn as_number(&self) -> Option<Number> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn variables(&self) -> impl DoubleEndedIterator<Item = &V> {
        self.terms.iter().map(|term| &term.0)
    }

    pub fn coefficient(&self, variable: &V) -> Number {
        self.terms.iter().find(|term| term.0 == *variable).map_or(Number::ZERO, |term| term.1)
    }

    /// `self + factor * other`
    pub fn plus(mut self, factor: impl Into<Number>, other: &Self) -> Self {
        let factor = factor.into();
        for (variable, coefficient) in &other.terms {
            let more = times(factor, *coefficient);
            match self.terms.binary_search_by(|term| term.0.cmp(variable)) {
                Ok(position) => self.terms[position].1 = self.terms[position].1.wrapping_add(more),
                Err(position) => self.terms.insert(position, (variable.clone(), more)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self.offset(times(factor, other.constant))
    }

    pub fn offset(mut self, constant: impl Into<Number>) -> Self {
        self.constant = self.constant.wrapping_add(constant.into());
        self
    }

    pub fn scaled(&self, factor: impl Into<Number>) -> Self {
        Linear::number(0).plus(factor, self)
    }

    /// Negative exactly when `self` is not.
    pub fn opposite(&self) -> Self {
        (-self).offset(-1)
    }

    pub fn substitute<W: Clone + Ord>(&self, mut meaning: impl FnMut(&V) -> Linear<W>) -> Linear<W> {
        let add = |sum: Linear<W>, (variable, coefficient): &(V, Number)| sum.plus(*coefficient, &meaning(variable));
        self.terms.iter().fold(Linear::number(self.constant), add)
    }

    pub fn rename<W: Clone + Ord>(&self, mut name: impl FnMut(&V) -> W) -> Linear<W> {
        self.substitute(|variable| Linear::variable(name(variable)))
    }

    /// The greatest common divisor of the coefficients; 0 if there are none.
    pub fn common_factor(&self) -> Number {
        self.terms.iter().fold(Number::ZERO, |factor, term| gcd(factor, term.1))
    }

    /// Divides every number by a positive divisor, rounding down.
    pub fn divided(mut self, divisor: Number) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = floor_div(term.1, divisor));
        self.constant = floor_div(self.constant, divisor);
        self
    }

    /// The same condition on integers, with coefficients that have no common factor.
    pub fn tightened(self) -> Self {
        let factor = self.common_factor();
        if factor > 1 { self.divided(factor) } else { self }
    }

    /// The tightened terms alone.
    pub fn direction(&self) -> Self {
        Linear { terms: self.terms.clone(), constant: Number::ZERO }.tightened()
    }

    /// Whether any coefficient times any constant fits in a [`Number`], with room for sums.
    pub fn is_modest(&self) -> bool {
        fits(self.constant, 160) && self.terms.iter().all(|term| fits(term.1, 80))
    }
}

pub fn fits(number: Number, bits: u32) -> bool {
    number.unsigned_abs().leading_zeros() >= 256 - bits
}

pub fn times(factor: Number, other: Number) -> Number {
    match (small(factor), small(other)) {
        (Some(1), _) => other,
        (Some(factor), Some(other)) => (i128::from(factor) * i128::from(other)).into(),
        _ => factor.wrapping_mul(other),
    }
}

pub fn gcd(one: Number, other: Number) -> Number {
    let (mut one, mut other) = (one.wrapping_abs(), other.wrapping_abs());
    while other != 0 && one != 1 {
        (one, other) = (other, if one < other { one } else { one % other });
    }
    one
}

impl<V: Clone + Ord> Add for &Linear<V> {
    type Output = Linear<V>;

    fn add(self, other: Self) -> Linear<V> {
        self.clone().plus(1, other)
    }
}

impl<V: Clone + Ord> Sub for &Linear<V> {
    type Output = Linear<V>;

    fn sub(self, other: Self) -> Linear<V> {
        self.clone().plus(-1, other)
    }
}

impl<V: Clone + Ord> Neg for &Linear<V> {
    type Output = Linear<V>;

    fn neg(self) -> Linear<V> {
        self.scaled(-1)
    }
}

/// An integer in JSON. One that a reader might round is written as a string.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact(pub Number);

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match fits(self.0, f64::MANTISSA_DIGITS) {
            true => serializer.serialize_i64(self.0.as_i64()),
            false => serializer.collect_str(&self.0),
        }
    }
}

impl<V: Serialize> Serialize for Linear<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let terms: Vec<_> = self.terms.iter().map(|(variable, coefficient)| (Exact(*coefficient), variable)).collect();
        (Exact(self.constant), terms).serialize(serializer)
    }
}
