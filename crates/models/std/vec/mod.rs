//! A vector is its elements and nothing else: its capacity is any number that is large enough.

mod iter;
mod traits;

use crate::collections::TryReserveError;
use crate::common::*;
use crate::ops::{resolve, RangeBounds};
pub use iter::{Drain, ExtractIf, IntoIter, Splice};

pub struct Vec<T> {
    pub(crate) items: Box<[T]>,
}

fn fits(count: usize, size: usize) -> bool {
    size == 0 || count <= isize::MAX as usize / size
}

/// Fails if no allocation can hold `count` elements.
pub(crate) fn check_capacity<T>(count: usize) {
    let (least, most) = (min_size_of::<T>(), max_size_of::<T>());
    if least == most || (computing() && fits(count, most)) || executing() {
        return check::call(fits(count, least));
    }
    // Where the size is not known, provers must see both that the call fails and that it returns.
    check::call(fits(count, most) || (any() && fits(count, least)));
}

/// Fails on some runs if no allocation can hold `count` elements, where `T` is only a bound on their size.
pub(crate) fn check_capacity_at_most<T>(count: usize) {
    if perhaps() {
        check_capacity::<T>(count);
    }
}

/// Fails if `more` elements make a length overflow. Unless they are zero-sized, memory runs out first.
fn check_growth<T>(length: usize, more: usize) {
    if add_overflows(length, more) {
        check::call(!may_be_zero_sized::<T>());
        unreachable();
    }
}

pub fn from_elem<T: Clone>(element: T, count: usize) -> Vec<T> {
    check_capacity::<T>(count);
    let mut vec = Vec::new();
    vec.put_clones(element, count);
    vec
}

impl<T> Vec<T> {
    /// `push`, where the length cannot overflow.
    pub(crate) fn put(&mut self, value: T) {
        let length = len(&*self.items);
        seq_insert(&mut self.items, length, value)
    }

    fn put_clones(&mut self, value: T, count: usize)
    where
        T: Clone,
    {
        if is_plain::<T>() {
            return seq_append(&mut self.items, seq_repeat(value, count));
        }
        if count > 0 {
            let last = self.len() + (count - 1);
            while self.len() < last {
                self.put(value.clone());
            }
            assume(self.len() == last);
            self.put(value);
        }
    }

    pub(crate) fn cloned_from(items: &[T]) -> Vec<T>
    where
        T: Clone,
    {
        if clones_by_copying::<T>() {
            return Vec { items: seq_copy(items) };
        }
        let mut vec = Vec::new();
        while vec.len() < len(items) {
            vec.put(items[vec.len()].clone());
        }
        assume(vec.len() == len(items));
        vec
    }

    /// `clone_from`, which reuses the elements that are there.
    pub(crate) fn overwrite_with(&mut self, source: &[T])
    where
        T: Clone,
    {
        if clones_by_copying::<T>() {
            self.items = seq_copy(source);
            return;
        }
        self.truncate(len(source));
        let (reused, added) = split_at(source, self.len());
        crate::slice::clone_each(&mut self.items, reused);
        seq_append(&mut self.items, Vec::cloned_from(added).items)
    }

    pub fn new() -> Vec<T> {
        Vec { items: seq_new() }
    }

    pub fn with_capacity(capacity: usize) -> Vec<T> {
        check_capacity::<T>(capacity);
        let mut vec = Vec { items: seq_new() };
        if computing() {
            seq_reserve(&mut vec.items, capacity);
        }
        vec
    }

    pub fn from_raw_parts(start: *mut T, length: usize, _capacity: usize) -> Vec<T> {
        let vec = Vec { items: raw::slice(start, length) };
        assume(vec.len() == length);
        vec
    }

    pub fn as_ptr(&self) -> *const T {
        raw::cast(&*self.items)
    }

    pub fn as_mut_ptr(&mut self) -> *mut T {
        raw::cast(&mut *self.items)
    }

    pub fn capacity(&self) -> usize {
        let capacity = if executing() { seq_capacity(&self.items) } else { any() };
        assume(capacity >= self.len());
        assume(capacity <= isize::MAX as usize || may_be_zero_sized::<T>());
        capacity
    }

    pub fn reserve(&mut self, more: usize) {
        if computing() {
            let wanted = wrapping_add(self.len(), more);
            seq_reserve(&mut self.items, wanted);
        }
        // Only a vector of half the address space could overflow by so little, and memory runs out before that.
        if usize::BITS >= 64 && more <= isize::MAX as usize / 2 / max_size_of::<T>().max(1) {
            return check_growth::<T>(self.len(), more);
        }
        check::call(!add_overflows(self.len(), more));
        check_capacity::<T>(self.len() + more)
    }

