//! Lowers the IR to its core. **This is trusted**: every run of the IR must be a run of the result.
//!
//! It goes statement by statement and infers no values. The core keeps integers, discriminants, lengths and `&mut`s in
//! the frames of calls, and some `items` of sequences. Other items, boxes, cells and whatever a raw pointer leads to are
//! *outside*: arbitrary at each read, but for what the `pools` say of structs. It relies on two rules of borrowing.
//!
//! - What a shared reference shows does not change, cells aside, so the reference is a copy of it. So is any pointer to a
//!   sequence, whose length cannot change through it. Only the other `&mut`s, called *links*, are pointers.
//! - A lender cannot look until the borrow ends. So when a link goes outside, its target becomes arbitrary at once.

mod arithmetic;
mod calls;
mod constants;
mod entry;
mod exposure;
mod items;
mod leaves;
mod places;
mod pools;
mod statements;
mod watches;

pub use constants::Constants;
pub use entry::RESULT;
pub use items::LONGEST_ARRAY;
pub use pools::{Pool, Pools};
pub use watches::Watch;

use crate::language::{self, Block, Condition, Path, Place, Statement, Sum, Terminator, path};
use crate::plan::Plan;
use aplomb_ir::{Blame, Body, FunctionId, Local, Program, Ty};
use exposure::Exposure;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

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
    pub program: &'p Program,
    pub pools: Pools<'p>,
    blame: &'p Blame<'p>,
    exposure: Exposure,
    changed_unnoticed: FxHashSet<Ty>,
    /// A number for each type that a dispatch tells apart.
    tags: FxHashMap<Ty, u32>,
    holds_pooled: Mutex<FxHashMap<Ty, bool>>,
}

impl<'p> Exporter<'p> {
    pub fn new(program: &'p Program, blame: &'p Blame<'p>, pools: &[Pool]) -> Exporter<'p> {
        let mut tags = FxHashMap::default();
        for &(ty, _) in program.dispatches.iter().flat_map(|dispatch| &dispatch.targets) {
            let next = tags.len() as u32;
            tags.entry(ty).or_insert(next);
        }
        Exporter {
            program,
            pools: Pools::new(program, pools),
            blame,
            exposure: Exposure::new(program),
            changed_unnoticed: items::changed_unnoticed(program),
            tags,
            holds_pooled: Mutex::default(),
        }
    }

    /// All that the roots reach.
    pub fn export(&self, plan: &Plan, roots: &[FunctionId]) -> language::Program {
        let roots = roots.iter().map(|&root| entry_of(root)).collect();
        language::Program::reached(roots, 2 * self.program.functions.len(), |number| self.function(plan, number))
    }

    pub fn function(&self, plan: &Plan, number: usize) -> Vec<Block> {
        let function = function_of(number);
        let mut writer = self.writer(plan, function);
        if number == body_of(function) {
            writer.body();
        } else {
            writer.entry(function);
        }
        writer.blocks
    }

    fn writer<'w>(&'w self, plan: &'w Plan, function: FunctionId) -> Writer<'w> {
        let body = &self.program.functions[function].body;
        Writer {
            exporter: self,
            program: self.program,
            plan,
            body,
            outside: self.exposure.outside_locals(self.program, function),
            constants: Constants::new(self.program, body),
            blocks: vec![Block::default()],
            current: 0,
            temporaries: 0,
        }
    }
}

/// Writes one function.
struct Writer<'w> {
    exporter: &'w Exporter<'w>,
    program: &'w Program,
    plan: &'w Plan,
    body: &'w Body,
    outside: BTreeSet<Local>,
    constants: Constants<'w>,
    blocks: Vec<Block>,
    current: usize,
    /// How many slots after the locals the current statement uses.
    temporaries: u32,
}

impl Writer<'_> {
    fn emit(&mut self, statement: Statement) {
        self.blocks[self.current].statements.push(statement);
    }

    fn branch(&mut self, targets: Vec<(Condition, usize)>) {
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

    fn arbitrary(&mut self) -> Sum {
        let temporary = self.temporary();
        self.forget(temporary.clone().into());
        Sum::atom(temporary)
    }

    /// Has what `write` emits run only if the condition holds.
    fn when(&mut self, mut condition: Condition, write: impl FnOnce(&mut Self)) {
        condition.retain(|sum| sum.as_number().is_none_or(|number| number < 0));
        if condition.is_empty() {
            return write(self);
        } else if condition.iter().any(|sum| sum.parts.is_empty()) {
            return;
        }
        let (then, end) = (self.add_block(), self.add_block());
        let otherwise = Vec::from_iter(condition.iter().map(|sum| (vec![sum.opposite()], end)));
        self.branch([vec![(condition, then)], otherwise].concat());
        self.current = then;
        write(self);
        self.branch(vec![(Vec::new(), end)]);
        self.current = end;
    }

    /// 1 if the core describes the place, or else 0. For one behind a link, only a run can tell.
    fn is_inside(&mut self, place: &Place) -> Sum {
        let Place::Through { .. } = place else { return Sum::constant(*place != Place::Outside) };
        let target = self.temporary();
        self.emit(Statement::IsInside { target: target.clone(), place: place.clone() });
        Sum::atom(target)
    }

    fn if_inside(&mut self, place: &Place, write: impl FnOnce(&mut Self)) {
        let is_inside = self.is_inside(place);
        self.when(vec![is_inside.offset(-1)], write);
    }

    /// Whether a value may hold a struct that has a pool.
    fn holds_pooled(&self, ty: Ty) -> bool {
        let Exporter { pools, holds_pooled, .. } = self.exporter;
        let mut known = holds_pooled.lock().unwrap_or_else(PoisonError::into_inner);
        !pools.all().is_empty() && *known.entry(ty).or_insert_with(|| !pools.inside(ty).is_empty())
    }

    fn forget(&mut self, target: Place) {
        if target != Place::Outside {
            self.emit(Statement::Forget { target });
        }
    }
}
