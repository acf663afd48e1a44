//! What is known of the symbols on one path, and why. Every conclusion comes with a derivation for the checker.

use super::tree::{Term, Var};
use aplomb_dataflow::Budget;
use aplomb_numeric::simplex::{self, Constraint};
use aplomb_numeric::{INFINITY, Interval, Number, fits, floor_div, small, times};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

/// The most relations that one query looks at.
const RELATIONS_CONSULTED: usize = 24;

index_vec::define_index_type! { pub struct FactId = u32; }

/// What is true of constants alone.
pub const TRIVIAL: FactId = FactId::from_raw_unchecked(0);

/// Says that a tightened term is not negative.
pub struct Fact {
    pub term: Term,
    pub origin: Origin,
}

pub enum Origin {
    /// The checker learns it by itself.
    Given,
    Derived(Vec<(Number, FactId)>),
    /// A conclusion of a lemma with these premises.
    Lemma(Vec<FactId>),
    /// This fact of this invariant.
    Invariant(usize, usize),
}

#[derive(Clone, Default)]
pub struct Knowledge {
    /// The best lower and upper bound of each variable.
    pub bounds: FxHashMap<Var, [Option<FactId>; 2]>,
    /// The facts about several variables, oldest first.
    pub relations: Vec<FactId>,
    /// A false fact, once one has been derived.
    pub contradiction: Option<FactId>,
}

/// The weighted facts add up to a multiple of `term - value`, or a little more.
pub struct LowerBound {
    pub value: Number,
    parts: Vec<(Number, FactId)>,
}

/// How hard a query tries.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The bounds of each variable, and a relation with the same terms.
    Lookup,
    Simplex,
}

pub struct Facts<'b> {
    pub all: IndexVec<FactId, Fact>,
    budget: &'b Budget,
}

