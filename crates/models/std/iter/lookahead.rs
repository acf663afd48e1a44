//! Adaptors that remember what the original last yielded.

use super::count_on;
use crate::common::*;

#[derive(Clone, Debug)]
pub struct Fuse<I> {
    pub(super) iter: Option<I>,
    pub(super) extent: Extent,
}

/// std skips the bookkeeping for an iterator that claims to be fused, and the claim may be false.
pub(super) fn step_fused<I, T>(fused: &mut Option<I>, step: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    let Some(iter) = fused else { return None };
    let item = step(iter);
    if item.is_none() && (executing() || any()) {
        *fused = None;
    }
    item
}

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    const model_nature: Nature = Nature { single: false, ..I::model_nature };

    fn next(&mut self) -> Option<I::Item> {
        step_fused(&mut self.iter, I::next)
    }

    fn size_hint(&self) -> SizeHint {
        if let Some(iter) = &self.iter {
            iter.size_hint()
        } else {
            (0, Some(0))
        }
    }

    fn model_extent(&self) -> Extent {
        if self.extent.is_known() {
            self.extent
        } else {
            Extent::Unknown
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        step_fused(&mut self.iter, |iter| iter.nth(n))
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        step_fused(&mut self.iter, |iter| iter.find(predicate))
    }

    fn count(self) -> usize {
        if let Some(iter) = self.iter {
            iter.count()
        } else {
            0
        }
    }

    fn last(self) -> Option<I::Item> {
        self.iter.and_then(I::last)
    }

    fn fold<S, G: FnMut(S, I::Item) -> S>(self, state: S, g: G) -> S {
        if let Some(iter) = self.iter {
            iter.fold(state, g)
        } else {
            state
        }
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Fuse<I> {
    fn model_forget_last(&mut self) {
        if let Some(iter) = &mut self.iter {
            iter.model_forget_last();
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        step_fused(&mut self.iter, |iter| iter.nth_back(n))
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        step_fused(&mut self.iter, |iter| iter.rfind(predicate))
    }

    fn rfold<S, G: FnMut(S, I::Item) -> S>(self, state: S, g: G) -> S {
        if let Some(iter) = self.iter {
            iter.rfold(state, g)
        } else {
            state
        }
    }

    fn next_back(&mut self) -> Option<I::Item> {
        step_fused(&mut self.iter, I::next_back)
    }
}

exact_size!([I: ExactSizeIterator] Fuse<I>, |this| if let Some(iter) = &this.iter { iter.len() } else { 0 });

pub struct Peekable<I: Iterator> {
    pub(super) iter: I,
    pub(super) peeked: Option<Option<I::Item>>,
}

impl<I: Iterator + Clone> Clone for Peekable<I>
where
    I::Item: Clone,
{
    fn clone(&self) -> Self {
        Peekable { iter: self.iter.clone(), peeked: self.peeked.clone() }
    }
}

impl<I: Iterator> Peekable<I> {
    pub fn peek(&mut self) -> Option<&I::Item> {
        if let Some(item) = self.peek_mut() {
            Some(item)
        } else {
            None
        }
    }

    pub fn peek_mut(&mut self) -> Option<&mut I::Item> {
        if let None = self.peeked {
            self.peeked = Some(self.iter.next());
        }
        if let Some(Some(item)) = &mut self.peeked {
            Some(item)
        } else {
            None
        }
    }

    pub fn next_if(&mut self, accept: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        match self.next() {
            Some(item) if accept(&item) => Some(item),
            other => {
                self.peeked = Some(other);
                None
            }
        }
    }

    pub fn next_if_eq<T: ?Sized>(&mut self, expected: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(|item| *item == *expected)
    }
}

impl<I: Iterator> Iterator for Peekable<I> {
    type Item = I::Item;
    const model_nature: Nature = I::model_nature.stepped();

    fn next(&mut self) -> Option<I::Item> {
        if let Some(peeked) = self.peeked.take() {
            peeked
        } else {
            self.iter.next()
        }
    }

    fn size_hint(&self) -> SizeHint {
        match self.peeked {
            None => self.iter.size_hint(),
            Some(None) => (0, Some(0)),
            Some(Some(_)) => super::add_hints(self.iter.size_hint(), (1, Some(1))),
        }
    }

    fn model_extent(&self) -> Extent {
        self.iter.model_extent()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        match self.peeked.take() {
            None => self.iter.nth(n),
            Some(Some(_)) if n > 0 => self.iter.nth(n - 1),
            Some(peeked) => peeked,
        }
    }

    fn last(self) -> Option<I::Item> {
        match self.peeked {
            Some(None) => None,
            peeked => self.iter.last().or(peeked.flatten()),
        }
    }

    fn count(self) -> usize {
        let extent = self.iter.model_extent();
        match self.peeked {
            None => self.iter.count(),
            Some(None) => 0,
            Some(Some(_)) => count_on(self.iter.count(), 1, extent),
        }
    }

    fn fold<S, G: FnMut(S, I::Item) -> S>(self, state: S, mut g: G) -> S {
        match self.peeked {
            None => self.iter.fold(state, g),
            Some(None) => state,
            Some(Some(item)) => self.iter.fold(g(state, item), g),
        }
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Peekable<I> {
    fn rfold<S, G: FnMut(S, I::Item) -> S>(self, state: S, mut g: G) -> S {
        match self.peeked {
            None => self.iter.rfold(state, g),
            Some(None) => state,
            Some(Some(item)) => {
                let state = self.iter.rfold(state, &mut g);
                g(state, item)
            }
        }
    }

    fn next_back(&mut self) -> Option<I::Item> {
        match &mut self.peeked {
            None => self.iter.next_back(),
            Some(None) => None,
            Some(peeked) => self.iter.next_back().or_else(|| peeked.take()),
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Peekable<I> {}
