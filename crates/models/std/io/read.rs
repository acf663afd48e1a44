use super::{Error, ErrorKind, Result, Write};
use crate::common::*;
use crate::slice::take_front;

fn ended_early() -> Error {
    Error::fixed(ErrorKind::UnexpectedEof, "failed to fill whole buffer")
}

fn not_text() -> Error {
    Error::fixed(ErrorKind::InvalidData, "stream did not contain valid UTF-8")
}

/// A buffer of std's own choosing.
fn scratch() -> Box<[u8]> {
    let buffer: Box<[u8]> = if executing() { seq_repeat(0, 32) } else { any() };
    assume(len(&*buffer) > 0);
    buffer
}

/// One read that is not interrupted. A reader that claims more bytes than there was room for makes std panic.
fn read_into<R: Read + ?Sized>(reader: &mut R, buffer: &mut [u8]) -> Result<usize> {
    loop {
        match reader.read(buffer) {
            Ok(count) => {
                check::range(count <= len(buffer));
                return Ok(count);
            }
            Err(error) if error.is_interrupted() => {}
            Err(error) => return Err(error),
        }
    }
}

pub(super) fn read_some<R: Read + ?Sized>(reader: &mut R) -> Result<Box<[u8]>> {
    let mut buffer = scratch();
    let count = read_into(reader, &mut buffer)?;
    seq_split_off(&mut buffer, count);
    Ok(buffer)
}

/// Appends what `fill` reads to `text`, if it is UTF-8.
fn append_text(text: &mut String, fill: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<usize> {
    let mut bytes = Vec::new();
    let result = fill(&mut bytes);
    if crate::str::validate(&bytes).is_err() {
        return result.and(Err(not_text()));
    }
    seq_append(&mut text.bytes.items, bytes.items);
    result
}

pub trait Read {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize>;

    fn read_exact(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while len(buffer) > 0 {
            match read_into(self, buffer)? {
                0 => return Err(ended_early()),
                count => buffer = split_at(buffer, count).1,
            }
        }
        Ok(())
    }

    fn read_to_end(&mut self, output: &mut Vec<u8>) -> Result<usize> {
        read_to_end(self, output)
    }

    fn read_to_string(&mut self, text: &mut String) -> Result<usize> {
        append_text(text, |bytes| read_to_end(self, bytes))
    }

    /// Not in std: what `io::copy` does, if this reader lends its bytes and so keeps those that could not be written.
    fn model_copy_to<W: Write + ?Sized>(&mut self, _: &mut W) -> Option<Result<u64>>
    where
        Self: Sized,
    {
        None
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }

    fn bytes(self) -> Bytes<Self>
    where
        Self: Sized,
    {
        Bytes(self)
    }

    fn chain<R>(self, next: R) -> Chain<Self, R>
    where
        Self: Sized,
    {
        Chain { first: self, second: next, first_is_done: false }
    }

    fn take(self, limit: u64) -> Take<Self>
    where
        Self: Sized,
    {
        Take { inner: self, limit }
    }
}

fn read_to_end<R: Read + ?Sized>(reader: &mut R, output: &mut Vec<u8>) -> Result<usize> {
    let before = output.len();
    loop {
        let bytes = read_some(reader)?;
        if len(&*bytes) == 0 {
            return Ok(output.len() - before);
        }
        seq_append(&mut output.items, bytes);
    }
}

pub trait BufRead: Read {
    fn fill_buf(&mut self) -> Result<&[u8]>;
    fn consume(&mut self, count: usize);

    fn read_until(&mut self, delimiter: u8, output: &mut Vec<u8>) -> Result<usize> {
        read_until(self, delimiter, output)
    }

    fn read_line(&mut self, text: &mut String) -> Result<usize> {
        append_text(text, |bytes| read_until(self, b'\n', bytes))
    }

    fn lines(self) -> Lines<Self>
    where
        Self: Sized,
    {
        Lines(self)
    }
}

fn read_until<R: BufRead + ?Sized>(reader: &mut R, delimiter: u8, output: &mut Vec<u8>) -> Result<usize> {
    let before = output.len();
    loop {
        let available = match reader.fill_buf() {
            Err(error) if error.is_interrupted() => continue,
            result => result?,
        };
        let found = available.iter().position(|&byte| byte == delimiter);
        let used = if let Some(position) = found { position + 1 } else { len(available) };
        seq_append(&mut output.items, seq_copy(subslice(available, 0, used)));
        reader.consume(used);
        if found.is_some() || used == 0 {
            return Ok(output.len() - before);
        }
    }
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<R: Read + ?Sized> Read for $ty {
            fn read(&mut self, buffer: &mut [u8]) -> Result<usize> { R::read(self, buffer) }
            fn read_exact(&mut self, buffer: &mut [u8]) -> Result<()> { R::read_exact(self, buffer) }
            fn read_to_end(&mut self, output: &mut Vec<u8>) -> Result<usize> { R::read_to_end(self, output) }
            fn read_to_string(&mut self, text: &mut String) -> Result<usize> { R::read_to_string(self, text) }
        }

        impl<R: BufRead + ?Sized> BufRead for $ty {
            fn fill_buf(&mut self) -> Result<&[u8]> { R::fill_buf(self) }
            fn consume(&mut self, count: usize) { R::consume(self, count) }

            fn read_until(&mut self, delimiter: u8, output: &mut Vec<u8>) -> Result<usize> {
                R::read_until(self, delimiter, output)
            }

            fn read_line(&mut self, text: &mut String) -> Result<usize> { R::read_line(self, text) }
        }
    )*};
}
pointers!(&mut R, Box<R>);

