//! Conversion between objects and the IR's constants.

use super::{Machine, Object};
use crate::Stuck;
use crate::scalar::Numeric;
use aplomb_ir::{Mutability, Ty, TyKind, Value};
use std::sync::Arc;

/// A deeper object is not exported, which also ends a cycle.
const MAX_DEPTH: usize = 128;

impl Machine<'_> {
    /// A new object that holds `value`.
    pub fn import(&mut self, ty: Ty, value: &Value) -> Result<Object, Stuck> {
        let object = match value {
            Value::Sequence(elements) if self.layouts.of(ty).is_unsized => {
                self.allocate_sequence(ty, elements.len() as u64)?
            }
            _ if self.layouts.of(ty).is_unsized => return Err(Stuck::Malformed),
            _ => self.allocate(ty)?,
        };
        self.import_into(object, value)?;
        Ok(object)
    }

    pub(super) fn import_into(&mut self, object: Object, value: &Value) -> Result<(), Stuck> {
        match value {
            Value::Scalar(word) => self.set_scalar(object, *word),
            Value::Record { variant, fields } => {
                self.set_variant(object, *variant)?;
                (0..).zip(fields.iter()).try_for_each(|(index, value)| {
                    let field = self.field(object, *variant, index)?;
                    self.import_into(field, value)
                })
            }
            Value::Sequence(elements) => (0..).zip(elements.iter()).try_for_each(|(index, value)| {
                let element = self.element(object, index)?;
                self.import_into(element, value)
            }),
            Value::Pointer(content) => {
                let target = self.import(self.pointee(object.ty)?, content)?;
                self.set_target(object, target)
            }
            Value::Erased(concrete, erased) => match &**erased {
                Value::Pointer(content) => {
                    let target = self.import(*concrete, content)?;
                    self.set_target(object, target)
                }
                _ => self.set_function(object, *concrete),
            },
        }
    }

    /// `None` if the object has more parts than there is `room` for, or holds a raw pointer, a mutable reference or a
    /// reference to a cell.
    pub fn export(&mut self, object: Object, mut room: usize) -> Option<Value> {
        self.export_within(object, MAX_DEPTH, &mut room)
    }

    fn export_within(&mut self, object: Object, depth: usize, room: &mut usize) -> Option<Value> {
        let (types, depth) = (&self.program.types, depth.checked_sub(1)?);
        *room = room.checked_sub(1)?;
        if Numeric::of(self.program, object.ty).is_some() {
            return self.scalar(object).ok().map(Value::Scalar);
        }
        match types[object.ty] {
            TyKind::FnPtr { .. } => {
                let function = self.erased_type(self.scalar(object).ok()?.into()).ok().filter(|&ty| ty != Ty::UNIT)?;
                Some(Value::Erased(function, Arc::new(Value::empty())))
            }
            TyKind::Ref(Mutability::Shared, pointee) | TyKind::Box(pointee) => {
                let target = self.target(object).ok()?;
                let layout = self.layouts.of(target.ty);
                let shares_cell = layout.holds_cell && matches!(types[object.ty], TyKind::Ref(..));
                if shares_cell || layout.is_unsized && types.element(target.ty).is_none() {
                    return None;
                }
                let pointer = Value::Pointer(Arc::new(self.export_within(target, depth, room)?));
                Some(if target.ty == pointee { pointer } else { Value::Erased(target.ty, Arc::new(pointer)) })
            }
            _ if types.element(object.ty).is_some() && self.length(object) > *room as u64 => None,
            _ => {
                let parts = self.parts(object).ok()?;
                let parts =
                    parts.into_iter().map(|part| self.export_within(part, depth, room)).collect::<Option<_>>()?;
                Some(match types.element(object.ty) {
                    Some(_) => Value::Sequence(parts),
                    None => Value::Record { variant: self.variant(object).ok()?, fields: parts },
                })
            }
        }
    }
}
