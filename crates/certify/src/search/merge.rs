//! Joins paths in an invariant: their shape, and a bound in each of some directions that holds on them all.

use super::facts::{FactId, Knowledge, LowerBound, Origin, Reach};
use super::record::{Event, Invariant};
use super::shape::Shape;
use super::tree::{Term, Tree, Var};
use super::{Explorer, Halt, State};
use crate::certificate::{Control, Position};
use crate::language::DISCRIMINANT;
use aplomb_numeric::Number;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The most relations among older symbols that an invariant keeps.
const KEPT_RELATIONS: usize = 48;
/// The most variables whose differences, and whose sums, are bounded.
const PAIRED_VARIABLES: usize = 6;
const SUMMED_VARIABLES: usize = 3;
/// Paths with different pointers cannot be joined.
const MOST_PATHS: usize = 64;
const UNJOINABLE: usize = usize::MAX;

impl Explorer<'_> {
    /// The slots, in all frames, that may still be read by name or through a pointer.
    pub(super) fn live_slots(&mut self, position: Position, state: &State) -> Vec<[u32; 2]> {
        let frames = self.callers.iter().map(|caller| (caller.resume, Some(caller.result))).chain([(position, None)]);
        let mut slots: BTreeSet<[u32; 2]> =
            state.pointers.0.iter().map(|(_, pointee)| [pointee[0], pointee[1]]).collect();
        for (depth, (position, awaited)) in (0..).zip(frames) {
            let live = self.live.entry(position).or_insert_with(|| self.overview.live_before(position));
            slots.extend(live.iter().filter(|&&slot| Some(slot) != awaited).map(|&slot| [depth, slot]));
        }
        slots.into_iter().collect()
    }

    /// Joins the paths that are most alike, until at most `limit` are left or no two can be joined.
    pub(super) fn limit(&mut self, states: Vec<State>, position: Position, limit: usize) -> Result<Vec<State>, Halt> {
        if states.len() <= limit {
            return Ok(states);
        }
        let slots = self.live_slots(position, &states[0]);
        let mut view = |state: &State| slots.iter().map(|slot| state.memory.under(&mut self.vars, slot)).collect();
        let views: Vec<Vec<Tree>> = states.iter().map(&mut view).collect();
        let between = |one: usize, other: usize| match states[one].pointers == states[other].pointers {
            true => views[one].iter().zip(&views[other]).map(|(one, other)| distance(one, other, false)).sum(),
            false => UNJOINABLE,
        };
        // Each path with its distance from the nearest centre, and that centre. The farthest is the next centre.
        let (mut nearest, mut centres) = (vec![(UNJOINABLE, 0); states.len()], 0);
        while let Some(centre) = (0..states.len()).rev().max_by_key(|&path| nearest[path].0)
            && (nearest[centre].0 == UNJOINABLE || (centres < limit && nearest[centre].0 > 0))
        {
            for (path, nearest) in nearest.iter_mut().enumerate() {
                *nearest = (*nearest).min((between(centre, path), centres));
            }
            self.budget.spend(states.len() * slots.len() / 4);
            centres += 1;
        }
        if centres > MOST_PATHS {
            return Err(Halt::Pointers);
        }
        let mut groups = vec![Vec::new(); centres];
        for (state, (_, centre)) in states.into_iter().zip(nearest) {
            groups[centre].push(state);
        }
        Ok(groups.into_iter().filter_map(|group| self.join(group, position)).collect())
    }

    fn join(&mut self, mut states: Vec<State>, position: Position) -> Option<State> {
        if states.len() == 1 {
            return states.pop();
        }
        let slots = self.live_slots(position, &states[0]);
        let shape = self.shape(&states, &[], &slots);
        let (mut directions, mentioned) = self.directions(&shape, &states[0]);
        for (path, state) in states.iter().enumerate() {
            let relations: Vec<Term> = state.known.relations.iter().map(|&it| self.facts.term(it).clone()).collect();
            directions.extend(self.reworded(&shape, path, &relations, &mentioned));
        }
        let facts: Vec<Term> =
            directions.iter().filter_map(|it| self.strongest(&shape, it, (0..).zip(&states))).collect();
        let (invariant, joined) = self.open_invariant(&shape, &facts, position, &states[0]);
        for (path, state) in states.into_iter().enumerate() {
            self.jump(state, invariant, &shape, path);
        }
        self.feasible(joined)
    }

    /// The directions worth bounding in any invariant, and the older variables that still matter.
    pub(super) fn directions(&mut self, shape: &Shape, first: &State) -> (BTreeSet<Term>, FxHashSet<Var>) {
        let (mut named, mut bases) = (FxHashSet::default(), FxHashSet::default());
        shape.memory.for_each_node(&mut |node| {
            bases.insert(node.base);
            named.extend(node.number.iter().flat_map(Term::atoms));
        });
        named.extend(shape.variables.iter().flat_map(|(_, values)| values[0].atoms()));
        // A summary may speak of the function's arguments.
        if self.is_summarised {
            bases.insert(self.vars.symbol(0));
        }
        let held = first.known.bounds.keys().filter(|&&var| self.vars.ancestry(var).any(|it| bases.contains(&it)));
        let older = held.chain(&named).copied().filter(|&var| self.vars.symbol_of(var) < shape.own);
        let mut older = Vec::from_iter(older.collect::<BTreeSet<Var>>());
        let relations = self.facts.near(&first.known, &mut older, KEPT_RELATIONS);
        let bounds = older.iter().filter_map(|var| first.known.bounds.get(var)).flatten().flatten().copied();
        let mut directions: BTreeSet<Term> =
            bounds.chain(relations).map(|it| self.facts.term(it).direction()).collect();

        let variables: Vec<Term> = shape.variables.iter().map(|it| Term::atom(it.0)).collect();
        let mut both_ways = variables.clone();
        for (index, (variable, (_, values))) in variables.iter().zip(&shape.variables).enumerate() {
            both_ways.push(variable - &values[0]);
            both_ways.extend(variables[..index].iter().filter(|_| index < PAIRED_VARIABLES).map(|it| variable - it));
            both_ways.extend(variables[..index].iter().filter(|_| index < SUMMED_VARIABLES).map(|it| variable + it));
        }
        directions.extend(both_ways.iter().flat_map(|term| [term.direction(), (-term).direction()]));
        (directions, older.into_iter().chain(shape.variables.iter().map(|it| it.0)).collect())
    }

    /// The directions of terms on one path, said with the shape's variables and otherwise only with `mentioned` ones.
    pub(super) fn reworded(&self, shape: &Shape, path: usize, terms: &[Term], mentioned: &FxHashSet<Var>) -> Vec<Term> {
        let mut solved: Vec<(Var, Term)> = Vec::new();
        let mut directions = Vec::new();
        for (variable, values) in &shape.variables {
            let (value, variable) = (&values[path], Term::atom(*variable));
            let newest = value.parts.iter().filter(|it| it.1.abs() == 1).max_by_key(|it| self.vars.symbol_of(it.0));
            solved.extend(newest.map(|&(var, sign)| (var, Term::atom(var).plus(sign, &(&variable - value)))));
            directions.extend([&variable - value, value - &variable]);
        }
        self.budget.spend(terms.len());
        for term in terms.iter().filter(|term| solved.iter().any(|it| term.coefficient(it.0) != 0)) {
            let meaning = |var: &Var| solved.iter().find(|it| it.0 == *var).map_or(Term::atom(*var), |it| it.1.clone());
            directions.push(term.substitute(meaning));
        }
        directions.retain(|term| (1..=4).contains(&term.parts.len()) && term.atoms().all(|it| mentioned.contains(&it)));
        directions.iter().map(Term::direction).collect()
    }

    /// How far down a direction goes on one path.
    pub(super) fn bound_on(
        &self,
        shape: &Shape,
        direction: &Term,
        path: usize,
        known: &Knowledge,
    ) -> Option<LowerBound> {
        match (direction.atoms().all(|var| self.vars.symbol_of(var) < shape.own), direction.parts.len()) {
            (true, 1) => self.facts.lowest(known, direction, Reach::Lookup),
            (true, _) => self.facts.by_relation(known, direction),
            (false, _) => self.facts.lowest(known, &shape.on_path(direction, path), Reach::Simplex),
        }
    }

    /// The strongest fact in a direction that holds on all the paths.
    pub(super) fn strongest<'s>(
        &self,
        shape: &Shape,
        direction: &Term,
        paths: impl IntoIterator<Item = (usize, &'s State)>,
    ) -> Option<Term> {
        let lower = |least: Number, (path, state): (usize, &State)| {
            Some(least.min(self.bound_on(shape, direction, path, &state.known)?.value))
        };
        Some(direction.clone().offset(-paths.into_iter().try_fold(Number::MAX, lower)?)).filter(Term::is_modest)
    }

    /// Gives the number of a new invariant, and the path that starts from it.
    pub(super) fn open_invariant(
        &mut self,
        shape: &Shape,
        facts: &[Term],
        position: Position,
        like: &State,
    ) -> (usize, State) {
        let index = self.record.invariants.len();
        let add = |(place, term): (usize, &Term)| self.facts.add(term.clone(), Origin::Invariant(index, place));
        let ids: Vec<FactId> = facts.iter().enumerate().map(add).collect();
        let (mut known, mut shortest_first) = (Knowledge::default(), ids.clone());
        shortest_first.sort_by_key(|&fact| self.facts.term(fact).parts.len());
        for fact in shortest_first {
            self.facts.learn(&mut known, fact);
        }
        let start = self.record.events.push((None, Event::Steps(0)));
        let (callers, pointers) = (self.callers.iter().rev().copied().collect(), like.pointers.clone());
        let control = Control { position, callers, pointers: pointers.0.to_vec() };
        self.record.invariants.push(Invariant {
            control,
            own: shape.own,
            memory: shape.memory.clone(),
            facts: ids,
            start,
        });
        let (memory, fresh) = (shape.memory.clone(), shape.own + 2);
        (index, State { memory, pointers, known, fresh, quotients: Vec::new(), last: start, steps: 0 })
    }

    /// Ends a path on which each of the invariant's facts has been found to hold.
    pub(super) fn jump(&mut self, mut state: State, invariant: usize, shape: &Shape, path: usize) {
        let facts = self.record.invariants[invariant].facts.clone();
        let support = |fact: FactId| {
            let bound = self.bound_on(shape, &self.facts.term(fact).direction(), path, &state.known);
            self.facts.justify(bound.expect("the bound was found before"))
        };
        let supports = Vec::from_iter(facts.into_iter().map(support));
        self.note(&mut state, Event::Jump(invariant, shape.values(path), supports));
    }
}

/// How much is lost by joining two values. Constants that later branches may test count most.
fn distance(one: &Tree, other: &Tree, is_discriminant: bool) -> usize {
    if one == other {
        return 0;
    }
    let constant = |tree: &Tree| tree.number.as_ref().and_then(Term::as_number);
    let own = match (constant(one), constant(other)) {
        _ if one.number == other.number => usize::from(one.number.is_none() && one.base != other.base),
        (Some(_), Some(_)) if is_discriminant => 40,
        (Some(one), Some(other)) if (one | other) == 1 => 20,
        _ => 2,
    };
    let shared = one.parts.iter().filter_map(|(selector, part)| Some((*selector, part, other.listed(*selector)?)));
    own + shared.map(|(selector, one, other)| distance(one, other, selector == DISCRIMINANT)).sum::<usize>()
}
