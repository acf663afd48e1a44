//! Which calls the core follows, and which it leaves to a summary.

use aplomb_analyses::{CallGraph, callees};
use aplomb_ir::{Blame, Callee, CheckId, FunctionId, IndexVec, Program};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The most statements, with those of its own callees, in a function that is followed from each call.
const FOLLOWED_SIZE: usize = 6000;
/// The same for a function in which no wanted check can fail, and for a root, which has a summary anyway.
const SMALL_SIZE: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// These are called apart: with no access to the caller's memory, and with their `&mut` arguments released.
    pub apart: BTreeSet<FunctionId>,
    /// When these are called apart or as roots, they do nothing but return any value or fail at any of their checks.
    pub outlined: BTreeSet<FunctionId>,
}

pub struct Calls {
    /// The strongly connected components of the call graph, callees first.
    pub components: Vec<Vec<FunctionId>>,
    pub recursive: BTreeSet<FunctionId>,
    /// The number of statements in each function and in those that it follows.
    pub sizes: IndexVec<FunctionId, usize>,
}

impl Plan {
    pub fn new(program: &Program, blame: &Blame, wanted: &BTreeSet<CheckId>) -> (Plan, Calls) {
        let (mut plan, components) = (Plan::default(), CallGraph::new(program).components(&program.roots));
        let mut sizes: IndexVec<FunctionId, usize> = program.functions.iter().map(|_| 0).collect();
        let (mut reaching_wanted, mut recursive) = (BTreeSet::new(), BTreeSet::new());
        let roots: BTreeSet<FunctionId> = program.roots.iter().copied().collect();
        for members in &components {
            let called = |function: FunctionId| callees(&program.functions[function].body);
            let targets = || members.iter().flat_map(|&it| called(it)).flat_map(|callee| program.targets(callee));
            let has_wanted = members.iter().flat_map(|&it| blame.checks_in(it)).any(|check| wanted.contains(&check))
                || targets().any(|target| reaching_wanted.contains(&target));
            let is_recursive = targets().any(|target| members.contains(&target));
            for &function in members {
                let followed = called(function).map(|callee| match callee {
                    Callee::Function(target) if !plan.apart.contains(&target) => sizes[target],
                    _ => 1,
                });
                let size = program.functions[function].body.statements().count() + followed.sum::<usize>();
                let matters = has_wanted || !blame.passed_up(function).is_empty();
                let limit = if matters && !roots.contains(&function) { FOLLOWED_SIZE } else { SMALL_SIZE };
                sizes[function] = size;
                plan.apart.extend((is_recursive || size > limit).then_some(function));
                plan.outlined.extend((!matters && (!is_recursive || size > limit)).then_some(function));
                recursive.extend(is_recursive.then_some(function));
                reaching_wanted.extend(has_wanted.then_some(function));
            }
        }
        (plan, Calls { components, recursive, sizes })
    }
}
