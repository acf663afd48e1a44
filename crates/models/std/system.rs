//! The traits of files, sockets and the environment, so that adaptors and `?` work on them. The types themselves have no
//! model. The system may answer anything, so each of these stops the interpreter.

use crate::common::*;
use crate::io::{self, Read, Seek, SeekFrom, Write};
use std::env::{Args, ArgsOs, Vars, VarsOs};
use std::ffi::OsString;
use std::fs::{DirEntry, File, ReadDir};
use std::net::TcpStream;

/// Only std's code for Unix is known not to panic.
fn ask<T>() -> io::Result<T> {
    check::call(!(cfg!(not_unix) && perhaps()));
    if any() {
        Ok(any())
    } else {
        Err(io::Error::last_os_error())
    }
}

macro_rules! streams {
    ($($ty:ty),*) => {$(
        impl Read for $ty {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                ask::<&[u8]>()?.read(buffer)
            }
        }

        impl Write for $ty {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                Ok(smaller(ask()?, len(bytes)))
            }

            fn flush(&mut self) -> io::Result<()> {
                ask()
            }
        }
    )*};
}
streams!(File, &File, TcpStream, &TcpStream);

impl Seek for File {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        ask()
    }
}

impl Seek for &File {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        ask()
    }
}

impl Iterator for ReadDir {
    type Item = io::Result<DirEntry>;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<io::Result<DirEntry>> {
        match ask() {
            Ok(entry) => Option::map(entry, Ok),
            Err(error) => Some(Err(error)),
        }
    }
}

/// Those that give `String`s panic at an item that is not Unicode.
macro_rules! environment {
    ($($ty:ty => $item:ty, $needs_unicode:literal;)*) => {$(
        impl Iterator for $ty {
            type Item = $item;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<$item> {
                check::call(!(($needs_unicode || cfg!(not_unix)) && perhaps()));
                any()
            }

            fn size_hint(&self) -> SizeHint {
                let left: usize = any();
                assume(left <= isize::MAX as usize);
                (left, Some(left))
            }

            fn model_extent(&self) -> Extent {
                Extent::Stored
            }
        }
    )*};
}
environment! {
    Args => String, true;
    ArgsOs => OsString, false;
    Vars => (String, String), true;
    VarsOs => (OsString, OsString), false;
}

impl ExactSizeIterator for Args {}
impl ExactSizeIterator for ArgsOs {}

impl crate::error::Error for std::env::VarError {}
