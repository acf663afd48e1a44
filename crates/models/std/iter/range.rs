//! Ranges as iterators.

use crate::common::*;
use crate::num::{abs_diff, Arithmetic};
use crate::ops::{Range, RangeFrom, RangeInclusive};

/// How far `end` is above `start`, if a `usize` can say.
fn distance<A: Int>(start: A, end: A) -> Option<usize> {
    if !A::SIGNED && A::BITS <= usize::BITS {
        return Some(cast(sub(end, start)));
    }
    let distance: u128 =
        if A::BITS == 128 { abs_diff(start, end) } else { abs_diff::<i128, _>(cast(start), cast(end)) };
    if distance <= usize::MAX as u128 {
        Some(distance as usize)
    } else {
        None
    }
}

/// `start + n`, which is known to fit even if `n` does not.
fn forward<A: Int>(start: A, n: usize) -> A {
    if A::SIGNED {
        wrapping_add(start, cast(n))
    } else {
        add(start, cast(n))
    }
}

fn backward<A: Int>(end: A, n: usize) -> A {
    if A::SIGNED {
        wrapping_sub(end, cast(n))
    } else {
        sub(end, cast(n))
    }
}

fn hint(count: Option<usize>) -> SizeHint {
    if let Some(count) = count {
        (count, Some(count))
    } else {
        (usize::MAX, None)
    }
}

/// The methods that need only the two ends of a range.
macro_rules! without_stepping {
    ($is_countable:expr) => {
        fn model_extent(&self) -> Extent {
            if $is_countable {
                Extent::Countable
            } else {
                Extent::Endless
            }
        }

        fn count(self) -> usize {
            let (least, most) = self.size_hint();
            check::overflow(matches!(most, Some(_)));
            least
        }

        fn last(mut self) -> Option<A> {
            self.next_back()
        }
    };
}

impl<A: Int> Iterator for Range<A> {
    type Item = A;
    const model_nature: Nature = Nature::SEQUENCE;

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        if lt(item, self.end) {
            self.start = add(item, A::ONE);
            Some(item)
        } else {
            None
        }
    }

    fn size_hint(&self) -> SizeHint {
        if lt(self.start, self.end) {
            hint(distance(self.start, self.end))
        } else {
            (0, Some(0))
        }
    }
    without_stepping!(A::BITS <= usize::BITS);

    fn nth(&mut self, n: usize) -> Option<A> {
        if matches!(self.size_hint().1, Some(left) if left <= n) {
            self.start = self.end;
            return None;
        }
        let item = forward(self.start, n);
        assume(le(self.start, item));
        assume(lt(item, self.end));
        self.start = add(item, A::ONE);
        Some(item)
    }
}

impl<A: Int> DoubleEndedIterator for Range<A> {
    fn next_back(&mut self) -> Option<A> {
        if lt(self.start, self.end) {
            self.end = sub(self.end, A::ONE);
            Some(self.end)
        } else {
            None
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<A> {
        if matches!(self.size_hint().1, Some(left) if left <= n) {
            self.end = self.start;
            return None;
        }
        let end = backward(self.end, n);
        assume(lt(self.start, end));
        assume(le(end, self.end));
        self.end = sub(end, A::ONE);
        Some(self.end)
    }
}

exact_size!([A: Int] Range<A>, |this| this.size_hint().0);

impl<A: Int> Iterator for RangeInclusive<A> {
    type Item = A;
    const model_nature: Nature = Nature::COUNTED;

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        if self.exhausted || gt(item, self.end) {
            return None;
        }
        if lt(item, self.end) {
            self.start = add(item, A::ONE);
        } else {
            self.exhausted = true;
        }
        Some(item)
    }

    fn size_hint(&self) -> SizeHint {
        if self.exhausted || gt(self.start, self.end) {
            return (0, Some(0));
        }
        hint(if let Some(steps) = distance(self.start, self.end) { crate::num::checked_add(steps, 1) } else { None })
    }

    without_stepping!(A::BITS < usize::BITS);

    fn nth(&mut self, n: usize) -> Option<A> {
        if self.exhausted || gt(self.start, self.end) {
            return None;
        }
        if matches!(distance(self.start, self.end), Some(steps) if steps < n) {
            (self.start, self.exhausted) = (self.end, true);
            return None;
        }
        let item = forward(self.start, n);
        assume(le(self.start, item));
        assume(le(item, self.end));
        self.start = item;
        self.next()
    }
}

impl<A: Int> DoubleEndedIterator for RangeInclusive<A> {
    fn next_back(&mut self) -> Option<A> {
        let item = self.end;
        if self.exhausted || gt(self.start, item) {
            return None;
        }
        if lt(self.start, item) {
            self.end = sub(item, A::ONE);
        } else {
            self.exhausted = true;
        }
        Some(item)
    }

    fn nth_back(&mut self, n: usize) -> Option<A> {
        if self.exhausted || gt(self.start, self.end) {
            return None;
        }
        if matches!(distance(self.start, self.end), Some(steps) if steps < n) {
            (self.end, self.exhausted) = (self.start, true);
            return None;
        }
        let item = backward(self.end, n);
        assume(le(self.start, item));
        assume(le(item, self.end));
        self.end = item;
        self.next_back()
    }
}

impl<A: Int> ExactSizeIterator for RangeInclusive<A> {}

impl<A: Int> Iterator for RangeFrom<A> {
    type Item = A;
    // One step more may overflow.
    const model_nature: Nature = Nature { quiet: false, ..Nature::COUNTED };

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        self.start = item.plus(A::ONE);
        Some(item)
    }

    fn size_hint(&self) -> SizeHint {
        (usize::MAX, None)
    }

    fn model_extent(&self) -> Extent {
        Extent::Endless
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        if overflow_checks() {
            check::overflow(!matches!(distance(self.start, A::MAX), Some(room) if room < n));
        }
        self.start = wrapping_add(self.start, cast(n));
        self.next()
    }
}

const LAST_BEFORE_SURROGATES: char = '\u{d7ff}';

/// The place of a character among all characters, which skip the surrogates.
fn rank(c: char) -> u32 {
    if c <= LAST_BEFORE_SURROGATES {
        c as u32
    } else {
        c as u32 - 0x800
    }
}

fn unrank(rank: u32) -> char {
    cast(if rank <= LAST_BEFORE_SURROGATES as u32 { rank } else { rank + 0x800 })
}

macro_rules! of_chars {
    ($($range:ident { $($rest:ident)? })*) => {$(
        impl $range<char> {
            fn ranks(&self) -> $range<u32> {
                $range { start: rank(self.start), end: rank(self.end) $(, $rest: self.$rest)? }
            }

            fn step(&mut self, step: impl FnOnce(&mut $range<u32>) -> Option<u32>) -> Option<char> {
                let mut ranks = self.ranks();
                let item = step(&mut ranks);
                *self = $range { start: unrank(ranks.start), end: unrank(ranks.end) $(, $rest: ranks.$rest)? };
                item.map(unrank)
            }
        }

        impl Iterator for $range<char> {
            type Item = char;
            const model_nature: Nature = Nature::COUNTED;

            fn next(&mut self) -> Option<char> {
                self.step(Iterator::next)
            }

            fn size_hint(&self) -> SizeHint {
                self.ranks().size_hint()
            }

            fn model_extent(&self) -> Extent {
                Extent::Stored
            }
        }

        impl DoubleEndedIterator for $range<char> {
            fn next_back(&mut self) -> Option<char> {
                self.step(DoubleEndedIterator::next_back)
            }
        }
    )*};
}
of_chars!(Range {} RangeInclusive { exhausted });