impl Read for &[u8] {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = smaller(len(*self), len(buffer));
        copy_into(subslice(buffer, 0, count), take_front(self, count));
        Ok(count)
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<()> {
        if len(buffer) > len(*self) {
            take_front(self, len(*self));
            return Err(ended_early());
        }
        copy_into(buffer, take_front(self, len(buffer)));
        Ok(())
    }

    fn read_to_end(&mut self, output: &mut Vec<u8>) -> Result<usize> {
        let count = len(*self);
        seq_append(&mut output.items, seq_copy(take_front(self, count)));
        Ok(count)
    }

    /// After an error, nothing is read.
    fn read_to_string(&mut self, text: &mut String) -> Result<usize> {
        if crate::str::validate(self).is_err() {
            return Err(not_text());
        }
        self.read_to_end(&mut text.bytes)
    }

    fn model_copy_to<W: Write + ?Sized>(&mut self, writer: &mut W) -> Option<Result<u64>> {
        Some(writer.write_all(self).map(|()| len(take_front(self, len(*self))) as u64))
    }
}

impl BufRead for &[u8] {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        Ok(self)
    }

    fn consume(&mut self, count: usize) {
        check::range(count <= len(*self));
        take_front(self, count);
    }
}

pub struct Empty(());

pub fn empty() -> Empty {
    Empty(())
}

impl Read for Empty {
    fn read(&mut self, _: &mut [u8]) -> Result<usize> {
        Ok(0)
    }
}

/// Any input is possible, so the interpreter stops at it.
pub struct Stdin(());

pub struct StdinLock(BufReader<Stdin>);

pub fn stdin() -> Stdin {
    Stdin(())
}

impl Stdin {
    pub fn lock(&self) -> StdinLock {
        StdinLock(BufReader::new(stdin()))
    }

    pub fn lines(self) -> Lines<StdinLock> {
        Lines(self.lock())
    }

    pub fn read_line(&self, text: &mut String) -> Result<usize> {
        let line = if any() { any::<String>() } else { return Err(Error::last_os_error()) };
        text.push_str(&line);
        Ok(line.len())
    }
}

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        if any() {
            any::<&[u8]>().read(buffer)
        } else {
            Err(Error::last_os_error())
        }
    }
}

impl Read for StdinLock {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        stdin().read(buffer)
    }
}

impl BufRead for StdinLock {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        self.0.unread = any();
        self.0.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count)
    }
}

pub struct Bytes<R>(R);

impl<R: Read> Iterator for Bytes<R> {
    type Item = Result<u8>;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<Result<u8>> {
        let mut byte = [0];
        loop {
            return match self.0.read(&mut byte) {
                Ok(0) => None,
                Ok(_) => Some(Ok(byte[0])),
                Err(error) if error.is_interrupted() => continue,
                Err(error) => Some(Err(error)),
            };
        }
    }

    /// std knows the size of some readers.
    fn size_hint(&self) -> SizeHint {
        if executing() {
            (0, None)
        } else {
            any()
        }
    }
}

pub struct Lines<B>(B);

impl<B: BufRead> Iterator for Lines<B> {
    type Item = Result<String>;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<Result<String>> {
        let mut line = String::new();
        match self.0.read_line(&mut line) {
            Ok(0) => None,
            Ok(_) => Some(Ok(String::copied_from(crate::str::without_ending(&line)))),
            Err(error) => Some(Err(error)),
        }
    }
}

pub struct Chain<T, U> {
    first: T,
    second: U,
    first_is_done: bool,
}

impl<T: Read, U: Read> Read for Chain<T, U> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        if !self.first_is_done {
            match self.first.read(buffer)? {
                0 if len(buffer) > 0 => self.first_is_done = true,
                count => return Ok(count),
            }
        }
        self.second.read(buffer)
    }

    fn read_to_end(&mut self, output: &mut Vec<u8>) -> Result<usize> {
        let first = if self.first_is_done { 0 } else { self.first.read_to_end(output)? };
        self.first_is_done = true;
        Ok(wrapping_add(first, self.second.read_to_end(output)?))
    }
}

