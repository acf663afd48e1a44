//! Reading and writing in memory, and the standard streams. `print!` is taken to find its stream open.

mod cursor;
mod error;
mod read;
mod write;

use crate::common::*;
use crate::fmt::{format, Arguments};
pub use cursor::{Cursor, Seek, SeekFrom};
pub use error::{Error, ErrorKind};
pub use read::{empty, stdin, BufRead, BufReader, Bytes, Chain, Empty, Lines, Read, Stdin, StdinLock, Take};
pub use write::{sink, stderr, stdout, BufWriter, Sink, Stderr, StderrLock, Stdout, StdoutLock, Write};

pub type Result<T> = std::result::Result<T, Error>;

pub fn _print(args: Arguments<'_>) {
    print(&format(args))
}

pub fn _eprint(args: Arguments<'_>) {
    format(args);
}

pub fn copy<R: Read + ?Sized, W: Write + ?Sized>(reader: &mut R, writer: &mut W) -> Result<u64> {
    let mut total = 0;
    loop {
        let bytes = read::read_some(reader)?;
        if len(&*bytes) == 0 {
            return Ok(total);
        }
        total = wrapping_add(total, len(&*bytes) as u64);
        writer.write_all(&bytes)?;
    }
}
