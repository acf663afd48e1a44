//! aplomb's dataflow engine. This crate is internal: it has no stable interface.
//!
//! [`prove`] works in these stages, which `docs/dataflow.md` describes:
//!
//! 1. `aplomb-graph` runs a function on symbolic values, inlining calls and resolving memory, and leaves a `graph` of
//!    integers. That is a `unit`, and `solve` answers questions about one, through the [`framework`] and its checker;
//! 2. `infer` finds the `contracts` between units: the invariants of structs, and what holds around calls;
//! 3. `summary` passes each failure up the call graph with its condition, until a caller rules it out;
//! 4. `refine` inlines more where a failure gets to a root.
//!
//! What stays open is a [`Residue`], which a solver can take further.

mod abduce;
mod claims;
mod conditions;
mod contracts;
mod counters;
mod infer;
pub mod inspect;
mod invariants;
mod leads;
mod prove;
mod reason;
mod refine;
mod residue;
mod solve;
mod summary;
mod unit;
mod units;

pub use abduce::{Premise, premises};
pub use aplomb_fixpoint as framework;
pub use aplomb_graph::budget::Budget;
use aplomb_graph::{budget, flatten, survey};
pub use aplomb_graph::{graph, numeric, symbolic};
pub use claims::{Claim, guarded_structs};
pub use conditions::conditions;
pub use counters::counter_checks;
pub use invariants::{TypeInvariant, comparisons, field_name, leaf_name, variant_claim};
pub use leads::{End, Lead, Leads, leads};
pub use prove::{Proofs, prove};
pub use reason::{Harmful, Missing, Obstacle, Reason, number};
pub use residue::{Goal, Residue, Seed, Seeds};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/new-analysis.md")]
struct NewAnalysis;
