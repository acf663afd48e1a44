//! Abstractions of sets of mathematical integers. Machine arithmetic is built on top, from wrapping and ranges.

mod bits;
mod congruence;
mod interval;
mod scalar;
pub mod simplex;

pub use bits::Bits;
pub use congruence::Congruence;
pub use interval::Interval;
pub use scalar::{Operator, Scalar};

/// Wide enough for any machine integer times any coefficient.
pub type Number = ethnum::I256;

/// As a bound of an interval, this stands for no bound. Finite bounds are smaller.
pub const INFINITY: Number = Number::from_words(1 << 32, 0);

pub fn power_of_two(exponent: u32) -> Number {
    Number::ONE << exponent
}

/// The value as an `i64`, for which the processor has fast instructions.
pub fn small(value: Number) -> Option<i64> {
    let low = value.as_i64();
    (Number::from(low) == value).then_some(low)
}

/// The quotient rounded down, for a positive divisor.
pub fn floor_div(value: Number, divisor: Number) -> Number {
    match (small(value), small(divisor)) {
        (_, Some(1)) => value,
        (Some(value), Some(divisor)) => value.div_euclid(divisor).into(),
        _ if divisor.count_ones() == 1 => value >> divisor.trailing_zeros(),
        _ => value.div_euclid(divisor),
    }
}

/// The quotient rounded up, for a positive divisor.
pub fn ceil_div(value: Number, divisor: Number) -> Number {
    -floor_div(-value, divisor)
}

/// How many bits two's complement needs besides the sign.
fn bit_length(value: Number) -> u32 {
    256 - (if value < 0 { !value } else { value }).leading_zeros()
}
