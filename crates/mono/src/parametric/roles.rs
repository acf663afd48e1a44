//! Decides what each function is, and applies generic functions to their arguments.

use super::choices::QUIET_KEYS;
use super::shortcuts::NATURE;
use super::{Builder, KeptDefault};
use crate::Mono;
use crate::instances::{Instance, Signature};
use crate::traits::Selection;
use aplomb_ir::generic::{ItemKind, Property, TypeFact};
use aplomb_ir::parametric::Role;
use aplomb_ir::*;
use rustc_hash::FxHashMap;

/// What is given for a deeper type comes from a recursion that needs ever more.
const MAX_GIVEN_DEPTH: u32 = 24;

type Substitution = FxHashMap<Ty, Ty>;

impl Mono<'_> {
    /// Whether the answer depends on a type parameter in a way that a run can tell.
    pub fn is_given(&mut self, property: Property) -> bool {
        match property {
            Property::Value(ty) => self.mentions_opaque(&[ty]),
            Property::OfType(TypeFact::Size | TypeFact::MinSize, ty) => {
                self.mentions_opaque(&[ty]) && !self.is_size_known(ty)
            }
            Property::OfType(..) | Property::OverflowChecks => false,
        }
    }

    /// What to call for a method of an opaque type or a trait object. A closure is called through its strongest trait.
    pub fn abstract_method(&mut self, bound: &TraitRef, name: &str, own_args: &[Ty]) -> Instance {
        const LADDER: [(StdItem, &str); 3] =
            [(StdItem::Fn, "call"), (StdItem::FnMut, "call_mut"), (StdItem::FnOnce, "call_once")];
        let rung = LADDER.iter().position(|(own, _)| self.std_trait(bound.id) == Some(*own)).unwrap_or(0);
        for (stronger, method) in &LADDER[..rung] {
            let Some(id) = self.specials.find_trait(*stronger) else {
                continue;
            };
            let bound = TraitRef { id, args: bound.args.clone() };
            if matches!(self.select(&bound), Selection::Assumed | Selection::Object) {
                return Instance::CallThrough(ItemRef::OfTrait { bound, name: method.to_string(), args: Vec::new() });
            }
        }
        Instance::Method(ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: own_args.to_vec() })
    }

    fn replace(&mut self, ty: Ty, with: &Substitution) -> Ty {
        if let Some(&replaced) = with.get(&ty) {
            return replaced;
        }
        if let Some((mut bound, name, mut args)) = self.solver.projected.get(&ty).cloned() {
            for arg in bound.args.iter_mut().chain(&mut args) {
                *arg = self.replace(*arg, with);
            }
            return self.project(bound, &name, &args);
        }
        let mut kind = self.kind(ty).clone();
        kind.for_each_child(|child| *child = self.replace(*child, with));
        self.intern(kind)
    }

    /// Whether generic code, which takes a `T` to hide no borrow, no destructor and no choice of std's, is wrong for it.
    fn needs_own_instance(&mut self, ty: Ty) -> bool {
        self.lay_out(ty);
        self.program.holds_borrows(ty)
            || self.needs_drop(ty)
            || self.mentions_unknown(ty)
            || self.holds_unsteady_take(ty)
    }
}

