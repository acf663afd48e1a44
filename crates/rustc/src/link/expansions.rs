//! Tells which macro of another crate wrote a site, and whether the code there is the macro's or its user's.
//!
//! No dump says so, but spans do. A `macro_rules!` leaves spans in its own crate's files. A procedural macro gives its
//! tokens the span of its invocation, or borrows one from its input, and the user's tokens keep theirs:
//!
//! ```text
//! #[derive(Parser)]                    the macro's own: `matches.remove_subcommand().unwrap()`, at `Parser`
//! struct Cli {
//!     #[arg(default_value_t = 1 / x)]  the user's: the division, inside an attribute
//!     jobs: usize,                     the macro's own: `matches.remove_one(..)`, at `usize`, where no code can stand
//! }
//! ```
//!
//! A macro that goes through strings loses the user's spans. So an operation that its input mentions is never its own.

use super::invocations::{self, Form, Invocation};
use super::{Crate, is_std};
use crate::hir::{self, DefId, Owner};
use crate::mir::syntax::{Block, Operand, Terminator, Type};
use crate::source::SourceSpan;
use aplomb_ir::{Expansion, FileId, Position, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ops::Range;

const STD_DERIVES: [&str; 9] = ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// What the compiler's assertions and the traits of `std::ops` are written with.
const OPERATORS: [char; 9] = ['+', '-', '*', '/', '%', '<', '>', '[', '!'];

fn holds(range: &Range<Position>, span: Span) -> bool {
    range.start <= span.start && span.end <= range.end
}

/// What we look up for each site.
#[derive(Default)]
pub(super) struct Macros<'a> {
    /// In the order of their call sites.
    invocations: FxHashMap<FileId, Vec<Invocation>>,
    /// By the name that they bring in, or `*`.
    imports: FxHashMap<&'a str, Vec<&'a Owner>>,
    /// The new names that a `use .. as` gives to functions.
    aliases: Vec<&'a str>,
    modules: FxHashSet<&'a str>,
    extern_crates: FxHashSet<&'a str>,
}

impl<'a> Macros<'a> {
    fn note(&mut self, owner: &'a Owner) {
        if owner.kind().is("Mod") {
            self.modules.insert(hir::plain_name(&owner.path));
        } else if owner.kind().is("ExternCrate") {
            self.extern_crates.insert(hir::plain_name(&owner.path));
        } else if let Some(name) = owner.imported_name().filter(|_| owner.kind().is("Use")) {
            self.imports.entry(name).or_default().push(owner);
            let functions = owner.imported().into_iter().filter(|def| matches!(def.head_at("0"), "Fn" | "AssocFn"));
            if name != "_" && functions.filter_map(|def| def.def_id("1")).any(|id| hir::plain_name(id.path) != name) {
                self.aliases.push(name);
            }
        }
    }

    fn imports_of(&self, name: &str) -> &[&'a Owner] {
        self.imports.get(name).map_or(&[], Vec::as_slice)
    }

    /// Those in the file of `span` that do not start after it.
    fn up_to(&self, span: Span) -> &[Invocation] {
        let all = self.invocations.get(&span.file).map_or(&[][..], Vec::as_slice);
        &all[..all.partition_point(|it| it.call_site.start <= span.start)]
    }
}

