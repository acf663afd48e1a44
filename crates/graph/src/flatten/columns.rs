//! Facts about every item of a sequence: a least and a greatest value for each [`Column`].
//!
//! ```text
//! nodes.push(Node { next: n, .. });      the greatest `next` is now max(greatest, n)
//! let node = &nodes[i];                  least <= node.next <= greatest
//! ```
//!
//! The bounds are integers like any other, so a loop or a struct can keep `greatest < nodes.len()`.

use super::forget::Fate;
use super::unknown::UnknownId;
use super::value::{Bounds, ColumnBounds, Items, Sequence, Summary, Val};
use super::{Flattener, State};
use crate::columns::{Column, columns};
use crate::graph::{LeafPath, Selector, Step};
use crate::numeric::{Interval, Operator};
use crate::symbolic::Term;
use aplomb_fixpoint::Lattice;
use aplomb_ir::Ty;
use std::rc::Rc;

/// What one item has in a column.
enum Entry {
    One(Term),
    Several(Bounds),
    /// It is in another variant.
    Nothing,
}

impl Flattener<'_> {
    pub(super) fn columns(&mut self, element: Ty) -> Rc<[Column]> {
        if let Some(known) = self.columns.get(&element) {
            return known.clone();
        }
        let found = match self.range_of(element) {
            Some(_) => vec![Column { path: LeafPath::new(), ty: element }],
            None if self.prophecies.is_some() => Vec::new(),
            None => columns(self.program, element),
        };
        self.columns.entry(element).or_insert(found.into()).clone()
    }

    pub(super) fn column_range(&self, column: &Column) -> Interval {
        match column.path.last() {
            Some(Selector::Length) => self.length_range(column.ty),
            _ => self.range_of(column.ty).expect("a column holds integers"),
        }
    }

    pub(super) fn bounds(&mut self, sequence: &Sequence) -> ColumnBounds {
        let mut bounds = ColumnBounds::default();
        match &sequence.items {
            Items::Summary(summary) => bounds = summary.bounds,
            Items::Repeated(_) | Items::Patched(_) => {}
            Items::Listed(items) => {
                for (bounds, column) in bounds.iter_mut().zip(self.columns(sequence.element).iter()) {
                    *bounds = self.bounds_in_list(items, sequence.element, column);
                }
            }
        }
        bounds
    }

    fn bounds_in_list(&mut self, items: &[Val], element: Ty, column: &Column) -> Option<Bounds> {
        let (mut terms, mut nested) = (Vec::new(), Vec::new());
        for item in items {
            match self.entry(item, element, &column.path)? {
                Entry::One(term) => match self.payload_bounds.get(&term).filter(|_| column.is_payload()) {
                    Some(&bounds) => nested.push(bounds),
                    None => terms.push(term),
                },
                Entry::Several(bounds) => nested.push(bounds),
                Entry::Nothing => {}
            }
        }
        let own = self.bounds_of(terms.into_iter(), self.column_range(column));
        Some(nested.into_iter().fold(own, |all, bounds| self.unite(all, bounds)))
    }

    /// What `value`, which is a `ty`, has at `path`. `None` if that is not known.
    fn entry(&mut self, value: &Val, ty: Ty, path: &[Selector]) -> Option<Entry> {
        let value = if let Val::Unknown(id) = *value { self.unfold(id) } else { value.clone() };
        match (&value, path) {
            (&Val::Integer(term), []) => Some(Entry::One(term)),
            (Val::Record(fields), &[Selector::Field(index), ref rest @ ..]) => {
                self.entry(&fields[index as usize], self.record_fields(ty)?[index as usize], rest)
            }
            (Val::Enum(tag, records), &[Selector::Variant(variant), Selector::Field(index), ref rest @ ..]) => {
                let (record, layout) = (&records[variant as usize], &self.enum_variants(ty)?[variant as usize]);
                if record.is_absent() || self.variant_guard(Term::ONE, *tag, layout) == Term::ZERO {
                    return Some(Entry::Nothing);
                }
                self.entry(&record.part(index as usize), layout.fields[index as usize], rest)
            }
            (Val::Sequence(inner), [Selector::Length]) => Some(Entry::One(inner.len)),
            (Val::Sequence(inner), [Selector::Item, rest @ ..]) => {
                let position = self.columns(inner.element).iter().position(|column| column.path[..] == *rest)?;
                self.bounds(inner)[position].map(Entry::Several)
            }
            _ => None,
        }
    }

    pub(super) fn bounds_of(&mut self, terms: impl Iterator<Item = Term>, range: Interval) -> Bounds {
        let (constants, others): (Vec<Term>, Vec<Term>) = terms.partition(|&it| self.terms.as_constant(it).is_some());
        self.budget.spend(constants.len() / 8 + others.len());
        let hull = constants.iter().fold(Interval::EMPTY, |hull, &term| hull.join(&self.terms.range(term)));
        let [least, greatest] = match (hull.is_bottom(), others.first()) {
            (false, _) => [hull.low(), hull.high()].map(|bound| self.terms.constant(bound)),
            (true, Some(&first)) => [first; 2],
            (true, None) if range.is_finite() => {
                [range.high(), range.low() - 1].map(|bound| self.terms.constant(bound))
            }
            (true, None) => [Term::ZERO; 2],
        };
        others
            .into_iter()
            .fold(Bounds { least, greatest }, |all, it| self.unite(all, Bounds { least: it, greatest: it }))
    }

    fn unite(&mut self, a: Bounds, b: Bounds) -> Bounds {
        let least = self.terms.extreme(Operator::Min, a.least, b.least);
        Bounds { least, greatest: self.terms.extreme(Operator::Max, a.greatest, b.greatest) }
    }

    /// Forgets the items of some sequences, but for their common bounds.
    pub(super) fn dissolve(&mut self, state: &mut State, sequences: &[&Sequence]) -> ColumnBounds {
        let mut common: Option<ColumnBounds> = None;
        for sequence in sequences {
            if let Items::Listed(items) = &sequence.items {
                let may_hold_more = |item: &&Val| !matches!(item, Val::Integer(_));
                items
                    .iter()
                    .filter(may_hold_more)
                    .for_each(|it| self.forget(state, it, sequence.element, Fate::Exposed));
            }
            let own = self.bounds(sequence);
            let covering =
                |earlier: ColumnBounds| std::array::from_fn(|at| Some(self.cover(state, earlier[at]?, own[at]?)));
            common = Some(common.map_or(own, covering));
        }
        common.unwrap_or_default()
    }

    fn cover(&mut self, state: &State, a: Bounds, b: Bounds) -> Bounds {
        let tests = [(a.least, b.least), (b.greatest, a.greatest)].map(|(low, high)| self.terms.at_most(low, high));
        if tests.iter().any(|&inside| self.may_be_false(state, inside)) { self.unite(a, b) } else { a }
    }

    /// For an item that exists.
    pub(super) fn assume_columns(&mut self, state: &mut State, item: &Val, element: Ty, summary: &Summary) {
        let content = summary.content;
        for (column, bounds) in self.columns(element).iter().zip(summary.bounds) {
            if bounds.is_none() && (self.payload_bounds.is_empty() || !column.is_payload()) {
                continue;
            }
            match (self.entry(item, element, &column.path), bounds) {
                (Some(Entry::One(term)), _) if column.is_payload() => self.note_payload(item, content, term, bounds),
                (Some(Entry::One(term)), Some(bounds)) => self.assume_between(state, term, bounds),
                (Some(Entry::Several(inner)), Some(outer)) => {
                    self.assume_ordered(state, inner.least, outer.least, inner.least);
                    self.assume_ordered(state, inner.greatest, inner.greatest, outer.greatest);
                }
                _ => {}
            }
        }
    }

    /// Only a variable that stands for nothing but this field can wait for its bounds. What an undone round of a loop
    /// noted must not stay.
    fn note_payload(&mut self, item: &Val, content: UnknownId, field: Term, bounds: Option<Bounds>) {
        let is_named_item = matches!(*item, Val::Unknown(id) if self.unknowns.all[id].item_of == Some(content));
        match bounds {
            Some(bounds) if is_named_item => _ = self.payload_bounds.insert(field, bounds),
            None if is_named_item => _ = self.payload_bounds.remove(&field),
            _ => {}
        }
    }

    /// For a value that the program has read. If it is the field of a variant, its item is in that variant.
    pub(super) fn recall_bounds(&mut self, state: &mut State, value: &Val) {
        if let &Val::Integer(term) = value
            && let Some(&bounds) = self.payload_bounds.get(&term)
        {
            self.assume_between(state, term, bounds);
        }
    }

    pub(super) fn assume_between(&mut self, state: &mut State, term: Term, bounds: Bounds) {
        self.assume_ordered(state, term, bounds.least, term);
        self.assume_ordered(state, term, term, bounds.greatest);
    }

    /// That `low <= high`, which matters only if `subject` is used.
    fn assume_ordered(&mut self, state: &mut State, subject: Term, low: Term, high: Term) {
        let ordered = self.terms.at_most(low, high);
        if self.may_be_false(state, ordered) {
            let step = self.terms.as_atom(subject).map_or(Step::Assume(ordered), |atom| Step::Bound(atom, ordered));
            self.emit(state, step);
            self.learn(state, ordered);
        }
    }
}
