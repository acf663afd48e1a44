//! Between values and variables: arbitrary values of a type, and the scalars by which a predicate knows a value.

use super::Encoder;
use super::value::{Items, Source, Value};
use crate::shape::Shape;
use aplomb_ir::{Integer, Overflow, Ty, TyKind};
use aplomb_smt::{Encoding, Sort, Term};

impl Encoder<'_> {
    /// `name` is what the source calls it, or empty.
    pub(super) fn variable(&mut self, name: &str, sort: Sort, range: impl FnOnce(&Term) -> Term) -> Term {
        let var = self.operators.fresh.var(name, sort);
        let term = var.term();
        self.unit.ranges.insert(var.clone(), range(&term));
        if !name.is_empty() {
            self.unit.names.insert(var, name.to_owned());
        }
        term
    }

    pub(super) fn integer(&self, ty: Ty) -> Integer {
        self.program.integer(ty).expect("a scalar is an integer")
    }

    /// Any value of the type, and the same at each read.
    pub(super) fn fresh(&mut self, ty: Ty, name: &str) -> Value {
        match self.peel(ty) {
            (ty, Shape::Scalar) => {
                let (integer, is_char) = (self.integer(ty), self.program.types[ty] == TyKind::Char);
                Value::Scalar(self.variable(name, Encoding::Integers.sort(integer), |value| {
                    if is_char {
                        between(value, u32::from(char::MAX).into())
                    } else {
                        Encoding::in_range(integer, value)
                    }
                }))
            }
            (ty, Shape::Record(_)) if self.survey.shapes.is_recursive(ty) => self.fresh_folded(ty, name),
            (ty, Shape::Record(variants)) => self.fresh_record(ty, variants, name),
            (ty, Shape::Sequence(element)) => {
                let length = self.fresh_length(ty, element, name);
                Value::Sequence(length, self.fresh_items(element, self.survey.shapes.listed_length(ty), name))
            }
            (_, Shape::Borrow(target)) => {
                let current = self.fresh(target, name);
                let last = match &current {
                    Value::Sequence(length, _) if self.program.types.is_unsized(target) => {
                        let element = self.program.types.element(target).unwrap_or(Ty::UNIT);
                        Value::Sequence(
                            length.clone(),
                            self.fresh_items(element, None, &named(name, |name| format!("final({name})"))),
                        )
                    }
                    _ => self.fresh(target, &named(name, |name| format!("final({name})"))),
                };
                Value::borrow(current, last)
            }
            (_, Shape::Untracked | Shape::Transparent(_)) => Value::Unknown,
        }
    }

    pub(super) fn fresh_items(&mut self, element: Ty, listed: Option<usize>, name: &str) -> Items {
        let Some(length) = listed else {
            let Some(index) = self.watched_in(element) else { return Items::arbitrary() };
            let value = self.fresh(element, &named(name, |name| format!("{name}[i]")));
            return Items::from(Source::Stored(Items::arbitrary(), index, value));
        };
        let elements = (0..length).map(|index| self.fresh(element, &named(name, |name| format!("{name}[{index}]"))));
        Items::from(Source::Listed(elements.collect()))
    }

    pub(super) fn watched_in(&self, element: Ty) -> Option<Term> {
        self.watched.clone().filter(|_| self.program.integer(element).is_some())
    }

    /// The indices at which a predicate knows the elements of a sequence. One out of bounds has a value too, which
    /// nothing else looks at.
    pub(super) fn known_indices(&self, sequence: Ty, element: Ty) -> Vec<Term> {
        match self.survey.shapes.listed_length(sequence) {
            Some(length) => (0..length).map(Term::int).collect(),
            None => Vec::from_iter(self.watched_in(element)),
        }
    }

    /// Adds the scalars of those elements.
    pub(super) fn flatten_items(&mut self, value: &Value, ty: Ty, guard: &Term, scalars: &mut Vec<Term>) {
        let (ty, Shape::Sequence(element)) = self.peel(ty) else { return };
        for index in self.known_indices(ty, element) {
            let (_, items) = self.sequence(value, ty);
            let value = self.element(&items, &index, element);
            self.flatten(&value, element, guard, scalars);
        }
    }

    pub(super) fn fresh_tag(&mut self, variants: u32, name: &str) -> Term {
        if variants == 1 {
            return Term::int(0);
        }
        self.variable(&named(name, |name| format!("variant({name})")), Sort::Int, |tag| {
            between(tag, (variants - 1).into())
        })
    }

    pub(super) fn fresh_record(&mut self, ty: Ty, variants: u32, name: &str) -> Value {
        let tag = self.fresh_tag(variants, name);
        let fields = (0..variants).map(|variant| {
            let types = self.field_types(ty, variant).iter().enumerate();
            Some(types.map(|(index, &field)| self.fresh(field, &self.field_name(name, ty, variant, index))).collect())
        });
        Value::Record(tag, fields.collect())
    }

    /// The one field of a type such as `Vec` goes by the name of the whole.
    pub(super) fn field_name(&self, name: &str, ty: Ty, variant: u32, index: usize) -> String {
        named(name, |name| match self.program.adt(ty) {
            Some(adt) => {
                let declared = &adt.variants[variant as usize];
                let field = &declared.fields[index];
                match (adt.variants.len(), declared.fields.len()) {
                    (1, 1) if adt.origin == aplomb_ir::Origin::Std && !field.public => name.to_owned(),
                    (1, _) => format!("{name}.{}", field.name),
                    _ => format!("({name} as {}).{}", declared.name, field.name),
                }
            }
            None => format!("{name}.{index}"),
        })
    }

    fn fresh_length(&mut self, ty: Ty, element: Ty, name: &str) -> Term {
        if let TyKind::Array(_, length) = self.program.types[ty] {
            return self.array_length(length);
        }
        let longest = match self.program.min_size(element) {
            0 => u128::MAX >> (128 - self.program.pointer_bits),
            size => (u128::MAX >> (129 - self.program.pointer_bits)) / size,
        };
        let is_unbounded = self.program.overflow == Overflow::Unbounded;
        self.variable(&named(name, |name| format!("{name}.len()")), Sort::Int, |length| {
            if is_unbounded { length.ge(&Term::int(0)) } else { between(length, longest) }
        })
    }

    pub(super) fn array_length(&mut self, length: Ty) -> Term {
        match self.program.types[length] {
            TyKind::Const(length) => Term::int(length),
            _ => self.const_param(length, Ty::USIZE),
        }
    }

    /// The value of a const generic argument that is not known.
    pub(super) fn const_param(&mut self, param: Ty, ty: Ty) -> Term {
        // Types that we do not understand may differ although they are described alike.
        let TyKind::Opaque { name, .. } = &self.program.types[param] else { return self.scalar(&Value::Unknown, ty) };
        if let Some(known) = self.const_params.get(&param) {
            return known.clone();
        }
        let value = self.fresh(ty, name);
        let value = self.scalar(&value, ty);
        self.const_params.insert(param, value.clone());
        value
    }

    /// Makes the outermost layer of a value explicit, so that it matches the shape of its type.
    pub(super) fn open(&mut self, value: &Value, ty: Ty) -> Value {
        match self.force(value, ty) {
            Value::Folded(folded) => self.unfold(&folded, self.peel(ty).0),
            Value::Scalar(term) => Value::Scalar(self.specialise(term)),
            Value::Record(tag, variants) => Value::Record(self.specialise(tag), variants),
            Value::Sequence(length, items) => Value::Sequence(self.specialise(length), items),
            other => other,
        }
    }

    pub(super) fn scalar(&mut self, value: &Value, ty: Ty) -> Term {
        let Value::Scalar(term) = self.open(value, ty) else { unreachable!("a scalar opens to a term") };
        term
    }

    pub(super) fn sequence(&mut self, value: &Value, ty: Ty) -> (Term, Items) {
        let Value::Sequence(length, items) = self.open(value, ty) else { unreachable!("a sequence opens to one") };
        (length, items)
    }

    pub(super) fn pair(&mut self, value: &Value, ty: Ty) -> [Value; 2] {
        let Value::Borrow(pair) = self.open(value, ty) else { unreachable!("a `&mut` opens to a pair") };
        (*pair).clone()
    }

    /// Whether a record is in a variant, and the fields that it then has.
    pub(super) fn variant(&mut self, value: &Value, ty: Ty, variant: u32) -> (Term, Vec<Value>) {
        let Value::Record(tag, variants) = self.open(value, ty) else { unreachable!("a record opens to one") };
        match &variants[variant as usize] {
            Some(fields) => (tag.equals(&Term::int(variant)), fields.clone()),
            None => (Term::bool(false), vec![Value::Unknown; self.field_types(self.peel(ty).0, variant).len()]),
        }
    }

    /// Adds the scalars of a value, in an order that depends only on the type. Those of a variant that is not there
    /// are zero, since the terms that it holds may be out of range.
    pub(super) fn flatten(&mut self, value: &Value, ty: Ty, guard: &Term, scalars: &mut Vec<Term>) {
        match self.peel(ty) {
            (ty, Shape::Scalar) => scalars.push(or_zero(guard, &self.scalar(value, ty))),
            (ty, Shape::Record(_)) if self.survey.shapes.is_recursive(ty) => {
                scalars.extend(self.measures(value, ty, guard).iter().map(|measure| or_zero(guard, measure)));
            }
            (ty, Shape::Record(variants)) => {
                let value = self.open(value, ty);
                if let (Value::Record(tag, _), 2..) = (&value, variants) {
                    scalars.push(or_zero(guard, tag));
                }
                for variant in 0..variants {
                    let (is_there, fields) = self.variant(&value, ty, variant);
                    for (field, &ty) in fields.iter().zip(self.field_types(ty, variant)) {
                        self.flatten(field, ty, &guard.and(&is_there), scalars);
                    }
                }
            }
            (ty, Shape::Sequence(_)) => {
                let value = self.open(value, ty);
                if self.program.types.is_unsized(ty) {
                    scalars.push(or_zero(guard, &self.sequence(&value, ty).0));
                }
                self.flatten_items(&value, ty, guard, scalars);
            }
            (ty, Shape::Borrow(target)) => {
                let [current, last] = self.pair(value, ty);
                self.flatten(&current, target, guard, scalars);
                // A slice keeps its length.
                match self.program.types.is_unsized(target) {
                    true => self.flatten_items(&last, target, guard, scalars),
                    false => self.flatten(&last, target, guard, scalars),
                }
            }
            (_, Shape::Untracked | Shape::Transparent(_)) => {}
        }
    }

    pub(super) fn flattened(&mut self, values: &[Value], types: &[Ty]) -> Vec<Term> {
        let mut scalars = Vec::new();
        values.iter().zip(types).for_each(|(value, &ty)| self.flatten(value, ty, &Term::bool(true), &mut scalars));
        scalars
    }
}

pub(super) fn or_zero(guard: &Term, term: &Term) -> Term {
    if *term.sort() == Sort::Bool { guard.and(term) } else { guard.ite(term, &Term::int(0)) }
}

/// A name made from another, if there is one.
pub(super) fn named(name: &str, make: impl FnOnce(&str) -> String) -> String {
    if name.is_empty() { String::new() } else { make(name) }
}

fn between(value: &Term, greatest: u128) -> Term {
    value.ge(&Term::int(0)).and(&value.le(&Term::int(greatest)))
}
