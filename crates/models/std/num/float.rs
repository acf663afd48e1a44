//! The inherent methods and constants of the float types.

use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FpCategory {
    Nan,
    Infinite,
    Zero,
    Subnormal,
    Normal,
}

/// [`executing`], for a `const fn` whose result may be inexact. No constant gets a value from a run that makes a NaN.
fn guessing() -> bool {
    executing() && ne(div(0.0, 0.0), 0.0)
}

/// Whether `min` and `max` give `b` though it does not lie beyond `a`. Of two zeros or two NaNs they may give either,
/// which provers do not tell apart.
fn takes_second<T: Copy, Bits>(a: T, b: T) -> bool {
    let is_tie = || (eq(a, b) || (ne(a, a) && ne(b, b))) && ne::<Bits>(cast_bits(a), cast_bits(b));
    (computing() && is_tie() && perhaps()) || ne(a, a)
}

/// Functions that cannot fail, and that no intrinsic computes.
macro_rules! arbitrary {
    ($T:ident: $($name:ident($($input:ty),*))*) => {$(
        pub fn $name(self $(, _: $input)*) -> $T {
            any()
        }
    )*};
}

macro_rules! floats {
    ($($T:ident $Bits:ident $Signed:ident $bytes:literal { $($name:ident: $ty:ty = $value:expr;)* })*) => {$(
        impl Of<$T> {
            $(pub const $name: $ty = $value;)*
            pub const RADIX: u32 = 2;
            pub const MIN: $T = -$T::MAX;
            pub const INFINITY: $T = $T::MAX * 2.0;
            pub const NEG_INFINITY: $T = -$T::INFINITY;
            pub const NAN: $T = $T::from_bits($Bits::MAX >> 1 & $Bits::MAX << ($T::MANTISSA_DIGITS - 2));

            pub fn to_bits(self) -> $Bits { cast_bits(self.0) }
            pub fn from_bits(bits: $Bits) -> $T { cast_bits(bits) }
            pub fn to_le_bytes(self) -> [u8; $bytes] { self.to_bits().to_le_bytes() }
            pub fn to_be_bytes(self) -> [u8; $bytes] { self.to_bits().to_be_bytes() }
            pub fn to_ne_bytes(self) -> [u8; $bytes] { self.to_bits().to_ne_bytes() }
            pub fn from_le_bytes(bytes: [u8; $bytes]) -> $T { cast_bits($Bits::from_le_bytes(bytes)) }
            pub fn from_be_bytes(bytes: [u8; $bytes]) -> $T { cast_bits($Bits::from_be_bytes(bytes)) }
            pub fn from_ne_bytes(bytes: [u8; $bytes]) -> $T { cast_bits($Bits::from_ne_bytes(bytes)) }

            pub fn to_int_unchecked<I: Int>(self) -> I { cast(self.0) }

            pub fn is_nan(self) -> bool { ne(self.0, self.0) }
            pub fn is_infinite(self) -> bool { self.abs() == $T::INFINITY }
            pub fn is_finite(self) -> bool { abs(self.0) < $T::INFINITY }
            pub fn is_normal(self) -> bool { matches!(self.classify(), FpCategory::Normal) }
            pub fn is_subnormal(self) -> bool { matches!(self.classify(), FpCategory::Subnormal) }
            pub fn is_sign_negative(self) -> bool { (self.to_bits() as $Signed) < 0 }
            pub fn is_sign_positive(self) -> bool { !self.is_sign_negative() }

            pub fn classify(self) -> FpCategory {
                match self.abs() {
                    0.0 => FpCategory::Zero,
                    size if size < $T::MIN_POSITIVE => FpCategory::Subnormal,
                    size if size < $T::INFINITY => FpCategory::Normal,
                    size if size == $T::INFINITY => FpCategory::Infinite,
                    _ => FpCategory::Nan,
                }
            }

            pub fn abs(self) -> $T { abs(self.0) }
            pub fn copysign(self, sign: $T) -> $T { if sign.is_sign_negative() { -self.abs() } else { self.abs() } }
            pub fn signum(self) -> $T { if ne(self.0, self.0) { $T::NAN } else { $T::copysign(1.0, self.0) } }

            pub fn max(self, other: $T) -> $T {
                if self.0 < other || takes_second::<$T, $Bits>(self.0, other) { other } else { self.0 }
            }

            pub fn min(self, other: $T) -> $T {
                if other < self.0 || takes_second::<$T, $Bits>(self.0, other) { other } else { self.0 }
            }


            pub fn clamp(self, min: $T, max: $T) -> $T {
                check::call(min <= max);
                if self.0 < min { min } else if self.0 > max { max } else { self.0 }
            }

            pub fn total_cmp(&self, other: &$T) -> Ordering {
                let rank = |value: $T| if value.is_sign_negative() { !value.to_bits() } else { (-value).to_bits() };
                rank(self.0).cmp(&rank(*other))
            }

            pub fn floor(self) -> $T { floor(self.0) }
            pub fn ceil(self) -> $T { ceil(self.0) }
            pub fn round(self) -> $T { round(self.0) }
            pub fn trunc(self) -> $T { trunc(self.0) }
            pub fn fract(self) -> $T { self.0 - trunc(self.0) }
            pub fn recip(self) -> $T { 1.0 / self.0 }
            pub fn sqrt(self) -> $T { sqrt(self.0) }
            pub fn exp(self) -> $T { exp(self.0) }
            pub fn exp2(self) -> $T { pow(2.0, self.0) }
            pub fn ln(self) -> $T { ln(self.0) }
            pub fn log(self, base: $T) -> $T { ln(self.0) / ln(base) }
            pub fn log2(self) -> $T { log2(self.0) }
            pub fn log10(self) -> $T { log10(self.0) }
            pub fn sin(self) -> $T { sin(self.0) }
            pub fn cos(self) -> $T { cos(self.0) }
            pub fn tan(self) -> $T { tan(self.0) }
            pub fn sin_cos(self) -> ($T, $T) { (sin(self.0), cos(self.0)) }
            pub fn powf(self, exponent: $T) -> $T { pow(self.0, exponent) }
            pub fn to_degrees(self) -> $T { self.0 * 57.295_779_513_082_32_f64 as $T }
            pub fn to_radians(self) -> $T { self.0 * (crate::$T::consts::PI / 180.0) }

            pub fn rem_euclid(self, divisor: $T) -> $T {
                let remainder = self.0 % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }

            // The interpreter's answers to these three may differ in the last place.
            pub fn powi(self, exponent: i32) -> $T { if executing() { pow(self.0, exponent as $T) } else { any() } }
            pub fn mul_add(self, a: $T, b: $T) -> $T { if guessing() { self.0 * a + b } else { any() } }

            pub fn hypot(self, other: $T) -> $T {
                if executing() { sqrt(self.0 * self.0 + other * other) } else { any() }
            }

            arbitrary! {
                $T: cbrt() asin() acos() atan() atan2($T) sinh() cosh() tanh() asinh() acosh() atanh()
                exp_m1() ln_1p() div_euclid($T) round_ties_even()
            }
        }
    )*};
}
floats! {
    f32 u32 i32 4 {
        MANTISSA_DIGITS: u32 = 24;
        DIGITS: u32 = 6;
        EPSILON: f32 = 1.192_092_9e-7;
        MAX: f32 = 3.402_823_5e38;
        MIN_POSITIVE: f32 = 1.175_494_4e-38;
        MIN_EXP: i32 = -125;
        MAX_EXP: i32 = 128;
        MIN_10_EXP: i32 = -37;
        MAX_10_EXP: i32 = 38;
    }
    f64 u64 i64 8 {
        MANTISSA_DIGITS: u32 = 53;
        DIGITS: u32 = 15;
        EPSILON: f64 = 2.220_446_049_250_313e-16;
        MAX: f64 = 1.797_693_134_862_315_7e308;
        MIN_POSITIVE: f64 = 2.225_073_858_507_201_4e-308;
        MIN_EXP: i32 = -1021;
        MAX_EXP: i32 = 1024;
        MIN_10_EXP: i32 = -307;
        MAX_10_EXP: i32 = 308;
    }
}
