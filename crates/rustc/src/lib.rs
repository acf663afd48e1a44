//! Reads Rust through the user's own compiler. This crate is internal: it has no stable interface.
//!
//! The driver runs Cargo and rustc to get each crate's dumps, and keeps them as a [`Unit`]. The linker turns the units
//! of a package and its dependencies into one [`Library`](aplomb_ir::generic::Library), with the models of the standard
//! library.

mod driver;
mod examples;
mod expanded;
mod hir;
mod link;
mod lower;
mod mir;
mod seeds;
mod skeleton;
mod source;
mod unit;

pub use driver::*;
pub use examples::example_texts;
pub use link::{CrateDump, LinkError, Linker, Role, Upstream, WrongAnswer, may_be_in_overlay};
pub use seeds::seeds;
pub use unit::Unit;

/// Why a body cannot be read, for the user.
#[derive(Clone, Debug)]
struct Unreadable(String);
