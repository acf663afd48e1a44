//! Linear combinations of atoms, before interning.

use super::Atom;
use crate::numeric::{INFINITY, Number};
use smallvec::SmallVec;

/// Sorted by atom, with no zero coefficient.
pub type Parts = SmallVec<[(Atom, i64); 4]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub parts: Parts,
    pub constant: Number,
}

impl Linear {
    pub fn constant(constant: impl Into<Number>) -> Linear {
        Linear { parts: Parts::new(), constant: constant.into() }
    }

    pub fn atom(atom: Atom) -> Linear {
        Linear { parts: Parts::from_slice(&[(atom, 1)]), constant: Number::ZERO }
    }

    pub fn coefficient(&self, atom: Atom) -> i64 {
        self.parts.iter().find(|part| part.0 == atom).map_or(0, |part| part.1)
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.parts.iter().map(|part| part.0)
    }

    /// `self + factor * other`, unless a number gets too large.
    pub fn plus(mut self, factor: i64, other: &Linear) -> Option<Linear> {
        for &(atom, coefficient) in &other.parts {
            let sum = self.coefficient(atom).checked_add(coefficient.checked_mul(factor)?)?;
            match (self.parts.binary_search_by_key(&atom, |part| part.0), sum) {
                (_, i64::MIN) => return None,
                (Ok(position), 0) => _ = self.parts.remove(position),
                (Ok(position), _) => self.parts[position].1 = sum,
                (Err(_), 0) => {}
                (Err(position), _) => self.parts.insert(position, (atom, sum)),
            }
        }
        self.constant += other.constant.wrapping_mul(factor.into());
        (self.constant.abs() < INFINITY >> 8u32).then_some(self)
    }

    /// The sum of each factor times its operand.
    pub fn sum<'a>(operands: impl IntoIterator<Item = (i64, &'a Linear)>) -> Option<Linear> {
        operands.into_iter().try_fold(Linear::default(), |sum, (factor, operand)| sum.plus(factor, operand))
    }
}
