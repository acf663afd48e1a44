//! A type that MIR prints as it does a parameter. An unread body opens other checks too, so each such case has a file.

pub struct T;

impl T {
    fn divisor() -> u8 {
        0
    }
}

pub fn namesake<T: Default>() -> u8 { 1 / crate::T::divisor() } //~ panics: namesake::<u8>()
