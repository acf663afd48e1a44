//! Adaptors that yield one item for each of the original's.

use super::count_on;
use crate::common::*;

/// Implements the iterator traits for an adaptor that passes each item through `$convert`. `$fold` hands one on to `$g`.
///
/// The closure of a fold owns what it calls, as in std. So that is dropped in the order of mention, and before the original.
macro_rules! one_to_one {
    ([$($params:tt)*] $ty:ty => $item:ty, $nature:expr, |$this:ident, $inner:ident| $convert:expr,
        |$g:ident, $state:ident| $fold:expr; $($more:tt)*) => {
        impl<$($params)*> Iterator for $ty {
            type Item = $item;
            const model_nature: Nature = $nature;

            fn next(&mut self) -> Option<$item> {
                let $this = self;
                if let Some($inner) = $this.iter.next() { Some($convert) } else { None }
            }

            fn size_hint(&self) -> SizeHint {
                self.iter.size_hint()
            }

            fn model_extent(&self) -> Extent {
                self.iter.model_extent()
            }

            fn model_has_next(&self) -> bool {
                self.iter.model_has_next()
            }

            #[allow(unused_mut, reason = "only some adaptors have state")]
            fn fold<S, G: FnMut(S, $item) -> S>(self, state: S, mut $g: G) -> S {
                let mut $this = self;
                $this.iter.fold(state, move |$state, $inner| $fold)
            }

            $($more)*
        }

        impl<$($params)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator {
            fn model_forget_last(&mut self) {
                self.iter.model_forget_last()
            }

            fn next_back(&mut self) -> Option<$item> {
                let $this = self;
                if let Some($inner) = $this.iter.next_back() { Some($convert) } else { None }
            }

            #[allow(unused_mut, reason = "only some adaptors have state")]
            fn rfold<S, G: FnMut(S, $item) -> S>(self, state: S, mut $g: G) -> S {
                let mut $this = self;
                $this.iter.rfold(state, move |$state, $inner| $fold)
            }
        }

        impl<$($params)*> ExactSizeIterator for $ty where I: ExactSizeIterator {
            fn len(&self) -> usize {
                self.iter.len()
            }
        }
    };
}

#[derive(Clone)]
pub struct Map<I, F> {
    pub(super) iter: I,
    pub(super) f: F,
}
one_to_one! {
    [B, I: Iterator, F: FnMut(I::Item) -> B] Map<I, F> => B,
    Nature { quiet: false, overrides: false, in_memory: false, ..I::model_nature },
    |this, item| (this.f)(item),
    |g, state| g(state, (this.f)(item));
}

#[derive(Clone)]
pub struct Inspect<I, F> {
    pub(super) iter: I,
    pub(super) f: F,
}
one_to_one! {
    [I: Iterator, F: FnMut(&I::Item)] Inspect<I, F> => I::Item,
    I::model_nature.selected(),
    |this, item| { (this.f)(&item); item },
    |g, state| { (this.f)(&item); g(state, item) };
}

