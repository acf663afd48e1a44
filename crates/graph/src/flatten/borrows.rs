//! Borrows as prophecies, as in RustHorn (Matsushita, Tsukada and Kobayashi, ESOP 2020).
//!
//! A `&mut` is a pair: what it points to now, and what it will point to when the borrow ends. The lender takes that
//! prophecy at once, and the two meet where the borrow ends. So no `&mut` names a place, and it can cross a join, a loop
//! or a summarised call like any other value.
//!
//! ```text
//! let r = if c { &mut a } else { &mut b };    n1(a1, b1, now, last):  with p, b0, a0, p  or  a0, q, b0, q
//! *r += 1;                                    r dies:  assume last = now + 1
//! assert!(a + b == a0 + b0 + 1);              follows
//! ```
//!
//! A prophecy starts as a mere name. Most borrows end before anything has looked into it, and then the last value
//! simply takes its place: the graph never hears of it.

use super::calls::Typed;
use super::memory::Spot;
use super::unknown::{Traits, UnknownId};
use super::value::{Items, Sequence, Val, Window};
use super::{Flattener, Frame, State};
use crate::prophecies::BorrowEnds;
use crate::symbolic::{Source, Term};
use aplomb_ir::{Local, Mutability, Ty, TyKind};
use std::rc::Rc;

impl<'a> Flattener<'a> {
    /// Whether a value of the type owns a prophecy, and so may end a borrow when it dies.
    pub(super) fn holds_borrow(&self, ty: Ty) -> bool {
        self.prophecies.is_some_and(|it| it.shapes.holds_borrow(ty))
    }

    /// What `ty` points to, if it is a `&mut` that is read as a prophecy.
    pub(super) fn borrowed_ty(&self, ty: Ty) -> Option<Ty> {
        match self.program.types[ty] {
            TyKind::Ref(Mutability::Mutable, pointee) if self.prophecies.is_some() => Some(pointee),
            _ => None,
        }
    }

    pub(super) fn is_slice(&self, ty: Ty) -> bool {
        matches!(self.program.types[ty], TyKind::Slice(_) | TyKind::Str)
    }

