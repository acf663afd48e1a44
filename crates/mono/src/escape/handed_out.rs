//! Instantiates each generic root again at the types that the package hands out.
//!
//! A generic root takes its parameters for the caller's types, whose panics are not ours. But in
//!
//! ```text
//! impl<I: Iterator> Labels<I> { pub fn take(&mut self) -> Option<I::Item> { self.0.next() } }
//! pub fn numbered() -> Labels<RangeFrom<u8>> { Labels(0..) }
//! ```
//!
//! it is the package that chose `I`. When `Labels<RangeFrom<u8>>` escapes, it matches the `Labels<I>` in the signature
//! of `take`, so `take::<RangeFrom<u8>>` becomes a root too, and has the overflow as a check.

use super::{Subject, subject};
use crate::Mono;
use crate::traits::Truth;
use aplomb_ir::generic::{Bound, Generics, ImplId, ItemId, ItemKind, Parent};
use aplomb_ir::*;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A method may return its receiver wrapped, and so on without end. Beyond these limits the types count as unknown.
const MAX_DEPTH: u32 = 8;
const MAX_INSTANCES: usize = 32;

#[derive(Default)]
pub struct HandedOut {
    types: FxHashMap<Subject, IndexSet<Ty, FxBuildHasher>>,
    /// Each type of the package that a generic root takes, with how many of the types above it has been matched with.
    patterns: IndexMap<(ItemId, Ty), usize, FxBuildHasher>,
    instances: FxHashMap<ItemId, IndexSet<Vec<Option<Ty>>, FxBuildHasher>>,
}

