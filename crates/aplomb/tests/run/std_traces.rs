//@ since: 1.95
//@ impure: unsupported
//! Which of a program's own methods std calls, in which order, and with which arguments on which side.
//! Older releases make other calls, for which provers allow and the interpreter does not.

#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, Random};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::{self, Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::io::{Cursor, Write};
use std::iter;
use std::ops::{Bound, RangeBounds};
use std::rc::Rc;
use std::sync::Arc;

macro_rules! trace {
    ($($call:expr),* $(,)?) => {$({
        print!("{}: ", stringify!($call));
        let _ = $call;
        println!();
    })*};
}

macro_rules! noisy_operators {
    ($($name:ident)*) => {$(
        fn $name(&self, other: &Self) -> bool {
            print!("{}({} {}) ", stringify!($name), self.0, other.0);
            self.0.$name(&other.0)
        }
    )*};
}

#[derive(Debug)]
struct Value(u8);

impl PartialEq for Value {
    noisy_operators!(eq ne);
}

impl Eq for Value {}

impl PartialOrd for Value {
    noisy_operators!(lt le gt ge);

    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        print!("partial_cmp({} {}) ", self.0, other.0);
        Some(self.0.cmp(&other.0))
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        print!("cmp({} {}) ", self.0, other.0);
        self.0.cmp(&other.0)
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        print!("clone({}) ", self.0);
        Value(self.0)
    }

    fn clone_from(&mut self, source: &Self) {
        print!("clone_from({} {}) ", self.0, source.0);
        self.0 = source.0;
    }
}

impl Copy for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

struct Whole;

impl RangeBounds<usize> for Whole {
    fn start_bound(&self) -> Bound<&usize> {
        print!("start_bound ");
        Bound::Unbounded
    }

    fn end_bound(&self) -> Bound<&usize> {
        print!("end_bound ");
        Bound::Unbounded
    }
}

struct Dropped(u8);

impl Drop for Dropped {
    fn drop(&mut self) {
        print!("drop({}) ", self.0);
    }
}

/// Counts down, and overrides what an iterator can.
#[derive(Clone)]
struct Noisy(usize);

impl Iterator for Noisy {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        print!("next ");
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0, Some(self.0))
    }

    fn nth(&mut self, n: usize) -> Option<usize> {
        print!("nth({n}) ");
        self.0 = self.0.saturating_sub(n);
        self.next()
    }

    fn fold<B, F: FnMut(B, usize) -> B>(self, state: B, f: F) -> B {
        print!("fold ");
        (0..self.0).rev().fold(state, f)
    }

    fn count(self) -> usize {
        print!("count ");
        self.0
    }

    fn last(self) -> Option<usize> {
        print!("last ");
        (0..self.0).next()
    }
}

