//! Intervals (Cousot and Cousot, 1977), exact far beyond 128 bits and unbounded past that.
//!
//! The provers spend much of their time in the small functions here, which are therefore inlined across crates.

use super::{INFINITY, Number, bit_length, ceil_div, floor_div, power_of_two};
use aplomb_fixpoint::{Bounded, Lattice};
use aplomb_ir::Integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Interval {
    #[serde(with = "crate::words")]
    low: Number,
    #[serde(with = "crate::words")]
    high: Number,
}

const MINUS_INFINITY: Number = Number::from_words(-(1 << 32), 0);

impl Interval {
    pub const ALL: Interval = Interval { low: MINUS_INFINITY, high: INFINITY };
    pub const EMPTY: Interval = Interval { low: INFINITY, high: MINUS_INFINITY };
    pub const BOOLEAN: Interval = Interval { low: Number::ZERO, high: Number::ONE };

    /// Both bounds are included. One that is too large to keep is rounded outwards.
    #[inline]
    pub fn new(low: impl Into<Number>, high: impl Into<Number>) -> Interval {
        let low = low.into().max(MINUS_INFINITY).min(INFINITY - 1);
        let high = high.into().min(INFINITY).max(MINUS_INFINITY + 1);
        if low > high { Interval::EMPTY } else { Interval { low, high } }
    }

    #[inline]
    pub fn point(value: impl Into<Number>) -> Interval {
        let value = value.into();
        Interval::new(value, value)
    }

    #[inline]
    pub fn at_least(low: impl Into<Number>) -> Interval {
        Interval::new(low, INFINITY)
    }

    #[inline]
    pub fn at_most(high: impl Into<Number>) -> Interval {
        Interval::new(MINUS_INFINITY, high)
    }

    /// All the values of an integer type.
    #[inline]
    pub fn of(integer: Integer) -> Interval {
        match integer {
            Integer::Machine { signed: false, bits } => Interval::new(0, power_of_two(bits) - 1),
            Integer::Machine { signed: true, bits } => {
                Interval::new(-power_of_two(bits - 1), power_of_two(bits - 1) - 1)
            }
            Integer::Unbounded => Interval::ALL,
        }
    }

    /// The lower bound, or minus [`INFINITY`].
    #[inline]
    pub fn low(&self) -> Number {
        self.low
    }

    /// The upper bound, or [`INFINITY`].
    #[inline]
    pub fn high(&self) -> Number {
        self.high
    }

    #[inline]
    pub fn has_low(&self) -> bool {
        self.low != MINUS_INFINITY
    }

    #[inline]
    pub fn has_high(&self) -> bool {
        self.high != INFINITY
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.has_low() && self.has_high()
    }

    #[inline]
    pub fn as_point(&self) -> Option<Number> {
        (self.low == self.high).then_some(self.low)
    }

    #[inline]
    pub fn width(&self) -> Number {
        self.high - self.low
    }

    #[inline]
    pub fn contains(&self, value: impl Into<Number>) -> bool {
        Interval::point(value).leq(self)
    }

    /// The least interval around what is left when `other` is taken away.
    #[inline]
    pub fn without(&self, other: &Interval) -> Interval {
        let below = if other.has_low() { Interval::at_most(other.low - 1) } else { Interval::EMPTY };
        let above = if other.has_high() { Interval::at_least(other.high + 1) } else { Interval::EMPTY };
        self.meet(&below).join(&self.meet(&above))
    }

    /// Applies a function that never decreases and has no limit.
    fn map(&self, low: impl Fn(Number) -> Number, high: impl Fn(Number) -> Number) -> Interval {
        if self.is_bottom() {
            return Interval::EMPTY;
        }
        let at_least = if self.has_low() { Interval::at_least(low(self.low)) } else { Interval::ALL };
        let at_most = if self.has_high() { Interval::at_most(high(self.high)) } else { Interval::ALL };
        at_least.meet(&at_most)
    }

    #[inline]
    pub fn negated(&self) -> Interval {
        Interval { low: -self.high, high: -self.low }
    }

    #[inline]
    pub fn plus(&self, other: &Interval) -> Interval {
        if self.is_bottom() || other.is_bottom() {
            return Interval::EMPTY;
        }
        let low = if self.has_low() && other.has_low() { self.low + other.low } else { MINUS_INFINITY };
        let high = if self.has_high() && other.has_high() { self.high + other.high } else { INFINITY };
        Interval::new(low, high)
    }

    #[inline]
    pub fn scaled(&self, factor: i64) -> Interval {
        match factor {
            1 => *self,
            -1 => self.negated(),
            _ => self.times(&Interval::point(factor)),
        }
    }

