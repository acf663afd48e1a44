//! Adaptors over two iterators, or over one again and again.

use super::{leaves_out_items, steps};
use crate::common::*;
use crate::num::{checked_add, saturating_add, Arithmetic};

pub(super) fn add_hints(a: SizeHint, b: SizeHint) -> SizeHint {
    (saturating_add(a.0, b.0), if let (Some(a), Some(b)) = (a.1, b.1) { checked_add(a, b) } else { None })
}

/// Takes a step of `part`, and forgets it once it is empty.
pub(super) fn step_or_clear<I, T>(part: &mut Option<I>, step: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    let Some(iter) = part else { return None };
    let item = step(iter);
    if let None = item {
        *part = None;
    }
    item
}

pub(super) fn pass_over_or_clear<I: Iterator>(part: &mut Option<I>) -> bool {
    step_or_clear(part, |iter| if iter.model_pass_over() { Some(()) } else { None }).is_some()
}

pub(super) fn hint_of<I: Iterator>(part: &Option<I>) -> SizeHint {
    if let Some(iter) = part {
        iter.size_hint()
    } else {
        (0, Some(0))
    }
}

#[derive(Clone, Debug)]
pub struct Chain<A, B> {
    a: Option<A>,
    b: Option<B>,
    /// Kept, because each part is dropped once it is empty.
    extent: Extent,
}

impl<A: Iterator, B: Iterator> Chain<A, B> {
    pub(super) fn new(a: A, b: B) -> Self {
        let extent = match (a.model_extent(), b.model_extent()) {
            (Extent::Stored, Extent::Stored) if usize::BITS >= 64 => Extent::Stored,
            (a, b) if !a.is_known() || !b.is_known() => Extent::Unknown,
            _ => Extent::Endless,
        };
        Chain { a: Some(a), b: Some(b), extent }
    }
}

