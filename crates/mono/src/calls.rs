//! Decides what each call calls.

use crate::Mono;
use crate::emitter::Emitter;
use crate::escape::{Reach, Reliance};
use crate::infallible::Conduct;
use crate::instances::{Instance, Signature};
use crate::parametric::KeptDefault;
use crate::traits::Selection;
use crate::types::MAX_DEPTH;
use aplomb_ir::generic::{self, Definition, ItemId, ItemKind};
use aplomb_ir::*;

/// A call whose callee is not resolved yet.
pub struct Call {
    pub result: Place,
    pub args: Vec<Operand>,
    pub site: Option<SiteId>,
    /// The types of `args` and `result`.
    pub signature: Signature,
}

impl Call {
    fn emit(self, out: &mut Emitter, callee: Callee) {
        out.call(self.result, callee, self.args, self.site);
    }

    /// Calls `choice` from the same site.
    fn precede(&self, out: &mut Emitter, choice: Option<FunctionId>) {
        if let Some(choice) = choice {
            let result = out.body.add_local(Ty::UNIT);
            out.call(result, Callee::Function(choice), Vec::new(), self.site);
        }
    }

    fn assign(self, out: &mut Emitter, value: Rvalue) {
        out.assign(self.result, value);
    }
}

impl Mono<'_> {
    /// `None` if the call is ill-formed.
    pub fn lower_call(&mut self, out: &mut Emitter, mut call: Call, callee: generic::Callee) -> Option<()> {
        let resolved = match callee {
            generic::Callee::Item(item) => return self.call_item(out, call, item),
            generic::Callee::Unsize => return self.unsize(out, call),
            generic::Callee::Intrinsic(intrinsic) => Callee::Intrinsic(intrinsic),
            generic::Callee::Raw(operation) => {
                self.escape(&call.signature.types(), Reach::Representation);
                self.note_unseen_value(&call.signature.inputs, call.signature.output);
                // Only the package's own statements have spans.
                let place = if out.span.is_some() { "" } else { ", in a dependency or in std" };
                self.raw_operation(operation, format!("{}{place}", operation.description()))
            }
            generic::Callee::Union(access) => return self.access_union(out, call, access),
            generic::Callee::Initializer(item) => Callee::Function(self.item_function(item, Vec::new())),
            generic::Callee::Supplied(name) => Callee::External(self.external(ExternalKind::Caller, name, false)),
            generic::Callee::Pointer => self.pointer_dispatch(&call.signature),
            generic::Callee::Property(property) if self.is_parametric && self.is_given(property) => {
                Callee::Function(self.function(Instance::Fact(property), call.signature.clone()))
            }
            generic::Callee::Property(property) => match self.property(property) {
                Ok(value) => {
                    let value = Operand::scalar(call.signature.output, value);
                    call.assign(out, Rvalue::Use(value));
                    return Some(());
                }
                Err(callee) => callee,
            },
            generic::Callee::Drop => {
                let (place, ty) = (call.args.first()?.place()?.clone(), call.signature.inputs[0]);
                if !self.needs_drop(ty) {
                    return Some(());
                }
                let reference = self.intern(TyKind::Ref(Mutability::Mutable, ty));
                call.args = vec![out.temporary(reference, Rvalue::Borrow(Mutability::Mutable, place))];
                let choice = self.choice_behind_drop(ty).filter(|&choice| !self.is_arbitrary_function(choice));
                call.precede(out, choice);
                self.dropper(ty)
            }
            generic::Callee::Unsupported { what, mentions } => {
                for item in mentions {
                    self.root_item(item);
                }
                self.unsupported(what, &call.signature)
            }
        };
        call.emit(out, resolved);
        Some(())
    }

    fn raw_operation(&mut self, operation: RawOperation, name: String) -> Callee {
        let external = External { meaning: Some(operation), ..External::new(ExternalKind::Unsupported, name, false) };
        Callee::External(self.intern_external(external))
    }

    pub fn unsupported(&mut self, what: String, signature: &Signature) -> Callee {
        self.escape(&signature.types(), Reach::Representation);
        self.note_unseen_value(&signature.inputs, signature.output);
        Callee::External(self.external(ExternalKind::Unsupported, what, false))
    }

    fn call_item(&mut self, out: &mut Emitter, call: Call, item: ItemRef) -> Option<()> {
        match item {
            ItemRef::Constructor { variant, .. } => {
                self.lower_assignment(out, call.result, Rvalue::Record { variant, fields: call.args })?;
            }
            ItemRef::Direct(id, _) if matches!(self.library.items[id].kind, ItemKind::Static { .. }) => {
                self.read_static(out, call, id)?
            }
            item if self.has_harnesses && self.std_callee(&item) == Some(StdItem::Exit) => {
                let (condition, kind) = (Operand::boolean(false), CheckKind::Panic);
                out.emit(StatementKind::Check { condition, expected: true, kind, site: call.site })
            }
            item if self.is_arbitrary_item(&item) => self.call_arbitrary(out, call),
            ItemRef::OfTrait { ref bound, ref name, .. }
                if self.formats_plainly(bound)
                    && (name == "fmt" || self.std_member(bound.id, name) == Some(StdItem::ModelIsBuiltin)) =>
            {
                self.format_plainly(out, call, &item)?
            }
            item if let Some(typed) = self.typed_call(&item) => self.lower_typed_call(out, call, typed)?,
            item if let Some(model) = self.feature_test(&item) => {
                self.call_item(out, call, ItemRef::Direct(model, Vec::new()))?
            }
            // Nothing that is translated starts a thread.
            item if self.is_parametric && self.std_callee(&item) == Some(StdItem::YieldNow) => {
                call.assign(out, Rvalue::Record { variant: 0, fields: Vec::new() })
            }
            item if let Some(model) = self.write_to_buffer(&item) => self.call_item(out, call, model)?,
            item if let Some(model) = self.write_to_caller(&item) => self.call_item(out, call, model)?,
            // Only an iterator can be its own `IntoIter`, and it has std's blanket impl.
            ItemRef::OfTrait { bound, .. }
                if self.std_trait(bound.id) == Some(StdItem::IntoIterator)
                    && call.signature.inputs == [call.signature.output]
                    && self.is_told_apart(call.signature.output) =>
            {
                let iterator = call.args.first()?.clone();
                call.assign(out, Rvalue::Use(iterator))
            }
            item => {
                let callee = self.resolve_for(call.site, &item, &call.signature);
                call.precede(out, self.choice_behind(&item));
                match callee {
                    Callee::Function(function) if self.is_arbitrary_function(function) => {
                        self.call_arbitrary(out, call)
                    }
                    Callee::Function(function) => self.call_function(out, call, function)?,
                    callee => call.emit(out, callee),
                }
            }
        }
        Some(())
    }

    fn call_function(&mut self, out: &mut Emitter, call: Call, function: FunctionId) -> Option<()> {
        let own = self.instances.get(function).1.clone();
        let args =
            call.args.into_iter().zip(own.inputs).map(|(arg, ty)| self.convert(out, arg, ty)).collect::<Option<_>>()?;
        if own.output == call.signature.output {
            out.call(call.result, Callee::Function(function), args, call.site);
        } else {
            let result = out.body.add_local(own.output);
            out.call(result, Callee::Function(function), args, call.site);
            let result = self.convert(out, Operand::Move(result.into()), call.signature.output)?;
            out.assign(call.result, Rvalue::Use(result));
        }
        Some(())
    }

    fn call_arbitrary(&mut self, out: &mut Emitter, call: Call) {
        // An arbitrary trait object or function pointer need not be one that the program makes.
        if self.program.integer(call.signature.output).is_none() {
            self.escape(&[call.signature.output], Reach::Caller);
        }
        out.call(call.result, Callee::Intrinsic(Intrinsic::Any), Vec::new(), None)
    }

    fn resolve_for(&mut self, site: Option<SiteId>, item: &ItemRef, signature: &Signature) -> Callee {
        let callee = self.resolve(item, signature);
        let enters_package =
            matches!(callee, Callee::Function(function) if self.program.functions[function].origin == Origin::Package);
        if let ItemRef::OfTrait { bound, .. } = item
            && (site.is_none() || !enters_package)
        {
            self.root_overrides(bound);
        }
        callee
    }

    /// A function that it gives may differ from `signature` in the types that we do not know.
    pub fn resolve(&mut self, item: &ItemRef, signature: &Signature) -> Callee {
        let resolved = match item {
            ItemRef::Direct(id, args) => {
                let args = self.infer_args(*id, args.clone());
                self.direct(*id, args, signature)
            }
            ItemRef::OfTrait { bound, name, args } => self.method(bound, name, args, signature),
            ItemRef::Constructor { .. } | ItemRef::Foreign { .. } => None,
        };
        resolved.unwrap_or_else(|| self.unresolved(item, signature))
    }

    pub fn unresolved(&mut self, item: &ItemRef, signature: &Signature) -> Callee {
        let mut types = signature.types();
        item.clone().for_each_ty(|ty| types.push(*ty));
        let conduct = self.conduct_at_candidates(item, &types);
        self.escape(&types, conduct.reach);
        match item {
            ItemRef::Direct(id, _) => self.root_item(*id),
            ItemRef::OfTrait { bound, name, .. } => self.root_implementations(bound.id, name),
            ItemRef::Constructor { .. } | ItemRef::Foreign { .. } => {}
        }
        let external = self.unmodelled(self.program.item_name(item), conduct);
        if self.mentions_opaque(&types) {
            self.rely_on(Reliance::Call(item.clone(), types, external));
        }
        Callee::External(external)
    }

    pub fn conduct_at_candidates(&mut self, item: &ItemRef, types: &[Ty]) -> Conduct {
        let chosen = if self.is_parametric { Vec::new() } else { self.opaque_parts(types) };
        let candidates = Vec::from_iter(chosen.into_iter().flat_map(|ty| self.candidates(ty)));
        self.trusted_conduct(item, &candidates).unwrap_or_else(|| self.conduct(item, &[types, &candidates].concat()))
    }

    fn direct(&mut self, id: ItemId, args: Vec<Ty>, signature: &Signature) -> Option<Callee> {
        let item = &self.library.items[id];
        if args.len() != item.generics.params.len() || args.iter().any(|&arg| self.depth(arg) > MAX_DEPTH) {
            return None;
        }
        if let Some(callee) = self.trusted_callee(id, &args, signature) {
            return Some(callee);
        }
        let own = match item.definition {
            _ if self.is_parametric && self.is_tabulated(id) => return None,
            Definition::Absent => return None,
            // The tables know more of it than that it is unseen.
            Definition::Unreadable { .. }
                if item.origin == Origin::Std && matches!(item.kind, ItemKind::Function { .. }) =>
            {
                return None;
            }
            Definition::Unreadable { .. } => signature.clone(),
            Definition::Body(_) => self.item_signature(id, &args),
        };
        let fits = own.inputs.len() == signature.inputs.len()
            && own.types().into_iter().zip(signature.types()).all(|(own, given)| self.may_be_equal(own, given));
        if !fits {
            let names = |signature: &Signature| {
                signature.types().into_iter().map(|ty| self.program.ty_name(ty)).collect::<Vec<_>>()
            };
            tracing::debug!(
                "`{}` has the types {:?}, but is called with {:?}",
                item.name,
                names(&own),
                names(signature)
            );
        }
        fits.then(|| Callee::Function(self.function(Instance::Item(id, args), own)))
    }

    fn method(&mut self, bound: &TraitRef, name: &str, own_args: &[Ty], signature: &Signature) -> Option<Callee> {
        let declared = &self.library.traits[bound.id];
        let shim = |this: &mut Self, instance| Some(Callee::Function(this.function(instance, signature.clone())));
        if self.std_trait(bound.id) == Some(StdItem::Clone) && name == "clone" {
            if self.is_plain(bound.args[0]) {
                return shim(self, Instance::Copy);
            } else if matches!(self.kind(bound.args[0]), TyKind::Closure { .. }) {
                return shim(self, Instance::CloneCaptures(bound.id));
            }
        }
        let default = declared.item(name).map(|default| (default, [&bound.args, own_args].concat()));
        let is_poll = self.is_future_trait(bound.id) && name == "poll";
        if is_poll {
            self.note_poll(bound.args[0]);
        }
        match self.select(bound) {
            Selection::Callable => shim(self, Instance::CallWithTuple),
            Selection::Object | Selection::Assumed if self.is_parametric && !self.keeps_default(bound, name) => {
                let method = self.abstract_method(bound, name, own_args);
                shim(self, method)
            }
            Selection::Object | Selection::Assumed if self.is_parametric => {
                let (default, args) = default?;
                let callee = self.direct(default, args, signature)?;
                if let Callee::Function(function) = callee {
                    let kept = KeptDefault { bound: bound.clone(), name: name.to_owned() };
                    self.kept_defaults.entry(function).or_default().insert(kept);
                }
                Some(callee)
            }
            Selection::Object if is_poll => self.poll_of_object(bound.args[0], signature),
            Selection::Object => self.object_dispatch(bound, name, signature),
            Selection::Impl { id, args, .. } => {
                let provided = self.library.impls[id].item(name).filter(|_| !self.goes_by_steps(bound, name));
                let provided = provided.map(|provided| (provided, [&args, own_args].concat()));
                let (item, args) = provided.or(default)?;
                self.direct(item, args, signature)
            }
            Selection::Assumed => {
                let (default, args) = default?;
                self.supplied_method(bound, name, default, args, signature)
            }
            Selection::Unresolved(_) => {
                let (default, args) = default.filter(|&(default, _)| {
                    self.cannot_be_overridden(default) || self.keeps_std_default(bound, name)
                })?;
                self.direct(default, args, signature)
            }
        }
    }

    /// A method of a type that the caller chose.
    fn supplied_method(
        &mut self,
        bound: &TraitRef,
        name: &str,
        default: ItemId,
        args: Vec<Ty>,
        signature: &Signature,
    ) -> Option<Callee> {
        // The caller can override the methods that give these, since `Default` builds them, in a state of its choosing.
        let has_default = matches!(
            self.std_type(signature.output),
            Some(StdItem::Chain | StdItem::Enumerate | StdItem::Flatten | StdItem::Fuse)
        );
        // All that happens while the caller's future is awaited is the caller's code.
        let is_await = self.std_item(default) == Some(StdItem::ModelAwait);
        if self.cannot_be_overridden(default) && !has_default && !is_await {
            return self.direct(default, args, signature);
        }
        let declared = &self.library.items[default];
        self.root_hidden_implementations(bound.id, name);
        self.escape(&[&args[..], &signature.types()].concat(), Reach::Caller);
        self.root_hidden_arguments(default, &args, bound.args.len());
        let name = self.member_name(bound, if is_await { "poll" } else { name });
        Some(match declared.definition {
            _ if is_await => Callee::External(self.external(ExternalKind::Caller, name, false)),
            Definition::Absent => Callee::External(self.external(ExternalKind::Caller, name, false)),
            _ => Callee::Function(self.function(
                Instance::MaybeOverridden { default: ItemRef::Direct(default, args), name },
                signature.clone(),
            )),
        })
    }

    /// Most adaptors, such as `Iterator::map`, give a struct around `Self` that no other code could build, and the real
    /// traits lack the methods that the models add.
    pub fn cannot_be_overridden(&mut self, method: ItemId) -> bool {
        if self.std_item(method).is_some_and(StdItem::is_added_member) {
            return true;
        }
        let method = &self.library.items[method];
        let output = self.program.types.substitute(method.output, &[]);
        let TyKind::Adt(id, args) = self.kind(output) else { return false };
        let adt = &self.program.adts[*id];
        method.origin == Origin::Std
            && adt.kind == AdtKind::Struct
            && args.first().is_some_and(|&arg| *self.kind(arg) == TyKind::Generic(GenericTy::Param(0)))
    }

    fn unsize(&mut self, out: &mut Emitter, call: Call) -> Option<()> {
        let (operand, from, to) = (call.args.first()?.clone(), call.signature.inputs[0], call.signature.output);
        let types = &self.program.types;
        let value =
            match types.pointee(from).zip(types.pointee(to)).map(|(from, to)| (from, to, &types[from], &types[to])) {
                _ if from == to => Rvalue::Use(operand),
                Some((_, _, TyKind::Array(..), TyKind::Slice(_))) => Rvalue::Cast(Cast::Pointer, operand),
                Some((from, to, TyKind::Dyn(_), TyKind::Dyn(_))) => {
                    self.note_upcast(from, to);
                    Rvalue::Cast(Cast::Pointer, operand)
                }
                Some((from, to, _, TyKind::Dyn(_))) => {
                    self.note_erasure(from, to);
                    Rvalue::Cast(Cast::Erase, operand)
                }
                Some((from, to, ..)) if self.program.has_unsized_tail(to) => {
                    let callee = self.unsize_tail(from, to)?;
                    call.emit(out, callee);
                    return Some(());
                }
                _ => {
                    let callee = if self.program.variants(from).is_some() {
                        Callee::Function(self.function(Instance::Unsize, call.signature.clone()))
                    } else {
                        self.escape(&[from], Reach::Unmodelled);
                        self.unsupported(format!("the coercion to `{}`", self.program.ty_name(to)), &call.signature)
                    };
                    call.emit(out, callee);
                    return Some(());
                }
            };
        call.assign(out, value);
        Some(())
    }

    /// The coercion of a pointer to `RefCell<Circle>` to one to `RefCell<dyn Shape>`. The provers may lose the value, but
    /// a call on its last field can go to `Circle`.
    fn unsize_tail(&mut self, mut from: Ty, mut to: Ty) -> Option<Callee> {
        let name = format!("the coercion of a pointer to `{}`", self.program.ty_name(to));
        while !self.program.types.is_unsized(to) {
            (from, to) = (*self.program.fields(from, 0)?.last()?, *self.program.fields(to, 0)?.last()?);
        }
        match (self.kind(from), self.kind(to)) {
            (TyKind::Dyn(_), TyKind::Dyn(_)) => self.note_upcast(from, to),
            (_, TyKind::Dyn(_)) => self.note_erasure(from, to),
            _ => {}
        }
        Some(self.raw_operation(RawOperation::UnsizeTail, name))
    }

    fn read_static(&mut self, out: &mut Emitter, call: Call, id: ItemId) -> Option<()> {
        let item = &self.library.items[id];
        let (TyKind::Ref(mutability, ty) | TyKind::RawPtr(mutability, ty)) = *self.kind(call.signature.output) else {
            return None;
        };
        let has_body = matches!(item.definition, Definition::Body(_));
        let address = if item.kind == (ItemKind::Static { mutable: false }) && has_body && self.is_frozen(ty) {
            let output = self.intern(TyKind::Ref(Mutability::Shared, ty));
            let value = self.function(Instance::StaticValue(id), Signature { inputs: Vec::new(), output });
            out.compute(output, Callee::Function(value), Vec::new())
        } else {
            let position = self.instances.statics.iter().position(|&known| known == id);
            let index = position.map(StaticId::new).unwrap_or_else(|| {
                let initializer =
                    (!matches!(item.definition, Definition::Absent)).then(|| self.item_function(id, Vec::new()));
                if initializer.is_none() {
                    self.escape(&[ty], Reach::Unmodelled);
                    self.note_unseen_value(&[], ty);
                } else if item.origin != Origin::Package {
                    // The caller can use a dependency too, and so store its own code there, or the dependency's.
                    self.escape(&[ty], Reach::Caller);
                    if item.origin == Origin::Dependency {
                        self.expose_to_dependency(ty, Reach::of_dependency(self.vouchers_for_item(id).is_some()));
                        self.note_unseen_value(&[], ty);
                    }
                }
                self.instances.statics.push(id);
                let is_private =
                    item.origin == Origin::Package && item.exposure == generic::Exposure::Private && has_body;
                self.program.statics.push(Static { name: item.name.clone(), ty, initializer, is_private })
            });
            let pointer = self.intern(TyKind::RawPtr(Mutability::Mutable, ty));
            out.compute(pointer, Callee::Intrinsic(Intrinsic::Static(index)), Vec::new())
        };
        call.assign(out, Rvalue::Borrow(mutability, address.place()?.clone().deref()));
        Some(())
    }

    /// Whether nothing in it can change behind a shared reference.
    fn is_frozen(&mut self, ty: Ty) -> bool {
        self.program.adt(ty).is_none_or(|adt| adt.kind != AdtKind::Cell)
            && self.parts(ty).is_some_and(|parts| parts.into_iter().all(|part| self.is_frozen(part)))
    }
}
