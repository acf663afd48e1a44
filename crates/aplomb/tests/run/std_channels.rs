//! Threads whose output is the same under every schedule.

#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::all;
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Condvar, Mutex, mpsc};
use std::thread;
use std::time::Duration;

struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("drop {} ", self.0);
    }
}

fn one_thread() -> Result<(), Box<dyn Error>> {
    let (sender, receiver) = mpsc::channel();
    show!(receiver.try_recv(), sender.send(1), sender.clone().send(2), receiver.recv()?, all(receiver.try_iter()));
    show!(receiver.recv_timeout(Duration::ZERO), sender.send(3)?, drop(sender), receiver.recv(), receiver.recv());
    show!(receiver.try_recv(), receiver.recv_timeout(Duration::ZERO).unwrap_err().to_string());

    let (sender, receiver) = mpsc::sync_channel(1);
    show!(sender.try_send(Loud(1)), sender.try_send(Loud(2)).is_err(), drop(receiver), sender.send(Loud(3)));
    show!(mpsc::sync_channel(0).0.try_send(4).unwrap_err().to_string());
    Ok(mpsc::channel().0.clone().send(5).and(Err(mpsc::SendError(6)))?)
}

fn workers() {
    let (sender, receiver) = mpsc::channel();
    let consumer = thread::spawn(move || receiver.into_iter().sum::<u32>());
    (1..5).for_each(|number| sender.send(number).unwrap());
    drop(sender);
    show!(consumer.join().ok());

    let (sender, receiver) = mpsc::channel();
    for number in 0..3 {
        let sender = sender.clone();
        thread::spawn(move || sender.send(number * 2));
    }
    drop(sender);
    show!(receiver.iter().sum::<u32>());

    let (sender, receiver) = mpsc::sync_channel(0);
    thread::spawn(move || sender.send(7));
    show!(receiver.recv());

    let named = thread::Builder::new().name("named".to_owned()).stack_size(1 << 20).spawn(thread::current).unwrap();
    let id = named.thread().id();
    let inside = named.join().unwrap();
    show!(inside.name(), inside.id() == id, thread::current().id() == id);
}

fn scoped() {
    let (mut halves, total) = ([1, 2, 3, 4], Mutex::new(0));
    let last = thread::scope(|scope| {
        for half in halves.chunks_mut(2) {
            scope.spawn(|| {
                half.reverse();
                *total.lock().unwrap() += half[0];
            });
        }
        scope.spawn(|| 9).join().unwrap()
    });
    show!(halves, total.is_poisoned(), total.into_inner(), last);

    let barrier = Barrier::new(3);
    let leaders = thread::scope(|scope| {
        let waiters = [(); 3].map(|()| scope.spawn(|| barrier.wait().is_leader()));
        waiters.map(|waiter| waiter.join().unwrap() as u8)
    });
    show!(leaders.iter().sum::<u8>(), Barrier::new(0).wait());
}

fn waiting() {
    let pair = Arc::new((Mutex::new(0), Condvar::new()));
    let theirs = Arc::clone(&pair);
    thread::spawn(move || {
        *theirs.0.lock().unwrap() = 5;
        theirs.1.notify_one();
    });
    let guard = pair.1.wait_while(pair.0.lock().unwrap(), |value| *value == 0).unwrap();
    show!(pair.1.wait_timeout_while(guard, Duration::from_millis(1), |value| *value == 5).unwrap());

    static IS_READY: AtomicBool = AtomicBool::new(false);
    let main = thread::current();
    let waker = thread::spawn(move || {
        IS_READY.store(true, SeqCst);
        main.unpark();
    });
    while !IS_READY.load(SeqCst) {
        thread::park();
    }
    while !waker.is_finished() {
        thread::yield_now();
    }
    show!(thread::park_timeout(Duration::ZERO), waker.join().is_ok());
}

pub fn main() {
    show!(one_thread());
    workers();
    scoped();
    waiting();
}

//@ impure: a shared cell
