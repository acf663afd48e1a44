//! Linear forms: a constant plus multiples of atoms, such as `len - 2i + 1`.
//!
//! Dataflow has very many, so its coefficients are `i64`s and it gives up on a form that outgrows them. A certificate
//! must follow the program exactly, as in `x * 2^64`, so its coefficients are [`Number`]s.

use super::{Exact, INFINITY, Number, fits, floor_div, gcd, times};
use serde::{Serialize, Serializer};
use smallvec::{SmallVec, smallvec};
use std::borrow::Borrow;
use std::ops::{Add, Neg, Sub};

/// Sorted by atom, with no zero coefficient.
pub type Parts<V, C> = SmallVec<[(V, C); 4]>;

/// As a condition, it says that it is not negative.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear<V, C = Number> {
    pub parts: Parts<V, C>,
    pub constant: Number,
}

impl<V, C> Default for Linear<V, C> {
    fn default() -> Self {
        Linear { parts: Parts::new(), constant: Number::ZERO }
    }
}

impl<V: Clone + Ord, C: Copy + PartialEq + From<i64>> Linear<V, C> {
    pub fn constant(constant: impl Into<Number>) -> Self {
        Linear { parts: Parts::new(), constant: constant.into() }
    }

    pub fn atom(atom: V) -> Self {
        Linear { parts: smallvec![(atom, C::from(1))], constant: Number::ZERO }
    }

    pub fn as_number(&self) -> Option<Number> {
        self.parts.is_empty().then_some(self.constant)
    }

    pub fn atoms(&self) -> impl DoubleEndedIterator<Item = V> {
        self.parts.iter().map(|part| part.0.clone())
    }

    pub fn coefficient(&self, atom: impl Borrow<V>) -> C {
        self.parts.iter().find(|part| part.0 == *atom.borrow()).map_or(C::from(0), |part| part.1)
    }

    fn set_coefficient(&mut self, atom: &V, coefficient: C) {
        match (self.parts.binary_search_by(|part| part.0.cmp(atom)), coefficient == C::from(0)) {
            (Ok(position), true) => drop(self.parts.remove(position)),
            (Ok(position), false) => self.parts[position].1 = coefficient,
            (Err(_), true) => {}
            (Err(position), false) => self.parts.insert(position, (atom.clone(), coefficient)),
        }
    }
}

impl<V: Clone + Ord> Linear<V, i64> {
    /// `self + factor * other`, unless a number gets too large.
    pub fn plus(mut self, factor: i64, other: &Self) -> Option<Self> {
        for (atom, coefficient) in &other.parts {
            let sum = self.coefficient(atom).checked_add(coefficient.checked_mul(factor)?)?;
            if sum == i64::MIN {
                return None;
            }
            self.set_coefficient(atom, sum);
        }
        self.constant += other.constant.wrapping_mul(factor.into());
        (self.constant.abs() < INFINITY >> 8u32).then_some(self)
    }

    /// The sum of each factor times its operand.
    pub fn sum<'a>(operands: impl IntoIterator<Item = (i64, &'a Self)>) -> Option<Self>
    where
        V: 'a,
    {
        operands.into_iter().try_fold(Self::default(), |sum, (factor, operand)| sum.plus(factor, operand))
    }
}

/// Arithmetic wraps, so callers keep the numbers [modest](Self::is_modest).
impl<V: Clone + Ord> Linear<V> {
    /// `self + factor * other`
    pub fn plus(mut self, factor: impl Into<Number>, other: &Self) -> Self {
        let factor = factor.into();
        for (atom, coefficient) in &other.parts {
            self.set_coefficient(atom, self.coefficient(atom).wrapping_add(times(factor, *coefficient)));
        }
        self.offset(times(factor, other.constant))
    }

    pub fn offset(mut self, constant: impl Into<Number>) -> Self {
        self.constant = self.constant.wrapping_add(constant.into());
        self
    }

    pub fn scaled(&self, factor: impl Into<Number>) -> Self {
        Self::constant(0).plus(factor, self)
    }

    /// Negative exactly when `self` is not.
    pub fn opposite(&self) -> Self {
        (-self).offset(-1)
    }

    pub fn substitute<W: Clone + Ord>(&self, mut meaning: impl FnMut(&V) -> Linear<W>) -> Linear<W> {
        let add = |sum: Linear<W>, (atom, coefficient): &(V, Number)| sum.plus(*coefficient, &meaning(atom));
        self.parts.iter().fold(Linear::constant(self.constant), add)
    }

    pub fn rename<W: Clone + Ord>(&self, mut name: impl FnMut(&V) -> W) -> Linear<W> {
        self.substitute(|atom| Linear::atom(name(atom)))
    }

    /// The greatest common divisor of the coefficients; 0 if there are none.
    pub fn common_factor(&self) -> Number {
        self.parts.iter().fold(Number::ZERO, |factor, part| gcd(factor, part.1))
    }

    /// Divides every number by a positive divisor, rounding down.
    pub fn divided(mut self, divisor: Number) -> Self {
        for part in &mut self.parts {
            part.1 = floor_div(part.1, divisor);
        }
        self.constant = floor_div(self.constant, divisor);
        self
    }

    /// The same condition on integers, with coefficients that have no common factor.
    pub fn tightened(self) -> Self {
        let factor = self.common_factor();
        if factor > 1 { self.divided(factor) } else { self }
    }

    /// The tightened parts alone.
    pub fn direction(&self) -> Self {
        Self { parts: self.parts.clone(), constant: Number::ZERO }.tightened()
    }

    /// Whether any coefficient times any constant fits in a [`Number`], with room for sums.
    pub fn is_modest(&self) -> bool {
        fits(self.constant, 160) && self.parts.iter().all(|part| fits(part.1, 80))
    }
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

/// As `[constant, [[coefficient, atom], ...]]`. Certificates hold this form.
impl<V: Serialize> Serialize for Linear<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parts: Vec<_> = self.parts.iter().map(|(atom, coefficient)| (Exact(*coefficient), atom)).collect();
        (Exact(self.constant), parts).serialize(serializer)
    }
}
