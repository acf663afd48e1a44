//! Runs the blocks of one inlined call, in weak topological order.

use super::value::{Root, Val};
use super::{Charge, Flattener, Frame, Halt, State};
use crate::numeric::Interval;
use crate::symbolic::{Term, decode};
use aplomb_fixpoint::{Element, Order, Set};
use aplomb_ir::{BlockId, FunctionId, Local, StatementKind, Terminator};
use std::collections::BTreeMap;

/// The states that wait at the start of each block, and those that have returned.
#[derive(Default)]
pub struct Pending {
    pub blocks: BTreeMap<BlockId, Vec<State>>,
    returned: Vec<State>,
}

impl Pending {
    pub fn add(&mut self, block: BlockId, states: impl IntoIterator<Item = State>) {
        self.blocks.entry(block).or_default().extend(states);
    }

    /// Takes over the states that left a loop. None has returned, since a return is in no loop.
    pub fn absorb(&mut self, other: Pending) {
        other.blocks.into_iter().for_each(|(block, states)| self.add(block, states));
    }
}

impl Flattener<'_> {
    /// The states in which `function` returns, each with its result.
    pub(super) fn inline(
        &mut self,
        function: FunctionId,
        arguments: impl Iterator<Item = Val>,
        mut state: State,
        caller: Charge,
    ) -> Result<Vec<(State, Val)>, Halt> {
        self.frames.push(function);
        let (body, outline) = (&self.program.functions[function].body, self.survey.outline(function));
        let frame = Frame { id: self.frames.len() as u32, function, body, outline, caller };
        state.memory.extend(body.params().map(|param| frame.root(param)).zip(arguments));
        let mut pending = Pending::default();
        pending.add(BlockId::START, [state]);
        self.stack.push(function);
        self.run_order(&frame, &outline.order, &mut pending)?;
        self.stack.pop();

        let only_result = Set([Local::RESULT].into());
        let states = self.regroup(&frame, pending.returned, &only_result, self.policy().precision.partitions);
        let leave = |mut state: State| {
            let result = self.read(&mut state, &frame.root(Local::RESULT).into(), body.output());
            let first = Root::first_of_frame(frame.id);
            state.memory.split_off(&first);
            state.exposed.retain(|path| path.root < first);
            (state, result)
        };
        Ok(states.into_iter().map(leave).collect())
    }

    pub(super) fn run_order(&mut self, frame: &Frame, order: &Order, pending: &mut Pending) -> Result<(), Halt> {
        for element in &order.0 {
            if pending.blocks.is_empty() {
                break;
            }
            let (Element::Node(block) | Element::Loop { head: block, .. }) = element;
            let block = BlockId::new(*block);
            match (element, pending.blocks.remove(&block)) {
                (Element::Loop { body, .. }, arrived) => {
                    self.run_loop(frame, block, body, arrived.unwrap_or_default(), pending)?;
                }
                (Element::Node(_), Some(states)) => {
                    let live = frame.outline.liveness.at_start(block);
                    let states = self.regroup(frame, states, live, self.policy().precision.partitions);
                    self.run_block(frame, block, states, pending)?;
                }
                (Element::Node(_), None) => {}
            }
        }
        Ok(())
    }

    pub(super) fn run_block(
        &mut self,
        frame: &Frame,
        block: BlockId,
        mut states: Vec<State>,
        pending: &mut Pending,
    ) -> Result<(), Halt> {
        let data = &frame.body.blocks[block];
        for (index, statement) in data.statements.iter().enumerate() {
            self.budget.spend(states.len());
            if let Some(locals) = self.watches.get(&(block, index)).filter(|_| self.stack.len() == 1) {
                states.iter_mut().for_each(|state| self.probe(frame, state, (block, index), locals));
            }
            let StatementKind::Call { result, callee, args, site } = &statement.kind else {
                states.iter_mut().for_each(|state| self.execute(frame, state, &statement.kind));
                self.finish_statement(frame, (block, index), &mut states);
                continue;
            };
            if states.len() > 1 {
                let is_large = self.program.targets(*callee).iter().any(|&it| self.policy().is_large(it));
                let limit = if is_large { 1 } else { self.policy().precision.partitions };
                states = self.regroup(frame, states, &frame.outline.liveness.before(frame.body, block, index), limit);
            }
            for state in std::mem::take(&mut states) {
                states.extend(self.call(frame, state, result, *callee, args, frame.charge(*site))?);
            }
            self.finish_statement(frame, (block, index), &mut states);
        }
        if self.budget.is_exhausted() {
            return Err(Halt::Budget);
        }
        states.into_iter().for_each(|state| self.jump(frame, state, &data.terminator, pending));
        Ok(())
    }

    /// Ends the borrows whose holders have just had their last use.
    fn finish_statement(&mut self, frame: &Frame, (block, index): (BlockId, usize), states: &mut Vec<State>) {
        for &local in self.borrow_ends(frame).map_or(&[][..], |ends| ends.dying_in(block, index)) {
            states.iter_mut().for_each(|state| self.end_local(frame, state, local));
        }
        states.retain(|state| !state.is_dead());
    }

    fn jump(&mut self, frame: &Frame, mut state: State, terminator: &Terminator, pending: &mut Pending) {
        let (value, cases, otherwise) = match terminator {
            Terminator::Goto(target) => return pending.add(*target, [state]),
            Terminator::Return => return pending.returned.push(state),
            Terminator::Unreachable => return,
            Terminator::Switch { value, cases, otherwise } => (value, cases, *otherwise),
        };
        let (term, ty) = self.integer_operand(frame, &mut state, value);
        let integer = self.program.integer(ty).expect("a switch is on an integer");
        let known = self.value_of(&state, term);
        let mut cases: Vec<_> = cases.iter().map(|&(bits, target)| (decode(bits, integer), target)).collect();
        cases.retain(|&(value, _)| known.contains(value));
        if known.as_constant().is_some() {
            return pending.add(cases.first().map_or(otherwise, |case| case.1), [state]);
        }
        cases.sort_by_key(|case| case.0);
        let mut arms: Vec<(BlockId, Vec<Term>)> = Vec::new();
        let mut misses = Vec::new();
        for run in cases.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
            let hit = self.terms.test(term, &Interval::new(run[0].0, run[run.len() - 1].0));
            arms.push((run[0].1, vec![hit]));
            misses.push(self.terms.not(hit));
        }
        arms.push((otherwise, misses));
        for (target, guards) in arms {
            let block = &frame.body.blocks[target];
            if !(block.statements.is_empty() && block.terminator == Terminator::Unreachable)
                && let Some(state) = self.branch(&state, guards)
            {
                pending.add(target, [state]);
            }
        }
    }
}
