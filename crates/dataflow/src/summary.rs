//! How each unit may fail, and under which conditions on its arguments; found from the callees up.
//!
//! A call is asked whether its arguments can meet the condition of each of the callee's failures. If they cannot, the
//! failure ends there. Otherwise it becomes the caller's, with a condition on the caller's own arguments. A check is
//! open if one of its failures gets to a root.
//!
//! ```text
//! fn at(s, i) { s[i] }                     fails at `s[i]` only if i - s.len() >= 0
//! fn last(s) { at(s, s.len() - 1) }        cannot meet that, so `s[i]` ends here
//! fn third(s) { at(s, 2) }                 fails at `s[i]` only if s.len() <= 2
//! ```
//!
//! This is the compositional scheme of Infer (Calcagno et al., POPL 2009).

use crate::Reason;
use crate::contracts::Contracts;
use crate::graph::{Step, StepId};
use crate::solve::{Condition, Goal};
use crate::symbolic::Depth;
use crate::unit::{Cause, Open, Unit};
use crate::units::Units;
use aplomb_ir::{Blame, CheckId, CheckKind, FunctionId, Program, SiteId};
use aplomb_work::Allowance;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A failure with more conditions than this gets none.
const MOST_CONDITIONS: usize = 3;

/// Without a site, it belongs to the caller's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Failure {
    pub site: Option<SiteId>,
    pub kind: CheckKind,
}

impl Failure {
    pub fn check(self) -> Option<CheckId> {
        Some(CheckId { site: self.site?, kind: self.kind })
    }

    fn through(self, call: Option<SiteId>) -> Failure {
        Failure { site: self.site.or(call), ..self }
    }
}

/// Which failures are asked about.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub checks: &'a BTreeSet<CheckId>,
    /// Whether it matters through which calls a check fails, so that no instance of it may stand for another.
    pub tells_calls_apart: bool,
}

impl<'a> Scope<'a> {
    pub fn of_checks(checks: &'a BTreeSet<CheckId>) -> Scope<'a> {
        Scope { checks, tells_calls_apart: false }
    }

    fn holds(self, failure: Failure) -> bool {
        failure.check().is_none_or(|check| self.checks.contains(&check))
    }

    /// How a step fails by itself, if that is asked about.
    pub fn failure(self, unit: &Unit, step: StepId) -> Option<Failure> {
        let failure = match *unit.graph.step(step) {
            Step::Check { kind, site, .. } => Failure { site, kind },
            Step::Unseen { site, .. } => Failure { site, kind: CheckKind::Call },
            _ => return None,
        };
        let is_ours = self.tells_calls_apart || !unit.graph.contexts[&step].is_covered;
        (is_ours && self.holds(failure)).then_some(failure)
    }
}

/// The ways in which one failure is not ruled out.
#[derive(Default)]
pub struct Risk {
    own: Vec<Cause>,
    /// Each call, with the callee's failure.
    calls: Vec<(StepId, FunctionId, Failure)>,
    /// The arguments of a failing call meet one of these.
    conditions: Vec<Condition>,
}

impl Risk {
    fn allow(&mut self, condition: Condition) {
        if !self.conditions.contains(&condition) {
            self.conditions.push(condition);
        }
        if self.conditions.len() > MOST_CONDITIONS || self.conditions.contains(&Condition::default()) {
            self.conditions = vec![Condition::default()];
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = StepId> {
        self.own.iter().filter_map(|cause| cause.step).chain(self.calls.iter().map(|call| call.0))
    }
}

pub type Summary = BTreeMap<Failure, Risk>;

pub struct Summaries<'a> {
    pub program: &'a Program,
    pub contracts: &'a Contracts,
    pub scope: Scope<'a>,
    pub allowance: &'a Allowance,
    pub known: BTreeMap<FunctionId, Summary>,
    roots: BTreeSet<FunctionId>,
}

/// What a goal that stays open adds to a summary.
#[derive(Default)]
struct Stakes {
    own: Option<Failure>,
    of_callee: Vec<Failure>,
}

impl<'a> Summaries<'a> {
    pub fn new(
        program: &'a Program,
        units: &Units,
        contracts: &'a Contracts,
        scope: Scope<'a>,
        allowance: &'a Allowance,
    ) -> Summaries<'a> {
        let (known, roots) = (BTreeMap::new(), program.roots.iter().copied().collect());
        let mut summaries = Summaries { program, contracts, scope, allowance, known, roots };
        if !units.failed.is_empty() {
            let blame = Blame::new(program);
            units.failed.iter().for_each(|(&function, reason)| summaries.add_unanalysed(&blame, function, reason));
        }
        for level in units.levels() {
            let assess = |unit: &&'_ Unit| (unit.function, summaries.assess(unit).0);
            let assessed: Vec<_> = level.iter().par_bridge().map(assess).collect();
            summaries.known.extend(assessed);
            summaries.close_recursions(&level);
        }
        summaries
    }