impl DoubleEndedIterator for Noisy {
    fn next_back(&mut self) -> Option<usize> {
        print!("next_back ");
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn nth_back(&mut self, n: usize) -> Option<usize> {
        print!("nth_back({n}) ");
        self.0 = self.0.saturating_sub(n);
        self.next_back()
    }

    fn rfold<B, F: FnMut(B, usize) -> B>(self, state: B, f: F) -> B {
        print!("rfold ");
        (0..self.0).fold(state, f)
    }
}

impl ExactSizeIterator for Noisy {}

macro_rules! compared {
    ($a:ident, $b:ident: $($wrap:expr),*) => {$({
        let (a, b) = ($wrap(Value($a)), $wrap(Value($b)));
        println!("{}", stringify!($wrap));
        trace!(a == b, a != b, a < b, a <= b, a > b, a >= b, a.partial_cmp(&b));
    })*};
}

macro_rules! overwritten {
    ($a:ident, $b:ident: $($wrap:expr),*) => {$({
        let (mut target, source) = ($wrap(values($a)), $wrap(values($b)));
        println!("{}", stringify!($wrap));
        trace!(source.clone(), target.clone_from(&source));
    })*};
}

macro_rules! consumed {
    ($n:ident: $($iter:expr),*) => {$(
        trace!($iter.next(), $iter.nth($n), $iter.count(), $iter.last(), $iter.for_each(drop));
    )*};
}

fn values(numbers: &[u8]) -> Vec<Value> {
    numbers.iter().map(|x| Value(*x)).collect()
}

fn comparisons(a: u8, b: u8) {
    compared!(a, b: Box::new, Rc::new, Arc::new, Cell::new, Reverse, Some, Ok::<_, ()>, Cow::<Value>::Owned);
    compared!(a, b: |x| (x, 0), |x| (0, x), |x| (x, x), |x| ((x, x), 0), |x| [x], |x| vec![x], |x| VecDeque::from([x]));
    let (a, b) = (Value(a), Value(b));
    trace!(a.max(b), a.min(b), cmp::max_by(a, b, Value::cmp), cmp::min_by_key(a, b, |x| *x), (a..b).contains(&a));
    trace!(Value(1).clamp(Value(0), b), BTreeMap::from([(0, a)]) == BTreeMap::from([(0, b)]));
    trace!(HashMap::from([(a, 0)]).entry(b), HashMap::from([(a, 0)]).get(&b), HashMap::from([(a, 0)]).insert(b, 0));
    trace!(BTreeMap::from([(a, 0)]).entry(b), BTreeSet::from([a]).iter().max(), BTreeMap::from([(a, 0)]).keys().min());
}

fn sequences(first: &[u8], second: &[u8]) {
    overwritten!(first, second: Vec::from, Vec::into_boxed_slice, VecDeque::from, Cow::<[Value]>::Owned, Cursor::new);
    overwritten!(first, second: RefCell::new, Reverse, Some, Ok::<_, ()>, Box::new, |x| [x]);
    let (a, b) = (values(first), values(second));
    trace!(a.contains(&Value(2)), a.starts_with(&b), a.ends_with(&b[..b.len().min(1)]), a.cmp(&b), a.is_sorted());
    trace!(a.iter().max(), a.iter().min_by_key(|x| **x), a.iter().eq(&b), a.iter().lt(&b), a.iter().is_sorted());
    trace!(values(first).dedup(), a.as_slice().clone_into(&mut values(second)), values(first).fill(Value(9)));
    trace!(values(first).resize(4, Value(9)), a.binary_search(&Value(3)), [&a[..], &b].join(&Value(9)));
    trace!(a.chunk_by(|x, y| x < y).last(), a.split(|x| *x == Value(1)).last());
    let head = &a[..a.len().min(1)];
    trace!(b.strip_prefix(head), b.strip_suffix(head), [Value(1)] == *head, *head == [Value(1)], a.iter().ne(head));
    trace!(b.iter().peekable().next_if_eq(&&Value(1)), VecDeque::from(values(first)).contains(&Value(1)));
    trace!(values(first).dedup_by_key(|x| *x), vec![Value(1); 2], values(first).extend_from_within(..), a.to_vec());
    trace!(values(first).drain(Whole), values(first).copy_within(Whole, 0), String::new().replace_range(Whole, ""));
    trace!(VecDeque::<u8>::new().range(Whole), BTreeSet::from([0]).range(Whole), String::new().drain(Whole));
    let mut heap = BinaryHeap::from(vec![Value(1)]);
    trace!(heap.clone_from(&BinaryHeap::from(vec![Value(2)])), std::io::sink().write_fmt(format_args!("{a:?}")));
    let dropped = || first.iter().map(|x| Dropped(*x)).collect::<Vec<_>>().into_iter();
    trace!(dropped().nth(2), dropped().nth_back(2), dropped().last(), dropped().count());
}

fn iterators(length: usize, n: usize) {
    let noisy = || Noisy(length);
    consumed!(n: noisy().map(|x| x), noisy().filter(|x| x % 2 == 0), noisy().enumerate(), noisy().skip(2), noisy().rev());
    consumed!(n: noisy().take(3), noisy().chain(noisy()), noisy().zip(noisy()), noisy().fuse(), noisy().peekable());
    consumed!(n: Box::new(noisy()), noisy().by_ref(), noisy().flat_map(Noisy), noisy().take(3).rev());
    consumed!(n: Box::new(noisy()) as Box<dyn Iterator<Item = usize>>, noisy().skip_while(|x| *x > 2));
    trace!(noisy().step_by(2).nth(n), all(noisy().step_by(2)), noisy().step_by(2).nth_back(n), noisy().skip(1).nth_back(n));
    let repeated = || iter::repeat_n(Value(1), length);
    trace!(repeated().chain(repeated()).nth(n), repeated().cycle().nth(n), repeated().take(3).chain(None).nth(n));
    trace!([repeated()].into_iter().flatten().nth(n), iter::repeat(Value(1)).skip(1).enumerate().chain(None).nth(n));
}

fn patterns(text: &str) {
    let is_space = |c: char| {
        print!("{c:?} ");
        c == ' '
    };
    trace!(text.find(is_space), text.rfind(is_space), text.trim_matches(is_space), all(text.split(is_space)));
    trace!(all(text.rsplit_terminator(is_space)), all(text.splitn(2, is_space)), text.replacen(is_space, "", 1));
    let (mut matches, mut pieces) = (text.matches(is_space), text.split_terminator(is_space));
    trace!(matches.next(), matches.next_back(), matches.next(), pieces.next_back(), pieces.next(), pieces.next_back());
    trace!(all(text.split_inclusive(is_space)), all(text.rsplitn(2, is_space)), text.trim_end_matches(is_space));
}

pub fn main() {
    let mut random = Random(29);
    for _ in 0..5 {
        comparisons(random.below(3) as u8, random.below(3) as u8);
        sequences(&random.numbers(), &random.numbers());
        iterators(random.below(6), random.below(4));
        patterns(&random.text(&["a", " ", "é"]));
    }
    show!("done");
}
