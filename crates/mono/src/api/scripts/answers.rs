//! What the members of a script return, as source and as IR.

use super::family::has_impl;
use crate::shims::ShimEmitter;
use aplomb_ir::generic::{Callee, Library, TraitId};
use aplomb_ir::*;

/// The integer that a script gives where it has no `self` to take one from.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Two,
    Zero,
    Max,
}

impl Number {
    /// Of the script's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Number::Two => "",
            Number::Zero => "Zero",
            Number::Max => "Max",
        }
    }
}

pub enum Answer {
    /// A copy of one of the script's fields.
    Field(usize),
    /// The script's `Number`, or as a `bool` whether that is not zero.
    Number(Ty),
    /// A tuple, an `Option` or a `Result`.
    Record(Ty, u32, Vec<Answer>),
    /// Another script, with copies of all the fields.
    Same,
    /// A new script, all of whose fields are fixed.
    New,
}

impl Answer {
    pub fn has_number(&self) -> bool {
        match self {
            Answer::Number(_) => true,
            Answer::Record(_, _, parts) => parts.iter().any(Answer::has_number),
            Answer::Field(_) | Answer::Same | Answer::New => false,
        }
    }
}

/// The fields of a script: one for each answer that a counterexample chooses.
pub struct Fields {
    pub all: Vec<(String, Ty)>,
    this: Ty,
    /// The script must be `Copy`.
    is_copy: bool,
    number: Number,
    /// The trait `Clone`, once a field needs it.
    clone: Option<TraitId>,
}

impl Fields {
    pub fn new(this: Ty, is_copy: bool, number: Number) -> Fields {
        Fields { all: Vec::new(), this, is_copy, number, clone: None }
    }

    /// For a member of this name that returns `ty`. It adds a field if that needs one.
    pub fn answer(
        &mut self,
        library: &Library,
        program: &Program,
        name: &str,
        ty: Ty,
        has_self: bool,
    ) -> Option<Answer> {
        if ty == self.this {
            return Some(if has_self { Answer::Same } else { Answer::New });
        }
        // A `fmt` that fails only makes `to_string` panic, which tells nothing of the package.
        let is_chosen = has_self && ty != Ty::UNIT && name != "fmt";
        if is_chosen && (is_copy(program, ty) || !self.is_copy && self.can_clone(library, program, ty)) {
            if self.all.iter().any(|(known, _)| known == name) {
                return None;
            }
            self.all.push((name.to_owned(), ty));
            return Some(Answer::Field(self.all.len() - 1));
        }
        match std_instance(program, ty) {
            Some((StdItem::Result, &[value, _])) => {
                Some(Answer::Record(ty, 0, vec![self.answer(library, program, name, value, has_self)?]))
            }
            Some((StdItem::Option, &[value]))
                if let Some(value) = self.answer(library, program, name, value, has_self) =>
            {
                Some(Answer::Record(ty, 1, vec![value]))
            }
            _ => fixed(program, ty),
        }
    }

    fn can_clone(&mut self, library: &Library, program: &Program, ty: Ty) -> bool {
        self.clone = self.clone.or_else(|| library.traits.position(|it| it.std_item() == Some(StdItem::Clone)));
        match (&program.types[ty], std_instance(program, ty)) {
            (_, Some((StdItem::String | StdItem::Vec | StdItem::Option | StdItem::Result, args))) => {
                args.iter().all(|&arg| is_data(program, arg) || self.can_clone(library, program, arg))
            }
            (TyKind::Adt(id, args), _) if ty != self.this && args.is_empty() => {
                // Cloning or dropping anything more could fail, and that would count against the package's call.
                let mut fields = library.adts[*id].variants.iter().flat_map(|variant| &variant.fields);
                let is_text = |ty: Ty| matches!(std_instance(program, ty), Some((StdItem::String, _)));
                library.adts[*id].adt.origin == Origin::Package
                    && fields.all(|&field| is_data(program, field) || is_text(field))
                    && self.clone.is_some_and(|it| has_impl(library, ty, it))
            }
            _ => false,
        }
    }

    /// The answers for the fields of a `Same` or a `New`.
    fn parts(&self, program: &Program, answer: &Answer) -> Option<Vec<Answer>> {
        let part = |(index, &(_, ty)): (usize, &(String, Ty))| match answer {
            Answer::Same => Some(Answer::Field(index)),
            _ => fixed(program, ty),
        };
        self.all.iter().enumerate().map(part).collect()
    }

