//! Any value of a type that can grow, up to a size.

use crate::{any, assume, vec::any_vec, Arbitrary};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

pub trait BoundedArbitrary {
    fn bounded_any<const N: usize>() -> Self;
}

pub fn bounded_any<T: BoundedArbitrary, const N: usize>() -> T {
    T::bounded_any::<N>()
}

/// Makes a bounded type [`Arbitrary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BoundedAny<T, const N: usize>(T);

impl<T, const N: usize> BoundedAny<T, N> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T, const N: usize> std::ops::Deref for BoundedAny<T, N> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, const N: usize> AsRef<T> for BoundedAny<T, N> {
    fn as_ref(&self) -> &T {
        &self.0
    }
}

impl<T: BoundedArbitrary, const N: usize> Arbitrary for BoundedAny<T, N> {
    fn any() -> Self {
        BoundedAny(bounded_any::<T, N>())
    }
}

macro_rules! bounded {
    ($([$($parameters:tt)*] $bounded:ty = $value:expr;)*) => {$(
        impl<$($parameters)*> BoundedArbitrary for $bounded {
            fn bounded_any<const N: usize>() -> Self {
                $value
            }
        }
    )*};
}
bounded! {
    [T: Arbitrary] Vec<T> = any_vec::<T, N>();
    [T: Arbitrary] Box<[T]> = any_vec::<T, N>().into_boxed_slice();
    [] String = any_string(N);
    [T: BoundedArbitrary] Option<T> = if any() { Some(bounded_any::<T, N>()) } else { None };
    [T: BoundedArbitrary, E: BoundedArbitrary] Result<T, E> =
        if any() { Ok(bounded_any::<T, N>()) } else { Err(bounded_any::<E, N>()) };
    [T: Arbitrary + Ord] BTreeSet<T> = any_vec::<T, N>().into_iter().collect();
    [K: Arbitrary + Ord, V: Arbitrary] BTreeMap<K, V> = any_vec::<(K, V), N>().into_iter().collect();
    [T: Arbitrary + Hash + Eq, S: BuildHasher + Default] HashSet<T, S> = any_vec::<T, N>().into_iter().collect();
    [K: Arbitrary + Hash + Eq, V: Arbitrary, S: BuildHasher + Default] HashMap<K, V, S> =
        any_vec::<(K, V), N>().into_iter().collect();
}

fn any_string(most_bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < most_bytes && any() {
        text.push(any());
    }
    assume(text.len() <= most_bytes);
    text
}
