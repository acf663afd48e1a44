//! The [ways](crate::ways) into a report's checks, and the findings that some of them become.

use super::{Check, Place, Report, Status, Suppression};
use crate::cli::CheckArgs;
use crate::doubts::{CauseKind, Unknown};
use crate::excuses::Excuses;
use crate::schedule::Finding;
use crate::sources::Sources;
use crate::ways::{OpenWay, Standing, Way};
use aplomb_ir::CheckId;

const UNTRIED: &str = "more calls lead to findings than the engines can take one by one";

/// One that is not proved.
pub struct WayIn {
    pub way: Way,
    /// Absent if no engine was given it.
    pub status: Option<Status>,
    /// The finding that it would be. Absent if the check is in the root.
    at_call: Option<Check>,
    at_last_call: Option<Check>,
    stands_alone: bool,
    pub novelty: Novelty,
}

/// What a baseline says of a way.
#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    Recorded,
    New,
    /// The root's call is old, and the last call is new.
    NewBelow,
}

impl WayIn {
    pub(super) fn new(args: &CheckArgs, excuses: &Excuses, open: &OpenWay, sources: &mut Sources) -> WayIn {
        let OpenWay { way, finding, stands_alone } = open;
        let subject = excuses.subject;
        let mut finding_at = |site| {
            let untried = Finding::Unknown(Unknown::new(UNTRIED.to_owned(), CauseKind::Budget.alone()));
            let id = CheckId { site, kind: way.check.kind };
            let mut check = Check::new(args, subject, (id, finding.as_ref().unwrap_or(&untried)), false, sources);
            let target = Place::new(subject, way.check);
            let what = match way.standing {
                Standing::AgainstDocs => "a documented panic",
                Standing::AgainstExcusedGuard => "an excused guard",
                Standing::Announced | Standing::Plain => "a finding",
            };
            let Place { function, path, line, .. } = &target;
            let lead = format!("this call leads to {what} in `{function}` ({path}:{line})");
            check.reason = check.reason.map(|reason| format!("{lead}: {reason}"));
            if let Some(run) = &mut check.counterexample {
                let is_this_call = |call: &Place| call.start() == check.place.start() && call.file == check.place.file;
                run.calls.truncate(run.calls.iter().position(is_this_call).unwrap_or(0));
            }
            let documented = way.standing == Standing::Announced;
            Check { leads_to: Some(target), documented, suppressed: excuses.of(id), ..check }
        };
        let (at_call, at_last_call) = (way.call.map(&mut finding_at), way.last_call.map(&mut finding_at));
        let status = finding.as_ref().map(Finding::status);
        WayIn { way: way.clone(), status, at_call, at_last_call, stands_alone: *stands_alone, novelty: Novelty::New }
    }

    /// Whether only a baseline could keep it from failing the run.
    pub fn counts(&self, is_check_open: bool) -> bool {
        (is_check_open || self.stands_alone) && self.at_call.iter().chain(&self.at_last_call).all(Check::is_open)
    }
}

impl Report {
    /// Adds a finding at each call that breaks a precondition, or that is a new way into a check in the baseline.
    pub fn add_findings_at_calls(&mut self) {
        let mut found = Vec::new();
        for check in &mut self.checks {
            let is_in_baseline = matches!(check.suppressed, Some(Suppression::Baseline));
            for way in std::mem::take(&mut check.ways) {
                let is_finding = way.stands_alone || (is_in_baseline && way.novelty != Novelty::Recorded);
                let is_below = way.novelty == Novelty::NewBelow || way.at_last_call.iter().any(|it| !it.is_open());
                let at_call = way.at_last_call.filter(|_| is_below).or(way.at_call);
                let Some(mut at_call) = at_call.filter(|_| is_finding) else { continue };
                if way.novelty == Novelty::Recorded {
                    at_call.suppressed.get_or_insert(Suppression::Baseline);
                }
                found.push(at_call);
            }
        }
        for check in &found {
            let Some(run) = &check.counterexample else { continue };
            let entries =
                self.entries.iter_mut().filter(|it| it.package == check.place.package && it.name == run.entry);
            for entry in entries {
                entry.status = Status::Refuted;
                entry.within_shard = entry.within_shard.and(Some(Status::Refuted));
            }
        }
        self.checks.extend(found);
        self.sort_checks();
    }

    /// Of the findings at one call that have one kind, only the worst stay: of those that are announced, of those
    /// that are not, and of those that are excused.
    pub(super) fn sort_checks(&mut self) {
        let class = |check: &Check| (check.leads_to.is_some(), check.suppressed.is_some(), check.documented);
        self.checks.sort_by(|left, right| {
            let by_place = left.place.order().cmp(&right.place.order());
            by_place.then(class(left).cmp(&class(right))).then(right.status.cmp(&left.status))
        });
        self.checks.dedup_by(|later, first| {
            later.leads_to.is_some() && class(later) == class(first) && later.place.order() == first.place.order()
        });
    }
}
