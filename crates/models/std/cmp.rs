use crate::common::{check, eq, ge, gt, le, lt, ne, perhaps, Of};
use std::cmp as real;
use std::cmp::Ordering::{Equal, Greater, Less};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(i8)]
pub enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}

impl Of<real::Ordering> {
    pub fn is_eq(self) -> bool {
        matches!(self.0, Equal)
    }

    pub fn is_ne(self) -> bool {
        !matches!(self.0, Equal)
    }

    pub fn is_lt(self) -> bool {
        matches!(self.0, Less)
    }

    pub fn is_gt(self) -> bool {
        matches!(self.0, Greater)
    }

    pub fn is_le(self) -> bool {
        !matches!(self.0, Greater)
    }

    pub fn is_ge(self) -> bool {
        !matches!(self.0, Less)
    }

    pub fn reverse(self) -> real::Ordering {
        match self.0 {
            Less => Greater,
            Equal => Equal,
            Greater => Less,
        }
    }

    pub fn then(self, other: real::Ordering) -> real::Ordering {
        if let Equal = self.0 {
            other
        } else {
            self.0
        }
    }

    pub fn then_with<F: FnOnce() -> real::Ordering>(self, f: F) -> real::Ordering {
        if let Equal = self.0 {
            f()
        } else {
            self.0
        }
    }
}

pub trait PartialEq<Rhs: ?Sized = Self> {
    fn eq(&self, other: &Rhs) -> bool;
    fn ne(&self, other: &Rhs) -> bool {
        !self.eq(other)
    }
}

pub trait Eq: PartialEq {}

pub trait PartialOrd<Rhs: ?Sized = Self>: PartialEq<Rhs> {
    fn partial_cmp(&self, other: &Rhs) -> Option<real::Ordering>;
    fn lt(&self, other: &Rhs) -> bool {
        matches!(self.partial_cmp(other), Some(Less))
    }

    fn le(&self, other: &Rhs) -> bool {
        matches!(self.partial_cmp(other), Some(Less | Equal))
    }

    fn gt(&self, other: &Rhs) -> bool {
        matches!(self.partial_cmp(other), Some(Greater))
    }

    fn ge(&self, other: &Rhs) -> bool {
        matches!(self.partial_cmp(other), Some(Greater | Equal))
    }
}

pub trait Ord: Eq + PartialOrd {
    fn cmp(&self, other: &Self) -> real::Ordering;

    fn max(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if is_above(&self, &other) {
            self
        } else {
            other
        }
    }

    fn min(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if is_above(&self, &other) {
            other
        } else {
            self
        }
    }

    fn clamp(self, min: Self, max: Self) -> Self
    where
        Self: Sized,
    {
        check::call(min.le(&max));
        if self.lt(&min) {
            min
        } else if self.gt(&max) {
            max
        } else {
            self
        }
    }

    /// Not in std: whether the order is known to be total. Sorting may panic on one that is not.
    fn model_is_total() -> bool {
        false
    }
}

// Releases of std differ in what `min` and `max` call, and in the order of the arguments.
fn is_above<T: Ord>(a: &T, b: &T) -> bool {
    if !T::model_is_total() && perhaps() {
        matches!(a.cmp(b), Greater)
    } else {
        b.lt(a)
    }
}

pub(crate) fn is_above_by<T>(a: &T, b: &T, compare: impl FnOnce(&T, &T) -> real::Ordering) -> bool {
    if perhaps() {
        matches!(compare(b, a), Less)
    } else {
        matches!(compare(a, b), Greater)
    }
}

fn is_above_by_key<T, K: real::Ord>(a: &T, b: &T, mut key: impl FnMut(&T) -> K) -> bool {
    if perhaps() {
        matches!(key(a).cmp(&key(b)), Greater)
    } else {
        key(b) < key(a)
    }
}

pub fn min<T: real::Ord>(a: T, b: T) -> T {
    a.min(b)
}

pub fn max<T: real::Ord>(a: T, b: T) -> T {
    a.max(b)
}

pub fn min_by<T, F: FnOnce(&T, &T) -> real::Ordering>(a: T, b: T, compare: F) -> T {
    if is_above_by(&a, &b, compare) {
        b
    } else {
        a
    }
}

pub fn max_by<T, F: FnOnce(&T, &T) -> real::Ordering>(a: T, b: T, compare: F) -> T {
    if is_above_by(&a, &b, compare) {
        a
    } else {
        b
    }
}

pub fn min_by_key<T, F: FnMut(&T) -> K, K: real::Ord>(a: T, b: T, key: F) -> T {
    if is_above_by_key(&a, &b, key) {
        b
    } else {
        a
    }
}

pub fn max_by_key<T, F: FnMut(&T) -> K, K: real::Ord>(a: T, b: T, key: F) -> T {
    if is_above_by_key(&a, &b, key) {
        a
    } else {
        b
    }
}

#[derive(Copy, Debug, Default, Hash)]
pub struct Reverse<T>(pub T);

