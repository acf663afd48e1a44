//! The standard library runs the package's own code, and panics when that breaks a contract.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read};

struct Refusing(bool);

impl fmt::Display for Refusing {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        if self.0 { Err(fmt::Error) } else { Ok(()) }
    }
}

pub fn refused(refuse: bool) -> String {
    Refusing(refuse).to_string() //~ refuted call
}

pub fn refused_in_format(refuse: bool) -> String {
    format!("{} {}", 1, Refusing(refuse)) //~ refuted call
}

struct Single(u8);

impl Iterator for Single {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        (self.0 > 0).then(|| std::mem::replace(&mut self.0, 0))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0 as usize - 1, None) //~ refuted overflow
    }

    fn nth(&mut self, n: usize) -> Option<u8> {
        self.0 -= n as u8; //~ refuted overflow
        self.next()
    }
}

pub fn hinted(start: u8) -> usize {
    let items: Vec<u8> = Single(start).collect(); //~ proved call
    items.len()
}

pub fn skipped(start: u8) -> Option<u8> {
    Single(start).skip(2).next()
}

struct Boastful(usize);

impl Read for Boastful {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(self.0)
    }
}

pub fn overread(count: usize) -> bool {
    Boastful(count).read_exact(&mut [0; 4]).is_ok() //~ refuted range
}

#[derive(PartialEq, Eq)]
struct Key(u8);

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u8(self.0 + 1) //~ refuted overflow
    }
}

pub fn hashed(key: u8) {
    HashMap::new().insert(Key(key), ());
}

pub fn missing(key: u8) -> u8 {
    let mut map = HashMap::new();
    map.insert(1, 2);
    map[&key] //~ refuted index
}

pub fn borrowed_twice(keep: bool) {
    let cell = RefCell::new(0);
    let _reader = keep.then(|| cell.try_borrow());
    *cell.borrow_mut() = 1; //~ refuted borrow
}

pub fn summed(a: &[u8]) -> u8 {
    a.iter().sum() //~ refuted overflow
}
