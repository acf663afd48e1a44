mod ascii;
mod unicode;
mod utf16;

use crate::common::*;
use crate::convert::TryFrom;
pub use unicode::*;
pub use utf16::{decode_utf16, DecodeUtf16, DecodeUtf16Error};

pub const MAX: char = '\u{10ffff}';
pub const REPLACEMENT_CHARACTER: char = '\u{fffd}';

pub fn from_u32(code: u32) -> Option<char> {
    if code < 0xd800 || (code > 0xdfff && code <= 0x10ffff) {
        Some(cast(code))
    } else {
        None
    }
}

pub fn from_u32_unchecked(code: u32) -> char {
    Of(from_u32(code)).unwrap_unchecked()
}

pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
    check::call(radix <= 36);
    if digit >= radix {
        None
    } else if digit < 10 {
        Some(cast('0' as u32 + digit))
    } else {
        Some(cast('a' as u32 + digit - 10))
    }
}

pub(crate) fn digit_value(c: char, radix: u32) -> Option<u32> {
    let digit = match c {
        '0'..='9' => c as u32 - '0' as u32,
        'a'..='z' => c as u32 - 'a' as u32 + 10,
        'A'..='Z' => c as u32 - 'A' as u32 + 10,
        _ => return None,
    };
    if digit < radix {
        Some(digit)
    } else {
        None
    }
}

/// Without a branch, so that provers see one term for the width of one character.
pub(crate) fn width(c: char) -> usize {
    1 + (c >= '\u{80}') as usize + (c >= '\u{800}') as usize + (c >= '\u{10000}') as usize
}

pub(crate) fn encode(c: char) -> String {
    let count = width(c);
    if count == 1 {
        return String { bytes: Vec { items: seq_repeat(c as u8, 1) } };
    }
    let mut items: Box<[u8]> = if computing() { seq_repeat(0, count) } else { any() };
    assume(len(&*items) == count);
    if computing() {
        for index in 0..count {
            let mark = if index == 0 { (0xff00u32 >> count) as u8 } else { 0x80 };
            items[index] = mark | (c as u32 >> (6 * (count - 1 - index))) as u8 & 0x3f;
        }
    }
    String { bytes: Vec { items } }
}

impl Of<char> {
    pub const MIN: char = '\0';
    pub const MAX: char = MAX;
    pub const REPLACEMENT_CHARACTER: char = REPLACEMENT_CHARACTER;

    pub fn from_u32(code: u32) -> Option<char> {
        from_u32(code)
    }

    pub fn from_u32_unchecked(code: u32) -> char {
        from_u32_unchecked(code)
    }

    pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
        from_digit(digit, radix)
    }

    pub fn is_digit(self, radix: u32) -> bool {
        self.to_digit(radix).is_some()
    }

    pub fn to_digit(self, radix: u32) -> Option<u32> {
        check::call(radix >= 2);
        check::call(radix <= 36);
        digit_value(self.0, radix)
    }

    pub fn decode_utf16<I: IntoIterator<Item = u16>>(units: I) -> DecodeUtf16<I::IntoIter> {
        decode_utf16(units)
    }

    pub fn len_utf8(self) -> usize {
        width(self.0)
    }

    pub fn len_utf16(self) -> usize {
        if self.0 < '\u{10000}' {
            1
        } else {
            2
        }
    }

    pub fn encode_utf8(self, buffer: &mut [u8]) -> &mut str {
        let count = width(self.0);
        check::call(count <= len(buffer));
        let used = subslice(buffer, 0, count);
        copy_into(used, &encode(self.0).bytes.items);
        cast_pointer(used)
    }

    pub fn encode_utf16(self, buffer: &mut [u16]) -> &mut [u16] {
        let (first, second) = utf16(self.0);
        let count = self.len_utf16();
        check::call(count <= len(buffer));
        buffer[0] = first;
        if let Some(second) = second {
            buffer[1] = second;
        }
        subslice(buffer, 0, count)
    }
}

pub(crate) fn utf16(c: char) -> (u16, Option<u16>) {
    if c < '\u{10000}' {
        return (c as u16, None);
    }
    let above = c as u32 - 0x10000;
    (0xd800 | (above >> 10) as u16, Some(0xdc00 | (above & 0x3ff) as u16))
}

fixed_error!(ParseCharError, "the string is not one character");
fixed_error!(CharTryFromError, "converted integer out of range for `char`");
fixed_error!(TryFromCharError, "unicode code point out of range");

impl TryFrom<u32> for char {
    type Error = CharTryFromError;
    fn try_from(code: u32) -> Result<char, CharTryFromError> {
        from_u32(code).ok_or(CharTryFromError(()))
    }
}

impl TryFrom<char> for u8 {
    type Error = TryFromCharError;
    fn try_from(c: char) -> Result<u8, TryFromCharError> {
        if c <= '\u{ff}' {
            Ok(c as u8)
        } else {
            Err(TryFromCharError(()))
        }
    }
}

impl TryFrom<char> for u16 {
    type Error = TryFromCharError;
    fn try_from(c: char) -> Result<u16, TryFromCharError> {
        if c <= '\u{ffff}' {
            Ok(c as u16)
        } else {
            Err(TryFromCharError(()))
        }
    }
}
