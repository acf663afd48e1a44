//! What the provided methods do, for overrides that need it.

use crate::common::*;

pub(crate) fn nth<I: Iterator + ?Sized>(iter: &mut I, mut n: usize) -> Option<I::Item> {
    while n > 0 {
        let Some(_) = iter.next() else { return None };
        n -= 1;
    }
    iter.next()
}

pub(crate) fn nth_back<I: DoubleEndedIterator + ?Sized>(iter: &mut I, mut n: usize) -> Option<I::Item> {
    while n > 0 {
        let Some(_) = iter.next_back() else { return None };
        n -= 1;
    }
    iter.next_back()
}

/// `nth` for an adaptor that has the iterators beneath it pass over items without making them.
pub(crate) fn nth_passing_over<I: Iterator>(iter: &mut I, mut n: usize) -> Option<I::Item> {
    while n > 0 {
        if !iter.model_pass_over() {
            return None;
        }
        n -= 1;
    }
    iter.next()
}
