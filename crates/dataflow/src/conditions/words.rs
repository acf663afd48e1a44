//! Writes a formula about a function's arguments as Rust.

use super::paths::{Case, Literal};
use crate::framework::Lattice;
use crate::graph::{Leaf, Selector};
use crate::numeric::{Interval, Number, Operator};
use crate::reason::number;
use crate::symbolic::{Atom, Definition, Form, Term, Terms};
use crate::unit::Unit;
use aplomb_ir::{AdtKind, Body, Mutability, Origin, Program, StdItem, Ty, TyKind};

pub struct Words<'a> {
    program: &'a Program,
    body: &'a Body,
    terms: &'a Terms,
    arguments: &'a [Leaf],
}

/// A place among the arguments.
struct Named {
    text: String,
    ty: Ty,
    /// What is taken of it, if it is no integer itself.
    measure: Option<Selector>,
}

impl Named {
    fn value(&self) -> String {
        if self.measure == Some(Selector::Length) { format!("{}.len()", self.text) } else { self.text.clone() }
    }

    fn value_ty(&self) -> Ty {
        if self.measure == Some(Selector::Length) { Ty::USIZE } else { self.ty }
    }
}

impl<'a> Words<'a> {
    pub fn new(program: &'a Program, unit: &'a Unit) -> Words<'a> {
        let body = &program.functions[unit.function].body;
        Words { program, body, terms: &unit.graph.terms, arguments: &unit.graph.arguments }
    }

    /// `None` if it always or never holds, or asks about something else.
    pub fn cases(&self, cases: &[Case]) -> Option<String> {
        let mut texts = Vec::new();
        for case in cases {
            let mut parts = case.iter().map(|&literal| self.literal(literal)).collect::<Option<Vec<String>>>()?;
            if parts.len() > 1 {
                parts.iter_mut().filter(|part| part.contains(" || ")).for_each(|part| *part = format!("({part})"));
            }
            texts.push(Some(parts.join(" && ")).filter(|text| !text.is_empty())?);
        }
        Some(texts.join(" || ")).filter(|text| !text.is_empty())
    }

    fn literal(&self, (atom, holds): Literal) -> Option<String> {
        let data = &self.terms.atoms[atom];
        match data.definition {
            Definition::Variable(_) => self.test(data.form, Interval::point(1), holds),
            Definition::Test(form, interval) => self.test(form, interval, holds),
            Definition::Apply(operator @ (Operator::And | Operator::Or), left, right) => {
                let [left, right] = [left, right].map(|operand| self.operand(operand, holds));
                let is_conjunction = holds == (operator == Operator::And);
                let (left, right) = (left?, right?);
                let is_mixed = is_conjunction && (left.contains(" || ") || right.contains(" || "));
                (!is_mixed).then(|| format!("{left} {} {right}", if is_conjunction { "&&" } else { "||" }))
            }
            Definition::Apply(..) => None,
        }
    }

    fn operand(&self, term: Term, holds: bool) -> Option<String> {
        let affine = self.terms[term];
        let atom = self.terms.sole_atom(affine.form?).filter(|_| self.terms.range(term) == Interval::BOOLEAN)?;
        let is_flag = self.terms.range(self.terms.atoms[atom].term) == Interval::BOOLEAN;
        is_flag.then(|| self.literal((atom, holds == (affine.scale == 1))))?
    }

    /// That `form` is in `interval`, or is not.
    fn test(&self, form: Form, interval: Interval, holds: bool) -> Option<String> {
        let (parts, range) = (&self.terms.forms[form].parts, self.terms.forms[form].range.interval);
        let inside = interval.meet(&range);
        let outside = [Interval::at_most(inside.low() - 1), Interval::at_least(inside.high() + 1)];
        let mut pieces = if holds { vec![inside] } else { outside.map(|side| side.meet(&range)).to_vec() };
        pieces.retain(|piece| !piece.is_bottom());
        if let Some(overflow) = self.overflow(form, &pieces) {
            return Some(overflow);
        }
        let named = parts.iter().map(|&(atom, factor)| Some((self.name(atom)?, factor))).collect::<Option<Vec<_>>>()?;
        match &named[..] {
            [(only, _)] if only.measure == Some(Selector::Discriminant) => return self.variants(only, &pieces),
            [(only, _)] if only.value_ty() == Ty::BOOL => {
                return Some(format!("{}{}", if pieces == [Interval::point(1)] { "" } else { "!" }, only.text));
            }
            [(only, _)]
                if only.measure == Some(Selector::Length) && inside.low() == 1 && inside.high() == range.high() =>
            {
                return Some(format!("{}{}.is_empty()", if holds { "!" } else { "" }, only.text));
            }
            _ => {}
        }
        let sum = self.sum(named)?;
        if let (false, Some(point)) = (holds, inside.as_point()) {
            return Some(sum.compared("!=", point));
        }
        let piece = |piece: &Interval| match piece.as_point() {
            Some(point) if sum.is_single() || inside.as_point().is_some() => sum.compared("==", point),
            _ if piece.low() == range.low() => sum.compared("<=", piece.high()),
            _ if piece.high() == range.high() => sum.compared(">=", piece.low()),
            _ => format!("{} && {}", sum.compared(">=", piece.low()), sum.compared("<=", piece.high())),
        };
        Some(Vec::from_iter(pieces.iter().map(piece)).join(" || "))
    }

    /// For the values at which an operation on two arguments does not fit their type.
    fn overflow(&self, form: Form, pieces: &[Interval]) -> Option<String> {
        let (method, left, right) = match self.terms.forms[form].parts[..] {
            [(left, 1), (right, 1)] => ("add", left, right),
            [(left, 1), (right, -1)] if pieces.len() == 2 => ("sub", left, right),
            [(product, 1)]
                if let Definition::Apply(Operator::Multiply, left, right) = self.terms.atoms[product].definition =>
            {
                ("mul", self.terms.as_atom(left)?, self.terms.as_atom(right)?)
            }
            _ => return None,
        };
        let (left, right, range) = (self.name(left)?, self.name(right)?, self.terms.forms[form].range.interval);
        let fits = Interval::of(self.program.integer(left.value_ty())?);
        let mut beyond =
            [Interval::at_most(fits.low() - 1), Interval::at_least(fits.high() + 1)].map(|it| it.meet(&range)).to_vec();
        beyond.retain(|piece| !piece.is_bottom());
        let is_integer = matches!(self.program.types[left.value_ty()], TyKind::Int(_));
        (is_integer && left.value_ty() == right.value_ty() && beyond == pieces && !left.text.starts_with('*'))
            .then(|| format!("{}.checked_{method}({}).is_none()", left.value(), right.value()))
    }

    fn variants(&self, place: &Named, pieces: &[Interval]) -> Option<String> {
        let adt = self.program.adt(place.ty).filter(|adt| adt.kind == AdtKind::Enum)?;
        let variants = adt.variants.iter().zip(self.program.variants(place.ty)?);
        let is_chosen = |value: u128| pieces.iter().any(|piece| piece.contains(value as i128));
        let chosen = Vec::from_iter(variants.filter(|(_, it)| is_chosen(it.discriminant)).map(|(variant, _)| variant));
        match (&chosen[..], adt.std_item()) {
            ([only], Some(StdItem::Option | StdItem::Result)) => {
                Some(format!("{}.is_{}()", place.text, only.name.to_lowercase()))
            }
            ([_] | [_, _] | [_, _, _], _) => {
                let name = adt.name.rsplit("::").next()?;
                let rest = |fields: usize| if fields == 0 { "" } else { " { .. }" };
                let patterns = chosen.iter().map(|it| format!("{name}::{}{}", it.name, rest(it.fields.len())));
                Some(format!("matches!({}, {})", place.text, Vec::from_iter(patterns).join(" | ")))
            }
            _ => None,
        }
    }

    /// Values of different types are all cast to one that holds them.
    fn sum(&self, named: Vec<(Named, i64)>) -> Option<Sum> {
        let mut types = Vec::new();
        for (place, _) in &named {
            let is_number = matches!(self.program.types[place.value_ty()], TyKind::Int(_));
            types.push((place.value_ty(), Interval::of(self.program.integer(place.value_ty()).filter(|_| is_number)?)));
        }
        let widest = types.iter().rfind(|(_, wide)| types.iter().all(|(_, range)| range.leq(wide))).map(|it| it.0);
        let is_narrow = types.iter().all(|(_, range)| range.width() < Number::from(i128::MAX));
        let common = widest.map(|ty| self.program.ty_name(ty)).or(is_narrow.then(|| "i128".to_owned()))?;
        // An index reads best on the left of what it is compared with.
        let plainest = named.iter().min_by_key(|(place, _)| place.value().matches('.').count())?;
        let sized_like = common.strip_suffix("size").map(|sign| format!("{sign}{}", self.program.pointer_bits));
        let sign = plainest.1.signum();
        let mut sum = Sum { left: Vec::new(), right: Vec::new(), is_flipped: sign < 0, ty: common.clone(), sized_like };
        for (place, factor) in &named {
            let is_cast = Some(place.value_ty()) != widest;
            let value = if is_cast { format!("({} as {common})", place.value()) } else { place.value() };
            let value = if factor.abs() == 1 { value } else { format!("{} * {value}", factor.abs()) };
            if factor.signum() == sign { sum.left.push(value) } else { sum.right.push(value) }
        }
        Some(sum)
    }

    /// `None` unless it is a part of an argument that the source can name.
    fn name(&self, atom: Atom) -> Option<Named> {
        let leaf = self.arguments.iter().find(|leaf| self.terms.as_atom(leaf.term) == Some(atom))?;
        let [_, Selector::Field(position), path @ ..] = &leaf.path[..] else { return None };
        let declared = &self.body.locals[self.body.params().nth(*position as usize)?];
        let (mut text, mut ty, mut derefs) = (declared.name.as_deref()?.to_owned(), declared.ty, 0);
        // The leaves of a `&mut` are those of what it points to.
        if let TyKind::Ref(Mutability::Mutable, pointee) = self.program.types[ty] {
            (ty, derefs) = (pointee, 1);
        }
        for (depth, &selector) in path.iter().enumerate() {
            let Selector::Field(index) = selector else { return Some(Named { text, ty, measure: Some(selector) }) };
            if let Some(pointee) = self.program.types.pointee(ty) {
                (ty, derefs) = (pointee, derefs + 1);
                continue;
            }
            match self.program.adt(ty).map(|adt| (adt, &adt.variants[0].fields[index as usize])) {
                // The fields of a model are not the real ones. These two have their items first.
                Some((adt, field)) if adt.origin == Origin::Std && !field.public => {
                    let is_sequence = matches!(adt.std_item(), Some(StdItem::Vec | StdItem::String));
                    let is_length = path[depth..].last() == Some(&Selector::Length);
                    return (is_sequence && is_length).then_some(Named { text, ty, measure: Some(Selector::Length) });
                }
                Some((_, field)) => text = format!("{text}.{}", field.name),
                None if matches!(self.program.types[ty], TyKind::Tuple(_)) => text = format!("{text}.{index}"),
                None => return None,
            }
            (ty, derefs) = (*self.program.fields(ty, 0)?.get(index as usize)?, 0);
        }
        Some(Named { text: "*".repeat(derefs) + &text, ty, measure: None })
    }
}

