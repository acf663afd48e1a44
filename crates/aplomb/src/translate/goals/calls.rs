//! The ways from the roots to a check, and whether goals stand in all of them.
//!
//! A run that fails at a check has a stack of calls, from a root down to that check. If one of those calls is of a function
//! whose goal is proved, and the goal answers for the statement that it is in, there is no such run. So we go up from the
//! check, stop at each such function, and must not arrive at a root.
//!
//! ```text
//! pub fn a(x) { at(x % 8) }      pub fn b(x) { at(x & 7) }      fn at(i) { TABLE[i] }
//! ```
//!
//! The goal of `at` is false. With that of `a` alone we arrive at the root `b`; with both, the index is proved.

use aplomb_graph::survey::Survey;
use aplomb_ir::{AdtId, Blame, CheckId, FunctionId, Program, SiteId, StatementKind};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A check or a call, by its function and its site.
pub type Point = (FunctionId, Option<SiteId>);
pub type Structs = BTreeSet<AdtId>;

pub struct Calls {
    roots: BTreeSet<FunctionId>,
    callers: BTreeMap<FunctionId, Vec<Point>>,
    holders: BTreeMap<CheckId, Vec<Point>>,
    /// The structs that only the package can make or change.
    pub guarded: Structs,
    /// For each root, those of them that it may make or change. One that only calls other roots is left out, since each of
    /// those keeps every invariant.
    pub changes: BTreeMap<FunctionId, Structs>,
    /// For each function, the structs whose invariants may be broken while it runs.
    unsettled: BTreeMap<FunctionId, Structs>,
}

/// Why the goals do not prove a check.
pub enum Gap {
    /// No run gets to it by a call.
    Unreached,
    From(FunctionId),
}

impl Calls {
    pub fn new(program: &Program) -> Calls {
        let (blame, survey) = (Blame::new(program), Survey::new(program, &program.checks));
        let (mut callers, mut holders) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for &function in &survey.reached {
            for statement in program.functions[function].body.statements() {
                if let StatementKind::Call { callee, site, .. } = *statement {
                    for target in program.targets(callee) {
                        callers.entry(target).or_default().push((function, site));
                    }
                }
            }
            for check in blame.checks_in(function) {
                holders.entry(check).or_default().push((function, Some(check.site)));
            }
        }
        let (mut changes, mut unsettled) = (BTreeMap::new(), BTreeMap::<_, Structs>::new());
        for &root in survey.roots.iter().filter(|&&root| !survey.effects[root].own_shapes.is_empty()) {
            let changed = &survey.effects[root].shapes;
            changes.insert(root, changed.clone());
            for function in survey.calls.below([root]) {
                unsettled.entry(function).or_default().extend(changed);
            }
        }
        Calls { roots: survey.roots, callers, holders, guarded: survey.guarded, changes, unsettled }
    }

    pub fn is_root(&self, function: FunctionId) -> bool {
        self.roots.contains(&function)
    }

    /// Goes up from a check, to the nearest functions first. Where a goal answers for a point, `goal_at` gives the structs
    /// whose invariants it assumes. Such a goal says nothing of a caller that may have broken one.
    pub fn trace(&self, check: CheckId, mut goal_at: impl FnMut(Point) -> Option<Structs>) -> Result<(), Gap> {
        let mut pending = VecDeque::from_iter(self.holders.get(&check).ok_or(Gap::Unreached)?.iter().copied());
        let mut seen = BTreeSet::from_iter(pending.iter().copied());
        while let Some(point @ (function, _)) = pending.pop_front() {
            let assumed = goal_at(point);
            if assumed.is_none() && self.is_root(function) {
                return Err(Gap::From(function));
            }
            for &call @ (caller, _) in self.callers.get(&function).into_iter().flatten() {
                let is_covered = assumed.as_ref().is_some_and(|assumed| {
                    self.unsettled.get(&caller).is_none_or(|unsettled| unsettled.is_disjoint(assumed))
                });
                if !is_covered && seen.insert(call) {
                    pending.push_back(call);
                }
            }
        }
        Ok(())
    }
}
