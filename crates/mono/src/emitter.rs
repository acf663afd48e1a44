//! A helper for writing bodies.

use aplomb_ir::*;

/// Appends to one block of a body under construction.
pub struct Emitter<'b, C = Callee> {
    pub body: &'b mut Body<C>,
    pub block: BlockId,
    pub span: Option<Span>,
}

impl<'b, C> Emitter<'b, C> {
    pub fn new(body: &'b mut Body<C>) -> Emitter<'b, C> {
        Emitter { body, block: BlockId::START, span: None }
    }

    pub fn emit(&mut self, kind: StatementKind<C>) {
        self.body.blocks[self.block].statements.push(Statement { kind, span: self.span });
    }

    pub fn assign(&mut self, place: impl Into<Place>, value: Rvalue) {
        self.emit(StatementKind::Assign(place.into(), value));
    }

    pub fn temporary(&mut self, ty: Ty, value: Rvalue) -> Operand {
        let local = self.body.add_local(ty);
        self.assign(local, value);
        Operand::Move(local.into())
    }

    pub fn call(&mut self, result: impl Into<Place>, callee: C, args: Vec<Operand>, site: Option<SiteId>) {
        self.emit(StatementKind::Call { result: result.into(), callee, args, site });
    }

    /// Calls something that cannot fail, and gives its result.
    pub fn compute(&mut self, ty: Ty, callee: C, args: Vec<Operand>) -> Operand {
        let local = self.body.add_local(ty);
        self.call(local, callee, args, None);
        Operand::Move(local.into())
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.body.blocks[self.block].terminator = terminator;
    }

    /// Runs what `emit_case` emits for the case that `value` has, if any, and goes on after it.
    pub fn switch<T>(&mut self, value: Operand, cases: Vec<(u128, T)>, mut emit_case: impl FnMut(&mut Self, T)) {
        let (start, after) = (self.block, self.body.add_block());
        let mut targets = Vec::new();
        for (value, case) in cases {
            self.block = self.body.add_block();
            targets.push((value, self.block));
            emit_case(self, case);
            self.terminate(Terminator::Goto(after));
        }
        self.body.blocks[start].terminator = Terminator::Switch { value, cases: targets, otherwise: after };
        self.block = after;
    }

    pub fn params(&self) -> Vec<Operand> {
        self.body.params().map(|param| Operand::Move(param.into())).collect()
    }
}

impl Emitter<'_> {
    /// Emits a check that fails if unseen code, which `condition` calls, says so.
    pub fn may_fail(&mut self, kind: CheckKind, site: Option<SiteId>, condition: Callee) {
        let condition = self.compute(Ty::BOOL, condition, Vec::new());
        self.emit(StatementKind::Check { condition, expected: true, kind, site });
    }

    pub fn fail_any_of(&mut self, checks: Vec<CheckId>, condition: Callee) {
        for CheckId { site, kind } in checks {
            self.may_fail(kind, Some(site), condition);
        }
    }
}
