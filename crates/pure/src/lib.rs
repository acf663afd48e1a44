//! A typed, pure functional language, into which `aplomb-borrows` translates. This crate is internal: it has no
//! stable interface.
//!
//! A module is [simplified](simplify), then given a [`structure`] without jumps, and then printed by [`lean`].

mod chains;
mod check;
pub mod evaluate;
pub mod lean;
mod recursion;
mod scalars;
mod simplify;
mod structure;
mod syntax;
mod types;
mod walk;

pub use check::type_errors;
pub use recursion::inexpressible;
pub use simplify::simplify;
pub use structure::structure;
pub use syntax::*;
pub use types::*;
pub use walk::components;

index_vec::define_index_type! { pub struct DataId = u32; }
index_vec::define_index_type! { pub struct FunctionId = u32; }
index_vec::define_index_type! { pub struct TypeParam = u32; }
index_vec::define_index_type! { pub struct Var = u32; }
index_vec::define_index_type! { pub struct Label = u32; }
