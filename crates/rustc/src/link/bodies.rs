//! Gives each item its body, or the reason why we could not read it.

use super::{Crate, Def, LinkError, LocalItem, Space};
use crate::hir::{self, Owner};
use crate::lower::{self, MacroUses};
use crate::source::SourceSpan;
use crate::{Unreadable, mir};
use aplomb_ir::generic::{Definition, ItemId, ItemKind, Parent};
use aplomb_ir::{Deadline, Origin, Site, SiteId, Span};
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

    fn locate_impls(&mut self) {
        for owner in self.owners.values().copied().collect::<Vec<_>>() {
            if let Some(&Def::Impl(id)) = self.defs.get(&owner.index) {
                let name = self.library.impl_name(&self.library.impls[id]);
                self.library.impls[id].site = self.extent(owner).map(|span| self.site_at_start(name, span));
            }
        }
    }

    pub(super) fn site_at_start(&mut self, function: String, span: Span) -> SiteId {
        self.library.sites.push(Site {
            function,
            ordinal: 0,
            span: Span { end: span.start, ..span },
            expansion: None,
            callee_crate: None,
        })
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
        self.body_files
            .keys()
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
        let text = self.body_files.get(path).and_then(|file| std::fs::read_to_string(file).ok());
        let text = text.ok_or_else(|| Unreadable("rustc printed no MIR for it".into()))?;
        if !mir::is_dump_of(&text, path) {
            return Err(Unreadable("its MIR shares a file with an item whose path differs only in case".into()));
        }
        Ok(text)
    }

    /// A file is the package's own if a declaration is written in it, outside any macro.
    fn find_own_files(&mut self) {
        let mut names = FxHashSet::default();
        for owner in self.owners.values() {
            let spans = [owner.node.head_at("span"), inner_span(owner)];
            names.extend(
                spans
                    .into_iter()
                    .filter(|span| span.ends_with("(#0)"))
                    .filter_map(SourceSpan::parse)
                    .map(|span| span.file),
            );
        }
        let mut names = Vec::from_iter(names);
        names.sort();
        for name in names {
            self.adopt_file(name);
        }
    }

    /// Takes the file that spans call `name` as the package's own.
    pub fn adopt_file(&mut self, name: Box<str>) {
        let path = self.sources.path(&name);
        let known = self.library.files.position(|file| *file == path);
        let file = known.unwrap_or_else(|| self.library.files.push(path));
        self.own_files.insert(name, file);
    }

    pub fn own_span(&self, span: &SourceSpan) -> Option<Span> {
        // A binary's spans may lie in the macros of the package's library.
        let in_library = || self.library.files.position(|file| *file == self.sources.path(&span.file));
        let file = self
            .own_files
            .get(&span.file)
            .copied()
            .or_else(|| in_library().filter(|_| self.dump.role == super::Role::Binary))?;
        Some(Span { file, start: span.start, end: span.end })
    }

    /// Where the package writes `owner`. If another crate's macro wrote it, the nearest that we know: one of its
    /// tokens, the macro call that names it, or what encloses it.
    pub(super) fn extent(&mut self, owner: &Owner) -> Option<Span> {
        if self.origin() != Origin::Package {
            return None;
        }
        let own = |text: &str| self.own_span(&SourceSpan::parse(text)?);
        let mut found = own(inner_span(owner)).or_else(|| own(owner.node.head_at("span")));
        if found.is_none() {
            owner.node.visit(&mut |node| found = found.or_else(|| own(&node.head)));
        }
        found.or_else(|| {
            let encloses = |outer: &&&Owner| outer.path.len() < owner.path.len() && owner.path.starts_with(&outer.path);
            let outer = self.extent(self.owners.values().filter(encloses).max_by_key(|outer| outer.path.len())?)?;
            let (name, _) = self.own_files.iter().find(|(_, file)| **file == outer.file)?;
            let call = self
                .sources
                .file(name)
                .and_then(|file| file.call_naming(hir::last_segment(&owner.path), outer.start..outer.end));
            Some(call.map_or(outer, |call| Span { start: call.start, end: call.end, ..outer }))
        })
    }

    /// All that an unread body may use: whatever it names or encloses, and any trait's methods.
    fn possible_mentions(&self, user: &LocalItem, text: Option<&str>) -> Vec<ItemId> {
        let words: Option<FxHashSet<&str>> =
            text.map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').collect());
        let is_named =
            |name: &str| words.as_ref().is_none_or(|words| words.contains(name.split('#').next().unwrap_or(name)));
        let encloses = |id: ItemId| self.items.iter().any(|item| item.id == id && item.path.starts_with(&user.path));
        let candidates = self.library.items.iter_enumerated().filter(|(_, item)| item.origin == Origin::Package);
        let mentioned = candidates.filter(|&(id, item)| match item.parent {
            _ if id == user.id => false,
            Parent::Item(_) => encloses(id),
            Parent::Trait(_) => true,
            Parent::Impl(block) if self.library.impls[block].trait_ref.is_some() => true,
            Parent::Impl(_) | Parent::Module => {
                item.kind == ItemKind::Closure || is_named(hir::last_segment(&item.name))
            }
        });
        mentioned.map(|(id, _)| id).collect()
    }
}

/// The span of a module's content; empty for anything else.
fn inner_span(owner: &Owner) -> &str {
    owner.kind().child("Mod").unwrap_or(&owner.node).head_at("spans.inner_span")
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
