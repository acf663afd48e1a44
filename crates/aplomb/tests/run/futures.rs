//@ impure: `async` code
use std::cell::{Cell, RefCell};
use std::future::{Future, IntoFuture, pending, poll_fn, ready};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

struct Pause(u8);

impl Future for Pause {
    type Output = ();
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if self.0 == 0 {
            return Poll::Ready(());
        }
        self.0 -= 1;
        context.waker().wake_by_ref();
        Poll::Pending
    }
}

struct Order(u8);

impl IntoFuture for Order {
    type Output = u8;
    type IntoFuture = Pin<Box<dyn Future<Output = u8>>>;
    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.0 * 2 })
    }
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

fn finish<F: Future>(future: F) -> (F::Output, u32) {
    let (mut future, mut polls) = (pin!(future), 0);
    loop {
        polls += 1;
        if let Poll::Ready(output) = poll(future.as_mut()) {
            return (output, polls);
        }
    }
}

async fn borrows_its_locals(count: usize) -> [usize; 3] {
    let mut sums = [0; 3];
    for index in 0..count {
        let slot = &mut sums[index % 3];
        Pause(1).await;
        *slot += index;
    }
    sums
}

async fn depth(levels: u8) -> u8 {
    Pause(1).await;
    if levels == 0 { 0 } else { Box::pin(depth(levels - 1)).await + 1 }
}

async fn inner(moved: Loud, _unused: Loud) {
    let _local = Loud("inner");
    Pause(1).await;
    drop(moved);
    pending::<()>().await
}

async fn outer(_argument: Loud) {
    let _local = Loud("outer");
    inner(Loud("moved"), Loud("unused")).await
}

async fn halve(number: u8) -> Option<u8> {
    ready((number % 2 == 0).then_some(())).await?;
    Some(number / 2)
}

async fn log(name: u8, lines: &RefCell<Vec<u8>>) {
    for _ in 0..2 {
        lines.borrow_mut().push(name);
        Pause(1).await;
    }
}

async fn twice(mut action: impl AsyncFnMut(u8) -> u8) -> u8 {
    action(1).await + action(2).await
}

trait Source {
    async fn next(&mut self) -> u8;
}

impl Source for u8 {
    async fn next(&mut self) -> u8 {
        Pause(2).await;
        *self += 1;
        *self
    }
}

pub fn main() {
    println!("{:?} {:?}", finish(borrows_its_locals(5)), finish(depth(3)));
    println!("{:?} {:?} {:?}", finish(halve(4)), finish(halve(5)), finish(async { Order(4).await }));
    println!("{:?}", finish(async { 7u8.next().await }));

    for polls in 0..3 {
        println!("cancelled after {polls}");
        let mut future = Box::pin(outer(Loud("argument")));
        for _ in 0..polls {
            assert!(poll(future.as_mut()).is_pending());
        }
    }

    let lines = RefCell::new(Vec::new());
    let mut tasks: Vec<Pin<Box<dyn Future<Output = ()> + '_>>> = vec![Box::pin(log(1, &lines)), Box::pin(log(2, &lines))];
    while !tasks.is_empty() {
        tasks.retain_mut(|task| poll(task.as_mut()).is_pending());
    }
    println!("{:?}", lines.borrow());

    let mut total = 0;
    let adding = twice(async |amount| {
        Pause(1).await;
        total += amount;
        total
    });
    println!("{:?}", finish(adding));

    let calls = Cell::new(0);
    let counted = poll_fn(|_| if calls.replace(calls.get() + 1) < 2 { Poll::Pending } else { Poll::Ready(()) });
    println!("{:?}", finish(counted));

    let mut spent = pin!(async {});
    println!("{}", poll(spent.as_mut()).is_ready());
    println!("{}", poll(spent.as_mut()).is_ready());
}
