//! Which engine gets which checks, and how much of the time.
//!
//! Dataflow goes first, on every package, because it is cheap and decides most checks. Search then takes what is still
//! open, and each failing run that it finds is replayed.

use crate::cli::Engines;
use crate::front_end::Subject;
use crate::replay::{self, Refutation};
use crate::session::Session;
use aplomb_ir::{CheckId, Deadline};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Of the time that is left, what dataflow may use when search comes after it.
const DATAFLOW_SHARE: f64 = 0.6;
/// Of a package's time for finding failures, what search may use. The rest is for compiling and replaying.
const SEARCH_SHARE: f64 = 0.7;

pub enum Finding {
    Proved,
    Refuted(Refutation),
    Unknown(String),
}

/// One for each check of a program.
pub type Findings = BTreeMap<CheckId, Finding>;

/// The findings for each of `subjects`, in their order.
pub fn decide(session: &Arc<Session>, engines: Engines, subjects: &[Subject]) -> Vec<Findings> {
    let untried = || Finding::Unknown("no failing run was found, and --engines names no prover".to_owned());
    let mut findings: Vec<Findings> =
        subjects.iter().map(|subject| subject.program.checks.iter().map(|&id| (id, untried())).collect()).collect();
    if engines.dataflow {
        let deadline = session.deadline().portion(if engines.search { DATAFLOW_SHARE } else { 1.0 });
        in_turn(session, subjects, &mut findings, deadline, |subject, findings, deadline| {
            prove(session, subject, findings, deadline)
        });
    }
    if engines.search {
        in_turn(session, subjects, &mut findings, session.deadline(), |subject, findings, deadline| {
            refute(session, subject, findings, deadline)
        });
    }
    findings
}

/// Gives each package with open checks an equal part of the time that those before it have left.
fn in_turn(
    session: &Session,
    subjects: &[Subject],
    findings: &mut [Findings],
    deadline: Deadline,
    engine: impl Fn(&Subject, &mut Findings, Deadline),
) {
    let waiting: Vec<_> = (0..subjects.len()).filter(|&index| !open(&findings[index]).is_empty()).collect();
    for (served, &index) in waiting.iter().enumerate() {
        let total: usize = findings.iter().map(Findings::len).sum();
        session.progress.count(total - findings.iter().map(|each| open(each).len()).sum::<usize>(), total);
        engine(&subjects[index], &mut findings[index], deadline.portion(1.0 / (waiting.len() - served) as f64));
    }
}

fn open(findings: &Findings) -> BTreeSet<CheckId> {
    findings.iter().filter(|(_, finding)| matches!(finding, Finding::Unknown(_))).map(|(&id, _)| id).collect()
}

fn prove(session: &Arc<Session>, subject: &Subject, findings: &mut Findings, deadline: Deadline) {
    session.progress.step("Proving", &subject.package.name);
    let program = subject.program.clone();
    let answers = session.stage("dataflow", deadline, move |_| Ok(aplomb_dataflow::prove(&program, deadline)));
    for (id, finding) in findings {
        *finding = match answers.as_ref().map(|answers| answers.get(id)) {
            Ok(Some(Ok(()))) => Finding::Proved,
            Ok(Some(Err(reason))) => Finding::Unknown(reason.to_string()),
            Ok(None) => Finding::Unknown("internal error: dataflow gave no answer".to_owned()),
            Err(failure) => Finding::Unknown(failure.reason()),
        };
    }
}

fn refute(session: &Arc<Session>, subject: &Subject, findings: &mut Findings, deadline: Deadline) {
    session.progress.step("Searching", &subject.package.name);
    let (program, wanted, search_deadline) = (subject.program.clone(), open(findings), deadline.portion(SEARCH_SHARE));
    let found = session.stage("search", search_deadline, move |session| {
        let (mut found, mut wanted) = (aplomb_search::search(&program, &wanted, search_deadline.portion(0.7)), wanted);
        wanted.retain(|&check| found.iter().all(|counterexample| counterexample.check != check));
        if !wanted.is_empty()
            && let Ok(z3) = session.z3()
        {
            found.extend(aplomb_search::solve(&program, &wanted, z3, aplomb_search::Effort::Brief, search_deadline));
        }
        Ok(found)
    });
    let counterexamples = match found {
        Ok(counterexamples) => counterexamples,
        Err(failure) => {
            for finding in findings.values_mut() {
                if let Finding::Unknown(reason) = finding {
                    *reason = format!("{reason}; {}", failure.reason());
                }
            }
            return;
        }
    };
    session.progress.step("Replaying", &subject.package.name);
    for (id, outcome) in replay::replay(session, subject, counterexamples) {
        if let Some(finding @ Finding::Unknown(_)) = findings.get_mut(&id) {
            *finding = outcome.map_or_else(
                |problem| Finding::Unknown(format!("the interpreter fails here, but {problem}")),
                Finding::Refuted,
            );
        }
    }
}
