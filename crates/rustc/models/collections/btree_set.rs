use super::{btree_map, BTreeMap};
use crate::common::*;
use crate::ops::RangeBounds;
use crate::{cmp, slice, vec};
use std::borrow::Borrow;

#[derive(Clone)]
pub struct BTreeSet<T>(BTreeMap<T, ()>);

super::set::set!(BTreeSet BTreeMap [] [Ord]);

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

super::iterators!(Range['a, T] btree_map::Range<'a, T, ()> => &'a T, |pair| pair.0;);
