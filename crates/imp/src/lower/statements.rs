//! Control flow and bindings.

use super::Lowering;
use super::layout::NULL;
use crate::syntax::{Expr, Form, Operator, Pattern};
use aplomb_ir::*;

impl<'t> Lowering<'_, 't> {
    /// With `is_result`, its value is the function's.
    pub(super) fn statement(&mut self, statement: &Expr<'t>, is_result: bool) {
        match &statement.form {
            Form::Sequence(statements) => {
                for (count, statement) in (1..).zip(statements) {
                    self.statement(statement, is_result && count == statements.len());
                }
            }
            Form::Let { pattern, value, body } => {
                let (outer, bound) = (self.scope.len(), self.place(value));
                self.locate(value);
                self.destructure(pattern, bound);
                self.statement(body, is_result);
                self.scope.truncate(outer);
            }
            Form::If { test, then, otherwise } => {
                let holds = self.test(test);
                self.branch(|yes, no| Terminator::branch(holds, yes, no), [then, otherwise], is_result);
            }
            Form::IfNull { test, then, otherwise } => {
                let reference = self.place(test);
                self.locate(test);
                let value = self.nullness(&reference);
                let switch = |yes, otherwise| Terminator::Switch { value, cases: vec![(NULL.into(), yes)], otherwise };
                self.branch(switch, [then, otherwise], is_result);
            }
            Form::Return(value) => {
                self.statement(value, true);
                self.code.end(Terminator::Return);
                self.code.block = self.code.body.add_block();
            }
            Form::Fail => {
                let check = self.requirement(statement, Some(CheckKind::Panic));
                self.require(Operand::boolean(false), check);
                self.code.block = self.code.body.add_block();
            }
            _ => {
                let value = self.value(statement);
                if is_result {
                    self.code.assign(Local::RESULT, Rvalue::Use(value));
                }
            }
        }
    }

    fn destructure(&mut self, pattern: &Pattern<'t>, value: Place) {
        match pattern {
            Pattern::Discard => {}
            Pattern::Name(name) => {
                let local = match value.as_local() {
                    Some(temporary) if self.code.body.locals[temporary].name.is_none() => temporary,
                    _ => self.code.compute(self.place_ty(&value), Rvalue::Use(Operand::Copy(value))),
                };
                self.bind(name, local);
            }
            Pattern::Tuple(parts) => {
                (0..).zip(parts).for_each(|(index, part)| self.destructure(part, value.clone().field(0, index)));
            }
        }
    }

    /// Whether the integer is zero, as a `bool`.
    fn test(&mut self, test: &Expr<'t>) -> Operand {
        let (relation, left, right) = match &test.form {
            Form::Operation(Operator::Comparison(relation), left, right) => {
                (*relation, self.value(left), self.value(right))
            }
            _ => (BinaryOp::Eq, self.value(test), self.integer(0)),
        };
        self.locate(test);
        self.code.compare(relation, left, right)
    }

    fn branch(&mut self, switch: impl FnOnce(BlockId, BlockId) -> Terminator, arms: [&Expr<'t>; 2], is_result: bool) {
        let starts = [(); 2].map(|()| self.code.body.add_block());
        self.code.end(switch(starts[0], starts[1]));
        // Paths that only return need not meet, and so lose nothing of what each knows.
        let after = if is_result { Terminator::Return } else { Terminator::Goto(self.code.body.add_block()) };
        for (start, arm) in starts.into_iter().zip(arms) {
            self.code.block = start;
            self.statement(arm, is_result);
            self.code.end(after.clone());
        }
        self.code.block = after.successors().next().unwrap_or_else(|| self.code.body.add_block());
    }
}
