//! Today's code of one package, as a baseline knows it.

use super::expression::{Context, Expression};
use super::route::{Route, Step};
use super::unseen::{self, Unseen};
use crate::digest::Digest;
use crate::front_end::Subject;
use crate::report::Way;
use crate::syntax::{File, Locals};
use aplomb_ir::{CheckId, CheckKind, FileId, IndexVec, Position, SiteId, enclosing_function};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const SHOWN_CHARACTERS: usize = 120;
const HINT_DIGITS: usize = 4;

/// What tells a check from the others of its kind in its function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    #[serde(flatten)]
    expression: Expression,
    /// Of the code behind it that we could not see into.
    #[serde(skip_serializing_if = "Option::is_none")]
    unseen: Option<Digest>,
}

pub struct Code<'s> {
    pub subject: &'s Subject,
    files: IndexVec<FileId, File>,
    /// Each function, with the first of its sites.
    functions: BTreeMap<&'s str, SiteId>,
    declared: BTreeSet<String>,
    unseen: BTreeMap<SiteId, Unseen>,
    shapes: RefCell<BTreeMap<SiteId, Digest>>,
    outlines: RefCell<BTreeMap<SiteId, Digest>>,
    dependencies: RefCell<BTreeMap<String, Option<Digest>>>,
}

/// One check, with the function around it.
pub struct Located<'c> {
    pub identity: Identity,
    /// The expression, for people to read.
    pub text: String,
    code: &'c Code<'c>,
    file: &'c File,
    locals: Locals,
    at: Position,
}

pub fn last_name(function: &str) -> &str {
    function.rsplit("::").next().unwrap_or(function)
}

impl<'s> Code<'s> {
    pub fn new(subject: &'s Subject) -> Code<'s> {
        let program = &subject.program;
        let mut functions = BTreeMap::new();
        for (id, site) in program.sites.iter_enumerated() {
            functions.entry(enclosing_function(&site.function)).or_insert(id);
        }
        let files: IndexVec<FileId, File> = program.files.iter().map(|path| File::read(path)).collect();
        Code {
            subject,
            declared: files.iter().flat_map(File::declared_names).map(str::to_owned).collect(),
            files,
            functions,
            unseen: unseen::by_site(program),
            shapes: RefCell::default(),
            outlines: RefCell::default(),
            dependencies: RefCell::default(),
        }
    }

    pub fn has(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    fn tokens_of(&self, site: SiteId) -> (&File, Range<usize>) {
        let span = self.subject.program.sites[site].span;
        let file = &self.files[span.file];
        (file, file.between(span.start, span.end))
    }

    /// A digest of a function that stays when it, its variables or its callees are renamed. A derived one has none.
    pub fn shape(&self, function: &str) -> Digest {
        let Some(&site) = self.functions.get(function) else { return Digest::default() };
        let shape = || {
            let (file, tokens) = self.tokens_of(site);
            let Some(function) = file.function_around(tokens.start) else { return Digest::default() };
            let context = Context { file, locals: &Locals::of(file, function.clone()), declared: &self.declared };
            context.digest(after_name(function), false)
        };
        self.shapes.borrow_mut().entry(site).or_insert_with(shape).clone()
    }

    pub fn locate(&self, check: CheckId) -> Located<'_> {
        let (file, tokens) = self.tokens_of(check.site);
        let function = file.function_around(tokens.start);
        let locals = function.clone().map(|function| Locals::of(file, function)).unwrap_or_default();
        let context = Context { file, locals: &locals, declared: &self.declared };
        let mut parts = Vec::new();
        if check.kind == CheckKind::Panic && !tokens.is_empty() {
            parts = file.conditions(tokens.start);
        }
        parts.push(file.whole_expression(tokens.clone()));
        let text = Vec::from_iter(parts.iter().map(|part| file.source(part))).join(" ");
        let text = text.chars().take(SHOWN_CHARACTERS).collect();

        let behind = self.unseen.get(&check.site).filter(|_| check.kind == CheckKind::Call);
        let mut unseen = Vec::from_iter(behind.iter().flat_map(|it| &it.crates).filter_map(|it| self.dependency(it)));
        if behind.is_some_and(|it| it.is_in_some_dependency) {
            let names = self.subject.package.iter().flat_map(|package| package.dependency_names().into_values());
            unseen.extend(names.filter_map(|name| self.dependency(&name)));
        }
        let is_macro = self.subject.program.sites[check.site].function.ends_with('!');
        if behind.is_some_and(|it| it.is_own) || is_macro {
            unseen.push(context.digest(function.map_or_else(|| file.item_at(tokens.start), after_name), true));
            parts.clear();
        }
        let identity = Identity {
            expression: context.expression(parts),
            unseen: (!unseen.is_empty()).then(|| Digest::of(unseen)),
        };
        Located { identity, text, code: self, file, locals, at: self.subject.program.sites[check.site].span.start }
    }

    /// A way, as the file records it.
    pub fn route(&self, way: &Way) -> Route {
        let holder = |site: SiteId| enclosing_function(&self.subject.program.sites[site].function);
        let caller = way.last_call.map(|site| self.step(holder(site), Some(site)));
        Route { root: self.step(&way.root, way.call), caller }
    }

    fn step(&self, function: &str, call: Option<SiteId>) -> Step {
        let hint = |site| {
            let new = || self.locate(CheckId { site, kind: CheckKind::Overflow }).identity.expression.outline().clone();
            self.outlines.borrow_mut().entry(site).or_insert_with(new).0[..HINT_DIGITS].to_owned()
        };
        Step { function: function.to_owned(), hint: call.map(hint).unwrap_or_default() }
    }

    /// Of the sources of the libraries with this name, if the build has any.
    fn dependency(&self, name: &str) -> Option<Digest> {
        let digest = || {
            let folders = self.subject.package.as_ref()?.dependency_folders(name);
            let digests = BTreeSet::from_iter(folders.iter().map(|folder| unseen::sources_in(folder)));
            (!digests.is_empty()).then(|| Digest::of(digests))
        };
        self.dependencies.borrow_mut().entry(name.to_owned()).or_insert_with(digest).clone()
    }
}

/// Without `fn NAME`.
fn after_name(function: Range<usize>) -> Range<usize> {
    (function.start + 2).min(function.end)..function.end
}

impl Located<'_> {
    pub fn was(&self, old: &Identity, is_only_renamed: bool) -> bool {
        let context = Context { file: self.file, locals: &self.locals, declared: &self.code.declared };
        old.unseen == self.identity.unseen
            && old.expression.has_become((&self.identity.expression, self.at), &context, is_only_renamed)
    }
}
