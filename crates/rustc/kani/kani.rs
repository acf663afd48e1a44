//! The part of Kani's interface that aplomb offers to proof harnesses. aplomb reads this code; it never runs natively.

pub use kani_macros::*;
use std::num::*;
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

#[doc(hidden)]
pub mod aplomb_marks;
mod bounded;

pub use aplomb_marks::cover;
pub use bounded::{bounded_any, BoundedAny, BoundedArbitrary};

pub mod contracts {
    pub use kani_macros::{ensures, modifies, proof_for_contract, requires, stub_verified};
}

/// aplomb lets each call return any value.
fn aplomb_choice<T>() -> T {
    loop {}
}

/// Drops the run from those that count. `exit` would not do, since that fails a harness.
fn discard_run() -> ! {
    // SAFETY: aplomb takes this to mean that no run gets here, and the code never runs natively.
    unsafe { std::hint::unreachable_unchecked() }
}

pub fn any<T: Arbitrary>() -> T {
    T::any()
}

pub fn any_where<T: Arbitrary, F: FnOnce(&T) -> bool>(condition: F) -> T {
    let value = T::any();
    assume(condition(&value));
    value
}

pub fn any_array<T: Arbitrary, const N: usize>() -> [T; N] {
    T::any_array()
}

pub fn block_on<T>(future: impl std::future::Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(output) = future.as_mut().poll(&mut context) {
            return output;
        }
    }
}

pub fn assume(condition: bool) {
    if !condition {
        discard_run()
    }
}

pub const fn assert(condition: bool, _message: &'static str) {
    assert!(condition);
}

#[macro_export]
macro_rules! implies {
    ($premise:expr => $conclusion:expr) => {
        !($premise) || ($conclusion)
    };
}

pub trait Arbitrary: Sized {
    fn any() -> Self;

    fn any_array<const N: usize>() -> [Self; N] {
        std::array::from_fn(|_| Self::any())
    }
}

macro_rules! scalars {
    ($($scalar:ty)*) => {$(
        impl Arbitrary for $scalar {
            fn any() -> Self {
                aplomb_choice()
            }

            fn any_array<const N: usize>() -> [Self; N] {
                aplomb_choice()
            }
        }
    )*};
}
scalars!(bool char f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! non_zero {
    ($($integer:ty)*) => {$(
        impl Arbitrary for NonZero<$integer> {
            fn any() -> Self {
                Self::new(any()).unwrap_or_else(|| discard_run())
            }
        }
    )*};
}
non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! composites {
    ($(<$($parameter:ident),*> $composite:ty = $value:expr;)*) => {$(
        impl<$($parameter: Arbitrary),*> Arbitrary for $composite {
            fn any() -> Self {
                $value
            }
        }
    )*};
}
composites! {
    <> () = ();
    <T> Option<T> = if any() { Some(any()) } else { None };
    <T, E> Result<T, E> = if any() { Ok(any()) } else { Err(any()) };
    <T> Box<T> = Box::new(any());
    <T> Range<T> = any()..any();
    <T> RangeInclusive<T> = any()..=any();
    <T> RangeFrom<T> = any()..;
    <T> RangeTo<T> = ..any();
    <T> RangeToInclusive<T> = ..=any();
    <T> Bound<T> = if any() { Bound::Included(any()) } else if any() { Bound::Excluded(any()) } else { Bound::Unbounded };
    <> std::time::Duration = Self::new(any(), any_where(|&nanos: &u32| nanos < 1_000_000_000));
}

/// The tuple of these types, and each shorter one.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        composites! { <$first $(, $rest)*> ($first, $($rest,)*) = ($first::any(), $($rest::any(),)*); }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);

impl<T: Arbitrary, const N: usize> Arbitrary for [T; N] {
    fn any() -> Self {
        T::any_array()
    }
}

impl<T: ?Sized> Arbitrary for std::marker::PhantomData<T> {
    fn any() -> Self {
        Self
    }
}

pub mod vec {
    use super::{any, any_where, Arbitrary};

    pub fn exact_vec<T: Arbitrary, const N: usize>() -> Vec<T> {
        Vec::from(any::<[T; N]>())
    }

    pub fn any_vec<T: Arbitrary, const N: usize>() -> Vec<T> {
        let mut items = exact_vec::<T, N>();
        items.truncate(any_where(|&length: &usize| length <= N));
        items
    }
}

pub mod slice {
    use std::ops::Range;

    fn any_range(length: usize) -> Range<usize> {
        super::any_where(|range: &Range<usize>| range.start <= range.end && range.end <= length)
    }

    pub fn any_slice_of_array<T, const N: usize>(array: &[T; N]) -> &[T] {
        &array[any_range(N)]
    }

    pub fn any_slice_of_array_mut<T, const N: usize>(array: &mut [T; N]) -> &mut [T] {
        &mut array[any_range(N)]
    }
}
