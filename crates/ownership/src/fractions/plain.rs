//! Replaces each pointer by a copy of its cell's content.
//!
//! A copy is right whenever its position has a share. Through a pointer that has none, a read gives any value and a
//! write is lost. A function also returns its parameters, so that the caller sees what it wrote.

use super::Inference;
use super::aliases::Name;
use super::positions::Path;
use super::typing::{Shuffle, Step, Use};
use crate::edit::{self, Retyped};
use crate::shapes::*;
use aplomb_ir::*;
use std::collections::BTreeSet;

/// Also tells whether it lost nothing.
pub fn rewrite(inference: &Inference) -> (Program, bool) {
    let (old, layouts) = (&inference.prepared.program, &inference.layouts);
    let replacement = |_: &mut Types, ty, content| match old.types[ty] {
        TyKind::RawPtr(..) if inside(old, ty, |_| true).contains(&ty) => Some(TyKind::Box(content)),
        TyKind::Box(_) => None,
        _ => (!layouts.of(ty).is_empty()).then(|| TyKind::Tuple(vec![content])),
    };
    let (mut new, mut is_exact) = (Retyped::new(inference.prepared, Box::new(replacement)), true);
    let writers = callers_of(old, |function| {
        let body = &old.functions[function].body;
        body.statements().any(|statement| match statement {
            StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) => cell_of(old, body, place).is_some(),
            _ => statement.destination().is_some_and(|place| cell_of(old, body, place).is_some()),
        })
    });
    for &function in inference.prepared.instances.keys() {
        let (code, blocks) = new.start(function);
        let old = &old.functions[function].body;
        let mut rewriter = Rewriter { inference, new: &mut new, writers: &writers, function, old, code, is_exact };
        rewriter.function(blocks);
        is_exact = rewriter.is_exact;
        let body = rewriter.code.body;
        new.program.functions[function].body = body;
    }
    (new.program, is_exact)
}

struct Rewriter<'a, 'p> {
    inference: &'p Inference<'p>,
    new: &'a mut Retyped<'p>,
    /// The functions that may write a cell.
    writers: &'a BTreeSet<FunctionId>,
    function: FunctionId,
    old: &'p Body,
    code: Builder,
    is_exact: bool,
}

