//! References, arrays and `alias`.

use super::Lowering;
use super::layout::{CELL, LENGTH, NULL, SLOTS};
use crate::AliasMode;
use crate::syntax::Expr;
use aplomb_ir::*;

impl<'t> Lowering<'_, 't> {
    fn is_nullable(&self, ty: Ty) -> bool {
        self.program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Enum)
    }

    fn fields(&self, ty: Ty, variant: u32) -> Vec<Ty> {
        self.program.fields(ty, variant).unwrap_or_default().to_vec()
    }

    /// [`NULL`] or [`CELL`].
    pub(super) fn nullness(&mut self, reference: &Place) -> Operand {
        if !self.is_nullable(self.place_ty(reference)) {
            return self.integer(CELL.into());
        }
        self.code.compute(self.layouts.integer, Rvalue::Discriminant(reference.clone())).into()
    }

    pub(super) fn new_cell(&mut self, ty: Ty, content: Operand) -> Local {
        if !self.is_nullable(ty) {
            return self.code.intrinsic(ty, Intrinsic::Allocate, vec![content]);
        }
        let cell = self.new_cell(self.fields(ty, CELL)[0], content);
        self.code.compute(ty, Rvalue::Record { variant: CELL, fields: vec![cell.into()] })
    }

    /// What a reference names, for the use at `expr`.
    pub(super) fn content(&mut self, reference: Place, expr: &Expr) -> Place {
        let check = self.requirement(expr, self.options.check_null.then_some(CheckKind::Null));
        if !self.is_nullable(self.place_ty(&reference)) {
            self.require(Operand::boolean(true), check);
            return reference.deref();
        }
        let nullness = self.nullness(&reference);
        let is_cell = self.code.compare(BinaryOp::Eq, nullness, self.integer(CELL.into()));
        self.require(is_cell, check);
        reference.field(CELL, 0).deref()
    }

    pub(super) fn new_array(&mut self, ty: Ty, length: Operand) -> Local {
        let pointer = self.fields(ty, 0)[SLOTS as usize];
        let types = &self.program.types;
        let boxed = types.pointee(pointer).expect("an array points to its slots");
        let element = types.pointee(boxed).and_then(|slice| types.element(slice)).expect("slots are a boxed slice");
        let zero = self.zero(element);
        let count = self.code.compute(Ty::USIZE, Rvalue::Cast(Cast::Numeric, length.clone()));
        let slots = self.code.intrinsic(boxed, Intrinsic::SeqRepeat, vec![zero, count.into()]);
        let slots = self.new_cell(pointer, slots.into());
        self.code.compute(ty, Rvalue::Record { variant: 0, fields: vec![length, slots.into()] })
    }

    fn zero(&mut self, ty: Ty) -> Operand {
        match self.program.adt(ty).map(|adt| adt.kind) {
            None if ty == self.layouts.integer => self.integer(0),
            Some(AdtKind::Struct) => self.new_array(ty, self.integer(0)).into(),
            // A tuple, or `null`.
            _ => {
                let fields = self.fields(ty, 0).into_iter().map(|field| self.zero(field)).collect();
                self.code.compute(ty, Rvalue::Record { variant: 0, fields }).into()
            }
        }
    }

    pub(super) fn slot(&mut self, array: Place, index: Operand, expr: &Expr) -> Place {
        let check = self.requirement(expr, Some(CheckKind::Index));
        let length = Operand::Copy(array.clone().field(0, LENGTH));
        for (relation, bound) in [(BinaryOp::Ge, self.integer(0)), (BinaryOp::Lt, length)] {
            let is_inside = self.code.compare(relation, index.clone(), bound);
            self.require(is_inside, check);
        }
        let index = self.code.compute(Ty::USIZE, Rvalue::Cast(Cast::Numeric, index));
        array.field(0, SLOTS).deref().deref().project(Projection::Index(index))
    }

    pub(super) fn alias(&mut self, left: &Expr<'t>, right: &Expr<'t>, expr: &Expr) {
        let kind = match self.options.alias {
            AliasMode::Check => Some(CheckKind::Alias),
            AliasMode::Trust => None,
            AliasMode::Ignore => return,
        };
        let (left, right, check) = (self.place(left), self.place(right), self.requirement(expr, kind));
        self.require_same(left, right, check);
    }

    fn require_same(&mut self, left: Place, right: Place, check: Option<CheckId>) {
        let ty = self.place_ty(&left);
        if self.is_nullable(ty) {
            let (first, second) = (self.nullness(&left), self.nullness(&right));
            let are_alike = self.code.compare(BinaryOp::Eq, first, second);
            self.require(are_alike, check);
            let [null, both_null, cells, after] = [(); 4].map(|()| self.code.body.add_block());
            // The second test always agrees with the first. It tells the analyses that both are null.
            for (side, next, otherwise) in [(&left, null, cells), (&right, both_null, self.code.body.add_block())] {
                let value = self.nullness(side);
                self.code.end(Terminator::Switch { value, cases: vec![(NULL.into(), next)], otherwise });
                self.code.block = next;
            }
            self.code.end(Terminator::Goto(after));
            self.code.block = cells;
            self.require_same(left.field(CELL, 0), right.field(CELL, 0), check);
            self.code.end(Terminator::Goto(after));
            self.code.block = after;
        } else if let Some(fields) = self.program.fields(ty, 0) {
            for index in 0..fields.len() as u32 {
                self.require_same(left.clone().field(0, index), right.clone().field(0, index), check);
            }
        } else {
            let are_equal = self.code.compare(BinaryOp::Eq, Operand::Copy(left), Operand::Copy(right));
            self.require(are_equal, check);
        }
    }
}
