//! Other threads may change shared data between any two accesses, so provers `observe` it anew at each one.
//!
//! A run ends at its first panic, so no lock is ever poisoned.

pub mod atomic;
pub mod mpsc;
mod waiting;

/// rustc prints the errors of channels by this path.
pub mod mpmc {
    pub use super::mpsc::{RecvError, RecvTimeoutError, SendError, TryRecvError, TrySendError};
}

use crate::cell::{Cell, UnsafeCell};
use crate::common::*;
use crate::fmt;
use crate::thread::schedule::needs_another_schedule;
pub use waiting::{Barrier, BarrierWaitResult, Condvar, WaitTimeoutResult};

crate::rc::counted!(Arc, true);
crate::cell::once!(OnceLock, true);

pub struct PoisonError<T>(T);

impl<T> PoisonError<T> {
    pub fn new(data: T) -> Self {
        PoisonError(data)
    }

    pub fn into_inner(self) -> T {
        self.0
    }

    pub fn get_ref(&self) -> &T {
        &self.0
    }

    pub fn get_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

fmt::builtin! {
    [T] Debug for PoisonError<T>, |_, f| f.write_str("PoisonError { .. }");
    [T] Display for PoisonError<T>, |_, f| f.pad("poisoned lock: another task failed inside");
    [T] Debug for TryLockError<T>, |this, f| match this {
        TryLockError::Poisoned(_) => f.write_str("\"Poisoned(..)\""),
        TryLockError::WouldBlock => f.write_str("\"WouldBlock\""),
    };
    [T] Display for TryLockError<T>, |this, f| match this {
        TryLockError::Poisoned(error) => fmt::Display::fmt(error, f),
        TryLockError::WouldBlock => f.pad("try_lock failed because the operation would block"),
    };
}

pub type LockResult<T> = Result<T, PoisonError<T>>;

pub enum TryLockError<T> {
    Poisoned(PoisonError<T>),
    WouldBlock,
}

impl<T> crate::error::Error for std::sync::PoisonError<T> {}

impl<T> crate::error::Error for std::sync::TryLockError<T> {
    fn cause(&self) -> Option<&dyn std::error::Error> {
        match self {
            Self::Poisoned(error) => Some(error),
            Self::WouldBlock => None,
        }
    }
}

pub type TryLockResult<T> = Result<T, TryLockError<T>>;

crate::convert::conversions! {
    [T] PoisonError<T> => TryLockError<T>, |error| TryLockError::Poisoned(error);
    [T] T => Mutex<T>, |value| Mutex::new(value);
    [T] T => RwLock<T>, |value| RwLock::new(value);
}

/// What a mutex and a reader-writer lock are made of.
#[derive(Default)]
struct Lock<T: ?Sized> {
    /// The number of readers, or -1 while it is held for writing. Only the interpreter keeps it.
    holders: Cell<isize>,
    value: UnsafeCell<T>,
}

/// While a lock is held no other thread writes, so provers work on a copy of its content and put that back at the end.
struct Hold<'a, T: ?Sized> {
    lock: &'a Lock<T>,
    step: isize,
    copy: &'a mut T,
}

impl<T> Lock<T> {
    fn is_free_for(&self, step: isize) -> bool {
        self.holders.get() == 0 || (step > 0 && self.holders.get() > 0)
    }

    fn acquire(&self, step: isize) -> Hold<'_, T> {
        if !executing() {
            check::call(!IS_BARE_WASM || any());
            return Hold { lock: self, step, copy: observe(&self.value) };
        }
        if !self.is_free_for(step) {
            needs_another_schedule();
        }
        self.holders.set(self.holders.get() + step);
        Hold { lock: self, step, copy: uninit() }
    }
}

impl<T: ?Sized> Hold<'_, T> {
    fn content(&self) -> &T {
        if executing() {
            dereference(self.lock.value.get())
        } else {
            self.copy
        }
    }

    fn content_mut(&mut self) -> &mut T {
        if executing() {
            dereference(self.lock.value.get())
        } else {
            self.copy
        }
    }

    fn publish(&self) {
        if !executing() && self.step < 0 {
            overwrite(dereference(self.lock.value.get()), self.copy);
        }
    }
}

impl<T: ?Sized> Drop for Hold<'_, T> {
    fn drop(&mut self) {
        self.publish();
        if executing() {
            self.lock.holders.set(self.lock.holders.get() - self.step);
        }
    }
}

