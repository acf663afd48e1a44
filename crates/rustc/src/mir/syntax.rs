//! A body as rustc prints it, before any name is resolved.

use crate::source::SourceSpan;
use aplomb_ir::Mutability;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Never,
    Tuple(Vec<Type>),
    Array(Box<Type>, Box<Type>),
    Slice(Box<Type>),
    Ref(Mutability, Box<Type>),
    RawPtr(Mutability, Box<Type>),
    /// A primitive, an ADT, a parameter or an associated type.
    Path(Path),
    /// A function item if it has a path, else a function pointer.
    Fn {
        inputs: Vec<Type>,
        output: Box<Type>,
        item: Option<Path>,
    },
    Closure {
        path: Path,
        captures: Vec<Type>,
    },
    /// The future of an `async` body. `closure` is a closure with that body and its captures.
    Coroutine {
        closure: Box<Type>,
        output: Box<Type>,
    },
    /// What a coroutine holds across its suspensions, which older compilers print as a part of its type.
    Witness,
    Dyn(Vec<Path>),
    /// The type behind an `impl Trait`, named by its `DefId`.
    Hidden {
        def_id: String,
        args: Vec<Type>,
    },
    /// A const generic argument as a signature writes it, such as the `N + 1` of `[u8; N + 1]`.
    Unevaluated {
        def_id: String,
    },
    /// The value of a const generic argument, and its type.
    Const(u128, Box<Type>),
}

/// `a::b<T>::c`, `<T as Trait>::c`, or `a::<impl T>::c`, whose `a` is dropped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub qualifier: Option<Box<Qualifier>>,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Qualifier {
    pub self_ty: Type,
    pub as_trait: Option<Path>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    /// With its disambiguator, as in `step#1` or `{closure#0}`.
    pub name: String,
    /// Without lifetimes.
    pub args: Vec<Type>,
    pub bindings: Vec<(String, Type)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub local: u32,
    pub projections: Vec<Projection>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Projection {
    Deref,
    Field(u32, Type),
    Downcast(String),
    Index(u32),
    Element(Offset),
    Subslice(u64, Offset),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offset {
    FromStart(u64),
    FromEnd(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Copy(Place),
    Move(Place),
    Literal(Literal, Type),
    /// A constant or a const parameter.
    Named(Path),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// A string whose text the dump does not show.
    Hidden,
    /// Zero-extended, whatever the type.
    Bits(u128),
    ZeroSized,
    /// A pointer to one of [`Body::allocations`].
    Allocation(u32),
    /// The parts of a constant in a pattern.
    Branch(Vec<Literal>),
}

#[derive(Clone, Debug)]
pub enum Rvalue {
    Use(Operand),
    Cast {
        operand: Operand,
        to: Type,
        kind: String,
    },
    Borrow(Mutability, Place),
    RawBorrow(Mutability, Place),
    Discriminant(Place),
    Length(Place),
    Tuple(Vec<Operand>),
    Array(Vec<Operand>),
    Repeat(Operand, Type),
    /// A struct, a variant or an operator: `Add(a, b)` may be any of them.
    Apply(Path, Vec<Operand>),
    /// A closure or coroutine. rustc prints only as many of its captures as it mentions variables.
    Closure {
        def_id: String,
        captures: Vec<Operand>,
        is_coroutine: bool,
    },
    ThreadLocal(Path),
    /// The size or alignment with which older compilers allocate the box of a `vec![..]`.
    Layout,
    /// That box, before its content is written.
    EmptyBox,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub place: Place,
    pub value: Rvalue,
    pub span: Option<SourceSpan>,
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Goto(u32),
    Switch {
        value: Operand,
        cases: Vec<(u128, u32)>,
        otherwise: u32,
    },
    Return,
    Unreachable,
    /// Suspends a coroutine, which is then polled again or dropped.
    Yield {
        resume: u32,
        drop: u32,
    },
    /// The end of dropping a suspended coroutine.
    CoroutineDrop,
    Drop {
        place: Place,
        target: u32,
    },
    Assert {
        condition: Operand,
        expected: bool,
        message: String,
        target: u32,
    },
    Call {
        result: Place,
        callee: Operand,
        callee_span: Option<SourceSpan>,
        args: Vec<Operand>,
        target: Option<u32>,
    },
}

#[derive(Clone, Debug)]
pub struct Block {
    pub assignments: Vec<Assignment>,
    pub terminator: Terminator,
    pub terminator_span: Option<SourceSpan>,
    /// The spans of all its lines and constants, in order, those of the statements that we drop included.
    pub spans: Vec<SourceSpan>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub ty: Type,
    pub span: Option<SourceSpan>,
}

/// A source variable, or in a closure a captured part of one, such as `point__x`.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub place: Place,
    pub span: Option<SourceSpan>,
}

#[derive(Clone, Debug)]
pub enum Allocation {
    Bytes(Vec<u8>),
    Static(Path),
    Other,
}

/// Holds neither the blocks that run during unwinding nor the statements that only the borrow checker reads.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub is_coroutine: bool,
    pub param_count: usize,
    pub locals: Vec<Local>,
    pub variables: Vec<Variable>,
    pub blocks: FxHashMap<u32, Block>,
    pub allocations: FxHashMap<u32, Allocation>,
}

