//! The buffers of vectored reads and writes.

use crate::common::*;

pub struct IoSliceMut<'a>(&'a mut [u8]);

#[derive(Clone, Copy)]
pub struct IoSlice<'a>(&'a [u8]);

macro_rules! slices {
    ($($name:ident $bytes:ty;)*) => {$(
        impl<'a> $name<'a> {
            pub fn new(bytes: $bytes) -> Self {
                // Windows keeps the length in 32 bits.
                if cfg!(not_unix) {
                    check::call(len(bytes) as u64 <= u32::MAX as u64 || any());
                }
                $name(bytes)
            }

            pub fn advance(&mut self, count: usize) {
                check::range(count <= len(self.0));
                crate::slice::take_front(&mut self.0, count);
            }

            pub fn advance_slices(slices: &mut &mut [Self], mut count: usize) {
                while len(*slices) > 0 && len(slices[0].0) <= count {
                    count -= len(crate::slice::take_front(slices, 1)[0].0);
                }
                match slices {
                    [first, ..] => first.advance(count),
                    [] => check::range(count == 0),
                }
            }
        }

        impl std::ops::Deref for $name<'_> {
            type Target = [u8];

            fn deref(&self) -> &[u8] {
                self.0
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&*self.0, f)
            }
        }
    )*};
}
slices! {
    IoSlice &'a [u8];
    IoSliceMut &'a mut [u8];
}

impl std::ops::DerefMut for IoSliceMut<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.0
    }
}
