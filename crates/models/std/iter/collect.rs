//! The traits that consume a whole iterator.

use crate::collections::hash_map::Slots;
use crate::common::{executing, Extent, IntoIterator, Iterator, Nature, SizeHint};
use crate::num::{Arithmetic, Operand};
use crate::vec::{check_capacity, check_capacity_at_most};

pub trait FromIterator<A>: Sized {
    fn from_iter<T: IntoIterator<Item = A>>(iter: T) -> Self;
}

pub trait Extend<A> {
    fn extend<T: IntoIterator<Item = A>>(&mut self, iter: T);
}

pub trait Sum<A = Self>: Sized {
    fn sum<I: Iterator<Item = A>>(iter: I) -> Self;
}

pub trait Product<A = Self>: Sized {
    fn product<I: Iterator<Item = A>>(iter: I) -> Self;
}

impl<T: Arithmetic, A: Operand<Value = T>> Sum<A> for T {
    fn sum<I: Iterator<Item = A>>(iter: I) -> T {
        iter.fold(T::EMPTY_SUM, |sum, item| sum.plus(item.value()))
    }
}

impl<T: Arithmetic, A: Operand<Value = T>> Product<A> for T {
    fn product<I: Iterator<Item = A>>(iter: I) -> T {
        iter.fold(T::EMPTY_PRODUCT, |product, item| product.times(item.value()))
    }
}

impl FromIterator<()> for () {
    fn from_iter<T: IntoIterator<Item = ()>>(iter: T) {
        iter.into_iter().for_each(|()| {})
    }
}

impl<A, B, ToA: Extend<A>, ToB: Extend<B>> Extend<(A, B)> for (ToA, ToB) {
    fn extend<T: IntoIterator<Item = (A, B)>>(&mut self, iter: T) {
        let iter = iter.into_iter();
        // Each side reserves room first. Its elements' size is not known here, so take that of the pair.
        // A side may be a hash table, which needs more.
        if !iter.model_extent().fits_memory::<T::IntoIter, Slots<(A, B)>>() {
            let count = iter.size_hint().0;
            if executing() {
                check_capacity::<(A, B)>(count);
            } else {
                check_capacity_at_most::<Slots<(A, B)>>(count);
            }
        }
        iter.for_each(|(a, b)| {
            self.0.extend(Some(a));
            self.1.extend(Some(b));
        })
    }
}

impl<A, B, ToA: Default + Extend<A>, ToB: Default + Extend<B>> FromIterator<(A, B)> for (ToA, ToB) {
    fn from_iter<T: IntoIterator<Item = (A, B)>>(iter: T) -> Self {
        iter.into_iter().unzip()
    }
}

/// Yields the `Ok` values before the first `Err`, which it puts aside.
struct UntilError<'a, I, E> {
    iter: I,
    error: &'a mut Option<E>,
}

impl<T, E, I: Iterator<Item = Result<T, E>>> Iterator for UntilError<'_, I, E> {
    type Item = T;
    const model_nature: Nature = I::model_nature.selected();

    fn next(&mut self) -> Option<T> {
        match self.iter.next() {
            Some(Ok(value)) => return Some(value),
            Some(Err(error)) => *self.error = Some(error),
            None => {}
        }
        None
    }

    fn size_hint(&self) -> SizeHint {
        (0, if self.error.is_some() { Some(0) } else { self.iter.size_hint().1 })
    }

    fn model_extent(&self) -> Extent {
        self.iter.model_extent()
    }
}

macro_rules! short_circuiting {
    ($($trait:ident $method:ident $source:ident;)*) => {$(
        impl<A, E, V: $trait<A>> $trait<Result<A, E>> for Result<V, E> {
            fn $method<I: $source<Item = Result<A, E>>>(iter: I) -> Self {
                let mut error = None;
                let value = V::$method(UntilError { iter: IntoIterator::into_iter(iter), error: &mut error });
                if let Some(error) = error { Err(error) } else { Ok(value) }
            }
        }

        impl<A, V: $trait<A>> $trait<Option<A>> for Option<V> {
            fn $method<I: $source<Item = Option<A>>>(iter: I) -> Self {
                <Result<V, ()> as $trait<_>>::$method(IntoIterator::into_iter(iter).map(|item| item.ok_or(()))).ok()
            }
        }
    )*};
}
short_circuiting! {
    FromIterator from_iter IntoIterator;
    Sum sum Iterator;
    Product product Iterator;
}
