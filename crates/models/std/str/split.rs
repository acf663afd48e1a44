//! Iterators over the matches of a pattern, and over the pieces between them.

use super::pattern::{find, rfind, AsciiWhitespace, Pattern, Whitespace};
use super::{between, char_at, char_before};
use crate::common::*;

/// Finds matches from either end, between `front` and `back`.
#[derive(Clone)]
struct Searcher<'a, P> {
    text: &'a str,
    pattern: P,
    front: usize,
    back: usize,
    /// The last match was empty, so the search moves on by one character first. Only the empty string matches
    /// so, and it is searched for from one end only.
    after_empty: bool,
}

impl<'a, P: Pattern> Searcher<'a, P> {
    fn new(text: &'a str, pattern: P) -> Self {
        Searcher { text, pattern, front: 0, back: len(text), after_empty: false }
    }

    fn next(&mut self) -> Option<(usize, usize)> {
        let mut from = self.front;
        if self.after_empty {
            if from >= self.back {
                return None;
            }
            from = char_at(self.text, from).1;
        }
        let Some((start, end)) = find(&mut self.pattern, between(self.text, from, self.back)) else { return None };
        (self.front, self.after_empty) = (from + end, start == end);
        assume(self.front <= self.back);
        Some((from + start, from + end))
    }

    fn next_back(&mut self) -> Option<(usize, usize)> {
        let mut to = self.back;
        if self.after_empty {
            if self.front >= to {
                return None;
            }
            to = char_before(self.text, to).1;
        }
        let Some((start, end)) = rfind(&mut self.pattern, between(self.text, self.front, to)) else { return None };
        assume(self.front + end <= self.back);
        (self.back, self.after_empty) = (self.front + start, start == end);
        Some((self.front + start, self.front + end))
    }

    fn found(&mut self, found: Option<(usize, usize)>) -> Option<(usize, &'a str)> {
        if let Some((start, end)) = found {
            Some((start, between(self.text, start, end)))
        } else {
            // What has been searched is not searched again.
            self.front = self.back;
            None
        }
    }

    fn next_match(&mut self) -> Option<(usize, &'a str)> {
        let found = self.next();
        self.found(found)
    }

    fn last_match(&mut self) -> Option<(usize, &'a str)> {
        let found = self.next_back();
        self.found(found)
    }
}

#[derive(Clone)]
struct Pieces<'a, P> {
    searcher: Searcher<'a, P>,
    /// Whether an empty last piece counts.
    keeps_last: bool,
    finished: bool,
    /// For `splitn`: how many more pieces there may be.
    limit: usize,
}

impl<'a, P: Pattern> Pieces<'a, P> {
    fn new(text: &'a str, pattern: P, keeps_last: bool, limit: usize) -> Self {
        Pieces { searcher: Searcher::new(text, pattern), keeps_last, finished: limit == 0, limit }
    }

    fn rest(&mut self) -> Option<&'a str> {
        self.finished = true;
        let rest = between(self.searcher.text, self.searcher.front, self.searcher.back);
        if self.keeps_last || len(rest) > 0 {
            Some(rest)
        } else {
            None
        }
    }

    fn next(&mut self, with_match: bool) -> Option<&'a str> {
        if self.finished {
            return None;
        }
        let from = self.searcher.front;
        let Some((start, end)) = self.searcher.next() else { return self.rest() };
        Some(between(self.searcher.text, from, if with_match { end } else { start }))
    }

    fn next_back(&mut self) -> Option<&'a str> {
        while !self.finished {
            let (to, keeps_this) = (self.searcher.back, crate::mem::replace(&mut self.keeps_last, true));
            let piece = match self.searcher.next_back() {
                Some((_, end)) => between(self.searcher.text, end, to),
                None => self.rest()?,
            };
            if keeps_this || len(piece) > 0 {
                return Some(piece);
            }
        }
        None
    }

    fn next_limited(&mut self, from_back: bool) -> Option<&'a str> {
        if self.finished {
            return None;
        }
        self.limit -= 1;
        if self.limit == 0 {
            self.rest()
        } else if from_back {
            self.next_back()
        } else {
            self.next(false)
        }
    }
}

