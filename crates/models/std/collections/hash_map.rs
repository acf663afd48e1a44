//! The interpreter keeps pairs in the order of insertion. Provers see any order, and a lookup that compares with
//! any keys and may miss an equal one, as happens when `Hash` and `Eq` disagree.

use crate::common::*;
use crate::hash::RandomState;
use crate::{cmp, slice, vec};
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

pub struct HashMap<K, V, S = RandomState> {
    /// First, since std drops it first.
    hasher: S,
    pub(super) pairs: Vec<(K, V)>,
}

impl<K: Clone, V: Clone, S: Clone> Clone for HashMap<K, V, S> {
    fn clone(&self) -> Self {
        HashMap { hasher: self.hasher.clone(), pairs: self.pairs.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.pairs.clear();
        self.pairs = source.pairs.clone();
        self.hasher.clone_from(&source.hasher)
    }
}

pub enum Entry<'a, K, V> {
    Occupied(OccupiedEntry<'a, K, V>),
    Vacant(VacantEntry<'a, K, V>),
}

super::map::map!(HashMap [S: BuildHasher] [Eq + Hash] Unsorted UnsortedKeys UnsortedValues);

/// A table has under three times the slots that were asked for, and a byte beside each. The fourth time leaves room
/// for the pairs that are in memory already.
pub(crate) type Slots<Pair> = [(Pair, u8); 4];

fn check_capacity<K, V>(count: usize) {
    if executing() {
        vec::check_capacity::<(K, V, u8)>(count);
    }
    vec::check_capacity_at_most::<Slots<(K, V)>>(count)
}

impl<K, V> HashMap<K, V> {
    pub fn new() -> Self {
        HashMap::with_hasher(RandomState::new())
    }

    pub fn with_capacity(capacity: usize) -> Self {
        HashMap::with_capacity_and_hasher(capacity, RandomState::new())
    }
}

impl<K, V, S> HashMap<K, V, S> {
    pub fn with_hasher(hasher: S) -> Self {
        HashMap { pairs: Vec::new(), hasher }
    }

    pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
        check_capacity::<K, V>(capacity);
        HashMap::with_hasher(hasher)
    }

    pub fn hasher(&self) -> &S {
        &self.hasher
    }

    pub fn capacity(&self) -> usize {
        self.pairs.capacity()
    }

    /// A table that changes its size changes its order.
    fn rearrange(&mut self) {
        while !executing() && any() {
            let length = self.len();
            slice::swap(&mut self.pairs, any_below(length), any_below(length));
        }
    }

    pub fn drain(&mut self) -> Drain<K, V> {
        Drain { inner: crate::mem::take(&mut self.pairs).into_iter() }
    }
}

impl<K: Eq + Hash, V, S: BuildHasher> HashMap<K, V, S> {
    pub fn reserve(&mut self, more: usize) {
        check_capacity::<K, V>(more);
        self.resize()
    }

    pub fn shrink_to_fit(&mut self) {
        self.resize()
    }

    pub fn shrink_to(&mut self, _: usize) {
        self.resize()
    }

    pub fn try_reserve(&mut self, more: usize) -> Result<(), super::TryReserveError> {
        self.pairs.try_reserve(more)?;
        self.resize();
        Ok(())
    }

    fn resize(&mut self) {
        while perhaps() {
            self.hasher.hash_one(&self.pairs.items[any_below(self.len())].0);
        }
        self.rearrange()
    }

    fn locate<Q: ?Sized + Eq + Hash>(&self, key: &Q) -> Result<usize, usize>
    where
        K: Borrow<Q>,
    {
        self.search(key, false)
    }

    fn locate_entry(&self, key: &K) -> Result<usize, usize> {
        self.search(key, true)
    }

    /// Which of the two keys is on the left of `==` is left open. Today it is the stored one only for `entry`.
    fn search<Q: ?Sized + Eq + Hash>(&self, key: &Q, is_stored_first: bool) -> Result<usize, usize>
    where
        K: Borrow<Q>,
    {
        let matches = |stored: &K| {
            let is_stored_first = if executing() { is_stored_first } else { any() };
            let (left, right) = if is_stored_first { (stored.borrow(), key) } else { (key, stored.borrow()) };
            Q::eq(left, right)
        };
        let pairs = &*self.pairs.items;
        if executing() {
            self.hasher.hash_one(key);
            return pairs.iter().position(|pair| matches(&pair.0)).ok_or(len(pairs));
        }
        // A lookup in an empty table hashes nothing, and growing one hashes every key again.
        if any() {
            self.hasher.hash_one(key);
        }
        while any() {
            let index = any_below(len(pairs));
            if any() {
                self.hasher.hash_one(&pairs[index].0);
            } else if matches(&pairs[index].0) {
                return Ok(index);
            }
        }
        Err(smaller(any(), len(pairs)))
    }
}

impl<K, V, S: Default> Default for HashMap<K, V, S> {
    fn default() -> Self {
        HashMap::with_hasher(S::default())
    }
}

impl<K: Eq + Hash, V, S: BuildHasher> Extend<(K, V)> for HashMap<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        let pairs = pairs.into_iter();
        if !pairs.model_extent().fits_memory::<I::IntoIter, Slots<(K, V)>>() {
            self.reserve(pairs.size_hint().0);
        }
        pairs.for_each(|(key, value)| drop(self.insert(key, value)))
    }
}

impl<K: Eq + Hash, V, S: BuildHasher + Default> FromIterator<(K, V)> for HashMap<K, V, S> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut map = Self::default();
        map.extend(pairs);
        map
    }
}

impl<K: Eq + Hash, V: PartialEq, S: BuildHasher> cmp::PartialEq for HashMap<K, V, S> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self.iter().all(|(key, value)| other.get(key).is_some_and(|theirs| *value == *theirs))
    }
}

impl<K: Eq + Hash, V: Eq, S: BuildHasher> cmp::Eq for HashMap<K, V, S> {}

super::iterators!(Drain[K, V] vec::IntoIter<(K, V)> => (K, V), |pair| pair;);
