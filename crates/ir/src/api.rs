//! What a counterexample may call, and how it writes that in Rust.

use crate::{AdtId, EntryId, FunctionId, Ty};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, Hash)]
pub struct Api {
    pub callables: Vec<Callable>,
    /// The ADTs that implement `Drop`.
    pub destructors: BTreeSet<AdtId>,
    /// The ADTs that name `'static` in a field.
    pub static_holders: BTreeSet<AdtId>,
    /// Types that a counterexample must define if it uses them, each with the source of its definition and impls.
    pub definitions: Vec<(Ty, String)>,
    /// Texts from the documentation's examples.
    pub examples: Vec<Vec<u8>>,
}

/// A function that outside code can call, at concrete types.
#[derive(Clone, Debug, Hash)]
pub struct Callable {
    pub function: FunctionId,
    /// Absent unless its access is public.
    pub spelling: Option<Spelling>,
    /// The entry of which it is an instance; absent for a function that only serves to build arguments, such as
    /// `std::time::Duration::new`.
    pub entry: Option<EntryId>,
    /// One for each parameter.
    pub holds: Vec<Hold>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// A path that fixes the types of all parameters, such as `demo::Ring::<u8>::new`.
    Function(String),
    /// A path that leaves some to be inferred from the arguments, as `impl Trait` does.
    Inferring(String),
    /// A method with this name, called on the first argument.
    Method(String),
    /// The text before, between and after the arguments, whose types it does not fix.
    Template(Vec<String>),
    /// A closure with this head, which gives a copy of its one argument whenever it is called.
    Closure(String),
}

/// For how long a call may hold on to a reference that it is given as an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hold {
    /// Until it returns. References behind or inside the argument may still be held longer.
    Call,
    /// As long as its result or another argument lives.
    Longer,
    /// The parameter's type needs `'static` references.
    Static,
}
