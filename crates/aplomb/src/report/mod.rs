//! The result of `aplomb check`. These types are the JSON, whose fields may be added to but never changed.
//!
//! A report is only data: `assemble` makes one, and the baseline and the renderers read it.

mod cause;
mod check;
mod groups;
mod run;
mod scenario;
mod status;
mod tally;
mod topics;
mod triage;
mod way;
mod whole;
pub mod wording;

pub use cause::{Cause, CauseKind};
pub use check::{Accepted, Check, Counterexample, Novelty, Place, Replayed, Suppression, WayIn};
pub use groups::{Group, Section};
pub use run::{Bytes, Run};
pub use status::Status;
pub use tally::Tally;
pub use topics::accept_comment;
pub use triage::{Derive, Needs, Premise, Triage};
pub use way::{Standing, Way};
pub use whole::{Entry, Functions, Package, Report, SCHEMA, TypeInvariant, add_new};
