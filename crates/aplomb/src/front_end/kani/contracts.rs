//! Gives contracts the meaning that each harness asks for.
//!
//! One function means different things to different harnesses, and even to one. So instantiation leaves every clause
//! switched off, which is right for constants and for what a clause calls. Each harness then gets its own copies of the
//! functions on its way to a contract, one for each [`Context`]:
//!
//! ```text
//! #[proof_for_contract(gcd)] check ─► gcd, target gcd: assume `requires`, assert `ensures`
//!                                      └► gcd, no target: assert both ◄─┐ its recursive call
//! #[proof] plain ─────────────────────────┘  └──────────────────────────┘
//! #[stub_verified(gcd)] quick ──────► gcd, replaced: assert `requires`, any result, assume `ensures`
//! ```
//!
//! The copies share their sites, so a clause is one check, at its attribute, for all harnesses.

use super::attributes::Attributes;
use super::{effects, marks};
use aplomb_ir::generic::{self, Definition, ItemId, Library};
use aplomb_ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// The marks that take a clause.
const CLAUSES: [&str; 4] = ["requires", "ensures", "old", "invariant"];

/// Before instantiation: has the marks call their clauses, and tells each contract whose it is.
pub fn prepare(library: &mut Library, replaced: &BTreeSet<ItemId>) {
    let find = |name: &str| library.items.position(|item| marks::name(&item.name, item.origin) == Some(name));
    let swaps = CLAUSES.map(|name| find(name).zip(find(&format!("evaluated::{name}"))));
    let any = find("any");
    for (mark, evaluated) in swaps.into_iter().flatten() {
        library.items[mark].definition = library.items[evaluated].definition.clone();
    }
    for id in library.items.indices() {
        let item = &library.items[id];
        let Definition::Body(body) = &item.definition else { continue };
        if !body.statements().any(|statement| marks::called_in_library(library, statement) == Some("contract")) {
            continue;
        }
        let mut body = body.clone();
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            let mark = marks::called_in_library(library, &statement.kind);
            let StatementKind::Call { callee: generic::Callee::Item(ItemRef::Direct(callee, _)), args, .. } =
                &mut statement.kind
            else {
                continue;
            };
            match (mark, &mut args[..], any) {
                (Some("contract"), [Operand::Constant(_, number)], _) => *number = Value::Scalar(id.index() as u128),
                (Some("any_result"), _, Some(any)) if replaced.contains(&id) => *callee = any,
                _ => {}
            }
        }
        library.items[id].definition = Definition::Body(body);
    }
}

/// The item whose contract this body has.
fn contract_of(program: &Program, body: &Body) -> Option<ItemId> {
    match body.statements().find(|statement| marks::called(program, statement) == Some("contract"))? {
        StatementKind::Call { args, .. } => match args[..] {
            [Operand::Constant(_, Value::Scalar(number))] => Some(ItemId::new(number as usize)),
            _ => None,
        },
        _ => None,
    }
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Context {
    /// The contract that the harness proves, and the site of that attribute. It is absent inside a call of that function.
    target: Option<(BTreeSet<ItemId>, SiteId)>,
    replaced: BTreeSet<ItemId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Assert,
    Assume,
}

struct Copier<'a> {
    program: &'a mut Program,
    library: &'a Library,
    /// The functions that may reach a contract.
    affected: BTreeSet<FunctionId>,
    copies: BTreeMap<(FunctionId, Context), FunctionId>,
    /// Copies whose bodies are still the originals'.
    pending: Vec<(FunctionId, FunctionId, Context)>,
    clauses: BTreeMap<(FunctionId, Use), FunctionId>,
    /// The copies that assume their preconditions.
    entered: BTreeMap<FunctionId, ItemId>,
    /// The copies that fall short of what Kani does, and how.
    doubts: BTreeMap<FunctionId, String>,
}

