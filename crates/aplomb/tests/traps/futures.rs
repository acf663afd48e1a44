use std::cell::{Cell, RefCell};
pub use std::future::{Future, poll_fn, ready};
pub use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

pub fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop())) //~ panics: { let mut f = pin!(ready(1)); poll(f.as_mut()); poll(f.as_mut()) }
}

fn pause() -> impl Future<Output = ()> {
    let mut has_paused = false;
    poll_fn(move |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending })
}

pub async fn after_a_pause(x: u8) -> u8 {
    pause().await;
    x + 1 //~ panics: { let mut f = pin!(after_a_pause(255)); poll(f.as_mut()); poll(f.as_mut()) }
}

#[derive(Default)]
pub struct Shared(Cell<u8>);

impl Shared {
    pub fn clear(&self) {
        self.0.set(0)
    }

    pub async fn take(&self) -> u8 {
        self.0.set(1);
        pause().await;
        self.0.get() - 1 //~ panics: { let s = Shared::default(); let mut f = pin!(s.take()); poll(f.as_mut()); s.clear(); poll(f.as_mut()) }
    }
}

#[derive(Default)]
pub struct Guarded(RefCell<u8>);

impl Guarded {
    pub async fn hold(&self) {
        let _guard = self.0.borrow_mut();
        pause().await;
    }

    pub fn peek(&self) -> u8 {
        *self.0.borrow() //~ panics: { let g = Guarded::default(); let mut f = pin!(g.hold()); poll(f.as_mut()); g.peek() }
    }
}

pub struct Divisor(u8);

impl Divisor {
    pub fn new() -> Divisor {
        Divisor(1)
    }

    pub async fn renew(&mut self) {
        self.0 = 0;
        pause().await;
        self.0 = 1;
    }

    pub fn divide(&self) -> u8 {
        100 / self.0 //~ panics: { let mut d = Divisor::new(); poll(pin!(d.renew())); d.divide() }
    }
}

pub struct Repaired(u8);

struct Repair<'a>(&'a mut u8);

impl Drop for Repair<'_> {
    fn drop(&mut self) {
        *self.0 = 1;
    }
}

impl Repaired {
    pub fn new() -> Repaired {
        Repaired(1)
    }

    pub async fn renew(&mut self) {
        self.0 = 0;
        let _repair = Repair(&mut self.0);
        pause().await;
    }

    pub fn divide(&self) -> u8 {
        100 / self.0 //~ panics: { let mut r = Repaired::new(); let mut f = Box::pin(r.renew()); poll(f.as_mut()); std::mem::forget(f); r.divide() }
    }
}

struct Armed(bool);

impl Drop for Armed {
    fn drop(&mut self) {
        assert!(!self.0); //~ panics: poll(pin!(cancelled()))
    }
}

pub async fn cancelled() {
    let mut armed = Armed(true);
    pause().await;
    armed.0 = false;
}

pub fn polled_again() {
    let mut context = Context::from_waker(Waker::noop());
    let mut future = pin!(async {});
    let _ = future.as_mut().poll(&mut context);
    let _ = future.as_mut().poll(&mut context); //~ panics: polled_again()
}

pub async fn awaited_again() {
    let mut future = Box::pin(async {});
    (&mut future).await;
    future.await; //~ panics: poll(pin!(awaited_again()))
}

pub async fn callers_awaited_again(mut future: impl Future + Unpin) {
    (&mut future).await;
    (&mut future).await; //~ panics: poll(pin!(callers_awaited_again(ready(1))))
}

pub fn changed_between_polls() {
    let mut context = Context::from_waker(Waker::noop());
    let cell = Cell::new(1u8);
    let mut future = pin!(async {
        pause().await;
        cell.get() - 1 //~ panics: changed_between_polls()
    });
    if future.as_mut().poll(&mut context).is_pending() {
        cell.set(0);
        let _ = future.as_mut().poll(&mut context);
    }
}

pub fn seen_between_polls() {
    let cell = Cell::new(1u8);
    let mut future = pin!(async {
        cell.set(0);
        pause().await;
        cell.set(1);
    });
    let _ = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    assert!(cell.get() == 1); //~ panics: seen_between_polls()
}

pub fn left_half_done() -> u8 {
    let mut divisor = 1;
    let _ = pin!(async {
        divisor = 0;
        pause().await;
        divisor = 1;
    })
    .poll(&mut Context::from_waker(Waker::noop()));
    100 / divisor //~ panics: left_half_done()
}

pub fn never_polled() -> u8 {
    let mut divisor = 0;
    drop(async { divisor = 1 });
    100 / divisor //~ panics: never_polled()
}

pub fn erased(x: u8) -> Pin<Box<dyn Future<Output = u8>>> {
    Box::pin(async move { x + 1 }) //~ panics: poll(erased(255).as_mut())
}

pub fn lending() -> impl AsyncFn(u8) -> u8 {
    async |x| x + 1 //~ panics: poll(pin!(lending()(255)))
}
