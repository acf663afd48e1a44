//! Turns what is known of a failing run into a condition on the function's arguments.
//!
//! In `fn sum(s, n) { for i in 0..n { s[i] } }` a failing run has `i < n` and `i >= s.len()`. The arguments that are
//! related to the check are `n` and `s.len()`, and bounding their difference gives `n - s.len() >= 1`. Any bound that
//! is left out only makes the condition weaker.

use super::goal::Condition;
use super::solution::Solution;
use crate::framework::Lattice;
use crate::numeric::Interval;
use crate::symbolic::{Atom, Depth, Linear, Reasoner, Term};
use indexmap::{IndexMap, IndexSet};

const MOST_BOUNDS: usize = 6;
/// How many branches before the step are looked at.
const MOST_GUARDS: usize = 12;
/// How many of the arguments that are related to a check are bounded, alone and in pairs.
const MOST_RELATED: usize = 4;

impl Solution<'_> {
    /// `before` has the facts at a step in `node`, and `failing` has also the `claims` that make it fail.
    pub(super) fn project(
        &self,
        node: usize,
        claims: &[(Term, bool)],
        before: &mut Reasoner,
        failing: &mut Reasoner,
    ) -> Condition {
        let (graph, terms) = (self.problem.graph, &self.problem.graph.terms);
        let paths: IndexMap<Atom, _> =
            graph.arguments.iter().filter_map(|leaf| Some((terms.as_atom(leaf.term)?, &leaf.path))).collect();
        if paths.is_empty() {
            return Condition::default();
        }
        let mut bounds: IndexMap<Linear, Interval> = IndexMap::new();
        let conditions = claims.iter().map(|claim| claim.0).chain(self.guards_before(node).take(MOST_GUARDS));
        for condition in conditions {
            for form in terms.tests(condition).into_iter().map(|test| test.0).chain(terms[condition].form) {
                if terms.form_atoms(Some(form)).all(|atom| paths.contains_key(&atom)) {
                    let values = failing.form_value(form).interval;
                    if !terms.forms[form].range.interval.leq(&values) {
                        bounds.insert(terms.form_linear(form), values);
                    }
                }
            }
        }
        if self.problem.depth == Depth::Relations {
            let tested = claims.iter().flat_map(|claim| terms.tests(claim.0));
            let related = IndexSet::<Atom>::from_iter(tested.flat_map(|(form, _)| failing.neighbours(form)));
            let related = Vec::from_iter(related.into_iter().filter(|it| paths.contains_key(it)).take(MOST_RELATED));
            for sum in alone_and_in_pairs(&related) {
                let (usual, values) = (before.bounds(&sum), failing.bounds(&sum));
                if !usual.leq(&values) {
                    bounds.entry(sum).or_insert(values);
                }
            }
        }
        let named = |sum: &Linear| sum.parts.iter().map(|(atom, factor)| (paths[atom].clone(), *factor)).collect();
        Condition(bounds.iter().take(MOST_BOUNDS).map(|(sum, values)| (named(sum), *values)).collect())
    }
}

fn alone_and_in_pairs(atoms: &[Atom]) -> Vec<Linear> {
    let mut sums = Vec::new();
    for (position, &first) in atoms.iter().enumerate() {
        let later = atoms[position + 1..].iter();
        sums.extend(
            later.filter_map(|&second| Linear::atom(first.min(second)).plus(-1, &Linear::atom(first.max(second)))),
        );
    }
    sums.extend(atoms.iter().map(|&atom| Linear::atom(atom)));
    sums
}
