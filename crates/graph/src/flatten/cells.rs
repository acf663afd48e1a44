//! Shared memory: cells, statics, and what counted pointers lead to.
//!
//! Its content is not followed, but a [`Val::Shared`] says in which [`Home`] it lies. A read there relies on the home's
//! contract, and a write guarantees it.
//!
//! ```text
//! Ring { at: Cell::new(0) }                 a fresh cell; when the ring is handed out, it has moved into `Ring.at`
//! let old = self.at.get();                  rely       Ring.at(old)
//! self.at.set((old + 1) % 8);               guarantee  Ring.at((old + 1) % 8)
//! unseen(&self.at);                         `Ring.at` is spoiled: it promises nothing
//! ```
//!
//! That is right only if a cell is written under the name of its home. So wherever a value is forgotten, each cell in it
//! is *tied* to the home under which it would come back. At the end, a fresh cell belongs to the one home that it is
//! tied to, and a home that is tied to another, or to no home, is spoiled. The order of events plays no part.

use super::memory::Spot;
use super::unknown::Traits;
use super::value::{Root, Val};
use super::{Flattener, State};
use crate::graph::{Contract, Instance, Step};
use crate::homes::{Home, is_counted_pointer, is_shared, shares};
use crate::symbolic::{Source, Term};
use aplomb_analyses::types_inside;
use aplomb_ir::{FunctionId, Origin, StdItem, Ty, TyKind};
use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Ties {
    fresh: u32,
    /// `None` stands for all memory without a home.
    pairs: BTreeSet<[Option<Home>; 2]>,
}

impl Ties {
    pub fn tie(&mut self, a: Option<Home>, b: Option<Home>) {
        if a != b {
            self.pairs.insert([a, b]);
        }
    }

    /// The classes of what is tied together.
    fn classes(&self) -> Vec<Vec<Option<Home>>> {
        let members = IndexSet::<Option<Home>>::from_iter(self.pairs.iter().flatten().copied());
        let mut sets = UnionFind::new(members.len());
        for pair in &self.pairs {
            let [a, b] = pair.map(|it| members.get_index_of(&it).expect("it is a member"));
            sets.union(a, b);
        }
        let mut classes = vec![Vec::new(); members.len()];
        members.iter().enumerate().for_each(|(index, &member)| classes[sets.find(index)].push(member));
        classes
    }
}

