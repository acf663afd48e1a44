//! Lowers terminators. Assertions, drops and calls become statements, since nothing unwinds.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::mir::syntax;
use aplomb_ir::generic::{Callee, Parent};
use aplomb_ir::*;

/// Whether a call of this function of std, which never returns, is what a panicking macro expands to.
pub(super) fn is_panic(path: &str) -> bool {
    StdItem::PanickingModule.holds(path) || StdItem::at(path) == Some(StdItem::Panic)
}

fn assertion_kind(message: &str) -> CheckKind {
    if message.starts_with("index out of bounds") {
        CheckKind::Index
    } else if message.ends_with("by zero") || message.ends_with("divisor of zero") {
        CheckKind::Divide
    } else if message.ends_with("overflow") {
        CheckKind::Overflow
    } else {
        CheckKind::Assert
    }
}

impl Lowering<'_, '_> {
    pub(super) fn terminator(&mut self, number: u32, terminator: &syntax::Terminator) -> Outcome<Terminator> {
        match terminator {
            syntax::Terminator::Return => return Ok(Terminator::Return),
            syntax::Terminator::Yield { resume, drop } => {
                return self.suspension(self.blocks[resume], self.blocks[drop]);
            }
            syntax::Terminator::CoroutineDrop => return Ok(Terminator::Goto(self.pending_exit())),
            syntax::Terminator::Unreachable | syntax::Terminator::Goto(_) => {}
            syntax::Terminator::Switch { value, cases, otherwise } => {
                let (value, ty) =
                    self.operand(value, matches!(value, syntax::Operand::Named(_)).then_some(Ty::BOOL))?;
                let cases = cases.iter().map(|(case, target)| (self.extend(*case, ty), self.blocks[target])).collect();
                return Ok(Terminator::Switch { value, cases, otherwise: self.blocks[otherwise] });
            }
            syntax::Terminator::Drop { place, .. } => {
                let (place, _) = self.place(place, Mutability::Mutable)?;
                let (result, site) = (self.body.add_local(Ty::UNIT).into(), self.site());
                self.emit(StatementKind::Call { result, callee: Callee::Drop, args: vec![Operand::Move(place)], site });
            }
            syntax::Terminator::Assert { condition, expected, message, .. } => {
                self.assertion(condition, *expected, message)?
            }
            syntax::Terminator::Call { result, callee, args, .. } => self.call(number, result, callee, args)?,
        }
        Ok(terminator
            .successors()
            .first()
            .map_or(Terminator::Unreachable, |target| Terminator::Goto(self.blocks[target])))
    }

    fn assertion(&mut self, condition: &syntax::Operand, expected: bool, message: &str) -> Outcome<()> {
        let (lowered, _) = self.operand(condition, Some(Ty::BOOL))?;
        let statement = match self.is_model() {
            true => StatementKind::Assume { condition: lowered, expected },
            false => {
                StatementKind::Check { condition: lowered, expected, kind: assertion_kind(message), site: self.site() }
            }
        };
        self.emit(statement);
        if let syntax::Operand::Move(flag) | syntax::Operand::Copy(flag) = condition
            && let Some(operation) = self.checked_operations.get(&flag.local)
        {
            self.emit(StatementKind::Assign(operation.result.into(), operation.value.clone()));
        }
        Ok(())
    }

    fn call(
        &mut self,
        number: u32,
        result: &syntax::Place,
        callee: &syntax::Operand,
        args: &[syntax::Operand],
    ) -> Outcome<()> {
        let (result, result_ty) = self.place(result, Mutability::Mutable)?;
        let (function, function_ty) = self.operand(callee, None)?;
        let path = match self.kind(function_ty) {
            TyKind::FnItem(item @ (ItemRef::Direct(..) | ItemRef::Foreign { .. })) => {
                self.krate.library.std_path_of(item)
            }
            _ => None,
        };
        let (special, panics) = (path.as_deref().and_then(StdItem::at), path.as_deref().is_some_and(is_panic));
        // The box is made where this memory becomes one. The size and the alignment may be constants without a model.
        if special == Some(StdItem::ExchangeMalloc) {
            return Ok(());
        }
        let printed = match callee {
            syntax::Operand::Literal(_, ty) => Some(ty),
            syntax::Operand::Copy(place) | syntax::Operand::Move(place) if place.projections.is_empty() => {
                self.mir.locals.get(place.local as usize).map(|local| &local.ty)
            }
            _ => None,
        };
        let printed = printed.map(|ty| self.with_own_name(ty)).transpose()?;
        let callee_crate = match printed.as_deref() {
            Some(syntax::Type::Fn { item: Some(path), .. }) if self.span.is_some() => self.dependency_in(path),
            _ => None,
        };
        let mut inputs = Vec::new();
        if let Some(syntax::Type::Fn { inputs: printed_inputs, output, .. }) = printed.as_deref() {
            // These only give hints, and may hold types that we cannot read.
            inputs = self.tys(printed_inputs).unwrap_or_default();
            if let Ok(output) = self.ty(output) {
                self.relate(result_ty, output);
            }
        }
        let (mut args, types) = self.operands(args, &inputs)?;
        let callee = match self.kind(function_ty).clone() {
            _ if panics && result_ty == Ty::NEVER => {
                let is_assertion = self.positions.get(&number).is_some_and(|located| located.is_assertion)
                    || special == Some(StdItem::AssertFailed);
                let (kind, site) = (if is_assertion { CheckKind::Assert } else { CheckKind::Panic }, self.site());
                self.emit(StatementKind::Check { condition: Operand::boolean(false), expected: true, kind, site });
                return Ok(());
            }
            _ if special == Some(StdItem::Transmute) => Callee::Raw(RawOperation::Transmute),
            TyKind::FnItem(item) if special == Some(StdItem::DiscriminantValue) => {
                return self.intrinsic("discriminant", &item, (result, result_ty), args, &types);
            }
            TyKind::FnItem(item) => match self.intrinsic_name(&item) {
                Some(name) => return self.intrinsic(&name, &item, (result, result_ty), args, &types),
                None => Callee::Item(item),
            },
            TyKind::FnPtr { .. } => {
                args.insert(0, function);
                Callee::Pointer
            }
            _ => return Err(Unreadable("MIR calls something that is no function".into())),
        };
        let site = self.site();
        if let Some(site) = site {
            self.krate.library.sites[site].callee_crate = callee_crate;
        }
        self.emit(StatementKind::Call { result, callee, args, site });
        Ok(())
    }

    /// The name, within the models' `intrinsics`, of a function that is no call in the IR.
    fn intrinsic_name(&self, item: &ItemRef) -> Option<String> {
        let ItemRef::Direct(id, _) = item else { return None };
        let item = Some(&self.krate.library.items[*id])
            .filter(|it| it.origin == Origin::Std && it.parent == Parent::Module)?;
        let name = StdItem::IntrinsicsModule.path_within(&item.name)?;
        (self.is_model() || name == "unreachable").then(|| name.to_owned())
    }
}
