//! Reads an element by going through the history of its sequence.

use super::Encoder;
use super::value::{Items, Read, Source, Value};
use crate::shape::Shape;
use crate::unit::Origin;
use aplomb_ir::Ty;
use aplomb_smt::{Encoding, Op, Sort, Term};
use std::cell::RefCell;

/// With how many earlier reads of arbitrary contents a new one is compared.
const COMPARED_READS: usize = 6;
/// The most cases into which a read of a table is split. Of a larger table only the bounds are known.
const MOST_CASES: usize = 64;

impl Encoder<'_> {
    /// The result means something only if `index` is in bounds.
    pub(super) fn element(&mut self, items: &Items, index: &Term, ty: Ty) -> Value {
        if !self.survey.shapes.follows_elements(ty) {
            return Value::Unknown;
        }
        let position = index.as_int().and_then(|index| usize::try_from(index).ok());
        match &items.source {
            Source::Arbitrary(reads) => self.read_arbitrary(reads, index, ty),
            Source::Listed(elements) => match position {
                Some(position) => elements.get(position).cloned().unwrap_or(Value::Unknown),
                None => self.select(elements, index, ty),
            },
            Source::Constant(elements) => match position {
                Some(position) => elements.get(position).map_or(Value::Unknown, |it| self.constant(ty, it)),
                None => self.read_table(elements, index, ty),
            },
            Source::Repeated(element) => element.clone(),
            Source::Shifted(inner, offset) => self.element(inner, &shifted(index, offset), ty),
            Source::Joined(first, at, second) => {
                let is_first = if index == at { Term::bool(false) } else { index.lt(at) };
                self.read_either(&is_first, first, second, index, ty)
            }
            Source::Either(condition, first, second) => self.read_either(condition, first, second, index, ty),
            Source::Stored(_, at, element) if at == index => element.clone(),
            Source::Stored(before, at, element) => {
                let before = self.element(before, index, ty);
                self.choose(&index.equals(at), element, &before, ty)
            }
            Source::Lent(id) => {
                // The length of a prophecy is kept beside its items.
                self.state.bindings.entry(*id).or_insert_with(|| Value::Sequence(Term::int(0), Items::arbitrary()));
                self.element(&items.settled(&self.state.bindings), index, ty)
            }
        }
    }

    fn read_either(&mut self, condition: &Term, first: &Items, second: &Items, index: &Term, ty: Ty) -> Value {
        if let Some(holds) = self.decided(condition) {
            return self.element(if holds { first } else { second }, index, ty);
        }
        let (first, second) = (self.element(first, index, ty), self.element(second, index, ty));
        self.choose(condition, &first, &second, ty)
    }

    /// Ackermann's reduction: a fresh value, unless the index equals one that was read before.
    fn read_arbitrary(&mut self, reads: &RefCell<Vec<Read>>, index: &Term, ty: Ty) -> Value {
        if let Some(same) = reads.borrow().iter().find(|read| read.index == *index) {
            return same.value.clone();
        }
        let mut value = self.fresh(ty, "");
        let epoch = self.epoch;
        for read in reads.borrow().iter().rev().filter(|read| read.epoch == epoch).take(COMPARED_READS) {
            if base(index) != base(&read.index) {
                value = self.choose(&index.equals(&read.index), &read.value, &value, ty);
            }
        }
        reads.borrow_mut().push(Read { index: index.clone(), value: value.clone(), epoch });
        value
    }

    fn select(&mut self, elements: &[Value], index: &Term, ty: Ty) -> Value {
        let ends: Vec<usize> = (1..elements.len()).filter(|&end| elements[end - 1] != elements[end]).collect();
        let Some(last) = elements.last().filter(|_| ends.len() < MOST_CASES) else { return Value::Unknown };
        let earlier = |later, &end: &usize| self.choose(&index.lt(&Term::int(end)), &elements[end - 1], &later, ty);
        ends.iter().rev().fold(last.clone(), earlier)
    }

    fn read_table(&mut self, table: &[aplomb_ir::Value], index: &Term, ty: Ty) -> Value {
        if table.len() > MOST_CASES && self.peel(ty).1 != Shape::Scalar {
            return Value::Unknown;
        }
        self.steps += table.len() / 16;
        let elements: Vec<Value> = table.iter().map(|element| self.constant(ty, element)).collect();
        let exact = self.select(&elements, index, ty);
        let numbers = elements.iter().filter_map(|it| if let Value::Scalar(term) = it { term.as_int() } else { None });
        let (Value::Unknown, Some(least), Some(greatest)) = (&exact, numbers.clone().min(), numbers.max()) else {
            return exact;
        };
        let integer = self.integer(self.peel(ty).0);
        let value = self.variable("", Sort::Int, |value| Encoding::in_range(integer, value));
        let bounds = value.ge(&Term::int(least.clone())).and(&value.le(&Term::int(greatest.clone())));
        self.assume(bounds, Origin::Assumption);
        Value::Scalar(value)
    }
}

fn shifted(index: &Term, offset: &Term) -> Term {
    if offset.op() == Some(&Op::Sub) && offset.args() == std::slice::from_ref(index) {
        return Term::int(0);
    }
    if index.is_literal() { offset.plus(index) } else { index.plus(offset) }
}

/// A sum without its constant. Two different indices with one base are never equal.
fn base(index: &Term) -> &[Term] {
    match (index.op(), index.args()) {
        _ if index.is_literal() => &[],
        (Some(Op::Add), [rest @ .., last]) if last.is_literal() => rest,
        _ => std::slice::from_ref(index),
    }
}
