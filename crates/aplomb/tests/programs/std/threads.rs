//! The system may refuse a thread, and a handle may get to its own thread, so `spawn` and `join` stay open.

use std::sync::{Barrier, Condvar, Mutex, mpsc};
use std::thread;

pub fn on_a_thread(level: u8) -> Option<u8> {
    let worker = thread::Builder::new().spawn(move || level + 1).ok()?; //~ refuted overflow
    let result = worker.join(); //~ unknown call
    Some(result.unwrap()) //~ proved unwrap
}

pub fn refused() {
    thread::spawn(|| ()); //~ unknown call
}

pub fn named(name: String) -> bool {
    thread::Builder::new().name(name).spawn(|| ()).is_ok() //~ refuted call
}

pub fn plainly_named() -> bool {
    thread::Builder::new().name("worker".to_owned()).spawn(|| ()).is_ok() //~ proved call
}

pub fn through_a_channel(divisor: u8) -> Option<u8> {
    let (sender, receiver) = mpsc::channel();
    sender.send(divisor).ok()?;
    Some(8 / receiver.recv().ok()?) //~ refuted divide
}

pub fn roomy(bound: usize) -> mpsc::Receiver<u8> {
    mpsc::sync_channel(bound).1 //~ refuted call
}

pub fn small() -> mpsc::Receiver<u8> {
    mpsc::sync_channel(16).1 //~ proved call
}

pub struct Positive(u8);

impl Positive {
    pub fn one() -> Positive {
        Positive(1)
    }

    pub fn relayed(self) -> Option<u8> {
        let (sender, receiver) = mpsc::channel();
        sender.send(self).ok()?;
        Some(8 / receiver.recv().ok()?.0) //~ proved divide
    }
}

pub fn meet(barrier: &Barrier, lock: &Mutex<u8>, changed: &Condvar) {
    barrier.wait();
    drop(lock.lock().unwrap()); //~ proved unwrap
    changed.notify_all();
}