macro_rules! locks {
    ($($name:ident { $($acquire:ident $try:ident $guard:ident $step:literal;)* })*) => {$(
        #[derive(Default)]
        pub struct $name<T>(Lock<T>);

        impl<T> $name<T> {
            pub fn new(value: T) -> Self {
                $name(Lock { holders: Cell::new(0), value: UnsafeCell::new(value) })
            }

            /// A guard that was leaked has not put its copy back.
            pub fn into_inner(self) -> Result<T, PoisonError<T>> {
                Ok(if executing() { self.0.value.into_inner() } else { any() })
            }

            pub fn is_poisoned(&self) -> bool {
                false
            }

            pub fn clear_poison(&self) {}

            pub fn get_mut(&mut self) -> Result<&mut T, PoisonError<&mut T>> {
                if !executing() {
                    write(self.0.value.get_mut(), any());
                }
                Ok(self.0.value.get_mut())
            }

            $(
                pub fn $acquire(&self) -> Result<$guard<'_, T>, PoisonError<$guard<'_, T>>> {
                    Ok($guard(self.0.acquire($step)))
                }

                pub fn $try(&self) -> Result<$guard<'_, T>, TryLockError<$guard<'_, T>>> {
                    let is_free = if executing() { self.0.is_free_for($step) } else { any() };
                    if !is_free {
                        return Err(TryLockError::WouldBlock);
                    }
                    self.$acquire().map_err(TryLockError::Poisoned)
                }
            )*
        }

        $(
            pub struct $guard<'a, T: ?Sized>(Hold<'a, T>);

            impl<T: ?Sized> std::ops::Deref for $guard<'_, T> {
                type Target = T;

                fn deref(&self) -> &T {
                    self.0.content()
                }
            }

            fmt::forward!([T: ?Sized] $guard<'_, T> => T, |this| this, Debug Display);
        )*
    )*};
}
locks! {
    Mutex { lock try_lock MutexGuard -1; }
    RwLock { read try_read RwLockReadGuard 1; write try_write RwLockWriteGuard -1; }
}

impl<T: ?Sized> std::ops::DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.content_mut()
    }
}

impl<T: ?Sized> std::ops::DerefMut for RwLockWriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.content_mut()
    }
}

impl<T: fmt::Debug> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok(data) = self.try_lock() else { return f.write_str("Mutex { data: \"<locked>\", poisoned: false, .. }") };
        f.debug_struct("Mutex").field("data", &data).field("poisoned", &false).finish_non_exhaustive()
    }
}

impl<T: fmt::Debug> fmt::Debug for RwLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok(data) = self.try_read() else { return f.write_str("RwLock { data: <locked>, poisoned: false, .. }") };
        f.debug_struct("RwLock").field("data", &data).field("poisoned", &false).finish_non_exhaustive()
    }
}

/// Another thread may have been first, so provers see the closure run or not.
pub struct Once(Cell<bool>);

pub const ONCE_INIT: Once = Once(Cell::new(false));

impl Once {
    pub fn new() -> Once {
        Once(Cell::new(false))
    }

    pub fn is_completed(&self) -> bool {
        if executing() {
            self.0.get()
        } else {
            any()
        }
    }

    pub fn call_once<F: FnOnce()>(&self, f: F) {
        if !self.is_completed() {
            // Where nothing can wait, a call from within `f` panics.
            check::call(!(IS_BARE_WASM && perhaps()));
            f();
            self.0.set(true);
        }
    }
}

pub struct LazyLock<T, F = fn() -> T> {
    value: OnceLock<T>,
    init: Cell<Option<F>>,
}

impl<T, F: FnOnce() -> T> LazyLock<T, F> {
    pub fn new(init: F) -> Self {
        LazyLock { value: OnceLock::new(), init: Cell::new(Some(init)) }
    }

    pub fn force(this: &Self) -> &T {
        this.value.get_or_init(|| loop {
            // It is gone only if it is running, and then the real lock waits for ever.
            if let Some(init) = this.init.replace(None) {
                break init();
            }
            check::call(!IS_BARE_WASM);
        })
    }
}

impl<T, F: FnOnce() -> T> std::ops::Deref for LazyLock<T, F> {
    type Target = T;
    fn deref(&self) -> &T {
        LazyLock::force(self)
    }
}
