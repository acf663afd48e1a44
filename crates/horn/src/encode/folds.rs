//! Recursive types, abstracted to folds. Spacer finds no invariants over datatypes, but does over their *measures*:
//! the variant at the top, the number of nodes, and the sum of each integer field over all nodes.
//!
//! ```text
//! enum List { Cons(i32, Box<List>), Nil }       a list is (variant, size, sum)
//! match list { Cons(x, rest) => ..              size = 1 + size(rest)   sum = x + sum(rest)
//! ```

use super::Encoder;
use super::fresh::{named, or_zero};
use super::value::{Folded, Shared, Value};
use crate::shape::Shape;
use aplomb_ir::{Integer, Ty};
use aplomb_smt::{Sort, Term};
use std::cell::OnceCell;

/// The most fields that are summed.
const MOST_SUMS: usize = 4;

/// What one node holds. Each term is zero in the runs where its variant is not there.
#[derive(Default)]
struct Node {
    integers: Vec<Term>,
    /// The measures of each child, without its variant.
    children: Vec<Vec<Term>>,
}

pub(super) fn folded(measures: Vec<Term>) -> Value {
    Value::Folded(Shared::new(Folded { measures, unfolded: OnceCell::new() }))
}

impl Encoder<'_> {
    pub(super) fn fresh_folded(&mut self, ty: Ty, name: &str) -> Value {
        let tag = self.fresh_tag(self.variant_count(ty), name);
        let size = self.variable(&named(name, |name| format!("size({name})")), Sort::Int, |it| it.ge(&Term::int(0)));
        let (mut measures, mut summands) = (vec![tag, size], Vec::new());
        self.summands(ty, name, &mut summands);
        for (integer, name) in summands.into_iter().take(MOST_SUMS) {
            let is_unsigned = matches!(integer, Integer::Machine { signed: false, .. });
            let range = |sum: &Term| Term::bool(is_unsigned).implies(&sum.ge(&Term::int(0)));
            measures.push(self.variable(&named(&name, |name| format!("sum({name})")), Sort::Int, range));
        }
        folded(measures)
    }

    pub(super) fn unfold(&mut self, folded: &Folded, ty: Ty) -> Value {
        let record = folded.unfolded.get_or_init(|| match self.fresh_record(ty, self.variant_count(ty), "") {
            Value::Record(_, variants) => Value::Record(folded.measures[0].clone(), variants),
            other => other,
        });
        let always = Term::bool(true);
        for (whole, from_parts) in folded.measures.iter().zip(self.measures(record, ty, &always)) {
            self.assume_equal(whole, &from_parts, &always);
        }
        record.clone()
    }

    /// They mean something only where `guard` holds.
    pub(super) fn measures(&mut self, value: &Value, ty: Ty, guard: &Term) -> Vec<Term> {
        let value = self.force(value, ty);
        let tag = match &value {
            Value::Folded(folded) => return folded.measures.clone(),
            Value::Record(tag, _) => self.specialise(tag.clone()),
            _ => unreachable!("a recursive type is a record"),
        };
        let mut node = Node::default();
        self.visit_fields(&value, ty, ty, guard, &mut node);
        let empty = (0..self.variant_count(ty)).filter(|&variant| self.field_types(ty, variant).is_empty());
        let size = Term::any(empty.map(|variant| tag.equals(&Term::int(variant)))).ite(&Term::int(0), &Term::int(1));
        let own = [size].into_iter().chain(node.integers.into_iter().take(MOST_SUMS)).enumerate();
        let total =
            |(index, own)| Term::sum(node.children.iter().map(|child: &Vec<Term>| &child[index]).cloned().chain([own]));
        [tag].into_iter().chain(own.map(total)).collect()
    }

    fn variant_count(&self, ty: Ty) -> u32 {
        if let Shape::Record(variants) = self.survey.shapes.of(ty) { variants } else { 0 }
    }

    fn visit_fields(&mut self, record: &Value, ty: Ty, whole: Ty, guard: &Term, node: &mut Node) {
        let record = self.open(record, ty);
        for variant in 0..self.variant_count(ty) {
            let (is_there, fields) = self.variant(&record, ty, variant);
            let guard = guard.and(&is_there);
            for (field, &ty) in fields.iter().zip(self.field_types(ty, variant)) {
                match self.peel(ty) {
                    (ty, _) if ty == whole => {
                        let measures = self.measures(field, ty, &guard);
                        node.children.push(measures[1..].iter().map(|measure| or_zero(&guard, measure)).collect());
                    }
                    (ty, Shape::Scalar) if ty != Ty::BOOL => {
                        node.integers.push(or_zero(&guard, &self.scalar(field, ty)))
                    }
                    (ty, Shape::Record(_)) if !self.survey.shapes.is_recursive(ty) => {
                        self.visit_fields(field, ty, whole, &guard, node);
                    }
                    _ => {}
                }
            }
        }
    }

    /// The integers of one node, in the order of [`Encoder::visit_fields`].
    fn summands(&self, ty: Ty, name: &str, found: &mut Vec<(Integer, String)>) {
        for variant in 0..self.variant_count(ty) {
            for (index, &field) in self.field_types(ty, variant).iter().enumerate() {
                let name = self.field_name(name, ty, variant, index);
                match self.peel(field) {
                    (ty, Shape::Scalar) if ty != Ty::BOOL => found.push((self.integer(ty), name)),
                    (ty, Shape::Record(_)) if !self.survey.shapes.is_recursive(ty) => self.summands(ty, &name, found),
                    _ => {}
                }
            }
        }
    }
}
