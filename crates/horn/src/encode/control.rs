//! Runs the blocks of a body in weak topological order, so that all the states that reach a block are there to be merged.

use super::{Encoder, State};
use crate::Reason;
use crate::unit::Origin;
use aplomb_fixpoint::{Element, Order};
use aplomb_ir::{BlockId, Local, Operand, Terminator};
use aplomb_smt::{Encoding, Term};
use std::collections::BTreeMap;

/// The states that wait at each block, and under `None` those that have returned.
pub(super) type Waiting = BTreeMap<Option<BlockId>, Vec<State>>;

impl Encoder<'_> {
    /// Leaves the runs that return as the current state.
    pub(super) fn run_body(&mut self) -> Result<(), Reason> {
        let (function, mut waiting) = (self.frame().function, Waiting::new());
        self.go_to(Some(BlockId::START), &mut waiting);
        self.run_order(&self.survey.outline(function).order, &mut waiting)?;
        let returned = waiting.remove(&None).unwrap_or_default();
        if !waiting.is_empty() {
            return Err(Reason::Irreducible(self.program.functions[function].name.clone()));
        }
        self.merge_all(returned);
        Ok(())
    }

    pub(super) fn run_order(&mut self, order: &Order, waiting: &mut Waiting) -> Result<(), Reason> {
        for element in &order.0 {
            let (Element::Node(first) | Element::Loop { head: first, .. }) = element;
            let block = BlockId::new(*first);
            let Some(states) = waiting.remove(&Some(block)) else { continue };
            self.merge_all(states);
            match element {
                _ if self.state.is_dead => {}
                Element::Node(_) => self.run_block(block, waiting)?,
                Element::Loop { body, .. } => self.run_loop(block, body, waiting)?,
            }
        }
        Ok(())
    }

    pub(super) fn run_block(&mut self, block: BlockId, waiting: &mut Waiting) -> Result<(), Reason> {
        self.run_statements(block)?;
        match &self.frame().body.blocks[block].terminator {
            _ if self.state.is_dead => {}
            Terminator::Goto(target) => self.go_to(Some(*target), waiting),
            Terminator::Return => self.go_to(None, waiting),
            Terminator::Switch { value, cases, otherwise } => self.switch(value, cases, *otherwise, waiting),
            Terminator::Unreachable => {}
        }
        Ok(())
    }

    fn switch(&mut self, value: &Operand, cases: &[(u128, BlockId)], otherwise: BlockId, waiting: &mut Waiting) {
        let (integer, value) = (self.integer(self.operand_ty(value)), self.term(value));
        let mut tests = BTreeMap::<BlockId, Vec<Term>>::new();
        for &(case, target) in cases {
            tests.entry(target).or_default().push(value.equals(&Encoding::Integers.constant(integer, case)));
        }
        // A chain of two-way branches, whose sides cancel when they meet again.
        for (target, tests) in tests {
            let condition = Term::any(tests);
            if self.decided(&condition) != Some(false) && !self.state.is_dead {
                let rest = self.state.clone();
                self.assume(condition.clone(), Origin::Branch);
                self.go_to(Some(target), waiting);
                self.state = rest;
                self.assume(condition.not(), Origin::Branch);
            }
        }
        self.go_to(Some(otherwise), waiting);
    }

    fn go_to(&mut self, target: Option<BlockId>, waiting: &mut Waiting) {
        if self.state.is_dead {
            return;
        }
        let ends = &self.survey.outline(self.frame().function).ends;
        let survives = |local| target.map_or(local == Local::RESULT, |block| ends.survives_into(block, local));
        let dying: Vec<Local> = self.locals().keys().copied().filter(|&local| !survives(local)).collect();
        dying.into_iter().for_each(|local| self.end_local(local));
        if !self.state.is_dead {
            waiting.entry(target).or_default().push(self.take_state());
        }
    }
}
