//! Finds the position in the package's source of each assertion, call and drop.
//!
//! Most carry one. Code from another crate's macro carries a span inside that macro, and no dump says where the macro
//! was called, so we look for the call among the source's tokens. Locals are numbered in the order of the source:
//!
//! ```text
//! match n {                 let _3: u8     at lib.rs:1:7
//!     0 => unreachable!(),  let _4: !      at core's panic.rs    the first `unreachable!` after 1:7
//!     1 => 5,
//!     _ => unreachable!(),  let _5: !      at core's panic.rs    the first after 1:7 that is not taken
//! }
//! ```
//!
//! A call of one of the package's own macros stands for the panicking calls in that macro's definition.
//!
//! This only chooses the line that a check is reported on. A native replay confirms it for a refuted check.

use super::calls::is_panic;
use crate::link::Crate;
use crate::mir::syntax::{self, Allocation, Block, Literal, Operand, Terminator, Type};
use crate::source::{MacroCall, SourceFile, SourceSpan, calls_around, calls_in};
use aplomb_ir::{FileId, Position, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

pub(super) struct Located {
    pub span: Span,
    /// A panic that an `assert!` or one of its kin expands to.
    pub is_assertion: bool,
}

/// A panicking macro call, as reached from the call at a position in an item. The two are one unless the item calls
/// a macro of the package.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Expansion {
    from: (FileId, Position),
    call: (FileId, Position),
}

/// What the bodies of one crate share.
#[derive(Default)]
pub struct MacroUses {
    /// The expansions that some body has claimed. A closure's lie within its function too.
    claimed: FxHashSet<Expansion>,
    /// The calls in the rules of each of the package's macros, by its name.
    definitions: FxHashMap<String, Vec<(FileId, MacroCall)>>,
    /// How many of the package's files `definitions` covers.
    listed_files: usize,
}

/// How deep we follow the package's macros into each other.
const MAX_NESTING: u32 = 4;

/// A call of std's panic machinery.
struct Panic<'m> {
    block: u32,
    /// The number of its result, which orders it among the locals.
    local: u32,
    callee: String,
    /// The fixed message of a macro that was called without one.
    message: Option<&'m [u8]>,
    /// The local with the formatted message, if there is one.
    arguments: Option<u32>,
}

impl Panic<'_> {
    fn may_come_from(&self, call: &MacroCall) -> bool {
        let name = call.name.strip_prefix("debug_").unwrap_or(&call.name);
        let is_bare = |expected: &str| name == expected && !call.has_arguments;
        match self.message {
            _ if self.callee.contains("assert") => matches!(name, "assert_eq" | "assert_ne"),
            Some(b"internal error: entered unreachable code") => is_bare("unreachable"),
            Some(b"not yet implemented") => is_bare("todo"),
            Some(b"not implemented") => is_bare("unimplemented"),
            Some(b"explicit panic") => is_bare("panic"),
            _ => matches!(name, "assert" | "panic" | "unreachable" | "todo" | "unimplemented"),
        }
    }
}

struct Locator<'l, 'a> {
    krate: &'l mut Crate<'a>,
    mir: &'l syntax::Body,
    extent: Span,
    uses: &'l mut MacroUses,
    /// The local of the latest panic in this body to claim each expansion.
    claims: FxHashMap<Expansion, u32>,
    /// By a local, the first block whose call gives it.
    producers: FxHashMap<u32, &'l Block>,
}

pub(super) fn locate(
    krate: &mut Crate,
    mir: &syntax::Body,
    extent: Span,
    uses: &mut MacroUses,
) -> FxHashMap<u32, Located> {
    let mut producers = FxHashMap::default();
    for block in mir.blocks.values() {
        if let Terminator::Call { result, .. } = &block.terminator {
            producers.entry(result.local).or_insert(block);
        }
    }
    let mut locator = Locator { krate, mir, extent, uses, claims: FxHashMap::default(), producers };
    locator.adopt_included_expressions();
    locator.list_definitions();
    let mut panics: Vec<Panic> =
        mir.blocks.iter().filter_map(|(&number, block)| panic_in(mir, number, block)).collect();
    panics.sort_by_key(|panic| panic.local);
    let mut located: FxHashMap<u32, Located> =
        panics.iter().filter_map(|panic| Some((panic.block, locator.panic(panic)?))).collect();
    let mut predecessors = FxHashMap::default();
    for (&number, block) in &mir.blocks {
        for successor in block.terminator.successors().into_iter().filter(|&successor| successor > number) {
            predecessors.entry(successor).and_modify(|earliest| *earliest = number.min(*earliest)).or_insert(number);
        }
    }
    for (&number, block) in &mir.blocks {
        located.entry(number).or_insert_with(|| {
            let can_fail = matches!(
                block.terminator,
                Terminator::Call { .. } | Terminator::Assert { .. } | Terminator::Drop { .. }
            );
            let span = locator
                .own_position(block)
                .or_else(|| can_fail.then(|| locator.nearby_macro(number, &predecessors))?);
            Located { span: span.unwrap_or(Span { end: extent.start, ..extent }), is_assertion: false }
        });
    }
    located
}

