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

    /// Whether room for the items that `size_hint` promises can be reserved without a check.
    pub(crate) fn fits_memory(self) -> bool {
        matches!(self, Extent::Stored | Extent::PartlyStored)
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
