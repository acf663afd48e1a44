//! Joins the paths that reach one node into a single one, whose arguments choose by the branches that were taken.

use super::formulas::Formulas;
use crate::unit::{Expression, Fact, Origin, Path, Route};
use aplomb_smt::Term;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Runs that come to a node, with what they give its parameters.
pub struct Arrival {
    pub path: Path,
    pub arguments: Vec<Term>,
}

impl Arrival {
    pub fn start() -> Arrival {
        let routes = vec![Route { condition: Term::bool(true), atoms: Vec::new() }];
        Arrival { path: Path { branches: Vec::new(), facts: Vec::new(), routes }, arguments: Vec::new() }
    }
}

/// There must be an arrival.
pub fn merge_all(mut arrivals: Vec<Arrival>, formulas: &mut Formulas) -> Arrival {
    // Those that parted last meet first, so that the two sides of a branch cancel.
    arrivals.sort_by(|a, b| moments(a).cmp(moments(b)));
    while let Some(at) = (1..arrivals.len()).max_by_key(|&at| shared_branches(&arrivals[at - 1], &arrivals[at])) {
        let (second, first) = (arrivals.remove(at), arrivals.remove(at - 1));
        arrivals.insert(at - 1, merge(first, second, formulas));
    }
    arrivals.remove(0)
}

fn moments(arrival: &Arrival) -> impl Iterator<Item = usize> {
    arrival.path.branches.iter().map(|branch| branch.moment)
}

fn merge(first: Arrival, second: Arrival, formulas: &mut Formulas) -> Arrival {
    let shared = shared_branches(&first, &second);
    let [first_rest, second_rest] = [&first, &second]
        .map(|side| Vec::from_iter(side.path.branches[shared..].iter().map(|it| it.body.term.clone())));
    let (is_first, is_second) = (Term::all(first_rest.clone()), Term::all(second_rest.clone()));
    let selector = match (&first_rest[..], &second_rest[..]) {
        ([head, ..], [other, ..]) if head.not() == *other => head.clone(),
        _ if second_rest.len() < first_rest.len() => is_second.not(),
        _ => is_first.clone(),
    };
    let mut branches = first.path.branches[..shared].to_vec();
    if is_first.not() != is_second && is_second.not() != is_first {
        branches.push(formulas.fact(is_first.or(&is_second), Origin::Branch));
    }
    let facts = merge_facts(&selector, &first.path.facts, &second.path.facts);
    let routes = merge_routes(&selector, first.path.routes, second.path.routes);
    let arguments = first.arguments.iter().zip(&second.arguments).map(|(a, b)| selector.ite(a, b)).collect();
    Arrival { path: Path { branches, facts, routes }, arguments }
}

fn shared_branches(first: &Arrival, second: &Arrival) -> usize {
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
