//! From a printed path to the function, constant or constructor that it names.
//!
//! The syntax does not say what the part before the last `::` is, so [`Lowering::item`] asks in this order:
//!
//! ```text
//! f::{closure#0}            a closure or inline constant of this very function
//! <T as Trait>::get         a trait's item, which `mono` resolves
//! ring::helper              a function in a module, or a tuple struct's constructor
//! Ring::<u8>::push          a member of a type: a variant, or the item of the one inherent impl that fits `Ring<u8>`
//! other::unread             code that we have not read, known only by its path
//! ```

use super::paths::{Target, unresolved};
use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::hir;
use crate::link::{Def, Space, is_std};
use crate::mir::syntax::{self, Path, Segment};
use aplomb_ir::generic::{ItemId, Parent};
use aplomb_ir::{ItemRef, Match, Ty, TyKind};

fn without_last(path: &Path) -> Option<(Path, &Segment)> {
    let (last, rest) = path.segments.split_last()?;
    Some((Path { qualifier: path.qualifier.clone(), segments: rest.to_vec() }, last))
}

impl Lowering<'_, '_> {
    /// A closure or inline constant, which can only be one of this function's own.
    pub(super) fn unnamed_item(&self, path: &Path) -> Outcome<ItemId> {
        let named = path.segments.iter().rposition(|segment| !segment.name.starts_with('{')).map_or(0, |last| last + 1);
        let mut enclosing = &*self.item.path;
        while hir::last_segment(enclosing).starts_with("{c") {
            enclosing = hir::parent_path(enclosing);
        }
        match self
            .krate
            .namespace
            .defined(Space::Value, &format!("{enclosing}::{}", syntax::join(&path.segments[named..])))
        {
            Some(Def::Item(id)) => Ok(id),
            _ => unresolved(path),
        }
    }

    /// A function, constructor, constant or static.
    pub(super) fn item(&mut self, path: &Path) -> Outcome<ItemRef> {
        let Some((parent, last)) = without_last(path) else { return unresolved(path) };
        if let Some(discriminant) = self.discriminant_constant(&parent).filter(|_| last.name.starts_with("{constant")) {
            return Ok(discriminant);
        } else if last.name.starts_with('{') {
            return Ok(ItemRef::Direct(self.unnamed_item(path)?, self.own_args()));
        }
        let args = self.tys(&last.args)?;
        if let (Some(qualifier), true) = (&path.qualifier, parent.segments.is_empty()) {
            return Ok(match &qualifier.as_trait {
                Some(trait_path) => ItemRef::OfTrait {
                    bound: self.qualified_trait(&qualifier.self_ty, trait_path)?,
                    name: last.name.clone(),
                    args,
                },
                None => {
                    let self_ty = self.ty(&qualifier.self_ty)?;
                    self.member(self_ty, &last.name, args)?
                }
            });
        }
        if self.is_ambiguous(Space::Type, &parent) {
            return unresolved(&parent);
        }
        let is_type = |this: &Self| match this.locate(Space::Type, &parent) {
            Ok(Target::Known(def)) => !matches!(def, Def::Module(_) | Def::Trait(_)),
            Ok(Target::Foreign(names)) => this.is_foreign_type(&names, &last.name),
            Err(_) => false,
        };
        match self.locate(Space::Value, path) {
            Ok(Target::Known(Def::Item(id))) if self.krate.library.items[id].parent == Parent::Module => {
                Ok(ItemRef::Direct(id, args))
            }
            Ok(Target::Known(Def::Adt(_))) => Ok(ItemRef::Constructor { adt: self.path_ty(path)?, variant: 0 }),
            _ if is_type(self) => {
                let self_ty = self.path_ty(&parent)?;
                self.member(self_ty, &last.name, args)
            }
            Ok(Target::Foreign(_)) if matches!(self.locate(Space::Type, path), Ok(Target::Known(Def::Adt(_)))) => {
                Ok(ItemRef::Constructor { adt: self.path_ty(path)?, variant: 0 })
            }
            Ok(Target::Foreign(names)) if self.is_core() || !self.is_local_module(&parent) => {
                Ok(ItemRef::Foreign { path: foreign_path(names), args })
            }
            _ => unresolved(path),
        }
    }

