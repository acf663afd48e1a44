//! Abstractions of sets of mathematical integers. Machine arithmetic is built on top, from wrapping and ranges.

mod bits;
mod congruence;
mod floats;
mod scalar;

pub use aplomb_numeric::{INFINITY, Interval, Number, bit_length, ceil_div, floor_div, power_of_two, simplex, small};
pub use bits::Bits;
pub use congruence::Congruence;
pub use floats::{Floats, nan_rank, rank};
pub use scalar::{Operator, Scalar};
