//! What a counterexample may call.

use crate::{EntryId, FunctionId};

/// A function that outside code can call, at concrete types.
#[derive(Clone, Debug)]
pub struct Callable {
    pub function: FunctionId,
    /// A Rust expression that names it, such as `<demo::Ring<u8>>::push`; absent unless its access is public.
    pub path: Option<String>,
    /// The entry of which it is an instance; absent for a function that only serves to build arguments, such as
    /// `<std::time::Duration>::new`.
    pub entry: Option<EntryId>,
}
