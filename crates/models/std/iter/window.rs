//! Adaptors that choose items by their position.

use super::leaves_out_items;
use super::nature::{nth_back_by_any_route, nth_by_any_route};
use crate::common::*;
use crate::num::saturating_sub;

#[derive(Clone, Debug)]
pub struct Skip<I> {
    pub(super) iter: I,
    pub(super) n: usize,
}

impl<I: Iterator> Skip<I> {
    /// For the translation, the adaptors and collections that go by positions see that this one is `uneven`.
    fn may_go_by_positions() -> bool {
        Shortcuts::<I>::SHOWS_INDEXING && perhaps()
    }

    /// Drops the items that are still to be skipped. False if the original ends among them.
    fn catch_up(&mut self) -> bool {
        let n = crate::mem::replace(&mut self.n, 0);
        n == 0 || self.iter.nth(n - 1).is_some()
    }
}

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;
    const model_nature: Nature = {
        let inner = I::model_nature;
        Nature { uneven: inner.uneven || (inner.indexed && !inner.quiet), single: false, ..inner }
    };

    fn next(&mut self) -> Option<I::Item> {
        // Going by positions, std makes the skipped items only together with the first one that is kept.
        if Self::may_go_by_positions() && matches!(self.size_hint().1, Some(0)) {
            return None;
        }
        let n = self.n;
        self.n = 0;
        if n > 0 {
            nth_by_any_route(&mut self.iter, n)
        } else {
            self.iter.next()
        }
    }

    fn size_hint(&self) -> SizeHint {
        let (least, most) = self.iter.size_hint();
        (saturating_sub(least, self.n), if let Some(most) = most { Some(saturating_sub(most, self.n)) } else { None })
    }

    fn model_extent(&self) -> Extent {
        self.iter.model_extent()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        if !add_overflows(self.n, n) {
            let skipped = crate::mem::replace(&mut self.n, 0);
            return self.iter.nth(skipped + n);
        }
        if self.catch_up() {
            self.iter.nth(n)
        } else {
            None
        }
    }

    fn model_pass_over(&mut self) -> bool {
        while self.n > 0 {
            if !self.iter.model_pass_over() {
                return false;
            }
            self.n -= 1;
        }
        self.iter.model_pass_over()
    }

    fn count(mut self) -> usize {
        if self.catch_up() {
            self.iter.count()
        } else {
            0
        }
    }

    fn last(mut self) -> Option<I::Item> {
        if self.catch_up() {
            self.iter.last()
        } else {
            None
        }
    }

    fn fold<S, G: FnMut(S, I::Item) -> S>(mut self, state: S, g: G) -> S {
        if self.catch_up() {
            self.iter.fold(state, g)
        } else {
            state
        }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let left = self.len();
        if left == 0 {
            None
        } else if left == 1 && Self::may_go_by_positions() {
            self.next()
        } else {
            let item = self.iter.next_back();
            // If it is only passing over the item, std notices that the length was a lie.
            if matches!(item, None) && !self.iter.model_extent().is_countable() {
                check::call(!perhaps());
            }
            item
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let left = self.len();
        if n < left {
            return self.iter.nth_back(n);
        }
        if left > 0 {
            self.iter.nth_back(left - 1);
        }
        None
    }

    fn model_forget_last(&mut self) {
        self.iter.model_forget_last()
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Skip<I> {}

/// It counts upwards, which keeps it at a fixed distance from the counters beside it.
#[derive(Clone, Debug)]
pub struct Take<I> {
    pub(super) iter: I,
    pub(super) taken: usize,
    pub(super) limit: usize,
}

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;
    const model_nature: Nature = I::model_nature.stepped();

    fn next(&mut self) -> Option<I::Item> {
        if self.taken >= self.limit {
            return None;
        }
        self.taken += 1;
        let item = self.iter.next();
        // Under `try_fold`, a step that finds nothing does not count. The hint of what has a length hides that.
        if !Shortcuts::<I>::IS_QUIET && matches!(item, None) && perhaps() {
            self.taken -= 1;
        }
        item
    }

    fn model_pass_over(&mut self) -> bool {
        let has_item = self.taken < self.limit && self.iter.model_pass_over();
        if has_item {
            self.taken += 1;
        }
        has_item
    }

    fn fold<S, G: FnMut(S, I::Item) -> S>(mut self, mut state: S, mut g: G) -> S {
        if Shortcuts::<I>::IS_INDEXED && Shortcuts::<I>::IS_UNEVEN && executing() {
            leaves_out_items();
        }
        while let Some(item) = self.next() {
            state = g(state, item);
        }
        state
    }

    fn size_hint(&self) -> SizeHint {
        let left = self.limit - self.taken;
        if left == 0 {
            return (0, Some(0));
        }
        let (least, most) = self.iter.size_hint();
        (smaller(least, left), Some(if let Some(most) = most { smaller(most, left) } else { left }))
    }

    fn model_extent(&self) -> Extent {
        match self.iter.model_extent() {
            Extent::Endless => Extent::Countable,
            extent => extent,
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let left = self.limit - self.taken;
        if n < left {
            self.taken += n + 1;
            return self.iter.nth(n);
        }
        if left > 0 {
            self.iter.nth(left - 1);
            self.taken = self.limit;
        }
        None
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Take<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let left = self.limit - self.taken;
        if left == 0 {
            return None;
        }
        self.limit -= 1;
        let excess = saturating_sub(self.iter.len(), left);
        nth_back_by_any_route(&mut self.iter, excess)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let (left, length) = (self.limit - self.taken, self.iter.len());
        if n < left {
            self.limit -= n + 1;
            return self.iter.nth_back(saturating_sub(length, left) + n);
        }
        if length > 0 {
            self.iter.nth_back(length - 1);
        }
        None
    }

    fn rfold<S, G: FnMut(S, I::Item) -> S>(mut self, state: S, g: G) -> S {
        let left = self.limit - self.taken;
        if left == 0 {
            return state;
        }
        let length = self.iter.len();
        if length > left && matches!(self.iter.nth_back(length - left - 1), None) {
            return state;
        }
        self.iter.rfold(state, g)
    }
}

impl<I: Iterator> ExactSizeIterator for Take<I> {}

#[derive(Clone, Debug)]
pub struct StepBy<I> {
    pub(super) iter: I,
    /// How many items lie between two that are yielded.
    pub(super) gap: usize,
    pub(super) started: bool,
}

impl<I> StepBy<I> {
    /// How many of so many items are yielded.
    fn among(&self, count: usize) -> usize {
        if self.started {
            count / (self.gap + 1)
        } else if count == 0 {
            0
        } else {
            1 + (count - 1) / (self.gap + 1)
        }
    }
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;
    const model_nature: Nature = I::model_nature.stepped();

    fn next(&mut self) -> Option<I::Item> {
        if Shortcuts::<I>::OVERRIDES && !self.started {
            self.started = true;
            return nth_by_any_route(&mut self.iter, 0);
        }
        let skipped = if self.started { self.gap } else { 0 };
        self.started = true;
        self.iter.nth(skipped)
    }

    fn nth(&mut self, mut n: usize) -> Option<I::Item> {
        if !self.started {
            self.started = true;
            let first = self.iter.next();
            if n == 0 {
                return first;
            }
            n -= 1;
        }
        // The item is `(n + 1) * step` ahead. If a `usize` cannot say so, std gets there in several moves.
        let step = self.gap + 1;
        while n >= usize::MAX / step {
            let strides = if executing() { usize::MAX / step } else { any_below(n) + 1 };
            self.iter.nth(wrapping_mul(strides, step).wrapping_sub(1));
            n -= strides;
        }
        self.iter.nth(n * step + self.gap)
    }

    fn size_hint(&self) -> SizeHint {
        let (least, most) = self.iter.size_hint();
        (self.among(least), if let Some(most) = most { Some(self.among(most)) } else { None })
    }

    fn model_extent(&self) -> Extent {
        self.iter.model_extent()
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for StepBy<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let after_last = self.after_last();
        self.iter.nth_back(after_last)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let skipped = n.saturating_mul(self.gap + 1).saturating_add(self.after_last());
        self.iter.nth_back(skipped)
    }
}

impl<I: ExactSizeIterator> StepBy<I> {
    /// How many of the original's items come after the last one that is yielded.
    fn after_last(&self) -> usize {
        let excess = self.iter.len() % (self.gap + 1);
        if self.started {
            excess
        } else if excess == 0 {
            self.gap
        } else {
            excess - 1
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for StepBy<I> {}
