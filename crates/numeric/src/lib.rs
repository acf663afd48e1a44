//! Exact arithmetic for the provers. This crate is internal: it has no stable interface.

mod interval;
mod linear;
mod number;
pub mod simplex;

pub use interval::Interval;
pub use linear::{Linear, Parts};
pub use number::{
    Exact, INFINITY, Number, bit_length, ceil_div, decode, fits, floor_div, gcd, power_of_two, small, times,
};
