//! Proof by cases, for a check that the facts at its node do not settle.
//!
//! A join keeps only what its edges have in common. But a run that fails the check came into each join that dominates
//! the check by *some* edge, and as nothing has been redefined since, that edge's facts still hold of it. So try each
//! edge in turn. After `let n = if len > 26 { len - 26 } else { 0 }` and `if n > 0`, the check `n + 26 <= len` fails in
//! neither case: the first gives `n = len - 26`, and the second contradicts `n > 0`.

use super::solution::Solution;
use crate::framework::Lattice;
use crate::numeric::Interval;
use crate::symbolic::{Atom, Definition, Facts, Term};
use rustc_hash::FxHashSet;

/// The most cases for one check.
const MAX_CASES: usize = 40;
/// The most splits one inside another.
const MAX_NESTING: usize = 6;
/// How many of the branch conditions before a check are tested again in each case.
const MAX_GUARDS: usize = 3;
/// How many dominators back to look for a join.
const MAX_LOOKBACK: usize = 200;
const MAX_CONE: usize = 24;

/// A search for a contradiction.
struct Search {
    /// Conditions with the values that they have in a failing run.
    claims: Vec<(Term, bool)>,
    /// The check fails whenever it is reached.
    is_reachability: bool,
    cases_left: usize,
    nesting: usize,
}

impl Solution<'_> {
    /// Whether no run reaches `node` with the facts `failing`, in which the `claims` hold.
    pub(super) fn refutes(&self, node: usize, failing: Facts, claims: &[(Term, bool)]) -> bool {
        let guards = self.guards_before(node).take(MAX_GUARDS).map(|guard| (guard, true));
        let (is_reachability, claims) = (claims.is_empty(), claims.iter().copied().chain(guards).collect());
        self.split(&mut Search { claims, is_reachability, cases_left: MAX_CASES, nesting: 0 }, failing, node)
    }

    /// The conditions of the branches that lead to `node`, the last first.
    pub(super) fn guards_before(&self, node: usize) -> impl Iterator<Item = Term> {
        let edges = self.dominators_of(node).filter_map(|node| match &self.problem.graph.nodes[node].incoming[..] {
            [only] => Some(only),
            _ => None,
        });
        edges.flat_map(|edge| edge.guards.iter().copied())
    }

    /// `node` itself, and then its dominators.
    fn dominators_of(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.problem.dominators[node])).take(MAX_LOOKBACK)
    }

    fn is_contradictory(&self, search: &mut Search, facts: Facts, passed: usize) -> bool {
        if search.cases_left == 0 || self.problem.budget.is_exhausted() {
            return false;
        }
        search.cases_left -= 1;
        let mut reasoner = self.problem.reasoner(facts);
        search.claims.iter().for_each(|&(condition, value)| reasoner.assume(condition, value));
        search.nesting += 1;
        let is_refuted =
            reasoner.is_absurd() || (search.nesting < MAX_NESTING && self.split(search, reasoner.into_facts(), passed));
        search.nesting -= 1;
        is_refuted
    }

    /// Every run in question has passed the node `passed`, and no join up to there has been split yet.
    fn split(&self, search: &mut Search, facts: Facts, passed: usize) -> bool {
        let (graph, relevant) = (self.problem.graph, self.relevant_atoms(search, &facts));
        // Where several branches lead to one panic, each is a case, whatever it tests.
        let is_straight = |node: usize| matches!(&graph.nodes[node].incoming[..], [only] if only.guards.is_empty());
        let funnel = self
            .dominators_of(passed)
            .find(|&node| !is_straight(node))
            .filter(|&node| search.is_reachability && self.is_join(node));
        let Some(join) = funnel.or_else(|| self.dominators_of(passed).find(|&node| self.tells_apart(node, &relevant)))
        else {
            return self.split_on_test(search, facts, &relevant);
        };
        let links = &self.problem.links[self.problem.links.partition_point(|link| link.to < join)..];
        graph.nodes[join].incoming.iter().zip(links).all(|(edge, link)| {
            let mut reasoner = self.problem.reasoner(facts.meet(self.at_end(edge.from)));
            link.equations.iter().for_each(|&equation| reasoner.restrict(equation, &Interval::point(0)));
            if reasoner.is_absurd() {
                return true;
            }
            let claims = search.claims.len();
            search.claims.extend(self.guards_before(edge.from).take(1).map(|guard| (guard, true)));

            let is_refuted = self.is_contradictory(search, reasoner.into_facts(), edge.from);
            search.claims.truncate(claims);
            is_refuted
        })
    }

    /// Cases also hide in a test whose result is used as a number, as in `len / 4 + (rest > 0) as usize`.
    fn split_on_test(&self, search: &mut Search, facts: Facts, relevant: &FxHashSet<Atom>) -> bool {
        let terms = &self.problem.graph.terms;
        let mut reasoner = self.problem.reasoner(facts.clone());
        let tests = relevant.iter().copied().filter(|&it| matches!(terms.atoms[it].definition, Definition::Test(..)));
        let tests = tests.map(|atom| terms.atoms[atom].term);
        let Some(test) = tests.filter(|&test| reasoner.quick_value(test).as_constant().is_none()).max() else {
            return false;
        };
        [true, false].into_iter().all(|value| {
            search.claims.insert(0, (test, value));
            let is_refuted = self.is_contradictory(search, facts.clone(), 0);
            search.claims.remove(0);
            is_refuted
        })
    }

    fn relevant_atoms(&self, search: &Search, facts: &Facts) -> FxHashSet<Atom> {
        let (terms, mut reasoner) = (&self.problem.graph.terms, self.problem.reasoner(facts.clone()));
        let mut relevant = FxHashSet::default();
        for &(claim, _) in &search.claims {
            relevant.extend(terms.cone(claim, MAX_CONE));
        }
        for (form, _) in search.claims.first().into_iter().flat_map(|claim| terms.tests(claim.0)) {
            relevant.extend(reasoner.neighbours(form));
        }
        relevant
    }

    /// Whether several edges meet at `node`, and none is a loop's.
    fn is_join(&self, node: usize) -> bool {
        self.problem.graph.nodes[node].incoming.len() > 1 && self.problem.graph.loop_end(node).is_none()
    }

    /// Whether `node` is a join whose edges know more than it does about a relevant atom.
    fn tells_apart(&self, node: usize, relevant: &FxHashSet<Atom>) -> bool {
        let (graph, join) = (self.problem.graph, &self.problem.graph.nodes[node]);
        if !self.is_join(node) {
            return false;
        }
        let is_relevant = |form| graph.terms.form_atoms(Some(form)).all(|atom| relevant.contains(&atom));
        join.parameters.iter().any(|parameter| relevant.contains(parameter))
            || join.incoming.iter().any(|edge| {
                self.problem.budget.spend(1 + self.at_end(edge.from).iter().len() / 8);
                self.at_end(edge.from).stronger_than(&self.states[node]).any(is_relevant)
            })
    }
}
