use super::{Error, ErrorKind, Result};
use crate::common::*;
use crate::fmt::{self, Arguments};

pub(super) fn no_room() -> Error {
    Error::fixed(ErrorKind::WriteZero, "failed to write whole buffer")
}

fn write_all<W: Write + ?Sized>(writer: &mut W, mut bytes: &[u8]) -> Result<()> {
    while len(bytes) > 0 {
        match writer.write(bytes) {
            Ok(0) => return Err(no_room()),
            Ok(count) => {
                check::range(count <= len(bytes));
                bytes = split_at(bytes, count).1;
            }
            Err(error) if error.is_interrupted() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

pub trait Write {
    fn write(&mut self, bytes: &[u8]) -> Result<usize>;
    fn flush(&mut self) -> Result<()>;

    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        write_all(self, bytes)
    }

    fn write_fmt(&mut self, args: Arguments<'_>) -> Result<()> {
        if !executing() && args.is_builtin {
            while any() {
                self.write_all(any())?;
            }
            return Ok(());
        }
        write_in_pieces(self, args)
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }
}

fn write_in_pieces<W: Write + ?Sized>(writer: &mut W, args: Arguments<'_>) -> Result<()> {
    let mut adapter = Adapter { writer, result: Ok(()) };
    if fmt::write(&mut adapter, args).is_ok() {
        return Ok(());
    }
    // A `fmt` impl that fails of its own accord makes std panic.
    check::call(adapter.result.is_err());
    adapter.result
}

/// `aplomb-mono` calls this in place of `write_in_pieces` for a writer of the caller's. As in `fmt/apart.rs`, its
/// failures then belong to this call, and not to every `fmt` impl.
#[allow(dead_code, reason = "only instantiation calls it")]
fn write_to_caller<W: Write + ?Sized>(writer: &mut W, args: Arguments<'_>) -> Result<()> {
    let mut gathered = Gathered(Vec::new());
    let _ = write_in_pieces(&mut gathered, args);
    if executing() {
        for index in 0..gathered.0.len() {
            writer.write_all(&gathered.0.items[index].items)?;
        }
        return Ok(());
    }
    // A `fmt` impl may go on after an error, and may hide it.
    let mut result = Ok(());
    while any() {
        let written = writer.write_all(any());
        if any() {
            result = written;
        }
    }
    result
}

/// Stands for the caller's writer, which may do anything and refuse any piece.
struct Gathered(Vec<Vec<u8>>);

impl Write for Gathered {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.write_all(bytes).and(Ok(len(bytes)))
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        if executing() {
            self.0.put(Vec::cloned_from(bytes));
            return Ok(());
        }
        other_task();
        if any() {
            Err(no_room())
        } else {
            Ok(())
        }
    }
}

/// Keeps the error that formatting cannot carry.
struct Adapter<'a, W: ?Sized> {
    writer: &'a mut W,
    result: Result<()>,
}

impl<W: Write + ?Sized> fmt::Write for Adapter<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let Err(error) = self.writer.write_all(cast_pointer(text)) else { return Ok(()) };
        self.result = Err(error);
        Err(fmt::Error)
    }
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<W: Write + ?Sized> Write for $ty {
            fn write(&mut self, bytes: &[u8]) -> Result<usize> { W::write(self, bytes) }
            fn flush(&mut self) -> Result<()> { W::flush(self) }
            fn write_all(&mut self, bytes: &[u8]) -> Result<()> { W::write_all(self, bytes) }
            fn write_fmt(&mut self, args: Arguments<'_>) -> Result<()> { W::write_fmt(self, args) }
        }
    )*};
}
pointers!(&mut W, Box<W>);

impl Write for &mut [u8] {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let count = smaller(len(*self), len(bytes));
        copy_into(crate::slice::take_front(self, count), subslice(bytes, 0, count));
        Ok(count)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        if self.write(bytes)? == len(bytes) {
            Ok(())
        } else {
            Err(no_room())
        }
    }
}

/// Provers see that a stream may be closed, or take only part of what is written.
fn to_stream(bytes: &[u8], shown: bool) -> Result<usize> {
    if !executing() {
        return if any() { Err(Error::last_os_error()) } else { Ok(any_below(len(bytes) + 1)) };
    }
    if shown {
        print(cast_pointer(bytes));
    }
    Ok(len(bytes))
}

