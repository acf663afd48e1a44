//! The order of a function's blocks, and which slots may still be read. A mistake here only costs precision.

use crate::language::*;
use aplomb_fixpoint::{Analysis, Direction, Flow, Order, Set};
use std::collections::BTreeSet;

pub struct ControlFlow {
    pub order: Order,
    live_at_end: Vec<Set<u32>>,
}

impl ControlFlow {
    pub fn new(blocks: &[Block]) -> ControlFlow {
        let edges = blocks.iter().enumerate().flat_map(|(from, block)| block.successors().map(move |to| (from, to)));
        let flow = Flow::new(blocks.len(), edges.collect());
        let live_at_end = aplomb_fixpoint::solve(&LiveSlots(blocks), &flow).expect("liveness has no budget");
        ControlFlow { order: Order::new(&flow, Direction::Forward), live_at_end }
    }

    pub fn live_before(&self, blocks: &[Block], block: usize, statement: usize) -> BTreeSet<u32> {
        live_before(&blocks[block], statement, self.live_at_end[block].0.clone())
    }
}

struct LiveSlots<'b>(&'b [Block]);

impl Analysis for LiveSlots<'_> {
    type State = Set<u32>;
    const DIRECTION: Direction = Direction::Backward;

    fn transfer(&self, block: usize, at_end: &Set<u32>) -> Set<u32> {
        Set(live_before(&self.0[block], 0, at_end.0.clone()))
    }
}

fn live_before(block: &Block, statement: usize, mut live: BTreeSet<u32>) -> BTreeSet<u32> {
    fn slots<'s>(sums: impl IntoIterator<Item = &'s Sum>) -> Vec<u32> {
        sums.into_iter().flat_map(Sum::atoms).map(|path| path[0]).collect()
    }
    let direct = |place: &Place| if let Place::Direct { path } = place { Some(path.clone()) } else { None };
    match &block.terminator {
        Terminator::Branch { targets } => live.extend(slots(targets.iter().flat_map(|target| &target.0))),
        Terminator::Exit => live.extend([0]),
    }
    for statement in block.statements[statement..].iter().rev() {
        let (written, read) = match statement {
            Statement::Copy { target, source } | Statement::Borrow { target, source } => {
                (direct(target), Vec::from_iter(direct(source).map(|path| path[0])))
            }
            Statement::Select { target, source, selector } => (
                Some(target.clone()),
                slots([&**selector]).into_iter().chain(direct(source).map(|path| path[0])).collect(),
            ),
            Statement::IsInside { target, .. } => (Some(target.clone()), Vec::new()),
            Statement::HandOut { values, .. } | Statement::TakeIn { values, .. } => (None, slots(values)),
            Statement::Forget { target } => (direct(target), Vec::new()),
            Statement::Assign { target, value } => (Some(target.clone()), slots([&**value])),
            Statement::Compute { target, left, right, .. } => (Some(target.clone()), slots([&**left, &**right])),
            Statement::Test { target, condition } => (Some(target.clone()), slots(condition)),
            Statement::Assume { condition } | Statement::Check { condition, .. } => (None, slots(condition)),
            Statement::Call { frame, result, .. } | Statement::CallApart { memory: frame, result, .. } => {
                (Some(path(&[*result])), vec![*frame])
            }
            _ => (None, Vec::new()),
        };
        if let Some(&[slot]) = written.as_deref() {
            live.remove(&slot);
        }
        live.extend(read);
    }
    live
}
