//! Lowers places and operands, each with its type.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::link::Space;
use crate::mir::syntax::{self, Allocation, Literal, Offset};
use aplomb_ir::generic::{Callee, ParamKind, Property, UnionAccess};
use aplomb_ir::*;

fn ill_typed<T>() -> Outcome<T> {
    Err(Unreadable("MIR uses a type in a way that we do not know".into()))
}

fn usize_operand(value: u64) -> Operand {
    Operand::scalar(Ty::USIZE, value.into())
}

/// What is done with a place.
#[derive(Clone, Copy)]
enum Use {
    /// It is read, written or borrowed.
    Plain(Mutability),
    Move,
    /// A raw pointer to it is made.
    Address(Mutability),
}

impl Lowering<'_, '_> {
    pub(super) fn local(&self, number: u32) -> Outcome<(Local, Ty)> {
        let local = Local::new(number as usize);
        self.body.locals.get(local).map(|decl| (local, decl.ty)).ok_or_else(|| Unreadable("MIR lacks a local".into()))
    }

    pub(super) fn reference(&mut self, mutability: Mutability, place: Place, ty: Ty) -> Operand {
        let reference = self.krate.intern(TyKind::Ref(mutability, ty));
        Operand::Move(self.temporary(reference, Rvalue::Borrow(mutability, place)).into())
    }

    /// `access` says whether the place may be written.
    pub(super) fn place(&mut self, place: &syntax::Place, access: Mutability) -> Outcome<(Place, Ty)> {
        self.place_for(place, Use::Plain(access))
    }

    /// The place of a raw borrow.
    pub(super) fn addressed_place(&mut self, place: &syntax::Place, access: Mutability) -> Outcome<Place> {
        Ok(self.place_for(place, Use::Address(access))?.0)
    }

