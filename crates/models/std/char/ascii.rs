//! The ASCII methods of bytes, characters and their sequences.

use crate::common::*;

macro_rules! classes {
    ($($name:ident $pattern:pat,)*) => {$(
        pub fn $name(&self) -> bool {
            matches!(self.0 as char, $pattern)
        }
    )*};
}

macro_rules! units {
    ($($ty:ty)*) => {$(
        impl Of<$ty> {
            classes! {
                is_ascii '\0'..='\x7f',
                is_ascii_alphabetic 'A'..='Z' | 'a'..='z',
                is_ascii_uppercase 'A'..='Z',
                is_ascii_lowercase 'a'..='z',
                is_ascii_alphanumeric '0'..='9' | 'A'..='Z' | 'a'..='z',
                is_ascii_digit '0'..='9',
                is_ascii_hexdigit '0'..='9' | 'A'..='F' | 'a'..='f',
                is_ascii_punctuation '!'..='/' | ':'..='@' | '['..='`' | '{'..='~',
                is_ascii_graphic '!'..='~',
                is_ascii_whitespace '\t' | '\n' | '\x0c' | '\r' | ' ',
                is_ascii_control '\0'..='\x1f' | '\x7f',
            }

            pub fn to_ascii_uppercase(&self) -> $ty {
                if self.is_ascii_lowercase() { (self.0 as u8 - 32) as $ty } else { self.0 }
            }

            pub fn to_ascii_lowercase(&self) -> $ty {
                if self.is_ascii_uppercase() { (self.0 as u8 + 32) as $ty } else { self.0 }
            }

            pub fn make_ascii_uppercase(&mut self) { self.0 = self.to_ascii_uppercase() }
            pub fn make_ascii_lowercase(&mut self) { self.0 = self.to_ascii_lowercase() }

            pub fn eq_ignore_ascii_case(&self, other: &$ty) -> bool {
                self.to_ascii_lowercase() == other.to_ascii_lowercase()
            }
        }
    )*};
}
units!(u8 char);

fn is_ascii(bytes: &[u8]) -> bool {
    if !computing() {
        return len(bytes) == 0 || bytes[any_below(len(bytes))] < 0x80;
    }
    bytes.iter().all(|&byte| byte < 0x80)
}

fn equal_ignoring_case(a: &[u8], b: &[u8]) -> bool {
    len(a) == len(b) && if computing() { a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b)) } else { any() }
}

fn convert(bytes: &mut [u8], change: impl Fn(&u8) -> u8) {
    let mut index = 0;
    while index < len(bytes) {
        bytes[index] = change(&bytes[index]);
        index += 1;
    }
}

fn trim_start(bytes: &[u8]) -> &[u8] {
    let start = if computing() { bytes.iter().take_while(|byte| byte.is_ascii_whitespace()).count() } else { any() };
    assume(start <= len(bytes));
    split_at(bytes, start).1
}

fn trim_end(bytes: &[u8]) -> &[u8] {
    let end = if computing() {
        bytes.iter().rposition(|byte| !byte.is_ascii_whitespace()).map_or(0, |last| last + 1)
    } else {
        any()
    };
    assume(end <= len(bytes));
    subslice(bytes, 0, end)
}

macro_rules! sequences {
    ($($ty:ty => $owned:ty;)*) => {$(
        impl Of<$ty> {
            pub fn is_ascii(&self) -> bool { is_ascii(cast_pointer(&self.0)) }
            pub fn make_ascii_uppercase(&mut self) { convert(cast_pointer(&mut self.0), u8::to_ascii_uppercase) }
            pub fn make_ascii_lowercase(&mut self) { convert(cast_pointer(&mut self.0), u8::to_ascii_lowercase) }
            pub fn trim_ascii(&self) -> &$ty { cast_pointer(trim_end(trim_start(cast_pointer(&self.0)))) }
            pub fn trim_ascii_start(&self) -> &$ty { cast_pointer(trim_start(cast_pointer(&self.0))) }
            pub fn trim_ascii_end(&self) -> &$ty { cast_pointer(trim_end(cast_pointer(&self.0))) }

            pub fn eq_ignore_ascii_case(&self, other: &$ty) -> bool {
                equal_ignoring_case(cast_pointer(&self.0), cast_pointer(other))
            }

            pub fn to_ascii_uppercase(&self) -> $owned {
                let mut copy = crate::borrow::ToOwned::to_owned(&self.0);
                copy.make_ascii_uppercase();
                copy
            }

            pub fn to_ascii_lowercase(&self) -> $owned {
                let mut copy = crate::borrow::ToOwned::to_owned(&self.0);
                copy.make_ascii_lowercase();
                copy
            }
        }
    )*};
}
sequences! {
    [u8] => Vec<u8>;
    str => String;
}
