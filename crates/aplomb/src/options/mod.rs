//! What the user asks for, as plain data. `cli` makes it from the flags, and documents each.

mod check;
mod common;
mod values;

pub use check::{CheckOptions, CheckOutput};
pub use common::{CargoOptions, CommonOptions, ImpOptions};
pub use values::{Analysis, Assume, Engines, FailOn, Format, bytes, effort, engines, profile, seconds};
