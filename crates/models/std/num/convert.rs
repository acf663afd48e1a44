//! `From` and `TryFrom` among the primitive types.

use crate::common::*;
use crate::convert::{From, TryFrom};

fixed_error!(TryFromIntError, "out of range integral type conversion attempted");

/// `Self` may lose something in becoming a `T`, on some target.
trait Narrows<T>: Int {}

macro_rules! convertible {
    ($($from:ty => $($wider:ty)*; $($other:ty)*;)*) => {$(
        $(impl From<$from> for $wider {
            fn from(value: $from) -> $wider {
                cast(value)
            }
        })*
        $(impl Narrows<$other> for $from {})*
    )*};
}
convertible! {
    bool => u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize; ;
    char => u32 u64 u128; ;
    f32 => f64; ;
    u8 => u16 u32 u64 u128 usize i16 i32 i64 i128 isize f32 f64 char; i8;
    u16 => u32 u64 u128 usize i32 i64 i128 f32 f64; u8 i8 i16 isize;
    u32 => u64 u128 i64 i128 f64; u8 u16 usize i8 i16 i32 isize;
    u64 => u128 i128; u8 u16 u32 usize i8 i16 i32 i64 isize;
    u128 => ; u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize;
    usize => ; u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 isize;
    i8 => i16 i32 i64 i128 isize f32 f64; u8 u16 u32 u64 u128 usize;
    i16 => i32 i64 i128 isize f32 f64; u8 u16 u32 u64 u128 usize i8;
    i32 => i64 i128 f64; u8 u16 u32 u64 u128 usize i8 i16 isize;
    i64 => i128; u8 u16 u32 u64 u128 usize i8 i16 i32 isize;
    i128 => ; u8 u16 u32 u64 u128 usize i8 i16 i32 i64 isize;
    isize => ; u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128;
}

impl<T: Narrows<U>, U: Int> TryFrom<T> for U {
    type Error = TryFromIntError;

    fn try_from(value: T) -> Result<U, TryFromIntError> {
        // Each bound of `U` is tested only where it is also a value of `T`.
        if T::SIGNED && (!U::SIGNED || U::BITS < T::BITS) && lt(value, cast(U::MIN)) {
            return Err(TryFromIntError(()));
        }
        let has_less_room = U::BITS - (U::SIGNED as u32) < T::BITS - (T::SIGNED as u32);
        if has_less_room && gt(value, cast(U::MAX)) {
            Err(TryFromIntError(()))
        } else {
            Ok(cast(value))
        }
    }
}

crate::convert::conversions!([] std::convert::Infallible => TryFromIntError, |never| match never {};);
