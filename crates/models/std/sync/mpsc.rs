//! Channels. Only the interpreter keeps the messages: to provers, each goes to other threads, and any may come from them.

use crate::common::*;
use crate::fmt;
use crate::thread::schedule::{wait_a_while, wait_until};
use crate::typed::other_threads;
use std::time::Duration;

struct State<T> {
    messages: Vec<T>,
    bound: usize,
    senders: usize,
    has_receiver: bool,
    /// The receiver is waiting, so it takes a message even if there is no room for one.
    is_awaited: bool,
}

/// What each end holds.
struct Channel<T>(*mut State<T>);

impl<T> Channel<T> {
    fn open(bound: usize) -> (Sender<T>, Receiver<T>) {
        let state = allocate(State { messages: Vec::new(), bound, senders: 1, has_receiver: true, is_awaited: false });
        (Sender(Channel(state)), Receiver(Channel(state)))
    }

    fn state<'a>(&self) -> &'a mut State<T> {
        dereference(self.0)
    }

    fn is_full(&self) -> bool {
        let state = self.state();
        state.has_receiver && state.messages.len() >= state.bound.max(state.is_awaited as usize)
    }

    fn put(&self, message: T) -> Result<(), SendError<T>> {
        if if executing() { !self.state().has_receiver } else { any() } {
            return Err(SendError(message));
        }
        if executing() {
            self.state().messages.put(message)
        } else {
            other_threads(message)
        }
        Ok(())
    }

    fn take(&self) -> Result<T, TryRecvError> {
        if !executing() {
            return other_threads::<Option<T>, Option<T>>(None).ok_or(any());
        }
        match self.state() {
            State { messages, .. } if !messages.is_empty() => Ok(seq_remove(&mut messages.items, 0)),
            State { senders: 0, .. } => Err(TryRecvError::Disconnected),
            _ => Err(TryRecvError::Empty),
        }
    }

    fn has_news(&self) -> bool {
        !self.state().messages.is_empty() || self.state().senders == 0
    }

    fn set_awaited(&self, is_awaited: bool) {
        if executing() {
            self.state().is_awaited = is_awaited;
        }
    }
}

/// Either end may be the one that drops the messages that are left.
impl<T> Drop for Channel<T> {
    fn drop(&mut self) {
        if !executing() && may_need_drop::<T>() {
            let _ = self.take();
        }
    }
}

pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    Channel::open(usize::MAX)
}

pub fn sync_channel<T>(bound: usize) -> (SyncSender<T>, Receiver<T>) {
    // It makes all its room at once, with a word beside each message.
    crate::vec::check_capacity::<(usize, T)>(bound);
    let (sender, receiver) = Channel::open(bound);
    (SyncSender(sender), receiver)
}

pub struct Sender<T>(Channel<T>);

impl<T> Sender<T> {
    pub fn send(&self, message: T) -> Result<(), SendError<T>> {
        // To wake the receiver, it takes a lock.
        crate::thread::check_waiting();
        self.0.put(message)
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        if executing() {
            self.0.state().senders += 1;
        }
        Sender(Channel(self.0 .0))
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        if executing() {
            self.0.state().senders -= 1;
        }
    }
}

pub struct SyncSender<T>(Sender<T>);

impl<T> SyncSender<T> {
    pub fn send(&self, message: T) -> Result<(), SendError<T>> {
        let Sender(channel) = &self.0;
        wait_until(|| !channel.is_full());
        channel.put(message)
    }

    pub fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        let Sender(channel) = &self.0;
        if !wait_a_while(|| !channel.is_full()) {
            return Err(TrySendError::Full(message));
        }
        channel.put(message).map_err(|error| TrySendError::Disconnected(error.0))
    }
}

impl<T> Clone for SyncSender<T> {
    fn clone(&self) -> Self {
        SyncSender(self.0.clone())
    }
}

pub struct Receiver<T>(Channel<T>);

