//! Places, operands and constants.

use super::Writer;
use super::exposure::{Pointing, pointing};
use crate::language::*;
use aplomb_fixpoint::Lattice;
use aplomb_ir::{self as ir, AdtKind, Integer, Operand, Overflow, Projection, Ty, TyKind, Value};
use aplomb_numeric::{Interval, Number, decode, power_of_two};

impl Writer<'_> {
    pub(super) fn local(&self, local: ir::Local) -> Place {
        if self.outside.contains(&local) { Place::Outside } else { Place::slot(local.raw()) }
    }

    /// An item whose index is not a constant is a copy. No statement writes to one that the core keeps.
    pub(super) fn place(&mut self, place: &ir::Place) -> Place {
        let (mut result, mut ty, mut holder) = (self.local(place.local), self.body.locals[place.local].ty, None);
        for &projection in &place.projections {
            result = match projection {
                Projection::Deref => self.pointee(result, ty),
                Projection::Field { variant, index } => self.field(result, ty, variant, index),
                Projection::Index(index) if result != Place::Outside && self.has_items(ty, holder) => {
                    self.item(result, index)
                }
                Projection::Index(_) => Place::Outside,
            };
            (holder, ty) = (Some(ty), self.program.project(ty, projection).expect("places are validated"));
        }
        result
    }

    fn item(&mut self, sequence: Place, index: ir::Local) -> Place {
        let constant = self.constants.scalar(index).and_then(|it| u16::try_from(it).ok());
        if let Some(position) = constant {
            return sequence.part(FIRST_FIELD + u32::from(position));
        }
        let (selector, target) = (Sum::atom(self.fetch(self.local(index))).offset(FIRST_FIELD), self.temporary());
        self.emit(Statement::Select { target: target.clone(), source: sequence, selector: selector.into() });
        target.into()
    }

    pub(super) fn pointee(&self, pointer: Place, ty: Ty) -> Place {
        match pointing(self.program, ty) {
            Pointing::Copy => pointer.part(CONTENT),
            Pointing::Link => pointer.pointee(),
            Pointing::Outside => Place::Outside,
        }
    }

    pub(super) fn field(&self, record: Place, ty: Ty, variant: u32, index: u32) -> Place {
        if self.program.adt(ty).is_some_and(|adt| matches!(adt.kind, AdtKind::Cell | AdtKind::Foreign)) {
            return Place::Outside;
        }
        let earlier = self.program.variants(ty).unwrap_or_default().iter().take(variant as usize);
        record.part(FIRST_FIELD + earlier.map(|variant| variant.fields.len() as u32).sum::<u32>() + index)
    }

    pub(super) fn ty(&self, operand: &Operand) -> Ty {
        self.program.operand_ty(self.body, operand)
    }

    pub(super) fn holds_links(&self, ty: Ty) -> bool {
        self.exporter.exposure.holds_links(self.program, ty)
    }

    /// The discriminant of each variant, if the type has several and so stores one.
    pub(super) fn discriminants(&self, ty: Ty) -> Option<Vec<Number>> {
        let variants = self.program.variants(ty).filter(|variants| variants.len() > 1)?;
        Some(variants.iter().map(|variant| decode(variant.discriminant, Integer::Unbounded)).collect())
    }

    /// The discriminant of a value that stores one, and its range.
    pub(super) fn stored_discriminant(&mut self, value: Place, ty: Ty) -> Option<(Sum, Interval)> {
        let range = self.discriminants(ty)?.into_iter().fold(Interval::EMPTY, |all, it| all.join(&Interval::point(it)));
        let stored = Sum::atom(self.fetch(value.part(DISCRIMINANT)));
        self.assume_within(&stored, range.low(), range.high());
        Some((stored, range))
    }

    /// Where an operand's value is.
    pub(super) fn operand(&mut self, operand: &Operand) -> Place {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.place(place),
            Operand::Constant(..) => {
                let temporary = Place::from(self.temporary());
                self.store(temporary.clone(), operand);
                temporary
            }
        }
    }

    /// The integer that is in a place now.
    pub(super) fn fetch(&mut self, place: Place) -> Path {
        if let Place::Direct { path } = place {
            return path;
        }
        let temporary = self.temporary();
        self.emit(Statement::Copy { target: temporary.clone().into(), source: place });
        temporary
    }

    pub(super) fn typed(&mut self, path: &Path, integer: Integer) {
        if let Integer::Machine { signed, bits } = integer {
            self.emit(Statement::Typed { path: path.clone(), signed, bits });
        }
    }

    pub(super) fn assume_within(&mut self, value: &Sum, low: Number, high: Number) {
        self.emit(Statement::Assume { condition: within(value, low, high) });
    }

    /// The value of an integer, `bool` or `char`.
    pub(super) fn integer(&mut self, operand: &Operand) -> Sum {
        let integer = self.program.integer(self.ty(operand)).expect("the operand is an integer");
        if let Operand::Constant(_, Value::Scalar(bits)) = operand {
            return Sum::constant(decode(*bits, integer));
        }
        let place = self.operand(operand);
        let path = self.fetch(place);
        self.typed(&path, integer);
        Sum::atom(path)
    }

    /// An array whose type tells its length does not store it.
    pub(super) fn length(&mut self, sequence: Place, ty: Ty) -> Sum {
        if let TyKind::Array(_, length) = self.program.types[ty]
            && let TyKind::Const(length) = self.program.types[length]
        {
            return Sum::constant(length);
        }
        let length = Sum::atom(self.fetch(sequence.part(LENGTH)));
        let addresses = power_of_two(self.program.pointer_bits);
        match self.program.types.element(ty).map_or(0, |element| self.program.min_size(element)) {
            _ if self.program.overflow == Overflow::Unbounded => {
                self.emit(Statement::Assume { condition: vec![length.clone()] });
            }
            0 => self.assume_within(&length, Number::ZERO, addresses - 1),
            size => self.assume_within(&length, Number::ZERO, (addresses / 2 - 1) / Number::from(size)),
        }
        length
    }

    /// Lets `write` put an integer at a path, which then goes to `target`.
    pub(super) fn write_integer(&mut self, target: Place, write: impl FnOnce(&mut Self, &Path)) {
        if let Place::Direct { path } = &target {
            return write(self, path);
        }
        let temporary = self.temporary();
        write(self, &temporary);
        self.emit(Statement::Copy { target, source: temporary.into() });
    }

    pub(super) fn assign(&mut self, target: Place, value: Sum) {
        if target != Place::Outside {
            self.write_integer(target, |this, path| {
                this.emit(Statement::Assign { target: path.clone(), value: value.into() })
            });
        }
    }

    /// Copies or moves an operand.
    pub(super) fn store(&mut self, target: Place, operand: &Operand) {
        let ty = self.ty(operand);
        match operand {
            _ if target == Place::Outside => self.release(operand),
            _ if self.program.integer(ty).is_some() => {
                let value = self.integer(operand);
                self.assign(target, value);
            }
            Operand::Constant(_, value) => {
                self.forget(target.clone());
                self.constant(target, ty, value);
            }
            Operand::Copy(source) | Operand::Move(source) => {
                let source = self.place(source);
                self.copy(&target, &source, ty);
                if matches!(operand, Operand::Move(_)) && source != target {
                    self.unlink(source, ty);
                }
            }
        }
    }

    /// Copies a value, and takes in its structs if it comes from outside.
    pub(super) fn copy(&mut self, target: &Place, source: &Place, ty: Ty) {
        // Asked first, since the target may hold the link that leads to the source.
        let was_inside = if self.holds_pooled(ty) { self.is_inside(source) } else { Sum::constant(1) };
        self.emit(Statement::Copy { target: target.clone(), source: source.clone() });
        self.when(vec![-&was_inside], |this| this.take_in(target, ty));
    }

    /// Drops the links in a place that will not be written through. Keeping them would be sound as well.
    pub(super) fn unlink(&mut self, place: Place, ty: Ty) {
        if let Place::Direct { path } = place
            && self.holds_links(ty)
        {
            self.emit(Statement::Unlink { path });
        }
    }

    /// The operand goes where the core does not follow.
    pub(super) fn release(&mut self, operand: &Operand) {
        let ty = self.ty(operand);
        let Some(place) = operand.place().filter(|_| self.holds_links(ty) || self.holds_pooled(ty)) else { return };
        let place = self.place(place);
        self.hand_out(&place, ty);
        match self.program.types.pointee(ty) {
            // Its target comes back from outside when the borrow ends. A spare link tells where that is.
            Some(pointee) if pointing(self.program, ty) == Pointing::Link && self.holds_pooled(pointee) => {
                let spare = Place::from(self.temporary());
                self.emit(Statement::Copy { target: spare.clone(), source: place.clone() });
                self.emit(Statement::Release { place });
                self.take_in(&spare.clone().pointee(), pointee);
                self.unlink(spare, ty);
            }
            _ if self.holds_links(ty) => self.emit(Statement::Release { place }),
            _ => {}
        }
    }

    /// Builds a value in a temporary, since its ingredients may be in the target.
    pub(super) fn build(&mut self, target: Place, ty: Ty, fill: impl FnOnce(&mut Self, Place)) {
        let temporary = Place::from(self.temporary());
        self.forget(temporary.clone());
        fill(self, temporary.clone());
        self.emit(Statement::Copy { target, source: temporary.clone() });
        self.unlink(temporary, ty);
    }

    pub(super) fn set_variant(&mut self, record: Place, ty: Ty, variant: u32) {
        if let Some(discriminants) = self.discriminants(ty) {
            self.assign(record.part(DISCRIMINANT), Sum::constant(discriminants[variant as usize]));
        }
    }

    /// Fills a place that is arbitrary so far.
    fn constant(&mut self, target: Place, ty: Ty, value: &Value) {
        match (value, self.program.integer(ty)) {
            (Value::Scalar(bits), Some(integer)) => self.assign(target, Sum::constant(decode(*bits, integer))),
            (Value::Record { variant, fields }, _) => {
                self.set_variant(target.clone(), ty, *variant);
                let types = self.program.fields(ty, *variant).unwrap_or_default();
                for (index, (field, &field_ty)) in (0..).zip(fields.iter().zip(types)) {
                    self.constant(self.field(target.clone(), ty, *variant, index), field_ty, field);
                }
            }
            (Value::Sequence(items), _) => {
                self.assign(target.clone().part(LENGTH), Sum::constant(items.len() as u64));
                let element = self.program.types.element(ty).expect("the type is a sequence");
                // The bytes of a short text are seldom worth a statement each.
                if self.tuple_length(ty).is_some() && element != Ty::U8 {
                    for (selector, item) in (FIRST_FIELD..).zip(items.iter()) {
                        self.constant(target.clone().part(selector), element, item);
                    }
                }
            }
            (Value::Pointer(content), _) if pointing(self.program, ty) == Pointing::Copy => {
                let pointee = self.program.types.pointee(ty).expect("the type is a pointer");
                self.constant(target.part(CONTENT), pointee, content);
            }
            _ => {}
        }
    }
}
