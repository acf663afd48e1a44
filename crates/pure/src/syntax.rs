//! The pure language. Every intermediate value has a variable, and each variable is bound once in its function.

use crate::{Data, DataId, FunctionId, Label, Scalar, Type, TypeParam, Var};
use aplomb_ir::{BinaryOp, CheckKind, FloatFunction, IndexVec, UnaryOp};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub data: IndexVec<DataId, Data>,
    pub functions: IndexVec<FunctionId, Function>,
    pub type_params: IndexVec<TypeParam, String>,
    pub pointer_bits: u32,
    /// For the `next` of an iterator whose items are a list: a function from the iterator to that list. A call gives
    /// the list's head, if it has one, and an iterator whose list is the tail. It does nothing else.
    pub steps: FxHashMap<FunctionId, FunctionId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path {
    pub segments: Vec<String>,
    /// Whether the package declares it.
    pub is_own: bool,
    /// For a function of the package's: the module that it is written in, as Rust names it.
    pub module: String,
}

impl Path {
    pub fn child(&self, name: &str) -> Path {
        Path { segments: [&self.segments[..], &[name.to_owned()]].concat(), ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub path: Path,
    pub doc: Option<String>,
    pub role: Role,
    pub type_params: Vec<TypeParam>,
    pub params: Vec<Var>,
    pub output: Type,
    pub fallible: bool,
    pub vars: IndexVec<Var, VarDecl>,
    /// Absent for a function of which only the type is known.
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Written whether or not anything uses it.
    Exported,
    /// Keeps its name where it is used.
    Named,
    /// Inlined where that is shorter to read.
    Support,
    /// One of the package's closures, with the position of the parameter for what it captures.
    Closure(usize),
    /// A loop of that function.
    Loop(FunctionId),
}

#[derive(Clone, Debug)]
pub struct VarDecl {
    pub ty: Type,
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Var(Var),
    /// Encoded as [`aplomb_ir::Value::Scalar`] is.
    Scalar(Scalar, u128),
    Unit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub lets: Vec<(Var, Expr)>,
    pub end: End,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Atom(Atom),
    /// Its result has the type of the variable that it is bound to.
    Op(Op, Vec<Atom>),
    Lambda(Vec<Var>, Box<Block>),
    /// No jump leaves it, and a `Return` in it gives its value.
    Block(Box<Block>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Return(Atom),
    Fail(Failure),
    /// Without `otherwise`, the arms cover every value.
    Match {
        value: Atom,
        arms: Vec<(Pattern, Block)>,
        otherwise: Option<Box<Block>>,
    },
    /// Runs `scope`, from which a jump to `label` goes on with `body`.
    Join {
        label: Label,
        params: Vec<Var>,
        body: Box<Block>,
        scope: Box<Block>,
    },
    /// Runs `body`, from which a jump to `label` starts it again.
    Loop {
        label: Label,
        params: Vec<Var>,
        args: Vec<Atom>,
        body: Box<Block>,
    },
    Jump(Label, Vec<Atom>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Any of these.
    Scalars(Vec<u128>),
    Variant(u32, Vec<Var>),
    /// Any of these.
    Variants(Vec<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Panic(CheckKind),
    /// No run of the Rust code gets here.
    Impossible,
    /// A panic that a goal is not about. The run ends, as one that diverges does.
    Assumed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Unary(UnaryOp),
    /// On integers, `Add`, `Sub` and `Mul` are known to fit. `Eq` and `Ne` also take lists.
    Binary(BinaryOp),
    /// `Add`, `Sub` or `Mul`, failing if the result does not fit.
    Checked(BinaryOp),
    /// Both operands are computed, which is harmless since neither can fail.
    AndAlso,
    OrElse,
    /// Rust's `as` among scalars.
    Convert,
    /// Between a float and its bits.
    Bits,
    Float(FloatFunction),
    /// Fails unless its operand is true.
    Ensure(Failure),
    /// A tuple, or this variant of a data type.
    Construct(u32),
    /// Of a tuple or a struct.
    Field(u32),
    /// A field of an enum that is known to be in this variant.
    Payload {
        variant: u32,
        index: u32,
    },
    /// `(enum, default)`: the field if the enum is in this variant.
    PayloadOr {
        variant: u32,
        index: u32,
    },
    Discriminant,
    List(ListOp),
    /// The bytes of this text.
    Text(Arc<str>),
    Print,
    Call(FunctionId, Vec<Type>),
    /// `(function, arguments…)`
    Apply,
    /// `(function, list, first)`: `function(… function(first, list[0]) …, list[n])`, where `function` may fail.
    Fold,
    /// `(step, list)`, and the first state if there is one. It fails where a step does, and takes no step after that.
    Traverse(Traversal),
    /// `(function, default)`: the value of `function()`, unless that fails.
    Attempt,
    /// `(function)`: the value of `function()`. Any failure of that becomes [`Failure::Assumed`].
    Assumed,
}

/// What is done with the result of each step, as a list is gone through from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Traversal {
    /// A step takes the state and an item, and gives the next state.
    Fold,
    /// The same, but it gives a `Flow`, and the first `leave` ends it.
    TryFold,
    Map,
    /// Its step cannot fail.
    Filter,
    FilterMap,
    /// These four end at the first step that settles the result.
    All,
    Any,
    Find,
    FindMap,
}

/// Positions and counts are `usize`. Only `Index` and `Update` mind a position that is out of bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListOp {
    Literal,
    /// `(item, count)`
    Repeat,
    Length,
    /// `(list, position)`, which is known to be in bounds.
    Get,
    /// `(list, position, default)`
    GetOr,
    /// `(list, position)`
    Index,
    /// `(list, position, item)`
    Put,
    /// `(list, position, item)`
    Update,
    /// `(list, start, part)`: overwrites as many items as `part` has.
    PutAll,
    /// `(list, start, count)`
    Part,
    /// `(list, count)`
    Take,
    /// `(list, count)`
    Drop,
    Append,
    /// `(list, position, item)`
    Insert,
    /// `(list, position)`
    Remove,
    Reverse,
    /// Of scalars other than floats, in ascending order.
    Sort,
    Zip,
    /// `(list, first)`: each item after its position.
    Enumerate,
    /// `(start, end)`: the integers between, without the end.
    Interval,
    /// `(start, last)`
    IntervalTo,
    /// `(list, size)`. The last may be shorter.
    Chunks,
    /// `(list, size)`
    ChunksExact,
    /// `(list, size)`
    Windows,
    /// `(list, step)`
    StepBy,
    /// From as many bytes as the integer has.
    FromLeBytes,
    ToLeBytes,
}

/// What running something may do besides giving a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    /// It needs the monad, but no run of translated code fails in it.
    Formal,
    Real,
}

impl Atom {
    pub fn boolean(value: bool) -> Atom {
        Atom::Scalar(Scalar::Bool, value.into())
    }

    pub fn usize(value: u128) -> Atom {
        Atom::Scalar(Scalar::USIZE, value)
    }

    pub fn var(self) -> Option<Var> {
        if let Atom::Var(var) = self { Some(var) } else { None }
    }
}

impl From<Var> for Atom {
    fn from(var: Var) -> Atom {
        Atom::Var(var)
    }
}

impl From<End> for Block {
    fn from(end: End) -> Block {
        Block { lets: Vec::new(), end }
    }
}

impl Default for Block {
    fn default() -> Block {
        End::Fail(Failure::Impossible).into()
    }
}

impl End {
    pub fn branch(condition: Atom, then: Block, otherwise: Block) -> End {
        let arms = vec![(Pattern::Scalars(vec![1]), then), (Pattern::Scalars(vec![0]), otherwise)];
        End::Match { value: condition, arms, otherwise: None }
    }
}

impl Pattern {
    pub fn vars(&self) -> &[Var] {
        if let Pattern::Variant(_, vars) = self { vars } else { &[] }
    }
}

pub type Vars = IndexVec<Var, VarDecl>;

pub fn type_of(vars: &Vars, atom: Atom) -> Type {
    match atom {
        Atom::Var(var) => vars[var].ty.clone(),
        Atom::Scalar(scalar, _) => Type::Scalar(scalar),
        Atom::Unit => Type::unit(),
    }
}

impl Function {
    pub fn inputs(&self) -> Vec<Type> {
        self.params.iter().map(|&param| self.vars[param].ty.clone()).collect()
    }
}

impl Module {
    pub fn effect_of_op(&self, vars: &Vars, op: &Op, args: &[Atom]) -> Effect {
        let real_if = |fallible| if fallible { Effect::Real } else { Effect::None };
        match op {
            Op::Payload { .. } | Op::List(ListOp::Get) => Effect::Formal,
            Op::Checked(_) | Op::Ensure(_) | Op::List(ListOp::Index | ListOp::Update) | Op::Print | Op::Fold => {
                Effect::Real
            }
            Op::Assumed => Effect::Real,
            Op::Call(function, _) => real_if(self.functions[*function].fallible),
            Op::Apply | Op::Traverse(_) => real_if(type_of(vars, args[0]).arrow().is_some_and(|arrow| arrow.fallible)),
            _ => Effect::None,
        }
    }

    pub fn effect_of(&self, vars: &Vars, expr: &Expr) -> Effect {
        match expr {
            Expr::Atom(_) | Expr::Lambda(..) => Effect::None,
            Expr::Op(op, args) => self.effect_of_op(vars, op, args),
            Expr::Block(block) => self.effect_of_block(vars, block),
        }
    }

    pub fn effect_of_block(&self, vars: &Vars, block: &Block) -> Effect {
        let own = match block.end {
            End::Fail(_) | End::Loop { .. } => return Effect::Real,
            _ => block.lets.iter().map(|(_, expr)| self.effect_of(vars, expr)).max().unwrap_or(Effect::None),
        };
        let worse = |effect: Effect, block| match effect {
            Effect::Real => effect,
            _ => effect.max(self.effect_of_block(vars, block)),
        };
        block.end.blocks().into_iter().fold(own, worse)
    }
}
