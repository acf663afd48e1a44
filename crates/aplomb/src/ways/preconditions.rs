//! The failures that a function leaves to its callers to avoid: those that it documents, and its excused guards.

use crate::docs::Announcement;
use crate::finding::{Finding, Findings};
use crate::front_end::Subject;
use aplomb_ir::{Blame, CheckId, CheckKind, FunctionId, Program, SiteId, StatementKind, enclosing_function};
use std::collections::{BTreeMap, BTreeSet};

/// What keeps a check from failing the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Excuse {
    Exclusion,
    Comment,
}

/// By the name of the function.
#[derive(Default, Hash)]
pub struct Preconditions {
    documented: BTreeMap<String, BTreeSet<CheckId>>,
    excused: BTreeMap<String, BTreeSet<CheckId>>,
}

impl Preconditions {
    pub fn new(subject: &Subject, findings: &Findings, excused: &BTreeMap<CheckId, Excuse>) -> Preconditions {
        let program = &*subject.program;
        let mut preconditions = Preconditions::default();
        let blame = Blame::new(program);
        for (name, instances) in instances_by_name(program) {
            let Some(announcement) = subject.documented.get(name) else { continue };
            let mut reached = blame.checks_from(&instances);
            reached.retain(|id| !matches!(findings.get(id), Some(Finding::Proved(_))));
            let covered = covered(program, findings, (name, announcement), &reached);
            if !covered.is_empty() {
                preconditions.documented.insert(name.to_owned(), covered);
            }
        }
        for (&id, &excuse) in excused {
            // A comment in a private function speaks of the calls that the package makes, since there are no others.
            let function = holder(program, id.site);
            if is_guard(id.kind) && (excuse == Excuse::Exclusion || is_entry(program, function)) {
                preconditions.excused.entry(function.to_owned()).or_default().insert(id);
            }
        }
        preconditions
    }

    pub fn documented_by(&self, function: &str) -> Option<&BTreeSet<CheckId>> {
        self.documented.get(function)
    }

    pub fn excused_by(&self, function: &str) -> Option<&BTreeSet<CheckId>> {
        self.excused.get(function)
    }

    pub fn documents(&self, function: &str, check: CheckId) -> bool {
        self.documented.get(function).is_some_and(|checks| checks.contains(&check))
    }

    pub fn checks(&self) -> BTreeSet<CheckId> {
        self.documented.values().chain(self.excused.values()).flatten().copied().collect()
    }
}

/// The function that a site is written in. A closure counts as a part of it.
pub fn holder(program: &Program, site: SiteId) -> &str {
    enclosing_function(&program.sites[site].function)
}

pub fn is_entry(program: &Program, function: &str) -> bool {
    program.entries.iter().any(|entry| entry.name == function)
}

/// Whether the author wrote it in order to panic.
fn is_guard(kind: CheckKind) -> bool {
    matches!(kind, CheckKind::Assert | CheckKind::Panic | CheckKind::Unwrap)
}

fn instances_by_name(program: &Program) -> BTreeMap<&str, Vec<FunctionId>> {
    let mut instances: BTreeMap<&str, Vec<FunctionId>> = BTreeMap::new();
    for (id, function) in program.functions.iter_enumerated() {
        let site = function.body.statements().find_map(|statement| match *statement {
            StatementKind::Check { site, .. } | StatementKind::Call { site, .. } => site,
            _ => None,
        });
        if let Some(site) = site {
            instances.entry(holder(program, site)).or_default().push(id);
        }
    }
    instances
}

/// Of the open checks that a function reaches, those that its announcement is taken to be about.
fn covered(
    program: &Program,
    findings: &Findings,
    (function, announcement): (&str, &Announcement),
    reached: &BTreeSet<CheckId>,
) -> BTreeSet<CheckId> {
    let is_own = |id: &CheckId| holder(program, id.site) == function;
    let is_refuted = |id: &CheckId| matches!(findings.get(id), Some(Finding::Refuted(_)));
    let states_its_own = reached.iter().any(|id| is_own(id) && matches!(id.kind, CheckKind::Assert | CheckKind::Panic));
    // An `unwrap` or a callee's guard that we merely fail to prove is seldom what the text is about.
    let has_guard = states_its_own || reached.iter().any(|id| is_guard(id.kind) && is_refuted(id));
    let is_covered = |id: &CheckId| match id.kind {
        // Nothing says that a panic in code which we cannot see is the one announced.
        CheckKind::Call if !is_refuted(id) => false,
        kind if is_guard(kind) => {
            is_own(id) || !states_its_own || announcement.names_function(holder(program, id.site))
        }
        kind => !has_guard || announcement.names_kind(kind),
    };
    reached.iter().copied().filter(is_covered).collect()
}
