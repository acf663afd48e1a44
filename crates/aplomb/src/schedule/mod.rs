//! Which engine gets which checks, and what becomes of its answers.

mod board;
mod steps;
mod task;
mod views;

pub use steps::{decide, is_small};
pub use task::{Restriction, Task};
