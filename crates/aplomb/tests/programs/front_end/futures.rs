use std::future::Future;
use std::pin::Pin;

async fn digit(source: impl Future<Output = u8>) -> usize {
    usize::from(source.await % 10)
}

pub async fn facts_outlast_an_await(table: &[u8; 10], first: impl Future<Output = u8>, second: impl Future) -> u8 {
    let index = digit(first).await;
    second.await;
    table[index] //~ proved index
}

pub async fn one_too_far(table: &[u8; 9], source: impl Future<Output = u8>) -> u8 {
    table[digit(source).await] //~ refuted index
}

pub async fn first_byte(read: impl AsyncFn(u8) -> Vec<u8>) -> u8 {
    read(1).await[0] //~ refuted index
}

pub fn boxed(x: u8) -> Pin<Box<dyn Future<Output = u8>>> {
    Box::pin(async move { x / 2 + 1 }) //~ proved overflow
}

struct Armed(bool);

impl Drop for Armed {
    fn drop(&mut self) {
        assert!(!self.0); //~ refuted assert
    }
}

pub async fn cancelled(wait: impl Future) {
    let mut armed = Armed(true);
    wait.await;
    armed.0 = false;
}

pub struct Slot(usize);

impl Slot {
    pub fn new() -> Slot {
        Slot(0)
    }

    pub async fn advance(&mut self, wait: impl Future) {
        wait.await;
        self.0 = (self.0 + 1) % 4; //~ proved overflow
    }

    pub fn pick(&self, table: &[u8; 4]) -> u8 {
        table[self.0] //~ proved index
    }
}

pub fn spent() -> impl Future<Output = u8> { //~ unknown panic
    let mut future = Box::pin(async { 1 });
    let _ = future.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
    future
}
