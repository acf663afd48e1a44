//! Weak topological orders (Bourdoncle, "Efficient chaotic iteration strategies with widenings", 1993).
//!
//! Split the graph into strongly connected components, in topological order. In each cyclic one, set aside the node
//! that a depth-first search meets first, its head, and split the rest in the same way. Every cycle then passes
//! through a head, so widening there is enough. The edges `0→1 1→2 2→2 2→3 3→1 1→4` give `0 (1 (2) 3) 4`.

use super::{Direction, Flow};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    Node(usize),
    Loop { head: usize, body: Order },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order(pub Vec<Element>);

impl Order {
    /// Orders all the nodes, searching from node 0 first.
    pub fn new(flow: &Flow, direction: Direction) -> Order {
        let outgoing = flow.outgoing(direction);
        let all: Vec<usize> = (0..flow.nodes).collect();
        let graph = subgraph(&outgoing, &all);
        let mut search = DfsPostOrder::empty(&graph);
        let mut finished = Vec::new();
        for start in graph.node_indices() {
            search.move_to(start);
            finished.extend(std::iter::from_fn(|| search.next(&graph)));
        }
        let mut rank = vec![0; flow.nodes];
        for (position, node) in finished.into_iter().rev().enumerate() {
            rank[node.index()] = position;
        }
        Order::of_nodes(&outgoing, &rank, &all)
    }

    /// `nodes` is sorted, and `rank` gives the reverse postorder.
    fn of_nodes(outgoing: &[Vec<(usize, usize)>], rank: &[usize], nodes: &[usize]) -> Order {
        let graph = subgraph(outgoing, nodes);
        let element = |component: Vec<NodeIndex>| {
            let mut members: Vec<usize> = component.iter().map(|node| nodes[node.index()]).collect();
            let head = *members.iter().min_by_key(|&&node| rank[node]).expect("a component is not empty");
            members.retain(|&node| node != head);
            if members.is_empty() && !graph.contains_edge(component[0], component[0]) {
                return Element::Node(head);
            }
            members.sort_unstable();
            Element::Loop { head, body: Order::of_nodes(outgoing, rank, &members) }
        };
        Order(petgraph::algo::kosaraju_scc(&graph).into_iter().rev().map(element).collect())
    }

    /// Every node, in order.
    pub fn nodes(&self) -> Vec<usize> {
        let mut nodes = Vec::new();
        for element in &self.0 {
            match element {
                Element::Node(node) => nodes.push(*node),
                Element::Loop { head, body } => nodes.extend([*head].into_iter().chain(body.nodes())),
            }
        }
        nodes
    }
}

fn subgraph(outgoing: &[Vec<(usize, usize)>], nodes: &[usize]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::with_capacity(nodes.len(), nodes.len());
    for _ in nodes {
        graph.add_node(());
    }
    for (from, &node) in nodes.iter().enumerate() {
        for to in outgoing[node].iter().filter_map(|(_, to)| nodes.binary_search(to).ok()) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    graph
}

impl std::fmt::Display for Order {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let words = self.0.iter().map(|element| match element {
            Element::Node(node) => node.to_string(),
            Element::Loop { head, body } if body.0.is_empty() => format!("({head})"),
            Element::Loop { head, body } => format!("({head} {body})"),
        });
        f.write_str(&words.collect::<Vec<_>>().join(" "))
    }
}
