//! What compiled search links to the code under test. It uses only `std`.
//!
//! A driver is a generated program: a table of [`Glue`] functions, one for each call and literal that a plan may hold,
//! and a `main` that hands the table to [`serve`]. aplomb then sends it plans, and it mutates their numbers and bytes
//! and runs them, many times for each message.

#![cfg(target_os = "linux")]

mod comparisons;
mod explore;
mod files;
mod machine;
pub mod mutate;
mod run;
mod server;
mod shared;
mod system;
mod trace;
mod watchdog;
pub mod wire;

pub use machine::{Glue, Machine};
pub use server::serve;