/// `harnesses` has the attributes of each entry. The result says, for some, why a proof would not be Kani's.
pub fn apply(program: &mut Program, library: &Library, harnesses: &[(EntryId, &Attributes)]) -> Vec<(EntryId, String)> {
    let (affected, original_count) = (affected(program), program.functions.len());
    let (copies, pending, clauses, entered, doubts) = Default::default();
    let mut copier = Copier { program, library, affected, copies, pending, clauses, entered, doubts };
    let (mut starts, mut doubts) = (BTreeMap::new(), Vec::new());
    for &(entry, attributes) in harnesses {
        let target = (!attributes.targets.is_empty()).then(|| (attributes.targets.clone(), attributes.site));
        let context = Context { target, replaced: attributes.replaced.clone() };
        for function in copier.program.entries[entry].functions.clone() {
            let copy = copier.copy_all(function, &context);
            starts.insert(function, copy);
            if let Some(doubt) = copier.doubt(copy, attributes) {
                doubts.push((entry, doubt));
            }
        }
    }
    // Code that unseen code may call has no harness to ask, so all its clauses are asserted.
    for index in 0..copier.program.roots.len() {
        let root = copier.program.roots[index];
        if !starts.contains_key(&root) {
            let copy = copier.copy_all(root, &Context::default());
            copier.program.roots[index] = copy;
            if let Some(doubt) = copier.doubt_within(copy) {
                doubts.extend(harnesses.iter().map(|&(entry, _)| (entry, doubt.clone())));
            }
        }
    }
    for id in program.functions.indices().take(original_count) {
        let mut body = program.functions[starts.get(&id).copied().unwrap_or(id)].body.clone();
        decide(program, &mut body, "is_active", false);
        decide(program, &mut body, "is_replaced", false);
        program.functions[id].body = body;
    }
    let checks = Blame::new(program).checks_from(&program.roots);
    program.checks.extend(checks);
    doubts
}

fn affected(program: &Program) -> BTreeSet<FunctionId> {
    let (mut callers, mut pending) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (id, function) in program.functions.iter_enumerated() {
        for statement in function.body.statements() {
            if matches!(
                marks::called(program, statement),
                Some("contract" | "invariant" | "unchecked_loop_clause" | "unchecked_async_clause")
            ) {
                pending.push(id);
            } else if let StatementKind::Call { callee, .. } = statement {
                for target in program.targets(*callee) {
                    callers.entry(target).or_default().push(id);
                }
            }
        }
    }
    let mut affected = BTreeSet::new();
    while let Some(function) = pending.pop() {
        affected.insert(function);
        pending.extend(callers.remove(&function).unwrap_or_default());
    }
    affected
}