pub struct Take<T> {
    inner: T,
    limit: u64,
}

impl<T> Take<T> {
    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn set_limit(&mut self, limit: u64) {
        self.limit = limit
    }
}

impl<T: Read> Read for Take<T> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        if self.limit == 0 {
            return Ok(0);
        }
        let room = self.limit.min(len(buffer) as u64) as usize;
        let count = self.inner.read(subslice(buffer, 0, room))?;
        check::call(count as u64 <= self.limit);
        self.limit -= count as u64;
        Ok(count)
    }
}

impl<T: BufRead> BufRead for Take<T> {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        if self.limit == 0 {
            return Ok(&[]);
        }
        let bytes = self.inner.fill_buf()?;
        Ok(subslice(bytes, 0, self.limit.min(len(bytes) as u64) as usize))
    }

    fn consume(&mut self, count: usize) {
        let count = self.limit.min(count as u64);
        self.limit -= count;
        self.inner.consume(count as usize)
    }
}

pub struct BufReader<R> {
    inner: R,
    unread: Box<[u8]>,
    /// Only the interpreter reads it.
    capacity: usize,
}

/// The interpreter follows a capacity up to this exactly. With more, it reads in pieces of its own choosing.
const EXACT_CAPACITY: usize = 256;

impl<R> BufReader<R> {
    pub fn new(inner: R) -> Self {
        BufReader { inner, unread: seq_new(), capacity: 8192 }
    }

    pub fn with_capacity(capacity: usize, inner: R) -> Self {
        crate::vec::check_capacity::<u8>(capacity);
        // Without room it seems to be at its end, which only provers see.
        BufReader { inner, unread: if capacity == 0 { any() } else { seq_new() }, capacity }
    }

    fn new_buffer(&self) -> Box<[u8]> {
        if self.capacity <= EXACT_CAPACITY {
            seq_repeat(0, self.capacity)
        } else {
            scratch()
        }
    }
}

impl<R: Read> Read for BufReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        // A large read goes straight to the inner reader.
        if len(&*self.unread) == 0 && if executing() { len(buffer) >= self.capacity } else { any() } {
            return self.inner.read(buffer);
        }
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }

    fn read_to_end(&mut self, output: &mut Vec<u8>) -> Result<usize> {
        let buffered = len(&*self.unread);
        seq_append(&mut output.items, seq_split_off(&mut self.unread, 0));
        Ok(wrapping_add(buffered, self.inner.read_to_end(output)?))
    }

    fn read_to_string(&mut self, text: &mut String) -> Result<usize> {
        if text.is_empty() {
            return append_text(text, |bytes| self.read_to_end(bytes));
        }
        // After an error, text that was there stays as it was.
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes)?;
        bytes.as_slice().read_to_string(text)
    }

    fn model_copy_to<W: Write + ?Sized>(&mut self, writer: &mut W) -> Option<Result<u64>> {
        if perhaps() {
            return None;
        }
        let mut total = 0;
        loop {
            let count = match self.fill_buf() {
                Ok([]) => return Some(Ok(total)),
                Ok(bytes) => writer.write_all(bytes).map(|()| len(bytes)),
                Err(error) if error.is_interrupted() => continue,
                Err(error) => Err(error),
            };
            match count {
                Ok(count) => total = wrapping_add(total, count as u64),
                Err(error) => return Some(Err(error)),
            }
            self.unread = seq_new();
        }
    }
}

impl<R: Read> BufRead for BufReader<R> {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        if len(&*self.unread) == 0 {
            // One that we did not make may have no room at all.
            let mut buffer = if executing() { self.new_buffer() } else { any() };
            let count = self.inner.read(&mut buffer)?;
            check::range(count <= len(&*buffer));
            seq_split_off(&mut buffer, count);
            self.unread = buffer;
        }
        Ok(&self.unread)
    }

    fn consume(&mut self, count: usize) {
        // std adds the count to its position, and a sum that wraps around brings back bytes that were read.
        if !executing() && count > isize::MAX as usize {
            self.unread = any();
        }
        let count = smaller(count, len(&*self.unread));
        self.unread = seq_split_off(&mut self.unread, count);
    }
}

/// Gives access to the reader or writer inside.
macro_rules! wrappers {
    ($($name:ident)*) => {$(
        impl<T> $name<T> {
            pub fn into_inner(self) -> T {
                self.inner
            }

            pub fn get_ref(&self) -> &T {
                &self.inner
            }

            pub fn get_mut(&mut self) -> &mut T {
                &mut self.inner
            }
        }
    )*};
}
pub(super) use wrappers;
wrappers!(Take BufReader);
