use crate::common::*;
use crate::mem::ManuallyDrop;

/// Owns the elements from `front` to `back`; the others have been moved out.
pub struct IntoIter<T> {
    items: ManuallyDrop<Box<[T]>>,
    front: usize,
    back: usize,
}

impl<T> IntoIter<T> {
    pub(crate) fn new(items: Box<[T]>) -> Self {
        IntoIter { front: 0, back: len(&*items), items: ManuallyDrop { value: items } }
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        subslice(&mut *self.items.value, self.front, self.back - self.front)
    }

    pub fn as_slice(&self) -> &[T] {
        subslice(&*self.items.value, self.front, self.back - self.front)
    }
}

impl<T> Iterator for IntoIter<T> {
    type Item = T;
    const model_nature: Nature = Nature::SEQUENCE;

    fn next(&mut self) -> Option<T> {
        let position = self.front;
        if position < self.back {
            self.front = position + 1;
            Some(read(&self.items.value[position]))
        } else {
            None
        }
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }
}

impl<T> DoubleEndedIterator for IntoIter<T> {
    fn next_back(&mut self) -> Option<T> {
        if self.front < self.back {
            self.back -= 1;
            // An adaptor may be passing over several elements, which std then drops from the front.
            if may_need_drop::<T>() && perhaps() {
                let other = self.front + any_below(self.back - self.front + 1);
                crate::slice::swap(&mut self.items.value, other, self.back);
            }
            Some(read(&self.items.value[self.back]))
        } else {
            None
        }
    }

    /// The elements that are passed over are dropped from the front, but for `Drain` and some collections.
    fn nth_back(&mut self, n: usize) -> Option<T> {
        if may_need_drop::<T>() && perhaps() {
            return crate::iter::steps::nth_back(self, n);
        }
        let count = smaller(n, self.back - self.front);
        self.back -= count;
        if !is_plain::<T>() {
            drop_in_place(subslice(&mut *self.items.value, self.back, count));
        }
        self.next_back()
    }
}

exact_size!([T] IntoIter<T>, |this| this.back - this.front);

impl<T> Drop for IntoIter<T> {
    fn drop(&mut self) {
        if !is_plain::<T>() {
            drop_in_place(self.as_mut_slice());
        }
    }
}

impl<T: Clone> Clone for IntoIter<T> {
    fn clone(&self) -> Self {
        IntoIter::new(Vec::cloned_from(self.as_slice()).items)
    }
}

crate::iter::into_iterator! {
    [T] Vec<T> => IntoIter<T>, |vec| IntoIter::new(vec.items);
    [T] Box<[T]> => IntoIter<T>, |items| IntoIter::new(items);
}

/// The vector gets its tail back when this is dropped, and loses it if this is forgotten.
pub struct Drain<'a, T> {
    inner: IntoIter<T>,
    tail: Box<[T]>,
    vec: &'a mut Vec<T>,
}
wrap_iterator!([T] Drain<'_, T> => T, |item| item);

impl<'a, T> Drain<'a, T> {
    pub(crate) fn new(vec: &'a mut Vec<T>, start: usize, end: usize) -> Self {
        let tail = seq_split_off(&mut vec.items, end);
        Drain { inner: IntoIter::new(seq_split_off(&mut vec.items, start)), tail, vec }
    }

    pub fn as_slice(&self) -> &[T] {
        self.inner.as_slice()
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        seq_append(&mut self.vec.items, seq_split_off(&mut self.tail, 0))
    }
}

/// The vector gets back what is left when this is dropped, and loses it if this is forgotten.
pub struct ExtractIf<'a, T, F> {
    pub(super) vec: &'a mut Vec<T>,
    pub(super) items: Box<[T]>,
    pub(super) position: usize,
    pub(super) end: usize,
    pub(super) is_taken: F,
}

impl<T, F: FnMut(&mut T) -> bool> Iterator for ExtractIf<'_, T, F> {
    type Item = T;
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<T> {
        while self.position < self.end {
            if (self.is_taken)(&mut self.items[self.position]) {
                self.end -= 1;
                return Some(seq_remove(&mut self.items, self.position));
            }
            self.position += 1;
        }
        None
    }

    fn size_hint(&self) -> SizeHint {
        (0, Some(self.end - self.position))
    }

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }
}

impl<T, F> Drop for ExtractIf<'_, T, F> {
    fn drop(&mut self) {
        seq_append(&mut self.vec.items, seq_split_off(&mut self.items, 0))
    }
}

pub struct Splice<'a, I: Iterator> {
    pub(super) inner: Drain<'a, I::Item>,
    pub(super) replacement: I,
}
wrap_iterator!([I: Iterator] Splice<'_, I> => I::Item, |item| item);

impl<I: Iterator> Drop for Splice<'_, I> {
    fn drop(&mut self) {
        while let Some(_) = self.inner.next() {}
        // To move the tail, std may ask for a hint before it asks for any item.
        if perhaps() && !self.replacement.model_extent().fits_memory::<I, I::Item>() {
            self.inner.vec.reserve(self.replacement.size_hint().0);
        }
        self.inner.vec.extend_with(&mut self.replacement)
    }
}

impl<T> Vec<T> {
    fn extend_with<I: Iterator<Item = T>>(&mut self, mut iter: I) {
        if Shortcuts::<I>::IS_UNEVEN && executing() {
            crate::iter::leaves_out_items();
        }
        let extent = iter.model_extent();
        if !extent.is_known() {
            let mut first = true;
            while let Some(item) = iter.next() {
                // std asks for a hint whenever it is out of room.
                if !iter.model_extent().fits_memory::<I, T>() && if executing() { first } else { any() } {
                    self.reserve(crate::num::saturating_add(iter.size_hint().0, 1));
                }
                first = false;
                self.push(item);
            }
            return;
        }
        let (before, (least, most)) = (self.len(), iter.size_hint());
        if !extent.fits_memory::<I, T>() {
            self.reserve(least);
        }
        let least = if least == 0 && iter.model_has_next() { 1 } else { least };
        while let Some(item) = iter.next() {
            self.push(item);
        }
        let added = self.len() - before;
        assume(added >= least);
        if let Some(most) = most {
            assume(added <= most);
        }
    }
}

impl<T> Extend<T> for Vec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.extend_with(items.into_iter())
    }
}

impl<'a, T: Copy + 'a> Extend<&'a T> for Vec<T> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        // Although they are `Copy`, std clones the items unless they come straight from a slice.
        if !is_plain::<T>() && perhaps() {
            return self.extend_with(items.into_iter().cloned::<T>());
        }
        self.extend_with(items.into_iter().copied::<T>())
    }
}

impl<T> FromIterator<T> for Vec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Vec<T> {
        let mut vec = Vec::new();
        vec.extend_with(items.into_iter());
        vec
    }
}
