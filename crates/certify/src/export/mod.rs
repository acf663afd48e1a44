//! Lowers the IR to its core. **This is trusted**: every run of the IR must be a run of the result.
//!
//! It goes statement by statement and infers no values. The core keeps integers, discriminants, lengths and `&mut`s in
//! the frames of calls. Items of sequences, boxes, cells and whatever a raw pointer leads to are *outside*: arbitrary at
//! each read. It relies on two rules of borrowing.
//!
//! - What a shared reference shows does not change, cells aside, so the reference is a copy of it. So is any pointer to a
//!   sequence, whose length cannot change through it. Only the other `&mut`s, called *links*, are pointers.
//! - A lender cannot look until the borrow ends. So when a link goes outside, its target becomes arbitrary at once.

mod arithmetic;
mod calls;
mod entry;
mod exposure;
mod places;
mod statements;

use crate::language::{self, Block, Path, Place, Statement, Terminator, path};
use crate::plan::Plan;
use aplomb_ir::{Blame, Body, FunctionId, Local, Program};
use exposure::Exposure;
use std::collections::{BTreeMap, BTreeSet};

/// The number of a function's body in the core.
pub fn body_of(function: FunctionId) -> usize {
    2 * function.index()
}

/// The number of the function through which it is called apart, or as a root.
pub fn entry_of(function: FunctionId) -> usize {
    body_of(function) + 1
}

pub fn function_of(number: usize) -> FunctionId {
    FunctionId::new(number / 2)
}

pub struct Exporter<'p> {
    program: &'p Program,
    blame: &'p Blame<'p>,
    exposure: Exposure,
}

impl<'p> Exporter<'p> {
    pub fn new(program: &'p Program, blame: &'p Blame<'p>) -> Exporter<'p> {
        Exporter { program, blame, exposure: Exposure::new(program) }
    }

    /// All that the roots reach. Any plan is sound.
    pub fn export(&self, plan: &Plan) -> language::Program {
        let roots = self.program.roots.iter().map(|&root| entry_of(root)).collect();
        language::Program::reached(roots, 2 * self.program.functions.len(), |number| self.function(plan, number))
    }

    pub fn function(&self, plan: &Plan, number: usize) -> Vec<Block> {
        let function = function_of(number);
        let body = &self.program.functions[function].body;
        let mut writer = Writer {
            exporter: self,
            program: self.program,
            plan,
            body,
            outside: self.exposure.outside_locals(self.program, function),
            tables: statements::tables(self.program, body),
            blocks: vec![Block::default()],
            current: 0,
            temporaries: 0,
        };
        if number == body_of(function) {
            writer.body()
        } else {
            writer.entry(function)
        }
        writer.blocks
    }
}

/// Writes one function.
struct Writer<'w> {
    exporter: &'w Exporter<'w>,
    program: &'w Program,
    plan: &'w Plan,
    body: &'w Body,
    outside: BTreeSet<Local>,
    tables: BTreeMap<Local, aplomb_numeric::Interval>,
    blocks: Vec<Block>,
    current: usize,
    /// How many slots after the locals the current statement uses.
    temporaries: u32,
}

impl Writer<'_> {
    fn emit(&mut self, statement: Statement) {
        self.blocks[self.current].statements.push(statement);
    }

    fn branch(&mut self, targets: Vec<(language::Condition, usize)>) {
        self.blocks[self.current].terminator = Terminator::Branch { targets };
    }

    fn add_block(&mut self) -> usize {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    fn temporary(&mut self) -> Path {
        self.temporaries += 1;
        path(&[self.body.locals.next_idx().raw() + self.temporaries - 1])
    }

    fn forget(&mut self, target: Place) {
        if target != Place::Outside {
            self.emit(Statement::Forget { target });
        }
    }
}
