//@ flags: --engines dataflow
//! What is private stays so, however it is written, and whatever has its name.

pub struct Open;
pub struct Closed;

macro_rules! share {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        impl $name {
            $(#[$attribute])*
            $visibility fn share(x: u8) -> u8 {
                8 / x //~ proved divide
            }
        }
    };
}

share!(#[doc = "Has no #[no_mangle]."] pub(crate) Closed);

impl Open {
    pub fn share(x: u8) -> u8 {
        8 / x //~ unknown divide
    }
}

mod hidden {
    pub fn share(x: u8) -> u8 {
        8 / x //~ proved divide
    }
}

pub use hidden::*;

pub fn share() -> u8 {
    let closure = || {
        extern "C" fn inner(x: u8) -> u8 {
            8 / x //~ proved divide
        }
        inner(1)
    };
    Closed::share(1) & hidden::share(1)
}
