//@ flags: --engines search
//! Types and code that the caller supplies.

use std::cell::Cell;
use std::io::{Read, Write};

pub fn bytes(data: impl AsRef<[u8]>, number: impl Into<u64>) {
    assert!(data.as_ref().len() != 2 || number.into() != 77); //~ refuted assert
}

pub fn items<I: IntoIterator<Item = (i16, bool)>, J: Iterator<Item = char>>(pairs: I, mut letters: J) {
    assert!(pairs.into_iter().next() != Some((-3, true)) || letters.next() != Some('x')); //~ refuted assert
}

pub fn streams<R: Read>(mut input: R, output: &mut dyn Write) {
    let is_read = matches!(input.read(&mut [0]), Ok(1));
    assert!(!is_read || !matches!(output.write(&[0]), Ok(0))); //~ refuted assert
}

pub fn sized<T, const N: usize>(items: [T; N]) -> usize {
    items.len() - 1 //~ refuted overflow
}

pub fn closure<F: FnMut(&str, u8) -> Option<i32>>(mut score: F) {
    assert!(score("a", 1) != Some(-12)); //~ refuted assert
}

pub fn erased(pointer: fn(&u8) -> usize, boxed: Box<dyn FnOnce() -> bool>) {
    assert!(pointer(&0) != 3 || boxed()); //~ refuted assert
}

pub trait Clock {
    fn now(&self) -> u32;
    fn set(&mut self, name: &str, time: u32);

    fn tomorrow(&self) -> u32 {
        self.now() + 86_400 //~ refuted overflow
    }
}

pub fn elapsed(early: &dyn Clock, late: Box<dyn Clock>) -> u32 {
    late.now() - early.now() //~ refuted overflow
}

#[derive(Default)]
pub struct Lock(Cell<bool>);

impl Lock {
    pub fn expect_free(&self) {
        assert!(!self.0.get()); //~ refuted assert
    }

    pub fn hold(&self, action: impl FnOnce()) {
        self.0.set(true);
        action();
        self.0.set(false);
    }
}
