//! Symbolic integers, and what is known about them at one point of a run.
//!
//! A [`Term`] is a linear combination of atoms, and an atom is a variable or a function of terms. Terms are interned,
//! so `len - 1` computed twice is one term. Each is a multiple of a *form* plus a constant, and [`Facts`] map forms
//! to sets of integers: a form of one atom gives an interval, `x - y` gives a zone, and longer forms give any linear
//! inequality. A [`Reasoner`] draws conclusions from facts and adds to them.

mod arithmetic;
mod assume;
mod reasoner;
mod relations;
mod renaming;
mod terms;
#[cfg(test)]
mod tests;

pub use aplomb_numeric::decode;
pub use arithmetic::Arithmetic;
pub use reasoner::{Depth, Reasoner};
pub use renaming::Renaming;
pub use terms::{Atom, Definition, Form, Moment, Source, Term, Terms};

pub type Facts = aplomb_fixpoint::Map<Form, crate::numeric::Scalar>;

/// A linear combination of atoms, before interning.
pub type Linear = aplomb_numeric::Linear<Atom, i64>;
type Parts = aplomb_numeric::Parts<Atom, i64>;
