//! Indexing of slices and strings.

use crate::common::*;
use crate::ops::{self, Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use crate::str::is_boundary;

pub trait SliceIndex<T: ?Sized> {
    type Output: ?Sized;
    fn get(self, items: &T) -> Option<&Self::Output>;
    fn get_mut(self, items: &mut T) -> Option<&mut Self::Output>;
    fn index(self, items: &T) -> &Self::Output;
    fn index_mut(self, items: &mut T) -> &mut Self::Output;
}

impl<T> SliceIndex<[T]> for usize {
    type Output = T;

    fn get(self, items: &[T]) -> Option<&T> {
        if self < len(items) {
            Some(&items[self])
        } else {
            None
        }
    }

    fn get_mut(self, items: &mut [T]) -> Option<&mut T> {
        if self < len(items) {
            Some(&mut items[self])
        } else {
            None
        }
    }

    fn index(self, items: &[T]) -> &T {
        check::index(self < len(items));
        &items[self]
    }

    fn index_mut(self, items: &mut [T]) -> &mut T {
        check::index(self < len(items));
        &mut items[self]
    }
}

/// Each line gives the conditions under which a range fits a sequence, then its start and end.
macro_rules! ranges {
    ($($range:ty, |$this:ident, $length:ident| [$($fits:expr),*] $start:expr, $end:expr;)*) => {$(
        impl Span for $range {
            fn within(self, $length: usize) -> Option<(usize, usize)> {
                let $this = self;
                if $($fits)&&* { Some(($start, $end)) } else { None }
            }

            fn checked(self, $length: usize) -> (usize, usize) {
                let $this = self;
                $(check::range($fits);)*
                ($start, $end)
            }
        }
    )*};
}

/// A range of positions.
pub trait Span {
    /// Its start and end, if it fits a sequence of this length.
    fn within(self, length: usize) -> Option<(usize, usize)>;
    /// Fails if it does not fit.
    fn checked(self, length: usize) -> (usize, usize);
}

ranges! {
    Range<usize>, |range, length| [range.start <= range.end, range.end <= length] range.start, range.end;
    RangeFrom<usize>, |range, length| [range.start <= length] range.start, length;
    RangeTo<usize>, |range, length| [range.end <= length] 0, range.end;
    RangeToInclusive<usize>, |range, length| [range.end < length] 0, range.end + 1;
    RangeInclusive<usize>, |range, length| [range.end < length, range.start <= range.end + 1]
        if range.exhausted { range.end + 1 } else { range.start }, range.end + 1;
}

impl Span for RangeFull {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        Some((0, length))
    }

    fn checked(self, length: usize) -> (usize, usize) {
        (0, length)
    }
}

impl Span for (Bound<usize>, Bound<usize>) {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        let start = match self.0 {
            Bound::Included(start) => start,
            Bound::Excluded(before) => before.checked_add(1)?,
            Bound::Unbounded => 0,
        };
        let end = match self.1 {
            Bound::Included(last) => last.checked_add(1)?,
            Bound::Excluded(end) => end,
            Bound::Unbounded => length,
        };
        Range { start, end }.within(length)
    }

    fn checked(self, length: usize) -> (usize, usize) {
        ops::resolve(&self, length)
    }
}

macro_rules! select {
    ($get:ident $index:ident $pointer:ty, |$items:ident, $start:ident, $end:ident| $($aligned:expr),*) => {
        fn $get(self, $items: $pointer) -> Option<$pointer> {
            match self.within(len($items)) {
                Some(($start, $end)) if true $(&& $aligned)* => Some(subslice($items, $start, $end - $start)),
                _ => None,
            }
        }

        fn $index(self, $items: $pointer) -> $pointer {
            let ($start, $end) = self.checked(len($items));
            $(check::range($aligned);)*
            subslice($items, $start, $end - $start)
        }
    };
}

impl<T, R: Span> SliceIndex<[T]> for R {
    type Output = [T];
    select!(get index &[T], |items, start, end|);
    select!(get_mut index_mut &mut [T], |items, start, end|);
}

impl<R: Span> SliceIndex<str> for R {
    type Output = str;
    select!(get index &str, |text, start, end| is_boundary(text, start), is_boundary(text, end));
    select!(get_mut index_mut &mut str, |text, start, end| is_boundary(text, start), is_boundary(text, end));
}

macro_rules! indexed {
    ($([$($params:tt)*] $ty:ty => $target:ty, |$this:ident| $shared:expr, $mutable:expr;)*) => {$(
        impl<I: SliceIndex<$target>, $($params)*> ops::Index<I> for $ty {
            type Output = I::Output;

            fn index(&self, index: I) -> &I::Output {
                let $this = self;
                index.index($shared)
            }
        }

        impl<I: SliceIndex<$target>, $($params)*> ops::IndexMut<I> for $ty {
            fn index_mut(&mut self, index: I) -> &mut I::Output {
                let $this = self;
                index.index_mut($mutable)
            }
        }
    )*};
}
indexed! {
    [T] [T] => [T], |items| items, items;
    [T, const N: usize] [T; N] => [T], |items| items, items;
    [T] Vec<T> => [T], |vec| &vec.items, &mut vec.items;
    [] str => str, |text| text, text;
    [] String => str, |text| text.as_str(), text.as_mut_str();
}
