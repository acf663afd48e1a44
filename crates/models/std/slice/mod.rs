mod chunks;
mod compare;
mod index;
mod iter;
mod modify;
mod sort;
mod split;

use crate::common::*;
use crate::convert;
pub use chunks::*;
pub(crate) use compare::{equal, equal_as_slices};
pub use index::SliceIndex;
pub(crate) use iter::{take_back, take_front};
pub use iter::{Iter, IterMut};
pub(crate) use modify::{clone_each, repeat, swap};
pub use modify::{Concat, Join};
pub(crate) use sort::sort;
pub use split::*;

/// Declares a method for shared slices and its twin for mutable ones, from one body.
macro_rules! twins {
    ($(fn $shared:ident / $mutable:ident $([$($params:tt)*])? ($items:ident $(, $arg:ident: $input:ty)*)
        -> $output:ty, $output_mut:ty $body:block)*) => {$(
        pub fn $shared $(<$($params)*>)? (&self $(, $arg: $input)*) -> $output {
            let $items = &self.0;
            $body
        }

        pub fn $mutable $(<$($params)*>)? (&mut self $(, $arg: $input)*) -> $output_mut {
            let $items = &mut self.0;
            $body
        }
    )*};
}

pub fn from_ref<T>(item: &T) -> &[T] {
    let items: &[T] = raw::slice(item, 1usize);
    assume(len(items) == 1);
    items
}

pub fn from_mut<T>(item: &mut T) -> &mut [T] {
    let items: &mut [T] = raw::slice(item, 1usize);
    assume(len(items) == 1);
    items
}

pub fn from_raw_parts<'a, T>(start: *const T, length: usize) -> &'a [T] {
    let items: &[T] = raw::slice(start, length);
    assume(len(items) == length);
    items
}

pub fn from_raw_parts_mut<'a, T>(start: *mut T, length: usize) -> &'a mut [T] {
    let items: &mut [T] = raw::slice(start, length);
    assume(len(items) == length);
    items
}

impl<T> Of<[T]> {
    pub fn as_ptr(&self) -> *const T {
        raw::cast(&self.0)
    }

    pub fn as_mut_ptr(&mut self) -> *mut T {
        raw::cast(&mut self.0)
    }

    pub fn as_ptr_range(&self) -> std::ops::Range<*const T> {
        let start = self.as_ptr();
        start..raw::offset(start, cast(len(&self.0)))
    }

    pub fn as_mut_ptr_range(&mut self) -> std::ops::Range<*mut T> {
        let (length, start) = (len(&self.0), self.as_mut_ptr());
        start..raw::offset(start, cast(length))
    }

    pub fn len(&self) -> usize {
        len(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        len(&self.0) == 0
    }

    pub fn first(&self) -> Option<&T> {
        if len(&self.0) > 0 {
            Some(&self.0[0])
        } else {
            None
        }
    }

    pub fn first_mut(&mut self) -> Option<&mut T> {
        if len(&self.0) > 0 {
            Some(&mut self.0[0])
        } else {
            None
        }
    }

    pub fn last(&self) -> Option<&T> {
        if len(&self.0) > 0 {
            Some(&self.0[len(&self.0) - 1])
        } else {
            None
        }
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        if len(&self.0) > 0 {
            Some(&mut self.0[len(&self.0) - 1])
        } else {
            None
        }
    }

    pub fn split_first(&self) -> Option<(&T, &[T])> {
        if len(&self.0) > 0 {
            Some((&self.0[0], subslice(&self.0, 1, len(&self.0) - 1)))
        } else {
            None
        }
    }

    pub fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        if len(&self.0) == 0 {
            return None;
        }
        let (first, rest) = split_at(&mut self.0, 1);
        Some((&mut first[0], rest))
    }

    pub fn split_last(&self) -> Option<(&T, &[T])> {
        let length = len(&self.0);
        if length > 0 {
            Some((&self.0[length - 1], subslice(&self.0, 0, length - 1)))
        } else {
            None
        }
    }

