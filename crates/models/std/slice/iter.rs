//! Both iterators count their positions from the slice's start. That keeps them at a fixed distance from other
//! counters, such as `enumerate`'s, which is a relation that provers track well.

use crate::common::*;

pub struct Iter<'a, T> {
    pub(crate) items: &'a [T],
    pub(crate) front: usize,
    pub(crate) back: usize,
}

impl<'a, T> Iter<'a, T> {
    pub(crate) fn new(items: &'a [T]) -> Self {
        Iter { items, front: 0, back: len(items) }
    }

    pub fn as_slice(&self) -> &'a [T] {
        subslice(self.items, self.front, self.back - self.front)
    }
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        read(self)
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Iter<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Iter").field(&self.as_slice()).finish()
    }
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = &'a T;
    const model_nature: Nature = Nature::SEQUENCE;

    fn next(&mut self) -> Option<&'a T> {
        let position = self.front;
        if position < self.back {
            self.front = position + 1;
            Some(&self.items[position])
        } else {
            None
        }
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }

    fn count(self) -> usize {
        self.back - self.front
    }

    fn last(mut self) -> Option<&'a T> {
        self.next_back()
    }

    fn nth(&mut self, n: usize) -> Option<&'a T> {
        if n >= self.back - self.front {
            self.front = self.back;
            return None;
        }
        self.front += n;
        assume(self.front < self.back);
        self.next()
    }

    fn position<P: FnMut(&'a T) -> bool>(&mut self, mut predicate: P) -> Option<usize> {
        let start = self.front;
        while self.front < self.back {
            let position = self.front;
            self.front = position + 1;
            if predicate(&self.items[position]) {
                return Some(position - start);
            }
        }
        None
    }
}

impl<'a, T> DoubleEndedIterator for Iter<'a, T> {
    fn next_back(&mut self) -> Option<&'a T> {
        if self.front < self.back {
            self.back -= 1;
            Some(&self.items[self.back])
        } else {
            None
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<&'a T> {
        self.back -= smaller(n, self.back - self.front);
        self.next_back()
    }
}

exact_size!([T] Iter<'_, T>, |this| this.back - this.front);

pub struct IterMut<'a, T> {
    /// The elements from `front` to `back`. Those outside are lent out.
    rest: &'a mut [T],
    front: usize,
    back: usize,
}

/// Cuts the first `count` elements off `rest`.
pub(crate) fn take_front<P>(rest: &mut P, count: usize) -> P {
    let (taken, left) = split_at(read(rest), count);
    write(rest, left);
    taken
}

/// Cuts off the elements of `rest` from `position` on.
pub(crate) fn take_back<P>(rest: &mut P, position: usize) -> P {
    let (left, taken) = split_at(read(rest), position);
    write(rest, left);
    taken
}

impl<'a, T> IterMut<'a, T> {
    pub(crate) fn new(items: &'a mut [T]) -> Self {
        IterMut { front: 0, back: len(items), rest: items }
    }

    pub fn into_slice(self) -> &'a mut [T] {
        self.rest
    }

    pub fn as_slice(&self) -> &[T] {
        self.rest
    }
}

impl<'a, T> Iterator for IterMut<'a, T> {
    type Item = &'a mut T;
    const model_nature: Nature = Nature::SEQUENCE;

    fn next(&mut self) -> Option<&'a mut T> {
        if self.front < self.back {
            self.front += 1;
            Some(&mut take_front(&mut self.rest, 1)[0])
        } else {
            None
        }
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }

    fn nth(&mut self, n: usize) -> Option<&'a mut T> {
        let skipped = smaller(n, self.back - self.front);
        self.front += skipped;
        take_front(&mut self.rest, skipped);
        self.next()
    }
}

impl<'a, T> DoubleEndedIterator for IterMut<'a, T> {
    fn next_back(&mut self) -> Option<&'a mut T> {
        if self.front < self.back {
            self.back -= 1;
            Some(&mut take_back(&mut self.rest, self.back - self.front)[0])
        } else {
            None
        }
    }
}

exact_size!([T] IterMut<'_, T>, |this| this.back - this.front);

crate::iter::into_iterator! {
    ['a, T] &'a [T] => Iter<'a, T>, |items| Iter { items, front: 0, back: len(items) };
    ['a, T] &'a mut [T] => IterMut<'a, T>, |items| IterMut::new(items);
    ['a, T, const N: usize] &'a [T; N] => Iter<'a, T>, of N, |items| Iter { items, front: 0, back: N };
    ['a, T, const N: usize] &'a mut [T; N] => IterMut<'a, T>, of N, |items| IterMut::new(items);
    ['a, T] &'a Vec<T> => Iter<'a, T>, |vec| Iter::new(&vec.items);
    ['a, T] &'a mut Vec<T> => IterMut<'a, T>, |vec| IterMut::new(&mut vec.items);
    ['a, T] &'a Box<[T]> => Iter<'a, T>, |items| Iter::new(items);
}

impl<T> Default for Iter<'_, T> {
    fn default() -> Self {
        Iter::new(&[])
    }
}

impl<T> Default for IterMut<'_, T> {
    fn default() -> Self {
        IterMut::new(&mut [])
    }
}