    /// The integers whose product with `factor`, which is not 0, lies in this interval.
    #[inline]
    pub fn unscaled(&self, factor: i64) -> Interval {
        let (interval, size) = (if factor < 0 { self.negated() } else { *self }, Number::from(factor.unsigned_abs()));
        if size == 1 { interval } else { interval.map(|low| ceil_div(low, size), |high| floor_div(high, size)) }
    }

    fn corners(&self, other: &Interval, operation: impl Fn(Number, Number) -> Number) -> Interval {
        if self.is_bottom() || other.is_bottom() {
            return Interval::EMPTY;
        }
        let pairs = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let [a, b, c, d] = pairs.map(|(a, b)| operation(a, b));
        Interval::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    pub fn times(&self, other: &Interval) -> Interval {
        self.corners(other, |a, b| match bit_length(a) + bit_length(b) < 250 {
            true => a.wrapping_mul(b),
            false if (a < 0) == (b < 0) => INFINITY,
            false => MINUS_INFINITY,
        })
    }

    /// Quotients rounded down, by the positive members of `divisor`.
    pub fn floor_divided(&self, divisor: &Interval) -> Interval {
        let quotient = |a: Number, b| if a.abs() == INFINITY { a } else { floor_div(a, b) };
        self.corners(&divisor.meet(&Interval::at_least(1)), quotient)
    }

    /// Quotients rounded towards zero, where division by zero gives zero.
    pub fn divided(&self, divisor: &Interval) -> Interval {
        let natural = Interval::at_least(0);
        let by_positive = |divisor: &Interval| {
            let negative = self.negated().meet(&natural).floor_divided(divisor).negated();
            self.meet(&natural).floor_divided(divisor).join(&negative)
        };
        let by_zero = if divisor.contains(0) && !self.is_bottom() { Interval::point(0) } else { Interval::EMPTY };
        by_positive(divisor).join(&by_positive(&divisor.negated()).negated()).join(&by_zero)
    }

    /// Remainders of [`Interval::divided`], where division by zero gives zero.
    pub fn remainder(&self, divisor: &Interval) -> Interval {
        let largest = if divisor.is_finite() { divisor.high.max(-divisor.low).max(Number::ONE) - 1 } else { INFINITY };
        self.join(&Interval::point(0)).meet(&Interval::new(-largest, largest))
    }

    /// If wrapping into the finite interval `range` moves every member by one amount, that amount.
    #[inline]
    pub fn wrapping_offset(&self, range: &Interval) -> Option<Number> {
        if self.leq(range) {
            return Some(Number::ZERO);
        }
        let size = range.width() + 1;
        let lap = |value| floor_div(value - range.low, size);
        (self.is_finite() && lap(self.low) == lap(self.high)).then(|| -lap(self.low) * size)
    }

    /// Moves each bound that grew to the next of the sorted `thresholds`, or to infinity.
    pub fn widen_to(&self, next: &Interval, thresholds: &[Number]) -> Interval {
        if self.is_bottom() || next.is_bottom() {
            return self.join(next);
        }
        let below = || thresholds.iter().copied().rfind(|&bound| bound <= next.low).unwrap_or(MINUS_INFINITY);
        let above = || thresholds.iter().copied().find(|&bound| bound >= next.high).unwrap_or(INFINITY);
        Interval::new(
            if next.low < self.low { below() } else { self.low },
            if next.high > self.high { above() } else { self.high },
        )
    }
}

impl Lattice for Interval {
    #[inline]
    fn bottom() -> Interval {
        Interval::EMPTY
    }

    #[inline]
    fn is_bottom(&self) -> bool {
        self.low > self.high
    }

    #[inline]
    fn leq(&self, other: &Interval) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    #[inline]
    fn join(&self, other: &Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    fn meet(&self, other: &Interval) -> Interval {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low > high { Interval::EMPTY } else { Interval { low, high } }
    }

    #[inline]
    fn widen(&self, next: &Interval) -> Interval {
        self.widen_to(next, &[])
    }
}

impl Bounded for Interval {
    #[inline]
    fn top() -> Interval {
        Interval::ALL
    }
}

/// As a Rust range.
impl std::fmt::Display for Interval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.has_low(), self.has_high()) {
            (true, true) if self.low == self.high => write!(f, "{}", self.low),
            (true, true) => write!(f, "{}..={}", self.low, self.high),
            (true, false) => write!(f, "{}..", self.low),
            (false, true) => write!(f, "..={}", self.high),
            (false, false) => f.write_str(".."),
        }
    }
}
