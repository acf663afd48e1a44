//! Changes to texts and sequences of bytes.
//!
//! They know no grammar, but mostly cut where one would: at the ends of words, and between two equal delimiters.

use super::Mutator;
use crate::wire::{Kind, Leaf};
use std::ops::Range;

/// Repeating a piece adds at most this many bytes.
const MAX_REPEATED: usize = 600;

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// Going by its start.
fn is_textual(leaf: &Leaf) -> bool {
    let is_printable = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    leaf.kind == Kind::Text || leaf.bytes.len() >= 4 && leaf.bytes.iter().take(24).all(is_printable)
}

/// The neighbours of `at` that pass `test`, with `at` itself.
fn run_around(bytes: &[u8], at: usize, test: impl Fn(u8) -> bool) -> Range<usize> {
    let before = bytes[..at].iter().rev().take_while(|&&byte| test(byte)).count();
    let after = bytes[at + 1..].iter().take_while(|&&byte| test(byte)).count();
    at - before..at + 1 + after
}

fn put(bytes: &mut Vec<u8>, place: Range<usize>, piece: &[u8]) {
    bytes.splice(place, piece.iter().copied());
}

impl Mutator<'_> {
    pub(super) fn change_sequence(&mut self, leaf: &mut Leaf) {
        // In a binary format most fields have a fixed place, so most changes should move nothing.
        let odds_of_overwriting = if is_textual(leaf) { usize::from(leaf.kind != Kind::Text) } else { 6 };
        if self.rng.below(10) < odds_of_overwriting && !leaf.bytes.is_empty() {
            return self.overwrite(&mut leaf.bytes);
        }
        let (span, gap) = (self.span(&leaf.bytes), self.gap(&leaf.bytes));
        let place = if self.rng.one_in(2) { span.clone() } else { gap..gap };
        let bytes = &mut leaf.bytes;
        match self.rng.below(24) {
            0..5 => put(bytes, place, self.rng.pick(self.tokens).map_or(&[], Vec::as_slice)),
            5..8 => {
                let end = bytes.len().min(gap + self.rng.below(2));
                put(bytes, gap..end, self.character().encode_utf8(&mut [0; 4]).as_bytes());
            }
            8..11 => self.write_number(bytes, place),
            11..14 => put(bytes, span, &[]),
            14 => bytes.truncate(span.start),
            15 | 16 => {
                let copies = if self.rng.one_in(6) { 2 << self.rng.below(8) } else { 1 };
                let piece = bytes[span.clone()].repeat(copies.min(1 + MAX_REPEATED / span.len().max(1)));
                put(bytes, span.end..span.end, &piece);
            }
            // So a name that is declared comes to be used.
            17..20 => self.splice(bytes, &bytes.clone()),
            20..23 if !self.donors.is_empty() => {
                let donor = &self.donors[self.rng.below(self.donors.len())];
                if self.rng.one_in(4) {
                    let tail = self.span(donor).start;
                    put(bytes, gap..bytes.len(), &donor[tail..]);
                } else {
                    self.splice(bytes, donor);
                }
            }
            _ => {
                let most = self.rng.among([4, 8, 16, 32, 128]);
                let length = bytes.len() + 1 + self.rng.below(most);
                self.resize(leaf, length);
            }
        }
    }

    /// Changes some bytes in place.
    fn overwrite(&mut self, bytes: &mut [u8]) {
        // Headers are at the start, and what a parser read last is often at the end.
        let near = self.rng.below(bytes.len().min(32));
        let anywhere = self.rng.below(bytes.len());
        let at = self.rng.among([near, bytes.len() - 1 - near, anywhere, anywhere]);
        let width = self.rng.among([1, 1, 2, 2, 4, 4, 8]).min(bytes.len());
        let at = if self.rng.one_in(2) { at / width * width } else { at }.min(bytes.len() - width);
        let (left, whole) = (bytes.len() - at, bytes.len());
        match self.rng.below(12) {
            0 => bytes[at] ^= 1 << self.rng.below(8),
            1 | 2 => bytes[at] = self.rng.word() as u8,
            3 => {
                let token = self.rng.pick(self.tokens).map_or(&[][..], Vec::as_slice);
                bytes[at..].iter_mut().zip(token).for_each(|(byte, new)| *byte = *new);
            }
            4 => {
                let span = self.span(bytes);
                bytes[span].fill(self.rng.among([0, 0, 0xff]));
            }
            way => {
                let (field, is_reversed) = (&mut bytes[at..at + width], self.rng.one_in(2));
                if is_reversed {
                    field.reverse();
                }
                if way == 5 {
                    // A field that holds a length, or an offset.
                    let length = self.rng.among([left, left - width, whole, at]) as u64;
                    field.copy_from_slice(&length.to_le_bytes()[..width]);
                } else {
                    self.change_number(field);
                }
                if is_reversed {
                    field.reverse();
                }
            }
        }
    }

    /// Mostly in place of a number that is there.
    fn write_number(&mut self, bytes: &mut Vec<u8>, place: Range<usize>) {
        let digit = self.rng.find(bytes.len(), |at| bytes[at].is_ascii_digit()).filter(|_| !self.rng.one_in(4));
        let place = digit.map_or(place, |at| run_around(bytes, at, |byte| byte.is_ascii_digit()));
        let bits = self.rng.among([8, 16, 32, 32, 64, 64, 128]);
        let greatest = u128::MAX >> (128 - bits);
        let value = self.boundary(bits) & greatest;
        let number = match self.rng.below(16) {
            0 | 1 => "9".repeat(1 + self.rng.below(42)),
            2 => format!("1{}", "0".repeat(self.rng.below(24))),
            3 => format!("{}{value}", "0".repeat(1 + self.rng.below(3))),
            4 => format!("{value:x}"),
            5 => format!("-{value}"),
            6 => format!("-{}", greatest / 2 + self.rng.below(2) as u128),
            7 => greatest.saturating_add(1).to_string(),
            8 | 9 => self.rng.below(100).to_string(),
            _ => value.to_string(),
        };
        put(bytes, place, number.as_bytes());
    }

    /// Puts a piece of `donor` in, where it is likely to fit: in place of a like one, or before its first byte.
    pub(super) fn splice(&mut self, bytes: &mut Vec<u8>, donor: &[u8]) {
        let piece = &donor[self.span(donor)];
        let Some(&first) = piece.first() else { return };
        let like = self.rng.find(bytes.len(), |at| bytes[at] == first || is_word(bytes[at]) && is_word(first));
        let place = match (like, self.rng.below(4)) {
            (Some(at), 0 | 1) if is_word(first) => run_around(bytes, at, is_word),
            (Some(at), 0 | 1) => at..at,
            (_, 2) => self.span(bytes),
            _ => {
                let gap = self.gap(bytes);
                gap..gap
            }
        };
        put(bytes, place, piece);
    }

    /// Cuts the end off, or fills up.
    pub(super) fn resize(&mut self, leaf: &mut Leaf, length: usize) {
        let last = leaf.bytes.last().copied().filter(u8::is_ascii).unwrap_or(b'a');
        match self.rng.below(4) {
            way if is_textual(leaf) => leaf.bytes.resize(length, [b'0', b'a', last, last][way]),
            0 => leaf.bytes.resize_with(length, || self.rng.word() as u8),
            way => leaf.bytes.resize(length, [0, 0, 0, last][way]),
        }
    }

    /// A place between two bytes: often the end, or next to a word.
    pub(super) fn gap(&mut self, bytes: &[u8]) -> usize {
        let span = self.span(bytes);
        self.rng.among([bytes.len(), span.start, span.start, span.end, span.end])
    }

    /// Some neighbouring bytes; at least one unless there are none.
    fn span(&mut self, bytes: &[u8]) -> Range<usize> {
        if bytes.is_empty() {
            return 0..0;
        }
        let at = self.rng.below(bytes.len());
        let token = |at: usize| if is_word(bytes[at]) { run_around(bytes, at, is_word) } else { at..at + 1 };
        match self.rng.below(8) {
            0 | 1 => token(at),
            2 | 3 => {
                let mut span = token(at);
                for _ in 0..1 + self.rng.below(6) {
                    span.end = token(span.end.min(bytes.len() - 1)).end;
                }
                span
            }
            // From a delimiter up to the next like it, such as one tag or one field of a list.
            4 | 5 => {
                let start = (at..bytes.len()).find(|&at| !is_word(bytes[at])).unwrap_or(at);
                let next = (start + 1..bytes.len()).filter(|&at| bytes[at] == bytes[start]).nth(self.rng.below(2));
                start..next.unwrap_or(bytes.len())
            }
            _ => {
                let most = self.rng.among([1, 4, 16, bytes.len()]).min(bytes.len() - at);
                at..at + 1 + self.rng.below(most)
            }
        }
    }
}
