//! From a program to a verdict on each of its checks.

use crate::Reason;
use crate::contracts::Contracts;
use crate::flatten::{Policies, Watches};
use crate::graph::{Contract, Step};
use crate::infer::infer;
use crate::invariants::{self, TypeInvariant};
use crate::residue::Residue;
use crate::survey::Survey;
use crate::symbolic::Depth;
use crate::unit::Unit;
use aplomb_ir::{Blame, CheckId, CheckKind, Deadline, FunctionId, Program, SiteId};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Units are solved this many at a time, the small first, and do not try a check that an earlier wave left open.
/// A fixed number keeps the verdicts independent of the number of threads.
const WAVE: usize = 4;

pub struct Proofs {
    /// For each of the program's checks, either that no run from a root fails it, or why that could not be shown.
    pub checks: BTreeMap<CheckId, Result<(), Reason>>,
    /// What was inferred on the way.
    pub invariants: Vec<TypeInvariant>,
    pub residue: Residue,
}

pub fn prove(program: &Program, deadline: Deadline) -> Proofs {
    let survey = Survey::new(program);
    let Solved { units, failed, contracts, unknowable } = solve_units(&survey, deadline);
    let unanalysed = unanalysed_checks(program, &failed);
    let mut open = charge(program, &units, &failed, &unanalysed);
    let retriable = open.keys().copied().filter(|check| !unanalysed.contains_key(check)).collect();
    let checks = program.checks.iter().map(|&check| (check, open.remove(&check).map_or(Ok(()), Err))).collect();
    let invariants = invariants::describe(program, &contracts);
    Proofs { checks, invariants, residue: Residue::new(units, contracts, unknowable, retriable) }
}

pub struct Solved {
    pub units: Vec<Unit>,
    failed: BTreeMap<FunctionId, Reason>,
    contracts: Contracts,
    unknowable: BTreeSet<Contract>,
}

pub fn solve_units(survey: &Survey, deadline: Deadline) -> Solved {
    let program = survey.program;
    let (mut units, failed) = build_units(survey, deadline);

    let shapes = failed.keys().flat_map(|&function| &survey.effects[function].shapes);
    let unknowable = shapes.map(|&adt| Contract::Invariant(adt));
    let unknowable = unknowable.chain(failed.keys().map(|&function| Contract::Postcondition(function))).collect();
    let contracts = infer(survey, &mut units, &unknowable, deadline.portion(0.5));

    let mut lost = BTreeSet::new();
    units.sort_by_key(|unit| (unit.has_open_checks(), unit.graph.nodes.len()));
    for wave in units.chunks_mut(WAVE) {
        wave.par_iter_mut().for_each(|unit| {
            if unit.graph.relied().any(|instance| contracts.description(instance.contract).is_some()) {
                unit.prove(program, &contracts, Depth::Ranges, &lost, deadline);
            }
            unit.prove(program, &contracts, Depth::Relations, &lost, deadline);
        });
        if !survey.tells_calls_apart {
            lost.extend(wave.iter().flat_map(|unit| unit.open.keys().filter_map(|&id| unit.check(id))));
        }
    }
    Solved { units, failed, contracts, unknowable }
}

