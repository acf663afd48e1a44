//! Certificates, and the Lean program that checks them. This crate is internal: it has no stable interface.
//!
//! `export` lowers the IR to its core `language`, whose semantics is in `lean/Core`. `search` finds a certificate for
//! it, and the [`Checker`], proved sound in `lean/Checker`, accepts or rejects that. `docs/certificates.md` says more.
//! `analysis` has the same program run the sign and constant analyses of `lean/Theory`.

mod analysis;
mod certificate;
mod checker;
mod export;
mod hints;
mod language;
mod plan;
mod search;

pub use analysis::{Analysis, Answer, Questions};
pub use certificate::Certificate;
pub use checker::{Checker, Ruling, Unavailable, lake};
pub use export::entry_of;
pub use language::{Failure, Program};
pub use plan::Plan;

use aplomb_dataflow::TypeInvariant;
use aplomb_ir::{Blame, CheckId, Deadline};
use export::Exporter;
use std::collections::BTreeSet;

/// The version of the checker's files. Each only adds to the one before.
pub const FORMAT: u64 = 2;

/// What the checker is given, and the plan under which the IR was lowered.
pub struct Draft {
    pub plan: Plan,
    pub program: Program,
    pub certificate: Certificate,
}

/// A certificate for as many of the `wanted` checks as the search finds within its counts of work. It starts from the
/// `invariants` of structs, and keeps what it can confirm of them.
pub fn draft(
    program: &aplomb_ir::Program,
    wanted: &BTreeSet<CheckId>,
    invariants: &[TypeInvariant],
    deadline: Deadline,
) -> Draft {
    let (blame, hints) = (Blame::new(program), hints::pools(program, invariants));
    let exporter = Exporter::new(program, &blame, &Vec::from_iter(hints.iter().map(|hint| hint.0.clone())));
    let (mut plan, calls) = Plan::new(program, &blame, &exporter.pools, wanted);
    let guesses = hints.into_iter().filter(|hint| plan.pools.iter().any(|pool| pool.adt == hint.0.adt));
    let guesses = guesses.map(|hint| hint.1).collect();
    let (program, certificate) = search::search(&exporter, (&mut plan, &calls), wanted, guesses, deadline);
    Draft { plan, program, certificate }
}

pub fn lower(program: &aplomb_ir::Program, plan: &Plan) -> Program {
    Exporter::new(program, &Blame::new(program), &plan.pools).export(plan, &program.roots)
}
