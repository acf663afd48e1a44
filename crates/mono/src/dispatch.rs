//! Calls through trait objects and function pointers.
//!
//! A call on an erased type may go to any type that the program erases to it. If unseen code can get at the erased
//! type, the call may also go to unseen code, and unseen code may call those types.

use crate::Mono;
use crate::escape::{Outlet, Reach};
use crate::infallible::Conduct;
use crate::instances::{Instance, Signature};
use aplomb_ir::*;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Action {
    CallPointer,
    Downcast,
    Drop,
    Method(TraitRef, String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    erased: Ty,
    action: Action,
    signature: Signature,
}

#[derive(Default)]
pub struct Erasures {
    /// For each trait object or function pointer type, the types that may be behind it.
    pub sources: IndexMap<Ty, IndexSet<Ty, FxBuildHasher>, FxBuildHasher>,
    /// Each conversion of a concrete type to an erased one, with the place that answers for it.
    pub made: IndexSet<(Ty, Ty, Option<Outlet>), FxBuildHasher>,
    pub upcasts: IndexSet<(Ty, Ty), FxBuildHasher>,
    /// In step with the program's dispatches.
    keys: IndexSet<Key, FxBuildHasher>,
    outlets: IndexVec<DispatchId, Option<Outlet>>,
}

impl Erasures {
    /// Those that are made or called, perhaps more than once each.
    pub fn types(&self) -> impl Iterator<Item = Ty> {
        let upcast = self.upcasts.iter().flat_map(|&(from, to)| [from, to]);
        self.sources.keys().copied().chain(self.keys.iter().map(|key| key.erased)).chain(upcast)
    }

    /// `erased`, and all that it is upcast to.
    pub fn views_of(&self, erased: Ty) -> Vec<Ty> {
        let (mut views, mut done) = (vec![erased], 0);
        while let Some(&view) = views.get(done) {
            done += 1;
            for &(from, to) in &self.upcasts {
                if from == view && !views.contains(&to) {
                    views.push(to);
                }
            }
        }
        views
    }
}

impl Mono<'_> {
    pub fn note_erasure(&mut self, concrete: Ty, erased: Ty) {
        self.erasures.sources.entry(erased).or_default().insert(concrete);
        self.erasures.made.insert((concrete, erased, self.escapes.outlet));
    }

    /// The caller has made this conversion, so nothing gets out by it. Returns whether it is news.
    fn note_sealed_source(&mut self, concrete: Ty, erased: Ty) -> bool {
        self.erasures.sources.entry(erased).or_default().insert(concrete)
    }

    pub fn note_upcast(&mut self, from: Ty, to: Ty) {
        self.erasures.upcasts.insert((from, to));
    }

    fn dispatch(&mut self, erased: Ty, action: Action, signature: Signature) -> Callee {
        let (index, is_new) = self.erasures.keys.insert_full(Key { erased, action, signature });
        if is_new {
            self.program.dispatches.push(Dispatch::default());
            self.erasures.outlets.push(self.escapes.outlet);
        }
        Callee::Dispatch(DispatchId::new(index))
    }

    pub fn pointer_dispatch(&mut self, signature: &Signature) -> Callee {
        self.dispatch(signature.inputs[0], Action::CallPointer, signature.clone())
    }

    pub fn drop_dispatch(&mut self, object: Ty) -> Callee {
        let reference = self.intern(TyKind::Ref(Mutability::Mutable, object));
        self.dispatch(object, Action::Drop, Signature { inputs: vec![reference], output: Ty::UNIT })
    }

    /// `None` unless the signature's first input is a pointer.
    pub fn downcast_dispatch(&mut self, signature: &Signature) -> Option<Callee> {
        let object = self.program.types.pointee(*signature.inputs.first()?)?;
        Some(self.dispatch(object, Action::Downcast, signature.clone()))
    }

    /// `None` for a receiver such as `Rc<Self>`, and then all the object's types count as called.
    pub fn object_dispatch(&mut self, bound: &TraitRef, name: &str, signature: &Signature) -> Option<Callee> {
        let (object, receiver) = (bound.args[0], *signature.inputs.first()?);
        let is_direct = receiver == object || self.program.types.pointee(receiver) == Some(object);
        is_direct.then(|| self.dispatch(object, Action::Method(bound.clone(), name.to_owned()), signature.clone()))
    }

    /// Returns whether anything changed.
    pub fn extend_dispatches(&mut self) -> bool {
        let mut changed = false;
        for (from, to) in self.erasures.upcasts.clone() {
            for concrete in self.erasures.sources.get(&from).cloned().unwrap_or_default() {
                changed |= self.erasures.sources.entry(to).or_default().insert(concrete);
            }
        }
        for (index, key) in self.erasures.keys.clone().into_iter().enumerate() {
            let id = DispatchId::new(index);
            let exposure = self.escapes.exposure(key.erased);
            let is_only_callers = exposure.is_some_and(|reach| reach <= Reach::Caller);
            let sealed = is_only_callers.then(|| self.sealed_sources(key.erased)).flatten();
            self.escapes.outlet = self.erasures.outlets[id];
            for &concrete in sealed.iter().flatten() {
                changed |= self.note_sealed_source(concrete, key.erased);
            }
            let sources = self.erasures.sources.get(&key.erased).cloned().unwrap_or_default();
            for concrete in sources.into_iter().skip(self.program.dispatches[id].targets.len()) {
                let target = self.target(&key, concrete);
                self.program.dispatches[id].targets.push((concrete, target));
                changed = true;
            }
            if let Some(reach) = exposure.filter(|_| sealed.is_none()) {
                let otherwise = Some(self.unseen_target(&key, reach));
                changed |= std::mem::replace(&mut self.program.dispatches[id].otherwise, otherwise) != otherwise;
            }
        }
        changed
    }

    /// A call with no target would never return, and all after it would be proved. Either no value gets there, or we
    /// have missed where one comes from. Returns whether there was such a call.
    pub fn expose_dispatches_without_targets(&mut self) -> bool {
        let mut has_found = false;
        for (index, key) in self.erasures.keys.clone().into_iter().enumerate() {
            let Dispatch { targets, otherwise } = &self.program.dispatches[DispatchId::new(index)];
            if targets.is_empty() && otherwise.is_none() && self.escapes.exposure(key.erased).is_none() {
                // A `Formatter` and an `io::Error` often hold no object, and the models then make no such call.
                let is_optional = matches!(self.kind(key.erased), TyKind::Dyn(DynTy { principal: Some(id), .. })
                    if matches!(self.std_trait(*id), Some(StdItem::FmtWrite | StdItem::Error)));
                self.escape(&[key.erased], if is_optional { Reach::Caller } else { Reach::Unmodelled });
                has_found = true;
            }
        }
        has_found
    }

    fn target(&mut self, key: &Key, concrete: Ty) -> FunctionId {
        let mut signature = key.signature.clone();
        let mut receiver = self.kind(signature.inputs[0]).clone();
        receiver.for_each_child(|pointee| *pointee = concrete);
        signature.inputs[0] = if signature.inputs[0] == key.erased { concrete } else { self.intern(receiver) };
        let instance = match &key.action {
            Action::CallPointer => Instance::CallThroughPointer,
            Action::Downcast => Instance::Downcast,
            Action::Drop => Instance::DropGlue,
            Action::Method(bound, name) => {
                let bound = TraitRef { id: bound.id, args: [&[concrete], &bound.args[1..]].concat() };
                Instance::Forward(ItemRef::OfTrait { bound, name: name.clone(), args: Vec::new() })
            }
        };
        self.function(instance, signature)
    }

    fn unseen_target(&mut self, key: &Key, reach: Reach) -> ExternalId {
        self.escape(&key.signature.types(), reach.max(Reach::Caller));
        let name = match &key.action {
            Action::CallPointer => self.program.ty_name(key.erased),
            // It runs none of the object's code.
            Action::Downcast => {
                let name = format!("<{}>::downcast", self.program.ty_name(key.erased));
                return self.external(ExternalKind::Unmodelled, name, false);
            }
            Action::Drop => format!("drop of {}", self.program.ty_name(key.erased)),
            Action::Method(bound, name) => {
                self.root_hidden_implementations(bound.id, name);
                self.member_name(bound, name)
            }
        };
        // The caller's type may keep a provided method, and a panic there is not the caller's own.
        let may_run_default = matches!(&key.action, Action::Method(bound, name) if self.default_may_panic(bound, name));
        if reach == Reach::Trusted {
            let method = if let Action::Method(bound, name) = &key.action { Some((bound, &**name)) } else { None };
            let is_trusted_default = method.is_some_and(|(bound, _)| self.vouchers_for_trait(bound.id).is_some());
            if !may_run_default || is_trusted_default {
                return self.unmodelled(name, Conduct::of(self.trusted_target(method)));
            }
        }
        match reach > Reach::Caller || may_run_default {
            true => self.external(ExternalKind::Unmodelled, name, key.action != Action::Drop || reach > Reach::Caller),
            false => self.external(ExternalKind::Caller, name, false),
        }
    }

    /// The package's own provided methods are entries, and those of `fmt`, `Error` and `Future` only pass the call on.
    fn default_may_panic(&self, bound: &TraitRef, name: &str) -> bool {
        let declared = &self.library.traits[bound.id];
        let is_required =
            |method: generic::ItemId| matches!(self.library.items[method].definition, generic::Definition::Absent);
        let passes_on = self.std_trait(bound.id).is_some_and(|it| {
            it.is_format_trait() || matches!(it, StdItem::FmtWrite | StdItem::Error | StdItem::Future)
        });
        declared.origin != Origin::Package && !passes_on && !declared.item(name).is_some_and(is_required)
    }
}
