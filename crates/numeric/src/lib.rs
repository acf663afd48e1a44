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

/// Stores a number as its two halves, which is short for a small one.
pub mod words {
    use super::Number;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(number: &Number, serializer: S) -> Result<S::Ok, S::Error> {
        number.into_words().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Number, D::Error> {
        Deserialize::deserialize(deserializer).map(|(high, low)| Number::from_words(high, low))
    }
}
