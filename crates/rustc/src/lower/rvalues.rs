//! Lowers assignments.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::mir::syntax::{self, Assignment};
use aplomb_ir::generic::{Callee, UnionAccess};
use aplomb_ir::*;

/// MIR computes `a + b` as a pair, asserts on the flag, and then reads the sum. We test first and add afterwards, so
/// that the sum is exact.
pub(super) struct CheckedOperation {
    pub overflowed: Local,
    pub result: Local,
    pub value: Rvalue,
}

/// The operator on floats or after its check, and the one that wraps.
fn binary_operator(name: &str) -> Option<(BinaryOp, BinaryOp)> {
    use BinaryOp::*;
    let same = match name {
        "Add" => return Some((Add, WrappingAdd)),
        "Sub" => return Some((Sub, WrappingSub)),
        "Mul" => return Some((Mul, WrappingMul)),
        "Div" => Div,
        "Rem" => Rem,
        "BitAnd" => And,
        "BitOr" => Or,
        "BitXor" => Xor,
        "Shl" => Shl,
        "Shr" => Shr,
        "Eq" => Eq,
        "Ne" => Ne,
        "Lt" => Lt,
        "Le" => Le,
        "Gt" => Gt,
        "Ge" => Ge,
        _ => return None,
    };
    Some((same, same))
}

impl Lowering<'_, '_> {
    /// `before` are the assignments that precede it in its block.
    pub(super) fn assign(&mut self, assignment: &Assignment, before: &[Assignment]) -> Outcome<()> {
        let syntax::Place { local, projections } = &assignment.place;
        if let [outer @ .., syntax::Projection::Field(_, field)] = &projections[..]
            && self.written_ty(*local, outer).is_some_and(|ty| self.is_union(ty))
        {
            let field = self.ty(field)?;
            let value = self.body.add_local(field);
            self.assign_to(value.into(), field, &assignment.value, before)?;
            let (union, _) =
                self.place(&syntax::Place { local: *local, projections: outer.to_vec() }, Mutability::Mutable)?;
            self.operation(union, Callee::Union(UnionAccess::Write), vec![Operand::Move(value.into())]);
            return Ok(());
        }
        let (target, ty) = self.place(&assignment.place, Mutability::Mutable)?;
        self.assign_to(target, ty, &assignment.value, before)
    }

    fn assign_to(&mut self, target: Place, ty: Ty, value: &syntax::Rvalue, before: &[Assignment]) -> Outcome<()> {
        let value = match value {
            syntax::Rvalue::Use(operand) => Rvalue::Use(self.operand(operand, Some(ty))?.0),
            syntax::Rvalue::Borrow(mutability, place) => {
                let (place, pointee) = self.place(place, *mutability)?;
                let actual = self.krate.intern(TyKind::Ref(*mutability, pointee));
                // The raw borrow through which MIR reads a length is a shared one for us.
                if let (Some(local), TyKind::RawPtr(..)) = (target.as_local(), self.kind(ty)) {
                    self.body.locals[local].ty = actual;
                }
                self.relate(ty, actual);
                Rvalue::Borrow(*mutability, place)
            }
            syntax::Rvalue::RawBorrow(mutability, place) => {
                Rvalue::Borrow(*mutability, self.addressed_place(place, *mutability)?)
            }
            syntax::Rvalue::Discriminant(place) => Rvalue::Discriminant(self.place(place, Mutability::Shared)?.0),
            syntax::Rvalue::Length(place) => Rvalue::Length(self.place(place, Mutability::Shared)?.0),
            syntax::Rvalue::Tuple(operands) => {
                let expected = if let TyKind::Tuple(fields) = self.kind(ty) { fields.clone() } else { Vec::new() };
                let (fields, types) = self.operands(operands, &expected)?;
                self.relate_to(ty, TyKind::Tuple(types));
                Rvalue::Record { variant: 0, fields }
            }
            syntax::Rvalue::Array(operands) => {
                let expected = Vec::from_iter(self.krate.library.types.element(ty)).repeat(operands.len());
                let (items, types) = self.operands(operands, &expected)?;
                let length = self.krate.intern(TyKind::Const(items.len() as u128));
                if let Some(&element) = types.first() {
                    self.relate_to(ty, TyKind::Array(element, length));
                }
                Rvalue::Array(items)
            }
            syntax::Rvalue::Repeat(operand, length) => {
                let (item, element) = self.operand(operand, self.krate.library.types.element(ty))?;
                let length = self.ty(length)?;
                self.relate_to(ty, TyKind::Array(element, length));
                Rvalue::Repeat(item)
            }
            syntax::Rvalue::Cast { operand, to, kind } => return self.cast(target, ty, operand, to, kind),
            syntax::Rvalue::Apply(path, operands) => return self.apply(target, ty, path, operands),
            syntax::Rvalue::Closure { def_id, captures, is_coroutine } => {
                let path = self.path_of_closure(def_id, ty)?;
                return match is_coroutine {
                    true => self.coroutine(target, ty, &path, captures, before),
                    false => self.closure(target, ty, &path, captures, before),
                };
            }
            syntax::Rvalue::Layout => return Ok(()),
            syntax::Rvalue::EmptyBox => {
                let content = self.krate.library.types.pointee(ty).unwrap_or(ty);
                let content = self.computed(content, Callee::Intrinsic(Intrinsic::Uninit));
                self.operation(target, Callee::Intrinsic(Intrinsic::BoxNew), vec![content]);
                return Ok(());
            }
            syntax::Rvalue::ThreadLocal(path) => {
                // The interpreter has one thread, and provers know nothing of what a static that can change holds.
                let callee = self.global(path, "static")?;
                self.operation(target, callee, Vec::new());
                return Ok(());
            }
        };
        self.emit(StatementKind::Assign(target, value));
        Ok(())
    }

