use crate::common::*;
use crate::iter::Sum;
use crate::num::{checked_add, checked_mul, checked_sub};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Sub, SubAssign};

pub(super) const BILLION: u32 = 1_000_000_000;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    pub(super) secs: u64,
    /// Read it through `subsec_nanos`, which tells provers that it is below a billion.
    pub(super) nanos: u32,
}

fixed_error!(TryFromFloatSecsError, "cannot convert float seconds to Duration");

/// Fails where the `checked_` form of an operation gives nothing.
pub(super) fn expected<T>(result: Option<T>) -> T {
    check::overflow(result.is_some());
    Of(result).unwrap_unchecked()
}

impl Duration {
    pub const ZERO: Duration = Duration { secs: 0, nanos: 0 };
    pub const MAX: Duration = Duration { secs: u64::MAX, nanos: BILLION - 1 };

    pub fn new(secs: u64, nanos: u32) -> Duration {
        if nanos < BILLION {
            return Duration { secs, nanos };
        }
        let carry = (nanos / BILLION) as u64;
        check::overflow(!add_overflows(secs, carry));
        Duration { secs: secs + carry, nanos: nanos % BILLION }
    }

    pub fn from_secs(secs: u64) -> Duration {
        Duration { secs, nanos: 0 }
    }

    pub fn from_millis(millis: u64) -> Duration {
        Duration { secs: millis / 1000, nanos: (millis % 1000) as u32 * 1_000_000 }
    }

    pub fn from_micros(micros: u64) -> Duration {
        Duration { secs: micros / 1_000_000, nanos: (micros % 1_000_000) as u32 * 1000 }
    }

    pub fn from_nanos(nanos: u64) -> Duration {
        Duration { secs: nanos / BILLION as u64, nanos: (nanos % BILLION as u64) as u32 }
    }

    pub fn from_mins(minutes: u64) -> Duration {
        Duration::from_secs(expected(checked_mul(minutes, 60)))
    }

    pub fn from_hours(hours: u64) -> Duration {
        Duration::from_secs(expected(checked_mul(hours, 3600)))
    }

    pub fn from_secs_f64(secs: f64) -> Duration {
        check::call(secs >= 0.0 && secs < u64::MAX as f64);
        if !executing() {
            return any();
        }
        // A billion times the fraction is exact in 128 bits, and rounds to the nearest, ties to even.
        let scaled = (secs.fract() * (1u128 << 96) as f64) as u128 * BILLION as u128;
        let nanos = (scaled + (1 << 95) - 1 + (scaled >> 96 & 1)) >> 96;
        Duration { secs: secs as u64 + (nanos / BILLION as u128) as u64, nanos: (nanos % BILLION as u128) as u32 }
    }

    pub fn try_from_secs_f64(secs: f64) -> Result<Duration, TryFromFloatSecsError> {
        if secs >= 0.0 && secs < u64::MAX as f64 {
            Ok(Duration::from_secs_f64(secs))
        } else {
            Err(TryFromFloatSecsError(()))
        }
    }

    pub fn from_secs_f32(secs: f32) -> Duration {
        Duration::from_secs_f64(secs as f64)
    }

    pub fn is_zero(&self) -> bool {
        self.secs == 0 && self.nanos == 0
    }

    pub fn as_secs(&self) -> u64 {
        self.secs
    }

    pub fn subsec_nanos(&self) -> u32 {
        assume(self.nanos < BILLION);
        self.nanos
    }

    pub fn subsec_micros(&self) -> u32 {
        self.subsec_nanos() / 1000
    }

    pub fn subsec_millis(&self) -> u32 {
        self.subsec_nanos() / 1_000_000
    }

    pub fn as_millis(&self) -> u128 {
        self.secs as u128 * 1000 + self.subsec_millis() as u128
    }

    pub fn as_micros(&self) -> u128 {
        self.secs as u128 * 1_000_000 + self.subsec_micros() as u128
    }

    pub fn as_nanos(&self) -> u128 {
        self.secs as u128 * BILLION as u128 + self.subsec_nanos() as u128
    }

    pub fn as_secs_f64(&self) -> f64 {
        self.secs as f64 + self.nanos as f64 / 1e9
    }

    pub fn as_secs_f32(&self) -> f32 {
        self.secs as f32 + self.nanos as f32 / 1e9
    }

    pub fn mul_f64(self, factor: f64) -> Duration {
        Duration::from_secs_f64(factor * self.as_secs_f64())
    }

    pub fn mul_f32(self, factor: f32) -> Duration {
        Duration::from_secs_f32(factor * self.as_secs_f32())
    }