#[derive(Clone, Debug)]
pub struct Cloned<I> {
    pub(super) iter: I,
}
one_to_one! {
    ['a, T: Clone + 'a, I: Iterator<Item = &'a T>] Cloned<I> => T,
    Nature { quiet: I::model_nature.quiet && is_plain::<T>(), overrides: false, ..I::model_nature },
    |this, item| T::clone(item),
    |g, state| g(state, T::clone(item));
}

#[derive(Clone, Debug)]
pub struct Copied<I> {
    pub(super) iter: I,
}
one_to_one! {
    ['a, T: Copy + 'a, I: Iterator<Item = &'a T>] Copied<I> => T, I::model_nature, |this, item| *item,
    |g, state| g(state, *item);
    fn model_pass_over(&mut self) -> bool { self.iter.model_pass_over() }
    fn nth(&mut self, n: usize) -> Option<T> { self.iter.nth(n).copied() }
    fn last(self) -> Option<T> { self.iter.last().copied() }
    fn count(self) -> usize { self.iter.count() }
}

#[derive(Clone, Debug)]
pub struct Enumerate<I> {
    pub(super) iter: I,
    pub(super) count: usize,
}

impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);
    const model_nature: Nature = Nature { single: false, ..I::model_nature };

    fn next(&mut self) -> Option<Self::Item> {
        let Some(item) = self.iter.next() else { return None };
        let index = self.count;
        self.count = if add_overflows(index, 1) { count_on(index, 1, self.iter.model_extent()) } else { index + 1 };
        Some((index, item))
    }

    fn size_hint(&self) -> SizeHint {
        self.iter.size_hint()
    }

    fn model_extent(&self) -> Extent {
        self.iter.model_extent()
    }

    fn count(self) -> usize {
        self.iter.count()
    }

    fn model_pass_over(&mut self) -> bool {
        let has_item = self.iter.model_pass_over();
        if has_item {
            self.count = count_on(self.count, 1, self.iter.model_extent());
        }
        has_item
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let Some(item) = self.iter.nth(n) else { return None };
        let extent = self.iter.model_extent();
        let index = count_on(self.count, n, extent);
        self.count = count_on(index, 1, extent);
        Some((index, item))
    }

    fn fold<S, G: FnMut(S, Self::Item) -> S>(self, state: S, mut g: G) -> S {
        let (mut count, extent) = (self.count, self.iter.model_extent());
        let index = &mut count;
        self.iter.fold(state, move |state, item| {
            let state = g(state, (*index, item));
            *index = count_on(*index, 1, extent);
            state
        })
    }
}

impl<I: ExactSizeIterator + DoubleEndedIterator> Enumerate<I> {
    /// Numbers an item that was just taken from the back.
    fn number_last(&self, item: Option<I::Item>) -> Option<(usize, I::Item)> {
        let Some(item) = item else { return None };
        let left = self.iter.len();
        Some((
            if self.iter.model_extent().is_countable() { self.count + left } else { wrapping_add(self.count, left) },
            item,
        ))
    }
}

impl<I: ExactSizeIterator + DoubleEndedIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.iter.next_back();
        self.number_last(item)
    }

    fn rfold<S, G: FnMut(S, Self::Item) -> S>(self, state: S, mut g: G) -> S {
        let (first, left, extent) = (self.count, self.iter.len(), self.iter.model_extent());
        let end = if extent.is_countable() { first + left } else { wrapping_add(first, left) };
        let mut count = end;
        let index = &mut count;
        self.iter.rfold(state, move |state, item| {
            *index = if extent.is_countable() { *index - 1 } else { wrapping_sub(*index, 1) };
            assume(!extent.is_countable() || *index < end);
            g(state, (*index, item))
        })
    }

    fn model_forget_last(&mut self) {
        self.iter.model_forget_last()
    }

    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        let item = self.iter.nth_back(n);
        self.number_last(item)
    }
}

exact_size!([I: ExactSizeIterator] Enumerate<I>, |this| this.iter.len());

#[derive(Clone, Debug)]
pub struct Rev<I> {
    pub(super) iter: I,
}

impl<I: DoubleEndedIterator> Iterator for Rev<I> {
    type Item = I::Item;
    const model_nature: Nature = I::model_nature.stepped();

    fn next(&mut self) -> Option<I::Item> {
        self.iter.next_back()
    }

    fn size_hint(&self) -> SizeHint {
        self.iter.size_hint()
    }

    fn model_extent(&self) -> Extent {
        self.iter.model_extent()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        self.iter.nth_back(n)
    }

    fn fold<S, G: FnMut(S, I::Item) -> S>(self, state: S, g: G) -> S {
        self.iter.rfold(state, g)
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        self.iter.rfind(predicate)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.iter.next()
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        self.iter.nth(n)
    }

    fn rfold<S, G: FnMut(S, I::Item) -> S>(self, state: S, g: G) -> S {
        self.iter.fold(state, g)
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        self.iter.find(predicate)
    }
}

exact_size!([I: ExactSizeIterator + DoubleEndedIterator] Rev<I>, |this| this.iter.len());