/// The state of one of the iterators below.
trait Engine {
    fn surely_continues(&self) -> bool {
        false
    }

    /// The upper bound that std gives today.
    fn most(&self) -> Option<usize> {
        None
    }
}

impl<P> Engine for Pieces<'_, P> {
    fn surely_continues(&self) -> bool {
        self.keeps_last && !self.finished
    }
}

/// The pieces that are not empty.
#[derive(Clone)]
struct Words<'a, P>(Pieces<'a, P>);

impl<'a, P: Pattern> Words<'a, P> {
    fn new(text: &'a str, space: P) -> Self {
        Words(Pieces::new(text, space, true, 1))
    }

    fn next(&mut self, from_back: bool) -> Option<&'a str> {
        loop {
            let piece = if from_back { self.0.next_back() } else { self.0.next(false) }?;
            if len(piece) > 0 {
                return Some(piece);
            }
        }
    }
}

impl Engine for Words<'_, Whitespace> {}

impl Engine for Words<'_, AsciiWhitespace> {
    fn most(&self) -> Option<usize> {
        Some(if self.0.finished { 0 } else { self.0.searcher.back - self.0.searcher.front + 1 })
    }
}

impl<P> Engine for Searcher<'_, P> {}
impl Engine for &str {}

/// Declares an iterator around an engine, from its step at the front and perhaps at the back.
macro_rules! iterators {
    ($($name:ident [$($param:ident)?] $engine:ty => $item:ty, |$this:ident| $front:expr $(, $back:expr)?;)*) => {$(
        #[derive(Clone)]
        pub struct $name<'a $(, $param)?>($engine);

        impl<'a $(, $param: Pattern)?> Iterator for $name<'a $(, $param)?> {
            type Item = $item;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<$item> {
                let $this = &mut self.0;
                $front
            }

            fn size_hint(&self) -> SizeHint {
                (0, if executing() { self.0.most() } else { any() })
            }

            fn model_extent(&self) -> Extent {
                Extent::Stored
            }

            fn model_has_next(&self) -> bool {
                self.0.surely_continues()
            }
        }

        iterators!(back $name [$($param)?] $item, |$this| $($back)?);
    )*};
    (back $name:ident [$($param:ident)?] $item:ty, |$this:ident|) => {};
    (back $name:ident [$($param:ident)?] $item:ty, |$this:ident| $back:expr) => {
        impl<'a $(, $param: Pattern)?> DoubleEndedIterator for $name<'a $(, $param)?> {
            fn next_back(&mut self) -> Option<$item> {
                let $this = &mut self.0;
                $back
            }
        }
    };
}
iterators! {
    Split [P] Pieces<'a, P> => &'a str, |pieces| pieces.next(false), pieces.next_back();
    RSplit [P] Pieces<'a, P> => &'a str, |pieces| pieces.next_back(), pieces.next(false);
    SplitTerminator [P] Pieces<'a, P> => &'a str, |pieces| pieces.next(false), pieces.next_back();
    RSplitTerminator [P] Pieces<'a, P> => &'a str, |pieces| pieces.next_back(), pieces.next(false);
    SplitInclusive [P] Pieces<'a, P> => &'a str, |pieces| pieces.next(true);
    SplitN [P] Pieces<'a, P> => &'a str, |pieces| pieces.next_limited(false);
    RSplitN [P] Pieces<'a, P> => &'a str, |pieces| pieces.next_limited(true);
    Matches [P] Searcher<'a, P> => &'a str, |searcher| Some(searcher.next_match()?.1), Some(searcher.last_match()?.1);
    RMatches [P] Searcher<'a, P> => &'a str, |searcher| Some(searcher.last_match()?.1);
    MatchIndices [P] Searcher<'a, P> => (usize, &'a str), |searcher| searcher.next_match(), searcher.last_match();
    RMatchIndices [P] Searcher<'a, P> => (usize, &'a str), |searcher| searcher.last_match();
    SplitWhitespace [] Words<'a, Whitespace> => &'a str, |words| words.next(false), words.next(true);
    SplitAsciiWhitespace [] Words<'a, AsciiWhitespace> => &'a str, |words| words.next(false), words.next(true);
    Lines [] &'a str => &'a str, |rest| first_line(rest), last_line(rest);
}

