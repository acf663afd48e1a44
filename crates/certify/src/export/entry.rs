//! The way into a function for a caller whose memory it cannot see: outside code, or a call apart.

use super::exposure::{Pointing, is_sequence, pointing};
use super::{Writer, body_of};
use crate::language::*;
use aplomb_ir::{AdtKind, FunctionId, Ty, TyKind};

/// How many parts of one parameter are given their types before they are read.
const TYPED_PARTS: usize = 48;

impl Writer<'_> {
    pub(super) fn entry(&mut self, function: FunctionId) {
        if self.plan.outlined.contains(&function) {
            let own = self.exporter.blame.checks_from(&[function]).into_iter().map(Failure::from);
            let passed = self.exporter.blame.passed_up(function).iter().map(|&kind| Failure { site: None, kind });
            self.emit(Statement::MayFail { failures: own.chain(passed).collect() });
            return self.forget(Place::slot(0));
        }
        let frame = self.temporary()[0];
        self.forget(Place::slot(frame));
        for param in self.body.params() {
            let (target, ty) = (Place::slot(frame).part(param.raw()), self.body.locals[param].ty);
            match self.program.types.pointee(ty) {
                // Nothing else points where a `&mut` does, so it may as well point to a slot of its own.
                Some(pointee)
                    if pointing(self.program, ty) == Pointing::Link
                        && !self.exporter.exposure.is_volatile(function) =>
                {
                    let source = Place::from(self.temporary());
                    self.forget(source.clone());
                    self.give_types(source.clone(), pointee, &mut { TYPED_PARTS });
                    self.emit(Statement::Borrow { target, source });
                }
                _ => {
                    self.give_types(Place::slot(param.raw()), ty, &mut { TYPED_PARTS });
                    self.emit(Statement::Copy { target, source: Place::slot(param.raw()) });
                }
            }
        }
        self.emit(Statement::Call { function: body_of(function), frame, result: 0, site: None });
    }

    /// Says of the integers that are surely there that they are in their types' ranges.
    fn give_types(&mut self, place: Place, ty: Ty, left: &mut usize) {
        let Place::Direct { path } = &place else { return };
        let Some(fewer) = left.checked_sub(1) else { return };
        *left = fewer;
        if let Some(integer) = self.program.integer(ty) {
            self.typed(path, integer);
        } else if is_sequence(self.program, ty) {
            self.length(place, ty);
        } else if let Some(pointee) = self.program.types.pointee(ty) {
            self.give_types(self.pointee(place, ty), pointee, left);
        } else if matches!(self.program.types[ty], TyKind::Tuple(_) | TyKind::Closure { .. })
            || self.program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Struct)
        {
            for (index, &field) in (0..).zip(self.program.fields(ty, 0).unwrap_or_default()) {
                self.give_types(self.field(place.clone(), ty, 0, index), field, left);
            }
        }
    }
}
