//! Starting a thread has no model: it can fail, and what the thread runs becomes a root.

#[cfg(not(other_thread_locals))]
mod local;

use crate::common::*;
#[cfg(not(other_thread_locals))]
pub use local::{local_impl, AccessError, LocalKey};

pub fn sleep(_: std::time::Duration) {
    // Some platforms cannot wait.
    if cfg!(not_unix) {
        check::call(!perhaps());
    }
}

/// A run ends at its first panic, but the caller may be unwinding from one of its own.
pub fn panicking() -> bool {
    perhaps()
}