impl Body {
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.blocks.values().flat_map(|block| {
            let assigned = block.assignments.iter().flat_map(|assignment| assignment.value.operands());
            assigned.chain(block.terminator.operands())
        })
    }
}

impl Rvalue {
    fn operands(&self) -> &[Operand] {
        match self {
            Rvalue::Use(operand) | Rvalue::Cast { operand, .. } | Rvalue::Repeat(operand, _) => {
                std::slice::from_ref(operand)
            }
            Rvalue::Tuple(operands)
            | Rvalue::Array(operands)
            | Rvalue::Apply(_, operands)
            | Rvalue::Closure { captures: operands, .. } => operands,
            Rvalue::Borrow(..)
            | Rvalue::RawBorrow(..)
            | Rvalue::Discriminant(_)
            | Rvalue::Length(_)
            | Rvalue::ThreadLocal(_)
            | Rvalue::Layout
            | Rvalue::EmptyBox => &[],
        }
    }
}

impl Terminator {
    fn operands(&self) -> Vec<&Operand> {
        match self {
            Terminator::Switch { value, .. } | Terminator::Assert { condition: value, .. } => vec![value],
            Terminator::Call { callee, args, .. } => [callee].into_iter().chain(args).collect(),
            Terminator::Goto(_) | Terminator::Return | Terminator::Unreachable | Terminator::Drop { .. } => Vec::new(),
            Terminator::Yield { .. } | Terminator::CoroutineDrop => Vec::new(),
        }
    }

    pub fn successors(&self) -> Vec<u32> {
        match self {
            Terminator::Goto(target) | Terminator::Drop { target, .. } | Terminator::Assert { target, .. } => {
                vec![*target]
            }
            Terminator::Switch { cases, otherwise, .. } => {
                cases.iter().map(|case| case.1).chain([*otherwise]).collect()
            }
            Terminator::Call { target, .. } => target.iter().copied().collect(),
            Terminator::Yield { resume, drop } => vec![*resume, *drop],
            Terminator::Return | Terminator::Unreachable | Terminator::CoroutineDrop => Vec::new(),
        }
    }
}

impl Path {
    pub fn name(&self) -> &str {
        self.segments.last().map_or("", |segment| &segment.name)
    }

    /// The name, if the path is nothing more.
    pub fn as_name(&self) -> Option<&str> {
        match &self.segments[..] {
            [only] if self.qualifier.is_none() && only.args.is_empty() => Some(&only.name),
            _ => None,
        }
    }
}

/// `a::b::c`, without arguments.
pub fn join(segments: &[Segment]) -> String {
    segments.iter().map(|segment| segment.name.as_str()).collect::<Vec<_>>().join("::")
}
