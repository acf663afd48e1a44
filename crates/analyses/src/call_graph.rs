//! Who may call whom. A call through a `dyn` or a function pointer is an edge to each of its targets.

use aplomb_ir::{Body, Callee, FunctionId, IndexVec, Program, StatementKind};
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::BTreeSet;

type Edges = IndexVec<FunctionId, Vec<FunctionId>>;

pub struct CallGraph {
    callees: Edges,
    callers: Edges,
}

impl CallGraph {
    pub fn new(program: &Program) -> CallGraph {
        let no_edges: Edges = program.functions.iter().map(|_| Vec::new()).collect();
        let mut graph = CallGraph { callees: no_edges.clone(), callers: no_edges };
        for (caller, function) in program.functions.iter_enumerated() {
            for target in callees(&function.body).flat_map(|callee| program.targets(callee)) {
                graph.callees[caller].push(target);
                graph.callers[target].push(caller);
            }
        }
        graph
    }

    /// In the order of the body, once for each call.
    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        &self.callees[function]
    }

    /// `starts` and all that they call, directly or not.
    pub fn below(&self, starts: impl IntoIterator<Item = FunctionId>) -> BTreeSet<FunctionId> {
        closure(&self.callees, starts, |_| true)
    }

    /// The same, through only those callees that pass `enters`.
    pub fn below_through(&self, start: FunctionId, enters: impl Fn(FunctionId) -> bool) -> BTreeSet<FunctionId> {
        closure(&self.callees, [start], enters)
    }

    /// `starts` and all that call them, directly or not.
    pub fn above(&self, starts: impl IntoIterator<Item = FunctionId>) -> BTreeSet<FunctionId> {
        closure(&self.callers, starts, |_| true)
    }

    /// The strongly connected components below `roots`, callees first.
    pub fn components(&self, roots: &[FunctionId]) -> Vec<Vec<FunctionId>> {
        let reached = Vec::from_iter(self.below(roots.iter().copied()));
        let mut graph = DiGraph::<FunctionId, ()>::new();
        for &function in &reached {
            graph.add_node(function);
        }
        for (from, &caller) in reached.iter().enumerate() {
            for to in self.callees[caller].iter().filter_map(|callee| reached.binary_search(callee).ok()) {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            }
        }
        let functions = |nodes: Vec<NodeIndex>| nodes.into_iter().map(|node| graph[node]).collect();
        petgraph::algo::kosaraju_scc(&graph).into_iter().map(functions).collect()
    }

    /// Whether the members of a component may call themselves.
    pub fn is_recursive(&self, component: &[FunctionId]) -> bool {
        match *component {
            [only] => self.callees[only].contains(&only),
            _ => true,
        }
    }
}

fn closure(
    edges: &Edges,
    starts: impl IntoIterator<Item = FunctionId>,
    enters: impl Fn(FunctionId) -> bool,
) -> BTreeSet<FunctionId> {
    let mut found = BTreeSet::from_iter(starts);
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(function) = pending.pop() {
        for &next in &edges[function] {
            if enters(next) && found.insert(next) {
                pending.push(next);
            }
        }
    }
    found
}

/// What each call of a body names.
pub fn callees(body: &Body) -> impl Iterator<Item = Callee> {
    body.statements().filter_map(|statement| match statement {
        StatementKind::Call { callee, .. } => Some(*callee),
        _ => None,
    })
}
