//! Drops the variables that no step of a graph depends on.
//!
//! Flattening names far more than it uses: the fields of each value that it opens, the rounds that it undoes, and a
//! parameter for each integer that differs at a join.

use crate::graph::{Edge, Graph, Instance, Leaf, Node, Probe, Read, Step, View};
use crate::symbolic::{Atom, Renaming, Term};
use aplomb_ir::IndexVec;
use rustc_hash::FxHashMap;

impl Graph {
    /// The same graph, for one that follows memory along paths and so has no labels.
    pub fn compacted(&self) -> Graph {
        let (terms, names) = self.terms.retained(&self.used_atoms());
        let read = |read: &Read| {
            let item = names.atom(read.item)?;
            Some(Read { item, view: view(&read.view, &names), index: names.term(read.index) })
        };
        Graph {
            terms,
            nodes: self.nodes.iter().map(|it| node(it, &names)).collect(),
            reads: self.reads.iter().filter_map(read).collect(),
            arguments: leaves(&self.arguments, &names),
            contexts: self.contexts.clone(),
            labels: Default::default(),
            spoiled: self.spoiled.clone(),
        }
    }

    fn used_atoms(&self) -> IndexVec<Atom, bool> {
        // The terms that are used in any case, and those that are if some atom is.
        let (mut used, mut needs) = (Vec::new(), FxHashMap::<Atom, Vec<Term>>::default());
        used.extend(self.arguments.iter().flat_map(terms_of_leaf));
        for Read { item, view, index } in &self.reads {
            needs.entry(*item).or_default().extend([view.start, view.len, *index]);
        }
        for node in &self.nodes {
            for edge in &node.incoming {
                used.extend(&edge.guards);
                node.parameters
                    .iter()
                    .zip(&edge.arguments)
                    .for_each(|(&it, &term)| needs.entry(it).or_default().push(term));
            }
            for step in &node.steps {
                match step {
                    Step::Assume(condition) | Step::Check { condition, .. } => used.push(*condition),
                    Step::Bound(atom, condition) => needs.entry(*atom).or_default().push(*condition),
                    Step::Unseen { .. } => {}
                    Step::Call { arguments, .. } => used.extend(arguments.iter().flat_map(terms_of_leaf)),
                    Step::Rely(it) | Step::Guarantee(it) => {
                        used.extend(it.leaves.iter().flat_map(terms_of_leaf).chain([it.guard]))
                    }
                    Step::Probe(probe) => used.extend(probe.values.iter().map(|value| value.1)),
                }
            }
        }
        let atoms_of = |term: Term| self.terms.form_atoms(self.terms[term].form);
        let mut pending = Vec::from_iter(used.into_iter().flat_map(atoms_of));
        let mut is_used: IndexVec<Atom, bool> = self.terms.atoms.iter().map(|_| false).collect();
        while let Some(atom) = pending.pop() {
            if !std::mem::replace(&mut is_used[atom], true) {
                pending.extend(self.terms.operands(atom));
                pending.extend(needs.remove(&atom).into_iter().flatten().flat_map(atoms_of));
            }
        }
        is_used
    }
}

fn terms_of_leaf(leaf: &Leaf) -> impl Iterator<Item = Term> {
    [leaf.term, leaf.guard].into_iter().chain(leaf.view.iter().flat_map(|view| [view.start, view.len]))
}

fn node(node: &Node, names: &Renaming) -> Node {
    let edge = |edge: &Edge| {
        let kept =
            node.parameters.iter().zip(&edge.arguments).filter(|(parameter, _)| names.atom(**parameter).is_some());
        let guards = edge.guards.iter().map(|&guard| names.term(guard)).collect();
        Edge { from: edge.from, guards, arguments: kept.map(|(_, &argument)| names.term(argument)).collect() }
    };
    Node {
        birth: node.birth,
        parameters: node.parameters.iter().filter_map(|&parameter| names.atom(parameter)).collect(),
        incoming: node.incoming.iter().map(edge).collect(),
        steps: node.steps.iter().map(|it| step(it, names)).collect(),
    }
}

/// Every step stays, since its position names it.
fn step(step: &Step, names: &Renaming) -> Step {
    let instance = |it: &Instance| Instance {
        contract: it.contract,
        guard: names.term(it.guard),
        leaves: leaves(&it.leaves, names),
    };
    match *step {
        Step::Assume(condition) => Step::Assume(names.term(condition)),
        Step::Bound(atom, condition) => {
            names.atom(atom).map_or(Step::Assume(Term::ONE), |it| Step::Bound(it, names.term(condition)))
        }
        Step::Check { condition, kind, site } => Step::Check { condition: names.term(condition), kind, site },
        Step::Unseen { .. } => step.clone(),
        Step::Call { function, site, ref arguments } => {
            Step::Call { function, site, arguments: leaves(arguments, names) }
        }
        Step::Rely(ref it) => Step::Rely(instance(it)),
        Step::Guarantee(ref it) => Step::Guarantee(instance(it)),
        Step::Probe(Probe { point, ref values }) => Step::Probe(Probe {
            point,
            values: values.iter().map(|(sum, term)| (sum.clone(), names.term(*term))).collect(),
        }),
    }
}

fn leaves(leaves: &[Leaf], names: &Renaming) -> Vec<Leaf> {
    let leaf = |leaf: &Leaf| {
        let view = leaf.view.map(|it| view(&it, names));
        Leaf { term: names.term(leaf.term), guard: names.term(leaf.guard), view, ..leaf.clone() }
    };
    leaves.iter().map(leaf).collect()
}

fn view(view: &View, names: &Renaming) -> View {
    View { content: view.content, start: names.term(view.start), len: names.term(view.len) }
}
