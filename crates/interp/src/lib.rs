//! The reference semantics of a [`Program`]. This crate is internal: it has no stable interface.
//!
//! A [`Machine`] keeps all data in one array of 128-bit words: a scalar or a pointer takes one word, and records and
//! arrays are laid out flat. Each function is decoded on its first call into operations on the words of its frame.
//! Nothing is freed before [`Machine::reset`], so limits bound a run's memory as well as its time.
//!
//! [`scalar`] defines the operators. [`run_with_text`] and [`evaluate_constant`] are the short ways in.

mod code;
mod decode;
mod host;
mod layout;
mod machine;
mod memory;
mod outcome;
pub mod scalar;
mod text;

use aplomb_ir::{FunctionId, Program, Value};

pub use host::{Host, Probe, Silent};
pub use machine::{Limits, Machine, Object, Snapshot};
pub use outcome::{Failure, Stop, Stuck};
pub use text::{ArgumentError, run_with_text};

/// The result of a function without parameters, if it is the same in every run and a [`Value`] can hold it.
///
/// That excludes raw pointers, mutable references, references to cells, any use of a static that can change, and
/// arithmetic that gives a NaN.
pub fn evaluate_constant(program: &Program, function: FunctionId) -> Option<Value> {
    let mut machine = Machine::new(program, Limits { fuel: 20_000_000, words: 1 << 23, ..Limits::default() });
    let result = machine.call(function, &[], &mut Silent).ok()?;
    if machine.has_used_statics() || !machine.was_exact() { None } else { machine.export(result, 1 << 20) }
}
