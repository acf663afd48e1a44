//! Finds the keys of sorts that are functions of their items alone. With any other, the order may not be total.

use crate::Mono;
use aplomb_ir::*;

impl Mono<'_> {
    pub fn settle_steady_keys(&mut self) {
        for function in self.program.functions.indices() {
            if let Some((StdItem::IsSteady, _)) = self.std_function(function)
                && is_steady(&self.program, function)
            {
                let body = &mut self.program.functions[function].body;
                *body = Body::new(&body.inputs(), Ty::BOOL);
                body.push(
                    BlockId::START,
                    StatementKind::Assign(Local::RESULT.into(), Rvalue::Use(Operand::boolean(true))),
                );
                body.blocks[BlockId::START].terminator = Terminator::Return;
            }
        }
    }
}

/// Whether all that `asking` calls only computes. Every cell and every static is reached through a raw pointer.
fn is_steady(program: &Program, asking: FunctionId) -> bool {
    let mut called = program.reachable_from(&[asking]).into_iter().filter(|&function| function != asking);
    let calls_only_functions = program.functions[asking].body.statements().all(|statement| {
        !matches!(statement, StatementKind::Call { callee: Callee::External(_) | Callee::Dispatch(_), .. })
    });
    calls_only_functions && called.all(|function| only_computes(program, &program.functions[function]))
}

fn only_computes(program: &Program, Function { body, origin, .. }: &Function) -> bool {
    let is_raw = |local: &LocalDecl| matches!(program.types[local.ty], TyKind::RawPtr(..));
    // std changes only what it is lent, and so only what the other code borrows mutably.
    let may_change_state = |place: &Place| *origin != Origin::Std && place.projections.contains(&Projection::Deref);
    let is_harmless = |statement: &StatementKind| match statement {
        StatementKind::Call { callee: Callee::External(_) | Callee::Dispatch(_), .. } => false,
        StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Any), .. } => false,
        StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) if may_change_state(place) => false,
        _ => !statement.destination().is_some_and(may_change_state),
    };
    !body.locals.iter().any(is_raw) && body.statements().all(is_harmless)
}
