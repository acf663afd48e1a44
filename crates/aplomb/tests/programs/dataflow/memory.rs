//@ flags: --engines dataflow

use std::cell::Cell;

pub fn through_a_borrow() -> u8 {
    let mut divisor = 0;
    let mut set = |value| divisor = value;
    set(3);
    9 / divisor //~ proved divide
}

pub fn either_target(first: bool) -> u8 {
    let (mut a, mut b) = (1, 1);
    *(if first { &mut a } else { &mut b }) = 0;
    9 / b //~ unknown divide
}

pub fn moving_target(rounds: u8) -> u8 {
    let (mut a, mut b) = (1, 1);
    let (mut near, mut far) = (&mut a, &mut b);
    for _ in 0..rounds {
        std::mem::swap(&mut near, &mut far);
    }
    *near = 0;
    9 / b //~ unknown divide
}

pub fn lent_out(change: impl Fn(&mut (u8, &mut u8))) -> u8 {
    let (mut lent, kept) = (1, 1);
    change(&mut (1, &mut lent));
    let share = 9 / kept; //~ proved divide
    share / lent //~ unknown divide
}

pub fn two_names(a: &Cell<u8>, b: &Cell<u8>) -> u8 {
    a.set(1);
    b.set(0);
    9 / a.get() //~ unknown divide
}

pub fn raw_write() -> u8 {
    let mut divisor = 1;
    let address = &raw mut divisor;
    unsafe { *address = 0 };
    9 / divisor //~ unknown divide
}

pub fn raw_write_after_a_move() -> u8 {
    let mut boxed = Box::new(1);
    let address = &raw mut *boxed;
    let moved = boxed;
    unsafe { *address = 0 };
    9 / *moved //~ unknown divide
}

pub fn same_item(data: &[u8; 99], at: u8) -> u8 {
    let at = usize::from(at % 99);
    if data[at] > 0 { 9 / data[at] } else { 0 } //~ proved divide
}

pub fn overwritten_item(data: &mut [u8; 256], at: u8, other: u8) -> u8 {
    data[usize::from(at)] = 1;
    data[usize::from(other)] = 0;
    9 / data[usize::from(at)] //~ unknown divide
}

pub fn next_item(data: &[u8]) -> u8 {
    let mut last = 1;
    for at in 0..data.len() {
        if at == 0 && data[at] == 0 {
            return 0;
        }
        last = 9 / data[at]; //~ unknown divide
    }
    last
}

pub fn bounded_items(keys: &[u8]) -> u8 {
    let mut slots = [1u8; 256];
    for &key in keys {
        slots[usize::from(key)] = key % 7 + 1;
    }
    9 / slots[77] //~ proved divide
}

pub fn items_through_an_iterator() -> u8 {
    let mut slots = [1u8; 256];
    slots.iter_mut().for_each(|slot| *slot = 0);
    9 / slots[77] //~ unknown divide
}

pub fn last_seen(data: &[u8]) -> u8 {
    let mut seen = None;
    for &byte in data {
        seen = Some(byte);
    }
    9 / seen.unwrap_or(1) //~ unknown divide
}