/// The two sides of a comparison.
struct Sum {
    left: Vec<String>,
    right: Vec<String>,
    /// Whether the form is `right - left`.
    is_flipped: bool,
    /// The type of both, and for `usize` and `isize`, the one with the same values.
    ty: String,
    sized_like: Option<String>,
}

impl Sum {
    fn is_single(&self) -> bool {
        self.left.len() + self.right.len() == 1
    }

    fn number(&self, value: Number) -> String {
        let text = number(value);
        match text.split_once("::") {
            Some((ty, end)) if Some(ty) == self.sized_like.as_deref() => format!("{}::{end}", self.ty),
            Some((ty, _)) if ty == self.ty => text,
            _ => value.to_string(),
        }
    }

    fn compared(&self, operator: &str, bound: Number) -> String {
        let (operator, bound) = match (self.is_flipped, operator) {
            (false, _) => (operator, bound),
            (true, "<=") => (">=", -bound),
            (true, ">=") => ("<=", -bound),
            (true, _) => (operator, -bound),
        };
        let (operator, bound) = match operator {
            "<=" if bound == -1 => ("<", Number::ZERO),
            ">=" if bound == 1 => (">", Number::ZERO),
            // The source most likely has the even number.
            "<=" if self.right.is_empty() && bound % 2 != 0 => ("<", bound + 1),
            ">=" if self.right.is_empty() && bound % 2 != 0 => (">", bound - 1),
            _ => (operator, bound),
        };
        let (mut left, mut right) = (self.left.clone(), self.right.clone());
        if right.is_empty() || bound > 0 {
            right.push(self.number(bound));
        } else if bound < 0 {
            left.push(self.number(-bound));
        }
        format!("{} {operator} {}", left.join(" + "), right.join(" + "))
    }
}
