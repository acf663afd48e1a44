//! Traits that outside code cannot implement, because it cannot name them or one of their supertraits.

use crate::Mono;
use crate::traits::Truth;
use aplomb_ir::generic::{Bound, Item, ItemId, ItemKind, Parent, TraitId};
use aplomb_ir::*;

/// With more instances than this, an entry keeps its opaque parameters.
const MAX_INSTANCES: usize = 16;

impl Mono<'_> {
    /// All the types that can implement a trait, if the package lists them.
    fn sealed_types(&mut self, id: TraitId) -> Option<Vec<Ty>> {
        let declared = &self.library.traits[id];
        if declared.origin != Origin::Package {
            return None;
        }
        let own = (declared.public_path.is_none()).then(|| self.listed_types(id)).flatten();
        own.or_else(|| self.supertraits(id).into_iter().find_map(|parent| self.sealed_types(parent.trait_ref.id)))
    }

    /// `None` if an impl is generic, or for a type that we do not understand.
    fn listed_types(&mut self, id: TraitId) -> Option<Vec<Ty>> {
        let mut types = Vec::new();
        for block in self.impls_of(id).into_iter().map(|block| &self.library.impls[block]) {
            if !block.generics.params.is_empty() {
                return None;
            }
            let ty = Some(self.concrete(block.self_ty, &[])).filter(|&ty| !self.mentions_unknown(ty))?;
            if !types.contains(&ty) {
                types.push(ty);
            }
        }
        Some(types).filter(|types| !types.is_empty())
    }

    /// The types that can be behind a trait object, if its trait is sealed.
    pub fn sealed_sources(&mut self, erased: Ty) -> Option<Vec<Ty>> {
        let TyKind::Dyn(DynTy { principal: Some(id), args, .. }) = self.kind(erased).clone() else { return None };
        // Outside code may implement a generic trait for a sealed type, at an argument of its own.
        let mut types = self.sealed_types(id).filter(|_| args.is_empty())?;
        types.retain(|&ty| !self.is_unsized(ty) && self.holds(&TraitRef { id, args: vec![ty] }) != Truth::No);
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
            // A `?Sized` parameter may be a trait object too.
            let is_listed = is_sized || (param == 0 && self.has_listed_self(item));
            let is_free = is_alone && is_listed && choices[0][param as usize].is_none();
            let types = self.sealed_types(bound.trait_ref.id).filter(|_| is_free);
            let Some(mut types) = types.filter(|types| choices.len() * types.len() <= MAX_INSTANCES) else { continue };
            types.retain(|&ty| !(is_sized && self.is_unsized(ty)) && self.may_meet_bounds(id, param, ty));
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

    /// Whether the item is a provided method whose `Self` is never a trait object. Called on an object of its own trait,
    /// it sees the type behind that. But an object of another trait may have the seal, and an impl of this one.
    fn has_listed_self(&mut self, item: &Item) -> bool {
        let Parent::Trait(own) = item.parent else { return false };
        let needs_size = |bound: &Bound| {
            self.std_trait(bound.trait_ref.id) == Some(StdItem::Sized)
                && *self.kind(bound.trait_ref.args[0]) == TyKind::Generic(GenericTy::Param(0))
        };
        if item.generics.bounds.iter().any(needs_size) {
            return true;
        }
        let shares_seal = |this: &Self, other: TraitId| {
            let seals = this.ancestors(own).into_iter().filter(|&id| this.library.traits[id].origin == Origin::Package);
            let inherited = this.ancestors(other);
            !inherited.contains(&own) && seals.into_iter().any(|seal| inherited.contains(&seal))
        };
        let mut nameable = self.library.traits.iter_enumerated().filter(|(_, other)| other.public_path.is_some());
        let has_rival = nameable.any(|(id, other)| other.origin == Origin::Package && shares_seal(self, id));
        self.listed_types(own).is_some() && !has_rival
    }

    /// The trait and its supertraits.
    pub fn ancestors(&self, id: TraitId) -> Vec<TraitId> {
        let inherited = self.supertraits(id).into_iter().flat_map(|parent| self.ancestors(parent.trait_ref.id));
        inherited.chain([id]).collect()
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
