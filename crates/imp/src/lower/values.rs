//! Values. Variables never change, so an operand may be read at any later time.

use super::Lowering;
use super::layout::{LENGTH, NULL};
use crate::syntax::{Expr, Form, Operator};
use aplomb_ir::*;

impl<'t> Lowering<'_, 't> {
    pub(super) fn place(&mut self, expr: &Expr<'t>) -> Place {
        match self.value(expr) {
            Operand::Copy(place) | Operand::Move(place) => place,
            constant @ Operand::Constant(ty, _) => self.code.compute(ty, Rvalue::Use(constant)).into(),
        }
    }

    fn values(&mut self, exprs: &[Expr<'t>]) -> Vec<Operand> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn computed(&mut self, expr: &Expr, value: Rvalue) -> Operand {
        let ty = self.type_of(expr);
        self.locate(expr);
        self.code.compute(ty, value).into()
    }

    pub(super) fn value(&mut self, expr: &Expr<'t>) -> Operand {
        self.locate(expr);
        match &expr.form {
            Form::Integer(value) => self.integer(*value),
            Form::Variable(name) => {
                self.scope.iter().rfind(|(bound, _)| bound == name).expect("names are resolved").1.into()
            }
            Form::Null => self.computed(expr, Rvalue::Record { variant: NULL, fields: Vec::new() }),
            Form::Choice(bounds) => {
                let bounds: Vec<_> = bounds.iter().map(|(relation, bound)| (*relation, self.value(bound))).collect();
                let chosen = self.code.intrinsic(self.layouts.integer, Intrinsic::Any, Vec::new());
                for (relation, bound) in bounds {
                    let fits = self.code.compare(relation, chosen.into(), bound);
                    self.require(fits, None);
                }
                chosen.into()
            }
            Form::Tuple(parts) => {
                let fields = self.values(parts);
                self.computed(expr, Rvalue::Record { variant: 0, fields })
            }
            Form::Component(tuple, index) => Operand::Copy(self.place(tuple).field(0, *index as u32)),
            Form::Operation(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.locate(expr);
                self.operation(*operator, left, right).into()
            }
            Form::Call(name, args) => {
                let (args, output) = (self.values(args), self.type_of(expr));
                let result = self.code.body.add_local(output);
                self.locate(expr);
                self.code.call(result, Callee::Function(FunctionId::new(self.typing.numbers[name.text])), args);
                result.into()
            }
            Form::NewCell(content) => {
                let (content, ty) = (self.value(content), self.type_of(expr));
                self.locate(expr);
                self.new_cell(ty, content).into()
            }
            Form::Read(cell) => {
                let reference = self.place(cell);
                let content = self.content(reference, expr);
                self.computed(expr, Rvalue::Use(Operand::Copy(content)))
            }
            Form::Write { cell, value } => {
                let (value, reference) = (self.value(value), self.place(cell));
                let content = self.content(reference, expr);
                self.store(content, value)
            }
            Form::NewArray(length) => {
                let (length, ty) = (self.value(length), self.type_of(expr));
                let check = self.requirement(expr, Some(CheckKind::Range));
                let is_natural = self.code.compare(BinaryOp::Ge, length.clone(), self.integer(0));
                self.require(is_natural, check);
                self.new_array(ty, length).into()
            }
            Form::Length(array) => Operand::Copy(self.place(array).field(0, LENGTH)),
            Form::Slot { array, index } => {
                let (array, index) = (self.place(array), self.value(index));
                let slot = self.slot(array, index, expr);
                self.computed(expr, Rvalue::Use(Operand::Copy(slot)))
            }
            Form::WriteSlot { array, index, value } => {
                let (array, index, value) = (self.place(array), self.value(index), self.value(value));
                let slot = self.slot(array, index, expr);
                self.store(slot, value)
            }
            Form::Assert(relation, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let check = self.requirement(expr, Some(CheckKind::Assert));
                let holds = self.code.compare(*relation, left, right);
                self.require(holds, check);
                self.integer(0)
            }
            Form::Alias(left, right) => {
                self.alias(left, right, expr);
                self.integer(0)
            }
            Form::Sequence(_)
            | Form::Let { .. }
            | Form::If { .. }
            | Form::IfNull { .. }
            | Form::Return(_)
            | Form::Fail => unreachable!("the grammar has no value with a statement inside"),
        }
    }

    fn store(&mut self, place: Place, value: Operand) -> Operand {
        self.code.assign(place, Rvalue::Use(value));
        self.integer(0)
    }

    fn operation(&mut self, operator: Operator, left: Operand, right: Operand) -> Local {
        let integer = self.layouts.integer;
        match operator {
            Operator::Arithmetic(op) => self.code.compute(integer, Rvalue::Binary(op, left, right)),
            Operator::Comparison(relation) => {
                let holds = self.code.compare(relation, left, right);
                let fails = self.code.compute(Ty::BOOL, Rvalue::Unary(UnaryOp::Not, holds));
                self.code.compute(integer, Rvalue::Cast(Cast::Numeric, fails.into()))
            }
            Operator::Modulo => self.modulo(left, right),
        }
    }

    /// The IR's remainder has the sign of its dividend, and no value for a divisor of zero.
    fn modulo(&mut self, dividend: Operand, divisor: Operand) -> Local {
        let (result, zero) = (self.code.body.add_local(self.layouts.integer), self.integer(0));
        let is_zero = self.code.compare(BinaryOp::Eq, divisor.clone(), zero.clone());
        self.code.choose(is_zero, |code, is_zero| {
            if is_zero {
                return code.call(result, Callee::Intrinsic(Intrinsic::Any), Vec::new());
            }
            code.assign(result, Rvalue::Binary(BinaryOp::Rem, dividend.clone(), divisor.clone()));
            let is_negative = code.compare(BinaryOp::Lt, result.into(), zero.clone());
            code.when(is_negative, |code| {
                let adds = code.compare(BinaryOp::Gt, divisor.clone(), zero.clone());
                code.choose(adds, |code, adds| {
                    let op = if adds { BinaryOp::Add } else { BinaryOp::Sub };
                    code.assign(result, Rvalue::Binary(op, result.into(), divisor.clone()));
                });
            });
        });
        result
    }
}
