//! Pairs are kept sorted, and found by `binary_search_by`.

use crate::common::*;
use crate::ops::{Bound, RangeBounds};
use crate::{cmp, slice, vec};
use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

#[derive(Clone)]
pub struct BTreeMap<K, V> {
    pub(super) pairs: Vec<(K, V)>,
}

pub enum Entry<'a, K, V> {
    Vacant(VacantEntry<'a, K, V>),
    Occupied(OccupiedEntry<'a, K, V>),
}

super::map::map!(BTreeMap [] [Ord] Sorted Sorted Values);

impl<K, V> BTreeMap<K, V> {
    pub fn new() -> Self {
        BTreeMap { pairs: Vec::new() }
    }

    pub fn first_key_value(&self) -> Option<(&K, &V)> {
        self.iter().next()
    }

    pub fn last_key_value(&self) -> Option<(&K, &V)> {
        self.iter().next_back()
    }

    pub fn pop_first(&mut self) -> Option<(K, V)> {
        if self.is_empty() {
            None
        } else {
            Some(seq_remove(&mut self.pairs.items, 0))
        }
    }

    pub fn pop_last(&mut self) -> Option<(K, V)> {
        self.pairs.pop()
    }

    pub fn first_entry(&mut self) -> Option<OccupiedEntry<'_, K, V>> {
        self.pairs.first()?;
        Some(OccupiedEntry { pairs: &mut self.pairs.items, index: 0 })
    }

    pub fn last_entry(&mut self) -> Option<OccupiedEntry<'_, K, V>> {
        Some(OccupiedEntry { index: self.len().checked_sub(1)?, pairs: &mut self.pairs.items })
    }

    pub fn append(&mut self, other: &mut Self)
    where
        K: Ord,
    {
        let added = crate::mem::take(&mut other.pairs);
        if executing() {
            return self.extend(added);
        }
        // std merges the two, and releases differ in how. Provers see any comparisons, drops and order.
        seq_append(&mut self.pairs.items, added.items);
        while any() {
            let (a, b) = (any_below(self.len()), any_below(self.len()));
            let (left, right) = (&self.pairs.items[a].0, &self.pairs.items[b].0);
            if K::cmp(left, right).is_eq() && a != b {
                let (_, value) = seq_remove(&mut self.pairs.items, b);
                let kept = any_below(self.len());
                self.pairs.items[kept].1 = value;
            } else {
                slice::swap(&mut self.pairs, a, b);
            }
        }
    }

    fn rearrange(&mut self) {}

    fn locate<Q: ?Sized + Ord>(&self, key: &Q) -> Result<usize, usize>
    where
        K: Borrow<Q>,
    {
        self.pairs.binary_search_by(|pair| key.cmp(pair.0.borrow()).reverse())
    }

    fn locate_entry(&self, key: &K) -> Result<usize, usize>
    where
        K: Ord,
    {
        self.locate(key)
    }

    /// How many keys are below `key`, and with `inclusive` equal to it too.
    fn rank<Q: ?Sized + Ord>(&self, key: &Q, inclusive: bool) -> usize
    where
        K: Borrow<Q>,
    {
        self.locate(key).map_or_else(|index| index, |index| index + inclusive as usize)
    }

    pub fn split_off<Q: ?Sized + Ord>(&mut self, key: &Q) -> Self
    where
        K: Borrow<Q>,
    {
        let start = self.rank(key, false);
        BTreeMap { pairs: Vec { items: seq_split_off(&mut self.pairs.items, start) } }
    }

    pub fn range<T: ?Sized + Ord, R: RangeBounds<T>>(&self, range: R) -> Range<'_, K, V>
    where
        K: Borrow<T>,
    {
        let (start, end) = (range.start_bound(), range.end_bound());
        // std looks at the bounds once the map has had a pair, which the interpreter takes as having one now.
        if !self.is_empty() || perhaps() {
            match (start, end) {
                (Bound::Excluded(start), Bound::Excluded(end)) if start == end => check::range(false),
                (Bound::Included(start) | Bound::Excluded(start), Bound::Included(end) | Bound::Excluded(end)) => {
                    check::range(!T::gt(start, end))
                }
                _ => {}
            }
        }
        let position = |bound, is_end| match bound {
            Bound::Included(key) => self.rank::<T>(key, is_end),
            Bound::Excluded(key) => self.rank::<T>(key, !is_end),
            Bound::Unbounded if is_end => self.len(),
            Bound::Unbounded => 0,
        };
        let (front, back) = (position(start, false), position(end, true));
        Range { inner: slice::Iter { items: &self.pairs, front: smaller(front, back), back } }
    }
}

impl<K, V> Default for BTreeMap<K, V> {
    fn default() -> Self {
        BTreeMap::new()
    }
}

impl<K: Ord, V> Extend<(K, V)> for BTreeMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(key, value)| drop(self.insert(key, value)))
    }
}

/// std gathers the pairs in a vector and sorts it, either of which may panic. Of equal keys the last stays.
impl<K: Ord + cmp::Ord, V> FromIterator<(K, V)> for BTreeMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs = Vec::from_iter(pairs);
        slice::sort(&mut pairs, K::model_is_total(), |a, b| {
            // A set is sorted with `<`.
            if perhaps() {
                PartialOrd::lt(&a.0, &b.0)
            } else {
                Ord::cmp(&a.0, &b.0).is_lt()
            }
        });
        pairs.dedup_by(|later, earlier| {
            let same = if perhaps() { earlier.0 == later.0 } else { !PartialEq::ne(&earlier.0, &later.0) };
            if same {
                crate::mem::swap(earlier, later);
            }
            same
        });
        BTreeMap { pairs }
    }
}

impl<K: PartialEq, V: PartialEq> cmp::PartialEq for BTreeMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.pairs.iter().zip(other.pairs.iter()).all(|(mine, theirs)| mine == theirs)
    }
}

impl<K: Eq, V: Eq> cmp::Eq for BTreeMap<K, V> {}

super::range!(['a, K, V] slice::Iter<'a, (K, V)> => (&'a K, &'a V), |pair| (&pair.0, &pair.1));

impl<K: PartialOrd, V: PartialOrd> cmp::PartialOrd for BTreeMap<K, V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(self.pairs.as_slice(), other.pairs.as_slice())
    }
}

impl<K: Ord, V: Ord> cmp::Ord for BTreeMap<K, V> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.pairs.as_slice().cmp(other.pairs.as_slice())
    }
}

impl<K: Hash, V: Hash> Hash for BTreeMap<K, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pairs.as_slice().hash(state)
    }
}
