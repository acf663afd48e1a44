//! An operator on a type parameter is a check only if a type of std meets the bounds and can panic there.

use std::ops::{BitAnd, Div, Mul};

pub fn ratio<T: Div>(above: T, below: T) -> T::Output {
    above / below //~ refuted divide, refuted overflow
}

pub fn common<T: BitAnd>(left: T, right: T) -> T::Output {
    left & right
}

pub trait Real: Div<Output = Self> + Sized {}
impl Real for f32 {}
impl Real for f64 {}

pub fn real_ratio<T: Real>(above: T, below: T) -> T {
    above / below
}

pub trait Whole: Mul<Output = Self> + Sized {}
impl Whole for f32 {}
impl Whole for u8 {}

pub fn product<T: Whole>(left: T, right: T) -> T {
    left * right //~ refuted overflow
}

/// Each impl makes the next candidate larger, and the search for them must still end.
pub trait Step<T> {}
impl<A, B, S: Step<A>> Step<(A, B)> for (S, Box<dyn Step<B>>) {}
impl<T> Step<T> for Box<dyn Step<T>> {}

pub fn discard<T>(_: impl Step<T>, _: Box<dyn Step<T>>) {}
