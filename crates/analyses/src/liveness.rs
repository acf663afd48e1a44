//! Which locals may still be read by name. A local that is only read through a pointer to it does not count.

use aplomb_fixpoint::*;
use aplomb_ir::{BlockId, Body, Local, Operand, Place, Projection, Rvalue, StatementKind, Terminator};

pub struct Liveness {
    at_start: Vec<Set<Local>>,
    at_end: PostFixedPoint<Set<Local>>,
}

impl Liveness {
    pub fn new(body: &Body) -> Liveness {
        let (analysis, flow) = (LiveLocals(body), Flow::of_body(body));
        let at_end = solve(&analysis, &flow).and_then(|states| confirm(&analysis, &flow, states));
        let at_end = at_end.expect("liveness is monotone and has no budget");
        let at_start = (0..body.blocks.len()).map(|block| analysis.transfer(block, &at_end[block])).collect();
        Liveness { at_start, at_end }
    }

    pub fn at_start(&self, block: BlockId) -> &Set<Local> {
        &self.at_start[block.index()]
    }

    /// Just before a statement, or before the terminator if `statement` is the block's length.
    pub fn before(&self, body: &Body, block: BlockId, statement: usize) -> Set<Local> {
        live_before(body, block, statement, &self.at_end[block.index()])
    }
}

struct LiveLocals<'b>(&'b Body);

impl Analysis for LiveLocals<'_> {
    type State = Set<Local>;
    const DIRECTION: Direction = Direction::Backward;

    fn transfer(&self, node: usize, state: &Set<Local>) -> Set<Local> {
        live_before(self.0, BlockId::new(node), 0, state)
    }
}

fn live_before(body: &Body, block: BlockId, statement: usize, at_end: &Set<Local>) -> Set<Local> {
    let (block, mut live) = (&body.blocks[block], at_end.clone());
    match &block.terminator {
        Terminator::Switch { value, .. } => {
            if let Some(place) = value.place() {
                mention(place, &mut live);
            }
        }
        Terminator::Return => {
            live.0.insert(Local::RESULT);
        }
        Terminator::Goto(_) | Terminator::Unreachable => {}
    }
    for statement in block.statements[statement..].iter().rev() {
        match statement.kind.destination() {
            Some(place) if place.projections.is_empty() => {
                live.0.remove(&place.local);
            }
            Some(place) => mention(place, &mut live),
            None => {}
        }
        for place in places_read(&statement.kind) {
            mention(place, &mut live);
        }
    }
    live
}

/// The places that a statement reads, borrows or inspects.
pub fn places_read(statement: &StatementKind) -> impl Iterator<Item = &Place> {
    let inspected = match statement {
        StatementKind::Assign(_, Rvalue::Borrow(_, place) | Rvalue::Discriminant(place) | Rvalue::Length(place)) => {
            Some(place)
        }
        _ => None,
    };
    statement.operands().into_iter().filter_map(Operand::place).chain(inspected)
}

fn mention(place: &Place, live: &mut Set<Local>) {
    live.0.insert(place.local);
    for projection in &place.projections {
        if let Projection::Index(index) = projection {
            live.0.insert(*index);
        }
    }
}
