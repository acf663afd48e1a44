//! Recursive types, abstracted to folds. Spacer finds no invariants over datatypes, but does over their *measures*:
//! the variant at the top, and what the [`Detail`] asks for, such as the number of nodes and the sum of each integer
//! field over all nodes. An unknown of such a type has variables for them, which looking into it ties to its parts.
//!
//! ```text
//! enum List { Cons(i32, Box<List>), Nil }       a list is (variant, size, sum)
//! match list { Cons(x, rest) => ..              assume size = 1 + size(rest), sum = x + sum(rest)
//! ```

use super::unknown::{Traits, UnknownId};
use super::value::Val;
use super::{Flattener, State};
use crate::numeric::{Interval, Number, Operator};
use crate::prophecies::Detail;
use crate::symbolic::{Moment, Source, Term};
use aplomb_ir::Ty;

/// The most fields that are measured.
const MAX_FIELDS: usize = 4;

/// Of one integer field, over all nodes.
#[derive(Clone, Copy)]
enum Fold {
    Sum,
    Least,
    Greatest,
    /// Its value in the first node.
    First,
    /// Whether from each node to the next it moves at least `step` in the direction of `sign`.
    Moves {
        sign: i32,
        step: i32,
    },
}

fn folds(detail: Detail) -> &'static [(Fold, &'static str)] {
    match detail {
        Detail::Plain | Detail::Slots => &[(Fold::Sum, "sum")],
        Detail::Bounds => &[(Fold::Least, "least"), (Fold::Greatest, "greatest")],
        Detail::Order => &[
            (Fold::First, "first"),
            (Fold::Moves { sign: 1, step: 0 }, "never_falls"),
            (Fold::Moves { sign: 1, step: 1 }, "rises"),
            (Fold::Moves { sign: -1, step: 0 }, "never_rises"),
            (Fold::Moves { sign: -1, step: 1 }, "falls"),
        ],
    }
}

/// What one node holds.
#[derive(Default)]
struct Node {
    /// Each is zero in the runs where its variant is not there.
    integers: Vec<Term>,
    children: Vec<Child>,
}

struct Child {
    is_there: Term,
    /// Whether it is there, and is no variant such as `Nil`.
    is_node: Term,
    measures: Vec<Term>,
}

