//! The Horn clauses' views of a package: itself or a rewrite of its cells, each in more or less detail.

use super::board::{Board, View};
use crate::failure::Failure;
use crate::finding::{Finding, Proof};
use crate::session::Session;
use aplomb_horn::{Background, Detail, Rounds};
use aplomb_ir::{CheckId, Program};
use aplomb_ownership::{Contexts, Method};
use aplomb_work::Allowance;
use std::collections::BTreeSet;
use std::sync::Arc;

type Checks = BTreeSet<CheckId>;

impl Board<'_> {
    /// Gives the checks that more work might prove.
    fn solve(&mut self, view: &View, wanted: Checks, rounds: Rounds, allowance: &Allowance) -> Result<Checks, Failure> {
        let (z3, program, detail) = (self.start_solving()?, view.program.clone(), view.detail);
        let (own, deadline) = (allowance.clone(), allowance.deadline);
        let (residue, is_rewrite) = (self.residue.clone(), !Arc::ptr_eq(&program, &self.task.subject.program));
        let prove = move |_: &Session| {
            let background = match &residue {
                None => Background::Nothing,
                Some(_) if is_rewrite => Background::Loops,
                Some(residue) => Background::Program(residue),
            };
            Ok(aplomb_horn::prove(&program, &wanted, &z3, (rounds, detail, background), &own))
        };
        let mut answers = self.session.stage("the Horn solver", deadline, prove)?;
        let hopeful = answers.iter().filter(|(_, answer)| answer.as_ref().is_err_and(|it| it.may_be_overcome()));
        let hopeful = hopeful.map(|(&id, _)| id).collect();
        answers.retain(|_, answer| answer.is_ok() || detail == Detail::Plain);
        let proof = |found: Vec<aplomb_horn::Invariant>| {
            Finding::Proved(Proof::Horn(found.iter().map(ToString::to_string).collect()))
        };
        let findings = answers.into_iter().map(|(id, answer)| (id, answer.map(proof)));
        self.record(findings, |doubts| &mut doubts.horn);
        Ok(hopeful)
    }

    fn still_open(&self, checks: &Checks) -> Checks {
        checks.iter().copied().filter(|id| self.open.contains_key(id)).collect()
    }

    pub(super) fn try_view(
        &mut self,
        (program, detail): (Arc<Program>, Detail),
        wanted: &Checks,
        allowance: &Allowance,
    ) -> Result<(), Failure> {
        let mut view = View { program, detail, tried: self.still_open(wanted), hopeful: Checks::new() };
        if !view.tried.is_empty() {
            view.hopeful = self.solve(&view, view.tried.clone(), Rounds::Quick, allowance)?;
            self.views.push(view);
        }
        Ok(())
    }

    pub(super) fn try_rewrites(&mut self, wanted: &Checks, allowance: &Allowance) -> Result<(), Failure> {
        let mut outcome = Ok(());
        for method in Method::IN_ORDER {
            if self.still_open(wanted).is_empty() {
                break;
            }
            let (program, own) = (self.task.subject.program.clone(), allowance.deadline);
            let rewrite = move |_: &Session| {
                aplomb_ownership::rewrite(&program, method, own).map_err(|error| Failure::Unfinished(error.to_string()))
            };
            match self.session.stage("the rewrite of cells", own, rewrite) {
                Err(failure) => outcome = Err(failure),
                Ok(rewritten) if rewritten.is_exact || method != Method::Fractions(Contexts::Shared) => {
                    let (view, wanted) =
                        ((rewritten.program.under_prophecies(), Detail::Plain), wanted & &rewritten.answers_for);
                    self.try_view(view, &wanted, allowance)?;
                    if rewritten.is_exact {
                        break;
                    }
                }
                Ok(_) => {}
            }
        }
        outcome
    }

    pub(super) fn try_details(&mut self, wanted: &Checks, allowance: &Allowance) -> Result<(), Failure> {
        for index in 0..self.views.len() {
            let (program, wanted) = (self.views[index].program.clone(), wanted & &self.views[index].tried);
            for detail in Detail::worth_trying(&program) {
                self.try_view((program.clone(), detail), &wanted, allowance)?;
            }
        }
        Ok(())
    }

    pub(super) fn try_thoroughly(&mut self, wanted: &Checks, allowance: &Allowance) -> Result<(), Failure> {
        let mut views = std::mem::take(&mut self.views);
        views.retain(|view| !view.hopeful.is_disjoint(wanted));
        let mut outcome = Ok(());
        for view in views {
            let wanted = self.still_open(&(wanted & &view.hopeful));
            if !wanted.is_empty() {
                outcome = outcome.and(self.solve(&view, wanted, Rounds::Long, allowance).map(drop));
            }
        }
        outcome
    }
}
