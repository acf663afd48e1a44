//! Lattices made from other lattices, or from plain values. A pair of lattices is their product.

use super::{Bounded, Lattice};
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::rc::Rc;

/// No value, one known value, or any value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flat<T> {
    Bottom,
    Exactly(T),
    Top,
}

impl<T: Clone + Eq> Lattice for Flat<T> {
    fn bottom() -> Self {
        Flat::Bottom
    }

    fn leq(&self, other: &Self) -> bool {
        *self == Flat::Bottom || *other == Flat::Top || self == other
    }

    fn join(&self, other: &Self) -> Self {
        match (self.leq(other), other.leq(self)) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Flat::Top,
        }
    }

    fn meet(&self, other: &Self) -> Self {
        match (self.leq(other), other.leq(self)) {
            (true, _) => self.clone(),
            (_, true) => other.clone(),
            _ => Flat::Bottom,
        }
    }
}

impl<T: Clone + Eq> Bounded for Flat<T> {
    fn top() -> Self {
        Flat::Top
    }
}

impl<A: Lattice, B: Lattice> Lattice for (A, B) {
    fn bottom() -> Self {
        (A::bottom(), B::bottom())
    }

    fn leq(&self, other: &Self) -> bool {
        self.0.leq(&other.0) && self.1.leq(&other.1)
    }

    fn join(&self, other: &Self) -> Self {
        (self.0.join(&other.0), self.1.join(&other.1))
    }

    fn meet(&self, other: &Self) -> Self {
        (self.0.meet(&other.0), self.1.meet(&other.1))
    }

    fn widen(&self, next: &Self) -> Self {
        (self.0.widen(&next.0), self.1.widen(&next.1))
    }

    fn narrow(&self, next: &Self) -> Self {
        (self.0.narrow(&next.0), self.1.narrow(&next.1))
    }
}

impl<A: Bounded, B: Bounded> Bounded for (A, B) {
    fn top() -> Self {
        (A::top(), B::top())
    }
}

/// Subsets of a finite set, ordered by inclusion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Set<T>(pub BTreeSet<T>);

impl<T: Clone + Ord> Lattice for Set<T> {
    fn bottom() -> Self {
        Set(BTreeSet::new())
    }

    fn leq(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    fn join(&self, other: &Self) -> Self {
        Set(&self.0 | &other.0)
    }

    fn meet(&self, other: &Self) -> Self {
        Set(&self.0 & &other.0)
    }
}

/// Sorted by key.
type Entries<K, V> = Rc<Vec<(K, Rc<V>)>>;

/// A conjunction of facts, one for each key, ordered key by key. A missing key stands for top, and a bottom value
/// makes the whole map bottom. Copies share their entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map<K, V>(Option<Entries<K, V>>);

impl<K: Copy + Ord, V: Bounded> Map<K, V> {
    /// Empty for bottom.
    fn entries(&self) -> &[(K, Rc<V>)] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> + ExactSizeIterator {
        self.entries().iter().map(|(key, value)| (*key, &**value))
    }

    pub fn get(&self, key: K) -> Option<&V> {
        let entries = self.entries();
        entries.binary_search_by_key(&key, |entry| entry.0).ok().map(|position| &*entries[position].1)
    }

    /// Bottom stays bottom.
    pub fn set(&mut self, key: K, value: V) {
        if value.is_bottom() {
            self.0 = None;
        }
        let Some(entries) = &mut self.0 else { return };
        match (entries.binary_search_by_key(&key, |entry| entry.0), value.is_top()) {
            (Ok(position), false) => Rc::make_mut(entries)[position].1 = Rc::new(value),
            (Ok(position), true) => _ = Rc::make_mut(entries).remove(position),
            (Err(position), false) => Rc::make_mut(entries).insert(position, (key, Rc::new(value))),
            (Err(_), true) => {}
        }
    }

    pub fn retain(&mut self, keep: impl Fn(K) -> bool) {
        if let Some(entries) = &mut self.0
            && !entries.iter().all(|entry| keep(entry.0))
        {
            Rc::make_mut(entries).retain(|entry| keep(entry.0));
        }
    }

    /// The keys of both maps, with their two values.
    fn common<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (K, &'a Rc<V>, &'a Rc<V>)> {
        let (mut left, mut right) = (self.entries(), other.entries());
        std::iter::from_fn(move || {
            loop {
                let ((a, left_rest), (b, right_rest)) = (left.split_first()?, right.split_first()?);
                match a.0.cmp(&b.0) {
                    Ordering::Less => left = left_rest,
                    Ordering::Greater => right = right_rest,
                    Ordering::Equal => {
                        (left, right) = (left_rest, right_rest);
                        return Some((a.0, &a.1, &b.1));
                    }
                }
            }
        })
    }

    /// An upper bound of two maps, given one for two values.
    pub fn upper_bound(&self, other: &Self, bound: impl Fn(K, &V, &V) -> V) -> Self {
        if self.is_bottom() || other.is_bottom() {
            return Map(self.0.clone().or(other.0.clone()));
        }
        let entries = self.common(other).filter_map(|(key, a, b)| {
            if Rc::ptr_eq(a, b) || b.leq(a) {
                return Some((key, a.clone()));
            }
            Some(bound(key, a, b)).filter(|value| !value.is_top()).map(|value| (key, Rc::new(value)))
        });
        Map(Some(Rc::new(entries.collect())))
    }

    /// The keys about which this map says more than `other`.
    pub fn stronger_than<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = K> {
        let is_stronger =
            |key, value: &V| other.get(key).is_none_or(|old| !std::ptr::eq(old, value) && !old.leq(value));
        self.iter().filter(move |&(key, value)| is_stronger(key, value)).map(|(key, _)| key)
    }
}

impl<K: Copy + Ord, V: Bounded> Lattice for Map<K, V> {
    fn bottom() -> Self {
        Map(None)
    }

    fn is_bottom(&self) -> bool {
        self.0.is_none()
    }

    fn leq(&self, other: &Self) -> bool {
        let covered = || self.common(other).filter(|(_, a, b)| Rc::ptr_eq(a, b) || a.leq(b)).count();
        self.is_bottom() || (!other.is_bottom() && covered() == other.entries().len())
    }

    fn join(&self, other: &Self) -> Self {
        self.upper_bound(other, |_, a, b| a.join(b))
    }

    fn widen(&self, next: &Self) -> Self {
        self.upper_bound(next, |_, a, b| a.widen(b))
    }

    fn meet(&self, other: &Self) -> Self {
        if other.is_bottom() {
            return Map(None);
        }
        let mut result = self.clone();
        for (key, value) in other.iter() {
            match self.get(key) {
                Some(old) if std::ptr::eq(old, value) || old.leq(value) => {}
                Some(old) => result.set(key, old.meet(value)),
                None => result.set(key, value.clone()),
            }
        }
        result
    }
}

impl<K: Copy + Ord, V: Bounded> Bounded for Map<K, V> {
    fn top() -> Self {
        Map(Some(Rc::default()))
    }
}
