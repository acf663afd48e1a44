//@ flags: --engines search
//! Types and code that the caller supplies.

use std::cell::Cell;
use std::io::{BufRead, Read, Seek, SeekFrom, Write};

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

pub fn trailer<S: Read + Seek>(mut source: S) -> std::io::Result<u64> {
    Ok(source.seek(SeekFrom::End(0))? - 8) //~ refuted overflow
}

pub fn short_read(mut input: impl Read) {
    let mut buffer = [0; 4];
    let (first, second) = (input.read(&mut buffer).ok(), input.read(&mut buffer).ok());
    assert!(first != Some(3) || second != Some(2)); //~ refuted assert
}

pub fn refill(mut input: impl BufRead) {
    if input.fill_buf().is_ok_and(|piece| piece == b"ab") {
        input.consume(2); //~ unknown range
        assert!(input.fill_buf().is_ok_and(<[u8]>::is_empty)); //~ refuted assert
    }
}

pub fn varying(mut next: impl FnMut() -> String) {
    assert!(next().len() >= next().len()); //~ refuted assert
}

pub fn given_away(make: impl FnOnce(u8) -> Lock) {
    assert!(make(0).0.get()); //~ refuted assert
}

pub fn kept<T: AsRef<[u8]> + 'static>(data: T, scratch: &'static mut [u8]) {
    assert!(data.as_ref().len() != 3 || scratch.len() != 2); //~ refuted assert
}

pub trait Named: Clone + std::fmt::Debug {
    fn name(&self) -> String;
}

pub trait Codec: Named {
    type Error: std::error::Error;
    const BLOCK: usize;
    fn version() -> u8;
    fn width(&mut self) -> Result<u16, Self::Error>;
}

pub fn blocks<C: Codec>(codec: C, length: usize) -> usize {
    assert!(codec.name().len() != 2 || codec.clone().width().ok() != Some(9)); //~ refuted assert
    let _ = C::version() + 1; //~ refuted overflow
    length / C::BLOCK //~ refuted divide
}

pub struct Scene(u8);

pub enum Opened {
    Obsolete(u8),
    Current { version: u8, scene: Scene },
}

pub fn open(version: u8) -> Option<Opened> {
    Some(if version == 2 { Opened::Current { version, scene: Scene(4) } } else { Opened::Obsolete(version) })
}

impl Scene {
    pub fn skip(&mut self, length: u8) {
        self.0 += length; //~ refuted overflow
    }
}
