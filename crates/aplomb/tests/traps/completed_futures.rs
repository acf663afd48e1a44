//! A future that has completed reaches an `await` that seems to own it, or reaches the caller.

use std::future::{Future, Ready, ready};
use std::pin::pin;
use std::task::{Context, Waker};

pub async fn twice<F>(future: &mut F)
where
    for<'a> &'a mut F: Future,
{
    (&mut *future).await;
    future.await; //~ panics: std::future::Future::poll(std::pin::pin!(twice(&mut std::future::ready(1))), &mut context())
}

pub fn context() -> Context<'static> {
    Context::from_waker(Waker::noop())
}

pub trait Source {
    type Pending: Future;
    fn start(&self) -> Self::Pending;
}

impl Source for u8 {
    type Pending = Ready<u8>;

    fn start(&self) -> Ready<u8> {
        let mut future = ready(*self);
        let _ = pin!(&mut future).poll(&mut context());
        future
    }
}

pub async fn finish(source: impl Source) {
    source.start().await; //~ panics: std::future::Future::poll(std::pin::pin!(finish(1u8)), &mut context())
}

pub async fn after_lending<F: Future + Unpin>(mut future: F, borrower: impl FnOnce(&mut F)) {
    borrower(&mut future);
    future.await; //~ panics: std::future::Future::poll(std::pin::pin!(after_lending(std::future::ready(1), complete)), &mut context())
}

pub fn complete(future: &mut Ready<u8>) {
    let _ = pin!(future).poll(&mut context());
}
