//! Congruences (Granger, 1989): the numbers `residue + k * modulus`.
//!
//! Every modulus divides [`PERIOD`], so all arithmetic is modulo that, and nothing overflows. A constant is its
//! residue modulo the period.

use super::{Interval, Number, small};
use aplomb_fixpoint::{Bounded, Lattice};
use num_integer::Integer as _;

/// Covers alignments, and the strides and units that programs use.
const PERIOD: i64 = (1 << 24) * 81 * 125 * 7 * 11 * 13 * 17 * 19;

/// The residue is below the modulus, and the modulus 0 stands for the empty set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Congruence {
    modulus: i64,
    residue: i64,
}

fn reduced(value: Number, modulus: i64) -> i64 {
    small(value).map_or_else(|| value.rem_euclid(modulus.into()).as_i64(), |value| value.rem_euclid(modulus))
}

fn product(a: i64, b: i64) -> i64 {
    a.checked_mul(b).map_or_else(|| (i128::from(a) * i128::from(b) % i128::from(PERIOD)) as i64, |it| it % PERIOD)
}

impl Congruence {
    pub const ANY: Congruence = Congruence { modulus: 1, residue: 0 };

    /// The least congruence that holds all of `residue + k * modulus`.
    pub fn new(modulus: i64, residue: Number) -> Congruence {
        let modulus = if modulus == 1 { 1 } else { modulus.gcd(&PERIOD) };
        Congruence { modulus, residue: reduced(residue, modulus) }
    }

    pub fn constant(value: Number) -> Congruence {
        Congruence { modulus: PERIOD, residue: reduced(value, PERIOD) }
    }

    /// The modulus and the residue.
    pub fn parts(&self) -> (i64, i64) {
        (self.modulus, self.residue)
    }

    pub fn contains(&self, value: Number) -> bool {
        !self.is_bottom() && reduced(value, self.modulus) == self.residue
    }

    /// How many of the lowest bits all members share, and a number that has them.
    pub fn low_bits(&self) -> (u32, Number) {
        (self.modulus.trailing_zeros(), self.residue.into())
    }

    pub fn plus(&self, other: &Congruence) -> Congruence {
        if self.is_bottom() || other.is_bottom() {
            return Congruence::bottom();
        }
        let modulus = if self.is_top() || other.is_top() { 1 } else { self.modulus.gcd(&other.modulus) };
        Congruence { modulus, residue: (self.residue + other.residue) % modulus }
    }

    pub fn times(&self, other: &Congruence) -> Congruence {
        if self.is_bottom() || other.is_bottom() {
            return Congruence::bottom();
        }
        let (a, b) = (self, other);
        let modulus = product(a.modulus, b.modulus).gcd(&product(a.modulus, b.residue));
        Congruence::new(modulus.gcd(&product(a.residue, b.modulus)), product(a.residue, b.residue).into())
    }

    pub fn scaled(&self, factor: i64) -> Congruence {
        match factor {
            _ if self.is_bottom() => *self,
            1 => *self,
            -1 => Congruence { modulus: self.modulus, residue: (self.modulus - self.residue) % self.modulus },
            _ => Congruence::new(product(self.modulus, factor), product(self.residue, factor).into()),
        }
    }

    /// Moves the bounds inwards to members.
    pub fn tighten(&self, interval: &Interval) -> Interval {
        if self.is_bottom() {
            return Interval::EMPTY;
        } else if self.is_top() || interval.is_bottom() {
            return *interval;
        }
        let (low, high, residue) = (interval.low(), interval.high(), Number::from(self.residue));
        Interval::new(
            if interval.has_low() { low + Number::from(reduced(residue - low, self.modulus)) } else { low },
            if interval.has_high() { high - Number::from(reduced(high - residue, self.modulus)) } else { high },
        )
    }
}

impl Lattice for Congruence {
    fn bottom() -> Congruence {
        Congruence { modulus: 0, residue: 0 }
    }

    fn is_bottom(&self) -> bool {
        self.modulus == 0
    }

    fn leq(&self, other: &Congruence) -> bool {
        if self.is_bottom() || other.is_top() || self == other {
            return true;
        }
        !other.is_bottom() && self.modulus % other.modulus == 0 && self.residue % other.modulus == other.residue
    }

    fn join(&self, other: &Congruence) -> Congruence {
        match (self.leq(other), other.leq(self)) {
            (true, _) => *other,
            (_, true) => *self,
            _ => {
                let modulus = self.modulus.gcd(&other.modulus).gcd(&(self.residue - other.residue));
                Congruence { modulus, residue: self.residue % modulus }
            }
        }
    }

    /// By the Chinese remainder theorem.
    fn meet(&self, other: &Congruence) -> Congruence {
        if self.leq(other) {
            return *self;
        } else if other.leq(self) {
            return *other;
        }
        let bezout = i128::from(self.modulus).extended_gcd(&other.modulus.into());
        let gap = i128::from(other.residue - self.residue);
        if gap % bezout.gcd != 0 {
            return Congruence::bottom();
        }
        let laps = i128::from(other.modulus) / bezout.gcd;
        let steps = (gap / bezout.gcd * bezout.x).rem_euclid(laps);
        Congruence { modulus: self.modulus * laps as i64, residue: self.residue + self.modulus * steps as i64 }
    }
}

impl Bounded for Congruence {
    fn top() -> Congruence {
        Congruence::ANY
    }

    fn is_top(&self) -> bool {
        self.modulus == 1
    }
}
