//! The inherent methods and constants of the integer types.

use super::*;
use crate::common::*;

macro_rules! integer {
    ($T:ident, $Unsigned:ident, $bits:literal, $bytes:literal, $signed:literal, $min:expr, $max:expr) => {
        impl Int for $T {
            const ZERO: $T = 0;
            const ONE: $T = 1;
            const MIN: $T = $min;
            const MAX: $T = $max;
            const BITS: u32 = $bits;
            const SIGNED: bool = $signed;
        }

        impl Of<$T> {
            pub const MIN: $T = $min;
            pub const MAX: $T = $max;
            pub const BITS: u32 = $bits;

            pub fn min_value() -> $T {
                $min
            }

            pub fn max_value() -> $T {
                $max
            }

            pub fn from_str_radix(text: &str, radix: u32) -> Result<$T, ParseIntError> {
                parse::from_str_radix(text, radix)
            }

            pub fn from_le(value: $T) -> $T {
                little_endian(value)
            }

            pub fn from_be(value: $T) -> $T {
                swap_bytes(little_endian(value))
            }

            pub fn from_le_bytes(bytes: [u8; $bytes]) -> $T {
                from_le_bytes(bytes)
            }

            pub fn from_be_bytes(bytes: [u8; $bytes]) -> $T {
                swap_bytes(from_le_bytes(bytes))
            }

            pub fn from_ne_bytes(bytes: [u8; $bytes]) -> $T {
                little_endian(from_le_bytes(bytes))
            }

            pub fn to_le_bytes(self) -> [u8; $bytes] {
                to_le_bytes(self.0)
            }

            pub fn to_be_bytes(self) -> [u8; $bytes] {
                to_le_bytes(swap_bytes(self.0))
            }

            pub fn to_ne_bytes(self) -> [u8; $bytes] {
                to_le_bytes(little_endian(self.0))
            }

            pub fn to_le(self) -> $T {
                little_endian(self.0)
            }

            pub fn to_be(self) -> $T {
                swap_bytes(little_endian(self.0))
            }

            pub fn swap_bytes(self) -> $T {
                swap_bytes(self.0)
            }

            pub fn reverse_bits(self) -> $T {
                reverse_bits(self.0)
            }

            pub fn count_ones(self) -> u32 {
                count_ones(self.0)
            }

            pub fn count_zeros(self) -> u32 {
                count_ones(!self.0)
            }

            pub fn leading_zeros(self) -> u32 {
                leading_zeros(self.0)
            }

            pub fn trailing_zeros(self) -> u32 {
                trailing_zeros(self.0)
            }

            pub fn leading_ones(self) -> u32 {
                leading_zeros(!self.0)
            }

            pub fn trailing_ones(self) -> u32 {
                trailing_zeros(!self.0)
            }

            pub fn rotate_left(self, n: u32) -> $T {
                rotate_left::<$T, $Unsigned>(self.0, n)
            }

            pub fn rotate_right(self, n: u32) -> $T {
                rotate_left::<$T, $Unsigned>(self.0, wrapping_sub(0, n))
            }

            pub fn checked_add(self, b: $T) -> Option<$T> {
                checked_add(self.0, b)
            }

            pub fn checked_sub(self, b: $T) -> Option<$T> {
                checked_sub(self.0, b)
            }

            pub fn checked_mul(self, b: $T) -> Option<$T> {
                checked_mul(self.0, b)
            }

            pub fn unchecked_add(self, b: $T) -> $T {
                checked_add(self.0, b).unwrap_or_else(|| unreachable())
            }

            pub fn unchecked_sub(self, b: $T) -> $T {
                checked_sub(self.0, b).unwrap_or_else(|| unreachable())
            }

            pub fn unchecked_mul(self, b: $T) -> $T {
                checked_mul(self.0, b).unwrap_or_else(|| unreachable())
            }

            pub fn checked_div(self, b: $T) -> Option<$T> {
                checked_div(self.0, b)
            }

            pub fn checked_rem(self, b: $T) -> Option<$T> {
                checked_rem(self.0, b)
            }

            pub fn checked_div_euclid(self, b: $T) -> Option<$T> {
                checked_div_euclid(self.0, b)
            }

            pub fn checked_rem_euclid(self, b: $T) -> Option<$T> {
                checked_rem_euclid(self.0, b)
            }

            pub fn checked_neg(self) -> Option<$T> {
                checked_sub(0, self.0)
            }

            pub fn checked_shl(self, n: u32) -> Option<$T> {
                checked_shl(self.0, n)
            }

            pub fn checked_shr(self, n: u32) -> Option<$T> {
                checked_shr(self.0, n)
            }

            pub fn checked_pow(self, n: u32) -> Option<$T> {
                unless_wrapped(overflowing_pow(self.0, n))
            }

            pub fn checked_ilog(self, base: $T) -> Option<u32> {
                checked_ilog(self.0, base)
            }

            pub fn checked_ilog2(self) -> Option<u32> {
                checked_ilog(self.0, 2)
            }

            pub fn checked_ilog10(self) -> Option<u32> {
                checked_ilog(self.0, 10)
            }

            pub fn saturating_add(self, b: $T) -> $T {
                saturating_add(self.0, b)
            }

            pub fn saturating_sub(self, b: $T) -> $T {
                saturating_sub(self.0, b)
            }

            pub fn saturating_mul(self, b: $T) -> $T {
                saturating_mul(self.0, b)
            }

            pub fn saturating_div(self, b: $T) -> $T {
                saturating_div(self.0, b)
            }

            pub fn saturating_pow(self, n: u32) -> $T {
                saturating_pow(self.0, n)
            }

            pub fn wrapping_add(self, b: $T) -> $T {
                wrapping_add(self.0, b)
            }

            pub fn wrapping_sub(self, b: $T) -> $T {
                wrapping_sub(self.0, b)
            }

            pub fn wrapping_mul(self, b: $T) -> $T {
                wrapping_mul(self.0, b)
            }

            pub fn wrapping_div(self, b: $T) -> $T {
                wrapping_div(self.0, b)
            }

            pub fn wrapping_rem(self, b: $T) -> $T {
                wrapping_rem(self.0, b)
            }

            pub fn wrapping_neg(self) -> $T {
                wrapping_sub(0, self.0)
            }

            pub fn wrapping_shl(self, n: u32) -> $T {
                shl(self.0, n)
            }

            pub fn wrapping_shr(self, n: u32) -> $T {
                shr(self.0, n)
            }

            pub fn wrapping_pow(self, n: u32) -> $T {
                overflowing_pow(self.0, n).0
            }

            pub fn overflowing_add(self, b: $T) -> ($T, bool) {
                overflowing_add(self.0, b)
            }

            pub fn overflowing_sub(self, b: $T) -> ($T, bool) {
                overflowing_sub(self.0, b)
            }

            pub fn overflowing_mul(self, b: $T) -> ($T, bool) {
                overflowing_mul(self.0, b)
            }

            pub fn overflowing_div(self, b: $T) -> ($T, bool) {
                overflowing_div(self.0, b)
            }

            pub fn overflowing_rem(self, b: $T) -> ($T, bool) {
                (wrapping_rem(self.0, b), division_overflows(self.0, b))
            }

            pub fn overflowing_neg(self) -> ($T, bool) {
                overflowing_sub(0, self.0)
            }

            pub fn overflowing_shl(self, n: u32) -> ($T, bool) {
                (shl(self.0, n), n >= $bits)
            }

            pub fn overflowing_shr(self, n: u32) -> ($T, bool) {
                (shr(self.0, n), n >= $bits)
            }

            pub fn overflowing_pow(self, n: u32) -> ($T, bool) {
                overflowing_pow(self.0, n)
            }

            pub fn unbounded_shl(self, n: u32) -> $T {
                if n < $bits {
                    shl(self.0, n)
                } else {
                    0
                }
            }

            pub fn unbounded_shr(self, n: u32) -> $T {
                unbounded_shr(self.0, n)
            }

            pub fn pow(self, n: u32) -> $T {
                power(self.0, n)
            }

            pub fn div_euclid(self, b: $T) -> $T {
                div_euclid(self.0, b)
            }

            pub fn rem_euclid(self, b: $T) -> $T {
                rem_euclid(self.0, b)
            }

            pub fn abs_diff(self, b: $T) -> $Unsigned {
                abs_diff(self.0, b)
            }

            pub fn midpoint(self, b: $T) -> $T {
                midpoint(self.0, b)
            }

            pub fn ilog(self, base: $T) -> u32 {
                ilog(self.0, base)
            }

            pub fn ilog2(self) -> u32 {
                ilog2(self.0)
            }

            pub fn ilog10(self) -> u32 {
                ilog(self.0, 10)
            }
        }
    };
}

