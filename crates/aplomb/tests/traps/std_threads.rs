//! What other threads do, and what happens as a thread ends.

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, mpsc};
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

pub fn after_an_endless_thread(divisor: u8) -> u8 {
    thread::spawn(|| -> std::convert::Infallible {
        loop {
            thread::park();
        }
    });
    8 / divisor //~ panics: after_an_endless_thread(0)
}

pub fn changed_in_a_scope() -> u8 {
    let mut divisor = 1;
    thread::scope(|scope| drop(scope.spawn(|| divisor = 0)));
    8 / divisor //~ panics: changed_in_a_scope()
}

pub fn changed_while_waiting() -> u8 {
    let (lock, changed) = (Mutex::new(1u8), Condvar::new());
    thread::scope(|scope| {
        let mut guard = lock.lock().unwrap();
        *guard = 1;
        scope.spawn(|| {
            *lock.lock().unwrap() = 0;
            changed.notify_all();
        });
        8 / *changed.wait(guard).unwrap() //~ panics: changed_while_waiting()
    })
}

struct Guarded(Cell<u8>);

// The channel orders the accesses.
unsafe impl Sync for Guarded {}

pub fn changed_after_the_start() {
    let (shared, (sender, receiver)) = (&Guarded(Cell::new(1)), mpsc::channel());
    thread::scope(|scope| {
        scope.spawn(move || receiver.recv().map(|()| 8 / shared.0.get())); //~ panics: changed_after_the_start()
        shared.0.set(0);
        let _ = sender.send(());
    })
}

pub fn sent_by_the_caller(send: impl FnOnce(mpsc::Sender<u8>)) -> Option<u8> {
    let (sender, receiver) = mpsc::channel();
    send(sender.clone());
    sender.send(1).ok()?;
    Some(8 / receiver.recv().ok()?) //~ panics: sent_by_the_caller(|sender| sender.send(0).unwrap())
}

struct Fragile(u8);

impl Drop for Fragile {
    fn drop(&mut self) {
        assert!(self.0 == 1); //~ panics: left_in_a_channel()
    }
}

pub fn left_in_a_channel() {
    drop(Fragile(1));
    let (sender, _receiver) = mpsc::channel();
    std::mem::forget(sender.send(Fragile(0)));
}

pub fn joins_itself() {
    let ((sender, receiver), (done, is_done)) = (mpsc::channel::<thread::JoinHandle<()>>(), mpsc::channel::<()>());
    let worker = thread::spawn(move || {
        let Ok(own) = receiver.recv() else { return };
        let _ = (done, own.join()); //~ panics: joins_itself()
    });
    let _ = (sender.send(worker), is_done.recv());
}
