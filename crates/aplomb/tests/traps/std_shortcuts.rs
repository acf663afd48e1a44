//! Where std calls less, more or in another order than the plainest model would.

use std::borrow::Borrow;
use std::cell::Cell;
use std::collections::{BinaryHeap, HashMap};
use std::io::{self, BufRead, Read};
use std::rc::Rc;

pub struct Growing(pub Cell<bool>);

impl Borrow<str> for Growing {
    fn borrow(&self) -> &str {
        if self.0.replace(true) {
            "longer"
        } else {
            ""
        }
    }
}

pub fn joined<S: Borrow<str>>(parts: &[S]) -> String {
    parts.join(",") //~ panics: joined(&[Growing(true.into()), Growing(false.into())])
}

pub fn zipped_open() -> u8 {
    (255u8..).zip(0..0).for_each(drop);
    unreachable!() //~ panics: zipped_open()
}

struct Odd;

impl PartialEq for Odd {
    fn eq(&self, _: &Odd) -> bool {
        false
    }
}

impl Eq for Odd {}

pub fn same_pointer() {
    let one = Rc::new(Odd);
    assert!(one != one.clone()) //~ panics: same_pointer()
}

pub fn heap_top() {
    let mut heap = BinaryHeap::new();
    heap.push(1u8);
    heap.push(2);
    let top = *heap.peek().unwrap();
    assert!(heap.into_vec()[1] == top) //~ panics: heap_top()
}

pub fn rehashed(map: &mut HashMap<u32, u8>) {
    let first = map.keys().next().copied();
    map.shrink_to_fit();
    assert!(first == map.keys().next().copied()) //~ panics: for _ in 0..99 { let mut it = std::collections::HashMap::with_capacity(999); it.extend((0..9).map(|it| (it, 0))); rehashed(&mut it) }
}

pub fn consumed() {
    let mut cursor = io::Cursor::new([0u8]);
    cursor.set_position(u64::MAX);
    cursor.consume(1);
    unreachable!() //~ panics: consumed()
}

pub struct Clearing;

impl Read for Clearing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
    fn read_to_end(&mut self, out: &mut Vec<u8>) -> io::Result<usize> {
        out.clear();
        Ok(0)
    }
}

pub fn buffered(reader: impl Read) -> u8 {
    let mut out = vec![1];
    let _ = io::BufReader::new(reader).read_to_end(&mut out);
    out[0] //~ panics: buffered(Clearing)
}

pub fn chained(reader: impl Read) -> u8 {
    let mut out = vec![1];
    let _ = reader.chain(io::empty()).read_to_end(&mut out);
    out[0] //~ panics: chained(Clearing)
}

struct Counted<'a>(&'a Cell<u8>);

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        self.0.set(1);
        Counted(self.0)
    }
}

pub fn repeated_last() -> u8 {
    let clones = Cell::new(0);
    std::iter::repeat_n(Counted(&clones), 2).last();
    clones.get() - 1 //~ panics: repeated_last()
}

pub fn repeated_count() -> u8 {
    let clones = Cell::new(0);
    std::iter::repeat_n(Counted(&clones), 2).count();
    clones.get() - 1 //~ panics: repeated_count()
}

pub fn repeated_nth() -> u8 {
    let clones = Cell::new(0);
    std::iter::repeat_n(Counted(&clones), 2).nth(1);
    clones.get() - 1 //~ panics: repeated_nth()
}

pub fn zero_sized(items: &[std::iter::Empty<u64>]) -> usize {
    items.len() + 1 //~ panics: zero_sized(&[const { std::iter::empty() }; usize::MAX])
}

const IS_NEGATIVE: bool = (0.0f32 / 0.0).is_sign_negative();

pub fn sign_of_nan() {
    assert!(IS_NEGATIVE) //~ panics: sign_of_nan()
}

struct Setting<'a>(&'a Cell<u8>, u8);

impl Drop for Setting<'_> {
    fn drop(&mut self) {
        self.0.set(self.1)
    }
}

pub fn dropped_by_scan() -> u8 {
    let last = Cell::new(1);
    {
        let (a, b) = (Setting(&last, 0), Setting(&last, 1));
        drop((0..1).scan(a, move |_, _| {
            let _ = &b;
            Some(0)
        }));
    }
    1 / last.get() //~ panics: dropped_by_scan()
}

pub fn bytes_hint(s: &[u8]) {
    assert!(Read::bytes(s).size_hint().1.is_none()) //~ panics: bytes_hint(&[])
}

pub fn whitespace_hint(s: &str) {
    assert!(s.split_ascii_whitespace().size_hint().1.is_none()) //~ panics: whitespace_hint("")
}
