use crate::common::*;
use crate::convert::conversions;
use crate::ptr;

pub struct NonNull<T: ?Sized>(*mut T);

impl<T: ?Sized> NonNull<T> {
    pub fn new(pointer: *mut T) -> Option<Self> {
        if Of(pointer).is_null() {
            None
        } else {
            Some(NonNull(pointer))
        }
    }

    pub fn new_unchecked(pointer: *mut T) -> Self {
        NonNull(pointer)
    }

    pub fn as_ptr(self) -> *mut T {
        self.0
    }

    pub fn as_ref<'a>(&self) -> &'a T {
        dereference(self.0)
    }

    pub fn as_mut<'a>(&mut self) -> &'a mut T {
        dereference(self.0)
    }

    pub fn drop_in_place(self) {
        ptr::drop_in_place(self.0)
    }

    pub fn cast<U>(self) -> NonNull<U> {
        NonNull(raw::cast(self.0))
    }
}

impl<T> NonNull<T> {
    pub fn dangling() -> Self {
        NonNull(raw::cast(raw::allocate(ptr::null_mut(), 0, 0)))
    }

    pub fn offset(self, count: isize) -> Self {
        NonNull(raw::offset(self.0, count))
    }

    pub fn add(self, count: usize) -> Self {
        NonNull(Of(self.0).add(count))
    }

    pub fn sub(self, count: usize) -> Self {
        NonNull(Of(self.0).sub(count))
    }

    pub fn read(self) -> T {
        ptr::read(self.0)
    }

    pub fn write(self, value: T) {
        ptr::write(self.0, value)
    }

    pub fn byte_add(self, count: usize) -> Self {
        NonNull(Of(self.0).byte_add(count))
    }

    pub fn offset_from(self, origin: Self) -> isize {
        Of(self.0).offset_from(origin.0)
    }

    pub fn offset_from_unsigned(self, origin: Self) -> usize {
        Of(self.0).offset_from_unsigned(origin.0)
    }

    pub fn read_unaligned(self) -> T {
        raw::read(self.0)
    }

    pub fn copy_to(self, target: Self, count: usize) {
        raw::copy(self.0, target.0, count)
    }

    pub fn copy_to_nonoverlapping(self, target: Self, count: usize) {
        raw::copy(self.0, target.0, count)
    }

    pub fn copy_from_nonoverlapping(self, source: Self, count: usize) {
        raw::copy(source.0, self.0, count)
    }

    pub fn write_bytes(self, byte: u8, count: usize) {
        raw::fill(self.0, byte, count)
    }
}

impl<T> NonNull<[T]> {
    pub fn slice_from_raw_parts(start: NonNull<T>, length: usize) -> Self {
        NonNull(raw::slice(start.0, length))
    }
}

impl<T: ?Sized> Clone for NonNull<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for NonNull<T> {}

impl<T: ?Sized> PartialEq for NonNull<T> {
    fn eq(&self, other: &Self) -> bool {
        eq(self.0, other.0)
    }
}

impl<T: ?Sized> Eq for NonNull<T> {}

conversions! {
    [T: ?Sized] &mut T => NonNull<T>, |target| NonNull(target);
    [T: ?Sized] &T => NonNull<T>, |target| NonNull(target as *const T as *mut T);
}
