//! How near a run comes to the open checks, going by the sites that it passes on the interpreter.
//!
//! A run that passes an open check is nearest. Next come those that enter its function, and then that function's
//! callers, as in AFLGo. Each place divides its worth among the runs that get there, so a rare one counts for more.

use crate::aim::Aim;
use aplomb_analyses::CallGraph;
use aplomb_ir::{FunctionId, IndexVec, Program, SiteId, StatementKind};
use std::collections::BTreeSet;

/// What an open check that no run passes gives to its function, to the callers of that, and to theirs.
const WORTH_AT_DISTANCE: [f64; 3] = [1.0, 0.3, 0.1];

pub(super) struct Proximity {
    /// For each site, its function. The first instance of a generic one stands for all.
    homes: IndexVec<SiteId, Option<FunctionId>>,
    callers: IndexVec<FunctionId, BTreeSet<FunctionId>>,
}

/// Where one run went.
#[derive(Default)]
pub(super) struct Route {
    open_sites: Vec<SiteId>,
    functions: Vec<FunctionId>,
}

impl Proximity {
    pub fn new(program: &Program) -> Proximity {
        let mut homes: IndexVec<SiteId, Option<FunctionId>> = program.sites.iter().map(|_| None).collect();
        let mut stand_ins: IndexVec<FunctionId, FunctionId> = program.functions.indices().collect();
        for (id, function) in program.functions.iter_enumerated() {
            for statement in function.body.statements() {
                if let StatementKind::Check { site: Some(site), .. } | StatementKind::Call { site: Some(site), .. } =
                    *statement
                {
                    stand_ins[id] = *homes[site].get_or_insert(stand_ins[id]);
                }
            }
        }
        let calls = CallGraph::new(program);
        let mut callers: IndexVec<FunctionId, BTreeSet<_>> =
            program.functions.iter().map(|_| BTreeSet::new()).collect();
        for caller in program.functions.indices() {
            for &callee in calls.callees(caller) {
                callers[stand_ins[callee]].insert(stand_ins[caller]);
            }
        }
        Proximity { homes, callers }
    }

    pub fn route(&self, aim: &Aim, sites: impl Iterator<Item = SiteId>) -> Route {
        let sites = BTreeSet::from_iter(sites);
        let functions = BTreeSet::from_iter(sites.iter().filter_map(|&site| self.homes[site]));
        let open_sites = sites.into_iter().filter(|&site| aim.is_open_site(Some(site))).collect();
        Route { open_sites, functions: functions.into_iter().collect() }
    }

    /// For each route, its part of the worth of the places on it.
    pub fn nearness(&self, aim: &Aim, routes: &[&Route]) -> Vec<f64> {
        let mut at_site: IndexVec<SiteId, f64> = self.homes.iter().map(|_| 0.0).collect();
        let mut in_function: IndexVec<FunctionId, f64> = self.callers.iter().map(|_| 0.0).collect();
        let mut worth = in_function.clone();
        for route in routes {
            route.open_sites.iter().for_each(|&site| at_site[site] += 1.0);
            route.functions.iter().for_each(|&function| in_function[function] += 1.0);
        }
        for (site, &home) in self.homes.iter_enumerated() {
            if at_site[site] > 0.0 || !aim.is_open_site(Some(site)) {
                continue;
            }
            let mut functions = BTreeSet::from_iter(home);
            for amount in WORTH_AT_DISTANCE {
                let entered = Vec::from_iter(functions.iter().filter(|&&function| in_function[function] > 0.0));
                entered.iter().for_each(|&&function| worth[function] += amount / entered.len() as f64);
                if !entered.is_empty() {
                    break;
                }
                functions = functions.iter().flat_map(|&function| &self.callers[function]).copied().collect();
            }
        }
        let nearness = |route: &&Route| {
            let open_sites = route.open_sites.iter().filter(|&&site| aim.is_open_site(Some(site)));
            let passed: f64 = open_sites.map(|&site| 1.0 / at_site[site]).sum();
            passed + route.functions.iter().map(|&function| worth[function] / in_function[function]).sum::<f64>()
        };
        routes.iter().map(nearness).collect()
    }
}
