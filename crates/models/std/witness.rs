//! What counterexamples are made of besides the package's own functions. The module `api` of `aplomb-mono` finds
//! these by name, and knows how a counterexample writes each.

#![allow(dead_code, reason = "only counterexamples call these")]

use crate::future::Future;
use crate::intrinsics::read;
use crate::pin::Pin;
use crate::task::{Context, Poll, Waker};
use std::fmt::{Binary, Debug, Display, LowerHex, Octal, UpperHex};
use std::sync::atomic::{AtomicUsize, Ordering};

fn vector<T>(items: Box<[T]>) -> Vec<T> {
    items.into_vec()
}

fn string(text: &str) -> String {
    String::from(text)
}

fn path(text: &str) -> &std::path::Path {
    std::path::Path::new(text)
}

// Compiled code writes the file. The interpreter stops where that is opened.
fn file_name(_contents: &[u8]) -> &'static str {
    "input"
}

fn file_path(_contents: &[u8]) -> &'static std::path::Path {
    std::path::Path::new("input")
}

fn file_path_buffer(_contents: &[u8]) -> std::path::PathBuf {
    std::path::Path::new("input").to_path_buf()
}

fn open_file(_contents: &[u8]) -> std::fs::File {
    crate::intrinsics::any()
}

fn buffered<R>(capacity: u8, inner: R) -> crate::io::BufReader<R> {
    crate::io::BufReader::with_capacity(capacity as usize, inner)
}

fn leak<T: ?Sized + 'static>(boxed: Box<T>) -> &'static mut T {
    Box::leak(boxed)
}

fn leak_shared<T: ?Sized + 'static>(boxed: Box<T>) -> &'static T {
    Box::leak(boxed)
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

/// Gives each of the first values once, and then the last for ever.
struct Answers<T> {
    first: Vec<T>,
    last: T,
    given: AtomicUsize,
}

impl<T: Clone> Answers<T> {
    fn next(&self) -> T {
        self.first.get(self.given.fetch_add(1, Ordering::Relaxed)).unwrap_or(&self.last).clone()
    }
}

macro_rules! closures {
    ($($answering:ident $once:ident($($input:ident),*);)*) => {$(
        fn $answering<$($input,)* R: Clone>(first: Vec<R>, last: R) -> impl Fn($($input),*) -> R {
            let answers = Answers { first, last, given: AtomicUsize::new(0) };
            move |$(_: $input),*| answers.next()
        }

        fn $once<$($input,)* R>(result: R) -> impl FnOnce($($input),*) -> R {
            move |$(_: $input),*| result
        }
    )*};
}

closures! {
    answering0 once0();
    answering1 once1(A);
    answering2 once2(A, B);
    answering3 once3(A, B, C);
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

/// A stream that moves at most this many bytes at a time, and at least one.
pub struct Trickle(pub usize, pub std::io::Cursor<Vec<u8>>);

impl std::io::Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = buffer.len().min(self.0.max(1));
        std::io::Read::read(&mut self.1, &mut buffer[..count])
    }
}

impl std::io::Write for Trickle {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        std::io::Write::write(&mut self.1, &bytes[..bytes.len().min(self.0.max(1))])
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl std::io::Seek for Trickle {
    fn seek(&mut self, position: std::io::SeekFrom) -> std::io::Result<u64> {
        std::io::Seek::seek(&mut self.1, position)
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
#[derive(Clone)]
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
