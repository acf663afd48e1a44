//! Patterns, and the methods that look for one match.

use super::{any_boundary, between, bytes, char_at, char_before, equal, is_boundary};
use crate::common::*;

pub trait Pattern {
    /// Matching runs none of the package's code, so provers need not see the search.
    const IS_PURE: bool = true;
    /// The length of the match with which `text` starts.
    fn prefix(&mut self, text: &str) -> Option<usize>;
    /// The length of the match with which `text` ends.
    fn suffix(&mut self, text: &str) -> Option<usize>;
}

macro_rules! single_characters {
    ($([$($params:tt)*] $ty:ty, $is_pure:literal, |$this:pat_param, $c:ident| $test:expr;)*) => {$(
        impl<$($params)*> Pattern for $ty {
            const IS_PURE: bool = $is_pure;

            fn prefix(&mut self, text: &str) -> Option<usize> {
                if len(text) == 0 {
                    return None;
                }
                let ($this, ($c, end)) = (self, char_at(text, 0));
                if $test { Some(end) } else { None }
            }

            fn suffix(&mut self, text: &str) -> Option<usize> {
                if len(text) == 0 {
                    return None;
                }
                let ($this, ($c, start)) = (self, char_before(text, len(text)));
                if $test { Some(len(text) - start) } else { None }
            }
        }
    )*};
}

#[derive(Clone)]
pub(super) struct Whitespace;

#[derive(Clone)]
pub(super) struct AsciiWhitespace;

single_characters! {
    [F: FnMut(char) -> bool] Of<F>, false, |test, c| test.0(c);
    [] &[char], true, |set, c| set.contains(&c);
    [const N: usize] [char; N], true, |set, c| set.contains(&c);
    [const N: usize] &[char; N], true, |set, c| set.contains(&c);
    [] Whitespace, true, |_, c| Of(c).is_whitespace();
    [] AsciiWhitespace, true, |_, c| Of(c).is_ascii_whitespace();
}

impl Pattern for char {
    fn prefix(&mut self, text: &str) -> Option<usize> {
        let width = crate::char::width(*self);
        if width > len(text) {
            return None;
        }
        let found = if width == 1 { bytes(text)[0] == *self as u8 } else { char_at(text, 0).0 == *self };
        if found {
            Some(width)
        } else {
            None
        }
    }

    fn suffix(&mut self, text: &str) -> Option<usize> {
        let width = crate::char::width(*self);
        if width > len(text) {
            return None;
        }
        let found = if width == 1 {
            bytes(text)[len(text) - 1] == *self as u8
        } else {
            char_before(text, len(text)).0 == *self
        };
        if found {
            Some(width)
        } else {
            None
        }
    }
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        impl Pattern for $ty {
            fn prefix(&mut self, text: &str) -> Option<usize> {
                let length = len::<str>(self);
                let found = length <= len(text) && is_boundary(text, length) && equal(subslice(text, 0, length), self);
                if found { Some(length) } else { None }
            }

            fn suffix(&mut self, text: &str) -> Option<usize> {
                let length = len::<str>(self);
                if length > len(text) {
                    return None;
                }
                let start = len(text) - length;
                if is_boundary(text, start) && equal(subslice(text, start, length), self) { Some(length) } else { None }
            }
        }
    )*};
}
strings!(&str, &&str, &String);

/// The start and end of some match, or none.
fn any_match<P: Pattern>(pattern: &mut P, text: &str) -> Option<(usize, usize)> {
    let start = any_boundary(text);
    let Some(length) = pattern.prefix(between(text, start, len(text))) else { return None };
    let end = start + length;
    assume(end <= len(text));
    assume(is_boundary(text, end));
    Some((start, end))
}

/// The start and end of the first match.
pub(super) fn find<P: Pattern>(pattern: &mut P, text: &str) -> Option<(usize, usize)> {
    if P::IS_PURE && !computing() {
        return any_match(pattern, text);
    }
    let mut start = 0;
    loop {
        if let Some(length) = pattern.prefix(between(text, start, len(text))) {
            assume(start + length <= len(text));
            assume(is_boundary(text, start));
            return Some((start, start + length));
        }
        if start >= len(text) {
            return None;
        }
        start = char_at(text, start).1;
    }
}

