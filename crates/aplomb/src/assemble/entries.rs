//! An entry's status, from those of the checks that it can lead to.

use crate::finding::{Finding, Findings};
use crate::report::Status;
use aplomb_analyses::CallGraph;
use aplomb_ir::{Blame, Cast, Origin, Program, Rvalue, StatementKind, Ty, TyKind};
use std::collections::BTreeSet;

/// One for each entry. An entry is refuted by a run of its own; another's run to a shared check leaves it unknown.
/// A check without a finding is another shard's, and counts as `elsewhere`.
pub fn entry_statuses(program: &Program, findings: &Findings, elsewhere: Status) -> Vec<Status> {
    let (blame, calls) = (Blame::new(program), CallGraph::new(program));
    let functions = || program.functions.indices();
    let is_open = |check| match findings.get(&check) {
        Some(finding) => !matches!(finding, Finding::Proved(_)),
        None => elsewhere != Status::Proved && program.checks.contains(&check),
    };
    let doubtful = calls.above(functions().filter(|&function| blame.checks_in(function).any(is_open)));

    // The other roots are closures and impls that some entry lets out. Which one is not recorded, so each entry that
    // may let code out answers for all of them.
    let entries: BTreeSet<_> = program.entries.iter().flat_map(|entry| entry.functions.iter().copied()).collect();
    let loose_code_is_doubtful = program.roots.iter().any(|root| !entries.contains(root) && doubtful.contains(root));
    let leaky = calls.above(functions().filter(|&function| {
        program.functions[function].body.statements().any(|statement| match statement {
            StatementKind::Call { callee, .. } => program.external(*callee).is_some(),
            StatementKind::Assign(_, value) => matches!(value, Rvalue::Cast(Cast::Erase, _)),
            StatementKind::Check { .. } | StatementKind::Assume { .. } => false,
        })
    }));
    let lets_code_out =
        |function| leaky.contains(&function) || hides_code(program, program.functions[function].body.output());

    let open_outlets: BTreeSet<&str> = (program.checks.iter())
        .filter(|&&check| program.outlets.contains_key(&check.site) && is_open(check))
        .map(|check| program.sites[check.site].function.as_str())
        .collect();

    let statuses = program.entries.iter_enumerated().map(|(id, entry)| {
        if findings.values().any(|finding| matches!(finding, Finding::Refuted(run) if run.entry == id)) {
            Status::Refuted
        } else if open_outlets.contains(entry.name.as_str())
            || entry.functions.iter().any(|&it| doubtful.contains(&it) || loose_code_is_doubtful && lets_code_out(it))
        {
            Status::Unknown
        } else {
            Status::Proved
        }
    });
    statuses.collect()
}

/// Whether a value can hold a closure, a function, or a type whose impls the caller cannot name.
fn hides_code(program: &Program, ty: Ty) -> bool {
    let (mut pending, mut seen) = (vec![ty], BTreeSet::new());
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        let is_unnameable =
            program.adt(ty).is_some_and(|adt| adt.origin == Origin::Package && adt.public_path.is_none());
        if is_unnameable || matches!(program.types[ty], TyKind::Closure { .. } | TyKind::FnItem(_) | TyKind::Unknown(_))
        {
            return true;
        }
        pending.extend(program.types[ty].children());
        pending.extend(program.variants(ty).unwrap_or_default().iter().flat_map(|variant| &variant.fields));
    }
    false
}
