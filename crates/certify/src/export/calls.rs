//! Calls: of functions, of intrinsics, and of code that we cannot see.

use super::exposure::{Pointing, pointing};
use super::{Writer, body_of, entry_of};
use crate::language::*;
use aplomb_ir::{self as ir, Callee, CheckKind, FunctionId, Intrinsic, Operand, SiteId, Ty};

impl Writer<'_> {
    pub(super) fn call(&mut self, result: &ir::Place, callee: Callee, args: &[Operand], site: Option<SiteId>) {
        let (target, ty) = (self.place(result), self.program.place_ty(self.body, result));
        match callee {
            Callee::Function(function) if self.plan.apart.contains(&function) => {
                let result = self.call_apart(function, args, site);
                args.iter().for_each(|arg| self.release(arg));
                self.emit(Statement::Copy { target, source: Place::slot(result) });
            }
            Callee::Function(function) => {
                let (frame, result) = (self.temporary()[0], self.temporary()[0]);
                self.forget(Place::slot(frame));
                (1..).zip(args).for_each(|(param, arg)| self.store(Place::slot(frame).part(param), arg));
                self.emit(Statement::Call { function: body_of(function), frame, result, site });
                self.emit(Statement::Copy { target, source: Place::slot(result) });
                self.unlink(Place::slot(result), ty);
            }
            Callee::Intrinsic(intrinsic) => self.intrinsic(target, ty, intrinsic, args),
            Callee::Dispatch(_) | Callee::External(_) => {
                self.dispatch(callee, site);
                self.opaque(target, args);
            }
        }
    }

    /// Gives the slot of the result. The parameters beyond `args` are arbitrary.
    fn call_apart(&mut self, function: FunctionId, args: &[Operand], site: Option<SiteId>) -> u32 {
        let (memory, result) = (self.temporary()[0], self.temporary()[0]);
        self.forget(Place::slot(memory));
        for (param, arg) in (1..).zip(args) {
            // The links stay with the caller, which releases them.
            let (target, source) = (Place::slot(memory).part(0).part(param), self.operand(arg));
            self.emit(Statement::Copy { target: target.clone(), source });
            self.unlink(target, self.ty(arg));
        }
        self.emit(Statement::CallApart { function: entry_of(function), memory, result, site });
        result
    }

    /// Enters any of the targets, or the unseen code, with any arguments.
    fn dispatch(&mut self, callee: Callee, site: Option<SiteId>) {
        let unseen = self.program.external(callee);
        if unseen.is_some_and(|external| external.may_panic) {
            self.emit(Statement::MayFail { failures: vec![Failure { site, kind: CheckKind::Call }] });
        }
        if let Callee::Dispatch(_) = callee {
            let (start, end) = (self.current, self.add_block());
            let mut ways = vec![(Vec::new(), end)];
            for function in self.program.targets(callee) {
                self.current = self.add_block();
                ways.push((Vec::new(), self.current));
                self.call_apart(function, &[], site);
                self.branch(vec![(Vec::new(), end)]);
            }
            self.current = start;
            self.branch(ways);
            self.current = end;
        }
    }

    fn intrinsic(&mut self, target: Place, ty: Ty, intrinsic: Intrinsic, args: &[Operand]) {
        match intrinsic {
            Intrinsic::Executing => self.assign(target, Sum::constant(0)),
            Intrinsic::BoxNew if pointing(self.program, ty) == Pointing::Copy => {
                let array = self.operand(&args[0]);
                self.point_to(target, ty, array, self.ty(&args[0]));
            }
            Intrinsic::Subslice => {
                let length = self.integer(&args[2]);
                self.sequence_of_length(target, length);
            }
            Intrinsic::SplitAt => {
                let (whole, middle) = (self.length_behind(&args[0]), self.integer(&args[1]));
                self.build(target, ty, |this, halves| {
                    this.sequence_of_length(halves.clone().part(FIRST_FIELD), middle.clone());
                    this.sequence_of_length(halves.part(FIRST_FIELD + 1), &whole - &middle);
                });
            }
            Intrinsic::SeqNew => self.sequence_of_length(target, Sum::constant(0)),
            Intrinsic::SeqRepeat => {
                self.release(&args[0]);
                let count = self.integer(&args[1]);
                self.sequence_of_length(target, count);
            }
            Intrinsic::SeqCopy => {
                let length = self.length_behind(&args[0]);
                self.sequence_of_length(target, length);
            }
            Intrinsic::SeqInsert | Intrinsic::SeqRemove | Intrinsic::SeqAppend | Intrinsic::SeqSplitOff => {
                self.resize(target, intrinsic, args);
            }
            _ => self.opaque(target, args),
        }
    }

    fn length_behind(&mut self, pointer: &Operand) -> Sum {
        let (place, ty) = (self.operand(pointer), self.ty(pointer));
        self.length(self.pointee(place, ty), self.program.types.pointee(ty).expect("the argument is a pointer"))
    }

    /// The intrinsics whose first argument is a `&mut Box<[T]>`.
    fn resize(&mut self, target: Place, intrinsic: Intrinsic, args: &[Operand]) {
        let types = &self.program.types;
        let slice = types.pointee(self.ty(&args[0])).and_then(|boxed| types.pointee(boxed));
        let sequence = self.operand(&args[0]).pointee().part(CONTENT);
        let old = self.length(sequence.clone(), slice.expect("the argument points to a box"));
        let new = match intrinsic {
            Intrinsic::SeqInsert => old.clone().offset(1),
            Intrinsic::SeqRemove => old.clone().offset(-1),
            Intrinsic::SeqAppend => &old + &self.length_behind(&args[1]),
            _ => self.integer(&args[1]),
        };
        self.assign(sequence.part(LENGTH), new.clone());
        match intrinsic {
            Intrinsic::SeqSplitOff => self.sequence_of_length(target, &old - &new),
            _ => self.opaque(target, &args[1..]),
        }
    }
}
