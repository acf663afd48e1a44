//! Each function has few inputs, and passes on the interpreter.
use std::collections::HashSet;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub fn second_call() {
    static CALLS: AtomicU8 = AtomicU8::new(0);
    assert!(CALLS.fetch_add(1, Relaxed) == 0); //~ panics: { second_call(); second_call() }
}

pub fn hash_order() {
    let set = HashSet::from([1u8, 2, 3, 4]);
    let other = HashSet::from([1u8, 2, 3, 4]);
    assert!(set.iter().eq(other.iter())); //~ panics: (0..100).for_each(|_| hash_order())
}

pub fn capacity() {
    let mut bytes = Vec::new();
    bytes.push(1u8);
    assert!(bytes.capacity() < 8); //~ panics: capacity()
}

pub fn last_value(level: i16) -> i16 {
    level + 1 //~ panics: last_value(i16::MAX)
}

fn shared(level: u32) -> u32 {
    1000 / (level ^ 300) //~ panics: wide(300)
}

pub fn narrow(level: u8) -> u32 {
    shared(level.into())
}

pub fn wide(level: u32) -> u32 {
    shared(level)
}

pub fn one_cell(a: &std::cell::Cell<bool>, b: &std::cell::Cell<bool>) {
    a.set(true);
    b.set(false);
    assert!(a.get()); //~ panics: { let cell = std::cell::Cell::new(true); one_cell(&cell, &cell) }
}

struct Flag<'a>(&'a std::cell::Cell<bool>);

impl Drop for Flag<'_> {
    fn drop(&mut self) {
        self.0.set(true)
    }
}

pub fn dropped_at_the_end() {
    let (is_dropped, mut was_seen) = (std::cell::Cell::new(false), false);
    std::collections::VecDeque::from([Flag(&is_dropped), Flag(&is_dropped)]).retain(|_| {
        was_seen = is_dropped.get();
        false
    });
    assert!(was_seen); //~ panics: dropped_at_the_end()
}
