//! The runtime of compiled search. This crate is internal: it has no stable interface.
//!
//! The files in `runtime/` are compiled by the user's compiler and linked to the code under test. They hold
//! `unsafe` code, which never runs in aplomb's own process. Those that are safe are also modules here.

#[path = "../runtime/mutate/mod.rs"]
pub mod mutate;
#[path = "../runtime/wire.rs"]
pub mod wire;

#[cfg(test)]
mod tests;

/// The name of the crate that [`SOURCES`] make.
pub const CRATE_NAME: &str = "aplomb_runtime";

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../runtime/", $path)))),*] };
}

/// Each file's path and text. The crate's root is the first.
pub const SOURCES: [(&str, &str); 15] = sources![
    "lib.rs",
    "comparisons.rs",
    "explore.rs",
    "files.rs",
    "machine.rs",
    "mutate/hints.rs",
    "mutate/mod.rs",
    "mutate/sequences.rs",
    "run.rs",
    "server.rs",
    "shared.rs",
    "system.rs",
    "trace.rs",
    "watchdog.rs",
    "wire.rs"
];
