//! Translates a function into [`Op`]s.
//!
//! Unoptimised MIR is mostly copies into temporaries and calls of tiny functions, so the decoder removes both. It
//! gives each local a [`Location`]; a temporary that only copies another local gets that local's location and no
//! operation, and a small callee is decoded in place, its parameters located where the arguments are. Thus
//!
//! ```text
//! _3 = copy _1;  _4 = &(*_2);  _5 = len(move _4);  _6 = Lt(move _3, move _5)
//! ```
//!
//! becomes a `Length` of `_2` and a `Compare` with `_1`.

mod calls;
mod places;
mod rvalues;
mod usage;

use crate::code::{Code, Fault, Label, Op, Provenance, Routine, Slot, Source, Switch, push};
use crate::layout::Layouts;
use aplomb_ir::*;
use places::Location;
use std::sync::Arc;
pub(crate) use usage::Usage;

/// No frame is larger, so that sums of offsets and sizes fit a `u32`.
const MAX_FRAME_WORDS: u32 = 1 << 28;

type Decoded<T> = Result<T, Fault>;

struct Decoder<'a, 'p> {
    program: &'p Program,
    layouts: &'a mut Layouts<'p>,
    code: &'a mut Code,
    /// The function being decoded, then the callees being decoded into it.
    nesting: Vec<FunctionId>,
    start: usize,
    next_slot: Slot,
    frame_words: u32,
    /// The site of the operations being emitted.
    site: Option<SiteId>,
}

/// One body within the routine.
struct Scope<'p> {
    body: &'p Body,
    usage: Arc<Usage>,
    locations: IndexVec<Local, Location>,
    /// The site of the call, if the body is decoded in place.
    site: Option<SiteId>,
}

pub(crate) fn decode<'p>(
    program: &'p Program,
    layouts: &mut Layouts<'p>,
    code: &mut Code,
    function: FunctionId,
) -> Routine {
    let start = code.ops.len();
    let nesting = vec![function];
    let mut decoder = Decoder { program, layouts, code, nesting, start, next_slot: 0, frame_words: 0, site: None };
    let result_words = decoder.routine(function).unwrap_or_else(|fault| {
        decoder.emit(Op::Broken(fault));
        0
    });
    Routine { start: start as Label, frame_words: decoder.frame_words, result_words }
}

