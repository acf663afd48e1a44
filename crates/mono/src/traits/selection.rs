//! Chooses the impl that makes a bound true.
//!
//! 1. Take the impls whose header unifies with the bound.
//! 2. For each, ask in turn whether its own bounds hold, and drop it if one surely does not.
//! 3. If the bounds of one surely hold, choose it: coherence rules out any other, even one that we have not read.
//! 4. Otherwise an assumed bound is the caller's affair.
//! 5. Otherwise choose the only one left, unless it is a blanket impl, for which its bounds are all that counts.
//!
//! With `Instant`'s own impls unknown:
//!
//! ```text
//! Vec<Instant>: Clone        impl<T: Clone> Clone for Vec<T> unifies, with T = Instant
//!   Instant: Clone           no impl that we know, and std has others: maybe
//!                            chosen by 5, as no other impl of `Clone` could be for a `Vec`
//!
//! Instant: IntoIterator      impl<I: Iterator> IntoIterator for I unifies, as it does with anything
//!   Instant: Iterator        maybe
//!                            not chosen, as `Instant` may have an impl of its own; the call stays unresolved
//! ```

use super::{Selection, Truth};
use crate::Mono;
use aplomb_ir::generic::{Bound, Impl, ImplId, ParamKind};
use aplomb_ir::*;

impl Mono<'_> {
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
        if !agrees {
            return None;
        }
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
            let is_unbound = |kind: &TyKind| match *kind {
                TyKind::Generic(GenericTy::Param(at)) => matched.args.get(at as usize).is_none_or(Option::is_none),
                _ => false,
            };
            // Each bound waits until the others have fixed the parameters that it is about.
            let is_ready =
                |bound: &&Bound| !bound.trait_ref.args.iter().any(|&arg| self.program.types.mentions(arg, &is_unbound));
            let bound = pending.remove(pending.iter().position(is_ready)?);
            let known: Vec<Ty> = matched.args.iter().map(|arg| arg.unwrap_or(Ty::NEVER)).collect();
            let trait_ref = self.concrete_bound(&bound.trait_ref, &known);
            truth = truth.min(self.holds(&trait_ref));
            if truth == Truth::No {
                return None;
            }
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
