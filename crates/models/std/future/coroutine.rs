//! The future of an `async` body. The front end makes the body a closure `F`, in which `x.await` is:
//!
//! ```text
//! loop {
//!     if let Ready(value) = x.model_await() { break value }
//!     if !is_resumed() {
//!         if is_dropped() { drop the locals }
//!         return Pending
//!     }
//! }
//! ```
//!
//! **Provers** run that closure straight through, like any other. `model_await` does the waiting, with other code
//! running meanwhile, and so `is_resumed` is false. Thus one run of the closure stands for the whole life of the future:
//! it completes, or is dropped at some `await`, or is forgotten there. The body keeps its locals, and needs no invariant.
//!
//! **The interpreter** must really suspend, so it runs [`resume`], a state machine that `aplomb-mono` makes of the closure.

#![allow(dead_code, reason = "the front end writes the calls")]

use super::Future;
use crate::common::*;
use crate::ops;
use crate::pin::Pin;
use crate::task::{let_others_run, Context, Poll};

struct Coroutine<F: FnOnce() -> Poll<R>, R>(State<F, R>);

enum State<F, R> {
    Unstarted(F),
    /// Only on the interpreter.
    Suspended(*mut Frame<F>),
    /// Only for provers. The first `poll` has run the closure, and this is the result that a later one may give.
    Foreseen(Poll<R>),
    Finished,
}

/// `aplomb-mono` replaces the `()` by a tuple of the closure's locals. They may refer to each other, and so never move.
struct Frame<F>((), std::marker::PhantomData<F>);

fn start<F: FnOnce() -> Poll<R>, R>(body: F) -> Coroutine<F, R> {
    Coroutine(State::Unstarted(body))
}

fn is_resumed() -> bool {
    false
}

fn is_dropped() -> bool {
    executing() || any()
}

/// Runs up to the next suspension: from the start if there is a `body`, else from the last one, where [`is_resumed`]
/// gives the last argument. `aplomb-mono` supplies the code.
fn resume<F, R>(_frame: *mut Frame<F>, _body: Option<F>, _is_resumed: bool) -> Poll<R> {
    unreachable()
}

/// A failure in a dependency's body belongs to whichever `poll` or drop gets there, and not only to the one that foresaw
/// it. So for such an `F`, `aplomb-mono` makes this an unknown check.
fn continue_foreseen<F>() {}

/// Foreseeing runs a body before code that really comes between its parts, and the two may share cells. So where this is
/// called, `aplomb-ownership` follows no cell.
fn reorder_tasks() {}

impl<F: FnOnce() -> Poll<R>, R> Coroutine<F, R> {
    fn take(&mut self) -> State<F, R> {
        std::mem::replace(&mut self.0, State::Finished)
    }

    fn is_finished(&self) -> bool {
        matches!(self.0, State::Finished)
    }

    /// One poll on the interpreter.
    fn step(&mut self) -> Poll<R> {
        let (frame, body) = match self.take() {
            State::Unstarted(body) => (allocate(uninit()), Some(body)),
            State::Suspended(frame) => (frame, None),
            spent => {
                forget(spent);
                unreachable()
            }
        };
        let polled = resume(frame, body, true);
        if polled.is_pending() {
            write(&mut self.0, State::Suspended(frame));
        }
        polled
    }

    /// What provers take to be the result of a future that is not finished.
    fn foresee(&mut self) -> Poll<R> {
        match self.take() {
            State::Unstarted(body) => body(),
            State::Foreseen(result) => {
                continue_foreseen::<F>();
                let_others_run();
                result
            }
            spent => {
                forget(spent);
                unreachable()
            }
        }
    }
}

impl<F: FnOnce() -> Poll<R>, R> Future for Coroutine<F, R> {
    type Output = R;

    fn poll(this: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<R> {
        let this = this.pointer;
        check::panic(!this.is_finished());
        if executing() {
            return this.step();
        }
        reorder_tasks();
        let result = this.foresee();
        if result.is_ready() && any() {
            return result;
        }
        write(&mut this.0, State::Foreseen(result));
        Poll::Pending
    }

    /// It has just been moved, so nothing has polled it.
    fn model_await(this: Pin<&mut Self>) -> Poll<R> {
        if executing() {
            return this.pointer.step();
        }
        match this.pointer.take() {
            State::Unstarted(body) => body(),
            started => {
                forget(started);
                unreachable()
            }
        }
    }

    fn model_await_pinned(&mut self) -> Poll<R> {
        check::panic(!self.is_finished());
        if executing() {
            self.step()
        } else {
            self.foresee()
        }
    }
}

impl<F: FnOnce() -> Poll<R>, R> ops::Drop for Coroutine<F, R> {
    fn drop(&mut self) {
        match self.0 {
            State::Suspended(frame) if executing() => forget(resume::<F, R>(frame, None, false)),
            State::Foreseen(_) => {
                continue_foreseen::<F>();
                let_others_run();
            }
            _ => {}
        }
    }
}
