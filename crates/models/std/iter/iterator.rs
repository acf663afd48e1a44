use super::*;
use crate::cmp::is_above_by;
use crate::common::*;
use crate::ops::Try;
use std::ops::ControlFlow::{Break, Continue};

pub trait Iterator {
    type Item;
    /// Not in std.
    const model_nature: Nature = Nature::UNKNOWN;

    fn next(&mut self) -> Option<Self::Item>;
    fn size_hint(&self) -> SizeHint {
        (0, None)
    }

    /// Not in std.
    fn model_extent(&self) -> Extent {
        Extent::Unknown
    }

    /// Not in std: whether there surely is a next item, though `size_hint` may not say so.
    fn model_has_next(&self) -> bool {
        false
    }

    /// Not in std: drops the next item, which some of std's iterators do without making it. False if there is none.
    fn model_pass_over(&mut self) -> bool {
        matches!(self.next(), Some(_))
    }

    fn count(self) -> usize
    where
        Self: Sized,
    {
        let extent = self.model_extent();
        let most = if extent.is_countable() { self.size_hint().1 } else { None };
        let count = self.fold(0, |count, _| count_on(count, 1, extent));
        if let Some(most) = most {
            assume(count <= most);
        }
        count
    }

    fn last(self) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.fold(None, |_, item| Some(item))
    }

    fn nth(&mut self, mut n: usize) -> Option<Self::Item> {
        while n > 0 {
            let Some(_) = self.next() else { return None };
            n -= 1;
        }
        self.next()
    }

    fn step_by(self, step: usize) -> StepBy<Self>
    where
        Self: Sized,
    {
        check::call(step != 0);
        StepBy { iter: self, gap: step - 1, started: false }
    }

    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Chain<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Chain::new(self, other.into_iter())
    }

    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Zip { a: self, b: other.into_iter() }
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F>
    where
        Self: Sized,
    {
        Map { iter: self, f }
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut f: F)
    where
        Self: Sized,
    {
        self.fold((), move |(), item| f(item))
    }

    fn filter<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> Filter<Self, P>
    where
        Self: Sized,
    {
        Filter { iter: self, predicate }
    }

    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> FilterMap<Self, F>
    where
        Self: Sized,
    {
        FilterMap { iter: self, f }
    }

    fn enumerate(self) -> Enumerate<Self>
    where
        Self: Sized,
    {
        Enumerate { iter: self, count: 0 }
    }

    fn peekable(self) -> Peekable<Self>
    where
        Self: Sized,
    {
        Peekable { iter: self, peeked: None }
    }

    fn skip_while<P>(self, predicate: P) -> SkipWhile<Self, P>
    where
        Self: Sized,
    {
        SkipWhile { iter: self, done: false, predicate }
    }

    fn take_while<P>(self, predicate: P) -> TakeWhile<Self, P>
    where
        Self: Sized,
    {
        TakeWhile { iter: self, done: false, predicate }
    }

    fn map_while<B, P: FnMut(Self::Item) -> Option<B>>(self, f: P) -> MapWhile<Self, P>
    where
        Self: Sized,
    {
        MapWhile { iter: self, f }
    }

    fn skip(self, n: usize) -> Skip<Self>
    where
        Self: Sized,
    {
        Skip { iter: self, n }
    }

    fn take(self, n: usize) -> Take<Self>
    where
        Self: Sized,
    {
        Take { iter: self, taken: 0, limit: n }
    }

    fn scan<St, B, F: FnMut(&mut St, Self::Item) -> Option<B>>(self, state: St, f: F) -> Scan<Self, St, F>
    where
        Self: Sized,
    {
        Scan { iter: self, state, f }
    }

    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, f: F) -> FlatMap<Self, U, F>
    where
        Self: Sized,
    {
        FlatMap { inner: Flat::new(Map { iter: self, f }) }
    }

    fn flatten(self) -> Flatten<Self>
    where
        Self: Sized,
        Self::Item: IntoIterator,
    {
        Flatten { inner: Flat::new(self) }
    }

    fn fuse(self) -> Fuse<Self>
    where
        Self: Sized,
    {
        Fuse { extent: self.model_extent(), iter: Some(self) }
    }

    fn inspect<F>(self, f: F) -> Inspect<Self, F>
    where
        Self: Sized,
    {
        Inspect { iter: self, f }
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }

    fn rev(self) -> Rev<Self>
    where
        Self: Sized,
    {
        Rev { iter: self }
    }

    fn copied<T>(self) -> Copied<Self>
    where
        Self: Sized,
    {
        Copied { iter: self }
    }

    fn cloned<T>(self) -> Cloned<Self>
    where
        Self: Sized,
    {
        Cloned { iter: self }
    }

    fn cycle(self) -> Cycle<Self>
    where
        Self: Sized + Clone,
    {
        Cycle { original: self.clone(), iter: self }
    }

    fn collect<B: FromIterator<Self::Item>>(self) -> B
    where
        Self: Sized,
    {
        B::from_iter(self)
    }

    fn sum<S: Sum<Self::Item>>(self) -> S
    where
        Self: Sized,
    {
        S::sum(self)
    }

    fn product<P: Product<Self::Item>>(self) -> P
    where
        Self: Sized,
    {
        P::product(self)
    }

    fn partition<B: Default + Extend<Self::Item>, F: FnMut(&Self::Item) -> bool>(self, mut f: F) -> (B, B)
    where
        Self: Sized,
    {
        let (mut yes, mut no) = (B::default(), B::default());
        let (to_yes, to_no) = (&mut yes, &mut no);
        self.for_each(move |item| if f(&item) { to_yes.extend(Some(item)) } else { to_no.extend(Some(item)) });
        (yes, no)
    }

    fn unzip<A, B, FromA: Default + Extend<A>, FromB: Default + Extend<B>>(self) -> (FromA, FromB)
    where
        Self: Sized + Iterator<Item = (A, B)>,
    {
        let mut both = (FromA::default(), FromB::default());
        both.extend(self);
        both
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut state: B, mut f: F) -> B
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            state = f(state, item);
        }
        state
    }

    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, f: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let Some(first) = self.next() else { return None };
        Some(self.fold(first, f))
    }

    fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Try<Output = B>>(&mut self, mut state: B, mut f: F) -> R
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            match f(state, item).branch() {
                Continue(next) => state = next,
                Break(residual) => return R::from_residual(residual),
            }
        }
        R::from_output(state)
    }

    fn try_for_each<F: FnMut(Self::Item) -> R, R: Try<Output = ()>>(&mut self, mut f: F) -> R
    where
        Self: Sized,
    {
        self.try_fold((), |(), item| f(item))
    }

    fn all<F: FnMut(Self::Item) -> bool>(&mut self, mut f: F) -> bool
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            if !f(item) {
                return false;
            }
        }
        true
    }

    fn any<F: FnMut(Self::Item) -> bool>(&mut self, mut f: F) -> bool
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            if f(item) {
                return true;
            }
        }
        false
    }

    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<Self::Item>
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            if predicate(&item) {
                return Some(item);
            }
        }
        None
    }

    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B>
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            if let Some(found) = f(item) {
                return Some(found);
            }
        }
        None
    }

    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<usize>
    where
        Self: Sized,
    {
        let extent = self.model_extent();
        let most = if extent.is_countable() { self.size_hint().1 } else { None };
        let mut position = 0;
        while let Some(item) = self.next() {
            if predicate(item) {
                if let Some(most) = most {
                    assume(position < most);
                }
                return Some(position);
            }
            position = count_on(position, 1, extent);
        }
        None
    }

    fn rposition<P: FnMut(Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<usize>
    where
        Self: Sized + ExactSizeIterator + DoubleEndedIterator,
    {
        let extent = self.model_extent();
        let mut position = self.len();
        while let Some(item) = self.next_back() {
            // The length may be a lie, and std does not check this subtraction.
            position = if extent.is_countable() { position - 1 } else { wrapping_sub(position, 1) };
            if predicate(item) {
                return Some(position);
            }
        }
        None
    }

    fn max(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.max_by(Ord::cmp)
    }

    fn min(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.min_by(Ord::cmp)
    }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.reduce(move |best, item| if is_above_by(&best, &item, &mut compare) { best } else { item })
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.reduce(move |best, item| if is_above_by(&best, &item, &mut compare) { item } else { best })
    }

    fn max_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.map(move |item| (key(&item), item)).max_by(|a, b| a.0.cmp(&b.0)).map(|best| best.1)
    }

    fn min_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.map(move |item| (key(&item), item)).min_by(|a, b| a.0.cmp(&b.0)).map(|best| best.1)
    }

    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering
    where
        Self: Sized,
        Self::Item: Ord,
    {
        if let Some(ordering) = compare(self, other.into_iter(), |a, b| Some(a.cmp(&b))) {
            ordering
        } else {
            unreachable()
        }
    }

    fn partial_cmp<I: IntoIterator>(self, other: I) -> Option<Ordering>
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        compare(self, other.into_iter(), |a, b| a.partial_cmp(&b))
    }

    fn eq<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        let other = other.into_iter();
        if differ_in_length(&self, &other) {
            return false;
        }
        let equal = |a, b| if a == b { Some(Ordering::Equal) } else { None };
        matches!(compare(self, other, equal), Some(Ordering::Equal))
    }

    fn ne<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        !self.eq(other)
    }

    fn lt<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_lt)
    }

    fn le<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_le)
    }

    fn gt<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_gt)
    }

    fn ge<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_ge)
    }

    fn is_sorted(self) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, mut in_order: F) -> bool
    where
        Self: Sized,
    {
        let Some(mut first) = self.next() else { return true };
        let last = &mut first;
        self.all(move |item| {
            let is_in_order = in_order(last, &item);
            if is_in_order {
                *last = item;
            }
            is_in_order
        })
    }
}

