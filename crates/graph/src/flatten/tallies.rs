//! How many items of a sequence are true, or in the second of two variants, such as `Some`.
//!
//! ```text
//! slots.push(Some(x));      count + 1
//! slots[i] = None;          count - tag, where `tag` is the old item's, and 0 <= count - tag <= len - 1
//! ```
//!
//! So a struct can keep `self.occupied == count`.

use super::sequences::MAX_LISTED;
use super::value::{Items, Sequence, Tally, Val};
use super::{Flattener, State};
use crate::symbolic::Term;
use aplomb_ir::Ty;

impl Sequence {
    /// For a sequence that starts where its content does. Without a count, what was known of the content stays.
    pub fn with_tally(mut self, count: Option<Term>) -> Sequence {
        if let (Items::Summary(summary), Some(count)) = (&mut self.items, count) {
            summary.tally = Some(Tally { count, len: self.len });
        }
        self
    }
}

impl Flattener<'_> {
    pub(super) fn has_tally(&self, element: Ty) -> bool {
        let is_binary =
            matches!(self.enum_variants(element), Some([a, b]) if (a.discriminant, b.discriminant) == (0, 1));
        self.prophecies.is_none() && (is_binary || element == Ty::BOOL)
    }

    /// The count over the whole of `sequence`, if it is known.
    pub(super) fn tally(&mut self, sequence: &Sequence) -> Option<Term> {
        match &sequence.items {
            _ if !self.has_tally(sequence.element) => None,
            _ if sequence.len == Term::ZERO => Some(Term::ZERO),
            _ if sequence.start != Term::ZERO => None,
            Items::Summary(summary) => summary.tally.filter(|tally| tally.len == sequence.len).map(|tally| tally.count),
            Items::Listed(items) => {
                let len = self.terms.as_constant(sequence.len).filter(|&len| len >= 0 && len <= MAX_LISTED as i128)?;
                let items = items.get(..len.as_usize())?;
                let tags = items.iter().map(|item| self.tag(item)).collect::<Option<Vec<Term>>>()?;
                Some(tags.into_iter().fold(Term::ZERO, |sum, tag| self.terms.add(sum, tag)))
            }
            _ => None,
        }
    }

    fn tag(&mut self, item: &Val) -> Option<Term> {
        if let Val::Unknown(id) = *item { self.unfold(id).term() } else { item.term() }
    }

    /// The count once `item` is taken out.
    pub(super) fn tally_without(&mut self, sequence: &Sequence, item: &Val) -> Option<Term> {
        let (count, tag) = (self.tally(sequence)?, self.tag(item)?);
        Some(self.terms.subtract(count, tag))
    }

    /// The count once `item` is written at `index`.
    pub(super) fn tally_with(
        &mut self,
        state: &mut State,
        sequence: &Sequence,
        index: Term,
        item: &Val,
    ) -> Option<Term> {
        let tag = self.tally(sequence).and_then(|_| self.tag(item))?;
        let old = self.item(state, sequence, index);
        let others = self.tally_without(sequence, &old)?;
        Some(self.terms.add(others, tag))
    }

    /// For an item that exists, among those that are tallied.
    pub(super) fn assume_tallied(&mut self, state: &mut State, item: &Val, tally: Option<Tally>) {
        let Some((Tally { count, len }, tag)) = tally.and_then(|tally| Some((tally, self.tag(item)?))) else { return };
        let (others, room) = (self.terms.subtract(count, tag), self.terms.subtract(len, Term::ONE));
        for promise in [self.terms.at_most(Term::ZERO, others), self.terms.at_most(others, room)] {
            self.assume(state, promise);
        }
    }
}
