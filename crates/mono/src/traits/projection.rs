//! Associated types, such as `<I as Iterator>::Item`.
//!
//! One is what an assumption fixes it to, or else what the selected impl says. If the bound is only assumed, it is a new
//! opaque type, of which we assume what the trait promises. If nothing is selected, it is an unknown type.

use super::Selection;
use crate::Mono;
use crate::candidates::Member;
use aplomb_ir::generic::{Bound, ImplId, named};
use aplomb_ir::*;

const MAX_NAME: usize = 160;

impl Mono<'_> {
    /// The trait that declares the associated type: `Iterator`, for `Item` of a `DoubleEndedIterator`.
    pub(super) fn declaring(&mut self, bound: TraitRef, name: &str) -> TraitRef {
        let declares =
            |this: &Self, bound: &TraitRef| this.library.traits[bound.id].types.iter().any(|declared| declared == name);
        self.find_inherited(&bound, &declares).map_or(bound, |found| self.concrete_bound(&found, &[]))
    }

    /// The associated type `name` of `bound`, where `own_args` are the type's own arguments.
    pub fn project(&mut self, bound: TraitRef, name: &str, own_args: &[Ty]) -> Ty {
        let bound = self.declaring(bound, name);
        if let Some(&fixed) = self.solver.bindings.get(&(bound.clone(), name.to_owned())) {
            return self.normalize(fixed);
        }
        let found = match (self.select(&bound), self.kind(bound.args[0])) {
            (Selection::Impl { id, args, .. }, _) if let Some((method, index)) = generic::anonymous_type(name) => {
                self.returned_type(&bound, id, &args, method, index, own_args)
            }
            (Selection::Impl { id, args, .. }, _) => {
                named(&self.library.impls[id].types, name).map(|ty| self.concrete(ty, &[&args, own_args].concat()))
            }
            (Selection::Object, TyKind::Dyn(object)) => named(&object.bindings, name),
            (Selection::Callable, _) => self.callable_signature(bound.args[0]).map(|(_, output)| output),
            (Selection::Assumed, _) => Some(self.opaque_projection(&bound, name, own_args)),
            _ => None,
        };
        found.unwrap_or_else(|| self.unknown_projection(&bound, name, own_args))
    }

    /// The sum of two unknown sums is another, and so on without end. So beyond some length they share one name.
    fn unknown_projection(&mut self, bound: &TraitRef, name: &str, own_args: &[Ty]) -> Ty {
        let name = self.member_name(bound, name);
        if name.len() > MAX_NAME && bound.args.iter().any(|&arg| self.mentions_unknown(arg)) {
            return self.unknown("an associated type of an unknown type".into());
        }
        let ty = self.unknown(name);
        self.note_unknown_projection(bound, own_args, ty);
        ty
    }

    /// What an impl's method returns where the trait's has its `index`th `impl Trait`.
    fn returned_type(
        &mut self,
        bound: &TraitRef,
        block: ImplId,
        args: &[Ty],
        method: &str,
        index: u32,
        own_args: &[Ty],
    ) -> Option<Ty> {
        let declared = self.library.traits[bound.id].item(method)?;
        let (provided, args) =
            self.library.impls[block].item(method).map_or((declared, &bound.args[..]), |provided| (provided, args));
        let actual = self.item_signature(provided, &[args, own_args].concat()).output;
        let mut matched = Match::new(self.library.items[declared].generics.params.len());
        let pattern = self.program.types.substitute(self.library.items[declared].output, &[]);
        if !matched.unify(&self.program.types, pattern, actual) {
            return None;
        }
        let is_it = |&(pattern, _): &(Ty, Ty)| match *self.kind(pattern) {
            TyKind::Generic(GenericTy::Hidden { index: own, .. }) => own == index,
            _ => false,
        };
        matched.deferred.into_iter().find(is_it).map(|(_, ty)| ty)
    }

    pub fn member_name(&self, bound: &TraitRef, name: &str) -> String {
        self.program.item_name(&ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: Vec::new() })
    }

    fn opaque_projection(&mut self, bound: &TraitRef, name: &str, own_args: &[Ty]) -> Ty {
        let key = (bound.clone(), name.to_owned(), own_args.to_vec());
        if let Some(&known) = self.solver.opaque_projections.get(&key) {
            return known;
        }
        let ty = self.opaque(format!("{}::{name}", self.program.ty_name(bound.args[0])));
        self.solver.projected.insert(ty, key.clone());
        self.solver.opaque_projections.insert(key, ty);
        self.solver.maybe_unsized.insert(ty);
        self.link(bound, Member::Type(name.to_owned(), own_args.to_vec()), ty);
        let is_on_it = |promise: &&Bound| match self.kind(promise.trait_ref.args[0]) {
            TyKind::Generic(GenericTy::Projection { name: own, .. }) => own == name,
            _ => false,
        };
        let promised: Vec<Bound> =
            self.library.traits[bound.id].generics.bounds.iter().filter(is_on_it).cloned().collect();
        self.assume_all(&promised, &[&bound.args, own_args].concat());
        self.let_associated_types_out(bound.id, name);
        ty
    }
}
