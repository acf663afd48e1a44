//! Which impls of `core` and `alloc` can stand beside the models'. To leave one out is always safe.

use crate::hir::Owner;
use crate::link::Crate;
use aplomb_ir::generic::{Bound, Impl};
use aplomb_ir::{GenericTy, Match, Origin, StdItem, TraitRef, Ty, TyKind};

impl Crate<'_> {
    fn may_overlap(&self, left: Ty, right: Ty) -> bool {
        self.library.types.may_be_equal(left, right, &|kind| matches!(kind, TyKind::Generic(_) | TyKind::Unknown(_)))
    }

    pub(super) fn has_model_of_member(&self, block: &Impl, name: &str) -> bool {
        let mut namesakes = self.symbols.inherent.get(name).into_iter().flatten().map(|&id| &self.library.impls[id]);
        namesakes.any(|other| other.origin == Origin::Std && self.may_overlap(other.self_ty, block.self_ty))
    }

    /// Whether another impl may take precedence over it. We cannot tell which rustc would prefer.
    pub(super) fn is_specialisable(&self, block: &Owner) -> bool {
        let members = block.members().into_iter().filter_map(|index| self.owners.get(&index));
        members.flat_map(|member| member.node.all("Default")).any(|keyword| keyword.field("has_value").is_some())
    }

    pub(super) fn may_join_models(&self, owner: &Owner, block: &Impl) -> bool {
        let Some(header) = &block.trait_ref else { return false };
        let declared = &self.library.traits[header.id];
        let is_unknown = |kind: &TyKind| matches!(kind, TyKind::Unknown(_));
        let is_negative = !owner.kind().all("Negative").is_empty();
        if is_negative
            || self.is_specialisable(owner)
            || self.overlay.specialised.contains(&header.id)
            || (declared.is_marker() && !declared.declared)
            || header.args.iter().any(|&arg| self.library.types.mentions(arg, &is_unknown))
        {
            return false;
        }
        if declared.origin != Origin::Std || self.is_for_own_type(block) {
            return true;
        }
        let overlaps = |model: &Impl| model.origin == Origin::Std && self.may_cover(model, header);
        // A model's fields are dropped in its own way.
        declared.std_item() != Some(StdItem::Drop) && !self.library.impls.iter().any(overlaps)
    }

    /// Whether the model may apply to some of the types in `header`.
    fn may_cover(&self, model: &Impl, header: &TraitRef) -> bool {
        let (library, Some(own)) = (&*self.library, &model.trait_ref) else { return false };
        if own.id != header.id
            || !own.args.iter().zip(&header.args).all(|(&left, &right)| self.may_overlap(left, right))
        {
            return false;
        }
        // `impl<T: Arithmetic> Sum for T` is only for the types that the models give that trait of their own.
        let mut matched = Match::new(model.generics.params.len());
        matched.unify(&library.types, own.args[0], header.args[0]);
        let cannot_hold = |bound: &Bound| {
            let TraitRef { id, args } = &bound.trait_ref;
            let TyKind::Generic(GenericTy::Param(position)) = library.types[args[0]] else { return false };
            let Some(&Some(subject)) = matched.args.get(position as usize) else { return false };
            let wanted = TraitRef { id: *id, args: vec![subject] };
            let is_for_it = |other: &Impl| self.may_cover(other, &wanted);
            library.traits[*id].declared
                && library.traits[*id].public_path.is_none()
                && !library.impls.iter().any(is_for_it)
        };
        !model.generics.bounds.iter().any(cannot_hold)
    }

    /// Whether its header has a type that the models do not know.
    pub(super) fn is_for_own_type(&self, block: &Impl) -> bool {
        let is_own =
            |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if self.library.adts[id].adt.origin != Origin::Std);
        block.trait_ref.iter().flat_map(|header| &header.args).any(|&arg| self.library.types.mentions(arg, &is_own))
    }
}
