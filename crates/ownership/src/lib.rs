//! Rewrites cells with several names into plain values. This crate is internal: it has no stable interface.
//!
//! Every run of a program is, with the right choices, a run of each rewritten one that fails at the same check. So a
//! proof of a rewritten program holds of the original. `docs/ownership.md` describes the stages:
//!
//! 1. `normalise` makes every cell the target of a raw pointer, and `contexts` copies functions for their callers;
//! 2. `classes` finds which pointers may name one cell, and which cells outside code can reach;
//! 3. `fractions` infers who owns how much of each cell, and gives each owner a copy of the content;
//! 4. where that loses knowledge, `heap` keeps the cells that were used last in an explicit store.

mod classes;
mod contexts;
mod edit;
mod fractions;
mod heap;
mod normalise;
mod promote;
mod shapes;

use aplomb_ir::{Blame, CheckId, Deadline, FunctionId, Program};
use classes::Classes;
use contexts::Instances;
use shapes::Holders;
use std::collections::BTreeSet;
use std::sync::Arc;

pub use contexts::Contexts;
pub use fractions::{Conflict, Explanation, Failure, FunctionShares, Reason, Share, Unsupported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Fractions(Contexts),
    Heap,
}

impl Method {
    /// Each is worth trying only if those before it lost knowledge.
    pub const IN_ORDER: [Method; 3] =
        [Method::Fractions(Contexts::Shared), Method::Fractions(Contexts::PerCall), Method::Heap];
}

/// A program that is right only if its borrows are read as prophecies, as the Horn clauses read them.
///
/// A rewrite turns a `&mut` into a cell into one into a copy. Dataflow, search or a certificate would follow it to the
/// copy, and miss the write to the cell. So this is no [`Program`], which they take.
#[derive(Clone)]
pub struct Prophetic(Arc<Program>);

impl Prophetic {
    /// For an engine that reads borrows as prophecies, or for a program without any.
    pub fn under_prophecies(&self) -> Arc<Program> {
        self.0.clone()
    }
}

/// What is right however borrows are read is right under prophecies.
impl From<Arc<Program>> for Prophetic {
    fn from(program: Arc<Program>) -> Prophetic {
        Prophetic(program)
    }
}

pub struct Rewritten {
    pub program: Prophetic,
    /// A proof of another check says nothing of the original, since a root that leads there was left out.
    pub answers_for: BTreeSet<CheckId>,
    /// Whether every read finds what the original's would.
    pub is_exact: bool,
}

/// A program in normal form, with what is known of its cells.
struct Prepared {
    program: Program,
    holders: Holders,
    instances: Instances,
    classes: Classes,
}

impl Prepared {
    fn new(program: &Program, contexts: Contexts) -> Prepared {
        let (mut program, holders) = normalise::normalise(program);
        let instances = contexts::expand(&mut program, &holders, contexts);
        let classes = Classes::infer(&program, &holders, &instances);
        Prepared { program, holders, instances, classes }
    }

    /// `program`, which has lost these roots.
    fn rewritten(&self, mut program: Program, left_out: &[FunctionId], is_exact: bool) -> Rewritten {
        program.roots.retain(|root| !left_out.contains(root));
        // An ill-typed rewrite must prove nothing. The stage that it ends reports an internal error.
        assert_eq!(aplomb_ir::validate(&program).err().map(|invalid| invalid.to_string()), None);
        tracing::trace!("{program}");
        let answers_for = &program.checks - &Blame::new(&self.program).checks_from(left_out);
        Rewritten { program: Prophetic(Arc::new(program)), answers_for, is_exact }
    }
}

/// The checks that a rewrite could help to prove: those of the roots that use a cell.
pub fn concerned_checks(program: &Program) -> BTreeSet<CheckId> {
    let users = shapes::callers_of(program, |function| normalise::uses_cell(program, function));
    let roots: Vec<FunctionId> = program.roots.iter().copied().filter(|root| users.contains(root)).collect();
    if roots.is_empty() { BTreeSet::new() } else { Blame::new(program).checks_from(&roots) }
}

pub fn rewrite(program: &Program, method: Method, deadline: Deadline) -> Result<Rewritten, Failure> {
    let _span = tracing::info_span!("ownership", ?method).entered();
    match method {
        Method::Fractions(contexts) => fractions::rewrite(&Prepared::new(program, contexts), deadline),
        Method::Heap => Ok(heap::rewrite(&Prepared::new(program, Contexts::PerCall))),
    }
}

/// The fractions in the package's functions. Each has one signature, unless one for each call loses less.
pub fn explain(program: &Program, deadline: Deadline) -> Result<Explanation, Failure> {
    let shared = fractions::explain(&Prepared::new(program, Contexts::Shared), deadline)?;
    if shared.losses() == 0 {
        return Ok(shared);
    }
    let per_call = fractions::explain(&Prepared::new(program, Contexts::PerCall), deadline)?;
    Ok(if per_call.losses() < shared.losses() { per_call } else { shared })
}
