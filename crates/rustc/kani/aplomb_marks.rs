//! What the attributes expand to. aplomb finds the calls of these functions by name, and gives them their meaning.
//!
//! All but `run` are `const`, since a `const fn` may have a contract. Those that take a clause cannot call it then, so
//! aplomb swaps in their namesakes from [`evaluated`].

use std::mem::{forget, ManuallyDrop};

pub const fn proof() {}
pub const fn proof_for_contract(_target: &str) {}
pub const fn should_panic() {}
pub const fn stub(_original: &str, _replacement: &str) {}
pub const fn stub_verified(_target: &str) {}
pub const fn cover(_condition: bool, _message: &'static str) {}
pub const fn unchecked_loop_clause() {}
pub const fn unchecked_async_clause() {}

/// The condition among the arguments of `cover!`.
#[doc(hidden)]
#[macro_export]
macro_rules! aplomb_condition {
    () => {
        true
    };
    ($condition:expr $(, $message:expr)? $(,)?) => {
        $condition
    };
}

/// Starts a function that has a contract. aplomb fills in which one it is.
pub const fn contract(_item: u32) {}
pub const fn modifies(_target: &str) {}
/// Follows the preconditions.
pub const fn entered() {}

/// True where `stub_verified` puts the contract in place of the body.
pub const fn is_replaced() -> bool {
    false
}

/// There, a call of this becomes one of [`any`].
pub const fn any_result<T>() -> T {
    loop {}
}

fn any<T: crate::Arbitrary>() -> T {
    T::any()
}

pub fn run<T, F: FnOnce() -> T>(body: F) -> T {
    body()
}

pub const fn requires<F: FnOnce() -> bool>(clause: F) {
    forget(clause)
}

pub const fn invariant<F: FnOnce() -> bool>(clause: F) {
    forget(clause)
}

pub const fn ensures<T, F: FnOnce(&T) -> bool>(result: T, clause: F) -> T {
    forget(clause);
    result
}

pub const fn old<T, F: FnOnce() -> T>(expression: F) -> Old<T> {
    forget(expression);
    Old(ManuallyDrop::new(None))
}

/// A value from the start of a call. It has no destructor, which a `const fn` could not run.
pub struct Old<T>(ManuallyDrop<Option<T>>);

impl<T> Old<T> {
    pub fn value(&self) -> &T {
        match &*self.0 {
            Some(value) => value,
            None => crate::discard_run(),
        }
    }
}

/// False in a constant, and in what a clause calls.
fn is_active() -> bool {
    false
}

/// Becomes an assertion or an assumption.
fn holds(_condition: bool) {}

mod evaluated {
    use super::{holds, is_active, ManuallyDrop, Old};

    fn requires<F: FnOnce() -> bool>(clause: F) {
        if is_active() {
            holds(clause())
        }
    }

    fn invariant<F: FnOnce() -> bool>(clause: F) {
        if is_active() {
            holds(clause())
        }
    }

    fn ensures<T, F: FnOnce(&T) -> bool>(result: T, clause: F) -> T {
        if is_active() {
            holds(clause(&result))
        }
        result
    }

    fn old<T, F: FnOnce() -> T>(expression: F) -> Old<T> {
        Old(ManuallyDrop::new(if is_active() { Some(expression()) } else { None }))
    }
}
