//! What the engines all need to know of a program, from its text alone. This crate is internal: it has no stable
//! interface.

mod call_graph;
mod liveness;
mod pointers;
mod types;

pub use call_graph::{CallGraph, callees};
pub use liveness::{Liveness, places_read};
pub use pointers::{RawUse, is_raw, may_keep_pointers, mentions_raw_pointer, raw_uses};
pub use types::{bases, types_inside, types_inside_any};
