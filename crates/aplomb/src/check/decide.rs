//! Has the engines decide each package's checks, and then the ways into those that are left.

use crate::baseline::{Baseline, Code};
use crate::cache::Caches;
use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::finding::{Finding, Outcome};
use crate::front_end::{Subject, Unread};
use crate::options::CheckOptions;
use crate::proofs::Proofs;
use crate::report::{Status, Suppression};
use crate::schedule::{self, Task};
use crate::session::Session;
use crate::ways::{BaselineNeed, Excuse, Question};
use aplomb_ir::{CheckId, SiteId};
use aplomb_work::{Allowance, Key};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Of the time that is left, what the engines may use on the checks if the ways into those may be asked for. A run that gets so far is
/// cut short in any case, and needs the ways to tell which panics are documented.
const CHECKS_SHARE: f64 = 0.9;
/// The same, if Lean is to look at what they leave.
const SHARE_BEFORE_PROOFS: f64 = 0.6;

pub struct Run<'a> {
    pub session: &'a Arc<Session>,
    pub options: &'a CheckOptions,
    pub baseline: Option<&'a Baseline>,
    pub proofs: Option<&'a Proofs>,
}

impl Run<'_> {
    /// One outcome for each package, of which the first `reported` get their ways. One whose ways cannot be listed
    /// in time joins `unread`, since a new panic could hide there.
    pub fn decide(&self, packages: &[Excuses], reported: usize, unread: &mut Vec<Unread>) -> Vec<Outcome> {
        let Run { session, options, baseline, proofs } = *self;
        let end = session.deadline();
        let caches = Caches::new(session, options);
        let caches = Vec::from_iter(packages.iter().map(|excuses| caches.open(excuses.subject)));
        let allowances =
            caches.iter().map(|it| Allowance { effort: options.effort, deadline: end, memo: it.memo.clone() });
        let allowances = Vec::from_iter(allowances);
        let mut tasks = Vec::from_iter(packages.iter().zip(&allowances).map(|(excuses, it)| self.task(excuses, it)));
        let may_need_ways = |task: &Task| !task.subject.documented.is_empty() || !task.excluded.is_empty();
        if proofs.is_some() || baseline.is_some() || tasks.iter().any(may_need_ways) {
            let deadline = end.portion(if proofs.is_some() { SHARE_BEFORE_PROOFS } else { CHECKS_SHARE });
            tasks.iter_mut().for_each(|task| task.allowance.deadline = deadline);
        }
        let mut outcomes = schedule::decide(session, tasks);
        for (position, outcome) in outcomes.iter_mut().enumerate() {
            let (excuses, allowance) = (&packages[position], &allowances[position]);
            if let Some(proofs) = proofs {
                proofs.count(session, excuses, outcome, end.portion(CHECKS_SHARE));
            }
            if position < reported && excuses.subject.harness.is_none() {
                if let Err(failure) = self.add_ways(excuses, outcome, allowance) {
                    unread.push(Unread { package: excuses.subject.package.clone(), reason: failure.reason() });
                }
                self.add_conditions(excuses, outcome, allowance);
                self.add_warnings_of_comments(excuses, outcome);
            }
            outcome.residue = None;
            caches[position].save();
            let of_ways = outcome.ways.open.values().flatten().filter_map(|way| way.finding.as_ref());
            if outcome.findings.values().chain(of_ways).any(Finding::needed_replay) {
                outcome.warnings.extend(session.native_runs.warning());
            }
            if baseline.is_none() {
                // Only a baseline asks about the others, which can be most of a large report.
                outcome.ways.open.values_mut().for_each(|ways| ways.retain(|way| way.stands_alone));
            }
        }
        outcomes
    }

    fn task<'s>(&self, excuses: &Excuses<'s>, allowance: &Allowance) -> Task<'s> {
        let Subject { name, program, harness, .. } = excuses.subject;
        let holds = |site: SiteId| self.options.shard.is_none_or(|it| it.holds(name, &program.sites[site].function));
        let mut task = Task::new(excuses.subject, self.options.engines, allowance.clone());
        task.checks.retain(|check| holds(harness.as_ref().map_or(check.site, |harness| harness.site)));
        if task.engines.search {
            task.seeds = schedule::seeds(self.session, excuses.subject);
        }
        if harness.is_none() {
            task.excluded = task.checks.iter().copied().filter(|&id| excuses.exclusion(id).is_some()).collect();
        }
        task
    }

    fn add_conditions(&self, excuses: &Excuses, outcome: &mut Outcome, allowance: &Allowance) {
        let (program, checks, own) =
            (excuses.subject.program.clone(), BTreeSet::from_iter(open_checks(outcome)), allowance.clone());
        if !checks.is_empty() {
            let find = move |_: &Session| {
                let inputs = ("conditions", Key::of(&program), &checks);
                Ok(own.remember(inputs, || aplomb_dataflow::conditions(&program, &checks, &own)))
            };
            outcome.conditions = self.session.stage("conditions", allowance.deadline, find).unwrap_or_default();
        }
    }

    fn add_ways(&self, excuses: &Excuses, outcome: &mut Outcome, allowance: &Allowance) -> Result<(), Failure> {
        let excuse = |id| match excuses.of(id)? {
            Suppression::Exclusion { .. } => Some((id, Excuse::Exclusion)),
            _ => Some((id, Excuse::Comment)),
        };
        let code = self.baseline.map(|_| Code::new(excuses.subject));
        let needs = self.baseline.zip(code.as_ref()).map(|(baseline, code)| baseline.needs(code, &outcome.findings));
        let question = Question {
            session: self.session,
            subject: excuses.subject,
            engines: self.options.engines,
            allowance,
            residue: outcome.residue.take(),
            excused: open_checks(outcome).filter_map(excuse).collect(),
            is_excluded: &|id| excuses.exclusion(id).is_some(),
            baseline: needs.as_ref().map(|needs| needs as BaselineNeed),
        };
        outcome.ways = question.answer(&mut outcome.findings)?;
        if let count @ 1.. = outcome.ways.left_out {
            outcome.warnings.push(format!(
                "too many functions of `{}` reach {count} of its documented findings to tell whether they all document \
                 them, so those count as not documented (see --effort)",
                excuses.subject.name
            ));
        }
        Ok(())
    }

    fn add_warnings_of_comments(&self, excuses: &Excuses, outcome: &mut Outcome) {
        let ways = outcome.ways.open.values().flatten().map(|open| &open.way);
        let calls = ways.flat_map(|way| {
            way.call.into_iter().chain(way.last_call).map(|site| CheckId { site, kind: way.check.kind })
        });
        let findings = Vec::from_iter(open_checks(outcome).chain(calls));
        // Only a whole run shows that a comment is idle.
        let is_whole = !self.options.is_narrowed() && self.options.shard.is_none();
        outcome.warnings.extend(excuses.comments.warnings(is_whole.then_some(&findings)));
    }
}

fn open_checks(outcome: &Outcome) -> impl Iterator<Item = CheckId> {
    outcome.findings.iter().filter(|(_, finding)| finding.status() != Status::Proved).map(|(&id, _)| id)
}
