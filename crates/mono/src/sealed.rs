//! Traits that outside code cannot implement, because it cannot name them or one of their supertraits.

use crate::Mono;
use crate::traits::Truth;
use aplomb_ir::generic::{ItemId, ItemKind, TraitId};
use aplomb_ir::*;

/// With more instances than this, an entry keeps its opaque parameters.
const MAX_INSTANCES: usize = 16;

impl Mono<'_> {
    /// All the types that can implement a trait, if the package lists them.
    fn sealed_types(&mut self, id: TraitId) -> Option<Vec<Ty>> {
        let declared = &self.library.traits[id];
        (declared.origin == Origin::Package).then_some(())?;
        let own = (declared.public_path.is_none()).then(|| self.listed_types(id)).flatten();
        own.or_else(|| self.supertraits(id).into_iter().find_map(|parent| self.sealed_types(parent.trait_ref.id)))
    }

    /// `None` if an impl is generic, or for a type that we do not understand.
    fn listed_types(&mut self, id: TraitId) -> Option<Vec<Ty>> {
        let mut types = Vec::new();
        for block in self.impls_of(id).into_iter().map(|block| &self.library.impls[block]) {
            block.generics.params.is_empty().then_some(())?;
            let ty = Some(self.concrete(block.self_ty, &[])).filter(|&ty| !self.mentions_unknown(ty))?;
            types.extend((!types.contains(&ty)).then_some(ty));
        }
        Some(types).filter(|types| !types.is_empty())
    }

    /// The types that can be behind a trait object, if its trait is sealed.
    pub fn sealed_sources(&mut self, erased: Ty) -> Option<Vec<Ty>> {
        let TyKind::Dyn(DynTy { principal: Some(id), args, .. }) = self.kind(erased).clone() else { return None };
        // Outside code may implement a generic trait for a sealed type, at an argument of its own.
        let mut types = self.sealed_types(id).filter(|_| args.is_empty())?;
        types.retain(|&ty| {
            !self.program.types.is_unsized(ty) && self.holds(&TraitRef { id, args: vec![ty] }) != Truth::No
        });
        Some(types).filter(|types| !types.is_empty())
    }

    /// Instances that together stand for all of an item's: one for each choice of the parameters that are sealed.
    pub fn covering_instances(&mut self, id: ItemId) -> Vec<FunctionId> {
        let item = &self.library.items[id];
        let mut choices = vec![vec![None; item.generics.params.len()]];
        for bound in item.generics.bounds.iter().filter(|_| matches!(item.kind, ItemKind::Function { .. })) {
            let TyKind::Generic(GenericTy::Param(param)) = *self.kind(bound.trait_ref.args[0]) else { continue };
            // MIR prints two `impl Trait` alike, so they cannot be given different types.
            let params = &item.generics.params;
            let is_alone = params.iter().filter(|other| other.name == params[param as usize].name).count() == 1;
            let is_sized = params[param as usize].kind != (generic::ParamKind::Type { sized: false });
            // A `?Sized` parameter may be a trait object too. A trait's own methods see the type behind that.
            let is_listed = is_sized || params[param as usize].name == "Self";
            let is_free = is_alone && is_listed && choices[0][param as usize].is_none();
            let types = self.sealed_types(bound.trait_ref.id).filter(|_| is_free);
            let Some(mut types) = types.filter(|types| choices.len() * types.len() <= MAX_INSTANCES) else { continue };
            types.retain(|&ty| !(is_sized && self.program.types.is_unsized(ty)) && self.may_meet_bounds(id, param, ty));
            if !types.is_empty() {
                let with = |choice: &Vec<Option<Ty>>, ty| {
                    let mut choice = choice.clone();
                    choice[param as usize] = Some(ty);
                    choice
                };
                choices = choices.iter().flat_map(|choice| types.iter().map(move |&ty| with(choice, ty))).collect();
            }
        }
        if choices[0].iter().all(Option::is_none) {
            return vec![self.generic_instance(id)];
        }
        let instance = |chosen: Vec<Option<Ty>>| {
            let args = self.opaque_args_but(&item.generics, &chosen);
            self.item_function(id, args)
        };
        choices.into_iter().map(instance).collect()
    }

    fn may_meet_bounds(&mut self, item: ItemId, param: u32, ty: Ty) -> bool {
        self.library.items[item].generics.bounds.iter().all(|bound| match bound.trait_ref.args[..] {
            [only] if *self.kind(only) == TyKind::Generic(GenericTy::Param(param)) => {
                self.holds(&TraitRef { id: bound.trait_ref.id, args: vec![ty] }) != Truth::No
            }
            _ => true,
        })
    }
}
