//! Decides which impl, if any, makes a bound true.
//!
//! rustc has already checked that each bound in a body holds, so we only have to find out why. We do not know all of
//! std's impls, nor all that is true of an opaque type, hence the third truth value. An impl is chosen when its own
//! bounds hold, as coherence then rules out any other. For `Vec<Instant>: Clone`, `impl<T: Clone> Clone for Vec<T>`
//! leaves `Instant: Clone` open, and is chosen since no other impl could have that shape. For `Instant: IntoIterator`,
//! `impl<I: Iterator> IntoIterator for I` has every shape, so it is not, and the call stays unresolved.

use crate::Mono;
use crate::candidates::Member;
use aplomb_ir::generic::{Bound, Impl, ImplId, Library, ParamKind, TraitId, named};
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

fn is_projection(kind: &TyKind) -> bool {
    matches!(kind, TyKind::Generic(GenericTy::Projection { .. }))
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

    /// The trait that declares the associated type: `Iterator`, for `Item` of a `DoubleEndedIterator`.
    fn declaring(&mut self, bound: TraitRef, name: &str) -> TraitRef {
        let declares =
            |this: &Self, bound: &TraitRef| this.library.traits[bound.id].types.iter().any(|declared| declared == name);
        self.find_inherited(&bound, &declares).map_or(bound, |found| self.concrete_bound(&found, &[]))
    }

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
        found.unwrap_or_else(|| {
            let ty = self.unknown(self.member_name(&bound, name));
            self.note_unknown_projection(&bound, own_args, ty);
            ty
        })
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
        matched.unify(&self.program.types, pattern, actual).then_some(())?;
        let is_it = |&(pattern, _): &(Ty, Ty)| matches!(self.kind(pattern), TyKind::Generic(GenericTy::Hidden { index: own, .. }) if *own == index);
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
        let is_on_it = |promise: &&Bound| matches!(self.kind(promise.trait_ref.args[0]), TyKind::Generic(GenericTy::Projection { name: own, .. }) if own == name);
        let promised: Vec<Bound> =
            self.library.traits[bound.id].generics.bounds.iter().filter(is_on_it).cloned().collect();
        self.assume_all(&promised, &[&bound.args, own_args].concat());
        self.let_associated_types_out(bound.id, name);
        ty
    }

    pub fn holds(&mut self, bound: &TraitRef) -> Truth {
        let this = bound.args[0];
        let declared = &self.library.traits[bound.id];
        match self.std_trait(bound.id) {
            _ if self.solver.assumed.contains(bound) => return Truth::Yes,
            _ if declared.is_auto() => return if self.mentions_opaque(&[this]) { Truth::Maybe } else { Truth::Yes },
            Some(StdItem::Sized) => return if self.is_unsized(this) { Truth::No } else { Truth::Yes },
            Some(StdItem::Copy | StdItem::Clone) if self.is_plain(this) => return Truth::Yes,
            _ => {}
        }
        match self.select(bound) {
            Selection::Impl { truth, .. } | Selection::Unresolved(truth) => truth,
            Selection::Assumed | Selection::Object | Selection::Callable => Truth::Yes,
        }
    }

    pub fn select(&mut self, bound: &TraitRef) -> Selection {
        if let Some(known) = self.solver.selections.get(bound) {
            return known.clone();
        }
        if self.solver.nesting > crate::types::MAX_DEPTH {
            return Selection::Unresolved(Truth::Maybe);
        }
        // The answer to a bound that asks for itself.
        let provisional =
            if self.solver.assumed.contains(bound) { Selection::Assumed } else { Selection::Unresolved(Truth::Maybe) };
        self.solver.selections.insert(bound.clone(), provisional);
        self.solver.nesting += 1;
        let selection = self.select_uncached(bound);
        self.solver.nesting -= 1;
        self.solver.selections.insert(bound.clone(), selection.clone());
        selection
    }

    fn select_uncached(&mut self, bound: &TraitRef) -> Selection {
        if self.may_be_namesake(bound) && !self.solver.assumed.contains(bound) {
            return Selection::Unresolved(Truth::Maybe);
        }
        match self.kind(bound.args[0]).clone() {
            TyKind::Closure { .. } | TyKind::FnItem(_) | TyKind::FnPtr { .. } if self.is_fn_trait(bound.id) => {
                return Selection::Callable;
            }
            TyKind::Dyn(DynTy { principal: Some(id), args, .. }) => {
                let principal = TraitRef { id, args: [&bound.args[..1], &args].concat() };
                if self.find_inherited(&principal, &|_, inherited| inherited == bound).is_some() {
                    return Selection::Object;
                }
            }
            _ => {}
        }
        let mut candidates: Vec<_> =
            self.impls_for(bound).into_iter().filter_map(|id| Some((id, self.apply_impl(id, bound)?))).collect();
        // An opaque type may be unsized, and so be outside an impl that seems to cover it.
        if self.solver.assumed.contains(bound) {
            candidates.retain(|(id, (args, _))| !self.may_need_sized(*id, args));
        }
        if candidates.iter().any(|(_, (_, truth))| *truth == Truth::Yes) {
            candidates.retain(|(_, (_, truth))| *truth == Truth::Yes);
        } else if self.solver.assumed.contains(bound) {
            return Selection::Assumed;
        }
        match &candidates[..] {
            [(id, (args, truth))] if *truth == Truth::Yes || !self.is_blanket(&self.library.impls[*id]) => {
                Selection::Impl { id: *id, args: args.clone(), truth: *truth }
            }
            [] if self.knows_all_impls(bound) => Selection::Unresolved(Truth::No),
            _ => Selection::Unresolved(Truth::Maybe),
        }
    }

    fn may_need_sized(&self, id: ImplId, args: &[Ty]) -> bool {
        let params = &self.library.impls[id].generics.params;
        params.iter().zip(args).any(|(param, arg)| {
            param.kind == (ParamKind::Type { sized: true }) && self.solver.maybe_unsized.contains(arg)
        })
    }

    /// Whether an impl that we have not read is ruled out.
    fn knows_all_impls(&self, bound: &TraitRef) -> bool {
        let is_vague = |&ty: &Ty| self.mentions_unknown(ty) || self.mentions_opaque(&[ty]);
        let declared = &self.library.traits[bound.id];
        let is_own_type = self.program.adt(bound.args[0]).is_some_and(|adt| adt.origin == Origin::Package);
        let has_no_blanket = matches!(
            self.std_trait(bound.id),
            Some(StdItem::Copy | StdItem::Clone | StdItem::Iterator | StdItem::Error | StdItem::Display)
        );
        let has_unread_header = |id: &ImplId| {
            self.library.impls[*id].trait_ref.iter().flat_map(|own| &own.args).any(|&ty| self.mentions_unknown(ty))
        };
        // A helper of the models, which std does not have.
        if declared.origin == Origin::Std && declared.declared && declared.public_path.is_none() {
            return true;
        }
        (declared.origin == Origin::Package || (is_own_type && has_no_blanket))
            && !bound.args.iter().any(is_vague)
            && !self.impls_of(bound.id).iter().any(has_unread_header)
    }

    /// Whether a bound decides which types the impl is for, as in `impl<I: Iterator> IntoIterator for I`. The package's
    /// own traits have no impls that we do not know, so the only candidate is the right one.
    fn is_blanket(&self, block: &Impl) -> bool {
        let Some(implemented) = &block.trait_ref else { return false };
        let is_bare = |&ty: &Ty| matches!(self.kind(ty), TyKind::Generic(GenericTy::Param(_)));
        let is_bounded = |ty: &Ty| block.generics.bounds.iter().any(|bound| bound.trait_ref.args.contains(ty));
        self.library.traits[implemented.id].origin != Origin::Package
            && implemented.args.iter().any(|arg| is_bare(arg) && is_bounded(arg))
    }

    /// The arguments with which the impl is for `bound`, and whether its own bounds then hold.
    fn apply_impl(&mut self, id: ImplId, bound: &TraitRef) -> Option<(Vec<Ty>, Truth)> {
        let block = &self.library.impls[id];
        let header = &block.trait_ref.as_ref()?.args;
        let mut matched = Match::new(block.generics.params.len());
        let agrees = header.len() == bound.args.len()
            && header.iter().zip(&bound.args).all(|(&pattern, &ty)| matched.unify(&self.program.types, pattern, ty));
        agrees.then_some(())?;
        self.satisfy(&block.generics, matched).filter(|(_, truth)| *truth != Truth::No)
    }

    /// Completes a match with the parameters that only a bound fixes, such as `B` in `F: Fn() -> B`, and tests the
    /// bounds.
    pub fn satisfy(&mut self, generics: &generic::Generics, mut matched: Match) -> Option<(Vec<Ty>, Truth)> {
        for (param, arg) in generics.params.iter().zip(&matched.args) {
            if param.kind == (ParamKind::Type { sized: true }) && arg.is_some_and(|arg| self.is_unsized(arg)) {
                return None;
            }
        }
        let mut truth = Truth::Yes;
        let mut pending: Vec<&Bound> = generics.bounds.iter().collect();
        while !pending.is_empty() {
            let is_unbound = |kind: &TyKind| matches!(kind, TyKind::Generic(GenericTy::Param(at)) if matched.args.get(*at as usize).is_none_or(Option::is_none));
            let is_ready =
                |bound: &&Bound| !bound.trait_ref.args.iter().any(|&arg| self.program.types.mentions(arg, &is_unbound));
            let bound = pending.remove(pending.iter().position(is_ready)?);
            let known: Vec<Ty> = matched.args.iter().map(|arg| arg.unwrap_or(Ty::NEVER)).collect();
            let trait_ref = self.concrete_bound(&bound.trait_ref, &known);
            truth = truth.min(self.holds(&trait_ref));
            (truth != Truth::No).then_some(())?;
            for (name, pattern) in &bound.bindings {
                let actual = self.project(trait_ref.clone(), name, &[]);
                if !matched.unify(&self.program.types, *pattern, actual) {
                    truth = truth.min(self.mismatch(actual));
                }
            }
        }
        let args: Vec<Ty> = matched
            .args
            .into_iter()
            .map(|arg| arg.unwrap_or_else(|| self.unknown("an argument that no bound fixes".into())))
            .collect();
        for (pattern, actual) in matched.deferred {
            let expected = self.concrete(pattern, &args);
            if expected != actual {
                truth = truth.min(self.mismatch(actual).max(self.mismatch(expected)));
            }
        }
        Some((args, truth))
    }

    /// Replaces each [`Ty::INFERRED`] among the arguments of an impl's member.
    pub fn infer_args(&mut self, member: generic::ItemId, mut args: Vec<Ty>) -> Vec<Ty> {
        if let (generic::Parent::Impl(id), true) = (self.library.items[member].parent, args.contains(&Ty::INFERRED)) {
            let generics = &self.library.impls[id].generics;
            let known = args.iter().take(generics.params.len()).map(|&arg| (arg != Ty::INFERRED).then_some(arg));
            if let Some((inferred, _)) = self.satisfy(generics, Match { args: known.collect(), deferred: Vec::new() }) {
                args.splice(..inferred.len(), inferred);
            }
        }
        args
    }

    /// What it means that `ty` differs from another type.
    fn mismatch(&self, ty: Ty) -> Truth {
        if self.mentions_unknown(ty) { Truth::Maybe } else { Truth::No }
    }
}
