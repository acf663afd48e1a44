use super::{BufRead, Error, ErrorKind, Read, Result, Write};
use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeekFrom {
    Start(u64),
    End(i64),
    Current(i64),
}

pub trait Seek {
    fn seek(&mut self, position: SeekFrom) -> Result<u64>;
    fn rewind(&mut self) -> Result<()> {
        self.seek(SeekFrom::Start(0)).and(Ok(()))
    }

    fn stream_position(&mut self) -> Result<u64> {
        self.seek(SeekFrom::Current(0))
    }
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<S: Seek + ?Sized> Seek for $ty {
            fn seek(&mut self, position: SeekFrom) -> Result<u64> { S::seek(self, position) }
            fn rewind(&mut self) -> Result<()> { S::rewind(self) }
            fn stream_position(&mut self) -> Result<u64> { S::stream_position(self) }
        }
    )*};
}
pointers!(&mut S, Box<S>);

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Cursor<T> {
    inner: T,
    pos: u64,
}
super::read::wrappers!(Cursor);

impl<T: Clone> Clone for Cursor<T> {
    fn clone(&self) -> Self {
        Cursor { inner: self.inner.clone(), pos: self.pos }
    }

    fn clone_from(&mut self, source: &Self) {
        self.inner.clone_from(&source.inner);
        self.pos = source.pos;
    }
}

/// The part of `bytes` from `position` on, which may be past the end.
fn rest<P>(bytes: P, length: usize, position: u64) -> P {
    split_at(bytes, if position < length as u64 { position as usize } else { length }).1
}

impl<T> Cursor<T> {
    pub fn new(inner: T) -> Self {
        Cursor { inner, pos: 0 }
    }

    pub fn position(&self) -> u64 {
        self.pos
    }

    pub fn set_position(&mut self, position: u64) {
        self.pos = position
    }

    fn unread(&self) -> &[u8]
    where
        T: AsRef<[u8]>,
    {
        let bytes = self.inner.as_ref();
        rest(bytes, len(bytes), self.pos)
    }

    fn advance(&mut self, count: usize) -> Result<usize> {
        self.pos += count as u64;
        Ok(count)
    }
}

impl<T: AsRef<[u8]>> Seek for Cursor<T> {
    fn seek(&mut self, position: SeekFrom) -> Result<u64> {
        let target = match position {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => (len(self.inner.as_ref()) as u64).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.pos.checked_add_signed(offset),
        };
        self.pos = target
            .ok_or(Error::fixed(ErrorKind::InvalidInput, "invalid seek to a negative or overflowing position"))?;
        Ok(self.pos)
    }
}

impl<T: AsRef<[u8]>> Read for Cursor<T> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = self.unread().read(buffer)?;
        self.advance(count)
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<()> {
        let result = self.unread().read_exact(buffer);
        self.pos = if result.is_ok() { self.pos + len(buffer) as u64 } else { len(self.inner.as_ref()) as u64 };
        result
    }

    fn read_to_end(&mut self, output: &mut Vec<u8>) -> Result<usize> {
        let count = self.unread().read_to_end(output)?;
        self.advance(count)
    }

    fn read_to_string(&mut self, text: &mut String) -> Result<usize> {
        let count = self.unread().read_to_string(text)?;
        self.advance(count)
    }
}

impl<T: AsRef<[u8]>> BufRead for Cursor<T> {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        Ok(self.unread())
    }

    fn consume(&mut self, count: usize) {
        self.pos = wrapping_add(self.pos, count as u64)
    }
}

fn overwrite(target: &mut [u8], position: u64, bytes: &[u8]) -> Result<usize> {
    let length = len(target);
    rest(target, length, position).write(bytes)
}

/// Grows the vector as far as needed, with zeros in any gap.
fn overwrite_or_grow(vec: &mut Vec<u8>, position: u64, bytes: &[u8]) -> Result<usize> {
    let Ok(start) = usize::try_from(position) else {
        return Err(Error::fixed(ErrorKind::InvalidInput, "cursor position exceeds maximum possible vector length"));
    };
    vec.resize(start.saturating_add(len(bytes)).max(vec.len()), 0);
    copy_into(subslice(&mut *vec.items, start, len(bytes)), bytes);
    Ok(len(bytes))
}

macro_rules! writable {
    ($([$($params:tt)*] $ty:ty, $write:ident;)*) => {$(
        impl<$($params)*> Write for Cursor<$ty> {
            fn write(&mut self, bytes: &[u8]) -> Result<usize> {
                let count = $write(&mut self.inner, self.pos, bytes)?;
                self.advance(count)
            }

            fn flush(&mut self) -> Result<()> {
                Ok(())
            }

            fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
                if self.write(bytes)? == len(bytes) { Ok(()) } else { Err(super::write::no_room()) }
            }
        }
    )*};
}
writable! {
    [] &mut [u8], overwrite;
    [] Box<[u8]>, overwrite;
    [const N: usize] [u8; N], overwrite;
    [] Vec<u8>, overwrite_or_grow;
    [] &mut Vec<u8>, overwrite_or_grow;
}
