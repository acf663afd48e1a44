//! The methods of `*const T` and `*mut T`.

use crate::common::*;
use crate::{cmp, ptr};

/// A count of elements within one allocation.
fn signed<T>(count: usize) -> isize {
    assume(computing() || min_size_of::<T>() == 0 || count <= isize::MAX as usize);
    cast(count)
}

macro_rules! pointers {
    ($(*$kind:tt)*) => {$(
        impl<T: ?Sized> Of<*$kind T> {
            /// To the interpreter, what is not initialised is zero.
            pub fn is_null(self) -> bool {
                if executing() { eq(self.0, uninit()) } else { raw::order(self.0, ptr::null::<u8>()) == 0 }
            }

            pub fn cast<U>(self) -> *$kind U { raw::cast(self.0) }
            pub fn addr(self) -> usize { raw::address(self.0) }

            pub fn as_ref<'a>(self) -> Option<&'a T> {
                if Of(self.0).is_null() { None } else { Some(dereference(self.0)) }
            }
        }

        impl<T> Of<*$kind T> {
            pub fn read(self) -> T { ptr::read(self.0) }
            pub fn read_unaligned(self) -> T { raw::read(self.0) }
            pub fn read_volatile(self) -> T { raw::read(self.0) }
            pub fn copy_to(self, target: *mut T, count: usize) { raw::copy(self.0, target, count) }
            pub fn copy_to_nonoverlapping(self, target: *mut T, count: usize) { raw::copy(self.0, target, count) }

            pub fn offset(self, count: isize) -> *$kind T { raw::offset(self.0, count) }
            pub fn add(self, count: usize) -> *$kind T { raw::offset(self.0, signed::<T>(count)) }
            pub fn sub(self, count: usize) -> *$kind T { raw::offset(self.0, wrapping_sub(0, signed::<T>(count))) }
            pub fn wrapping_add(self, count: usize) -> *$kind T { self.wrapping_offset(cast(count)) }
            pub fn wrapping_sub(self, count: usize) -> *$kind T { self.wrapping_offset(wrapping_sub(0, cast(count))) }
            pub fn byte_add(self, count: usize) -> *$kind T { raw::cast(Of(self.cast::<u8>()).add(count)) }
            pub fn byte_sub(self, count: usize) -> *$kind T { raw::cast(Of(self.cast::<u8>()).sub(count)) }
            pub fn byte_offset(self, count: isize) -> *$kind T { raw::cast(raw::offset(self.cast::<u8>(), count)) }

            pub fn wrapping_offset(self, count: isize) -> *$kind T {
                if executing() {
                    return raw::offset(self.0, count);
                }
                raw::at_address(wrapping_add(raw::address(self.0), wrapping_mul(cast(count), size_of::<T>())))
            }

            pub fn offset_from_unsigned(self, origin: *const T) -> usize {
                cast(self.offset_from(origin))
            }

            /// It stops the interpreter, whose addresses are its own.
            pub fn align_offset(self, alignment: usize) -> usize {
                check::call(alignment.is_power_of_two());
                any()
            }

            pub fn offset_from(self, origin: *const T) -> isize {
                check::call(min_size_of::<T>() > 0 || size_of::<T>() > 0);
                raw::distance(self.0, origin)
            }
        }

        impl<T: ?Sized> cmp::PartialEq for *$kind T {
            fn eq(&self, other: &Self) -> bool {
                eq(*self, *other)
            }
        }

        impl<T: ?Sized> cmp::Eq for *$kind T {}
    )*};
}
pointers!(*const *mut);

impl<T: ?Sized> Of<*const T> {
    pub fn cast_mut(self) -> *mut T {
        self.0 as *mut T
    }
}

impl<T: ?Sized> Of<*mut T> {
    pub fn cast_const(self) -> *const T {
        self.0
    }

    pub fn as_mut<'a>(self) -> Option<&'a mut T> {
        if Of(self.0).is_null() {
            None
        } else {
            Some(dereference(self.0))
        }
    }

    pub fn drop_in_place(self) {
        ptr::drop_in_place(self.0)
    }
}

impl<T> Of<*mut T> {
    pub fn write(self, value: T) {
        ptr::write(self.0, value)
    }

    pub fn write_unaligned(self, value: T) {
        raw::write(self.0, value)
    }

    pub fn write_volatile(self, value: T) {
        raw::write(self.0, value)
    }

    pub fn write_bytes(self, byte: u8, count: usize) {
        raw::fill(self.0, byte, count)
    }

    pub fn replace(self, value: T) -> T {
        ptr::replace(self.0, value)
    }

    pub fn swap(self, other: *mut T) {
        ptr::swap(self.0, other)
    }

    pub fn copy_from(self, source: *const T, count: usize) {
        raw::copy(source, self.0, count)
    }

    pub fn copy_from_nonoverlapping(self, source: *const T, count: usize) {
        raw::copy(source, self.0, count)
    }
}
