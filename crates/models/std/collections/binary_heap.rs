//! The interpreter keeps the elements sorted. Provers see any order, with the top at the start.

use crate::common::*;
use crate::{slice, vec};

pub struct BinaryHeap<T>(Vec<T>);

impl<T: Clone> Clone for BinaryHeap<T> {
    fn clone(&self) -> Self {
        BinaryHeap(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0)
    }
}

impl<T> BinaryHeap<T> {
    super::vector_methods!();

    pub fn peek(&self) -> Option<&T> {
        if executing() {
            self.0.last()
        } else {
            self.0.first()
        }
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0
    }

    pub fn drain(&mut self) -> Drain<T> {
        Drain { inner: crate::mem::take(&mut self.0).into_iter() }
    }
}

impl<T: Ord> BinaryHeap<T> {
    /// A heap never panics, whatever the order.
    fn restore(&mut self) {
        slice::sort(&mut self.0, true, |a, b| {
            if executing() || any() {
                !T::le(b, a)
            } else if any() {
                !T::ge(a, b)
            } else {
                T::lt(a, b)
            }
        })
    }

    pub fn push(&mut self, value: T) {
        self.0.push(value);
        self.restore();
    }

    pub fn pop(&mut self) -> Option<T> {
        if executing() || self.is_empty() {
            return self.0.pop();
        }
        let top = seq_remove(&mut self.0.items, 0);
        self.restore();
        Some(top)
    }

    pub fn peek_mut(&mut self) -> Option<PeekMut<'_, T>> {
        if self.is_empty() {
            return None;
        }
        Some(PeekMut { heap: self, rest: None })
    }

    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
        self.restore();
    }

    pub fn retain<F: FnMut(&T) -> bool>(&mut self, keep: F) {
        self.0.retain(keep);
        self.restore();
    }

    pub fn into_sorted_vec(mut self) -> Vec<T> {
        self.restore();
        self.0
    }
}

pub struct PeekMut<'a, T: Ord> {
    heap: &'a mut BinaryHeap<T>,
    /// All but the top, once that may have changed. As in std, the heap loses them if this guard is forgotten.
    rest: Option<Box<[T]>>,
}

impl<T: Ord> PeekMut<'_, T> {
    fn top(&self) -> usize {
        if executing() {
            self.heap.len() - 1
        } else {
            0
        }
    }

    pub fn pop(this: Self) -> T {
        Of(this.heap.pop()).unwrap_unchecked()
    }
}

impl<T: Ord> std::ops::Deref for PeekMut<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.heap.0.items[self.top()]
    }
}

impl<T: Ord> std::ops::DerefMut for PeekMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        if self.heap.len() > 1 {
            let position = self.top();
            let top = seq_remove(&mut self.heap.0.items, position);
            self.rest = Some(seq_split_off(&mut self.heap.0.items, 0));
            seq_insert(&mut self.heap.0.items, 0, top);
        }
        &mut self.heap.0.items[0]
    }
}

impl<T: Ord> Drop for PeekMut<'_, T> {
    fn drop(&mut self) {
        if let Some(rest) = self.rest.take() {
            seq_append(&mut self.heap.0.items, rest);
            self.heap.restore();
        }
    }
}

impl<T> Default for BinaryHeap<T> {
    fn default() -> Self {
        BinaryHeap::new()
    }
}

impl<T: Ord> Extend<T> for BinaryHeap<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.0.extend(items);
        self.restore();
    }
}

impl<T: Ord> FromIterator<T> for BinaryHeap<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut heap = BinaryHeap::new();
        heap.extend(items);
        heap
    }
}

crate::convert::conversions! {
    [T: Ord] Vec<T> => BinaryHeap<T>, |vec| BinaryHeap::from_iter(vec);
    [T: Ord, const N: usize] [T; N] => BinaryHeap<T>, |items| BinaryHeap::from_iter(items);
    [T] BinaryHeap<T> => Vec<T>, |heap| heap.0;
}

crate::fmt::forward!([T] BinaryHeap<T> => [T], |this| &this.0, Debug);

super::iterators! {
    Iter['a, T] slice::Iter<'a, T> => &'a T, |item| item;
    IntoIter[T] vec::IntoIter<T> => T, |item| item;
    Drain[T] vec::IntoIter<T> => T, |item| item;
}

crate::iter::into_iterator! {
    [T] BinaryHeap<T> => IntoIter<T>, |heap| IntoIter { inner: heap.0.into_iter() };
    ['a, T] &'a BinaryHeap<T> => Iter<'a, T>, |heap| heap.iter();
}
