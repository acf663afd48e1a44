//! Arrays, slices and strings: short or constant ones item by item, and the rest by a summary.

use super::forget::Fate;
use super::unknown::{Traits, UnknownId};
use super::value::{ColumnBounds, Items, Sequence, Summary, Val, Window, column};
use super::{Flattener, State};
use crate::graph::{Content, Read, Selector, View};
use crate::numeric::Interval;
use crate::symbolic::{Source, Term};
use aplomb_fixpoint::Lattice;
use aplomb_ir::Ty;
use std::rc::Rc;

/// The longest sequence that is still listed after a write.
pub const MAX_LISTED: usize = 32;

impl Flattener<'_> {
    /// A value of the sequence type `ty`, as a sequence.
    pub(super) fn sequence(&mut self, state: &mut State, value: Val, ty: Ty) -> Sequence {
        if let Val::Sequence(sequence) = self.open(state, value) {
            return Rc::unwrap_or_clone(sequence);
        }
        let id = self.name(ty, Traits { aliased: true, ..self.traits(Source::Untracked) });
        self.unfold(id).as_sequence().expect("the validator checks that this is a sequence").clone()
    }

    pub(super) fn listed(&mut self, element: Ty, items: Rc<[Val]>) -> Sequence {
        let len = self.terms.constant(items.len() as u64);
        Sequence { element, start: Term::ZERO, len, address: None, items: Items::Listed(items) }
    }

    /// A new sequence, of whose items only `bounds` is known.
    pub(super) fn summary(&mut self, element: Ty, len: Term, bounds: ColumnBounds) -> Sequence {
        let content = self.name(element, self.traits(Source::Untracked));
        Sequence {
            element,
            start: Term::ZERO,
            len,
            address: None,
            items: Items::Summary(Summary { content, bounds, tally: None }),
        }
    }

    /// A new sequence whose items all come from `sources`.
    pub(super) fn summarised(&mut self, state: &mut State, sources: &[&Sequence], len: Term) -> Sequence {
        let bounds = self.dissolve(state, sources);
        self.summary(sources[0].element, len, bounds)
    }

    /// The positions that `position` may be, among `count`.
    fn positions(&self, state: &State, position: Term, count: usize) -> std::ops::Range<usize> {
        let range = self.value_of(state, position).interval.meet(&Interval::new(0, count as i64 - 1));
        if range.is_bottom() { 0..0 } else { range.low().as_usize()..range.high().as_usize() + 1 }
    }

    /// The item at an index that is in bounds.
    pub(super) fn item(&mut self, state: &mut State, sequence: &Sequence, index: Term) -> Val {
        let item = self.item_anywhere(state, sequence, index);
        if let Items::Summary(summary) = &sequence.items {
            self.assume_columns(state, &item, sequence.element, summary);
            self.assume_tallied(state, &item, summary.tally);
        }
        item
    }

    /// Out of bounds, it is some value of the type.
    pub(super) fn item_anywhere(&mut self, state: &mut State, sequence: &Sequence, index: Term) -> Val {
        let (element, position) = (sequence.element, self.terms.add(sequence.start, index));
        match &sequence.items {
            // Items are copied out of sequences, which would end a borrow twice.
            _ if self.holds_borrow(element) => self.arbitrary(element, Source::Untracked),
            Items::Listed(items) => {
                let positions = self.positions(state, position, items.len());
                let (first, candidates) = (positions.start, &items[positions]);
                self.select(state, (candidates, first), position, element)
                    .unwrap_or_else(|| self.one_of(state, candidates, element))
            }
            Items::Repeated(item) => Val::clone(item),
            Items::Patched(patch) => self.patched_item(state, patch, position, element),
            &Items::Summary(Summary { content, .. }) => {
                let mut item = self.named_item(sequence, content, index);
                let known = self.known_indices(self.unknowns.all[content].ty, element);
                for &other in known.iter().filter(|_| !known.contains(&position)) {
                    let (is_same, index) =
                        (self.terms.equal(position, other), self.terms.subtract(other, sequence.start));
                    let other = self.named_item(sequence, content, index);
                    item = self.choose(state, is_same, &other, &item, element);
                }
                item
            }
        }
    }

    /// The same at each read.
    fn named_item(&mut self, sequence: &Sequence, content: UnknownId, index: Term) -> Val {
        let position = self.terms.add(sequence.start, index);
        let item = self.unknowns.items.get(&(content, position)).cloned().unwrap_or_else(|| {
            let traits = self.unknowns.all[content].traits;
            let birth = traits.birth.max(self.terms.birth(position));
            let described = self.columns(sequence.element).iter().any(|column| column.path.contains(&Selector::Item));
            let item = self.unknown(sequence.element, Traits { birth, aliased: true, described, home: None, ..traits });
            if let Val::Unknown(id) = item {
                self.unknowns.all[id].item_of = Some(content);
            }
            self.unknowns.items.insert((content, position), item.clone());
            item
        });
        let atom = item.term().and_then(|term| self.terms.as_atom(term));
        if let Some((item, view)) = atom.filter(|_| !self.is_written(content, position)).zip(self.view(sequence)) {
            self.unknowns.reads.insert(Read { item, view, index });
        }
        item
    }

    fn is_written(&self, content: UnknownId, position: Term) -> bool {
        self.unknowns.all[content].written_at.contains(&position)
    }

    /// `None` unless the items are integers that are known by a summary.
    pub(super) fn view(&self, sequence: &Sequence) -> Option<View> {
        let Items::Summary(Summary { content, .. }) = sequence.items else { return None };
        let content = Content { id: content.raw(), birth: self.unknowns.all[content].traits.birth };
        self.range_of(sequence.element).map(|_| View { content, start: sequence.start, len: sequence.len })
    }

    /// A value that may be any of `values`.
    fn one_of(&mut self, state: &mut State, values: &[Val], ty: Ty) -> Val {
        self.budget.spend(values.len() / 4);
        let present: Vec<Val> = values.iter().filter(|value| !value.is_absent()).cloned().collect();
        let Some(first) = present.first() else { return Val::Absent };
        if present.iter().all(|value| value.is(first)) {
            return first.clone();
        }
        let record = |this: &mut Self, state: &mut State, records: &[Val], fields: &[Ty]| {
            let fields = fields.iter().enumerate();
            Val::Record(fields.map(|(index, &ty)| this.one_of(state, &column(records, index), ty)).collect())
        };
        match Some(first).filter(|first| present.iter().all(|value| value.is_like(first))) {
            Some(Val::Integer(_)) => Val::Integer(self.one_term_of(state, present.iter().filter_map(Val::term))),
            Some(Val::Float(_)) if let Some(format) = self.float_ty(ty) => self.one_float_of(state, &present, format),
            Some(Val::Record(_)) => record(self, state, &present, self.record_fields(ty).unwrap_or_default()),
            Some(Val::Enum(..)) => {
                let tag = self.one_term_of(state, present.iter().filter_map(Val::term));
                let variants = self.enum_variants(ty).unwrap_or_default().iter().enumerate();
                let records = variants.map(|(index, it)| record(self, state, &column(&present, index), &it.fields));
                Val::Enum(tag, records.collect())
            }
            Some(Val::Sequence(_)) => {
                let all: Vec<&Sequence> = present.iter().filter_map(Val::as_sequence).collect();
                let len = self.one_term_of(state, all.iter().map(|it| it.len));
                self.summarised(state, &all, len).into()
            }
            _ => {
                present.iter().for_each(|value| self.forget(state, value, ty, Fate::Exposed));
                self.arbitrary(ty, Source::Untracked)
            }
        }
    }

    fn one_term_of(&mut self, state: &mut State, terms: impl Iterator<Item = Term>) -> Term {
        let mut terms: Vec<Term> = terms.collect();
        terms.dedup();
        let hull = terms.iter().map(|&term| self.value_of(state, term)).reduce(|a, b| a.join(&b));
        let Some(hull) = hull.filter(|hull| !hull.is_bottom() && terms.len() > 1) else { return terms[0] };
        let result = self.terms.variable(hull, self.now, Source::Untracked);
        if terms.len() <= MAX_LISTED {
            let bounds = self.bounds_of(terms.into_iter(), Interval::ALL);
            self.assume_between(state, result, bounds);
        }
        result
    }

    pub(super) fn with_item(&mut self, state: &mut State, sequence: &Sequence, index: Term, item: Val) -> Sequence {
        let position = self.terms.add(sequence.start, index);
        if let Items::Listed(items) = &sequence.items
            && let positions = self.positions(state, position, items.len())
            && positions.len() == 1
            && items.len() <= MAX_LISTED
        {
            let items = Val::Record(items.clone()).parts_with(items.len(), positions.start, item);
            return Sequence { items: Items::Listed(items), ..*sequence };
        }
        let new = self.listed(sequence.element, Rc::new([item.clone()]));
        if self.prophecies.is_some() {
            return self.patched(sequence, Window { start: index, len: Term::ONE }, new.into());
        }
        let count = self.tally_with(state, sequence, index, &item);
        let result = self.summarised(state, &[sequence, &new], sequence.len).with_tally(count);
        if let Items::Summary(summary) = result.items {
            self.set_item(summary.content, index, item);
        }
        result
    }

    /// Says what a new content has at a position.
    pub(super) fn set_item(&mut self, content: UnknownId, position: Term, item: Val) {
        if self.unknowns.items.insert((content, position), item).is_none() {
            self.unknowns.all[content].written_at.push(position);
        }
    }

    /// `whole`, with the items of `part` in `window`.
    pub(super) fn overwrite(
        &mut self,
        state: &mut State,
        whole: &Sequence,
        window: Window,
        part: &Sequence,
    ) -> Sequence {
        if window == Window::whole(whole.len) {
            return Sequence { len: whole.len, ..part.clone() };
        }
        self.summarised(state, &[whole, part], whole.len)
    }

    /// `len` copies of `item`.
    pub(super) fn repeat(&mut self, state: &mut State, item: Val, element: Ty, len: Term) -> Sequence {
        match self.terms.as_constant(len).filter(|&len| Interval::new(0, MAX_LISTED as u32 / 2).contains(len)) {
            Some(count) => self.listed(element, vec![item; count.as_usize()].into()),
            None if self.prophecies.is_some() => {
                Sequence { element, start: Term::ZERO, len, address: None, items: Items::Repeated(Rc::new(item)) }
            }
            None => {
                let one = self.listed(element, Rc::new([item]));
                let count = self.tally(&one).map(|each| self.terms.multiply(each, len));
                self.summarised(state, &[&one], len).with_tally(count)
            }
        }
    }

    /// A sequence with the items of both, `in_order` or not.
    pub(super) fn concatenate(&mut self, state: &mut State, pair: [&Sequence; 2], in_order: bool) -> Sequence {
        let whole_list = |sequence: &Sequence| match &sequence.items {
            Items::Listed(items) if self.terms.as_constant(sequence.len) == Some((items.len() as u64).into()) => {
                Some(items.clone())
            }
            _ => None,
        };
        match pair.map(whole_list) {
            [Some(a), Some(b)] if in_order && a.len() + b.len() <= MAX_LISTED / 2 => {
                self.listed(pair[0].element, a.iter().chain(b.iter()).cloned().collect())
            }
            _ if in_order && self.prophecies.is_some() => {
                let back = Window { start: pair[0].len, len: pair[1].len };
                Sequence {
                    len: self.terms.add(back.start, back.len),
                    ..self.patched(pair[0], back, pair[1].clone().into())
                }
            }
            _ => {
                let count = self.tally(pair[0]).zip(self.tally(pair[1])).map(|(a, b)| self.terms.add(a, b));
                let len = self.terms.add(pair[0].len, pair[1].len);
                self.summarised(state, &pair, len).with_tally(count)
            }
        }
    }
}
