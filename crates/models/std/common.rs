//! What nearly every model uses.
//!
//! The iterator traits, `Vec` and `String` are ours, because models reach into them. Other names keep their usual
//! meaning: the real items, which the language's own syntax works with.

pub(crate) use crate::intrinsics::*;
pub(crate) use crate::iter::{
    DoubleEndedIterator, ExactSizeIterator, Extend, Extent, FromIterator, IntoIterator, Iterator, Nature, Shortcuts,
};
pub(crate) use crate::num::Int;
pub(crate) use crate::string::String;
pub(crate) use crate::vec::Vec;
pub(crate) use crate::Of;
pub(crate) use std::cmp::Ordering;

/// There std has no clock, and panics where a lock would wait.
pub(crate) const IS_BARE_WASM: bool = cfg!(bare_wasm);

pub(crate) type SizeHint = (usize, Option<usize>);

/// Whether std does what it is free to do, or what another release of it does. Provers see both answers.
pub(crate) fn perhaps() -> bool {
    !executing() && any()
}

/// Whether std copies the bytes of a `T` where it is asked to clone it. Some releases do so for any type that is `Copy`.
pub(crate) fn clones_by_copying<T>() -> bool {
    is_plain::<T>() || (!may_need_drop::<T>() && perhaps())
}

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
        wrap_iterator!([$($params)*] $ty => $item, |$inner| $convert, Nature::SEQUENCE, {});
    };
    ([$($params:tt)*] $ty:ty => $item:ty, |$inner:pat_param| $convert:expr, $nature:expr, { $($more:tt)* }) => {
        impl<$($params)*> Iterator for $ty {
            type Item = $item;
            const model_nature: Nature = $nature;

            $($more)*

            fn next(&mut self) -> Option<$item> {
                match self.inner.next() {
                    Some($inner) => Some($convert),
                    None => None,
                }
            }

            fn nth(&mut self, n: usize) -> Option<$item> {
                // `$convert` may drop a part of each item before the rest.
                if may_need_drop::<$item>() && perhaps() {
                    return crate::iter::steps::nth(self, n);
                }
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

            fn nth_back(&mut self, n: usize) -> Option<$item> {
                if may_need_drop::<$item>() && perhaps() {
                    return crate::iter::steps::nth_back(self, n);
                }
                match self.inner.nth_back(n) {
                    Some($inner) => Some($convert),
                    None => None,
                }
            }
        }

        exact_size!([$($params)*] $ty, |this| this.inner.len());
    };
}
pub(crate) use wrap_iterator;

/// Implements comparison and hashing for a type by those of the value that it holds or points to. The operators in
/// brackets go to the value's own too. Two values that are `$identical` are equal without a look at what they hold.
macro_rules! transparent {
    ([$($params:tt)*] $ty:ty => $target:ty, |$this:ident| $view:expr, [$($ne:ident)?; $($order:ident)*],
        $identical:path) => {
        impl<$($params)*> crate::cmp::PartialEq for $ty where $target: PartialEq {
            fn eq(&self, other: &Self) -> bool {
                $identical(self, other)
                    || <$target as PartialEq>::eq({ let $this = self; $view }, { let $this = other; $view })
            }

            $(fn $ne(&self, other: &Self) -> bool {
                !$identical(self, other)
                    && <$target as PartialEq>::ne({ let $this = self; $view }, { let $this = other; $view })
            })?
        }

        impl<$($params)*> crate::cmp::Eq for $ty where $target: Eq {}

        impl<$($params)*> crate::cmp::PartialOrd for $ty where $target: PartialOrd {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                <$target as PartialOrd>::partial_cmp({ let $this = self; $view }, { let $this = other; $view })
            }

            $(fn $order(&self, other: &Self) -> bool {
                <$target as PartialOrd>::$order({ let $this = self; $view }, { let $this = other; $view })
            })*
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
    };
}
pub(crate) use transparent;

/// For [`transparent`], where values are always compared.
pub(crate) fn never_identical<T>(_: &T, _: &T) -> bool {
    false
}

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
