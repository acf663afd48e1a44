//! Reads Rust through the user's own compiler. This crate is internal: it has no stable interface.
//!
//! The driver runs Cargo and rustc to get a crate's dumps. The readers turn those into a
//! [`Library`](aplomb_ir::generic::Library), linked against the models of the standard library.
