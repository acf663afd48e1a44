//@ since: 1.95
//@ impure: a hash of std's
//! The order in which std drops a consumer's closure, an adaptor's closure, the iterator beneath, and the parts of a table.

use std::collections::HashMap;
use std::hash::{BuildHasher, DefaultHasher};

#[derive(PartialEq, Eq, Hash)]
struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("{} ", self.0);
    }
}

impl Loud {
    fn pass<T>(&self, value: T) -> T {
        value
    }
}

impl BuildHasher for Loud {
    type Hasher = DefaultHasher;
    fn build_hasher(&self) -> DefaultHasher {
        print!("hash ");
        DefaultHasher::new()
    }
}

struct Source(Loud, std::ops::Range<u8>);

impl Iterator for Source {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        self.1.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.1.size_hint()
    }
}

impl DoubleEndedIterator for Source {
    fn next_back(&mut self) -> Option<u8> {
        self.1.next_back()
    }
}

impl ExactSizeIterator for Source {}

fn source() -> Source {
    Source(Loud("source"), 0..3)
}

/// A closure that prints its name when it is dropped.
macro_rules! loud {
    ($name:literal, |$($arg:pat_param),*| $body:expr) => {{
        let loud = Loud($name);
        move |$($arg),*| loud.pass($body)
    }};
}

macro_rules! trace {
    ($($call:expr),* $(,)?) => {$({
        let _ = $call;
        println!(": {}", stringify!($call));
    })*};
}

macro_rules! folded {
    ($($iter:expr),* $(,)?) => {$(
        trace!($iter.for_each(loud!("each", |_| ())), $iter.rfold((), loud!("rfold", |_, _| ())), $iter.count());
    )*};
}

fn one_pair() -> HashMap<Loud, Loud> {
    HashMap::from([(Loud("key"), Loud("value"))])
}

pub fn main() {
    folded!(source().map(loud!("map", |x| x)), source().filter(loud!("filter", |_| true)), source().enumerate());
    folded!(source().filter_map(loud!("filter_map", |x| Some(x))), source().inspect(loud!("inspect", |_| ())));
    folded!(source().flat_map(loud!("single", |x| Some(x))), source().flat_map(loud!("many", |x| 0..x)));
    folded!(source().map(loud!("map", |_| &1)).copied(), source().map(loud!("map", |_| &1)).cloned());
    folded!(source().chain(source()), source().skip(1), source().take(2), source().zip(source()), source().step_by(2));
    trace!(source().max_by(loud!("max", |a, b| a.cmp(b))), source().min_by_key(loud!("min", |x| *x)));
    trace!(source().partition::<Vec<_>, _>(loud!("partition", |_| true)));
    trace!([Loud("a"), Loud("b"), Loud("c")].into_iter().is_sorted_by(loud!("sorted", |a, _| a.0 == "a")));

    let mut table = HashMap::with_hasher(Loud("hasher"));
    trace!(table.get(&1), table.insert(1, Loud("value")), drop(table));
    trace!(one_pair().into_keys().for_each(drop), one_pair().into_values().for_each(drop));
}
