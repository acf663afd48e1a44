//! Values that are known before the run.

use crate::machine::Machine;
use crate::state::Shape;
use crate::stop::{Step, Stop, unsupported};
use crate::types::Form;
use aplomb_ir::{Ty, Value};
use aplomb_pure::{Atom, Function, ListOp, Op, Role, Scalar, Type};

/// A table with more scalars than this is written in parts, since provers take long over one large term.
const MAX_SCALARS: usize = 256;

fn scalars_in(value: &Value) -> usize {
    match value {
        Value::Scalar(_) => 1,
        Value::Record { fields: parts, .. } | Value::Sequence(parts) => {
            parts.iter().map(scalars_in).sum::<usize>().max(1)
        }
        Value::Pointer(target) | Value::Erased(_, target) => scalars_in(target),
    }
}

/// Bytes that read better as a text.
fn as_text(bytes: &[Value], ty: Ty) -> Option<String> {
    let byte = |value: &Value| if let Value::Scalar(byte) = *value { Some(byte as u8) } else { None };
    let text = String::from_utf8(bytes.iter().map(byte).collect::<Option<_>>()?).ok()?;
    (!text.is_empty() && (ty == Ty::STR || !text.contains(char::is_control))).then_some(text)
}

impl Machine<'_, '_> {
    pub fn constant(&mut self, value: &Value, ty: Ty) -> Step<Atom> {
        let (lowered, program) = (self.lower(ty)?, self.context.program);
        match (value, self.context.form(ty)) {
            (Value::Scalar(bits), _) => Ok(Atom::Scalar(lowered.scalar().ok_or(Stop::Imprecise)?, *bits)),
            (Value::Pointer(target), _) => self.constant(target, program.types.pointee(ty).ok_or(Stop::Imprecise)?),
            (Value::Record { fields, .. }, Form::Wrapper(inner)) => self.constant(&fields[0], inner),
            (Value::Record { variant, fields }, _) => {
                let each = fields.iter().zip(program.fields(ty, *variant).unwrap_or_default());
                let parts: Vec<Atom> = each.map(|(field, &ty)| self.constant(field, ty)).collect::<Step<_>>()?;
                Ok(self.assemble(&Shape::Variant(lowered, *variant), &parts))
            }
            (Value::Sequence(items), Form::Sequence(Ty::U8)) if let Some(text) = as_text(items, ty) => {
                Ok(self.emit(Type::list(Type::Scalar(Scalar::U8)), Op::Text(text.into()), &[]))
            }
            (Value::Sequence(items), Form::Sequence(element)) => self.table(items, element),
            _ => unsupported(format!("a constant of type `{}`", program.ty_name(ty))),
        }
    }

    fn table(&mut self, items: &[Value], element: Ty) -> Step<Atom> {
        let list = Type::list(self.lower(element)?);
        if items.len() > 1 && items.iter().map(scalars_in).sum::<usize>() > MAX_SCALARS {
            if items.iter().all(|item| *item == items[0]) {
                let args = [self.constant(&items[0], element)?, Atom::usize(items.len() as u128)];
                return Ok(self.emit(list, Op::List(ListOp::Repeat), &args));
            }
            let (front, back) = items.split_at(items.len() / 2);
            let halves = [self.table_part(front, element)?, self.table_part(back, element)?];
            return Ok(self.list(ListOp::Append, &halves));
        }
        let parts: Vec<Atom> = items.iter().map(|item| self.constant(item, element)).collect::<Step<_>>()?;
        Ok(self.assemble(&Shape::Items(list), &parts))
    }

    /// As a definition of its own.
    fn table_part(&mut self, items: &[Value], element: Ty) -> Step<Atom> {
        let outer = std::mem::take(&mut self.vars);
        let written = self.block(|this| this.table(items, element));
        let ((body, output), vars) = (written?, std::mem::replace(&mut self.vars, outer));
        let whole = &self.context.module.functions[self.function];
        let types = whole.type_params.iter().map(|&param| Type::Param(param)).collect();
        let part = Function {
            path: whole.path.child("part"),
            doc: None,
            role: Role::Named,
            type_params: whole.type_params.clone(),
            params: Vec::new(),
            output: output.clone(),
            fallible: false,
            vars,
            body: Some(body),
        };
        let id = self.context.module.functions.push(part);
        Ok(self.emit(output, Op::Call(id, types), &[]))
    }
}
