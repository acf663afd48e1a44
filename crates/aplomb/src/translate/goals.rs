//! A goal for each entry that the engines leave unknown.

use super::package::Translated;
use crate::assemble::entry_statuses;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::front_end::{self, Names};
use crate::options::Engines;
use crate::report::Status;
use crate::schedule;
use crate::session::Session;
use aplomb_ir::{Blame, CheckId};
use aplomb_pure::lean::Goal;
use aplomb_work::Allowance;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The name of each such entry, and what to say about it.
pub fn open_entries(session: &Arc<Session>, engines: Engines) -> Result<Vec<(String, String)>, Failure> {
    let (subjects, unread) = front_end::read(session, &Names::default())?;
    if let Some(unread) = unread.into_iter().next() {
        return Err(Failure::Unfinished(unread.reason));
    }
    let mut open = Vec::new();
    let task = |subject| schedule::Task::new(subject, engines, Allowance::until(session.deadline()));
    for (subject, outcome) in subjects.iter().zip(schedule::decide(session, subjects.iter().map(task).collect())) {
        let (program, blame) = (&*subject.program, Blame::new(&subject.program));
        let statuses = program.entries.iter().zip(entry_statuses(program, &outcome.findings, Status::Unknown));
        for (entry, _) in statuses.filter(|(_, status)| *status == Status::Unknown) {
            let is_open = |check: &CheckId| !matches!(outcome.findings.get(check), Some(Finding::Proved(_)));
            let line = |check: CheckId| {
                let span = program.sites[check.site].span;
                format!("\n* {} at {}:{}", check.kind.name(), subject.file_name(span.file), span.start.line)
            };
            let checks: BTreeSet<String> =
                blame.checks_from(&entry.functions).into_iter().filter(is_open).map(line).collect();
            let checks = String::from_iter(checks);
            open.push((entry.name.clone(), format!("`{}` does not panic. Not proved by aplomb:{checks}", entry.name)));
        }
    }
    Ok(open)
}

/// An entry that is skipped has none.
pub(super) fn goals(translated: &Translated, open: &[(String, String)]) -> Vec<Goal> {
    let Translated { source, translation, .. } = translated;
    let goal = |(export, outcome): (&aplomb_ir::parametric::Export, &Result<_, _>)| {
        let (_, doc) = open.iter().find(|(name, _)| *name == export.name)?;
        let promises = aplomb_borrows::promises(source, export.function);
        Some(Goal { function: *outcome.as_ref().ok()?, doc: doc.clone(), promises })
    };
    source.exports.iter().zip(&translation.outcomes).filter_map(goal).collect()
}