/// A unit for each root that matters and each function that some unit does not inline, or why there is none. Each
/// gets its cheapest solution at once, so that a run that is short of time still proves something.
fn build_units(survey: &Survey, deadline: Deadline) -> (Vec<Unit>, BTreeMap<FunctionId, Reason>) {
    let policies = Policies::new(survey);
    let matters = |&root: &FunctionId| {
        survey.tells_calls_apart || survey.effects[root].has_own_checks || !survey.effects[root].own_shapes.is_empty()
    };
    let mut pending: Vec<FunctionId> = survey.roots.iter().copied().filter(matters).collect();
    // A root that turns out to need a summary is built again, so those that are too large to inline get one at once.
    let (mut built, mut summarised) = (BTreeMap::new(), &survey.called() & &pending.iter().copied().collect());
    summarised.retain(|&root| !policies.after(0).inlines(survey, root));
    while !pending.is_empty() {
        let build = |&it: &FunctionId| {
            let mut unit = Unit::new(survey, &policies, it, summarised.contains(&it), &Watches::new(), deadline);
            if let Ok(unit) = &mut unit {
                unit.prove(survey.program, &Contracts::default(), Depth::Ranges, &BTreeSet::new(), deadline);
            }
            (it, unit)
        };
        let new: Vec<(FunctionId, Result<Unit, Reason>)> = pending.par_iter().with_max_len(1).map(build).collect();
        let steps = new.iter().flat_map(|(_, unit)| unit).flat_map(|unit| unit.graph.steps());
        let called =
            steps.filter_map(|(_, step)| if let Step::Call { function, .. } = step { Some(*function) } else { None });
        pending = called.filter(|&function| summarised.insert(function)).collect();
        built.extend(new);
    }
    let (mut units, mut failed) = (Vec::new(), BTreeMap::new());
    for (function, unit) in built {
        match unit {
            Ok(unit) => units.push(unit),
            Err(reason) => _ = failed.insert(function, reason),
        }
    }
    (units, failed)
}

/// The failures that no unit rules out, each at the site that it belongs to.
#[derive(Default)]
struct Ledger {
    open: BTreeMap<CheckId, Reason>,
    /// The failures that each function passes up to its caller's site.
    passed_up: BTreeMap<FunctionId, BTreeMap<CheckKind, Reason>>,
    has_grown: bool,
}

impl Ledger {
    fn add(&mut self, function: FunctionId, site: Option<SiteId>, kind: CheckKind, reason: &Reason) {
        let new = || {
            self.has_grown = true;
            reason.clone()
        };
        match site {
            Some(site) => self.open.entry(CheckId { site, kind }).or_insert_with(new),
            None => self.passed_up.entry(function).or_default().entry(kind).or_insert_with(new),
        };
    }
}

/// The checks that the functions without a graph may reach.
fn unanalysed_checks(program: &Program, failed: &BTreeMap<FunctionId, Reason>) -> BTreeMap<CheckId, Reason> {
    let (blame, mut checks) = ((!failed.is_empty()).then(|| Blame::new(program)), BTreeMap::new());
    for ((&function, reason), blame) in failed.iter().zip(blame.iter().cycle()) {
        blame
            .checks_from(&[function])
            .into_iter()
            .for_each(|it| _ = checks.entry(it).or_insert_with(|| reason.clone()));
    }
    checks
}

fn charge(
    program: &Program,
    units: &[Unit],
    failed: &BTreeMap<FunctionId, Reason>,
    unanalysed: &BTreeMap<CheckId, Reason>,
) -> BTreeMap<CheckId, Reason> {
    let mut ledger = Ledger { open: unanalysed.clone(), has_grown: true, ..Ledger::default() };
    for (&function, reason) in failed {
        CheckKind::ALL.into_iter().for_each(|kind| ledger.add(function, None, kind, reason));
    }
    while std::mem::take(&mut ledger.has_grown) {
        for (unit, (&id, reason)) in units.iter().flat_map(|unit| unit.open.iter().map(move |it| (unit, it))) {
            match *unit.step(id) {
                Step::Check { kind, site, .. } => ledger.add(unit.function, site, kind, reason),
                Step::Unseen { external, site } => {
                    let reason = Reason::Unseen(program.externals[external].clone());
                    ledger.add(unit.function, site, CheckKind::Call, &reason);
                }
                Step::Call { function, site } => {
                    for (kind, reason) in ledger.passed_up.get(&function).cloned().unwrap_or_default() {
                        ledger.add(unit.function, site, kind, &reason);
                    }
                }
                Step::Assume(_) | Step::Bound(..) | Step::Rely(_) | Step::Guarantee(_) | Step::Probe(_) => {}
            }
        }
    }
    ledger.open
}
