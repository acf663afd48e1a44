//! What code that we do not see can do to cells.

use super::graph::{Grower, Node};
use crate::shapes::*;
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How far into a value unseen code can get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reach {
    /// Up to the package's private fields.
    Public,
    Private,
    /// It may also make names for the cells that have other types.
    Bytes,
}

#[derive(Default)]
pub struct Outside {
    /// The values of each type that outside code has. Any two of them may be one.
    values: FxHashMap<Ty, Node>,
    seen: FxHashSet<(Ty, Reach)>,
    let_out: Vec<Node>,
}

impl Outside {
    pub fn expose(&mut self, nodes: &mut Grower, node: Option<Node>, reach: Reach) {
        if let Some(ty) = node.map(|node| nodes.graph.ty(node)) {
            let reach = if nodes.program.roots_cover_api { reach } else { reach.max(Reach::Private) };
            let theirs = self.values_of(nodes, ty, reach);
            nodes.graph.unify(node, theirs);
        }
    }

    /// Outside code may get hold of the value, but cannot write its cells.
    pub fn let_out(&mut self, node: Option<Node>) {
        self.let_out.extend(node);
    }

    fn values_of(&mut self, nodes: &mut Grower, ty: Ty, reach: Reach) -> Option<Node> {
        let program = nodes.program;
        let key = match program.types[ty] {
            TyKind::RawPtr(_, content) => program.types.find(&TyKind::RawPtr(Mutability::Mutable, content)),
            _ => None,
        };
        let key = key.unwrap_or(ty);
        let node = match self.values.get(&key) {
            Some(&node) => node,
            None => *self.values.entry(key).or_insert(nodes.node(ty)?),
        };
        if self.seen.insert((ty, reach)) {
            let facts = nodes.graph.facts_mut(node);
            facts.is_exposed = true;
            facts.is_untracked |= reach == Reach::Bytes;
            for (step, part) in parts(program, ty) {
                if reach > Reach::Public || is_public(program, ty, step) {
                    let (own, theirs) = (nodes.child(Some(node), step), self.values_of(nodes, part, reach));
                    nodes.graph.unify(own, theirs);
                }
            }
        }
        Some(node)
    }

    /// Draws the consequences, once all values have been merged.
    pub fn conclude(mut self, nodes: &mut Grower) {
        let program = nodes.program;
        let is_unreadable = |statement: &StatementKind| match statement {
            StatementKind::Call { callee, .. } => {
                program.external(*callee).is_some_and(|external| external.kind == ExternalKind::Unreadable)
            }
            _ => false,
        };
        let mut reached = program.reachable_from(&program.roots).into_iter();
        // Such a body sees private fields, and may be all that a root has.
        if reached.any(|function| program.functions[function].body.statements().any(is_unreadable)) {
            let known: Vec<Node> = self.values.values().chain(&self.let_out).copied().collect();
            for node in known {
                self.expose(nodes, Some(node), Reach::Bytes);
            }
        }
        self.part_overlapping(nodes);
        give_up_if_tasks_are_reordered(nodes);
        self.mark_reachable(nodes);
        mark_dropped(nodes);
        mark_untracked(nodes);
    }

    /// A `&Cell<T>` may be an element of a `&Cell<[T; N]>`.
    fn part_overlapping(&mut self, nodes: &mut Grower) {
        let program = nodes.program;
        let content = |node: Node| program.types.pointee(nodes.graph.ty(node));
        let cells = self.values.values().filter(|&&node| nodes.graph.facts(node).is_inline);
        let cells: Vec<(Node, Ty)> = cells.filter_map(|&node| Some((node, content(node)?))).collect();
        let innermost = |ty| std::iter::successors(Some(ty), |&ty| program.types.element(ty)).last();
        for &(cell, content) in &cells {
            let overlaps = cells.iter().any(|&(_, other)| other != content && innermost(other) == innermost(content));
            nodes.graph.facts_mut(cell).is_untracked |= overlaps;
        }
    }

