//@ flags: --engines horn
//! Each safe function has a faulty twin, whose failure the prophecies must not hide.
use std::mem::{self, ManuallyDrop};

fn smaller<'a>(a: &'a mut u8, b: &'a mut u8) -> &'a mut u8 {
    if *a <= *b { a } else { b }
}

pub fn returned(mut a: u8, mut b: u8) {
    *smaller(&mut a, &mut b) = 0;
    assert!(a == 0 || b == 0); //~ proved assert
    assert!(a == 0); //~ unknown assert
}

pub fn fails_while_borrowed(mut a: u8, mut b: u8) -> u8 {
    let chosen = smaller(&mut a, &mut b);
    *chosen -= 1; //~ unknown overflow
    *chosen += 1; //~ proved overflow
    a
}

pub fn swapped_references(flip: bool) {
    let (mut a, mut b) = (1, 2);
    let (mut first, mut second) = (&mut a, &mut b);
    if flip {
        mem::swap(&mut first, &mut second);
    }
    *first = 7;
    *second = 9;
    assert!(a + b == 16); //~ proved assert
    assert!(a == 7); //~ unknown assert
}

pub fn replaced_reference() {
    let (mut a, mut b) = (1, 2);
    let mut slot = &mut a;
    let old = mem::replace(&mut slot, &mut b);
    *old = 5;
    assert!(a == 5 && b == 2); //~ proved assert
    assert!(a == 1); //~ unknown assert
}

pub fn retargeted(again: bool) {
    let (mut a, mut b) = (0, 0);
    let mut target = &mut a;
    *target = 1;
    if again {
        target = &mut b;
    }
    *target += 1;
    assert!(a + b == 2); //~ proved assert
    assert!(b == 0); //~ unknown assert
}

fn set(target: &mut u8) {
    *target = 3;
}

pub fn moved_on_one_path(write: bool) {
    let mut a = 0;
    let holder = (&mut a, 0);
    if write {
        let moved = holder;
        set(moved.0);
    }
    assert!(a == 3 * write as u8); //~ proved assert
    assert!(a == 0); //~ unknown assert
}

pub fn in_an_enum(present: bool) {
    let mut a = 0;
    let mut slot = if present { Some(Box::new(&mut a)) } else { None };
    if let Some(target) = slot.take() {
        **target = 4;
    }
    drop(slot);
    assert!(present == (a == 4)); //~ proved assert
    assert!(a == 0); //~ unknown assert
}

struct Reset<'a>(&'a mut u8);

impl Drop for Reset<'_> {
    fn drop(&mut self) {
        *self.0 = 0;
    }
}

pub fn guarded(forget: bool) {
    let mut a = 1;
    {
        let guard = Reset(&mut a);
        *guard.0 = 2;
        if forget {
            mem::forget(guard);
        }
    }
    assert!(a == if forget { 2 } else { 0 }); //~ proved assert
    assert!(a == 2); //~ unknown assert
}

pub fn captured(times: u8) {
    let mut count = 0u32;
    let mut tick = || count += 1; //~ proved overflow
    for _ in 0..times {
        tick();
    }
    assert!(count == times as u32); //~ proved assert
    assert!(count == 0); //~ unknown assert
}

pub fn undropped() {
    let mut a = 0;
    *ManuallyDrop::into_inner(ManuallyDrop::new(&mut a)) = 1;
    assert!(a == 0); //~ unknown assert
}

pub fn in_a_vector() {
    let mut a = 0;
    for target in vec![&mut a] {
        *target = 1;
    }
    assert!(a == 0); //~ unknown assert
}

pub fn in_a_cell() {
    let mut a = 0;
    let cell = std::cell::Cell::new(Some(&mut a));
    if let Some(target) = cell.take() {
        *target = 1;
    }
    assert!(a == 0); //~ unknown assert
}

pub fn given_to_the_caller(callback: impl FnOnce(&mut u8)) {
    let (mut a, b) = (0, 0);
    callback(&mut a);
    assert!(b == 0); //~ proved assert
    assert!(a == 0); //~ unknown assert
}

pub fn through_a_trait_object() {
    let mut a = 0;
    let callback: &mut dyn FnMut() = &mut || a = 1;
    callback();
    assert!(a == 0); //~ unknown assert
}

pub fn shared_cells(a: &std::cell::Cell<u8>, b: &std::cell::Cell<u8>) {
    a.set(1);
    b.set(2);
    assert!(a.get() == 1); //~ unknown assert
}
