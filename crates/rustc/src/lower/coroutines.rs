//! Lowers an `async` body to a closure without parameters that returns a `Poll`. The models' `future::coroutine` shows
//! its form, and what provers and the interpreter make of it.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::link::{Def, Space};
use crate::mir::syntax::{self, Type};
use aplomb_ir::generic::Callee;
use aplomb_ir::*;

/// The second parameter, by which each poll passes its `Context`.
const CONTEXT: u32 = 2;

/// The variants of `Poll`.
const READY: u32 = 0;
const PENDING: u32 = 1;

fn unfamiliar<T>() -> Outcome<T> {
    Err(Unreadable("its `async` code has a form that we do not know".into()))
}

fn called_path(terminator: &mut syntax::Terminator) -> Option<&mut syntax::Path> {
    match terminator {
        syntax::Terminator::Call { callee: syntax::Operand::Literal(_, Type::Fn { item, .. }), .. } => item.as_mut(),
        _ => None,
    }
}

/// Makes the body take only its captures. Each `await` fetches the context and then calls `poll`; we make that one call
/// of `model_await`, which needs no context since all wakers are alike to the models.
pub(super) fn remove_context(mir: &mut syntax::Body) -> Outcome<()> {
    let Some(syntax::Local { ty, .. }) = mir.locals.get_mut(1) else { return unfamiliar() };
    let Type::Coroutine { closure, .. } = ty else { return unfamiliar() };
    *ty = (**closure).clone();
    mir.param_count = 1;

    let is_context = |place: &syntax::Place| place.local == CONTEXT;
    let mut polling = Vec::new();
    for block in mir.blocks.values_mut() {
        block.assignments.retain(|assignment| {
            let reads_it =
                matches!(&assignment.value, syntax::Rvalue::Use(syntax::Operand::Copy(it)) if is_context(it));
            !reads_it && !is_context(&assignment.place)
        });
        let path = called_path(&mut block.terminator).map(|path| syntax::join(&path.segments));
        if matches!(path.as_deref(), Some("std::future::get_context" | "core::future::get_context")) {
            let [next] = block.terminator.successors()[..] else { return unfamiliar() };
            block.terminator = syntax::Terminator::Goto(next);
            polling.push(next);
        }
    }
    let yields = mir.blocks.values().filter(|block| matches!(block.terminator, syntax::Terminator::Yield { .. }));
    if yields.count() != polling.len() {
        return unfamiliar();
    }
    for number in polling {
        // Its one assignment borrows the context again.
        let Some(block) = mir.blocks.get_mut(&number).filter(|it| it.assignments.len() == 1) else {
            return unfamiliar();
        };
        block.assignments.clear();
        match called_path(&mut block.terminator).map(|path| &mut path.segments[..]) {
            Some([method]) if method.name == "poll" => "model_await".clone_into(&mut method.name),
            _ => return unfamiliar(),
        }
        if let syntax::Terminator::Call { args, .. } = &mut block.terminator {
            args.truncate(1);
        }
    }
    Ok(())
}

impl Lowering<'_, '_> {
    fn model(&self, space: Space, path: &[&str]) -> Option<Def> {
        self.krate.symbols.crates.first()?.find(space, path)
    }

    fn model_type(&mut self, path: &[&str], args: Vec<Ty>) -> Outcome<Ty> {
        let Some(Def::Adt(id)) = self.model(Space::Type, path) else { return unfamiliar() };
        Ok(self.krate.intern(TyKind::Adt(id, args)))
    }

    fn coroutine_function(&self, name: &str, args: Vec<Ty>) -> Outcome<Callee> {
        let Some(Def::Item(id)) = self.model(Space::Value, &["future", "coroutine", name]) else { return unfamiliar() };
        Ok(Callee::Item(ItemRef::Direct(id, args)))
    }

    pub(super) fn coroutine_ty(&mut self, closure: Ty, output: Ty) -> Outcome<Ty> {
        self.model_type(&["future", "coroutine", "Coroutine"], vec![closure, output])
    }

    /// The creation of a future: its closure, wrapped.
    pub(super) fn coroutine(
        &mut self,
        target: Place,
        ty: Ty,
        path: &str,
        printed: &[syntax::Operand],
        before: &[syntax::Assignment],
    ) -> Outcome<()> {
        // The type may be hidden behind an `impl Future`, so we ask the body, which has been lowered already.
        let Some(Def::Item(body)) = self.krate.namespace.defined(Space::Value, path) else { return unfamiliar() };
        let body = &self.krate.library.items[body];
        let (&[closure], &[output]) = (&body.inputs[..], &self.kind(body.output).children()[..]) else {
            return self.closure(target, ty, path, printed, before);
        };
        let captures = self.body.add_local(closure);
        self.closure(captures.into(), closure, path, printed, before)?;
        let future = self.coroutine_ty(closure, output)?;
        self.relate(ty, future);
        let start = self.coroutine_function("start", vec![closure, output])?;
        self.operation(target, start, vec![Operand::Move(captures.into())]);
        Ok(())
    }

    /// The point where an `await` has found its future pending.
    pub(super) fn suspension(&mut self, resume: BlockId, drop: BlockId) -> Outcome<Terminator> {
        let abandoned = self.body.add_block();
        let is_resumed = self.computed(Ty::BOOL, self.coroutine_function("is_resumed", Vec::new())?);
        self.body.blocks[self.block].terminator = Terminator::branch(is_resumed, resume, abandoned);
        self.block = abandoned;
        let is_dropped = self.computed(Ty::BOOL, self.coroutine_function("is_dropped", Vec::new())?);
        Ok(Terminator::branch(is_dropped, drop, self.pending_exit()))
    }

    /// The block that ends a body which has not completed.
    pub(super) fn pending_exit(&mut self) -> BlockId {
        *self.pending_exit.get_or_insert_with(|| self.body.add_block())
    }

    pub(super) fn wrap_result_in_poll(&mut self) -> Outcome<()> {
        let output = self.body.output();
        let value = self.body.add_local(output);
        self.body.for_each_local(|local| {
            if *local == Local::RESULT {
                *local = value;
            }
        });
        self.body.locals[Local::RESULT].ty = self.model_type(&["task", "Poll"], vec![output])?;
        let give = |variant, fields| StatementKind::Assign(Local::RESULT.into(), Rvalue::Record { variant, fields });
        for block in self.body.blocks.indices() {
            if self.body.blocks[block].terminator == Terminator::Return {
                self.body.push(block, give(READY, vec![Operand::Move(value.into())]));
            }
        }
        if let Some(block) = self.pending_exit {
            self.body.push(block, give(PENDING, Vec::new()));
            self.body.blocks[block].terminator = Terminator::Return;
        }
        Ok(())
    }
}
