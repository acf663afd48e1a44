//! Rewrites of a body before it is run.

use aplomb_ir::*;

/// The models move a value from behind a reference by copying it through a shared one, which here is a copy that has
/// no borrows. So `shared = &place; value = *shared` becomes `value = move place`.
pub fn reveal_moves(program: &Program, body: &mut Body) {
    let locals = body.locals.clone();
    for block in &mut body.blocks {
        for at in 0..block.statements.len() {
            let (before, rest) = block.statements.split_at_mut(at);
            if let StatementKind::Assign(_, Rvalue::Use(operand @ Operand::Copy(_))) = &mut rest[0].kind
                && let Some(place) = operand.place().filter(|place| place.projections == [Projection::Deref])
                && let TyKind::Ref(Mutability::Shared, target) = program.types[locals[place.local].ty]
                && program.holds_borrows(target)
                && let Some(source) = borrowed_by(before, place.local)
            {
                *operand = Operand::Move(source);
            }
        }
    }
}

fn borrowed_by(statements: &[Statement], local: Local) -> Option<Place> {
    let at = statements.iter().rposition(|statement| statement.kind.destination() == Some(&local.into()))?;
    let StatementKind::Assign(_, Rvalue::Borrow(Mutability::Shared, place)) = &statements[at].kind else { return None };
    let further = (place.projections == [Projection::Deref]).then(|| borrowed_by(&statements[..at], place.local));
    Some(further.flatten().unwrap_or_else(|| place.clone()))
}

/// Puts the body that `body_of` gives, if it gives one, in the place of each call.
pub fn inline(body: &mut Body, mut body_of: impl FnMut(FunctionId) -> Option<Body>) {
    let mut pending: Vec<BlockId> = body.blocks.indices().collect();
    while let Some(block) = pending.pop() {
        let inlined = |(at, statement): (usize, &Statement)| match statement.kind {
            StatementKind::Call { callee: Callee::Function(callee), .. } => Some((at, body_of(callee)?)),
            _ => None,
        };
        if let Some((at, callee)) = body.blocks[block].statements.iter().enumerate().find_map(inlined) {
            pending.push(splice(body, block, at, callee));
        }
    }
}

/// Returns the block that has what came after the call.
fn splice(body: &mut Body, block: BlockId, at: usize, mut callee: Body) -> BlockId {
    let (first_local, first_block) = (body.locals.len(), body.blocks.len() + 1);
    let mut statements = body.blocks[block].statements.split_off(at);
    let Statement { kind: StatementKind::Call { result, args, .. }, span } = statements.remove(0) else { return block };
    let assign = |place: Place, value| Statement { kind: StatementKind::Assign(place, Rvalue::Use(value)), span };
    statements.insert(0, assign(result, Operand::Move((Local::RESULT + first_local).into())));
    let terminator = std::mem::replace(&mut body.blocks[block].terminator, Terminator::Goto(BlockId::new(first_block)));
    let after = body.blocks.push(Block { statements, terminator });
    body.blocks[block]
        .statements
        .extend(callee.params().zip(args).map(|(param, arg)| assign((param + first_local).into(), arg)));
    callee.for_each_local(|local| *local += first_local);
    for mut block in callee.blocks {
        for target in block.terminator.successors_mut() {
            *target += first_block;
        }
        if block.terminator == Terminator::Return {
            block.terminator = Terminator::Goto(after);
        }
        body.blocks.push(block);
    }
    body.locals.extend(callee.locals.into_iter().map(|local| LocalDecl { name: None, ..local }));
    after
}
