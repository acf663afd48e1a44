//! Who calls whom, and where the checks are.

use aplomb_analyses::CallGraph;
use aplomb_dataflow::{End, Lead};
use aplomb_ir::{Blame, CheckId, CheckKind, FunctionId, Program, StatementKind};
use std::collections::{BTreeMap, BTreeSet};

pub type Leads = BTreeMap<FunctionId, BTreeSet<Lead>>;

pub struct CheckGraph {
    /// Each call and each failure in a function's own body.
    pub leads: Leads,
    calls: CallGraph,
    holders: BTreeMap<CheckId, Vec<FunctionId>>,
    /// The functions whose failures belong to their callers.
    pub passing_up: BTreeSet<FunctionId>,
}

impl CheckGraph {
    pub fn new(program: &Program) -> CheckGraph {
        let blame = Blame::new(program);
        let (leads, holders, passing_up) = Default::default();
        let mut graph = CheckGraph { leads, calls: CallGraph::new(program), holders, passing_up };
        for (id, function) in program.functions.iter_enumerated() {
            let leads = graph.leads.entry(id).or_default();
            for statement in function.body.statements() {
                let (site, ends) = match *statement {
                    StatementKind::Check { kind, site, .. } => (site, vec![End::Failure(kind)]),
                    StatementKind::Call { callee, site, .. } => {
                        let mut ends = Vec::from_iter(program.targets(callee).into_iter().map(End::Call));
                        if program.external(callee).is_some_and(|external| external.may_panic) {
                            ends.push(End::Failure(CheckKind::Call));
                        }
                        (site, ends)
                    }
                    _ => continue,
                };
                for end in ends {
                    leads.insert(Lead { sites: Vec::from_iter(site), end });
                }
            }
            for check in blame.checks_in(id) {
                graph.holders.entry(check).or_default().push(id);
            }
            if !blame.passed_up(id).is_empty() {
                graph.passing_up.insert(id);
            }
        }
        graph
    }

    /// The functions that hold one of the checks, and all that call them.
    pub fn reaching<'c>(&self, checks: impl IntoIterator<Item = &'c CheckId>) -> BTreeSet<FunctionId> {
        let holders = checks.into_iter().filter_map(|check| self.holders.get(check));
        self.calls.above(holders.flatten().copied())
    }
}