impl<'p> Decoder<'_, 'p> {
    fn routine(&mut self, function: FunctionId) -> Decoded<u32> {
        let body = &self.program.functions[function].body;
        let mut given = Vec::new();
        for ty in [body.output()].into_iter().chain(body.inputs()) {
            given.push(self.own_location(ty)?);
        }
        self.body(function, &given)?;
        self.emit(Op::Return);
        self.words(body.output())
    }

    fn usage(&mut self, function: FunctionId) -> Arc<Usage> {
        let body = &self.program.functions[function].body;
        self.code.usages.entry(function).or_insert_with(|| Arc::new(Usage::new(body, self.layouts))).clone()
    }

    /// Decodes a body whose result and parameters are at `given`. Its returns go on after its last operation.
    fn body(&mut self, function: FunctionId, given: &[Location]) -> Decoded<()> {
        let body = &self.program.functions[function].body;
        let locations = given.iter().copied().collect();
        let mut scope = Scope { body, usage: self.usage(function), locations, site: self.site };
        for (local, declared) in body.locals.iter_enumerated().skip(given.len()) {
            let location = if scope.usage.locals[local].escapes && !self.layouts.of(declared.ty).is_unsized {
                let (to, words) = (self.reserve(1)?, self.words(declared.ty)?);
                self.emit(Op::Allocate { to, words });
                Location::Behind { pointer: to, offset: 0 }
            } else {
                self.own_location(declared.ty)?
            };
            scope.locations.push(location);
        }

        // Until all blocks are placed, a jump names a block, or the end as the block after the last.
        let mut starts = Vec::new();
        let mut jumps = Vec::new();
        let locals_end = self.next_slot;
        for (id, block) in body.blocks.iter_enumerated() {
            starts.push(self.code.ops.len() as Label);
            for position in 0..block.statements.len() {
                if let Err(fault) = self.statement(&mut scope, id, position) {
                    self.emit(Op::Broken(fault));
                }
                self.next_slot = locals_end;
            }
            self.site = scope.site;
            if let Some(op) = self.terminator(&scope, id).unwrap_or_else(|fault| Some(Op::Broken(fault))) {
                jumps.push(self.code.ops.len());
                self.emit(op);
            }
        }
        starts.push(self.code.ops.len() as Label);
        let resolve = |label: &mut Label| *label = starts[*label as usize];
        for jump in jumps {
            match &mut self.code.ops[jump] {
                Op::Jump(target) => resolve(target),
                Op::Branch { if_true, if_false, .. } => [if_true, if_false].into_iter().for_each(resolve),
                Op::Switch { index, .. } => self.code.switches[*index as usize].targets.iter_mut().for_each(resolve),
                _ => {}
            }
        }
        Ok(())
    }

    fn statement(&mut self, scope: &mut Scope<'p>, block: BlockId, position: usize) -> Decoded<()> {
        let statements = &scope.body.blocks[block].statements[position..];
        // A comparison just before a check is the check's condition, which an observer wants to know.
        let own_site = statements.iter().take(3).enumerate().find_map(|(distance, next)| match next.kind {
            StatementKind::Assign(..) => None,
            StatementKind::Check { site, .. } => Some(site),
            StatementKind::Call { site, .. } if distance == 0 => Some(site),
            _ => Some(None),
        });
        self.site = own_site.flatten().or(scope.site);
        match &statements[0].kind {
            StatementKind::Assign(place, value) => match self.alias(scope, place, value) {
                Some(location) => scope.locations[place.local] = location,
                None => self.assign(scope, place, value)?,
            },
            StatementKind::Call { result, callee, args, .. } => self.call(scope, result, *callee, args)?,
            &StatementKind::Check { ref condition, expected, kind, .. } => {
                let condition = self.operand(scope, condition)?.source;
                self.emit(Op::Check { condition, expected, kind });
            }
            &StatementKind::Assume { ref condition, expected } => {
                let condition = self.operand(scope, condition)?.source;
                self.emit(Op::Assume { condition, expected });
            }
        }
        Ok(())
    }

    /// `None` if control goes on with what comes next.
    fn terminator(&mut self, scope: &Scope<'p>, block: BlockId) -> Decoded<Option<Op>> {
        let jump = |target: Label| (target != block.raw() + 1).then_some(Op::Jump(target));
        let (operand, cases, otherwise) = match &scope.body.blocks[block].terminator {
            Terminator::Goto(target) => return Ok(jump(target.raw())),
            Terminator::Return => return Ok(jump(scope.body.blocks.len() as Label)),
            Terminator::Unreachable => return Err(Fault::Unreachable),
            Terminator::Switch { value, cases, otherwise } => (value, cases, otherwise.raw()),
        };
        let target = |value| cases.iter().find(|case| case.0 == value).map_or(otherwise, |case| case.1.raw());
        let value = self.operand(scope, operand)?;
        if value.source.as_slot().is_none() {
            return Ok(jump(target(self.code.literals[value.source.literal_index()])));
        }
        if value.ty == Ty::BOOL {
            return Ok(Some(Op::Branch { condition: value.source, if_true: target(1), if_false: target(0) }));
        }
        let mut cases: Vec<u128> = cases.iter().map(|case| case.0).collect();
        cases.sort_unstable();
        let targets = cases.iter().map(|&case| target(case)).chain([otherwise]).collect();
        let index = push(&mut self.code.switches, Switch { cases, targets });
        let is_discriminant = operand.place().is_some_and(|place| scope.usage.locals[place.local].is_discriminant);
        Ok(Some(Op::Switch { value: value.source, index, is_discriminant }))
    }

    fn emit(&mut self, op: Op) {
        let position = (u64::from(self.nesting[0].raw()) << 32) + (self.code.ops.len() - self.start) as u64;
        let hash = (position.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        let function = self.nesting[self.nesting.len() - 1];
        self.code.provenances.push(Provenance { function, site: self.site, hash });
        self.code.ops.push(op);
    }

    /// The words that a variable of this type takes in a frame: an unsized one is a pointer.
    fn words(&mut self, ty: Ty) -> Decoded<u32> {
        let layout = self.layouts.of(ty);
        if layout.is_unsized { Ok(1) } else { small(layout.words) }
    }

    fn reserve(&mut self, words: u32) -> Decoded<Slot> {
        let slot = self.next_slot;
        self.next_slot = small(u64::from(slot) + u64::from(words))?;
        self.frame_words = self.frame_words.max(self.next_slot);
        Ok(slot)
    }

    fn own_location(&mut self, ty: Ty) -> Decoded<Location> {
        let words = self.words(ty)?;
        let slot = self.reserve(words)?;
        Ok(self.location_of(Source::slot(slot), ty))
    }
}

fn small(words: u64) -> Decoded<u32> {
    u32::try_from(words).ok().filter(|&words| words <= MAX_FRAME_WORDS).ok_or(Fault::TooLarge)
}
