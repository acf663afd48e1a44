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
//! This only chooses the line that a check is reported on. A native replay confirms it for a refuted check.

use super::calls::is_panic;
use crate::link::Crate;
use crate::mir::syntax::{self, Allocation, Block, Literal, Operand, Terminator, Type};
use crate::source::{MacroCall, SourceSpan};
use aplomb_ir::{FileId, Position, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Located {
    pub span: Span,
    /// A panic that an `assert!` or one of its kin expands to.
    pub is_assertion: bool,
}

/// The panicking macro calls, outside macro definitions, that a body has claimed.
#[derive(Default)]
pub struct MacroUses(FxHashSet<(FileId, Position)>);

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
    /// For the calls in macro definitions, which expand many times: the local of the latest panic to claim each.
    latest_claims: FxHashMap<(FileId, Position), u32>,
}

pub(super) fn locate(
    krate: &mut Crate,
    mir: &syntax::Body,
    extent: Span,
    uses: &mut MacroUses,
) -> FxHashMap<u32, Located> {
    let mut locator = Locator { krate, mir, extent, uses, latest_claims: FxHashMap::default() };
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
        let (file, call) = self.enclosing_call(panic).or_else(|| self.following_call(panic))?;
        self.uses.0.insert((file, call.start));
        self.latest_claims.insert((file, call.start), panic.local);
        Some(Located {
            span: Span { file, start: call.start, end: call.end },
            is_assertion: call.name.contains("assert"),
        })
    }

    /// The call around the panic's own span, or around its message.
    fn enclosing_call(&mut self, panic: &Panic) -> Option<(FileId, MacroCall)> {
        let mir = self.mir;
        let formats_message = |block: &&Block| matches!(&block.terminator, Terminator::Call { result, .. } if Some(result.local) == panic.arguments);
        let own = &mir.blocks[&panic.block];
        let message = mir.blocks.values().find(formats_message).and_then(|block| block.spans.last());
        [own.terminator_span.as_ref(), own.spans.last(), message].into_iter().flatten().find_map(|span| {
            let (anchor, calls) = self.anchor(span)?;
            let call = calls.iter().rfind(|call| encloses(call, anchor.start) && panic.may_come_from(call))?;
            Some((anchor.file, call.clone()))
        })
    }

    /// The first free call that ends after a recent local of the package, in this item or in the same macro.
    fn following_call(&mut self, panic: &Panic) -> Option<(FileId, MacroCall)> {
        let (mir, extent) = (self.mir, self.extent);
        let anchors =
            (0..panic.local).rev().filter_map(|local| Some((local, mir.locals.get(local as usize)?.span.as_ref()?)));
        let mut taken = None;
        for (local, span) in anchors {
            let Some(anchor) = self.krate.own_span(span) else { continue };
            let calls = self.krate.sources.file(&span.file)?.macro_calls();
            let in_item =
                |position: Position| anchor.file == extent.file && (extent.start..extent.end).contains(&position);
            // An argument of another macro says nothing about what follows that macro's call.
            let around = calls.iter().rfind(|call| encloses(call, anchor.start));
            let same_region = |call: &MacroCall| match &call.definition {
                _ if around.is_some_and(|around| !encloses(around, call.start)) => false,
                _ if in_item(anchor.start) => in_item(call.start),
                Some(definition) => definition.contains(&anchor.start),
                None => encloses(call, anchor.start),
            };
            for call in
                calls.iter().filter(|call| call.end > anchor.start && panic.may_come_from(call) && same_region(call))
            {
                let is_free = match call.definition {
                    Some(_) => self.latest_claims.get(&(anchor.file, call.start)).is_none_or(|&latest| latest < local),
                    None => !self.uses.0.contains(&(anchor.file, call.start)),
                };
                if is_free {
                    return Some((anchor.file, call.clone()));
                }
                taken = taken.or_else(|| Some((anchor.file, call.clone())));
            }
        }
        taken.or_else(|| self.only_call_in_a_definition(panic))
    }

    /// For a macro of the package that expands to nothing but the panic.
    fn only_call_in_a_definition(&mut self, panic: &Panic) -> Option<(FileId, MacroCall)> {
        let mut found = Vec::new();
        for (name, &file) in &self.krate.own_files {
            let calls = self.krate.sources.file(name).map_or(&[][..], |source| source.macro_calls());
            found.extend(
                calls
                    .iter()
                    .filter(|call| call.definition.is_some() && panic.may_come_from(call))
                    .map(|call| (file, call.clone())),
            );
        }
        <[_; 1]>::try_from(found).ok().map(|[only]| only)
    }

    /// The macro call around, or else after, the last span of the package on the way to this block.
    fn nearby_macro(&mut self, block: u32, predecessors: &FxHashMap<u32, u32>) -> Option<Span> {
        let (mir, extent) = (self.mir, self.extent);
        let way_back = std::iter::successors(Some(block), |block| predecessors.get(block).copied());
        let mut spans =
            way_back.flat_map(|block| mir.blocks[&block].spans.iter().rev()).chain(&mir.locals.first()?.span);
        let span = spans.find(|span| self.krate.own_span(span).is_some())?;
        let (anchor, calls) = self.anchor(span)?;
        let follows =
            |call: &&MacroCall| call.start >= anchor.start && anchor.file == extent.file && call.end <= extent.end;
        let call = calls.iter().rfind(|call| encloses(call, anchor.start)).or_else(|| calls.iter().find(follows));
        Some(call.map_or(anchor, |call| Span { file: anchor.file, start: call.start, end: call.end }))
    }
}
