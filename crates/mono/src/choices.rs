//! What a method of an opaque type can do if the caller chooses a type that is not its own.
//!
//! A panic in the caller's own code is not the package's. But `a / b` on a `T: Div` divides by zero for `T = u32`, where
//! the caller has written no code at all. So before such a call goes a call of its *choice*: a function that fails in
//! each way in which the method can, for some type of std or of a dependency that meets the bounds.
//!
//! With `T: Div` alone any integer will do, and a table gives the failures. With `T: Div + Real`, and `Real` a trait of
//! the package that `f32` and `f64` implement, no other type of std can meet the bounds: the orphan rule forbids it.
//! Those two are the [candidates](crate::candidates). Neither's `div` can fail, so the choice is empty.

use crate::Mono;
use crate::candidates::MAX_DEPTH;
use crate::emitter::Emitter;
use crate::instances::{Instance, Signature};
use crate::std_failures::failures_in_std;
use crate::traits::{Selection, Truth};
use aplomb_ir::generic::{ImplId, ItemId};
use aplomb_ir::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;

/// If a dependency has more impls of its method than this, one of them is taken to panic.
const MAX_IMPLS_TRIED: usize = 24;
/// If they can fail in more ways than this, one check stands for all.
const MAX_KINDS: usize = 2;

#[derive(Default)]
pub struct Choices {
    all: IndexMap<FunctionId, Choice, FxBuildHasher>,
    /// The witnesses that have been made, for a candidate's method and for an impl's.
    witnesses: FxHashMap<(TraitRef, String), Option<FunctionId>>,
    instances: FxHashMap<(ItemId, Vec<Option<Ty>>), Option<FunctionId>>,
}

impl Choices {
    /// A witness may call for more witnesses, without end. From here on, a method that would need one may just panic.
    fn is_full(&self) -> bool {
        const MAX_WITNESSES: usize = 5_000;
        self.witnesses.len() + self.instances.len() >= MAX_WITNESSES
    }
}

#[derive(Default)]
struct Choice {
    /// The failures that are known without looking.
    kinds: BTreeSet<CheckKind>,
    /// The method at each type that may be chosen.
    witnesses: BTreeSet<FunctionId>,
}