pub(crate) fn without_ending(line: &str) -> &str {
    let Some(line) = line.strip_suffix('\n') else { return line };
    line.strip_suffix('\r').unwrap_or(line)
}

fn first_line<'a>(rest: &mut &'a str) -> Option<&'a str> {
    if len(*rest) == 0 {
        return None;
    }
    let end = if let Some((_, end)) = find(&mut '\n', rest) { end } else { len(*rest) };
    Some(without_ending(crate::slice::take_front(rest, end)))
}

fn last_line<'a>(rest: &mut &'a str) -> Option<&'a str> {
    if len(*rest) == 0 {
        return None;
    }
    let start = if let Some((_, end)) = rfind(&mut '\n', rest.strip_suffix('\n').unwrap_or(rest)) { end } else { 0 };
    Some(without_ending(crate::slice::take_back(rest, start)))
}

impl Of<str> {
    pub fn split<P: Pattern>(&self, pattern: P) -> Split<'_, P> {
        Split(Pieces::new(&self.0, pattern, true, 1))
    }

    pub fn rsplit<P: Pattern>(&self, pattern: P) -> RSplit<'_, P> {
        RSplit(Pieces::new(&self.0, pattern, true, 1))
    }

    pub fn split_terminator<P: Pattern>(&self, pattern: P) -> SplitTerminator<'_, P> {
        SplitTerminator(Pieces::new(&self.0, pattern, false, 1))
    }

    pub fn rsplit_terminator<P: Pattern>(&self, pattern: P) -> RSplitTerminator<'_, P> {
        RSplitTerminator(Pieces::new(&self.0, pattern, false, 1))
    }

    pub fn split_inclusive<P: Pattern>(&self, pattern: P) -> SplitInclusive<'_, P> {
        SplitInclusive(Pieces::new(&self.0, pattern, false, 1))
    }

    pub fn splitn<P: Pattern>(&self, count: usize, pattern: P) -> SplitN<'_, P> {
        SplitN(Pieces::new(&self.0, pattern, true, count))
    }

    pub fn rsplitn<P: Pattern>(&self, count: usize, pattern: P) -> RSplitN<'_, P> {
        RSplitN(Pieces::new(&self.0, pattern, true, count))
    }

    pub fn matches<P: Pattern>(&self, pattern: P) -> Matches<'_, P> {
        Matches(Searcher::new(&self.0, pattern))
    }

    pub fn rmatches<P: Pattern>(&self, pattern: P) -> RMatches<'_, P> {
        RMatches(Searcher::new(&self.0, pattern))
    }

    pub fn match_indices<P: Pattern>(&self, pattern: P) -> MatchIndices<'_, P> {
        MatchIndices(Searcher::new(&self.0, pattern))
    }

    pub fn rmatch_indices<P: Pattern>(&self, pattern: P) -> RMatchIndices<'_, P> {
        RMatchIndices(Searcher::new(&self.0, pattern))
    }

    pub fn split_whitespace(&self) -> SplitWhitespace<'_> {
        SplitWhitespace(Words::new(&self.0, Whitespace))
    }

    pub fn split_ascii_whitespace(&self) -> SplitAsciiWhitespace<'_> {
        SplitAsciiWhitespace(Words::new(&self.0, AsciiWhitespace))
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines(&self.0)
    }

    pub fn replace<P: Pattern>(&self, pattern: P, with: &str) -> String {
        self.replacen(pattern, with, usize::MAX)
    }

    pub fn replacen<P: Pattern>(&self, pattern: P, with: &str, count: usize) -> String {
        if P::IS_PURE && !computing() {
            return any();
        }
        let (mut result, mut searcher) = (String::new(), Searcher::new(&self.0, pattern));
        for _ in 0..count {
            let from = searcher.front;
            let Some((start, _)) = searcher.next() else { break };
            result.push_str(between(&self.0, from, start));
            result.push_str(with);
        }
        result.push_str(between(&self.0, searcher.front, len(&self.0)));
        result
    }
}
