//! aplomb's dataflow engine. This crate is internal: it has no stable interface.
//!
//! [`prove`] works in three stages, which `docs/dataflow.md` describes:
//!
//! 1. `flatten` runs each root on symbolic values, inlining calls and resolving memory, and leaves a `graph` of integers;
//! 2. `solve` finds the facts that hold at each node of a graph, through the [`framework`] and its checker;
//! 3. `infer` finds the `contracts` between graphs: the invariants of structs and the summaries of calls.
//!
//! What stays open is a [`Residue`], which a solver can take further.

mod budget;
mod claims;
mod contracts;
mod counters;
mod flatten;
pub mod graph;
mod infer;
pub mod inspect;
mod invariants;
mod leads;
pub mod numeric;
mod prove;
mod reason;
mod residue;
mod solve;
mod survey;
pub mod symbolic;
mod unit;

pub use aplomb_fixpoint as framework;
pub use budget::Budget;
pub use claims::{Claim, guarded_structs};
pub use counters::counter_checks;
pub use invariants::{TypeInvariant, comparisons, field_name, leaf_name, variant_claim};
pub use leads::{End, Lead, leads};
pub use prove::{Proofs, prove};
pub use reason::{Harmful, Missing, Obstacle, Reason, number};
pub use residue::{Goal, Residue, Seed, Seeds};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/new-analysis.md")]
struct NewAnalysis;
