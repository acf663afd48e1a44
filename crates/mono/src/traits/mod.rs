//! The trait solver: which impl does a call go to, and what is an associated type?
//!
//! rustc has already checked that each bound in a body holds, so we only have to find out why. But we know less than
//! rustc: not all of std's impls, nor all that is true of an entry's type parameters, which are *opaque*. So there is a
//! third truth value, and a call whose impl we cannot be sure of becomes a call of unseen code.
//!
//! [`selection`] chooses impls, [`assumptions`] records what is known of opaque types, and [`projection`] finds
//! associated types. This file has their tables, and the supertraits.

mod assumptions;
mod projection;
mod selection;

use crate::Mono;
use aplomb_ir::generic::{Bound, ImplId, Library, TraitId};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, Debug)]
pub enum Selection {
    Impl {
        id: ImplId,
        args: Vec<Ty>,
        truth: Truth,
    },
    /// The caller of an entry vouches for it.
    Assumed,
    /// A trait object's own trait.
    Object,
    /// A closure, function item or function pointer, for one of the `Fn` traits.
    Callable,
    Unresolved(Truth),
}

#[derive(Default)]
pub struct Solver {
    impls_of: FxHashMap<TraitId, Vec<ImplId>>,
    /// The same again, by the ADT that they are for, or under `None` if their `Self` is no ADT.
    impls_by_adt: FxHashMap<(TraitId, Option<AdtId>), Vec<ImplId>>,
    pub drop_trait: Option<TraitId>,
    pub has_destructor: FxHashSet<AdtId>,
    selections: FxHashMap<TraitRef, Selection>,
    nesting: u32,
    /// Opaque types are never shared between entries, so one set of assumptions serves them all.
    assumed: FxHashSet<TraitRef>,
    /// The same, by their `Self`.
    pub bounds_on: FxHashMap<Ty, Vec<TraitRef>>,
    pub maybe_unsized: FxHashSet<Ty>,
    /// The associated types that assumptions fix, not normalized yet.
    bindings: FxHashMap<(TraitRef, String), Ty>,
    /// Those that they leave open.
    opaque_projections: FxHashMap<(TraitRef, String, Vec<Ty>), Ty>,
    /// The inverse of that.
    pub projected: FxHashMap<Ty, (TraitRef, String, Vec<Ty>)>,
}

impl Solver {
    pub fn new(library: &Library, types: &Types, drop_trait: Option<TraitId>) -> Solver {
        let mut impls_by_adt: FxHashMap<_, Vec<ImplId>> = FxHashMap::default();
        let mut impls_of: FxHashMap<TraitId, Vec<ImplId>> = FxHashMap::default();
        for (id, block) in library.impls.iter_enumerated() {
            if let Some(implemented) = &block.trait_ref {
                impls_of.entry(implemented.id).or_default().push(id);
                impls_by_adt.entry((implemented.id, adt_of(&types[implemented.args[0]]))).or_default().push(id);
            }
        }
        let destructors = drop_trait.and_then(|id| impls_of.get(&id)).into_iter().flatten();
        let has_destructor = destructors.filter_map(|&id| adt_of(&types[library.impls[id].self_ty])).collect();
        Solver { impls_of, impls_by_adt, drop_trait, has_destructor, ..Solver::default() }
    }
}

fn adt_of(kind: &TyKind) -> Option<AdtId> {
    if let TyKind::Adt(id, _) = *kind { Some(id) } else { None }
}

impl<'l> Mono<'l> {
    pub fn is_fn_trait(&self, id: TraitId) -> bool {
        self.std_trait(id).is_some_and(StdItem::is_fn_trait)
    }

    pub fn impls_of(&self, id: TraitId) -> Vec<ImplId> {
        self.solver.impls_of.get(&id).cloned().unwrap_or_default()
    }

    /// The impls of the trait, less those for another ADT than the bound's `Self`. A trait may have thousands.
    pub fn impls_for(&self, bound: &TraitRef) -> Vec<ImplId> {
        let listed = |adt| self.solver.impls_by_adt.get(&(bound.id, adt)).into_iter().flatten().copied();
        let mut impls = Vec::from_iter(listed(None));
        if let Some(adt) = adt_of(self.kind(bound.args[0])) {
            impls.extend(listed(Some(adt)));
            impls.sort();
        }
        impls
    }

    /// The bounds that a trait puts on `Self`.
    pub fn supertraits(&self, id: TraitId) -> Vec<&'l Bound> {
        let on_self = |bound: &&Bound| *self.kind(bound.trait_ref.args[0]) == TyKind::Generic(GenericTy::Param(0));
        self.library.traits[id]
            .generics
            .bounds
            .iter()
            .filter(on_self)
            .filter(|bound| bound.trait_ref.id != id)
            .collect()
    }

    /// `bound` and all its supertraits, in an order that does not depend on the arguments.
    pub fn with_supertraits(&mut self, bound: &TraitRef) -> Vec<TraitRef> {
        let mut all = vec![bound.clone()];
        for parent in self.supertraits(bound.id) {
            let parent = self.concrete_bound(&parent.trait_ref, &bound.args);
            all.extend(self.with_supertraits(&parent));
        }
        all
    }

    /// `bound` itself or the supertrait that passes `test`.
    fn find_inherited(&mut self, bound: &TraitRef, test: &impl Fn(&Self, &TraitRef) -> bool) -> Option<TraitRef> {
        if test(self, bound) {
            return Some(bound.clone());
        }
        self.supertraits(bound.id).into_iter().find_map(|parent| {
            // Left as written, since `trait Num: Add<Self::Unit>` would otherwise ask for itself.
            let args =
                parent.trait_ref.args.iter().map(|&arg| self.program.types.substitute(arg, &bound.args)).collect();
            self.find_inherited(&TraitRef { id: parent.trait_ref.id, args }, test)
        })
    }
}
