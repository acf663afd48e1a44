//! What other threads do, and what happens as a thread ends.

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::thread;

thread_local! {
    static DIVISOR: Cell<u8> = const { Cell::new(0) };
    static NAMES: RefCell<Vec<u8>> = RefCell::new(Vec::new());
}

pub fn each_thread_has_its_own() {
    DIVISOR.set(1);
    let _ = thread::spawn(|| 8 / DIVISOR.get()).join(); //~ panics: each_thread_has_its_own()
}

pub fn borrowed_twice() {
    NAMES.with_borrow(|_| {
        NAMES.with_borrow_mut(|names| names.clear()) //~ panics: borrowed_twice()
    })
}

pub fn through_an_atomic_pointer() -> u8 {
    let mut divisor = 1u8;
    let pointer = AtomicPtr::new(&mut divisor);
    unsafe { *pointer.load(SeqCst) = 0 };
    8 / divisor //~ panics: through_an_atomic_pointer()
}

pub fn forgotten_top() {
    let mut heap = BinaryHeap::from(vec![1u8, 2]);
    if let Some(mut top) = heap.peek_mut() {
        *top = 0;
        std::mem::forget(top);
    }
    assert!(heap.len() == 2); //~ panics: forgotten_top()
}

thread_local!(static CIRCULAR: LazyCell<u8> = const { LazyCell::new(circular) });

pub fn circular() -> u8 {
    CIRCULAR.with(|lazy| **lazy) //~ panics: circular()
}

#[cfg(target_arch = "x86_64")]
pub fn feature() {
    assert!(!std::is_x86_feature_detected!("sse3")); //~ panics: feature()
}
