//! The one schedule that the interpreter follows: a new thread starts when another waits, and runs to its end.
//!
//! Say `main` spawns a worker that reads a channel, sends two messages, drops its sender and joins. The worker starts at the
//! `join`, finds both messages and ends, and `main` goes on. But if `main` waits for an answer to its first message, the
//! worker answers and waits for the second. `main` is below it on the stack and cannot go on, so the interpreter stops.

use super::{Thread, ThreadId};
use crate::cell::Cell;
use crate::common::*;
use crate::typed::other_threads;

/// A thread that has not started.
pub(super) trait Job {
    fn run(&mut self);
}

pub(super) struct Threads {
    waiting: Vec<(Thread, Box<dyn Job + Sync>)>,
    pub(super) current: Thread,
    last_id: u64,
    /// Those whose next `park` returns at once.
    pub(super) unparked: Vec<ThreadId>,
}

static THREADS: Cell<Option<Threads>> = Cell::new(None);

/// Whether the first thread is waiting. It stands apart so that thread-locals need none of the rest.
pub(super) static IS_IN_SPAWNED_THREAD: Cell<bool> = Cell::new(false);

pub(super) fn threads<'a>() -> &'a mut Threads {
    dereference::<_, &mut Option<Threads>>(THREADS.as_ptr()).get_or_insert_with(|| Threads {
        waiting: Vec::new(),
        current: Thread { id: ThreadId(1), name: Some(String::copied_from("main")) },
        last_id: 1,
        unparked: Vec::new(),
    })
}

pub(super) fn add<J: Job>(name: Option<String>, job: J) -> Thread {
    let threads = threads();
    threads.last_id += 1;
    let thread = Thread { id: ThreadId(threads.last_id), name };
    let job: Box<dyn Job + '_> = box_new(job);
    threads.waiting.put((thread.clone(), same(job)));
    thread
}

/// False if every thread has started.
pub(crate) fn run_another() -> bool {
    if threads().waiting.is_empty() {
        return false;
    }
    let (thread, mut job) = seq_remove(&mut threads().waiting.items, 0);
    let below = (crate::mem::replace(&mut threads().current, thread), IS_IN_SPAWNED_THREAD.replace(true));
    job.run();
    threads().current = below.0;
    IS_IN_SPAWNED_THREAD.set(below.1);
    true
}

/// Whether `is_done` came true before the time was up. Provers do not call it, and see what other threads do meanwhile.
pub(crate) fn wait_a_while(mut is_done: impl FnMut() -> bool) -> bool {
    if !executing() {
        super::check_waiting();
        return other_threads(());
    }
    while !is_done() {
        if !run_another() {
            return false;
        }
    }
    true
}

pub(crate) fn wait_until(is_done: impl FnMut() -> bool) {
    if !wait_a_while(is_done) && executing() {
        needs_another_schedule()
    }
}

/// It stops the interpreter.
pub(crate) fn needs_another_schedule() -> ! {
    loop {
        any::<bool>();
    }
}
