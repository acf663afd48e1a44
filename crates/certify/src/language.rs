//! The core of the IR, as `lean/Core/Syntax.lean` defines and explains it.

use aplomb_ir::{CheckId, CheckKind, SiteId};
use aplomb_numeric::{Linear, Number};
use serde::{Deserialize, Serialize};

pub type Path = smallvec::SmallVec<[u32; 6]>;
pub type Sum = Linear<Path>;
/// Holds if no sum is negative.
pub type Condition = Vec<Sum>;

/// The parts of a value: what a shared reference shows, then an enum's discriminant, a sequence's length, and the
/// fields, which are numbered across all variants. A sequence's items are its fields, and a trait object's type is its
/// discriminant.
pub const CONTENT: u32 = 0;
pub const DISCRIMINANT: u32 = 1;
pub const LENGTH: u32 = 2;
pub const FIRST_FIELD: u32 = 3;

pub fn path(parts: &[u32]) -> Path {
    Path::from_slice(parts)
}

pub fn joined(base: &[u32], parts: &[u32]) -> Path {
    base.iter().chain(parts).copied().collect()
}

pub fn within<V: Clone + Ord>(value: &Linear<V>, low: Number, high: Number) -> Vec<Linear<V>> {
    vec![value.clone().offset(-low), (-value).offset(high)]
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    Direct { path: Path },
    Through { pointer: Box<Place>, parts: Path },
    Outside,
}

impl Place {
    pub fn slot(slot: u32) -> Place {
        Place::Direct { path: path(&[slot]) }
    }

    pub fn part(mut self, selector: u32) -> Place {
        if let Place::Direct { path: parts } | Place::Through { parts, .. } = &mut self {
            parts.push(selector);
        }
        self
    }

    pub fn pointee(self) -> Place {
        if self == Place::Outside { self } else { Place::Through { pointer: Box::new(self), parts: Path::new() } }
    }
}

impl From<Path> for Place {
    fn from(path: Path) -> Place {
        Place::Direct { path }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Modulo,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    pub site: Option<SiteId>,
    pub kind: CheckKind,
}

impl Failure {
    pub fn check(self) -> Option<CheckId> {
        Some(CheckId { site: self.site?, kind: self.kind })
    }
}

impl From<CheckId> for Failure {
    fn from(CheckId { site, kind }: CheckId) -> Failure {
        Failure { site: Some(site), kind }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Statement {
    Copy { target: Place, source: Place },
    Select { target: Path, source: Place, selector: Box<Sum> },
    IsInside { target: Path, place: Place },
    Borrow { target: Place, source: Place },
    Forget { target: Place },
    Release { place: Place },
    Unlink { path: Path },
    Assign { target: Path, value: Box<Sum> },
    Compute { target: Path, operator: Operator, left: Box<Sum>, right: Box<Sum> },
    Test { target: Path, condition: Condition },
    Typed { path: Path, signed: bool, bits: u32 },
    Assume { condition: Condition },
    Check { condition: Condition, failure: Failure },
    MayFail { failures: Vec<Failure> },
    HandOut { pool: usize, values: Vec<Sum> },
    TakeIn { pool: usize, values: Vec<Sum> },
    Call { function: usize, frame: u32, result: u32, site: Option<SiteId> },
    CallApart { function: usize, memory: u32, result: u32, site: Option<SiteId> },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Terminator {
    Branch {
        targets: Vec<(Condition, usize)>,
    },
    #[default]
    Exit,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
}

impl Block {
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Call { function, .. } | Statement::CallApart { function, .. } => Some(*function),
            _ => None,
        })
    }

    pub fn successors(&self) -> impl Iterator<Item = usize> {
        let targets = if let Terminator::Branch { targets } = &self.terminator { &targets[..] } else { &[] };
        targets.iter().map(|target| target.1)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Program {
    /// One that nothing calls has no blocks.
    pub functions: Vec<Vec<Block>>,
    pub roots: Vec<usize>,
}

impl Program {
    /// Of `count` functions, those that the roots reach, each asked for once.
    pub fn reached(roots: Vec<usize>, count: usize, mut function: impl FnMut(usize) -> Vec<Block>) -> Program {
        let (mut functions, mut pending) = (vec![Vec::new(); count], roots.clone());
        while let Some(number) = pending.pop() {
            if functions[number].is_empty() {
                functions[number] = function(number);
                pending.extend(functions[number].iter().flat_map(Block::callees));
            }
        }
        Program { functions, roots }
    }

    pub fn drop_unreached(&mut self) {
        let Program { functions, roots } = self;
        *self = Program::reached(roots.clone(), functions.len(), |number| std::mem::take(&mut functions[number]));
    }
}
