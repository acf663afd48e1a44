//! Sorts cells into classes, so that two pointers of different classes never name one cell (Steensgaard, POPL 1996).
//!
//! Each value with cells inside has a node, with a child for each of its parts. An assignment merges the nodes of its
//! two sides, and so their children. The node of a raw pointer is its class.
//!
//! ```text
//! a = Allocate(0); b = Allocate(0); c = Allocate(0)     three classes
//! pair = (a, b); d = pair.0; d = c                      two: {a, pair.0, d, c} and {b, pair.1}
//! ```

mod flows;
mod graph;
mod outside;

use crate::contexts::Instances;
use crate::shapes::{Holders, callers_of, cell_of, places};
use aplomb_ir::*;
use graph::Graph;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub use graph::{Facts, Node as Class};

pub struct Classes {
    graph: Graph,
    locals: FxHashMap<(FunctionId, Local), Class>,
    /// The functions during which code that we do not see may run.
    interrupted: BTreeSet<FunctionId>,
}

impl Classes {
    pub fn infer(program: &Program, holders: &Holders, instances: &Instances) -> Classes {
        let (graph, locals) = flows::follow(program, holders, instances);
        let mut classes = Classes { graph, locals, interrupted: BTreeSet::new() };
        classes.interrupted = callers_of(program, |function| {
            let mut statements = program.functions[function].body.statements();
            statements.any(|statement| classes.lets_others_run(program, function, statement))
        });
        classes
    }

    /// The class of the pointer at `path` in a local. `None` only if no code looks there.
    pub fn at(&self, function: FunctionId, local: Local, path: &[Projection]) -> Option<Class> {
        self.below(*self.locals.get(&(function, local))?, path)
    }

    pub fn below(&self, node: Class, path: &[Projection]) -> Option<Class> {
        path.iter().try_fold(self.graph.find(node), |node, &step| self.graph.known_child(node, step))
    }

    /// Of a local that is a raw pointer.
    pub fn of(&self, function: FunctionId, pointer: Local) -> Class {
        self.at(function, pointer, &[]).expect("every pointer has a node")
    }

    pub fn facts(&self, class: Class) -> &Facts {
        self.graph.facts(class)
    }

    /// The type of the pointers of a class.
    pub fn ty(&self, class: Class) -> Ty {
        self.graph.ty(class)
    }

    /// Whether unseen code or another thread may change cells at this very statement.
    pub fn lets_others_run(&self, program: &Program, function: FunctionId, statement: &StatementKind) -> bool {
        let mut cells = places(statement).filter_map(|it| cell_of(program, &program.functions[function].body, it));
        matches!(statement, StatementKind::Call { callee, .. } if program.external(*callee).is_some())
            || cells.any(|cell| self.facts(self.of(function, cell)).synchronises)
    }

    /// Whether that may happen somewhere inside a call of the function.
    pub fn is_interrupted(&self, function: FunctionId) -> bool {
        self.interrupted.contains(&function)
    }
}
