//! Brings a program into the normal form that the other passes rely on:
//!
//! - every cell is the target of a raw pointer, the content of an `UnsafeCell` too;
//! - a raw pointer is followed only as `*local`, and a statement follows at most one;
//! - a place inside a value that holds cells is only copied, borrowed or inspected into a local, or is assigned a
//!   local or a constant;
//! - an argument that holds cells is a local that is moved, and a parameter that holds cells is never assigned;
//! - no constant holds a cell, and no edge leads back to the first block of a body that handles cells.
//!
//! The mutabilities of raw pointers need not agree in it.

use crate::shapes::*;
use crate::{edit, promote};
use aplomb_ir::*;

/// Whether the function itself makes or opens a cell that a rewrite could follow.
pub fn uses_cell(program: &Program, function: FunctionId) -> bool {
    let body = &program.functions[function].body;
    let opens = |place: &Place| {
        let is_cell = |ty| is_inline_cell(program, ty) || (program.language == Language::Imp && is_raw(program, ty));
        steps(program, body.locals[place.local].ty, &place.projections).any(|(ty, _)| is_cell(ty))
    };
    body.statements().any(|statement| {
        matches!(statement, StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Allocate), .. })
            || places(statement).any(opens)
    }) || !promote::targets(program, body).is_empty()
}

pub fn normalise(original: &Program) -> (Program, Holders) {
    let (mut program, holders) = (original.clone(), Holders::default());
    let reached = program.reachable_from(&program.roots);
    for function in program.functions.indices() {
        if reached.contains(&function) {
            allow_for_threads(&mut program.functions[function].body);
            promote::promote(&mut program, function);
        } else {
            program.functions[function].body = Body::new(&[], Ty::UNIT);
        }
    }
    for (&ty, variants) in &mut program.layouts {
        if is_inline_cell(original, ty) {
            let content = &mut variants[0].fields[0];
            *content = program.types.intern(TyKind::RawPtr(Mutability::Mutable, *content));
        }
    }
    for function in reached {
        let body = &program.functions[function].body;
        if body.locals.iter().any(|local| holders.holds(&program, local.ty)) {
            let (code, blocks) = Builder::emptied(edit::prepend(body.clone(), |_| {}));
            let is_model = program.functions[function].origin == Origin::Std;
            let body = Normaliser { program: &program, holders: &holders, code, is_model }.blocks(blocks);
            program.functions[function].body = keep_parameters(&program, &holders, body);
        }
    }
    (program, holders)
}

/// A rewrite follows one thread, so a cell that others share may hold anything.
fn allow_for_threads(body: &mut Body) {
    for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if let StatementKind::Call { callee: Callee::Intrinsic(intrinsic @ Intrinsic::Observe), args, .. } =
            &mut statement.kind
        {
            *intrinsic = Intrinsic::Any;
            args.clear();
        }
    }
}

/// Gives the body a copy of each parameter in which it replaces the name of a cell.
fn keep_parameters(program: &Program, holders: &Holders, mut body: Body) -> Body {
    let is_changed = |&param: &Local| {
        let is_shared = |(ty, _)| matches!(program.types[ty], TyKind::Ref(..) | TyKind::RawPtr(..));
        let is_own = |place: &&Place| {
            place.local == param && !steps(program, body.locals[param].ty, &place.projections).any(is_shared)
        };
        let mut written = body.statements().filter_map(StatementKind::destination).filter(is_own);
        written.any(|place| holders.holds(program, program.place_ty(&body, place)))
    };
    for param in body.params().filter(is_changed).collect::<Vec<_>>() {
        let copy = body.locals.push(body.locals[param].clone());
        edit::rename(&mut body, |local| if local == param { copy } else { local });
        body = edit::prepend(body, |code| code.assign(copy, Rvalue::Use(Operand::Move(param.into()))));
    }
    body
}

