//! Through an exported macro, safe outside code runs `unsafe` code of the package.

/// # Safety
/// None.
pub unsafe fn inverse(value: u8) -> u8 {
    1 / value //~ panics: invert!(0)
}

#[macro_export]
macro_rules! invert {
    ($value:expr) => {
        unsafe { $crate::inverse($value) }
    };
}

pub struct Step(u8);

impl Step {
    pub fn one() -> Step {
        Step(1)
    }

    pub fn count(&self) -> u8 {
        8 / self.0 //~ panics: step!(0).count()
    }
}

#[macro_export]
macro_rules! step {
    ($size:literal) => {
        unsafe { ::core::mem::transmute::<u8, $crate::Step>($size) }
    };
}