    /// `Level::High as u8` reads `Level::High::{constant#0}`, the constant after the variant's `=`.
    fn discriminant_constant(&self, variant: &Path) -> Option<ItemRef> {
        let (parent, variant) = without_last(variant).filter(|(parent, _)| !parent.segments.is_empty())?;
        match self.locate(Space::Type, &parent).ok()? {
            Target::Known(Def::Adt(id)) => {
                let decl = &self.krate.library.adts[id];
                let position = decl.adt.variants.iter().position(|declared| declared.name == variant.name)?;
                Some(ItemRef::Direct(decl.variants.get(position)?.discriminant?, Vec::new()))
            }
            Target::Foreign(names) if self.is_foreign_type(&names, &variant.name) => {
                Some(ItemRef::Foreign { path: format!("{}::{}", foreign_path(names), variant.name), args: Vec::new() })
            }
            _ => None,
        }
    }

    /// A variant's constructor, or a member of an inherent impl.
    fn member(&mut self, self_ty: Ty, name: &str, own_args: Vec<Ty>) -> Outcome<ItemRef> {
        if let Some(variant) = self.variant_named(self_ty, name) {
            return Ok(ItemRef::Constructor { adt: self_ty, variant });
        }
        let library = &*self.krate.library;
        let candidates = self.krate.symbols.inherent.get(name).into_iter().flatten().filter_map(|&id| {
            let block = &library.impls[id];
            let mut matched = Match::new(block.generics.params.len());
            matched.unify(&library.types, block.self_ty, self_ty).then_some((block, matched.args))
        });
        let mut candidates: Vec<_> = candidates.collect();
        // `impl<T> Box<T>` is not for a `Box<[T]>`, though it matches.
        if candidates.len() > 1 {
            candidates.retain(|(_, args)| !args.iter().flatten().any(|&arg| library.types.is_unsized(arg)));
        }
        let is_own = match library.types[self_ty] {
            TyKind::Adt(id, _) => library.adts[id].adt.origin == aplomb_ir::Origin::Package,
            _ => false,
        };
        match &candidates[..] {
            [(block, args)] if let Some(item) = block.item(name) => {
                let args: Vec<Ty> = args.iter().map(|arg| arg.unwrap_or(Ty::INFERRED)).collect();
                let mut args = [args, own_args].concat();
                // The models leave out allocators.
                args.truncate(library.items[item].generics.params.len());
                Ok(ItemRef::Direct(item, args))
            }
            _ if is_own || candidates.iter().any(|(block, _)| block.origin == aplomb_ir::Origin::Package) => {
                Err(Unreadable(format!("cannot tell which impl has `{name}`")))
            }
            _ => {
                let path = format!("{}::{name}", library.type_head(self_ty));
                Ok(ItemRef::Foreign { path, args: [vec![self_ty], own_args].concat() })
            }
        }
    }

    pub(super) fn variant_named(&self, ty: Ty, name: &str) -> Option<u32> {
        let adt = self.adt(ty).filter(|adt| adt.kind == aplomb_ir::AdtKind::Enum)?;
        adt.variants.iter().position(|variant| variant.name == name).map(|position| position as u32)
    }

    /// The type that an aggregate's path builds: `Point::<u8>`, or `Option::<u8>::Some`.
    pub(super) fn constructed_ty(&mut self, path: &Path) -> Outcome<Ty> {
        let Some((parent, _)) = without_last(path) else { return unresolved(path) };
        if self.is_ambiguous(Space::Type, &parent) {
            return unresolved(&parent);
        }
        let is_variant = match self.locate(Space::Type, &parent) {
            Ok(Target::Known(def)) => matches!(def, Def::Adt(_)),
            Ok(Target::Foreign(names)) => self.is_foreign_type(&names, path.name()),
            Err(_) => false,
        };
        self.path_ty(if is_variant { &parent } else { path })
    }
}

fn foreign_path(mut names: Vec<String>) -> String {
    if is_std(&names[0]) {
        "std".clone_into(&mut names[0]);
    }
    names.join("::")
}
