//! The union, the intersection and the differences of two B-tree sets.

use super::{BTreeMap, BTreeSet};
use crate::common::*;

/// Walks two sorted sequences in step.
struct Merge<'a, T> {
    left: &'a [(T, ())],
    right: &'a [(T, ())],
}

impl<'a, T: Ord> Merge<'a, T> {
    fn new(left: &'a BTreeSet<T>, right: &'a BTreeSet<T>) -> Self {
        let merge = Merge { left: &left.0.pairs, right: &right.0.pairs };
        merge.compare_freely();
        merge
    }

    fn any_item(&self) -> &'a T {
        let side = if any() { self.left } else { self.right };
        &side[any_below(len(side))].0
    }

    /// std picks its way by the sets' sizes and their ends, so provers see any comparisons.
    fn compare_freely(&self) {
        while perhaps() {
            let _ = T::cmp(self.any_item(), self.any_item());
        }
    }

    /// The next item that `is_wanted`, where `Less` means that only the left has it.
    fn next(&mut self, is_wanted: impl Fn(Ordering) -> bool) -> Option<&'a T> {
        if !executing() {
            self.compare_freely();
            return if any() { Some(self.any_item()) } else { None };
        }
        loop {
            let (side, item) = match (self.left, self.right) {
                ([], []) => return None,
                ([left, ..], []) => (Ordering::Less, &left.0),
                ([], [right, ..]) => (Ordering::Greater, &right.0),
                ([left, ..], [right, ..]) => match left.0.cmp(&right.0) {
                    Ordering::Greater => (Ordering::Greater, &right.0),
                    side => (side, &left.0),
                },
            };
            self.left = split_at(self.left, side.is_le() as usize).1;
            self.right = split_at(self.right, side.is_ge() as usize).1;
            if is_wanted(side) {
                return Some(item);
            }
        }
    }
}

/// std looks for repeats as it builds a set, though only an inconsistent order leaves any.
fn is_dropped_as_repeat<T: PartialEq>(earlier: &T, later: &T) -> bool {
    !executing() && any() && if any() { T::eq(earlier, later) } else { !T::ne(earlier, later) }
}

macro_rules! merges {
    ($($name:ident $method:ident $trait:ident $operator:ident, $wanted:pat,
        |$left:ident, $right:ident| $hint:expr;)*) => {$(
        pub struct $name<'a, T>(Merge<'a, T>);

        impl<T: Ord> BTreeSet<T> {
            pub fn $method<'a>(&'a self, other: &'a Self) -> $name<'a, T> {
                $name(Merge::new(self, other))
            }
        }

        impl<'a, T: Ord> Iterator for $name<'a, T> {
            type Item = &'a T;
            const model_nature: Nature = Nature::SEARCHED;

            fn next(&mut self) -> Option<&'a T> {
                self.0.next(|side| matches!(side, $wanted))
            }

            fn size_hint(&self) -> SizeHint {
                let ($left, $right) = (len(self.0.left), len(self.0.right));
                if executing() { $hint } else { any() }
            }

            fn model_extent(&self) -> Extent {
                Extent::Stored
            }

            fn min(mut self) -> Option<&'a T> {
                self.next()
            }
        }

        impl<T: Ord + Clone> std::ops::$trait<&BTreeSet<T>> for &BTreeSet<T> {
            type Output = BTreeSet<T>;

            fn $operator(self, other: &BTreeSet<T>) -> BTreeSet<T> {
                let (mut pairs, mut items) = (Vec::<(T, ())>::new(), self.$method(other));
                while let Some(item) = items.next() {
                    let item = item.clone();
                    if !pairs.last().is_some_and(|last| is_dropped_as_repeat(&last.0, &item)) {
                        pairs.put((item, ()));
                    }
                }
                BTreeSet(BTreeMap { pairs })
            }
        }
    )*};
}
merges! {
    Union union BitOr bitor, _, |left, right| (left.max(right), Some(left + right));
    Intersection intersection BitAnd bitand, Ordering::Equal, |left, right| (0, Some(left.min(right)));
    Difference difference Sub sub, Ordering::Less, |left, right| (left.saturating_sub(right), Some(left));
    SymmetricDifference symmetric_difference BitXor bitxor, Ordering::Less | Ordering::Greater,
        |left, right| (0, Some(left + right));
}
