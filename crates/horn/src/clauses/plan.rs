//! Decides where a graph gets predicates, and over which atoms.
//!
//! The predicate of a *cut* is over its node's parameters, and over the older atoms that are used from there on. Those are
//! *kept*: they are the same on every round.

use aplomb_fixpoint::Lattice;
use aplomb_graph::graph::{Contract, Edge, Graph, Instance, Node, Step, StepId};
use aplomb_graph::symbolic::{Atom, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// Each route through loops and calls makes a clause of its own, so a join of more gets a predicate.
const MOST_ROUTES: usize = 4;

pub struct Plan<'g> {
    graph: &'g Graph,
    /// For each node, the edges on from it that lead to a target, each with where it goes.
    pub exits: Vec<Vec<(usize, &'g Edge)>>,
    /// The nodes with predicates, and what each keeps.
    pub cuts: BTreeMap<usize, BTreeSet<Atom>>,
    /// The atoms that a step or a guard depends on.
    needed: FxHashSet<Atom>,
    kept: FxHashSet<Atom>,
    /// The terms whose sum is the position of an item.
    positions: FxHashMap<Atom, [Term; 2]>,
}

impl<'g> Plan<'g> {
    pub fn new(graph: &'g Graph, targets: &BTreeSet<StepId>) -> Plan<'g> {
        let nodes = graph.ancestors(targets.iter().map(|target| target.0));
        let (mut exits, mut uses) = (vec![Vec::new(); graph.nodes.len()], vec![Vec::<Term>::new(); graph.nodes.len()]);
        for &node in &nodes {
            for edge in &graph.nodes[node].incoming {
                exits[edge.from].push((node, edge));
                uses[edge.from].extend(&edge.guards);
            }
            uses[node].extend(graph.nodes[node].steps.iter().flat_map(terms_of));
        }
        let positions = graph.reads.iter().map(|read| (read.item, [read.view.start, read.index])).collect();
        let (cuts, needed, kept) = Default::default();
        let mut plan = Plan { graph, exits, cuts, needed, kept, positions };
        plan.find_needed(&nodes, &mut uses);
        plan.find_kept(&choose_cuts(graph, &nodes), &uses);
        plan
    }

    /// Those of a node that are needed, each with its position.
    pub fn parameters(&self, node: usize) -> impl Iterator<Item = (usize, Atom)> {
        self.graph.nodes[node].parameters.iter().copied().enumerate().filter(|(_, atom)| self.needed.contains(atom))
    }

    /// Whether a choice among its arguments may stand for a join's parameter. Like any atom, it must then be within its
    /// range even in the runs that go elsewhere.
    pub fn may_replace(&self, node: usize, position: usize) -> bool {
        let (node, terms) = (&self.graph.nodes[node], &self.graph.terms);
        let range = terms.values(terms.atoms[node.parameters[position]].term);
        !self.kept.contains(&node.parameters[position])
            && node.incoming.iter().all(|edge| terms.values(edge.arguments[position]).leq(&range))
    }

    /// Adds to `found` the atoms that `terms` are made of, and gives those that are new.
    fn add_atoms(&self, terms: &[Term], found: &mut FxHashSet<Atom>) -> Vec<Atom> {
        let table = &self.graph.terms;
        let atoms_of = |term: &Term| table.form_atoms(table[*term].form);
        let (mut pending, mut new) = (Vec::from_iter(terms.iter().flat_map(atoms_of)), Vec::new());
        while let Some(atom) = pending.pop() {
            if found.insert(atom) {
                new.push(atom);
                pending.extend(table.operands(atom));
                pending.extend(self.positions.get(&atom).into_iter().flatten().flat_map(atoms_of));
            }
        }
        new
    }

    /// The arguments of the needed parameters are added to the `uses` of their edges' sources.
    fn find_needed(&mut self, nodes: &BTreeSet<usize>, uses: &mut [Vec<Term>]) {
        let mut joins: FxHashMap<Atom, (&Node, usize)> = FxHashMap::default();
        for node in nodes.iter().map(|&node| &self.graph.nodes[node]) {
            joins.extend(node.parameters.iter().enumerate().map(|(position, &atom)| (atom, (node, position))));
        }
        let (mut needed, mut pending) = (FxHashSet::default(), uses.concat());
        while !pending.is_empty() {
            for atom in self.add_atoms(&std::mem::take(&mut pending), &mut needed) {
                let Some(&(node, position)) = joins.get(&atom) else { continue };
                for edge in &node.incoming {
                    uses[edge.from].push(edge.arguments[position]);
                    pending.push(edge.arguments[position]);
                }
            }
        }
        self.needed = needed;
    }

    fn find_kept(&mut self, cuts: &[usize], uses: &[Vec<Term>]) {
        let graph = self.graph;
        let inputs = Vec::from_iter(graph.arguments.iter().map(|leaf| leaf.term));
        let (mut so_far, mut first_use) = (FxHashSet::default(), FxHashMap::<Atom, usize>::default());
        for (node, terms) in std::iter::once((0, &inputs)).chain(uses.iter().enumerate()) {
            first_use.extend(self.add_atoms(terms, &mut so_far).into_iter().map(|atom| (atom, node)));
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            first_use.extend(node.parameters.iter().map(|&parameter| (parameter, index)));
        }
        for &cut in cuts {
            // The clauses of a summarised function end in its inputs.
            let (mut used, mut is_reached) = (FxHashSet::default(), vec![false; graph.nodes.len()]);
            self.add_atoms(&inputs, &mut used);
            is_reached[cut] = true;
            for node in cut..graph.nodes.len() {
                if is_reached[node] {
                    self.add_atoms(&uses[node], &mut used);
                    self.exits[node].iter().for_each(|&(next, _)| is_reached[next] = true);
                }
            }
            // Of an atom that first occurs later, there is nothing to know yet.
            let end = graph.loop_end(cut).map_or(cut, |end| end + 1);
            let is_kept =
                |&atom: &Atom| graph.terms.atom_birth(atom) < graph.nodes[cut].birth && first_use[&atom] < end;
            let mut kept: BTreeSet<Atom> = used.into_iter().filter(is_kept).collect();
            // What a loop around it keeps must get back to that loop's head.
            for (_, outer) in self.cuts.iter().filter(|&(&head, _)| is_reached[head]) {
                kept.extend(outer);
            }
            self.kept.extend(&kept);
            self.cuts.insert(cut, kept);
        }
    }
}

fn terms_of(step: &Step) -> Vec<Term> {
    match step {
        Step::Assume(condition) | Step::Bound(_, condition) | Step::Check { condition, .. } => vec![*condition],
        Step::Call { arguments: leaves, .. }
        | Step::Rely(Instance { leaves, .. })
        | Step::Guarantee(Instance { leaves, .. }) => leaves.iter().map(|leaf| leaf.term).collect(),
        Step::Unseen { .. } | Step::Probe(_) => Vec::new(),
    }
}

/// The heads of loops, and the joins of too many routes.
fn choose_cuts(graph: &Graph, nodes: &BTreeSet<usize>) -> Vec<usize> {
    // A route is a number, which stands for its last predicate and all before that.
    let (mut routes, mut count, mut cuts) = (vec![BTreeSet::new(); graph.nodes.len()], 1, Vec::new());
    let mut new_routes = |wanted: usize| {
        count += wanted;
        BTreeSet::from_iter(count - wanted..count)
    };
    routes[0].insert(0);
    for &index in nodes {
        let node = &graph.nodes[index];
        let entering = node.incoming.iter().filter(|edge| edge.from < index).flat_map(|edge| &routes[edge.from]);
        let mut here: BTreeSet<usize> = entering.chain(&routes[index]).copied().collect();
        if graph.loop_end(index).is_some() || here.len() > MOST_ROUTES {
            cuts.push(index);
            here = new_routes(1);
        }
        if node.steps.iter().any(|it| matches!(it, Step::Rely(Instance { contract: Contract::Relation(_), .. }))) {
            here = new_routes(here.len());
        }
        routes[index] = here;
    }
    cuts
}
