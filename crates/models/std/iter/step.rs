//! `Step`, and ranges of the types for which a crate implements it on a nightly compiler. Ranges of integers and of
//! characters have their own models, so no type of std implements it here.

use crate::common::*;
use crate::ops::{Range, RangeInclusive};

pub trait Step: Clone + PartialOrd + Sized {
    fn steps_between(start: &Self, end: &Self) -> (usize, Option<usize>);
    fn forward_checked(start: Self, count: usize) -> Option<Self>;
    fn backward_checked(start: Self, count: usize) -> Option<Self>;

    fn forward(start: Self, count: usize) -> Self {
        must_exist(Self::forward_checked(start, count))
    }

    fn backward(start: Self, count: usize) -> Self {
        must_exist(Self::backward_checked(start, count))
    }

    fn forward_unchecked(start: Self, count: usize) -> Self {
        Self::forward(start, count)
    }

    fn backward_unchecked(start: Self, count: usize) -> Self {
        Self::backward(start, count)
    }
}

fn must_exist<T>(value: Option<T>) -> T {
    check::unwrap(matches!(value, Some(_)));
    match value {
        Some(value) => value,
        None => unreachable(),
    }
}

fn successor<A: Step>(value: &A) -> A {
    must_exist(A::forward_checked(value.clone(), 1))
}

fn predecessor<A: Step>(value: &A) -> A {
    must_exist(A::backward_checked(value.clone(), 1))
}

/// An adaptor that passes over the items of a `Range` has std measure it, even an empty one, and jump within it.
fn may_be_measured<A: Step>(range: &Range<A>) {
    if perhaps() {
        let (least, most) = A::steps_between(&range.start, &range.end);
        let taken: usize = any();
        assume(match most {
            Some(most) => taken <= most,
            None => taken <= least,
        });
        must_exist(A::forward_checked(range.start.clone(), taken));
        must_exist(A::backward_checked(range.end.clone(), taken));
    }
}

/// The methods that look only at the two ends.
macro_rules! from_the_ends {
    () => {
        fn count(self) -> usize {
            must_exist(self.size_hint().1)
        }

        fn last(mut self) -> Option<A> {
            self.next_back()
        }

        fn min(mut self) -> Option<A>
        where
            A: Ord,
        {
            self.next()
        }

        fn max(mut self) -> Option<A>
        where
            A: Ord,
        {
            self.next_back()
        }
    };
}

impl<A: Step> Iterator for Of<Range<A>> {
    type Item = A;

    fn next(&mut self) -> Option<A> {
        let range = &mut self.0;
        may_be_measured(range);
        if range.start < range.end {
            let following = successor(&range.start);
            Some(crate::mem::replace(&mut range.start, following))
        } else {
            None
        }
    }

    fn size_hint(&self) -> SizeHint {
        if self.0.start < self.0.end {
            A::steps_between(&self.0.start, &self.0.end)
        } else {
            (0, Some(0))
        }
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        let range = &mut self.0;
        may_be_measured(range);
        match A::forward_checked(range.start.clone(), n) {
            Some(item) if item < range.end => {
                range.start = successor(&item);
                Some(item)
            }
            _ => {
                range.start = range.end.clone();
                None
            }
        }
    }

    from_the_ends!();
}

impl<A: Step> DoubleEndedIterator for Of<Range<A>> {
    fn next_back(&mut self) -> Option<A> {
        let range = &mut self.0;
        may_be_measured(range);
        if range.start < range.end {
            range.end = predecessor(&range.end);
            Some(range.end.clone())
        } else {
            None
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<A> {
        let range = &mut self.0;
        may_be_measured(range);
        match A::backward_checked(range.end.clone(), n) {
            Some(after_item) if after_item > range.start => {
                range.end = predecessor(&after_item);
                Some(range.end.clone())
            }
            _ => {
                range.end = range.start.clone();
                None
            }
        }
    }
}

/// Takes the item at which both ends have met. A fold first asks whether they are equal.
fn take_last<A: Step>(range: &mut RangeInclusive<A>, item: A) -> Option<A> {
    if perhaps() {
        let _ = range.start == range.end;
    }
    range.exhausted = true;
    Some(item)
}

impl<A: Step> Iterator for Of<RangeInclusive<A>> {
    type Item = A;

    fn next(&mut self) -> Option<A> {
        let range = &mut self.0;
        if range.is_empty() {
            None
        } else if range.start < range.end {
            let following = successor(&range.start);
            Some(crate::mem::replace(&mut range.start, following))
        } else {
            take_last(range, range.start.clone())
        }
    }

    fn size_hint(&self) -> SizeHint {
        if self.0.is_empty() {
            return (0, Some(0));
        }
        super::add_hints(A::steps_between(&self.0.start, &self.0.end), (1, Some(1)))
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        let range = &mut self.0;
        if range.is_empty() {
            return None;
        }
        let item = A::forward_checked(range.start.clone(), n);
        let order = item.as_ref().and_then(|item| item.partial_cmp(&range.end));
        match (item, order) {
            (Some(item), Some(Ordering::Less)) => {
                range.start = A::forward(item.clone(), 1);
                Some(item)
            }
            (Some(item), Some(Ordering::Equal)) => {
                range.start = item.clone();
                take_last(range, item)
            }
            _ => {
                (range.start, range.exhausted) = (range.end.clone(), true);
                None
            }
        }
    }

    from_the_ends!();
}

impl<A: Step> DoubleEndedIterator for Of<RangeInclusive<A>> {
    fn next_back(&mut self) -> Option<A> {
        let range = &mut self.0;
        if range.is_empty() {
            None
        } else if range.start < range.end {
            let preceding = predecessor(&range.end);
            Some(crate::mem::replace(&mut range.end, preceding))
        } else {
            take_last(range, range.end.clone())
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<A> {
        let range = &mut self.0;
        if range.is_empty() {
            return None;
        }
        let item = A::backward_checked(range.end.clone(), n);
        let order = item.as_ref().and_then(|item| item.partial_cmp(&range.start));
        match (item, order) {
            (Some(item), Some(Ordering::Greater)) => {
                range.end = A::backward(item.clone(), 1);
                Some(item)
            }
            (Some(item), Some(Ordering::Equal)) => {
                range.end = item.clone();
                take_last(range, item)
            }
            _ => {
                (range.end, range.exhausted) = (range.start.clone(), true);
                None
            }
        }
    }
}
