//! Reading and writing in memory, and the standard streams. `print!` is taken to find its stream open.

mod cursor;
mod error;
mod read;
mod slices;
mod write;

use crate::common::*;
use crate::fmt::{format, Arguments};
pub use cursor::{Cursor, Seek, SeekFrom};
pub use error::{Error, ErrorKind};
pub use read::{empty, stdin, BufRead, BufReader, Bytes, Chain, Empty, Lines, Read, Stdin, StdinLock, Take};
pub use slices::{IoSlice, IoSliceMut};
pub use write::{sink, stderr, stdout, BufWriter, Sink, Stderr, StderrLock, Stdout, StdoutLock, Write};

pub type Result<T> = std::result::Result<T, Error>;

pub fn _print(args: Arguments<'_>) {
    print(&format(args))
}

pub fn _eprint(args: Arguments<'_>) {
    format(args);
}

pub fn copy<R: Read + ?Sized, W: Write + ?Sized>(reader: &mut R, writer: &mut W) -> Result<u64> {
    if let Some(result) = Of(&mut *reader).lend_to(writer) {
        return result;
    }
    if let Some(vec) = Of(&mut *writer).as_vec() {
        return reader.read_to_end(vec).map(|count| count as u64);
    }
    let mut total = 0;
    loop {
        Of(&mut *writer).make_room()?;
        let bytes = read::read_some(reader)?;
        if len(&*bytes) == 0 {
            return Ok(total);
        }
        total = wrapping_add(total, len(&*bytes) as u64);
        writer.write_all(&bytes)?;
    }
}

/// Once linked, both impls of each of these three traits are for references. The first is chosen wherever it applies, since
/// no model tells whether the last bound of the second holds.
trait Source {
    fn lend_to<W: Write + ?Sized>(self, writer: &mut W) -> Option<Result<u64>>;
}

impl<R: Read> Source for &mut R {
    fn lend_to<W: Write + ?Sized>(self, writer: &mut W) -> Option<Result<u64>> {
        R::model_copy_to(self, writer)
    }
}

impl<'a, R: ?Sized> Source for Of<&'a mut R>
where
    &'a mut R: std::fmt::Pointer,
{
    fn lend_to<W: Write + ?Sized>(self, _: &mut W) -> Option<Result<u64>> {
        None
    }
}

/// A `BufWriter` is read into directly, so it may pass on what it holds before each read.
trait Buffered {
    fn make_room(self) -> Result<()>;
}

impl<W: Write> Buffered for &mut BufWriter<W> {
    fn make_room(self) -> Result<()> {
        if executing() {
            Ok(())
        } else {
            self.pass_on()
        }
    }
}

impl<'a, W: ?Sized> Buffered for Of<&'a mut W>
where
    &'a mut W: std::fmt::Pointer,
{
    fn make_room(self) -> Result<()> {
        // A type that the caller chooses may be a `BufWriter` too.
        if !executing() && may_need_drop::<W>() && any() {
            Err(any())
        } else {
            Ok(())
        }
    }
}

trait Target<'a> {
    fn as_vec(self) -> Option<&'a mut Vec<u8>>;
}

impl<'a> Target<'a> for &'a mut Vec<u8> {
    fn as_vec(self) -> Option<&'a mut Vec<u8>> {
        Some(self)
    }
}

impl<'a, W: ?Sized> Target<'a> for Of<&'a mut W>
where
    &'a mut W: std::fmt::Pointer,
{
    fn as_vec(self) -> Option<&'a mut Vec<u8>> {
        None
    }
}
