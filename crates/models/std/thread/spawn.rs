//! Starting a thread, and waiting for its end. A run ends at its first panic, so `join` never gives an error.

use super::schedule::{self, Job};
use super::{Thread, ThreadId};
use crate::cell::Cell;
use crate::common::*;
use crate::rc::Rc;
use crate::typed::other_threads;
use crate::{fmt, io};

pub type Result<T> = std::result::Result<T, Box<dyn std::any::Any + Send>>;

/// For the interpreter: what a thread runs, where its result goes, and the count of its scope's threads.
struct Task<F, T> {
    code: Option<F>,
    result: Option<Rc<Cell<Option<T>>>>,
    running: Option<Rc<Cell<usize>>>,
}

impl<F: FnOnce() -> T, T> Job for Task<F, T> {
    fn run(&mut self) {
        if !executing() {
            return;
        }
        if let (Some(code), Some(result)) = (self.code.take(), self.result.take()) {
            result.set(Some(code()));
        }
        if let Some(running) = &self.running {
            running.set(running.get() - 1);
        }
    }
}

pub struct Builder {
    name: Option<String>,
    stack_size: usize,
}

impl Builder {
    pub fn new() -> Builder {
        Builder { name: None, stack_size: 0 }
    }

    pub fn name(self, name: String) -> Builder {
        Builder { name: Some(name), ..self }
    }

    pub fn stack_size(self, stack_size: usize) -> Builder {
        Builder { stack_size, ..self }
    }

    pub fn spawn<F: FnOnce() -> T, T>(self, code: F) -> io::Result<JoinHandle<T>> {
        self.start(None, code)
    }

    pub fn spawn_scoped<F: FnOnce() -> T, T>(self, scope: &Scope, code: F) -> io::Result<ScopedJoinHandle<T>> {
        // Each thread takes memory, which runs out before their count overflows.
        self.start(Some(scope), code).map(ScopedJoinHandle)
    }

    fn start<F: FnOnce() -> T, T>(self, scope: Option<&Scope>, code: F) -> io::Result<JoinHandle<T>> {
        if let Some(name) = &self.name {
            check::call(crate::ffi::lacks(name.as_bytes(), 0));
        }
        // Rounding it up to whole pages may give a size that std does not expect the system to refuse.
        check::call(self.stack_size <= isize::MAX as usize || any());
        super::check_waiting();
        let result = Rc::new(Cell::new(None));
        if !executing() {
            return start_elsewhere(code).map(|id| JoinHandle { thread: Thread { id, name: self.name }, result });
        }
        let running = scope.map(|scope| scope.running.clone());
        if let Some(running) = &running {
            running.set(running.get() + 1);
        }
        let thread = schedule::add(self.name, Task { code: Some(code), result: Some(result.clone()), running });
        Ok(JoinHandle { thread, result })
    }
}

/// What provers see. The system may refuse.
fn start_elsewhere<F: FnOnce() -> T, T>(code: F) -> io::Result<ThreadId> {
    if any() {
        return Err(io::Error::last_os_error());
    }
    // A failure in code that is not the package's belongs to this call. Nothing that follows rests on such a run.
    if any() {
        code();
        unreachable();
    }
    Ok(other_threads(code))
}

fn expect_started<T>(handle: io::Result<T>) -> T {
    check::call(handle.is_ok());
    Of(handle.ok()).unwrap_unchecked()
}

pub fn spawn<F: FnOnce() -> T, T>(code: F) -> JoinHandle<T> {
    expect_started(Builder::new().spawn(code))
}

pub struct JoinHandle<T> {
    thread: Thread,
    result: Rc<Cell<Option<T>>>,
}

impl<T> JoinHandle<T> {
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    pub fn is_finished(&self) -> bool {
        schedule::wait_a_while(|| Rc::strong_count(&self.result) == 1)
    }

    pub fn join(self) -> Result<T> {
        // The handle may have got to its own thread, or to one that this thread is joining.
        check::call(!perhaps());
        schedule::wait_until(|| Rc::strong_count(&self.result) == 1);
        let result: Option<T> = if executing() { self.result.replace(None) } else { other_threads(None::<T>) };
        Ok(Of(result).unwrap_unchecked())
    }
}

pub struct Scope {
    running: Rc<Cell<usize>>,
}

impl Scope {
    pub fn spawn<F: FnOnce() -> T, T>(&self, code: F) -> ScopedJoinHandle<T> {
        expect_started(Builder::new().spawn_scoped(self, code))
    }
}

pub fn scope<F: FnOnce(&Scope) -> T, T>(code: F) -> T {
    let scope = Scope { running: Rc::new(Cell::new(0)) };
    let result = code(&scope);
    schedule::wait_until(|| scope.running.get() == 0);
    result
}

pub struct ScopedJoinHandle<T>(JoinHandle<T>);

impl<T> ScopedJoinHandle<T> {
    pub fn thread(&self) -> &Thread {
        self.0.thread()
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    pub fn join(self) -> Result<T> {
        self.0.join()
    }
}

fmt::builtin! {
    [] Debug for Builder, |_, f| f.write_str("Builder { .. }");
    [] Debug for Scope, |_, f| f.write_str("Scope { .. }");
    [T] Debug for JoinHandle<T>, |_, f| f.write_str("JoinHandle { .. }");
    [T] Debug for ScopedJoinHandle<T>, |_, f| f.write_str("ScopedJoinHandle { .. }");
}
