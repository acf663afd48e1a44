//! Which types and traits of `core` and `alloc` are the models', and which of the others a package gets to see.

use super::is_read;
use crate::hir::Owner;
use crate::link::symbols::std_key;
use crate::link::{Crate, Def, Space};
use aplomb_ir::generic::Impl;
use aplomb_ir::{AdtId, AdtKind, Origin, StdItem, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};

fn key(owner: &Owner) -> String {
    std_key(&Vec::from_iter(owner.path.split("::")))
}

fn is_type_or_trait(owner: &Owner) -> bool {
    matches!(&*owner.kind().head, "Struct" | "Enum" | "Union" | "Trait")
}

impl Crate<'_> {
    /// Gives the types and traits that are not core's to declare their meaning.
    pub(super) fn borrow_from_models(&mut self) {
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

    /// Lets other crates name the public types that we can follow through their whole life.
    pub(super) fn offer_types(&mut self) {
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
    fn is_whole(&self, id: AdtId, seen: &mut FxHashSet<AdtId>) -> bool {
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
}
