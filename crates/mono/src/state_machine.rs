//! Makes an `async` body one that the interpreter can suspend. Provers never enter it.
//!
//! All locals move into a frame, a cell that outlives the call, and each call of `is_resumed` becomes a return:
//!
//! ```text
//! fn body(captures)           fn resume(frame, captures, is_resumed)
//!                                 if captures is Some { frame.1 = them } else { go to frame.0 }
//!     x = 1                       frame.x = 1
//!     r = is_resumed()            frame.0 = 7; return Pending
//!                             7:  frame.r = is_resumed
//!     ...                         ...
//! ```
//!
//! Drops are explicit by now, so their flags are locals like the rest.

use crate::Mono;
use crate::emitter::Emitter;
use aplomb_ir::*;

const FRAME: Local = Local::from_raw_unchecked(1);
const CAPTURES: Local = Local::from_raw_unchecked(2);
const IS_RESUMED: Local = Local::from_raw_unchecked(3);

/// The variants of `Option` and `Poll`.
const SOME: u32 = 1;
const PENDING: u32 = 1;

fn saved_locals() -> Place {
    Place::from(FRAME).deref().field(0, 0)
}

fn saved(local: Local) -> Place {
    saved_locals().field(0, local.raw())
}

/// The block to go on from. It takes the slot of the result, which is written only just before a return.
fn position() -> Place {
    saved(Local::RESULT)
}

/// Makes a place of the straight body one of the machine's. An index must be a local, so it is loaded first.
fn relocate(out: &mut Emitter, place: &mut Place) {
    if place.local == Local::RESULT {
        return;
    }
    let mut moved = saved(place.local);
    for &projection in &place.projections {
        moved.projections.push(match projection {
            Projection::Index(index) => {
                let loaded = out.body.add_local(Ty::USIZE);
                out.assign(loaded, Rvalue::Use(Operand::Copy(saved(index))));
                Projection::Index(loaded)
            }
            other => other,
        });
    }
    *place = moved;
}

impl Mono<'_> {
    /// The body of `resume`, for the closure whose body is `straight`.
    pub fn state_machine(&mut self, resume: FunctionId, straight: FunctionId) -> Option<Body> {
        self.build(straight);
        let signature = self.instances.get(resume).1.clone();
        let Function { name, origin, body: source } = self.program.functions[straight].clone();
        if source.param_count != 1 || source.output() != signature.output {
            return None;
        }
        let frame = self.program.types.pointee(signature.inputs[0])?;
        let mut slots: Vec<Ty> = source.locals.iter().map(|local| local.ty).collect();
        slots[Local::RESULT.index()] = Ty::USIZE;
        let tuple = self.intern(TyKind::Tuple(slots.clone()));
        self.program.layouts.get_mut(&frame)?[0].fields[0] = tuple;

        // Each block of the source keeps its number, but for the first, which makes way for the dispatch.
        let mut body = Body::new(&signature.inputs, signature.output);
        for _ in &source.blocks {
            body.add_block();
        }
        let first = body.blocks.last_idx();
        let renumbered = |block: BlockId| if block == BlockId::START { first } else { block };
        let mut resumptions = Vec::new();
        for (id, Block { statements, mut terminator }) in source.blocks.into_iter_enumerated() {
            let out = &mut Emitter { body: &mut body, block: renumbered(id), span: None };
            for Statement { mut kind, span } in statements {
                out.span = span;
                for place in kind.places_mut() {
                    relocate(out, place);
                }
                match kind {
                    StatementKind::Call { result, callee: Callee::Function(callee), .. }
                        if matches!(self.std_function(callee), Some((StdItem::IsResumed, _))) =>
                    {
                        resumptions.push(suspend(out, result));
                    }
                    kind => out.emit(kind),
                }
            }
            if let Terminator::Switch { value: Operand::Copy(tested) | Operand::Move(tested), .. } = &mut terminator {
                relocate(out, tested);
            }
            for target in terminator.successors_mut() {
                *target = renumbered(*target);
            }
            out.terminate(terminator);
        }
        dispatch(&mut Emitter::new(&mut body), self.program.fields(frame, 0)?, &slots, first, resumptions);
        validate_body(&self.program, &body).ok()?;

        // The same code as `straight`, and so with the same sites.
        self.instances.outlets[resume] = self.instances.outlets[straight];
        let function = &mut self.program.functions[resume];
        (function.name, function.origin) = (format!("{name}::{{resume}}"), origin);
        Some(body)
    }
}

/// Returns, and goes on in a new block, which it gives.
fn suspend(out: &mut Emitter, is_resumed: Place) -> BlockId {
    let next = out.body.add_block();
    out.assign(position(), Rvalue::Use(Operand::scalar(Ty::USIZE, next.raw().into())));
    out.assign(Local::RESULT, Rvalue::Record { variant: PENDING, fields: Vec::new() });
    out.terminate(Terminator::Return);
    out.block = next;
    out.assign(is_resumed, Rvalue::Use(Operand::Copy(IS_RESUMED.into())));
    next
}

/// Writes the first block, which fills a new frame or goes to where an old one stopped.
fn dispatch(out: &mut Emitter, frame_fields: &[Ty], slots: &[Ty], first: BlockId, resumptions: Vec<BlockId>) {
    let [start, go_on, nowhere] = [(); 3].map(|()| out.body.add_block());
    let variant = out.temporary(Ty::USIZE, Rvalue::Discriminant(CAPTURES.into()));
    out.terminate(Terminator::Switch { value: variant, cases: vec![(SOME.into(), start)], otherwise: go_on });

    out.block = go_on;
    let cases = resumptions.into_iter().map(|block| (block.raw().into(), block)).collect();
    out.terminate(Terminator::Switch { value: Operand::Copy(position()), cases, otherwise: nowhere });

    out.block = start;
    let uninit = |out: &mut Emitter, ty| out.compute(ty, Callee::Intrinsic(Intrinsic::Uninit), Vec::new());
    let mut fields: Vec<Operand> = slots.iter().map(|&ty| uninit(out, ty)).collect();
    fields[1] = Operand::Move(Place::from(CAPTURES).field(SOME, 0));
    let fields =
        vec![out.temporary(frame_fields[0], Rvalue::Record { variant: 0, fields }), uninit(out, frame_fields[1])];
    out.assign(Place::from(FRAME).deref(), Rvalue::Record { variant: 0, fields });
    out.terminate(Terminator::Goto(first));
}