    pub fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        let length = len(&self.0);
        if length == 0 {
            return None;
        }
        let (rest, last) = split_at(&mut self.0, length - 1);
        Some((&mut last[0], rest))
    }

    pub fn get<I: SliceIndex<[T]>>(&self, index: I) -> Option<&I::Output> {
        index.get(&self.0)
    }

    pub fn get_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Option<&mut I::Output> {
        index.get_mut(&mut self.0)
    }

    pub fn get_unchecked<I: SliceIndex<[T]>>(&self, index: I) -> &I::Output {
        Of(index.get(&self.0)).unwrap_unchecked()
    }

    pub fn get_unchecked_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> &mut I::Output {
        Of(index.get_mut(&mut self.0)).unwrap_unchecked()
    }

    pub fn iter(&self) -> Iter<'_, T> {
        Iter { items: &self.0, front: 0, back: len(&self.0) }
    }

    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut::new(&mut self.0)
    }

    twins! {
        fn split_at / split_at_mut (items, middle: usize) -> (&[T], &[T]), (&mut [T], &mut [T]) {
            check::range(middle <= len(items));
            split_at(items, middle)
        }

        fn split_at_checked / split_at_mut_checked (items, middle: usize)
            -> Option<(&[T], &[T])>, Option<(&mut [T], &mut [T])> {
            if middle <= len(items) { Some(split_at(items, middle)) } else { None }
        }

        fn first_chunk / first_chunk_mut [const N: usize] (items) -> Option<&[T; N]>, Option<&mut [T; N]> {
            if N <= len(items) { Some(cast_pointer(subslice(items, 0, N))) } else { None }
        }

        fn last_chunk / last_chunk_mut [const N: usize] (items) -> Option<&[T; N]>, Option<&mut [T; N]> {
            let length = len(items);
            if N <= length { Some(cast_pointer(subslice(items, length - N, N))) } else { None }
        }

        fn split_at_unchecked / split_at_mut_unchecked (items, middle: usize) -> (&[T], &[T]), (&mut [T], &mut [T]) {
            assume(middle <= len(items));
            split_at(items, middle)
        }

        fn as_array / as_mut_array [const N: usize] (items) -> Option<&[T; N]>, Option<&mut [T; N]> {
            if N == len(items) { Some(cast_pointer(items)) } else { None }
        }

        fn split_last_chunk / split_last_chunk_mut [const N: usize] (items)
            -> Option<(&[T], &[T; N])>, Option<(&mut [T], &mut [T; N])> {
            let middle = len(items).checked_sub(N)?;
            let (rest, chunk) = split_at(items, middle);
            Some((rest, cast_pointer(chunk)))
        }

        fn split_first_chunk / split_first_chunk_mut [const N: usize] (items)
            -> Option<(&[T; N], &[T])>, Option<(&mut [T; N], &mut [T])> {
            if N > len(items) {
                return None;
            }
            let (chunk, rest) = split_at(items, N);
            Some((cast_pointer(chunk), rest))
        }
    }

    pub fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        check::call(N != 0);
        let (whole, rest) = split_at(&self.0, len(&self.0) - len(&self.0) % N);
        (from_raw_parts(raw::cast(whole), len(&self.0) / N), rest)
    }

    pub fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        check::call(N != 0);
        let length = len(&self.0);
        let (whole, rest) = split_at(&mut self.0, length - length % N);
        (from_raw_parts_mut(raw::cast(whole), length / N), rest)
    }

    pub fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| *item == *wanted)
    }

    pub fn starts_with(&self, prefix: &[T]) -> bool
    where
        T: PartialEq,
    {
        len(prefix) <= len(&self.0) && equal(prefix, subslice(&self.0, 0, len(prefix)))
    }

    pub fn ends_with(&self, suffix: &[T]) -> bool
    where
        T: PartialEq,
    {
        len(suffix) <= len(&self.0) && equal(suffix, subslice(&self.0, len(&self.0) - len(suffix), len(suffix)))
    }

    pub fn strip_prefix<P: AsRef<[T]> + ?Sized>(&self, prefix: &P) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let prefix = prefix.as_ref();
        if len(prefix) <= len(&self.0) && equal(subslice(&self.0, 0, len(prefix)), prefix) {
            Some(split_at(&self.0, len(prefix)).1)
        } else {
            None
        }
    }

    pub fn strip_suffix<P: AsRef<[T]> + ?Sized>(&self, suffix: &P) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let suffix = suffix.as_ref();
        if len(suffix) <= len(&self.0) && equal(split_at(&self.0, len(&self.0) - len(suffix)).1, suffix) {
            Some(subslice(&self.0, 0, len(&self.0) - len(suffix)))
        } else {
            None
        }
    }

    pub fn to_vec(&self) -> Vec<T>
    where
        T: Clone,
    {
        Vec::cloned_from(&self.0)
    }

    pub fn into_vec<Allocator>(items: Box<[T]>) -> Vec<T> {
        Vec { items }
    }
}

impl<T> convert::AsRef<[T]> for [T] {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> convert::AsMut<[T]> for [T] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}
