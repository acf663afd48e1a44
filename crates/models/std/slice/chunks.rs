//! Iterators over runs of a given length.

use super::iter::{take_back, take_front};
use crate::common::*;

/// Declares an iterator from how it takes a run off each end of `rest`, which is not empty then.
macro_rules! chunks {
    ($($name:ident $pointer:ty { $($field:ident)? } |$this:ident, $length:ident| $front:expr, $back:expr;)*) => {$(
        pub struct $name<'a, T> {
            rest: $pointer,
            size: usize,
            $($field: $pointer,)?
        }

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = $pointer;
            const model_nature: Nature = Nature::SEQUENCE;

            fn next(&mut self) -> Option<$pointer> {
                let $this = self;
                let $length = len($this.rest);
                if $length > 0 { Some($front) } else { None }
            }

            exact_size!();

            fn model_extent(&self) -> Extent {
                Extent::of_sequence::<T>()
            }
        }

        impl<'a, T> DoubleEndedIterator for $name<'a, T> {
            fn next_back(&mut self) -> Option<$pointer> {
                let $this = self;
                let $length = len($this.rest);
                if $length > 0 { Some($back) } else { None }
            }
        }

        exact_size!([T] $name<'_, T>, |this| count_runs(len(this.rest), this.size));
    )*};
}

fn count_runs(length: usize, size: usize) -> usize {
    let count = if length == 0 { 0 } else { (length - 1) / size + 1 };
    assume(count <= length);
    count
}

/// The length of the one run that may be short.
fn odd_run(length: usize, size: usize) -> usize {
    (length - 1) % size + 1
}

macro_rules! families {
    ($($pointer:ty: $chunks:ident $exact:ident $reversed:ident $reversed_exact:ident;)*) => {$(
        chunks! {
            $chunks $pointer {} |this, length| take_front(&mut this.rest, smaller(length, this.size)),
                take_back(&mut this.rest, length - odd_run(length, this.size));
            $exact $pointer { remainder } |this, length| take_front(&mut this.rest, this.size),
                take_last(&mut this.rest, length, this.size);
            $reversed $pointer {} |this, length| take_last(&mut this.rest, length, smaller(length, this.size)),
                take_front(&mut this.rest, odd_run(length, this.size));
            $reversed_exact $pointer { remainder } |this, length| take_last(&mut this.rest, length, this.size),
                take_front(&mut this.rest, this.size);
        }
    )*};
}
families! {
    &'a [T]: Chunks ChunksExact RChunks RChunksExact;
    &'a mut [T]: ChunksMut ChunksExactMut RChunksMut RChunksExactMut;
}

/// Like `take_back`, but provers see the length of the result at once.
fn take_last<P>(rest: &mut P, length: usize, count: usize) -> P {
    subslice(take_back(rest, length - count), 0, count)
}

macro_rules! constructors {
    ($([$($mutable:tt)?] $chunks:ident $exact:ident $reversed:ident $reversed_exact:ident:
        $a:ident $b:ident $c:ident $d:ident;)*) => {$(
        pub fn $chunks(&$($mutable)? self, size: usize) -> $a<'_, T> {
            check::call(size != 0);
            $a { rest: &$($mutable)? self.0, size }
        }

        pub fn $exact(&$($mutable)? self, size: usize) -> $b<'_, T> {
            check::call(size != 0);
            let length = len(&self.0);
            let (rest, remainder) = split_at(&$($mutable)? self.0, length - length % size);
            assume(len(remainder) < size);
            $b { rest, size, remainder }
        }

        pub fn $reversed(&$($mutable)? self, size: usize) -> $c<'_, T> {
            check::call(size != 0);
            $c { rest: &$($mutable)? self.0, size }
        }

        pub fn $reversed_exact(&$($mutable)? self, size: usize) -> $d<'_, T> {
            check::call(size != 0);
            let odd = len(&self.0) % size;
            let (remainder, rest) = split_at(&$($mutable)? self.0, odd);
            $d { rest, size, remainder }
        }
    )*};
}

impl<T> Of<[T]> {
    constructors! {
        [] chunks chunks_exact rchunks rchunks_exact: Chunks ChunksExact RChunks RChunksExact;
        [mut] chunks_mut chunks_exact_mut rchunks_mut rchunks_exact_mut:
            ChunksMut ChunksExactMut RChunksMut RChunksExactMut;
    }

    pub fn windows(&self, size: usize) -> Windows<'_, T> {
        check::call(size != 0);
        let length = len(&self.0);
        Windows { items: &self.0, size, front: 0, back: if size <= length { length - size + 1 } else { 0 } }
    }
}

impl<'a, T> ChunksExact<'a, T> {
    pub fn remainder(&self) -> &'a [T] {
        self.remainder
    }
}

impl<'a, T> RChunksExact<'a, T> {
    pub fn remainder(&self) -> &'a [T] {
        self.remainder
    }
}

impl<'a, T> ChunksExactMut<'a, T> {
    pub fn into_remainder(self) -> &'a mut [T] {
        self.remainder
    }
}

impl<'a, T> RChunksExactMut<'a, T> {
    pub fn into_remainder(self) -> &'a mut [T] {
        self.remainder
    }
}

pub struct Windows<'a, T> {
    items: &'a [T],
    size: usize,
    /// The windows that are left start at the positions from `front` to `back`.
    front: usize,
    back: usize,
}

impl<'a, T> Iterator for Windows<'a, T> {
    type Item = &'a [T];
    const model_nature: Nature = Nature::SEQUENCE;

    fn next(&mut self) -> Option<&'a [T]> {
        if self.front >= self.back {
            return None;
        }
        self.front += 1;
        Some(subslice(self.items, self.front - 1, self.size))
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::of_sequence::<T>()
    }
}

impl<'a, T> DoubleEndedIterator for Windows<'a, T> {
    fn next_back(&mut self) -> Option<&'a [T]> {
        if self.front >= self.back {
            return None;
        }
        self.back -= 1;
        Some(subslice(self.items, self.back, self.size))
    }
}

exact_size!([T] Windows<'_, T>, |this| this.back - this.front);

macro_rules! cloneable {
    ($($name:ident)*) => {$(
        impl<T> Clone for $name<'_, T> {
            fn clone(&self) -> Self {
                read(self)
            }
        }
    )*};
}
cloneable!(Chunks ChunksExact RChunks RChunksExact Windows);
