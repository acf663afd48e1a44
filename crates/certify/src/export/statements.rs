//! Blocks, and the statements other than calls.

use super::Writer;
use super::constants::is_shared;
use super::exposure::{Pointing, is_sequence, lent_locals, pointing};
use crate::language::*;
use aplomb_analyses::{Liveness, bases, places_read};
use aplomb_ir::{self as ir, BlockId, Cast, Local, Operand, Projection, Rvalue, StatementKind, Ty, TyKind};
use aplomb_numeric::{Interval, Number, decode};
use std::collections::{BTreeMap, BTreeSet};

/// The block, and the position in it, at which each statement of the IR starts.
type Starts = BTreeMap<(BlockId, usize), (usize, usize)>;

impl Writer<'_> {
    /// Each block keeps its number. Links are dropped as their locals die, so that paths that meet have the same ones.
    pub(super) fn body(&mut self) -> Starts {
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
            for next in block.terminator.successors() {
                arriving[next.index()].extend(&leaving);
            }
        }
        self.blocks.resize(body.blocks.len(), Block::default());
        let mut starts = Starts::new();
        for id in self.constants.entered_blocks() {
            let block = &body.blocks[id];
            self.current = id.index();
            if id.index() == 0 {
                self.hand_out_parameters();
            }
            self.unlink_all(&arriving[id.index()] - &live_carriers(id, 0));
            for (index, ir::Statement { kind, .. }) in block.statements.iter().enumerate() {
                starts.insert((id, index), (self.current, self.blocks[self.current].statements.len()));
                self.temporaries = 0;
                self.statement(kind);
                let mentioned = places_read(kind).chain(kind.destination()).map(|place| place.local);
                let mentioned: BTreeSet<Local> = mentioned.filter(|local| carriers.contains(local)).collect();
                if !mentioned.is_empty() {
                    self.unlink_all(&mentioned - &live_carriers(id, index + 1));
                }
            }
            match self.constants.taken(&block.terminator) {
                Some(only) => self.branch(vec![(Vec::new(), only.index())]),
                None => self.terminator(&block.terminator),
            }
        }
        starts
    }

    /// The caller has put these in their slots, but the function keeps them outside.
    fn hand_out_parameters(&mut self) {
        for param in self.body.params() {
            if self.outside.contains(&param) {
                self.hand_out(&Place::slot(param.raw()), self.body.locals[param].ty);
            }
        }
    }

    fn unlink_all(&mut self, locals: BTreeSet<Local>) {
        for local in locals {
            self.emit(Statement::Unlink { path: path(&[local.raw()]) });
        }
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
        self.hand_out_for(statement);
        match statement {
            StatementKind::Assign(target, value) => {
                self.write(target, |this, target, ty| this.rvalue(target, ty, value))
            }
            StatementKind::Call { result, callee, args, site } => {
                self.write(result, |this, target, ty| this.call(target, ty, *callee, args, *site));
            }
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

    /// Lets `fill` give a place its value, and hands out the structs in that if the place is outside.
    fn write(&mut self, place: &ir::Place, fill: impl FnOnce(&mut Self, Place, Ty)) {
        let (target, ty) = (self.place(place), self.program.place_ty(self.body, place));
        if matches!(target, Place::Direct { .. }) || !self.holds_pooled(ty) {
            return fill(self, target, ty);
        }
        self.build(target.clone(), ty, |this, value| {
            fill(this, value.clone(), ty);
            let is_inside = this.is_inside(&target);
            this.when(vec![-&is_inside], |this| this.hand_out(&value, ty));
        });
    }

    /// The result is arbitrary, and so is whatever the operands could change.
    pub(super) fn opaque<'o>(&mut self, target: Place, operands: impl IntoIterator<Item = &'o Operand>) {
        for operand in operands {
            self.release(operand);
        }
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
            (Rvalue::Cast(Cast::Erase, operand), ..) => self.erase(target, ty, operand),
            (Rvalue::Borrow(_, source), ..) => {
                let (pointee, holder) =
                    (self.program.place_ty(self.body, source), bases(self.program, self.body, source).last());
                let source = self.place(source);
                self.point_to(target, ty, source, pointee, holder);
            }
            (Rvalue::Array(_) | Rvalue::Repeat(_), ..) if let Some(length) = self.tuple_length(ty) => {
                self.build(target, ty, |this, array| {
                    for (index, item) in (0..length).zip(rvalue.operands().into_iter().cycle()) {
                        this.store(array.clone().part(FIRST_FIELD + index), item);
                    }
                });
            }
            (Rvalue::Record { variant, fields }, ..) => self.build(target, ty, |this, record| {
                this.set_variant(record.clone(), ty, *variant);
                for (index, field) in (0..).zip(fields) {
                    this.store(this.field(record.clone(), ty, *variant, index), field);
                }
            }),
            (Rvalue::Discriminant(source), _, Some(integer)) => self.discriminant(target, source, integer),
            (Rvalue::Length(source), ..) => {
                let sequence = self.place(source);
                let length = self.length(sequence, self.program.place_ty(self.body, source));
                self.assign(target, length);
            }
            _ => self.opaque(target, rvalue.operands()),
        }
    }

    fn item_range(&self, operand: &Operand) -> Option<Interval> {
        let place = operand.place().filter(|place| matches!(place.projections.last(), Some(Projection::Index(_))))?;
        self.constants.table(place.local)
    }

    fn discriminant(&mut self, target: Place, source: &ir::Place, integer: ir::Integer) {
        let (place, ty) = (self.place(source), self.program.place_ty(self.body, source));
        match (self.stored_discriminant(place, ty), self.program.variants(ty)) {
            (Some((value, range)), _) => {
                self.write_integer(target, |this, path| this.convert(path, value, range, integer));
            }
            (_, Some([only])) => self.assign(target, Sum::constant(decode(only.discriminant, integer))),
            _ => self.forget(target),
        }
    }

    /// Makes a pointer of type `ty` to `source`, which has the type `pointee` or is another kind of sequence. `holder` is
    /// the type of what the source is a part or the target of.
    pub(super) fn point_to(&mut self, target: Place, ty: Ty, source: Place, pointee: Ty, holder: Option<Ty>) {
        match pointing(self.program, ty) {
            Pointing::Copy if is_sequence(self.program, pointee) => {
                let length = self.length(source.clone(), pointee);
                let shows_items = is_shared(self.program, ty) && self.has_items(pointee, holder);
                self.build(target, Ty::UNIT, |this, pointer| {
                    let content = pointer.part(CONTENT);
                    if shows_items {
                        this.emit(Statement::Copy { target: content.clone(), source });
                    }
                    this.assign(content.part(LENGTH), length);
                });
            }
            // A `match` on `&self` reads through such a reference, so its one link is kept.
            Pointing::Copy if pointing(self.program, pointee) == Pointing::Link => {
                self.build(target, ty, |this, reference| this.copy(&reference.part(CONTENT), &source, pointee));
            }
            Pointing::Copy => self.build(target, Ty::UNIT, |this, reference| {
                // The copy has no links, so to its readers their targets are outside.
                if this.holds_links(pointee) {
                    this.hand_out(&source, pointee);
                }
                this.copy(&reference.clone().part(CONTENT), &source, pointee);
                this.unlink(reference, pointee);
            }),
            Pointing::Link => self.emit(Statement::Borrow { target, source }),
            Pointing::Outside => {
                self.hand_out(&source, pointee);
                self.forget(target);
            }
        }
    }

    /// A shared reference to a trait object keeps its type's tag, and nothing else.
    fn erase(&mut self, target: Place, ty: Ty, operand: &Operand) {
        self.opaque(target.clone(), [operand]);
        let concrete = self.program.types.pointee(self.ty(operand)).filter(|_| is_shared(self.program, ty));
        if let Some(concrete) = concrete.filter(|&it| !matches!(self.program.types[it], TyKind::Dyn(_)))
            && let Some(&tag) = self.exporter.tags.get(&concrete)
            && self.program.types.pointee(ty).is_some_and(|it| matches!(self.program.types[it], TyKind::Dyn(_)))
        {
            self.assign(target.part(CONTENT).part(DISCRIMINANT), Sum::constant(tag));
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
                self.point_to(target, ty, self.pointee(pointer, from), old, Some(from));
            }
            _ => self.opaque(target, [operand]),
        }
    }
}
