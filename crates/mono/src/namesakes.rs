//! The types and traits of unread crates, which we cannot always tell apart.

use crate::Mono;
use aplomb_ir::generic::ImplId;
use aplomb_ir::*;
use rustc_hash::FxHashSet;

impl Mono<'_> {
    /// Whether an impl that seems to fit may be for a namesake of the trait, or of one of the types.
    pub fn may_be_namesake(&self, bound: &TraitRef) -> bool {
        let declared = &self.library.traits[bound.id];
        let has_namesake = bound.args.iter().any(|&arg| self.mentions_namesake(arg));
        if declared.origin == Origin::Dependency && !declared.declared {
            return has_namesake || self.is_shared_name(&declared.name);
        }
        has_namesake && self.impls_for(bound).into_iter().any(|id| self.fits_by_name(id, bound))
    }

    /// Whether the impl fits only if two types that look alike are one. `impl<T> Clone for Vec<T>` fits any `Vec<Error>`,
    /// but `impl<T> From<T> for T` fits `Error: From<Error>` only if both are the same `Error`.
    fn fits_by_name(&self, id: ImplId, bound: &TraitRef) -> bool {
        let (block, types) = (&self.library.impls[id], &self.program.types);
        let header = block.trait_ref.as_ref().map_or(&[][..], |implemented| &implemented.args);
        let mut matched = Match::new(block.generics.params.len());
        if !header.iter().zip(&bound.args).all(|(&pattern, &ty)| matched.unify(types, pattern, ty)) {
            return false;
        }
        let (mut pending, mut seen_params) = (header.to_vec(), FxHashSet::default());
        while let Some(part) = pending.pop() {
            if let TyKind::Generic(GenericTy::Param(position)) = types[part] {
                let arg = matched.args.get(position as usize).copied().flatten();
                if !seen_params.insert(position) && arg.is_some_and(|arg| self.mentions_namesake(arg)) {
                    return true;
                }
            }
            pending.extend(types[part].children());
        }
        let mut compared = header.iter().copied().chain(matched.deferred.iter().map(|&(_, actual)| actual));
        compared.any(|ty| self.mentions_namesake(ty))
    }

    fn is_shared_name(&self, path: &str) -> bool {
        self.library.namesakes.contains(path.rsplit_once("::").map_or(path, |(_, name)| name))
    }

    fn mentions_namesake(&self, ty: Ty) -> bool {
        let is_namesake = |kind: &TyKind| match *kind {
            TyKind::Adt(id, _) => {
                let adt = &self.program.adts[id];
                adt.origin == Origin::Dependency && adt.kind == AdtKind::Foreign && self.is_shared_name(&adt.name)
            }
            TyKind::Dyn(DynTy { principal: Some(id), .. }) => {
                let declared = &self.library.traits[id];
                declared.origin == Origin::Dependency && !declared.declared && self.is_shared_name(&declared.name)
            }
            _ => false,
        };
        !self.library.namesakes.is_empty() && self.program.types.mentions(ty, &is_namesake)
    }

    /// Whether no other type looks like it. The namesakes in an unread dependency do.
    pub fn is_told_apart(&self, ty: Ty) -> bool {
        let is_unread = |kind: &TyKind| {
            let TyKind::Adt(id, _) = *kind else { return false };
            self.program.adts[id].kind == AdtKind::Foreign && self.program.adts[id].origin == Origin::Dependency
        };
        !self.mentions_unknown(ty) && !self.program.types.mentions(ty, &is_unread)
    }
}