impl Mono<'_> {
    /// The choice for a call of `item`, if the caller has one. It is empty until [`Mono::fill_choices`].
    pub fn choice_behind(&mut self, item: &ItemRef) -> Option<FunctionId> {
        let ItemRef::OfTrait { bound, name, .. } = item else { return None };
        let declared = &self.library.traits[bound.id];
        // The package's own impls have their own checks, and what is not declared is unknown already.
        if declared.origin == Origin::Package || declared.item(name).is_none() {
            return None;
        }
        match self.select(bound) {
            Selection::Assumed | Selection::Object => self.choice_function(bound.clone(), name),
            // A bound that we did not know to assume.
            Selection::Unresolved(_) if self.mentions_opaque(&bound.args) => self.choice_function(bound.clone(), name),
            Selection::Impl { .. } | Selection::Callable | Selection::Unresolved(_) => None,
        }
    }

    /// The same for dropping a value.
    pub fn choice_behind_drop(&mut self, ty: Ty) -> Option<FunctionId> {
        let id = self.solver.drop_trait.filter(|_| matches!(self.kind(ty), TyKind::Opaque { .. } | TyKind::Dyn(_)))?;
        self.choice_function(TraitRef { id, args: vec![ty] }, "drop")
    }

    fn choice_function(&mut self, bound: TraitRef, name: &str) -> Option<FunctionId> {
        if self.is_parametric {
            return None;
        }
        let signature = Signature { inputs: Vec::new(), output: Ty::UNIT };
        let function = self.function(Instance::Choice(bound, name.to_owned()), signature);
        self.choices.all.entry(function).or_default();
        Some(function)
    }

    /// Finds the failures and the witnesses of each choice. Returns whether another round is needed.
    pub fn extend_choices(&mut self) -> bool {
        self.candidates.start_round();
        let function_count = self.program.functions.len();
        for function in Vec::from_iter(self.choices.all.keys().copied()) {
            let Instance::Choice(bound, name) = self.instances.get(function).0.clone() else { continue };
            // A trait object that only the package can make has just the targets that it is given.
            let is_closed =
                matches!(self.kind(bound.args[0]), TyKind::Dyn(_)) && self.escapes.exposure(bound.args[0]).is_none();
            if !is_closed {
                self.choices.all[&function] = self.choice(&bound, &name);
            }
        }
        self.program.functions.len() > function_count || self.candidates.has_grown()
    }

    fn choice(&mut self, bound: &TraitRef, name: &str) -> Choice {
        let mut choice = Choice::default();
        self.add_named_impls(&mut choice, bound, name);
        if self.std_member(bound.id, name) == Some(StdItem::ModelAwait) {
            self.add_completed_futures(&mut choice, bound);
        }
        if !self.is_std_trait(bound.id) {
            return choice;
        }
        // The `T` of `T: Add` and of `&T: Add`.
        let this = self.program.types.pointee(bound.args[0]).unwrap_or(bound.args[0]);
        if !self.has_only_candidates(this) {
            choice.kinds.extend(failures_in_std(self.std_trait(bound.id), name));
            choice.kinds.extend(self.failure_in_context(bound, name));
        }
        for bound in self.at_candidates(bound) {
            self.add_witness(&mut choice, bound, name);
        }
        choice
    }

    /// An `await` that seems to own its future may be given a borrow of one, or one that the package has completed.
    fn add_completed_futures(&mut self, choice: &mut Choice, bound: &TraitRef) {
        let this = bound.args[0];
        let source = self.solver.projected.get(&this).map_or(this, |(of, ..)| of.args[0]);
        // Only such a future can be polled through a borrow, and then be moved.
        let bounds = self.solver.bounds_on.get(&this).cloned().unwrap_or_default();
        let traits = Vec::from_iter(bounds.iter().flat_map(|bound| self.ancestors(bound.id)));
        let is_unpin = traits.into_iter().any(|id| self.std_trait(id) == Some(StdItem::Unpin));
        if is_unpin || !matches!(self.kind(source), TyKind::Opaque { .. } | TyKind::Dyn(_)) {
            choice.kinds.insert(CheckKind::Panic);
        }
        for bound in self.at_candidates(bound) {
            // A coroutine that nothing has pinned cannot have been polled.
            if !self.is_coroutine(bound.args[0]) {
                self.add_witness(choice, bound, "poll");
            }
        }
    }

    /// Adds the foreign impls that the bound itself points to, as `RangeFrom<T>: Iterator` and `T: Into<dep::Id>` do.
    fn add_named_impls(&mut self, choice: &mut Choice, bound: &TraitRef, name: &str) {
        let converse = match self.std_trait(bound.id) {
            Some(StdItem::Into) => Some((StdItem::From, "from")),
            Some(StdItem::TryInto) => Some((StdItem::TryFrom, "try_from")),
            _ if self.is_fn_trait(bound.id) || Some(bound.id) == self.solver.drop_trait => return,
            _ => None,
        };
        if let (Some((converse, name)), &[from, to]) = (converse, &bound.args[..])
            && let Some(id) = self.specials.find_trait(converse)
            && self.mentions_adt(&[to], |adt| adt.origin == Origin::Dependency)
        {
            self.add_named_impls(choice, &TraitRef { id, args: vec![to, from] }, name);
        }
        let mut named = self.named_impls(bound);
        named.retain(|(block, _)| self.library.impls[*block].item(name).is_some());
        if named.len() > MAX_IMPLS_TRIED && self.library.traits[bound.id].origin == Origin::Dependency {
            choice.kinds.insert(CheckKind::Call);
            return;
        }
        for (block, args) in named {
            // A range's impl for any `Step` is for types of the caller's own, since std's have other models.
            let bounds = &self.library.impls[block].generics.bounds;
            if bounds.iter().any(|bound| self.std_trait(bound.trait_ref.id) == Some(StdItem::Step)) {
                continue;
            }
            let Some(method) = self.library.impls[block].item(name) else { continue };
            let key = (method, args);
            if !self.choices.instances.contains_key(&key) {
                if self.choices.is_full() {
                    choice.kinds.insert(CheckKind::Call);
                    continue;
                }
                let args = self.completed_args(&self.library.items[method].generics, key.1.clone());
                let instance = args.map(|args| self.witness_at(method, args));
                self.choices.instances.insert(key.clone(), instance);
            }
            choice.witnesses.extend(self.choices.instances[&key]);
        }
        let is_unread = |adt: &Adt| adt.kind == AdtKind::Foreign && adt.origin == Origin::Dependency;
        let is_unmodelled = self.program.adt(bound.args[0]).is_some_and(|adt| adt.kind == AdtKind::Foreign);
        let method = ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: Vec::new() };
        if (is_unmodelled || self.mentions_adt(&bound.args, is_unread)) && self.conduct(&method, &bound.args).may_panic
        {
            choice.kinds.insert(CheckKind::Call);
        }
    }

    fn witness_at(&mut self, method: ItemId, args: Vec<Ty>) -> FunctionId {
        // An impl may ask for the same of a larger type, and so on without end.
        let is_too_deep = args.iter().any(|&arg| self.depth(arg) > MAX_DEPTH);
        if is_too_deep { self.generic_instance(method) } else { self.item_function(method, args) }
    }

    /// Adds the method `name` of `bound`, whose types are a candidate's.
    fn add_witness(&mut self, choice: &mut Choice, bound: TraitRef, name: &str) {
        let this = bound.args[0];
        let is_drop = Some(bound.id) == self.solver.drop_trait;
        let is_foreign_code = match self.select(&bound) {
            _ if is_drop => self.needs_drop(this),
            // The call itself covers a default that the type keeps.
            Selection::Impl { id, .. } => {
                self.library.impls[id].origin != Origin::Package && self.library.impls[id].item(name).is_some()
            }
            Selection::Callable => true,
            Selection::Unresolved(Truth::No) => false,
            Selection::Assumed | Selection::Object | Selection::Unresolved(_) => {
                choice.kinds.extend(failures_in_std(self.std_trait(bound.id), name));
                let method = ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: Vec::new() };
                if self.may_have_unseen_impl(&bound) && self.conduct(&method, &bound.args).may_panic {
                    choice.kinds.insert(CheckKind::Call);
                }
                false
            }
        };
        if is_foreign_code {
            let key = (bound, name.to_owned());
            let known = self.choices.witnesses.get(&key).copied();
            if known.is_none() && self.choices.is_full() {
                choice.kinds.insert(CheckKind::Call);
                return;
            }
            let witness = known.unwrap_or_else(|| {
                if is_drop { Some(self.drop_glue(this)) } else { self.method_function(&key.0, name) }
            });
            self.choices.witnesses.insert(key, witness);
            choice.witnesses.extend(witness);
        }
    }

    /// For a bound that no impl of ours fits. A type that we know, with no impl of even its shape, lacks the trait.
    fn may_have_unseen_impl(&self, bound: &TraitRef) -> bool {
        let is_unseen = |kind: &TyKind| match *kind {
            TyKind::Adt(id, _) => self.program.adts[id].kind == AdtKind::Foreign,
            _ => matches!(kind, TyKind::Unknown(_)),
        };
        let has_its_shape =
            |id: ImplId| self.program.types.zip(self.library.impls[id].self_ty, bound.args[0]).is_some();
        let is_own = self.program.adt(bound.args[0]).is_some_and(|adt| adt.origin == Origin::Package);
        !is_own
            && (bound.args.iter().any(|&arg| self.program.types.mentions(arg, &is_unseen))
                || self.impls_of(bound.id).into_iter().any(has_its_shape))
    }

    fn is_choice_in_dependency(&self, function: FunctionId) -> bool {
        let (instance, _) = self.instances.get(function);
        matches!(instance, Instance::Choice(bound, _) if self.library.traits[bound.id].origin == Origin::Dependency)
    }

    /// Gives each choice its checks. A witness may have choices of its own, so this repeats until none grows.
    pub fn fill_choices(&mut self) {
        let mut choices = std::mem::take(&mut self.choices.all);
        choices.retain(|_, choice| !choice.kinds.is_empty() || !choice.witnesses.is_empty());
        let mut has_grown = !choices.is_empty();
        while has_grown {
            for (&function, choice) in choices.iter().filter(|(_, choice)| !choice.kinds.is_empty()) {
                let name = self.program.functions[function].name.clone();
                let condition = Callee::External(self.external(ExternalKind::Chosen, name, false));
                let mut body = Body::new(&[], Ty::UNIT);
                let mut out = Emitter::new(&mut body);
                let is_varied = choice.kinds.len() > MAX_KINDS && self.is_choice_in_dependency(function);
                let kinds = if is_varied { [CheckKind::Call].into() } else { choice.kinds.clone() };
                for kind in kinds {
                    out.may_fail(kind, None, condition);
                }
                out.terminate(Terminator::Return);
                self.program.functions[function].body = body;
            }
            let blame = Blame::new(&self.program);
            has_grown = false;
            for choice in choices.values_mut() {
                for &kind in choice.witnesses.iter().flat_map(|&witness| blame.passed_up(witness)) {
                    has_grown |= choice.kinds.insert(kind);
                }
            }
        }
    }
}