impl Copier<'_> {
    fn copy_all(&mut self, start: FunctionId, context: &Context) -> FunctionId {
        let copy = self.copy(start, context);
        while let Some((original, copy, context)) = self.pending.pop() {
            self.program.functions[copy].body = self.body_in_context(original, copy, context);
        }
        copy
    }

    fn copy(&mut self, original: FunctionId, context: &Context) -> FunctionId {
        if !self.affected.contains(&original) {
            return original;
        }
        *self.copies.entry((original, context.clone())).or_insert_with(|| {
            let copy = self.program.functions.push(self.program.functions[original].clone());
            self.pending.push((original, copy, context.clone()));
            copy
        })
    }

    fn body_in_context(&mut self, original: FunctionId, copy: FunctionId, mut context: Context) -> Body {
        let mut body = self.program.functions[original].body.clone();
        let (mut requires, mut ensures, mut witness) = (Use::Assert, Use::Assert, None);
        let mut doubt = effects::unchecked_clause(self.program, original);
        if let Some(item) = contract_of(self.program, &body) {
            if let Some((_, site)) = context.target.take_if(|(targets, _)| targets.contains(&item)) {
                (requires, witness) = (Use::Assume, Some(site));
                self.entered.insert(copy, item);
                doubt = doubt.or_else(|| effects::unlisted_write(self.program, original));
            } else if context.replaced.contains(&item) {
                match effects::obstacle_to_replacing(self.program, self.library, original) {
                    Some(obstacle) => doubt = Some(obstacle),
                    None => ensures = Use::Assume,
                }
            }
            decide(self.program, &mut body, "is_replaced", ensures == Use::Assume);
        }
        if let Some(doubt) = doubt {
            self.doubts.insert(copy, doubt);
        }
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            let mark = marks::called(self.program, &statement.kind).map(str::to_owned);
            let StatementKind::Call { callee, site, .. } = &mut statement.kind else { continue };
            match (mark.as_deref(), callee) {
                (Some("entered"), _) => *site = witness,
                (Some("requires"), Callee::Function(id)) => *id = self.switched_on(*id, requires),
                (Some("ensures"), Callee::Function(id)) => *id = self.switched_on(*id, ensures),
                (Some("old" | "invariant"), Callee::Function(id)) => *id = self.switched_on(*id, Use::Assert),
                (_, Callee::Function(id)) => *id = self.copy(*id, &context),
                (_, Callee::Dispatch(id)) => *id = self.copy_dispatch(*id, &context),
                (_, Callee::Intrinsic(_) | Callee::External(_)) => {}
            }
        }
        body
    }

    fn copy_dispatch(&mut self, id: DispatchId, context: &Context) -> DispatchId {
        let mut dispatch = self.program.dispatches[id].clone();
        for (_, target) in &mut dispatch.targets {
            *target = self.copy(*target, context);
        }
        if dispatch.targets == self.program.dispatches[id].targets {
            id
        } else {
            self.program.dispatches.push(dispatch)
        }
    }

    /// A copy of a mark that evaluates its clause. What the clause calls stays the original, with its contracts off.
    fn switched_on(&mut self, mark: FunctionId, how: Use) -> FunctionId {
        *self.clauses.entry((mark, how)).or_insert_with(|| {
            let mut function = self.program.functions[mark].clone();
            decide(self.program, &mut function.body, "is_active", true);
            for statement in function.body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
                if let (Some("holds"), StatementKind::Call { args, .. }) =
                    (marks::called(self.program, &statement.kind), &statement.kind)
                {
                    let (condition, expected) = (args[0].clone(), true);
                    statement.kind = match how {
                        Use::Assert => {
                            StatementKind::Check { condition, expected, kind: CheckKind::Assert, site: None }
                        }
                        Use::Assume => StatementKind::Assume { condition, expected },
                    };
                }
            }
            self.program.functions.push(function)
        })
    }

    fn doubt_within(&self, start: FunctionId) -> Option<String> {
        self.program.reachable_from(&[start]).iter().find_map(|function| self.doubts.get(function)).cloned()
    }

    fn doubt(&self, harness: FunctionId, attributes: &Attributes) -> Option<String> {
        if let Some(&target) = attributes.targets.first() {
            let reached = self.program.reachable_from(&[harness]);
            let entered = BTreeSet::from_iter(reached.iter().filter_map(|function| self.entered.get(function)));
            let name = &self.library.items[target].name;
            if entered.is_empty() {
                return Some(format!(
                    "aplomb finds no call of `{name}` from this harness, which is to prove its contract"
                ));
            } else if entered.len() > 1 {
                return Some(format!(
                    "it calls several functions that `proof_for_contract` may name, such as `{name}`"
                ));
            } else if let Some(name) = effects::static_used(self.program, self.library, harness) {
                return Some(format!(
                    "a contract must hold for any value of the static `{name}`, but a harness starts with its first"
                ));
            }
        }
        self.doubt_within(harness)
    }
}

/// Takes each branch on a call of `mark` as if that gave `value`, and empties the blocks that are then out of reach.
fn decide(program: &Program, body: &mut Body, mark: &str, value: bool) {
    let asks = |statement: &&StatementKind| marks::called(program, statement) == Some(mark);
    let answers = Vec::from_iter(body.statements().filter(asks).filter_map(StatementKind::destination).cloned());
    if answers.is_empty() {
        return;
    }
    for block in &mut body.blocks {
        for statement in block.statements.iter_mut().filter(|statement| asks(&&statement.kind)) {
            if let Some(answer) = statement.kind.destination().cloned() {
                statement.kind = StatementKind::Assign(answer, Rvalue::Use(Operand::boolean(value)));
            }
        }
        if let Terminator::Switch { value: tested, cases, otherwise } = &block.terminator
            && tested.place().is_some_and(|place| answers.contains(place))
        {
            let case = cases.iter().find(|&&(case, _)| case == u128::from(value));
            block.terminator = Terminator::Goto(case.map_or(*otherwise, |&(_, target)| target));
        }
    }
    let reached = effects::blocks_reached(body, |_| true);
    for (_, block) in body.blocks.iter_mut_enumerated().filter(|(id, _)| !reached.contains(id)) {
        *block = Block { statements: Vec::new(), terminator: Terminator::Unreachable };
    }
}
