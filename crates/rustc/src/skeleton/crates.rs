//! Decides which crate a path such as `::log::Level` starts in.
//!
//! The user may have written it so. But this is also how rustc prints the `$crate::Level` of another crate's macro, by
//! that crate's real name, which the user's crate may not know, or may use for something else.
//!
//! Nor does the text tell the edition of a macro, and in 2015 both `::a::B` and `use a::B` start at the crate's root.

use super::{OURS, Outcome, Unfaithful, declared_name, has_attribute};
use crate::expanded::{Item, Kind, Tokens, imported_names};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Those of its crates that export macros.
const IN_SYSROOT: [&str; 6] = ["std", "core", "alloc", "proc_macro", "std_detect", "test"];

/// What the expanded code does not say about a crate.
#[derive(Default)]
pub struct Surroundings {
    pub is_2015: bool,
    /// The real name of each direct dependency, by the name that the flags give it.
    pub real_names: BTreeMap<String, String>,
    /// The compiled file of each version of each library that it depends on, directly or not, by its real name.
    pub libraries: BTreeMap<String, BTreeSet<String>>,
    /// All its source.
    pub own_text: String,
    /// If there are any, only these modules of the root need their impls and the signatures of their functions.
    pub modules: &'static [&'static str],
}

pub(super) struct Crates<'a> {
    tokens: &'a Tokens<'a>,
    surroundings: &'a Surroundings,
    pub has_no_core: bool,
    /// The name in the `extern crate std;` or `core` that rustc has added.
    injected: Option<usize>,
    /// What `::name` means if the user writes it: a crate, by its real name, or something else.
    written: FxHashMap<&'a str, Option<&'a str>>,
    /// The modules, types and imports of the root, which a path of edition 2015 may start with.
    root_items: FxHashSet<&'a str>,
    /// The starts of paths that are known to be in the crate's source.
    checked: FxHashSet<(&'static str, &'a str)>,
    /// The crates for which the skeleton needs a name of ours.
    added: BTreeSet<&'a str>,
}

impl<'a> Crates<'a> {
    pub fn new(tokens: &'a Tokens<'a>, root: &[(usize, Item)], surroundings: &'a Surroundings) -> Crates<'a> {
        let has_no_core = has_attribute(tokens, 0, "no_core");
        let first_crate = root.iter().map(|(_, item)| item).find(|item| item.kind == Kind::ExternCrate);
        let injected = first_crate.filter(|_| !has_no_core).map(|item| item.name);
        let (mut written, mut root_items) = (FxHashMap::default(), FxHashSet::default());
        if !surroundings.is_2015 {
            written.extend(surroundings.real_names.iter().map(|(name, real)| (name.as_str(), Some(real.as_str()))));
        }
        for (_, item) in root {
            let name = tokens.name(declared_name(item));
            match item.kind {
                Kind::ExternCrate => {
                    let krate = tokens.name(item.name);
                    written.insert(name, Some(surroundings.real_names.get(krate).map_or(krate, String::as_str)));
                }
                Kind::Import => root_items.extend(imported_names(tokens, item.name..item.end - 1, "")),
                Kind::Module | Kind::Struct | Kind::Enum | Kind::Union | Kind::Trait | Kind::Alias => {
                    root_items.insert(name);
                }
                _ => {}
            }
        }
        for &name in root_items.iter().filter(|_| surroundings.is_2015) {
            written.entry(name).or_insert(None);
        }
        let (checked, added) = Default::default();
        Crates { tokens, surroundings, has_no_core, injected, written, root_items, checked, added }
    }

    pub fn is_2015(&self) -> bool {
        self.surroundings.is_2015
    }

    /// Whether rustc added this `extern crate` under a name that the user's code cannot see, and may use again.
    pub fn is_hidden(&self, item: &Item) -> bool {
        self.injected == Some(item.name) && !self.is_2015()
    }

    /// The skeleton's word for the name at `at`, which follows a leading `::`.
    pub fn root(&mut self, at: usize) -> Outcome<Cow<'a, str>> {
        let (name, as_written) = (self.tokens.name(at), Cow::Borrowed(self.tokens.text(at)));
        let versions = self.surroundings.libraries.get(name).map_or(0, BTreeSet::len);
        let candidates = versions + usize::from(IN_SYSROOT.contains(&name) && !self.has_no_core);
        let is_crate = name == "std" || self.surroundings.real_names.contains_key(name);
        if is_crate && !self.is_2015() {
            self.check_edition(name, "::")?;
        }
        // A `$crate` is never the whole of an import.
        if candidates == 0 || !matches!(self.tokens.text(at + 1), "::" | "as") {
            return Ok(as_written);
        }
        match self.written.get(name) {
            Some(&Some(real)) if candidates == 1 && real == name => return Ok(as_written),
            // After `extern crate core as std`, a path means the same in either, if it is in both.
            Some(Some("core" | "alloc")) if candidates == 1 && name == "std" => return Ok(as_written),
            Some(Some("std")) if candidates == 1 && matches!(name, "core" | "alloc") => {}
            None if candidates == 1 => {}
            _ => return Err(Unfaithful(format!("`::{name}` may mean several things"))),
        }
        self.added.insert(name);
        Ok(Cow::Owned(format!("{OURS}crate_{name}")))
    }

    /// For a `use` outside the root, whose path starts at `at`.
    pub fn check_import(&mut self, at: usize) -> Outcome {
        self.check_edition(self.tokens.name(at), "use ")
    }

    /// A path that starts with an item of the root, and that the crate's source lacks, may be of another edition.
    fn check_edition(&mut self, name: &'a str, before: &'static str) -> Outcome {
        let Surroundings { real_names, own_text, .. } = self.surroundings;
        let is_doubtful = !real_names.is_empty() && self.root_items.contains(name);
        if is_doubtful && self.checked.insert((before, name)) && !own_text.contains(&format!("{before}{name}")) {
            return Err(Unfaithful(format!("the meaning of `{before}{name}` depends on the edition of a macro")));
        }
        Ok(())
    }

    /// The import of the prelude whose path and `;` are `range`, as it is written inside a module.
    pub fn prelude(&mut self, range: Range<usize>) -> String {
        let words = Vec::from_iter(range.map(|at| self.tokens.text(at)).skip_while(|&word| word == "::"));
        match words[..] {
            [krate @ ("std" | "core"), ref rest @ ..] => {
                self.added.insert(krate);
                format!("pub use crate::{OURS}crate_{krate}{}", rest.concat())
            }
            ["crate", ..] => format!("pub use {}", words.concat()),
            _ => format!("pub use crate::{}", words.concat()),
        }
    }

    pub fn added_items(&self) -> String {
        let item = |name: &&str| match IN_SYSROOT.contains(name) {
            true => format!("extern crate {name} as {OURS}crate_{name};"),
            false => format!("extern crate {OURS}crate_{name};"),
        };
        self.added.iter().map(item).collect()
    }

    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        // Under `no_core`, no crate can be named without a flag.
        if let Some(injected) = self.injected {
            let names = BTreeSet::from(["core", self.tokens.text(injected)]);
            flags.extend(names.into_iter().map(|name| format!("--extern={name}")));
        }
        for name in &self.added {
            let files = self.surroundings.libraries.get(*name).into_iter().flatten();
            flags.extend(files.map(|file| format!("--extern={OURS}crate_{name}={file}")));
        }
        flags
    }
}
