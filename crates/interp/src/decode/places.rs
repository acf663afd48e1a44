//! Decodes places and operands.

use super::usage::is_direct;
use super::{Decoded, Decoder, Scope, small};
use crate::code::{Argument, Fault, Op, Slot, Source};
use crate::layout::array_length;
use aplomb_ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    /// In the frame, or a literal.
    At(Source),
    Behind {
        pointer: Slot,
        offset: u32,
    },
}

/// How many statements a temporary may stand for its original, which bounds the search for writes in between.
const ALIAS_REACH: usize = 32;

impl<'p> Decoder<'_, 'p> {
    /// Where a value of type `ty` is, given what a frame holds of it.
    pub(super) fn location_of(&mut self, source: Source, ty: Ty) -> Location {
        match source.as_slot() {
            Some(pointer) if self.layouts.of(ty).is_unsized => Location::Behind { pointer, offset: 0 },
            _ => Location::At(source),
        }
    }

    pub(super) fn place(&mut self, scope: &Scope, place: &Place) -> Decoded<(Location, Ty)> {
        let mut location = scope.locations[place.local];
        let mut ty = scope.body.locals[place.local].ty;
        for &projection in &place.projections {
            location = match projection {
                Projection::Deref => {
                    let pointer = self.read(location, ty)?;
                    Location::Behind { pointer: self.in_slot(pointer)?, offset: 0 }
                }
                Projection::Field { variant, index } => {
                    let more = self.layouts.offset(ty, variant, index).ok_or(Fault::IllTyped)?;
                    let moved = |offset: u32| small(more.saturating_add(offset.into()));
                    match location {
                        Location::At(source) => Location::At(Source::slot(moved(self.in_slot(source)?)?)),
                        Location::Behind { pointer, offset } => Location::Behind { pointer, offset: moved(offset)? },
                    }
                }
                Projection::Index(index) => {
                    let index = self.read(scope.locations[index], Ty::USIZE)?;
                    let stride = small(self.layouts.stride(ty).ok_or(Fault::IllTyped)?)?;
                    let length = array_length(self.program, ty).map(|length| self.code.literal(length.into()));
                    let (pointer, offset) = self.behind(location)?;
                    let to = self.reserve(1)?;
                    self.emit(Op::Element { to, pointer, offset, index, stride, length });
                    Location::Behind { pointer: to, offset: 0 }
                }
            };
            ty = self.program.project(ty, projection).ok_or(Fault::IllTyped)?;
        }
        Ok((location, ty))
    }

    fn behind(&mut self, location: Location) -> Decoded<(Slot, u32)> {
        match location {
            Location::Behind { pointer, offset } => Ok((pointer, offset)),
            Location::At(source) => {
                let (slot, to) = (self.in_slot(source)?, self.reserve(1)?);
                self.emit(Op::AddressOf { to, slot });
                Ok((to, 0))
            }
        }
    }

    pub(super) fn in_slot(&mut self, from: Source) -> Decoded<Slot> {
        if let Some(slot) = from.as_slot() {
            return Ok(slot);
        }
        let to = self.reserve(1)?;
        self.emit(Op::Copy { to, from });
        Ok(to)
    }

    pub(super) fn copy(&mut self, to: Slot, from: Source, words: u32) {
        match from.as_slot() {
            _ if words == 0 || from == Source::slot(to) => {}
            Some(from) if words > 1 => self.emit(Op::CopyMany { to, from, words }),
            _ => self.emit(Op::Copy { to, from }),
        }
    }

    pub(super) fn borrow_into(&mut self, to: Slot, location: Location, ty: Ty) -> Decoded<()> {
        let op = match location {
            Location::At(source) => Op::AddressOf { to, slot: self.in_slot(source)? },
            Location::Behind { pointer, offset } => {
                Op::Offset { to, pointer, offset, keeps_extra: self.layouts.of(ty).is_unsized }
            }
        };
        self.emit(op);
        Ok(())
    }

    pub(super) fn read_into(&mut self, to: Slot, location: Location, ty: Ty) -> Decoded<()> {
        let words = self.words(ty)?;
        match location {
            _ if self.layouts.of(ty).is_unsized => self.borrow_into(to, location, ty)?,
            Location::At(from) => self.copy(to, from, words),
            Location::Behind { pointer, offset } if words > 0 => self.emit(Op::Load { to, pointer, offset, words }),
            Location::Behind { .. } => {}
        }
        Ok(())
    }

    pub(super) fn read(&mut self, location: Location, ty: Ty) -> Decoded<Source> {
        if let Location::At(source) = location {
            return Ok(source);
        }
        let words = self.words(ty)?;
        let to = self.reserve(words)?;
        self.read_into(to, location, ty)?;
        Ok(Source::slot(to))
    }

    pub(super) fn operand_location(&mut self, scope: &Scope, operand: &Operand) -> Decoded<(Location, Ty)> {
        let (ty, value) = match operand {
            Operand::Copy(place) | Operand::Move(place) => return self.place(scope, place),
            Operand::Constant(ty, Value::Scalar(word)) => return Ok((Location::At(self.code.literal(*word)), *ty)),
            Operand::Constant(ty, value) => (*ty, value),
        };
        if self.words(ty)? == 0 {
            return Ok((Location::At(Source::slot(0)), ty));
        }
        let (pointer, index) = (self.reserve(1)?, self.code.constant(ty, value));
        self.emit(Op::Constant { to: pointer, index });
        let location = Location::Behind { pointer, offset: 0 };
        if !self.layouts.of(ty).holds_box {
            return Ok((location, ty));
        }
        let copy = self.read(location, ty)?;
        let slot = self.in_slot(copy)?;
        self.emit(Op::Unshare { slot, ty });
        Ok((Location::At(copy), ty))
    }

    pub(super) fn operand(&mut self, scope: &Scope, operand: &Operand) -> Decoded<Argument> {
        let (location, ty) = self.operand_location(scope, operand)?;
        Ok(Argument { source: self.read(location, ty)?, words: self.words(ty)?, ty })
    }

    /// Writes to `place` what `compute` puts in a slot. That is the place's own only if `compute` is done with its
    /// `inputs` there before it writes.
    pub(super) fn write(
        &mut self,
        scope: &Scope,
        place: &Place,
        inputs: &[Argument],
        compute: impl FnOnce(&mut Self, Slot, Ty) -> Decoded<()>,
    ) -> Decoded<()> {
        let ty = self.program.try_place_ty(scope.body, place).ok_or(Fault::IllTyped)?;
        let words = self.words(ty)?;
        let is_static = place.projections.iter().all(|projection| matches!(projection, Projection::Field { .. }));
        let own = match scope.locations[place.local] {
            Location::Behind { pointer, .. } if place.projections.is_empty() && self.layouts.of(ty).is_unsized => {
                return compute(self, pointer, ty);
            }
            Location::At(_) if is_static => match self.place(scope, place)?.0 {
                Location::At(source) => source.as_slot(),
                Location::Behind { .. } => None,
            },
            _ => None,
        };
        let overlaps = |slot: Slot, input: &Argument| {
            input.source.as_slot().is_some_and(|start| start < slot + words && slot < start + input.words)
        };
        if let Some(slot) = own.filter(|&slot| !inputs.iter().any(|input| overlaps(slot, input))) {
            return compute(self, slot, ty);
        }
        let scratch = self.reserve(words)?;
        compute(self, scratch, ty)?;
        self.store(scope, place, Source::slot(scratch))
    }

    pub(super) fn store(&mut self, scope: &Scope, place: &Place, from: Source) -> Decoded<()> {
        let (location, ty) = self.place(scope, place)?;
        let words = self.words(ty)?;
        match location {
            Location::At(to) => self.copy(to.as_slot().ok_or(Fault::IllTyped)?, from, words),
            Location::Behind { pointer, offset } if words > 0 => self.emit(Op::Store { pointer, offset, from, words }),
            Location::Behind { .. } => {}
        }
        Ok(())
    }

    /// Where a temporary can be read from now on without this assignment, because its original stays as it is.
    pub(super) fn alias(&mut self, scope: &Scope, temporary: &Place, value: &Rvalue) -> Option<Location> {
        let used = &scope.usage.locals[temporary.as_local()?];
        let (block, first, last) = used.span.filter(|_| used.writes == 1 && !used.is_borrowed)?;
        let original = match value {
            Rvalue::Use(Operand::Constant(_, Value::Scalar(word))) => {
                return Some(Location::At(self.code.literal(*word)));
            }
            Rvalue::Use(Operand::Copy(place) | Operand::Move(place)) => place.clone(),
            Rvalue::Borrow(_, place) if place.projections == [Projection::Deref] => place.local.into(),
            _ => return None,
        };
        let is_field = |projection: &Projection| matches!(projection, Projection::Field { .. });
        let is_stable = !scope.usage.locals[original.local].is_exposed && last - first <= ALIAS_REACH;
        let in_frame = matches!(scope.locations[original.local], Location::At(source) if source.as_slot().is_some());
        if !is_stable || !original.projections.iter().all(is_field) || !(in_frame || original.projections.is_empty()) {
            return None;
        }
        let (location, ty) = self.place(scope, &original).ok()?;
        let Location::At(source) = location else { return None };
        // The original may itself stand for another local, so compare slots rather than names.
        let words = self.words(ty).ok()?;
        for statement in scope.body.blocks[block].statements.iter().take(last + 1).skip(first + 1) {
            let Some(written) = statement.kind.destination().filter(|place| is_direct(place)) else { continue };
            if let (Location::At(target), Some(start)) = (scope.locations[written.local], source.as_slot()) {
                let (target, length) = (target.as_slot()?, self.words(scope.body.locals[written.local].ty).ok()?);
                if target < start + words && start < target + length {
                    return None;
                }
            }
        }
        Some(location)
    }
}
