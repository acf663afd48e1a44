//! Equality and lexicographic order of sequences.

use crate::cmp;
use crate::common::*;

pub(crate) fn equal<T: PartialEq<U>, U>(a: &[T], b: &[U]) -> bool {
    if len(a) != len(b) {
        return false;
    }
    let mut index = 0;
    while index < len(a) {
        if a[index] != b[index] {
            return false;
        }
        index += 1;
    }
    true
}

/// Implements `PartialEq` between two types that both coerce to slices.
macro_rules! equal_as_slices {
    ($([$($params:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<$($params)*> crate::cmp::PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                crate::slice::equal::<T, U>(self, other)
            }
        }
    )*};
}
pub(crate) use equal_as_slices;

equal_as_slices! {
    [T: PartialEq<U>, U] [T], [U];
    [T: PartialEq<U>, U] [T], Vec<U>;
    [T: PartialEq<U>, U] &[T], Vec<U>;
    [T: PartialEq<U>, U] &mut [T], Vec<U>;
    [T: PartialEq<U>, U] Vec<T>, Vec<U>;
    [T: PartialEq<U>, U] Vec<T>, [U];
    [T: PartialEq<U>, U] Vec<T>, &[U];
    [T: PartialEq<U>, U] Vec<T>, &mut [U];
    [T: PartialEq<U>, U, const N: usize] Vec<T>, [U; N];
    [T: PartialEq<U>, U, const N: usize] [T; N], [U; N];
    [T: PartialEq<U>, U, const N: usize] [T; N], [U];
    [T: PartialEq<U>, U, const N: usize] [T; N], &[U];
    [T: PartialEq<U>, U, const N: usize] [T; N], &mut [U];
    [T: PartialEq<U>, U, const N: usize] [T], [U; N];
    [T: PartialEq<U>, U, const N: usize] &[T], [U; N];
    [T: PartialEq<U>, U, const N: usize] &mut [T], [U; N];
}

impl<T: PartialEq<U>, U, const N: usize> cmp::PartialEq<&[U; N]> for Vec<T> {
    fn eq(&self, other: &&[U; N]) -> bool {
        equal(&self.items, *other)
    }
}

/// Instantiation takes this for a total order if `order` is one, which must capture nothing.
fn compare<T>(a: &[T], b: &[T], order: impl Fn(&T, &T) -> Option<Ordering>) -> Option<Ordering> {
    let mut index = 0;
    while index < len(a) && index < len(b) {
        match order(&a[index], &b[index]) {
            Some(Ordering::Equal) => index += 1,
            decided => return decided,
        }
    }
    Some(len(a).cmp(&len(b)))
}

macro_rules! sequences {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        impl<T: Eq, $($params)*> cmp::Eq for $ty {}

        impl<T: PartialOrd, $($params)*> cmp::PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                compare(self, other, T::partial_cmp)
            }
        }

        impl<T: Ord + cmp::Ord, $($params)*> cmp::Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                Of(compare(self, other, |a, b| Some(Ord::cmp(a, b)))).unwrap_unchecked()
            }

            fn model_is_total() -> bool {
                T::model_is_total()
            }
        }
    )*};
}
sequences! {
    [] [T];
    [] Vec<T>;
    [const N: usize] [T; N];
}
