//! Lays the code of `core` and `alloc` over the models, for what has no model.
//!
//! The models keep all that they have. A type or trait of `core` that they declare *is* theirs, and a function or impl
//! that they have is left out. The rest is linked as a dependency is, so that nothing is assumed of its unsafe code.
//!
//! Take `Saturating<u8>`, if it has no model. Its declaration is core's. Its `+` is core's body, which calls
//! `u8::saturating_add`; that is the model. A body that reads a private field of `Vec` cannot run on the model's `Vec`,
//! so `complete` takes it out again, with every body that calls it, and a call of one is as unknown as before.

mod complete;

use super::symbols::std_key;
use super::{Crate, Def, LinkError, Role, Space};
use crate::hir::Owner;
use aplomb_ir::generic::{Impl, ImplId, ItemId, Parent, TraitId};
use aplomb_ir::{AdtKind, Deadline, Origin, StdItem, Ty, TyKind};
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

fn key(owner: &Owner) -> String {
    std_key(&Vec::from_iter(owner.path.split("::")))
}

fn is_type_or_trait(owner: &Owner) -> bool {
    matches!(&*owner.kind().head, "Struct" | "Enum" | "Union" | "Trait")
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

    /// Gives the types and traits that are not core's to declare their meaning.
    fn borrow_from_models(&mut self) {
        let owners = Vec::from_iter(self.owners.values().copied().filter(|owner| is_type_or_trait(owner)));
        let is_named = |this: &Self, owner: &Owner| this.is_public(owner) && !this.enclosing.contains_key(&owner.index);
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for owner in owners.iter().filter(|owner| is_named(self, owner)) {
            *counts.entry(key(owner)).or_default() += 1;
        }
        for owner in owners {
            let (key, segments) = (key(owner), Vec::from_iter(owner.path.split("::")));
            let is_trait = owner.kind().is("Trait");
            let known = self.symbols.in_std(Space::Type, &segments);
            let is_known = known.is_some() || self.symbols.foreign_adts.contains_key(&format!("std::{key}"));
            let def = match (is_named(self, owner), counts.get(&key) == Some(&1)) {
                (true, true) if let Some(def) = known => def,
                (true, true) if is_trait => Def::Trait(self.foreign_trait("std", &segments)),
                (true, true) if is_known || !is_read(owner) => Def::Adt(self.foreign_adt("std", &segments)),
                (true, false) if is_known => Def::Ambiguous,
                _ if is_read(owner) => continue,
                _ => Def::Ambiguous,
            };
            self.overlay.borrowed.insert(owner.index);
            self.defs.insert(owner.index, def);
            self.namespace.define(Space::Type, &owner.path, def);
        }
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

    fn may_overlap(&self, left: Ty, right: Ty) -> bool {
        self.library.types.may_be_equal(left, right, &|kind| matches!(kind, TyKind::Generic(_) | TyKind::Unknown(_)))
    }

    fn has_model_of_member(&self, block: &Impl, name: &str) -> bool {
        let mut namesakes = self.symbols.inherent.get(name).into_iter().flatten().map(|&id| &self.library.impls[id]);
        namesakes.any(|other| other.origin == Origin::Std && self.may_overlap(other.self_ty, block.self_ty))
    }

    /// Whether another impl may take precedence over it. We cannot tell which rustc would prefer.
    fn is_specialisable(&self, block: &Owner) -> bool {
        let members = block.members().into_iter().filter_map(|index| self.owners.get(&index));
        members.flat_map(|member| member.node.all("Default")).any(|keyword| keyword.field("has_value").is_some())
    }

    fn may_join_models(&self, owner: &Owner, block: &Impl) -> bool {
        let Some(header) = &block.trait_ref else { return false };
        let declared = &self.library.traits[header.id];
        let is_unknown = |kind: &TyKind| matches!(kind, TyKind::Unknown(_));
        let is_negative = !owner.kind().all("Negative").is_empty();
        if is_negative
            || self.is_specialisable(owner)
            || self.overlay.specialised.contains(&header.id)
            || (declared.is_marker() && !declared.declared)
            || header.args.iter().any(|&arg| self.library.types.mentions(arg, &is_unknown))
        {
            return false;
        }
        if declared.origin != Origin::Std || self.is_for_own_type(block) {
            return true;
        }
        let overlaps = |other: &Impl| {
            other.origin == Origin::Std
                && other.trait_ref.as_ref().is_some_and(|other| {
                    other.id == header.id && other.args.iter().zip(&header.args).all(|(&a, &b)| self.may_overlap(a, b))
                })
        };
        // A model's fields are dropped in its own way.
        declared.std_item() != Some(StdItem::Drop) && !self.library.impls.iter().any(overlaps)
    }

    /// Whether its header has a type that the models do not know.
    fn is_for_own_type(&self, block: &Impl) -> bool {
        let is_own =
            |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if self.library.adts[id].adt.origin != Origin::Std);
        block.trait_ref.iter().flat_map(|header| &header.args).any(|&arg| self.library.types.mentions(arg, &is_own))
    }

    /// The models' types have no allocator, so nothing fixes the `A` of `impl<T, A: Allocator> Vec<T, A>`.
    fn forget_allocators(&mut self) {
        let Some(&allocator) = self.symbols.foreign_traits.get("std::alloc::Allocator") else { return };
        for (_, id) in self.own_impls() {
            self.library.impls[id].generics.bounds.retain(|bound| bound.trait_ref.id != allocator);
        }
    }

    /// Lets other crates name the public types that we can follow through their whole life.
    fn offer_types(&mut self) {
        let own = Vec::from_iter(self.owners.values().copied().filter(|it| !self.overlay.borrowed.contains(&it.index)));
        let exported = FxHashSet::from_iter(self.exported(Space::Type).into_iter().map(|(_, def)| def));
        let mut offered: FxHashMap<String, Vec<Def>> = FxHashMap::default();
        for owner in own {
            let Some(&def) = self.defs.get(&owner.index) else { continue };
            match def {
                Def::Adt(id) => self.library.adts[id].adt.name = format!("std::{}", key(owner)),
                Def::Trait(id) => self.library.traits[id].name = format!("std::{}", key(owner)),
                _ => {}
            }
            if exported.contains(&def) {
                offered.entry(key(owner)).or_default().push(def);
            }
        }
        for (key, defs) in offered {
            if let [def @ Def::Adt(id)] = defs[..]
                && self.is_whole(id, &mut FxHashSet::default())
            {
                self.symbols.std_types.entry(key).or_insert(def);
            }
        }
    }

    /// Whether we know its fields and its destructor, and those of its parts.
    fn is_whole(&self, id: aplomb_ir::AdtId, seen: &mut FxHashSet<aplomb_ir::AdtId>) -> bool {
        let (library, declared) = (&*self.library, &self.library.adts[id]);
        if declared.adt.origin == Origin::Std || !seen.insert(id) {
            return true;
        }
        let is_its_destructor = |block: &&Impl| {
            matches!(library.types[block.self_ty], TyKind::Adt(own, _) if own == id)
                && block.trait_ref.as_ref().is_some_and(|it| library.traits[it.id].std_item() == Some(StdItem::Drop))
        };
        let mut destructors = library.impls.iter().filter(is_its_destructor).flat_map(|block| &block.items);
        let mut pending = Vec::from_iter(declared.variants.iter().flat_map(|variant| &variant.fields).copied());
        while let Some(part) = pending.pop() {
            match library.types[part] {
                TyKind::Unknown(_) => return false,
                TyKind::Adt(inner, _) if !self.is_whole(inner, seen) => return false,
                _ => pending.extend(library.types[part].children()),
            }
        }
        matches!(declared.adt.kind, AdtKind::Struct | AdtKind::Enum)
            && destructors.all(|&(_, item)| self.has_body(item))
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
