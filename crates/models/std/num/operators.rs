//! What the operators do on primitive types.

use crate::common::*;

/// A primitive value, or a reference to one.
pub trait Operand {
    type Value: Copy;
    fn value(self) -> Self::Value;
}

macro_rules! operands {
    ($($ty:ty)*) => {$(
        impl Operand for $ty {
            type Value = $ty;
            fn value(self) -> $ty {
                self
            }
        }

        impl Operand for &$ty {
            type Value = $ty;
            fn value(self) -> $ty {
                *self
            }
        }
    )*};
}
operands!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool);

/// The operators as the source's own `+` and the like behave, failures included.
pub trait Arithmetic: Copy {
    /// What the sum of no numbers is.
    const EMPTY_SUM: Self;
    const EMPTY_PRODUCT: Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn quotient(self, other: Self) -> Self;
    fn remainder(self, other: Self) -> Self;
    fn negated(self) -> Self;
}

macro_rules! inheriting_overflow {
    ($($name:ident $overflows:ident $exact:ident $wrapping:ident;)*) => {$(
        fn $name(self, other: T) -> T {
            if !overflow_checks() {
                return $wrapping(self, other);
            }
            check::overflow(!$overflows(self, other));
            $exact(self, other)
        }
    )*};
}

impl<T: Int> Arithmetic for T {
    const EMPTY_SUM: T = T::ZERO;
    const EMPTY_PRODUCT: T = T::ONE;

    inheriting_overflow! {
        plus add_overflows add wrapping_add;
        minus sub_overflows sub wrapping_sub;
        times mul_overflows mul wrapping_mul;
    }

    fn quotient(self, other: T) -> T {
        super::check_division(self, other);
        div(self, other)
    }

    fn remainder(self, other: T) -> T {
        super::check_division(self, other);
        rem(self, other)
    }

    fn negated(self) -> T {
        T::ZERO.minus(self)
    }
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        impl Arithmetic for $ty {
            const EMPTY_SUM: $ty = -0.0;
            const EMPTY_PRODUCT: $ty = 1.0;
            fn plus(self, other: $ty) -> $ty { self + other }
            fn minus(self, other: $ty) -> $ty { self - other }
            fn times(self, other: $ty) -> $ty { self * other }
            fn quotient(self, other: $ty) -> $ty { self / other }
            fn remainder(self, other: $ty) -> $ty { self % other }
            fn negated(self) -> $ty { -self }
        }
    )*};
}
floats!(f32 f64);
