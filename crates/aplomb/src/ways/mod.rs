//! The ways into the checks that are not proved.
//!
//! A check that may fail says little about a caller. Of
//!
//! ```text
//! /// Panics if `i >= 8`.
//! pub fn at(i) { assert!(i < 8) }      pub fn wrapped(i) { at(i % 9) }      pub fn masked(i) { at(i & 7) }
//! ```
//!
//! the engines only find that the assertion fails. It has three [ways](Way) in, one from each root. The first is what
//! the documentation announces. The other two go against it, so each becomes a check of its own in a program of
//! [copies], where the engines refute the way from `wrapped` and prove the one from `masked`. What is left is
//! a finding at `wrapped`'s call. A baseline records ways too, and so tells a new careless caller from a careful one.
//!
//! No check is ever proved by this: a mistake here can misjudge a caller, but not a site.

mod copies;
mod listing;
mod preconditions;
mod trail;
mod verdict;

pub use preconditions::Excuse;

use crate::digest::Digest;
use crate::failure::Failure;
use crate::finding::{Finding, Findings, Ways};
use crate::front_end::Subject;
use crate::options::Engines;
use crate::report::{Standing, Way};
use crate::schedule::{self, Restriction, Task};
use crate::session::Session;
use aplomb_ir::{CheckId, Deadline, Program};
use listing::{CheckGraph, Leads};
use preconditions::Preconditions;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use trail::{Tracer, group};

/// The most ways that the engines are given. If the call graph has more, dataflow first rules out what it can.
const MOST_WAYS: usize = 200;

/// Why a way is worth deciding, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The baseline does not have it.
    New,
    Precondition,
    /// The baseline is to get it, or has it as unknown, which does not excuse a panic.
    Record,
}

/// What the baseline needs of all the ways into one check from one root.
pub type BaselineNeed<'a> = &'a dyn Fn(&[&Way]) -> Option<Need>;

pub struct Question<'a> {
    pub session: &'a Arc<Session>,
    pub subject: &'a Subject,
    pub engines: Engines,
    pub is_thorough: bool,
    /// Those of the open checks that the settings or a comment excuse.
    pub excused: BTreeMap<CheckId, Excuse>,
    /// Whether a finding at this site would be excluded.
    pub is_excluded: &'a dyn Fn(CheckId) -> bool,
    pub baseline: Option<BaselineNeed<'a>>,
}

/// What has been found for one program, and can be kept while it does not change.
#[derive(Default, Serialize, Deserialize)]
pub struct Known {
    /// Of the checks and preconditions for which the ways were listed.
    question: Digest,
    ways: BTreeSet<Way>,
    pub decided: Vec<(Way, Finding)>,
}

