//! Losing track of a value, soundly. Three things in it must not be lost in silence.
//!
//! - A **struct with an invariant** may come back as an unknown, which is taken to keep the invariant. So it must
//!   keep it now.
//! - A **cell** may come back under the name of another home, or of none (see [`cells`](super::cells)).
//! - A **`&mut`** may be written through. If unseen code has it, its target becomes unknown at once: the lender cannot
//!   look until the borrow ends. If our own code may still use it, or a reborrow of it, the target is *exposed*:
//!   it becomes unknown again at every access.

use super::unknown::{Traits, UnknownId};
use super::value::{Hop, Path, Root, Sequence, Val};
use super::{Flattener, State};
use crate::homes::{Home, is_shared};
use crate::symbolic::{Source, Term};
use aplomb_analyses::{is_raw, types_inside};
use aplomb_ir::{AdtId, FunctionId, Mutability, Ty, TyKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// Other code may read it, and change nothing.
    Shown,
    /// Other code takes it over.
    Released(Source),
    /// A function that keeps some raw pointers takes it over. It is exposed where those may lead.
    Lent(FunctionId),
    Exposed,
}

/// What values of a type may hold.
#[derive(Clone, Copy)]
pub struct Holdings {
    pub pointers: bool,
    /// Structs with invariants, of the kinds that this graph makes or changes.
    pub invariants: bool,
    pub addresses: bool,
    /// Shared memory that may have a home.
    pub cells: bool,
}

impl Holdings {
    /// Whether two uses of one constant may give different values.
    pub fn may_differ(self) -> bool {
        self.addresses || self.cells
    }
}

