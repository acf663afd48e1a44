use crate::borrow::Cow;
use crate::common::*;
use crate::convert::{conversions, views};
use crate::ops::{resolve, RangeBounds};
use crate::str::{char_at, char_before, is_boundary, validate, Chars, FromStr, Utf8Error};
use crate::{char, fmt};
use std::ops::{Add, AddAssign, Deref, DerefMut};

pub struct String {
    pub(crate) bytes: Vec<u8>,
}

impl String {
    pub(crate) fn copied_from(text: &str) -> String {
        String { bytes: Vec { items: seq_copy(cast_pointer(text)) } }
    }

    pub fn new() -> String {
        String { bytes: Vec { items: seq_new() } }
    }

    pub fn with_capacity(capacity: usize) -> String {
        String { bytes: Vec::with_capacity(capacity) }
    }

    pub fn from_utf8_unchecked(bytes: Vec<u8>) -> String {
        String { bytes }
    }

    pub fn from_utf8(bytes: Vec<u8>) -> Result<String, FromUtf8Error> {
        if let Err(error) = validate(&bytes.items) {
            Err(FromUtf8Error { bytes, error })
        } else {
            Ok(String { bytes })
        }
    }

    pub fn from_utf8_lossy(mut bytes: &[u8]) -> Cow<'_, str> {
        if validate(bytes).is_ok() {
            // std gives another empty text, and provers forget where a part lies that may be empty.
            return Cow::Borrowed(cast_pointer(subslice(bytes, 0, len(bytes))));
        }
        if !computing() {
            return Cow::Owned(any());
        }
        let mut text = String::new();
        while let Err(error) = validate(bytes) {
            text.push_str(cast_pointer(crate::slice::take_front(&mut bytes, error.valid_up_to())));
            text.push(char::REPLACEMENT_CHARACTER);
            bytes = split_at(bytes, error.error_len().unwrap_or(len(bytes))).1;
        }
        text.push_str(cast_pointer(bytes));
        Cow::Owned(text)
    }

    pub fn from_utf16(units: &[u16]) -> Result<String, FromUtf16Error> {
        if !computing() {
            return any();
        }
        char::decode_utf16(crate::slice::Iter::new(units).copied::<u16>())
            .map(|c| c.or(Err(FromUtf16Error(()))))
            .collect()
    }

    pub fn from_utf16_lossy(units: &[u16]) -> String {
        if !computing() {
            return any();
        }
        char::decode_utf16(crate::slice::Iter::new(units).copied::<u16>())
            .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    }

    pub fn try_reserve(&mut self, more: usize) -> Result<(), crate::collections::TryReserveError> {
        self.bytes.try_reserve(more)
    }

    pub fn try_reserve_exact(&mut self, more: usize) -> Result<(), crate::collections::TryReserveError> {
        self.bytes.try_reserve(more)
    }

    pub fn leak<'a>(self) -> &'a mut str {
        cast_pointer(self.bytes.leak())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn into_boxed_str(self) -> Box<str> {
        cast_pointer(self.bytes.items)
    }

    pub fn as_str(&self) -> &str {
        cast_pointer(&*self.bytes.items)
    }

    pub fn as_mut_str(&mut self) -> &mut str {
        cast_pointer(&mut *self.bytes.items)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes.items
    }

    pub fn as_mut_vec(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    pub fn len(&self) -> usize {
        len(&*self.bytes.items)
    }

    pub fn is_empty(&self) -> bool {
        len(&*self.bytes.items) == 0
    }

    pub fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    pub fn reserve(&mut self, more: usize) {
        self.bytes.reserve(more)
    }

    pub fn reserve_exact(&mut self, more: usize) {
        self.bytes.reserve(more)
    }

    pub fn shrink_to_fit(&mut self) {}
    pub fn shrink_to(&mut self, _: usize) {}
    pub fn clear(&mut self) {
        self.bytes.clear()
    }

    pub fn push_str(&mut self, text: &str) {
        seq_append(&mut self.bytes.items, seq_copy(cast_pointer(text)))
    }

    pub fn push(&mut self, c: char) {
        if c < '\u{80}' {
            self.bytes.put(c as u8)
        } else {
            seq_append(&mut self.bytes.items, char::encode(c).bytes.items)
        }
    }

    pub fn pop(&mut self) -> Option<char> {
        if self.is_empty() {
            return None;
        }
        let (c, start) = char_before(self, self.len());
        seq_split_off(&mut self.bytes.items, start);
        Some(c)
    }

    fn check_boundary(&self, position: usize) {
        check::range(position <= self.len());
        check::range(is_boundary(self, position));
    }

    /// Puts `text` in place of the bytes from `start` to `end`.
    fn splice(&mut self, start: usize, end: usize, text: &str) {
        let tail = seq_split_off(&mut self.bytes.items, end);
        seq_split_off(&mut self.bytes.items, start);
        self.push_str(text);
        seq_append(&mut self.bytes.items, tail);
    }

    fn resolve(&self, range: &impl RangeBounds<usize>) -> (usize, usize) {
        let (start, end) = resolve(range, self.len());
        check::range(is_boundary(self, start));
        check::range(is_boundary(self, end));
        (start, end)
    }

    pub fn truncate(&mut self, length: usize) {
        if length <= self.len() {
            self.split_off(length);
        }
    }

    pub fn split_off(&mut self, at: usize) -> String {
        self.check_boundary(at);
        String { bytes: Vec { items: seq_split_off(&mut self.bytes.items, at) } }
    }

    pub fn remove(&mut self, position: usize) -> char {
        check::range(position < self.len());
        check::range(is_boundary(self, position));
        let (c, end) = char_at(self, position);
        self.splice(position, end, "");
        c
    }

    pub fn insert(&mut self, position: usize, c: char) {
        self.insert_str(position, &char::encode(c))
    }

    pub fn insert_str(&mut self, position: usize, text: &str) {
        self.check_boundary(position);
        self.splice(position, position, text)
    }

    pub fn replace_range<R: RangeBounds<usize>>(&mut self, range: R, text: &str) {
        let (start, end) = self.resolve(&range);
        self.splice(start, end, text)
    }

    pub fn extend_from_within<R: RangeBounds<usize>>(&mut self, range: R) {
        let (start, end) = self.resolve(&range);
        let copy = seq_copy(subslice(self.as_bytes(), start, end - start));
        seq_append(&mut self.bytes.items, copy)
    }

    pub fn retain<F: FnMut(char) -> bool>(&mut self, mut keep: F) {
        let kept: String = Chars::new(self).filter(|&c| keep(c)).collect();
        assume(kept.len() <= self.len());
        *self = kept;
    }

    pub fn drain<R: RangeBounds<usize>>(&mut self, range: R) -> Drain<'_> {
        let (start, end) = self.resolve(&range);
        Drain { text: self, start, end, front: start, back: end }
    }
}