fn panic_in<'m>(mir: &'m syntax::Body, number: u32, block: &Block) -> Option<Panic<'m>> {
    let Terminator::Call {
        result,
        callee: Operand::Literal(_, Type::Fn { item: Some(path), .. }),
        args,
        target: None,
        ..
    } = &block.terminator
    else {
        return None;
    };
    let (mut message, mut arguments) = (None, None);
    match args.first() {
        Some(Operand::Literal(Literal::Allocation(text), _)) => {
            if let Some(Allocation::Bytes(bytes)) = mir.allocations.get(text) {
                message = Some(&bytes[..]);
            }
        }
        Some(Operand::Move(place)) => arguments = Some(place.local),
        _ => {}
    }
    let callee = syntax::join(&path.segments);
    is_panic(&callee).then_some(Panic { block: number, local: result.local, callee, message, arguments })
}

fn encloses(call: &MacroCall, position: Position) -> bool {
    (call.start..call.end).contains(&position)
}

impl<'l> Locator<'l, '_> {
    /// A file that the item takes in with `include!` is the package's own, though nothing is declared in it.
    fn adopt_included_expressions(&mut self) {
        let extent = self.extent;
        let calls = self.calls_of(extent.file);
        if calls_in(&calls, extent.start..extent.end).iter().all(|call| call.name != "include") {
            return;
        }
        let spans = self.mir.blocks.values().flat_map(|block| block.spans.iter().chain(&block.terminator_span));
        for name in BTreeSet::from_iter(spans.map(|span| &span.file)) {
            // The other files that spans name define macros, and so are no expressions.
            if self.krate.sources.file(name).is_some_and(SourceFile::is_expression) {
                self.krate.adopt_file(name.clone());
            }
        }
    }

    fn list_definitions(&mut self) {
        for file in self.krate.library.files.indices().skip(self.uses.listed_files) {
            for call in self.calls_of(file).iter() {
                if let Some(name) = &call.definition {
                    self.uses.definitions.entry(name.clone()).or_default().push((file, call.clone()));
                }
            }
        }
        self.uses.listed_files = self.krate.library.files.len();
    }

    /// A method call's own span starts at its receiver, but it panics on the line of the method's name.
    fn own_position(&self, block: &Block) -> Option<Span> {
        let callee =
            if let Terminator::Call { callee_span, .. } = &block.terminator { callee_span.as_ref() } else { None };
        callee.into_iter().chain(&block.terminator_span).find_map(|span| self.krate.own_span(span))
    }

    /// The position of `span` if it is the package's, and the macro calls of its file.
    fn anchor(&mut self, span: &SourceSpan) -> Option<(Span, &[MacroCall])> {
        Some((self.krate.own_span(span)?, self.krate.sources.file(&span.file)?.macro_calls()))
    }

    fn panic(&mut self, panic: &Panic) -> Option<Located> {
        let certain = self.enclosing_call(panic);
        let chosen = self.choose(panic, certain.as_ref().map(|(file, call)| (*file, call.start)));
        if let Some(&(expansion, _)) = chosen.as_ref() {
            self.uses.claimed.insert(expansion);
            self.claims.insert(expansion, panic.local);
        }
        let (file, call) = certain.or(chosen.map(|(expansion, call)| (expansion.call.0, call)))?;
        Some(Located {
            span: Span { file, start: call.start, end: call.end },
            is_assertion: call.name.contains("assert"),
        })
    }

    /// The call around the panic's own span, or around its message.
    fn enclosing_call(&mut self, panic: &Panic) -> Option<(FileId, MacroCall)> {
        let mir = self.mir;
        let own = &mir.blocks[&panic.block];
        let message = panic.arguments.and_then(|local| self.producers.get(&local)?.spans.last());
        [own.terminator_span.as_ref(), own.spans.last(), message].into_iter().flatten().find_map(|span| {
            let (anchor, calls) = self.anchor(span)?;
            let call = calls_around(calls, anchor.start).find(|call| panic.may_come_from(call))?;
            Some((anchor.file, call.clone()))
        })
    }

    /// The first free expansion that ends after the item's latest local, or else the last one before it.
    fn choose(&mut self, panic: &Panic, known: Option<(FileId, Position)>) -> Option<(Expansion, MacroCall)> {
        let (mir, extent) = (self.mir, self.extent);
        let in_item = |span: &Span| span.file == extent.file && (extent.start..extent.end).contains(&span.start);
        let own_span = |local: u32| self.krate.own_span(mir.locals.get(local as usize)?.span.as_ref()?);
        let earlier = || (1..panic.local).rev().filter_map(|local| Some((local, own_span(local)?)));
        let (anchor_local, anchor) = earlier().find(|(_, span)| in_item(span)).unwrap_or((0, extent));
        let in_macro = earlier().next().map(|(_, span)| span).filter(|span| !in_item(span));

        let calls = self.calls_of(extent.file);
        let calls = calls_in(&calls, extent.start..extent.end);
        let follows = |written: &&MacroCall| written.end > anchor.start;
        let (mut last_free, mut first_following, mut last) = (None, None, None);
        for written in calls.iter().filter(follows).chain(calls.iter().filter(|written| !follows(written))) {
            let mut leaves = self.leaves(panic, extent.file, written, 0);
            leaves.retain(|(file, leaf)| known.is_none_or(|known| known == (*file, leaf.start)));
            // Within a macro, its own latest local tells the rule and the place.
            leaves
                .sort_by_key(|(file, leaf)| in_macro.is_some_and(|span| span.file == *file && leaf.end <= span.start));
            for (file, leaf) in leaves {
                let expansion = Expansion { from: (extent.file, written.start), call: (file, leaf.start) };
                let is_free = match self.claims.get(&expansion) {
                    // Outside a definition, a call of std's macro is expanded once.
                    Some(_) if expansion.from == expansion.call && written.definition.is_none() => false,
                    // A repetition expands it again.
                    Some(&latest) => latest < anchor_local && encloses(written, anchor.start),
                    None => written.definition.is_some() || !self.uses.claimed.contains(&expansion),
                };
                match (is_free, follows(&written)) {
                    (true, true) => return Some((expansion, leaf)),
                    (true, false) => last_free = Some((expansion, leaf)),
                    (false, true) => first_following = first_following.or(Some((expansion, leaf))),
                    (false, false) => last = Some((expansion, leaf)),
                }
            }
        }
        last_free.or(first_following).or(last)
    }

    /// The calls that `panic` may come from, when `call` is expanded.
    fn leaves(&mut self, panic: &Panic, file: FileId, call: &MacroCall, nesting: u32) -> Vec<(FileId, MacroCall)> {
        let mut leaves = Vec::new();
        let is_recursive = call.definition.as_ref() == Some(&call.name) && nesting > 0;
        if nesting < MAX_NESTING && !is_recursive {
            for (own, inner) in self.calls_behind(file, call) {
                leaves.extend(self.leaves(panic, own, &inner, nesting + 1));
            }
        }
        if leaves.is_empty() && panic.may_come_from(call) {
            leaves.push((file, call.clone()));
        }
        leaves
    }

    /// The calls in the package's macro, or in its included file, that `call` stands for.
    fn calls_behind(&mut self, file: FileId, call: &MacroCall) -> Vec<(FileId, MacroCall)> {
        let mut calls = self.uses.definitions.get(&call.name).cloned().unwrap_or_default();
        if call.name == "include" {
            for own in self.krate.library.files.indices() {
                if own != file && self.is_expression_in_body(own) {
                    calls.extend(self.calls_of(own).iter().map(|inner| (own, inner.clone())));
                }
            }
        }
        calls
    }

    /// Whether `file` is an expression, and a part of this body.
    fn is_expression_in_body(&mut self, file: FileId) -> bool {
        let mut spans = self.mir.blocks.values().flat_map(|block| &block.spans);
        let span = spans.find(|span| self.krate.own_span(span).is_some_and(|own| own.file == file));
        span.and_then(|span| self.krate.sources.file(&span.file)).is_some_and(SourceFile::is_expression)
    }

    fn calls_of(&mut self, file: FileId) -> Rc<[MacroCall]> {
        self.krate.source(file).map(|source| source.macro_calls().clone()).unwrap_or_default()
    }

    /// The macro call around, or else after, the last span of the package on the way to this block.
    fn nearby_macro(&mut self, block: u32, predecessors: &FxHashMap<u32, u32>) -> Option<Span> {
        let (mir, extent) = (self.mir, self.extent);
        let way_back = std::iter::successors(Some(block), |block| predecessors.get(block).copied());
        let mut spans =
            way_back.flat_map(|block| mir.blocks[&block].spans.iter().rev()).chain(&mir.locals.first()?.span);
        let span = spans.find(|span| self.krate.own_span(span).is_some())?;
        let (anchor, calls) = self.anchor(span)?;
        let following = if anchor.file == extent.file { calls_in(calls, anchor.start..extent.end) } else { &[] };
        let call =
            calls_around(calls, anchor.start).chain(following.iter().filter(|call| call.end <= extent.end)).next();
        Some(call.map_or(anchor, |call| Span { file: anchor.file, start: call.start, end: call.end }))
    }
}
