//! The members of trait records, and the methods of trait objects.

use super::Builder;
use crate::Mono;
use crate::instances::{Instance, Signature};
use aplomb_ir::generic::{Bound, Definition, TraitId};
use aplomb_ir::parametric::{Object, Record, Role};
use aplomb_ir::*;

impl Builder<'_> {
    fn method(&mut self, bound: &TraitRef, name: &str) -> Option<FunctionId> {
        let method = ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: Vec::new() };
        let signature = self.mono.declared_signature(&method)?;
        Some(self.mono.function(Instance::Method(method), signature))
    }

    fn record(&mut self, bound: &TraitRef) -> FunctionId {
        self.mono.function(Instance::Record(bound.clone()), Signature { inputs: Vec::new(), output: Ty::UNIT })
    }

    fn member_names(&self, id: TraitId) -> Vec<String> {
        let declared = &self.mono.library.traits[id];
        let is_member = |(_, item): &&(String, generic::ItemId)| {
            let item = &self.mono.library.items[*item];
            matches!(item.definition, Definition::Absent)
                && item.generics.params.len() == declared.generics.params.len()
        };
        declared.items.iter().filter(is_member).map(|(name, _)| name.clone()).collect()
    }

    /// `None` if the method is given by itself.
    pub fn member(&mut self, bound: &TraitRef, name: &str) -> Option<Role> {
        let index = self.member_names(bound.id).iter().position(|member| member == name)?;
        // A record has one shape for all arguments, and a borrow among them would change it.
        let mut types = bound.args.clone();
        for bound in self.mono.with_supertraits(bound) {
            let names = &self.mono.library.traits[bound.id].types;
            types.extend(names.iter().map(|name| self.mono.project(bound.clone(), name, &[])));
        }
        (!self.mono.is_fn_trait(bound.id) && !self.any_holds_borrows(&types))
            .then(|| Role::Member { record: self.record(bound), index })
    }

    fn any_holds_borrows(&mut self, types: &[Ty]) -> bool {
        types.iter().any(|&ty| {
            self.mono.lay_out(ty);
            self.mono.program.holds_borrows(ty)
        })
    }

    pub fn declare_record(&mut self, function: FunctionId, bound: &TraitRef) {
        let id = bound.id;
        if !self.generic_records.contains_key(&id) {
            let mut generics = self.mono.library.traits[id].generics.clone();
            let param = |index| self.mono.program.types.intern(TyKind::Generic(GenericTy::Param(index)));
            let args = (0..generics.params.len() as u32).map(param).collect();
            generics.bounds.insert(0, Bound { trait_ref: TraitRef { id, args }, bindings: Vec::new() });
            let args = self.opaque_args(&generics);
            let generic = self.record(&TraitRef { id, args });
            self.generic_records.insert(id, generic);
            self.reach(generic);
        }
        let names = self.member_names(id);
        let members = names.into_iter().filter_map(|name| Some((name.clone(), self.method(bound, &name)?))).collect();
        self.out.records.insert(function, Record { id, generic: self.generic_records[&id], members });
    }

    /// Of a record; nothing for any other function.
    pub fn members(&self, function: FunctionId) -> Vec<FunctionId> {
        self.out.records.get(&function).iter().flat_map(|record| &record.members).map(|&(_, member)| member).collect()
    }

    /// The traits that `this` has as an `object`.
    fn object_traits(&mut self, object: Ty, this: Ty) -> Vec<TraitRef> {
        let TyKind::Dyn(DynTy { principal: Some(id), args, .. }) = self.mono.kind(object).clone() else {
            return Vec::new();
        };
        self.mono.with_supertraits(&TraitRef { id, args: [&[this], &args[..]].concat() })
    }

    fn principal(&self, object: Ty) -> Option<TraitId> {
        if let TyKind::Dyn(object) = self.mono.kind(object) { object.principal } else { None }
    }

    pub fn virtual_method(&mut self, bound: &TraitRef, name: &str) -> Role {
        let object = bound.args[0];
        let Some(position) = self.object_traits(object, object).iter().position(|own| own == bound) else {
            return Role::Unsupported(format!("a call of `{}`", self.mono.member_name(bound, name)));
        };
        let called = self.virtual_methods.entry(self.principal(object)).or_default();
        Role::Virtual { object, index: called.insert_full((position, name.to_owned())).0 }
    }

    fn object_methods(&mut self, object: Ty, this: Ty) -> Vec<(String, FunctionId)> {
        let traits = self.object_traits(object, this);
        let called = self.virtual_methods.get(&self.principal(object)).cloned().unwrap_or_default();
        called.into_iter().filter_map(|(at, name)| Some((name.clone(), self.method(&traits[at], &name)?))).collect()
    }

    /// The type with a new one from `fill` in place of each largest part that holds no borrow.
    fn outline(&mut self, ty: Ty, fill: &mut impl FnMut(&mut Mono) -> Ty) -> Ty {
        let mut kind = self.mono.kind(ty).clone();
        kind.for_each_child(|child| {
            *child = match self.mono.kind(*child) {
                TyKind::Const(_) => *child,
                _ if self.mono.program.holds_borrows(*child) => self.outline(*child, fill),
                _ => fill(&mut self.mono),
            }
        });
        self.mono.intern(kind)
    }

    /// Objects whose arguments have their borrows at the same places have methods of the same shape.
    pub fn declare_object(&mut self, object: Ty) {
        if self.out.objects.contains_key(&object) {
            return;
        }
        self.mono.lay_out(object);
        let key = self.outline(object, &mut |_| Ty::UNIT);
        if !self.generic_objects.contains_key(&key) {
            let generic = self.outline(object, &mut |mono| mono.opaque("T".to_owned()));
            self.generic_objects.insert(key, generic);
        }
        let generic = self.generic_objects[&key];
        self.out.objects.insert(object, Object { generic, methods: Vec::new() });
        self.free_types(generic);
        self.changed = true;
    }

    /// Gives each object the methods that are called on any object of its trait.
    pub fn extend_objects(&mut self) {
        let mut objects: Vec<Ty> = self.out.objects.keys().copied().collect();
        objects.sort();
        for object in objects {
            let methods = self.object_methods(object, object);
            for &(_, method) in methods.iter() {
                self.reach(method);
            }
            self.out.objects.entry(object).and_modify(|known| known.methods = methods);
        }
    }

    /// The functions that an erased value carries.
    pub fn erase(&mut self, concrete: Ty, erased: Ty) -> Vec<FunctionId> {
        let functions: Vec<FunctionId> = match self.mono.kind(erased).clone() {
            TyKind::FnPtr { inputs, output } => {
                let signature = Signature { inputs: [&[concrete], &inputs[..]].concat(), output };
                vec![self.mono.function(Instance::CallThroughPointer, signature)]
            }
            _ => self.object_methods(erased, concrete).into_iter().map(|(_, method)| method).collect(),
        };
        if self.mono.needs_drop(concrete) {
            self.out.destructed.insert(concrete);
        }
        self.out.erasures.insert((concrete, erased), functions.clone());
        functions
    }
}