impl<T> Receiver<T> {
    pub fn recv(&self) -> Result<T, RecvError> {
        self.0.set_awaited(true);
        wait_until(|| self.0.has_news());
        self.0.set_awaited(false);
        self.0.take().or(Err(RecvError))
    }

    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        wait_a_while(|| self.0.has_news());
        self.0.take()
    }

    pub fn recv_timeout(&self, _: Duration) -> Result<T, RecvTimeoutError> {
        self.0.set_awaited(true);
        let message = self.try_recv();
        self.0.set_awaited(false);
        message.map_err(|error| match error {
            TryRecvError::Empty => RecvTimeoutError::Timeout,
            TryRecvError::Disconnected => RecvTimeoutError::Disconnected,
        })
    }

    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self)
    }

    pub fn try_iter(&self) -> TryIter<'_, T> {
        TryIter(self)
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        if executing() {
            self.0.state().has_receiver = false;
            self.0.state().messages.clear();
        }
    }
}

pub struct Iter<'a, T>(&'a Receiver<T>);
pub struct TryIter<'a, T>(&'a Receiver<T>);
pub struct IntoIter<T>(Receiver<T>);

macro_rules! iterators {
    ($($ty:ty, $receive:ident;)*) => {$(
        impl<T> Iterator for $ty {
            type Item = T;
            const model_nature: Nature = Nature::COMPUTED;

            fn next(&mut self) -> Option<T> {
                self.0.$receive().ok()
            }
        }
    )*};
}
iterators! {
    Iter<'_, T>, recv;
    TryIter<'_, T>, try_recv;
    IntoIter<T>, recv;
}

crate::iter::into_iterator! {
    ['a, T] &'a Receiver<T> => Iter<'a, T>, |receiver| Iter(receiver);
    [T] Receiver<T> => IntoIter<T>, |receiver| IntoIter(receiver);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SendError<T>(pub T);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrySendError<T> {
    Full(T),
    Disconnected(T),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecvError;
error_message!(RecvError, "receiving on a closed channel");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryRecvError {
    Empty,
    Disconnected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecvTimeoutError {
    Timeout,
    Disconnected,
}

crate::convert::conversions! {
    [T] SendError<T> => TrySendError<T>, |error| TrySendError::Disconnected(error.0);
    [] RecvError => TryRecvError, |_| TryRecvError::Disconnected;
    [] RecvError => RecvTimeoutError, |_| RecvTimeoutError::Disconnected;
}

fmt::builtin! {
    [T] Debug for Sender<T>, |_, f| f.write_str("Sender { .. }");
    [T] Debug for SyncSender<T>, |_, f| f.write_str("SyncSender { .. }");
    [T] Debug for Receiver<T>, |_, f| f.write_str("Receiver { .. }");
    [T] Debug for Iter<'_, T>, |_, f| f.write_str("Iter { .. }");
    [T] Debug for TryIter<'_, T>, |_, f| f.write_str("TryIter { .. }");
    [T] Debug for IntoIter<T>, |_, f| f.write_str("IntoIter { .. }");
    [T] Debug for SendError<T>, |_, f| f.write_str("SendError { .. }");
    [T] Display for SendError<T>, |_, f| f.pad("sending on a closed channel");
    [T] Debug for TrySendError<T>, |this, f| match this {
        TrySendError::Full(_) => f.write_str("Full(..)"),
        TrySendError::Disconnected(_) => f.write_str("Disconnected(..)"),
    };
    [T] Display for TrySendError<T>, |this, f| match this {
        TrySendError::Full(_) => f.pad("sending on a full channel"),
        TrySendError::Disconnected(_) => f.pad("sending on a closed channel"),
    };
}

impl<T> crate::error::Error for std::sync::mpsc::SendError<T> {}
impl<T> crate::error::Error for std::sync::mpsc::TrySendError<T> {}

impl std::fmt::Display for TryRecvError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            TryRecvError::Empty => "receiving on an empty channel",
            TryRecvError::Disconnected => "receiving on a closed channel",
        })
    }
}

impl std::fmt::Display for RecvTimeoutError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            RecvTimeoutError::Timeout => "timed out waiting on channel",
            RecvTimeoutError::Disconnected => "channel is empty and sending half is closed",
        })
    }
}

impl std::error::Error for TryRecvError {}
impl std::error::Error for RecvTimeoutError {}
