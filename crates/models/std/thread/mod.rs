//! Threads. To provers, what a thread runs is a root that may start at any time. The interpreter follows one schedule,
//! which [`schedule`] describes.

#[cfg(not(other_thread_locals))]
mod local;
pub(crate) mod schedule;
mod spawn;

use crate::common::*;
#[cfg(not(other_thread_locals))]
pub use local::{local_impl, AccessError, LocalKey};
pub use spawn::{scope, spawn, Builder, JoinHandle, Result, Scope, ScopedJoinHandle};
use std::fmt;
use std::time::Duration;

/// Some platforms cannot wait.
pub(crate) fn check_waiting() {
    if cfg!(not_unix) {
        check::call(!perhaps());
    }
}

pub fn sleep(_: Duration) {
    check_waiting();
    yield_now()
}

pub fn yield_now() {
    if executing() {
        schedule::run_another();
    }
}

/// A run ends at its first panic, but the caller may be unwinding from one of its own.
pub fn panicking() -> bool {
    perhaps()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadId(u64);

#[derive(Clone)]
pub struct Thread {
    id: ThreadId,
    name: Option<String>,
}

impl Thread {
    pub fn id(&self) -> ThreadId {
        self.id
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn unpark(&self) {
        if executing() && !schedule::threads().unparked.contains(&self.id) {
            schedule::threads().unparked.put(self.id);
        }
    }
}

impl fmt::Debug for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Thread").field("id", &self.id).field("name", &self.name()).finish_non_exhaustive()
    }
}

pub fn current() -> Thread {
    // The handle is gone if the call comes from one of the last destructors of a thread.
    check::call(!perhaps());
    if executing() {
        schedule::threads().current.clone()
    } else {
        any()
    }
}

fn take_token(id: ThreadId) -> bool {
    let unparked = &mut schedule::threads().unparked;
    unparked.iter().position(|&it| it == id).map(|position| seq_remove(&mut unparked.items, position)).is_some()
}

pub fn park() {
    let id = current().id;
    schedule::wait_until(|| take_token(id))
}

pub fn park_timeout(_: Duration) {
    let id = current().id;
    schedule::wait_a_while(|| take_token(id));
}
