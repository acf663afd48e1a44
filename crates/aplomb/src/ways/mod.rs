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
//! the documentation announces. The other two go against it. Dataflow rules out the way from `masked`. The one
//! from `wrapped` becomes a check of its own in a program of [copies], where the engines refute it. That is
//! a finding at `wrapped`'s call. A baseline records ways too, and so tells a new careless caller from a careful one.
//!
//! No check is ever proved by this: a mistake here can misjudge a caller, but not a site.

mod check_graph;
mod copies;
mod listing;
mod preconditions;
mod trail;
mod verdict;

pub use preconditions::Excuse;

use crate::doubts::{Doubts, Unknown};
use crate::failure::Failure;
use crate::finding::{Finding, Findings, Ways};
use crate::front_end::Subject;
use crate::options::Engines;
use crate::report::{Standing, Way};
use crate::schedule::{self, Restriction, Task};
use crate::session::Session;
use aplomb_dataflow::Residue;
use aplomb_ir::CheckId;
use aplomb_work::{Allowance, Effort, Key};
use check_graph::{CheckGraph, Leads};
use preconditions::Preconditions;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use trail::{Tracer, group};

/// The most ways that the engines are given.
const MOST_WAYS: usize = 200;
/// A documented check that more roots reach has too many ways to list, and counts as not documented.
const MOST_ROOTS: usize = 800;
/// Of the effort, what they get in a large package, where search has already found most of what it can.
const SHARE_IF_LARGE: f64 = 0.25;
/// Of the time that is left, what dataflow may use. A run that is cut short must still list the ways.
const LEADS_SHARE: f64 = 0.8;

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
    pub allowance: &'a Allowance,
    /// What dataflow found of the checks, if that is at hand.
    pub residue: Option<Arc<Residue>>,
    /// Those of the open checks that the settings or a comment excuse.
    pub excused: BTreeMap<CheckId, Excuse>,
    /// Whether a finding at this site would be excluded.
    pub is_excluded: &'a dyn Fn(CheckId) -> bool,
    pub baseline: Option<BaselineNeed<'a>>,
}

/// The ways that dataflow does not rule out, and for each check, why not.
#[derive(Default, Serialize, Deserialize)]
struct Listed {
    ways: BTreeSet<Way>,
    doubts: BTreeMap<CheckId, Unknown>,
    /// The checks with too many.
    left_out: BTreeSet<CheckId>,
}

impl Question<'_> {
    /// A way that is refuted also refutes its check in `findings`.
    pub fn answer(&self, findings: &mut Findings) -> Result<Ways, Failure> {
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
        let tracer = &Tracer::new(&self.subject.program, &preconditions);
        let graph = CheckGraph::new(tracer.program);
        let asked = BTreeSet::from_iter(findings.keys().copied());
        // Without its ways a documented check only fails the run, whereas an excused one could hide a careless caller.
        let is_optional = |id: &&CheckId| self.baseline.is_none() && !self.excused.contains_key(id);
        let optional = BTreeSet::from_iter(checks.iter().filter(is_optional).copied());
        let question = (&asked, &checks, &optional, &preconditions, self.engines, self.allowance.effort);
        let key = Key::of(("ways", tracer.program, question));
        let Listed { mut ways, doubts, left_out } = match self.allowance.memo.get(key) {
            Some(listed) => listed,
            None => {
                let listed = self.list(tracer, &graph, asked, (&checks, &optional))?;
                if !self.allowance.deadline.has_cut() {
                    self.allowance.memo.put(key, &listed);
                }
                listed
            }
        };
        let mut decided = self.known_from_checks(tracer, findings, &mut ways);
        let wanted = self.worth_deciding(findings, &ways, &decided);
        decided.extend(self.decide(tracer, &graph, (findings, &doubts), wanted));
        Ok(Ways {
            left_out: left_out.len(),
            ..verdict::conclude(tracer, findings, &(&checks - &left_out), &ways, decided)
        })
    }

    /// `asked` has all the checks that the engines were given.
    fn list(
        &self,
        tracer: &Tracer,
        graph: &CheckGraph,
        asked: BTreeSet<CheckId>,
        (checks, optional): (&BTreeSet<CheckId>, &BTreeSet<CheckId>),
    ) -> Result<Listed, Failure> {
        let (mut leads, mut doubts, deadline) = (Leads::new(), BTreeMap::new(), self.allowance.deadline);
        if self.engines.dataflow {
            let (program, residue, checks) = (self.subject.program.clone(), self.residue.clone(), checks.clone());
            let reaching = graph.reaching(&checks);
            let allowance = Allowance { deadline: deadline.portion(LEADS_SHARE), ..self.allowance.clone() };
            let analyse = move |_: &Session| {
                let residue =
                    residue.unwrap_or_else(|| aplomb_dataflow::prove(&program, &asked, &allowance).residue.into());
                let roots = program.roots.iter().copied().filter(|root| reaching.contains(root)).collect();
                Ok(aplomb_dataflow::leads(&program, &residue, &checks, roots, &allowance))
            };
            if let Ok(found) = self.session.stage("dataflow", deadline, analyse) {
                let doubt = |reason| Doubts { dataflow: Some(reason), ..Doubts::default() }.conclude();
                leads = found.by_function;
                doubts = found.reasons.into_iter().map(|(id, reason)| (id, doubt(reason))).collect();
            }
        }
        let most_roots = self.allowance.effort.scale(MOST_ROOTS);
        let listed = listing::list(tracer, (graph, &leads), checks, (optional, most_roots), deadline);
        let (ways, left_out) =
            listed.ok_or_else(|| Failure::stopped("the search for the callers of the findings", deadline.limit()))?;
        Ok(Listed { ways, doubts, left_out })
    }

    /// A check's counterexample refutes one way, and a check with one way is no different from it.
    fn known_from_checks(
        &self,
        tracer: &Tracer,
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
        tracer: &Tracer,
        graph: &CheckGraph,
        (findings, doubts): (&Findings, &BTreeMap<CheckId, Unknown>),
        mut wanted: Vec<(&Way, Need)>,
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
        let mut task = Task::new(&subject, self.engines, self.allowance.clone());
        let doubt = |(&id, way): (&CheckId, &Way)| Some((id, doubts.get(&way.check)?.clone()));
        if !schedule::is_small(&subject.program, self.allowance.effort)
            && let Some(unproved) = copied.ways.iter().map(doubt).collect()
        {
            // The provers would go over the whole package again, and seldom rule out what dataflow has left.
            task.unproved = unproved;
            task.engines = Engines { dataflow: false, horn: false, exhaustion: false, ..self.engines };
            task.allowance.effort = Effort(self.allowance.effort.0 * SHARE_IF_LARGE);
        }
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
        for outcome in schedule::decide(self.session, vec![task]) {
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
