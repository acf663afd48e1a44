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
//! - Helpers that std lacks are not `pub`.
//!
//! A call without a model falls back on its signature, so a missing model costs precision and never soundness.

pub mod intrinsics;

/// Stands for `T` itself: building it and reading its field do nothing.
pub struct Of<T: ?Sized>(pub T);
