//! Tells a solver which runs reach the steps of one graph.
//!
//! The graph is in single assignment form, so one formula covers all paths: each node has a flag, which implies that
//! the run came by one of the edges into it. A loop is cut at its head. What came before the loop still holds there,
//! and of the parameters only the seeds and the head's predicate are known.

use super::atoms::{Atoms, flag};
use aplomb_dataflow::Seeds;
use aplomb_graph::graph::{Edge, Graph, Step, StepId};
use aplomb_graph::symbolic::Atom;
use aplomb_smt::{Script, Term};
use std::collections::BTreeSet;

/// In a graph with more nodes than this on the way, a join keeps its edges only if it is `NEAR` a target, or a
/// question is about its parameters.
const MANY_NODES: usize = 600;
const NEAR: usize = 120;

/// Where a predicate is a premise.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Premise {
    Head(usize),
    Rely(StepId),
}

impl Premise {
    /// Runs that pass the place set this flag. It means nothing until it is told to imply something.
    pub fn flag(self) -> Term {
        match self {
            Premise::Head(node) => flag(&format!("head{node}")),
            Premise::Rely((node, step)) => flag(&format!("rely{node}.{step}")),
        }
    }
}

/// That a run is just before a step, or at its node's end if there is no such step. It must be one of the targets.
pub fn reaches((node, step): StepId) -> Term {
    flag(&format!("at{node}.{step}"))
}

pub fn end_of(graph: &Graph, node: usize) -> StepId {
    (node, graph.nodes[node].steps.len())
}

/// That a run takes the edge. The end of its source must be one of the targets.
pub fn takes(atoms: &mut Atoms, edge: &Edge) -> Term {
    let from = reaches(end_of(atoms.graph, edge.from));
    Term::all(edge.guards.iter().map(|&guard| atoms.holds(guard)).chain([from]))
}

/// Gives the meaning of [`reaches`] for each of `targets`, and for the end of each node that leads to one.
pub fn assert_paths(
    script: &mut Script,
    atoms: &mut Atoms,
    seeds: &Seeds,
    targets: &BTreeSet<StepId>,
    is_asked: impl Fn(usize) -> bool,
) {
    let graph = atoms.graph;
    let (nodes, dominators) = (graph.ancestors(targets.iter().map(|target| target.0)), graph.dominators());
    for &index in &nodes {
        let (node, is_head) = (&graph.nodes[index], graph.loop_end(index).is_some());
        let is_far = nodes.len() > MANY_NODES && targets.range((index, 0)..(index + NEAR, 0)).next().is_none();
        let is_summarised = is_head || is_far && node.incoming.len() > 1 && !is_asked(index);
        let mut so_far = vec![atoms.meant(|atoms| {
            let seeds = seeds.at_nodes.get(&index).into_iter().flatten().filter(|_| is_summarised);
            let mut known: Vec<Term> = seeds.map(|seed| atoms.seed(seed)).collect();
            known.extend(is_head.then(|| Premise::Head(index).flag()));
            Term::all(known)
        })];
        let entries = node.incoming.iter().filter(|edge| edge.from < index);
        if is_summarised && !is_head {
            so_far.push(reaches(end_of(graph, dominators[index])));
        } else if index > 0 {
            let enter = |edge: &Edge| {
                atoms.meant(|atoms| {
                    let bindings = node.parameters.iter().zip(&edge.arguments).filter(|_| !is_head);
                    let bind = |(&parameter, &argument): (&Atom, _)| {
                        atoms.value(graph.terms.atoms[parameter].term).equals(&atoms.value(argument))
                    };
                    Term::all(bindings.map(bind).collect::<Vec<_>>()).and(&takes(atoms, edge))
                })
            };
            so_far.push(Term::any(entries.map(enter).collect::<Vec<_>>()));
        }
        for (position, step) in node.steps.iter().enumerate() {
            let id = (index, position);
            if targets.contains(&id) {
                script.assert(&reaches(id).implies(&Term::all(std::mem::replace(&mut so_far, vec![reaches(id)]))));
            }
            so_far.push(atoms.meant(|atoms| passes(atoms, seeds, id, step)));
        }
        script.assert(&reaches(end_of(graph, index)).implies(&Term::all(so_far)));
    }
}

fn passes(atoms: &mut Atoms, seeds: &Seeds, id: StepId, step: &Step) -> Term {
    match *step {
        // A failed check ends the run.
        Step::Assume(condition) | Step::Bound(_, condition) | Step::Check { condition, .. } => atoms.holds(condition),
        Step::Rely(_) => {
            let seeds = seeds.at_steps.get(&id).into_iter().flatten();
            Term::all(seeds.map(|seed| atoms.seed(seed)).chain([Premise::Rely(id).flag()]))
        }
        Step::Unseen { .. } | Step::Call { .. } | Step::Guarantee(_) | Step::Probe(_) => Term::bool(true),
    }
}
