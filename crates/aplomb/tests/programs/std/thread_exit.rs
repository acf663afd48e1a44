//@ flags: --engines dataflow
//! A panic in the destructor of a thread-local aborts the process, so no trap can show these.

use std::cell::Cell;

struct Guard(u8);

impl Drop for Guard {
    fn drop(&mut self) {
        assert!(self.0 == 1); //~ unknown assert
    }
}

struct Early(u8);

impl Drop for Early {
    fn drop(&mut self) {
        assert!(self.0 == 1); //~ unknown assert
    }
}

thread_local! {
    static LAZY: Guard = Guard(0);
    static EAGER: Early = const { Early(0) };
    static PLAIN: Cell<u8> = Cell::new(0);
}

pub fn dropped_as_the_thread_ends() {
    drop((Guard(1), Early(1)));
    let _ = (LAZY.try_with(|_| ()), EAGER.try_with(|_| ()));
}

pub fn perhaps_gone() -> u8 {
    EAGER.with(|early| early.0) //~ unknown call
}

pub fn never_gone() -> u8 {
    PLAIN.get()
}
