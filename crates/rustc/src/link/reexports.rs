//! Undoes re-exports, so that a path in a body names its item by the crate that defines it.
//!
//! rustc prints a foreign item by the shortest public path that any dependency offers. So with `pub use core` in
//! `dep::private`, a panic is a call of `dep::private::core::panicking::panic`. The driver has asked rustc what each
//! prefix of that path means, and here `dep::private::core` is replaced by the crate that it is.
//!
//! Functions, constants and statics need more. After `pub use a::parse as parse_a`, rustc prints the module of the
//! re-export with the name of the definition: `dep::parse`, which may be the path of another function. But a body's
//! declarations mention the definition of each such value that it uses, and the name picks one of those.

use super::{Crate, Space, is_std};
use crate::Unreadable;
use crate::hir::{self, DefId, Owner};
use crate::mir::syntax::{self, Path, Segment};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// An item, by its crate and the path of its definition there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Defined {
    pub krate: String,
    pub path: String,
}

impl From<DefId<'_>> for Defined {
    fn from(id: DefId) -> Defined {
        Defined { krate: id.krate.to_owned(), path: id.path.to_owned() }
    }
}

/// What a `use` of one path imports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meaning {
    pub module: Option<Defined>,
    /// A type, a trait or a variant.
    pub ty: Option<Defined>,
    /// A function, a constant or a static.
    pub value: Option<Defined>,
}

impl Meaning {
    pub fn targets(&self) -> impl Iterator<Item = &Defined> {
        [&self.module, &self.ty, &self.value].into_iter().flatten()
    }

    pub fn is_value(&self, value: &Defined) -> bool {
        self.value.as_ref() == Some(value)
    }
}

/// rustc's answers about the paths into dependencies that one crate's bodies print.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reexports {
    /// By a path that starts with a crate's real name.
    pub(crate) meanings: BTreeMap<String, Meaning>,
    /// For values of the standard library that are defined in a private module.
    pub(crate) public_paths: BTreeMap<Defined, String>,
    /// The paths to which two versions of a crate give different meanings, one of them a third crate's type or module.
    pub(crate) disputed: BTreeSet<String>,
}

impl Reexports {
    /// Whether rustc has said so of this path in `krate`, be it a public one or that of a definition.
    pub(crate) fn is_type(&self, krate: &str, path: &str) -> bool {
        self.has_answer(krate, path, |meaning| &meaning.ty)
    }

    pub(crate) fn is_module(&self, krate: &str, path: &str) -> bool {
        self.has_answer(krate, path, |meaning| &meaning.module)
    }

    fn has_answer(&self, krate: &str, path: &str, sort: fn(&Meaning) -> &Option<Defined>) -> bool {
        let mut definitions = self.meanings.values().flat_map(sort);
        self.meanings.get(&format!("{krate}::{path}")).is_some_and(|meaning| sort(meaning).is_some())
            || definitions.any(|defined| defined.krate == krate && defined.path == path)
    }

    /// Whether a path that starts in another crate means something that is defined in this one.
    pub(crate) fn leads_elsewhere_into(&self, krate: &str) -> bool {
        let mut elsewhere = self.meanings.iter().filter(|(path, _)| path.split("::").next() != Some(krate));
        elsewhere.any(|(_, meaning)| meaning.targets().any(|target| target.krate == krate))
    }
}

