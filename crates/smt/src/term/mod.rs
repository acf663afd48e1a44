//! Well-sorted terms, shared by reference counting. Nothing here recurses over a term's depth except into quantifiers.

mod build;
mod fold;
mod op;
mod print;
mod rewrite;

pub use op::Op;

use crate::{BigInt, Sort, Var};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// Cheap to clone and to hash. Equality is structural. The builders panic on operands of the wrong sort.
#[derive(Clone)]
pub struct Term(Arc<Node>);

struct Node {
    kind: Kind,
    args: Vec<Term>,
    sort: Sort,
    hash: u64,
}

/// A term without its [`Term::args`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool(bool),
    Int(BigInt),
    /// The bits beyond the sort's width are zero.
    BitVec(u128),
    Var(Var),
    Apply(Op),
    /// Its one argument is its body.
    Quantified(Quantifier, Vec<Var>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

#[derive(Debug, thiserror::Error)]
#[error("{op:?} does not apply to {sorts:?}")]
pub struct IllSorted {
    op: Box<Op>,
    sorts: Vec<Sort>,
}

impl Term {
    fn new(kind: Kind, args: Vec<Term>, sort: Sort) -> Term {
        let hash = FxBuildHasher.hash_one((&kind, &args, &sort));
        Term(Arc::new(Node { kind, args, sort, hash }))
    }

    pub fn bool(value: bool) -> Term {
        Term::new(Kind::Bool(value), Vec::new(), Sort::Bool)
    }

    pub fn int(value: impl Into<BigInt>) -> Term {
        Term::new(Kind::Int(value.into()), Vec::new(), Sort::Int)
    }

    /// The low `bits` bits of `value`.
    pub fn bit_vec(value: u128, bits: u32) -> Term {
        Term::new(Kind::BitVec(value & (u128::MAX >> (128 - bits))), Vec::new(), Sort::BitVec(bits))
    }

    /// Applies `op`, and folds what is plainly constant.
    pub fn try_apply(op: Op, args: Vec<Term>) -> Result<Term, IllSorted> {
        let Some(sort) = op.result(&args) else {
            return Err(IllSorted { op: op.into(), sorts: args.iter().map(|arg| arg.sort().clone()).collect() });
        };
        Ok(fold::apply(op, args, sort))
    }

    #[track_caller]
    pub fn apply(op: Op, args: impl IntoIterator<Item = Term>) -> Term {
        Term::try_apply(op, args.into_iter().collect()).expect("terms are well sorted")
    }

    pub fn quantified(quantifier: Quantifier, vars: Vec<Var>, body: &Term) -> Term {
        assert_eq!(*body.sort(), Sort::Bool, "only a formula can be quantified");
        if vars.is_empty() || body.as_bool().is_some() {
            return body.clone();
        }
        Term::new(Kind::Quantified(quantifier, vars), vec![body.clone()], Sort::Bool)
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn args(&self) -> &[Term] {
        &self.0.args
    }

    pub fn sort(&self) -> &Sort {
        &self.0.sort
    }

    pub fn op(&self) -> Option<&Op> {
        if let Kind::Apply(op) = self.kind() { Some(op) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind() { Some(*value) } else { None }
    }

    pub fn as_int(&self) -> Option<&BigInt> {
        if let Kind::Int(value) = self.kind() { Some(value) } else { None }
    }

    pub fn as_bit_vec(&self) -> Option<u128> {
        if let Kind::BitVec(value) = self.kind() { Some(*value) } else { None }
    }

    pub fn as_var(&self) -> Option<&Var> {
        if let Kind::Var(var) = self.kind() { Some(var) } else { None }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind(), Kind::Bool(_) | Kind::Int(_) | Kind::BitVec(_))
    }
}

impl From<Var> for Term {
    fn from(var: Var) -> Term {
        let sort = var.sort.clone();
        Term::new(Kind::Var(var), Vec::new(), sort)
    }
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Eq for Term {}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        // Each pair of nodes is compared once, or two equal graphs could take exponential time.
        let (mut compared, mut pending) = (FxHashSet::default(), Vec::new());
        let mut next = Some((&self.0, &other.0));
        while let Some((left, right)) = next {
            if !Arc::ptr_eq(left, right) {
                if (left.hash, left.args.len(), &left.sort, &left.kind)
                    != (right.hash, right.args.len(), &right.sort, &right.kind)
                {
                    return false;
                }
                if !left.args.is_empty() && compared.insert((Arc::as_ptr(left), Arc::as_ptr(right))) {
                    pending.extend(left.args.iter().zip(&right.args).map(|(left, right)| (&left.0, &right.0)));
                }
            }
            next = pending.pop();
        }
        true
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // A long run makes a term too deep to drop by recursion.
        while let Some(arg) = self.args.pop() {
            if let Some(mut node) = Arc::into_inner(arg.0) {
                self.args.append(&mut node.args);
            }
        }
    }
}
