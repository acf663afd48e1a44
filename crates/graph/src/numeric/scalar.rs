//! What is known about one integer: an interval, a congruence and known bits together.

use super::{Bits, Congruence, INFINITY, Interval, Number, bit_length, power_of_two};
use aplomb_fixpoint::{Bounded, Lattice};
use aplomb_ir::Integer;

/// As a lattice this is the plain product, bottom if any part is. [`Scalar::reduced`] lets the parts inform each
/// other, which must not happen to the result of widening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Scalar {
    pub interval: Interval,
    pub congruence: Congruence,
    pub bits: Bits,
}

/// A function of two mathematical integers. Each is total, so it has a value on paths that never compute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Multiply,
    /// Rounds down, and takes a divisor below 1 as 1.
    FloorDivide,
    /// Rounds towards zero. This and the remainder are 0 for the divisor 0.
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// 2 to the power of the first operand, or 1 if that is negative. This and the rest ignore the second operand.
    PowerOfTwo,
    /// The value of the type that has the same low bits.
    Wrap(Integer),
    /// The number of bits up to the highest one that is set, or 0 for a negative operand.
    BitLength,
}

impl From<Interval> for Scalar {
    fn from(interval: Interval) -> Scalar {
        match interval.as_point() {
            Some(value) => Scalar { interval, congruence: Congruence::constant(value), bits: Bits::ANY },
            None => Scalar::new(interval, Congruence::ANY, Bits::ANY),
        }
    }
}

impl Scalar {
    pub fn new(interval: Interval, congruence: Congruence, bits: Bits) -> Scalar {
        if interval.is_bottom() || congruence.is_bottom() || bits.is_bottom() {
            return Scalar::bottom();
        }
        Scalar { interval, congruence, bits }
    }

    pub fn constant(value: impl Into<Number>) -> Scalar {
        Interval::point(value).into()
    }

    pub fn as_constant(&self) -> Option<Number> {
        self.interval.as_point()
    }

    pub fn contains(&self, value: Number) -> bool {
        self.interval.contains(value) && self.congruence.contains(value) && self.bits.contains(value)
    }

    /// The same set, with each part as strong as the others allow.
    pub fn reduced(mut self) -> Scalar {
        if self.is_bottom() {
            return self;
        }
        if self.bits != Bits::ANY {
            let (count, value) = self.bits.low_bits();
            self.congruence = self.congruence.meet(&Congruence::new(1 << count.min(32), value));
            self.interval = self.interval.meet(&self.bits.interval());
        }
        self.interval = self.congruence.tighten(&self.interval);
        match self.interval.as_point() {
            Some(value) if self.bits.contains(value) => self.congruence = Congruence::constant(value),
            Some(_) => return Scalar::bottom(),
            None => {}
        }
        Scalar::new(self.interval, self.congruence, self.bits)
    }

    /// The members that lie in `interval`.
    pub fn within(&self, interval: &Interval) -> Scalar {
        if self.interval.leq(interval) {
            *self
        } else {
            Scalar { interval: self.interval.meet(interval), ..*self }.reduced()
        }
    }

    /// Forgets the bounds that are further from zero than `distance`.
    pub fn near_zero(&self, distance: i64) -> Scalar {
        let (low, high, near) = (self.interval.low(), self.interval.high(), Interval::new(-distance, distance));
        let interval = Interval::new(
            if low < near.low() { -INFINITY } else { low },
            if high > near.high() { INFINITY } else { high },
        );
        Scalar { interval, ..*self }
    }

    /// The known bits, with those that follow from the other parts.
    pub fn all_bits(&self) -> Bits {
        if self.is_bottom() {
            return Bits::bottom();
        }
        let (count, value) = self.congruence.low_bits();
        self.bits.meet(&Bits::of_interval(&self.interval)).meet(&Bits::agreeing(value, power_of_two(count) - 1))
    }

    pub fn plus(&self, other: &Scalar) -> Scalar {
        Scalar::new(self.interval.plus(&other.interval), self.congruence.plus(&other.congruence), Bits::ANY)
    }

    pub fn scaled(&self, factor: i64) -> Scalar {
        if factor == 1 {
            *self
        } else {
            Scalar::new(self.interval.scaled(factor), self.congruence.scaled(factor), Bits::ANY)
        }
    }

    /// `factor * self + offset`
    pub fn affine(&self, factor: i64, offset: Number) -> Scalar {
        if offset == 0 { self.scaled(factor) } else { self.scaled(factor).plus(&Scalar::constant(offset)) }
    }

    pub fn widen_to(&self, next: &Scalar, thresholds: &[Number]) -> Scalar {
        let interval = self.interval.widen_to(&next.interval, thresholds);
        Scalar::new(interval, self.congruence.widen(&next.congruence), self.bits.widen(&next.bits))
    }
}

