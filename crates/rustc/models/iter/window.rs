//! Adaptors that choose items by their position.

use crate::common::*;
use crate::num::saturating_sub;

#[derive(Clone, Debug)]
pub struct Skip<I> {
    pub(super) iter: I,
    pub(super) n: usize,
}

impl<I: Iterator> Skip<I> {
    /// Drops the items that are still to be skipped. False if the original ends among them.
    fn catch_up(&mut self) -> bool {
        let n = crate::mem::replace(&mut self.n, 0);
        n == 0 || self.iter.nth(n - 1).is_some()
    }
}

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let n = self.n;
        self.n = 0;
        if n > 0 {
            self.iter.nth(n)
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
        if self.len() > 0 {
            self.iter.next_back()
        } else {
            None
        }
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

    fn next(&mut self) -> Option<I::Item> {
        if self.taken >= self.limit {
            return None;
        }
        self.taken += 1;
        self.iter.next()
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
        self.iter.nth_back(excess)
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

    fn next(&mut self) -> Option<I::Item> {
        let skipped = if self.started { self.gap } else { 0 };
        self.started = true;
        self.iter.nth(skipped)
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
        let excess = self.iter.len() % (self.gap + 1);
        self.iter.nth_back(if self.started {
            excess
        } else if excess == 0 {
            self.gap
        } else {
            excess - 1
        })
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for StepBy<I> {}
