//! Two ways to find the middle of a range. One of them can panic.

pub fn midpoint(low: u32, high: u32) -> u32 {
    (low + high) / 2
}

pub fn careful_midpoint(low: u32, high: u32) -> u32 {
    low / 2 + high / 2 + (low & high & 1)
}
