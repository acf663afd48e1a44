//! Decodes calls, small callees in place.

use super::places::Location;
use super::{Decoded, Decoder, Scope};
use crate::code::{Argument, Call, Fault, Op, Slot, Source, push};
use aplomb_ir::*;

// A callee is decoded in place within these bounds on its size, the nesting, and the operations so far.
const MAX_CALLEE_SIZE: usize = 48;
const MAX_NESTING: usize = 8;
const MAX_ROUTINE_OPS: usize = 4000;

impl<'p> Decoder<'_, 'p> {
    pub(super) fn call(&mut self, scope: &Scope, result: &Place, callee: Callee, operands: &[Operand]) -> Decoded<()> {
        if self.code.is_strict && is_inexact(callee) {
            self.emit(Op::Broken(Fault::Inexact));
        }
        if let Callee::Intrinsic(Intrinsic::Executing { .. }) = callee {
            let yes = self.code.literal(1);
            return self.store(scope, result, yes);
        }
        let args = operands.iter().map(|operand| self.operand(scope, operand)).collect::<Decoded<Vec<_>>>()?;
        let is_exposed = |place: &Place| scope.usage.locals[place.local].is_exposed;
        let exposed: Vec<bool> = operands.iter().map(|operand| operand.place().is_some_and(is_exposed)).collect();
        // A callee may reach a borrowed local through an argument, and must not see its own result there.
        let whole_frame = [Argument { source: Source::slot(0), words: self.next_slot, ty: Ty::UNIT }];
        let inputs = if scope.usage.locals[result.local].is_borrowed { &whole_frame[..] } else { &args };
        self.write(scope, result, inputs, |this, result, result_ty| {
            if let Callee::Function(function) = callee {
                let body = &this.program.functions[function].body;
                let mut shape = Vec::new();
                for ty in [body.output()].into_iter().chain(body.inputs()) {
                    shape.push(this.words(ty)?);
                }
                if !shape.into_iter().eq([this.words(result_ty)?].into_iter().chain(args.iter().map(|arg| arg.words))) {
                    return Err(Fault::IllTyped);
                }
                if this.fits_in_place(function) {
                    return this.in_place(function, result, &args, &exposed);
                }
            }
            let call = push(&mut this.code.calls, Call { args: args.clone(), result, result_ty });
            let op = match callee {
                Callee::Function(function) => Op::Call { routine: this.code.routine(function), call },
                Callee::Intrinsic(intrinsic) => Op::Intrinsic { intrinsic, call },
                Callee::Dispatch(dispatch) => Op::Dispatch { dispatch, call },
                Callee::External(external) => match this.program.externals[external].meaning {
                    Some(operation) => Op::Raw { operation, call },
                    None => Op::External(external),
                },
            };
            this.emit(op);
            Ok(())
        })
    }

    /// A callee with sites keeps its frame, so that a failure can list them all.
    fn fits_in_place(&mut self, function: FunctionId) -> bool {
        let has_room = self.nesting.len() < MAX_NESTING && self.code.ops.len() - self.start < MAX_ROUTINE_OPS;
        has_room && !self.nesting.contains(&function) && {
            let usage = self.usage(function);
            usage.size <= MAX_CALLEE_SIZE && !usage.has_sites
        }
    }

    /// An `exposed` argument may be changed through a pointer while the callee runs.
    fn in_place(&mut self, function: FunctionId, result: Slot, args: &[Argument], exposed: &[bool]) -> Decoded<()> {
        let usage = self.usage(function);
        let mut given = vec![Location::At(Source::slot(result))];
        for ((arg, &is_exposed), used) in args.iter().zip(exposed).zip(usage.locals.iter().skip(1)) {
            let mut source = arg.source;
            if is_exposed || used.writes > 0 || used.is_borrowed {
                let own = self.reserve(arg.words)?;
                self.copy(own, source, arg.words);
                source = Source::slot(own);
            }
            given.push(self.location_of(source, arg.ty));
        }
        self.nesting.push(function);
        let decoded = self.body(function, &given);
        self.nesting.pop();
        decoded
    }
}

/// Whether compiled code may do something else here than the interpreter does.
fn is_inexact(callee: Callee) -> bool {
    use aplomb_ir::FloatFunction::*;
    match callee {
        Callee::Intrinsic(Intrinsic::Executing { is_exact }) => !is_exact,
        Callee::Intrinsic(Intrinsic::Float(function)) => !matches!(function, Abs | Floor | Ceil | Round | Trunc | Sqrt),
        _ => false,
    }
}
