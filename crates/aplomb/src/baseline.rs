//! The findings that a project has accepted. What one release wrote, every later one must read.

use crate::digest::Digest;
use crate::report::{Check, Report, Status, Suppression};
use crate::session::Failure;
use crate::sources::read_versioned;
use crate::write_atomically;
use aplomb_ir::CheckKind;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    format: u64,
    findings: Vec<Accepted>,
}

/// It has no line, so that the file changes only when a finding does. Two findings may have equal entries.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub package: String,
    pub function: String,
    pub kind: CheckKind,
    /// For people to read.
    pub code: String,
    pub fingerprint: Digest,
    pub status: Status,
}

pub struct Baseline {
    path: PathBuf,
    findings: Vec<Accepted>,
}

impl Baseline {
    pub fn open(path: PathBuf, must_exist: bool) -> Result<Baseline, Failure> {
        let findings = match must_exist || path.exists() {
            true => read_versioned::<File>(&path, "a baseline", ("format", FORMAT))?.findings,
            false => Vec::new(),
        };
        Ok(Baseline { path, findings })
    }

    /// Replaces the entries of the functions that the report `covers`, and keeps the others.
    pub fn update(&mut self, report: &Report, covers: impl Fn(&Accepted) -> bool) -> Result<(), Failure> {
        if let Some(reason) = report.checks.iter().find(|check| check.is_unread()).and_then(|it| it.reason.as_ref()) {
            return Err(Failure::BadInput(format!(
                "the baseline is left as it was, since some code was not read: {reason}"
            )));
        }
        self.findings.retain(|accepted| !covers(accepted));
        self.findings.extend(report.checks.iter().filter(|check| check.is_open()).map(Accepted::of));
        self.findings.sort();
        let json = serde_json::to_string_pretty(&File { format: FORMAT, findings: self.findings.clone() });
        write_atomically(&self.path, (json.expect("every key is a string") + "\n").as_bytes())
    }

    /// Lets each entry excuse one finding that is no worse than it was, and lists those that are left over.
    pub fn apply(&self, report: &mut Report, covers: impl Fn(&Accepted) -> bool) {
        let mut unused = self.findings.clone();
        for status in [Status::Refuted, Status::Unknown] {
            for check in report.checks.iter_mut().filter(|it| it.status == status && it.is_open() && !it.is_unread()) {
                let fitting = unused
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| it.fingerprint == check.fingerprint && it.status >= status);
                if let Some((position, _)) = fitting.min_by_key(|(_, it)| it.status) {
                    unused.remove(position);
                    check.suppressed = Some(Suppression::Baseline);
                }
            }
        }
        report.stale = unused.into_iter().filter(covers).collect();
    }
}

impl Accepted {
    fn of(Check { place, code, fingerprint, status, .. }: &Check) -> Accepted {
        let (package, function, kind) = (place.package.clone(), place.function.clone(), place.kind);
        Accepted { package, function, kind, code: code.clone(), fingerprint: fingerprint.clone(), status: *status }
    }
}
