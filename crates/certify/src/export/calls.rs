//! Calls: of functions, of intrinsics, and of code that we cannot see.

use super::constants::is_shared;
use super::entry::RESULT;
use super::exposure::{Pointing, pointing};
use super::{Writer, body_of, entry_of};
use crate::language::*;
use aplomb_ir::{Callee, CheckKind, Dispatch, ExternalId, FunctionId, Intrinsic, Operand, SiteId, Ty, TyKind};
use aplomb_numeric::Number;
use std::collections::BTreeSet;

impl Writer<'_> {
    pub(super) fn call(&mut self, target: Place, ty: Ty, callee: Callee, args: &[Operand], site: Option<SiteId>) {
        match callee {
            Callee::Function(function) if self.plan.apart.contains(&function) => {
                self.call_apart(target, function, (1..).zip(args).collect(), site);
            }
            Callee::Function(function) => {
                let (frame, result) = (self.temporary()[0], self.temporary()[0]);
                self.forget(Place::slot(frame));
                for (param, arg) in (1..).zip(args) {
                    self.store(Place::slot(frame).part(param), arg);
                }
                self.emit(Statement::Call { function: body_of(function), frame, result, site });
                self.emit(Statement::Copy { target, source: Place::slot(result) });
                self.unlink(Place::slot(result), ty);
            }
            Callee::Intrinsic(intrinsic) => self.intrinsic(target, ty, intrinsic, args),
            Callee::Dispatch(id) => self.dispatch(target, ty, &self.program.dispatches[id], args, site),
            Callee::External(external) => self.call_unseen(target, ty, Some(external), args, site),
        }
    }

    /// Each argument comes with the number of its parameter. The other parameters are arbitrary.
    fn call_apart(&mut self, target: Place, function: FunctionId, args: Vec<(u32, &Operand)>, site: Option<SiteId>) {
        let (memory, result, mut lent) = (self.temporary()[0], self.temporary()[0], Vec::new());
        self.forget(Place::slot(memory));
        for (param, arg) in args {
            let (given, ty) = (Place::slot(memory).part(0).part(param), self.ty(arg));
            let source = self.operand(arg);
            if let Some(pointee) = self.lent(function, ty) {
                self.hand_out(&source, ty);
                self.emit(Statement::Copy { target: given.clone().part(CONTENT), source: source.clone().pointee() });
                lent.push((Place::slot(result).part(param), source.pointee(), pointee));
            } else {
                self.emit(Statement::Copy { target: given.clone(), source });
                self.release(arg);
            }
            self.unlink(given, ty);
        }
        self.emit(Statement::CallApart { function: entry_of(function), memory, result, site });
        for (source, target, ty) in lent {
            // The callee saw none of the links in what it was lent, and may have written through them.
            if self.holds_links(ty) {
                self.emit(Statement::Release { place: target.clone() });
            }
            self.take_in(&source, ty);
            self.emit(Statement::Copy { target, source });
        }
        let source = Place::slot(result).part(RESULT);
        self.take_in(&source, self.program.functions[function].body.output());
        self.emit(Statement::Copy { target, source });
    }

    fn call_unseen(&mut self, target: Place, ty: Ty, code: Option<ExternalId>, args: &[Operand], site: Option<SiteId>) {
        if code.is_some_and(|it| self.program.externals[it].may_panic) {
            self.emit(Statement::MayFail { failures: vec![Failure { site, kind: CheckKind::Call }] });
        }
        self.opaque(target.clone(), args);
        self.take_in(&target, ty);
    }

    /// Enters any target that the receiver's tag allows, with any receiver; or else the unseen code.
    fn dispatch(&mut self, target: Place, ty: Ty, dispatch: &Dispatch, args: &[Operand], site: Option<SiteId>) {
        let (tag, tags) = (self.tag(&args[0]), &self.exporter.tags);
        self.release(&args[0]);
        let (start, end, mut ways) = (self.current, self.add_block(), Vec::new());
        for &(concrete, function) in &dispatch.targets {
            self.current = self.add_block();
            let own = Number::from(tags[&concrete]);
            ways.push((tag.as_ref().map_or(Vec::new(), |tag| within(tag, own, own)), self.current));
            self.call_apart(target.clone(), function, (1..).zip(args).skip(1).collect(), site);
            self.branch(vec![(Vec::new(), end)]);
        }
        self.current = self.add_block();
        let others = match &tag {
            Some(tag) => none_of(tag, dispatch.targets.iter().map(|it| Number::from(tags[&it.0])).collect()),
            None => vec![Vec::new()],
        };
        ways.extend(others.into_iter().map(|condition| (condition, self.current)));
        self.call_unseen(target, ty, dispatch.otherwise, &args[1..], site);
        self.branch(vec![(Vec::new(), end)]);
        self.current = start;
        self.branch(ways);
        self.current = end;
    }

    fn tag(&mut self, receiver: &Operand) -> Option<Sum> {
        let ty = self.ty(receiver);
        if !is_shared(self.program, ty)
            || !matches!(self.program.types[self.program.types.pointee(ty)?], TyKind::Dyn(_))
        {
            return None;
        }
        let pointer = self.operand(receiver);
        Some(Sum::atom(self.fetch(pointer.part(CONTENT).part(DISCRIMINANT))))
    }

    fn intrinsic(&mut self, target: Place, ty: Ty, intrinsic: Intrinsic, args: &[Operand]) {
        match intrinsic {
            Intrinsic::Executing { .. } => self.assign(target, Sum::constant(0)),
            Intrinsic::BoxNew if pointing(self.program, ty) == Pointing::Copy => {
                let array = self.operand(&args[0]);
                self.point_to(target, ty, array, self.ty(&args[0]), None);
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
                self.resize(target.clone(), intrinsic, args);
                self.take_in(&target, ty);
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

/// Conditions of which one holds exactly if the value is none of the `numbers`.
fn none_of(value: &Sum, numbers: BTreeSet<Number>) -> Vec<Condition> {
    let (mut gaps, mut above) = (Vec::new(), Vec::new());
    for &number in &numbers {
        if !numbers.contains(&(number - 1)) {
            gaps.push([above, vec![(-value).offset(number - 1)]].concat());
        }
        above = vec![value.clone().offset(-number - 1)];
    }
    gaps.push(above);
    gaps
}
