//! The exact contents of sequences, which go along with prophecies.
//!
//! A write lays a *patch* over the old items, and a read goes down through the patches. So the graph has no arrays, only
//! the items that are read.
//!
//! ```text
//! items[i] = 7;        a patch [7] at i..i + 1
//! items[j]             if j == i { 7 } else { the old items[j] }
//! ```
//!
//! Across a loop that writes it, or a summarised call, a sequence keeps only its items at the *known indices*.

use super::value::{Extent, Items, Patch, Sequence, Val, Window};
use super::{Flattener, State};
use crate::symbolic::{Source, Term};
use aplomb_ir::{Ty, TyKind};
use std::rc::Rc;

/// With more patches than this the items are forgotten, since each read goes through all of them.
const MAX_PATCHES: usize = 100;
/// The most cases into which a read of a list is split.
const MAX_CASES: usize = 64;
/// Every index of an array of integers up to this length is known.
const MAX_SHORT: u128 = 8;

impl Flattener<'_> {
    /// The indices at which a predicate knows the items of a `ty`. One out of bounds has an item too, which no run reads.
    pub(super) fn known_indices(&mut self, ty: Ty, element: Ty) -> Vec<Term> {
        let types = &self.program.types;
        match types[ty] {
            _ if self.prophecies.is_none() || self.range_of(element).is_none() => Vec::new(),
            TyKind::Array(_, length) if let TyKind::Const(length @ ..=MAX_SHORT) = types[length] => {
                (0..length as u64).map(|index| self.terms.constant(index)).collect()
            }
            _ => Vec::from_iter(self.watched),
        }
    }

    pub(super) fn window(&mut self, whole: &Sequence, Window { start, len }: Window) -> Sequence {
        Sequence { start: self.terms.add(whole.start, start), len, ..whole.clone() }
    }

    /// `whole`, with the items of the sequence `part` in `window`.
    pub(super) fn patched(&mut self, whole: &Sequence, window: Window, part: Val) -> Sequence {
        let items = self.layered(whole.element, [whole.clone().into(), part], Extent::Window(window));
        Sequence { start: Term::ZERO, items, ..*whole }
    }

    pub(super) fn layered(&mut self, element: Ty, layers: [Val; 2], extent: Extent) -> Items {
        let patches = |layer: &Val| match layer.as_sequence().map(|it| &it.items) {
            Some(Items::Patched(patch)) => patch.count,
            _ => 0,
        };
        match 1 + patches(&layers[0]) + patches(&layers[1]) {
            count @ ..=MAX_PATCHES => Items::Patched(Rc::new(Patch { layers, extent, count })),
            _ => self.summary(element, Term::ZERO, Default::default()).items,
        }
    }

    pub(super) fn patched_item(&mut self, state: &mut State, patch: &Patch, position: Term, element: Ty) -> Val {
        let (is_covered, inner) = match patch.extent {
            Extent::If(condition) => (condition, position),
            Extent::Window(Window { start, len }) => {
                let offset = self.terms.subtract(position, start);
                (self.terms.is_index(offset, len), offset)
            }
        };
        let read = |this: &mut Self, state: &mut State, layer: usize, index: Term| {
            let layer = match patch.layers[layer] {
                Val::Unknown(id) => this.unfold(id),
                ref other => other.clone(),
            };
            layer.as_sequence().map_or(Val::Absent, |sequence| this.item_anywhere(state, sequence, index))
        };
        match self.decided(state, is_covered) {
            Term::ZERO => read(self, state, 0, position),
            Term::ONE => read(self, state, 1, inner),
            _ => {
                let (under, over) = (read(self, state, 0, position), read(self, state, 1, inner));
                self.choose(state, is_covered, &over, &under, element)
            }
        }
    }

    /// The one of `items` at `position`, where they start at `first`. `None` if that is not worth its cases.
    pub(super) fn select(
        &mut self,
        state: &mut State,
        (items, first): (&[Val], usize),
        position: Term,
        element: Ty,
    ) -> Option<Val> {
        self.prophecies?;
        let ends = Vec::from_iter((1..items.len()).filter(|&end| !items[end - 1].is(&items[end])));
        let mut item = items.last().filter(|_| ends.len() < MAX_CASES)?.clone();
        for end in ends.into_iter().rev() {
            let last = self.terms.constant((first + end - 1) as u64);
            let is_before = self.terms.at_most(position, last);
            item = self.choose(state, is_before, &items[end - 1], &item, element);
        }
        Some(item)
    }

    /// `first` if the condition holds, and otherwise `second`.
    pub(super) fn choose(&mut self, state: &mut State, condition: Term, first: &Val, second: &Val, ty: Ty) -> Val {
        match self.decided(state, condition) {
            Term::ZERO => return second.clone(),
            decided if decided == Term::ONE || first.is(second) => return first.clone(),
            _ => self.budget.spend(1),
        }
        if self.is_recursive(ty) {
            let [first, second] = [first, second].map(|side| self.measures(state, side, ty));
            let measures = first.iter().zip(&second).map(|(&a, &b)| self.terms.choose(condition, a, b)).collect();
            return self.folded(ty, measures, self.now);
        }
        let mut record = |this: &mut Self, first: &Val, second: &Val, types: &[Ty]| {
            let field = |(index, &ty)| this.choose(state, condition, &first.part(index), &second.part(index), ty);
            Val::Record(types.iter().enumerate().map(field).collect())
        };
        match (self.revealed(first, ty), self.revealed(second, ty)) {
            (Val::Integer(first), Val::Integer(second)) => Val::Integer(self.terms.choose(condition, first, second)),
            (first @ Val::Record(_), second) => {
                record(self, &first, &second, self.record_fields(ty).unwrap_or_default())
            }
            (Val::Enum(first_tag, first), Val::Enum(second_tag, second)) => {
                let variants = first.iter().zip(second.iter()).zip(self.enum_variants(ty).unwrap_or_default());
                let records = variants.map(|((first, second), it)| record(self, first, second, &it.fields)).collect();
                Val::Enum(self.terms.choose(condition, first_tag, second_tag), records)
            }
            (Val::Sequence(first), Val::Sequence(second)) => {
                let (element, len) = (first.element, self.terms.choose(condition, first.len, second.len));
                let items = self.layered(element, [Val::Sequence(second), Val::Sequence(first)], Extent::If(condition));
                Sequence { element, start: Term::ZERO, len, address: None, items }.into()
            }
            _ => self.arbitrary(ty, Source::Untracked),
        }
    }
}
