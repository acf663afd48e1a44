//! Joins the states that reach one point into a single one, whose values choose by the branches that were taken.

use super::folds::folded;
use super::value::{Items, Source, Value};
use super::{Encoder, State};
use crate::shape::Shape;
use crate::unit::{Expression, Fact, Origin, Path, Route};
use aplomb_ir::Ty;
use aplomb_smt::Term;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

/// Each route makes a clause of its own, so a state with more gets a predicate.
const MOST_ROUTES: usize = 4;

impl Encoder<'_> {
    /// Makes the union of `states` the current state, which is dead if there are none.
    pub(super) fn merge_all(&mut self, mut states: Vec<State>) {
        // Those that parted last meet first, so that the two sides of a branch cancel.
        while let Some(second) = (1..states.len()).max_by_key(|&at| shared_branches(&states[at - 1], &states[at])) {
            let (second_state, first_state) = (states.remove(second), states.remove(second - 1));
            self.merge(first_state, second_state);
            states.insert(second - 1, self.take_state());
        }
        self.state = states.pop().unwrap_or_else(|| State { is_dead: true, ..State::start() });
        if self.state.path.routes.len() > MOST_ROUTES {
            self.cut_here();
        }
    }

    fn merge(&mut self, mut first: State, mut second: State) {
        first.settle();
        second.settle();
        let shared = shared_branches(&first, &second);
        let [first_rest, second_rest] = [&first, &second]
            .map(|state| Vec::from_iter(state.path.branches[shared..].iter().map(|it| it.body.term.clone())));
        let (is_first, is_second) = (Term::all(first_rest.clone()), Term::all(second_rest.clone()));
        let selector = match (&first_rest[..], &second_rest[..]) {
            ([head, ..], [other, ..]) if head.not() == *other => head.clone(),
            _ if second_rest.len() < first_rest.len() => is_second.not(),
            _ => is_first.clone(),
        };
        let path = Path {
            branches: first.path.branches[..shared].to_vec(),
            facts: merge_facts(&selector, &first.path.facts, &second.path.facts),
            routes: merge_routes(&selector, first.path.routes, second.path.routes),
        };
        self.steps += path.facts.len() / 16;
        let [first_index, second_index] = [first.last_index, second.last_index].map(|it| it.or(self.watched.clone()));
        let last_index = first_index.zip(second_index).map(|(first, second)| selector.ite(&first, &second));
        self.state = State { path, last_index, ..State::start() };
        for (depth, (first, second)) in first.frames.iter().zip(&second.frames).enumerate() {
            let (body, locals) = (self.stack[depth].body, BTreeSet::from_iter(first.keys().chain(second.keys())));
            let merged = locals.into_iter().map(|local| {
                let [first, second] = [first, second].map(|side| side.get(local).unwrap_or(&Value::Unknown));
                (*local, self.choose(&selector, first, second, body.locals[*local].ty))
            });
            let merged = merged.collect();
            self.state.frames.push(merged);
        }
        if is_first.not() != is_second && is_second.not() != is_first {
            self.assume(is_first.or(&is_second), Origin::Branch);
        }
    }

    /// `first` if the condition holds, and else `second`. A borrow that one side has moved away is a fresh pair there,
    /// which can be ended without harm.
    pub(super) fn choose(&mut self, condition: &Term, first: &Value, second: &Value, ty: Ty) -> Value {
        let (first, second) = (self.follow(first), self.follow(second));
        if first == second || condition.is_literal() {
            return if condition.as_bool() == Some(false) { second } else { first };
        }
        self.steps += 1;
        let (ty, shape) = self.peel(ty);
        if matches!(shape, Shape::Record(_)) && self.survey.shapes.is_recursive(ty) {
            let always = Term::bool(true);
            let (first, second) = (self.measures(&first, ty, &always), self.measures(&second, ty, &always));
            return folded(first.iter().zip(&second).map(|(first, second)| condition.ite(first, second)).collect());
        }
        match (self.force(&first, ty), self.force(&second, ty), shape) {
            (Value::Scalar(first), Value::Scalar(second), _) => Value::Scalar(condition.ite(&first, &second)),
            (Value::Record(first_tag, first), Value::Record(second_tag, second), _) => {
                let variants = (0..).zip(first.iter().zip(&*second)).map(|(variant, sides)| match sides {
                    (Some(first), Some(second)) => {
                        let fields = first.iter().zip(second).zip(self.field_types(ty, variant));
                        Some(fields.map(|((first, second), &ty)| self.choose(condition, first, second, ty)).collect())
                    }
                    (first, second) => first.as_ref().or(second.as_ref()).cloned(),
                });
                Value::Record(condition.ite(&first_tag, &second_tag), variants.collect())
            }
            (Value::Sequence(first_length, first), Value::Sequence(second_length, second), _) => {
                let items =
                    if first == second { first } else { Items::from(Source::Either(condition.clone(), first, second)) };
                Value::Sequence(condition.ite(&first_length, &second_length), items)
            }
            (Value::Borrow(first), Value::Borrow(second), Shape::Borrow(target)) => {
                let [current, last] = [0, 1].map(|side| self.choose(condition, &first[side], &second[side], target));
                Value::borrow(current, last)
            }
            (Value::Erased(concrete, first), Value::Erased(other, second), _) if concrete == other => {
                Value::Erased(concrete, Rc::new(self.choose(condition, &first, &second, concrete)))
            }
            _ => Value::Unknown,
        }
    }
}

fn shared_branches(first: &State, second: &State) -> usize {
    first.path.branches.iter().zip(&second.path.branches).take_while(|(a, b)| a.body == b.body).count()
}

fn merge_facts(selector: &Term, first: &[Arc<Fact>], second: &[Arc<Fact>]) -> Vec<Arc<Fact>> {
    let shared = first.iter().zip(second).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
    let mut facts = first[..shared].to_vec();
    let in_first: FxHashSet<_> = first[shared..].iter().map(Arc::as_ptr).collect();
    facts.extend(second[shared..].iter().filter(|fact| in_first.contains(&Arc::as_ptr(fact))).cloned());
    let in_both: FxHashSet<_> = facts[shared..].iter().map(Arc::as_ptr).collect();
    for (guard, side) in [(selector.clone(), first), (selector.not(), second)] {
        let guard = Expression::new(guard);
        for fact in side[shared..].iter().filter(|fact| !in_both.contains(&Arc::as_ptr(fact))) {
            let guards = [&guard].into_iter().chain(&fact.guards).cloned().collect();
            facts.push(Arc::new(Fact { guards, ..Fact::clone(fact) }));
        }
    }
    facts
}

fn merge_routes(selector: &Term, first: Vec<Route>, second: Vec<Route>) -> Vec<Route> {
    let condition_in = |side: &[Route], route: &Route| {
        side.iter().find(|it| it.atoms == route.atoms).map_or(Term::bool(false), |it| it.condition.clone())
    };
    let only_second = second.iter().filter(|route| first.iter().all(|it| it.atoms != route.atoms));
    let merged = first.iter().chain(only_second).map(|route| Route {
        condition: selector.ite(&condition_in(&first, route), &condition_in(&second, route)),
        atoms: route.atoms.clone(),
    });
    merged.collect()
}
