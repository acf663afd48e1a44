//! `NonZero` and `Wrapping`.

use super::{IntErrorKind, ParseIntError, TryFromIntError};
use crate::common::*;
use crate::{convert, fmt, ops};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NonZero<T>(T);

impl<T: Int> NonZero<T> {
    pub const MIN: Self = NonZero(if T::SIGNED { T::MIN } else { T::ONE });
    pub const MAX: Self = NonZero(T::MAX);

    pub fn new(value: T) -> Option<Self> {
        if ne(value, T::ZERO) {
            Some(NonZero(value))
        } else {
            None
        }
    }

    pub fn new_unchecked(value: T) -> Self {
        Of(NonZero::new(value)).unwrap_unchecked()
    }

    pub fn get(self) -> T {
        assume(ne(self.0, T::ZERO));
        self.0
    }

    pub fn leading_zeros(self) -> u32 {
        leading_zeros(self.get())
    }

    pub fn trailing_zeros(self) -> u32 {
        trailing_zeros(self.get())
    }

    pub fn ilog2(self) -> u32 {
        T::BITS - 1 - leading_zeros(self.get())
    }

    pub fn is_power_of_two(self) -> bool {
        count_ones(self.0) == 1
    }

    pub fn checked_add(self, other: T) -> Option<Self> {
        super::checked_add(self.get(), other).map(NonZero)
    }

    pub fn checked_mul(self, other: Self) -> Option<Self> {
        super::checked_mul(self.get(), other.get()).map(NonZero)
    }

    pub fn saturating_add(self, other: T) -> Self {
        NonZero(super::saturating_add(self.get(), other))
    }
}

impl<T: Int> convert::From<NonZero<T>> for T {
    fn from(value: NonZero<T>) -> T {
        value.get()
    }
}

impl<T: Int> convert::TryFrom<T> for NonZero<T> {
    type Error = TryFromIntError;
    fn try_from(value: T) -> Result<Self, TryFromIntError> {
        NonZero::new(value).ok_or(TryFromIntError(()))
    }
}

impl<T: Int> crate::str::FromStr for NonZero<T> {
    type Err = ParseIntError;
    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        NonZero::new(T::from_str(text)?).ok_or(ParseIntError { kind: IntErrorKind::Zero })
    }
}

impl<T: Int> ops::Div<NonZero<T>> for T {
    type Output = T;
    fn div(self, divisor: NonZero<T>) -> T {
        div(self, divisor.get())
    }
}

impl<T: Int> ops::Rem<NonZero<T>> for T {
    type Output = T;
    fn rem(self, divisor: NonZero<T>) -> T {
        rem(self, divisor.get())
    }
}

fmt::forward!([T] NonZero<T> => T, |this| &this.0, Debug Display LowerHex UpperHex);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wrapping<T>(pub T);

fmt::forward!([T] Wrapping<T> => T, |this| &this.0, Debug Display LowerHex UpperHex Binary);

macro_rules! wrapping {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident $apply:path, $rhs:ty, $(.$field:tt)?;)*) => {$(
        impl<T: Int> std::ops::$trait<$rhs> for Wrapping<T> {
            type Output = Self;

            fn $method(self, rhs: $rhs) -> Self {
                Wrapping($apply(self.0, rhs$(.$field)?))
            }
        }

        impl<T: Int> std::ops::$assign_trait<$rhs> for Wrapping<T> {
            fn $assign(&mut self, rhs: $rhs) {
                self.0 = $apply(self.0, rhs$(.$field)?);
            }
        }
    )*};
}
wrapping! {
    Add add AddAssign add_assign wrapping_add, Self, .0;
    Sub sub SubAssign sub_assign wrapping_sub, Self, .0;
    Mul mul MulAssign mul_assign wrapping_mul, Self, .0;
    Div div DivAssign div_assign super::wrapping_div, Self, .0;
    Rem rem RemAssign rem_assign super::wrapping_rem, Self, .0;
    BitAnd bitand BitAndAssign bitand_assign and, Self, .0;
    BitOr bitor BitOrAssign bitor_assign or, Self, .0;
    BitXor bitxor BitXorAssign bitxor_assign xor, Self, .0;
    Shl shl ShlAssign shl_assign shl, usize, ;
    Shr shr ShrAssign shr_assign shr, usize, ;
}

impl<T: Int> std::ops::AddAssign<T> for Wrapping<T> {
    fn add_assign(&mut self, rhs: T) {
        self.0 = wrapping_add(self.0, rhs);
    }
}

impl<T: Int> crate::iter::Sum for Wrapping<T> {
    fn sum<I: Iterator<Item = Self>>(iter: I) -> Self {
        iter.fold(Wrapping(T::ZERO), |sum, item| sum + item)
    }
}

impl<T: Int> std::ops::Neg for Wrapping<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Wrapping(wrapping_sub(T::ZERO, self.0))
    }
}

impl<T: Int> std::ops::Not for Wrapping<T> {
    type Output = Self;
    fn not(self) -> Self {
        Wrapping(not(self.0))
    }
}

pub type NonZeroU8 = NonZero<u8>;
pub type NonZeroU16 = NonZero<u16>;
pub type NonZeroU32 = NonZero<u32>;
pub type NonZeroU64 = NonZero<u64>;
pub type NonZeroU128 = NonZero<u128>;
pub type NonZeroUsize = NonZero<usize>;
pub type NonZeroI8 = NonZero<i8>;
pub type NonZeroI16 = NonZero<i16>;
pub type NonZeroI32 = NonZero<i32>;
pub type NonZeroI64 = NonZero<i64>;
pub type NonZeroI128 = NonZero<i128>;
pub type NonZeroIsize = NonZero<isize>;
