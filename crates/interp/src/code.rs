//! Decoded functions: operations on the words of a frame, with every type and projection resolved.

use crate::scalar::Numeric;
use aplomb_ir::{BinaryOp, CheckKind, DispatchId, ExternalId, FunctionId, Intrinsic, SiteId, Ty, UnaryOp, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// An offset in the frame.
pub(crate) type Slot = u32;
/// A position in [`Code::ops`].
pub(crate) type Label = u32;

/// Where a value is read: a slot, or one of [`Code::literals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Source(u32);

impl Source {
    const LITERAL: u32 = 1 << 31;

    pub fn slot(slot: Slot) -> Source {
        Source(slot)
    }

    #[inline]
    pub fn as_slot(self) -> Option<Slot> {
        (self.0 < Source::LITERAL).then_some(self.0)
    }

    #[inline]
    pub fn literal_index(self) -> usize {
        (self.0 - Source::LITERAL) as usize
    }
}

/// `pointer` and `offset` name the words that start `offset` after the address that `pointer` holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Copy {
        to: Slot,
        from: Source,
    },
    CopyMany {
        to: Slot,
        from: Slot,
        words: u32,
    },
    Load {
        to: Slot,
        pointer: Slot,
        offset: u32,
        words: u32,
    },
    Store {
        pointer: Slot,
        offset: u32,
        from: Source,
        words: u32,
    },
    AddressOf {
        to: Slot,
        slot: Slot,
    },
    /// A pointer to a field; only an unsized one keeps the pointer's extra half.
    Offset {
        to: Slot,
        pointer: Slot,
        offset: u32,
        keeps_extra: bool,
    },
    /// Without a `length`, the pointer has it.
    Element {
        to: Slot,
        pointer: Slot,
        offset: u32,
        index: Source,
        stride: u32,
        length: Option<Source>,
    },
    Length {
        to: Slot,
        pointer: Slot,
    },
    SetExtra {
        to: Slot,
        pointer: Source,
        extra: Source,
    },
    /// Makes room for a local that may outlive its frame.
    Allocate {
        to: Slot,
        words: u32,
    },
    /// The address of one of [`Code::constants`], which must not be changed.
    Constant {
        to: Slot,
        index: u32,
    },
    /// Gives the value at `slot` boxes of its own.
    Unshare {
        slot: Slot,
        ty: Ty,
    },
    Repeat {
        to: Slot,
        from: Slot,
        stride: u32,
        count: u32,
    },

    Unary {
        op: UnaryOp,
        numeric: Numeric,
        to: Slot,
        from: Source,
    },
    Binary {
        op: BinaryOp,
        numeric: Numeric,
        to: Slot,
        left: Source,
        right: Source,
    },
    /// A `Binary` that gives a `bool` and that the host sees.
    Compare {
        op: BinaryOp,
        numeric: Numeric,
        to: Slot,
        left: Source,
        right: Source,
    },
    Cast {
        from_numeric: Numeric,
        to_numeric: Numeric,
        to: Slot,
        from: Source,
    },

    Check {
        condition: Source,
        expected: bool,
        kind: CheckKind,
    },
    Assume {
        condition: Source,
        expected: bool,
    },
    Jump(Label),
    Branch {
        condition: Source,
        if_true: Label,
        if_false: Label,
    },
    /// Through one of [`Code::switches`].
    Switch {
        value: Source,
        index: u32,
        is_discriminant: bool,
    },
    /// `call` is one of [`Code::calls`].
    Call {
        routine: u32,
        call: u32,
    },
    Dispatch {
        dispatch: DispatchId,
        call: u32,
    },
    Raw {
        operation: aplomb_ir::RawOperation,
        call: u32,
    },
    Intrinsic {
        intrinsic: Intrinsic,
        call: u32,
    },
    Return,
    External(ExternalId),
    Broken(Fault),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Unreachable,
    IllTyped,
    TooLarge,
    Inexact,
}

/// What an operation came from.
#[derive(Clone, Copy)]
pub(crate) struct Provenance {
    pub function: FunctionId,
    pub site: Option<SiteId>,
    pub hash: u32,
}

pub(crate) struct Switch {
    /// Sorted.
    pub cases: Vec<u128>,
    /// One for each case, then one for other values.
    pub targets: Vec<Label>,
}

/// An argument of an unsized type is passed as a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub source: Source,
    pub words: u32,
    pub ty: Ty,
}

pub(crate) struct Call {
    pub args: Vec<Argument>,
    pub result: Slot,
    pub result_ty: Ty,
}

/// A frame starts with the result and the arguments, in order.
#[derive(Clone, Copy)]
pub(crate) struct Routine {
    pub start: Label,
    pub frame_words: u32,
    pub result_words: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    /// Whether a run stops wherever compiled code might differ from it.
    pub is_strict: bool,
    pub ops: Vec<Op>,
    /// In step with `ops`.
    pub provenances: Vec<Provenance>,
    pub literals: Vec<u128>,
    pub constants: Vec<(Ty, Value)>,
    pub switches: Vec<Switch>,
    pub calls: Vec<Call>,
    /// The functions that some call names, decoded or not.
    pub routines: Vec<(FunctionId, Option<Routine>)>,
    literal_indices: FxHashMap<u128, u32>,
    constant_indices: FxHashMap<(Ty, Value), u32>,
    routine_indices: FxHashMap<FunctionId, u32>,
    pub usages: FxHashMap<FunctionId, Arc<crate::decode::Usage>>,
}

impl Code {
    pub fn literal(&mut self, word: u128) -> Source {
        let index = self.literal_indices.entry(word).or_insert_with(|| push(&mut self.literals, word));
        Source(*index + Source::LITERAL)
    }

    pub fn constant(&mut self, ty: Ty, value: &Value) -> u32 {
        let entry = self.constant_indices.entry((ty, value.clone()));
        *entry.or_insert_with(|| push(&mut self.constants, (ty, value.clone())))
    }

    pub fn routine(&mut self, function: FunctionId) -> u32 {
        *self.routine_indices.entry(function).or_insert_with(|| push(&mut self.routines, (function, None)))
    }
}

/// Gives the index of the new item.
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    (items.len() - 1) as u32
}
