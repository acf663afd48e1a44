//! Gives each item its body, or the reason why we could not read it.

use super::{Crate, Def, LinkError, LocalItem, Space};
use crate::hir::{self, Owner};
use crate::lower::{self, MacroUses};
use crate::unit::Packed;
use crate::{Unreadable, mir};
use aplomb_ir::generic::{Definition, ItemId, ItemKind, Parent};
use aplomb_ir::{Deadline, Origin};
use rustc_hash::FxHashSet;

impl<'a> Crate<'a> {
    pub(super) fn lower_bodies(&mut self, deadline: Deadline) -> Result<(), LinkError> {
        if self.origin() == Origin::Package {
            self.find_own_files();
            self.find_invocations();
            self.locate_impls();
        }
        let mut macro_uses = MacroUses::default();
        // Inner bodies go first, to claim the macro calls that are written in them.
        let mut items = self.items.clone();
        items.sort_by_key(|item| std::cmp::Reverse(item.path.matches("::").count()));
        for item in items {
            if deadline.has_passed() {
                return Err(LinkError::Timeout);
            }
            if !has_body(item.owner) && item.path == item.owner.path {
                continue;
            }
            if !self.dump.wanted.includes(item.owner.index) || self.overlay.replaced.contains(&item.owner.index) {
                let reason = "its body was not loaded, since no code seemed to call it".to_owned();
                self.library.items[item.id].definition = Definition::Unreadable { reason, mentions: Vec::new() };
                continue;
            }
            let extent = self.extent(item.owner);
            let function = self.library.items[item.id].name.clone();
            let site = extent.map(|span| self.site_at_start(function, span));
            let text = match self.namesake_of_std() {
                Some(reason) => Err(Unreadable(reason)),
                None => self.body_text(&item.path),
            };
            let body = text.clone().and_then(|text| lower::body(self, &item, &text, extent, &mut macro_uses));
            let body = body.and_then(|body| self.misread.allow(&body).map(|()| body));
            let definition = body.map(Definition::Body).unwrap_or_else(|Unreadable(reason)| {
                tracing::debug!("cannot read `{}`: {reason}", item.path);
                Definition::Unreadable { reason, mentions: self.possible_mentions(&item, text.ok().as_deref()) }
            });
            let item = &mut self.library.items[item.id];
            (item.site, item.definition) = (site, definition);
        }
        Ok(())
    }

    /// A body without a declaration shows that we misread the declarations, and its checks would vanish.
    pub(super) fn account_for_bodies(&self) -> Result<(), LinkError> {
        let is_declared = |path: &str| match self.namespace.defined(Space::Value, path) {
            Some(Def::Item(id)) => {
                self.local_item(id).path != self.local_item(id).owner.path || has_body(self.local_item(id).owner)
            }
            Some(_) => true,
            // Constructors, and the like that the compiler makes.
            None => hir::last_segment(path).starts_with('{'),
        };
        (self.dump.unit.bodies.keys())
            .find(|path| !is_declared(path))
            .map_or(Ok(()), |path| Err(LinkError::Undeclared(path.clone())))
    }

    /// So does an item that nothing holds, which would look private. The root holds at least the prelude's import.
    pub(super) fn account_for_members(&self) -> Result<(), LinkError> {
        let is_lost = |owner: &&&Owner| match &*owner.node.head {
            "Mod" => owner.members().is_empty() && self.owners.len() > 1,
            "TraitItem" | "ImplItem" | "ForeignItem" => !self.parents.contains_key(&owner.index),
            _ => false,
        };
        self.owners
            .values()
            .find(is_lost)
            .map_or(Ok(()), |owner| Err(LinkError::Undeclared(format!("crate::{}", owner.path))))
    }

    pub fn body_text(&self, path: &str) -> Result<String, Unreadable> {
        if self.namespace.defined(Space::Value, path) == Some(Def::Ambiguous) {
            return Err(Unreadable(format!("two items have the path `{path}`")));
        }
        let text = self.dump.unit.bodies.get(path).and_then(Packed::text);
        let text = text.ok_or_else(|| Unreadable("rustc printed no MIR for it".into()))?;
        if !mir::is_dump_of(&text, path) {
            return Err(Unreadable("its MIR shares a file with an item whose path differs only in case".into()));
        }
        Ok(text)
    }

    /// All that an unread body may use: whatever it names or encloses, and any trait's methods.
    fn possible_mentions(&self, user: &LocalItem, text: Option<&str>) -> Vec<ItemId> {
        if self.origin() != Origin::Package {
            return Vec::new();
        }
        let words: Option<FxHashSet<&str>> =
            text.map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').collect());
        let is_named =
            |name: &str| words.as_ref().is_none_or(|words| words.contains(name.split('#').next().unwrap_or(name)));
        let enclosed =
            FxHashSet::from_iter(self.items.iter().filter(|it| it.path.starts_with(&user.path)).map(|it| it.id));
        let candidates = self.library.items.iter_enumerated().filter(|(_, item)| item.origin == Origin::Package);
        let mentioned = candidates.filter(|&(id, item)| match item.parent {
            _ if id == user.id => false,
            Parent::Item(_) => enclosed.contains(&id),
            Parent::Trait(_) => true,
            Parent::Impl(block) if self.library.impls[block].trait_ref.is_some() => true,
            Parent::Impl(_) | Parent::Module => {
                item.kind == ItemKind::Closure || is_named(hir::last_segment(&item.name))
            }
        });
        mentioned.map(|(id, _)| id).collect()
    }
}

fn has_body(owner: &Owner) -> bool {
    let mut found = false;
    // An anonymous constant in the signature has a body of its own.
    for part in &owner.kind().children {
        if !part.is("FnSig") && !part.is("Ty") && !part.is("Generics") {
            part.visit(&mut |node| found |= node.is("BodyId"));
        }
    }
    found
}
