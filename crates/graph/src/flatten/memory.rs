//! Places, and reading and writing them.

use super::calls::Typed;
use super::forget::Fate;
use super::value::{Hop, Path, Pointer, Root, Sequence, Val, Window};
use super::{Flattener, Frame, State};
use crate::symbolic::{Source, Term};
use aplomb_ir::{Local, Mutability, Place, Projection, Ty, TyKind};
use std::rc::Rc;

/// Where a place is.
#[derive(Clone)]
pub enum Spot {
    /// Behind a shared reference, where all that matters is the value.
    Frozen(Val),
    At(Pointer),
}

impl Spot {
    pub fn nowhere(ty: Ty) -> Spot {
        Spot::At(Root::Nowhere(ty).into())
    }
}

impl Frame<'_> {
    pub fn root(&self, local: Local) -> Root {
        Root::Local { frame: self.id, local, ty: self.body.locals[local].ty }
    }
}

impl Flattener<'_> {
    /// The spot and type of a place. One that we `may_write` through a raw pointer might be in any box.
    pub(super) fn locate(&mut self, frame: &Frame, state: &mut State, place: &Place, may_write: bool) -> (Spot, Ty) {
        let mut spot = Spot::At(frame.root(place.local).into());
        let (mut ty, mut is_raw) = (frame.body.locals[place.local].ty, false);
        for &projection in &place.projections {
            let inner = self.program.project(ty, projection).expect("places are validated");
            spot = match (projection, &self.program.types[ty]) {
                (Projection::Field { .. }, _) if self.is_cell(ty) => {
                    is_raw = false;
                    self.shared_spot(state, spot, ty, inner)
                }
                (Projection::Field { variant, index }, _) => {
                    self.hop(state, spot, Hop::Field { of: ty, variant, index })
                }
                (Projection::Index(index), _) => {
                    let index = self.read(state, &frame.root(index).into(), Ty::USIZE);
                    let index = self.integer(&index, Ty::USIZE);
                    if self.watched.is_some() && !may_write && self.range_of(inner).is_some() {
                        state.last_index = Some(index);
                    }
                    self.hop(state, spot, Hop::Element(inner, index))
                }
                (Projection::Deref, TyKind::Box(_)) => self.hop(state, spot, Hop::Content(inner)),
                (Projection::Deref, _) if self.borrowed_ty(ty).is_some() => self.hop(state, spot, Hop::Current(inner)),
                // A rewrite of cells may write to the copy that a shared reference is.
                (Projection::Deref, TyKind::Ref(..)) if may_write && self.prophecies.is_some() => {
                    self.hop(state, spot, Hop::Content(inner))
                }
                (Projection::Deref, TyKind::Ref(..)) => {
                    let reference = self.load(state, spot, ty);
                    self.dereference(state, reference, inner)
                }
                (Projection::Deref, _) => {
                    let spot = self.shared_spot(state, spot, ty, inner);
                    is_raw = !matches!(&spot, Spot::At(pointer) if matches!(pointer.path.root, Root::Shared(..)));
                    spot
                }
            };
            ty = inner;
        }
        state.boxes_exposed |= is_raw && may_write;
        (spot, ty)
    }

    /// Where the cell or the raw pointer at `spot` leads.
    fn shared_spot(&mut self, state: &mut State, spot: Spot, ty: Ty, content: Ty) -> Spot {
        if self.survey.homes.is_empty() {
            return Spot::nowhere(content);
        }
        let name = self.load(state, spot, ty);
        Spot::At(self.shared_root(state, name, content).into())
    }

    /// What a reference points to.
    pub(super) fn dereference(&mut self, state: &mut State, reference: Val, pointee: Ty) -> Spot {
        match self.open(state, reference) {
            Val::Record(content) => Spot::Frozen(content[0].clone()),
            Val::Borrow(pair) => Spot::Frozen(pair[0].clone()),
            Val::Pointer(pointer) => Spot::At(Rc::unwrap_or_clone(pointer)),
            _ => Spot::nowhere(pointee),
        }
    }

    pub(super) fn hop(&mut self, state: &mut State, spot: Spot, mut hop: Hop) -> Spot {
        match spot {
            Spot::Frozen(value) => Spot::Frozen(self.part(state, value, hop)),
            Spot::At(Pointer { mut path, window, .. }) => {
                if let (Hop::Element(_, index), Some(window)) = (&mut hop, window) {
                    *index = self.terms.add(window.start, *index);
                }
                path.hops.push(hop);
                Spot::At(Pointer { path, window: None, erased: None })
            }
        }
    }

    /// A reference to one value as one of type `output`, to a slice.
    pub(super) fn slice_of_one(&mut self, state: &mut State, (reference, ty): &Typed, output: Ty) -> Val {
        let [item, slice] = [*ty, output].map(|it| self.program.types.pointee(it).expect("both are references"));
        let spot = self.dereference(state, reference.clone(), item);
        match self.hop(state, spot, Hop::Alone(slice)) {
            Spot::Frozen(items) => items.boxed(),
            Spot::At(pointer) if matches!(self.program.types[output], TyKind::Ref(Mutability::Mutable, _)) => {
                Pointer { window: Some(Window::whole(Term::ONE)), ..pointer }.into()
            }
            spot => self.load(state, spot, slice).boxed(),
        }
    }

    pub(super) fn load(&mut self, state: &mut State, spot: Spot, ty: Ty) -> Val {
        match spot {
            Spot::Frozen(Val::Absent) => self.arbitrary(ty, Source::Untracked),
            Spot::Frozen(value) => value,
            Spot::At(pointer) => self.read(state, &pointer, ty),
        }
    }

    pub(super) fn store(&mut self, state: &mut State, spot: Spot, value: Val, ty: Ty) {
        match spot {
            Spot::At(pointer) => self.write(state, &pointer, value),
            Spot::Frozen(_) => self.forget(state, &value, ty, Fate::Exposed),
        }
    }

    /// A `&mut` to a spot that holds a `ty`.
    pub(super) fn lend(&mut self, state: &mut State, spot: Spot, ty: Ty) -> Pointer {
        let mut pointer = if let Spot::At(pointer) = spot { pointer } else { Root::Nowhere(ty).into() };
        if pointer.window.is_none() && self.program.types.element(ty).is_some() {
            let whole = self.read(state, &pointer, ty);
            pointer.window = Some(Window::whole(self.sequence(state, whole, ty).len));
        }
        pointer
    }

    pub(super) fn root_ty(&self, root: Root) -> Ty {
        match root {
            Root::Local { ty, .. } | Root::Nowhere(ty) | Root::Shared(_, ty) => ty,
            Root::Heap(content) => self.unknowns.all[content].ty,
        }
    }

    fn hop_ty(&self, hop: Hop) -> Ty {
        match hop {
            Hop::Field { of, variant, index } => {
                self.program.project(of, Projection::Field { variant, index }).expect("places are validated")
            }
            Hop::Content(ty) | Hop::Current(ty) | Hop::Element(ty, _) | Hop::Alone(ty) | Hop::Concrete(ty) => ty,
        }
    }

    pub(super) fn path_ty(&self, path: &Path) -> Ty {
        path.hops.last().map_or_else(|| self.root_ty(path.root), |&hop| self.hop_ty(hop))
    }

    pub(super) fn root_value(&mut self, state: &mut State, root: Root) -> Val {
        match (state.memory.get(&root), root) {
            (Some(value), _) => value.clone(),
            (None, Root::Shared(home, ty)) => self.read_shared(state, ty, home),
            (None, _) => self.first_value(root),
        }
    }

    /// What a root holds before it is written.
    pub(super) fn first_value(&mut self, root: Root) -> Val {
        match root {
            Root::Local { .. } => Val::Absent,
            Root::Nowhere(ty) | Root::Shared(_, ty) => self.arbitrary(ty, Source::SharedMemory),
            Root::Heap(content) if self.range_of(self.root_ty(root)).is_some() => self.unfold(content),
            Root::Heap(content) => Val::Unknown(content),
        }
    }

    /// The value at a path, whether or not it is exposed.
    pub(super) fn peek(&mut self, state: &mut State, path: &Path) -> Val {
        let root = self.root_value(state, path.root);
        path.hops.iter().fold(root, |value, &hop| self.part(state, value, hop))
    }

    /// What `pointer` points to, which is a `ty`.
    pub(super) fn read(&mut self, state: &mut State, pointer: &Pointer, ty: Ty) -> Val {
        self.refresh_exposed(state, &pointer.path);
        let mut value = self.peek(state, &pointer.path);
        if let Some(Window { start, len }) = pointer.window {
            let whole = self.sequence(state, value, self.path_ty(&pointer.path));
            value = Sequence { start: self.terms.add(whole.start, start), len, ..whole }.into();
        } else if value.is_absent() {
            value = self.arbitrary(pointer.erased.unwrap_or(ty), Source::Untracked);
        }
        match pointer.erased {
            Some(concrete) => Val::Erased(concrete, Rc::new(value)),
            None => value,
        }
    }

    pub(super) fn part(&mut self, state: &mut State, value: Val, hop: Hop) -> Val {
        if let Hop::Alone(slice) = hop {
            return self.listed(self.program.types.element(slice).expect("it is a slice"), Rc::new([value])).into();
        }
        match (hop, self.open(state, value)) {
            (_, Val::Absent) => Val::Absent,
            (Hop::Field { index, .. }, Val::Record(fields)) => fields[index as usize].clone(),
            (Hop::Field { variant, index, .. }, Val::Enum(_, records)) => {
                records[variant as usize].part(index as usize)
            }
            // Prophecies apply only where no raw pointer leads into a box.
            (Hop::Content(ty), Val::Record(content)) if state.boxes_exposed && self.prophecies.is_none() => {
                self.forget(state, &content[0], ty, Fate::Exposed);
                self.scrambled(state, content[0].clone(), ty, Source::SharedMemory)
            }
            (Hop::Content(_), Val::Record(content)) => content[0].clone(),
            (Hop::Current(_), Val::Borrow(pair)) => pair[0].clone(),
            (Hop::Element(_, index), Val::Sequence(sequence)) => self.item(state, &sequence, index),
            (Hop::Concrete(ty), Val::Erased(concrete, inner)) if ty == concrete => Rc::unwrap_or_clone(inner),
            _ => self.arbitrary(self.hop_ty(hop), Source::Untracked),
        }
    }

    pub(super) fn write(&mut self, state: &mut State, pointer: &Pointer, mut value: Val) {
        let path = &pointer.path;
        if let Some(window) = pointer.window {
            let (old, ty) = (self.peek(state, path), self.path_ty(path));
            let (whole, part) = (self.sequence(state, old, ty), self.sequence(state, value, ty));
            value = self.overwrite(state, &whole, window, &part).into();
        }
        self.poke(state, path, value);
        self.refresh_exposed(state, path);
    }

    /// Puts a value at a path, whether or not it is exposed.
    pub(super) fn poke(&mut self, state: &mut State, path: &Path, mut value: Val) {
        if !path.hops.is_empty() {
            let old = self.root_value(state, path.root);
            value = self.updated(state, old, self.root_ty(path.root), &path.hops, value);
        }
        match path.root {
            Root::Nowhere(ty) => self.forget(state, &value, ty, Fate::Exposed),
            Root::Shared(home, ty) => self.write_shared(state, &value, ty, Some(home)),
            root => _ = state.memory.insert(root, value),
        }
    }

    /// `old`, which is a `ty`, with `new` at the end of `hops`.
    fn updated(&mut self, state: &mut State, old: Val, ty: Ty, hops: &[Hop], new: Val) -> Val {
        let Some((&hop, rest)) = hops.split_first() else { return new };
        let old = self.open(state, old);
        let inner = if rest.is_empty() { Val::Absent } else { self.part(state, old.clone(), hop) };
        let inner = self.updated(state, inner, self.hop_ty(hop), rest, new);
        match hop {
            Hop::Content(_) => inner.boxed(),
            Hop::Current(_) => Val::Borrow(Rc::new([inner, old.part(1)])),
            Hop::Alone(slice) => {
                let sequence = self.sequence(state, inner, slice);
                self.item(state, &sequence, Term::ZERO)
            }
            Hop::Concrete(concrete) => Val::Erased(concrete, Rc::new(inner)),
            Hop::Element(_, index) => {
                let sequence = self.sequence(state, old, ty);
                self.with_item(state, &sequence, index, inner).into()
            }
            Hop::Field { of, variant, index } => {
                let count = self.program.fields(of, variant).map_or(0, <[Ty]>::len);
                let (variant, index) = (variant as usize, index as usize);
                let Some(variants) = self.enum_variants(of) else {
                    return Val::Record(old.parts_with(count, index, inner));
                };
                let tag = old.term().unwrap_or_else(|| self.discriminant(&variants[variant]));
                let record = Val::Record(old.part(variant).parts_with(count, index, inner));
                Val::Enum(tag, old.parts_with(variants.len(), variant, record))
            }
        }
    }
}
