//! When a package's binaries are worth searching, and the step that does it.

use super::audit;
use super::board::Board;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::native_runs::NativeRuns;
use crate::replay::application::{self, Quest};
use crate::report::Status;
use crate::session::Session;
use aplomb_ir::{Access, CheckId, Program};
use aplomb_work::Allowance;
use std::collections::BTreeSet;

/// A program that calls nothing in these has one run, which the interpreter has tried.
const SOURCES_OF_INPUT: [&str; 6] =
    ["std::env::", "std::fs::", "std::io::stdin", "std::net::", "std::os::", "std::thread::"];

fn takes_input(program: &Program) -> bool {
    let mut names = program.functions.iter().map(|it| &it.name).chain(program.externals.iter().map(|it| &it.name));
    names.any(|name| SOURCES_OF_INPUT.iter().any(|start| name.starts_with(start)))
}

impl Board<'_> {
    /// Whether it has a binary that may take inputs, and it may have a compiled search. Such a run tries any path and any
    /// argument, so `--unconfined` does not allow it.
    pub(super) fn has_application(&self) -> bool {
        let program = &self.task.subject.program;
        let Some(package) = self.task.subject.package.as_ref().filter(|it| it.id().is_some()) else { return false };
        self.task.seeds.is_some()
            && matches!(self.session.native_runs, NativeRuns::Confined)
            && program.entries.iter().any(|entry| matches!(entry.access, Access::Main(_)))
            && (package.has_dependencies() || takes_input(program))
    }

    pub(super) fn run_applications(&mut self, wanted: BTreeSet<CheckId>, allowance: Allowance) -> Result<(), Failure> {
        self.session.progress.step("Running", &self.task.subject.name);
        let (subject, deadline) = (self.task.subject.clone(), allowance.deadline);
        let proved = self.decided.iter().filter(|(_, finding)| finding.status() == Status::Proved).map(|(&id, _)| id);
        let seeds = self.task.seeds.as_deref().cloned().unwrap_or_default();
        let quest = Quest { wanted: wanted.clone(), proved: proved.collect(), seeds };
        let search = move |session: &Session| application::search(session, &subject, &quest, &allowance);
        let searched = self.session.stage("the search of the binaries", deadline, search);
        self.lacks_build |= searched.is_err();
        let searched = searched?;

        for (_, doubts) in self.open.iter_mut().filter(|(id, _)| wanted.contains(id)) {
            doubts.unfinished.extend(searched.notes.iter().cloned());
        }
        let outcomes = Vec::from_iter(searched.refutations.into_iter().map(|(id, refutation)| (id, Ok(refutation))));
        if audit::is_possible(&self.task.subject.program) {
            audit::overrule(&mut self.decided, &outcomes);
        }
        let findings = outcomes.into_iter().map(|(id, outcome)| (id, outcome.map(Finding::Refuted)));
        self.record(findings, |doubts| &mut doubts.replay);
        Ok(())
    }
}
