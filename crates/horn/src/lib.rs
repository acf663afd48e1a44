//! Proves checks by constrained Horn clauses. This crate is internal: it has no stable interface.
//!
//! [`prove`] works in these stages, which `docs/horn.md` describes:
//!
//! 1. `survey` and `ends` decide what to inline and where each borrow ends;
//! 2. `encode` turns a function into a `unit` of clauses over integers, and `rules` links the units;
//! 3. `slice` keeps the part that matters to one check;
//! 4. `direct` asks whether the lemmas so far rule the failure out, `guess` adds simple lemmas, and `spacer` has Z3
//!    infer the rest and checks its answer;
//! 5. `explain` puts the lemmas into the source's own names.
//!
//! [`refine`] starts from dataflow's graphs and facts instead, and infers invariants with cases.

mod attempt;
mod detail;
mod direct;
mod encode;
mod ends;
mod explain;
mod guess;
mod houdini;
mod lemmas;
mod portfolio;
mod reason;
mod residue;
mod rules;
mod shape;
mod slice;
mod spacer;
mod survey;
mod unit;

pub use detail::Detail;
pub use explain::Invariant;
pub use portfolio::{Rounds, prove};
pub use reason::Reason;
pub use residue::{Refinement, refine};
