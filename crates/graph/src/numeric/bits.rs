//! Known bits of two's complement integers of unlimited width: the last bit kept stands for all those above it.

use super::{INFINITY, Interval, Number, bit_length, power_of_two};
use aplomb_fixpoint::{Bounded, Lattice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Bits {
    #[serde(with = "aplomb_numeric::words")]
    zeros: Number,
    #[serde(with = "aplomb_numeric::words")]
    ones: Number,
}

impl Bits {
    pub const ANY: Bits = Bits { zeros: Number::ZERO, ones: Number::ZERO };

    /// From masks of the bits known to be clear and known to be set.
    pub fn new(zeros: Number, ones: Number) -> Bits {
        if zeros & ones == 0 { Bits { zeros, ones } } else { Bits::bottom() }
    }

    /// The numbers that agree with `value` on the bits in `mask`.
    pub fn agreeing(value: Number, mask: Number) -> Bits {
        Bits { zeros: !value & mask, ones: value & mask }
    }

    /// The high bits that all members share.
    pub fn of_interval(interval: &Interval) -> Bits {
        let differing = interval.low() ^ interval.high();
        if !interval.is_finite() || differing < 0 {
            return Bits::ANY;
        }
        Bits::agreeing(interval.low(), -power_of_two(bit_length(differing)))
    }

    pub fn contains(&self, value: Number) -> bool {
        value & self.zeros == 0 && !value & self.ones == 0
    }

    pub fn interval(&self) -> Interval {
        if self.is_bottom() {
            Interval::EMPTY
        } else if (self.zeros | self.ones) < 0 && bit_length(self.zeros | self.ones) < bit_length(INFINITY) {
            Interval::new(self.ones, !self.zeros)
        } else {
            Interval::ALL
        }
    }

    /// How many of the lowest bits are all known, and a number that has them.
    pub fn low_bits(&self) -> (u32, Number) {
        ((self.zeros | self.ones).trailing_ones(), self.ones)
    }

    /// Whether no bit can be set in both.
    pub fn is_disjoint(&self, other: &Bits) -> bool {
        self.zeros | other.zeros == -1
    }

    pub fn and(&self, other: &Bits) -> Bits {
        Bits::new(self.zeros | other.zeros, self.ones & other.ones)
    }

    pub fn or(&self, other: &Bits) -> Bits {
        Bits::new(self.zeros & other.zeros, self.ones | other.ones)
    }

    pub fn xor(&self, other: &Bits) -> Bits {
        Bits::agreeing(self.ones ^ other.ones, (self.zeros | self.ones) & (other.zeros | other.ones))
    }

    pub fn shifted_right(&self, amount: u32) -> Bits {
        Bits { zeros: self.zeros >> amount, ones: self.ones >> amount }
    }

    /// Forgets all but the lowest `count` bits.
    pub fn lowest(&self, count: u32) -> Bits {
        Bits::agreeing(self.ones, (self.zeros | self.ones) & (power_of_two(count) - 1))
    }
}

impl Lattice for Bits {
    fn bottom() -> Bits {
        Bits { zeros: Number::MINUS_ONE, ones: Number::MINUS_ONE }
    }

    fn is_bottom(&self) -> bool {
        self.zeros & self.ones != 0
    }

    fn leq(&self, other: &Bits) -> bool {
        self.join(other) == *other
    }

    fn join(&self, other: &Bits) -> Bits {
        Bits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    fn meet(&self, other: &Bits) -> Bits {
        Bits::new(self.zeros | other.zeros, self.ones | other.ones)
    }

    /// A counter would otherwise lose one bit on each round.
    fn widen(&self, next: &Bits) -> Bits {
        if self.is_bottom() || next.leq(self) { self.join(next) } else { Bits::ANY }
    }
}

impl Bounded for Bits {
    fn top() -> Bits {
        Bits::ANY
    }
}
