//! Reads Rust through the user's own compiler. This crate is internal: it has no stable interface.
//!
//! The driver runs Cargo and rustc to get a crate's dumps. The readers turn those into a
//! [`Library`](aplomb_ir::generic::Library), linked against the models of the standard library.

mod driver;
mod examples;
mod expanded;
mod hir;
mod link;
mod lower;
mod mir;
mod source;

pub use driver::*;
pub use examples::example_texts;
pub use link::{CrateDump, LinkError, Linker, Role, Upstream, WrongAnswer};

/// Why a body cannot be read, for the user.
#[derive(Clone, Debug)]
struct Unreadable(String);
