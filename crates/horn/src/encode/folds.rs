//! Recursive types, abstracted to folds. Spacer finds no invariants over datatypes, but does over their *measures*:
//! the variant at the top, and what the [`Detail`] asks for, such as the number of nodes and the sum of each integer
//! field over all nodes.
//!
//! ```text
//! enum List { Cons(i32, Box<List>), Nil }       a list is (variant, size, sum)
//! match list { Cons(x, rest) => ..              size = 1 + size(rest)   sum = x + sum(rest)
//! ```

use super::Encoder;
use super::fresh::{named, or_zero};
use super::value::{Folded, Shared, Value};
use crate::Detail;
use crate::shape::Shape;
use aplomb_ir::{Integer, Ty};
use aplomb_smt::{Op, Sort, Term};
use std::cell::OnceCell;

/// The most fields that are measured.
const MOST_FIELDS: usize = 4;
const ORDERS: [(Op, &str); 4] =
    [(Op::Le, "never_falls"), (Op::Lt, "rises"), (Op::Ge, "never_rises"), (Op::Gt, "falls")];

/// What one node holds.
#[derive(Default)]
struct Node {
    /// Each is zero in the runs where its variant is not there.
    integers: Vec<Term>,
    children: Vec<Child>,
}

struct Child {
    is_there: Term,
    /// Whether it is there, and is no variant such as `Nil`.
    is_node: Term,
    measures: Vec<Term>,
}

pub(super) fn folded(measures: Vec<Term>) -> Value {
    Value::Folded(Shared::new(Folded { measures, unfolded: OnceCell::new() }))
}

impl Node {
    /// Each of these adds one measure, which the children have at the same position.
    fn add_sum(&self, own: &Term, measures: &mut Vec<Term>) {
        let parts = self.children.iter().map(|child| or_zero(&child.is_there, &child.measures[measures.len()]));
        measures.push(Term::sum(parts.chain([own.clone()])));
    }

    fn add_extreme(&self, own: &Term, beats: Op, measures: &mut Vec<Term>) {
        let better = |best: Term, child: &Child| {
            let other = &child.measures[measures.len()];
            child.is_node.and(&other.with(beats.clone(), &best)).ite(other, &best)
        };
        measures.push(self.children.iter().fold(own.clone(), better));
    }

    /// The field's value in a child is its measure at `first`.
    fn add_order(&self, own: &Term, (order, first): (Op, usize), measures: &mut Vec<Term>) {
        let keeps = |child: &Child| {
            child.is_node.implies(&own.with(order.clone(), &child.measures[first]).and(&child.measures[measures.len()]))
        };
        measures.push(Term::all(self.children.iter().map(keeps)));
    }
}

impl Encoder<'_> {
    fn has_sums(&self) -> bool {
        matches!(self.survey.detail, Detail::Plain | Detail::Slots)
    }

    pub(super) fn fresh_folded(&mut self, ty: Ty, name: &str) -> Value {
        let (mut measures, mut fields) = (vec![self.fresh_tag(self.variant_count(ty), name)], Vec::new());
        let (detail, has_sums) = (self.survey.detail, self.has_sums());
        self.summands(ty, name, &mut fields);
        let mut add = |measure: &str, of: &str, sort: Sort, is_natural: bool| {
            let range = |it: &Term| if is_natural { it.ge(&Term::int(0)) } else { Term::bool(true) };
            measures.push(self.variable(&named(of, |of| format!("{measure}({of})")), sort, range));
        };
        if has_sums {
            add("size", name, Sort::Int, true);
        }
        for (integer, field) in fields.into_iter().take(MOST_FIELDS) {
            let numbers: &[&str] = match detail {
                Detail::Plain | Detail::Slots => &["sum"],
                Detail::Bounds => &["least", "greatest"],
                Detail::Order => &["first"],
            };
            let is_unsigned = matches!(integer, Integer::Machine { signed: false, .. });
            numbers.iter().for_each(|measure| add(measure, &field, Sort::Int, is_unsigned));
            ORDERS.iter().filter(|_| detail == Detail::Order).for_each(|order| add(order.1, &field, Sort::Bool, false));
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
        let (mut node, mut measures) = (Node::default(), vec![tag.clone()]);
        self.visit_fields(&value, ty, ty, guard, &mut node);
        if self.has_sums() {
            node.add_sum(&self.is_empty(&tag, ty).ite(&Term::int(0), &Term::int(1)), &mut measures);
        }
        for own in node.integers.iter().take(MOST_FIELDS) {
            match self.survey.detail {
                Detail::Plain | Detail::Slots => node.add_sum(own, &mut measures),
                Detail::Bounds => [Op::Lt, Op::Gt].into_iter().for_each(|op| node.add_extreme(own, op, &mut measures)),
                Detail::Order => {
                    let first = measures.len();
                    measures.push(own.clone());
                    ORDERS.into_iter().for_each(|(order, _)| node.add_order(own, (order, first), &mut measures));
                }
            }
        }
        measures
    }

    /// Whether the variant has no fields.
    fn is_empty(&self, tag: &Term, ty: Ty) -> Term {
        let empty = (0..self.variant_count(ty)).filter(|&variant| self.field_types(ty, variant).is_empty());
        Term::any(empty.map(|variant| tag.equals(&Term::int(variant))))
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
                        let is_node = guard.and(&self.is_empty(&measures[0], ty).not());
                        node.children.push(Child { is_there: guard.clone(), is_node, measures });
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
