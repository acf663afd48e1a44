//! The bounds that an entry's caller vouches for.
//!
//! In `pub fn f<I: DoubleEndedIterator<Item = u8>>(it: I)`, `I` is opaque. We note that bound, then its supertrait
//! `I: Iterator`, and that `Item` is `u8`. That is noted under `Iterator`, which declares it, so that it is found through
//! either trait.

use crate::Mono;
use crate::candidates::Member;
use aplomb_ir::generic::Bound;
use aplomb_ir::{GenericTy, TraitRef, Ty, TyKind};

fn is_projection(kind: &TyKind) -> bool {
    matches!(kind, TyKind::Generic(GenericTy::Projection { .. }))
}

impl Mono<'_> {
    pub fn assume_all(&mut self, bounds: &[Bound], args: &[Ty]) {
        // `I: Iterator<Item = u8>` must be known before `I::Item` is looked at, even if it is only a supertrait.
        let (later, first): (Vec<&Bound>, _) = bounds.iter().partition(|bound| {
            bound.trait_ref.args.iter().any(|&arg| self.program.types.mentions(arg, &is_projection))
        });
        for bounds in [first, later] {
            let assumed: Vec<TraitRef> = bounds.into_iter().filter_map(|bound| self.assume(bound, args)).collect();
            for bound in assumed {
                let supertraits: Vec<Bound> = self.supertraits(bound.id).into_iter().cloned().collect();
                self.assume_all(&supertraits, &bound.args);
            }
        }
    }

    /// Returns the bound if it is news.
    fn assume(&mut self, bound: &Bound, args: &[Ty]) -> Option<TraitRef> {
        let trait_ref = self.concrete_bound(&bound.trait_ref, args);
        if !self.mentions_opaque(&trait_ref.args) {
            return None;
        }
        for (name, ty) in &bound.bindings {
            let key = (self.declaring(trait_ref.clone(), name), name.clone());
            let ty = self.program.types.substitute(*ty, args);
            self.link(&key.0, Member::Type(name.clone(), Vec::new()), ty);
            self.solver.bindings.entry(key).or_insert(ty);
        }
        self.solver.selections.remove(&trait_ref);
        if !self.solver.assumed.insert(trait_ref.clone()) {
            return None;
        }
        self.link_arguments(&trait_ref);
        self.solver.bounds_on.entry(trait_ref.args[0]).or_default().push(trait_ref.clone());
        Some(trait_ref)
    }
}
