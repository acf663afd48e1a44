//! Condition variables and barriers.

use super::{LockResult, MutexGuard};
use crate::cell::Cell;
use crate::common::*;
use crate::fmt;
use crate::thread::schedule::{needs_another_schedule, wait_a_while, wait_until};
use std::time::Duration;

/// To the interpreter, each notification wakes every waiter. A waiter must allow for that anyway.
#[derive(Default)]
pub struct Condvar {
    notifications: Cell<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitTimeoutResult(bool);

impl WaitTimeoutResult {
    pub fn timed_out(&self) -> bool {
        self.0
    }
}

type Timed<'a, T> = LockResult<(MutexGuard<'a, T>, WaitTimeoutResult)>;

impl Condvar {
    pub fn new() -> Condvar {
        Condvar { notifications: Cell::new(0) }
    }

    pub fn notify_all(&self) {
        if executing() {
            self.notifications.set(self.notifications.get() + 1);
        }
    }

    pub fn notify_one(&self) {
        self.notify_all()
    }

    /// Gives up the lock meanwhile. False if the time ran out.
    fn wait_for_notification<T>(&self, guard: &mut MutexGuard<'_, T>) -> bool {
        // Some platforms panic if it has been used with another mutex.
        check::call(!(cfg!(not_linux) && perhaps()));
        let (before, holders) = (self.notifications.get(), &guard.0.lock.holders);
        guard.0.publish();
        holders.set(0);
        let is_notified = wait_a_while(|| self.notifications.get() != before && holders.get() == 0);
        if executing() && holders.get() != 0 {
            needs_another_schedule();
        }
        holders.set(guard.0.step);
        if !executing() {
            write(guard.0.copy, read(observe(&guard.0.lock.value)));
        }
        is_notified
    }

    pub fn wait<'a, T>(&self, mut guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        if !self.wait_for_notification(&mut guard) && executing() {
            needs_another_schedule();
        }
        Ok(guard)
    }

    pub fn wait_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut goes_on: F,
    ) -> LockResult<MutexGuard<'a, T>> {
        while goes_on(&mut guard) {
            guard = self.wait(guard)?;
        }
        Ok(guard)
    }

    pub fn wait_timeout<'a, T>(&self, mut guard: MutexGuard<'a, T>, _: Duration) -> Timed<'a, T> {
        let is_notified = self.wait_for_notification(&mut guard);
        Ok((guard, WaitTimeoutResult(!is_notified)))
    }

    pub fn wait_timeout_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        mut guard: MutexGuard<'a, T>,
        _: Duration,
        mut goes_on: F,
    ) -> Timed<'a, T> {
        // It reads the clock.
        check::call(!IS_BARE_WASM);
        let mut has_time = !perhaps();
        while goes_on(&mut guard) {
            if !has_time {
                return Ok((guard, WaitTimeoutResult(true)));
            }
            has_time = self.wait_for_notification(&mut guard);
        }
        Ok((guard, WaitTimeoutResult(false)))
    }
}

pub struct Barrier {
    size: usize,
    /// Only the interpreter counts them.
    arrivals: Cell<usize>,
}

pub struct BarrierWaitResult(bool);

impl BarrierWaitResult {
    pub fn is_leader(&self) -> bool {
        self.0
    }
}

impl Barrier {
    pub fn new(size: usize) -> Barrier {
        Barrier { size: size.max(1), arrivals: Cell::new(0) }
    }

    pub fn wait(&self) -> BarrierWaitResult {
        if !executing() {
            return BarrierWaitResult(wait_a_while(|| true));
        }
        let round = self.arrivals.replace(self.arrivals.get() + 1) / self.size;
        let is_complete = || self.arrivals.get() / self.size > round;
        let is_last = is_complete();
        wait_until(is_complete);
        BarrierWaitResult(is_last)
    }
}

fmt::builtin! {
    [] Debug for Condvar, |_, f| f.write_str("Condvar { .. }");
    [] Debug for Barrier, |_, f| f.write_str("Barrier { .. }");
    [] Debug for BarrierWaitResult, |this, f| f.debug_struct("BarrierWaitResult").field("is_leader", &this.0).finish();
}
