//! Finds the definition that a printed path means, or refuses to.
//!
//! rustc knows each definition by a number, but MIR prints only a name, and names are not unique. To guess wrongly is to
//! prove things of another function's body. So [`Lowering::locate`] looks for every meaning that a path could have, and
//! has one witness to choose among them: the declarations list what each body *mentions*. If that leaves two meanings,
//! the body counts as unread.
//!
//! Take a crate with `mod log { pub fn level() {} }` and a dependency that is also called `log`. MIR prints both
//! `crate::log::level` and `::log::level` as `log::level`.
//!
//! | The body mentions | So the path is |
//! | --- | --- |
//! | Our `level`, and nothing of another crate | Ours |
//! | Not our `level` | The dependency's: [`Target::Known`] if we have read it, or else [`Target::Foreign`] |
//! | Our `level`, and an item of a dependency | Ambiguous, as that item may be re-exported as `level` |
//!
//! Only functions, constants and statics are sure to be mentioned. A type can get into a body by inference, so two
//! types that print alike are always ambiguous.
//!
//! Two more things are lost in print. A path may go through an `extern crate` under another name, which `absolute`
//! undoes. And an item inside a method does not say which impl the method is in, which `nested_in_method` works out.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::hir;
use crate::link::{Def, Space, is_std};
use crate::mir::syntax::{self, Path, Type};

/// What a path names.
pub(super) enum Target {
    Known(Def),
    /// In a crate that we have not read, or in std without a model. The crate's name comes first.
    Foreign(Vec<String>),
}

pub(super) fn unresolved<T>(path: &Path) -> Outcome<T> {
    Err(Unreadable(format!("cannot tell what `{}` names", syntax::join(&path.segments))))
}

impl Lowering<'_, '_> {
    pub(super) fn locate(&self, space: Space, path: &Path) -> Outcome<Target> {
        let joined = syntax::join(&path.segments);
        if self.is_ambiguous(space, path) {
            return unresolved(path);
        }
        // This crate's own meaning comes first, and then that of the crate which the path starts with.
        let local = if path.qualifier.is_none() { self.krate.namespace.defined(space, &joined) } else { None };
        let names = self.absolute(&joined);
        match local.or_else(|| self.nested_in_method(space, path)) {
            Some(Def::Ambiguous) => return unresolved(path),
            // A body mentions each function, constant and static that it uses. So this one is another crate's.
            Some(def @ Def::Item(_)) if self.may_be_foreign(path) && !self.krate.mentions(self.item.owner, def) => {}
            Some(def) => return Ok(Target::Known(def)),
            None if path.qualifier.is_some() || names.len() == 1 => return unresolved(path),
            None => {}
        }
        let inside: Vec<&str> = names[1..].iter().map(String::as_str).collect();
        // The models call each other by std's names too, before they are linked.
        let own_model = || {
            (self.is_model() && is_std(&names[0]) && space == Space::Value)
                .then(|| self.krate.namespace.find(space, &inside))?
        };
        let linked = self.krate.printed(self.item.owner, space, &names[0], &inside)?;
        Ok(linked.or_else(own_model).map_or(Target::Foreign(names.clone()), Target::Known))
    }

    /// The dependency that has the item at `path`, or else its `Self` or its trait. This only serves a report.
    pub(super) fn dependency_in(&self, path: &Path) -> Option<String> {
        let Some(qualifier) = &path.qualifier else {
            let root = self.absolute(&syntax::join(&path.segments)).into_iter().next()?;
            let is_local = self.krate.namespace.defined(Space::Type, &root).is_some();
            return (!is_local && !is_std(&root) && self.krate.is_upstream(&root)).then_some(root);
        };
        let of_self = if let Type::Path(ty) = &qualifier.self_ty { self.dependency_in(ty) } else { None };
        of_self.or_else(|| self.dependency_in(qualifier.as_trait.as_ref()?))
    }

    fn may_be_foreign(&self, path: &Path) -> bool {
        let names: Vec<&str> = path.segments.iter().map(|segment| segment.name.as_str()).collect();
        path.qualifier.is_none() && !self.is_core() && self.krate.may_be_foreign(self.item.owner, &names)
    }

    /// Whether `path` may mean another crate's item, and also one that is reached through a module or an `extern crate`
    /// with the name of that crate.
    pub(super) fn is_ambiguous(&self, space: Space, path: &Path) -> bool {
        if !self.may_be_foreign(path) {
            return false;
        }
        let (joined, root, owner) = (syntax::join(&path.segments), &path.segments[0].name, self.item.owner);
        match self.krate.namespace.defined(space, &joined).or_else(|| self.nested_in_method(space, path)) {
            Some(Def::Module(_)) => false,
            Some(def @ Def::Item(_)) => {
                // Any other crate may re-export an item under a new name.
                let may_be_it = |mention: &hir::Mention| match is_std(root) {
                    true => is_std(&mention.krate) && hir::last_segment(&mention.path) == path.name(),
                    false => !is_std(&mention.krate),
                };
                self.krate.mentions(owner, def) && owner.foreign_mentions.iter().any(may_be_it)
            }
            Some(_) => true,
            None => {
                let real_name = self.absolute(&joined).swap_remove(0);
                let is_renamed = real_name != *root && !(is_std(&real_name) && is_std(root));
                // Derives put their `extern crate` into a `const _`, which no other crate's path goes through.
                is_renamed && !path.segments.iter().any(|segment| hir::plain_name(&segment.name) == "_")
            }
        }
    }

