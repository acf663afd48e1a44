use crate::common::{max_size_of, min_size_of, Iterator, Shortcuts};

/// With 2^48 bytes of memory, a stored count times these two still fits an `isize` of 64 bits.
const SMALL_SIZE: u64 = 1 << 10;
pub(super) const SHORT_ARRAY: usize = 16;

/// `max_size_of` allows each field any alignment. It passes this only for a type that is huge, or that the caller chooses.
const LOOSE_SMALL_SIZE: u64 = 1 << 40;

fn is_small<T>() -> bool {
    min_size_of::<T>() as u64 <= SMALL_SIZE && max_size_of::<T>() as u64 <= LOOSE_SMALL_SIZE
}

/// How many items an iterator can yield in its whole life, going by its type. Provers could seldom infer it, and it
/// settles whether counting or collecting them can fail. The first three also promise that `size_hint` is right, runs
/// none of the package's code, and never raises its lower bound.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// About as many as there are bytes in memory. To collect them is at worst to run out of memory.
    Stored,
    /// At most `usize::MAX`.
    Countable,
    Endless,
    /// Any number, but what `size_hint` now says is there is `Stored`. Unlike the others, this may change.
    PartlyStored,
    Unknown,
}

impl Extent {
    /// Of an iterator over a sequence of `T`. One of zero-sized elements takes no memory.
    pub(crate) fn of_sequence<T>() -> Extent {
        if crate::common::may_be_zero_sized::<T>() {
            Extent::Countable
        } else {
            Extent::Stored
        }
    }

    /// Whether room for the items that the `size_hint` of an `I` promises can be reserved without a check, if each takes
    /// that of a `T`. Few items can still be too many if they are large, or if addresses are short.
    pub(crate) fn fits_memory<I: Iterator, T>(self) -> bool {
        if usize::BITS < 64 {
            return matches!(self, Extent::Stored) && max_size_of::<T>() <= 1;
        }
        matches!(self, Extent::Stored | Extent::PartlyStored) && (Shortcuts::<I>::IS_IN_MEMORY || is_small::<T>())
    }

    pub(crate) fn is_known(self) -> bool {
        !matches!(self, Extent::PartlyStored | Extent::Unknown)
    }

    pub(crate) fn is_countable(self) -> bool {
        matches!(self, Extent::Stored | Extent::Countable)
    }
}

/// `count + more`, where both count items of an iterator.
pub(crate) fn count_on(count: usize, more: usize, extent: Extent) -> usize {
    if extent.is_countable() {
        count + more
    } else {
        crate::num::Arithmetic::plus(count, more)
    }
}
