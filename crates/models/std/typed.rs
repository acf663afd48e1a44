//! Operations whose meaning depends on the types that they are used at. Instantiation replaces each call; a body that
//! it missed would leave an open check.

use crate::common::*;

/// The pointer `P` to a trait object as the pointer `Q` of the same sort, if the object has the type that `Q` points
/// to. Otherwise `P` is forgotten.
pub(crate) fn downcast<P, Q>(_: P) -> Option<Q> {
    check::call(any());
    any()
}

/// Equal for two types just if they are one. Where that cannot be told, any value; the interpreter then stops.
#[allow(clippy::extra_unused_type_parameters, reason = "instantiation reads it")]
pub(crate) fn type_number<T: ?Sized>() -> u64 {
    any()
}

/// True only if `mem::needs_drop` is.
#[allow(clippy::extra_unused_type_parameters, reason = "instantiation reads it")]
pub(crate) fn surely_needs_drop<T: ?Sized>() -> bool {
    false
}

/// Tells provers that any `T` may be dropped at any time, with none of the package on the stack.
#[allow(clippy::extra_unused_type_parameters, reason = "instantiation reads it")]
#[cfg_attr(other_thread_locals, allow(dead_code, reason = "only thread-locals use it"))]
pub(crate) fn may_drop_later<T>() {
    check::call(any())
}

/// Hands a value to code that provers do not see and that cannot panic, and gets any value back. It may run the closures in
/// the value at any time. It stops the interpreter.
pub(crate) fn other_threads<A, R>(_: A) -> R {
    check::call(any());
    any()
}
