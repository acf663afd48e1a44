//! Which engine gets which checks, and what becomes of its answers.

mod applications;
mod audit;
mod board;
mod compiled;
mod steps;
mod switch;
mod task;
mod views;

pub use compiled::seeds;
pub use steps::{decide, is_small};
pub use task::{Restriction, Task};
