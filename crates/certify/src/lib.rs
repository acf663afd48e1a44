//! Certificates, and the Lean program that checks them. This crate is internal: it has no stable interface.
//!
//! `export` lowers the IR to its core `language`, whose semantics is in `lean/Core`. `search` finds a certificate for
//! it, and the [`Checker`], proved sound in `lean/Checker`, accepts or rejects that. `docs/certificates.md` says more.

mod certificate;
mod checker;
mod export;
mod language;
mod plan;
mod search;

pub use certificate::Certificate;
pub use checker::{Checker, Ruling, Unavailable};
pub use export::entry_of;
pub use language::{Failure, Program};
pub use plan::Plan;

use aplomb_ir::{Blame, CheckId, Deadline};
use export::Exporter;
use std::collections::BTreeSet;

/// What the checker is given, and the plan under which the IR was lowered.
pub struct Draft {
    pub plan: Plan,
    pub program: Program,
    pub certificate: Certificate,
}

/// A certificate for as many of the `wanted` checks as can be found by the deadline.
pub fn draft(program: &aplomb_ir::Program, wanted: &BTreeSet<CheckId>, deadline: Deadline) -> Draft {
    let blame = Blame::new(program);
    let (mut plan, calls) = Plan::new(program, &blame, wanted);
    let (program, certificate) =
        search::search(program, &Exporter::new(program, &blame), (&mut plan, &calls), wanted, deadline);
    Draft { plan, program, certificate }
}

pub fn lower(program: &aplomb_ir::Program, plan: &Plan) -> Program {
    Exporter::new(program, &Blame::new(program)).export(plan)
}
