//! Control-flow graphs. `C` is what a call may name: a [`Callee`] or a [`generic::Callee`](crate::generic::Callee).

use crate::{Callee, CheckKind, IndexVec, Mutability, SiteId, Span, Ty};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

crate::ids! {
    /// A variable of a body: the result, then the parameters, then the rest.
    Local;
    BlockId;
}

impl Local {
    pub const RESULT: Local = Local::from_raw_unchecked(0);
}

impl BlockId {
    pub const START: BlockId = BlockId::from_raw_unchecked(0);
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Body<C = Callee> {
    pub locals: IndexVec<Local, LocalDecl>,
    pub param_count: usize,
    pub blocks: IndexVec<BlockId, Block<C>>,
}

/// A local has no storage markers. A shared reference to it may outlive the call (`&[1, 2]` as a `&'static [u8]`);
/// its content is then the same every time.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct LocalDecl {
    pub ty: Ty,
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Block<C = Callee> {
    pub statements: Vec<Statement<C>>,
    pub terminator: Terminator,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement<C = Callee> {
    pub kind: StatementKind<C>,
    /// Present in the package's own source.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum StatementKind<C = Callee> {
    /// Overwrites without dropping.
    Assign(Place, Rvalue),
    Call {
        result: Place,
        callee: C,
        args: Vec<Operand>,
        site: Option<SiteId>,
    },
    /// Fails unless the boolean `condition` equals `expected`. See [`CheckId`](crate::CheckId) for `site`.
    Check {
        condition: Operand,
        expected: bool,
        kind: CheckKind,
        site: Option<SiteId>,
    },
    /// No run gets here with `condition` other than `expected`.
    Assume {
        condition: Operand,
        expected: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Terminator {
    Goto(BlockId),
    /// Branches on an integer, `bool` or `char`; the cases are encoded as [`Value::Scalar`] is.
    Switch {
        value: Operand,
        cases: Vec<(u128, BlockId)>,
        otherwise: BlockId,
    },
    /// A result of a type without data, such as `()`, may never have been assigned.
    Return,
    /// No run gets here.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub local: Local,
    pub projections: Vec<Projection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Projection {
    /// Through a reference, a box or a raw pointer.
    Deref,
    /// Structs, tuples and closures have the one variant 0. An enum is known to be in `variant`.
    Field { variant: u32, index: u32 },
    /// An element of a sequence, known to be in bounds.
    Index(Local),
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Operand {
    Copy(Place),
    /// A copy after which the place is not read again before it is written.
    Move(Place),
    Constant(Ty, Value),
}

/// A value known before the run. Each use makes a fresh copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// An integer (sign-extended to 128 bits if its type is signed), a `bool`, a `char`, or a float's bits.
    Scalar(u128),
    /// A struct, enum, tuple, closure or function item.
    Record { variant: u32, fields: Arc<[Value]> },
    /// An array, slice or `str`.
    Sequence(Arc<[Value]>),
    /// A shared reference or a box. A reference never leads to a [`AdtKind::Cell`](crate::AdtKind::Cell).
    Pointer(Arc<Value>),
    /// The result of [`Cast::Erase`]: a value that came from the given concrete type.
    Erased(Ty, Arc<Value>),
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Rvalue {
    Use(Operand),
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    /// Converts to the type of the assigned place.
    Cast(Cast, Operand),
    /// A reference or a raw pointer, as the type of the assigned place says.
    Borrow(Mutability, Place),
    /// A struct, enum, tuple or closure of the assigned place's type.
    Record {
        variant: u32,
        fields: Vec<Operand>,
    },
    Array(Vec<Operand>),
    /// An array of the assigned place's type, filled with copies.
    Repeat(Operand),
    /// The [`VariantLayout::discriminant`](crate::VariantLayout::discriminant) of the variant that is there, as an
    /// integer of the assigned place's type.
    Discriminant(Place),
    /// The length of an array, slice or `str`.
    Length(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    /// Of a `bool`, or of each bit.
    Not,
    /// Wraps.
    Neg,
    /// This and the next two give a `u32`.
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
}

/// Both operands have one type, except in shifts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    /// `Add` to `Rem` are exact on integers: no run gets here with a result that does not fit or a zero divisor.
    /// Division truncates. On floats they are IEEE 754's.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    /// Whether the exact result does not fit the operands' type.
    AddOverflows,
    SubOverflows,
    MulOverflows,
    /// `And`, `Or` and `Xor` also apply to `bool`.
    And,
    Or,
    Xor,
    /// Shifts take their amount modulo the width. Bits shifted out are lost; `Shr` keeps the sign.
    Shl,
    Shr,
    /// Comparisons apply to integers, `bool`, `char` and floats; `Eq` and `Ne` also to raw pointers.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cast {
    /// Rust's `as` among integers, floats, `bool` and `char`. To `char` and `bool`, the value is known to be valid.
    Numeric,
    /// Between a float and the unsigned integer of its width, keeping the bits.
    Bits,
    /// The same pointer to the same data, under another type: among `[T; N]`, `[T]` and `str` behind a reference,
    /// box or raw pointer (the lengths are known to agree); between mutabilities; between trait objects.
    Pointer,
    /// Forgets a type and remembers it in the value, for a [`Dispatch`](crate::Dispatch): a pointer to `T` becomes
    /// a pointer to a trait object, or a function item or closure `T` becomes a function pointer.
    Erase,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub fn gives_bool(self) -> bool {
        use BinaryOp::*;
        self.is_comparison() || matches!(self, AddOverflows | SubOverflows | MulOverflows)
    }
}

impl Value {
    /// A record without fields, such as `()`.
    pub fn empty() -> Value {
        Value::Record { variant: 0, fields: Arc::new([]) }
    }

    /// A reference to these bytes.
    pub fn bytes(bytes: &[u8]) -> Value {
        Value::Pointer(Arc::new(Value::Sequence(bytes.iter().map(|&byte| Value::Scalar(byte.into())).collect())))
    }
}

impl From<Local> for Place {
    fn from(local: Local) -> Place {
        Place { local, projections: Vec::new() }
    }
}

impl Place {
    pub fn as_local(&self) -> Option<Local> {
        self.projections.is_empty().then_some(self.local)
    }

    pub fn project(mut self, projection: Projection) -> Place {
        self.projections.push(projection);
        self
    }

    pub fn deref(self) -> Place {
        self.project(Projection::Deref)
    }

    pub fn field(self, variant: u32, index: u32) -> Place {
        self.project(Projection::Field { variant, index })
    }
}

impl Operand {
    pub fn scalar(ty: Ty, value: u128) -> Operand {
        Operand::Constant(ty, Value::Scalar(value))
    }

    pub fn boolean(value: bool) -> Operand {
        Operand::scalar(Ty::BOOL, value.into())
    }

    pub fn place(&self) -> Option<&Place> {
        match self {
            Operand::Copy(place) | Operand::Move(place) => Some(place),
            Operand::Constant(..) => None,
        }
    }
}

/// Defines a shared and a mutable accessor from one body.
macro_rules! operands {
    ($name:ident $(, $mutable:tt)?) => {
        impl Rvalue {
            pub fn $name(& $($mutable)? self) -> Vec<& $($mutable)? Operand> {
                match self {
                    Rvalue::Use(one) | Rvalue::Unary(_, one) | Rvalue::Cast(_, one) | Rvalue::Repeat(one) => vec![one],
                    Rvalue::Binary(_, left, right) => vec![left, right],
                    Rvalue::Record { fields: many, .. } | Rvalue::Array(many) => many.into_iter().collect(),
                    Rvalue::Borrow(..) | Rvalue::Discriminant(_) | Rvalue::Length(_) => Vec::new(),
                }
            }
        }

        impl<C> StatementKind<C> {
            pub fn $name(& $($mutable)? self) -> Vec<& $($mutable)? Operand> {
                match self {
                    StatementKind::Assign(_, value) => value.$name(),
                    StatementKind::Call { args, .. } => args.into_iter().collect(),
                    StatementKind::Check { condition, .. } | StatementKind::Assume { condition, .. } => vec![condition],
                }
            }
        }
    };
}
operands!(operands);
operands!(operands_mut, mut);

impl<C> StatementKind<C> {
    /// The place that this statement writes.
    pub fn destination(&self) -> Option<&Place> {
        match self {
            StatementKind::Assign(place, _) | StatementKind::Call { result: place, .. } => Some(place),
            StatementKind::Check { .. } | StatementKind::Assume { .. } => None,
        }
    }
}

impl Terminator {
    /// Goes to `then` if the boolean `condition` holds.
    pub fn branch(condition: Operand, then: BlockId, otherwise: BlockId) -> Terminator {
        Terminator::Switch { value: condition, cases: vec![(0, otherwise)], otherwise: then }
    }

    pub fn successors(&self) -> impl Iterator<Item = BlockId> + '_ {
        let (cases, last) = match self {
            Terminator::Goto(target) => (&[][..], Some(*target)),
            Terminator::Switch { cases, otherwise, .. } => (&cases[..], Some(*otherwise)),
            Terminator::Return | Terminator::Unreachable => (&[][..], None),
        };
        cases.iter().map(|&(_, target)| target).chain(last)
    }

    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut BlockId> {
        let (cases, last) = match self {
            Terminator::Goto(target) => (&mut [][..], Some(target)),
            Terminator::Switch { cases, otherwise, .. } => (&mut cases[..], Some(otherwise)),
            Terminator::Return | Terminator::Unreachable => (&mut [][..], None),
        };
        cases.iter_mut().map(|(_, target)| target).chain(last)
    }
}

impl<C> Body<C> {
    /// A body with this signature and an empty, unreachable first block.
    pub fn new(inputs: &[Ty], output: Ty) -> Body<C> {
        let locals = [output].iter().chain(inputs).map(|&ty| LocalDecl { ty, name: None }).collect();
        let mut body = Body { locals, param_count: inputs.len(), blocks: IndexVec::new() };
        body.add_block();
        body
    }

    pub fn params(&self) -> impl ExactSizeIterator<Item = Local> + Clone + use<C> {
        (1..self.param_count + 1).map(Local::new)
    }

    pub fn inputs(&self) -> Vec<Ty> {
        self.params().map(|param| self.locals[param].ty).collect()
    }

    pub fn output(&self) -> Ty {
        self.locals[Local::RESULT].ty
    }

    pub fn add_local(&mut self, ty: Ty) -> Local {
        self.locals.push(LocalDecl { ty, name: None })
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block { statements: Vec::new(), terminator: Terminator::Unreachable })
    }

    pub fn push(&mut self, block: BlockId, kind: StatementKind<C>) {
        self.blocks[block].statements.push(Statement { kind, span: None });
    }

    /// Visits the type of each local and constant.
    pub fn for_each_ty(&mut self, mut visit: impl FnMut(&mut Ty)) {
        self.locals.iter_mut().for_each(|local| visit(&mut local.ty));
        for block in &mut self.blocks {
            let tested = if let Terminator::Switch { value, .. } = &mut block.terminator { Some(value) } else { None };
            for operand in block.statements.iter_mut().flat_map(|statement| statement.kind.operands_mut()).chain(tested)
            {
                if let Operand::Constant(ty, _) = operand {
                    visit(ty);
                }
            }
        }
    }

    pub fn statements(&self) -> impl Iterator<Item = &StatementKind<C>> {
        self.blocks.iter().flat_map(|block| &block.statements).map(|statement| &statement.kind)
    }
}
