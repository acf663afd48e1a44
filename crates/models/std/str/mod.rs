mod iter;
mod pattern;
mod split;
mod utf8;

use crate::common::*;
use crate::slice::SliceIndex;
use crate::{cmp, convert};
pub use iter::*;
pub use pattern::Pattern;
pub use split::*;
pub use utf8::*;

pub(crate) fn bytes(text: &str) -> &[u8] {
    cast_pointer(text)
}

/// Of a position that is not past the end.
pub(crate) fn is_boundary(text: &str, position: usize) -> bool {
    if position == 0 || position == len(text) {
        return true;
    }
    let bytes: &[u8] = cast_pointer(text);
    // What follows an ASCII byte starts a character. The next test implies it, but not for provers.
    if !computing() && bytes[position - 1] < 0x80 {
        return true;
    }
    let byte = bytes[position];
    byte < 0x80 || byte >= 0xc0
}

/// Any position at which a character starts, or the end.
fn any_boundary(text: &str) -> usize {
    let position = any();
    assume(position <= len(text));
    assume(is_boundary(text, position));
    position
}

fn floor_boundary(text: &str, mut position: usize) -> usize {
    while !is_boundary(text, position) {
        position -= 1;
    }
    position
}

fn between(text: &str, start: usize, end: usize) -> &str {
    subslice(text, start, end - start)
}

impl Of<str> {
    pub fn len(&self) -> usize {
        len(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        len(&self.0) == 0
    }

    pub fn is_char_boundary(&self, position: usize) -> bool {
        position <= len(&self.0) && is_boundary(&self.0, position)
    }

    pub fn as_bytes(&self) -> &[u8] {
        cast_pointer(&self.0)
    }

    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        cast_pointer(&mut self.0)
    }

    pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
        from_utf8(bytes)
    }

    pub fn from_utf8_unchecked(bytes: &[u8]) -> &str {
        cast_pointer(bytes)
    }

    pub fn get<I: SliceIndex<str>>(&self, index: I) -> Option<&I::Output> {
        index.get(&self.0)
    }

    pub fn get_mut<I: SliceIndex<str>>(&mut self, index: I) -> Option<&mut I::Output> {
        index.get_mut(&mut self.0)
    }

    pub fn as_ptr(&self) -> *const u8 {
        raw::cast(&self.0)
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        raw::cast(&mut self.0)
    }

    pub fn get_unchecked<I: SliceIndex<str>>(&self, index: I) -> &I::Output {
        Of(index.get(&self.0)).unwrap_unchecked()
    }

    pub fn get_unchecked_mut<I: SliceIndex<str>>(&mut self, index: I) -> &mut I::Output {
        Of(index.get_mut(&mut self.0)).unwrap_unchecked()
    }

    pub fn slice_unchecked(&self, start: usize, end: usize) -> &str {
        between(&self.0, start, end)
    }

    pub fn split_at(&self, middle: usize) -> (&str, &str) {
        check::range(middle <= len(&self.0));
        check::range(is_boundary(&self.0, middle));
        split_at(&self.0, middle)
    }

    pub fn split_at_mut(&mut self, middle: usize) -> (&mut str, &mut str) {
        self.split_at(middle);
        split_at(&mut self.0, middle)
    }

    pub fn split_at_checked(&self, middle: usize) -> Option<(&str, &str)> {
        if self.is_char_boundary(middle) {
            Some(split_at(&self.0, middle))
        } else {
            None
        }
    }

    pub fn floor_char_boundary(&self, position: usize) -> usize {
        floor_boundary(&self.0, smaller(position, len(&self.0)))
    }

    pub fn ceil_char_boundary(&self, position: usize) -> usize {
        let mut position = smaller(position, len(&self.0));
        while !is_boundary(&self.0, position) {
            position += 1;
        }
        position
    }

    pub fn parse<F: FromStr>(&self) -> Result<F, F::Err> {
        F::from_str(&self.0)
    }

    pub fn repeat(&self, count: usize) -> String {
        String { bytes: crate::slice::repeat(bytes(&self.0), count) }
    }

    pub fn into_string(text: Box<str>) -> String {
        String { bytes: Vec { items: cast_pointer(text) } }
    }

    pub fn into_boxed_bytes(text: Box<str>) -> Box<[u8]> {
        cast_pointer(text)
    }

    pub fn to_lowercase(&self) -> String {
        self.change_case(|c, text| c.to_lowercase().for_each(|c| text.push(c)))
    }

    pub fn to_uppercase(&self) -> String {
        self.change_case(|c, text| c.to_uppercase().for_each(|c| text.push(c)))
    }

    fn change_case(&self, push: impl Fn(char, &mut String)) -> String {
        let mut text = if executing() { String::new() } else { any() };
        if executing() {
            self.chars().for_each(|c| push(c, &mut text));
        }
        assume(text.is_empty() == self.is_empty());
        text
    }
}

