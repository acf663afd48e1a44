//! From a program to a verdict on each of some checks.

use crate::Reason;
use crate::flatten::{Inlining, Policies};
use crate::graph::Contract;
use crate::infer::infer;
use crate::invariants::{self, TypeInvariant};
use crate::refine::refine;
use crate::residue::Residue;
use crate::summary::{Scope, Summaries};
use crate::survey::Survey;
use crate::units::Units;
use aplomb_graph::homes::Home;
use aplomb_ir::{CheckId, FunctionId, Program};
use aplomb_work::Allowance;
use std::collections::{BTreeMap, BTreeSet};

pub struct Proofs {
    /// For each of the checks, either that no run from a root fails it, or why that could not be shown.
    pub checks: BTreeMap<CheckId, Result<(), Reason>>,
    /// What was inferred on the way.
    pub invariants: Vec<TypeInvariant>,
    pub residue: Residue,
}

/// Only the functions on which `checks` depend are analysed.
pub fn prove(program: &Program, checks: &BTreeSet<CheckId>, allowance: &Allowance) -> Proofs {
    let survey = Survey::new(program, checks);
    let matters = |&start: &FunctionId| {
        let effects = &survey.effects[start];
        effects.has_own_checks || !effects.own_shapes.is_empty() || !effects.homes.is_empty()
    };
    let starts = survey.roots.iter().chain(survey.homes.initializers.keys());
    let (mut units, roots) = (Units::default(), starts.copied().filter(matters).collect());
    tracing::info_span!("flatten")
        .in_scope(|| units.extend(&survey, &Policies::new(&survey, Inlining::Modular), roots, allowance));

    let unknowable = unknowable(&survey, &units);
    let contracts = tracing::info_span!("infer").in_scope(|| infer(&survey, &units, &unknowable, allowance));
    let scope = Scope::of_checks(checks);
    let mut summaries =
        tracing::info_span!("summarise").in_scope(|| Summaries::new(program, &units, &contracts, scope, allowance));
    tracing::info_span!("refine").in_scope(|| refine(&survey, &units, &mut summaries, |_, _| {}));

    let causes = summaries.causes();
    let verdict = |check| causes.get(check).map_or(Ok(()), |causes| Err(units.plainest_reason(causes)));
    let checks = checks.iter().map(|check| (*check, verdict(check))).collect();
    let invariants = invariants::describe(program, &contracts);
    Proofs { checks, invariants, residue: Residue::new(units, contracts, unknowable, &causes) }
}

/// The contracts through which values may pass where no graph shows it.
fn unknowable(survey: &Survey, units: &Units) -> BTreeSet<Contract> {
    let (mut unknowable, mut spoiled) = (BTreeSet::new(), BTreeSet::<Home>::new());
    for &function in units.failed.keys() {
        unknowable.extend(survey.effects[function].shapes.iter().map(|&adt| Contract::Invariant(adt)));
        unknowable.insert(Contract::Postcondition(function));
        spoiled.extend(&survey.effects[function].homes);
    }
    spoiled.extend(units.built.values().flat_map(|unit| &unit.graph.spoiled));
    let mentioned = units.built.values().flat_map(|unit| unit.contracts.keys());
    unknowable.extend(mentioned.filter(|it| matches!(it, Contract::Content(home, _) if spoiled.contains(home))));
    unknowable
}
