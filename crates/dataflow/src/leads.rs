//! Through which calls the open checks may still fail. [`prove`](crate::prove) only says whether they may.

use crate::Reason;
use crate::flatten::{Inlining, Policies};
use crate::graph::Step;
use crate::refine::refine;
use crate::residue::Residue;
use crate::summary::{Risk, Scope, Summaries, Summary};
use crate::survey::Survey;
use crate::unit::Unit;
use aplomb_ir::{CheckId, CheckKind, FunctionId, Program, SiteId};
use aplomb_work::Allowance;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Something that a run of a function may get to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lead {
    /// Those of the calls on the way, the outermost first, and then its own if it has one.
    pub sites: Vec<SiteId>,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    /// It belongs to the last site on the way, which may be a caller's.
    Failure(CheckKind),
    /// The function's own leads say how it goes on.
    Call(FunctionId),
}

pub struct Leads {
    /// A function that was not analysed is left out.
    pub by_function: BTreeMap<FunctionId, BTreeSet<Lead>>,
    pub reasons: BTreeMap<CheckId, Reason>,
}

/// The leads to `checks` from `roots` that cannot be ruled out. `residue` must come from a proof that was asked about
/// all of those checks.
pub fn leads(
    program: &Program,
    residue: &Residue,
    checks: &BTreeSet<CheckId>,
    roots: BTreeSet<FunctionId>,
    allowance: &Allowance,
) -> Leads {
    let (survey, contracts, mut units) = (Survey::new(program, checks), &residue.contracts, residue.units.clone());
    // The proof had no use for a root that reaches checks only through other roots.
    units.extend(&survey, &Policies::new(&survey, Inlining::Modular), roots, allowance);
    let new = units.built.par_iter().filter(|(function, _)| !residue.units.has(**function));
    let unfit: Vec<FunctionId> =
        new.filter(|(_, unit)| !unit.keeps(program, contracts, allowance)).map(|(&function, _)| function).collect();
    for function in unfit {
        units.fail(function, Reason::Budget(program.functions[function].name.clone()));
    }

    let scope = Scope { checks, tells_calls_apart: true };
    let (mut summaries, mut leads) = (Summaries::new(program, &units, contracts, scope, allowance), BTreeMap::new());
    refine(&survey, &units, &mut summaries, |unit, summary| {
        leads.insert(unit.function, leads_in(unit, summary));
    });
    for (&function, unit) in &units.built {
        leads.entry(function).or_insert_with(|| leads_in(unit, &summaries.known[&function]));
    }
    let reasons = summaries.causes().into_iter().map(|(check, causes)| (check, units.plainest_reason(&causes)));
    Leads { by_function: leads, reasons: reasons.collect() }
}

fn leads_in(unit: &Unit, summary: &Summary) -> BTreeSet<Lead> {
    let mut leads = BTreeSet::new();
    for id in BTreeSet::from_iter(summary.values().flat_map(Risk::steps)) {
        let (site, end) = match *unit.graph.step(id) {
            Step::Check { kind, site, .. } => (site, End::Failure(kind)),
            Step::Unseen { site, .. } => (site, End::Failure(CheckKind::Call)),
            Step::Call { function, site, .. } => (site, End::Call(function)),
            _ => unreachable!("no other step fails"),
        };
        let mut sites = unit.graph.contexts[&id].calls.clone();
        sites.extend(site);
        sites.dedup();
        leads.insert(Lead { sites, end });
    }
    leads
}