macro_rules! streams {
    ($($ty:ident $shown:literal)*) => {$(
        pub struct $ty(());

        impl Write for $ty {
            fn write(&mut self, bytes: &[u8]) -> Result<usize> {
                to_stream(bytes, $shown)
            }

            fn flush(&mut self) -> Result<()> {
                to_stream(&[], false).and(Ok(()))
            }

            fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
                to_stream(bytes, $shown).and(Ok(()))
            }

            fn write_fmt(&mut self, args: Arguments<'_>) -> Result<()> {
                // The stream may fail before a `fmt` impl has run, or while it runs.
                if !executing() && !args.is_builtin && any() {
                    return write_in_pieces(self, args);
                }
                self.write_all(fmt::format(args).as_bytes())
            }
        }
    )*};
}
streams!(Stdout true StdoutLock true Stderr false StderrLock false);

/// Implements `Write` for types that take every byte. In recent releases, one that `$ignores_text` formats nothing.
macro_rules! infallible {
    ($($ty:ty, $ignores_text:literal, |$this:pat_param, $bytes:pat_param| $body:expr;)*) => {$(
        impl Write for $ty {
            fn write(&mut self, bytes: &[u8]) -> Result<usize> {
                self.write_all(bytes).and(Ok(len(bytes)))
            }

            fn flush(&mut self) -> Result<()> {
                Ok(())
            }

            fn write_all(&mut self, $bytes: &[u8]) -> Result<()> {
                let $this = self;
                $body;
                Ok(())
            }

            fn write_fmt(&mut self, args: Arguments<'_>) -> Result<()> {
                if $ignores_text && (executing() || any()) {
                    return Ok(());
                }
                self.write_all(fmt::format(args).as_bytes())
            }
        }
    )*};
}
infallible! {
    Vec<u8>, false, |vec, bytes| seq_append(&mut vec.items, seq_copy(bytes));
    Sink, true, |_, _| {};
}

/// How much a `BufWriter` holds today.
const BUFFER_SIZE: usize = 8 * 1024;

/// When the real one passes its bytes on is left open, so provers see any writes at each call. The translation knows
/// `pass_on` by its name.
pub struct BufWriter<W: Write> {
    inner: W,
    pending: Vec<u8>,
}

impl<W: Write> BufWriter<W> {
    pub fn new(inner: W) -> Self {
        BufWriter { inner, pending: Vec::new() }
    }

    pub fn with_capacity(capacity: usize, inner: W) -> Self {
        crate::vec::check_capacity::<u8>(capacity);
        BufWriter::new(inner)
    }

    pub fn get_ref(&self) -> &W {
        &self.inner
    }

    pub fn get_mut(&mut self) -> &mut W {
        &mut self.inner
    }

    pub(super) fn pass_on(&mut self) -> Result<()> {
        if executing() {
            return write_all(&mut self.inner, &crate::mem::take(&mut self.pending));
        }
        while any() {
            if any() { write_all(&mut self.inner, any()) } else { self.inner.write_all(any()) }?;
        }
        Ok(())
    }
}

impl<W: Write> Write for BufWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        if executing() {
            if len(bytes) > BUFFER_SIZE - smaller(self.pending.len(), BUFFER_SIZE) {
                self.pass_on()?;
            }
            if len(bytes) >= BUFFER_SIZE {
                return self.inner.write(bytes);
            }
            seq_append(&mut self.pending.items, seq_copy(bytes));
            return Ok(len(bytes));
        }
        self.pass_on()?;
        if any() {
            self.inner.write(bytes)
        } else {
            Ok(len(bytes))
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.pass_on()?;
        self.inner.flush()
    }
}

impl<W: Write> Drop for BufWriter<W> {
    fn drop(&mut self) {
        let _ = self.pass_on();
    }
}

pub struct Sink(());

pub fn sink() -> Sink {
    Sink(())
}

pub fn stdout() -> Stdout {
    Stdout(())
}

pub fn stderr() -> Stderr {
    Stderr(())
}

impl Stdout {
    pub fn lock(&self) -> StdoutLock {
        StdoutLock(())
    }
}

impl Stderr {
    pub fn lock(&self) -> StderrLock {
        StderrLock(())
    }
}
