mod coroutine;

use crate::common::*;
use crate::pin::Pin;
use crate::task::{let_others_run, Context, Poll, Waker};

pub trait Future {
    type Output;

    fn poll(this: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output>;

    /// What `.await` calls. On the interpreter it polls once. For provers it waits, and gives `Pending` only if the task
    /// is never resumed. [`coroutine`] explains both.
    fn model_await(this: Pin<&mut Self>) -> Poll<Self::Output> {
        Self::model_await_pinned(this.pointer)
    }

    /// The same for a future that was pinned earlier, and so may have been polled.
    fn model_await_pinned(&mut self) -> Poll<Self::Output> {
        loop {
            let polled = Self::poll(Pin::new(self), &mut Context::from_waker(Waker::noop()));
            if executing() || polled.is_ready() {
                return polled;
            }
            let_others_run();
            if any() {
                return Poll::Pending;
            }
        }
    }

    /// `poll`, with a receiver on which a trait object can dispatch.
    fn model_poll(&mut self, context: &mut Context<'_>) -> Poll<Self::Output> {
        Self::poll(Pin::new(self), context)
    }
}

#[allow(dead_code, reason = "`aplomb-mono` calls it in place of a trait object's `poll`")]
fn poll_object<F: Future + ?Sized>(this: Pin<&mut F>, context: &mut Context<'_>) -> Poll<F::Output> {
    F::model_poll(this.pointer, context)
}

pub trait IntoFuture {
    type Output;
    type IntoFuture: Future<Output = Self::Output>;
    fn into_future(self) -> Self::IntoFuture;
}

impl<F: Future> IntoFuture for F {
    type Output = F::Output;
    type IntoFuture = F;
    fn into_future(self) -> F {
        self
    }
}

impl<F: Future + ?Sized> Future for &mut F {
    type Output = F::Output;
    fn poll(this: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        F::poll(Pin::new(&mut **this.pointer), context)
    }
}

impl<F: Future + ?Sized> Future for Pin<&mut F> {
    type Output = F::Output;
    fn poll(this: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        F::poll(Pin::new(&mut *this.pointer.pointer), context)
    }
}

impl<F: Future + ?Sized> Future for Box<F> {
    type Output = F::Output;
    fn poll(this: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        F::poll(Pin::new(&mut **this.pointer), context)
    }

    fn model_await_pinned(&mut self) -> Poll<F::Output> {
        F::model_await_pinned(&mut **self)
    }
}

impl<F: Future + ?Sized> Future for Pin<Box<F>> {
    type Output = F::Output;
    fn poll(this: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        F::poll(Pin::new(&mut *this.pointer.pointer), context)
    }

    fn model_await_pinned(&mut self) -> Poll<F::Output> {
        F::model_await_pinned(&mut *self.pointer)
    }
}

pub struct Ready<T>(Option<T>);

pub fn ready<T>(value: T) -> Ready<T> {
    Ready(Some(value))
}

impl<T> Ready<T> {
    pub fn into_inner(mut self) -> T {
        self.take()
    }

    fn take(&mut self) -> T {
        check::panic(self.0.is_some());
        match self.0.take() {
            Some(value) => value,
            None => unreachable(),
        }
    }
}

impl<T> Future for Ready<T> {
    type Output = T;
    fn poll(this: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T> {
        Poll::Ready(this.pointer.take())
    }

    fn model_await_pinned(&mut self) -> Poll<T> {
        Poll::Ready(self.take())
    }
}

pub struct Pending<T>(std::marker::PhantomData<T>);

pub fn pending<T>() -> Pending<T> {
    Pending(std::marker::PhantomData)
}

impl<T> Future for Pending<T> {
    type Output = T;
    fn poll(_: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T> {
        Poll::Pending
    }
}

pub struct PollFn<F>(F);

pub fn poll_fn<T, F: FnMut(&mut Context<'_>) -> Poll<T>>(poll: F) -> PollFn<F> {
    PollFn(poll)
}

impl<T, F: FnMut(&mut Context<'_>) -> Poll<T>> Future for PollFn<F> {
    type Output = T;
    fn poll(this: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        (this.pointer.0)(context)
    }
}
