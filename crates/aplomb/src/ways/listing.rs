//! Lists the ways into some checks, by the call graph or by what dataflow leaves of it.

use super::trail::{Tracer, Trail};
use crate::report::Way;
use aplomb_analyses::CallGraph;
use aplomb_dataflow::{End, Lead};
use aplomb_ir::{Blame, CheckId, CheckKind, Deadline, FunctionId, Program, StatementKind};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// What dataflow has found of each function that it analysed.
pub type Leads = BTreeMap<FunctionId, BTreeSet<Lead>>;

/// Who calls whom, and where the checks are.
pub struct CheckGraph {
    /// Each call and each failure in a function's own body.
    leads: Leads,
    calls: CallGraph,
    holders: BTreeMap<CheckId, Vec<FunctionId>>,
    /// The functions whose failures belong to their callers.
    passing_up: BTreeSet<FunctionId>,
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

/// `None` if the time runs out.
pub fn list(
    tracer: &Tracer,
    (graph, analysed): (&CheckGraph, &Leads),
    checks: &BTreeSet<CheckId>,
    deadline: Deadline,
) -> Option<BTreeSet<Way>> {
    let reaching = graph.reaching(checks);
    let sites = BTreeSet::from_iter(checks.iter().map(|check| check.site));
    let mut ways = BTreeSet::new();
    for &root in tracer.program.roots.iter().filter(|root| reaching.contains(root)) {
        // A function's analysis relies on its callers', so below one that has none only the call graph holds.
        let mut pending = vec![(root, Trail::default(), true)];
        let mut seen = FxHashSet::default();
        while let Some((function, trail, is_analysed)) = pending.pop() {
            let leads = analysed.get(&function).filter(|_| is_analysed);
            for lead in leads.unwrap_or(&graph.leads[&function]) {
                let may_fail_here = lead.sites.last().is_none_or(|site| sites.contains(site));
                let after = || tracer.along(&trail, lead.sites.iter().copied());
                match lead.end {
                    End::Failure(kind) if may_fail_here => {
                        ways.extend(tracer.way(&after(), kind).filter(|way| checks.contains(&way.check)));
                    }
                    End::Call(callee)
                        if reaching.contains(&callee) || (may_fail_here && graph.passing_up.contains(&callee)) =>
                    {
                        let next = (callee, after(), leads.is_some());
                        if seen.insert(next.clone()) {
                            pending.push(next);
                        }
                    }
                    End::Failure(_) | End::Call(_) => {}
                }
            }
            if deadline.has_passed() {
                return None;
            }
        }
    }
    Some(ways)
}
