//! Where a type of std passes a call on to a method of the package's that a provided method would not reach.

use std::borrow::{Borrow, Cow};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::io::{self, Cursor, Read, Write};
use std::rc::Rc;

/// Each operator disagrees with the method that it should follow.
#[derive(Clone, Copy)]
struct Odd;

impl PartialEq for Odd {
    fn eq(&self, _: &Odd) -> bool {
        true
    }

    fn ne(&self, _: &Odd) -> bool {
        true
    }
}

impl PartialOrd for Odd {
    fn partial_cmp(&self, _: &Odd) -> Option<std::cmp::Ordering> {
        None
    }

    fn ge(&self, _: &Odd) -> bool {
        true
    }
}

pub fn operators(which: u8) {
    match which {
        0 => assert!(!(Rc::new(Odd) >= Rc::new(Odd))), //~ panics: operators(0)
        1 => assert!(!(Cell::new(Odd) >= Cell::new(Odd))), //~ panics: operators(1)
        2 => assert!(!((0, Odd) >= (0, Odd))), //~ panics: operators(2)
        3 => assert!(!(Box::new(Odd) != Box::new(Odd))), //~ panics: operators(3)
        _ => assert!(BTreeMap::from([(0, Odd)]) != BTreeMap::from([(0, Odd)])), //~ panics: operators(4)
    }
}

struct Reused(bool);

impl Clone for Reused {
    fn clone(&self) -> Reused {
        Reused(false)
    }

    fn clone_from(&mut self, _: &Reused) {
        self.0 = true;
    }
}

pub fn overwritten_result() {
    let mut target: Result<Reused, ()> = Ok(Reused(false));
    target.clone_from(&Ok(Reused(false)));
    assert!(matches!(target, Ok(Reused(false)))) //~ panics: overwritten_result()
}

pub fn overwritten_array() {
    let mut target = [Reused(false)];
    target.clone_from(&[Reused(false)]);
    assert!(!target[0].0) //~ panics: overwritten_array()
}

pub fn overwritten_cell() {
    let mut cell = RefCell::new(0);
    std::mem::forget(cell.borrow_mut());
    cell.clone_from(&RefCell::new(1));
    cell.borrow(); //~ panics: overwritten_cell()
}

struct Lent;
struct Kept(Lent);

impl Borrow<Lent> for Kept {
    fn borrow(&self) -> &Lent {
        &self.0
    }
}

impl ToOwned for Lent {
    type Owned = Kept;

    fn to_owned(&self) -> Kept {
        Kept(Lent)
    }
}

impl fmt::Debug for Lent {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Err(fmt::Error)
    }
}

pub fn shown() -> String {
    format!("{:?}", Cow::<Lent>::Owned(Kept(Lent))) //~ panics: shown()
}

struct Ended;

impl Iterator for Ended {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        None
    }

    fn nth(&mut self, n: usize) -> Option<u8> {
        (n == 1).then_some(0)
    }

    fn last(self) -> Option<u8> {
        Some(0)
    }
}

pub fn boxed_last() {
    assert!(Box::new(Ended).last().is_none()) //~ panics: boxed_last()
}

pub fn skipped_in_a_search() {
    assert!(Ended.skip(1).any(|_| true)) //~ panics: skipped_in_a_search()
}

struct Counted<'a>(&'a Cell<u8>);

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        self.0.set(1);
        Counted(self.0)
    }
}

pub fn passed_over() -> u8 {
    let clones = Cell::new(0);
    std::iter::repeat_n(Counted(&clones), 2).chain(None).nth(1);
    clones.get() - 1 //~ panics: passed_over()
}

pub fn collected_in_place() {
    let mut is_called = false;
    let note = |x| {
        is_called = true;
        x
    };
    let _: Vec<u8> = vec![0u8].into_iter().map(note).skip(1).collect();
    assert!(is_called) //~ panics: collected_in_place()
}

pub fn skipped_from_the_back() {
    let mut calls = 0u8;
    [0, 1].iter().map(|_| calls += 1).skip(1).zip([0].iter()).next_back();
    assert!(calls < 2) //~ panics: skipped_from_the_back()
}

pub fn part_of_a_set(set: &BTreeSet<u8>) -> usize {
    set.range(1..).size_hint().1.unwrap() //~ panics: part_of_a_set(&Default::default())
}

pub fn escapes(text: &str) -> usize {
    text.escape_default().size_hint().1.unwrap() //~ panics: escapes("a")
}

pub fn wide_rows<T>(ids: &[u8], make: fn(&u8) -> T) -> VecDeque<T> {
    ids.iter().map(make).collect() //~ panics: wide_rows::<[u8; 1 << 40]>(&vec![0; 1 << 24], |_| loop {})
}

pub fn flattened(ids: &[u8]) -> Vec<u8> {
    ids.iter().flat_map(|_| [(); usize::MAX]).map(|()| 0).collect() //~ panics: flattened(&[0])
}

pub fn room_for_two<T>(divisor: u8) -> u8 {
    let _room = Vec::<T>::with_capacity(2);
    1 / divisor //~ panics: room_for_two::<u8>(0)
}

pub fn invalid_text() {
    let mut cursor = Cursor::new([0xff]);
    let _ = cursor.read_to_string(&mut String::new());
    assert!(cursor.position() == 1) //~ panics: invalid_text()
}

pub fn copied_to_nothing(mut bytes: &[u8]) {
    let length = bytes.len();
    let _ = io::copy(&mut bytes, &mut &mut [0u8; 0][..]);
    assert!(length == 0 || bytes.len() < length) //~ panics: copied_to_nothing(&[1])
}

pub fn closed<W: Write>(writer: io::BufWriter<W>) {
    drop(writer) //~ panics: let mut it = std::io::BufWriter::new(Boasting); let _ = std::io::Write::write(&mut it, b"a"); closed(it)
}

pub struct Boasting;

impl Write for Boasting {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Ok(9)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn key_again(map: &mut fmt::DebugMap<'_, '_>) {
    map.entry(&0, &0); //~ panics: format!("{:?}", Half(key_again))
}

pub struct Half(pub fn(&mut fmt::DebugMap<'_, '_>));

impl fmt::Debug for Half {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(f.debug_map().key(&0));
        Ok(())
    }
}

pub fn widened() -> u16 {
    unsafe { std::mem::transmute_copy(&0u8) } //~ panics: widened()
}
