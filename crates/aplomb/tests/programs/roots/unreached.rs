//@ flags: --engines dataflow
//! A body that no root reaches is a root, unless it is plainly dead.

#![allow(dead_code)]

struct Step(u8);

impl Iterator for Step {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        Some(self.0 + 1) //~ unknown overflow
    }
}

fn never_named(x: u8) -> u8 {
    x + 1 //~ unreached overflow
}

fn named_by_the_dead(x: u8) -> u8 {
    x + 1 //~ unreached overflow
}

fn dead() -> fn(u8) -> u8 {
    named_by_the_dead
}

fn named_but_not_called(x: u8) -> u8 {
    x + 1 //~ unknown overflow
}

const fn only_compiled(x: u8) -> u8 {
    x + 1 //~ unreached overflow
}

pub fn live() -> u8 {
    let _ = named_but_not_called as fn(u8) -> u8;
    const TWO: u8 = only_compiled(1);
    TWO
}

/// # Safety
/// The divisor is not zero.
pub unsafe fn share(divisor: u8) -> u8 {
    8 / divisor //~ unreached divide
}

pub trait Table {
    /// # Safety
    /// The position is in bounds.
    unsafe fn at(&self, position: usize) -> u8;
}

impl Table for [u8; 4] {
    unsafe fn at(&self, position: usize) -> u8 {
        self[position] //~ unreached index
    }
}

pub fn half(x: u8) -> u8 {
    x / 2 //~ proved divide
}
