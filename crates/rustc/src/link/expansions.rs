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
use std::collections::BTreeSet;
use std::ops::Range;

const STD_DERIVES: [&str; 9] = ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// What the compiler's assertions and the traits of `std::ops` are written with.
const OPERATORS: [char; 9] = ['+', '-', '*', '/', '%', '<', '>', '[', '!'];

fn holds(range: &Range<Position>, span: Span) -> bool {
    range.start <= span.start && span.end <= range.end
}

impl Crate<'_> {
    pub(super) fn find_invocations(&mut self) {
        for (file, path) in self.library.files.iter_enumerated() {
            self.invocations.insert(file, invocations::find(&std::fs::read_to_string(path).unwrap_or_default()));
        }
        for name in self.own_files.keys() {
            let calls = self.sources.file(name).map_or(&[][..], |file| file.macro_calls());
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
            let calls = self.invocations_in(site.file).iter();
            let calls = Vec::from_iter(calls.filter(|it| it.form == Form::Call && holds(&it.item, site)));
            // An expression that a macro puts together from its user's tokens has the macro's span.
            let is_macros_own = !calls.iter().any(|call| self.may_be_users(call, &block.terminator));
            let name = calls.last().and_then(|call| call.path.last().cloned()).unwrap_or_default();
            let crates = crates.into_iter().cloned().collect();
            Some(Expansion { name, crates, is_derive: false, call: site, is_macros_own })
        } else if let Some(derive) = self.invocations_in(extent.file).iter().find(is_derive_of_body) {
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
            let mut candidates = self.invocations_in(site.file).iter();
            let invocation = candidates.find(|it| spans.iter().all(|span| is_at(it, span)))?;
            let expansion =
                self.describe(invocation, site.file, owner, !self.may_be_users(invocation, &block.terminator));
            (!expansion.crates.is_empty()).then_some(expansion)
        }
    }

    /// Whether the user may have written the operation in the input, under its own name or under one from a `use .. as`.
    fn may_be_users(&self, invocation: &Invocation, terminator: &Terminator) -> bool {
        let has_alias = |import: &&Owner| {
            let Some(name) = import.imported_name().filter(|name| *name != "_") else { return false };
            let functions = import.imported().into_iter().filter(|def| matches!(def.head_at("0"), "Fn" | "AssocFn"));
            functions.filter_map(|def| def.def_id("1")).any(|id| hir::plain_name(id.path) != name)
                && invocation.has_word(name)
        };
        invocation.may_hold(terminator) || self.owners.values().filter(|owner| owner.kind().is("Use")).any(has_alias)
    }

    fn invocations_in(&self, file: FileId) -> &[Invocation] {
        self.invocations.get(&file).map_or(&[], Vec::as_slice)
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
        for owner in self.owners.values() {
            let is_module = owner.kind().is("Mod") || owner.kind().is("ExternCrate") && !crates.contains(root);
            if is_module && hir::plain_name(&owner.path) == root {
                return None;
            } else if owner.kind().is("Use") && owner.imported_name() == Some(root) {
                crates.extend(imported_crate(owner, "Mod")?);
            }
        }
        Some(crates)
    }

    /// The crates from which a macro with this bare name may come, in the module of `user`.
    fn crates_with_macro(&self, name: &str, form: Form, user: &Owner) -> Option<BTreeSet<String>> {
        let modules: Vec<u32> = self.modules_around(user).map(|module| module.index).collect();
        let module_of = |owner: &Owner| self.modules_around(owner).next().map(|module| module.index);
        let (mut here, mut elsewhere) = (BTreeSet::new(), BTreeSet::new());
        for &import in self.owners.values().filter(|owner| owner.kind().is("Use")) {
            if import.imported_name() == Some(name) {
                let is_here = module_of(import) == modules.first().copied();
                if is_here { &mut here } else { &mut elsewhere }.extend(imported_crate(import, "Macro")?);
            } else if import.imported_name() == Some("*") && module_of(import).is_some_and(|it| modules.contains(&it)) {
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
    let root = import.kind().at("0.segments.0").and_then(|segment| segment.def_id("res.1"));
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
