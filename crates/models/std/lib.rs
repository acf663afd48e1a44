//! Models of the standard library, in plain safe Rust. This crate is internal: it has no stable interface.
//!
//! It is never run natively. aplomb embeds these sources, reads them with the front end that reads the user's crate,
//! and links them in place of `core`, `alloc` and `std`:
//!
//! - **An item here stands for the item of the same public path there.** `vec::Vec` is `std::vec::Vec`, and
//!   `iter::Iterator` is `std::iter::Iterator`. That holds inside this crate too, so a model may use the real type,
//!   trait or function wherever that is handier, and gets the model. Generic parameters other than lifetimes and
//!   allocators, the order of variants and the order of public fields must be the real ones.
//! - **[`Of<T>`] is `T`.** It lets us write impls that the orphan rule forbids: `impl Of<u8>` holds the methods of
//!   `u8`, and `impl Clone for Of<bool>` is `impl Clone for bool`.
//! - **Only [`intrinsics::check`] fails.** Built-in indexing, division and arithmetic here are promises that they
//!   succeed: provers assume them, and the interpreter reports a broken one as our fault.
//! - **rustc's own `cfg` settings speak of the host.** Those of the user's platform are listed in the manifest.
//! - Helpers that std lacks are not `pub`.
//!
//! A call without a model falls back on its signature, so a missing model costs precision and never soundness.

#![allow(private_bounds, reason = "helper traits stand where std has its own private ones")]
#![allow(non_upper_case_globals, reason = "all that we add to std's traits starts with `model_`")]
#![allow(
    clippy::boxed_local,
    clippy::len_without_is_empty,
    clippy::new_ret_no_self,
    clippy::new_without_default,
    clippy::should_implement_trait,
    clippy::too_many_arguments,
    clippy::wrong_self_convention,
    reason = "the signatures are std's"
)]
#![allow(
    clippy::manual_div_ceil,
    clippy::manual_map,
    clippy::manual_ok_err,
    clippy::manual_range_contains,
    clippy::manual_unwrap_or_default,
    clippy::needless_range_loop,
    clippy::question_mark,
    clippy::redundant_pattern_matching,
    reason = "the shorter forms are calls of other models, or of the very function that is being modelled"
)]

mod common;
mod compiler;
#[macro_use]
mod primitive;
mod system;
mod tuple;
mod typed;
mod witness;

pub mod alloc;
pub mod any;
pub mod arch;
pub mod array;
pub mod ascii;
pub mod borrow;
pub mod boxed;
pub mod cell;
pub mod char;
pub mod clone;
pub mod cmp;
pub mod collections;
pub mod convert;
pub mod default;
pub mod env;
pub mod error;
pub mod ffi;
pub mod fmt;
pub mod future;
pub mod hash;
pub mod hint;
pub mod intrinsics;
pub mod io;
pub mod iter;
pub mod marker;
pub mod mem;
pub mod net;
pub mod num;
pub mod ops;
pub mod option;
#[cfg(not(not_unix))]
pub mod os;
pub mod panic;
pub mod panicking;
pub mod path;
pub mod pin;
pub mod ptr;
pub mod rc;
pub mod result;
pub mod slice;
pub mod str;
pub mod string;
pub mod sync;
pub mod task;
pub mod thread;
pub mod time;
pub mod vec;

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
floats!(f32 f64);

/// `aplomb-mono` looks for this, since what it knows of functions without a model depends on the platform.
#[cfg(not(not_unix))]
#[allow(dead_code, reason = "only its name is used")]
const TARGET_IS_UNIX: () = ();

/// Stands for `T` itself: building it and reading its field do nothing.
pub struct Of<T: ?Sized>(pub T);
