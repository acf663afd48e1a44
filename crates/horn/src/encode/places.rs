//! Reads and writes places. What lies behind a type that is not followed reads as anything, and ignores writes.

use super::Encoder;
use super::value::{Items, Source, Value};
use crate::shape::Shape;
use aplomb_ir::{Local, Operand, Place, Projection, Ty};
use aplomb_smt::{Encoding, Term};
use std::rc::Rc;

impl Encoder<'_> {
    pub(super) fn place_ty(&self, place: &Place) -> Ty {
        self.program.place_ty(self.frame().body, place)
    }

    pub(super) fn operand_ty(&self, operand: &Operand) -> Ty {
        self.program.operand_ty(self.frame().body, operand)
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> Value {
        let ty = self.operand_ty(operand);
        let value = match operand {
            Operand::Constant(_, constant) => self.constant(ty, constant),
            Operand::Move(place) if self.survey.shapes.holds_borrow(ty) => self.replace(place, Value::Unknown),
            Operand::Move(place) | Operand::Copy(place) => self.read(place),
        };
        self.fixed(value, ty)
    }

    pub(super) fn term(&mut self, operand: &Operand) -> Term {
        let value = self.operand(operand);
        self.scalar(&value, self.operand_ty(operand))
    }

    pub(super) fn constant(&mut self, ty: Ty, constant: &aplomb_ir::Value) -> Value {
        use aplomb_ir::Value as Constant;
        match (self.survey.shapes.of(ty), constant) {
            (Shape::Scalar, Constant::Scalar(bits)) => {
                Value::Scalar(Encoding::Integers.constant(self.integer(ty), *bits))
            }
            (Shape::Record(variants), Constant::Record { variant, fields }) => {
                let fields = fields.iter().zip(self.field_types(ty, *variant)).map(|(it, &ty)| self.constant(ty, it));
                Value::record(variants, *variant, fields.collect())
            }
            (Shape::Sequence(_), Constant::Sequence(elements)) => {
                Value::Sequence(Term::int(elements.len()), Items::from(Source::Constant(elements.clone())))
            }
            (Shape::Transparent(target), Constant::Pointer(content)) => self.constant(target, content),
            (Shape::Untracked, Constant::Erased(concrete, content)) if self.program.types.pointee(ty).is_none() => {
                let is_function = matches!(self.program.types[ty], aplomb_ir::TyKind::FnPtr { .. });
                let content = if is_function { self.constant(*concrete, content) } else { Value::Unknown };
                Value::Erased(*concrete, Rc::new(content))
            }
            _ => Value::Unknown,
        }
    }

    fn local(&mut self, local: Local) -> Value {
        self.locals().get(&local).cloned().unwrap_or(Value::Unknown)
    }

    fn index(&mut self, local: Local) -> Term {
        self.term(&Operand::Copy(local.into()))
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        let (mut value, mut ty) = (self.local(place.local), self.frame().body.locals[place.local].ty);
        for &projection in &place.projections {
            value = match (self.survey.shapes.of(ty), projection) {
                (Shape::Transparent(_), _) => value,
                (Shape::Borrow(_), _) => self.pair(&value, ty)[0].clone(),
                (Shape::Record(_), Projection::Field { variant, index }) => {
                    self.variant(&value, ty, variant).1.swap_remove(index as usize)
                }
                (Shape::Sequence(element), Projection::Index(index)) => {
                    let ((_, items), index) = (self.sequence(&value, ty), self.index(index));
                    if self.watched_in(element).is_some() {
                        self.state.last_index = Some(index.clone());
                    }
                    self.element(&items, &index, element)
                }
                _ => return Value::Unknown,
            };
            ty = self.program.project(ty, projection).expect("places are validated");
        }
        value
    }

    /// Gives the value that was there.
    pub(super) fn replace(&mut self, place: &Place, new: Value) -> Value {
        self.update(place, |_, old| (old, new))
    }

    /// `change` takes the value at `place`, and gives a result and the new value.
    pub(super) fn update(&mut self, place: &Place, change: impl FnOnce(&mut Self, Value) -> (Value, Value)) -> Value {
        let (old, ty) = (self.local(place.local), self.frame().body.locals[place.local].ty);
        let (result, new) = self.update_inside(old, ty, &place.projections, change);
        self.locals().insert(place.local, new);
        result
    }

    fn update_inside(
        &mut self,
        value: Value,
        ty: Ty,
        projections: &[Projection],
        change: impl FnOnce(&mut Self, Value) -> (Value, Value),
    ) -> (Value, Value) {
        let Some((&projection, rest)) = projections.split_first() else { return change(self, value) };
        let inner = self.program.project(ty, projection).expect("places are validated");
        match (self.survey.shapes.of(ty), projection) {
            (Shape::Transparent(_), _) => self.update_inside(value, inner, rest, change),
            (Shape::Borrow(_), _) => {
                let [current, last] = self.pair(&value, ty);
                let (result, current) = self.update_inside(current, inner, rest, change);
                (result, Value::borrow(current, last))
            }
            (Shape::Record(variants), Projection::Field { variant, index }) => {
                let (mut fields, index) = (self.variant(&value, ty, variant).1, index as usize);
                let result;
                (result, fields[index]) = self.update_inside(fields[index].clone(), inner, rest, change);
                (result, Value::record(variants, variant, fields))
            }
            (Shape::Sequence(_), Projection::Index(index)) if self.survey.shapes.follows_elements(inner) => {
                let ((length, items), index) = (self.sequence(&value, ty), self.index(index));
                let element = self.element(&items, &index, inner);
                let (result, element) = self.update_inside(element, inner, rest, change);
                (result, Value::Sequence(length, Items::from(Source::Stored(items, index, element))))
            }
            (Shape::Sequence(_), _) => (change(self, Value::Unknown).0, value),
            _ => (change(self, Value::Unknown).0, Value::Unknown),
        }
    }
}
