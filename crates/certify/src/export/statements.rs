//! Blocks, and the statements other than calls.

use super::Writer;
use super::exposure::{Pointing, is_sequence, lent_locals, pointing};
use super::places::within;
use crate::language::*;
use aplomb_analyses::{Liveness, places_read};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{self as ir, BlockId, Cast, Local, Operand, Projection, Rvalue, StatementKind, Ty, TyKind, Value};
use aplomb_numeric::{Interval, Number, decode};
use std::collections::{BTreeMap, BTreeSet};

/// The locals that only ever hold one constant sequence of integers, or a reference to one, and the range of its items.
pub fn tables(program: &ir::Program, body: &ir::Body) -> BTreeMap<Local, Interval> {
    let mut ranges: BTreeMap<Local, Option<Interval>> = body.params().map(|param| (param, None)).collect();
    for statement in body.statements() {
        let range = match statement {
            StatementKind::Assign(place, Rvalue::Use(Operand::Constant(ty, value))) if place.as_local().is_some() => {
                range_of_items(program, *ty, value)
            }
            StatementKind::Assign(target, Rvalue::Borrow(_, place)) => {
                if !matches!(program.types[program.place_ty(body, target)], TyKind::Ref(ir::Mutability::Shared, _)) {
                    ranges.insert(place.local, None);
                }
                None
            }
            _ => None,
        };
        if let Some(place) = statement.destination() {
            ranges.entry(place.local).and_modify(|known| *known = None).or_insert(range);
        }
    }
    ranges.into_iter().filter_map(|(local, range)| Some((local, range?))).collect()
}

fn range_of_items(program: &ir::Program, ty: Ty, value: &Value) -> Option<Interval> {
    match (value, &program.types[ty]) {
        (Value::Pointer(content), &TyKind::Ref(ir::Mutability::Shared, ty)) => range_of_items(program, ty, content),
        (Value::Sequence(items), _) => {
            let integer = program.integer(program.types.element(ty)?)?;
            items.iter().try_fold(Interval::EMPTY, |range, item| match item {
                Value::Scalar(bits) => Some(range.join(&Interval::point(decode(*bits, integer)))),
                _ => None,
            })
        }
        _ => None,
    }
}

