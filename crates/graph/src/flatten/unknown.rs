//! Arbitrary values, unfolded on demand. The parts of an unknown have the same names on every path.

use super::value::{Bounds, ColumnBounds, Items, Pointer, Root, Sequence, Summary, Tally, Val, Window};
use super::{Flattener, State};
use crate::homes::Home;
use crate::numeric::{Floats, Interval, power_of_two};
use crate::symbolic::{Moment, Source, Term, decode};
use aplomb_analyses::is_raw;
use aplomb_fixpoint::Lattice;
use aplomb_ir::{AdtKind, IndexVec, Integer, Mutability, StdItem, Ty, TyKind, VariantLayout};
use rustc_hash::FxHashMap;

index_vec::define_index_type! { pub struct UnknownId = u32; }

/// What the parts of an unknown inherit from it.
#[derive(Clone, Copy)]
pub struct Traits {
    pub birth: Moment,
    pub source: Source,
    /// It may be another name of some other unknown, so a `&mut` in it is not followed.
    pub aliased: bool,
    /// A contract may speak of it, so its sequences have variables for their bounds.
    pub described: bool,
    /// It is a prophecy, or part of one, that a borrow in this graph is yet to resolve.
    pub is_awaited: bool,
    pub parent: Option<UnknownId>,
    /// That of the shared memory in it.
    pub home: Option<Home>,
}

pub struct Unknown {
    pub ty: Ty,
    pub traits: Traits,
    pub unfolded: Option<Val>,
    /// A variable that is 1 in the states that have already learnt what follows from its existence.
    pub seen: Option<Term>,
    /// For the prophecy of a slice, its length.
    pub length: Option<Term>,
    /// Those of a recursive value, once they are needed.
    pub measures: Vec<Term>,
    /// For a content that a write or a merge made, the positions whose items were put there.
    pub written_at: Vec<Term>,
    /// For an item that got its name when it was read, the content.
    pub item_of: Option<UnknownId>,
}

#[derive(Default)]
pub struct Unknowns {
    pub all: IndexVec<UnknownId, Unknown>,
    /// The items that have been read or written, by content and position.
    pub items: FxHashMap<(UnknownId, Term), Val>,
    pub reads: indexmap::IndexSet<crate::graph::Read, rustc_hash::FxBuildHasher>,
}

impl<'a> Flattener<'a> {
    pub(super) fn traits(&self, source: Source) -> Traits {
        Traits {
            birth: self.now,
            source,
            aliased: false,
            described: false,
            is_awaited: false,
            parent: None,
            home: None,
        }
    }

    /// Any value, whose `&mut`s are not followed.
    pub(super) fn arbitrary(&mut self, ty: Ty, source: Source) -> Val {
        self.unknown(ty, Traits { aliased: true, ..self.traits(source) })
    }

    pub(super) fn unknown(&mut self, ty: Ty, traits: Traits) -> Val {
        match self.range_of(ty) {
            Some(range) => Val::Integer(self.terms.variable(range, traits.birth, traits.source)),
            None if ty == Ty::UNIT => Val::unit(),
            None => Val::Unknown(self.name(ty, traits)),
        }
    }

    pub(super) fn name(&mut self, ty: Ty, traits: Traits) -> UnknownId {
        let (unfolded, seen, length, measures, written_at, item_of) = Default::default();
        self.unknowns.all.push(Unknown { ty, traits, unfolded, seen, length, measures, written_at, item_of })
    }

    /// Whether no term speaks of it yet.
    pub(super) fn is_blank(&self, id: UnknownId) -> bool {
        self.unknowns.all[id].unfolded.is_none() && self.unknowns.all[id].measures.is_empty()
    }

    /// The values of an integer type, `bool` or `char`, or the addresses in a raw pointer.
    pub(super) fn range_of(&self, ty: Ty) -> Option<Interval> {
        match self.program.types[ty] {
            TyKind::Char => Some(Interval::new(0, u32::from(char::MAX))),
            TyKind::RawPtr(..) => self.address_range(),
            _ => self.program.integer(ty).map(Interval::of),
        }
    }

    /// The lengths of a sequence of `element`, and the positions in it.
    pub(super) fn length_range(&self, element: Ty) -> Interval {
        let bits = self.program.pointer_bits;
        match (self.program.integer(Ty::USIZE), self.program.min_size(element)) {
            (Some(Integer::Unbounded), _) => Interval::at_least(0),
            (_, 0) => Interval::new(0, power_of_two(bits) - 1),
            (_, size) => Interval::new(0, ((1u128 << (bits - 1)) - 1) / size),
        }
    }

