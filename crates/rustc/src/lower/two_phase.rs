//! Removes two-phase borrows, so that nothing reads a place while it is mutably borrowed.
//!
//! `v.push(v.len())` is `a = &mut v; b = &v; n = len(b); push(a, n)` in MIR. The first borrow is only a reservation
//! until the call, so we move it there: `b = &v; n = len(b); a = &mut v; push(a, n)`.

use aplomb_ir::generic::Callee;
use aplomb_ir::*;
use rustc_hash::FxHashSet;

type Point = (BlockId, usize);

pub(super) fn delay_borrows(body: &mut Body<Callee>) {
    for block in body.blocks.indices() {
        for position in (0..body.blocks[block].statements.len()).rev() {
            if let Some((user, at)) = activation(body, (block, position)) {
                let borrow = body.blocks[block].statements.remove(position);
                body.blocks[user].statements.insert(if user == block { at - 1 } else { at }, borrow);
            }
        }
    }
}

/// If the statement at `start` is a borrow whose base is read, and not written, before one call takes it: that call.
fn activation(body: &Body<Callee>, start: Point) -> Option<Point> {
    let StatementKind::Assign(target, Rvalue::Borrow(Mutability::Mutable, place)) =
        &body.blocks[start.0].statements[start.1].kind
    else {
        return None;
    };
    let reservation = target.as_local().filter(|&local| body.locals[local].name.is_none() && local != Local::RESULT)?;
    let (mut call, mut base_is_read) = (None, false);
    let mut seen = FxHashSet::from_iter([start.0]);
    let mut pending = vec![(start.0, start.1 + 1)];
    'paths: while let Some((block, first)) = pending.pop() {
        for (position, statement) in body.blocks[block].statements.iter().enumerate().skip(first) {
            let reads = |local| places_read(&statement.kind).any(|read| read.local == local);
            let writes = |local| statement.kind.destination().is_some_and(|written| written.local == local);
            if reads(reservation) || writes(reservation) {
                // A closure's arguments go into a tuple, and a call of a constructor is its record.
                let is_call = matches!(
                    statement.kind,
                    StatementKind::Call { .. } | StatementKind::Assign(_, Rvalue::Record { .. })
                );
                let is_first_call = is_call && call.replace((block, position)).is_none();
                if !is_first_call {
                    return None;
                }
                continue 'paths;
            } else if statement.kind.destination().is_some_and(|written| may_change(written, place)) {
                return None;
            }
            base_is_read |= places_read(&statement.kind).any(|read| overlaps(read, place));
        }
        pending
            .extend(body.blocks[block].terminator.successors().filter(|&next| seen.insert(next)).map(|next| (next, 0)));
    }
    call.filter(|_| base_is_read)
}

/// Whether writing the first place can change what borrowing the second gives.
fn may_change(written: &Place, borrowed: &Place) -> bool {
    overlaps(written, borrowed) || borrowed.projections.contains(&Projection::Index(written.local))
}

fn overlaps(left: &Place, right: &Place) -> bool {
    let is_field = |projection: &Projection| matches!(projection, Projection::Field { .. });
    left.local == right.local && left.projections.iter().zip(&right.projections).all(|(a, b)| a == b || !is_field(a))
}

fn places_read(statement: &StatementKind<Callee>) -> impl Iterator<Item = &Place> {
    let inspected = match statement {
        StatementKind::Assign(_, Rvalue::Borrow(_, place) | Rvalue::Discriminant(place) | Rvalue::Length(place)) => {
            Some(place)
        }
        _ => None,
    };
    statement.operands().into_iter().filter_map(Operand::place).chain(inspected)
}
