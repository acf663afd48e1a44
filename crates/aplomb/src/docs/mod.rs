//! The package's documentation: above all, which functions say that they panic, and of what.

mod markdown;

pub use markdown::panics_text;

use aplomb_ir::generic::{Documented, ItemId, ItemKind, Library, Parent};
use aplomb_ir::{CheckKind, Origin};
use std::collections::BTreeMap;

/// By the name of each function that announces a panic.
#[derive(Debug, Default)]
pub struct Announcements(BTreeMap<String, Announcement>);

/// The words in which a function announces its panics.
#[derive(Debug)]
pub struct Announcement(Vec<String>);

impl Announcements {
    pub fn read(library: &Library) -> Announcements {
        let mut texts: BTreeMap<&str, Option<String>> = BTreeMap::new();
        for (id, item) in library.items.iter_enumerated() {
            if item.origin == Origin::Package && matches!(item.kind, ItemKind::Function { .. }) {
                // Functions that share a name cannot be told apart, so each must have one.
                let text = holders(library, id).iter().find_map(|it| panics_text(library.docs.get(it)?));
                let known = texts.entry(&item.name).or_insert(text.clone());
                known.take_if(|_| text.is_none());
            }
        }
        let announcement = |(name, text): (&str, Option<String>)| Some((name.into(), Announcement::new(&text?)));
        Announcements(texts.into_iter().filter_map(announcement).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, function: &str) -> Option<&Announcement> {
        self.0.get(function)
    }
}

/// The doc comments of the package's functions, constants, types and traits.
pub fn by_name<Map: FromIterator<(String, String)>>(library: &Library) -> Map {
    let named = library.docs.iter().filter_map(|(&documented, text)| {
        let (name, origin) = match documented {
            Documented::Item(id) => (&library.items[id].name, library.items[id].origin),
            Documented::Adt(id) => (&library.adts[id].adt.name, library.adts[id].adt.origin),
            Documented::Trait(id) => (&library.traits[id].name, library.traits[id].origin),
            Documented::Impl(_) => return None,
        };
        (origin == Origin::Package).then(|| (name.clone(), textwrap::dedent(text).trim_end().to_owned()))
    });
    named.collect()
}

/// Whose documentation speaks for a function: its own, and in the impl of a trait also the impl's and the trait's.
fn holders(library: &Library, id: ItemId) -> Vec<Documented> {
    let mut holders = vec![Documented::Item(id)];
    if let Parent::Impl(block) = library.items[id].parent
        && let Some(header) = &library.impls[block].trait_ref
    {
        holders.push(Documented::Impl(block));
        let name = library.impls[block].items.iter().find(|member| member.1 == id).map(|member| &member.0);
        holders.extend(name.and_then(|name| library.traits[header.id].item(name)).map(Documented::Item));
    }
    holders
}

impl Announcement {
    fn new(text: &str) -> Announcement {
        Announcement(markdown::affirmed_words(text))
    }

    /// Whether its prose speaks of this kind of failure.
    pub fn names_kind(&self, kind: CheckKind) -> bool {
        let starts: &[&str] = match kind {
            CheckKind::Overflow => &["overflow", "underflow"],
            CheckKind::Divide => &["divid", "divis", "remainder", "modul", "denominator"],
            CheckKind::Index => &["index", "indices", "range", "bounds", "out-of-bounds"],
            CheckKind::Range => &["range", "bounds", "out-of-bounds", "boundar"],
            CheckKind::Borrow => &["borrow"],
            CheckKind::Call => &["capacity", "allocat"],
            _ => &[],
        };
        self.0.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    }

    /// Whether it refers to another function, as "Panics where [`Table::at`] does" does.
    pub fn names_function(&self, path: &str) -> bool {
        let name = path.rsplit("::").next().unwrap_or(path).to_lowercase();
        let code = self.0.iter().filter_map(|word| word.strip_prefix('`'));
        code.flat_map(|code| code.split(|it: char| !it.is_alphanumeric() && it != '_')).any(|part| part == name)
    }
}
