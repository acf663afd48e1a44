//! Allocation by hand. Memory is never reused, and never runs out.

use crate::common::*;
use crate::{mem, ptr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    size: usize,
    align: usize,
}

fixed_error!(LayoutError, "invalid parameters to Layout::from_size_align");

impl Layout {
    pub fn from_size_align(size: usize, align: usize) -> Result<Layout, LayoutError> {
        if align.is_power_of_two() && size <= isize::MAX as usize + 1 - align {
            Ok(Layout { size, align })
        } else {
            Err(LayoutError(()))
        }
    }

    pub fn from_size_align_unchecked(size: usize, align: usize) -> Layout {
        Layout { size, align }
    }

    pub fn new<T>() -> Layout {
        Layout { size: mem::size_of::<T>(), align: mem::align_of::<T>() }
    }

    pub fn array<T>(count: usize) -> Result<Layout, LayoutError> {
        match mem::size_of::<T>().checked_mul(count) {
            Some(size) if size <= isize::MAX as usize => Ok(Layout { size, align: mem::align_of::<T>() }),
            _ => Err(LayoutError(())),
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn align(&self) -> usize {
        self.align
    }

    pub fn align_to(&self, align: usize) -> Result<Layout, LayoutError> {
        if align.is_power_of_two() {
            Layout::from_size_align(self.size, self.align.max(align))
        } else {
            Err(LayoutError(()))
        }
    }

    pub fn pad_to_align(&self) -> Layout {
        Layout { size: self.size_padded_to(self.align), align: self.align }
    }

    pub fn extend(&self, next: Layout) -> Result<(Layout, usize), LayoutError> {
        let offset = self.size_padded_to(next.align);
        Ok((Layout::from_size_align(offset.wrapping_add(next.size), self.align.max(next.align))?, offset))
    }

    /// Nothing wraps, since a size is at most `isize::MAX` and an alignment one more.
    fn size_padded_to(&self, align: usize) -> usize {
        let mask = align.wrapping_sub(1);
        self.size.wrapping_add(mask) & !mask
    }
}

pub fn alloc(layout: Layout) -> *mut u8 {
    raw::allocate(ptr::null_mut(), 0, layout.size)
}

/// The interpreter's new memory is zero.
pub fn alloc_zeroed(layout: Layout) -> *mut u8 {
    alloc(layout)
}

pub fn realloc(old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
    raw::allocate(old, layout.size, size)
}

pub fn dealloc(_: *mut u8, _: Layout) {}