impl<'b> Facts<'b> {
    pub fn new(budget: &'b Budget) -> Facts<'b> {
        Facts { all: IndexVec::from_vec(vec![Fact { term: Term::constant(0), origin: Origin::Given }]), budget }
    }

    pub fn term(&self, fact: FactId) -> &Term {
        &self.all[fact].term
    }

    pub fn add(&mut self, term: Term, origin: Origin) -> FactId {
        self.all.push(Fact { term: term.tightened(), origin })
    }

    pub fn derive(&mut self, mut parts: Vec<(Number, FactId)>) -> FactId {
        parts.retain(|part| part.1 != TRIVIAL);
        match parts[..] {
            [] => TRIVIAL,
            [(_, only)] => only,
            _ => {
                let sum =
                    parts.iter().fold(Term::constant(0), |sum, &(weight, fact)| sum.plus(weight, self.term(fact)));
                self.add(sum, Origin::Derived(parts))
            }
        }
    }

    /// Adds a fact to what is known, with the bounds that follow from it at once.
    pub fn learn(&mut self, known: &mut Knowledge, fact: FactId) {
        let term = self.term(fact).clone();
        self.budget.spend(term.parts.len());
        match term.parts[..] {
            _ if !term.is_modest() => {}
            [] => known.contradiction = known.contradiction.or((term.constant < 0).then_some(fact)),
            [(var, sign)] => {
                let sides = known.bounds.entry(var).or_default();
                let side = usize::from(sign < 0);
                if sides[side].is_none_or(|old| term.constant < self.term(old).constant) {
                    sides[side] = Some(fact);
                }
                if let [Some(low), Some(high)] = *sides
                    && self.term(low).constant + self.term(high).constant < 0
                {
                    known.contradiction = Some(self.derive(vec![(Number::ONE, low), (Number::ONE, high)]));
                }
            }
            _ if self.look_up(known, &term).is_some_and(|bound| bound.value >= 0) => {}
            _ => {
                known.relations.retain(|&old| self.term(old).parts != term.parts);
                known.relations.push(fact);
                for &(var, coefficient) in &term.parts {
                    self.bound_one(known, fact, var, coefficient);
                }
            }
        }
    }

    /// Bounds one variable of a relation by the bounds of the others.
    fn bound_one(&mut self, known: &mut Knowledge, relation: FactId, var: Var, coefficient: Number) {
        let others = (-self.term(relation)).plus(coefficient, &Term::atom(var));
        let Some(LowerBound { value, mut parts }) = self.by_bounds(known, &others) else { return };
        let old = known.bounds.get(&var).and_then(|sides| sides[usize::from(coefficient < 0)]);
        if old.is_none_or(|old| floor_div(-value, coefficient.abs()) < self.term(old).constant) {
            parts.push((Number::ONE, relation));
            let bound = self.derive(parts);
            self.learn(known, bound);
        }
    }

    fn by_bounds(&self, known: &Knowledge, term: &Term) -> Option<LowerBound> {
        let mut bound = LowerBound { value: term.constant, parts: Vec::with_capacity(term.parts.len()) };
        for &(var, coefficient) in &term.parts {
            let fact = known.bounds.get(&var)?[usize::from(coefficient < 0)].filter(|_| fits(coefficient, 85))?;
            bound.value -= times(coefficient.abs(), self.term(fact).constant);
            bound.parts.push((coefficient.abs(), fact));
        }
        Some(bound)
    }

    /// A relation with the same direction as `term`.
    pub fn by_relation(&self, known: &Knowledge, term: &Term) -> Option<LowerBound> {
        let (direction, factor) = (term.direction(), term.common_factor());
        let &fact = known.relations.iter().rfind(|&&fact| self.term(fact).parts == direction.parts)?;
        Some(LowerBound { value: term.constant - times(factor, self.term(fact).constant), parts: vec![(factor, fact)] })
    }

    fn look_up(&self, known: &Knowledge, term: &Term) -> Option<LowerBound> {
        let related = if term.parts.len() > 1 { self.by_relation(known, term) } else { None };
        better(self.by_bounds(known, term), related)
    }

    pub fn lowest(&self, known: &Knowledge, term: &Term, reach: Reach) -> Option<LowerBound> {
        if !term.is_modest() {
            return None;
        }
        self.budget.spend(1);
        let solved = if reach == Reach::Simplex { self.by_simplex(known, term) } else { None };
        better(self.look_up(known, term), solved)
    }

    pub fn range(&self, known: &Knowledge, term: &Term, reach: Reach) -> Interval {
        let [low, negated] = [term, &-term].map(|it| self.lowest(known, it, reach).map_or(-INFINITY, |it| it.value));
        Interval::new(low, -negated)
    }

    pub fn justify(&mut self, bound: LowerBound) -> FactId {
        self.derive(bound.parts)
    }

    /// A fact that says `term >= 0`, or more of the same terms.
    pub fn prove(&mut self, known: &Knowledge, term: &Term, reach: Reach) -> Option<FactId> {
        let enough = |reach| self.lowest(known, term, reach).filter(|bound| bound.value >= 0);
        let bound = enough(Reach::Lookup).or_else(|| if reach == Reach::Simplex { enough(reach) } else { None })?;
        Some(self.justify(bound))
    }

    pub fn prove_all(&mut self, known: &Knowledge, terms: &[Term]) -> Option<Vec<FactId>> {
        terms.iter().map(|term| self.prove(known, term, Reach::Simplex)).collect()
    }

    /// The relations that are nearest to `vars`, to which their variables are added.
    pub fn near(&self, known: &Knowledge, vars: &mut Vec<Var>, limit: usize) -> Vec<FactId> {
        let (mut found, mut done) = (Vec::new(), 0);
        while done < vars.len() && found.len() < limit {
            let layer = std::mem::replace(&mut done, vars.len())..vars.len();
            self.budget.spend(known.relations.len() / 8);
            for &fact in known.relations.iter().rev() {
                let term = self.term(fact);
                if found.len() < limit
                    && term.atoms().any(|it| vars[layer.clone()].contains(&it))
                    && !found.contains(&fact)
                {
                    found.push(fact);
                    let new: Vec<Var> = term.atoms().filter(|var| !vars.contains(var)).collect();
                    vars.extend(new);
                }
            }
        }
        found
    }

    fn by_simplex(&self, known: &Knowledge, term: &Term) -> Option<LowerBound> {
        let factor = Some(term.common_factor()).filter(|&factor| factor > 0)?;
        let (direction, mut vars) = (term.direction(), term.atoms().collect());
        let near = self.near(known, &mut vars, RELATIONS_CONSULTED);
        let columns = |term: &Term| -> Option<smallvec::SmallVec<[(usize, i64); 4]>> {
            term.parts
                .iter()
                .map(|(var, it)| Some((vars.iter().position(|other| other == var)?, small(*it)?)))
                .collect()
        };
        let row =
            |fact| Some((fact, Constraint { parts: columns(self.term(fact))?, constant: self.term(fact).constant }));
        let (facts, rows): (Vec<FactId>, Vec<Constraint>) = near.into_iter().filter_map(row).unzip();
        if rows.is_empty() {
            return None;
        }
        let interval = |var| {
            let [low, high] = known.bounds.get(var).copied().unwrap_or_default();
            let [low, high] = [low, high].map(|side| side.map_or(INFINITY, |fact| self.term(fact).constant));
            Interval::new(-low, high)
        };
        let intervals: Vec<Interval> = vars.iter().map(interval).collect();
        let simplex::Weights { scale, weights, work } = simplex::weights(&intervals, &rows, &columns(&direction)?)?;
        self.budget.spend(work / 2);
        let parts: Vec<(Number, FactId)> =
            weights.into_iter().map(|(row, weight)| (weight.into(), facts[row])).collect();
        let rest =
            parts.iter().fold(direction.scaled(scale), |rest, &(weight, fact)| rest.plus(-weight, self.term(fact)));
        let mut bound = self.by_bounds(known, &rest)?;
        bound.parts.extend(parts);
        let least = Some(-floor_div(-bound.value, scale.into())).filter(|&least| fits(least, 160))?;
        Some(LowerBound { value: term.constant + times(factor, least), ..bound })
    }
}

fn better(one: Option<LowerBound>, other: Option<LowerBound>) -> Option<LowerBound> {
    other.into_iter().chain(one).max_by_key(|bound| bound.value)
}
