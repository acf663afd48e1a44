//@ flags: --engines dataflow
use std::num::Wrapping;
use std::ops::Add;

/// Its bound suggests ever longer sums for `T`.
pub fn is_wrapped<T: Ord + Copy>(items: &[Wrapping<T>; 2]) -> bool
where
    Wrapping<T>: Add<Output = Wrapping<T>>,
{
    items[0] + items[1] < items[0] //~ proved index, unknown overflow, unknown call
}