    pub(super) fn borrow_ends(&self, frame: &Frame) -> Option<&'a BorrowEnds> {
        Some(self.prophecies?.ends(frame.function, &frame.outline.liveness))
    }

    /// A name for what `current` will have become. It keeps its length if it is a slice, and its concrete type.
    pub(super) fn prophesy(&mut self, current: &Val, ty: Ty, traits: Traits) -> Val {
        if let Val::Erased(concrete, inner) = current
            && matches!(self.program.types[ty], TyKind::Dyn(_))
        {
            return Val::Erased(*concrete, Rc::new(self.prophesy(inner, *concrete, traits)));
        }
        let id = self.name(ty, traits);
        if self.is_slice(ty) {
            self.unknowns.all[id].length = self.revealed(current, ty).as_sequence().map(|it| it.len);
        }
        Val::Unknown(id)
    }

    /// A `&mut` to `current`, and what its lender holds from now on.
    fn lend_value(&mut self, current: Val, ty: Ty) -> (Val, Val) {
        let last = self.prophesy(&current, ty, Traits { is_awaited: true, ..self.traits(Source::Untracked) });
        (Val::Borrow(Rc::new([current, last.clone()])), last)
    }

    /// A `&mut` to a spot that holds a `ty`.
    pub(super) fn borrow(&mut self, state: &mut State, spot: Spot, ty: Ty) -> Val {
        let current = self.load(state, spot.clone(), ty);
        let (borrow, last) = self.lend_value(current, ty);
        self.store(state, spot, last, ty);
        borrow
    }

    /// Uses up a `&mut` to a slice, for one to each of the windows.
    pub(super) fn borrow_windows(&mut self, state: &mut State, whole: &Typed, windows: &[Window]) -> Vec<Val> {
        let ty = self.program.types.pointee(whole.1).expect("the argument is a reference");
        let current = self.pointed(state, whole);
        let (mut last, mut borrows) = (current.clone(), Vec::new());
        for &window in windows {
            let part = self.window(&current, window);
            let (borrow, lent) = self.lend_value(part.into(), ty);
            last = self.patched(&last, window, lent);
            borrows.push(borrow);
        }
        self.end_with(state, whole, last.into());
        borrows
    }

    /// Uses up a `&mut` to a trait object, for one to the concrete value in it.
    pub(super) fn borrow_concrete(&mut self, state: &mut State, object: &Typed) -> Option<(Ty, Val)> {
        let Val::Erased(concrete, current) = object.0.part(0) else { return None };
        let (borrow, last) = self.lend_value(Val::clone(&current), concrete);
        self.end_with(state, object, Val::Erased(concrete, Rc::new(last)));
        Some((concrete, borrow))
    }

    /// Ends a borrow, after writing `value` through it.
    pub(super) fn end_with(&mut self, state: &mut State, (borrow, ty): &Typed, value: Val) {
        let last = self.revealed(borrow, *ty).part(1);
        self.end_borrows(state, &Val::Borrow(Rc::new([value, last])), *ty, Term::ONE);
    }

    pub(super) fn end_local(&mut self, frame: &Frame, state: &mut State, local: Local) {
        if let Some(value) = state.memory.remove(&frame.root(local)) {
            self.end_borrows(state, &value, frame.body.locals[local].ty, Term::ONE);
        }
    }

    /// Ends the borrows that a value owns, in the runs where `guard` holds.
    pub(super) fn end_borrows(&mut self, state: &mut State, value: &Val, ty: Ty, guard: Term) {
        let is_void = match *value {
            Val::Unknown(id) => self.is_blank(id) && !self.unknowns.all[id].traits.is_awaited,
            _ => value.is_absent(),
        };
        if is_void || guard == Term::ZERO || !self.holds_borrow(ty) {
            return;
        }
        let value = self.revealed(value, ty);
        if let Some(pointee) = self.borrowed_ty(ty) {
            self.resolve(state, &value.part(1), &value.part(0), pointee, guard);
        } else {
            for (field, ty, guard) in self.fields(state, &value, ty, guard) {
                self.end_borrows(state, &field, ty, guard);
            }
        }
    }

    /// Learns that `prophecy` is `value`, in the runs where `guard` holds.
    fn resolve(&mut self, state: &mut State, prophecy: &Val, value: &Val, ty: Ty, guard: Term) {
        let replaced = match (prophecy, value) {
            (Val::Erased(concrete, prophecy), Val::Erased(other, value)) if concrete == other => {
                return self.resolve(state, prophecy, value, *concrete, guard);
            }
            (&Val::Unknown(id), _) if guard == Term::ONE => Some(id),
            _ => None,
        };
        // Part of a larger prophecy is still to be compared with a value, even if no variable holds it now.
        let is_private = |id: UnknownId| {
            let traits = self.unknowns.all[id].traits;
            self.is_blank(id) && !(traits.is_awaited && traits.parent.is_some())
        };
        if !replaced.is_some_and(is_private) {
            let [left, right] = [prophecy, value].map(|side| self.scalars(state, side, ty, guard));
            for (left, right) in left.iter().zip(&right) {
                self.assume_equal(state, left.term, right.term);
            }
        }
        if let Some(id) = replaced {
            for held in state.memory.values_mut() {
                if let Some(new) = self.substituted(held, id, value) {
                    *held = new;
                }
            }
        }
    }

    pub(super) fn assume_equal(&mut self, state: &mut State, left: Term, right: Term) {
        let are_equal = self.terms.equal(left, right);
        self.assume(state, are_equal);
    }

    /// `whole` with `value` in place of the unknown `id`; `None` if that is not in it.
    fn substituted(&mut self, whole: &Val, id: UnknownId, value: &Val) -> Option<Val> {
        let parts = match whole {
            Val::Unknown(other) => return (*other == id).then(|| value.clone()),
            // A long list is a constant table. To miss a prophecy loses only precision.
            Val::Sequence(_) if whole.parts().len() > super::sequences::MAX_LISTED => return None,
            _ => whole.parts(),
        };
        self.budget.spend(parts.len() / 4);
        let mut changed: Option<Vec<Val>> = None;
        for (index, part) in parts.iter().enumerate() {
            if let Some(new) = self.substituted(part, id, value) {
                changed.get_or_insert_with(|| parts.to_vec())[index] = new;
            }
        }
        let parts = changed?;
        let pair = || [parts[0].clone(), parts[1].clone()];
        Some(match whole {
            Val::Enum(tag, _) => Val::Enum(*tag, parts.into()),
            Val::Borrow(_) => Val::Borrow(Rc::new(pair())),
            Val::Erased(concrete, _) => Val::Erased(*concrete, Rc::new(parts[0].clone())),
            Val::Sequence(sequence) => {
                let items = match &sequence.items {
                    Items::Patched(patch) => self.layered(sequence.element, pair(), patch.extent),
                    Items::Repeated(_) => Items::Repeated(Rc::new(parts[0].clone())),
                    Items::Listed(_) | Items::Summary(_) => Items::Listed(parts.into()),
                };
                Sequence { items, ..**sequence }.into()
            }
            _ => Val::Record(parts.into()),
        })
    }

    /// A value seen as a trait object. The prophecies inside one are never resolved, so they are not kept.
    pub(super) fn erased(&mut self, concrete: Ty, value: Val) -> Val {
        let value = if self.holds_borrow(concrete) { self.arbitrary(concrete, Source::Untracked) } else { value };
        Val::Erased(concrete, Rc::new(value))
    }
}