    /// A function without a graph may fail at whatever it can reach.
    fn add_unanalysed(&mut self, blame: &Blame, function: FunctionId, reason: &Reason) {
        let at_sites =
            blame.checks_from(&[function]).into_iter().map(|it| Failure { site: Some(it.site), kind: it.kind });
        let failures = at_sites.chain(CheckKind::ALL.map(|kind| Failure { site: None, kind }));
        let cause = Cause { function, step: None, reason: Arc::new(reason.clone()) };
        let risk = || Risk { own: vec![cause.clone()], calls: Vec::new(), conditions: vec![Condition::default()] };
        self.known.insert(function, failures.filter(|&it| self.scope.holds(it)).map(|it| (it, risk())).collect());
    }

    /// The failures of a call that are asked about. A root answers for its own sites, whatever its arguments.
    fn failures_of(&self, callee: FunctionId, site: Option<SiteId>) -> impl Iterator<Item = (Failure, &Risk)> {
        let passes_sites = self.scope.tells_calls_apart || !self.roots.contains(&callee);
        let failures = self.known.get(&callee).into_iter().flatten().map(|(&failure, risk)| (failure, risk));
        failures.filter(move |(it, _)| (passes_sites || it.site.is_none()) && self.scope.holds(it.through(site)))
    }

    /// The unit's summary, and the work that it takes. A callee without a summary adds nothing to it.
    pub fn assess(&self, unit: &Unit) -> (Summary, usize) {
        let (mut goals, mut groups) = (IndexMap::<Goal, Stakes>::new(), IndexSet::new());
        for (id, step) in unit.open_steps() {
            let calls = if self.scope.tells_calls_apart { &unit.graph.contexts[&id].calls[..] } else { &[] };
            let mut group = |failure: Failure| groups.insert_full((failure, calls)).0;
            if let Some(failure) = self.scope.failure(unit, id) {
                let group = matches!(step, Step::Check { .. }).then(|| group(failure));
                goals.entry(Goal { group, ..Goal::plain(id) }).or_default().own = Some(failure);
            }
            let Step::Call { function, site, .. } = *step else { continue };
            let mut by_condition = IndexMap::<&Condition, Vec<Failure>>::new();
            for (failure, risk) in self.failures_of(function, site) {
                risk.conditions.iter().for_each(|condition| by_condition.entry(condition).or_default().push(failure));
            }
            for (when, of_callee) in by_condition {
                let group = (!when.0.is_empty()).then(|| group(of_callee[0].through(site)));
                goals.insert(Goal { step: id, when: when.clone(), group }, Stakes { own: None, of_callee });
            }
        }
        let (open, work) = self.open_goals(unit, goals.keys().cloned().collect());
        let mut summary = Summary::new();
        for (goal, (mut reason, condition)) in open {
            match *unit.graph.step(goal.step) {
                Step::Unseen { external, .. } => reason = Reason::Unseen(self.program.externals[external].clone()),
                Step::Call { function, site, .. } => {
                    for &failure in &goals[&goal].of_callee {
                        let risk = summary.entry(failure.through(site)).or_default();
                        risk.calls.push((goal.step, function, failure));
                        risk.allow(condition.clone());
                    }
                }
                _ => {}
            }
            if let Some(failure) = goals[&goal].own {
                let risk = summary.entry(failure).or_default();
                risk.own.push(Cause { function: unit.function, step: Some(goal.step), reason: Arc::new(reason) });
                risk.allow(condition);
            }
        }
        (summary, work)
    }

