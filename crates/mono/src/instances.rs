//! The functions of the program, each made once and built later.

use crate::Mono;
use crate::budget::Queue;
use crate::escape::Outlet;
use crate::infallible::Conduct;
use aplomb_ir::generic::{Definition, ItemId, ItemKind};
use aplomb_ir::*;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// What a function does. Together with its signature, this identifies it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instance {
    Item(ItemId, Vec<Ty>),
    /// Calls a function, or reads a constant, whatever that turns out to mean.
    Forward(ItemRef),
    /// `Fn::call` and its kin for a closure, function item or function pointer: takes it and a tuple of arguments.
    CallWithTuple,
    /// The target of a function pointer: takes the closure or function item, then the arguments.
    CallThroughPointer,
    /// A provided method on an opaque type, which the caller may or may not have overridden.
    MaybeOverridden {
        default: ItemRef,
        name: String,
    },
    /// `Clone::clone` where that is a copy.
    Copy,
    /// `Clone::clone` of this trait for a closure, capture by capture.
    CloneCaptures(generic::TraitId),
    /// Takes a mutable reference, and drops what it points to.
    DropGlue,
    /// The unsizing coercion of a smart pointer, field by field.
    Unsize,
    /// Takes a pointer, and gives it back in a `Some` if it has the type that the result asks for.
    Downcast,
    /// Gives a reference to the value of a static that cannot change.
    StaticValue(ItemId),
    /// In a parametric program: a trait's method or constant, in the shape that the trait declares.
    Method(ItemRef),
    /// In a parametric program: the required members of a trait.
    Record(TraitRef),
    /// In a parametric program: a number that depends on a type parameter.
    Fact(generic::Property),
    /// `FnOnce::call_once` or `FnMut::call_mut`, by way of this method of a stronger `Fn` trait.
    CallThrough(ItemRef),
    /// A root that calls code from outside the package, and so gives its failures a site.
    Outlet(FunctionId, SiteId),
    /// A root whose checks no engine can prove.
    Gap(ExternalId, Option<SiteId>),
    /// Fails as this method can for the types of std and of dependencies that the caller may choose.
    Choice(TraitRef, String),
    /// Serves only counterexamples.
    Api(crate::api::Shim),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub inputs: Vec<Ty>,
    pub output: Ty,
}

impl Signature {
    pub fn types(&self) -> Vec<Ty> {
        self.inputs.iter().copied().chain([self.output]).collect()
    }
}

#[derive(Default)]
pub struct Instances {
    /// In step with the program's functions.
    all: IndexSet<(Instance, Signature), FxBuildHasher>,
    pub queue: Queue,
    /// For each function, the place in the package that answers for what escapes in it.
    pub outlets: IndexVec<FunctionId, Option<Outlet>>,
    externals: IndexSet<External, FxBuildHasher>,
    pub statics: Vec<ItemId>,
    /// Instances of the package's items that turned out ill-typed.
    pub damaged: Vec<(FunctionId, ItemId)>,
}

impl Instances {
    /// Marks it as built, and says whether it was not.
    pub fn claim(&mut self, function: FunctionId) -> bool {
        self.queue.claim(function)
    }

    pub fn get(&self, function: FunctionId) -> &(Instance, Signature) {
        &self.all[function.index()]
    }
}

