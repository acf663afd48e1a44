//! Where the package writes each of its definitions.
//!
//! The declarations come from a skeleton, so they have no spans. But a body tells where its item and its impl stand:
//!
//! ```text
//! // MIR for `<impl at lib.rs:3:1: 3:10>::pop` after built
//!     return;    // at lib.rs:6:6: 6:6      the end of a function, or the whole of a constant
//!     resume;    // at lib.rs:4:5: 6:6      the whole of a function that may panic
//! ```
//!
//! What has no body is looked for in the source by its name. That is a guess, which can only misplace a check.

use super::{Crate, Def, implemented_trait};
use crate::expanded::Kind;
use crate::hir::{self, Node, Owner};
use crate::mir;
use crate::source::{SourceFile, SourceSpan, WrittenItem};
use crate::unit::Packed;
use aplomb_ir::{FileId, Origin, Site, SiteId, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::Path;

#[derive(Default)]
pub(super) struct Extents {
    /// By the index of their owner, as are the next.
    bodies: FxHashMap<u32, BodySpans>,
    found: FxHashMap<u32, Option<Span>>,
    /// The crate's own files, its root first.
    files: Vec<FileId>,
}

#[derive(Default)]
struct BodySpans {
    of_impl: Option<SourceSpan>,
    /// Those of its parameters and of its result's type.
    signature: Vec<SourceSpan>,
    at_return: Option<SourceSpan>,
    at_resume: Option<SourceSpan>,
}

impl BodySpans {
    fn read(mir: &str) -> BodySpans {
        let span = |line: &str| SourceSpan::parse(line.split_once("// ")?.1.split_once(" at ")?.1);
        let lines = || mir.lines().map(str::trim_ascii_start);
        let last = |start: &str| lines().rfind(|line| line.starts_with(start)).and_then(span);
        let header = lines().next().and_then(|line| line.rsplit_once("<impl at ")?.1.split_once(">::"));
        let signature = lines().skip_while(|line| !line.starts_with("debug ") && !line.starts_with("let "));
        let is_in_signature = |line: &&str| line.starts_with("debug ") || line.contains("// return place");
        BodySpans {
            of_impl: header.and_then(|(span, _)| SourceSpan::parse(span)),
            signature: signature.take_while(is_in_signature).filter_map(span).collect(),
            at_return: last("return;"),
            at_resume: last("resume;"),
        }
    }
}

impl<'a> Crate<'a> {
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

    /// Of the files that rustc has read for the crate, those with code. Others hold the text of an `include_str!`.
    pub(super) fn find_own_files(&mut self) {
        let unit = &*self.dump.unit;
        for owner in self.owners.values() {
            let body = unit.bodies.get(&owner.path).filter(|_| !owner.kind().is("Mod")).and_then(Packed::text);
            if let Some(text) = body.filter(|text| mir::is_dump_of(text, &owner.path)) {
                self.extents.bodies.insert(owner.index, BodySpans::read(&text));
            }
        }
        let with_bodies: FxHashSet<&str> =
            self.extents.bodies.values().filter_map(|body| Some(&*body.at_return.as_ref()?.file)).collect();
        let Some((root, others)) = unit.declarations.files.split_first() else { return };
        let mut names = Vec::from_iter(others.iter().filter(|it| it.ends_with(".rs") || with_bodies.contains(&***it)));
        names.push(root);
        names.sort();
        for name in names {
            let file = self.adopt_file(name.as_str().into());
            self.extents.files.insert(if name == root { 0 } else { self.extents.files.len() }, file);
        }
    }

    /// Takes the file that spans call `name` as the package's own.
    pub fn adopt_file(&mut self, name: Box<str>) -> FileId {
        let path = self.sources.path(&name);
        let known = self.library.files.position(|file| *file == path);
        let file = known.unwrap_or_else(|| self.library.files.push(path));
        self.own_files.insert(name, file);
        file
    }

    pub fn own_span(&self, span: &SourceSpan) -> Option<Span> {
        let file = match self.own_files.get(&span.file) {
            Some(&file) => file,
            // A binary's spans may lie in the macros of the package's library.
            None if self.dump.role == super::Role::Binary => {
                let path = self.sources.path(&span.file);
                self.library.files.position(|file| *file == path)?
            }
            None => return None,
        };
        Some(Span { file, start: span.start, end: span.end })
    }

    pub fn source(&mut self, file: FileId) -> Option<&SourceFile> {
        self.sources.file(&self.library.files[file].to_string_lossy())
    }

    /// Where the package writes `owner`. If another crate's macro wrote it, the nearest that we know: one of its
    /// tokens, or what encloses it.
    pub(super) fn extent(&mut self, owner: &Owner) -> Option<Span> {
        if self.origin() != Origin::Package {
            return None;
        }
        if let Some(&known) = self.extents.found.get(&owner.index) {
            return known;
        }
        // A damaged dump may put an owner inside itself.
        self.extents.found.insert(owner.index, None);
        let extent = self.extent_by_bodies(owner).or_else(|| self.extent_by_name(owner));
        self.extents.found.insert(owner.index, extent);
        extent
    }

    fn extent_by_bodies(&mut self, owner: &Owner) -> Option<Span> {
        if owner.kind().is("Impl") {
            let of_impl = |member: &u32| self.extents.bodies.get(member)?.of_impl.as_ref();
            let header = self.own_span(owner.members().iter().find_map(of_impl)?)?;
            let written = self.source(header.file)?.outline().starting_at(header.start);
            return Some(written.map_or(header, |item| item.span(header.file)));
        }
        let body = self.extents.bodies.get(&owner.index)?;
        let whole = body.at_resume.as_ref().filter(|_| owner.kind().is("Fn"));
        let span = self.own_span(whole.or(body.at_return.as_ref())?)?;
        if span.start < span.end {
            return Some(span);
        }
        // We have only the end: of the function, or of the derive or attribute that wrote it.
        let written = self.source(span.file)?.outline().ending_at(span.end).map(|item| item.start);
        let start = written.or_else(|| self.call_site_ending_at(span));
        Some(Span { start: start.unwrap_or(span.start), ..span })
    }

    fn extent_by_name(&mut self, owner: &Owner) -> Option<Span> {
        let Some(holder) = self.parents.get(&owner.index).or(self.enclosing.get(&owner.index)).copied() else {
            return self.whole_file(*self.extents.files.first()?);
        };
        let outer = self.extent(holder)?;
        let written = match &*owner.kind().head {
            "Impl" => self.written_impl(owner, outer),
            "Mod" => self.written_module(owner, outer),
            "Macro" => self.written_macro(owner, outer),
            "Struct" => self.written_item(Kind::Struct, owner, outer),
            "Enum" => self.written_item(Kind::Enum, owner, outer),
            "Union" => self.written_item(Kind::Union, owner, outer),
            "Trait" => self.written_item(Kind::Trait, owner, outer),
            "TyAlias" | "Type" => self.written_item(Kind::Alias, owner, outer),
            // If rustc printed its body, that has shown it to be another crate's.
            _ if self.extents.bodies.contains_key(&owner.index) => None,
            "Const" => self.written_item(Kind::Constant, owner, outer),
            "Static" => self.written_item(Kind::Static, owner, outer),
            _ => self.written_item(Kind::Function, owner, outer),
        };
        written.or_else(|| self.token_given_to_macro(owner, outer)).or(Some(outer))
    }

    fn whole_file(&mut self, file: FileId) -> Option<Span> {
        let code = self.source(file).map_or_else(Default::default, |source| source.outline().code.clone());
        Some(Span { file, start: code.start, end: code.end })
    }

    /// Of the items in `outer` with this word in their header, the first of those that `score` likes best.
    fn best_in(&mut self, outer: Span, word: &str, score: impl Fn(&WrittenItem) -> Option<u8>) -> Option<Span> {
        let items = self.source(outer.file)?.outline().with_word(word);
        let inside = items.filter(|item| outer.start <= item.start && item.end <= outer.end);
        let scored = inside.filter_map(|item| Some((std::cmp::Reverse(score(item)?), item.start, item)));
        scored.min_by_key(|&(score, start, _)| (score, start)).map(|(.., item)| item.span(outer.file))
    }

    /// The same in any file, as the rules of the package's macros may be.
    fn best_anywhere(&mut self, word: &str, score: impl Fn(&WrittenItem) -> Option<u8>) -> Option<Span> {
        self.extents.files.clone().into_iter().find_map(|file| {
            let whole = self.whole_file(file)?;
            self.best_in(whole, word, &score)
        })
    }

    fn written_item(&mut self, kind: Kind, owner: &Owner, outer: Span) -> Option<Span> {
        let name = hir::plain_name(&owner.path);
        self.best_in(outer, name, |item| (item.kind == kind && item.words[0] == name).then_some(0))
    }

    /// `cfg` may choose among several of one name, so the rules count too.
    fn written_macro(&mut self, owner: &Owner, outer: Span) -> Option<Span> {
        let rules = self.written.declaration(owner.index).and_then(|it| it.rules.as_deref());
        let rules = rules.and_then(WrittenItem::hash_of_rules);
        let score = |item: &WrittenItem| (item.kind == Kind::Macro).then_some(u8::from(item.rules == rules));
        let name = hir::plain_name(&owner.path);
        let named = self.best_in(outer, name, score).or_else(|| self.best_anywhere(name, score));
        // Another of the package's macros may be given the name.
        named.or_else(|| self.best_anywhere("$", score))
    }

    /// One without bodies: `unsafe impl Send for Ring {}`, or `impl Marker for $t {}` in a macro.
    fn written_impl(&mut self, owner: &Owner, outer: Span) -> Option<Span> {
        if owner.members().iter().any(|member| self.extents.bodies.contains_key(member)) {
            return None;
        }
        let of_trait = last_name(implemented_trait(owner)?.field("path")?)?;
        let self_ty = self_type_name(owner);
        let is_for_type = |item: &WrittenItem| self_ty.is_none_or(|name| item.words.iter().any(|word| word == name));
        let is_in_rules = |item: &WrittenItem| item.words.iter().any(|word| word == "$");
        self.best_in(outer, of_trait, |item| (item.kind == Kind::Impl && is_for_type(item)).then_some(0))
            .or_else(|| self.derive_on(outer, of_trait, self_ty?))
            .or_else(|| self.best_anywhere(of_trait, |it| (it.kind == Kind::Impl && is_in_rules(it)).then_some(0)))
    }

    /// The place of `of_trait` in the `derive` on the type called `name`.
    fn derive_on(&mut self, outer: Span, of_trait: &str, name: &str) -> Option<Span> {
        let is_type = |item: &WrittenItem| matches!(item.kind, Kind::Struct | Kind::Enum | Kind::Union);
        let ty = self.best_in(outer, name, |item| (is_type(item) && item.words[0] == name).then_some(0))?;
        self.derive_in(ty, of_trait)
    }

    /// One with braces, or else the file whose path ends most as the module's does. With `#[path]`, its functions tell.
    fn written_module(&mut self, owner: &Owner, outer: Span) -> Option<Span> {
        let name = hir::plain_name(&owner.path);
        let inline = self.best_in(outer, name, |item| (item.kind == Kind::Module && item.has_braces).then_some(0));
        let likeness = |file: &Path| {
            let stem = if file.ends_with("mod.rs") { file.with_file_name("") } else { file.with_extension("") };
            stem.iter().rev().zip(owner.path.rsplit("::")).take_while(|(a, b)| *a == hir::plain_name(b)).count()
        };
        let files = self.extents.files.iter().map(|&file| (&self.library.files[file], file));
        let best = files.map(|(path, file)| (likeness(path), std::cmp::Reverse(path.iter().count()), file)).max();
        let file = best.filter(|&(likeness, ..)| likeness > 0).map(|(.., file)| file);
        let of_member = |member: &u32| self.own_span(self.extents.bodies.get(member)?.at_return.as_ref()?);
        let file = file.or_else(|| owner.members().iter().find_map(of_member).map(|span| span.file));
        inline.or_else(|| self.whole_file(file?))
    }

    /// Its name among the arguments of a macro, or else a part of its signature that the package wrote.
    fn token_given_to_macro(&mut self, owner: &Owner, outer: Span) -> Option<Span> {
        let name = if owner.kind().is("Impl") { self_type_name(owner) } else { Some(hir::plain_name(&owner.path)) };
        let token = name.and_then(|name| self.source(outer.file)?.argument(name, outer.start..outer.end));
        let in_signature = || self.extents.bodies.get(&owner.index)?.signature.iter().find_map(|it| self.own_span(it));
        token.map(|token| Span { start: token.start, end: token.end, ..outer }).or_else(in_signature)
    }
}

/// Of a `Path` node.
fn last_name(path: &Node) -> Option<&str> {
    Some(path.list("segments").last()?.field("ident")?.ident())
}

/// The first type that an impl's `Self` names: `Ring` for `&Ring<T>`.
fn self_type_name(block: &Owner) -> Option<&str> {
    block.kind().at("0.self_ty")?.all("Path").into_iter().find_map(last_name)
}
