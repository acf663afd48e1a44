//! The verification graph, and the one lowering that makes it. This crate is internal: it has no stable interface.
//!
//! [`flatten`] runs a function on symbolic values and leaves a [`graph`] of integers, whose terms are those of
//! [`symbolic`]. Dataflow finds facts in such graphs, and Horn clauses are read off them. `docs/graph.md` describes both
//! of the ways in which the lowering can follow memory.

pub mod budget;
pub mod columns;
mod compact;
pub mod flatten;
pub mod graph;
pub mod homes;
pub mod numeric;
pub mod prophecies;
mod raw_effects;
pub mod survey;
pub mod symbolic;
