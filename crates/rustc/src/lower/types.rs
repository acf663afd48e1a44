//! From printed types and bounds to the IR's. A bare name is a type parameter or a primitive, unless it may also be a
//! type at the crate's root, which prints the same. [`paths`](super::paths) resolves any other.

use super::paths::{Target, unresolved};
use super::{Lowering, Outcome};
use crate::hir::{self, DefId};
use crate::link::{Def, Space, is_std};
use crate::mir::syntax::{Path, Type};
use aplomb_ir::generic::{Bound, ItemId, anonymous_type_name};
use aplomb_ir::{GenericTy, TraitRef, Ty, TyKind};

/// The `0` of `::{opaque#0}`.
pub fn hidden_index(suffix: &str) -> Option<u32> {
    suffix.strip_prefix("::{opaque#")?.strip_suffix('}')?.parse().ok()
}

impl Lowering<'_, '_> {
    pub(super) fn tys(&mut self, types: &[Type]) -> Outcome<Vec<Ty>> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    /// Whether it is made of numbers, texts and std's plain containers, so that it brings no crate's code with it.
    fn is_plain_data(&self, ty: Ty) -> bool {
        use aplomb_ir::StdItem;
        let library = &self.krate.library;
        !library.types.mentions(ty, &|kind| match kind {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) | TyKind::Str | TyKind::Const(_) => false,
            TyKind::Tuple(_) | TyKind::Array(..) | TyKind::Slice(_) | TyKind::Ref(..) | TyKind::Box(_) => false,
            TyKind::Adt(id, _) => {
                !matches!(library.adts[*id].adt.std_item(), Some(StdItem::Vec | StdItem::String | StdItem::Option))
            }
            _ => true,
        })
    }

    pub(super) fn ty(&mut self, ty: &Type) -> Outcome<Ty> {
        let kind = match &*self.with_own_name(ty)? {
            Type::Never => TyKind::Never,
            Type::Tuple(fields) => TyKind::Tuple(self.tys(fields)?),
            Type::Array(element, length) => TyKind::Array(self.ty(element)?, self.ty(length)?),
            Type::Slice(element) => TyKind::Slice(self.ty(element)?),
            Type::Ref(mutability, target) => TyKind::Ref(*mutability, self.ty(target)?),
            Type::RawPtr(mutability, target) => TyKind::RawPtr(*mutability, self.ty(target)?),
            Type::Path(path) => return self.path_ty(path),
            Type::Fn { item: Some(path), .. } => TyKind::FnItem(self.item(path)?),
            Type::Fn { inputs, output, item: None } => {
                TyKind::FnPtr { inputs: self.tys(inputs)?, output: self.ty(output)? }
            }
            Type::Closure { path, captures } => {
                let body = self.unnamed_item(path)?;
                TyKind::Closure { body, args: self.own_args(), captures: self.tys(captures)? }
            }
            Type::Coroutine { closure, output } => {
                let (closure, output) = (self.ty(closure)?, self.ty(output)?);
                return self.coroutine_ty(closure, output);
            }
            Type::Witness => TyKind::Unknown("the state of an `async` block".into()),
            Type::Dyn(traits) => {
                let bounds = traits.iter().map(|path| self.bound(Ty::UNIT, path)).collect::<Outcome<_>>()?;
                return Ok(self.krate.trait_object(bounds));
            }
            Type::Hidden { def_id, args } => match DefId::parse(def_id).and_then(|id| self.hidden(id)) {
                Some((owner, index)) => TyKind::Generic(GenericTy::Hidden { owner, index, args: self.tys(args)? }),
                None => {
                    let is_inert = self.tys(args).is_ok_and(|args| args.into_iter().all(|arg| self.is_plain_data(arg)));
                    return Ok(self.krate.foreign_hidden_type(DefId::parse(def_id).filter(|_| is_inert)));
                }
            },
            Type::Unevaluated { def_id } => match DefId::parse(def_id).and_then(|id| self.krate.constant(id)) {
                Some(constant) => return Ok(constant),
                None => TyKind::Unknown("a constant argument".into()),
            },
            Type::Const(bits, ty) => {
                let ty = self.ty(ty)?;
                TyKind::Const(self.extend(*bits, ty))
            }
        };
        Ok(self.krate.intern(kind))
    }

    pub(super) fn own_args(&mut self) -> Vec<Ty> {
        self.krate.identity_args(self.params.len())
    }

    fn hidden(&self, id: DefId) -> Option<(ItemId, u32)> {
        let owner = hir::parent_path(id.path);
        let def = match id.is_local {
            true => self.krate.namespace.defined(Space::Value, owner),
            false => self.krate.linked(Space::Value, DefId { path: owner, ..id }),
        };
        let Def::Item(item) = def.filter(|_| !is_std(id.krate) || id.is_local)? else { return None };
        Some((item, hidden_index(&id.path[owner.len()..])?))
    }

    /// The position of the parameter that `path` names. It prints as a namesake at the crate's root does.
    pub(super) fn param_position(&self, path: &Path, space: Space) -> Outcome<Option<usize>> {
        let Some(name) = path.as_name() else { return Ok(None) };
        let Some(position) = self.params.iter().position(|param| param.name == name) else { return Ok(None) };
        match self.krate.namespace.defined(space, name) {
            Some(Def::Adt(_)) if space == Space::Type => unresolved(path),
            Some(namesake) if self.krate.mentions(self.item.owner, namesake) => unresolved(path),
            _ => Ok(Some(position)),
        }
    }

    pub(super) fn path_ty(&mut self, path: &Path) -> Outcome<Ty> {
        if let Some(position) = self.param_position(path, Space::Type)? {
            return Ok(self.krate.param(position));
        }
        if let Some(name) = path.as_name()
            && let Some(primitive) = self.krate.primitive(name)
        {
            return match self.krate.namespace.defined(Space::Type, name) {
                Some(Def::Adt(_)) => unresolved(path),
                _ => Ok(primitive),
            };
        }
        let Some(last) = path.segments.last() else { return unresolved(path) };
        let args = self.tys(&last.args)?;
        let anonymous = last.name.strip_prefix("{anon_assoc#").and_then(|rest| rest.strip_suffix('}')?.parse().ok());
        if let (Some(qualifier), true) = (&path.qualifier, path.segments.len() == 1 || anonymous.is_some()) {
            let Some(trait_path) = &qualifier.as_trait else { return unresolved(path) };
            let bound = self.qualified_trait(&qualifier.self_ty, trait_path)?;
            let name = anonymous.map_or(last.name.clone(), |index| anonymous_type_name(&path.segments[0].name, index));
            return Ok(self.krate.intern(TyKind::Generic(GenericTy::Projection { bound, name, args })));
        }
        let def = match self.locate(Space::Type, path)? {
            Target::Known(def) => def,
            // One of this crate's, from inside a method that is not around this body.
            Target::Foreign(names) if self.is_local_root(&names[0]) => return unresolved(path),
            Target::Foreign(names) => {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                Def::Adt(self.krate.foreign_adt(names[0], &names[1..]))
            }
        };
        self.krate.symbols.apply(self.krate.library, def, args).map_or_else(|| unresolved(path), Ok)
    }

    pub(super) fn qualified_trait(&mut self, self_ty: &Type, path: &Path) -> Outcome<TraitRef> {
        let self_ty = self.ty(self_ty)?;
        Ok(self.bound(self_ty, path)?.trait_ref)
    }

    fn bound(&mut self, self_ty: Ty, path: &Path) -> Outcome<Bound> {
        let (id, last) = match (self.locate(Space::Type, path)?, path.segments.last()) {
            (Target::Known(Def::Trait(id)), Some(last)) => (id, last),
            (Target::Foreign(names), Some(last)) => {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                (self.krate.foreign_trait(names[0], &names[1..]), last)
            }
            _ => return unresolved(path),
        };
        let args = [self_ty].into_iter().chain(self.tys(&last.args)?).collect();
        let bindings =
            last.bindings.iter().map(|(name, ty)| Ok((name.clone(), self.ty(ty)?))).collect::<Outcome<_>>()?;
        Ok(Bound { trait_ref: self.krate.trait_ref(id, args), bindings })
    }
}
