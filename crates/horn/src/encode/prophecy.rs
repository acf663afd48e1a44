//! Starts and ends borrows.
//!
//! A prophecy starts as a mere name. If its borrow ends before anything looks at it, the name is *bound* to the last
//! value, and the solver never hears of it. Otherwise it is *forced*: bound to fresh variables, which the end of the
//! borrow then equates with the last value.

use super::Encoder;
use super::value::{Items, ProphecyId, Source, Value};
use crate::shape::Shape;
use crate::unit::Origin;
use aplomb_ir::Ty;
use aplomb_smt::Term;

impl Encoder<'_> {
    pub(super) fn new_prophecy(&mut self) -> ProphecyId {
        self.prophecies += 1;
        self.prophecies
    }

    /// The borrow of a place that holds `current`, and what the place holds from then on.
    pub(super) fn lend(&mut self, current: Value, ty: Ty) -> (Value, Value) {
        let id = self.new_prophecy();
        let (current, last) = if self.program.types.element(ty).is_some() {
            let (length, items) = self.sequence(&current, ty);
            (Value::Sequence(length.clone(), items), Value::Sequence(length, Items::from(Source::Lent(id))))
        } else {
            (self.fixed(current, ty), Value::Prophecy(id))
        };
        (Value::borrow(current, last.clone()), last)
    }

    /// A value that is the same at each read.
    pub(super) fn fixed(&mut self, value: Value, ty: Ty) -> Value {
        if matches!(value, Value::Unknown) { self.fresh(ty, "") } else { value }
    }

    /// Looks through the prophecies that are bound.
    pub(super) fn follow(&self, value: &Value) -> Value {
        let mut value = value;
        while let Value::Prophecy(id) = value
            && let Some(bound) = self.state.bindings.get(id)
        {
            value = bound;
        }
        value.clone()
    }

    /// Gives a value that is no prophecy, and is `Unknown` only if its type is not followed.
    pub(super) fn force(&mut self, value: &Value, ty: Ty) -> Value {
        match self.follow(value) {
            Value::Prophecy(id) => {
                let fresh = self.fresh(ty, "");
                self.state.bindings.insert(id, fresh.clone());
                fresh
            }
            value => self.fixed(value, ty),
        }
    }

    /// Ends the borrows that a value owns, in the runs where `guard` holds.
    pub(super) fn end_borrows(&mut self, value: &Value, ty: Ty, guard: &Term) {
        if !self.survey.shapes.holds_borrow(ty) || matches!(value, Value::Unknown) || guard.as_bool() == Some(false) {
            return;
        }
        match self.survey.shapes.of(ty) {
            Shape::Borrow(target) => {
                let [current, last] = self.pair(value, ty);
                self.equate(&last, &current, target, guard);
            }
            Shape::Transparent(content) => self.end_borrows(value, content, guard),
            Shape::Record(variants) => {
                for variant in 0..variants {
                    let (is_there, fields) = self.variant(value, ty, variant);
                    for (field, &ty) in fields.iter().zip(self.field_types(ty, variant)) {
                        self.end_borrows(field, ty, &guard.and(&is_there));
                    }
                }
            }
            Shape::Scalar | Shape::Sequence(_) | Shape::Untracked => {}
        }
    }

    /// Assumes that two values are equal if `guard` holds, as far as they are followed.
    pub(super) fn equate(&mut self, left: &Value, right: &Value, ty: Ty, guard: &Term) {
        let (left, right) = (self.follow(left), self.follow(right));
        let is_certain = self.decided(guard);
        for (side, other) in [(&left, &right), (&right, &left)] {
            if let (Value::Prophecy(id), Some(true)) = (side, is_certain)
                && self.bind(*id, other)
            {
                return;
            }
        }
        if is_certain == Some(false) || left == Value::Unknown || right == Value::Unknown {
            return;
        }
        match self.peel(ty) {
            (ty, Shape::Scalar) => {
                let (left, right) = (self.scalar(&left, ty), self.scalar(&right, ty));
                self.assume_equal(&left, &right, guard);
            }
            (ty, Shape::Record(_)) if self.survey.shapes.is_recursive(ty) => {
                for (left, right) in self.measures(&left, ty, guard).iter().zip(&self.measures(&right, ty, guard)) {
                    self.assume_equal(left, right, guard);
                }
            }
            (ty, Shape::Record(variants)) => self.equate_records(&left, &right, ty, variants, guard),
            (ty, Shape::Sequence(element)) => self.equate_sequences(&left, &right, ty, element, guard),
            (ty, Shape::Borrow(target)) => {
                for (left, right) in self.pair(&left, ty).iter().zip(&self.pair(&right, ty)) {
                    self.equate(left, right, target, guard);
                }
            }
            (_, Shape::Untracked | Shape::Transparent(_)) => {}
        }
    }

    fn equate_records(&mut self, left: &Value, right: &Value, ty: Ty, variants: u32, guard: &Term) {
        let (left, right) = (self.open(left, ty), self.open(right, ty));
        if let (Value::Record(left, _), Value::Record(right, _)) = (&left, &right) {
            self.assume_equal(left, right, guard);
        }
        for variant in 0..variants {
            let ((_, left), (is_there, right)) = (self.variant(&left, ty, variant), self.variant(&right, ty, variant));
            for ((left, right), &ty) in left.iter().zip(&right).zip(self.field_types(ty, variant)) {
                self.equate(left, right, ty, &guard.and(&is_there));
            }
        }
    }

    fn equate_sequences(&mut self, last: &Value, current: &Value, ty: Ty, element: Ty, guard: &Term) {
        let ((last_length, last), (length, items)) = (self.sequence(last, ty), self.sequence(current, ty));
        self.assume_equal(&last_length, &length, guard);
        let last = last.settled(&self.state.bindings);
        if let (Source::Lent(id), Some(true)) = (&last.source, self.decided(guard))
            && self.bind(*id, &Value::Sequence(length, items.clone()))
        {
            return;
        }
        for index in self.known_indices(ty, element) {
            let (left, right) = (self.element(&last, &index, element), self.element(&items, &index, element));
            self.equate(&left, &right, element, guard);
        }
    }

    /// False if the value holds the prophecy itself.
    fn bind(&mut self, id: ProphecyId, value: &Value) -> bool {
        let value = value.settled(&self.state.bindings);
        !value.mentions(&|inner| inner == id) && self.state.bindings.insert(id, value).is_none()
    }

    pub(super) fn assume_equal(&mut self, left: &Term, right: &Term, guard: &Term) {
        self.assume(guard.implies(&left.equals(right)), Origin::Assumption);
    }
}