impl Flattener<'_> {
    pub(super) fn is_recursive(&self, ty: Ty) -> bool {
        self.prophecies.is_some_and(|it| it.shapes.is_recursive(ty))
    }

    fn detail(&self) -> Detail {
        self.prophecies.map_or(Detail::Plain, |it| it.detail)
    }

    fn has_size(&self) -> bool {
        matches!(self.detail(), Detail::Plain | Detail::Slots)
    }

    /// The range of each measure of a value called `name`, and what it is called.
    pub(super) fn declared_measures(&self, ty: Ty, name: &str) -> Vec<(Interval, String)> {
        let tags = self.enum_variants(ty).map_or(Interval::point(0), Self::discriminant_range);
        let (mut measures, mut fields) = (vec![(tags, format!("variant({name})"))], Vec::new());
        if self.has_size() {
            measures.push((Interval::at_least(0), format!("size({name})")));
        }
        self.declare_integers(ty, name, &mut fields);
        for (range, field) in fields.into_iter().take(MAX_FIELDS) {
            for &(fold, word) in folds(self.detail()) {
                let range = match fold {
                    Fold::Moves { .. } => Interval::BOOLEAN,
                    _ if range.low() >= 0 => Interval::at_least(0),
                    _ => Interval::ALL,
                };
                measures.push((range, format!("{word}({field})")));
            }
        }
        measures
    }

    /// The integers of one node, in the order of [`Flattener::visit_fields`].
    fn declare_integers(&self, ty: Ty, name: &str, found: &mut Vec<(Interval, String)>) {
        for (variant, index, field) in self.declared_fields(ty) {
            let name = self.field_name(name, ty, variant, index);
            match self.range_of(field) {
                Some(range) if field != Ty::BOOL => found.push((range, name)),
                None if !self.is_recursive(field) => self.declare_integers(field, &name, found),
                _ => {}
            }
        }
    }

    fn visit_fields(&mut self, state: &mut State, (value, ty): (&Val, Ty), whole: Ty, guard: Term, node: &mut Node) {
        let value = self.revealed(value, ty);
        for (field, ty, guard) in self.fields(state, &value, ty, guard) {
            if ty == whole {
                let measures = self.measures(state, &field, ty);
                let has_fields = self.has_fields(state, measures[0], ty);
                node.children.push(Child { is_there: guard, is_node: self.terms.both(guard, has_fields), measures });
            } else if self.range_of(ty).is_some() && ty != Ty::BOOL {
                let integer = self.integer(&field, ty);
                node.integers.push(self.terms.multiply(guard, integer));
            } else if !self.is_recursive(ty) {
                self.visit_fields(state, (&field, ty), whole, guard, node);
            }
        }
    }

    fn has_fields(&mut self, state: &State, tag: Term, ty: Ty) -> Term {
        let mut has_fields = Term::ONE;
        for empty in self.enum_variants(ty).unwrap_or_default().iter().filter(|it| it.fields.is_empty()) {
            let is_empty = self.variant_guard(Term::ONE, tag, empty);
            let is_other = self.terms.not(self.decided(state, is_empty));
            has_fields = self.terms.both(has_fields, is_other);
        }
        has_fields
    }

    /// Any value with these measures.
    pub(super) fn folded(&mut self, ty: Ty, measures: Vec<Term>, birth: Moment) -> Val {
        let id = self.name(ty, Traits { birth, ..self.traits(Source::Untracked) });
        self.unknowns.all[id].measures = measures;
        Val::Unknown(id)
    }

    pub(super) fn measures(&mut self, state: &mut State, value: &Val, ty: Ty) -> Vec<Term> {
        self.budget.spend(1);
        match *value {
            Val::Unknown(id) => self.measures_of_unknown(id),
            Val::Record(_) | Val::Enum(..) if !self.budget.is_exhausted() => self.measures_of_node(state, value, ty),
            _ => {
                let id = self.name(ty, self.traits(Source::Untracked));
                self.measures_of_unknown(id)
            }
        }
    }

    fn measures_of_unknown(&mut self, id: UnknownId) -> Vec<Term> {
        let (ty, traits) = (self.unknowns.all[id].ty, self.unknowns.all[id].traits);
        if self.unknowns.all[id].measures.is_empty() {
            for (range, _) in self.declared_measures(ty, "") {
                let measure = match range.as_point() {
                    Some(only) => self.terms.constant(only),
                    None => self.terms.variable(range, traits.birth, traits.source),
                };
                self.unknowns.all[id].measures.push(measure);
            }
        }
        self.unknowns.all[id].measures.clone()
    }

    fn measures_of_node(&mut self, state: &mut State, value: &Val, ty: Ty) -> Vec<Term> {
        let (mut node, mut measures) = (Node::default(), vec![value.term().unwrap_or(Term::ZERO)]);
        self.visit_fields(state, (value, ty), ty, Term::ONE, &mut node);
        if self.has_size() {
            let own = self.has_fields(state, measures[0], ty);
            measures.push(self.fold(Fold::Sum, own, &node.children, (measures.len(), 0)));
        }
        for &own in node.integers.iter().take(MAX_FIELDS) {
            let first = measures.len();
            for &(fold, _) in folds(self.detail()) {
                measures.push(self.fold(fold, own, &node.children, (measures.len(), first)));
            }
        }
        measures
    }

    /// A child has the same measure at `position`, and the field's first measure at `first`.
    fn fold(&mut self, fold: Fold, own: Term, children: &[Child], (position, first): (usize, usize)) -> Term {
        let terms = &mut self.terms;
        let mut result = if let Fold::Moves { .. } = fold { Term::ONE } else { own };
        for child in children {
            let below = child.measures[position];
            let (counts, with_child) = match fold {
                Fold::First => continue,
                Fold::Sum => (child.is_there, terms.add(result, below)),
                Fold::Least => (child.is_node, terms.extreme(Operator::Min, result, below)),
                Fold::Greatest => (child.is_node, terms.extreme(Operator::Max, result, below)),
                Fold::Moves { sign, step } => {
                    let change = terms.subtract(child.measures[first], own);
                    let change = terms.scale(change, Number::from(sign));
                    let moves = terms.test(change, &Interval::at_least(step));
                    let keeps_moving = terms.both(moves, below);
                    (child.is_node, terms.both(result, keeps_moving))
                }
            };
            result = terms.choose(counts, with_child, result);
        }
        result
    }

    /// Relates the measures of an unknown that exists to those of its parts.
    pub(super) fn tie_measures(&mut self, state: &mut State, id: UnknownId) {
        let (measures, node) = (self.measures_of_unknown(id), self.unfold(id));
        let from_parts = self.measures(state, &node, self.unknowns.all[id].ty);
        for (whole, from_parts) in measures.into_iter().zip(from_parts) {
            self.assume_equal(state, whole, from_parts);
        }
    }
}
