//! Decoding and validation.

use super::{bytes, is_boundary};
use crate::common::*;

/// The character that starts at `position`, and where it ends.
pub(crate) fn char_at(text: &str, position: usize) -> (char, usize) {
    let first = cast_pointer::<_, &[u8]>(text)[position];
    let c = if first < 0x80 { first as char } else { wide_char_at(text, position) };
    let end = position + crate::char::width(c);
    assume(end <= len(text));
    assume(computing() || is_boundary(text, end));
    (c, end)
}

fn wide_char_at(text: &str, position: usize) -> char {
    assume(bytes(text)[position] >= 0xc0);
    let c = if computing() { decode(bytes(text), position) } else { any() };
    assume(c >= '\u{80}');
    c
}

fn decode(bytes: &[u8], position: usize) -> char {
    let count = leading_zeros(!bytes[position]) as usize;
    let mut code = (bytes[position] & 0x7f >> count) as u32;
    for index in 1..count {
        code = code << 6 | (bytes[position + index] & 0x3f) as u32;
    }
    cast(code)
}

/// The character that ends at `end`, and where it starts.
pub(crate) fn char_before(text: &str, end: usize) -> (char, usize) {
    let last = bytes(text)[end - 1];
    if last < 0x80 {
        return (last as char, end - 1);
    }
    let c = if computing() { decode(bytes(text), super::floor_boundary(text, end - 1)) } else { any() };
    assume(c >= '\u{80}');
    let start = end - crate::char::width(c);
    assume(is_boundary(text, start));
    (c, start)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utf8Error {
    valid_up_to: usize,
    error_len: Option<u8>,
}

impl Utf8Error {
    pub fn valid_up_to(&self) -> usize {
        self.valid_up_to
    }

    pub fn error_len(&self) -> Option<usize> {
        self.error_len.map(|length| length as usize)
    }
}

impl std::fmt::Display for Utf8Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.error_len {
            Some(length) => write!(f, "invalid utf-8 sequence of {length} bytes from index {}", self.valid_up_to),
            None => write!(f, "incomplete utf-8 byte sequence from index {}", self.valid_up_to),
        }
    }
}

impl std::error::Error for Utf8Error {}

/// The length of the character at `start`, whose first byte is not ASCII, or else the error's length.
fn measure(bytes: &[u8], start: usize) -> Result<usize, Option<u8>> {
    let (count, mut least, mut most) = match bytes[start] {
        0xc2..=0xdf => (2, 0x80, 0xbf),
        0xe0 => (3, 0xa0, 0xbf),
        0xed => (3, 0x80, 0x9f),
        0xe1..=0xef => (3, 0x80, 0xbf),
        0xf0 => (4, 0x90, 0xbf),
        0xf1..=0xf3 => (4, 0x80, 0xbf),
        0xf4 => (4, 0x80, 0x8f),
        _ => return Err(Some(1)),
    };
    for index in 1..count {
        let Some(&byte) = bytes.get(start + index) else { return Err(None) };
        if byte < least || byte > most {
            return Err(Some(index as u8));
        }
        (least, most) = (0x80, 0xbf);
    }
    Ok(count)
}

fn first_error(bytes: &[u8]) -> Option<Utf8Error> {
    let mut position = 0;
    while position < len(bytes) {
        position += match if bytes[position] < 0x80 { Ok(1) } else { measure(bytes, position) } {
            Ok(count) => count,
            Err(error_len) => return Some(Utf8Error { valid_up_to: position, error_len }),
        };
    }
    None
}

pub(crate) fn validate(bytes: &[u8]) -> Result<(), Utf8Error> {
    let Some(error) = (if computing() { first_error(bytes) } else { any() }) else { return Ok(()) };
    assume(error.valid_up_to < len(bytes));
    assume(bytes[error.valid_up_to] >= 0x80);
    if let Some(length) = error.error_len {
        assume(length >= 1);
        assume(length <= 3);
        assume(error.valid_up_to + length as usize <= len(bytes));
    }
    Err(error)
}

pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    if let Err(error) = validate(bytes) {
        Err(error)
    } else {
        Ok(cast_pointer(bytes))
    }
}

pub fn from_utf8_mut(bytes: &mut [u8]) -> Result<&mut str, Utf8Error> {
    if let Err(error) = validate(bytes) {
        Err(error)
    } else {
        Ok(cast_pointer(bytes))
    }
}

pub fn from_utf8_unchecked(bytes: &[u8]) -> &str {
    cast_pointer(bytes)
}

pub fn from_utf8_unchecked_mut(bytes: &mut [u8]) -> &mut str {
    cast_pointer(bytes)
}
