//! Walks over the places and locals that code mentions.

use crate::*;

impl Operand {
    fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Operand::Copy(place) | Operand::Move(place) => Some(place),
            Operand::Constant(..) => None,
        }
    }
}

impl<C> StatementKind<C> {
    /// Those that it reads, then the one that it writes.
    pub fn places_mut(&mut self) -> Vec<&mut Place> {
        let (destination, operands) = match self {
            StatementKind::Assign(
                place,
                Rvalue::Borrow(_, read) | Rvalue::Discriminant(read) | Rvalue::Length(read),
            ) => {
                return vec![read, place];
            }
            StatementKind::Assign(place, value) => (Some(place), value.operands_mut()),
            StatementKind::Call { result, args, .. } => (Some(result), args.iter_mut().collect()),
            StatementKind::Check { condition, .. } | StatementKind::Assume { condition, .. } => (None, vec![condition]),
        };
        operands.into_iter().filter_map(Operand::place_mut).chain(destination).collect()
    }
}

impl<C> Body<C> {
    pub fn for_each_place(&mut self, mut visit: impl FnMut(&mut Place)) {
        for block in &mut self.blocks {
            block.statements.iter_mut().flat_map(|statement| statement.kind.places_mut()).for_each(&mut visit);
            if let Terminator::Switch { value, .. } = &mut block.terminator {
                value.place_mut().into_iter().for_each(&mut visit);
            }
        }
    }

    pub fn for_each_local(&mut self, mut visit: impl FnMut(&mut Local)) {
        self.for_each_place(|place| {
            visit(&mut place.local);
            for projection in &mut place.projections {
                if let Projection::Index(index) = projection {
                    visit(index);
                }
            }
        });
    }
}
