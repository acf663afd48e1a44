//! An `async` closure is read as a closure that returns a future, so one impl of each trait serves both.

use super::{Fn, FnMut, FnOnce};
use crate::future::Future;

pub trait AsyncFnOnce<Args> {
    type CallOnceFuture: Future<Output = Self::Output>;
    type Output;
    fn async_call_once(self, args: Args) -> Self::CallOnceFuture;
}

pub trait AsyncFnMut<Args>: AsyncFnOnce<Args> {
    type CallRefFuture: Future<Output = Self::Output>;
    fn async_call_mut(&mut self, args: Args) -> Self::CallRefFuture;
}

pub trait AsyncFn<Args>: AsyncFnMut<Args> {
    fn async_call(&self, args: Args) -> Self::CallRefFuture;
}

impl<Args, F: FnOnce<Args, Output = R>, R: Future> AsyncFnOnce<Args> for F {
    type CallOnceFuture = R;
    type Output = R::Output;
    fn async_call_once(self, args: Args) -> R {
        F::call_once(self, args)
    }
}

impl<Args, F: FnMut<Args, Output = R>, R: Future> AsyncFnMut<Args> for F {
    type CallRefFuture = R;
    fn async_call_mut(&mut self, args: Args) -> R {
        F::call_mut(self, args)
    }
}

impl<Args, F: Fn<Args, Output = R>, R: Future> AsyncFn<Args> for F {
    fn async_call(&self, args: Args) -> R {
        F::call(self, args)
    }
}
