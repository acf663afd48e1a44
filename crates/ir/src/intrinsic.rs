//! The operations that the std models cannot write in plain Rust, and that are not already statements.

use crate::{StaticId, Ty};
use serde::{Deserialize, Serialize};

/// `Seq<T>` below is `Box<[T]>`. No intrinsic fails, drops or clones; positions are known to be in bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intrinsic {
    /// `() -> T`: any value of the type.
    Any,
    /// `() -> bool`: true on the interpreter, while a prover takes it as false. A model uses it to show provers a
    /// cheap over-approximation of an exact computation.
    Executing,
    /// `() -> T`: a value that is not read before it is overwritten.
    Uninit,
    /// `() -> T`: the value of an `Opaque` const generic argument, the same each time.
    ConstParam(Ty),
    /// `() -> *mut T`: the address of a static that can change.
    Static(StaticId),
    /// `(T) -> *mut T`: a new cell, which lives for ever.
    Allocate,
    /// `(T) -> Box<T>`
    BoxNew,
    /// `(&str)`: writes to standard output.
    Print,
    /// `(P, start: usize, len: usize) -> P`, where `P` is a reference to a slice or `str`.
    Subslice,
    /// `(P, middle: usize) -> (P, P)`, with `P` as above.
    SplitAt,
    /// `(&mut [T], &[T])`: overwrites the first with the second, of the same length.
    CopyInto,
    /// `() -> Seq<T>`: an empty sequence.
    SeqNew,
    /// `(T, count: usize) -> Seq<T>`
    SeqRepeat,
    /// `(&[T]) -> Seq<T>`
    SeqCopy,
    /// `(&mut Seq<T>, position: usize, T)`
    SeqInsert,
    /// `(&mut Seq<T>, position: usize) -> T`
    SeqRemove,
    /// `(&mut Seq<T>, Seq<T>)`
    SeqAppend,
    /// `(&mut Seq<T>, position: usize) -> Seq<T>`: cuts off and returns everything from the position on.
    SeqSplitOff,
    /// A function of one or two floats that gives a float of their type.
    Float(FloatFunction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatFunction {
    Floor,
    Ceil,
    Round,
    Trunc,
    Sqrt,
    Exp,
    Ln,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    /// Of a base and an exponent.
    Pow,
}
