use crate::common::*;
use crate::fmt;
use Bound::{Excluded, Included, Unbounded};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RangeFull;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Range<Idx> {
    pub start: Idx,
    pub end: Idx,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RangeFrom<Idx> {
    pub start: Idx,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RangeTo<Idx> {
    pub end: Idx,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RangeToInclusive<Idx> {
    pub end: Idx,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RangeInclusive<Idx> {
    pub(crate) start: Idx,
    pub(crate) end: Idx,
    /// Iteration has yielded the last item, which `start` and `end` both still are.
    pub(crate) exhausted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

impl<T> Bound<T> {
    pub fn as_ref(&self) -> Bound<&T> {
        match self {
            Included(value) => Included(value),
            Excluded(value) => Excluded(value),
            Unbounded => Unbounded,
        }
    }

    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Bound<U> {
        match self {
            Included(value) => Included(f(value)),
            Excluded(value) => Excluded(f(value)),
            Unbounded => Unbounded,
        }
    }
}

impl<T: Clone> Bound<&T> {
    pub fn cloned(self) -> Bound<T> {
        self.map(T::clone)
    }
}

pub trait RangeBounds<T: ?Sized> {
    fn start_bound(&self) -> Bound<&T>;
    fn end_bound(&self) -> Bound<&T>;

    fn contains<U: ?Sized + PartialOrd<T>>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
    {
        let after_start = match self.start_bound() {
            Included(start) => T::le(start, item),
            Excluded(start) => T::lt(start, item),
            Unbounded => true,
        };
        after_start
            && match self.end_bound() {
                Included(end) => U::le(item, end),
                Excluded(end) => U::lt(item, end),
                Unbounded => true,
            }
    }
}

macro_rules! bounds {
    ($($ty:ty, |$this:pat_param| $start:expr, $end:expr;)*) => {$(
        impl<T> RangeBounds<T> for $ty {
            fn start_bound(&self) -> Bound<&T> {
                let $this = self;
                $start
            }

            fn end_bound(&self) -> Bound<&T> {
                let $this = self;
                $end
            }
        }
    )*};
}
bounds! {
    RangeFull, |_| Unbounded, Unbounded;
    Range<T>, |range| Included(&range.start), Excluded(&range.end);
    Range<&T>, |range| Included(range.start), Excluded(range.end);
    RangeInclusive<&T>, |range| Included(range.start), Included(range.end);
    (Bound<&T>, Bound<&T>), |range| range.0, range.1;
    RangeFrom<T>, |_range| Included(&_range.start), Unbounded;
    RangeTo<T>, |_range| Unbounded, Excluded(&_range.end);
    RangeToInclusive<T>, |_range| Unbounded, Included(&_range.end);
    RangeInclusive<T>, |range| Included(&range.start),
        if range.exhausted { Excluded(&range.end) } else { Included(&range.end) };
    (Bound<T>, Bound<T>), |range| range.0.as_ref(), range.1.as_ref();
}

/// The start and end that `range` selects in a sequence of this length. Fails if it does not fit.
pub(crate) fn resolve<R: RangeBounds<usize>>(range: &R, length: usize) -> (usize, usize) {
    let (start, end) = (range.start_bound(), range.end_bound());
    let end = match end {
        Included(&last) => {
            check::range(last < length);
            last + 1
        }
        Excluded(&end) => {
            check::range(end <= length);
            end
        }
        Unbounded => length,
    };
    let start = match start {
        Included(&start) => {
            check::range(start <= end);
            start
        }
        Excluded(&before) => {
            check::range(before < end);
            before + 1
        }
        Unbounded => 0,
    };
    (start, end)
}

impl<Idx: PartialOrd> Range<Idx> {
    pub fn contains<U: ?Sized + PartialOrd<Idx>>(&self, item: &U) -> bool
    where
        Idx: PartialOrd<U>,
    {
        self.start <= *item && *item < self.end
    }

    pub fn is_empty(&self) -> bool {
        !Idx::lt(&self.start, &self.end)
    }
}

impl<Idx> RangeFrom<Idx> {
    pub fn contains<U: ?Sized>(&self, item: &U) -> bool
    where
        Idx: PartialOrd<U>,
    {
        self.start <= *item
    }
}

impl<Idx> RangeTo<Idx> {
    pub fn contains<U: ?Sized + PartialOrd<Idx>>(&self, item: &U) -> bool {
        *item < self.end
    }
}

impl<Idx> RangeToInclusive<Idx> {
    pub fn contains<U: ?Sized + PartialOrd<Idx>>(&self, item: &U) -> bool {
        *item <= self.end
    }
}

impl<Idx> RangeInclusive<Idx> {
    pub fn new(start: Idx, end: Idx) -> Self {
        RangeInclusive { start, end, exhausted: false }
    }

    pub fn start(&self) -> &Idx {
        &self.start
    }

    pub fn end(&self) -> &Idx {
        &self.end
    }

    pub fn into_inner(self) -> (Idx, Idx) {
        (self.start, self.end)
    }

    pub fn contains<U: ?Sized + PartialOrd<Idx>>(&self, item: &U) -> bool
    where
        Idx: PartialOrd<U>,
    {
        self.start <= *item && if self.exhausted { *item < self.end } else { *item <= self.end }
    }

    pub fn is_empty(&self) -> bool
    where
        Idx: PartialOrd,
    {
        self.exhausted || !Idx::le(&self.start, &self.end)
    }
}

impl fmt::Debug for RangeFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl<Idx: fmt::Debug> fmt::Debug for Range<Idx> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.start.fmt(f)?;
        f.write_str("..")?;
        self.end.fmt(f)
    }
}

impl<Idx: fmt::Debug> fmt::Debug for RangeFrom<Idx> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.start.fmt(f)?;
        f.write_str("..")
    }
}

impl<Idx: fmt::Debug> fmt::Debug for RangeTo<Idx> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")?;
        self.end.fmt(f)
    }
}

impl<Idx: fmt::Debug> fmt::Debug for RangeInclusive<Idx> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.start.fmt(f)?;
        f.write_str("..=")?;
        self.end.fmt(f)?;
        if self.exhausted {
            f.write_str(" (exhausted)")
        } else {
            Ok(())
        }
    }
}
