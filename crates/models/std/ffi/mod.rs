//! The strings of the operating system and of C.
//!
//! A borrowed one is a struct around a slice of bytes. Only the interpreter can cast a reference to it, so provers keep its
//! length and lose its content.

mod c_str;
pub mod os_str;

use crate::common::*;
pub use c_str::{CStr, CString, FromBytesUntilNulError, FromBytesWithNulError, NulError};
pub use os_str::{OsStr, OsString};

/// Whether `unwanted` is absent. Provers look at any one byte, so only a check may rest on the answer.
pub(crate) fn lacks(bytes: &[u8], unwanted: u8) -> bool {
    if executing() {
        !bytes.contains(&unwanted)
    } else {
        len(bytes) == 0 || bytes[any_below(len(bytes))] != unwanted
    }
}

/// Implements what `$borrowed { bytes: [u8] }` and its owned form `$owned { bytes: Vec<u8> }` all have.
macro_rules! byte_string {
    ($borrowed:ident, $owned:ident) => {
        impl $borrowed {
            pub(crate) fn around(bytes: &[u8]) -> &$borrowed {
                let this: &$borrowed = if executing() { raw::cast(bytes) } else { any() };
                assume(len(&this.bytes) == len(bytes));
                this
            }

            fn copied(&self) -> $owned {
                $owned { bytes: Vec { items: seq_copy(&self.bytes) } }
            }
        }

        impl $owned {
            fn boxed(self) -> Box<$borrowed> {
                if executing() { raw::cast(self.bytes.items) } else { any() }
            }
        }

        impl std::ops::Deref for $owned {
            type Target = $borrowed;

            fn deref(&self) -> &$borrowed {
                $borrowed::around(&self.bytes.items)
            }
        }

        impl crate::borrow::ToOwned for $borrowed {
            type Owned = $owned;

            fn to_owned(&self) -> $owned {
                self.copied()
            }
        }

        impl crate::convert::AsRef<$borrowed> for $borrowed {
            fn as_ref(&self) -> &$borrowed {
                self
            }
        }

        impl Clone for $owned {
            fn clone(&self) -> $owned {
                $owned { bytes: Vec { items: seq_copy(&self.bytes.items) } }
            }
        }

        impl Clone for Box<$borrowed> {
            fn clone(&self) -> Self {
                self.copied().boxed()
            }
        }

        crate::convert::views!([] $owned => $borrowed);
        crate::fmt::forward!([] $owned => $borrowed, |this| this, Debug);
        crate::ffi::byte_string!(ordered $borrowed);
        crate::ffi::byte_string!(ordered $owned);

        crate::convert::conversions! {
            [] &$borrowed => Box<$borrowed>, |this| this.copied().boxed();
            [] $owned => Box<$borrowed>, |this| this.boxed();
            [] Box<$borrowed> => $owned, |this| this.copied();
            [] &$borrowed => crate::rc::Rc<$borrowed>, |this| Self::from_box(this.copied().boxed());
            [] $owned => crate::rc::Rc<$borrowed>, |this| Self::from_box(this.boxed());
            [] &$borrowed => crate::sync::Arc<$borrowed>, |this| Self::from_box(this.copied().boxed());
            [] $owned => crate::sync::Arc<$borrowed>, |this| Self::from_box(this.boxed());
            ['a] &'a $borrowed => crate::borrow::Cow<'a, $borrowed>, |this| Self::Borrowed(this);
            ['a] &'a $owned => crate::borrow::Cow<'a, $borrowed>, |this| Self::Borrowed(this);
            [] $owned => crate::borrow::Cow<'_, $borrowed>, |this| Self::Owned(this);
            [] crate::borrow::Cow<'_, $borrowed> => $owned, |this| this.into_owned();
        }
    };
    // The borrowed type has the methods `equals`, `order` and `feed`.
    (ordered $ty:ident) => {
        impl crate::cmp::PartialEq for $ty {
            fn eq(&self, other: &$ty) -> bool {
                self.equals(other)
            }
        }

        impl crate::cmp::Eq for $ty {}

        impl crate::cmp::PartialOrd for $ty {
            fn partial_cmp(&self, other: &$ty) -> Option<Ordering> {
                Some(self.order(other))
            }
        }

        impl crate::cmp::Ord for $ty {
            fn cmp(&self, other: &$ty) -> Ordering {
                self.order(other)
            }

            fn model_is_total() -> bool {
                true
            }
        }

        impl crate::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.feed(state)
            }
        }
    };
}
pub(crate) use byte_string;

/// Writes the methods by which [`byte_string`] compares and hashes, for a type that goes by its bytes alone.
macro_rules! bytewise {
    () => {
        fn equals(&self, other: &Self) -> bool {
            len(&self.bytes) == len(&other.bytes) && if executing() { self.bytes == other.bytes } else { any() }
        }

        fn order(&self, other: &Self) -> Ordering {
            if executing() {
                self.bytes.cmp(&other.bytes)
            } else {
                any()
            }
        }

        fn feed<H: std::hash::Hasher>(&self, state: &mut H) {
            state.write_usize(len(&self.bytes));
            state.write(&self.bytes)
        }
    };
}
use bytewise;

/// Implements `PartialEq`, both ways, between types that can each be seen as a `$common`.
macro_rules! equal_as {
    ($common:ident: $($left:ty, $right:ty;)*) => {$(
        crate::ffi::equal_as!($common: $left => $right);
        crate::ffi::equal_as!($common: $right => $left);
    )*};
    ($common:ident: $left:ty => $right:ty) => {
        impl crate::cmp::PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                $common::new(self).equals($common::new(other))
            }
        }
    };
}
pub(crate) use equal_as;

/// Writes the methods that `OsString` and `PathBuf` have from their vector.
macro_rules! buffer_methods {
    () => {
        pub fn new() -> Self {
            Self { bytes: Vec::new() }
        }

        pub fn with_capacity(capacity: usize) -> Self {
            Self { bytes: Vec::with_capacity(capacity) }
        }

        pub fn capacity(&self) -> usize {
            self.bytes.capacity()
        }

        pub fn clear(&mut self) {
            self.bytes.clear()
        }

        pub fn reserve(&mut self, more: usize) {
            self.bytes.reserve(more)
        }

        pub fn reserve_exact(&mut self, more: usize) {
            self.bytes.reserve(more)
        }
    };
}
pub(crate) use buffer_methods;