impl<T: Clone> Clone for Reverse<T> {
    fn clone(&self) -> Self {
        Reverse(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0)
    }
}

impl<T: real::PartialEq> PartialEq for Reverse<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: real::Eq> Eq for Reverse<T> {}

impl<T: real::PartialOrd> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<real::Ordering> {
        real::PartialOrd::partial_cmp(&other.0, &self.0)
    }

    fn lt(&self, other: &Self) -> bool {
        other.0 < self.0
    }

    fn le(&self, other: &Self) -> bool {
        other.0 <= self.0
    }

    fn gt(&self, other: &Self) -> bool {
        other.0 > self.0
    }

    fn ge(&self, other: &Self) -> bool {
        other.0 >= self.0
    }
}

impl<T: real::Ord + Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> real::Ordering {
        real::Ord::cmp(&other.0, &self.0)
    }

    fn model_is_total() -> bool {
        T::model_is_total()
    }
}

/// The types that the comparison intrinsics take.
trait Scalar: Copy {}

/// The scalars other than floats.
trait Discrete: Scalar {}

macro_rules! scalars {
    ($($ty:ty)*) => {$(
        impl Scalar for $ty {}
        impl Discrete for $ty {}
    )*};
}
scalars!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool char);
impl Scalar for f32 {}
impl Scalar for f64 {}

impl<T: Scalar> PartialEq for Of<T> {
    fn eq(&self, other: &Self) -> bool {
        eq(self.0, other.0)
    }

    fn ne(&self, other: &Self) -> bool {
        ne(self.0, other.0)
    }
}

impl<T: Discrete> Eq for Of<T> {}

impl<T: Scalar> PartialOrd for Of<T> {
    fn partial_cmp(&self, other: &Self) -> Option<real::Ordering> {
        if lt(self.0, other.0) {
            Some(Less)
        } else if gt(self.0, other.0) {
            Some(Greater)
        } else if eq(self.0, other.0) {
            Some(Equal)
        } else {
            None
        }
    }

    fn lt(&self, other: &Self) -> bool {
        lt(self.0, other.0)
    }

    fn le(&self, other: &Self) -> bool {
        le(self.0, other.0)
    }

    fn gt(&self, other: &Self) -> bool {
        gt(self.0, other.0)
    }

    fn ge(&self, other: &Self) -> bool {
        ge(self.0, other.0)
    }
}

impl<T: Discrete> Ord for Of<T> {
    fn cmp(&self, other: &Self) -> real::Ordering {
        if lt(self.0, other.0) {
            Less
        } else if gt(self.0, other.0) {
            Greater
        } else {
            Equal
        }
    }

    fn max(self, other: Self) -> Self {
        if lt(other.0, self.0) {
            self
        } else {
            other
        }
    }

    fn min(self, other: Self) -> Self {
        if lt(other.0, self.0) {
            other
        } else {
            self
        }
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        check::call(le(min.0, max.0));
        if lt(self.0, min.0) {
            min
        } else if gt(self.0, max.0) {
            max
        } else {
            self
        }
    }

    fn model_is_total() -> bool {
        true
    }
}

macro_rules! references {
    ($($left:ty, $right:ty;)*) => {$(
        impl<A: ?Sized + real::PartialEq<B>, B: ?Sized> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool { A::eq(*self, *other) }
            fn ne(&self, other: &$right) -> bool { A::ne(*self, *other) }
        }

        impl<A: ?Sized + real::PartialOrd<B>, B: ?Sized> PartialOrd<$right> for $left {
            fn partial_cmp(&self, other: &$right) -> Option<real::Ordering> { A::partial_cmp(*self, *other) }
            fn lt(&self, other: &$right) -> bool { A::lt(*self, *other) }
            fn le(&self, other: &$right) -> bool { A::le(*self, *other) }
            fn gt(&self, other: &$right) -> bool { A::gt(*self, *other) }
            fn ge(&self, other: &$right) -> bool { A::ge(*self, *other) }
        }
    )*};
}
references! {
    &A, &B;
    &A, &mut B;
    &mut A, &B;
    &mut A, &mut B;
}

impl<T: ?Sized + real::Eq> Eq for &T {}
impl<T: ?Sized + real::Eq> Eq for &mut T {}

impl<T: ?Sized + real::Ord + Ord> Ord for &T {
    fn cmp(&self, other: &Self) -> real::Ordering {
        real::Ord::cmp(*self, *other)
    }

    fn model_is_total() -> bool {
        T::model_is_total()
    }
}

impl<T: ?Sized + real::Ord> Ord for &mut T {
    fn cmp(&self, other: &Self) -> real::Ordering {
        T::cmp(*self, *other)
    }
}

impl PartialEq for () {
    fn eq(&self, _: &()) -> bool {
        true
    }
}

impl Eq for () {}

impl PartialOrd for () {
    fn partial_cmp(&self, _: &()) -> Option<real::Ordering> {
        Some(Equal)
    }
}

impl Ord for () {
    fn cmp(&self, _: &()) -> real::Ordering {
        Equal
    }
}