pub(super) fn rfind<P: Pattern>(pattern: &mut P, text: &str) -> Option<(usize, usize)> {
    if P::IS_PURE && !computing() {
        return any_match(pattern, text);
    }
    let mut end = len(text);
    loop {
        if let Some(length) = pattern.suffix(subslice(text, 0, end)) {
            let start = end - length;
            assume(is_boundary(text, start));
            return Some((start, end));
        }
        if end == 0 {
            return None;
        }
        end = char_before(text, end).1;
    }
}

pub(super) fn trim_start<'a, P: Pattern>(pattern: &mut P, mut text: &'a str) -> &'a str {
    if P::IS_PURE && !computing() {
        return between(text, any_boundary(text), len(text));
    }
    while let Some(length @ 1..) = pattern.prefix(text) {
        text = between(text, length, len(text));
    }
    text
}

pub(super) fn trim_end<'a, P: Pattern>(pattern: &mut P, mut text: &'a str) -> &'a str {
    if P::IS_PURE && !computing() {
        return subslice(text, 0, any_boundary(text));
    }
    while let Some(length @ 1..) = pattern.suffix(text) {
        text = subslice(text, 0, len(text) - length);
    }
    text
}

impl Of<str> {
    pub fn contains<P: Pattern>(&self, mut pattern: P) -> bool {
        find(&mut pattern, &self.0).is_some()
    }

    pub fn starts_with<P: Pattern>(&self, mut pattern: P) -> bool {
        pattern.prefix(&self.0).is_some()
    }

    pub fn ends_with<P: Pattern>(&self, mut pattern: P) -> bool {
        pattern.suffix(&self.0).is_some()
    }

    pub fn find<P: Pattern>(&self, mut pattern: P) -> Option<usize> {
        if let Some((start, _)) = find(&mut pattern, &self.0) {
            Some(start)
        } else {
            None
        }
    }

    pub fn rfind<P: Pattern>(&self, mut pattern: P) -> Option<usize> {
        if let Some((start, _)) = rfind(&mut pattern, &self.0) {
            Some(start)
        } else {
            None
        }
    }

    pub fn strip_prefix<P: Pattern>(&self, mut pattern: P) -> Option<&str> {
        if let Some(length) = pattern.prefix(&self.0) {
            Some(between(&self.0, length, len(&self.0)))
        } else {
            None
        }
    }

    pub fn strip_suffix<P: Pattern>(&self, mut pattern: P) -> Option<&str> {
        if let Some(length) = pattern.suffix(&self.0) {
            Some(subslice(&self.0, 0, len(&self.0) - length))
        } else {
            None
        }
    }

    fn around(&self, found: Option<(usize, usize)>) -> Option<(&str, &str)> {
        if let Some((start, end)) = found {
            Some((subslice(&self.0, 0, start), between(&self.0, end, len(&self.0))))
        } else {
            None
        }
    }

    pub fn split_once<P: Pattern>(&self, mut pattern: P) -> Option<(&str, &str)> {
        self.around(find(&mut pattern, &self.0))
    }

    pub fn rsplit_once<P: Pattern>(&self, mut pattern: P) -> Option<(&str, &str)> {
        self.around(rfind(&mut pattern, &self.0))
    }

    pub fn trim(&self) -> &str {
        self.trim_matches(Whitespace)
    }

    pub fn trim_start(&self) -> &str {
        trim_start(&mut Whitespace, &self.0)
    }

    pub fn trim_end(&self) -> &str {
        trim_end(&mut Whitespace, &self.0)
    }

    pub fn trim_left(&self) -> &str {
        self.trim_start()
    }

    pub fn trim_right(&self) -> &str {
        self.trim_end()
    }

    pub fn trim_start_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        trim_start(&mut pattern, &self.0)
    }

    pub fn trim_end_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        trim_end(&mut pattern, &self.0)
    }

    pub fn trim_left_matches<P: Pattern>(&self, pattern: P) -> &str {
        self.trim_start_matches(pattern)
    }

    pub fn trim_right_matches<P: Pattern>(&self, pattern: P) -> &str {
        self.trim_end_matches(pattern)
    }

    pub fn trim_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        let text = trim_start(&mut pattern, &self.0);
        if len(text) == 0 {
            return text;
        }
        // The first character has been tested, and is not tested again.
        let (first, rest) = split_at(text, char_at(text, 0).1);
        subslice(text, 0, len(first) + len(trim_end(&mut pattern, rest)))
    }
}
