//! Lowers the creation of a closure, and recovers the captures that rustc does not print.
//!
//! `|| p.a + p.b` captures two places, but rustc prints one operand for each *variable*, so only the first. The
//! closure's own body lists them all, as `debug p__a => *_1.0` and `debug p__b => *_1.1`, each with the span of the
//! variable's declaration. A capture by reference is one of the borrows just before the closure, in order. A capture
//! by value is the variable with that span, followed by the fields that the name spells.

use super::{Lowering, Outcome, anonymous_names};
use crate::Unreadable;
use crate::hir::{self, DefId};
use crate::link::{Def, Space};
use crate::mir::{self, syntax};
use aplomb_ir::generic::Callee;
use aplomb_ir::*;

const UNREAD: &str = "a closure or `async` block whose body is unread";

fn lost<T>() -> Outcome<T> {
    Err(Unreadable("cannot tell what a closure captures".into()))
}

impl Lowering<'_, '_> {
    /// rustc gives no `def_id` for an `async` closure. So it is the one in this body that has none and fits `ty`.
    pub(super) fn path_of_closure(&self, def_id: &str, ty: Ty) -> Outcome<String> {
        if let Some(id) = DefId::parse(def_id) {
            return Ok(id.path.to_owned());
        }
        let mut named = Vec::new();
        for assignment in self.mir.blocks.values().flat_map(|block| &block.assignments) {
            if let syntax::Rvalue::Closure { def_id, .. } = &assignment.value {
                named.extend(DefId::parse(def_id).map(|id| id.path));
            }
        }
        let mut found = Vec::new();
        for (path, _) in self.krate.dump.unit.bodies_in(&self.item.path) {
            let is_inside = hir::parent_path(path) == self.item.path && hir::last_segment(path).starts_with("{closure");
            if !is_inside || named.contains(&path) {
                continue;
            }
            let fits = match *self.kind(ty) {
                TyKind::Closure { body, .. } => {
                    self.krate.namespace.defined(Space::Value, path) == Some(Def::Item(body))
                }
                _ => true,
            };
            if fits {
                found.push(path);
            }
        }
        if let [only] = found[..] { Ok(only.to_owned()) } else { lost() }
    }

    pub(super) fn closure(
        &mut self,
        target: Place,
        ty: Ty,
        path: &str,
        printed: &[syntax::Operand],
        before: &[syntax::Assignment],
    ) -> Outcome<()> {
        let Some(Def::Item(body)) = self.krate.namespace.defined(Space::Value, path) else { return lost() };
        let (mut fields, _) = self.operands(printed, &[])?;
        let closure = match self.kind(ty) {
            TyKind::Closure { .. } => Some(ty),
            _ => self.krate.library.items[body]
                .inputs
                .first()
                .map(|&this| self.krate.library.types.pointee(this).unwrap_or(this)),
        };
        let Some((closure, TyKind::Closure { captures, .. })) =
            closure.map(|closure| (closure, self.kind(closure).clone()))
        else {
            // We could not read its body. The borrows before it may be its unprinted captures.
            let actual = self.krate.intern(TyKind::Unknown(UNREAD.into()));
            self.relate(ty, actual);
            let is_borrow = |assignment: &&syntax::Assignment| matches!(assignment.value, syntax::Rvalue::Borrow(..));
            for borrow in before.iter().rev().take_while(is_borrow) {
                let borrow = self.place(&borrow.place, Mutability::Shared)?.0;
                if !fields.iter().any(|field| field.place() == Some(&borrow)) {
                    fields.push(Operand::Copy(borrow));
                }
            }
            self.operation(target, Callee::Unsupported { what: UNREAD.into(), mentions: vec![body] }, fields);
            return Ok(());
        };
        self.relate(ty, closure);
        if fields.len() != captures.len() {
            let recovered = self.recover_captures(path, &captures, before)?;
            if !fields.iter().zip(&recovered).all(|(printed, recovered)| printed.place() == recovered.place()) {
                return lost();
            }
            fields.extend(recovered.into_iter().skip(printed.len()));
        }
        self.emit(StatementKind::Assign(target, Rvalue::Record { variant: 0, fields }));
        Ok(())
    }