impl Crate<'_> {
    /// Rewrites a path in a body of `owner`, if it leads through a dependency to something that is defined elsewhere.
    pub fn respell(&self, owner: &Owner, path: &mut Path) -> Result<(), Unreadable> {
        let meanings = &self.dump.unit.reexports.meanings;
        if self.dump.upstream.real_names.is_empty() || path.qualifier.is_some() {
            return Ok(());
        }
        let Some((root_length, krate)) = self.dependency_at_start(path) else { return Ok(()) };
        let may_be_local = self.may_be_local(path, root_length);
        let mut prefix = krate.to_owned();
        for length in root_length + 1..=path.segments.len() {
            prefix = format!("{prefix}::{}", path.segments[length - 1].name);
            if self.dump.unit.reexports.disputed.contains(&prefix) {
                return Err(ambiguous(path));
            }
            let meaning = meanings.get(&prefix);
            let is_whole = length == path.segments.len();
            if is_whole && let Some(value) = self.value_meant(owner, path, meaning)? {
                let is_as_printed = meaning.is_some_and(|it| it.is_value(value))
                    && !is_std(&value.krate)
                    && (value.krate == krate || matches!(self.namespace_meant(owner, &value.krate), Ok(None)));
                if is_as_printed {
                    return Ok(());
                } else if may_be_local || meaning.is_some_and(|it| it.ty.is_some()) {
                    return Err(ambiguous(path));
                }
                self.replace_prefix(path, length, value);
                return Ok(());
            }
            let Some(meaning) = meaning else { break };
            let module_of_std = meaning.module.as_ref().filter(|module| !is_whole && is_std(&module.krate));
            if let Some(target) = meaning.ty.as_ref().or(module_of_std) {
                // Lowering decides between a local item and a foreign one, and needs the path as it was printed.
                if !may_be_local {
                    self.replace_prefix(path, length, target);
                }
                break;
            } else if meaning.module.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// How many segments name a dependency, and its real name.
    fn dependency_at_start(&self, path: &Path) -> Option<(usize, &str)> {
        let (joined, first) = (syntax::join(&path.segments), &path.segments.first()?.name);
        let is_passed = |item: &str| joined.strip_prefix(item).is_some_and(|rest| rest.starts_with("::"));
        let (length, name) = match self.namespace.extern_crates.iter().find(|(item, _)| is_passed(item)) {
            // The path may as well start in the crate that is really called so.
            Some((_, real_name)) if real_name != first && (is_std(first) || self.is_upstream(first)) => return None,
            Some((item, real_name)) => (item.split("::").count(), real_name),
            None => (1, first),
        };
        Some((length, self.dump.upstream.real_names.values().find(|real_name| *real_name == name)?))
    }

    /// Whether a local module has the dependency's name, and an item in it has the path's next name.
    fn may_be_local(&self, path: &Path, root_length: usize) -> bool {
        let Some(start) = path.segments.get(..=root_length).map(syntax::join) else { return false };
        [Space::Type, Space::Value].into_iter().any(|space| self.namespace.defined(space, &start).is_some())
    }

    /// The value that rustc prints as `path`, whose last name is looked up in a dependency's module.
    fn value_meant<'o>(
        &self,
        owner: &'o Owner,
        path: &Path,
        meaning: Option<&Meaning>,
    ) -> Result<Option<&'o Defined>, Unreadable> {
        let has_the_name = |value: &&Defined| hir::plain_name(&value.path) == path.name();
        let candidates: Vec<&Defined> = owner.foreign_values.iter().filter(has_the_name).collect();
        if candidates.len() < 2 {
            return Ok(candidates.first().copied());
        }
        // Each value has one spelling. If every value of this name is what some printed path means, there are as many
        // spellings as values, so none hides behind another's.
        let meanings = &self.dump.unit.reexports.meanings;
        let mut namesakes = self.owners.values().flat_map(|owner| &owner.foreign_values).filter(has_the_name);
        let are_apart = namesakes.all(|value| meanings.values().any(|meaning| meaning.is_value(value)));
        let meant = candidates.into_iter().find(|value| meaning.is_some_and(|meaning| meaning.is_value(value)));
        if are_apart && meant.is_some() { Ok(meant) } else { Err(ambiguous(path)) }
    }

    /// Puts `target` in place of the first `length` segments, and keeps their generic arguments.
    fn replace_prefix(&self, path: &mut Path, length: usize, target: &Defined) {
        let public = self.dump.unit.reexports.public_paths.get(target).and_then(|path| path.split_once("::"));
        let inside = public.map_or(&*target.path, |(_, inside)| inside).split("::");
        // Bodies name the items of an `extern` block as if they stood in its module.
        let inside = inside.filter(|name| !name.is_empty() && !name.starts_with("{extern"));
        let krate = if is_std(&target.krate) { "std" } else { &target.krate };
        let mut names: Vec<String> = [krate].into_iter().chain(inside).map(str::to_owned).collect();
        path.segments[length - 1].name = names.pop().unwrap_or_default();
        path.segments.splice(..length - 1, names.into_iter().map(|name| Segment { name, ..Segment::default() }));
    }
}

fn ambiguous(path: &Path) -> Unreadable {
    Unreadable(format!("rustc may print several items as `{}`", syntax::join(&path.segments)))
}
