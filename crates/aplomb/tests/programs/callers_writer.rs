//@ flags: --engines dataflow
use std::io::{self, Write};

/// What `write_all` does with a false count is no failure of this `fmt`.
#[derive(Debug)]
pub struct Point(pub u8, pub u8);

pub fn save<W: Write>(out: &mut W, point: &Point) -> io::Result<()> {
    write!(out, "{point:?}") //~ unknown range
}