    fn recover_captures(&mut self, path: &str, types: &[Ty], before: &[syntax::Assignment]) -> Outcome<Vec<Operand>> {
        let closure = mir::parse(&self.krate.body_text(path)?, &anonymous_names(&self.params), &|path| {
            self.krate.respell(self.item.owner, path)
        })?;
        let is_capture =
            |variable: &&syntax::Variable| variable.place.local == 1 && !variable.place.projections.is_empty();
        let captures: Vec<_> = closure.variables.iter().filter(is_capture).collect();
        let by_reference =
            |variable: &syntax::Variable| variable.place.projections.last() == Some(&syntax::Projection::Deref);
        let borrow_count = captures.iter().filter(|variable| by_reference(variable)).count();
        let mut borrows = before[before.len().checked_sub(borrow_count).map_or_else(lost, Ok)?..].iter();
        if captures.len() != types.len() {
            return lost();
        }
        let mut operands = Vec::new();
        for (variable, &ty) in captures.into_iter().zip(types) {
            operands.push(if by_reference(variable) {
                let borrow = borrows.next().filter(|borrow| matches!(borrow.value, syntax::Rvalue::Borrow(..)));
                Operand::Move(self.place(&borrow.map_or_else(lost, Ok)?.place, Mutability::Shared)?.0)
            } else {
                let place = self.captured_place(variable)?;
                if self.is_copy(ty) { Operand::Copy(place) } else { Operand::Move(place) }
            });
        }
        Ok(operands)
    }

    fn captured_place(&mut self, capture: &syntax::Variable) -> Outcome<Place> {
        let mut found = Vec::new();
        // The variable's span is its whole pattern, `mut` included.
        let declares = |variable: &&syntax::Variable| {
            let spans = variable.span.as_ref().zip(capture.span.as_ref());
            spans.is_some_and(|(pattern, name)| {
                pattern.file == name.file && pattern.start <= name.start && name.end <= pattern.end
            })
        };
        for variable in self.mir.variables.iter().filter(declares) {
            if let Some(fields) = capture.name.strip_prefix(&variable.name) {
                let (place, ty) = self.place(&variable.place, Mutability::Shared)?;
                found.extend(self.follow_fields(place, ty, fields));
            }
        }
        <[Place; 1]>::try_from(found).map_or_else(|_| lost(), |[only]| Ok(only))
    }

    /// Follows `__a__0`. A field's own name may hold `__`, so each is tried.
    fn follow_fields(&mut self, place: Place, ty: Ty, fields: &str) -> Vec<Place> {
        let Some(fields) = fields.strip_prefix("__") else { return Vec::from_iter(fields.is_empty().then_some(place)) };
        let candidates: Vec<(String, Option<Ty>)> = match self.kind(ty).clone() {
            TyKind::Tuple(types) => {
                types.into_iter().enumerate().map(|(index, ty)| (index.to_string(), Some(ty))).collect()
            }
            _ => {
                let declared = self
                    .adt(ty)
                    .and_then(|adt| adt.variants.first())
                    .map(|only| only.fields.clone())
                    .unwrap_or_default();
                (0..).zip(declared).map(|(index, field)| (field.name, self.declared_field(ty, None, index))).collect()
            }
        };
        let mut found = Vec::new();
        for (index, (name, field)) in (0..).zip(candidates) {
            if let (Some(rest), Some(field)) = (fields.strip_prefix(&name), field) {
                found.extend(self.follow_fields(place.clone().field(0, index), field, rest));
            }
        }
        found
    }

    fn is_copy(&self, ty: Ty) -> bool {
        let library = &*self.krate.library;
        let is_copy_bound = |bound: &TraitRef| library.traits[bound.id].std_item() == Some(StdItem::Copy);
        match self.kind(ty) {
            TyKind::Box(_) | TyKind::Ref(Mutability::Mutable, _) => false,
            TyKind::Tuple(parts) | TyKind::Closure { captures: parts, .. } => {
                parts.iter().all(|&part| self.is_copy(part))
            }
            TyKind::Array(element, _) => self.is_copy(*element),
            TyKind::Adt(id, args) => {
                let is_for_it =
                    |block: &&generic::Impl| matches!(library.types[block.self_ty], TyKind::Adt(own, _) if own == *id);
                library.impls.iter().filter(is_for_it).any(|block| block.trait_ref.as_ref().is_some_and(is_copy_bound))
                    && args.iter().all(|&arg| self.is_copy(arg))
            }
            TyKind::Generic(_) => {
                let bounds = &library.items[self.item.id].generics.bounds;
                bounds.iter().any(|bound| is_copy_bound(&bound.trait_ref) && bound.trait_ref.args[0] == ty)
            }
            _ => true,
        }
    }
}
