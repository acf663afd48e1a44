//! What nearly every model uses.
//!
//! The iterator traits, `Vec` and `String` are ours, because models reach into them. Other names keep their usual
//! meaning: the real items, which the language's own syntax works with.

pub(crate) use crate::intrinsics::*;
pub(crate) use crate::iter::{
    DoubleEndedIterator, ExactSizeIterator, Extend, Extent, FromIterator, IntoIterator, Iterator,
};
pub(crate) use crate::num::Int;
pub(crate) use crate::string::String;
pub(crate) use crate::vec::Vec;
pub(crate) use crate::Of;
pub(crate) use std::cmp::Ordering;

/// There std has no clock, and panics where a lock would wait.
pub(crate) const IS_BARE_WASM: bool = cfg!(bare_wasm);

pub(crate) type SizeHint = (usize, Option<usize>);

/// Any position below `length`.
pub(crate) fn any_below(length: usize) -> usize {
    let position = any();
    assume(position < length);
    position
}

pub(crate) fn smaller(a: usize, b: usize) -> usize {
    if b < a {
        b
    } else {
        a
    }
}

/// Writes the `size_hint` and `len` of an iterator that knows how many items it has left.
macro_rules! exact_size {
    ([$($params:tt)*] $ty:ty, |$this:ident| $left:expr) => {
        impl<$($params)*> ExactSizeIterator for $ty {
            fn len(&self) -> usize {
                let $this = self;
                $left
            }
        }
    };
    () => {
        fn size_hint(&self) -> SizeHint {
            let left = ExactSizeIterator::len(self);
            (left, Some(left))
        }
    };
}
pub(crate) use exact_size;

/// Implements the iterator traits for a struct whose field `inner` is an exact, double-ended iterator.
macro_rules! wrap_iterator {
    ([$($params:tt)*] $ty:ty => $item:ty, |$inner:pat_param| $convert:expr) => {
        impl<$($params)*> Iterator for $ty {
            type Item = $item;

            fn next(&mut self) -> Option<$item> {
                match self.inner.next() {
                    Some($inner) => Some($convert),
                    None => None,
                }
            }

            fn nth(&mut self, n: usize) -> Option<$item> {
                match self.inner.nth(n) {
                    Some($inner) => Some($convert),
                    None => None,
                }
            }

            fn size_hint(&self) -> SizeHint {
                self.inner.size_hint()
            }

            fn model_extent(&self) -> Extent {
                self.inner.model_extent()
            }
        }

        impl<$($params)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<$item> {
                match self.inner.next_back() {
                    Some($inner) => Some($convert),
                    None => None,
                }
            }
        }

        exact_size!([$($params)*] $ty, |this| this.inner.len());
    };
}
pub(crate) use wrap_iterator;

/// Implements comparison, hashing and formatting for a type by those of the value that it holds or points to.
/// Two values that are `$identical` may be equal without a look at what they hold.
macro_rules! transparent {
    ([$($params:tt)*] $ty:ty => $target:ty, |$this:ident| $view:expr $(, $identical:path)?) => {
        impl<$($params)*> crate::cmp::PartialEq for $ty where $target: PartialEq {
            fn eq(&self, other: &Self) -> bool {
                $(if !executing() && $identical(self, other) && any() {
                    return true;
                })?
                <$target as PartialEq>::eq({ let $this = self; $view }, { let $this = other; $view })
            }
        }

        impl<$($params)*> crate::cmp::Eq for $ty where $target: Eq {}

        impl<$($params)*> crate::cmp::PartialOrd for $ty where $target: PartialOrd {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                <$target as PartialOrd>::partial_cmp({ let $this = self; $view }, { let $this = other; $view })
            }
        }

        impl<$($params)*> crate::cmp::Ord for $ty where $target: Ord {
            fn cmp(&self, other: &Self) -> Ordering {
                <$target as Ord>::cmp({ let $this = self; $view }, { let $this = other; $view })
            }
        }

        impl<$($params)*> crate::hash::Hash for $ty where $target: std::hash::Hash {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $this = self;
                <$target as std::hash::Hash>::hash($view, state)
            }
        }

        crate::fmt::forward!([$($params)*] $ty => $target, |$this| $view, Debug Display);
    };
}
pub(crate) use transparent;

/// Makes a type an error whose message is fixed.
macro_rules! error_message {
    ($name:ident, $message:literal) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($message)
            }
        }

        impl std::error::Error for $name {}
    };
}
pub(crate) use error_message;

/// Declares an error type that holds nothing.
macro_rules! fixed_error {
    ($name:ident, $message:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub(crate) ());
        crate::common::error_message!($name, $message);
    };
}
pub(crate) use fixed_error;