    /// Tries ranges, and then relations if they could help.
    fn open_goals(&self, unit: &Unit, mut goals: Vec<Goal>) -> (Vec<(Goal, Open)>, usize) {
        let has_premises =
            unit.contracts.keys().any(|&it| unit.relies_on(it) && self.contracts.description(it).is_some());
        let (mut open, mut work) = (Vec::new(), 0);
        for depth in [Depth::Ranges, Depth::Relations] {
            let needs_relations = goals.iter().any(|goal| goal.group.is_some());
            let is_worthwhile = match depth {
                Depth::Ranges => !goals.is_empty() && (has_premises || !needs_relations),
                Depth::Relations => needs_relations,
            };
            if is_worthwhile {
                let (answers, spent) = unit.prove(self.program, self.contracts, &goals, depth, self.allowance);
                open = goals.into_iter().zip(answers).filter_map(|(goal, open)| Some((goal, open?))).collect();
                goals = open.iter().map(|(goal, _)| goal.clone()).collect();
                work += spent;
            }
        }
        (open, work)
    }

    /// The units of a level were assessed without each other's summaries. A call among them may fail in every way.
    fn close_recursions(&mut self, level: &[&Unit]) {
        let members = BTreeSet::from_iter(level.iter().map(|unit| unit.function));
        let mut calls = Vec::new();
        for unit in level {
            for (id, step) in unit.open_steps() {
                if let Step::Call { function, site, .. } = *step
                    && members.contains(&function)
                {
                    calls.push((unit.function, id, function, site, BTreeSet::new()));
                }
            }
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (caller, step, callee, site, passed) in &mut calls {
                let failures = self.failures_of(*callee, *site).map(|(failure, _)| failure);
                for failure in Vec::from_iter(failures.filter(|&failure| passed.insert(failure))) {
                    let risk = self.known.entry(*caller).or_default().entry(failure.through(*site)).or_default();
                    risk.calls.push((*step, *callee, failure));
                    risk.allow(Condition::default());
                    has_grown = true;
                }
            }
        }
    }

    /// Drops from a summary what it took from a callee's that has since lost it.
    pub fn prune(&mut self, function: FunctionId) {
        let Some(mut summary) = self.known.remove(&function) else { return };
        summary.retain(|_, risk| {
            risk.calls.retain(|(_, callee, failure)| self.known.get(callee).is_none_or(|it| it.contains_key(failure)));
            !(risk.own.is_empty() && risk.calls.is_empty())
        });
        self.known.insert(function, summary);
    }

    /// For each check that may fail in a run from a root, where its failures start.
    pub fn causes(&self) -> BTreeMap<CheckId, Vec<Cause>> {
        let mut pending = Vec::new();
        for &root in &self.roots {
            let failures = self.known.get(&root).into_iter().flat_map(Summary::keys);
            pending.extend(failures.filter_map(|&failure| Some((failure.check()?, root, failure))));
        }
        let (mut causes, mut seen) = (BTreeMap::<CheckId, Vec<Cause>>::new(), BTreeSet::new());
        while let Some((check, function, failure)) = pending.pop() {
            let Some(risk) = self.known[&function].get(&failure) else { continue };
            if seen.insert((check, function, failure)) {
                for cause in &risk.own {
                    causes.entry(check).or_default().push(cause.clone());
                }
                pending.extend(risk.calls.iter().map(|&(_, callee, failure)| (check, callee, failure)));
            }
        }
        causes
    }
}