impl Writer<'_> {
    /// Each block keeps its number. Links are dropped as their locals die, so that paths that meet have the same ones.
    pub(super) fn body(&mut self) {
        let (body, lent) = (self.body, lent_locals(self.program, self.body));
        let carriers: BTreeSet<Local> =
            body.locals.indices().filter(|&it| self.holds_links(body.locals[it].ty) && !lent.contains(&it)).collect();
        let liveness = (!carriers.is_empty()).then(|| Liveness::new(body));
        let live_carriers = |block, statement| match &liveness {
            Some(liveness) => &liveness.before(body, block, statement).0 & &carriers,
            None => BTreeSet::new(),
        };
        let mut arriving = vec![BTreeSet::new(); body.blocks.len()];
        arriving[0].extend(body.params().filter(|param| carriers.contains(param)));
        for (id, block) in body.blocks.iter_enumerated() {
            let leaving = live_carriers(id, block.statements.len());
            block.terminator.successors().for_each(|next| arriving[next.index()].extend(&leaving));
        }
        self.blocks.resize(body.blocks.len(), Block::default());
        for (id, block) in body.blocks.iter_enumerated() {
            self.current = id.index();
            self.unlink_all(&arriving[id.index()] - &live_carriers(id, 0));
            for (index, ir::Statement { kind, .. }) in block.statements.iter().enumerate() {
                self.temporaries = 0;
                self.statement(kind);
                let mentioned = places_read(kind).chain(kind.destination()).map(|place| place.local);
                let mentioned: BTreeSet<Local> = mentioned.filter(|local| carriers.contains(local)).collect();
                if !mentioned.is_empty() {
                    self.unlink_all(&mentioned - &live_carriers(id, index + 1));
                }
            }
            self.terminator(&block.terminator);
        }
    }

    fn unlink_all(&mut self, locals: BTreeSet<Local>) {
        locals.into_iter().for_each(|local| self.emit(Statement::Unlink { path: path(&[local.raw()]) }));
    }

    fn terminator(&mut self, terminator: &ir::Terminator) {
        match terminator {
            ir::Terminator::Goto(target) => self.branch(vec![(Vec::new(), target.index())]),
            ir::Terminator::Switch { value, cases, otherwise } => self.switch(value, cases, *otherwise),
            ir::Terminator::Return if self.outside.contains(&Local::RESULT) => self.forget(Place::slot(0)),
            ir::Terminator::Return => {}
            ir::Terminator::Unreachable => self.branch(Vec::new()),
        }
    }

    /// Cuts the type's range into runs of values that have one target.
    fn switch(&mut self, operand: &Operand, cases: &[(u128, BlockId)], otherwise: BlockId) {
        let integer = self.program.integer(self.ty(operand)).expect("a switch is on an integer");
        let (value, range) = (self.integer(operand), Interval::of(integer));
        let cases: BTreeMap<Number, BlockId> =
            cases.iter().rev().map(|&(bits, to)| (decode(bits, integer), to)).collect();
        let starts =
            cases.keys().flat_map(|&case| [case, case + 1]).chain([range.low()]).filter(|&it| range.contains(it));
        let target = |start| cases.get(&start).copied().unwrap_or(otherwise);
        let mut starts = Vec::from_iter(starts.collect::<BTreeSet<Number>>());
        starts.dedup_by_key(|start| target(*start));
        let arms = starts.iter().enumerate().map(|(index, &start)| {
            let from = (index > 0).then(|| value.clone().offset(-start));
            let until = starts.get(index + 1).map(|&next| (-&value).offset(next - 1));
            (from.into_iter().chain(until).collect(), target(start).index())
        });
        self.branch(arms.collect());
    }

    fn equals(&mut self, condition: &Operand, expected: bool) -> Condition {
        let value = self.integer(condition);
        vec![if expected { value.offset(-1) } else { -&value }]
    }

    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Assign(target, value) => {
                self.rvalue(self.place(target), self.program.place_ty(self.body, target), value);
            }
            StatementKind::Call { result, callee, args, site } => self.call(result, *callee, args, *site),
            &StatementKind::Check { ref condition, expected, kind, site } => {
                let condition = self.equals(condition, expected);
                self.emit(Statement::Check { condition, failure: Failure { site, kind } });
            }
            StatementKind::Assume { condition, expected } => {
                let condition = self.equals(condition, *expected);
                self.emit(Statement::Assume { condition });
            }
        }
    }

    /// The result is arbitrary, and so is whatever the operands could change.
    pub(super) fn opaque<'o>(&mut self, target: Place, operands: impl IntoIterator<Item = &'o Operand>) {
        operands.into_iter().for_each(|operand| self.release(operand));
        self.forget(target);
    }

    fn rvalue(&mut self, target: Place, ty: Ty, rvalue: &Rvalue) {
        let first = rvalue.operands().first().and_then(|operand| self.program.integer(self.ty(operand)));
        match (rvalue, first, self.program.integer(ty)) {
            (Rvalue::Use(operand), ..) => match self.item_range(operand) {
                Some(range) => self.write_integer(target, |this, path| {
                    this.forget(path.clone().into());
                    this.emit(Statement::Assume {
                        condition: within(&Sum::atom(path.clone()), range.low(), range.high()),
                    });
                }),
                None => self.store(target, operand),
            },
            (Rvalue::Unary(op, operand), Some(integer), _) => {
                let value = self.integer(operand);
                self.write_integer(target, |this, path| this.unary(path, *op, value, integer));
            }
            (Rvalue::Binary(op, left, right), Some(integer), _) => {
                let (left, right) = (self.integer(left), self.integer(right));
                self.write_integer(target, |this, path| this.binary(path, *op, left, right, integer));
            }
            (Rvalue::Cast(Cast::Numeric, operand), Some(from), Some(to)) => {
                let value = self.integer(operand);
                self.write_integer(target, |this, path| this.convert(path, value, Interval::of(from), to));
            }
            (Rvalue::Cast(Cast::Pointer, operand), ..) => self.cast_pointer(target, ty, operand),
            (Rvalue::Borrow(_, source), ..) => {
                self.point_to(target, ty, self.place(source), self.program.place_ty(self.body, source));
            }
            (Rvalue::Record { variant, fields }, ..) => self.build(target, ty, |this, record| {
                this.set_variant(record.clone(), ty, *variant);
                for (index, field) in (0..).zip(fields) {
                    this.store(this.field(record.clone(), ty, *variant, index), field);
                }
            }),
            (Rvalue::Discriminant(source), _, Some(integer)) => self.discriminant(target, source, integer),
            (Rvalue::Length(source), ..) => {
                let length = self.length(self.place(source), self.program.place_ty(self.body, source));
                self.assign(target, length);
            }
            _ => self.opaque(target, rvalue.operands()),
        }
    }

    fn item_range(&self, operand: &Operand) -> Option<Interval> {
        let place = operand.place().filter(|place| matches!(place.projections.last(), Some(Projection::Index(_))))?;
        self.tables.get(&place.local).copied()
    }

    fn discriminant(&mut self, target: Place, source: &ir::Place, integer: ir::Integer) {
        let ty = self.program.place_ty(self.body, source);
        match (self.discriminants(ty), self.program.variants(ty)) {
            (Some(all), _) => {
                let range = all.into_iter().fold(Interval::EMPTY, |range, it| range.join(&Interval::point(it)));
                let value = Sum::atom(self.fetch(self.place(source).part(DISCRIMINANT)));
                self.assume_within(&value, range.low(), range.high());
                self.write_integer(target, |this, path| this.convert(path, value, range, integer));
            }
            (_, Some([only])) => self.assign(target, Sum::constant(decode(only.discriminant, integer))),
            _ => self.forget(target),
        }
    }

    /// Makes a pointer of type `ty` to `source`, which has the type `pointee` or is another kind of sequence.
    pub(super) fn point_to(&mut self, target: Place, ty: Ty, source: Place, pointee: Ty) {
        match pointing(self.program, ty) {
            Pointing::Copy if is_sequence(self.program, pointee) => {
                let length = self.length(source, pointee);
                self.sequence_of_length(target, length);
            }
            Pointing::Copy => self.build(target, Ty::UNIT, |this, reference| {
                this.emit(Statement::Copy { target: reference.clone().part(CONTENT), source });
                this.unlink(reference, pointee);
            }),
            Pointing::Link => self.emit(Statement::Borrow { target, source }),
            Pointing::Outside => self.forget(target),
        }
    }

    /// Makes a pointer to a sequence.
    pub(super) fn sequence_of_length(&mut self, target: Place, length: Sum) {
        self.build(target, Ty::UNIT, |this, pointer| this.assign(pointer.part(CONTENT).part(LENGTH), length));
    }

    fn cast_pointer(&mut self, target: Place, ty: Ty, operand: &Operand) {
        let (program, from) = (self.program, self.ty(operand));
        let is_alike = |old, new| old == new || (is_sequence(program, old) && is_sequence(program, new));
        let is_followed = pointing(program, ty) == Pointing::Copy || pointing(program, from) == Pointing::Link;
        match (program.types.pointee(from), program.types.pointee(ty)) {
            (Some(old), Some(new))
                if is_alike(old, new) && is_followed && pointing(program, ty) != Pointing::Outside =>
            {
                let pointer = self.operand(operand);
                self.point_to(target, ty, self.pointee(pointer, from), old);
            }
            _ => self.opaque(target, [operand]),
        }
    }
}
