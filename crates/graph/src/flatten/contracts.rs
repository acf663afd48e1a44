//! Lists the integers of a value, for a contract to speak of.

use super::calls::Typed;
use super::unknown::UnknownId;
use super::value::{Hop, Sequence, Val};
use super::{Flattener, Frame, State};
use crate::graph::{Contract, Instance, Leaf, LeafPath, Probe, Selector, Step};
use crate::numeric::Operator;
use crate::symbolic::{Source, Term};
use aplomb_ir::{Adt, AdtId, AdtKind, BlockId, FunctionId, Local, Ty, TyKind, VariantLayout};

const MAX_LEAVES: usize = 48;
/// An argument gets so many, even if earlier ones have used those up.
const LEAVES_OF_EACH: usize = 4;
const MAX_PATH: usize = 7;
/// The fields of a larger enum are left out.
const MAX_VARIANTS: usize = 8;

/// Those on which caller and callee agree. A field of an inactive variant may mean something else to each.
pub fn plain(leaves: &[Leaf]) -> Vec<Leaf> {
    leaves.iter().filter(|leaf| leaf.is_plain()).cloned().collect()
}

struct Collector<'s> {
    state: &'s mut State,
    path: LeafPath,
    leaves: Vec<Leaf>,
    /// No more fields are entered once there are so many.
    limit: usize,
    /// Whether the whole value exists in every run, so that the structs in it keep their own invariants.
    is_sure: bool,
}

impl Collector<'_> {
    fn is_in_variant(&self) -> bool {
        self.path.iter().any(|it| matches!(it, Selector::Variant(_)))
    }

    fn leaf(&self, last: Option<Selector>, term: Term, guard: Term) -> Leaf {
        Leaf { path: self.path.iter().copied().chain(last).collect(), term, guard, view: None, is_flag: false }
    }

    fn add(&mut self, last: Option<Selector>, term: Term, guard: Term) {
        self.leaves.push(self.leaf(last, term, guard));
    }
}

