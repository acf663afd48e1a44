//! Which branches lead to a node, as a short formula.

use crate::graph::{Contract, Graph, Step};
use crate::symbolic::{Atom, Term};
use std::collections::{BTreeMap, BTreeSet};

/// The most literals in a formula.
const MOST_LITERALS: usize = 5;

/// A boolean atom and its value.
pub type Literal = (Atom, bool);
/// All of these hold.
pub type Case = BTreeSet<Literal>;

pub struct Paths<'g> {
    graph: &'g Graph,
    successors: Vec<Vec<usize>>,
    dominators: Vec<usize>,
    /// `None` where the formula is too long.
    known: BTreeMap<usize, Option<Vec<Case>>>,
}

impl<'g> Paths<'g> {
    pub fn new(graph: &'g Graph) -> Paths<'g> {
        let mut successors = vec![Vec::new(); graph.nodes.len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            node.incoming.iter().for_each(|edge| successors[edge.from].push(index));
        }
        Paths {
            graph,
            successors,
            dominators: graph.dominators(),
            known: BTreeMap::from([(0, Some(vec![Case::new()]))]),
        }
    }

    /// The cases in which a run gets to `node` and `condition` is false.
    pub fn failing(&mut self, node: usize, condition: Term) -> Option<Vec<Case>> {
        let mut cases = self.reaching(node)?;
        if condition != Term::ZERO {
            let (atom, value) = self.literal(condition)?;
            cases.iter_mut().for_each(|case| case.extend([(atom, !value)]));
        }
        Some(cases)
    }

    fn literal(&self, condition: Term) -> Option<Literal> {
        let affine = self.graph.terms[condition];
        let atom = self.graph.terms.sole_atom(affine.form?)?;
        match affine.scale {
            1 if affine.offset == 0 => Some((atom, true)),
            -1 if affine.offset == 1 => Some((atom, false)),
            _ => None,
        }
    }

    fn reaching(&mut self, node: usize) -> Option<Vec<Case>> {
        if let Some(known) = self.known.get(&node) {
            return known.clone();
        }
        let dominator = self.dominators[node];
        let cases = if self.leads_only_to(dominator, node) { self.reaching(dominator) } else { self.along_edges(node) };
        self.known.insert(node, cases.clone());
        cases
    }

    fn along_edges(&mut self, node: usize) -> Option<Vec<Case>> {
        let mut cases = Vec::new();
        for edge in self.graph.nodes[node].incoming.iter().filter(|edge| edge.from < node) {
            // Nothing tells which of these edges a run takes.
            if edge.guards.is_empty() && self.successors[edge.from].len() > 1 {
                return None;
            }
            let guards = edge.guards.iter().filter(|&&guard| guard != Term::ONE);
            let guards = guards.map(|&guard| self.literal(guard)).collect::<Option<Case>>()?;
            cases.extend(self.reaching(edge.from)?.iter().map(|case| case | &guards));
        }
        simplified(cases)
    }

    /// Whether every run from `start` gets to `node` or panics, where one from `node` may return.
    fn leads_only_to(&self, start: usize, node: usize) -> bool {
        if self.successors[start] == [node] {
            return true;
        }
        let has = |node: usize, test: fn(&Step) -> bool| self.graph.nodes[node].steps.iter().any(test);
        let panics = |node| has(node, |step| matches!(step, Step::Check { condition: Term::ZERO, .. }));
        let returns = |node| {
            has(node, |step| matches!(step, Step::Guarantee(it) if matches!(it.contract, Contract::Postcondition(_))))
        };
        let around = self.reachable(start, Some(node));
        // A loop that has no way out neither panics nor gets there.
        let is_trapped = |&member: &usize| {
            self.graph.loop_end(member).is_some()
                && !self.reachable(member, None).into_iter().any(|later| later == node || panics(later))
        };
        around.iter().all(|&member| !self.successors[member].is_empty() || panics(member))
            && !around.iter().any(is_trapped)
            && self.reachable(node, None).into_iter().any(returns)
    }

    fn reachable(&self, start: usize, avoided: Option<usize>) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(node) = pending.pop() {
            if Some(node) != avoided && found.insert(node) {
                pending.extend(&self.successors[node]);
            }
        }
        found
    }
}

/// Turns `a || !a && b` into `a || b`, and `a || a && b` into `a`. `None` if it stays long.
pub fn simplified(mut cases: Vec<Case>) -> Option<Vec<Case>> {
    if cases.len() > 2 * MOST_LITERALS {
        return None;
    }
    cases.retain(|case| case.iter().all(|&(atom, value)| !case.contains(&(atom, !value))));
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for index in (0..cases.len()).rev() {
            let mut case = cases.remove(index);
            for other in &cases {
                if let [(atom, value)] = Vec::from_iter(other.difference(&case).copied())[..] {
                    has_changed |= case.remove(&(atom, !value));
                }
            }
            if cases.iter().any(|other| other.is_subset(&case)) {
                has_changed = true;
            } else {
                cases.insert(index, case);
            }
        }
    }
    (cases.iter().map(Case::len).sum::<usize>() <= MOST_LITERALS).then_some(cases)
}
