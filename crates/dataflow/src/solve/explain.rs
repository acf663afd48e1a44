//! What stands in the way of a proof.

use super::solution::Solution;
use crate::numeric::Interval;
use crate::symbolic::{Atom, Definition, Reasoner, Source, Term};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

const MAX_CONE: usize = 48;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doubt {
    /// Whether the step fails whenever it is reached, so that the rest is about the last branch before it.
    pub is_reachability: bool,
    pub gap: Gap,
    /// The variables from which the values in question come.
    pub variables: Vec<Atom>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Gap {
    /// A value must not be in `harmful`.
    Range {
        harmful: Interval,
    },
    /// The outcome depends on how several values are related.
    Relation,
    Other,
}

impl Solution<'_> {
    /// Why `condition` may be false at `node`, where `reasoner` holds the facts.
    pub(super) fn explain(&self, node: usize, reasoner: &mut Reasoner, condition: Term) -> Doubt {
        let (terms, is_reachability) = (&self.problem.graph.terms, condition == Term::ZERO);
        let culprit = if is_reachability { self.guards_before(node).next().unwrap_or(condition) } else { condition };
        let gap = match terms.definition(culprit) {
            Some(Definition::Test(form, _)) if terms.sole_atom(form).is_none() => Gap::Relation,
            Some(Definition::Test(form, _)) if !is_reachability => {
                let value = terms.atoms[terms.forms[form].parts[0].0].term;
                let mut failing = self.problem.reasoner(reasoner.facts().clone());
                failing.assume(condition, false);
                Gap::Range { harmful: failing.quick_value(value).interval }
            }
            _ => Gap::Other,
        };
        Doubt { is_reachability, gap, variables: self.variables(culprit) }
    }

    fn variables(&self, term: Term) -> Vec<Atom> {
        let graph = self.problem.graph;
        let mut atoms: IndexSet<Atom> = graph.terms.cone(term, MAX_CONE).into_iter().collect();
        let mut variables = Vec::new();
        for index in 0..MAX_CONE {
            let Some(&atom) = atoms.get_index(index) else { break };
            let Definition::Variable(source) = graph.terms.atoms[atom].definition else { continue };
            variables.push(atom);
            let birth = graph.terms.atom_birth(atom);
            for node in graph.nodes.iter().filter(|node| source == Source::Join && node.birth == birth) {
                let Some(position) = node.parameters.iter().position(|&it| it == atom) else { continue };
                atoms
                    .extend(node.incoming.iter().flat_map(|edge| graph.terms.cone(edge.arguments[position], MAX_CONE)));
            }
        }
        variables
    }
}
