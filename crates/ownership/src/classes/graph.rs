//! Nodes that stand for values with cells inside, merged whenever a value may flow from one to another.

use crate::shapes::{Holders, is_inline_cell, is_raw, parts, std_name};
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(usize);

/// What holds of some cell of a class.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// It has names that we do not see, or its content cannot be copied. Nothing is known of it.
    pub is_untracked: bool,
    /// Other threads use it, so they may change other cells between two uses of it.
    pub synchronises: bool,
    /// It outlasts a call of a root, or unseen code can get at it, if only by calling a root.
    pub is_outside: bool,
    /// Outside code can write it directly.
    pub is_exposed: bool,
    /// Code other than the models of `Cell`, `RefCell` and `Rc` has a raw pointer to it.
    pub is_bare: bool,
    /// It lies inside another value, and moves with that.
    pub is_inline: bool,
    /// The number of statements that make such a cell.
    pub allocations: usize,
}

struct Data {
    parent: Node,
    ty: Ty,
    /// Those that something has asked for.
    children: BTreeMap<Projection, Node>,
    facts: Facts,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Data>,
    /// All values of a closure, or of a struct or enum outside the standard library, have one node.
    nominal: FxHashMap<Ty, Node>,
}

/// Adds nodes to a graph.
pub struct Grower<'a> {
    pub graph: Graph,
    pub program: &'a Program,
    pub holders: &'a Holders,
}

impl Graph {
    pub fn find(&self, mut node: Node) -> Node {
        while self.nodes[node.0].parent != node {
            node = self.nodes[node.0].parent;
        }
        node
    }

    pub fn ty(&self, node: Node) -> Ty {
        self.nodes[node.0].ty
    }

    pub fn facts(&self, node: Node) -> &Facts {
        &self.nodes[self.find(node).0].facts
    }

    pub fn facts_mut(&mut self, node: Node) -> &mut Facts {
        let node = self.find(node);
        &mut self.nodes[node.0].facts
    }

    pub fn known_child(&self, node: Node, step: Projection) -> Option<Node> {
        self.nodes[self.find(node).0].children.get(&step).map(|&child| self.find(child))
    }

    pub fn children(&self, node: Node) -> Vec<Node> {
        self.nodes[self.find(node).0].children.values().map(|&child| self.find(child)).collect()
    }

    pub fn nominal(&self, ty: Ty) -> Option<Node> {
        self.nominal.get(&ty).copied()
    }

    pub fn representatives(&self) -> Vec<Node> {
        (0..self.nodes.len()).map(Node).filter(|&node| self.find(node) == node).collect()
    }

    pub fn unify(&mut self, left: Option<Node>, right: Option<Node>) {
        let mut pending = Vec::from_iter(left.zip(right));
        while let Some((left, right)) = pending.pop() {
            let (left, right) = (self.find(left), self.find(right));
            let (kept, merged) = (left.min(right), left.max(right));
            if kept == merged {
                continue;
            }
            self.nodes[merged.0].parent = kept;
            let (other, children) = (self.nodes[merged.0].facts, std::mem::take(&mut self.nodes[merged.0].children));
            let Data { facts, children: own, .. } = &mut self.nodes[kept.0];
            pending.extend(children.into_iter().map(|(step, child)| (*own.entry(step).or_insert(child), child)));
            facts.is_untracked |= other.is_untracked;
            facts.synchronises |= other.synchronises;
            facts.is_outside |= other.is_outside;
            facts.is_exposed |= other.is_exposed;
            facts.is_bare |= other.is_bare;
            facts.is_inline |= other.is_inline;
            facts.allocations += other.allocations;
        }
    }
}

impl Grower<'_> {
    /// `None` for a type without cells.
    pub fn node(&mut self, ty: Ty) -> Option<Node> {
        let program = self.program;
        if !self.holders.holds(program, ty) {
            return None;
        }
        if let Some(known) = self.graph.nominal(ty) {
            return Some(known);
        }
        let node = Node(self.graph.nodes.len());
        self.graph.nodes.push(Data { parent: node, ty, children: BTreeMap::new(), facts: Facts::default() });
        let is_closure = matches!(program.types[ty], TyKind::Closure { .. });
        if is_closure || program.adt(ty).is_some_and(|adt| adt.origin != Origin::Std) {
            self.graph.nominal.insert(ty, node);
        } else if program.adt(ty).is_some() {
            // What a std type says of its pointers must be known even where the program never takes it apart.
            let is_shared = std_name(program, ty).is_some_and(|name| name.starts_with("sync::"));
            for pointer in self.own_pointers(node) {
                self.graph.facts_mut(pointer).synchronises |= is_shared;
            }
        }
        Some(node)
    }

    pub fn child(&mut self, node: Option<Node>, step: Projection) -> Option<Node> {
        let step = if let Projection::Index(_) = step { crate::shapes::ELEMENT } else { step };
        let node = self.graph.find(node?);
        if let Some(known) = self.graph.known_child(node, step) {
            return Some(known);
        }
        let (program, ty) = (self.program, self.graph.ty(node));
        let child = self.node(program.project(ty, step)?)?;
        self.graph.nodes[node.0].children.insert(step, child);
        if is_raw(program, self.graph.ty(child)) {
            let is_modelled =
                std_name(program, ty).is_some_and(|it| it.starts_with("cell::") || it.starts_with("rc::"));
            let facts = self.graph.facts_mut(child);
            facts.is_bare |= !is_modelled;
            facts.is_inline |= is_inline_cell(program, ty);
        }
        Some(child)
    }

    /// The raw pointers that a value has in its own memory.
    pub fn own_pointers(&mut self, node: Node) -> Vec<Node> {
        let ty = self.graph.ty(node);
        match self.program.types.pointee(ty) {
            Some(_) => Vec::from_iter(is_raw(self.program, ty).then_some(node)),
            None => {
                let steps = parts(self.program, ty).into_iter();
                let children: Vec<Node> = steps.filter_map(|(step, _)| self.child(Some(node), step)).collect();
                children.into_iter().flat_map(|child| self.own_pointers(child)).collect()
            }
        }
    }
}