/// The string loses the range when this is dropped.
pub struct Drain<'a> {
    text: &'a mut String,
    start: usize,
    end: usize,
    front: usize,
    back: usize,
}

impl Drain<'_> {
    pub fn as_str(&self) -> &str {
        subslice(self.text.as_str(), self.front, self.back - self.front)
    }
}

impl Iterator for Drain<'_> {
    type Item = char;
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<char> {
        let c = Chars::new(self.as_str()).next()?;
        self.front += char::width(c);
        Some(c)
    }

    fn size_hint(&self) -> SizeHint {
        Chars::new(self.as_str()).size_hint()
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

impl DoubleEndedIterator for Drain<'_> {
    fn next_back(&mut self) -> Option<char> {
        let c = Chars::new(self.as_str()).next_back()?;
        self.back -= char::width(c);
        Some(c)
    }
}

impl Drop for Drain<'_> {
    fn drop(&mut self) {
        self.text.splice(self.start, self.end, "")
    }
}

#[derive(Clone)]
pub struct FromUtf8Error {
    bytes: Vec<u8>,
    error: Utf8Error,
}

impl FromUtf8Error {
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn utf8_error(&self) -> Utf8Error {
        self.error
    }
}

impl PartialEq for FromUtf8Error {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for FromUtf8Error {}

impl std::fmt::Debug for FromUtf8Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FromUtf8Error").field("bytes", &self.as_bytes()).field("error", &self.error).finish()
    }
}

impl std::fmt::Display for FromUtf8Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(&self.error, f)
    }
}

impl std::error::Error for FromUtf8Error {}

fixed_error!(FromUtf16Error, "invalid utf-16: lone surrogate found");

pub trait ToString {
    fn to_string(&self) -> String;
}