impl Mono<'_> {
    pub(super) fn note_handed_out(&mut self, subject: Subject, ty: Ty) {
        let is_chosen = |&arg: &Ty| !matches!(self.kind(arg), TyKind::Opaque { .. } | TyKind::Const(_));
        if self.kind(ty).children().iter().any(is_chosen) {
            self.escapes.handed_out.types.entry(subject).or_default().insert(ty);
        }
    }

    pub(super) fn note_generic_root(&mut self, id: ItemId) {
        let item = &self.library.items[id];
        if !matches!(item.kind, ItemKind::Function { .. }) || item.generics.params.is_empty() {
            return;
        }
        let mut pending: Vec<Ty> = item.inputs.iter().map(|&input| self.program.types.substitute(input, &[])).collect();
        match item.parent {
            Parent::Impl(block) => {
                let block = &self.library.impls[block];
                pending.extend(block.trait_ref.as_ref().map_or(vec![block.self_ty], |header| header.args.clone()));
            }
            Parent::Module | Parent::Trait(_) | Parent::Item(_) => {}
        }
        let is_param = |kind: &TyKind| matches!(kind, TyKind::Generic(GenericTy::Param(_)));
        while let Some(pattern) = pending.pop() {
            pending.extend(self.kind(pattern).children());
            if subject(self.library, self.kind(pattern)).is_some() && self.program.types.mentions(pattern, &is_param) {
                self.escapes.handed_out.patterns.entry((id, pattern)).or_default();
            }
        }
    }

    /// Whether a type argument has impls that no other root covers. The package's own types and closures become roots
    /// as they escape, and what can fail on a number is a check for any type that the caller may choose.
    pub(super) fn brings_foreign_code(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            TyKind::Adt(id, _) => self.program.adts[*id].origin != Origin::Package,
            TyKind::Slice(_) | TyKind::Str | TyKind::Array(..) | TyKind::Unknown(_) => true,
            TyKind::Closure { .. } | TyKind::FnItem(_) | TyKind::FnPtr { .. } | TyKind::Dyn(_) => false,
            kind => kind.children().into_iter().any(|part| self.brings_foreign_code(part)),
        }
    }

    pub(super) fn root_handed_out_instances(&mut self) {
        for ((item, pattern), done) in self.escapes.handed_out.patterns.clone() {
            let handed_out = &mut self.escapes.handed_out;
            let types = subject(self.library, &self.program.types[pattern]).and_then(|it| handed_out.types.get(&it));
            let new: Vec<Ty> = types.into_iter().flatten().skip(done).copied().collect();
            handed_out.patterns.insert((item, pattern), done + new.len());
            for ty in new {
                self.root_instance(item, pattern, ty);
            }
        }
    }

    fn root_instance(&mut self, id: ItemId, pattern: Ty, ty: Ty) {
        let generics = &self.library.items[id].generics;
        let mut matched = Match::new(generics.params.len());
        if !self.may_match(&mut matched, pattern, ty) {
            return;
        }
        let Some(mut args) = self.completed_args(generics, matched.args.clone()) else { return };
        let may_drop_foreign_code = args
            .clone()
            .into_iter()
            .any(|arg| self.mentions_adt(&[arg], |adt| adt.origin == Origin::Dependency) && self.needs_drop(arg));
        if !may_drop_foreign_code && !self.has_bound_on_foreign_code(generics, &args) {
            return;
        }
        let mut chosen = matched.args;
        let count = self.escapes.handed_out.instances.get(&id).map_or(0, IndexSet::len);
        if count >= MAX_INSTANCES || self.depth(ty) > MAX_DEPTH {
            let unknown = self.unknown("a type argument".into());
            for arg in chosen.iter_mut().flatten() {
                *arg = unknown;
            }
            args = self.completed_args(generics, chosen.clone()).unwrap_or_else(|| vec![unknown; args.len()]);
        }
        if self.escapes.handed_out.instances.entry(id).or_default().insert(chosen) {
            let function = self.item_function(id, args);
            self.root(function);
        }
    }

    /// Whether, with `args`, a bound or one that it implies lets the item call code that no other root covers.
    fn has_bound_on_foreign_code(&mut self, generics: &Generics, args: &[Ty]) -> bool {
        let is_param = |kind: &TyKind| matches!(kind, TyKind::Generic(GenericTy::Param(_)));
        for written in &generics.bounds {
            let bound = self.concrete_bound(&written.trait_ref, args);
            // The inputs of a closure are only passed on.
            let count = if self.is_fn_trait(bound.id) { 1 } else { bound.args.len() };
            let mut pairs = written.trait_ref.args.iter().zip(&bound.args).take(count);
            let is_foreign = pairs.any(|(&written, &arg)| {
                self.program.types.mentions(written, &is_param) && self.brings_foreign_code(arg)
            });
            if is_foreign && !self.library.traits[bound.id].is_marker() {
                return true;
            }
            for (implied, _) in self.with_implied_bounds(bound).into_iter().skip(1) {
                if self.brings_foreign_code(implied.args[0]) && !self.library.traits[implied.id].is_marker() {
                    return true;
                }
            }
        }
        false
    }

    /// The arguments of an impl at each type that is handed out in its header. The others are those of `open`.
    pub fn handed_out_args(&mut self, block: ImplId, open: &[Ty]) -> Vec<Vec<Ty>> {
        let mut all = Vec::new();
        let mut patterns = vec![self.library.impls[block].self_ty];
        while let Some(pattern) = patterns.pop() {
            patterns.extend(self.kind(pattern).children());
            let types = subject(self.library, self.kind(pattern)).and_then(|it| self.escapes.handed_out.types.get(&it));
            for &ty in types.into_iter().flatten() {
                let mut matched = Match::new(open.len());
                if self.may_match(&mut matched, pattern, ty) {
                    all.push(matched.args.iter().zip(open).map(|(arg, &open)| arg.unwrap_or(open)).collect());
                }
            }
        }
        all
    }

    /// As [`Match::unify`], but an opaque or unknown part of `ty` may be whatever the pattern has there.
    pub fn may_match(&self, matched: &mut Match, pattern: Ty, ty: Ty) -> bool {
        match (self.kind(pattern), self.kind(ty)) {
            (TyKind::Generic(GenericTy::Param(at)), _) => {
                let Some(arg) = matched.args.get_mut(*at as usize) else { return false };
                let is_vague = |kind: &TyKind| matches!(kind, TyKind::Opaque { .. } | TyKind::Unknown(_));
                let earlier = *arg.get_or_insert(ty);
                if self.brings_foreign_code(ty) {
                    *arg = Some(ty);
                }
                self.program.types.may_be_equal(earlier, ty, &is_vague)
            }
            (TyKind::Generic(_), _) | (_, TyKind::Opaque { .. } | TyKind::Unknown(_)) => true,
            _ => {
                let pairs = self.program.types.zip(pattern, ty);
                pairs.is_some_and(|pairs| pairs.into_iter().all(|(pattern, ty)| self.may_match(matched, pattern, ty)))
            }
        }
    }

    /// Arguments for all the parameters: those that are `chosen`, those that their bounds then fix, and opaque types for
    /// the rest. `None` if the chosen ones cannot meet their bounds.
    pub fn completed_args(&mut self, generics: &Generics, mut chosen: Vec<Option<Ty>>) -> Option<Vec<Ty>> {
        chosen.resize(generics.params.len(), None);
        let mut open: Vec<&Bound> = generics.bounds.iter().collect();
        // A chosen type may hold another root's opaque types, of which nothing more may be assumed. So a bound on chosen
        // types alone is tested.
        while let Some(position) = open.iter().position(|bound| self.names_only(bound, &chosen)) {
            let bound = open.remove(position);
            let known: Vec<Ty> = chosen.iter().map(|arg| arg.unwrap_or(Ty::NEVER)).collect();
            let trait_ref = self.concrete_bound(&bound.trait_ref, &known);
            if self.holds(&trait_ref) == Truth::No {
                return None;
            }
            for (name, pattern) in &bound.bindings {
                let actual = self.project(trait_ref.clone(), name, &[]);
                let mut matched = Match { args: chosen, deferred: Vec::new() };
                if !self.may_match(&mut matched, *pattern, actual) {
                    return None;
                }
                chosen = matched.args;
            }
        }
        let rest = Generics { bounds: open.into_iter().cloned().collect(), ..generics.clone() };
        Some(self.opaque_args_but(&rest, &chosen))
    }

    fn names_only(&self, bound: &Bound, chosen: &[Option<Ty>]) -> bool {
        let is_open = |kind: &TyKind| match *kind {
            TyKind::Generic(GenericTy::Param(at)) => chosen.get(at as usize).is_none_or(Option::is_none),
            _ => false,
        };
        !bound.trait_ref.args.iter().any(|&arg| self.program.types.mentions(arg, &is_open))
    }
}