    /// `None` for a new script with a field that has no fixed value.
    pub fn source(&self, program: &Program, answer: &Answer) -> Option<String> {
        let all = |parts: &[Answer]| parts.iter().map(|part| self.source(program, part)).collect::<Option<Vec<_>>>();
        Some(match *answer {
            Answer::Field(index) => {
                let (name, ty) = &self.all[index];
                format!("self.{}{}", source_identifier(name), if is_copy(program, *ty) { "" } else { ".clone()" })
            }
            Answer::Number(Ty::BOOL) => (self.number != Number::Zero).to_string(),
            Answer::Number(ty) if self.number == Number::Max => format!("{}::MAX", program.ty_source(ty)?),
            Answer::Number(ty) => self.word(program, ty).to_string(),
            Answer::Record(ty, variant, ref parts) => match (program.adt(ty), &all(parts)?[..]) {
                (None, [only]) => format!("({only},)"),
                (None, parts) => format!("({})", parts.join(", ")),
                (Some(_), []) => "None".to_owned(),
                (Some(adt), [only, ..]) => format!("{}({only})", adt.variants[variant as usize].name),
            },
            Answer::Same | Answer::New => {
                let fields = self.all.iter().zip(all(&self.parts(program, answer)?)?);
                let fields = fields.map(|((name, _), value)| format!(" {}: {value}", source_identifier(name)));
                format!("Self {{{} }}", Vec::from_iter(fields).join(","))
            }
        })
    }

    /// `this` is the place of `self`.
    pub fn emit(&self, out: &mut ShimEmitter, program: &mut Program, answer: &Answer, this: &Place) -> Operand {
        let mut record = |program: &mut Program, ty: Ty, variant: u32, parts: &[Answer]| {
            let fields = parts.iter().map(|part| self.emit(out, program, part, this)).collect();
            out.temporary(ty, Rvalue::Record { variant, fields })
        };
        match *answer {
            Answer::Record(ty, variant, ref parts) => record(program, ty, variant, parts),
            Answer::Same | Answer::New => {
                let parts = self.parts(program, answer).unwrap_or_default();
                record(program, self.this, 0, &parts)
            }
            Answer::Number(ty) => Operand::scalar(ty, self.word(program, ty)),
            Answer::Field(index) => {
                let (field, ty) = (this.clone().field(0, index as u32), self.all[index].1);
                let Some(id) = self.clone.filter(|_| !is_copy(program, ty)) else { return Operand::Copy(field) };
                let shared = program.types.intern(TyKind::Ref(Mutability::Shared, ty));
                let shared = out.temporary(shared, Rvalue::Borrow(Mutability::Shared, field));
                let clone =
                    ItemRef::OfTrait { bound: TraitRef { id, args: vec![ty] }, name: "clone".into(), args: Vec::new() };
                out.compute(ty, Callee::Item(clone), vec![shared])
            }
        }
    }

    fn word(&self, program: &Program, ty: Ty) -> u128 {
        match (self.number, &program.types[ty]) {
            (Number::Zero, _) => 0,
            (Number::Two, TyKind::Int(_)) => 2,
            (Number::Max, &TyKind::Int(int)) => u128::MAX >> (128 - program.bits(int) + u32::from(int.signed)),
            _ => 1,
        }
    }
}

/// A value of `ty` that needs no field.
fn fixed(program: &Program, ty: Ty) -> Option<Answer> {
    match (&program.types[ty], std_instance(program, ty)) {
        (TyKind::Bool | TyKind::Int(_), _) => Some(Answer::Number(ty)),
        (TyKind::Tuple(parts), _) => {
            Some(Answer::Record(ty, 0, parts.iter().map(|&part| fixed(program, part)).collect::<Option<_>>()?))
        }
        (_, Some((StdItem::Option, _))) => Some(Answer::Record(ty, 0, Vec::new())),
        (_, Some((StdItem::Result, &[value, _]))) => Some(Answer::Record(ty, 0, vec![fixed(program, value)?])),
        _ => None,
    }
}

fn std_instance(program: &Program, ty: Ty) -> Option<(StdItem, &[Ty])> {
    let TyKind::Adt(id, args) = &program.types[ty] else { return None };
    // The script's own type is not declared yet.
    Some((program.adts.get(*id)?.std_item()?, args))
}

/// Whether it is plain data, or a `&'static` text or slice of that.
fn is_copy(program: &Program, ty: Ty) -> bool {
    match program.types[ty] {
        TyKind::Ref(Mutability::Shared, referent) => {
            program.types.element(referent).is_some_and(|it| is_data(program, it))
        }
        _ => is_data(program, ty),
    }
}

/// Whether it is `Copy` and has no lifetime.
fn is_data(program: &Program, ty: Ty) -> bool {
    match (&program.types[ty], std_instance(program, ty)) {
        (TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_), _) => true,
        (TyKind::Tuple(parts), _) => parts.iter().all(|&part| is_data(program, part)),
        (&TyKind::Array(element, _), _) => is_data(program, element),
        (_, Some((StdItem::Option | StdItem::Result | StdItem::Ordering, args))) => {
            args.iter().all(|&arg| is_data(program, arg))
        }
        _ => false,
    }
}
