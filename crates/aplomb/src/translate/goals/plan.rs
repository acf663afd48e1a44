//! Chooses the functions that get a goal: for each open check, the nearest ones above it whose goal can count and may be true.

use super::calls::{Calls, Gap, Structs};
use super::fidelity::{Fidelity, sites};
use super::folder::Record;
use super::invariants::Invariants;
use crate::front_end::{self, Subject};
use crate::session::Session;
use aplomb_ir::parametric::Parametric;
use aplomb_ir::{CheckId, FunctionId, SiteId};
use aplomb_work::{Allowance, Effort};
use std::collections::{BTreeMap, BTreeSet};

/// A goal moves up by one caller a round, if search finds arguments on which it is false.
const MAX_ROUNDS: usize = 5;
const SEARCH_EFFORT: Effort = Effort(0.1);

#[derive(Default)]
pub struct Plan {
    /// By export.
    pub goals: BTreeMap<usize, Planned>,
    /// The checks that no goals can prove, and why.
    pub obstacles: BTreeMap<CheckId, String>,
    /// The exports that fail on some arguments.
    fallible: BTreeSet<usize>,
}

#[derive(Default)]
pub struct Planned {
    pub checks: BTreeSet<CheckId>,
    /// Where those are, or the calls that lead to them. `None` stands for a statement without a site.
    pub sites: BTreeSet<Option<SiteId>>,
    /// Whether outside code calls it, so that it may assume invariants.
    pub is_root: bool,
    /// Why a proof will not count.
    pub obstacle: Option<String>,
}

pub struct Planner<'a, 'p> {
    pub subject: &'a Subject,
    pub source: &'a Parametric,
    pub calls: &'a Calls,
    pub fidelity: &'a mut Fidelity<'p>,
    pub invariants: &'a Invariants,
}

impl Planner<'_, '_> {
    /// With a `record`, it keeps to that.
    pub fn plan(&mut self, session: &Session, open: &BTreeSet<CheckId>, record: Option<&Record>) -> Plan {
        if let Some(record) = record {
            let fallible =
                (0..self.source.exports.len()).filter(|&it| record.fallible.contains(&self.source.exports[it].name));
            let mut plan = self.plan_avoiding(open, fallible.collect());
            self.add_recorded_sites(&mut plan, record);
            return plan;
        }
        let mut plan = self.plan_avoiding(open, BTreeSet::new());
        for _ in 0..MAX_ROUNDS {
            let refuted = self.refuted(session, &plan);
            if refuted.is_empty() {
                break;
            }
            plan = self.plan_avoiding(open, &plan.fallible | &refuted);
        }
        plan
    }

    fn plan_avoiding(&mut self, open: &BTreeSet<CheckId>, fallible: BTreeSet<usize>) -> Plan {
        let (mut plan, calls) = (Plan { fallible, ..Plan::default() }, self.calls);
        let roots =
            BTreeSet::from_iter(self.subject.program.roots.iter().filter_map(|&it| self.fidelity.export_of(it)));
        let mut nearest = Vec::new();
        for &check in open {
            let (mut stops, mut first) = (Vec::new(), None);
            let traced = calls.trace(check, |(function, site)| {
                first = first.or(self.fidelity.export_of(function));
                let export =
                    self.fidelity.of(function).ok().filter(|it| !plan.fallible.contains(it) || roots.contains(it))?;
                stops.push((export, site));
                Some(if roots.contains(&export) { self.assumed_by(export) } else { Structs::new() })
            });
            match traced {
                Ok(()) => {
                    for (export, site) in stops {
                        let planned = plan.goals.entry(export).or_default();
                        planned.checks.insert(check);
                        planned.sites.insert(site);
                    }
                }
                Err(Gap::Unreached) => {}
                Err(Gap::From(root)) => {
                    plan.obstacles.insert(check, self.obstacle(root));
                    nearest.extend(first.map(|export| (export, check)));
                }
            }
        }
        // Such a goal is still worth stating, for the user to rely on.
        for (export, check) in nearest {
            let obstacle = Some(plan.obstacles[&check].clone());
            let planned =
                plan.goals.entry(export).or_insert(Planned { obstacle, sites: [None].into(), ..Planned::default() });
            if planned.obstacle.is_some() {
                planned.checks.insert(check);
            }
        }
        for (export, planned) in &mut plan.goals {
            planned.is_root = roots.contains(export);
        }
        plan
    }

    fn assumed_by(&self, export: usize) -> Structs {
        self.invariants.hypotheses(self.source, self.source.exports[export].function).structs
    }

    fn obstacle(&mut self, root: FunctionId) -> String {
        self.fidelity.of(root).err().unwrap_or_default()
    }

    /// The private functions with a goal, in which search fails one of that goal's checks.
    fn refuted(&self, session: &Session, plan: &Plan) -> BTreeSet<usize> {
        let private = Vec::from_iter(plan.goals.iter().filter(|(_, it)| !it.is_root && it.obstacle.is_none()));
        let name = |export: usize| &self.source.exports[export].name;
        let entries = Vec::from_iter(private.iter().map(|&(&export, _)| name(export).clone()));
        let Some(program) = front_end::with_entries(session, self.subject, entries) else { return BTreeSet::new() };
        let wanted = private.iter().flat_map(|(_, planned)| &planned.checks).filter(|it| program.checks.contains(it));
        let allowance = Allowance { effort: SEARCH_EFFORT, ..Allowance::until(session.deadline()) };
        let runs = aplomb_search::search(&program, &wanted.copied().collect(), &allowance).counterexamples;
        let is_refuted = |&(&export, planned): &(&usize, &Planned)| {
            runs.iter()
                .any(|run| program.entries[run.entry].name == *name(export) && planned.checks.contains(&run.check))
        };
        private.into_iter().filter(is_refuted).map(|(&export, _)| export).collect()
    }

    fn add_recorded_sites(&self, plan: &mut Plan, record: &Record) {
        let program = &self.source.program;
        for (position, export) in self.source.exports.iter().enumerate() {
            let Some(ordinals) = record.kept.get(&export.name) else { continue };
            let kept = sites(&program.functions[export.function].body)
                .filter(|&it| ordinals.contains(&program.sites[it].ordinal));
            plan.goals.entry(position).or_default().sites.extend(kept.map(Some));
        }
    }
}

impl Plan {
    pub fn record(&self, source: &Parametric) -> Record {
        let name = |export: usize| source.exports[export].name.clone();
        let mut record = Record { fallible: self.fallible.iter().map(|&it| name(it)).collect(), ..Record::default() };
        for (&export, kept) in self.goals.iter().filter_map(|(export, planned)| Some((export, planned.kept()?))) {
            record
                .kept
                .entry(name(export))
                .or_default()
                .extend(kept.iter().map(|&it| source.program.sites[it].ordinal));
        }
        record
    }
}

impl Planned {
    /// `None` if the goal must be about the whole function.
    pub fn kept(&self) -> Option<BTreeSet<SiteId>> {
        self.sites.iter().copied().collect()
    }
}
