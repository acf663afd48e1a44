//! Finds the structs that can have no invariant, since code that we do not follow may make or change one: unsafe code
//! on the word of a trait such as `Pod`, or a body that we cannot read.

use crate::Mono;
use crate::escape::Reliance;
use aplomb_ir::generic::ItemId;
use aplomb_ir::*;
use rustc_hash::FxHashSet;

impl Mono<'_> {
    pub fn find_forgeable_types(&mut self) {
        let library = self.library;
        // Such a macro is like an unread body.
        if self.program.roots_cover_api && library.fallible_macros.iter().any(|exported| exported.has_unsafe) {
            for adt in self.program.adts.iter_mut() {
                adt.is_forgeable = true;
            }
        }
        for block in library.impls.iter().filter(|block| block.origin == Origin::Package && block.is_unsafe) {
            let Some(header) = &block.trait_ref else { continue };
            if library.traits[header.id].origin == Origin::Std {
                continue;
            }
            let args = self.opaque_args(&block.generics);
            for ty in self.concrete_all(&header.args, &args) {
                self.forge(ty);
            }
            let this = self.concrete(block.self_ty, &args);
            if matches!(self.kind(this), TyKind::Opaque { .. } | TyKind::Unknown(_)) && !self.forge_candidates(this) {
                for adt in self.program.adts.iter_mut() {
                    adt.is_forgeable = true;
                }
            }
        }
    }

    /// An unread body may do anything with the fields that it can name, and with `unsafe` to any others.
    pub fn spoil_invariants_near(&mut self, unread: ItemId) {
        let item = &self.library.items[unread];
        // It may also use a generic function that makes any type from bytes.
        let can_forge = item.may_use_unsafe || self.escapes.has_opaque_bytes;
        for (id, decl) in self.library.adts.iter_enumerated() {
            let rest = item.module.strip_prefix(&decl.private_to);
            let can_name =
                decl.private_to.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
            self.program.adts[id].is_forgeable |= can_forge || can_name;
        }
    }

    /// An opaque type is made from bytes. Its bounds may promise that it is one of a few of the package's types.
    /// Returns whether they do.
    pub fn forge_candidates(&mut self, opaque: Ty) -> bool {
        self.rely_on(Reliance::Forged(opaque));
        for ty in self.candidates(opaque) {
            self.forge(ty);
        }
        self.has_only_candidates(opaque)
    }

    fn forge(&mut self, ty: Ty) {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            if let TyKind::Adt(id, args) = self.kind(ty).clone() {
                self.program.adts[id].is_forgeable = true;
                if self.depth(ty) <= crate::types::MAX_DEPTH {
                    let fields = self.library.adts[id].variants.iter().flat_map(|variant| &variant.fields);
                    pending.extend(fields.map(|&field| self.concrete(field, &args)));
                }
            }
            pending.extend(self.kind(ty).children());
        }
    }
}
