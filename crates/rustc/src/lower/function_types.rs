//! Tells a function that returns a function pointer from a function pointer that returns a function.
//!
//! rustc prints the type of a function as its signature and then its name, so `fn(u8) -> fn() {f}` may be either.
//! The parser gives each name to the innermost signature that has none. But where a body mentions `f`, it has a constant
//! of `f`'s own type, and that shows how many signatures the name closes: two if `f` returns the pointer, else one.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::mir::syntax::{self, Literal, Operand, Path, Type};
use std::borrow::Cow;

/// The names of `ty` and of the function types that its text ends in, outermost first.
fn names(ty: &Type) -> Vec<Option<&Path>> {
    match ty {
        Type::Fn { output, item, .. } => [vec![item.as_ref()], names(output)].concat(),
        Type::Ref(_, target) | Type::RawPtr(_, target) => names(target),
        _ => Vec::new(),
    }
}

fn last_name(ty: &Type) -> Option<&Path> {
    names(ty).into_iter().flatten().next()
}

fn take_last_name(ty: &mut Type) -> Option<Path> {
    match ty {
        Type::Fn { output, item, .. } => item.take().or_else(|| take_last_name(output)),
        Type::Ref(_, target) | Type::RawPtr(_, target) => take_last_name(target),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    /// `ty` with its own name, if it is a function and the parser gave the name to its result.
    pub(super) fn with_own_name<'t>(&self, ty: &'t Type) -> Outcome<Cow<'t, Type>> {
        let Type::Fn { inputs, output, item: None } = ty else { return Ok(Cow::Borrowed(ty)) };
        let Some(name) = last_name(output) else { return Ok(Cow::Borrowed(ty)) };
        let own_type = self.mir.operands().find_map(|operand| match operand {
            Operand::Literal(Literal::ZeroSized, constant) if last_name(constant) == Some(name) => Some(constant),
            _ => None,
        });
        let Some(own_type) = own_type else {
            let name = syntax::join(&name.segments);
            return Err(Unreadable(format!("cannot tell whether `{name}` returns a function pointer")));
        };
        if names(own_type).len() != names(ty).len() {
            return Ok(Cow::Borrowed(ty));
        }
        let mut output = output.clone();
        let item = take_last_name(&mut output);
        Ok(Cow::Owned(Type::Fn { inputs: inputs.clone(), output, item }))
    }
}
