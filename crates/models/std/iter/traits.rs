//! The traits around `Iterator`, and their impls for pointers to iterators.

use crate::common::{check, Extent, Iterator, Nature, Of, SizeHint};
use crate::ops::Try;
use std::ops::ControlFlow::{Break, Continue};

pub trait IntoIterator {
    type Item;
    type IntoIter: Iterator<Item = Self::Item>;
    fn into_iter(self) -> Self::IntoIter;

    /// Not in std: the length, if this is an array or a reference to one.
    const model_fixed_length: Option<usize> = None;
}

impl<I: Iterator> IntoIterator for I {
    type Item = I::Item;
    type IntoIter = I;
    fn into_iter(self) -> I {
        self
    }
}

pub trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item>;

    /// Not in std: drops the last item, and does not run what an adaptor would run to make it.
    fn model_forget_last(&mut self) {
        self.next_back();
    }

    fn nth_back(&mut self, mut n: usize) -> Option<Self::Item> {
        while n > 0 {
            let Some(_) = self.next_back() else { return None };
            n -= 1;
        }
        self.next_back()
    }

    fn rfold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut state: B, mut f: F) -> B
    where
        Self: Sized,
    {
        while let Some(item) = self.next_back() {
            state = f(state, item);
        }
        state
    }

    fn try_rfold<B, F: FnMut(B, Self::Item) -> R, R: Try<Output = B>>(&mut self, mut state: B, mut f: F) -> R
    where
        Self: Sized,
    {
        while let Some(item) = self.next_back() {
            match f(state, item).branch() {
                Continue(next) => state = next,
                Break(residual) => return R::from_residual(residual),
            }
        }
        R::from_output(state)
    }

    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<Self::Item>
    where
        Self: Sized,
    {
        while let Some(item) = self.next_back() {
            if predicate(&item) {
                return Some(item);
            }
        }
        None
    }
}

pub trait ExactSizeIterator: Iterator {
    fn len(&self) -> usize {
        let (least, most) = self.size_hint();
        if !self.model_extent().is_countable() {
            check::call(matches!(most, Some(most) if most == least));
        }
        least
    }
}

pub trait FusedIterator: Iterator {}

macro_rules! pointers {
    ($($ty:ty, $nature:expr, { $($more:tt)* })*) => {$(
        impl<I: Iterator + ?Sized> Iterator for $ty {
            type Item = I::Item;
            const model_nature: Nature = $nature;

            fn next(&mut self) -> Option<I::Item> {
                I::next(self)
            }

            fn size_hint(&self) -> SizeHint {
                I::size_hint(self)
            }

            fn model_extent(&self) -> Extent {
                I::model_extent(self)
            }

            fn nth(&mut self, n: usize) -> Option<I::Item> {
                I::nth(self, n)
            }

            $($more)*
        }

        impl<I: DoubleEndedIterator + ?Sized> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<I::Item> {
                I::next_back(self)
            }

            fn nth_back(&mut self, n: usize) -> Option<I::Item> {
                I::nth_back(self, n)
            }
        }

        impl<I: ExactSizeIterator + ?Sized> ExactSizeIterator for $ty {
            fn len(&self) -> usize {
                I::len(self)
            }
        }
    )*};
}
pointers! {
    // `I` may be a trait object, which has no constants to ask.
    &mut I, Nature { counted: true, ..Nature::UNKNOWN }, {
        fn model_pass_over(&mut self) -> bool {
            I::model_pass_over(self)
        }
    }
    Box<I>, Nature::UNKNOWN, {
        fn last(self) -> Option<I::Item> {
            Of(self).last_in_box()
        }
    }
}

/// A box passes `last` on unless it holds a trait object. Once linked, both impls are for `Box<I>`. The first is chosen
/// wherever it applies, since no model tells whether the bound of the second holds.
trait BoxedIterator<Item> {
    fn last_in_box(self) -> Option<Item>;
}

impl<I: Iterator> BoxedIterator<I::Item> for Box<I> {
    fn last_in_box(self) -> Option<I::Item> {
        I::last(*self)
    }
}

impl<I: Iterator + ?Sized> BoxedIterator<I::Item> for Of<Box<I>>
where
    Box<I>: std::fmt::Pointer,
{
    fn last_in_box(self) -> Option<I::Item> {
        self.0.fold(None, |_, item| Some(item))
    }
}
