//! Raw pointers. Provers follow those to whole values; the interpreter also runs casts and arithmetic.

mod methods;
mod non_null;

use crate::common::{self, dereference, raw};
use crate::mem;
pub use non_null::NonNull;

pub fn null<T>() -> *const T {
    raw::at_address(0)
}

pub fn null_mut<T>() -> *mut T {
    raw::at_address(0)
}

pub fn without_provenance<T>(address: usize) -> *const T {
    raw::at_address(address)
}

pub fn without_provenance_mut<T>(address: usize) -> *mut T {
    raw::at_address(address)
}

pub fn addr_eq<T: ?Sized, U: ?Sized>(a: *const T, b: *const U) -> bool {
    raw::order(a, b) == 0
}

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

pub fn swap_nonoverlapping<T>(a: *mut T, b: *mut T, count: usize) {
    for index in 0..count as isize {
        swap(raw::offset(a, index), raw::offset(b, index))
    }
}

pub fn read_unaligned<T>(source: *const T) -> T {
    raw::read(source)
}

pub fn write_unaligned<T>(target: *mut T, value: T) {
    raw::write(target, value)
}

pub fn read_volatile<T>(source: *const T) -> T {
    raw::read(source)
}

pub fn write_volatile<T>(target: *mut T, value: T) {
    raw::write(target, value)
}

pub fn write_bytes<T>(target: *mut T, byte: u8, count: usize) {
    raw::fill(target, byte, count)
}

pub fn copy<T>(source: *const T, target: *mut T, count: usize) {
    raw::copy(source, target, count)
}

pub fn copy_nonoverlapping<T>(source: *const T, target: *mut T, count: usize) {
    raw::copy(source, target, count)
}

pub fn slice_from_raw_parts<T>(start: *const T, length: usize) -> *const [T] {
    raw::slice(start, length)
}

pub fn slice_from_raw_parts_mut<T>(start: *mut T, length: usize) -> *mut [T] {
    raw::slice(start, length)
}