pub trait FromStr: Sized {
    type Err;
    fn from_str(text: &str) -> Result<Self, Self::Err>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseBoolError;
error_message!(ParseBoolError, "provided string was not `true` or `false`");

impl FromStr for bool {
    type Err = ParseBoolError;

    fn from_str(text: &str) -> Result<bool, ParseBoolError> {
        if equal(text, "true") {
            Ok(true)
        } else if equal(text, "false") {
            Ok(false)
        } else {
            Err(ParseBoolError)
        }
    }
}

impl FromStr for char {
    type Err = crate::char::ParseCharError;

    fn from_str(text: &str) -> Result<char, Self::Err> {
        let mut chars = Chars::new(text);
        if let (Some(c), None) = (chars.next(), chars.next()) {
            Ok(c)
        } else {
            Err(crate::char::ParseCharError(()))
        }
    }
}

pub(crate) fn equal(a: &str, b: &str) -> bool {
    if len(a) != len(b) {
        return false;
    }
    let (a, b): (&[u8], &[u8]) = (cast_pointer(a), cast_pointer(b));
    if !computing() {
        return len(a) == 0 || (a[0] == b[0] && a[len(a) - 1] == b[len(a) - 1] && any());
    }
    let mut index = 0;
    while index < len(a) && a[index] == b[index] {
        index += 1;
    }
    index == len(a)
}

/// Implements `PartialEq`, both ways, between two types that coerce to `str`.
macro_rules! equal_as_text {
    ($($left:ty, $right:ty;)*) => {$(
        crate::str::equal_as_text!($left => $right);
        crate::str::equal_as_text!($right => $left);
    )*};
    ($left:ty => $right:ty) => {
        impl crate::cmp::PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                crate::str::equal(self, other)
            }
        }
    };
}
pub(crate) use equal_as_text;

equal_as_text! {
    String, str;
    String, &str;
}

fn compare(a: &str, b: &str) -> Ordering {
    if computing() {
        bytes(a).cmp(bytes(b))
    } else {
        any()
    }
}

macro_rules! ordered {
    ($($ty:ty)*) => {$(
        equal_as_text!($ty => $ty);
        impl cmp::Eq for $ty {}

        impl cmp::PartialOrd for $ty {
            fn partial_cmp(&self, other: &$ty) -> Option<Ordering> {
                Some(compare(self, other))
            }
        }

        impl cmp::Ord for $ty {
            fn cmp(&self, other: &$ty) -> Ordering {
                compare(self, other)
            }

            fn model_is_total() -> bool {
                true
            }
        }

        impl convert::AsRef<[u8]> for $ty {
            fn as_ref(&self) -> &[u8] {
                bytes(self)
            }
        }
    )*};
}
ordered!(str String);

impl convert::AsRef<str> for str {
    fn as_ref(&self) -> &str {
        self
    }
}
