//! What is behind a trait object, and the state of a thread.

use std::any::{Any, TypeId};
use std::cell::Cell;

pub fn wrong_type(value: u8) -> u16 {
    let erased: &dyn Any = &value;
    *erased.downcast_ref::<u16>().unwrap() //~ refuted unwrap
}

pub fn right_type(value: u8) -> u8 {
    let erased: &dyn Any = &value;
    *erased.downcast_ref::<u8>().unwrap() //~ proved unwrap
}

pub fn callers_error(error: &(dyn std::error::Error + 'static)) -> bool {
    error.is::<std::fmt::Error>()
}

pub fn distinct() {
    assert!(TypeId::of::<u64>() != TypeId::of::<usize>()); //~ proved assert
}

thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });

pub fn leave() {
    DEPTH.set(DEPTH.get() - 1) //~ refuted overflow
}

pub fn after_a_feature_test(length: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    std::hint::black_box(std::is_x86_feature_detected!("avx2"));
    length - 1 //~ refuted overflow
}
