//! The way into a function for a caller whose memory it cannot see: outside code, or a call apart.
//!
//! A `&mut` parameter is *lent* by copying: its target arrives as the parameter's content, and goes back with the result.
//! Part 0 of what an entry returns is the function's result, and part `n` is the target of parameter `n`.

use super::exposure::{Pointing, pointing};
use super::{Writer, body_of};
use crate::language::*;
use aplomb_ir::{FunctionId, Ty};

pub const RESULT: u32 = 0;

impl Writer<'_> {
    /// The type of the target, if a function's parameter of type `ty` is lent by copying.
    pub(super) fn lent(&self, function: FunctionId, ty: Ty) -> Option<Ty> {
        let is_lent = pointing(self.program, ty) == Pointing::Link && !self.exporter.exposure.is_volatile(function);
        self.program.types.pointee(ty).filter(|_| is_lent)
    }

    pub(super) fn entry(&mut self, function: FunctionId) {
        if self.plan.outlined.contains(&function) {
            return self.outline(function);
        }
        let (frame, result) = (self.temporary()[0], self.temporary()[0]);
        let mut outputs = vec![(RESULT, Place::slot(result), self.body.output())];
        self.forget(Place::slot(frame));
        for param in self.body.params() {
            let (target, ty) = (Place::slot(frame).part(param.raw()), self.body.locals[param].ty);
            let given = Place::slot(param.raw());
            match self.lent(function, ty) {
                // Nothing else points where a `&mut` does, so it may as well point to a copy.
                Some(pointee) => {
                    let source = given.part(CONTENT);
                    self.receive(&source, pointee);
                    self.emit(Statement::Borrow { target, source: source.clone() });
                    outputs.push((param.raw(), source, pointee));
                }
                None => {
                    self.receive(&given, ty);
                    self.emit(Statement::Copy { target, source: given });
                }
            }
        }
        self.emit(Statement::Call { function: body_of(function), frame, result, site: None });

        // The caller may write through the links that it gets, and they may point into the other outputs.
        for (_, output, ty) in &outputs {
            if self.holds_links(*ty) {
                self.hand_out(output, *ty);
                self.emit(Statement::Release { place: output.clone() });
            }
        }
        self.forget(Place::slot(0));
        for (part, source, ty) in outputs {
            self.hand_out(&source, ty);
            self.emit(Statement::Copy { target: Place::slot(0).part(part), source });
        }
    }

    /// Says of an argument's leaves that they are in their types' ranges, and of its structs that they come from outside.
    fn receive(&mut self, argument: &Place, ty: Ty) {
        for leaf in self.leaves(ty) {
            self.read_leaf(argument.clone(), ty, &leaf);
        }
        self.take_in(argument, ty);
    }

    fn outline(&mut self, function: FunctionId) {
        for pool in self.exporter.pools.shaped_in(function) {
            self.hand_out_anything(pool);
        }
        let own = self.exporter.blame.checks_from(&[function]).into_iter().map(Failure::from);
        let passed = self.exporter.blame.passed_up(function).iter().map(|&kind| Failure { site: None, kind });
        self.emit(Statement::MayFail { failures: own.chain(passed).collect() });
        self.forget(Place::slot(0));
    }
}
