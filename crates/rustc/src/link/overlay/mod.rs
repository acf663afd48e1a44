//! Lays the code of `core` and `alloc` over the models, for what has no model.
//!
//! The models keep all that they have. A type or trait of `core` that they declare *is* theirs, and a function or impl
//! that they have is left out. The rest is linked as a dependency is, so that nothing is assumed of its unsafe code.
//!
//! Take `Saturating<u8>`, if it has no model. Its declaration is core's. Its `+` is core's body, which calls
//! `u8::saturating_add`; that is the model. A body that reads a private field of `Vec` cannot run on the model's `Vec`,
//! so `complete` takes it out again, with every body that calls it, and a call of one is as unknown as before.

mod complete;
mod impls;
mod types;

use super::{Crate, Def, LinkError, Role, Space};
use crate::hir::Owner;
use aplomb_ir::generic::{ImplId, ItemId, Parent, TraitId};
use aplomb_ir::{Deadline, Origin, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

/// The modules whose code is read. The others rest on the compiler, on pointers, or on private fields.
pub const MODULES: [&str; 24] = [
    "array",
    "ascii",
    "bool",
    "char",
    "cmp",
    "collections",
    "convert",
    "default",
    "escape",
    "hint",
    "iter",
    "mem",
    "net",
    "num",
    "ops",
    "option",
    "range",
    "result",
    "slice",
    "str",
    "string",
    "time",
    "unicode",
    "vec",
];

/// What is particular to linking `core` or `alloc`.
#[derive(Default)]
pub(super) struct Overlay {
    /// The owners that stand for a definition of the models, or for one that is left unread.
    pub borrowed: FxHashSet<u32>,
    /// The functions and constants that give way to a model, and what is written in them.
    pub replaced: FxHashSet<u32>,
    /// The traits without a model that have an impl with a `default` member.
    specialised: FxHashSet<TraitId>,
}

fn is_read(owner: &Owner) -> bool {
    MODULES.contains(&owner.path.split("::").next().unwrap_or_default())
}

impl<'a> Crate<'a> {
    pub(super) fn lay_over_models(&mut self, deadline: Deadline) -> Result<(), LinkError> {
        self.borrow_from_models();
        self.declare();
        self.resolve_exports();
        self.lower_signatures();
        self.yield_to_models();
        self.lower_bodies(deadline)?;
        self.finish_overlay();
        Ok(())
    }

    /// Whether the owner gets no definition of its own.
    pub(super) fn is_left_to_models(&self, owner: &Owner) -> bool {
        let is_borrowed = |owner: &&Owner| self.overlay.borrowed.contains(&owner.index);
        let is_needed = is_read(owner) || matches!(&*owner.kind().head, "Mod" | "ExternCrate" | "TyAlias");
        self.dump.role == Role::Core
            && (!is_needed || is_borrowed(&owner) || self.parents.get(&owner.index).is_some_and(is_borrowed))
    }

    /// Takes out the functions and impls that the models have.
    fn yield_to_models(&mut self) {
        self.redirect_functions();
        for (owner, id) in self.own_impls() {
            let implemented = self.library.impls[id].trait_ref.as_ref().map(|header| header.id);
            let is_cores =
                |id: &TraitId| self.library.traits[*id].origin != Origin::Std || !self.library.traits[*id].declared;
            if let Some(id) = implemented.filter(is_cores).filter(|_| self.is_specialisable(owner)) {
                self.overlay.specialised.insert(id);
            }
        }
        for (owner, id) in self.own_impls() {
            let block = self.library.impls[id].clone();
            if block.trait_ref.is_none() {
                for (name, item) in &block.items {
                    if self.has_model_of_member(&block, name) {
                        self.replace(*item);
                    }
                }
            } else if !self.may_join_models(owner, &block) {
                self.remove_impl(id);
            }
        }
        // Nothing else can name what is declared in a body.
        for item in self.items.clone() {
            let mut around = std::iter::successors(Some(item.owner), |inner| {
                self.enclosing.get(&inner.index).or(self.parents.get(&inner.index)).copied()
            });
            if around.by_ref().take(self.owners.len()).any(|outer| self.overlay.replaced.contains(&outer.index)) {
                self.overlay.replaced.insert(item.owner.index);
            }
        }
        self.forget_allocators();
    }

    fn own_impls(&self) -> Vec<(&'a Owner, ImplId)> {
        let as_impl = |owner: &&'a Owner| match self.defs.get(&owner.index)? {
            Def::Impl(id) => Some((*owner, *id)),
            _ => None,
        };
        self.owners.values().filter_map(as_impl).collect()
    }

    /// What outside code can name, with the segments of its path.
    fn exported(&self, space: Space) -> Vec<(Vec<String>, Def)> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![(0, Vec::new())], FxHashSet::default());
        while let Some((module, prefix)) = pending.pop() {
            for ((own_space, name), export) in self.namespace.modules[module].iter().filter(|(_, it)| it.public) {
                let path = [&prefix[..], std::slice::from_ref(name)].concat();
                match export.def {
                    Some(Def::Module(inner)) if seen.insert(inner) => pending.push((inner, path)),
                    Some(Def::Module(_)) | None => {}
                    Some(def) => found.extend((*own_space == space).then_some((path, def))),
                }
            }
        }
        found
    }

    /// Has the path of each free function and constant mean its model, if it has one.
    fn redirect_functions(&mut self) {
        let mut models = FxHashMap::default();
        for (path, def) in self.exported(Space::Value) {
            let segments = Vec::from_iter(path.iter().map(String::as_str));
            if let (Def::Item(id), Some(model)) = (def, self.symbols.public_model(&segments))
                && self.items.first().is_some_and(|first| first.id <= id)
            {
                self.replace(id);
                models.insert(def, model);
            }
        }
        let exported = self.namespace.modules.iter_mut().flatten().filter_map(|(_, export)| export.def.as_mut());
        for def in exported.chain(self.namespace.defs.values_mut()) {
            *def = models.get(def).copied().unwrap_or(*def);
        }
    }

    fn replace(&mut self, id: ItemId) {
        self.overlay.replaced.insert(self.local_item(id).owner.index);
        self.unlist(id);
    }

    /// Takes a member out of its inherent impl.
    fn unlist(&mut self, id: ItemId) {
        let Parent::Impl(block) = self.library.items[id].parent else { return };
        let members = &mut self.library.impls[block].items;
        for (name, _) in members.extract_if(.., |(_, member)| *member == id) {
            if let Some(blocks) = self.symbols.inherent.get_mut(&name) {
                blocks.retain(|listed| *listed != block);
            }
        }
    }

    fn remove_impl(&mut self, id: ImplId) {
        for (_, item) in self.library.impls[id].items.clone() {
            self.replace(item);
        }
        let block = &mut self.library.impls[id];
        (block.trait_ref, block.self_ty, block.generics, block.types) =
            (None, Ty::UNIT, Default::default(), Vec::new());
    }

    /// The models' types have no allocator, so nothing fixes the `A` of `impl<T, A: Allocator> Vec<T, A>`.
    fn forget_allocators(&mut self) {
        let Some(&allocator) = self.symbols.foreign_traits.get("std::alloc::Allocator") else { return };
        for (_, id) in self.own_impls() {
            self.library.impls[id].generics.bounds.retain(|bound| bound.trait_ref.id != allocator);
        }
    }

    /// For a path in one of core's bodies that leads to none of its own definitions. The segments come without the crate.
    pub fn model_for_core(&self, space: Space, segments: &[&str]) -> Option<Def> {
        let core = self.symbols.overlays.first();
        match (space, segments) {
            (Space::Value, ["intrinsics" | "ub_checks", name]) => {
                self.symbols.crates.first()?.defined(space, &format!("compiler::{name}"))
            }
            (Space::Value, _) => self.symbols.public_model(segments).or_else(|| core?.find(space, segments)),
            (Space::Type, _) => {
                let is_module = |def: &Def| matches!(def, Def::Module(_));
                let of_core = core.and_then(|core| core.find(space, segments)).filter(|def| !is_module(def));
                of_core.or_else(|| self.symbols.in_std(space, segments))
            }
        }
    }
}

/// Whether an overlay might have the function that has this name in a report.
pub fn may_be_in_overlay(name: &str) -> bool {
    let is_of_std = |path: &str| match path.strip_prefix("std::") {
        Some(inside) => MODULES.contains(&inside.split("::").next().unwrap_or_default()),
        None => {
            let head = path.split([':', ' ', '<']).next().unwrap_or_default();
            head.starts_with('[')
                || ["bool", "char", "str"].contains(&head)
                || aplomb_ir::IntTy::from_name(head).is_some()
        }
    };
    match name.strip_prefix('<').and_then(|rest| rest.split_once(" as ")) {
        Some((this, of_trait)) => is_of_std(this.trim_start_matches('&')) && of_trait.starts_with("std::"),
        None => is_of_std(name),
    }
}
