//! Iterators over the runs between the elements that a predicate picks.

use super::iter::{take_back, take_front};
use super::Iter;
use crate::common::*;

impl<T> Of<[T]> {
    pub fn split<F: FnMut(&T) -> bool>(&self, predicate: F) -> Split<'_, T, F> {
        Split { rest: &self.0, predicate, finished: false }
    }

    pub fn split_mut<F: FnMut(&T) -> bool>(&mut self, predicate: F) -> SplitMut<'_, T, F> {
        SplitMut { rest: Some(&mut self.0), predicate }
    }

    pub fn chunk_by<F: FnMut(&T, &T) -> bool>(&self, together: F) -> ChunkBy<'_, T, F> {
        ChunkBy { rest: &self.0, together }
    }

    pub fn rsplit<F: FnMut(&T) -> bool>(&self, predicate: F) -> RSplit<'_, T, F> {
        RSplit(self.split(predicate))
    }

    pub fn splitn<F: FnMut(&T) -> bool>(&self, count: usize, predicate: F) -> SplitN<'_, T, F> {
        SplitN { inner: self.split(predicate), count }
    }

    pub fn rsplitn<F: FnMut(&T) -> bool>(&self, count: usize, predicate: F) -> RSplitN<'_, T, F> {
        RSplitN { inner: self.split(predicate), count }
    }

    pub fn split_inclusive<F: FnMut(&T) -> bool>(&self, predicate: F) -> SplitInclusive<'_, T, F> {
        SplitInclusive { rest: &self.0, predicate }
    }
}

/// The upper bound of a hint. std's wraps to 0 for the longest slice.
fn most_runs<T>(rest: &[T]) -> Option<usize> {
    Some(if may_be_zero_sized::<T>() { wrapping_add(len(rest), 1) } else { len(rest) + 1 })
}

/// No extent may promise that such a hint is right.
fn extent_of_runs<T>(rest: &[T]) -> Extent {
    if may_be_zero_sized::<T>() && len(rest) == usize::MAX {
        Extent::Unknown
    } else {
        Extent::of_sequence::<T>()
    }
}

pub struct Split<'a, T, P> {
    rest: &'a [T],
    predicate: P,
    finished: bool,
}

impl<'a, T, P> Split<'a, T, P> {
    fn finish(&mut self) -> Option<&'a [T]> {
        if crate::mem::replace(&mut self.finished, true) {
            None
        } else {
            Some(self.rest)
        }
    }
}

impl<'a, T, P: FnMut(&T) -> bool> Iterator for Split<'a, T, P> {
    type Item = &'a [T];
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<&'a [T]> {
        if self.finished {
            return None;
        }
        let Some(position) = Iter::new(self.rest).position(&mut self.predicate) else { return self.finish() };
        Some(subslice(take_front(&mut self.rest, position + 1), 0, position))
    }

    fn size_hint(&self) -> SizeHint {
        if self.finished {
            (0, Some(0))
        } else {
            (1, most_runs(self.rest))
        }
    }

    fn model_extent(&self) -> Extent {
        match extent_of_runs(self.rest) {
            Extent::Countable => Extent::Endless,
            extent => extent,
        }
    }
}

impl<'a, T, P: FnMut(&T) -> bool> DoubleEndedIterator for Split<'a, T, P> {
    fn next_back(&mut self) -> Option<&'a [T]> {
        if self.finished {
            return None;
        }
        let Some(position) = Iter::new(self.rest).rposition(&mut self.predicate) else { return self.finish() };
        Some(split_at(take_back(&mut self.rest, position), 1).1)
    }
}

pub struct RSplit<'a, T, P>(Split<'a, T, P>);

impl<'a, T, P: FnMut(&T) -> bool> Iterator for RSplit<'a, T, P> {
    type Item = &'a [T];
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<&'a [T]> {
        self.0.next_back()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }

    fn model_extent(&self) -> Extent {
        self.0.model_extent()
    }
}

macro_rules! limited {
    ($($name:ident $step:ident;)*) => {$(
        pub struct $name<'a, T, P> {
            inner: Split<'a, T, P>,
            count: usize,
        }

        impl<'a, T, P: FnMut(&T) -> bool> Iterator for $name<'a, T, P> {
            type Item = &'a [T];
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<&'a [T]> {
                if self.count == 0 {
                    return None;
                }
                self.count -= 1;
                if self.count == 0 { self.inner.finish() } else { self.inner.$step() }
            }

            fn size_hint(&self) -> SizeHint {
                let (least, most) = self.inner.size_hint();
                (smaller(least, self.count), Some(smaller(most.unwrap_or(self.count), self.count)))
            }

            fn model_extent(&self) -> Extent {
                extent_of_runs(self.inner.rest)
            }
        }
    )*};
}
limited! {
    SplitN next;
    RSplitN next_back;
}

pub struct SplitInclusive<'a, T, P> {
    rest: &'a [T],
    predicate: P,
}

impl<'a, T, P: FnMut(&T) -> bool> Iterator for SplitInclusive<'a, T, P> {
    type Item = &'a [T];
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<&'a [T]> {
        let length = len(self.rest);
        if length == 0 {
            return None;
        }
        let end =
            if let Some(position) = Iter::new(self.rest).position(&mut self.predicate) { position + 1 } else { length };
        Some(take_front(&mut self.rest, end))
    }

    fn size_hint(&self) -> SizeHint {
        (smaller(len(self.rest), 1), Some(len(self.rest)))
    }

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }
}

pub struct SplitMut<'a, T, P> {
    rest: Option<&'a mut [T]>,
    predicate: P,
}

impl<'a, T, P: FnMut(&T) -> bool> Iterator for SplitMut<'a, T, P> {
    type Item = &'a mut [T];
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<&'a mut [T]> {
        let rest = self.rest.as_mut()?;
        let Some(position) = Iter::new(rest).position(&mut self.predicate) else { return self.rest.take() };
        Some(subslice(take_front(rest, position + 1), 0, position))
    }

    fn size_hint(&self) -> SizeHint {
        self.rest.as_ref().map_or((0, Some(0)), |rest| (1, most_runs::<T>(rest)))
    }
}

pub struct ChunkBy<'a, T, P> {
    rest: &'a [T],
    together: P,
}

impl<'a, T, P: FnMut(&T, &T) -> bool> Iterator for ChunkBy<'a, T, P> {
    type Item = &'a [T];
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<&'a [T]> {
        if len(self.rest) == 0 {
            return None;
        }
        let mut end = 1;
        while end < len(self.rest) && (self.together)(&self.rest[end - 1], &self.rest[end]) {
            end += 1;
        }
        Some(take_front(&mut self.rest, end))
    }

    fn last(mut self) -> Option<&'a [T]> {
        if len(self.rest) == 0 {
            return None;
        }
        let mut start = len(self.rest) - 1;
        while start > 0 && (self.together)(&self.rest[start - 1], &self.rest[start]) {
            start -= 1;
        }
        Some(take_back(&mut self.rest, start))
    }

    fn size_hint(&self) -> SizeHint {
        (smaller(len(self.rest), 1), Some(len(self.rest)))
    }

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }
}

impl<T, P: Clone> Clone for Split<'_, T, P> {
    fn clone(&self) -> Self {
        Split { predicate: self.predicate.clone(), ..*self }
    }
}
