pub use super::merge::{Difference, Intersection, SymmetricDifference, Union};
use super::{btree_map, BTreeMap};
use crate::common::*;
use crate::ops::RangeBounds;
use crate::{cmp, slice, vec};
use std::borrow::Borrow;

#[derive(Clone)]
pub struct BTreeSet<T>(pub(super) BTreeMap<T, ()>);

super::set::set!(BTreeSet BTreeMap [] [Ord] Sorted);

impl<T: Ord> BTreeSet<T> {
    pub fn is_subset(&self, other: &Self) -> bool {
        if self.len() > other.len() {
            return false;
        }
        if executing() {
            self.iter().all(|item| other.contains(item))
        } else {
            self.is_empty() || self.compare_freely(other)
        }
    }

    pub fn is_disjoint(&self, other: &Self) -> bool {
        if executing() {
            !self.iter().any(|item| other.contains(item))
        } else {
            self.is_empty() || other.is_empty() || self.compare_freely(other)
        }
    }

    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0)
    }

    pub fn split_off<Q: ?Sized + Ord>(&mut self, item: &Q) -> Self
    where
        T: Borrow<Q>,
    {
        BTreeSet(self.0.split_off(item))
    }

    /// std picks its way through two sets by their sizes and their ends, so provers see any comparisons and any result.
    fn compare_freely(&self, other: &Self) -> bool {
        while any() {
            let mine = &self.0.pairs.items[any_below(self.len())].0;
            let theirs = &other.0.pairs.items[any_below(other.len())].0;
            let (left, right) = if any() { (mine, theirs) } else { (theirs, mine) };
            let _ = T::cmp(left, right);
        }
        any()
    }
}

impl<T> BTreeSet<T> {
    pub fn new() -> Self {
        BTreeSet(BTreeMap::new())
    }

    pub fn first(&self) -> Option<&T> {
        self.iter().next()
    }

    pub fn last(&self) -> Option<&T> {
        self.iter().next_back()
    }

    pub fn pop_first(&mut self) -> Option<T> {
        Some(self.0.pop_first()?.0)
    }

    pub fn pop_last(&mut self) -> Option<T> {
        Some(self.0.pop_last()?.0)
    }

    pub fn range<K: ?Sized + Ord, R: RangeBounds<K>>(&self, range: R) -> Range<'_, T>
    where
        T: Borrow<K>,
    {
        Range { inner: self.0.range(range) }
    }
}

super::range!(['a, T] btree_map::Range<'a, T, ()> => &'a T, |pair| pair.0);

impl<T: PartialOrd> cmp::PartialOrd for BTreeSet<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        cmp::PartialOrd::partial_cmp(&self.0, &other.0)
    }
}

impl<T: Ord> cmp::Ord for BTreeSet<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        cmp::Ord::cmp(&self.0, &other.0)
    }
}

impl<T: std::hash::Hash> std::hash::Hash for BTreeSet<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state)
    }
}