impl<'p> Rewriter<'_, 'p> {
    fn program(&self) -> &'p Program {
        &self.inference.prepared.program
    }

    /// The parameters that a function returns after its result: those that its caller's copies may not be right for.
    fn handed_back(&self, function: FunctionId) -> Vec<Local> {
        let owns = |&share| self.inference.solution.owns(share);
        let signature =
            self.inference.typing.signatures.get(&function).filter(|_| !self.program().roots.contains(&function));
        let Some(signature) = signature else { return Vec::new() };
        let may_differ = |param: &Local| {
            let mut shares = signature.entry[param].iter().zip(&signature.exit[param]);
            shares.any(|(entry, exit)| owns(exit) && (self.writers.contains(&function) || !owns(entry)))
        };
        signature.entry.keys().copied().filter(may_differ).collect()
    }

    /// It ends with a `()`, so that it is not by chance the node of a recursive type, which provers abstract.
    fn output(&mut self, function: FunctionId, handed_back: &[Local]) -> Ty {
        let locals = &self.program().functions[function].body.locals;
        let parts = [&Local::RESULT].into_iter().chain(handed_back).map(|&it| self.new.ty(locals[it].ty));
        let parts = parts.chain([Ty::UNIT]).collect();
        self.new.intern(TyKind::Tuple(parts))
    }

    fn function(&mut self, blocks: IndexVec<BlockId, Block>) {
        let Some(typing) = self.inference.typing.functions.get(&self.function) else { return };
        let mut returning = Vec::new();
        for (id, Block { statements, mut terminator }) in blocks.into_iter_enumerated() {
            let Some(plan) = typing.blocks.get(&id) else { continue };
            let mut statements = self.old.blocks[id].statements.iter().zip(statements);
            self.code.block = id;
            if !self.steps(&plan.steps, &mut statements) {
                continue;
            }
            let end = self.code.block;
            for (target, steps) in terminator.successors_mut().zip(&plan.edges).filter(|edge| !edge.1.is_empty()) {
                self.code.block = self.code.body.add_block();
                let onward = Terminator::Goto(std::mem::replace(target, self.code.block));
                self.steps(steps, &mut statements);
                self.code.end(onward);
            }
            if terminator == Terminator::Return {
                returning.push(end);
            }
            self.code.body.blocks[end].terminator = terminator;
        }
        let handed_back = self.handed_back(self.function);
        if !handed_back.is_empty() {
            let result = self.code.body.add_local(self.code.body.output());
            edit::rename(&mut self.code.body, |local| if local == Local::RESULT { result } else { local });
            self.code.body.locals[Local::RESULT].ty = self.output(self.function, &handed_back);
            for block in returning {
                let fields = [&result].into_iter().chain(&handed_back).map(|&it| Operand::Move(it.into()));
                let fields = fields.chain([Operand::Constant(Ty::UNIT, Value::empty())]).collect();
                self.code.block = block;
                self.code.assign(Local::RESULT, Rvalue::Record { variant: 0, fields });
            }
        }
    }

    /// Tells whether a run goes on after them.
    fn steps(&mut self, steps: &[Step], statements: &mut impl Iterator<Item = (&'p Statement, Statement)>) -> bool {
        for step in steps {
            match step {
                Step::Shuffle(shuffle) => [0, 1].into_iter().for_each(|side| self.refresh(shuffle, side)),
                Step::Statement(known) => {
                    let (original, retyped) = statements.next().expect("each statement has one step");
                    self.code.span = retyped.span;
                    self.statement(&original.kind, retyped.kind, known);
                }
                Step::Stop => return false,
            }
        }
        true
    }

    /// What a path from an old type becomes.
    fn path(&mut self, ty: Ty, path: &[Projection]) -> Path {
        let step = |(ty, step)| {
            let new = self.new.ty(ty);
            let is_copy = step == Projection::Deref && matches!(self.new.program.types[new], TyKind::Tuple(_));
            if is_copy { Projection::Field { variant: 0, index: 0 } } else { step }
        };
        steps(&self.inference.prepared.program, ty, path).map(step).collect()
    }

    fn place(&mut self, local: Local, path: &[Projection]) -> Place {
        Place { local, projections: self.path(self.old.locals[local].ty, path) }
    }

    fn ty(&self, place: &Place) -> Ty {
        self.new.program.place_ty(&self.code.body, place)
    }

    /// Copies of a recursive value share their boxes, so a write makes new ones.
    fn store(&mut self, mut place: Place, value: Rvalue) {
        let last = place.projections.iter().rposition(|&step| step == Projection::Deref);
        let outer = last.map(|last| Place { local: place.local, projections: place.projections[..last].to_vec() });
        let types = &self.new.program.types;
        let content = |outer: &Place| match types[self.ty(outer)] {
            TyKind::Box(content) if !types.is_unsized(content) => Some(content),
            _ => None,
        };
        let Some((content, outer)) = outer.as_ref().and_then(content).zip(outer) else {
            return self.code.assign(place, value);
        };
        let (projections, copy) =
            (place.projections.split_off(outer.projections.len() + 1), self.code.body.add_local(content));
        if !projections.is_empty() {
            self.code.assign(copy, Rvalue::Use(Operand::Copy(place)));
        }
        self.code.assign(Place { local: copy, projections }, value);
        let boxed = self.code.intrinsic(self.ty(&outer), Intrinsic::BoxNew, vec![Operand::Move(copy.into())]);
        self.store(outer, Rvalue::Use(Operand::Move(boxed.into())));
    }

    /// Where one side of a shuffle gets its first share, it takes the other's copy.
    fn refresh(&mut self, shuffle: &Shuffle, side: usize) {
        let Inference { layouts, solution, .. } = self.inference;
        let names = [shuffle.names[side], shuffle.names[1 - side]];
        let layout = names.map(|(local, _): Name| layouts.of(self.old.locals[local].ty));
        let starts = [0, 1].map(|side| &layout[side][names[side].1].path[..]);
        let mut done = 0..0;
        let end = layout[0][names[0].1].inner.end;
        for (index, position) in layout[0].iter().enumerate().take(end).skip(names[0].1) {
            if solution.owns(shuffle.before[side][index])
                || !solution.owns(shuffle.after[side][index])
                || done.contains(&index)
            {
                continue;
            }
            done = position.inner.clone();
            let paths = starts.map(|start| [start, &position.path[starts[0].len()..]].concat());
            self.copy_if_present([names[0].0, names[1].0], paths);
        }
    }

    /// Copies the pointer at the second path to the first. Either both are there or neither is.
    fn copy_if_present(&mut self, locals: [Local; 2], mut paths: [Path; 2]) {
        let program = self.program();
        let walk = |side: usize, paths: &[Path; 2]| {
            Vec::from_iter(steps(program, self.old.locals[locals[side]].ty, &paths[side]))
        };
        let is_nullable =
            |ty| matches!(program.variants(ty), Some([none, some]) if none.fields.is_empty() && some.fields.len() == 1);
        let is_enum = |&(ty, _): &(Ty, Projection)| program.fields(ty, 1).is_some();
        let is_sure = [0, 1].iter().any(|&side| !walk(side, &paths).iter().any(is_enum));
        // Two nullable pointers need no test, unless one lies in another enum that may be in another variant.
        let are_outermost = [0, 1].iter().all(|&side| walk(side, &paths).into_iter().filter(is_enum).count() == 1);
        if let [Some(first), Some(second)] = [0, 1].map(|side| walk(side, &paths).pop())
            && (first == second && is_nullable(first.0) && are_outermost)
        {
            for path in paths.iter_mut() {
                path.pop();
            }
        }
        let tests = walk(1, &paths).into_iter().enumerate().filter(|(_, step)| !is_sure && is_enum(step));
        let (tests, mut after) = (Vec::from_iter(tests), None);
        for (length, (ty, step)) in tests {
            let (Projection::Field { variant, .. }, Some(variants)) = (step, program.variants(ty)) else { continue };
            let wide = self.new.intern(TyKind::Int(IntTy { signed: true, width: Width::Bits(128) }));
            let tested = self.place(locals[1], &paths[1][..length]);
            let value = self.code.compute(wide, Rvalue::Discriminant(tested)).into();
            let (present, otherwise) =
                (self.code.body.add_block(), *after.get_or_insert_with(|| self.code.body.add_block()));
            self.code.end(Terminator::Switch {
                value,
                cases: vec![(variants[variant as usize].discriminant, present)],
                otherwise,
            });
            self.code.block = present;
        }
        let [to, from] = [0, 1].map(|side| self.place(locals[side], &paths[side]));
        self.store(to, Rvalue::Use(Operand::Copy(from)));
        if let Some(after) = after {
            self.code.end(Terminator::Goto(after));
            self.code.block = after;
        }
    }

    /// `statement` is `original`, with the new types in its constants.
    fn statement(&mut self, original: &StatementKind, mut statement: StatementKind, known: &Use) {
        let (program, layouts) = (self.program(), &self.inference.layouts);
        let has_positions = |place: &Place| !layouts.of(program.place_ty(self.old, place)).is_empty();
        let makes_copy = original.destination().is_some_and(has_positions);
        // The source of a move may still have shares to give back.
        for operand in statement.operands_mut() {
            if let Some(place) = operand.place().filter(|place| has_positions(place)) {
                *operand = Operand::Copy(place.clone());
            }
        }
        let is_blind = known.share.is_some_and(|share| !self.inference.solution.owns(share));
        for place in statement.places_mut() {
            let pointer = self.old.locals[place.local].ty;
            *place = match program
                .types
                .pointee(pointer)
                .filter(|_| is_blind && cell_of(program, self.old, place).is_some())
            {
                Some(content) => {
                    Place { local: self.any(content), projections: self.path(content, &place.projections[1..]) }
                }
                None => self.place(place.local, &place.projections),
            };
        }
        let compares_pointers = original.operands().iter().any(|it| is_raw(program, program.operand_ty(self.old, it)));
        match statement {
            StatementKind::Assign(place, Rvalue::Borrow(_, content)) if makes_copy => {
                self.wrap(place, Operand::Copy(content))
            }
            StatementKind::Assign(place, Rvalue::Binary(op, ..)) if compares_pointers => {
                // Rust may have moved the cell between the making of its two names.
                let is_known = known.compares_aliases && program.language == Language::Imp;
                let result = if is_known { Operand::boolean(op == BinaryOp::Eq) } else { self.any(Ty::BOOL).into() };
                self.code.assign(place, Rvalue::Use(result));
            }
            StatementKind::Assign(place, value)
                if self.inference.prepared.holders.holds(program, self.base(original)) =>
            {
                self.store(place, value);
            }
            StatementKind::Call { result, callee: Callee::Intrinsic(Intrinsic::Allocate), mut args, .. } => {
                self.wrap(result, args.remove(0));
            }
            StatementKind::Call { result, callee: Callee::Function(callee), args, site } => {
                self.call(result, callee, args, site)
            }
            other => self.code.push(other),
        }
    }

    /// The old type of the local that a statement writes into.
    fn base(&self, statement: &StatementKind) -> Ty {
        statement.destination().map_or(Ty::UNIT, |place| self.old.locals[place.local].ty)
    }

    fn any(&mut self, ty: Ty) -> Local {
        self.is_exact = false;
        self.code.intrinsic(self.new.ty(ty), Intrinsic::Any, Vec::new())
    }

    /// Makes the stand-in for a pointer.
    fn wrap(&mut self, place: Place, content: Operand) {
        match self.new.program.types[self.ty(&place)] {
            TyKind::Box(_) => self.code.call(place, Callee::Intrinsic(Intrinsic::BoxNew), vec![content]),
            _ => self.code.assign(place, Rvalue::Record { variant: 0, fields: vec![content] }),
        }
    }

    fn call(&mut self, result: Place, function: FunctionId, args: Vec<Operand>, site: Option<SiteId>) {
        let (handed_back, callee) = (self.handed_back(function), Callee::Function(function));
        if handed_back.is_empty() {
            return self.code.push(StatementKind::Call { result, callee, args, site });
        }
        let passed = handed_back.iter().filter_map(|param| args[param.index() - 1].place().cloned());
        let targets: Vec<Place> = [result].into_iter().chain(passed).collect();
        let output = self.output(function, &handed_back);
        let all = Place::from(self.code.body.add_local(output));
        self.code.push(StatementKind::Call { result: all.clone(), callee, args, site });
        for (index, target) in (0..).zip(targets) {
            self.code.assign(target, Rvalue::Use(Operand::Move(all.clone().field(0, index))));
        }
    }
}
