//! Every collection is a vector.

pub mod binary_heap;
pub mod btree_map;
pub mod btree_set;
pub mod hash_map;
pub mod hash_set;
mod map;
mod merge;
mod set;
pub mod vec_deque;

pub use binary_heap::BinaryHeap;
pub use btree_map::BTreeMap;
pub use btree_set::BTreeSet;
pub use hash_map::HashMap;
pub use hash_set::HashSet;
pub use vec_deque::VecDeque;

crate::common::fixed_error!(TryReserveError, "memory allocation failed");

/// The methods that every struct around one `Vec` has.
macro_rules! vector_methods {
    () => {
        pub fn new() -> Self {
            Self(Vec::new())
        }

        pub fn with_capacity(capacity: usize) -> Self {
            Self(Vec::with_capacity(capacity))
        }

        pub fn capacity(&self) -> usize {
            self.0.capacity()
        }

        pub fn reserve(&mut self, more: usize) {
            self.0.reserve(more)
        }

        pub fn reserve_exact(&mut self, more: usize) {
            self.0.reserve(more)
        }

        pub fn try_reserve(&mut self, more: usize) -> Result<(), super::TryReserveError> {
            self.0.try_reserve(more)
        }

        pub fn try_reserve_exact(&mut self, more: usize) -> Result<(), super::TryReserveError> {
            self.0.try_reserve(more)
        }

        pub fn shrink_to_fit(&mut self) {}
        pub fn shrink_to(&mut self, _: usize) {}
        pub fn len(&self) -> usize {
            self.0.len()
        }

        pub fn is_empty(&self) -> bool {
            self.0.is_empty()
        }

        pub fn clear(&mut self) {
            self.0.clear()
        }

        pub fn iter(&self) -> Iter<'_, T> {
            Iter { inner: slice::Iter::new(&self.0) }
        }
    };
}
use vector_methods;

/// Declares iterators that wrap those of a vector.
macro_rules! iterators {
    ($($name:ident[$($params:tt)*] $inner:ty => $item:ty, |$from:pat_param| $convert:expr $(, $order:ident)?;)*) => {$(
        pub struct $name<$($params)*> {
            inner: $inner,
        }
        wrap_iterator!([$($params)*] $name<$($params)*> => $item, |$from| $convert, Nature::SEQUENCE, {
            $(super::ends!($order);)?
        });

        impl<$($params)*> Clone for $name<$($params)*> where $inner: Clone {
            fn clone(&self) -> Self {
                $name { inner: self.inner.clone() }
            }
        }
    )*};
}
use iterators;

/// An iterator over what is `Sorted` finds its least and greatest items at its ends, and compares nothing. So does one
/// over a B-tree's `Values` find its last. One over what is `Unsorted` is counted without a step.
macro_rules! ends {
    (Unsorted) => {
        fn count(self) -> usize {
            self.inner.len()
        }
    };
    (UnsortedKeys) => {
        super::ends!(Unsorted, |(key, _)| key);
    };
    (UnsortedValues) => {
        super::ends!(Unsorted, |(_, value)| value);
    };
    // Unlike `next`, a hash map's `fold` drops the other half of a pair only after the closure has run.
    (Unsorted, |$pair:pat_param| $half:expr) => {
        super::ends!(Unsorted);

        fn fold<B, F: FnMut(B, Self::Item) -> B>(self, state: B, mut f: F) -> B {
            self.inner.fold(state, |state, $pair| f(state, $half))
        }
    };
    (Values) => {
        fn last(mut self) -> Option<Self::Item> {
            self.next_back()
        }
    };
    (Sorted) => {
        fn min(mut self) -> Option<Self::Item> {
            self.next()
        }

        fn max(mut self) -> Option<Self::Item> {
            self.next_back()
        }

        super::ends!(Values);
    };
}
use ends;

/// Declares an iterator over a part of a B-tree, which does not know its length.
macro_rules! range {
    ([$($params:tt)*] $inner:ty => $item:ty, |$from:pat_param| $convert:expr) => {
        pub struct Range<$($params)*> {
            inner: $inner,
        }

        impl<$($params)*> Iterator for Range<$($params)*> {
            type Item = $item;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<$item> {
                if let Some($from) = self.inner.next() { Some($convert) } else { None }
            }

            fn model_extent(&self) -> Extent {
                self.inner.model_extent()
            }

            super::ends!(Sorted);
        }

        impl<$($params)*> DoubleEndedIterator for Range<$($params)*> {
            fn next_back(&mut self) -> Option<$item> {
                if let Some($from) = self.inner.next_back() { Some($convert) } else { None }
            }
        }

        impl<$($params)*> Clone for Range<$($params)*> {
            fn clone(&self) -> Self {
                Range { inner: self.inner.clone() }
            }
        }
    };
}
use range;