    pub fn div_f64(self, divisor: f64) -> Duration {
        Duration::from_secs_f64(self.as_secs_f64() / divisor)
    }

    pub fn checked_add(self, other: Duration) -> Option<Duration> {
        let (secs, nanos) = (checked_add(self.secs, other.secs)?, self.subsec_nanos() + other.subsec_nanos());
        Some(if nanos < BILLION {
            Duration { secs, nanos }
        } else {
            Duration { secs: checked_add(secs, 1)?, nanos: nanos - BILLION }
        })
    }

    pub fn checked_sub(self, other: Duration) -> Option<Duration> {
        let (secs, mine, theirs) = (checked_sub(self.secs, other.secs)?, self.subsec_nanos(), other.subsec_nanos());
        if mine >= theirs {
            return Some(Duration { secs, nanos: mine - theirs });
        }
        Some(Duration { secs: checked_sub(secs, 1)?, nanos: mine + BILLION - theirs })
    }

    pub fn checked_mul(self, factor: u32) -> Option<Duration> {
        let of_fraction = Duration::from_nanos(self.subsec_nanos() as u64 * factor as u64);
        Some(Duration { secs: checked_add(checked_mul(self.secs, factor as u64)?, of_fraction.secs)?, ..of_fraction })
    }

    pub fn checked_div(self, divisor: u32) -> Option<Duration> {
        if divisor == 0 {
            return None;
        }
        let left = self.secs % divisor as u64 * BILLION as u64 + self.subsec_nanos() as u64;
        Some(Duration { secs: self.secs / divisor as u64, nanos: (left / divisor as u64) as u32 })
    }

    pub fn saturating_add(self, other: Duration) -> Duration {
        self.checked_add(other).unwrap_or(Duration::MAX)
    }

    pub fn saturating_sub(self, other: Duration) -> Duration {
        self.checked_sub(other).unwrap_or(Duration::ZERO)
    }

    pub fn saturating_mul(self, factor: u32) -> Duration {
        self.checked_mul(factor).unwrap_or(Duration::MAX)
    }

    pub fn abs_diff(self, other: Duration) -> Duration {
        self.checked_sub(other).unwrap_or_else(|| other.saturating_sub(self))
    }

    fn divided(self, divisor: u32) -> Option<Duration> {
        check::divide(divisor != 0);
        self.checked_div(divisor)
    }
}

/// Implements an operator and its assigning form by a `checked_` method.
macro_rules! operators {
    ($($ty:ty: $trait:ident $method:ident $assign_trait:ident $assign:ident $rhs:ty => $checked:ident;)*) => {$(
        impl $trait<$rhs> for $ty {
            type Output = $ty;

            fn $method(self, rhs: $rhs) -> $ty {
                expected(self.$checked(rhs))
            }
        }

        impl $assign_trait<$rhs> for $ty {
            fn $assign(&mut self, rhs: $rhs) {
                *self = expected(self.$checked(rhs));
            }
        }
    )*};
}
pub(super) use operators;

operators! {
    Duration: Add add AddAssign add_assign Duration => checked_add;
    Duration: Sub sub SubAssign sub_assign Duration => checked_sub;
    Duration: Mul mul MulAssign mul_assign u32 => checked_mul;
    Duration: Div div DivAssign div_assign u32 => divided;
}

impl Mul<Duration> for u32 {
    type Output = Duration;
    fn mul(self, duration: Duration) -> Duration {
        duration * self
    }
}

impl Sum for Duration {
    fn sum<I: Iterator<Item = Duration>>(iter: I) -> Duration {
        iter.fold(Duration::ZERO, Duration::add)
    }
}

impl<'a> Sum<&'a Duration> for Duration {
    fn sum<I: Iterator<Item = &'a Duration>>(iter: I) -> Duration {
        iter.fold(Duration::ZERO, |sum, item| sum + *item)
    }
}

impl std::fmt::Debug for Duration {
    /// The interpreter leaves out the rounding that a precision asks for.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !executing() {
            return f.pad("");
        }
        let (places, unit) = match self.nanos {
            _ if self.secs > 0 => (9, "s"),
            1_000_000.. => (6, "ms"),
            1000.. => (3, "µs"),
            _ => (0, "ns"),
        };
        let scale = 10u128.wrapping_pow(places);
        write!(f, "{}", self.as_nanos() / scale)?;
        let mut fraction = self.as_nanos() % scale;
        f.write_str(if fraction > 0 { "." } else { "" })?;
        while fraction > 0 {
            write!(f, "{}", fraction * 10 / scale)?;
            fraction = fraction * 10 % scale;
        }
        f.write_str(unit)
    }
}
