//! Has the engines decide each package's checks, and then the ways into those that are left.

use crate::baseline::{Baseline, Code};
use crate::cache::Cache;
use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::finding::{Finding, Outcome};
use crate::front_end::{Subject, Unread};
use crate::options::CheckOptions;
use crate::report::{Status, Suppression};
use crate::schedule::{self, FEW_CHECKS, Task};
use crate::session::Session;
use crate::ways::{self, BaselineNeed, Excuse, Question};
use aplomb_ir::{CheckId, Deadline, SiteId};
use std::sync::Arc;
use std::time::Instant;

/// Of the time that is left after reading, what the engines may use if their proofs are to be certified.
const ENGINES_SHARE: f64 = 0.7;
/// Of their time, what they may use on the checks if the ways into those may be asked for.
const CHECKS_SHARE: f64 = 0.8;

pub struct Run<'a> {
    pub session: &'a Arc<Session>,
    pub options: &'a CheckOptions,
    pub baseline: Option<&'a Baseline>,
}

impl Run<'_> {
    /// One outcome for each package, of which the first `reported` get their ways. One whose ways cannot be listed
    /// in time joins `unread`, since a new panic could hide there.
    pub fn decide(&self, packages: &[Excuses], reported: usize, unread: &mut Vec<Unread>) -> Vec<Outcome> {
        let Run { session, options, baseline } = *self;
        let end = session.deadline().portion(if options.certify { ENGINES_SHARE } else { 1.0 });
        let mut tasks = Vec::from_iter(packages.iter().map(|excuses| self.task(excuses)));
        let may_need_ways = |task: &Task| !task.subject.documented.is_empty() || !task.excluded.is_empty();
        let is_shared = baseline.is_some() || tasks.iter().any(may_need_ways);
        let deadline = end.portion(if is_shared { CHECKS_SHARE } else { 1.0 });
        let caches = Vec::from_iter(tasks.iter_mut().map(|task| Cache::open(session, options, task, end)));
        let start = Instant::now();
        let mut outcomes = schedule::decide(session, options.engines, tasks, deadline);
        let used = start.elapsed();
        for (position, (mut cache, outcome)) in caches.into_iter().zip(&mut outcomes).enumerate() {
            let excuses = &packages[position];
            if position < reported && excuses.subject.harness.is_none() {
                let mut unkept = ways::Known::default();
                let known = cache.as_mut().map_or(&mut unkept, |cache| &mut cache.ways);
                let own = end.portion(1.0 / (reported - position) as f64);
                if let Err(failure) = self.add_ways(excuses, outcome, known, own) {
                    unread.push(Unread { package: excuses.subject.package.clone(), reason: failure.reason() });
                }
                self.add_warnings_of_comments(excuses, outcome);
            }
            if let Some(cache) = cache {
                cache.save(session, outcome, used);
            }
            let of_ways = outcome.ways.open.values().flatten().filter_map(|way| way.finding.as_ref());
            if outcome.findings.values().chain(of_ways).any(Finding::needed_replay) {
                outcome.warnings.extend(session.native_runs.warning());
            }
        }
        outcomes
    }

    fn task<'s>(&self, excuses: &Excuses<'s>) -> Task<'s> {
        let Subject { name, program, harness, .. } = excuses.subject;
        let holds = |site: SiteId| self.options.shard.is_none_or(|it| it.holds(name, &program.sites[site].function));
        let mut task = Task::new(excuses.subject);
        task.checks.retain(|check| holds(harness.as_ref().map_or(check.site, |harness| harness.site)));
        task.is_thorough = self.is_thorough(excuses.subject, task.checks.len());
        if harness.is_none() {
            task.excluded = task.checks.iter().copied().filter(|&id| excuses.exclusion(id).is_some()).collect();
        }
        task
    }

    fn is_thorough(&self, subject: &Subject, check_count: usize) -> bool {
        let is_single_file = subject.package.as_ref().is_none_or(|package| package.id().is_none());
        self.options.thorough || !subject.names.entries.is_empty() || is_single_file || check_count <= FEW_CHECKS
    }

    fn add_ways(
        &self,
        excuses: &Excuses,
        outcome: &mut Outcome,
        known: &mut ways::Known,
        deadline: Deadline,
    ) -> Result<(), Failure> {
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
            is_thorough: self.is_thorough(excuses.subject, outcome.findings.len()),
            excused: open_checks(outcome).filter_map(excuse).collect(),
            is_excluded: &|id| excuses.exclusion(id).is_some(),
            baseline: needs.as_ref().map(|needs| needs as BaselineNeed),
        };
        outcome.ways = question.answer(&mut outcome.findings, known, deadline)?;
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