impl Crate<'_> {
    pub(super) fn find_invocations(&mut self) {
        for owner in self.owners.values() {
            self.macros.note(owner);
        }
        for (file, path) in self.library.files.iter_enumerated() {
            let mut found = invocations::find(&std::fs::read_to_string(path).unwrap_or_default());
            found.sort_by_key(|it| it.call_site.start);
            self.macros.invocations.insert(file, found);
        }
        for name in self.own_files.keys() {
            let calls = self.sources.file(name).map_or(&[][..], |file| &file.macro_calls()[..]);
            self.library.called_macros.extend(calls.iter().map(|call| call.name.clone()));
        }
    }

    /// For the terminator of `block`, which is reported at `site`, in a body of `owner` that is written at `extent`.
    pub fn expansion(&self, owner: &Owner, extent: Span, block: &Block, site: Span) -> Option<Expansion> {
        let callee =
            if let Terminator::Call { callee_span, .. } = &block.terminator { callee_span.as_ref() } else { None };
        let spans: Vec<&SourceSpan> = callee.into_iter().chain([block.terminator_span.as_ref()?]).collect();
        let is_derive_of_body = |it: &&Invocation| it.form == Form::Derive && holds(&it.call_site, extent);
        if let Some(crates) = spans.iter().map(|span| self.crate_with_file(span)).collect::<Option<BTreeSet<_>>>() {
            let calls = self.macros.up_to(site).iter();
            let calls = Vec::from_iter(calls.filter(|it| it.form == Form::Call && holds(&it.item, site)));
            // An expression that a macro puts together from its user's tokens has the macro's span.
            let is_macros_own = !calls.iter().any(|call| self.may_be_users(call, &block.terminator));
            let name = calls.last().and_then(|call| call.path.last().cloned()).unwrap_or_default();
            let crates = crates.into_iter().cloned().collect();
            Some(Expansion { name, crates, is_derive: false, call: site, is_macros_own })
        } else if let Some(derive) = self.macros.up_to(extent).last().filter(is_derive_of_body) {
            let is_own = |span: &&SourceSpan| match self.own_span(span) {
                Some(span) => span.file == extent.file && derive.lends(span),
                // One of std's macros, such as `unreachable!`.
                None => matches!(block.terminator, Terminator::Call { target: None, .. }),
            };
            let is_macros_own = spans.iter().all(is_own) && !self.may_be_users(derive, &block.terminator);
            Some(self.describe(derive, extent.file, owner, is_macros_own))
        } else {
            let is_at = |it: &Invocation, span: &SourceSpan| {
                self.own_span(span).is_some_and(|own| own.file == site.file && it.call_site == (own.start..own.end))
            };
            let latest = self.macros.up_to(self.own_span(spans[0])?).last();
            let at_call_site = latest.filter(|it| spans.iter().all(|span| is_at(it, span)));
            let invocation = at_call_site.or_else(|| self.lending_attribute(&spans, &block.terminator))?;
            let expansion =
                self.describe(invocation, site.file, owner, !self.may_be_users(invocation, &block.terminator));
            (!expansion.crates.is_empty()).then_some(expansion)
        }
    }

    /// The attribute that wrote a call and gave it a span from its item, as `#[tokio::main]` does with its `block_on`.
    ///
    /// No syntax but its name calls a function that is of no trait. So if the item lacks the name, a macro wrote the call,
    /// and if only one is around it, that one did.
    fn lending_attribute(&self, spans: &[&SourceSpan], terminator: &Terminator) -> Option<&Invocation> {
        let Terminator::Call { callee: Operand::Literal(_, Type::Fn { item: Some(path), .. }), .. } = terminator else {
            return None;
        };
        let spans: Vec<Span> = spans.iter().map(|span| self.own_span(span)).collect::<Option<_>>()?;
        let around = self.macros.up_to(spans[0]).iter().filter(|it| spans.iter().any(|&span| holds(&it.item, span)));
        let [only] = Vec::from_iter(around)[..] else { return None };
        let is_inside = spans.iter().all(|&span| span.file == spans[0].file && holds(&only.item, span));
        let is_of_trait = path.qualifier.as_ref().is_some_and(|qualifier| qualifier.as_trait.is_some());
        (only.form == Form::Attribute && is_inside && !is_of_trait && !self.may_be_users(only, terminator))
            .then_some(only)
    }

    /// Whether the user may have written the operation in the input, under its own name or under one from a `use .. as`.
    fn may_be_users(&self, invocation: &Invocation, terminator: &Terminator) -> bool {
        invocation.may_hold(terminator) || self.macros.aliases.iter().any(|alias| invocation.has_word(alias))
    }

    /// The start of the derive, attribute or macro call that ends where `span` does.
    pub(super) fn call_site_ending_at(&self, span: Span) -> Option<Position> {
        Some(self.macros.up_to(span).iter().rfind(|it| it.call_site.end == span.end)?.call_site.start)
    }

    /// The derive of this name on the type at `ty`, or else its first, since one may implement several traits.
    pub(super) fn derive_in(&self, ty: Span, name: &str) -> Option<Span> {
        let derives = self.macros.up_to(ty).iter().rev().filter(|it| it.form == Form::Derive);
        let derives = derives.take_while(|it| holds(&it.item, ty));
        let derive = derives.min_by_key(|it| (it.path.last().is_none_or(|last| last != name), it.call_site.start))?;
        Some(Span { start: derive.call_site.start, end: derive.call_site.end, ..ty })
    }

    /// The dependency in whose source a span lies.
    fn crate_with_file(&self, span: &SourceSpan) -> Option<&String> {
        let path = self.sources.path(&span.file);
        if self.own_span(span).is_some() || !path.is_file() {
            return None;
        }
        path.ancestors().find_map(|folder| self.dump.upstream.folders.get(folder))?.as_ref()
    }

    fn describe(&self, invocation: &Invocation, file: FileId, owner: &Owner, is_macros_own: bool) -> Expansion {
        let crates = match &invocation.path[..] {
            [] => None,
            [name] => self.crates_with_macro(name, invocation.form, owner),
            [root, ..] => self.crates_behind(root),
        };
        Expansion {
            name: invocation.path.last().cloned().unwrap_or_default(),
            crates: crates.into_iter().flatten().collect(),
            is_derive: invocation.form == Form::Derive,
            call: Span { file, start: invocation.call_site.start, end: invocation.call_site.end },
            is_macros_own,
        }
    }

    /// The crates that the first name of a path may lead into. `None` if it may be one of this crate's modules.
    fn crates_behind(&self, root: &str) -> Option<BTreeSet<String>> {
        let upstream = &self.dump.upstream;
        let mut crates =
            BTreeSet::from_iter(upstream.real_names.get(root).or(upstream.macro_crates.get(root)).cloned());
        if self.macros.modules.contains(root) || (self.macros.extern_crates.contains(root) && !crates.contains(root)) {
            return None;
        }
        for import in self.macros.imports_of(root) {
            crates.extend(imported_crate(import, "Mod")?);
        }
        Some(crates)
    }

    /// The crates from which a macro with this bare name may come, in the module of `user`.
    fn crates_with_macro(&self, name: &str, form: Form, user: &Owner) -> Option<BTreeSet<String>> {
        let modules: Vec<u32> = self.modules_around(user).map(|module| module.index).collect();
        let module_of = |owner: &Owner| self.modules_around(owner).next().map(|module| module.index);
        let (mut here, mut elsewhere) = (BTreeSet::new(), BTreeSet::new());
        for &import in self.macros.imports_of(name).iter().chain(self.macros.imports_of("*")) {
            if import.imported_name() == Some(name) {
                let is_here = module_of(import) == modules.first().copied();
                if is_here { &mut here } else { &mut elsewhere }.extend(imported_crate(import, "Macro")?);
            } else if module_of(import).is_some_and(|it| modules.contains(&it)) {
                elsewhere.extend(imported_crate(import, "Mod").flatten().filter(|krate| !is_std(krate)));
            }
        }
        if !here.is_empty() || form != Form::Derive || STD_DERIVES.contains(&name) {
            return Some(here);
        }
        // It came through a glob, or through `#[macro_use]`.
        let at_root =
            self.namespace.extern_crates.iter().filter(|(path, krate)| !path.contains("::") && !is_std(krate));
        elsewhere.extend(at_root.map(|(_, krate)| krate.clone()));
        Some(elsewhere)
    }
}

