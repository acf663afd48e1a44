use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub fn through_a_clone(n: u8) {
    let first = Rc::new(Cell::new(0u32));
    let second = Rc::clone(&first);
    for _ in 0..n {
        second.set(7);
    }
    assert!(Rc::ptr_eq(&first, &second)); //~ proved assert
    assert!(first.get() == if n == 0 { 0 } else { 7 }); //~ proved assert
}

pub fn two_arguments(a: &Cell<u8>, b: &Cell<u8>) {
    a.set(1);
    b.set(2);
    assert!(b.get() == 2); //~ proved assert
    assert!(a.get() == 1); //~ refuted assert
}

pub fn a_fresh_cell_is_apart(given: &Cell<u8>, callback: impl Fn()) {
    let own = Cell::new(1);
    given.set(2);
    callback();
    assert!(own.get() == 1); //~ proved assert
}

pub fn guards_in_turn(n: u8) -> u8 {
    let shared = Rc::new(RefCell::new(n));
    let other = shared.clone();
    *shared.borrow_mut() = 3; //~ proved borrow
    let (a, b) = (shared.borrow(), other.borrow()); //~ proved borrow
    *a + *b //~ proved overflow
}

pub fn guards_at_once(a: &RefCell<u8>, b: &RefCell<u8>) {
    if let Ok(_held) = a.try_borrow() {
        *b.borrow_mut() = 1; //~ refuted borrow
    }
}

pub fn raw_pointers(n: u8) {
    let mut value = n;
    let first = &raw mut value;
    let second = first;
    unsafe {
        *first = 1;
        *second += 1; //~ proved overflow
        assert!(*first == 2); //~ proved assert
    }
}
