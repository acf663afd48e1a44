//! Which engine gets which checks, and what becomes of its answers.

mod board;
mod steps;
mod task;
mod views;

pub use steps::{FEW_CHECKS, decide};
pub use task::{Restriction, Task};
