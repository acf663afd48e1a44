//! aplomb's intermediate representation. This crate is internal: it has no stable interface.
//!
//! A function is a typed control-flow graph, a [`Body`], with explicit checks and no unwinding: a run ends at its
//! first failure. Bodies come in three containers:
//!
//! - a [`generic::Library`] is what a front end makes: polymorphic, with traits, impls and lifetimes;
//! - a [`Program`] is what the engines read: closed, monomorphic, and with every call resolved;
//! - a [`parametric::Parametric`] is what a translation reads: a program in which the package's generics stay generic.

mod api;
mod audit;
mod blame;
mod body;
mod builder;
mod check;
mod content;
mod deadline;
pub mod generic;
mod intrinsic;
pub mod parametric;
mod paths;
mod program;
mod std_items;
mod text;
mod trust;
mod ty;
mod ty_text;
mod validate;
mod visit;

pub use api::*;
pub use audit::{Fault, audit};
pub use blame::Blame;
pub use body::*;
pub use builder::Builder;
pub use check::*;
pub use deadline::{Deadline, Limit};
pub use index_vec::IndexVec;
pub use intrinsic::*;
pub use paths::{enclosing_function, path_ends_with};
pub use program::*;
pub use std_items::StdItem;
pub use trust::*;
pub use ty::*;
pub use ty_text::source_identifier;
pub use validate::{Invalid, validate, validate_body};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        index_vec::define_index_type! { $(#[$doc])* pub struct $name = u32; }
    )*};
}
pub(crate) use ids;
