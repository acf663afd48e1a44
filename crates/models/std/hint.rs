use crate::common::*;

pub fn must_use<T>(value: T) -> T {
    value
}

pub fn black_box<T>(value: T) -> T {
    value
}

pub fn cold_path() {}
pub fn spin_loop() {}
pub fn unreachable_unchecked() -> ! {
    unreachable()
}

pub fn assert_unchecked(condition: bool) {
    assume(condition)
}