struct Normaliser<'a> {
    program: &'a Program,
    holders: &'a Holders,
    code: Builder,
    is_model: bool,
}

impl Normaliser<'_> {
    fn blocks(mut self, blocks: IndexVec<BlockId, Block>) -> Body {
        for (id, Block { statements, mut terminator }) in blocks.into_iter_enumerated() {
            self.code.block = id;
            for Statement { kind, span } in statements {
                self.code.span = span;
                self.statement(kind);
            }
            if let Terminator::Switch { value, .. } = &mut terminator {
                *value = self.simple(value.clone());
            }
            self.code.end(terminator);
        }
        self.code.body
    }

    fn holds(&self, ty: Ty) -> bool {
        self.holders.holds(self.program, ty)
    }

    fn is_in_holder(&self, place: &Place) -> bool {
        self.holds(self.code.body.locals[place.local].ty)
    }

    fn ty(&self, place: &Place) -> Ty {
        self.program.place_ty(&self.code.body, place)
    }

    /// The type of a place as the original program writes it.
    fn original_ty(&self, place: &Place) -> Ty {
        let step = |ty, &step| {
            let part = self.program.project(ty, step).expect("places are validated");
            self.program.types.pointee(part).filter(|_| is_inline_cell(self.program, ty)).unwrap_or(part)
        };
        place.projections.iter().fold(self.code.body.locals[place.local].ty, step)
    }

    fn place(&mut self, original: &Place) -> Place {
        let mut place = Place::from(original.local);
        for &step in &original.projections {
            let ty = self.ty(&place);
            place = match step {
                _ if is_inline_cell(self.program, ty) => self.follow(place.project(step)),
                _ if is_raw(self.program, ty) => self.follow(place),
                _ => place.project(step),
            };
        }
        place
    }

    fn follow(&mut self, pointer: Place) -> Place {
        let local = pointer.as_local();
        Place::from(local.unwrap_or_else(|| self.code.compute(self.ty(&pointer), Rvalue::Use(Operand::Copy(pointer)))))
            .deref()
    }

    fn operand(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Copy(place) => Operand::Copy(self.place(&place)),
            Operand::Move(place) => Operand::Move(self.place(&place)),
            Operand::Constant(ty, value) => self.constant(ty, &value),
        }
    }

    fn temporary(&mut self, operand: Operand) -> Operand {
        let ty = self.program.operand_ty(&self.code.body, &operand);
        Operand::Move(self.code.compute(ty, Rvalue::Use(operand)).into())
    }

    /// A local or a constant, unless it has nothing to do with cells.
    fn simple(&mut self, operand: Operand) -> Operand {
        let operand = self.operand(operand);
        match operand.place() {
            Some(place) if !place.projections.is_empty() && self.is_in_holder(place) => self.temporary(operand),
            _ => operand,
        }
    }

    fn argument(&mut self, operand: Operand) -> Operand {
        match self.simple(operand) {
            Operand::Copy(place) if self.is_in_holder(&place) => self.temporary(Operand::Copy(place)),
            operand => operand,
        }
    }

    fn constant(&mut self, ty: Ty, value: &Value) -> Operand {
        let pointee = self.program.types.pointee(ty).filter(|&target| !self.program.types.is_unsized(target));
        let is_empty = |value: &Value| matches!(value, Value::Sequence(items) if items.is_empty());
        let local = match (value, pointee) {
            _ if !self.holds(ty) || is_empty(value) => return Operand::Constant(ty, value.clone()),
            (Value::Pointer(content), None) if is_empty(content) => return Operand::Constant(ty, value.clone()),
            (Value::Record { variant, fields }, _) => {
                let field_ty = |index| self.program.project(ty, Projection::Field { variant: *variant, index });
                let types = (0..).map_while(field_ty).map(|field| match is_inline_cell(self.program, ty) {
                    true => self.program.types.pointee(field).unwrap_or(field),
                    false => field,
                });
                let fields = types.zip(&**fields).map(|(ty, field)| Operand::Constant(ty, field.clone())).collect();
                let record = self.rvalue(Rvalue::Record { variant: *variant, fields }, ty);
                self.code.compute(ty, record)
            }
            (Value::Pointer(content), Some(target)) if matches!(self.program.types[ty], TyKind::Ref(..)) => {
                let content = self.constant(target, content);
                let content = self.code.compute(target, Rvalue::Use(content));
                self.code.compute(ty, Rvalue::Borrow(Mutability::Shared, content.into()))
            }
            _ => self.code.intrinsic(ty, Intrinsic::Any, Vec::new()),
        };
        Operand::Move(local.into())
    }

    fn rvalue(&mut self, mut value: Rvalue, ty: Ty) -> Rvalue {
        let program = self.program;
        match value {
            Rvalue::Use(operand) => Rvalue::Use(self.operand(operand)),
            Rvalue::Discriminant(place) => Rvalue::Discriminant(self.place(&place)),
            Rvalue::Length(place) => Rvalue::Length(self.place(&place)),
            Rvalue::Borrow(mutability, place) => {
                let place = self.place(&place);
                match cell_of(program, &self.code.body, &place) {
                    Some(cell) if is_raw(program, ty) && place.projections.len() == 1 => Rvalue::Use(cell.into()),
                    // A rewrite reads the cell again before the borrow is used, which would look like a two-phase
                    // borrow. The models have none.
                    Some(_) if self.is_model && is_mutable_reference(program, ty) => {
                        Rvalue::Use(Operand::Move(self.code.compute(ty, Rvalue::Borrow(mutability, place)).into()))
                    }
                    _ => Rvalue::Borrow(mutability, place),
                }
            }
            Rvalue::Record { variant, mut fields } if is_inline_cell(program, ty) => {
                let (content, pointer) = (self.argument(fields.remove(0)), parts(program, ty)[0].1);
                let cell = self.code.intrinsic(pointer, Intrinsic::Allocate, vec![content]);
                Rvalue::Record { variant, fields: vec![Operand::Move(cell.into())] }
            }
            _ => {
                for operand in value.operands_mut() {
                    *operand = self.simple(operand.clone());
                }
                let is_same_cell = |operand| {
                    let source = program.operand_ty(&self.code.body, operand);
                    [source, ty].iter().all(|&it| is_raw(program, it))
                        && program.types.pointee(source) == program.types.pointee(ty)
                };
                match value {
                    Rvalue::Cast(Cast::Pointer, ref operand) if is_same_cell(operand) => Rvalue::Use(operand.clone()),
                    _ => value,
                }
            }
        }
    }

    fn statement(&mut self, mut statement: StatementKind) {
        let target = statement.destination().cloned();
        let ty = target.as_ref().map(|place| self.original_ty(place));
        match (&mut statement, ty) {
            (StatementKind::Assign(_, value), Some(ty)) => *value = self.rvalue(value.clone(), ty),
            (StatementKind::Call { args, .. }, _) => args.iter_mut().for_each(|arg| *arg = self.argument(arg.clone())),
            (check, _) => check.operands_mut().into_iter().for_each(|it| *it = self.simple(it.clone())),
        }
        let is_tangled = |target: &Place| {
            let is_read = aplomb_analyses::places_read(&statement).any(|place| place.local == target.local);
            self.is_in_holder(target) && (is_read || !target.projections.is_empty())
        };
        let Some((target, ty)) = target.filter(is_tangled).zip(ty) else { return self.code.push(statement) };
        let value = self.code.body.add_local(ty);
        if let StatementKind::Assign(place, _) | StatementKind::Call { result: place, .. } = &mut statement {
            *place = value.into();
        }
        self.code.push(statement);
        let target = self.place(&target);
        self.code.assign(target, Rvalue::Use(Operand::Move(value.into())));
    }
}