impl Flattener<'_> {
    pub(super) fn holdings(&mut self, ty: Ty) -> Holdings {
        if self.prophecies.is_some() {
            // A prophecy that is lost is never resolved, and no invariant is inferred.
            return Holdings { pointers: false, invariants: false, addresses: false, cells: false };
        } else if let Some(&known) = self.holdings.get(&ty) {
            return known;
        }
        let is_pointer =
            |&ty: &Ty| matches!(self.program.types[ty], TyKind::Ref(Mutability::Mutable, _) | TyKind::Dyn(_));
        let may_be_shared = |&ty: &Ty| {
            is_shared(self.program, ty) || matches!(self.program.types[ty], TyKind::RawPtr(..) | TyKind::Dyn(_))
        };
        let shapes = &self.survey.effects[self.unit].shapes;
        let inside = types_inside(self.program, ty);
        let holdings = Holdings {
            pointers: inside.iter().any(is_pointer),
            addresses: inside.iter().any(|&ty| is_raw(self.program, ty)),
            cells: !self.survey.homes.is_empty() && inside.iter().any(may_be_shared),
            invariants: self.survey.guarded_inside(ty).iter().any(|adt| shapes.contains(adt)),
        };
        self.holdings.insert(ty, holdings);
        holdings
    }

    /// Whether a struct's invariant may be broken here, by the code of some function that has not yet returned.
    pub(super) fn is_at_stake(&self, adt: AdtId) -> bool {
        let may_break = |&function: &FunctionId| self.survey.effects[function].own_shapes.contains(&adt);
        // The callers of a relation promise nothing.
        (self.prophecies.is_some() && self.is_summarised) || self.stack.iter().chain([&self.unit]).any(may_break)
    }

    pub(super) fn forget(&mut self, state: &mut State, value: &Val, ty: Ty, fate: Fate) {
        self.forget_if(state, value, ty, fate, Term::ONE);
    }

    /// Forgets a value that exists only if `guard` is true.
    pub(super) fn forget_if(&mut self, state: &mut State, value: &Val, ty: Ty, fate: Fate, guard: Term) {
        self.move_into(value, ty, None);
        self.forget_parts(state, value, ty, fate, guard);
    }

    /// Forgets a value that goes into shared memory.
    pub(super) fn forget_into(&mut self, state: &mut State, value: &Val, ty: Ty, home: Option<Home>) {
        self.move_into(value, ty, home.filter(|_| self.shares(ty)));
        self.forget_parts(state, value, ty, Fate::Exposed, Term::ONE);
    }

    /// All but its cells.
    pub(super) fn forget_parts(&mut self, state: &mut State, value: &Val, ty: Ty, fate: Fate, guard: Term) {
        let Holdings { pointers, invariants, .. } = self.holdings(ty);
        if !(pointers || invariants) || state.is_dead() || guard == Term::ZERO {
            return;
        }
        self.budget.spend(1);
        match value {
            Val::Absent | Val::Integer(_) | Val::Float(_) | Val::Borrow(_) | Val::Shared(_) => {}
            Val::Unknown(id) => self.forget_targets(state, *id, fate, guard),
            Val::Record(fields) => {
                let is_shared = matches!(self.program.types[ty], TyKind::Ref(..));
                let fate = match fate {
                    Fate::Lent(_) if is_shared => Fate::Exposed,
                    Fate::Released(_) if is_shared => Fate::Shown,
                    _ => fate,
                };
                self.guarantee_invariant(state, value, ty, guard);
                for (field, &ty) in fields.iter().zip(self.record_fields(ty).unwrap_or_default()) {
                    self.forget_parts(state, field, ty, fate, guard);
                }
            }
            Val::Enum(tag, records) => {
                for (record, variant) in records.iter().zip(self.enum_variants(ty).unwrap_or_default()) {
                    for (field, &ty) in record.parts().iter().zip(&variant.fields) {
                        let guard = self.variant_guard(guard, *tag, variant);
                        self.forget_parts(state, field, ty, fate, guard);
                    }
                }
            }
            Val::Sequence(sequence) => {
                value.parts().iter().for_each(|item| self.forget_parts(state, item, sequence.element, fate, guard));
            }
            Val::Erased(concrete, inner) => self.forget_parts(state, inner, *concrete, fate, guard),
            Val::Pointer(pointer) => self.forget_pointer(state, &pointer.path, fate, guard),
        }
    }

    /// The `&mut`s in an unknown may have been followed, and their targets changed.
    fn forget_targets(&mut self, state: &mut State, id: UnknownId, fate: Fate, guard: Term) {
        let descends = |content| {
            let parent = |&child: &UnknownId| self.unknowns.all[child].traits.parent;
            std::iter::successors(Some(content), parent).skip(1).any(|ancestor| ancestor == id)
        };
        let heap = state.memory.keys().map_while(|&root| if let Root::Heap(it) = root { Some(it) } else { None });
        for content in heap.filter(|&content| descends(content)).collect::<Vec<_>>() {
            self.forget_pointer(state, &Path { root: Root::Heap(content), hops: Vec::new() }, fate, guard);
        }
    }

    fn forget_pointer(&mut self, state: &mut State, path: &Path, fate: Fate, guard: Term) {
        let is_kept =
            |function: FunctionId| self.survey.effects[function].raw.may_point_into(self.program, self.path_ty(path));
        // To look at an item is to assume that it exists.
        let may_lack_item = guard != Term::ONE && path.hops.iter().any(|hop| matches!(hop, Hop::Element(..)));
        if fate == Fate::Exposed
            || may_lack_item
            || matches!(fate, Fate::Lent(function) if is_kept(function))
            || (fate != Fate::Shown && !path.is_followed())
        {
            return self.expose(state, path);
        }
        self.refresh_exposed(state, path);
        let (old, ty) = (self.peek(state, path), self.path_ty(path));
        self.forget_if(state, &old, ty, fate, guard);
        let source = match fate {
            Fate::Released(source) => source,
            // The borrows in it may now have second names.
            Fate::Lent(_) if self.holdings(ty).pointers => Source::SharedMemory,
            Fate::Lent(function) => Source::Summary(function),
            Fate::Shown | Fate::Exposed => return,
        };
        let new = self.scrambled(state, old, ty, source);
        self.poke(state, path, new);
    }

    /// Any value that can replace `old` in place: a slice keeps its length.
    pub(super) fn scrambled(&mut self, state: &mut State, old: Val, ty: Ty, source: Source) -> Val {
        let new = self.unknown(ty, Traits { aliased: source == Source::SharedMemory, ..self.traits(source) });
        if !self.is_slice(ty) {
            return new;
        }
        Sequence { len: self.sequence(state, old, ty).len, ..self.sequence(state, new, ty) }.into()
    }

    pub(super) fn expose(&mut self, state: &mut State, path: &Path) {
        if let Root::Shared(home, _) = path.root {
            self.ties.tie(Some(home), None);
        }
        if let Root::Nowhere(ty) | Root::Shared(_, ty) = path.root {
            // Nothing is known there anyway, but the structs around the path must allow any value in it.
            if !path.hops.is_empty() && self.holdings(ty).invariants {
                let new = self.arbitrary(self.path_ty(path), Source::SharedMemory);
                self.poke(state, path, new);
            }
            return;
        }
        let is_stable = |hop: &&Hop| match **hop {
            Hop::Field { of, .. } => self.enum_variants(of).is_none(),
            Hop::Content(_) => true,
            Hop::Element(..) | Hop::Alone(_) | Hop::Concrete(_) | Hop::Current(_) => false,
        };
        let stable = Path { root: path.root, hops: path.hops.iter().take_while(is_stable).copied().collect() };
        let rest = Path { root: Root::Nowhere(self.path_ty(&stable)), hops: path.hops[stable.hops.len()..].to_vec() };
        self.expose(state, &rest);
        if !state.exposed.contains(&stable) {
            state.exposed.push(stable.clone());
            self.refresh(state, &stable);
        }
    }

    /// Makes unknown whatever is exposed at, around or inside `path`.
    pub(super) fn refresh_exposed(&mut self, state: &mut State, path: &Path) {
        let overlapping: Vec<Path> = state.exposed.iter().filter(|exposed| exposed.overlaps(path)).cloned().collect();
        overlapping.iter().for_each(|exposed| self.refresh(state, exposed));
    }

    fn refresh(&mut self, state: &mut State, path: &Path) {
        let (old, ty) = (self.peek(state, path), self.path_ty(path));
        let new = self.scrambled(state, old.clone(), ty, Source::SharedMemory);
        self.poke(state, path, new);
        self.forget(state, &old, ty, Fate::Exposed);
    }
}
