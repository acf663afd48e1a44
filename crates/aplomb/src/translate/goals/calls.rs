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

use aplomb_analyses::types_inside;
use aplomb_graph::survey::Survey;
use aplomb_ir::*;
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
    /// Those that a static may hold. Its first value comes from no root.
    pub in_statics: Structs,
    /// Those that a trait object may hold.
    pub in_objects: Structs,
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
            changes.insert(forwarded(program, root), changed.clone());
            for function in survey.calls.below([root]) {
                unsettled.entry(function).or_default().extend(changed);
            }
        }
        let inside = |ty| types_inside(program, ty).into_iter().filter_map(|part| survey.guarded_struct(part));
        let mut in_statics = Structs::from_iter(program.statics.iter().flat_map(|it| inside(it.ty)));
        in_statics
            .extend(program.statics.iter().flat_map(|it| it.initializer).flat_map(|it| &survey.effects[it].shapes));
        let in_objects = erased_types(program, &survey.reached).into_iter().flat_map(inside).collect();
        let Survey { roots, guarded, .. } = survey;
        Calls { roots, callers, holders, guarded, changes, in_statics, in_objects, unsettled }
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

/// The root of a public constant does nothing but call it. Any other function stands for itself.
fn forwarded(program: &Program, root: FunctionId) -> FunctionId {
    let Function { body, origin, .. } = &program.functions[root];
    match Vec::from_iter(body.statements())[..] {
        [StatementKind::Call { result, callee: Callee::Function(constant), .. }]
            if *origin == Origin::Std && body.inputs().is_empty() && result.as_local() == Some(Local::RESULT) =>
        {
            *constant
        }
        _ => root,
    }
}

/// The types that these functions make trait objects of.
fn erased_types(program: &Program, functions: &BTreeSet<FunctionId>) -> BTreeSet<Ty> {
    let mut found = BTreeSet::new();
    for body in functions.iter().map(|&function| &program.functions[function].body) {
        for statement in body.statements() {
            if let StatementKind::Assign(_, Rvalue::Cast(Cast::Erase, operand)) = statement {
                found.insert(program.operand_ty(body, operand));
            }
            for operand in statement.operands() {
                if let Operand::Constant(_, value) = operand {
                    add_erased(value, &mut found);
                }
            }
        }
    }
    found
}

fn add_erased(value: &Value, found: &mut BTreeSet<Ty>) {
    match value {
        Value::Scalar(_) => {}
        Value::Record { fields: parts, .. } | Value::Sequence(parts) => {
            parts.iter().for_each(|part| add_erased(part, found))
        }
        Value::Pointer(inner) => add_erased(inner, found),
        Value::Erased(concrete, inner) => {
            found.insert(*concrete);
            add_erased(inner, found);
        }
    }
}
