//@ flags: --engines dataflow
//! A failure with none of the package on the stack is charged to the place where that code got out.

use std::fmt;
use std::io::{self, LineWriter, Read, Write};

pub fn present(items: Vec<Option<u8>>) -> impl Iterator<Item = u8> { //~ unknown unwrap
    items.into_iter().map(Option::unwrap)
}

pub fn present_again(items: Vec<Option<u8>>) -> impl Iterator<Item = u8> { //~ unknown unwrap
    items.into_iter().map(Option::unwrap)
}

pub fn counting() -> impl Iterator<Item = u8> { //~ unknown overflow
    0..
}

pub fn counting_later() -> impl IntoIterator<Item = impl Iterator<Item = u8>> { //~ unknown overflow
    Some(0..)
}

pub fn counting_in_a_box() -> Box<dyn Iterator<Item = u16>> {
    Box::new(0..) //~ unknown overflow
}

/// The caller sees what it gets.
pub fn counting_openly() -> std::ops::RangeFrom<u8> {
    0..
}

pub fn harmless(bytes: &[u8]) -> impl ExactSizeIterator<Item = (usize, u8)> + '_ {
    bytes.iter().copied().map(u8::reverse_bits).enumerate()
}

pub fn magnitude() -> fn(i8) -> i8 {
    i8::abs //~ unknown overflow
}

pub trait Clock {
    type Ticks: Iterator<Item = u64> + 'static;
    fn ticks() -> Self::Ticks;
}

impl Clock for () {
    type Ticks = std::ops::RangeFrom<u64>;

    fn ticks() -> Self::Ticks {
        0..
    }
}

pub fn ticks<C: Clock>() -> Box<dyn Iterator<Item = u64>> {
    Box::new(C::ticks()) //~ unknown overflow
}

pub trait Sink {
    fn fill(&mut self, items: impl Iterator<Item = u32>);
}

pub fn fill(sink: &mut impl Sink) {
    sink.fill(0..); //~ unknown overflow
}

pub struct Forgetful;

impl Iterator for Forgetful {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        None
    }
}

impl ExactSizeIterator for Forgetful {} //~ unknown call

pub struct Careful(u8);

impl Iterator for Careful {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        self.0 = self.0.checked_sub(1)?;
        Some(())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.into(), Some(self.0.into()))
    }
}

impl ExactSizeIterator for Careful {} //~ proved call

pub struct Boastful;

impl Write for Boastful { //~ unknown range
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Ok(99)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Nothing;

impl Read for Nothing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

pub struct Unprintable;

impl fmt::Display for Unprintable { //~ unknown call
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Err(fmt::Error)
    }
}

pub struct Printable(u8);

impl fmt::Display for Printable { //~ proved call
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{}>", self.0)
    }
}

pub fn finish<W: Write>(_writer: LineWriter<W>) {} //~ unknown call