/// The crate through which a `use` brings in a definition of this kind, if it brings one in. The outer `None` is for one
/// of this crate's own.
fn imported_crate(import: &Owner, kind: &str) -> Option<Option<String>> {
    let Some(def) = import.imported().into_iter().find(|def| def.head_at("0") == kind) else { return Some(None) };
    let definition = def.def_id("1").filter(|id| !id.is_local)?;
    let root =
        import.kind().list("0.segments").iter().find(|segment| !segment.head_at("ident").starts_with("{{root}}"));
    let root = root.and_then(|segment| segment.def_id("res.1"));
    let is_crate = |id: &DefId| !id.is_local && id.path.is_empty();
    Some(Some(root.filter(is_crate).unwrap_or(definition).krate.to_owned()))
}

impl Invocation {
    /// Whether only this derive's own code can have the span.
    fn lends(&self, span: Span) -> bool {
        let overlaps = |attribute: &Range<Position>| attribute.start < span.end && span.start < attribute.end;
        holds(&self.call_site, span) || (holds(&self.item, span) && !self.attributes.iter().any(overlaps))
    }

    fn has_word(&self, name: &str) -> bool {
        self.code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == name)
    }

    /// Whether the compiler may call a method of this name for the input, though the user did not write it.
    fn implies(&self, method: &str) -> bool {
        match method {
            "next" | "into_iter" => self.has_word("for"),
            "branch" | "from_residual" | "from" => self.code.contains('?'),
            "poll" | "into_future" => self.has_word("await"),
            "deref" | "deref_mut" | "call" | "call_mut" | "call_once" => self.form != Form::Derive,
            _ => false,
        }
    }

    /// Whether the operation may be one that the user wrote in the input.
    fn may_hold(&self, terminator: &Terminator) -> bool {
        match terminator {
            _ if self.code.contains('$') => true,
            Terminator::Call { target: None, .. } if self.code.contains('!') => true,
            Terminator::Call { callee: Operand::Literal(_, Type::Fn { item: Some(path), .. }), .. } => {
                let as_trait = path.qualifier.as_ref().and_then(|qualifier| qualifier.as_trait.as_ref());
                let is_operator = as_trait.is_some_and(|it| it.segments.iter().any(|segment| segment.name == "ops"));
                let name = hir::plain_name(path.name());
                self.has_word(name) || self.implies(name) || (is_operator && self.code.contains(OPERATORS))
            }
            Terminator::Assert { .. } => self.code.contains(OPERATORS),
            _ => true,
        }
    }
}
