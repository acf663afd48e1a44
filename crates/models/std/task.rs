use crate::common::*;
use crate::{clone, ops};
use std::convert::Infallible;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Poll<T> {
    Ready(T),
    Pending,
}

impl<T> Poll<T> {
    pub fn is_ready(&self) -> bool {
        matches!(self, Poll::Ready(_))
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Poll::Pending)
    }

    pub fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Poll<U> {
        match self {
            Poll::Ready(value) => Poll::Ready(change(value)),
            Poll::Pending => Poll::Pending,
        }
    }
}

impl<T, E> Poll<Result<T, E>> {
    pub fn map_ok<U, F: FnOnce(T) -> U>(self, change: F) -> Poll<Result<U, E>> {
        self.map(|result| result.map(change))
    }

    pub fn map_err<U, F: FnOnce(E) -> U>(self, change: F) -> Poll<Result<T, U>> {
        self.map(|result| result.map_err(change))
    }
}

crate::convert::conversions!([T] T => Poll<T>, |value| Poll::Ready(value););

impl<T, E, F: From<E>> ops::FromResidual<Result<Infallible, E>> for Poll<Result<T, F>> {
    fn from_residual(residual: Result<Infallible, E>) -> Self {
        let Err(error) = residual;
        Poll::Ready(Err(F::from(error)))
    }
}

impl<T, E, F: From<E>> ops::FromResidual<Result<Infallible, E>> for Poll<Option<Result<T, F>>> {
    fn from_residual(residual: Result<Infallible, E>) -> Self {
        let Err(error) = residual;
        Poll::Ready(Some(Err(F::from(error))))
    }
}

pub struct Context<'a> {
    waker: &'a Waker,
}

impl<'a> Context<'a> {
    pub fn from_waker(waker: &'a Waker) -> Context<'a> {
        Context { waker }
    }

    pub fn waker(&self) -> &'a Waker {
        self.waker
    }
}

/// To provers, each is the caller's code. Only `noop` has a model among the ways to make one: the others are unknown
/// checks, which make roots of what they are given and stop the interpreter.
pub struct Waker {
    _private: (),
}

const NOOP: &Waker = &Waker { _private: () };

impl Waker {
    pub fn noop() -> &'static Waker {
        NOOP
    }

    pub fn wake(self) {
        let_others_run();
        forget(self);
    }

    pub fn wake_by_ref(&self) {
        let_others_run();
    }

    pub fn will_wake(&self, _: &Waker) -> bool {
        executing() || any()
    }
}

impl clone::Clone for Waker {
    fn clone(&self) -> Waker {
        let_others_run();
        Waker { _private: () }
    }

    fn clone_from(&mut self, _: &Waker) {
        let_others_run();
    }
}

impl ops::Drop for Waker {
    fn drop(&mut self) {
        let_others_run();
    }
}

pub(crate) fn let_others_run() {
    if !executing() {
        other_task();
    }
}
