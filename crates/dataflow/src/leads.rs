//! Through which calls the open checks may still fail. [`prove`](crate::prove) only says whether they may.

use crate::graph::Step;
use crate::prove::solve_units;
use crate::survey::Survey;
use aplomb_ir::{CheckKind, Deadline, FunctionId, Program, SiteId};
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

/// The leads to the program's listed checks that cannot be ruled out. A function that was not analysed is left out.
pub fn leads(program: &Program, deadline: Deadline) -> BTreeMap<FunctionId, BTreeSet<Lead>> {
    let mut survey = Survey::new(program);
    survey.tells_calls_apart = true;
    let mut leads = BTreeMap::new();
    for unit in solve_units(&survey, deadline).units {
        let open = unit.open.keys().filter_map(|id| {
            let (site, end) = match *unit.step(*id) {
                Step::Check { kind, site, .. } => (site, End::Failure(kind)),
                Step::Unseen { site, .. } => (site, End::Failure(CheckKind::Call)),
                Step::Call { function, site } => (site, End::Call(function)),
                _ => return None,
            };
            let mut sites = unit.graph.calls_around[id].clone();
            sites.extend(site);
            sites.dedup();
            Some(Lead { sites, end })
        });
        leads.insert(unit.function, open.collect());
    }
    leads
}
