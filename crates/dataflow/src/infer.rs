//! Infers contracts: the invariants of structs, and the summaries of the functions that are not inlined.
//!
//! Start from "nothing passes through", analyse each unit as if that were so, and widen each contract by what the
//! units then guarantee. When a round widens nothing, every contract holds, by induction over the values that a run
//! passes between units.

use crate::contracts::{Contracts, Description};
use crate::graph::Contract;
use crate::survey::Survey;
use crate::unit::Unit;
use aplomb_ir::Deadline;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// A contract that still changes after this many rounds is abandoned.
const MAX_ROUNDS: usize = 24;

/// Contracts that hold, for the units with open checks. Nothing is inferred about the `unknowable` ones.
pub fn infer(survey: &Survey, units: &mut [Unit], unknowable: &BTreeSet<Contract>, deadline: Deadline) -> Contracts {
    let graphs: Vec<_> = units.iter().map(|unit| &unit.graph).collect();
    let mut contracts = Contracts::new(&wanted(survey, units, unknowable), &graphs);
    let mut observations: Vec<Option<BTreeMap<Contract, Description>>> = vec![None; units.len()];
    let mut is_narrowed = false;
    for round in 0.. {
        // Those whose observation is still missing afterwards have failed.
        let stale = units.par_iter_mut().zip(&mut observations).with_max_len(1).filter(|(_, it)| it.is_none());
        stale.for_each(|(unit, observed)| *observed = unit.observe(survey.program, &contracts, deadline));
        let mut changed = BTreeSet::new();
        for (unit, _) in units.iter().zip(&observations).filter(|(_, observed)| observed.is_none()) {
            changed.extend(
                unit.graph.guaranteed().map(|it| it.contract).filter(|&it| contracts.description(it).is_some()),
            );
        }
        changed.iter().for_each(|&contract| contracts.abandon(contract));

        let total = |contract: Contract| {
            let each = observations.iter().flatten().filter_map(|observed| observed.get(&contract));
            (contract, each.fold(Description::bottom(), |total, it| total.join(it)))
        };
        let totals: Vec<(Contract, Description)> = contracts.inferred().into_iter().map(total).collect();
        changed.extend(totals.iter().filter(|(it, total)| contracts.widen(*it, total)).map(|(it, _)| *it));
        if round >= MAX_ROUNDS {
            changed.iter().for_each(|&contract| contracts.abandon(contract));
        }
        if changed.is_empty() {
            // That no struct of a kind is ever made would prove all its methods, which is too much to rest on that.
            let unmade =
                totals.iter().filter(|(it, total)| matches!(it, Contract::Invariant(_)) && total.values().is_none());
            changed.extend(unmade.map(|(contract, _)| *contract));
            changed.iter().for_each(|&contract| contracts.abandon(contract));
        }
        if changed.is_empty() && !std::mem::replace(&mut is_narrowed, true) {
            changed.extend(totals.iter().filter(|(it, total)| contracts.narrow(*it, total)).map(|(it, _)| *it));
        }
        if changed.is_empty() {
            break;
        }
        for (unit, observed) in units.iter().zip(&mut observations) {
            observed.take_if(|_| unit.graph.relied().any(|instance| changed.contains(&instance.contract)));
        }
    }
    contracts
}

/// The contracts that the open checks rest on, directly or through the units that guarantee them.
fn wanted(survey: &Survey, units: &[Unit], unknowable: &BTreeSet<Contract>) -> BTreeSet<Contract> {
    let ends = |unit: &Unit| -> [BTreeSet<Contract>; 2] {
        let relied = unit.graph.relied().map(|it| it.contract).filter(|it| !unknowable.contains(it));
        [relied.collect(), unit.graph.guaranteed().map(|it| it.contract).collect()]
    };
    let units = Vec::from_iter(units.iter().map(|unit| (unit.function, unit.has_open_checks(), ends(unit))));
    let mut wanted = BTreeSet::new();
    loop {
        let mut more = BTreeSet::new();
        for (function, is_open, [relied, guaranteed]) in &units {
            let gives = guaranteed & &wanted;
            // Just for its result, a function without checks (formatting, mostly) is not worth a precondition.
            let needs_context = *is_open
                || survey.effects[*function].has_own_checks
                || gives.iter().any(|contract| !matches!(contract, Contract::Postcondition(_)));
            if *is_open || !gives.is_empty() {
                more.extend(relied.iter().filter(|it| needs_context || !matches!(it, Contract::Precondition(_))));
            }
        }
        if more == wanted {
            return wanted;
        }
        wanted = more;
    }
}