impl Flattener<'_> {
    /// A new cell. One in a function that names no home cannot get into one.
    pub(super) fn new_cell(&mut self, state: &mut State, content: &Val, ty: Ty) -> Option<Val> {
        let home = (!self.survey.effects[self.unit].homes.is_empty()).then_some(Home::Fresh(self.ties.fresh));
        self.ties.fresh += 1;
        self.write_shared(state, content, ty, home);
        home.map(Val::Shared)
    }

    /// The memory that a cell, or a raw pointer, leads to.
    pub(super) fn shared_root(&mut self, state: &mut State, name: Val, content: Ty) -> Root {
        match self.open(state, name) {
            Val::Shared(home) => Root::Shared(home, content),
            _ => Root::Nowhere(content),
        }
    }

    /// Any value that a cell of `home` may hold.
    pub(super) fn read_shared(&mut self, state: &mut State, ty: Ty, home: Home) -> Val {
        let value = self.unknown(ty, self.content_traits(ty, Some(home)));
        self.rely_on_home(state, &value, ty, home);
        value
    }

    /// A `pointer` to a copy of the content of `cell`. A guard that is leaked would not put its copy back, so if that
    /// can happen it leads to the content itself.
    pub(super) fn observe(&mut self, state: &mut State, cell: Val, pointer: Ty) -> Val {
        let ty = self.program.types.pointee(pointer).expect("it is a reference");
        if self.survey.may_be_leaked(pointer) {
            let content = self.shared_root(state, cell, ty);
            return self.lend(state, Spot::At(content.into()), ty).into();
        }
        let home = if let Val::Shared(home) = self.open(state, cell) { Some(home) } else { None };
        let copy = Root::Heap(self.name(ty, self.content_traits(ty, home)));
        if let Some(home) = home {
            let value = self.root_value(state, copy);
            self.rely_on_home(state, &value, ty, home);
        }
        self.lend(state, Spot::At(copy.into()), ty).into()
    }

    fn content_traits(&self, ty: Ty, home: Option<Home>) -> Traits {
        let (described, home) = (home.is_some(), home.filter(|_| self.shares(ty)));
        Traits { aliased: true, described, home, ..self.traits(Source::SharedMemory) }
    }

    pub(super) fn shares(&self, ty: Ty) -> bool {
        shares(self.program, &self.survey.guarded, ty)
    }

    fn rely_on_home(&mut self, state: &mut State, value: &Val, ty: Ty, home: Home) {
        if !matches!(home, Home::Fresh(_))
            && let Some(instance) = self.content_instance(state, value, ty, home)
        {
            self.emit(state, Step::Rely(instance));
        }
    }

    pub(super) fn write_shared(&mut self, state: &mut State, value: &Val, ty: Ty, home: Option<Home>) {
        if let Some(instance) = home.and_then(|home| self.content_instance(state, value, ty, home)) {
            self.emit(state, Step::Guarantee(instance));
        }
        self.forget_into(state, value, ty, home);
    }

    /// `None` for a guarded struct, which has an invariant of its own, and for the counts of a counted pointer.
    fn content_instance(&mut self, state: &mut State, value: &Val, ty: Ty, home: Home) -> Option<Instance> {
        let is_counts = self.program.adt(ty).is_some_and(|adt| adt.std_item() == Some(StdItem::Counts));
        if is_counts || self.survey.guarded_struct(ty).is_some() {
            return None;
        }
        let leaves = self.content_leaves(state, value, ty);
        Some(Instance { contract: Contract::Content(home, ty), guard: Term::ONE, leaves })
    }

    /// The home of a field of a `parent` that is in `home`.
    pub(super) fn home_of_field(&self, parent: Ty, index: usize, field: Ty, home: Option<Home>) -> Option<Home> {
        if let Some(adt) = self.survey.guarded_struct(parent) {
            return self.survey.homes.of_field(adt, index as u32);
        }
        home.filter(|_| is_counted_pointer(self.program, parent) || (self.shares(parent) && self.shares(field)))
    }

    /// Notes that the shared memory in `value` will from now on be taken to lie in `home`.
    pub(super) fn move_into(&mut self, value: &Val, ty: Ty, home: Option<Home>) {
        if self.survey.homes.is_empty() || !self.holdings(ty).cells {
            return;
        }
        self.budget.spend(1);
        match value {
            Val::Shared(own) => self.ties.tie(Some(*own), home),
            Val::Unknown(id) if self.shares(ty) => self.ties.tie(self.unknowns.all[*id].traits.home, home),
            Val::Absent | Val::Integer(_) => self.ties.tie(None, home),
            Val::Record(_) => self.move_fields(value, ty, self.record_fields(ty).unwrap_or_default(), home),
            Val::Enum(_, records) => {
                for (record, variant) in records.iter().zip(self.enum_variants(ty).unwrap_or_default()) {
                    self.move_fields(record, ty, &variant.fields, home);
                }
            }
            Val::Sequence(sequence) => value.parts().iter().for_each(|it| self.move_into(it, sequence.element, None)),
            Val::Erased(concrete, inner) if !self.is_only_printed(*concrete, ty) => {
                self.move_into(inner, *concrete, None)
            }
            _ => {}
        }
    }

    fn move_fields(&mut self, record: &Val, ty: Ty, fields: &[Ty], home: Option<Home>) {
        for (index, (value, &field)) in record.parts().iter().zip(fields).enumerate() {
            self.move_into(value, field, self.home_of_field(ty, index, field, home));
        }
    }

    /// For a value that becomes a trait object, which a model may drop and stand in any object for.
    pub(super) fn erase_cells(&mut self, value: &Val, concrete: Ty, object: Ty) {
        if !self.survey.homes.is_empty() && self.holdings(concrete).cells && !self.is_only_printed(concrete, object) {
            self.move_into(value, concrete, None);
        }
    }

    /// Whether only std's `Debug` can get at its cells. That changes none, and `derive(Debug)` hands out every field.
    fn is_only_printed(&self, concrete: Ty, object: Ty) -> bool {
        let program = self.program;
        let TyKind::Dyn(object) = &program.types[object] else { return false };
        let is_debug = object.principal.is_some_and(|it| program.trait_names[it].std_item() == Some(StdItem::Debug));
        is_debug && self.is_printing() && self.has_only_std_cells(concrete)
    }

    /// Whether it is std's own `fmt` for a value of type `ty`, which changes no cell and keeps none.
    pub(super) fn only_prints(&self, function: FunctionId, ty: Ty) -> bool {
        !self.survey.homes.is_empty()
            && self.program.functions[function].origin == Origin::Std
            && self.survey.is_formatting(function)
            && self.is_printing()
            && self.has_only_std_cells(ty)
    }

    /// Whether every value here is a part of the unit's argument, and goes to the formatter alone.
    fn is_printing(&self) -> bool {
        let is_harmless =
            |&it: &FunctionId| self.program.functions[it].origin == Origin::Std || self.survey.only_prints(it);
        self.survey.only_prints(self.unit) && self.stack.iter().all(is_harmless)
    }

    /// Those in a guarded struct do not count, since they have homes of their own.
    fn has_only_std_cells(&self, ty: Ty) -> bool {
        let program = self.program;
        let is_harmless = |&part: &Ty| {
            program.adt(part).is_none_or(|adt| adt.origin == Origin::Std)
                || self.survey.guarded_struct(part).is_some()
                || !types_inside(program, part).iter().any(|&it| is_shared(program, it))
        };
        types_inside(program, ty).iter().all(is_harmless)
    }

    /// Gives the steps about fresh cells to their homes. The result is the homes that are spoiled.
    pub(super) fn settle_homes(&mut self) -> BTreeSet<Home> {
        let (mut spoiled, mut adopted) = (BTreeSet::new(), BTreeMap::new());
        for class in self.ties.classes() {
            let (fresh, others): (Vec<_>, Vec<_>) =
                class.into_iter().partition(|it| matches!(it, Some(Home::Fresh(_))));
            match others[..] {
                [Some(home)] => adopted.extend(fresh.into_iter().flatten().map(|cell| (cell, home))),
                _ => spoiled.extend(others.into_iter().flatten()),
            }
        }
        for step in self.nodes.iter_mut().flat_map(|node| &mut node.steps) {
            if let Step::Guarantee(Instance { contract: Contract::Content(cell @ Home::Fresh(_), _), .. }) = step {
                match adopted.get(cell) {
                    Some(&home) => *cell = home,
                    None => *step = Step::Assume(Term::ONE),
                }
            }
        }
        spoiled
    }
}
