//! Proves checks by constrained Horn clauses. This crate is internal: it has no stable interface.
//!
//! [`prove`] works in these stages, which `docs/horn.md` describes:
//!
//! 1. `units` has a function flattened to a graph with prophecies, and `clauses` reads a `unit` of clauses off that;
//! 2. `rules` links the units;
//! 3. `slice` keeps the part that matters to one check;
//! 4. `direct` asks whether the lemmas so far rule the failure out, `guess` adds simple lemmas, and `spacer` has Z3
//!    infer the rest and checks its answer;
//! 5. `explain` puts the lemmas into the source's own names.
//!
//! [`refine`] starts from dataflow's graphs and facts instead, and infers invariants with cases.

mod attempt;
mod clauses;
mod direct;
mod explain;
mod guess;
mod houdini;
mod lemmas;
mod operators;
mod portfolio;
mod reason;
mod residue;
mod rules;
mod slice;
mod spacer;
mod unit;
mod units;

pub use aplomb_graph::prophecies::Detail;
pub use explain::Invariant;
pub use portfolio::{Rounds, prove};
pub use reason::Reason;
pub use residue::{Refinement, refine};
pub use units::Background;