impl Builder<'_> {
    pub fn role(&mut self, function: FunctionId) -> Role {
        for ty in self.mono.instances.get(function).1.types() {
            self.mono.lay_out(ty);
        }
        let inputs = self.mono.instances.get(function).1.inputs.clone();
        match self.instance(function) {
            Instance::Item(item, _) if let Some(role) = self.mono.unspecified_role(item, &inputs) => role,
            Instance::Item(item, _) if let Some(role) = self.visible_choice(function, item, &inputs) => role,
            Instance::Item(item, args) if let Some(of) = self.generic_function(item, &args) => {
                self.reach(of);
                Role::Application { of, types: FxHashMap::default(), given: FxHashMap::default() }
            }
            Instance::Method(ItemRef::OfTrait { bound, name, args }) if !self.mono.keeps_default(&bound, &name) => {
                match self.mono.select(&bound) {
                    Selection::Assumed if args.is_empty() => self.member(&bound, &name).unwrap_or(Role::Given),
                    Selection::Assumed => Role::Given,
                    Selection::Object => self.virtual_method(&bound, &name),
                    _ => self.built(function),
                }
            }
            Instance::Record(bound) => {
                self.declare_record(function, &bound);
                if matches!(self.mono.select(&bound), Selection::Assumed) { Role::Given } else { Role::Record }
            }
            Instance::Fact(property) if self.mono.is_given(property) => Role::Given,
            _ => self.built(function),
        }
    }

    fn built(&mut self, function: FunctionId) -> Role {
        fn is_erased(value: &Value) -> bool {
            match value {
                Value::Scalar(_) => false,
                Value::Record { fields: parts, .. } | Value::Sequence(parts) => parts.iter().any(is_erased),
                Value::Pointer(target) => is_erased(target),
                Value::Erased(..) => true,
            }
        }
        let is_constant = self.mono.is_constant(function) || matches!(self.instance(function), Instance::Fact(_));
        let is_alias = matches!(self.instance(function), Instance::StaticValue(_));
        self.mono.build(function);
        if is_constant
            && !is_alias
            && let Some(value) = self.mono.evaluate(function).filter(|value| !is_erased(value))
        {
            self.mono.fix_value(function, value);
            return Role::Value;
        }
        self.answer_shortcuts(function);
        super::prune::prune(&mut self.mono.program.functions[function].body);
        Role::Body
    }

    /// The generic instance that serves for these arguments, unless this is it or they need one of their own.
    fn generic_function(&mut self, id: generic::ItemId, args: &[Ty]) -> Option<FunctionId> {
        let item = &self.mono.library.items[id];
        let is_generic = item.origin == Origin::Package
            && matches!(item.kind, ItemKind::Function { .. })
            && self.opaque_args(&item.generics) != args
            && self.substitution(id, args).is_some()
            && !args.iter().any(|&arg| self.mono.needs_own_instance(arg));
        is_generic.then(|| self.generic_instance(id))
    }

    /// `None` if two `impl Trait`s that share an opaque type differ.
    fn substitution(&mut self, id: generic::ItemId, args: &[Ty]) -> Option<Substitution> {
        let mut with = Substitution::default();
        let params = self.opaque_args(&self.mono.library.items[id].generics);
        params.into_iter().zip(args).all(|(param, &arg)| *with.entry(param).or_insert(arg) == arg).then_some(with)
    }

    /// Brings an application up to date with what the generic function is known to need.
    pub fn apply(&mut self, function: FunctionId, of: FunctionId) {
        let Instance::Item(item, args) = self.instance(function) else { return };
        let with = self.substitution(item, &args).unwrap_or_default();
        let generic = self.out.functions[&of].clone();
        let types: Substitution = generic.types.iter().map(|&ty| (ty, self.mono.replace(ty, &with))).collect();
        let given = generic.given.iter().map(|&given| Some((given, self.instantiate(given, &with)?))).collect();
        // A closure that is given must leave the borrows behind its arguments in place, as one that is known need not.
        let pins = |&given: &FunctionId| match self.mono.instances.get(given) {
            (Instance::Method(ItemRef::OfTrait { bound, .. }), _) if self.mono.is_fn_trait(bound.id) => {
                self.mono.program.has_nested_borrows(bound.args[1])
            }
            _ => false,
        };
        let role = match given {
            _ if generic.given.iter().any(pins) || !self.inherit_defaults(function, of, &with) => self.built(function),
            _ if types.values().any(|&ty| self.mono.needs_own_instance(ty)) => self.built(function),
            Some(given) => Role::Application { of, types, given },
            None => Role::Unsupported("a recursion whose types grow without end".to_owned()),
        };
        self.changed |= self.out.functions[&function].role != role;
        self.out.functions[&function].role = role;
    }

    /// Passes on the defaults that `of` keeps for a type that is still unknown. False if a known type departs from one.
    fn inherit_defaults(&mut self, function: FunctionId, of: FunctionId, with: &Substitution) -> bool {
        for mut default in self.mono.kept_defaults.get(&of).cloned().unwrap_or_default() {
            for arg in default.bound.args.iter_mut() {
                *arg = self.mono.replace(*arg, with);
            }
            if default.name == QUIET_KEYS {
                if self.accepts_keys(function, default.bound) {
                    continue;
                }
                return false;
            }
            match self.mono.select(&default.bound) {
                Selection::Impl { .. } if default.name == NATURE && self.mono.has_own_search(default.bound.args[0]) => {
                    return false;
                }
                Selection::Impl { id, .. } if self.mono.departs_from_default(id, &default) => return false,
                Selection::Assumed => self.keep_defaults(function, [default]),
                Selection::Object if !self.mono.keeps_default(&default.bound, &default.name) => return false,
                _ => {}
            }
        }
        true
    }

    pub fn keep_defaults(&mut self, function: FunctionId, defaults: impl IntoIterator<Item = KeptDefault>) {
        for default in defaults {
            self.changed |= self.mono.kept_defaults.entry(function).or_default().insert(default);
        }
    }

    fn instantiate(&mut self, given: FunctionId, with: &Substitution) -> Option<FunctionId> {
        let (mut instance, Signature { mut inputs, mut output }) = self.mono.instances.get(given).clone();
        let mut depth = 0;
        let mut replace = |ty: &mut Ty| {
            *ty = self.mono.replace(*ty, with);
            depth = depth.max(self.mono.depth(*ty));
        };
        inputs.iter_mut().chain([&mut output]).for_each(&mut replace);
        match &mut instance {
            Instance::Method(method) => method.for_each_ty(replace),
            Instance::Record(bound) => bound.args.iter_mut().for_each(replace),
            Instance::Fact(Property::Value(ty) | Property::OfType(_, ty)) => replace(ty),
            _ => {}
        }
        (depth <= MAX_GIVEN_DEPTH).then(|| self.mono.function(instance, Signature { inputs, output }))
    }
}
