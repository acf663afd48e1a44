//! `--any`: the functions whose calls return any value.
//!
//! A name is that of an item that we have read, or else a name that a report prints for a call. Those are known only as
//! the program is built.

use crate::entries::functions_named;
use crate::instances::Instance;
use crate::{Error, Mono};
use aplomb_ir::generic::{ItemId, Library};
use aplomb_ir::*;

#[derive(Default)]
pub struct Arbitrary {
    items: Vec<ItemId>,
    /// The other names, each with whether anything has had it yet.
    printed: Vec<(String, bool)>,
}

impl Arbitrary {
    pub fn named(library: &Library, names: &[String]) -> Arbitrary {
        let mut arbitrary = Arbitrary::default();
        for name in names {
            let mut items = functions_named(library, name, Origin::Package);
            if items.is_empty() {
                items = functions_named(library, name, Origin::Dependency);
            }
            // A trait's method is called under names of its own.
            let is_of_trait = |&id: &ItemId| matches!(library.items[id].parent, generic::Parent::Trait(_));
            if items.is_empty() || items.iter().any(is_of_trait) {
                arbitrary.printed.push((name.clone(), !items.is_empty()));
            }
            arbitrary.items.extend(items);
        }
        arbitrary
    }

    pub fn has_item(&self, id: ItemId) -> bool {
        self.items.contains(&id)
    }

    /// Whether the user has named what prints as `printed`. Unless it `is_unseen` code, a last name is not enough, or
    /// `len` would replace half of std.
    pub fn has_printed(&mut self, printed: &str, is_unseen: bool) -> bool {
        if self.printed.is_empty() {
            return false;
        }
        let (spellings, mut has_it) = (spellings(printed), false);
        for (name, is_known) in &mut self.printed {
            let may_be_short = is_unseen || name.contains("::");
            if spellings.iter().any(|it| it == name || (may_be_short && path_ends_with(it, name))) {
                (*is_known, has_it) = (true, true);
            }
        }
        has_it
    }
}

/// `<Ring<u8> as Extend<u8>>::extend<Vec<u8>>` is also `<Ring<u8> as Extend<u8>>::extend`, `<Ring as Extend>::extend`,
/// `Ring::extend` and `Extend::extend`.
fn spellings(printed: &str) -> Vec<String> {
    let (mut bare, mut depth, mut last_arguments) = (String::new(), 0, printed.len());
    for (at, character) in printed.char_indices() {
        match character {
            '<' if depth > 0 => depth += 1,
            '<' if at > 0 => (depth, last_arguments) = (1, at),
            '>' if depth > 0 && !printed[..at].ends_with('-') => depth -= 1,
            _ if depth > 0 => {}
            _ => bare.push(character),
        }
    }
    let mut spellings = vec![printed.to_owned()];
    if printed.ends_with('>') {
        spellings.push(printed[..last_arguments].to_owned());
    }
    if let Some((header, member)) = bare.strip_prefix('<').and_then(|rest| rest.rsplit_once(">::")) {
        spellings.extend(header.split(" as ").map(|holder| format!("{holder}::{member}")));
    }
    spellings.push(bare);
    spellings
}

impl Mono<'_> {
    pub fn is_arbitrary_item(&mut self, item: &ItemRef) -> bool {
        match item {
            ItemRef::Direct(id, _) if self.arbitrary.has_item(*id) => true,
            _ if self.arbitrary.printed.is_empty() => false,
            _ => self.arbitrary.has_printed(&self.program.item_name(item), matches!(item, ItemRef::Foreign { .. })),
        }
    }

    pub fn is_arbitrary_function(&mut self, function: FunctionId) -> bool {
        matches!(self.instances.get(function).0, Instance::Item(id, _) if self.arbitrary.has_item(id))
            || self.arbitrary.has_printed(&self.program.functions[function].name, false)
    }

    /// Fails for a name that nothing in the finished program has.
    pub fn confirm_arbitrary_names(&mut self) -> Result<(), Error> {
        for function in &self.program.functions {
            self.arbitrary.has_printed(&function.name, false);
        }
        match self.arbitrary.printed.iter().find(|(_, is_known)| !is_known) {
            Some((name, _)) => Err(Error::UnknownFunction(name.clone())),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_method_goes_by_its_type_and_by_its_trait() {
        let spellings = super::spellings("<a::Map<fn() -> u8> as Fold<u8>>::fold<Vec<u8>>");
        let expected =
            ["<a::Map<fn() -> u8> as Fold<u8>>::fold", "a::Map::fold", "Fold::fold", "<a::Map as Fold>::fold"];
        assert_eq!(spellings[1..], expected);
    }
}