    fn place_for(&mut self, place: &syntax::Place, usage: Use) -> Outcome<(Place, Ty)> {
        let access = match usage {
            Use::Plain(access) | Use::Address(access) => access,
            Use::Move => Mutability::Shared,
        };
        if let (Some(operation), [syntax::Projection::Field(part, _)]) =
            (self.checked_operations.get(&place.local), &place.projections[..])
        {
            let local = if *part == 0 { operation.result } else { operation.overflowed };
            return Ok((local.into(), self.body.locals[local].ty));
        }
        let (local, ty) = self.local(place.local)?;
        let mut current = (Place::from(local), ty);
        let mut variant = None;
        let mut projections = place.projections.iter();
        while let Some(projection) = projections.next() {
            let (base, ty) = current;
            current = match projection {
                syntax::Projection::Deref => {
                    (base.deref(), self.krate.library.types.pointee(ty).map_or_else(ill_typed, Ok)?)
                }
                syntax::Projection::Downcast(name) => {
                    variant = self.variant_named(ty, name);
                    (base, ty)
                }
                syntax::Projection::Field(index, field)
                    if self.is_union(ty)
                        && let Some(declared) = self.declared_field(ty, Some(*index), 0) =>
                {
                    let field = self.ty(field)?;
                    self.relate(declared, field);
                    (self.union_field((base, ty), (*index, field), usage, projections.as_slice()), field)
                }
                // `vec![..]` writes through the several layers of the real `MaybeUninit`.
                syntax::Projection::Field(..)
                    if !self.is_model() && self.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Undropped) =>
                {
                    let content = self.kind(ty).children().first().copied().map_or_else(ill_typed, Ok)?;
                    let mut layer = Some(projection);
                    while matches!(layer, Some(syntax::Projection::Field(_, inner)) if self.ty(inner)? != content) {
                        layer = projections.next();
                    }
                    (base.field(0, 0), content)
                }
                syntax::Projection::Field(index, field) => {
                    let field = self.ty(field)?;
                    (self.field(base, ty, variant.take(), *index, field, access), field)
                }
                syntax::Projection::Index(index) => {
                    let element = self.krate.library.types.element(ty).map_or_else(ill_typed, Ok)?;
                    (base.project(Projection::Index(self.local(*index)?.0)), element)
                }
                syntax::Projection::Element(offset) => {
                    let element = self.krate.library.types.element(ty).map_or_else(ill_typed, Ok)?;
                    let index = self.offset(&base, *offset);
                    (base.project(Projection::Index(index)), element)
                }
                syntax::Projection::Subslice(start, end) => self.subslice(base, ty, *start, *end, access)?,
            };
        }
        Ok(current)
    }

    fn field(&mut self, base: Place, ty: Ty, variant: Option<u32>, index: u32, field: Ty, access: Mutability) -> Place {
        // The models' `Of<T>` is `T`, and no other type holds itself.
        if field == ty {
            return base;
        }
        let is_known = match self.kind(ty) {
            TyKind::Adt(..) => {
                self.declared_field(ty, variant, index).map(|declared| self.relate(declared, field)).is_some()
            }
            TyKind::Box(_) | TyKind::Unknown(_) => false,
            _ => true,
        };
        if is_known {
            return base.field(variant.unwrap_or(0), index);
        }
        let whole = self.reference(access, base, ty);
        let part = self.krate.intern(TyKind::Ref(access, field));
        let part = self.body.add_local(part);
        self.unsupported(part.into(), format!("a field of `{}`", self.krate.library.type_head(ty)), vec![whole]);
        Place::from(part).deref()
    }

    pub(super) fn is_union(&self, ty: Ty) -> bool {
        self.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Union)
    }

    /// `rest` is what the place goes on with.
    fn union_field(
        &mut self,
        (union, ty): (Place, Ty),
        (index, field): (u32, Ty),
        usage: Use,
        rest: &[syntax::Projection],
    ) -> Place {
        let access = match usage {
            // Only the pointer is read, and the union may well be behind a shared reference.
            _ if matches!(self.kind(field), TyKind::RawPtr(..)) && !rest.is_empty() => Mutability::Shared,
            Use::Plain(access) | Use::Address(access) => access,
            // What moves may hold a `&mut`, which the provers take for unused behind a shared reference.
            Use::Move => Mutability::Mutable,
        };
        let whole = vec![Operand::Copy(union.clone())];
        let part = match access {
            Mutability::Shared => {
                let reference = self.krate.intern(TyKind::Ref(access, field));
                let reference = self.body.add_local(reference);
                self.operation(reference.into(), Callee::Union(UnionAccess::Borrow(index)), whole);
                Place::from(reference).deref()
            }
            Mutability::Mutable => {
                self.operation(union.clone(), Callee::Union(UnionAccess::Activate(index)), whole);
                union.clone().field(index, 0)
            }
        };
        if !matches!(usage, Use::Address(_)) || rest.iter().any(|next| matches!(next, syntax::Projection::Deref)) {
            return part;
        }
        // A raw pointer stays valid while the other fields are used, so the provers must lose sight of the whole union.
        let [whole_ty, part_ty] = [ty, field].map(|target| self.krate.intern(TyKind::RawPtr(access, target)));
        let part = self.temporary(part_ty, Rvalue::Borrow(access, part));
        let whole = self.temporary(whole_ty, Rvalue::Borrow(access, union));
        let pointer = self.body.add_local(part_ty);
        let args = vec![Operand::Move(part.into()), Operand::Move(whole.into())];
        self.operation(pointer.into(), Callee::Raw(RawOperation::Cast), args);
        Place::from(pointer).deref()
    }

    /// The type of a place that is written, with no code to reach it. `None` if it is behind a subslice.
    pub(super) fn written_ty(&mut self, local: u32, projections: &[syntax::Projection]) -> Option<Ty> {
        let Some((last, before)) = projections.split_last() else { return self.local(local).ok().map(|(_, ty)| ty) };
        if let syntax::Projection::Field(_, field) = last {
            return self.ty(field).ok();
        }
        let outer = self.written_ty(local, before)?;
        match last {
            syntax::Projection::Deref => self.krate.library.types.pointee(outer),
            syntax::Projection::Index(_) | syntax::Projection::Element(_) => self.krate.library.types.element(outer),
            _ => None,
        }
    }

    /// The type of a field of an ADT, if we know the field as this body sees it.
    pub(super) fn declared_field(&mut self, ty: Ty, variant: Option<u32>, index: u32) -> Option<Ty> {
        let TyKind::Adt(id, args) = self.kind(ty).clone() else { return None };
        let decl = &self.krate.library.adts[id];
        let variant = variant.or((!matches!(decl.adt.kind, AdtKind::Enum | AdtKind::Union)).then_some(0))? as usize;
        let field = *decl.variants.get(variant)?.fields.get(index as usize)?;
        // std's macros reach private fields, which a model need not share.
        let is_visible = decl.adt.origin != Origin::Std
            || self.is_model()
            || decl.adt.variants[variant].fields[index as usize].public;
        let is_known = decl.adt.kind != AdtKind::Foreign
            && !self.krate.library.types.mentions(field, &|kind| matches!(kind, TyKind::Unknown(_)));
        (is_visible && is_known).then(|| self.krate.library.types.substitute(field, &args))
    }

    fn offset(&mut self, sequence: &Place, offset: Offset) -> Local {
        let value = match offset {
            Offset::FromStart(count) => Rvalue::Use(usize_operand(count)),
            Offset::FromEnd(count) => {
                let length = self.temporary(Ty::USIZE, Rvalue::Length(sequence.clone()));
                Rvalue::Binary(BinaryOp::Sub, Operand::Copy(length.into()), usize_operand(count))
            }
        };
        self.temporary(Ty::USIZE, value)
    }

    /// The `rest @ ..` of a pattern: an array if it is part of an array, else a slice.
    fn subslice(&mut self, base: Place, ty: Ty, start: u64, end: Offset, access: Mutability) -> Outcome<(Place, Ty)> {
        let element = self.krate.library.types.element(ty).map_or_else(ill_typed, Ok)?;
        let slice = self.krate.intern(TyKind::Slice(element));
        let pointer = self.krate.intern(TyKind::Ref(access, slice));
        let end_local = self.offset(&base, end);
        let length = self
            .temporary(Ty::USIZE, Rvalue::Binary(BinaryOp::Sub, Operand::Copy(end_local.into()), usize_operand(start)));
        let whole = self.reference(access, base, ty);
        let whole = self.temporary(pointer, Rvalue::Cast(Cast::Pointer, whole));
        let part = self.body.add_local(pointer);
        let args = vec![Operand::Move(whole.into()), usize_operand(start), Operand::Copy(length.into())];
        self.operation(part.into(), Callee::Intrinsic(Intrinsic::Subslice), args);
        let Offset::FromStart(end) = end else { return Ok((Place::from(part).deref(), slice)) };
        let length = self.krate.intern(TyKind::Const(end.saturating_sub(start).into()));
        let array = self.krate.intern(TyKind::Array(element, length));
        let pointer = self.krate.intern(TyKind::Ref(access, array));
        let part = self.temporary(pointer, Rvalue::Cast(Cast::Pointer, Operand::Move(part.into())));
        Ok((Place::from(part).deref(), array))
    }

    /// The `rest @ ..` of a pattern that moves it. Each element moves by itself, so that the array drops only the others.
    fn moved_rest(&mut self, array: &syntax::Place, start: u64, end: Offset) -> Outcome<(Operand, Ty)> {
        const MAX_LENGTH: u64 = 64;
        let Offset::FromStart(end @ ..=MAX_LENGTH) = end else {
            return Err(Unreadable("a pattern moves the rest of a long array".into()));
        };
        let (array, ty) = self.place(array, Mutability::Shared)?;
        let element = self.krate.library.types.element(ty).map_or_else(ill_typed, Ok)?;
        let mut items = Vec::new();
        for position in start..end {
            let index = self.offset(&array, Offset::FromStart(position));
            items.push(Operand::Move(array.clone().project(Projection::Index(index))));
        }
        let length = self.krate.intern(TyKind::Const(items.len() as u128));
        let rest = self.krate.intern(TyKind::Array(element, length));
        Ok((Operand::Move(self.temporary(rest, Rvalue::Array(items)).into()), rest))
    }

    /// MIR does not print the type of a named constant, so `expected` is needed for one that we have not read.
    pub(super) fn operand(&mut self, operand: &syntax::Operand, expected: Option<Ty>) -> Outcome<(Operand, Ty)> {
        let (operand, ty) = match operand {
            syntax::Operand::Move(syntax::Place { local, projections })
                if let [to_array @ .., syntax::Projection::Subslice(start, end)] = &projections[..] =>
            {
                self.moved_rest(&syntax::Place { local: *local, projections: to_array.to_vec() }, *start, *end)?
            }
            syntax::Operand::Copy(place) => {
                self.place(place, Mutability::Shared).map(|(place, ty)| (Operand::Copy(place), ty))?
            }
            syntax::Operand::Move(place) => {
                self.place_for(place, Use::Move).map(|(place, ty)| (Operand::Move(place), ty))?
            }
            syntax::Operand::Literal(literal, ty) => {
                let ty = self.ty(ty)?;
                (self.literal(literal, ty)?, ty)
            }
            syntax::Operand::Named(path) => self.named_constant(path, expected)?,
        };
        if let Some(expected) = expected {
            self.relate(expected, ty);
        }
        Ok((operand, ty))
    }

    pub(super) fn computed(&mut self, ty: Ty, callee: Callee) -> Operand {
        let value = self.body.add_local(ty);
        self.operation(value.into(), callee, Vec::new());
        Operand::Move(value.into())
    }

    fn literal(&mut self, literal: &Literal, ty: Ty) -> Outcome<Operand> {
        let types = &self.krate.library.types;
        let is_bytes = types.pointee(ty).and_then(|target| types.element(target)) == Some(Ty::U8);
        let is_empty_record = match self.kind(ty) {
            TyKind::Tuple(fields) | TyKind::Closure { captures: fields, .. } => fields.is_empty(),
            TyKind::FnItem(_) => true,
            _ => self.adt(ty).is_some_and(|adt| matches!(&adt.variants[..], [only] if only.fields.is_empty())),
        };
        let value = match literal {
            Literal::Bits(bits)
                if matches!(self.kind(ty), TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_)) =>
            {
                Some(Value::Scalar(self.extend(*bits, ty)))
            }
            Literal::ZeroSized if is_empty_record => Some(Value::empty()),
            // It is a function that we misread, and whose checks would look unreachable.
            Literal::ZeroSized if matches!(self.kind(ty), TyKind::FnPtr { .. }) => return ill_typed(),
            Literal::Branch(parts) if is_bytes => {
                let byte = |part: &Literal| if let Literal::Bits(bits) = part { Some(*bits as u8) } else { None };
                parts.iter().map(byte).collect::<Option<Vec<u8>>>().map(|bytes| Value::bytes(&bytes))
            }
            Literal::Allocation(number) => match self.mir.allocations.get(number) {
                Some(Allocation::Bytes(bytes)) if is_bytes => Some(Value::bytes(bytes)),
                Some(Allocation::Bytes(_)) => None,
                Some(Allocation::Static(path)) => {
                    let callee = self.global(path, "static")?;
                    return Ok(self.computed(ty, callee));
                }
                _ => return Err(Unreadable("a constant points to memory that we cannot read".into())),
            },
            _ => None,
        };
        Ok(match value {
            Some(value) => Operand::Constant(ty, value),
            None => {
                let what = format!("a constant of type `{}`", self.krate.library.type_head(ty));
                self.computed(ty, Callee::Unsupported { what, mentions: Vec::new() })
            }
        })
    }

    pub(super) fn global(&mut self, path: &syntax::Path, sort: &str) -> Outcome<Callee> {
        let item = self.item(path)?;
        // A dependency's constant may hold the code of its type arguments, which must escape as they do in a call.
        let library = &*self.krate.library;
        let may_be_ours = |kind: &TyKind| match kind {
            TyKind::Adt(id, _) => library.adts[*id].adt.origin == Origin::Package,
            _ => matches!(kind, TyKind::Generic(_) | TyKind::Dyn(_) | TyKind::Closure { .. } | TyKind::FnItem(_)),
        };
        let has_our_code = |args: &[Ty]| args.iter().any(|&arg| library.types.mentions(arg, &may_be_ours));
        Ok(match item {
            ItemRef::Foreign { path, args } if path.starts_with("std::") || !has_our_code(&args) => {
                Callee::Unsupported { what: format!("the {sort} `{path}`"), mentions: Vec::new() }
            }
            item => Callee::Item(item),
        })
    }

    fn named_constant(&mut self, path: &syntax::Path, expected: Option<Ty>) -> Outcome<(Operand, Ty)> {
        let (callee, declared) =
            match self.param_position(path, Space::Value)?.map(|position| (position, self.params[position].kind)) {
                Some((position, ParamKind::Const(ty))) => {
                    (Callee::Property(Property::Value(self.krate.param(position))), Some(ty))
                }
                _ => {
                    let callee = self.global(path, "constant")?;
                    let declared =
                        if let Callee::Item(item) = &callee { self.declared_constant_ty(item) } else { None };
                    (callee, declared)
                }
            };
        let ty = declared
            .or(expected)
            .unwrap_or_else(|| self.krate.intern(TyKind::Unknown(format!("the constant `{}`", path.name()))));
        Ok((self.computed(ty, callee), ty))
    }

    fn declared_constant_ty(&mut self, item: &ItemRef) -> Option<Ty> {
        let library = &mut *self.krate.library;
        let (id, args) = match item {
            ItemRef::Direct(id, args) => (*id, args),
            ItemRef::OfTrait { bound, name, .. } => (library.traits[bound.id].item(name)?, &bound.args),
            ItemRef::Constructor { .. } | ItemRef::Foreign { .. } => return None,
        };
        let declared = &library.items[id];
        let is_unread_inline = matches!(declared.parent, generic::Parent::Item(_))
            && !matches!(declared.definition, generic::Definition::Body(_));
        let is_known =
            !is_unread_inline && !library.types.mentions(declared.output, &|kind| matches!(kind, TyKind::Unknown(_)));
        is_known.then(|| library.types.substitute(declared.output, args))
    }
}
