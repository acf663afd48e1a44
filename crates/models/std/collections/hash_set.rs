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
}
