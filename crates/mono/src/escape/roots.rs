//! Makes roots of functions, of items and of the implementations of a trait's method.

use super::Reach;
use crate::Mono;
use crate::instances::Instance;
use crate::traits::Selection;
use aplomb_ir::generic::{Definition, Exposure, ItemId, ItemKind, Parent, TraitId};
use aplomb_ir::*;

impl Mono<'_> {
    /// Lets `function` start with any arguments. Its caller sees its signature.
    pub fn root(&mut self, function: FunctionId) {
        if self.escapes.frozen {
            return;
        }
        let (instance, signature) = self.instances.get(function).clone();
        let (item, args) = match instance {
            Instance::Item(item, args) if self.library.items[item].origin == Origin::Package => (item, args),
            _ => {
                self.root_at_outlet(function);
                return self.escape(&signature.types(), Reach::Interface);
            }
        };
        self.add_root(function);
        if self.escapes.signatures_let_out.insert(function) {
            self.at(self.outlet_of(item), |this| {
                let declared = &this.library.items[item];
                let is_main = matches!(declared.exposure, Exposure::Main(_));
                if is_main {
                    this.root_termination(signature.output);
                }
                // The crate that declares a trait calls its methods, with objects of its own.
                if this.implemented_trait(declared).is_some_and(|it| it.origin == Origin::Dependency) {
                    for &input in signature.inputs.iter() {
                        this.expose_to_dependency(input, Reach::Unmodelled);
                    }
                }
                if !is_main || declared.public_path.is_some() {
                    this.escape(&signature.types(), Reach::Interface);
                    this.root_hidden_results(item, &args);
                }
            });
        }
    }

    pub(super) fn add_root(&mut self, function: FunctionId) {
        if self.escapes.roots.insert(function) {
            self.program.roots.push(function);
        }
    }

    /// The item with opaque arguments, which stands for all its instances.
    pub fn generic_instance(&mut self, id: ItemId) -> FunctionId {
        if let Some(&known) = self.escapes.generic_roots.get(&id) {
            return known;
        }
        let item = &self.library.items[id];
        let args = self.opaque_args(&item.generics);
        let function = match item.kind {
            // Read through a call, which becomes its value.
            ItemKind::Constant | ItemKind::Static { .. } => {
                let mut signature = self.item_signature(id, &args);
                if let ItemKind::Static { mutable } = item.kind {
                    let mutability = if mutable { Mutability::Mutable } else { Mutability::Shared };
                    signature.output = self.intern(TyKind::Ref(mutability, signature.output));
                }
                self.function(Instance::Forward(ItemRef::Direct(id, args)), signature)
            }
            ItemKind::Function { .. } | ItemKind::Closure => self.item_function(id, args),
        };
        self.escapes.generic_roots.insert(id, function);
        function
    }

    /// Makes a root of one of the package's items. Other code matters only through the types that it is given.
    pub fn root_item(&mut self, id: ItemId) {
        let item = &self.library.items[id];
        if item.origin == Origin::Package && !matches!(item.definition, Definition::Absent) && !self.escapes.frozen {
            self.roots_for(id);
        }
    }

    /// Roots that together cover every call of an item.
    pub fn roots_for(&mut self, id: ItemId) -> Vec<FunctionId> {
        if let Some(known) = self.escapes.covering_roots.get(&id) {
            return known.clone();
        }
        let functions = self.covering_instances(id);
        self.escapes.covering_roots.insert(id, functions.clone());
        self.at(self.outlet_of(id), |this| functions.iter().for_each(|&function| this.root(function)));
        self.note_generic_root(id);
        functions
    }

    /// For a call of a trait's method where we cannot tell the impl. Those for a type of the package are left to
    /// that type's escape, unless unseen code could not name the trait.
    pub fn root_implementations(&mut self, id: TraitId, name: &str) {
        let declared = &self.library.traits[id];
        if declared.origin == Origin::Package {
            let provided: Vec<_> =
                self.impls_of(id).into_iter().map(|block| self.library.impls[block].item(name)).collect();
            for item in provided.into_iter().chain([declared.item(name)]).flatten() {
                self.root_item(item);
            }
        }
    }

    /// The same for a type that the caller chooses, which may be one of the package's. Its impl is an entry already,
    /// unless the trait is private or the method is unsafe.
    pub fn root_hidden_implementations(&mut self, id: TraitId, name: &str) {
        let Some(method) = self.library.traits[id].item(name).map(|method| &self.library.items[method]) else { return };
        if method.exposure != Exposure::Public || method.kind == (ItemKind::Function { is_unsafe: true }) {
            self.root_implementations(id, name);
        }
    }

    /// A model uses one of std's traits on a type of the package. The real code may call other methods than the model
    /// does: `fold` where it calls `next`, or `lt` where it calls `cmp`.
    pub fn root_overrides(&mut self, bound: &TraitRef) {
        let declared = &self.library.traits[bound.id];
        if declared.origin != Origin::Std || !self.escapes.overrides_rooted.insert(bound.clone()) {
            return;
        }
        let Selection::Impl { id, args, .. } = self.select(bound) else { return };
        let block = &self.library.impls[id];
        if block.origin != Origin::Package {
            return;
        }
        for (name, item) in &block.items {
            let is_required = declared
                .item(name)
                .is_some_and(|method| matches!(self.library.items[method].definition, Definition::Absent));
            if !is_required || name == "partial_cmp" {
                self.root_item(*item);
                self.escape(&args, Reach::Unmodelled);
            }
        }
        for parent in self.supertraits(bound.id) {
            let parent = self.concrete_bound(&parent.trait_ref, &bound.args);
            self.root_overrides(&parent);
        }
    }

    /// We cannot tell what this body does with the items that it names, nor which impls it uses.
    pub fn unread(&mut self, id: ItemId) {
        if self.escapes.frozen {
            return;
        }
        for item in self.items_named_by(id) {
            self.root_item(item);
        }
        if std::mem::replace(&mut self.escapes.all_exposed, true) {
            return;
        }
        for (member, item) in self.library.items.iter_enumerated() {
            match item.parent {
                Parent::Trait(_) => self.root_item(member),
                Parent::Impl(block) if self.library.impls[block].trait_ref.is_some() => self.root_item(member),
                Parent::Impl(_) | Parent::Module | Parent::Item(_) => {}
            }
        }
    }
}