impl Operator {
    pub fn apply(self, left: &Scalar, right: &Scalar) -> Scalar {
        if left.is_bottom() || right.is_bottom() {
            return Scalar::bottom();
        }
        let (a, b) = (&left.interval, &right.interval);
        let result = match self {
            Operator::Add => left.plus(right),
            Operator::Multiply => Scalar::new(a.times(b), left.congruence.times(&right.congruence), Bits::ANY),
            Operator::FloorDivide => floor_divide(left, &raised_to(b, 1)),
            Operator::Divide => a.divided(b).into(),
            Operator::Remainder => match (a.as_point(), b.as_point()) {
                (Some(a), Some(b)) if b != 0 => Scalar::constant(a % b),
                _ => a.remainder(b).into(),
            },
            Operator::And | Operator::Or | Operator::Xor => self.bitwise(left, right),
            Operator::Min => left.join(right).within(&Interval::at_most(a.high().min(b.high()))),
            Operator::Max => left.join(right).within(&Interval::at_least(a.low().max(b.low()))),
            Operator::PowerOfTwo => {
                let power = |it: Number| if it < 160 { power_of_two(it.max(Number::ZERO).as_u32()) } else { INFINITY };
                Interval::new(power(a.low()), power(a.high())).into()
            }
            Operator::Wrap(integer) => wrap(left, integer),
            Operator::BitLength => {
                let length = |value: Number| Number::from(bit_length(value.max(Number::ZERO)));
                Interval::new(length(a.low()), if a.has_high() { length(a.high()) } else { INFINITY }).into()
            }
        };
        result.reduced()
    }

    fn bitwise(self, left: &Scalar, right: &Scalar) -> Scalar {
        let (a, b) = (&left.interval, &right.interval);
        let bits = match self {
            Operator::And => left.all_bits().and(&right.all_bits()),
            Operator::Or => left.all_bits().or(&right.all_bits()),
            _ => left.all_bits().xor(&right.all_bits()),
        };
        let up_to = |it: &Interval| if it.low() >= 0 { Interval::new(0, it.high()) } else { Interval::ALL };
        let natural = a.low() >= 0 && b.low() >= 0;
        let interval = match self {
            Operator::And => up_to(a).meet(&up_to(b)),
            Operator::Or if natural => Interval::new(a.low().max(b.low()), a.plus(b).high()),
            Operator::Xor if natural => Interval::new(0, a.plus(b).high()),
            _ => Interval::ALL,
        };
        // No bit above the operands' differs from the sign.
        let both = a.join(b);
        let limit = power_of_two(bit_length(both.low()).max(bit_length(both.high())));
        let widest = if both.is_finite() { Interval::new(-limit, limit - 1) } else { Interval::ALL };
        Scalar::new(interval.meet(&widest), Congruence::ANY, bits)
    }
}

fn raised_to(interval: &Interval, least: i32) -> Interval {
    Interval::new(interval.low().max(least.into()), interval.high().max(least.into()))
}

fn floor_divide(dividend: &Scalar, divisor: &Interval) -> Scalar {
    let bits = match divisor.as_point() {
        Some(power) if power.count_ones() == 1 && dividend.bits != Bits::ANY => {
            dividend.bits.shifted_right(power.trailing_zeros())
        }
        _ => Bits::ANY,
    };
    Scalar::new(dividend.interval.floor_divided(divisor), Congruence::ANY, bits)
}

fn wrap(value: &Scalar, integer: Integer) -> Scalar {
    let Integer::Machine { bits, .. } = integer else { return *value };
    let range = Interval::of(integer);
    match value.interval.wrapping_offset(&range) {
        Some(offset) => value.affine(1, offset),
        None => {
            let low_bits = value.all_bits().lowest(bits);
            Scalar::new(range, Congruence::ANY, low_bits)
        }
    }
}

impl Lattice for Scalar {
    fn bottom() -> Scalar {
        Scalar { interval: Interval::EMPTY, congruence: Congruence::bottom(), bits: Bits::bottom() }
    }

    fn is_bottom(&self) -> bool {
        self.interval.is_bottom()
    }

    fn leq(&self, other: &Scalar) -> bool {
        self.interval.leq(&other.interval) && self.congruence.leq(&other.congruence) && self.bits.leq(&other.bits)
    }

    fn join(&self, other: &Scalar) -> Scalar {
        let interval = self.interval.join(&other.interval);
        Scalar { interval, congruence: self.congruence.join(&other.congruence), bits: self.bits.join(&other.bits) }
    }

    fn meet(&self, other: &Scalar) -> Scalar {
        let interval = self.interval.meet(&other.interval);
        Scalar::new(interval, self.congruence.meet(&other.congruence), self.bits.meet(&other.bits))
    }

    fn widen(&self, next: &Scalar) -> Scalar {
        self.widen_to(next, &[])
    }
}

impl Bounded for Scalar {
    fn top() -> Scalar {
        Scalar { interval: Interval::ALL, congruence: Congruence::ANY, bits: Bits::ANY }
    }

    fn is_top(&self) -> bool {
        *self == Scalar::top()
    }
}
