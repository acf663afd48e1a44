//! The operations that the std models cannot write in plain Rust, and that are not already statements.

use crate::{StaticId, Ty};
use serde::{Deserialize, Serialize};

/// `Seq<T>` below is `Box<[T]>`. No intrinsic fails, drops or clones; positions are known to be in bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intrinsic {
    /// `() -> T`: any value of the type.
    Any,
    /// `(&UnsafeCell<T>) -> &mut T`: a new copy of the content, which another thread may have changed. Only provers
    /// get here, and one that follows a single thread takes it as `Any`.
    Observe,
    /// `() -> bool`: true on the interpreter, while a prover takes it as false. A model uses it to show provers a
    /// cheap over-approximation of a computation. If it `is_exact`, std can do nothing else than the interpreter's side.
    Executing { is_exact: bool },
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
    /// Reached only where `Executing` is true, since provers keep no capacities.
    Room(RoomOperation),
    /// `(T)`: adds a value to a pool. Only a rewrite of cells uses pools.
    Deposit(Pool),
    /// `() -> T`: any value that has been added to the pool, in this run or in an earlier one from any root.
    Withdraw(Pool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pool(pub u32);

/// The room that a sequence has beyond its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RoomOperation {
    /// `(&mut Seq<T>, capacity: usize)`
    Reserve,
    /// `(&Seq<T>) -> usize`
    Capacity,
    /// `(&mut Seq<T>, len: usize)`, within the capacity.
    SetLength,
}

/// What `unsafe` code does with addresses. The interpreter runs these. A prover may take each for unseen code.
///
/// `*T` is a raw pointer to a sized type, of either mutability; `P` and `Q` are pointers of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RawOperation {
    /// `(P) -> Q`
    Cast,
    /// `(P) -> Q`, where `Q` points to a struct that ends in a slice or a trait object: Rust's unsizing coercion.
    UnsizeTail,
    /// `(&A) -> &B`, or the same with `&mut`: the first bytes of an `A` as a `B`. It may lead to a copy of them.
    Overlay,
    /// `(A) -> B`: the same bytes as another type.
    Transmute,
    /// `(*T, count: isize) -> *T`, within one allocation.
    Offset,
    /// `(*T, origin: *T) -> isize`, in elements.
    Distance,
    /// `(P, Q) -> i128`: some number with the sign of the difference between two addresses.
    Order,
    /// `(*T) -> usize`
    Address,
    /// `(usize) -> *T`
    AtAddress,
    /// `(*T, len: usize) -> P`, where `P` points to a `[T]`.
    Slice,
    /// `(*T) -> T`, from memory that may hold another type.
    Read,
    /// `(*T, T)`, to memory that may hold another type.
    Write,
    /// `(from: *T, to: *T, count: usize)`; the two may overlap.
    Copy,
    /// `(*T, byte: u8, count: usize)`
    Fill,
    /// `(old: *u8, old_size: usize, size: usize) -> *u8`: new memory of no type yet, which starts as the old did.
    Allocate,
}

impl RawOperation {
    pub fn description(self) -> &'static str {
        match self {
            RawOperation::Cast | RawOperation::Slice => "a cast of a raw pointer",
            RawOperation::UnsizeTail => "a coercion to a struct without a size",
            RawOperation::Overlay => "a union's field, where another may have been written",
            RawOperation::Transmute => "a transmute",
            RawOperation::Offset | RawOperation::Distance => "pointer arithmetic",
            RawOperation::Order => "a comparison of addresses",
            RawOperation::Address | RawOperation::AtAddress => "a cast between an address and a number",
            RawOperation::Read => "a read through a raw pointer",
            RawOperation::Write | RawOperation::Copy | RawOperation::Fill => "a write through a raw pointer",
            RawOperation::Allocate => "an allocation by hand",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatFunction {
    Abs,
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