macro_rules! widths {
    ($($U:ident $S:ident $bits:literal $bytes:literal, $unsigned_max:expr, $signed_max:expr;)*) => {$(
        integer!($U, $U, $bits, $bytes, false, 0, $unsigned_max);
        integer!($S, $U, $bits, $bytes, true, -$signed_max - 1, $signed_max);

        impl Of<$U> {
            pub fn is_power_of_two(self) -> bool { self.0 != 0 && count_ones(self.0) == 1 }
            pub fn next_power_of_two(self) -> $U { next_power_of_two(self.0) }
            pub fn checked_next_power_of_two(self) -> Option<$U> { checked_next_power_of_two(self.0) }
            pub fn div_ceil(self, b: $U) -> $U { div_ceil(self.0, b) }
            pub fn next_multiple_of(self, b: $U) -> $U { next_multiple_of(self.0, b) }
            pub fn checked_next_multiple_of(self, b: $U) -> Option<$U> { checked_next_multiple_of(self.0, b) }
            pub fn is_multiple_of(self, b: $U) -> bool { is_multiple_of(self.0, b) }
            pub fn isqrt(self) -> $U { isqrt(self.0) }
            pub fn cast_signed(self) -> $S { self.0 as $S }
            pub fn checked_add_signed(self, b: $S) -> Option<$U> { unless_wrapped(overflowing_add_mixed(self.0, b)) }
            pub fn saturating_add_signed(self, b: $S) -> $U { saturating_add_mixed(self.0, b) }
            pub fn overflowing_add_signed(self, b: $S) -> ($U, bool) { overflowing_add_mixed(self.0, b) }
            pub fn wrapping_add_signed(self, b: $S) -> $U { wrapping_add(self.0, b as $U) }
        }

        impl Of<$S> {
            pub fn abs(self) -> $S { if self.0 < 0 { self.0.negated() } else { self.0 } }
            pub fn checked_abs(self) -> Option<$S> { if self.0 < 0 { checked_sub(0, self.0) } else { Some(self.0) } }
            pub fn wrapping_abs(self) -> $S { if self.0 < 0 { wrapping_sub(0, self.0) } else { self.0 } }
            pub fn overflowing_abs(self) -> ($S, bool) { (self.0.wrapping_abs(), sub_overflows(0, self.0)) }
            pub fn saturating_abs(self) -> $S { if self.0 < 0 { saturating_sub(0, self.0) } else { self.0 } }
            pub fn saturating_neg(self) -> $S { saturating_sub(0, self.0) }
            pub fn unsigned_abs(self) -> $U { abs_diff(self.0, 0) }
            pub fn signum(self) -> $S { (self.0 > 0) as $S - (self.0 < 0) as $S }
            pub fn is_positive(self) -> bool { self.0 > 0 }
            pub fn is_negative(self) -> bool { self.0 < 0 }
            pub fn isqrt(self) -> $S { check::call(self.0 >= 0); isqrt(self.0) }
            pub fn cast_unsigned(self) -> $U { self.0 as $U }
            pub fn checked_add_unsigned(self, b: $U) -> Option<$S> { unless_wrapped(overflowing_add_mixed(self.0, b)) }
            pub fn saturating_add_unsigned(self, b: $U) -> $S { saturating_add_mixed(self.0, b) }
            pub fn wrapping_add_unsigned(self, b: $U) -> $S { wrapping_add(self.0, b as $S) }
        }
    )*};
}

widths! {
    u8 i8 8 1, 0xff, 0x7f;
    u16 i16 16 2, 0xffff, 0x7fff;
    u32 i32 32 4, 0xffff_ffff, 0x7fff_ffff;
    u64 i64 64 8, 0xffff_ffff_ffff_ffff, 0x7fff_ffff_ffff_ffff;
    u128 i128 128 16, 0xffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff, 0x7fff_ffff_ffff_ffff_ffff_ffff_ffff_ffff;
}
#[cfg(pointer_16)]
widths!(usize isize 16 2, 0xffff, 0x7fff;);
#[cfg(pointer_32)]
widths!(usize isize 32 4, 0xffff_ffff, 0x7fff_ffff;);
#[cfg(not(any(pointer_16, pointer_32)))]
widths!(usize isize 64 8, 0xffff_ffff_ffff_ffff, 0x7fff_ffff_ffff_ffff;);

impl Of<bool> {
    pub fn then<T, F: FnOnce() -> T>(self, f: F) -> Option<T> {
        if self.0 {
            Some(f())
        } else {
            None
        }
    }

    pub fn then_some<T>(self, value: T) -> Option<T> {
        if self.0 {
            Some(value)
        } else {
            None
        }
    }
}