impl Question<'_> {
    /// A way that is refuted also refutes its check in `findings`.
    pub fn answer(&self, findings: &mut Findings, known: &mut Known, deadline: Deadline) -> Result<Ways, Failure> {
        let _stage = tracing::info_span!("ways").entered();
        let preconditions = match self.session.options.kani {
            // A harness promises not to panic at all.
            true => Preconditions::default(),
            false => Preconditions::new(self.subject, findings, &self.excused),
        };
        let guarded = preconditions.checks();
        let open = findings.iter().filter(|(_, finding)| !matches!(finding, Finding::Proved(_))).map(|(id, _)| *id);
        let is_wanted =
            |id: &CheckId| guarded.contains(id) || (self.baseline.is_some() && !self.excused.contains_key(id));
        let checks = BTreeSet::from_iter(open.filter(is_wanted));
        if checks.is_empty() {
            return Ok(Ways::default());
        }
        let tracer = Tracer { program: &self.subject.program, preconditions: &preconditions };
        let graph = CheckGraph::new(tracer.program);
        let question = Digest::of([format!("{checks:?} {preconditions:?}")]);
        if known.question != question {
            *known = Known { question, ways: self.list(tracer, &graph, &checks, deadline)?, decided: Vec::new() };
        }
        let mut decided = self.known_from_checks(tracer, findings, &mut known.ways);
        decided.extend(known.decided.iter().cloned());
        let wanted = self.worth_deciding(findings, &known.ways, &decided);
        let more = self.decide(tracer, &graph, findings, wanted, deadline);
        known.decided.extend(more.clone());
        decided.extend(more);
        Ok(verdict::conclude(tracer, findings, &checks, &known.ways, decided))
    }

    fn list(
        &self,
        tracer: Tracer,
        graph: &CheckGraph,
        checks: &BTreeSet<CheckId>,
        deadline: Deadline,
    ) -> Result<BTreeSet<Way>, Failure> {
        if let Some(few) = listing::list(tracer, (graph, &Leads::new()), checks, MOST_WAYS, deadline) {
            return Ok(few);
        }
        let mut leads = Leads::new();
        if self.engines.dataflow {
            let (program, own) = (Program { checks: checks.clone(), ..tracer.program.clone() }, deadline.portion(0.5));
            let analyse = move |_: &Session| Ok(aplomb_dataflow::leads(&program, own));
            leads = self.session.stage("dataflow", own, analyse).unwrap_or_default();
        }
        listing::list(tracer, (graph, &leads), checks, usize::MAX, deadline)
            .ok_or_else(|| Failure::timeout("the search for the callers of the findings"))
    }

    /// A check's counterexample refutes one way, and a check with one way is no different from it.
    fn known_from_checks(
        &self,
        tracer: Tracer,
        findings: &Findings,
        ways: &mut BTreeSet<Way>,
    ) -> BTreeMap<Way, Finding> {
        let mut decided = BTreeMap::new();
        for (check, into) in group(ways.iter(), |way| way.check) {
            let way = match (&findings[&check], &into[..]) {
                (Finding::Refuted(run), _) => {
                    tracer.way(&tracer.along(&Default::default(), run.sites.iter().rev().copied()), check.kind)
                }
                (_, &[only]) if self.excused.get(&check) != Some(&Excuse::Exclusion) => Some(only.clone()),
                _ => None,
            };
            decided.extend(way.map(|way| (way, findings[&check].clone())));
        }
        ways.extend(decided.keys().cloned());
        decided
    }

    /// The most needed first.
    fn worth_deciding<'w>(
        &self,
        findings: &Findings,
        ways: &'w BTreeSet<Way>,
        decided: &BTreeMap<Way, Finding>,
    ) -> Vec<(&'w Way, Need)> {
        let is_documented = |way: &&Way| matches!(way.standing, Standing::Announced | Standing::AgainstDocs);
        let documented = BTreeSet::from_iter(ways.iter().filter(is_documented).map(|way| way.check));
        let mut wanted = Vec::new();
        for ((check, _), alike) in group(ways.iter(), |way| (way.check, &way.root)) {
            let baseline = self.baseline.filter(|_| !self.excused.contains_key(&check));
            let of_baseline = baseline.and_then(|need| need(&alike));
            for way in alike.into_iter().filter(|way| !decided.contains_key(way)) {
                let bears_on_precondition = match way.standing {
                    Standing::Announced => false,
                    Standing::AgainstDocs | Standing::AgainstExcusedGuard => true,
                    Standing::Plain => documented.contains(&check),
                };
                let need = of_baseline.into_iter().chain(bears_on_precondition.then_some(Need::Precondition)).min();
                let is_unknown = !matches!(findings[&check], Finding::Refuted(_));
                wanted.extend(need.map(|need| (need, is_unknown, way)));
            }
        }
        wanted.sort();
        wanted.into_iter().take(MOST_WAYS).map(|(need, _, way)| (way, need)).collect()
    }

    fn decide(
        &self,
        tracer: Tracer,
        graph: &CheckGraph,
        findings: &Findings,
        mut wanted: Vec<(&Way, Need)>,
        deadline: Deadline,
    ) -> BTreeMap<Way, Finding> {
        let copied = loop {
            if wanted.is_empty() {
                return BTreeMap::new();
            }
            match copies::copy(tracer, graph, &Vec::from_iter(wanted.iter().map(|it| it.0))) {
                Some(copied) => break copied,
                None => wanted.truncate(wanted.len() / 2),
            }
        };
        let subject = Subject { program: Arc::new(copied.program), ..self.subject.clone() };
        let mut task = Task { is_thorough: self.is_thorough, ..Task::new(&subject) };
        for (&id, way) in &copied.ways {
            let was_excluded = self.excused.get(&way.check) == Some(&Excuse::Exclusion);
            if way.call.is_some_and(|site| (self.is_excluded)(CheckId { site, kind: id.kind })) {
                task.excluded.insert(id);
            } else if !was_excluded && !matches!(findings[&way.check], Finding::Refuted(_)) {
                // The engines have all failed on its check, so only a call that may become a finding is worth a solver.
                let is_worth_solver = matches!(way.standing, Standing::AgainstDocs | Standing::AgainstExcusedGuard)
                    || wanted.contains(&(way, Need::New));
                let restriction = if is_worth_solver { Restriction::NoSearch } else { Restriction::OnlyDataflow };
                task.restricted.insert(id, restriction);
            }
        }
        let mut decided: BTreeMap<Way, Finding> = BTreeMap::new();
        for outcome in schedule::decide(self.session, self.engines, vec![task], deadline) {
            for (id, mut finding) in outcome.findings {
                if let Finding::Refuted(run) = &mut finding {
                    run.sites.iter_mut().for_each(|site| *site = *copied.originals.get(site).unwrap_or(site));
                }
                let way = &copied.ways[&id];
                if decided.get(way).is_none_or(|known| known.status() < finding.status()) {
                    decided.insert(way.clone(), finding);
                }
            }
        }
        decided
    }
}