impl<T: fmt::Display + ?Sized> ToString for T {
    fn to_string(&self) -> String {
        if let Some(text) = self.model_as_text() {
            return String::copied_from(text);
        }
        if !executing() && self.model_is_builtin() {
            return any();
        }
        let mut f = fmt::Formatter::new(None);
        check::call(T::fmt(self, &mut f).is_ok());
        f.into_text()
    }
}

impl Deref for String {
    type Target = str;
    fn deref(&self) -> &str {
        cast_pointer(&*self.bytes.items)
    }
}

impl DerefMut for String {
    fn deref_mut(&mut self) -> &mut str {
        self.as_mut_str()
    }
}

impl Clone for String {
    fn clone(&self) -> String {
        String::copied_from(self)
    }
}

impl Default for String {
    fn default() -> String {
        String::new()
    }
}

impl std::hash::Hash for String {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state)
    }
}

impl Add<&str> for String {
    type Output = String;

    fn add(mut self, text: &str) -> String {
        self.push_str(text);
        self
    }
}

impl AddAssign<&str> for String {
    fn add_assign(&mut self, text: &str) {
        self.push_str(text)
    }
}

impl FromStr for String {
    type Err = std::convert::Infallible;
    fn from_str(text: &str) -> Result<String, Self::Err> {
        Ok(String::copied_from(text))
    }
}

views!(mut [] String => str);

conversions! {
    [] &str => String, |text| String::copied_from(text);
    [] &mut str => String, |text| String::copied_from(text);
    [] &String => String, |text| String::copied_from(text);
    [] char => String, |c| char::encode(c);
    [] Box<str> => String, |text| Of::<str>::into_string(text);
}

macro_rules! collected {
    ($([$($params:tt)*] $item:ty, $reserves:literal, |$text:ident, $piece:pat_param| $push:expr;)*) => {$(
        impl<$($params)*> Extend<$item> for String {
            fn extend<I: IntoIterator<Item = $item>>(&mut self, items: I) {
                let ($text, items) = (self, items.into_iter());
                if $reserves && !items.model_extent().fits_memory::<I::IntoIter, u8>() {
                    $text.reserve(items.size_hint().0);
                }
                items.for_each(|$piece| $push)
            }
        }

        impl<$($params)*> FromIterator<$item> for String {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> String {
                let (mut text, mut items) = (String::new(), items.into_iter());
                // std starts from the first piece if that may own its text.
                if Shortcuts::<I::IntoIter>::OVERRIDES && may_need_drop::<$item>() {
                    let Some($piece) = items.next() else { return text };
                    let $text = &mut text;
                    $push;
                }
                text.extend(items);
                text
            }
        }
    )*};
}
collected! {
    [] char, true, |text, c| text.push(c);
    ['a] &'a char, true, |text, &c| text.push(c);
    ['a] &'a str, false, |text, piece| text.push_str(piece);
    [] String, false, |text, piece| text.push_str(&piece);
    [] Box<str>, false, |text, piece| text.push_str(&piece);
    ['a] Cow<'a, str>, false, |text, piece| text.push_str(&piece);
}

impl crate::convert::TryFrom<Vec<u8>> for String {
    type Error = FromUtf8Error;

    fn try_from(bytes: Vec<u8>) -> Result<String, FromUtf8Error> {
        String::from_utf8(bytes)
    }
}

pub type ParseError = std::convert::Infallible;

impl<'a, T> FromIterator<T> for Cow<'a, str>
where
    String: FromIterator<T>,
{
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Cow<'a, str> {
        Cow::Owned(String::from_iter(items))
    }
}

impl<'a> AddAssign<&'a str> for Cow<'a, str> {
    fn add_assign(&mut self, text: &'a str) {
        if self.is_empty() {
            *self = Cow::Borrowed(text);
        } else if len(text) > 0 {
            self.to_mut().push_str(text);
        }
    }
}

impl<'a> AddAssign for Cow<'a, str> {
    fn add_assign(&mut self, text: Cow<'a, str>) {
        if self.is_empty() {
            *self = text;
        } else if !text.is_empty() {
            self.to_mut().push_str(&text);
        }
    }
}

impl<'a, T> Add<T> for Cow<'a, str>
where
    Self: AddAssign<T>,
{
    type Output = Self;

    fn add(mut self, text: T) -> Self {
        self += text;
        self
    }
}
