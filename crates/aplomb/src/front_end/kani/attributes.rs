//! What the attributes of a harness ask for.

use super::marks::{self, Mark};
use super::paths::{Function, Resolver};
use super::stubs::Stubs;
use aplomb_ir::generic::{Definition, Item, ItemId, Library};
use aplomb_ir::{Origin, SiteId};
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// The constant that the attributes declare inside a harness.
const HARNESS_CONSTANT: &str = "::APLOMB_HARNESS";

#[derive(Clone)]
pub struct Attributes {
    /// Of `proof` or `proof_for_contract`.
    pub site: SiteId,
    pub should_panic: bool,
    /// The functions that `proof_for_contract` may name. The harness shows which by calling it.
    pub targets: BTreeSet<ItemId>,
    /// Those that `stub_verified` names.
    pub replaced: BTreeSet<ItemId>,
    pub stubs: Stubs,
}

pub struct Found<'l> {
    pub item: &'l Item,
    /// Or why the harness cannot be run.
    pub attributes: Result<Attributes, String>,
}

/// Every harness of the package.
pub fn harnesses(library: &Library) -> Vec<Found<'_>> {
    let own = || library.items.iter().filter(|item| item.origin == Origin::Package);
    let declared = BTreeSet::from_iter(own().filter_map(|item| item.name.strip_suffix(HARNESS_CONSTANT)));
    let reader = Reader { library, resolver: OnceCell::new() };
    let mut found = Vec::new();
    for item in own() {
        let marks = marks::of_item(library, item);
        let proof = marks.iter().find(|mark| matches!(mark.name, "proof" | "proof_for_contract"));
        let attributes = match (proof.and_then(|mark| mark.site), &item.definition) {
            // An entry is chosen by its name, so a namesake's panic would count as this one's.
            (Some(_), _) if own().filter(|other| other.name == item.name).count() > 1 => {
                Err("another function of the package has the same name".to_owned())
            }
            (Some(site), _) => reader.attributes(item, &marks, site),
            _ if !declared.contains(item.name.as_str()) => continue,
            (None, Definition::Unreadable { reason, .. }) => Err(format!("this harness cannot be read: {reason}")),
            (None, _) => Err("aplomb cannot find the attributes of this harness".to_owned()),
        };
        found.push(Found { item, attributes });
    }
    let proved = BTreeSet::from_iter(found.iter().flat_map(|it| &it.attributes).flat_map(|it| it.targets.clone()));
    for harness in &mut found {
        let Ok(attributes) = &harness.attributes else { continue };
        if let Some(&id) = attributes.replaced.iter().find(|id| !proved.contains(id) || attributes.targets.contains(id))
        {
            let name = &library.items[id].name;
            harness.attributes =
                Err(format!("`stub_verified` needs another harness with `proof_for_contract({name})`"));
        }
    }
    found
}

struct Reader<'l> {
    library: &'l Library,
    resolver: OnceCell<Resolver>,
}

impl Reader<'_> {
    fn attributes(&self, item: &Item, marks: &[Mark], site: SiteId) -> Result<Attributes, String> {
        let (targets, replaced, stubs) = Default::default();
        let mut attributes = Attributes { site, should_panic: false, targets, replaced, stubs };
        for mark in marks {
            match (mark.name, &mark.texts[..]) {
                ("should_panic", _) => attributes.should_panic = true,
                ("proof_for_contract", [path]) => attributes.targets.extend(self.with_contract(item, path)?),
                ("stub_verified", [path]) => {
                    attributes.replaced.insert(only(self.with_contract(item, path)?, path)?);
                }
                ("stub", [original, replacement]) => {
                    let function = |path| only(self.functions(item, path)?, path);
                    let Function::Declared(id) = function(replacement)? else {
                        return Err(format!("aplomb does not have the code of the stub `{replacement}`"));
                    };
                    if attributes.stubs.insert(function(original)?, id).is_some_and(|other| other != id) {
                        return Err(format!("`{original}` has two stubs"));
                    }
                }
                ("proof_for_contract" | "stub_verified" | "stub", _) => {
                    return Err(format!("aplomb cannot read the arguments of `#[kani::{}]`", mark.name));
                }
                _ => {}
            }
        }
        Ok(attributes)
    }

    fn functions(&self, harness: &Item, path: &str) -> Result<BTreeSet<Function>, String> {
        self.resolver.get_or_init(|| Resolver::new(self.library)).resolve(self.library, harness, path)
    }

    fn with_contract(&self, harness: &Item, path: &str) -> Result<BTreeSet<ItemId>, String> {
        let mut found = BTreeSet::new();
        for function in self.functions(harness, path)? {
            let Function::Declared(id) = function else { continue };
            let item = &self.library.items[id];
            if let Definition::Unreadable { reason, .. } = &item.definition {
                return Err(format!("the contract of `{}` cannot be read: {reason}", item.name));
            }
            if marks::of_item(self.library, item).iter().any(|mark| mark.name == "contract") {
                found.insert(id);
            }
        }
        if found.is_empty() {
            return Err(format!("aplomb finds no function `{path}` with a contract"));
        }
        Ok(found)
    }
}

fn only<T: Ord>(mut found: BTreeSet<T>, path: &str) -> Result<T, String> {
    match (found.pop_first(), found.is_empty()) {
        (Some(one), true) => Ok(one),
        (Some(_), false) => Err(format!("`{path}` may name several functions: write its path from its crate")),
        (None, _) => Err(format!("aplomb finds no function `{path}` that the package declares or calls")),
    }
}
