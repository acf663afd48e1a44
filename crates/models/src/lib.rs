//! The models of the standard library, as text. This crate is internal: it has no stable interface.
//!
//! The models are the crate in the folder `std`, which the user's own compiler reads when aplomb first runs. The package
//! in `lint` compiles them here too, so that Clippy and rustfmt see them.

/// Each file's path from the root of the models' crate, and its text.
pub static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// A hash of [`SOURCES`].
pub const FINGERPRINT: u64 = include!(concat!(env!("OUT_DIR"), "/fingerprint.rs"));
