//! Adaptors in which a closure decides which items remain.

use super::nature::searches_by_steps;
use crate::common::*;

macro_rules! at_most_the_original {
    ($($done:ident)?) => {
        fn size_hint(&self) -> SizeHint {
            $(if self.$done {
                return (0, Some(0));
            })?
            (0, self.iter.size_hint().1)
        }

        fn model_extent(&self) -> Extent {
            self.iter.model_extent()
        }
    };
}

fn find<I: Iterator>(mut iter: &mut I, predicate: impl FnMut(&I::Item) -> bool) -> Option<I::Item> {
    if searches_by_steps::<I>() {
        // A reference has only the provided `find`.
        return <&mut I>::find(&mut iter, predicate);
    }
    I::find(iter, predicate)
}

#[derive(Clone)]
pub struct Filter<I, P> {
    pub(super) iter: I,
    pub(super) predicate: P,
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    const model_nature: Nature = Nature { single: I::model_nature.single, ..I::model_nature.selected() };

    fn next(&mut self) -> Option<I::Item> {
        find(&mut self.iter, &mut self.predicate)
    }

    at_most_the_original!();

    fn count(self) -> usize {
        let extent = self.iter.model_extent();
        let most = self.iter.size_hint().1;
        let count = self.fold(0, |count, _| super::count_on(count, 1, extent));
        if let Some(most) = most {
            if extent.is_known() {
                assume(count <= most);
            } else if overflow_checks() {
                // Recent releases subtract the count from the hint, which may be a lie.
                check::overflow(count <= most || perhaps());
            }
        }
        count
    }

    fn fold<S, G: FnMut(S, I::Item) -> S>(mut self, state: S, mut g: G) -> S {
        self.iter.fold(state, move |state, item| if (self.predicate)(&item) { g(state, item) } else { state })
    }
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    fn rfold<S, G: FnMut(S, I::Item) -> S>(mut self, state: S, mut g: G) -> S {
        self.iter.rfold(state, move |state, item| if (self.predicate)(&item) { g(state, item) } else { state })
    }

    fn next_back(&mut self) -> Option<I::Item> {
        if searches_by_steps::<I>() {
            return DoubleEndedIterator::rfind(&mut &mut self.iter, &mut self.predicate);
        }
        self.iter.rfind(&mut self.predicate)
    }
}

#[derive(Clone)]
pub struct FilterMap<I, F> {
    pub(super) iter: I,
    pub(super) f: F,
}

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    const model_nature: Nature = Nature { single: I::model_nature.single, ..Nature::COMPUTED };

    fn next(&mut self) -> Option<B> {
        if searches_by_steps::<I>() {
            return Iterator::find_map(&mut &mut self.iter, &mut self.f);
        }
        self.iter.find_map(&mut self.f)
    }

    at_most_the_original!();

    fn fold<S, G: FnMut(S, B) -> S>(mut self, state: S, mut g: G) -> S {
        self.iter.fold(state, move |state, item| if let Some(kept) = (self.f)(item) { g(state, kept) } else { state })
    }
}

impl<B, I: DoubleEndedIterator, F: FnMut(I::Item) -> Option<B>> DoubleEndedIterator for FilterMap<I, F> {
    fn rfold<S, G: FnMut(S, B) -> S>(mut self, state: S, mut g: G) -> S {
        self.iter.rfold(state, move |state, item| if let Some(kept) = (self.f)(item) { g(state, kept) } else { state })
    }

    fn next_back(&mut self) -> Option<B> {
        self.iter.by_ref().rev().find_map(&mut self.f)
    }
}

#[derive(Clone)]
pub struct SkipWhile<I, P> {
    pub(super) iter: I,
    pub(super) done: bool,
    pub(super) predicate: P,
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for SkipWhile<I, P> {
    type Item = I::Item;
    const model_nature: Nature = I::model_nature.selected();

    fn next(&mut self) -> Option<I::Item> {
        find(&mut self.iter, |item| {
            self.done = self.done || !(self.predicate)(item);
            self.done
        })
    }

    at_most_the_original!();

    fn fold<S, G: FnMut(S, I::Item) -> S>(mut self, mut state: S, mut g: G) -> S {
        if !self.done {
            let Some(first) = self.next() else { return state };
            state = g(state, first);
        }
        self.iter.fold(state, g)
    }
}

#[derive(Clone)]
pub struct TakeWhile<I, P> {
    pub(super) iter: I,
    pub(super) done: bool,
    pub(super) predicate: P,
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for TakeWhile<I, P> {
    type Item = I::Item;
    const model_nature: Nature = I::model_nature.selected();

    fn next(&mut self) -> Option<I::Item> {
        if self.done {
            return None;
        }
        let Some(item) = self.iter.next() else { return None };
        if (self.predicate)(&item) {
            return Some(item);
        }
        self.done = true;
        None
    }

    at_most_the_original!(done);
}

#[derive(Clone)]
pub struct MapWhile<I, P> {
    pub(super) iter: I,
    pub(super) f: P,
}

impl<B, I: Iterator, P: FnMut(I::Item) -> Option<B>> Iterator for MapWhile<I, P> {
    type Item = B;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<B> {
        if let Some(item) = self.iter.next() {
            (self.f)(item)
        } else {
            None
        }
    }

    at_most_the_original!();
}

#[derive(Clone)]
pub struct Scan<I, St, F> {
    pub(super) iter: I,
    pub(super) f: F,
    pub(super) state: St,
}

impl<B, I: Iterator, St, F: FnMut(&mut St, I::Item) -> Option<B>> Iterator for Scan<I, St, F> {
    type Item = B;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<B> {
        if let Some(item) = self.iter.next() {
            (self.f)(&mut self.state, item)
        } else {
            None
        }
    }

    at_most_the_original!();
}
