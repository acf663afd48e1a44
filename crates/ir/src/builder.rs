//! Appends statements and structured control flow to a body.

use crate::*;

pub struct Builder {
    pub body: Body,
    /// Where the next statement goes.
    pub block: BlockId,
    /// The span of the next statement.
    pub span: Option<Span>,
}

impl From<Local> for Operand {
    fn from(local: Local) -> Operand {
        Operand::Copy(local.into())
    }
}

impl Builder {
    pub fn new(body: Body) -> Builder {
        Builder { body, block: BlockId::START, span: None }
    }

    /// Takes the code out of `body`, leaving its locals and empty blocks to be filled again.
    pub fn emptied(mut body: Body) -> (Builder, IndexVec<BlockId, Block>) {
        let empty = |_| Block { statements: Vec::new(), terminator: Terminator::Unreachable };
        let blocks = body.blocks.indices().map(empty).collect();
        let old = std::mem::replace(&mut body.blocks, blocks);
        (Builder::new(body), old)
    }

    pub fn push(&mut self, kind: StatementKind) {
        self.body.blocks[self.block].statements.push(Statement { kind, span: self.span });
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.body.blocks[self.block].terminator = terminator;
    }

    pub fn assign(&mut self, place: impl Into<Place>, value: Rvalue) {
        self.push(StatementKind::Assign(place.into(), value));
    }

    /// Of a callee whose failures are not this call's.
    pub fn call(&mut self, result: impl Into<Place>, callee: Callee, args: Vec<Operand>) {
        self.push(StatementKind::Call { result: result.into(), callee, args, site: None });
    }

    /// A new local with this value.
    pub fn compute(&mut self, ty: Ty, value: Rvalue) -> Local {
        let local = self.body.add_local(ty);
        self.assign(local, value);
        local
    }

    /// A new local with the intrinsic's result.
    pub fn intrinsic(&mut self, ty: Ty, intrinsic: Intrinsic, args: Vec<Operand>) -> Local {
        let local = self.body.add_local(ty);
        self.call(local, Callee::Intrinsic(intrinsic), args);
        local
    }

    pub fn compare(&mut self, relation: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(Ty::BOOL, Rvalue::Binary(relation, left, right)).into()
    }

    /// `arm` emits each side of a branch, and is told what the condition is there.
    pub fn choose(&mut self, condition: Operand, mut arm: impl FnMut(&mut Builder, bool)) {
        let [then, otherwise, after] = [(); 3].map(|()| self.body.add_block());
        self.end(Terminator::branch(condition, then, otherwise));
        for (start, holds) in [(then, true), (otherwise, false)] {
            self.block = start;
            arm(self, holds);
            self.end(Terminator::Goto(after));
        }
        self.block = after;
    }

    pub fn when(&mut self, condition: Operand, mut then: impl FnMut(&mut Builder)) {
        self.choose(condition, |code, holds| {
            if holds {
                then(code);
            }
        });
    }
}
