use crate::common::*;
use crate::convert::conversions;
use crate::ops::{resolve, RangeBounds};
use crate::{clone, cmp, default, slice, vec};
use std::ops::{Index, IndexMut};

pub struct VecDeque<T>(Vec<T>);

impl<T> VecDeque<T> {
    super::vector_methods!();

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length)
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.0.get_mut(index)
    }

    pub fn front(&self) -> Option<&T> {
        self.0.first()
    }

    pub fn front_mut(&mut self) -> Option<&mut T> {
        self.0.first_mut()
    }

    pub fn back(&self) -> Option<&T> {
        self.0.last()
    }

    pub fn back_mut(&mut self) -> Option<&mut T> {
        self.0.last_mut()
    }

    pub fn push_back(&mut self, value: T) {
        self.0.push(value)
    }

    pub fn push_front(&mut self, value: T) {
        self.0.insert_within(0, value)
    }

    pub fn pop_back(&mut self) -> Option<T> {
        self.0.pop()
    }

    pub fn pop_front(&mut self) -> Option<T> {
        self.remove(0)
    }

    pub fn insert(&mut self, index: usize, value: T) {
        self.0.insert(index, value)
    }

    pub fn remove(&mut self, index: usize) -> Option<T> {
        if index < self.len() {
            Some(seq_remove(&mut self.0.items, index))
        } else {
            None
        }
    }

    pub fn swap_remove_back(&mut self, index: usize) -> Option<T> {
        if index < self.len() {
            Some(self.0.swap_remove(index))
        } else {
            None
        }
    }

    pub fn swap_remove_front(&mut self, index: usize) -> Option<T> {
        self.get(index)?;
        slice::swap(&mut self.0, index, 0);
        self.pop_front()
    }

    pub fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.0.binary_search(wanted)
    }

    pub fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(&'a self, compare: F) -> Result<usize, usize> {
        self.0.binary_search_by(compare)
    }

    pub fn binary_search_by_key<'a, B: Ord, F>(&'a self, wanted: &B, key: F) -> Result<usize, usize>
    where
        F: FnMut(&'a T) -> B,
    {
        self.0.binary_search_by_key(wanted, key)
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b)
    }

    pub fn rotate_left(&mut self, count: usize) {
        self.0.rotate_left(count)
    }

    pub fn rotate_right(&mut self, count: usize) {
        self.0.rotate_right(count)
    }

    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0)
    }

    pub fn split_off(&mut self, at: usize) -> Self {
        VecDeque(self.0.split_off(at))
    }

    pub fn resize(&mut self, length: usize, value: T)
    where
        T: Clone,
    {
        self.0.resize(length, value)
    }

    pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut keep: F) {
        self.retain_mut(|item| keep(item))
    }

    /// Unlike a vector, it drops nothing until it has seen every item.
    pub fn retain_mut<F: FnMut(&mut T) -> bool>(&mut self, mut keep: F) {
        let (mut kept, mut position) = (0, 0);
        while position < self.0.len() {
            if keep(&mut self.0.items[position]) {
                assume(kept <= position);
                crate::slice::swap(&mut self.0.items, kept, position);
                kept += 1;
            }
            position += 1;
        }
        self.0.truncate(kept)
    }

    pub fn resize_with(&mut self, length: usize, f: impl FnMut() -> T) {
        self.0.resize_with(length, f)
    }

    pub fn partition_point<P: FnMut(&T) -> bool>(&self, predicate: P) -> usize {
        self.0.partition_point(predicate)
    }

    pub fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.0.contains(wanted)
    }

    pub fn make_contiguous(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut { inner: slice::IterMut::new(&mut self.0) }
    }

    pub fn drain<R: RangeBounds<usize>>(&mut self, range: R) -> Drain<'_, T> {
        Drain { inner: self.0.drain(range) }
    }

    pub fn range<R: RangeBounds<usize>>(&self, range: R) -> Iter<'_, T> {
        let (front, back) = resolve(&range, self.len());
        Iter { inner: slice::Iter { items: &self.0, front, back } }
    }

    pub fn range_mut<R: RangeBounds<usize>>(&mut self, range: R) -> IterMut<'_, T> {
        let (front, back) = resolve(&range, self.len());
        IterMut { inner: slice::IterMut::new(subslice(self.0.as_mut_slice(), front, back - front)) }
    }

    /// Where the real ring buffer wraps around.
    fn seam(&self) -> usize {
        if executing() {
            self.len()
        } else {
            smaller(any(), self.len())
        }
    }

    pub fn as_slices(&self) -> (&[T], &[T]) {
        split_at(self.0.as_slice(), self.seam())
    }

    pub fn as_mut_slices(&mut self) -> (&mut [T], &mut [T]) {
        let seam = self.seam();
        split_at(self.0.as_mut_slice(), seam)
    }
}

impl<T> Index<usize> for VecDeque<T> {
    type Output = T;
    fn index(&self, index: usize) -> &T {
        slice::SliceIndex::index(index, self.0.as_slice())
    }
}

impl<T> IndexMut<usize> for VecDeque<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        slice::SliceIndex::index_mut(index, self.0.as_mut_slice())
    }
}

impl<T: Clone> clone::Clone for VecDeque<T> {
    fn clone(&self) -> Self {
        VecDeque(Vec::cloned_from(&self.0))
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear();
        self.0 = Vec::cloned_from(&source.0);
    }
}

impl<T> default::Default for VecDeque<T> {
    fn default() -> Self {
        VecDeque::new()
    }
}

impl<T: PartialEq> cmp::PartialEq for VecDeque<T> {
    fn eq(&self, other: &Self) -> bool {
        slice::equal(&self.0, &other.0)
    }
}

impl<T: Eq> cmp::Eq for VecDeque<T> {}

impl<T: PartialOrd> cmp::PartialOrd for VecDeque<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(self.0.as_slice(), other.0.as_slice())
    }
}

impl<T: Ord> cmp::Ord for VecDeque<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.as_slice().cmp(other.0.as_slice())
    }
}

impl<T: std::hash::Hash> std::hash::Hash for VecDeque<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_usize(self.len());
        self.iter().for_each(|item| item.hash(state))
    }
}

crate::fmt::forward!([T] VecDeque<T> => [T], |this| &this.0, Debug);

conversions! {
    [T] Vec<T> => VecDeque<T>, |vec| VecDeque(vec);
    [T] VecDeque<T> => Vec<T>, |deque| deque.0;
    [T, const N: usize] [T; N] => VecDeque<T>, |items| VecDeque(Vec { items: cast_pointer(box_new(items)) });
}

impl<T> Extend<T> for VecDeque<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.0.extend(items)
    }
}

impl<'a, T: Copy + 'a> Extend<&'a T> for VecDeque<T> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.0.extend(items.into_iter().copied::<T>())
    }
}

impl<T> FromIterator<T> for VecDeque<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        VecDeque(Vec::from_iter(items))
    }
}

super::iterators! {
    Iter['a, T] slice::Iter<'a, T> => &'a T, |item| item;
    IterMut['a, T] slice::IterMut<'a, T> => &'a mut T, |item| item;
    IntoIter[T] vec::IntoIter<T> => T, |item| item;
    Drain['a, T] vec::Drain<'a, T> => T, |item| item;
}

crate::iter::into_iterator! {
    [T] VecDeque<T> => IntoIter<T>, |deque| IntoIter { inner: deque.0.into_iter() };
    ['a, T] &'a VecDeque<T> => Iter<'a, T>, |deque| deque.iter();
    ['a, T] &'a mut VecDeque<T> => IterMut<'a, T>, |deque| deque.iter_mut();
}
