//! What is known about a value beyond its pure type, and how to say it in Lean.

use crate::lean::definitions::Writer;
use crate::lean::term::{Term, separated};
use crate::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Length(u128),
    /// The length is the function's parameter at this position.
    LengthIsParameter(usize),
    /// A list whose items each take at least so many bytes fits in memory.
    ItemsTake(u128),
    Utf8,
    NotZero,
    /// Of a sum of numbers inside a struct, each with its factor.
    AtLeast {
        sum: Vec<(i64, Number)>,
        least: i128,
    },
    /// The predicate that the user has defined for this struct.
    Invariant,
    Field(u32, Box<Fact>),
    /// Of each item of a list.
    Each(Box<Fact>),
    /// Of a field of an enum, if that is in this variant.
    Payload {
        variant: u32,
        index: u32,
        fact: Box<Fact>,
    },
}

/// An integer or the length of a list, by the fields that lead to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub fields: Vec<u32>,
    /// Whether it is each item of the list, and not its length.
    pub is_item: bool,
}

/// That each of `structs` in a value of this type keeps its invariant. `None` if one could be where no fact reaches it:
/// behind a function, in an opaque type or in a recursive one.
pub fn invariants_in(module: &Module, ty: &Type, structs: &[DataId]) -> Option<Vec<Fact>> {
    invariants_within(module, ty, structs, &mut Vec::new())
}

fn invariants_within(module: &Module, ty: &Type, structs: &[DataId], outer: &mut Vec<Type>) -> Option<Vec<Fact>> {
    /// Beyond it, a type is taken to be recursive.
    const MAX_DEPTH: usize = 12;
    if outer.len() > MAX_DEPTH || outer.contains(ty) {
        return None;
    }
    outer.push(ty.clone());
    let mut facts = Vec::new();
    match ty {
        Type::Scalar(_) | Type::Never | Type::Param(_) => {}
        Type::Function(_) => return None,
        Type::Data(id, _) if module.data[*id].kind == DataKind::Opaque => return None,
        Type::List(item) => {
            facts.extend(invariants_within(module, item, structs, outer)?.into_iter().map(|it| Fact::Each(it.into())));
        }
        Type::Tuple(_) | Type::Data(..) => {
            for variant in 0..module.data_of(ty).map_or(1, |data| data.variants.len() as u32) {
                for (index, field) in (0..).zip(module.fields(ty, variant)?) {
                    for fact in invariants_within(module, &field, structs, outer)?.into_iter().map(Box::new) {
                        facts.push(match module.is_record(ty) {
                            true => Fact::Field(index, fact),
                            false => Fact::Payload { variant, index, fact },
                        });
                    }
                }
            }
        }
    }
    if matches!(ty, Type::Data(id, _) if structs.contains(id)) {
        facts.push(Fact::Invariant);
    }
    outer.pop();
    Some(facts)
}

/// Writes the facts of one statement.
pub(super) struct Propositions<'w, 'a> {
    pub writer: &'w Writer<'a>,
    pub params: &'w [Var],
    /// The names that a bound variable must not hide.
    pub taken: Vec<String>,
    /// Whether the user's invariants are parameters of the statement. Otherwise they are named outright.
    pub abstracts_invariants: bool,
    /// The structs whose invariants have been named, in order.
    pub invariants: Vec<DataId>,
}

pub(super) fn invariant_parameter(position: usize) -> String {
    format!("«invariant {position}»")
}

impl Propositions<'_, '_> {
    pub fn fresh(&mut self, stem: &str) -> String {
        let names = [stem.to_owned()].into_iter().chain((1..).map(|number| format!("{stem}{number}")));
        let name = names.into_iter().find(|name| !self.taken.contains(name)).unwrap_or_default();
        self.taken.push(name.clone());
        name
    }