    fn mark_reachable(&self, nodes: &mut Grower) {
        let mut pending: Vec<Node> = self.values.values().chain(&self.let_out).copied().collect();
        let types = pending.iter().flat_map(|&node| inside(nodes.program, nodes.graph.ty(node), |_| true));
        pending.extend(FxHashSet::from_iter(types).into_iter().filter_map(|ty| nodes.graph.nominal(ty)));
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut nodes.graph.facts_mut(node).is_outside, true) {
                pending.extend(nodes.graph.children(node));
            }
        }
    }
}

/// Where the package polls an `async` body by hand, provers run it ahead of the code that comes between its parts. So
/// the order of the writes to any cell may be wrong.
fn give_up_if_tasks_are_reordered(nodes: &mut Grower) {
    let program = nodes.program;
    let mut reached = program.reachable_from(&program.roots).into_iter().map(|id| &program.functions[id]);
    if reached.any(|function| function.origin == Origin::Std && function.name.ends_with("coroutine::reorder_tasks")) {
        for node in nodes.graph.representatives() {
            nodes.graph.facts_mut(node).is_untracked = true;
        }
    }
}

/// The API of a dependency is not among the roots, so its private fields count as public.
fn is_public(program: &Program, ty: Ty, step: Projection) -> bool {
    match (program.adt(ty), step) {
        (Some(adt), Projection::Field { variant, index }) if adt.origin == Origin::Package => {
            adt.kind == AdtKind::Enum || adt.variants[variant as usize].fields[index as usize].public
        }
        _ => !matches!(program.types[ty], TyKind::Closure { .. }),
    }
}

/// Outside code can drop a value, and so run destructors that are no roots. Those of the standard library write only
/// the first cells that they get to, such as the counts of an `Rc` and the flag behind a `Ref`.
fn mark_dropped(nodes: &mut Grower) {
    let (program, graph) = (nodes.program, &mut nodes.graph);
    for owner in graph.representatives() {
        let TyKind::Adt(id, _) = program.types[graph.ty(owner)] else { continue };
        if graph.facts(owner).is_outside && program.api.destructors.contains(&id) {
            let (mut pending, mut seen) = (vec![owner], FxHashSet::default());
            while let Some(node) = pending.pop() {
                graph.facts_mut(node).is_exposed = true;
                if program.adts[id].origin != Origin::Std || !is_raw(program, graph.ty(node)) {
                    pending.extend(graph.children(node).into_iter().filter(|&child| seen.insert(child)));
                }
            }
        }
    }
}

fn mark_untracked(nodes: &mut Grower) {
    let (program, graph) = (nodes.program, &mut nodes.graph);
    let (pointers, others): (Vec<_>, _) =
        graph.representatives().into_iter().partition(|&it| is_raw(program, graph.ty(it)));
    let mut is_copyable = FxHashMap::default();
    for pointer in pointers {
        let content = program.types.pointee(graph.ty(pointer)).expect("it is a pointer");
        let is_copyable = *is_copyable.entry(content).or_insert_with(|| {
            !program.types.is_unsized(content) && !reaches(program, content, |ty| is_mutable_reference(program, ty))
        });
        let facts = graph.facts_mut(pointer);
        // A bare pointer may be cast, outlast a move of its cell, or be guarded by a lock of the package's own.
        let is_wild = program.language == Language::Rust && facts.is_bare && (facts.is_outside || facts.is_inline);
        facts.is_untracked |= is_wild || facts.synchronises || !is_copyable;
    }
    // From a pointer to the value in an `Rc`, unseen code gets to its counts.
    let owners = others.into_iter().filter(|&node| std_name(program, graph.ty(node)).is_some());
    let siblings: Vec<Vec<Node>> = owners
        .map(|node| graph.children(node).into_iter().filter(|&child| is_raw(program, graph.ty(child))).collect())
        .collect();
    let is_mixed = |graph: &super::Graph, group: &[Node]| {
        group.windows(2).any(|pair| graph.facts(pair[0]).is_untracked != graph.facts(pair[1]).is_untracked)
    };
    while let Some(group) = siblings.iter().find(|group| is_mixed(graph, group)) {
        for &pointer in group.iter() {
            graph.facts_mut(pointer).is_untracked = true;
        }
    }
}
