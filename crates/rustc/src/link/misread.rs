//! Withholds the code that may rest on something which we misread in this compiler's dumps.
//!
//! Suppose that a compiler prints `a < b` in a way that we read as `a <= b`. The program that holds only `a < b` then
//! gives a wrong answer, and its body, as we read it, shows what the misreading looks like: `<=`. So no body with a `<=`
//! is believed, be it a model's or the user's. If the program shows no operator, or is about more than an operator,
//! the misreading may leave no trace, as a lost `drop` does. Then no code is believed.

use super::{LinkError, Linker};
use crate::Unreadable;
use aplomb_ir::generic::{Callee, Definition, Library};
use aplomb_ir::{BinaryOp, Body, Cast, Origin, Rvalue, StatementKind, UnaryOp};
use serde::{Deserialize, Serialize};

/// A program with a known answer that gave another.
#[derive(Debug)]
pub struct WrongAnswer {
    /// The program's module.
    pub module: String,
    /// Whether the program is one operator applied to its arguments.
    pub is_operator: bool,
    /// What happened, for the user.
    pub description: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    NumericCast,
}

/// Each reason is for the user.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Misread {
    operators: Vec<(Operator, String)>,
    anything: Option<String>,
}

impl Misread {
    pub(super) fn allow_any_code(&self) -> Result<(), LinkError> {
        self.anything.clone().map_or(Ok(()), |reason| Err(LinkError::Misread(reason)))
    }

    pub(super) fn allow(&self, body: &Body<Callee>) -> Result<(), Unreadable> {
        let misread = self.operators.iter().find(|(misread, _)| operators(body).any(|used| used == *misread));
        misread.map_or(Ok(()), |(_, reason)| Err(Unreadable(reason.clone())))
    }
}

impl Linker {
    /// For a linker that holds only the models. `programs` are those with known answers, as they were read.
    pub(crate) fn distrust(&mut self, compiler: &str, programs: &Library, wrong_answers: &[WrongAnswer]) {
        for wrong in wrong_answers {
            let reason = format!("aplomb misreads {compiler}: {}", wrong.description);
            let items = programs.items.iter().filter(|it| it.origin == Origin::Package && it.module == wrong.module);
            let mut traces = Vec::new();
            for item in items {
                if let Definition::Body(body) = &item.definition {
                    traces.extend(operators(body));
                }
            }
            if wrong.is_operator && !traces.is_empty() {
                self.misread.operators.extend(traces.into_iter().map(|operator| (operator, reason.clone())));
            } else {
                self.misread.anything.get_or_insert(reason);
            }
        }
        for item in &mut self.library.items {
            if let Definition::Body(body) = &item.definition
                && let Err(Unreadable(reason)) = self.misread.allow(body)
            {
                item.definition = Definition::Unreadable { reason, mentions: Vec::new() };
            }
        }
    }
}

fn operators(body: &Body<Callee>) -> impl Iterator<Item = Operator> {
    use BinaryOp::*;
    body.statements().filter_map(|statement| {
        let StatementKind::Assign(_, value) = statement else { return None };
        // One operator in a dump becomes any of these three, by its type and by the overflow checks.
        Some(match value {
            Rvalue::Binary(Add | WrappingAdd | AddOverflows, ..) => Operator::Binary(Add),
            Rvalue::Binary(Sub | WrappingSub | SubOverflows, ..) => Operator::Binary(Sub),
            Rvalue::Binary(Mul | WrappingMul | MulOverflows, ..) => Operator::Binary(Mul),
            Rvalue::Binary(operator, ..) => Operator::Binary(*operator),
            Rvalue::Unary(operator, _) => Operator::Unary(*operator),
            Rvalue::Cast(Cast::Numeric, _) => Operator::NumericCast,
            _ => return None,
        })
    })
}