    pub fn reserve_exact(&mut self, more: usize) {
        self.reserve(more)
    }
    /// Provers see that memory may run out.
    pub fn try_reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        let fits = if executing() { more <= u32::MAX as usize } else { any() };
        if fits {
            Ok(())
        } else {
            Err(TryReserveError(()))
        }
    }

    pub fn try_reserve_exact(&mut self, more: usize) -> Result<(), TryReserveError> {
        self.try_reserve(more)
    }

    /// What lies past the old length was written through a raw pointer, and may be anything.
    pub fn set_len(&mut self, length: usize) {
        if executing() {
            return seq_set_length(&mut self.items, length);
        }
        write(&mut self.items, any());
        assume(self.len() == length);
    }

    pub fn spare_capacity_mut(&mut self) -> &mut [crate::mem::MaybeUninit<T>] {
        let (length, spare) = (self.len(), self.capacity() - self.len());
        crate::slice::from_raw_parts_mut(raw::cast(raw::offset(self.as_mut_ptr(), cast(length))), spare)
    }

    pub fn extract_if<F: FnMut(&mut T) -> bool, R: RangeBounds<usize>>(
        &mut self,
        range: R,
        is_taken: F,
    ) -> ExtractIf<'_, T, F> {
        let (position, end) = resolve(&range, self.len());
        ExtractIf { items: seq_split_off(&mut self.items, 0), vec: self, position, end, is_taken }
    }

    pub fn leak<'a>(self) -> &'a mut [T] {
        dereference::<_, &mut Box<[T]>>(allocate(self.items))
    }

    pub fn splice<R: RangeBounds<usize>, I: IntoIterator<Item = T>>(
        &mut self,
        range: R,
        items: I,
    ) -> Splice<'_, I::IntoIter> {
        Splice { inner: self.drain(range), replacement: items.into_iter() }
    }

    pub fn shrink_to_fit(&mut self) {}
    pub fn shrink_to(&mut self, _: usize) {}
    pub fn into_boxed_slice(self) -> Box<[T]> {
        self.items
    }

    pub fn as_slice(&self) -> &[T] {
        &self.items
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn len(&self) -> usize {
        len(&*self.items)
    }

    pub fn is_empty(&self) -> bool {
        len(&*self.items) == 0
    }

    pub fn clear(&mut self) {
        self.items = seq_new();
    }

    pub fn truncate(&mut self, length: usize) {
        if length < len(&*self.items) {
            seq_split_off(&mut self.items, length);
        }
    }

    pub fn push(&mut self, value: T) {
        let length = len(&*self.items);
        if add_overflows(length, 1) {
            check_growth::<T>(length, 1);
        }
        seq_insert(&mut self.items, length, value)
    }

    pub fn pop(&mut self) -> Option<T> {
        let length = len(&*self.items);
        if length > 0 {
            Some(seq_remove(&mut self.items, length - 1))
        } else {
            None
        }
    }

    pub fn pop_if(&mut self, predicate: impl FnOnce(&mut T) -> bool) -> Option<T> {
        if self.items.last_mut().is_some_and(predicate) {
            self.pop()
        } else {
            None
        }
    }

    pub fn insert(&mut self, index: usize, value: T) {
        check::index(index <= self.len());
        self.insert_within(index, value)
    }

    pub(crate) fn insert_within(&mut self, index: usize, value: T) {
        check_growth::<T>(self.len(), 1);
        seq_insert(&mut self.items, index, value)
    }

    pub fn remove(&mut self, index: usize) -> T {
        check::index(index < self.len());
        seq_remove(&mut self.items, index)
    }

    pub fn swap_remove(&mut self, index: usize) -> T {
        let length = self.len();
        check::index(index < length);
        crate::slice::swap(&mut self.items, index, length - 1);
        seq_remove(&mut self.items, length - 1)
    }

    pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut keep: F) {
        self.retain_mut(|item| keep(item))
    }

    pub fn retain_mut<F: FnMut(&mut T) -> bool>(&mut self, mut keep: F) {
        let mut index = 0;
        while index < self.len() {
            if keep(&mut self.items[index]) {
                index += 1;
            } else {
                seq_remove(&mut self.items, index);
            }
        }
    }

    pub fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.dedup_by(|a, b| *a == *b)
    }

    pub fn dedup_by_key<F: FnMut(&mut T) -> K, K: PartialEq>(&mut self, mut key: F) {
        self.dedup_by(|a, b| key(a) == key(b))
    }

    pub fn dedup_by<F: FnMut(&mut T, &mut T) -> bool>(&mut self, mut same: F) {
        let mut index = 1;
        while index < self.len() {
            let (kept, rest) = split_at(&mut *self.items, index);
            if same(&mut rest[0], &mut kept[index - 1]) {
                seq_remove(&mut self.items, index);
            } else {
                index += 1;
            }
        }
    }

    pub fn append(&mut self, other: &mut Vec<T>) {
        check_growth::<T>(self.len(), other.len());
        seq_append(&mut self.items, seq_split_off(&mut other.items, 0))
    }

    pub fn split_off(&mut self, at: usize) -> Vec<T> {
        check::range(at <= self.len());
        Vec { items: seq_split_off(&mut self.items, at) }
    }

    pub fn drain<R: RangeBounds<usize>>(&mut self, range: R) -> Drain<'_, T> {
        let (start, end) = resolve(&range, self.len());
        Drain::new(self, start, end)
    }

    pub fn resize(&mut self, length: usize, value: T)
    where
        T: Clone,
    {
        if length <= self.len() {
            return self.truncate(length);
        }
        self.reserve(length - self.len());
        self.put_clones(value, length - self.len());
        assume(self.len() == length);
    }

    pub fn resize_with<F: FnMut() -> T>(&mut self, length: usize, mut f: F) {
        self.truncate(length);
        self.reserve(length - self.len());
        while self.len() < length {
            self.put(f());
        }
        assume(self.len() == length);
    }

    pub fn extend_from_slice(&mut self, other: &[T])
    where
        T: Clone,
    {
        check_growth::<T>(self.len(), len(other));
        seq_append(&mut self.items, Vec::cloned_from(other).items)
    }

    pub fn extend_from_within<R: RangeBounds<usize>>(&mut self, range: R)
    where
        T: Clone,
    {
        let (start, end) = resolve(&range, self.len());
        self.append(&mut Vec::cloned_from(subslice(&*self.items, start, end - start)))
    }
}