impl Flattener<'_> {
    /// Whether `guard` holds and an enum with the discriminant `tag` is in `variant`.
    pub(super) fn variant_guard(&mut self, guard: Term, tag: Term, variant: &VariantLayout) -> Term {
        let discriminant = self.discriminant(variant);
        let is_active = self.terms.test(tag, &self.terms.range(discriminant));
        if guard == Term::ONE { is_active } else { self.terms.apply(Operator::And, guard, is_active) }
    }

    pub(super) fn rely_on_invariant(&mut self, state: &mut State, id: UnknownId, adt: AdtId) {
        let value = self.unfold(id);
        let leaves = self.private_leaves(state, &value, self.unknowns.all[id].ty, true);
        self.emit(state, Step::Rely(Instance { contract: Contract::Invariant(adt), guard: Term::ONE, leaves }));
    }

    pub(super) fn guarantee_invariant(&mut self, state: &mut State, value: &Val, ty: Ty, guard: Term) {
        if let Some(adt) = self.survey.guarded_struct(ty).filter(|&adt| self.is_at_stake(adt)) {
            let leaves = self.private_leaves(state, value, ty, guard == Term::ONE);
            self.emit(state, Step::Guarantee(Instance { contract: Contract::Invariant(adt), guard, leaves }));
        }
    }

    fn private_leaves(&mut self, state: &mut State, record: &Val, ty: Ty, is_sure: bool) -> Vec<Leaf> {
        let declared = self.program.adt(ty).map_or(&[][..], |adt| &adt.variants[0].fields);
        let mut collector = Collector { state, path: LeafPath::new(), leaves: Vec::new(), limit: MAX_LEAVES, is_sure };
        let fields = record.parts().iter().zip(self.record_fields(ty).unwrap_or_default()).enumerate();
        for (index, (field, &ty)) in fields.filter(|(index, _)| !declared[*index].public) {
            self.collect_field(&mut collector, index, field, ty, Term::ONE);
        }
        collector.leaves
    }

    pub(super) fn content_leaves(&mut self, state: &mut State, value: &Val, ty: Ty) -> Vec<Leaf> {
        let mut collector =
            Collector { state, path: LeafPath::new(), leaves: Vec::new(), limit: MAX_LEAVES, is_sure: true };
        self.collect(&mut collector, value, ty, Term::ONE);
        collector.leaves
    }

    /// The leaves of `values`, under the field `group` and then their positions. With `only_lent`, of `&mut`s alone.
    fn leaves(&mut self, state: &mut State, group: u32, values: &[Typed], only_lent: bool) -> Vec<Leaf> {
        let path = LeafPath::from_slice(&[Selector::Field(group)]);
        let mut collector = Collector { state, path, leaves: Vec::new(), limit: MAX_LEAVES, is_sure: true };
        for (index, (value, ty)) in values.iter().enumerate() {
            collector.limit = MAX_LEAVES.max(collector.leaves.len() + LEAVES_OF_EACH);
            match (self.program.types.pointee(*ty), self.open(collector.state, value.clone())) {
                (Some(pointee), Val::Pointer(pointer)) => {
                    let content = self.read(collector.state, &pointer, pointee);
                    self.collect_field(&mut collector, index, &content, pointee, Term::ONE);
                }
                (_, value) if !only_lent => self.collect_field(&mut collector, index, &value, *ty, Term::ONE),
                _ => {}
            }
        }
        collector.leaves
    }

    pub(super) fn probe(&mut self, frame: &Frame, state: &mut State, point: (BlockId, usize), locals: &[Local]) {
        let mut values = Vec::new();
        for &local in locals {
            let ty = frame.body.locals[local].ty;
            let value = self.read(state, &frame.root(local).into(), ty);
            for Leaf { mut path, term, .. } in
                self.leaves(state, local.raw(), &[(value, ty)], false).into_iter().filter(Leaf::is_plain)
            {
                path.remove(1);
                values.push((vec![(path, 1)], term));
            }
        }
        self.emit(state, Step::Probe(Probe { point, values }));
    }

    pub(super) fn argument_leaves(
        &mut self,
        state: &mut State,
        function: FunctionId,
        arguments: &[Typed],
    ) -> Vec<Leaf> {
        match self.survey.is_formatting(function) {
            true => self.formatter_leaves(state, 0, arguments),
            false => self.leaves(state, 0, arguments, false),
        }
    }

    /// Whether the formatter among the `arguments` of a `fmt` has a writer.
    fn formatter_leaves(&mut self, state: &mut State, group: u32, arguments: &[Typed]) -> Vec<Leaf> {
        let mut leaves = self.leaves(state, group, arguments, true);
        leaves.truncate(1);
        leaves
    }

    pub(super) fn result_leaves(&mut self, state: &mut State, result: &Typed) -> Vec<Leaf> {
        self.leaves(state, 1, std::slice::from_ref(result), false)
    }

    /// Joins the leaves of a call's arguments and result to those of what it was lent, as that is now.
    pub(super) fn postcondition(
        &mut self,
        state: &mut State,
        function: FunctionId,
        inputs: &[Leaf],
        outputs: Vec<Leaf>,
        arguments: &[Typed],
    ) -> Instance {
        let mut leaves = plain(inputs);
        leaves.extend(outputs);
        leaves.extend(match self.survey.is_formatting(function) {
            true => self.formatter_leaves(state, 2, arguments),
            false => self.leaves(state, 2, arguments, true),
        });
        Instance { contract: Contract::Postcondition(function), guard: Term::ONE, leaves }
    }

    fn collect_field(&mut self, collector: &mut Collector, index: usize, value: &Val, ty: Ty, guard: Term) {
        if collector.path.len() < MAX_PATH && collector.leaves.len() < collector.limit {
            collector.path.push(Selector::Field(index as u32));
            self.collect(collector, value, ty, guard);
            collector.path.pop();
        }
    }

    fn collect_fields(&mut self, collector: &mut Collector, record: &Val, types: &[Ty], guard: Term) {
        for (index, &ty) in types.iter().enumerate() {
            self.collect_field(collector, index, &record.part(index), ty, guard);
        }
    }

    fn collect(&mut self, collector: &mut Collector, value: &Val, ty: Ty, guard: Term) {
        self.budget.spend(1);
        let is_sure = collector.is_sure && !collector.is_in_variant();
        let (value, is_sure) = match value {
            Val::Absent => (self.arbitrary(ty, Source::Untracked), false),
            _ => (value.clone(), is_sure),
        };
        let value = match value {
            Val::Unknown(id) if !is_sure => self.unfold(id),
            _ => self.open(collector.state, value),
        };
        match (&value, &self.program.types[ty]) {
            (Val::Integer(term), _) => collector.add(None, *term, guard),
            (Val::Record(_), &TyKind::Box(content)) => {
                let inner = self.part(collector.state, value.clone(), Hop::Content(content));
                self.collect_field(collector, 0, &inner, content, guard);
            }
            (Val::Record(_), _) => {
                let may_be_empty = |adt: &Adt| matches!(adt.kind, AdtKind::Undropped | AdtKind::Union);
                let was_sure = collector.is_sure;
                collector.is_sure &= !self.program.adt(ty).is_some_and(may_be_empty);
                self.collect_fields(collector, &value, self.record_fields(ty).unwrap_or_default(), guard);
                collector.is_sure = was_sure;
            }
            (Val::Enum(tag, records), _) => {
                collector.add(Some(Selector::Discriminant), *tag, guard);
                let variants = self.enum_variants(ty).filter(|it| it.len() <= MAX_VARIANTS).unwrap_or_default();
                for (index, (record, variant)) in records.iter().zip(variants).enumerate() {
                    let guard = if record.is_absent() { Term::ZERO } else { self.variant_guard(guard, *tag, variant) };
                    collector.path.push(Selector::Variant(index as u32));
                    self.collect_fields(collector, record, &variant.fields, guard);
                    collector.path.pop();
                }
            }
            (Val::Sequence(sequence), _) => self.collect_sequence(collector, sequence, guard),
            (Val::Pointer(pointer), _) => {
                let window = pointer.window.filter(|_| pointer.erased.is_none());
                if let Some(window) = window.filter(|window| self.is_leaf(collector, window.len)) {
                    collector.add(Some(Selector::Length), window.len, guard);
                }
            }
            (Val::Borrow(pair), &TyKind::Ref(_, pointee)) if self.is_slice(pointee) => {
                let len = self.sequence(collector.state, pair[0].clone(), pointee).len;
                collector.add(Some(Selector::Length), len, guard);
            }
            (Val::Absent | Val::Unknown(_) | Val::Float(_) | Val::Borrow(_) | Val::Shared(_) | Val::Erased(..), _) => {}
        }
    }

    /// What is believed of a variant's fields is assumed even where it is not active, so they must be variables of their
    /// own. The length of a `[T; N]` is not.
    fn is_leaf(&self, collector: &Collector, length: Term) -> bool {
        !(collector.is_in_variant() && self.const_params.values().any(|&shared| shared == length))
    }

    fn collect_sequence(&mut self, collector: &mut Collector, sequence: &Sequence, guard: Term) {
        if self.is_leaf(collector, sequence.len) {
            let length = collector.leaf(Some(Selector::Length), sequence.len, guard);
            collector.leaves.push(Leaf { view: self.view(sequence), ..length });
        }
        for (column, bounds) in self.columns(sequence.element).iter().zip(self.bounds(sequence)) {
            let range = self.column_range(column);
            // A raw pointer may have changed what lies in the items' own boxes.
            let is_stale = collector.state.boxes_exposed && column.may_be_boxed();
            let bounds = bounds.filter(|_| !is_stale).map(|bounds| [bounds.least, bounds.greatest]);
            if range.is_finite() {
                let ends = bounds.unwrap_or([range.low(), range.high()].map(|it| self.terms.constant(it)));
                let depth = collector.path.len();
                collector.path.extend((!column.path.is_empty()).then_some(Selector::Item));
                collector.path.extend_from_slice(&column.path);
                collector.add(Some(Selector::Least), ends[0], guard);
                collector.add(Some(Selector::Greatest), ends[1], guard);
                collector.path.truncate(depth);
            }
        }
        if let Some(count) = self.tally(sequence).filter(|_| !collector.is_in_variant()) {
            collector.add(Some(Selector::Tally), count, guard);
        }
    }
}
