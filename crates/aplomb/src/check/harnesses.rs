//! Adds to the engines' results what Kani's harnesses need besides: their [`Obligations`](kani::Obligations).

use crate::doubts::Unknown;
use crate::finding::{Finding, Outcome};
use crate::front_end::Subject;
use crate::front_end::kani::{self, Probe};
use crate::report::{CauseKind, Check, Place};
use std::collections::{BTreeMap, BTreeSet};

/// The subjects, and after them one for each that has probes.
pub fn with_probes(subjects: &[Subject]) -> Vec<Subject> {
    let mut all = subjects.to_vec();
    for subject in subjects {
        if let Some(probes) = &subject.obligations.probes {
            let mut probing = Subject { program: probes.program.clone(), ..subject.clone() };
            // The cache keeps one file for each set of names, so these must differ from the subject's own.
            probing.names.any.push(kani::CHOICE.to_owned());
            all.push(probing);
        }
    }
    all
}

/// Takes the outcomes for [`with_probes`], and gives those for `subjects`.
pub fn settle(subjects: &[Subject], mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    let mut of_probes = outcomes.split_off(subjects.len()).into_iter();
    // For each `cover!`, the best that any subject shows.
    let mut covers = BTreeMap::new();
    for (subject, outcome) in subjects.iter().zip(&mut outcomes) {
        for (id, reason) in &subject.obligations.doubts {
            // Another shard's check has no finding.
            if let Some(finding) = outcome.findings.get_mut(id) {
                let cause = CauseKind::Unsupported.of("a feature of Kani");
                *finding = Finding::Unknown(Unknown::new(reason.clone(), cause));
            }
        }
        let Some(probes) = &subject.obligations.probes else { continue };
        for (id, finding) in of_probes.next().into_iter().flat_map(|probed| probed.findings) {
            match probes.probes.get(&id) {
                Some(Probe::Cover) => {
                    let Place { path, line, column, .. } = subject.place(id);
                    let best = covers.entry((path, line, column)).or_insert(Reach::Never);
                    *best = Reach::of(&finding).max(*best);
                }
                Some(Probe::Precondition) => {
                    if let Some(doubt) = vacuity(finding) {
                        outcome.findings.insert(id, Finding::Unknown(doubt));
                    }
                }
                None => {}
            }
        }
    }
    if let Some(first) = outcomes.first_mut() {
        for ((path, line, _), reach) in covers {
            match reach {
                Reach::Never => first.warnings.push(format!("no run satisfies the `cover!` at {path}:{line}")),
                Reach::Maybe => {
                    first.warnings.push(format!("no run was found that satisfies the `cover!` at {path}:{line}"))
                }
                Reach::Found => {}
            }
        }
    }
    outcomes
}

/// Whether a run gets to a probe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Never,
    Maybe,
    Found,
}

impl Reach {
    fn of(probe: &Finding) -> Reach {
        match probe {
            Finding::Proved(_) => Reach::Never,
            Finding::Unknown(_) => Reach::Maybe,
            Finding::Refuted(_) => Reach::Found,
        }
    }
}

/// Why the proof of a contract may say nothing.
fn vacuity(probe: Finding) -> Option<Unknown> {
    let run = "calls the function with arguments that meet its `requires`";
    match probe {
        Finding::Refuted(_) => None,
        Finding::Proved(_) => Some(Unknown::new(
            format!("the proof of the contract is vacuous: no run of the harness {run}"),
            CauseKind::Unsupported.of("a vacuous contract"),
        )),
        Finding::Unknown(Unknown { cause, .. }) => {
            Some(Unknown::new(format!("the proof of the contract may be vacuous: no run was found that {run}"), cause))
        }
    }
}

/// Harnesses with different stubs are different subjects, and each may list a check. Only its worst result stays.
pub fn drop_repeated(checks: &mut Vec<Check>) {
    let key = |check: &Check| {
        let Place { package, function, kind, path, line, column, end, .. } = check.place.clone();
        (package, function, kind, path, line, column, end)
    };
    let rank = |check: &Check| (check.status, check.reached);
    let mut worst = BTreeMap::new();
    for check in checks.iter() {
        let known = worst.entry(key(check)).or_insert(rank(check));
        *known = rank(check).max(*known);
    }
    let mut seen = BTreeSet::new();
    checks.retain(|check| worst[&key(check)] == rank(check) && seen.insert(key(check)));
}
