//! A source file as a list of tokens. Unlike a syntax tree, that also reaches into macros and their arguments.

mod expression;
mod file;
mod locals;

pub use file::{Comment, File, Kind};
pub use locals::{Binding, Locals};
