//! What counterexamples are made of besides the package's own functions. The module `api` of `aplomb-mono` finds
//! these by name, and knows how a counterexample writes each.

#![allow(dead_code, reason = "only counterexamples call these")]

use crate::future::Future;
use crate::intrinsics::read;
use crate::pin::Pin;
use crate::task::{Context, Poll, Waker};
use std::fmt::{Binary, Debug, Display, LowerHex, Octal, UpperHex};

fn vector<T>(items: Box<[T]>) -> Vec<T> {
    items.into_vec()
}

fn string(text: &str) -> String {
    String::from(text)
}

fn path(text: &str) -> &std::path::Path {
    std::path::Path::new(text)
}

fn os_str(text: &str) -> &std::ffi::OsStr {
    std::ffi::OsStr::new(text)
}

fn elements<T>(items: Vec<T>) -> std::vec::IntoIter<T> {
    items.into_iter()
}

fn references<T>(items: &[T]) -> std::slice::Iter<'_, T> {
    items.iter()
}

fn characters(text: &str) -> std::str::Chars<'_> {
    text.chars()
}

fn moment(since_epoch: std::time::Duration) -> std::time::SystemTime {
    std::time::UNIX_EPOCH + since_epoch
}

fn early_moment(before_epoch: std::time::Duration) -> std::time::SystemTime {
    std::time::UNIX_EPOCH - before_epoch
}

fn discard<T>(_: T) {}

fn overwrite<T>(place: &mut T, value: T) {
    *place = value;
}

// `R` owns nothing, so each call may have a copy.
fn constant0<R>(result: R) -> impl Fn() -> R {
    move || read(&result)
}

fn constant1<A, R>(result: R) -> impl Fn(A) -> R {
    move |_| read(&result)
}

fn constant2<A, B, R>(result: R) -> impl Fn(A, B) -> R {
    move |_, _| read(&result)
}

fn constant3<A, B, C, R>(result: R) -> impl Fn(A, B, C) -> R {
    move |_, _, _| read(&result)
}

/// `F` is a function item, which holds nothing.
fn reentering<'a, S, F: Fn(&S) -> R, R>(subject: &'a S) -> impl Fn() + 'a {
    move || {
        crate::intrinsics::uninit::<F>()(subject);
    }
}

macro_rules! formats {
    ($($name:ident: $bound:ident $spec:literal $(, $width:ident)?;)*) => {$(
        fn $name<T: $bound + ?Sized>(value: &T $(, $width: u8)?) -> String {
            format!($spec, value $(, $width as usize)?)
        }
    )*};
}

formats! {
    display: Display "{}";
    display_padded: Display "{:^1$}", width;
    display_precisely: Display "{:#.1$}", precision;
    debug: Debug "{:?}";
    lower_hex: LowerHex "{:x}";
    upper_hex: UpperHex "{:X}";
    octal: Octal "{:o}";
    binary: Binary "{:b}";
}

/// A reader and writer that claims this count, whatever it is given.
pub struct Claiming(pub usize);

impl crate::io::Read for Claiming {
    fn read(&mut self, _: &mut [u8]) -> crate::io::Result<usize> {
        Ok(self.0)
    }
}

impl crate::io::Write for Claiming {
    fn write(&mut self, _: &[u8]) -> crate::io::Result<usize> {
        Ok(self.0)
    }

    fn flush(&mut self) -> crate::io::Result<()> {
        Ok(())
    }
}

/// Polls a future, and never after it has completed.
struct Task<F>(Option<Box<F>>);

impl<F: Future> Task<F> {
    fn poll(&mut self) -> Option<F::Output> {
        let future = self.0.as_mut()?;
        let Poll::Ready(output) = F::poll(Pin::new(&mut **future), &mut Context::from_waker(Waker::noop())) else {
            return None;
        };
        self.0 = None;
        Some(output)
    }
}

fn new_task<F>(future: F) -> Task<F> {
    Task(Some(Box::new(future)))
}

fn poll_task<F: Future>(task: &mut Task<F>) -> Option<F::Output> {
    task.poll()
}

fn start_task<F: Future>(mut task: Task<F>) -> Task<F> {
    task.poll();
    task
}

fn cancel_task<F: Future>(mut task: Task<F>, polls: u8) {
    for _ in 0..polls {
        task.poll();
    }
}

fn finish_task<F: Future>(mut task: Task<F>) -> Option<F::Output> {
    (0..100u8).find_map(|_| task.poll())
}

/// A future that first waits once, if it is told to. Without a value it waits for ever.
pub struct Later<T>(pub bool, pub Option<T>);

impl<T> Future for Later<T> {
    type Output = T;
    fn poll(this: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T> {
        if std::mem::take(&mut this.pointer.0) {
            return Poll::Pending;
        }
        this.pointer.1.take().map_or(Poll::Pending, Poll::Ready)
    }
}

macro_rules! promising {
    ($($name:ident($($input:ident),*);)*) => {$(
        fn $name<$($input,)* T: Clone>(result: Later<T>) -> impl Fn($($input),*) -> Later<T> {
            move |$(_: $input),*| Later(result.0, result.1.clone())
        }
    )*};
}

promising! {
    promising0();
    promising1(A);
    promising2(A, B);
    promising3(A, B, C);
}
