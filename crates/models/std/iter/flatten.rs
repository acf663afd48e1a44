use super::extent::SHORT_ARRAY;
use super::lookahead::step_fused;
use super::{add_hints, hint_of, pass_over_or_clear, step_or_clear, steps, Map};
use crate::common::*;

/// What `Flatten` and `FlatMap` share: the outer iterator, and the inner one that each end is in.
#[derive(Clone)]
pub(super) struct Flat<I, U> {
    outer: Option<I>,
    front: Option<U>,
    back: Option<U>,
}

impl<I: Iterator, U: Iterator> Flat<I, U>
where
    I::Item: IntoIterator<IntoIter = U>,
{
    pub(super) fn new(outer: I) -> Self {
        Flat { outer: Some(outer), front: None, back: None }
    }

    fn next(&mut self) -> Option<U::Item> {
        loop {
            if let Some(item) = step_or_clear(&mut self.front, U::next) {
                return Some(item);
            }
            match step_fused(&mut self.outer, I::next) {
                Some(inner) if Shortcuts::<U>::IS_SINGLE => {
                    if let Some(item) = inner.into_iter().next() {
                        return Some(item);
                    }
                }
                Some(inner) => self.front = Some(inner.into_iter()),
                None => return step_or_clear(&mut self.back, U::next),
            }
        }
    }

    fn pass_over(&mut self) -> bool {
        if Shortcuts::<U>::IS_SINGLE {
            return matches!(self.next(), Some(_));
        }
        while !pass_over_or_clear(&mut self.front) {
            match step_fused(&mut self.outer, I::next) {
                Some(inner) => self.front = Some(inner.into_iter()),
                None => return pass_over_or_clear(&mut self.back),
            }
        }
        true
    }

    fn next_back(&mut self) -> Option<U::Item>
    where
        I: DoubleEndedIterator,
        U: DoubleEndedIterator,
    {
        loop {
            if let Some(item) = step_or_clear(&mut self.back, U::next_back) {
                return Some(item);
            }
            match step_fused(&mut self.outer, I::next_back) {
                Some(inner) if Shortcuts::<U>::IS_SINGLE => {
                    if let Some(item) = inner.into_iter().next() {
                        return Some(item);
                    }
                }
                Some(inner) => self.back = Some(inner.into_iter()),
                None => return step_or_clear(&mut self.front, U::next_back),
            }
        }
    }

    fn size_hint(&self) -> SizeHint {
        let (started, outer) = (add_hints(hint_of(&self.front), hint_of(&self.back)), hint_of(&self.outer));
        let rest = match (I::Item::model_fixed_length, outer) {
            (Some(length), (least, most)) => {
                (least.saturating_mul(length), most.and_then(|most| most.checked_mul(length)))
            }
            (None, (0, Some(0))) => outer,
            (None, (_, most)) if Shortcuts::<U>::IS_SINGLE => (0, most),
            // std also has an upper bound when the inner iterators borrow ones with a single item.
            (None, _) => (0, if executing() { None } else { any() }),
        };
        add_hints(started, rest)
    }

    fn extent(&self) -> Extent {
        let is_stored =
            |part: &Option<U>| part.as_ref().is_none_or(|inner| matches!(inner.model_extent(), Extent::Stored));
        let outer_fits = match (&self.outer, I::Item::model_fixed_length) {
            // The hint is a product, and the arrays may be made one at a time, or take no room.
            (Some(outer), Some(length)) => {
                let are_stored = Shortcuts::<I>::IS_IN_MEMORY && !may_be_zero_sized::<U::Item>();
                matches!(outer.model_extent(), Extent::Stored) && (length <= SHORT_ARRAY || are_stored)
            }
            (Some(outer), None) => !matches!(outer.model_extent(), Extent::Unknown),
            (None, _) => true,
        };
        if outer_fits && is_stored(&self.front) && is_stored(&self.back) {
            Extent::PartlyStored
        } else {
            Extent::Unknown
        }
    }

    /// Whether a fold's closure is dropped before the outer iterator. It is if the inner ones have a single item, as
    /// those of a type that the caller chooses may.
    fn gives_closure_away(&self) -> bool {
        (Shortcuts::<U>::IS_SINGLE || perhaps()) && matches!((&self.front, &self.back), (None, None))
    }

    /// Folds over the inner iterators themselves.
    fn fold<S>(self, state: S, mut g: impl FnMut(S, U) -> S) -> S {
        let state = if let Some(front) = self.front { g(state, front) } else { state };
        let state = match self.outer {
            Some(outer) => outer.fold(state, |state, inner| g(state, inner.into_iter())),
            None => state,
        };
        if let Some(back) = self.back {
            g(state, back)
        } else {
            state
        }
    }

    fn rfold<S>(self, state: S, mut g: impl FnMut(S, U) -> S) -> S
    where
        I: DoubleEndedIterator,
    {
        let state = if let Some(back) = self.back { g(state, back) } else { state };
        let state = match self.outer {
            Some(outer) => outer.rfold(state, |state, inner| g(state, inner.into_iter())),
            None => state,
        };
        if let Some(front) = self.front {
            g(state, front)
        } else {
            state
        }
    }
}

