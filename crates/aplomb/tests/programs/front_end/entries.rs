//! What outside code can reach decides which arguments are arbitrary.

fn only_called_with_one(divisor: u8) -> u8 {
    100 / divisor //~ proved divide
}

pub fn calls_with_one() -> u8 {
    only_called_with_one(1)
}

pub(crate) fn restricted(divisor: u8) -> u8 {
    100 / divisor //~ unreached divide
}

/// # Safety
/// The divisor is not zero.
pub unsafe fn is_no_entry(divisor: u8) -> u8 {
    100 / divisor //~ unreached divide
}

mod hidden {
    pub fn unreachable_though_pub(divisor: u8) -> u8 {
        100 / divisor //~ unreached divide
    }

    pub fn renamed(divisor: u8) -> u8 {
        100 / divisor //~ refuted divide
    }

    pub mod all {
        pub fn r#match(divisor: u8) -> u8 {
            100 / divisor //~ refuted divide
        }
    }
}

pub use hidden::all::*;
pub use hidden::renamed as visible;

struct Private(u8);

pub struct Public;

impl From<Private> for Public {
    fn from(private: Private) -> Public {
        let _ = 100 / private.0; //~ unknown divide
        Public
    }
}

pub trait Scale {
    fn scale(&self, divisor: u8) -> u8 {
        100 / divisor //~ refuted divide
    }
}

impl Scale for Public {}
