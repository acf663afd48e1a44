//! A choice of std's skips a function only if the types at hand can tell it.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::io::{BufWriter, Write};

#[derive(Hash)]
pub struct Parity(u8);

impl PartialEq for Parity {
    fn eq(&self, other: &Parity) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

impl Eq for Parity {}

#[derive(PartialEq, Eq, Hash)]
pub struct Wrapped(Parity);

#[derive(Default)]
pub struct Constant;

impl Hasher for Constant {
    fn write(&mut self, _: &[u8]) {}

    fn finish(&self) -> u64 {
        0
    }
}

type Set<K> = HashSet<K, BuildHasherDefault<Constant>>;

fn has<K: Eq + Hash>(set: &Set<K>, key: &K) -> bool {
    set.contains(key)
}

fn passes_on<K: Eq + Hash>(set: &Set<(K, u8)>, key: K) -> bool {
    has(set, &(key, 0))
}

#[derive(PartialEq, Eq, Hash)]
pub struct Point(u8, u8);

pub fn check_derived_keys(a: u8, b: u8, c: u8) -> u32 {
    let mut set = Set::default();
    set.insert((Point(a, b), 0));
    set.insert((Point(b, a), c));
    passes_on(&set, Point(b, a)) as u32
}

pub fn own_equality(map: &HashMap<Wrapped, u8>, key: &Wrapped) -> bool {
    map.contains_key(key) //~ skipped: which keys a hash table compares
}

pub fn own_equality_in_generic_code(set: &Set<(Parity, u8)>) -> bool {
    passes_on(set, Parity(1)) //~ skipped: which keys a hash table compares
}

pub fn second_key(map: &HashMap<u8, u8>) -> Option<&u8> {
    map.keys().nth(1) //~ skipped: the order of a hash table
}

pub fn check_buffered_vector(a: u8, b: u8, c: u8) -> u32 {
    let mut writer = BufWriter::new(Vec::new());
    writer.write(&[a, b, c]).unwrap_or(0) as u32
}

pub struct Calls(u8);

impl Write for Calls {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0 += 1;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn counts_writes(writer: &mut BufWriter<Calls>) -> bool {
    writer.flush().is_ok() //~ skipped: when a `BufWriter` writes
}

pub fn peeks(writer: &BufWriter<Vec<u8>>) -> usize {
    writer.get_ref().len() //~ skipped: when a `BufWriter` writes
}

pub fn hint_after_the_end(text: &str) -> Option<usize> {
    let mut pieces = text.split(',').take(5);
    pieces.all(|_| true); //~ skipped: whether `take` counts
    pieces.size_hint().1
}

pub fn check_steady_take(a: u8, b: u8, c: u8) -> u32 {
    let mut odd = (a..b).filter(|n| n % 2 == 1).take(c as usize);
    let pieces = "a,b".split(',').take(c as usize).count();
    odd.all(|n| n < 5) as u32 + (odd.size_hint().1.unwrap_or(9) + pieces) as u32
}

pub struct Tally<'a>(&'a mut u8);

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        *self.0 = 1;
    }
}

impl Iterator for Tally<'_> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        None
    }
}

impl std::iter::FusedIterator for Tally<'_> {}

pub fn fused_and_forgotten(count: &mut u8) {
    let mut fused = Tally(count).fuse();
    fused.next(); //~ skipped: drops an iterator that has ended
    std::mem::forget(fused);
}

pub struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        assert!(self.0 != 0);
    }
}

pub fn closure_with_a_destructor(rows: &[u8], loud: Loud) -> Option<u8> {
    let mut items = rows.iter().flat_map(move |row| {
        let whole = &loud;
        [*row, whole.0]
    });
    items.next() //~ skipped: drops an iterator that has ended
}

pub fn items_with_destructors(items: Vec<Loud>) -> bool {
    items.into_iter().fuse().next().is_some()
}
