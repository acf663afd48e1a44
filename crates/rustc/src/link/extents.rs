//! Where the package writes each of its definitions.

use super::{Crate, Def};
use crate::hir::{self, Owner};
use crate::source::SourceSpan;
use aplomb_ir::{Origin, Site, SiteId, Span};
use rustc_hash::FxHashSet;

impl Crate<'_> {
    pub(super) fn locate_impls(&mut self) {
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

    /// A file is the package's own if a declaration is written in it, outside any macro.
    pub(super) fn find_own_files(&mut self) {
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
}

/// The span of a module's content; empty for anything else.
fn inner_span(owner: &Owner) -> &str {
    owner.kind().child("Mod").unwrap_or(&owner.node).head_at("spans.inner_span")
}
