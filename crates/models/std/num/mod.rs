//! Numbers. The methods of the twelve integer types are one-line calls of the generic functions in `generic`.

mod convert;
mod decimal;
mod float;
mod generic;
mod integers;
mod operators;
mod parse;
mod wrappers;

pub use convert::TryFromIntError;
pub use decimal::ParseFloatError;
pub use float::FpCategory;
pub(crate) use generic::*;
pub(crate) use operators::{Arithmetic, Operand};
pub use parse::{IntErrorKind, ParseIntError};
pub use wrappers::*;

mod int {
    pub trait Int: Copy {
        const ZERO: Self;
        const ONE: Self;
        const MIN: Self;
        const MAX: Self;
        const BITS: u32;
        const SIGNED: bool;
    }
}
pub(crate) use int::Int;
