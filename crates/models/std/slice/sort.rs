//! Sorting and binary search.
//!
//! std does not say which elements it compares, so provers see any comparisons and any rearrangement.

use super::swap;
use crate::cmp;
use crate::common::*;

/// Up to this length std sorts by insertion, which never notices an inconsistent order.
const NEVER_NOTICES: usize = 20;

/// Up to this length `is_sorted` stops at the first pair that is out of order.
const UNBLOCKED: usize = 32;

/// `is_builtin` tells whether `is_less` is a total order of std's. The real sorts may panic on one that is not total.
pub(crate) fn sort<T>(items: &mut [T], is_builtin: bool, mut is_less: impl FnMut(&T, &T) -> bool) {
    let length = len(items);
    if length < 2 {
        return;
    }
    if executing() {
        for next in 1..length {
            let mut position = next;
            while position > 0 && is_less(&items[position], &items[position - 1]) {
                swap(items, position, position - 1);
                position -= 1;
            }
        }
        return;
    }
    while any() {
        let (a, b) = (any_below(length), any_below(length));
        is_less(&items[a], &items[b]);
        swap(items, any_below(length), any_below(length));
    }
    check::call(is_builtin || length <= NEVER_NOTICES || is_total(&mut is_less, None));
}

/// Instantiation makes this true if it can tell that the order is total.
fn is_total<T, F: FnMut(&T, &T) -> bool>(is_less: &mut F, no_item: Option<&T>) -> bool {
    if let Some(item) = no_item {
        is_less(item, item);
    }
    any()
}

fn select<T>(
    items: &mut [T],
    index: usize,
    is_builtin: bool,
    is_less: impl FnMut(&T, &T) -> bool,
) -> (&mut [T], &mut T, &mut [T]) {
    check::index(index < len(items));
    sort(items, is_builtin, is_less);
    let (below, rest) = split_at(items, index);
    let (nth, above) = split_at(rest, 1);
    (below, &mut nth[0], above)
}

impl<T> Of<[T]> {
    pub fn sort(&mut self)
    where
        T: cmp::Ord,
    {
        sort(&mut self.0, T::model_is_total(), T::lt)
    }

    pub fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        sort(&mut self.0, false, |a, b| compare(a, b).is_lt())
    }

    pub fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        sort(&mut self.0, false, |a, b| key(a) < key(b))
    }

    pub fn sort_unstable(&mut self)
    where
        T: cmp::Ord,
    {
        self.sort()
    }

    pub fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        self.sort_by(compare)
    }

    pub fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, key: F) {
        self.sort_by_key(key)
    }

    pub fn sort_by_cached_key<K: cmp::Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        if len(&self.0) < 2 {
            return;
        }
        let mut keyed = Vec::new();
        for item in &self.0 {
            // std breaks ties by position, so it matters which keys claim to be equal.
            keyed.put(((key(item), keyed.len()), crate::mem::ManuallyDrop { value: read(item) }));
        }
        sort(&mut keyed, K::model_is_total(), |a, b| match K::partial_cmp(&a.0 .0, &b.0 .0) {
            Some(Ordering::Equal) => a.0 .1 < b.0 .1,
            order => matches!(order, Some(Ordering::Less)),
        });
        for index in 0..len(&self.0) {
            write(&mut self.0[index], read(&keyed.items[index].1.value));
        }
    }

    pub fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: cmp::Ord,
    {
        select(&mut self.0, index, T::model_is_total(), T::lt)
    }

    pub fn select_nth_unstable_by<F>(&mut self, index: usize, mut compare: F) -> (&mut [T], &mut T, &mut [T])
    where
        F: FnMut(&T, &T) -> Ordering,
    {
        select(&mut self.0, index, false, |a, b| compare(a, b).is_lt())
    }

    pub fn select_nth_unstable_by_key<K: Ord, F>(&mut self, index: usize, mut key: F) -> (&mut [T], &mut T, &mut [T])
    where
        F: FnMut(&T) -> K,
    {
        select(&mut self.0, index, false, |a, b| key(a) < key(b))
    }

    pub fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(&'a self, mut is_in_order: F) -> bool {
        self.windows(2).all(|pair| is_in_order(&pair[0], &pair[1]))
    }

    pub fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        // In a long slice, std compares whole blocks of neighbours, even past a pair that is out of order.
        while len(&self.0) > UNBLOCKED && perhaps() {
            let index = any_below(len(&self.0) - 1);
            let _ = T::le(&self.0[index], &self.0[index + 1]);
        }
        self.windows(2).all(|pair| pair[0] <= pair[1])
    }

    pub fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item| item.cmp(wanted))
    }

    /// Among equal elements the interpreter finds the last, as std does today.
    pub fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(&'a self, mut compare: F) -> Result<usize, usize> {
        let length = len(&self.0);
        if length == 0 {
            return Err(0);
        }
        let (mut candidate, mut left) = (0, length);
        while if executing() { left > 1 } else { any() } {
            let probe = if executing() { candidate + left / 2 } else { any_below(length) };
            if !matches!(compare(&self.0[probe]), Ordering::Greater) {
                candidate = probe;
            }
            left -= left / 2;
        }
        match compare(&self.0[candidate]) {
            Ordering::Equal => Ok(candidate),
            Ordering::Less => Err(candidate + 1),
            Ordering::Greater => Err(candidate),
        }
    }

    pub fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
        &'a self,
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize> {
        self.binary_search_by(|item| key(item).cmp(wanted))
    }

    pub fn partition_point<P: FnMut(&T) -> bool>(&self, mut predicate: P) -> usize {
        let (Ok(position) | Err(position)) =
            self.binary_search_by(|item| if predicate(item) { Ordering::Less } else { Ordering::Greater });
        position
    }
}
