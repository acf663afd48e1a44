//! Decodes assignments.

use super::places::Location;
use super::{Decoded, Decoder, Scope, small};
use crate::code::{Argument, Fault, Op, Slot, Source};
use crate::layout::{array_length, extra_after_cast};
use crate::scalar::Numeric;
use aplomb_ir::*;

impl<'p> Decoder<'_, 'p> {
    pub(super) fn assign(&mut self, scope: &Scope, place: &Place, value: &Rvalue) -> Decoded<()> {
        match value {
            Rvalue::Use(operand) => match self.operand_location(scope, operand)? {
                (Location::At(source), _) => self.store(scope, place, source),
                (location, _) => self.write(scope, place, &[], |this, to, ty| this.read_into(to, location, ty)),
            },
            Rvalue::Borrow(_, target) => {
                let (location, ty) = self.place(scope, target)?;
                self.write(scope, place, &[], |this, to, _| this.borrow_into(to, location, ty))
            }
            Rvalue::Discriminant(target) => {
                let (location, ty) = self.place(scope, target)?;
                self.write(scope, place, &[], |this, to, result| this.discriminant(to, result, location, ty))
            }
            Rvalue::Length(target) => {
                let (location, ty) = self.place(scope, target)?;
                self.write(scope, place, &[], |this, to, _| this.length(to, location, ty))
            }
            _ => {
                let operands = value.operands().into_iter().map(|operand| self.operand(scope, operand));
                let operands = operands.collect::<Decoded<Vec<_>>>()?;
                let in_steps = matches!(value, Rvalue::Record { .. } | Rvalue::Array(_) | Rvalue::Repeat(_));
                let inputs = if in_steps { &operands[..] } else { &[] };
                self.write(scope, place, inputs, |this, to, ty| this.compute(to, ty, value, &operands))
            }
        }
    }

    fn compute(&mut self, to: Slot, ty: Ty, value: &Rvalue, operands: &[Argument]) -> Decoded<()> {
        match (value, operands) {
            (&Rvalue::Unary(op, _), [only]) => {
                self.emit(Op::Unary { op, numeric: self.numeric(only.ty)?, to, from: only.source });
            }
            (&Rvalue::Binary(op, ..), [left, right]) => self.binary(to, op, left, right),
            (&Rvalue::Cast(cast, _), [only]) => self.cast(to, ty, cast, only)?,
            (&Rvalue::Record { variant, .. }, _) => {
                if let Some(tag) = self.layouts.tag(ty, variant) {
                    let tag = self.code.literal(tag);
                    self.copy(to, tag, 1);
                }
                for (index, field) in operands.iter().enumerate() {
                    let offset = self.layouts.offset(ty, variant, index as u32).ok_or(Fault::IllTyped)?;
                    self.copy(to + small(offset)?, field.source, field.words);
                }
            }
            (Rvalue::Array(_), _) => {
                for (index, element) in operands.iter().enumerate() {
                    self.copy(to + small(index as u64 * u64::from(element.words))?, element.source, element.words);
                }
            }
            (Rvalue::Repeat(_), [element]) if element.words > 0 => {
                let count = small(array_length(self.program, ty).ok_or(Fault::IllTyped)?)?;
                let from = self.in_slot(element.source)?;
                self.emit(Op::Repeat { to, from, stride: element.words, count });
                if self.layouts.of(ty).holds_box {
                    self.emit(Op::Unshare { slot: to, ty });
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn numeric(&self, ty: Ty) -> Decoded<Numeric> {
        Numeric::of(self.program, ty).ok_or(Fault::IllTyped)
    }

    fn binary(&mut self, to: Slot, op: BinaryOp, left: &Argument, right: &Argument) {
        let numeric = Numeric::of(self.program, left.ty);
        let is_observed = op.gives_bool() && numeric.is_some() && left.ty != Ty::BOOL;
        // Pointers compare as their words do. In compiled code, constants and values without a size may share an address.
        if numeric.is_none() && self.code.is_strict {
            self.emit(Op::Broken(Fault::Inexact));
        }
        let (numeric, left, right) = (numeric.unwrap_or(Numeric::Unsigned(128)), left.source, right.source);
        self.emit(if is_observed {
            Op::Compare { op, numeric, to, left, right }
        } else {
            Op::Binary { op, numeric, to, left, right }
        });
    }

    fn cast(&mut self, to: Slot, ty: Ty, cast: Cast, operand: &Argument) -> Decoded<()> {
        let (types, from) = (&self.program.types, operand.source);
        match (cast, types.pointee(operand.ty), types.pointee(ty)) {
            (Cast::Numeric, ..) => {
                self.emit(Op::Cast {
                    from_numeric: self.numeric(operand.ty)?,
                    to_numeric: self.numeric(ty)?,
                    to,
                    from,
                });
            }
            (Cast::Pointer | Cast::Erase, Some(old), Some(new)) => match extra_after_cast(self.program, old, new) {
                Some(extra) => {
                    let extra = self.code.literal(extra.into());
                    self.emit(Op::SetExtra { to, pointer: from, extra });
                }
                None => self.copy(to, from, 1),
            },
            (Cast::Erase, ..) => {
                // Only the closures that stand for a counterexample's own have captures here.
                let mut pointer = self.code.literal(0);
                if operand.words > 0 {
                    let (captures, words) = (self.reserve(1)?, operand.words);
                    self.emit(Op::Allocate { to: captures, words });
                    self.emit(Op::Store { pointer: captures, offset: 0, from, words });
                    pointer = Source::slot(captures);
                }
                let extra = self.code.literal(operand.ty.raw().into());
                self.emit(Op::SetExtra { to, pointer, extra });
            }
            (Cast::Bits | Cast::Pointer, ..) => self.copy(to, from, 1),
        }
        Ok(())
    }

    fn discriminant(&mut self, to: Slot, result: Ty, location: Location, ty: Ty) -> Decoded<()> {
        let variants = self.program.variants(ty).unwrap_or_default();
        if self.layouts.of(ty).is_tagged {
            self.read_into(to, location, Ty::USIZE)?;
        } else if self.program.fields(ty, 0).is_some() {
            let only = self.code.literal(variants.first().map_or(0, |variant| variant.discriminant));
            self.copy(to, only, 1);
        } else {
            return Err(Fault::IllTyped);
        }
        let to_numeric = self.numeric(result)?;
        if variants.iter().any(|variant| to_numeric.wrap(variant.discriminant) != variant.discriminant) {
            self.emit(Op::Cast { from_numeric: Numeric::Signed(128), to_numeric, to, from: Source::slot(to) });
        }
        Ok(())
    }

    fn length(&mut self, to: Slot, location: Location, ty: Ty) -> Decoded<()> {
        let op = match (array_length(self.program, ty), location) {
            (Some(length), _) => Op::Copy { to, from: self.code.literal(length.into()) },
            (None, Location::Behind { pointer, .. }) if self.layouts.of(ty).is_unsized => Op::Length { to, pointer },
            _ => return Err(Fault::IllTyped),
        };
        self.emit(op);
        Ok(())
    }
}
