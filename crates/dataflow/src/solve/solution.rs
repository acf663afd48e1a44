//! The transfer functions of a problem, and the facts that they give at each node.

use super::problem::Problem;
use crate::framework::{Analysis, Bounded, Direction, Failure, Lattice, PostFixedPoint, confirm, solve};
use crate::graph::{Step, StepId};
use crate::numeric::{Interval, Number, Scalar};
use crate::symbolic::{Facts, Form, Reasoner, Term};
use std::collections::BTreeSet;

/// After this many widenings of one loop, a bound that still grows is dropped.
const THRESHOLD_ROUNDS: usize = 3;
/// A looser bound on a relation that nothing tests is not worth its cost.
const NEAR: i64 = 1 << 40;
/// A state with more facts than this loses those about values that are no longer used.
const FEW_FACTS: usize = 64;

pub struct Solution<'a> {
    pub problem: &'a Problem<'a>,
    pub states: PostFixedPoint<Facts>,
    /// The facts at the end of each node.
    ends: Vec<std::cell::OnceCell<Facts>>,
}

impl<'a> Solution<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Result<Solution<'a>, Failure> {
        let states = confirm(problem, &problem.flow, solve(problem, &problem.flow)?)?;
        Ok(Solution { problem, states, ends: vec![Default::default(); problem.graph.nodes.len()] })
    }

    pub fn at_end(&self, node: usize) -> &Facts {
        self.ends[node].get_or_init(|| self.problem.transfer(node, &self.states[node]))
    }

    /// Shows `visit` each step in `goals` that a run may reach, with the facts before it.
    pub fn visit(&self, goals: &BTreeSet<StepId>, mut visit: impl FnMut(StepId, &Step, &mut Reasoner)) {
        for node in goals.iter().map(|goal| goal.0).collect::<BTreeSet<_>>() {
            let mut reasoner = self.problem.reasoner(self.states[node].clone());
            for (index, step) in self.problem.graph.nodes[node].steps.iter().enumerate() {
                if goals.contains(&(node, index)) && !reasoner.is_absurd() {
                    visit((node, index), step, &mut reasoner);
                }
                self.problem.take_step((node, index), step, &mut reasoner);
            }
        }
    }
}

impl<'a> Problem<'a> {
    pub fn reasoner(&self, facts: Facts) -> Reasoner<'a> {
        Reasoner::new(&self.graph.terms, facts, self.depth, self.budget)
    }

    fn take_step(&self, id: StepId, step: &Step, reasoner: &mut Reasoner) {
        match step {
            // A failed check ends the run.
            Step::Assume(condition) | Step::Check { condition, .. } => reasoner.suppose(*condition),
            Step::Bound(atom, condition) if self.last_use[*atom].is_some() => reasoner.suppose(*condition),
            Step::Rely(instance) => {
                let Some(description) = self.contracts.description(instance.contract) else { return };
                let Some(values) = description.values() else { return reasoner.suppose(Term::ZERO) };
                for (clause, value) in self.clauses[&id].iter().zip(values) {
                    // The fields of an inactive variant are variables that mean nothing, and may take any value that
                    // those of the active variant could.
                    if let Some(clause) = clause
                        && (clause.guard == Term::ONE
                            || !reasoner.quick_value(clause.term).meet(value).reduced().is_bottom())
                    {
                        reasoner.restrict_to(clause.term, value);
                    }
                }
            }
            Step::Bound(..) | Step::Unseen { .. } | Step::Call { .. } | Step::Guarantee(_) | Step::Probe(_) => {}
        }
    }
}

impl Analysis for Problem<'_> {
    type State = Facts;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self, node: usize) -> Facts {
        if node == 0 { Facts::top() } else { Facts::bottom() }
    }

    fn transfer(&self, node: usize, state: &Facts) -> Facts {
        self.budget.spend(1 + state.iter().len() / 16);
        let mut reasoner = self.reasoner(state.clone());
        for (index, step) in self.graph.nodes[node].steps.iter().enumerate().filter(|_| !state.is_bottom()) {
            self.take_step((node, index), step, &mut reasoner);
        }
        reasoner.into_facts()
    }

    fn refine(&self, edge: usize, state: &Facts, enough: &Facts) -> Facts {
        let (link, forms) = (&self.links[edge], &self.graph.terms.forms);
        let target = &self.graph.nodes[link.to];
        let mut reasoner = self.reasoner(state.clone());
        target.incoming[link.position].guards.iter().for_each(|&guard| reasoner.assume(guard, true));
        if reasoner.is_absurd() {
            return Facts::bottom();
        }
        let bind = |&(form, argument): &(Form, Term)| {
            let enough = if enough.is_bottom() {
                Interval::EMPTY
            } else {
                enough.get(form).map_or(Interval::ALL, |it| it.interval)
            };
            let value = reasoner.value_within(argument, &enough);
            let is_asked = forms[form].parts.len() == 1 || self.thresholds.contains_key(&form);
            (form, if is_asked { value } else { value.near_zero(NEAR) })
        };
        let values: Vec<(Form, Scalar)> = link.bindings.iter().map(bind).collect();
        let mut facts = reasoner.into_facts();
        if self.graph.loop_end(link.to).is_some() {
            // These are about the values of the previous round.
            facts.retain(|form| forms[form].birth < target.birth);
        }
        if facts.iter().len() > FEW_FACTS && !self.is_inside_loop[link.to] {
            facts.retain(|form| forms[form].parts.iter().any(|part| self.last_use[part.0] >= Some(link.to)));
        }
        for (form, value) in values {
            if !forms[form].range.leq(&value) {
                facts.set(form, value);
            }
        }
        facts
    }

    /// What the loop did to its own parameters, it will most likely do again.
    fn resume(&self, head: usize, entering: Facts, previous: &Facts) -> Facts {
        let mut guess = entering.clone();
        let is_own = |form: Form| self.graph.terms.forms[form].birth >= self.graph.nodes[head].birth;
        for (form, value) in entering.iter().filter(|&(form, _)| is_own(form) && !previous.is_bottom()) {
            guess.set(form, previous.get(form).map_or_else(Scalar::top, |previous| previous.join(value)));
        }
        guess
    }

    fn widen(&self, _: usize, round: usize, old: &Facts, next: &Facts) -> Facts {
        old.upper_bound(next, |form, old, next| {
            let thresholds = self.thresholds.get(&form).filter(|_| round < THRESHOLD_ROUNDS);
            old.widen_to(next, thresholds.map_or::<&[Number], _>(&[], Vec::as_slice))
        })
    }

    fn may_continue(&self) -> bool {
        !self.budget.is_exhausted()
    }
}
