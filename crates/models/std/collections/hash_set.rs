use super::HashMap;
use crate::common::*;
use crate::hash::RandomState;
use crate::{cmp, slice, vec};
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

pub struct HashSet<T, S = RandomState>(HashMap<T, (), S>);

impl<T: Clone, S: Clone> Clone for HashSet<T, S> {
    fn clone(&self) -> Self {
        HashSet(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0)
    }
}

super::set::set!(HashSet HashMap [S: BuildHasher] [Eq + Hash] Unsorted);

impl<T: Eq + Hash, S: BuildHasher> HashSet<T, S> {
    pub fn is_subset(&self, other: &Self) -> bool {
        self.len() <= other.len() && self.iter().all(|item| other.contains(item))
    }

    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.intersection(other).next().is_none()
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more)
    }

    pub fn try_reserve(&mut self, more: usize) -> Result<(), super::TryReserveError> {
        self.0.try_reserve(more)
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit()
    }

    pub fn union<'a>(&'a self, other: &'a Self) -> Union<'a, T, S> {
        let (large, small) = if self.len() >= other.len() { (self, other) } else { (other, self) };
        Union(large.iter().chain(small.difference(large)))
    }

    pub fn symmetric_difference<'a>(&'a self, other: &'a Self) -> SymmetricDifference<'a, T, S> {
        SymmetricDifference(self.difference(other).chain(other.difference(self)))
    }
}

impl<T> HashSet<T> {
    pub fn new() -> Self {
        HashSet(HashMap::new())
    }

    pub fn with_capacity(capacity: usize) -> Self {
        HashSet(HashMap::with_capacity(capacity))
    }
}

/// Declares an iterator over the elements of one set that are, or are not, in another.
macro_rules! sieves {
    ($($name:ident $is_in_other:literal)*) => {$(
        pub struct $name<'a, T, S> {
            items: Iter<'a, T>,
            other: &'a HashSet<T, S>,
        }

        impl<'a, T: Eq + Hash, S: BuildHasher> Iterator for $name<'a, T, S> {
            type Item = &'a T;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<&'a T> {
                self.items.find(|item| self.other.contains(*item) == $is_in_other)
            }

            fn size_hint(&self) -> SizeHint {
                (0, Some(self.items.len()))
            }

            fn model_extent(&self) -> Extent {
                Extent::Stored
            }
        }
    )*};
}
sieves!(Intersection true Difference false);

impl<T, S> HashSet<T, S> {
    pub fn difference<'a>(&'a self, other: &'a Self) -> Difference<'a, T, S> {
        Difference { items: self.iter(), other }
    }

    pub fn intersection<'a>(&'a self, other: &'a Self) -> Intersection<'a, T, S> {
        let (small, other) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        Intersection { items: small.iter(), other }
    }

    pub fn with_hasher(hasher: S) -> Self {
        HashSet(HashMap::with_hasher(hasher))
    }

    pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
        HashSet(HashMap::with_capacity_and_hasher(capacity, hasher))
    }

    pub fn hasher(&self) -> &S {
        self.0.hasher()
    }

    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    pub fn drain(&mut self) -> Drain<T> {
        Drain { inner: crate::mem::take(&mut self.0.pairs).into_iter() }
    }
}

super::iterators!(Drain[T] vec::IntoIter<(T, ())> => T, |pair| pair.0;);

/// Declares an iterator over some elements of one set, and then over those that only the other has.
macro_rules! chains {
    ($($name:ident $first:ty;)*) => {$(
        pub struct $name<'a, T, S>(crate::iter::Chain<$first, Difference<'a, T, S>>);

        impl<'a, T: Eq + Hash, S: BuildHasher> Iterator for $name<'a, T, S> {
            type Item = &'a T;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<&'a T> {
                self.0.next()
            }

            fn size_hint(&self) -> SizeHint {
                self.0.size_hint()
            }

            fn model_extent(&self) -> Extent {
                self.0.model_extent()
            }
        }
    )*};
}
chains! {
    Union Iter<'a, T>;
    SymmetricDifference Difference<'a, T, S>;
}

macro_rules! operators {
    ($($trait:ident $operator:ident $method:ident;)*) => {$(
        impl<T: Eq + Hash + Clone, S: BuildHasher + Default> std::ops::$trait<&HashSet<T, S>> for &HashSet<T, S> {
            type Output = HashSet<T, S>;

            fn $operator(self, other: &HashSet<T, S>) -> HashSet<T, S> {
                self.$method(other).cloned::<T>().collect()
            }
        }
    )*};
}
operators! {
    BitOr bitor union;
    BitAnd bitand intersection;
    Sub sub difference;
    BitXor bitxor symmetric_difference;
}