impl Mono<'_> {
    pub fn function(&mut self, instance: Instance, signature: Signature) -> FunctionId {
        let origin = if let Instance::Item(item, _) = instance { self.library.items[item].origin } else { Origin::Std };
        let (index, is_new) = self.instances.all.insert_full((instance, signature));
        let id = FunctionId::new(index);
        self.instances.queue.reach(id, origin);
        if is_new {
            let (instance, signature) = self.instances.get(id);
            let (name, body) =
                (self.instance_name(instance, signature), Body::new(&signature.inputs, signature.output));
            let own_outlet = if let Instance::Item(item, _) = instance { self.outlet_of(*item) } else { None };
            self.instances.outlets.push(own_outlet.or(self.escapes.outlet));
            self.program.functions.push(Function { name, origin, body });
        }
        id
    }

    fn instance_name(&self, instance: &Instance, signature: &Signature) -> String {
        let on_first = |action: &str| format!("{action}<{}>", self.program.ty_name(signature.inputs[0]));
        match instance {
            Instance::Item(item, args) => self.program.item_name(&ItemRef::Direct(*item, args.clone())),
            Instance::Forward(item) | Instance::Method(item) => self.program.item_name(item),
            Instance::Record(bound) => self.member_name(bound, "record"),
            Instance::Fact(generic::Property::Value(ty) | generic::Property::OfType(_, ty)) => {
                self.program.ty_name(*ty)
            }
            Instance::Fact(generic::Property::OverflowChecks) => "overflow checks".to_owned(),
            Instance::MaybeOverridden { name, .. } => name.clone(),
            Instance::Outlet(function, _) => self.program.functions[*function].name.clone(),
            Instance::Gap(external, _) => self.program.externals[*external].name.clone(),
            Instance::Choice(bound, name) => self.member_name(bound, name),
            Instance::StaticValue(item) => format!("&{}", self.library.items[*item].name),
            Instance::CallWithTuple | Instance::CallThroughPointer | Instance::CallThrough(_) => on_first("call"),
            Instance::Copy | Instance::CloneCaptures(_) => on_first("copy"),
            Instance::DropGlue => on_first("drop"),
            Instance::Unsize => on_first("unsize"),
            Instance::Api(crate::api::Shim::Drive(call, _)) => self.program.functions[*call].name.clone(),
            Instance::Downcast => on_first("downcast"),
            Instance::Api(_) => on_first("use"),
        }
    }

    pub fn item_signature(&mut self, item: ItemId, args: &[Ty]) -> Signature {
        let item = &self.library.items[item];
        let (inputs, output) = match &item.definition {
            Definition::Body(body) => (body.inputs(), body.output()),
            Definition::Absent | Definition::Unreadable { .. } => (item.inputs.clone(), item.output),
        };
        Signature { inputs: self.concrete_all(&inputs, args), output: self.concrete(output, args) }
    }

    pub fn item_function(&mut self, item: ItemId, args: Vec<Ty>) -> FunctionId {
        let signature = self.item_signature(item, &args);
        self.function(Instance::Item(item, args), signature)
    }

    /// What calling a closure, function item or function pointer takes and gives.
    pub fn callable_signature(&mut self, callable: Ty) -> Option<(Vec<Ty>, Ty)> {
        let signature = match self.kind(callable).clone() {
            TyKind::FnPtr { inputs, output } => Signature { inputs, output },
            TyKind::Closure { body, args, .. } => {
                let mut signature = self.item_signature(body, &args);
                signature.inputs = signature.inputs.get(1..)?.to_vec();
                signature
            }
            TyKind::FnItem(item) => self.declared_signature(&item)?,
            _ => return None,
        };
        Some((signature.inputs, signature.output))
    }

    pub fn declared_signature(&mut self, item: &ItemRef) -> Option<Signature> {
        match item {
            ItemRef::Direct(id, args) => {
                let args = self.infer_args(*id, args.clone());
                Some(self.item_signature(*id, &args))
            }
            ItemRef::OfTrait { bound, name, args } => {
                let declared = self.library.traits[bound.id].item(name)?;
                Some(self.item_signature(declared, &[&bound.args[..], args].concat()))
            }
            ItemRef::Constructor { adt, variant } => {
                self.lay_out(*adt);
                Some(Signature { inputs: self.program.fields(*adt, *variant)?.to_vec(), output: *adt })
            }
            ItemRef::Foreign { .. } => None,
        }
    }

    pub fn external(&mut self, kind: ExternalKind, name: String, may_panic: bool) -> ExternalId {
        self.intern_external(External::new(kind, name, may_panic))
    }

    pub fn unmodelled(&mut self, name: String, Conduct { may_panic, trust, .. }: Conduct) -> ExternalId {
        self.intern_external(External { trust, ..External::new(ExternalKind::Unmodelled, name, may_panic) })
    }

    pub fn intern_external(&mut self, mut external: External) -> ExternalId {
        let is_function = !matches!(external.kind, ExternalKind::Unsupported | ExternalKind::Unreadable);
        if is_function && self.arbitrary.has_printed(&external.name, true) {
            external.may_panic = false;
        }
        let (index, is_new) = self.instances.externals.insert_full(external.clone());
        if is_new {
            self.program.externals.push(external);
        }
        ExternalId::new(index)
    }

    /// Whether it runs at compile time, where a failure is an error and no panic.
    pub fn is_constant(&self, function: FunctionId) -> bool {
        match self.instances.get(function).0 {
            Instance::Item(item, _) => {
                matches!(self.library.items[item].kind, ItemKind::Constant | ItemKind::Static { .. })
            }
            Instance::StaticValue(_) => true,
            _ => false,
        }
    }
}