    /// The variants of a type that has several.
    pub(super) fn enum_variants(&self, ty: Ty) -> Option<&'a [VariantLayout]> {
        self.program.variants(ty).filter(|variants| variants.len() > 1 && !self.is_hidden(ty))
    }

    pub(super) fn discriminant(&mut self, variant: &VariantLayout) -> Term {
        self.terms.constant(decode(variant.discriminant, Integer::Unbounded))
    }

    pub(super) fn discriminant_range(variants: &[VariantLayout]) -> Interval {
        let values = variants.iter().map(|variant| Interval::point(decode(variant.discriminant, Integer::Unbounded)));
        values.fold(Interval::EMPTY, |hull, value| hull.join(&value))
    }

    /// Whether each read of a field may give anything.
    pub(super) fn is_cell(&self, ty: Ty) -> bool {
        self.program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Cell) || self.is_hidden(ty)
    }

    fn is_hidden(&self, ty: Ty) -> bool {
        self.prophecies.is_some_and(|it| it.shapes.is_hidden(ty))
    }

    /// The types of the fields of a [`Val::Record`], if values of `ty` are records.
    pub(super) fn record_fields(&self, ty: Ty) -> Option<&'a [Ty]> {
        match &self.program.types[ty] {
            TyKind::Box(inner) | TyKind::Ref(Mutability::Shared, inner) => Some(std::slice::from_ref(inner)),
            _ if self.is_cell(ty) || self.enum_variants(ty).is_some() => None,
            _ => self.program.fields(ty, 0),
        }
    }

    /// The value of a const generic argument as a `ty`, if it is an integer that is the same each time.
    pub(super) fn const_param(&mut self, argument: Ty, ty: Ty) -> Option<Term> {
        let (integer, range) = (self.program.integer(ty)?, self.range_of(ty)?);
        match self.program.types[argument] {
            TyKind::Const(bits) => Some(self.terms.constant(decode(bits, integer))),
            TyKind::Opaque { .. } => {
                let new = || self.terms.variable(range, Moment::default(), Source::Argument);
                Some(*self.const_params.entry(argument).or_insert_with(new))
            }
            _ => None,
        }
    }

    /// One level of an unknown's structure. A value of an opaque type has none, and stays unknown.
    pub(super) fn unfold(&mut self, id: UnknownId) -> Val {
        let Unknown { ty, traits, ref unfolded, .. } = self.unknowns.all[id];
        if let Some(value) = unfolded {
            return value.clone();
        }
        let described = traits.described || self.survey.guarded_struct(ty).is_some();
        let (home, traits) = (traits.home, Traits { described, parent: Some(id), home: None, ..traits });
        let record = |this: &mut Self, fields: &[Ty]| {
            let fields =
                fields.iter().enumerate().map(|(index, &field)| match this.home_of_field(ty, index, field, home) {
                    Some(home) if is_raw(this.program, field) => Val::Shared(home),
                    home => this.unknown(field, Traits { home, ..traits }),
                });
            Val::Record(fields.collect())
        };
        let value = if self.range_of(ty).is_some() {
            self.unknown(ty, traits)
        } else if let Some(home) = home.filter(|_| self.is_cell(ty)) {
            Val::Shared(home)
        } else if let Some(format) = self.float_ty(ty) {
            self.some_float(Floats::all(format), traits.birth)
        } else if let Some(fields) = self.record_fields(ty) {
            let record = record(self, fields);
            if self.program.adt(ty).is_some_and(|adt| adt.std_item() == Some(StdItem::NonNull)) {
                self.exclude_null(&record);
            }
            record
        } else if let Some(variants) = self.enum_variants(ty) {
            let measured = self.unknowns.all[id].measures.first().copied();
            let tags = Self::discriminant_range(variants);
            let tag = measured.unwrap_or_else(|| self.terms.variable(tags, traits.birth, traits.source));
            Val::Enum(tag, variants.iter().map(|variant| record(self, &variant.fields)).collect())
        } else if let Some(element) = self.program.types.element(ty) {
            self.unfold_sequence(id, element, traits).into()
        } else if let Some(pointee) = self.borrowed_ty(ty) {
            let current = self.unknown(pointee, traits);
            // The last value need not keep any invariant: the run may fail first.
            let last = self.prophesy(&current, pointee, Traits { source: Source::Untracked, ..traits });
            Val::Borrow([current, last].into())
        } else if let TyKind::Ref(_, pointee) = self.program.types[ty] {
            self.unfold_pointer(pointee, traits).into()
        } else {
            return Val::Unknown(id);
        };
        self.unknowns.all[id].unfolded = Some(value.clone());
        value
    }

    fn unfold_sequence(&mut self, content: UnknownId, element: Ty, traits: Traits) -> Sequence {
        let declared = match self.program.types[self.unknowns.all[content].ty] {
            TyKind::Array(_, length) => self.const_param(length, Ty::USIZE),
            _ => self.unknowns.all[content].length,
        };
        let lengths = self.length_range(element);
        let len = declared.unwrap_or_else(|| self.terms.variable(lengths, traits.birth, traits.source));
        let (mut bounds, mut tally) = (ColumnBounds::default(), None);
        if traits.described {
            for (bounds, column) in bounds.iter_mut().zip(self.columns(element).iter()) {
                let range = self.column_range(column);
                let [least, greatest] = [range, Bounds::greatest_range(range)]
                    .map(|it| self.terms.variable(it, traits.birth, traits.source));
                *bounds = Some(Bounds { least, greatest });
            }
            tally = self
                .has_tally(element)
                .then(|| Tally { count: self.terms.variable(lengths, traits.birth, traits.source), len });
        }
        let parent =
            self.unknowns.all[content].traits.parent.map(|parent| &self.program.types[self.unknowns.all[parent].ty]);
        let is_in_place = matches!(parent, Some(&TyKind::Ref(Mutability::Shared, it)) if self.is_slice(it) && it == self.unknowns.all[content].ty);
        let address = self.address_range().filter(|_| is_in_place);
        let address = address.map(|range| self.terms.variable(range, traits.birth, Source::Untracked));
        Sequence { element, start: Term::ZERO, len, address, items: Items::Summary(Summary { content, bounds, tally }) }
    }

    fn unfold_pointer(&mut self, pointee: Ty, traits: Traits) -> Pointer {
        let content = self.name(pointee, traits);
        // Whoever lent what a call has returned may look at it again before we return, and rely on its invariant.
        let is_watched = traits.source != Source::Argument && self.holdings(pointee).invariants;
        let root = if traits.aliased || is_watched { Root::Nowhere(pointee) } else { Root::Heap(content) };
        let sequence = self.program.types.element(pointee).map(|_| self.unfold(content));
        Pointer { window: sequence.and_then(|it| Some(Window::whole(it.as_sequence()?.len))), ..root.into() }
    }

    /// Unfolds a value that exists in every run of `state`, and so keeps the invariant of its type.
    pub(super) fn open(&mut self, state: &mut State, value: Val) -> Val {
        let Val::Unknown(id) = value else { return value };
        let Unknown { ty, traits, .. } = self.unknowns.all[id];
        // The invariants were inferred along paths. Under prophecies other values are unknown, and may break them.
        let keeps_invariant = self.prophecies.is_none() || traits.source == Source::Argument;
        let (guarded, is_recursive) =
            (self.survey.guarded_struct(ty).filter(|_| keeps_invariant), self.is_recursive(ty));
        if (guarded.is_some() || is_recursive) && self.is_first_sight(state, id) {
            if is_recursive {
                self.tie_measures(state, id);
            }
            if let Some(adt) = guarded {
                self.rely_on_invariant(state, id, adt);
            }
        }
        self.unfold(id)
    }

    fn is_first_sight(&mut self, state: &mut State, id: UnknownId) -> bool {
        let unknown = &mut self.unknowns.all[id];
        let birth = unknown.traits.birth;
        let flag = || self.terms.variable(Interval::BOOLEAN, birth, Source::Untracked);
        let seen = *unknown.seen.get_or_insert_with(flag);
        let is_first = self.may_be_false(state, seen);
        if is_first {
            self.learn(state, seen);
        }
        is_first
    }

    /// Unfolds a value that need not exist. One that is absent may be any.
    pub(super) fn revealed(&mut self, value: &Val, ty: Ty) -> Val {
        match if value.is_absent() { self.arbitrary(ty, Source::Untracked) } else { value.clone() } {
            Val::Unknown(id) => self.unfold(id),
            value => value,
        }
    }

    /// The term of a value of the integer type `ty`.
    pub(super) fn integer(&mut self, value: &Val, ty: Ty) -> Term {
        if let Val::Shared(home) = *value {
            self.ties.tie(Some(home), None);
        }
        match *value {
            Val::Integer(term) => term,
            Val::Unknown(id) if let Val::Integer(term) = self.unfold(id) => term,
            _ => self.terms.variable(self.range_of(ty).unwrap_or(Interval::ALL), self.now, Source::Untracked),
        }
    }
}