pub struct Flatten<I: Iterator>
where
    I::Item: IntoIterator,
{
    pub(super) inner: Flat<I, <I::Item as IntoIterator>::IntoIter>,
}

pub struct FlatMap<I, U: IntoIterator, F> {
    pub(super) inner: Flat<Map<I, F>, U::IntoIter>,
}

macro_rules! flat {
    ([$($params:tt)*] $ty:ty, $outer:ty) => {
        impl<$($params)*> Iterator for $ty {
            type Item = U::Item;
            const model_nature: Nature = <$outer>::model_nature.and(<U::IntoIter>::model_nature).flattened(U::model_fixed_length.is_some());

            fn next(&mut self) -> Option<U::Item> {
                self.inner.next()
            }

            fn size_hint(&self) -> SizeHint {
                self.inner.size_hint()
            }

            fn model_pass_over(&mut self) -> bool {
                self.inner.pass_over()
            }

            fn nth(&mut self, n: usize) -> Option<U::Item> {
                steps::nth_passing_over(self, n)
            }

            fn model_extent(&self) -> Extent {
                self.inner.extent()
            }

            fn fold<S, G: FnMut(S, U::Item) -> S>(self, state: S, mut g: G) -> S {
                if may_need_drop::<G>() && self.inner.gives_closure_away() {
                    let Some(outer) = self.inner.outer else { return state };
                    return outer.fold(state, move |state, inner| inner.into_iter().fold(state, &mut g));
                }
                self.inner.fold(state, |state, inner| inner.fold(state, &mut g))
            }

            fn count(self) -> usize {
                self.inner.fold(0, |count, inner| super::count_on(count, inner.count(), Extent::Unknown))
            }

            fn last(self) -> Option<U::Item> {
                self.inner.fold(None, |last, inner| inner.last().or(last))
            }
        }

        impl<$($params)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator, U::IntoIter: DoubleEndedIterator {
            fn next_back(&mut self) -> Option<U::Item> {
                self.inner.next_back()
            }

            fn rfold<S, G: FnMut(S, U::Item) -> S>(self, state: S, mut g: G) -> S {
                if may_need_drop::<G>() && self.inner.gives_closure_away() {
                    let Some(outer) = self.inner.outer else { return state };
                    return outer.rfold(state, move |state, inner| inner.into_iter().rfold(state, &mut g));
                }
                self.inner.rfold(state, |state, inner| inner.rfold(state, &mut g))
            }
        }
    };
}
flat!([I: Iterator<Item = U>, U: IntoIterator] Flatten<I>, I);
flat!([I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U] FlatMap<I, U, F>, Map<I, F>);

impl<I: Iterator<Item = U> + Clone, U: IntoIterator> Clone for Flatten<I>
where
    U::IntoIter: Clone,
{
    fn clone(&self) -> Self {
        Flatten { inner: self.inner.clone() }
    }
}

impl<I: Clone, U: IntoIterator, F: Clone> Clone for FlatMap<I, U, F>
where
    U::IntoIter: Clone,
{
    fn clone(&self) -> Self {
        FlatMap { inner: self.inner.clone() }
    }
}