pub fn chain<A: IntoIterator, B: IntoIterator<Item = A::Item>>(a: A, b: B) -> Chain<A::IntoIter, B::IntoIter> {
    a.into_iter().chain(b)
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Chain<A, B> {
    type Item = A::Item;
    const model_nature: Nature = A::model_nature.and(B::model_nature).stepped();

    fn next(&mut self) -> Option<A::Item> {
        if let Some(item) = step_or_clear(&mut self.a, A::next) {
            return Some(item);
        }
        if let Some(b) = &mut self.b {
            b.next()
        } else {
            None
        }
    }

    fn size_hint(&self) -> SizeHint {
        add_hints(hint_of(&self.a), hint_of(&self.b))
    }

    fn model_extent(&self) -> Extent {
        self.extent
    }

    fn nth(&mut self, mut n: usize) -> Option<A::Item> {
        while n > 0 && pass_over_or_clear(&mut self.a) {
            n -= 1;
        }
        if let Some(item) = step_or_clear(&mut self.a, A::next) {
            return Some(item);
        }
        if let Some(b) = &mut self.b {
            b.nth(n)
        } else {
            None
        }
    }

    fn model_pass_over(&mut self) -> bool {
        pass_over_or_clear(&mut self.a) || self.b.as_mut().is_some_and(B::model_pass_over)
    }

    fn find<P: FnMut(&A::Item) -> bool>(&mut self, mut predicate: P) -> Option<A::Item> {
        step_or_clear(&mut self.a, |a| a.find(&mut predicate)).or_else(|| self.b.as_mut()?.find(predicate))
    }

    fn count(self) -> usize {
        self.a.map_or(0, A::count).plus(self.b.map_or(0, B::count))
    }

    fn last(self) -> Option<A::Item> {
        let of_first = self.a.and_then(A::last);
        self.b.and_then(B::last).or(of_first)
    }

    fn fold<S, G: FnMut(S, A::Item) -> S>(self, state: S, mut g: G) -> S {
        let state = if let Some(a) = self.a { a.fold(state, &mut g) } else { state };
        if let Some(b) = self.b {
            b.fold(state, g)
        } else {
            state
        }
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator for Chain<A, B> {
    fn nth_back(&mut self, mut n: usize) -> Option<A::Item> {
        while let Some(item) = step_or_clear(&mut self.b, B::next_back) {
            if n == 0 {
                return Some(item);
            }
            n -= 1;
        }
        self.a.as_mut()?.nth_back(n)
    }

    fn rfind<P: FnMut(&A::Item) -> bool>(&mut self, mut predicate: P) -> Option<A::Item> {
        step_or_clear(&mut self.b, |b| b.rfind(&mut predicate)).or_else(|| self.a.as_mut()?.rfind(predicate))
    }

    fn rfold<S, G: FnMut(S, A::Item) -> S>(self, state: S, mut g: G) -> S {
        let state = if let Some(b) = self.b { b.rfold(state, &mut g) } else { state };
        if let Some(a) = self.a {
            a.rfold(state, g)
        } else {
            state
        }
    }

    fn next_back(&mut self) -> Option<A::Item> {
        if let Some(item) = step_or_clear(&mut self.b, B::next_back) {
            return Some(item);
        }
        if let Some(a) = &mut self.a {
            a.next_back()
        } else {
            None
        }
    }
}

/// Its `Debug` has no model, since that shows the parts of only some types.
#[derive(Clone)]
pub struct Zip<A, B> {
    pub(super) a: A,
    pub(super) b: B,
}

pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> {
    a.into_iter().zip(b)
}

impl<A: Iterator, B: Iterator> Zip<A, B> {
    fn may_stop_early() -> bool {
        if !Shortcuts::<A>::SHOWS_COUNTING && !Shortcuts::<Self>::IS_UNEVEN && Shortcuts::<A>::IS_QUIET {
            return false;
        }
        if !executing() {
            // `B` may be the caller's choice, and `fold` comes here too.
            return Shortcuts::<A>::SHOWS_COUNTING && any();
        }
        Shortcuts::<Self>::IS_INDEXED && (!Shortcuts::<A>::IS_QUIET || Shortcuts::<B>::IS_UNEVEN) && leaves_out_items()
    }
}

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const model_nature: Nature = {
        let both = A::model_nature.and(B::model_nature);
        Nature { uneven: both.uneven || (both.counted && !A::model_nature.quiet), overrides: false, ..both }
    };

    fn next(&mut self) -> Option<Self::Item> {
        // Where std knows both lengths, it may not ask the first for an item that has no partner.
        if Self::may_stop_early() && matches!(self.size_hint().1, Some(0)) {
            return None;
        }
        let Some(a) = self.a.next() else { return None };
        let Some(b) = self.b.next() else { return None };
        Some((a, b))
    }

    fn fold<S, G: FnMut(S, Self::Item) -> S>(mut self, mut state: S, mut g: G) -> S {
        if Shortcuts::<Self>::IS_UNEVEN && executing() {
            leaves_out_items();
        }
        while let Some(item) = self.next() {
            state = g(state, item);
        }
        state
    }

    fn size_hint(&self) -> SizeHint {
        let (a, b) = (self.a.size_hint(), self.b.size_hint());
        let most = match (a.1, b.1) {
            (Some(a), Some(b)) => Some(smaller(a, b)),
            (most, None) | (None, most) => most,
        };
        (smaller(a.0, b.0), most)
    }

    fn model_extent(&self) -> Extent {
        match (self.a.model_extent(), self.b.model_extent()) {
            (a, b) if !a.is_known() || !b.is_known() => Extent::Unknown,
            (Extent::Stored, _) | (_, Extent::Stored) => Extent::Stored,
            (Extent::Countable, _) | (_, Extent::Countable) => Extent::Countable,
            _ => Extent::Endless,
        }
    }
}

impl<A: DoubleEndedIterator + ExactSizeIterator, B: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator
    for Zip<A, B>
{
    fn next_back(&mut self) -> Option<Self::Item> {
        let (in_a, in_b) = (self.a.len(), self.b.len());
        for _ in in_b..in_a {
            trim(&mut self.a);
        }
        for _ in in_a..in_b {
            trim(&mut self.b);
        }
        if Shortcuts::<Self>::SHOWS_INDEXING && leaves_out_items() && (in_a == 0 || in_b == 0) {
            return None;
        }
        match (self.a.next_back(), self.b.next_back()) {
            (Some(a), Some(b)) => Some((a, b)),
            (None, None) => None,
            _ => {
                // One of the lengths was a lie.
                check::call(self.model_extent().is_countable());
                unreachable()
            }
        }
    }

    fn model_forget_last(&mut self) {
        let (in_a, in_b) = (self.a.len(), self.b.len());
        let left = crate::num::saturating_sub(smaller(in_a, in_b), 1);
        for _ in left..in_a {
            self.a.model_forget_last();
        }
        for _ in left..in_b {
            self.b.model_forget_last();
        }
    }
}

/// Drops the last item of the longer side of a zip. Going by positions, std may never make it.
fn trim<I: DoubleEndedIterator>(longer: &mut I) {
    if Shortcuts::<I>::SHOWS_INDEXING && perhaps() {
        longer.model_forget_last();
    } else {
        longer.next_back();
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}

#[derive(Clone, Debug)]
pub struct Cycle<I> {
    pub(super) original: I,
    pub(super) iter: I,
}

impl<I: Iterator + Clone> Iterator for Cycle<I> {
    type Item = I::Item;
    const model_nature: Nature = Nature { overrides: I::model_nature.overrides, ..Nature::COMPUTED };

    fn next(&mut self) -> Option<I::Item> {
        if let Some(item) = self.iter.next() {
            return Some(item);
        }
        self.iter = self.original.clone();
        self.iter.next()
    }

    fn model_pass_over(&mut self) -> bool {
        if self.iter.model_pass_over() {
            return true;
        }
        self.iter = self.original.clone();
        self.iter.model_pass_over()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        steps::nth_passing_over(self, n)
    }

    fn size_hint(&self) -> SizeHint {
        match self.original.size_hint() {
            (0, Some(0)) => (0, Some(0)),
            (0, _) => (0, None),
            _ => (usize::MAX, None),
        }
    }

    fn model_extent(&self) -> Extent {
        if !self.original.model_extent().is_known() {
            Extent::Unknown
        } else {
            Extent::Endless
        }
    }
}
