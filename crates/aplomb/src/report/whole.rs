//! The whole report, and what follows from its checks.

use super::check::{Accepted, Check, Novelty, Suppression};
use super::status::Status;
use super::{groups, tally};
use crate::options::FailOn;
use crate::shard::Part;
use aplomb_ir::Limit;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::ExitCode;

pub const SCHEMA: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    /// False if `--timeout` or `--memory` cut the run short, so that another run might decide more.
    #[serde(default = "is_complete_by_default")]
    pub complete: bool,
    pub verdict: Status,
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
    /// The version that ran, if any did.
    pub z3: Option<String>,
    /// How many checks are; only with `--certify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certified: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    pub packages: Vec<Package>,
    pub functions: Functions,
    pub entries: Vec<Entry>,
    pub checks: Vec<Check>,
    /// The findings by cause, in the order in which to read them.
    #[serde(skip_deserializing)]
    pub groups: Vec<groups::Group>,
    /// The baseline's entries that excuse nothing.
    pub stale: Vec<Accepted>,
    #[serde(skip_deserializing)]
    pub causes: Vec<tally::Tally>,
    /// Only with `--verbose`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_invariants: Option<Vec<TypeInvariant>>,
    /// Where each `path` starts.
    #[serde(skip)]
    pub base: PathBuf,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    /// Cargo's.
    pub id: Option<String>,
    pub path: String,
    #[serde(skip)]
    pub library: Option<aplomb_rustc::BuiltLibrary>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct TypeInvariant {
    pub package: String,
    pub name: String,
    pub facts: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Functions {
    pub total: usize,
    pub read: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub package: String,
    pub name: String,
    pub status: Status,
    /// In a shard's report: the status if all the checks of the other shards are proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_shard: Option<Status>,
}

fn is_complete_by_default() -> bool {
    true
}

pub fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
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
    pub fn sort_checks(&mut self) {
        let class = |check: &Check| (check.leads_to.is_some(), check.suppressed.is_some(), check.documented);
        self.checks.sort_by(|left, right| {
            let by_place = left.place.order().cmp(&right.place.order());
            by_place.then(class(left).cmp(&class(right))).then(right.status.cmp(&left.status))
        });
        self.checks.dedup_by(|later, first| {
            later.leads_to.is_some() && class(later) == class(first) && later.place.order() == first.place.order()
        });
    }

    /// Makes that the first of the warnings.
    pub fn mark_cut_short(&mut self, limit: Limit) {
        let flag = match limit {
            Limit::Timeout => "--timeout",
            Limit::Memory => "--memory",
        };
        self.complete = false;
        self.warnings.insert(0, format!("{flag} cut this run short, so a larger one may decide more checks"));
    }

    /// Decides which findings fail the run. Code that was not read always does.
    pub fn judge(&mut self, fail_on: impl Fn(&str) -> FailOn) {
        for check in &mut self.checks {
            let is_refuted = check.status == Status::Refuted;
            check.fails = check.is_unread()
                || match fail_on(&check.place.package) {
                    FailOn::Unproved => check.is_open(),
                    FailOn::Unexpected => check.is_open() && !check.documented,
                    FailOn::Refuted => check.is_open() && is_refuted,
                    FailOn::Undocumented => check.is_open() && is_refuted && !check.documented,
                };
        }
    }

    /// Fills in what follows from the checks.
    pub fn conclude(&mut self) {
        self.verdict = self.checks.iter().map(|check| check.status).max().unwrap_or(Status::Proved);
        self.certified = self.certified.map(|_| self.checks.iter().filter(|it| it.certified == Some(true)).count());
        self.causes = tally::rank(&self.checks);
        self.groups = groups::gather(&mut self.checks);
    }

    /// The worst of the findings that fail.
    pub fn outcome(&self) -> Status {
        self.checks.iter().filter(|check| check.fails).map(|check| check.status).max().unwrap_or(Status::Proved)
    }

    pub fn exit_code(&self) -> ExitCode {
        self.outcome().exit_code()
    }

    /// Prepares a shard's report for [`Report::joined`].
    pub fn take_part(&mut self) -> Option<Part> {
        self.entries.iter_mut().for_each(|entry| entry.status = entry.within_shard.take().unwrap_or(entry.status));
        self.shard.take()
    }

    /// Of two shards of one run.
    pub fn joined(mut self, other: Report) -> Report {
        self.entries
            .iter_mut()
            .zip(other.entries)
            .for_each(|(entry, other)| entry.status = entry.status.max(other.status));
        // Each shard tells of the code that it did not read.
        self.checks.extend(other.checks.into_iter().filter(|check| !check.is_unread()));
        self.sort_checks();
        self.stale.extend(other.stale);
        self.stale.sort();
        add_new(&mut self.assumptions, other.assumptions);
        if self.complete && !other.complete {
            self.warnings.splice(..0, other.warnings.first().cloned());
        }
        add_new(&mut self.warnings, other.warnings);
        self.type_invariants.iter_mut().zip(other.type_invariants).for_each(|(known, more)| add_new(known, more));
        Report { z3: self.z3.or(other.z3), complete: self.complete && other.complete, ..self }
    }

    /// Finds the sources of a report that was read from a file.
    pub fn locate(&mut self, base: PathBuf) {
        for check in self.checks.iter_mut().filter(|check| !check.is_unread()) {
            let calls = check.counterexample.iter_mut().flat_map(|run| &mut run.calls);
            calls
                .chain(&mut check.leads_to)
                .chain([&mut check.place])
                .for_each(|place| place.source = Some(base.join(&place.path)));
        }
        self.base = base;
    }

    pub fn count(&self, status: Status) -> usize {
        self.checks.iter().filter(|check| check.status == status).count()
    }
}