    pub(super) fn relate_to(&mut self, expected: Ty, actual: TyKind) {
        let actual = self.krate.intern(actual);
        self.relate(expected, actual);
    }

    /// `expected` may be shorter than `operands`.
    pub(super) fn operands(
        &mut self,
        operands: &[syntax::Operand],
        expected: &[Ty],
    ) -> Outcome<(Vec<Operand>, Vec<Ty>)> {
        operands.iter().enumerate().map(|(at, operand)| self.operand(operand, expected.get(at).copied())).collect()
    }

    fn cast(&mut self, target: Place, ty: Ty, operand: &syntax::Operand, to: &syntax::Type, kind: &str) -> Outcome<()> {
        let to = self.ty(to)?;
        self.relate(ty, to);
        let (operand, from) = self.operand(operand, None)?;
        if let TyKind::Unknown(what) = self.kind(from).clone() {
            self.unsupported(target, what, vec![operand]);
            return Ok(());
        }
        let types = &self.krate.library.types;
        let value = match kind {
            "IntToInt" | "IntToFloat" | "FloatToInt" | "FloatToFloat" => Rvalue::Cast(Cast::Numeric, operand),
            "ReifyFnPointer" | "ClosureFnPointer" => Rvalue::Cast(Cast::Erase, operand),
            "UnsafeFnPointer" | "Subtype" => Rvalue::Use(operand),
            "PtrToPtr" | "MutToConstPointer" if types.pointee(from) == types.pointee(to) => {
                Rvalue::Cast(Cast::Pointer, operand)
            }
            _ => {
                let callee = match kind {
                    "Unsize" => Callee::Unsize,
                    "PtrToPtr" | "MutToConstPointer" | "ArrayToPointer" => Callee::Raw(RawOperation::Cast),
                    "Transmute" => Callee::Raw(RawOperation::Transmute),
                    "PointerExposeProvenance" => Callee::Raw(RawOperation::Address),
                    "PointerWithExposedProvenance" => Callee::Raw(RawOperation::AtAddress),
                    _ => Callee::Unsupported { what: "a cast of a function pointer".into(), mentions: Vec::new() },
                };
                self.operation(target, callee, vec![operand]);
                return Ok(());
            }
        };
        self.emit(StatementKind::Assign(target, value));
        Ok(())
    }

    /// An operator's result is never an ADT, which tells `Add(a, b)` from a tuple struct of that name.
    fn apply(&mut self, target: Place, ty: Ty, path: &syntax::Path, operands: &[syntax::Operand]) -> Outcome<()> {
        let is_operator = |name: &str| self.krate.namespace.defined(crate::link::Space::Type, name).is_none();
        match (path.as_name(), self.kind(ty)) {
            (Some(name), TyKind::Generic(_)) if is_operator(name) => self.operator(target, ty, name, operands),
            (Some(name), kind) if !matches!(kind, TyKind::Adt(..) | TyKind::Generic(_)) => {
                self.operator(target, ty, name, operands)
            }
            _ if self.is_model() && path.name() == "Of" && operands.len() == 1 => {
                let (value, _) = self.operand(&operands[0], Some(ty))?;
                self.emit(StatementKind::Assign(target, Rvalue::Use(value)));
                Ok(())
            }
            (_, TyKind::Adt(..)) => {
                // `Window::<Even> { .. }` may be all that defines the `impl Policy` of a `Window<impl Policy>`.
                let is_hidden = |kind: &TyKind| matches!(kind, TyKind::Generic(GenericTy::Hidden { .. }));
                if self.krate.library.types.mentions(ty, &is_hidden)
                    && let Ok(actual) = self.constructed_ty(path)
                {
                    self.relate(ty, actual);
                }
                self.record(target, ty, path.name(), operands)
            }
            _ => {
                let actual = self.constructed_ty(path)?;
                self.relate(ty, actual);
                self.record(target, actual, path.name(), operands)
            }
        }
    }

