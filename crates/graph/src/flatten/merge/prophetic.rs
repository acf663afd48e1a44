//! Merges the values that exist only under prophecies: borrows, measures and the items of sequences.

use super::{Merge, Position};
use crate::flatten::Flattener;
use crate::flatten::value::{Extent, Items, Sequence, Summary, Val, column};
use crate::numeric::Interval;
use crate::symbolic::Term;
use aplomb_ir::Ty;
use std::rc::Rc;

impl Flattener<'_> {
    /// Whether a state that lacks a value of the type must not take another state's. It might end that one's borrows,
    /// or find lengths, items and measures in it that are out of range here.
    pub(super) fn needs_stand_in(&self, ty: Ty) -> bool {
        let is_sequence = self.prophecies.is_some() && self.program.types.element(ty).is_some();
        is_sequence || self.holds_borrow(ty) || self.is_recursive(ty)
    }

    pub(super) fn merge_measures(&mut self, merge: &mut Merge, values: &[Val], ty: Ty) -> Val {
        let each = Vec::from_iter(merge.states.iter_mut().zip(values).map(|(state, it)| self.measures(state, it, ty)));
        let mut measures = Vec::new();
        for (index, (range, _)) in self.declared_measures(ty, "").into_iter().enumerate() {
            measures.push(self.merge_terms(merge, &Vec::from_iter(each.iter().map(|it| Some(it[index]))), range));
        }
        if matches!(values[0], Val::Unknown(id) if self.is_own(merge, id)) && measures == each[0] {
            return values[0].clone();
        }
        merge.changed = true;
        self.folded(ty, measures, merge.birth)
    }

    pub(super) fn merge_borrows(&mut self, merge: &mut Merge, values: &[Val], pointee: Ty, position: Position) -> Val {
        let current = self.merge(merge, &column(values, 0), pointee, position.deeper());
        let (mut lasts, position) = (column(values, 1), Position { is_sure: false, ..position.deeper() });
        let is_shared = lasts.iter().all(|last| last.is(&lasts[0]));
        let Some(len) = current.as_sequence().map(|it| it.len).filter(|_| self.is_slice(pointee) && !is_shared) else {
            return Val::Borrow(Rc::new([current, self.merge(merge, &lasts, pointee, position)]));
        };
        // A slice keeps its length, so one parameter serves both.
        for (state, last) in merge.states.iter_mut().zip(&mut lasts) {
            *last = Sequence { len: Term::ZERO, ..self.sequence(state, last.clone(), pointee) }.into();
        }
        let last = self.merge(merge, &lasts, pointee, position);
        let last = last.as_sequence().map_or(last.clone(), |it| Sequence { len, ..it.clone() }.into());
        Val::Borrow(Rc::new([current, last]))
    }

    /// At a join, the items of whichever state the run came from. At a loop's head, those at the known indices.
    pub(super) fn merge_contents(&mut self, merge: &mut Merge, values: &[Val], ty: Ty, element: Ty) -> Items {
        if !merge.has_template {
            let (mut under, mut items) = (values[0].clone(), None);
            for (index, over) in values.iter().enumerate().skip(1) {
                let flags = (0..values.len()).map(|other| Some(if other == index { Term::ONE } else { Term::ZERO }));
                let is_taken = self.merge_terms(merge, &Vec::from_iter(flags), Interval::BOOLEAN);
                let layered = items.insert(self.layered(element, [under, over.clone()], Extent::If(is_taken)));
                under = Sequence { element, start: Term::ZERO, len: Term::ZERO, address: None, items: layered.clone() }
                    .into();
            }
            return items.expect("a join has two states");
        }
        let content = self.own_content(merge, &values[0], ty);
        for index in self.known_indices(ty, element) {
            let mut items = Vec::new();
            for (state, value) in merge.states.iter_mut().zip(values) {
                let sequence = self.sequence(state, value.clone(), ty);
                let item = self.item_anywhere(state, &sequence, index);
                items.push(Some(self.integer(&item, element)));
            }
            let item = self.merge_terms(merge, &items, self.range_of(element).unwrap_or(Interval::ALL));
            self.set_item(content, index, Val::Integer(item));
        }
        Items::Summary(Summary { content, bounds: Default::default(), tally: None })
    }
}
