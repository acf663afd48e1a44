#![allow(dead_code)]
use std::mem::size_of;

// rustc cannot move a field that may be unsized.
struct Pinned<T: ?Sized>(u8, u32, T);
struct Bounded<T: ?Sized + Copy>(u8, u32, T);

pub fn pinned() -> usize {
    8 / (size_of::<Pinned<u8>>() - 12) //~ panics: pinned()
}

pub fn sized_after_all() -> usize {
    8 / (size_of::<Bounded<u8>>() - 8) //~ panics: sized_after_all()
}

#[repr(packed)]
#[repr(C)]
struct Packed(u8, u32);

pub fn packed() -> usize {
    8 / (size_of::<Packed>() - 5) //~ panics: packed()
}

union Overlaid {
    small: u8,
    large: u32,
}

pub fn overlaid() -> usize {
    8 / (size_of::<Overlaid>() - 4) //~ panics: overlaid()
}

pub fn chosen<T>() -> usize {
    8 / size_of::<Result<T, std::convert::Infallible>>() //~ panics: chosen::<()>()
}

// It is only called like std's.
mod std_like {
    pub mod option {
        pub struct Option<T>(pub T, pub [u8; 3]);
    }
}

pub fn namesake() -> usize {
    8 / (size_of::<std_like::option::Option<bool>>() - 4) //~ panics: namesake()
}