    fn record(&mut self, target: Place, ty: Ty, name: &str, operands: &[syntax::Operand]) -> Outcome<()> {
        // MIR prints the name of a union's first field, whichever is given.
        if self.is_union(ty) {
            let (field, _) = self.operands(operands, &[])?;
            self.operation(target, Callee::Union(UnionAccess::Make), field);
            return Ok(());
        }
        let variant = self.variant_named(ty, name);
        let is_enum = self.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Enum);
        let declared = self
            .adt(ty)
            .and_then(|adt| adt.variants.get(variant.unwrap_or(0) as usize))
            .map(|variant| variant.fields.len());
        let expected: Option<Vec<Ty>> =
            (0..operands.len() as u32).map(|index| self.declared_field(ty, variant, index)).collect();
        let (fields, _) = self.operands(operands, expected.as_deref().unwrap_or_default())?;
        if expected.is_some() && declared == Some(fields.len()) && is_enum == variant.is_some() {
            self.emit(StatementKind::Assign(target, Rvalue::Record { variant: variant.unwrap_or(0), fields }));
        } else {
            self.unsupported(target, format!("a value of `{}`", self.krate.library.type_head(ty)), fields);
        }
        Ok(())
    }

    fn operator(&mut self, target: Place, ty: Ty, name: &str, operands: &[syntax::Operand]) -> Outcome<()> {
        let value = match (name, operands) {
            ("Not" | "Neg", [operand]) => {
                let (operand, actual) = self.operand(operand, Some(ty))?;
                self.relate(ty, actual);
                Rvalue::Unary(if name == "Not" { UnaryOp::Not } else { UnaryOp::Neg }, operand)
            }
            ("PtrMetadata", [syntax::Operand::Copy(pointer) | syntax::Operand::Move(pointer)]) => {
                Rvalue::Length(self.place(pointer, Mutability::Shared)?.0.deref())
            }
            (_, [left, right]) => return self.binary(target, ty, name, left, right),
            _ => return Err(Unreadable(format!("MIR has the operator `{name}`"))),
        };
        self.emit(StatementKind::Assign(target, value));
        Ok(())
    }

    fn binary(
        &mut self,
        target: Place,
        ty: Ty,
        name: &str,
        left: &syntax::Operand,
        right: &syntax::Operand,
    ) -> Outcome<()> {
        let checked = name.strip_suffix("WithOverflow");
        let (exact, wrapping) = binary_operator(checked.unwrap_or(name))
            .ok_or_else(|| Unreadable(format!("MIR has the operator `{name}`")))?;
        let is_shift = matches!(exact, BinaryOp::Shl | BinaryOp::Shr);
        let from_result = if checked.is_some() {
            self.kind(ty).children().first().copied()
        } else {
            (!exact.is_comparison()).then_some(ty)
        };
        // Reading a constant has no effect, so it can wait for the type of the other side.
        let ((left, operand_ty), right) = if matches!(left, syntax::Operand::Named(_)) && from_result.is_none() {
            let (right, right_ty) = self.operand(right, None)?;
            (self.operand(left, Some(right_ty))?, right)
        } else {
            let left = self.operand(left, from_result)?;
            let (right, _) = self.operand(right, Some(if is_shift { Ty::U32 } else { left.1 }))?;
            (left, right)
        };
        if let (Some(_), Some(pair)) = (checked, target.as_local()) {
            let test = match exact {
                BinaryOp::Add => BinaryOp::AddOverflows,
                BinaryOp::Sub => BinaryOp::SubOverflows,
                _ => BinaryOp::MulOverflows,
            };
            let reread = |operand: Operand| operand.place().cloned().map_or(operand, Operand::Copy);
            let (left, right) = (reread(left), reread(right));
            let overflowed = self.temporary(Ty::BOOL, Rvalue::Binary(test, left.clone(), right.clone()));
            self.body.locals[pair].ty = operand_ty;
            self.checked_operations.insert(
                pair.raw(),
                CheckedOperation { overflowed, result: pair, value: Rvalue::Binary(exact, left, right) },
            );
            return Ok(());
        }
        self.relate(ty, if exact.is_comparison() { Ty::BOOL } else { operand_ty });
        let op = match self.kind(operand_ty) {
            TyKind::Int(_) => wrapping,
            TyKind::RawPtr(..) if matches!(exact, BinaryOp::Eq | BinaryOp::Ne) => exact,
            TyKind::RawPtr(..) => {
                let wide = self.krate.intern(TyKind::Int(IntTy::from_name("i128").expect("it is a type")));
                let sign = self.body.add_local(wide);
                self.operation(sign.into(), Callee::Raw(RawOperation::Order), vec![left, right]);
                let compared = Rvalue::Binary(exact, Operand::Move(sign.into()), Operand::scalar(wide, 0));
                self.emit(StatementKind::Assign(target, compared));
                return Ok(());
            }
            TyKind::FnPtr { .. } => {
                self.unsupported(target, "a comparison of addresses", vec![left, right]);
                return Ok(());
            }
            _ => exact,
        };
        self.emit(StatementKind::Assign(target, Rvalue::Binary(op, left, right)));
        Ok(())
    }
}
