//! What `--overflow unbounded` adds to a body.

use crate::emitter::Emitter;
use aplomb_ir::*;

/// With unbounded integers a `usize` can be negative, which a test against the length does not catch.
pub fn reject_negative_positions(out: &mut Emitter, statement: &StatementKind<generic::Callee>) {
    let (positions, site) = match (statement, out.body.blocks[out.block].statements.last().map(|last| &last.kind)) {
        (
            StatementKind::Check { kind: CheckKind::Index, site, .. },
            Some(StatementKind::Assign(_, Rvalue::Binary(BinaryOp::Lt, index, _))),
        ) => (vec![index.clone()], *site),
        (StatementKind::Call { callee: generic::Callee::Intrinsic(intrinsic), args, .. }, _) => match intrinsic {
            Intrinsic::Subslice => (args[1..].to_vec(), None),
            Intrinsic::SplitAt
            | Intrinsic::SeqInsert
            | Intrinsic::SeqRemove
            | Intrinsic::SeqSplitOff
            | Intrinsic::SeqRepeat => (args[1..2].to_vec(), None),
            _ => return,
        },
        // In a model, which assumes its indices to be in bounds.
        (
            StatementKind::Assume { .. },
            Some(StatementKind::Assign(_, Rvalue::Binary(BinaryOp::Lt, Operand::Copy(index), _))),
        ) if index.as_local().is_some_and(|index| out.body.locals[index].ty == Ty::USIZE) => {
            (vec![Operand::Copy(index.clone())], None)
        }
        _ => return,
    };
    for position in positions {
        let position = position.place().cloned().map_or(position, Operand::Copy);
        let is_usize = position
            .place()
            .is_some_and(|place| place.as_local().is_none_or(|local| out.body.locals[local].ty == Ty::USIZE));
        if is_usize {
            let condition =
                out.temporary(Ty::BOOL, Rvalue::Binary(BinaryOp::Ge, position, Operand::scalar(Ty::USIZE, 0)));
            out.emit(StatementKind::Check { condition, expected: true, kind: CheckKind::Index, site });
        }
    }
}