    /// Paths into another crate may go through an `extern crate` item, under its name.
    fn absolute(&self, path: &str) -> Vec<String> {
        let through = |(item, krate): &(String, String)| {
            Some(format!("{krate}::{}", path.strip_prefix(item)?.strip_prefix("::")?))
        };
        let path = self.krate.namespace.extern_crates.iter().find_map(through).unwrap_or_else(|| path.to_owned());
        let mut names: Vec<String> = path.split("::").map(str::to_owned).collect();
        // What `core` leaves to the models is a part of std to it as well.
        if self.is_core() && matches!(self.krate.namespace.defined(Space::Type, &names[0]), Some(Def::Module(_))) {
            names.insert(0, "std".to_owned());
        }
        names
    }

    /// An item inside a method prints as `Ring::<T>::push::helper`, which does not say which impl it is in. Only code
    /// in that method can name it, so we look in the impls around this body.
    fn nested_in_method(&self, space: Space, path: &Path) -> Option<Def> {
        let own = &self.item.path;
        let mut found = own.match_indices("{impl#").flat_map(|(start, _)| {
            let (block, rest) = own.split_at(start + own[start..].find("::").unwrap_or(0));
            let method = rest.split("::").nth(1);
            let starts = (0..path.segments.len().saturating_sub(1))
                .filter(move |&at| Some(&*path.segments[at].name) == method && self.may_be_in_impl(block, path, at));
            starts.filter_map(move |at| {
                let def =
                    self.krate.namespace.defined(space, &format!("{block}::{}", syntax::join(&path.segments[at..])));
                def.map(|def| if self.may_be_of_another_impl(space, block, path, at) { Def::Ambiguous } else { def })
            })
        });
        found.next().map(|first| if found.next().is_some() { Def::Ambiguous } else { first })
    }

    /// Whether a method of another impl than `block` has a type that prints as `path` too, and that may have got out.
    fn may_be_of_another_impl(&self, space: Space, block: &str, path: &Path, at: usize) -> bool {
        self.krate.leaking_methods.iter().any(|method| {
            let other = hir::parent_path(method);
            let namesake = || format!("{other}::{}", syntax::join(&path.segments[at..]));
            other != block
                && hir::last_segment(method) == path.segments[at].name
                && self.krate.namespace.defined(space, &namesake()).is_some()
                && self.may_be_in_impl(other, path, at)
        })
    }

    /// False if what `path` has before the method at position `at` is another type than the impl's.
    fn may_be_in_impl(&self, block: &str, path: &Path, at: usize) -> bool {
        let printed = match (at.checked_sub(1), path.qualifier.as_deref()) {
            (Some(before), _) => &path.segments[before].name,
            (None, Some(syntax::Qualifier { self_ty: Type::Path(self_ty), .. })) => self_ty.name(),
            _ => return true,
        };
        let Some(Def::Impl(id)) = self.krate.namespace.defined(Space::Type, block) else { return true };
        let own = self.adt(self.krate.library.impls[id].self_ty).filter(|adt| adt.origin == self.krate.origin());
        own.is_none_or(|adt| self.is_model() || hir::last_segment(&adt.name) == printed)
    }

    /// Whether the path of something that we have not read is a type's and not a module's, given that `member` follows it.
    pub(super) fn is_foreign_type(&self, names: &[String], member: &str) -> bool {
        let [krate, .., name] = names else { return false };
        if is_std(krate) {
            // Its own lints see to that. Other crates may name things as they like.
            return name.starts_with(char::is_uppercase);
        }
        let (reexports, inside) = (&self.krate.dump.unit.reexports, names[1..].join("::"));
        let is_in_module = reexports.is_module(krate, &inside)
            || reexports.is_type(krate, &format!("{inside}::{member}"))
            || self.item.owner.foreign_values.iter().any(|value| hir::plain_name(&value.path) == member);
        reexports.is_type(krate, &inside) || !is_in_module
    }

    /// Whether a path that starts with `name` can only be of this crate.
    pub(super) fn is_local_root(&self, name: &str) -> bool {
        self.krate.namespace.defined(Space::Type, name).is_some() && !is_std(name) && !self.krate.is_upstream(name)
    }

    pub(super) fn is_local_module(&self, path: &Path) -> bool {
        matches!(self.locate(Space::Type, path), Ok(Target::Known(Def::Module(_))))
            && self.krate.namespace.defined(Space::Type, &syntax::join(&path.segments)).is_some()
            && path.segments.first().is_some_and(|first| self.is_local_root(&first.name))
    }
}
