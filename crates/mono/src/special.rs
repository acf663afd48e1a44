//! Which of the library's types, traits and items are [special](StdItem). Each path is looked up once, here.

use crate::Mono;
use crate::instances::Instance;
use aplomb_ir::generic::{ItemId, Library, TraitId};
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;

pub struct Specials {
    adts: Table<AdtId>,
    traits: Table<TraitId>,
    items: Table<ItemId>,
}

struct Table<Id> {
    by_id: FxHashMap<Id, StdItem>,
    /// The first of those that share a variant.
    by_item: FxHashMap<StdItem, Id>,
}

impl<Id: Copy + Eq + Hash> Table<Id> {
    fn new(all: impl Iterator<Item = (Id, Option<StdItem>)>) -> Table<Id> {
        let mut table = Table { by_id: FxHashMap::default(), by_item: FxHashMap::default() };
        for (id, special) in all {
            let Some(special) = special else { continue };
            table.by_id.insert(id, special);
            table.by_item.entry(special).or_insert(id);
        }
        table
    }
}

impl Specials {
    pub fn new(library: &Library) -> Specials {
        let of_item = |id| library.std_path(id).and_then(|path| StdItem::at(&path));
        Specials {
            adts: Table::new(library.adts.iter_enumerated().map(|(id, decl)| (id, decl.adt.std_item()))),
            traits: Table::new(library.traits.iter_enumerated().map(|(id, declared)| (id, declared.std_item()))),
            items: Table::new(library.items.indices().map(|id| (id, of_item(id)))),
        }
    }

    pub fn find_adt(&self, special: StdItem) -> Option<AdtId> {
        self.adts.by_item.get(&special).copied()
    }

    pub fn find_trait(&self, special: StdItem) -> Option<TraitId> {
        self.traits.by_item.get(&special).copied()
    }

    pub fn find_item(&self, special: StdItem) -> Option<ItemId> {
        self.items.by_item.get(&special).copied()
    }
}

impl Mono<'_> {
    pub fn std_adt(&self, id: AdtId) -> Option<StdItem> {
        self.specials.adts.by_id.get(&id).copied()
    }

    pub fn std_type(&self, ty: Ty) -> Option<StdItem> {
        if let TyKind::Adt(id, _) = *self.kind(ty) { self.std_adt(id) } else { None }
    }

    /// The same, with the type's arguments.
    pub fn std_instance(&self, ty: Ty) -> Option<(StdItem, &[Ty])> {
        if let TyKind::Adt(id, args) = self.kind(ty) { Some((self.std_adt(*id)?, args)) } else { None }
    }

    pub fn std_trait(&self, id: TraitId) -> Option<StdItem> {
        self.specials.traits.by_id.get(&id).copied()
    }

    /// Whether it is any trait of std, special or not.
    pub fn is_std_trait(&self, id: TraitId) -> bool {
        self.library.traits[id].origin == Origin::Std
    }

    pub fn std_item(&self, id: ItemId) -> Option<StdItem> {
        self.specials.items.by_id.get(&id).copied()
    }

    /// For an instance of an item, with its arguments.
    pub fn std_function(&self, function: FunctionId) -> Option<(StdItem, &[Ty])> {
        let Instance::Item(id, args) = &self.instances.get(function).0 else { return None };
        Some((self.std_item(*id)?, args))
    }

    /// For a member that the trait declares.
    pub fn std_member(&self, holder: TraitId, name: &str) -> Option<StdItem> {
        self.std_item(self.library.traits[holder].item(name)?)
    }

    /// For what a call names, whether or not we have read it.
    pub fn std_callee(&self, item: &ItemRef) -> Option<StdItem> {
        match item {
            ItemRef::Direct(id, _) => self.std_item(*id),
            _ => StdItem::at(&self.library.std_path_of(item)?),
        }
    }
}
