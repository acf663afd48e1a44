//! Raw pointers to whole values. Arithmetic on them has no model.

use crate::common::{self, any, dereference, executing, Of};
use crate::{cmp, mem};

pub fn eq<T: ?Sized>(a: *const T, b: *const T) -> bool {
    common::eq(a, b)
}

pub fn read<T>(source: *const T) -> T {
    common::read(dereference(source))
}

pub fn write<T>(target: *mut T, value: T) {
    common::write(dereference(target), value)
}

pub fn replace<T>(target: *mut T, value: T) -> T {
    mem::replace(dereference(target), value)
}

pub fn drop_in_place<T: ?Sized>(target: *mut T) {
    common::drop_in_place::<T>(dereference(target))
}

pub fn from_ref<T: ?Sized>(value: &T) -> *const T {
    value
}

pub fn from_mut<T: ?Sized>(value: &mut T) -> *mut T {
    value
}

/// The two may be one place.
pub fn swap<T>(a: *mut T, b: *mut T) {
    let (at_a, at_b) = (read(a), read(b));
    write(a, at_b);
    write(b, at_a);
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<T: ?Sized> Of<$ty> {
            /// The interpreter has no null pointers.
            pub fn is_null(self) -> bool {
                !executing() && any()
            }

            pub fn read(self) -> T where T: Sized {
                read(self.0)
            }
        }

        impl<T: ?Sized> cmp::PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                common::eq(*self, *other)
            }
        }

        impl<T: ?Sized> cmp::Eq for $ty {}
    )*};
}
pointers!(*const T, *mut T);

impl<T> Of<*mut T> {
    pub fn write(self, value: T) {
        write(self.0, value)
    }
}
