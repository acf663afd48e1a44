//! What an iterator's type tells std, and the shortcuts that std may take then.
//!
//! Take `[1, 2, 3].iter().map(f).zip([1].iter())`. By plain steps, `zip` asks `map` for a second item, so `f` runs twice.
//! But std knows both lengths from the types, stops after one pair, and `f` runs once. No documentation promises
//! either, and releases differ. So where the difference can be seen, provers get both behaviours and the translation
//! skips the function. Where it cannot, as with two plain slices, the models take plain steps and nothing else.

use crate::common::*;

#[derive(Clone, Copy)]
pub struct Nature {
    /// Nobody can tell whether it took one step more before it was dropped.
    pub(crate) quiet: bool,
    /// std may trust its length, and stop without asking for an item that is not there.
    pub(crate) counted: bool,
    /// std may also fetch an item by its position, without those before it.
    pub(crate) indexed: bool,
    /// It holds an adaptor that does less if it is driven by its length or by positions.
    pub(crate) uneven: bool,
    /// Its `nth` or its `find` may do something else than the same steps of `next`.
    pub(crate) overrides: bool,
    /// Its items are small, or take no more room than what it reads them from.
    pub(crate) in_memory: bool,
    /// std knows that it has at most one item.
    pub(crate) single: bool,
}

impl Nature {
    /// Of a type outside std, which cannot earn std's trust.
    pub(crate) const UNKNOWN: Nature = Nature { overrides: true, ..Nature::COMPUTED };
    pub(crate) const COMPUTED: Nature = Nature {
        quiet: false,
        counted: false,
        indexed: false,
        uneven: false,
        overrides: false,
        in_memory: false,
        single: false,
    };
    /// Of one that finds its items in a string or a slice.
    pub(crate) const SEARCHED: Nature = Nature { in_memory: true, ..Nature::COMPUTED };
    pub(crate) const COUNTED: Nature = Nature { quiet: true, counted: true, ..Nature::SEARCHED };
    pub(crate) const SEQUENCE: Nature = Nature { indexed: true, ..Nature::COUNTED };
    pub(crate) const OPTIONAL: Nature = Nature { single: true, ..Nature::COUNTED };

    /// Of an adaptor that passes on some of the original's items, by their position.
    pub(crate) const fn stepped(self) -> Nature {
        Nature { indexed: false, single: false, ..self }
    }

    /// Of an adaptor that lets a closure choose among the original's items.
    pub(crate) const fn selected(self) -> Nature {
        Nature { in_memory: self.in_memory, ..Nature::COMPUTED }
    }

    /// Of `flatten`, from that of the outer and the inner iterators together. std counts only the items of arrays.
    pub(crate) const fn flattened(self, are_arrays: bool) -> Nature {
        Nature { counted: self.counted && are_arrays, ..self.stepped() }
    }

    /// Of an adaptor over both.
    pub(crate) const fn and(self, other: Nature) -> Nature {
        Nature {
            quiet: self.quiet && other.quiet,
            counted: self.counted && other.counted,
            indexed: self.indexed && other.indexed,
            uneven: self.uneven || other.uneven,
            overrides: self.overrides || other.overrides,
            in_memory: self.in_memory && other.in_memory,
            single: false,
        }
    }
}

/// The nature of `I` as plain constants, which cost provers nothing. The translation finds them by this type's name.
pub(crate) struct Shortcuts<I>(I);

impl<I: Iterator> Shortcuts<I> {
    pub(crate) const IS_QUIET: bool = I::model_nature.quiet;
    pub(crate) const IS_COUNTED: bool = I::model_nature.counted;
    pub(crate) const IS_INDEXED: bool = I::model_nature.indexed;
    pub(crate) const IS_UNEVEN: bool = I::model_nature.uneven;
    pub(crate) const IS_IN_MEMORY: bool = I::model_nature.in_memory;
    pub(crate) const IS_SINGLE: bool = I::model_nature.single;
    pub(crate) const OVERRIDES: bool = I::model_nature.overrides;
    pub(crate) const SHOWS_COUNTING: bool = I::model_nature.counted && !I::model_nature.quiet;
    pub(crate) const SHOWS_INDEXING: bool = I::model_nature.indexed && !I::model_nature.quiet;
}

/// Whether std leaves out items that nothing will use. The translation skips a function that gets here.
pub(crate) fn leaves_out_items() -> bool {
    perhaps()
}

/// Whether std gets to an item by other methods than the usual one. The translation skips a function that gets here.
fn takes_other_route() -> bool {
    perhaps()
}

/// `iter.nth(n)`. Depending on what consumes the adaptor that asks, std may get there in several moves.
pub(super) fn nth_by_any_route<I: Iterator>(iter: &mut I, mut n: usize) -> Option<I::Item> {
    if !(Shortcuts::<I>::OVERRIDES && takes_other_route()) {
        return iter.nth(n);
    }
    if n > 0 && any() {
        let Some(_) = iter.nth(n - 1) else { return None };
        n = 0;
    }
    super::steps::nth(iter, n)
}

/// The same from the back.
pub(super) fn nth_back_by_any_route<I: DoubleEndedIterator>(iter: &mut I, mut n: usize) -> Option<I::Item> {
    if !(Shortcuts::<I>::OVERRIDES && takes_other_route()) {
        return iter.nth_back(n);
    }
    if n > 0 && any() {
        let Some(_) = iter.nth_back(n - 1) else { return None };
        n = 0;
    }
    super::steps::nth_back(iter, n)
}

/// Whether an adaptor takes steps of `I` where it usually calls `find` or its kin, as it does under `try_fold`.
pub(super) fn searches_by_steps<I: Iterator>() -> bool {
    Shortcuts::<I>::OVERRIDES && takes_other_route()
}
