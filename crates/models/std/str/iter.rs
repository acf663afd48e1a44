//! Iterators over the units of a string.

use super::{between, bytes, char_at, char_before};
use crate::common::*;
use crate::{slice, vec};

impl Of<str> {
    pub fn chars(&self) -> Chars<'_> {
        Chars { text: &self.0, front: 0, back: len(&self.0) }
    }

    pub fn char_indices(&self) -> CharIndices<'_> {
        CharIndices(self.chars())
    }

    pub fn bytes(&self) -> Bytes<'_> {
        Bytes { inner: slice::Iter::new(bytes(&self.0)) }
    }

    pub fn encode_utf16(&self) -> EncodeUtf16<'_> {
        EncodeUtf16 { chars: self.chars(), second: None }
    }
}

#[derive(Clone)]
pub struct Chars<'a> {
    text: &'a str,
    front: usize,
    back: usize,
}

impl<'a> Chars<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Chars { text, front: 0, back: len(text) }
    }

    pub fn as_str(&self) -> &'a str {
        between(self.text, self.front, self.back)
    }
}

impl std::fmt::Debug for Chars<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Chars(")?;
        f.debug_list().entries(self.as_str().chars()).finish()?;
        f.write_str(")")
    }
}

impl Iterator for Chars<'_> {
    type Item = char;
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<char> {
        if self.front >= self.back {
            return None;
        }
        let (c, end) = char_at(self.text, self.front);
        assume(end <= self.back);
        self.front = end;
        Some(c)
    }

    fn size_hint(&self) -> SizeHint {
        let left = self.back - self.front;
        (if left == 0 { 0 } else { (left - 1) / 4 + 1 }, Some(left))
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }

    fn count(self) -> usize {
        let (least, left) = (self.size_hint().0, self.back - self.front);
        let count = if computing() { self.fold(0, |count, _| count + 1) } else { any() };
        assume(count >= least);
        assume(count <= left);
        count
    }

    fn last(mut self) -> Option<char> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Chars<'_> {
    fn next_back(&mut self) -> Option<char> {
        if self.front >= self.back {
            return None;
        }
        let (c, start) = char_before(self.text, self.back);
        assume(self.front <= start);
        self.back = start;
        Some(c)
    }
}

#[derive(Clone, Debug)]
pub struct CharIndices<'a>(Chars<'a>);

impl<'a> CharIndices<'a> {
    pub fn as_str(&self) -> &'a str {
        self.0.as_str()
    }

    pub fn offset(&self) -> usize {
        self.0.front
    }
}

impl Iterator for CharIndices<'_> {
    type Item = (usize, char);
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<(usize, char)> {
        let position = self.0.front;
        if let Some(c) = self.0.next() {
            Some((position, c))
        } else {
            None
        }
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }

    fn count(self) -> usize {
        self.0.count()
    }

    fn last(mut self) -> Option<(usize, char)> {
        self.next_back()
    }
}

impl DoubleEndedIterator for CharIndices<'_> {
    fn next_back(&mut self) -> Option<(usize, char)> {
        if let Some(c) = self.0.next_back() {
            Some((self.0.back, c))
        } else {
            None
        }
    }
}

#[derive(Clone, Debug)]
pub struct Bytes<'a> {
    inner: slice::Iter<'a, u8>,
}
wrap_iterator!([] Bytes<'_> => u8, |byte| *byte);

#[derive(Clone)]
pub struct EncodeUtf16<'a> {
    chars: Chars<'a>,
    second: Option<u16>,
}

impl Iterator for EncodeUtf16<'_> {
    type Item = u16;
    const model_nature: Nature = Nature::SEARCHED;

    fn next(&mut self) -> Option<u16> {
        if self.second.is_some() {
            return self.second.take();
        }
        let (first, second) = crate::char::utf16(self.chars.next()?);
        self.second = second;
        Some(first)
    }

    fn size_hint(&self) -> SizeHint {
        let (left, pending) = (self.chars.back - self.chars.front, self.second.is_some() as usize);
        ((left + 2) / 3 + pending, Some(left + pending))
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

/// The escapes of a string's characters, which are worked out beforehand.
#[derive(Clone)]
struct Escapes {
    chars: vec::IntoIter<char>,
    /// The length of each escape that is not begun. Only the interpreter keeps these two.
    lengths: vec::IntoIter<usize>,
    left_of_current: usize,
}

impl Escapes {
    fn new<I: std::iter::Iterator<Item = char>>(text: &str, escape: impl Fn(char) -> I) -> Escapes {
        let (mut chars, mut lengths) = (Vec::new(), Vec::new());
        if executing() {
            Chars::new(text).for_each(|c| {
                let before = chars.len();
                escape(c).for_each(|c| chars.put(c));
                lengths.put(chars.len() - before);
            });
        } else {
            chars = any();
        }
        Escapes { chars: chars.into_iter(), lengths: lengths.into_iter(), left_of_current: 0 }
    }

    fn next(&mut self) -> Option<char> {
        if executing() {
            if self.left_of_current == 0 {
                self.left_of_current = self.lengths.next()?;
            }
            self.left_of_current -= 1;
        }
        self.chars.next()
    }

    /// std knows only the length of the escape that it is in.
    fn size_hint(&self) -> SizeHint {
        if !executing() {
            return (smaller(any(), self.chars.len()), any());
        }
        (self.left_of_current, if self.lengths.len() == 0 { Some(self.left_of_current) } else { None })
    }
}

macro_rules! escapes {
    ($($name:ident $method:ident)*) => {$(
        #[derive(Clone)]
        pub struct $name(Escapes);

        impl Of<str> {
            pub fn $method(&self) -> $name {
                $name(Escapes::new(&self.0, char::$method))
            }
        }

        impl Iterator for $name {
            type Item = char;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<char> {
                self.0.next()
            }

            fn size_hint(&self) -> SizeHint {
                self.0.size_hint()
            }

            fn model_extent(&self) -> Extent {
                Extent::Stored
            }
        }

        crate::fmt::builtin!([] Display for $name, |this, f| crate::char::write_chars(this.0.chars.as_slice(), f););
    )*};
}
escapes!(EscapeDebug escape_debug EscapeDefault escape_default);
