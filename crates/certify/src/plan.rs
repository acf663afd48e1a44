//! Which calls the core follows, and which it leaves to a summary.

use crate::export::{Constants, Pool, Pools};
use aplomb_analyses::CallGraph;
use aplomb_fixpoint::{Direction, Flow, Order};
use aplomb_ir::{Blame, Callee, CheckId, FunctionId, IndexVec, Program, StatementKind};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The most statements, with those of its own callees, in a function that is followed from each call.
const FOLLOWED_SIZE: usize = 6000;
/// The same for a function in which no wanted check can fail, and for a root, which has a summary anyway.
const SMALL_SIZE: usize = 1000;
/// The same for the analyses, which keep a value for each path at each statement.
const ANALYSED_SIZE: usize = 60;

/// Any plan is sound.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// These are called apart: with no access to the caller's memory but for copies of what it lends.
    pub apart: BTreeSet<FunctionId>,
    /// When these are called apart or as roots, they do nothing but return any value or fail at any of their checks.
    pub outlined: BTreeSet<FunctionId>,
    /// The structs that may have invariants.
    #[serde(default)]
    pub pools: Vec<Pool>,
}

pub struct Calls {
    /// The strongly connected components of the call graph, callees first.
    pub components: Vec<Vec<FunctionId>>,
    /// The position in `components` of each function that may call itself.
    pub recursive: BTreeMap<FunctionId, usize>,
    /// The number of statements in each function and in those that it follows.
    pub sizes: IndexVec<FunctionId, usize>,
}

impl Plan {
    pub(crate) fn new(program: &Program, blame: &Blame, pools: &Pools, wanted: &BTreeSet<CheckId>) -> (Plan, Calls) {
        let graph = CallGraph::new(program);
        let has_wanted = |&function: &FunctionId| blame.checks_in(function).any(|check| wanted.contains(&check));
        let reaching_wanted = graph.above(program.functions.indices().filter(has_wanted));
        let matters =
            |it| reaching_wanted.contains(&it) || !blame.passed_up(it).is_empty() || !pools.shaped_in(it).is_empty();
        let roots: BTreeSet<FunctionId> = program.roots.iter().copied().collect();
        let limit = |it| if matters(it) && !roots.contains(&it) { FOLLOWED_SIZE } else { SMALL_SIZE };

        let components = graph.components(&program.roots);
        let (apart, sizes) = choose_apart(program, &components, limit);
        let cycles = components.iter().enumerate().filter(|(_, members)| graph.is_recursive(members));
        let recursive =
            BTreeMap::from_iter(cycles.flat_map(|(cycle, members)| members.iter().map(move |&it| (it, cycle))));
        // What a small recursive function returns may matter, though nothing in it does.
        let is_outlined = |&it: &FunctionId| !matters(it) && (!recursive.contains_key(&it) || sizes[it] > SMALL_SIZE);
        let outlined = components.iter().flatten().copied().filter(is_outlined).collect();
        (Plan { apart, outlined, pools: pools.all().to_vec() }, Calls { components, recursive, sizes })
    }

    pub(crate) fn for_analysis(program: &Program, roots: &[FunctionId]) -> Plan {
        let (apart, _) = choose_apart(program, &CallGraph::new(program).components(roots), |_| ANALYSED_SIZE);
        Plan { apart, ..Plan::default() }
    }
}

/// The functions that are larger than their limits, and one in each cycle of direct calls; and the size of each function.
fn choose_apart(
    program: &Program,
    components: &[Vec<FunctionId>],
    limit: impl Fn(FunctionId) -> usize,
) -> (BTreeSet<FunctionId>, IndexVec<FunctionId, usize>) {
    let mut apart = BTreeSet::new();
    let mut sizes: IndexVec<FunctionId, usize> = program.functions.iter().map(|_| 0).collect();
    for members in components {
        let statements = |&it: &FunctionId| Constants::new(program, &program.functions[it].body).entered_statements();
        let statements = Vec::from_iter(members.iter().map(statements));
        let callees = |member: usize| statements[member].iter().filter_map(|&it| direct_callee(it));
        let positions: BTreeMap<FunctionId, usize> = members.iter().copied().zip(0..).collect();
        let inner = |member| callees(member).filter_map(|it| positions.get(&it)).map(move |&callee| (member, callee));
        let flow = Flow::new(members.len(), (0..members.len()).flat_map(inner).collect());
        for member in Order::new(&flow, Direction::Forward).nodes().into_iter().rev() {
            // Callees come first, so one that has no size yet closes a cycle.
            apart.extend(callees(member).filter(|&callee| sizes[callee] == 0));
            let followed: usize = callees(member).filter(|callee| !apart.contains(callee)).map(|it| sizes[it]).sum();
            let function = members[member];
            sizes[function] = 1 + statements[member].len() + followed;
            if sizes[function] > limit(function) {
                apart.insert(function);
            }
        }
    }
    (apart, sizes)
}

fn direct_callee(statement: &StatementKind) -> Option<FunctionId> {
    if let StatementKind::Call { callee: Callee::Function(function), .. } = statement { Some(*function) } else { None }
}