/// Whether std sees that the lengths differ, and so looks at no item.
fn differ_in_length<A: Iterator, B: Iterator>(a: &A, b: &B) -> bool {
    let looks = if !executing() {
        // A type that the caller chooses may be counted too.
        (Shortcuts::<A>::IS_COUNTED || Shortcuts::<B>::IS_COUNTED) && any()
    } else if Shortcuts::<A>::IS_COUNTED && Shortcuts::<B>::IS_COUNTED {
        (Shortcuts::<A>::IS_QUIET && Shortcuts::<B>::IS_QUIET) || leaves_out_items()
    } else {
        false
    };
    looks && a.size_hint().1 != b.size_hint().1
}

/// Lexicographically.
fn compare<A: Iterator, B: Iterator>(
    mut a: A,
    mut b: B,
    mut f: impl FnMut(A::Item, B::Item) -> Option<Ordering>,
) -> Option<Ordering> {
    loop {
        match (a.next(), b.next()) {
            (Some(left), Some(right)) => match f(left, right) {
                Some(Ordering::Equal) => {}
                decided => return decided,
            },
            (Some(_), None) => return Some(Ordering::Greater),
            (None, Some(_)) => return Some(Ordering::Less),
            (None, None) => return Some(Ordering::Equal),
        }
    }
}