    /// `None` if the fact does not fit the type.
    pub fn state(&mut self, value: &Term, ty: &Type, fact: &Fact) -> Option<String> {
        let (scope, names_before) = (&self.writer.scope, self.taken.len());
        let length = || ty.element().map(|_| value.dot("length"));
        let half = scope.module.pointer_bits - 1;
        let proposition = match fact {
            Fact::Length(count) => format!("{} = {count}", length()?),
            Fact::LengthIsParameter(at) => format!("{} = {}.val", length()?, self.writer.locals.name(self.params[*at])),
            Fact::ItemsTake(0) => length().map(|_| value.dot("Fits"))?.to_string(),
            Fact::ItemsTake(1) => format!("{} < 2 ^ {half}", length()?),
            Fact::ItemsTake(size) => format!("{} * {size} < 2 ^ {half}", length()?),
            Fact::Utf8 => scope.library("Utf8").apply([value.clone()]).to_string(),
            Fact::NotZero => format!("{} ≠ 0", matches!(ty.scalar()?, Scalar::Int(_)).then(|| value.dot("val"))?),
            Fact::AtLeast { sum, least } => self.inequality(value, ty, sum, *least)?,
            Fact::Invariant => self.invariant(ty)?.apply([value.clone()]).to_string(),
            Fact::Field(index, fact) => {
                let (field, ty) = self.field(value, ty, *index)?;
                self.state(&field, &ty, fact)?
            }
            Fact::Each(fact) => {
                let item = self.fresh("item");
                format!("∀ {item} ∈ {value}, {}", self.state(&Term::atom(&item), ty.element()?, fact)?)
            }
            Fact::Payload { variant, index, fact } => {
                let (fields, index) = (scope.module.fields(ty, *variant)?, *index as usize);
                let names = Vec::from_iter(fields.iter().map(|_| Term::atom(self.fresh("x"))));
                let pattern = scope.constructor(scope.module.data_of(ty)?, *variant).apply(names.clone());
                let inner = self.state(names.get(index)?, &fields[index], fact)?;
                format!("∀ {}, {value} = {pattern} → {inner}", separated(&names, " "))
            }
        };
        self.taken.truncate(names_before);
        Some(proposition)
    }

    fn field(&self, value: &Term, ty: &Type, index: u32) -> Option<(Term, Type)> {
        let module = self.writer.scope.module;
        let field = module.fields(ty, 0).filter(|_| module.is_record(ty))?.into_iter().nth(index as usize)?;
        Some((self.writer.project(value.clone(), ty, index as usize), field))
    }

    fn invariant(&mut self, ty: &Type) -> Option<Term> {
        let &Type::Data(id, _) = ty else { return None };
        if !self.invariants.contains(&id) {
            self.invariants.push(id);
        }
        Some(Term::atom(match self.abstracts_invariants {
            true => invariant_parameter(self.invariants.iter().position(|&own| own == id)?),
            false => self.writer.printer.invariant_name(id),
        }))
    }

    /// With no subtraction, so that it means the same in `Nat` as in `Int`.
    fn inequality(&mut self, value: &Term, ty: &Type, sum: &[(i64, Number)], least: i128) -> Option<String> {
        let (mut quantifiers, mut smaller, mut larger) = (String::new(), Vec::new(), Vec::new());
        for (factor, Number { fields, is_item }) in sum {
            let step = |(whole, ty): (Term, Type), &index: &u32| self.field(&whole, &ty, index);
            let number = match fields.iter().try_fold((value.clone(), ty.clone()), step)? {
                (list, Type::List(_)) if *is_item => {
                    let item = self.fresh("item");
                    quantifiers += &format!("∀ {item} ∈ {list}, ");
                    Term::atom(item).dot("val")
                }
                (list, Type::List(_)) => list.dot("length"),
                (integer, Type::Scalar(Scalar::Int(_))) => integer.dot("val"),
                _ => return None,
            };
            let term = if factor.abs() == 1 { number.to_string() } else { format!("{} * {number}", factor.abs()) };
            if *factor < 0 { &mut smaller } else { &mut larger }.push(term);
        }
        if least != 0 {
            if least > 0 { &mut smaller } else { &mut larger }.push(least.unsigned_abs().to_string());
        }
        let side = |terms: Vec<String>| if terms.is_empty() { "0".to_owned() } else { terms.join(" + ") };
        Some(format!("{quantifiers}{} ≤ {}", side(smaller), side(larger)))
    }
}
