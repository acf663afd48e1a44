//! Chooses where runs start, and finds the functions that the user names.

use crate::escape::Reach;
use crate::{Error, Mono, Options};
use aplomb_ir::generic::{Definition, Exposure, Item, ItemId, ItemKind, Library, Parent, Trait};
use aplomb_ir::*;

/// The ways to name a function: `<ring::Ring<T> as Iterator>::next` is also `ring::Ring::next`.
fn spellings(item: &Item) -> Vec<String> {
    let as_inherent = item.name.strip_prefix('<').and_then(|name| {
        let (block, member) = name.rsplit_once(">::")?;
        Some(format!("{}::{member}", block.split(['<', ' ']).next()?))
    });
    [Some(item.name.clone()), item.public_path.clone(), as_inherent].into_iter().flatten().collect()
}

/// The functions with this whole name, or failing that those whose path ends in it.
pub fn functions_named(library: &Library, name: &str, origin: Origin) -> Vec<ItemId> {
    let functions = library
        .items
        .iter_enumerated()
        .filter(|(_, item)| item.origin == origin && matches!(item.kind, ItemKind::Function { .. }));
    let matching = |test: &dyn Fn(&str) -> bool| -> Vec<ItemId> {
        functions
            .clone()
            .filter(|(_, item)| spellings(item).iter().any(|spelling| test(spelling)))
            .map(|(id, _)| id)
            .collect()
    };
    Some(matching(&|spelling| spelling == name))
        .filter(|exact| !exact.is_empty())
        .unwrap_or_else(|| matching(&|spelling| path_ends_with(spelling, name)))
}

impl Mono<'_> {
    /// Returns the item of each entry.
    pub fn add_entries(&mut self, options: &Options) -> Result<IndexVec<EntryId, ItemId>, Error> {
        let (library, names) = (self.library, &options.entries);
        let mut chosen = IndexVec::new();
        for name in names {
            let mut found = functions_named(library, name, Origin::Package);
            found.retain(|&id| !matches!(library.items[id].definition, Definition::Absent));
            if found.is_empty() {
                return Err(Error::UnknownEntry(name.clone()));
            }
            found.retain(|id| !chosen.contains(id));
            chosen.extend(found);
        }
        if names.is_empty() {
            chosen = self.exposed_functions();
            self.let_public_types_out();
        }
        for &id in &chosen {
            let item = &library.items[id];
            let access = self.access(id);
            let functions = self.roots_for(id);
            for &function in functions.iter().filter(|_| !names.is_empty()) {
                // Functions that we do not look at have filled its arguments' private fields.
                let inputs = self.program.functions[function].body.inputs();
                self.at(self.outlet_of(id), |this| this.escape(&inputs, Reach::Representation));
            }
            let is_whole_run = options.has_harnesses || matches!(item.exposure, Exposure::Main(_));
            self.program.entries.push(Entry {
                name: item.name.clone(),
                functions,
                access,
                is_whole_run,
                is_support: false,
            });
        }
        self.root_unmatchable_impls();
        Ok(chosen)
    }

    pub fn access(&self, id: ItemId) -> Access {
        let item = &self.library.items[id];
        match &item.exposure {
            Exposure::Public if item.kind == (ItemKind::Function { is_unsafe: false }) => Access::Public,
            Exposure::Main(_) if item.public_path.is_some() => Access::Public,
            Exposure::Main(binary) => Access::Main(binary.clone()),
            _ => Access::Private,
        }
    }

    /// The safe functions that outside code can call. Constants and statics that it can read become roots.
    pub fn exposed_functions(&mut self) -> IndexVec<EntryId, ItemId> {
        let is_exposed = |(_, item): &(ItemId, &Item)| {
            item.origin == Origin::Package
                && item.exposure != Exposure::Private
                && !matches!(item.definition, Definition::Absent)
        };
        let has_unsafe_macro = self.library.fallible_macros.iter().any(|exported| exported.has_unsafe);
        let mut functions = IndexVec::new();
        for (id, item) in self.library.items.iter_enumerated().filter(is_exposed) {
            match item.kind {
                ItemKind::Function { .. } if item.exposure == Exposure::Possible => self.root_item(id),
                ItemKind::Function { is_unsafe: false } => {
                    functions.push(id);
                }
                // The crate that declares the trait may call it from safe code.
                ItemKind::Function { is_unsafe: true } if self.implements_foreign_trait(item) => self.root_item(id),
                ItemKind::Function { is_unsafe: true } if has_unsafe_macro => self.root_item(id),
                ItemKind::Constant | ItemKind::Static { .. } if self.program.integer(item.output).is_none() => {
                    self.root_item(id)
                }
                _ => {}
            }
        }
        functions
    }

    /// The trait whose impl holds the item.
    pub fn implemented_trait(&self, item: &Item) -> Option<&Trait> {
        let Parent::Impl(block) = item.parent else { return None };
        self.library.impls[block].trait_ref.as_ref().map(|implemented| &self.library.traits[implemented.id])
    }

    pub fn implements_foreign_trait(&self, item: &Item) -> bool {
        self.implemented_trait(item).is_some_and(|implemented| implemented.origin != Origin::Package)
    }

    /// An impl whose header we cannot read is never selected, though it may be the one that runs.
    fn root_unmatchable_impls(&mut self) {
        for block in self.library.impls.iter().filter(|block| block.origin == Origin::Package) {
            if block.trait_ref.iter().flat_map(|implemented| &implemented.args).any(|&arg| self.mentions_unknown(arg)) {
                for &(_, item) in block.items.iter() {
                    self.root_item(item);
                }
            }
        }
    }
}
