//! Copies the functions that handle cells, so that each call can have facts and a signature of its own.
//!
//! A group of recursive functions is copied once for each call that enters it. A root that handles cells gets a copy
//! that nothing calls.

use crate::shapes::{Holders, callers_of};
use aplomb_analyses::CallGraph;
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Once so many statements have been copied for one root, or for all, callers share the functions that are left.
const MOST_STATEMENTS: (usize, usize) = (10_000, 150_000);

/// Whether the callers of one of the package's functions share it. Those of other code never do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contexts {
    Shared,
    PerCall,
}

/// The functions below the roots that handle cells or call one that does, each with the call that it was copied for.
pub type Instances = BTreeMap<FunctionId, Option<Span>>;

/// The copies of one group of recursive functions.
type Family = FxHashMap<FunctionId, FunctionId>;

pub fn expand(program: &mut Program, holders: &Holders, contexts: Contexts) -> Instances {
    let originals = involved(program, holders).into_iter().map(|id| (id, program.functions[id].clone())).collect();
    let groups = groups(program);
    let mut expander = Expander { program, contexts, originals, groups, instances: Instances::new(), copied: (0, 0) };
    for index in 0..expander.program.roots.len() {
        let root = expander.program.roots[index];
        if let Some(original) = expander.originals.get(&root) {
            let copy = expander.program.functions.push(original.clone());
            expander.copied.0 = 0;
            expander.link(copy, None, |expander, callee, call| expander.enter(callee, call));
            expander.program.roots[index] = copy;
        }
    }
    for id in expander.originals.keys().filter(|id| !expander.instances.contains_key(id)) {
        expander.program.functions[*id].body = Body::new(&[], Ty::UNIT);
    }
    expander.instances
}

/// The targets of one dispatch keep one signature, so either all of them count or none.
fn involved(program: &Program, holders: &Holders) -> BTreeSet<FunctionId> {
    let mut forced = BTreeSet::new();
    loop {
        let handles =
            |id: FunctionId| program.functions[id].body.locals.iter().any(|local| holders.holds(program, local.ty));
        let involved = callers_of(program, |function| forced.contains(&function) || handles(function));
        let count = forced.len();
        for Dispatch { targets, .. } in &program.dispatches {
            if targets.iter().any(|target| involved.contains(&target.1)) {
                forced.extend(targets.iter().map(|target| target.1));
            }
        }
        if forced.len() == count {
            return involved;
        }
    }
}

/// For each function, the number of its strongly connected component in the call graph.
fn groups(program: &Program) -> FxHashMap<FunctionId, usize> {
    let components = CallGraph::new(program).components(&program.roots).into_iter().enumerate();
    components.flat_map(|(number, members)| members.into_iter().map(move |member| (member, number))).collect()
}

struct Expander<'a> {
    program: &'a mut Program,
    contexts: Contexts,
    originals: BTreeMap<FunctionId, Function>,
    groups: FxHashMap<FunctionId, usize>,
    instances: Instances,
    /// The statements copied for the current root, and for all.
    copied: (usize, usize),
}

impl Expander<'_> {
    /// Points the calls in `instance` at what `choose` gives.
    fn link(
        &mut self,
        instance: FunctionId,
        call: Option<Span>,
        mut choose: impl FnMut(&mut Self, FunctionId, Option<Span>) -> FunctionId,
    ) {
        self.instances.insert(instance, call);
        let mut blocks = std::mem::take(&mut self.program.functions[instance].body.blocks);
        for Statement { kind, span } in blocks.iter_mut().flat_map(|block| &mut block.statements) {
            self.copied = (self.copied.0 + 1, self.copied.1 + 1);
            match kind {
                StatementKind::Call { callee: Callee::Function(callee), .. } if self.originals.contains_key(callee) => {
                    *callee = choose(self, *callee, span.or(call));
                }
                StatementKind::Call { callee: callee @ Callee::Dispatch(_), .. } => {
                    for target in self.program.targets(*callee) {
                        self.share(target);
                    }
                }
                _ => {}
            }
        }
        self.program.functions[instance].body.blocks = blocks;
    }

    fn enter(&mut self, callee: FunctionId, call: Option<Span>) -> FunctionId {
        let is_shared = self.contexts == Contexts::Shared && self.originals[&callee].origin == Origin::Package;
        if is_shared || self.copied.0 > MOST_STATEMENTS.0 || self.copied.1 > MOST_STATEMENTS.1 {
            return self.share(callee);
        }
        self.copy(callee, call, &mut Family::default())
    }

    fn share(&mut self, function: FunctionId) -> FunctionId {
        if self.originals.contains_key(&function) && !self.instances.contains_key(&function) {
            self.link(function, None, |this, callee, call| match this.groups[&callee] == this.groups[&function] {
                true => this.share(callee),
                false => this.enter(callee, call),
            });
        }
        function
    }

    fn copy(&mut self, function: FunctionId, entered_at: Option<Span>, family: &mut Family) -> FunctionId {
        if let Some(&copy) = family.get(&function) {
            return copy;
        }
        let copy = self.program.functions.push(self.originals[&function].clone());
        family.insert(function, copy);
        self.link(copy, entered_at, |this, callee, call| match this.groups[&callee] == this.groups[&function] {
            true => this.copy(callee, entered_at, family),
            false => this.enter(callee, call),
        });
        copy
    }
}
