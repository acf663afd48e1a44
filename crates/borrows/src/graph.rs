//! The order of a body's blocks, and its loops.

use aplomb_ir::*;
use std::collections::BTreeSet;

pub struct Graph {
    /// Reverse postorder.
    pub order: Vec<BlockId>,
    /// The blocks of the loop that each block is the head of, if any.
    pub loops: IndexVec<BlockId, BTreeSet<BlockId>>,
}

impl Graph {
    pub fn new(body: &Body) -> Graph {
        fn visit(body: &Body, block: BlockId, seen: &mut IndexVec<BlockId, bool>, order: &mut Vec<BlockId>) {
            if !std::mem::replace(&mut seen[block], true) {
                for next in body.blocks[block].terminator.successors() {
                    visit(body, next, seen, order);
                }
                order.push(block);
            }
        }
        let mut order = Vec::new();
        visit(body, BlockId::START, &mut body.blocks.iter().map(|_| false).collect(), &mut order);
        order.reverse();
        let mut rank: IndexVec<BlockId, usize> = body.blocks.iter().map(|_| 0).collect();
        let mut predecessors: IndexVec<BlockId, Vec<BlockId>> = body.blocks.iter().map(|_| Vec::new()).collect();
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position;
            for next in body.blocks[block].terminator.successors() {
                predecessors[next].push(block);
            }
        }
        let natural_loop = |head: BlockId| {
            let mut pending: Vec<BlockId> =
                predecessors[head].iter().copied().filter(|&it| rank[it] >= rank[head]).collect();
            let mut blocks = BTreeSet::from_iter(pending.first().map(|_| head));
            while let Some(block) = pending.pop() {
                if blocks.insert(block) {
                    pending.extend(&predecessors[block]);
                }
            }
            blocks
        };
        Graph { loops: body.blocks.indices().map(natural_loop).collect(), order }
    }

    /// Whether it leads straight to the end of the function, doing next to nothing.
    pub fn is_tail(&self, body: &Body, mut block: BlockId) -> bool {
        const MAX_STATEMENTS: usize = 2;
        let mut statements = 0;
        while self.loops[block].is_empty() {
            statements += body.blocks[block].statements.len();
            match body.blocks[block].terminator {
                Terminator::Goto(next) => block = next,
                Terminator::Switch { .. } => break,
                Terminator::Return | Terminator::Unreachable => return statements <= MAX_STATEMENTS,
            }
        }
        false
    }

    /// The locals that a loop may change, or change something behind.
    pub fn changed_in(&self, body: &Body, head: BlockId) -> BTreeSet<Local> {
        let statements = self.loops[head].iter().flat_map(|&block| &body.blocks[block].statements);
        let changed = |statement: &Statement| {
            let borrowed = match &statement.kind {
                StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) => Some(place.local),
                _ => None,
            };
            [statement.kind.destination().map(|place| place.local), borrowed]
        };
        statements.flat_map(changed).flatten().collect()
    }
}
