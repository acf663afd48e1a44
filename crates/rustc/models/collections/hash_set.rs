use super::HashMap;
use crate::common::*;
use crate::hash::RandomState;
use crate::{cmp, slice, vec};
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

#[derive(Clone)]
pub struct HashSet<T, S = RandomState>(HashMap<T, (), S>);

super::set::set!(HashSet HashMap [S: BuildHasher] [Eq + Hash]);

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

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more)
    }
}
