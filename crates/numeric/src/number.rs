//! Integers that are wider than any of the machine's.

use aplomb_ir::Integer;
use serde::{Serialize, Serializer};

/// Wide enough for any machine integer times any coefficient.
pub type Number = ethnum::I256;

/// As a bound of an interval, this stands for no bound. Finite bounds are smaller.
pub const INFINITY: Number = Number::from_words(1 << 32, 0);

#[inline]
pub fn power_of_two(exponent: u32) -> Number {
    Number::ONE << exponent
}

/// The value as an `i64`, for which the processor has fast instructions.
#[inline]
pub fn small(value: Number) -> Option<i64> {
    let low = value.as_i64();
    (Number::from(low) == value).then_some(low)
}

/// The quotient rounded down, for a positive divisor.
#[inline]
pub fn floor_div(value: Number, divisor: Number) -> Number {
    match (small(value), small(divisor)) {
        (_, Some(1)) => value,
        (Some(value), Some(divisor)) => value.div_euclid(divisor).into(),
        _ if divisor.count_ones() == 1 => value >> divisor.trailing_zeros(),
        _ => value.div_euclid(divisor),
    }
}

/// The quotient rounded up, for a positive divisor.
#[inline]
pub fn ceil_div(value: Number, divisor: Number) -> Number {
    -floor_div(-value, divisor)
}

/// How many bits two's complement needs besides the sign.
#[inline]
pub fn bit_length(value: Number) -> u32 {
    256 - (if value < 0 { !value } else { value }).leading_zeros()
}

/// The number that the bits of an [`aplomb_ir::Value::Scalar`] stand for.
#[inline]
pub fn decode(bits: u128, integer: Integer) -> Number {
    match integer {
        Integer::Machine { signed: false, .. } => bits.into(),
        _ => (bits as i128).into(),
    }
}

/// Whether its magnitude is below 2 to the power of `bits`.
#[inline]
pub fn fits(number: Number, bits: u32) -> bool {
    number.unsigned_abs().leading_zeros() >= 256 - bits
}

/// The product, which wraps.
#[inline]
pub fn times(factor: Number, other: Number) -> Number {
    match (small(factor), small(other)) {
        (Some(1), _) => other,
        (Some(factor), Some(other)) => (i128::from(factor) * i128::from(other)).into(),
        _ => factor.wrapping_mul(other),
    }
}

#[inline]
pub fn gcd(one: Number, other: Number) -> Number {
    let (mut one, mut other) = (one.wrapping_abs(), other.wrapping_abs());
    while other != 0 && one != 1 {
        (one, other) = (other, if one < other { one } else { one % other });
    }
    one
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
