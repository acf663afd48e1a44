//! What Rust's types say about a function's arguments, which pure types do not.

use crate::types::{Form, form_of};
use aplomb_ir::parametric::Parametric;
use aplomb_ir::{AdtKind, FunctionId, Origin, Program, StdItem, Ty, TyKind};
use aplomb_pure::lean::{Fact, Number};

/// Nothing is said of what lies in more types than this.
const MAX_DEPTH: usize = 8;
const NANOSECONDS: i128 = 1_000_000_000;

/// For each pure parameter, in order. `of_struct` adds what is known of one of the package's structs.
pub fn facts(source: &Parametric, function: FunctionId, of_struct: &mut dyn FnMut(Ty) -> Vec<Fact>) -> Vec<Vec<Fact>> {
    let given = &source.functions[&function].given;
    let mut walk = Walk { source, given, of_struct, enclosing: Vec::new() };
    let inputs = source.program.functions[function].body.inputs();
    given.iter().map(|_| Vec::new()).chain(inputs.into_iter().map(|ty| walk.facts(ty))).collect()
}

/// What a [`Number`] is of the value to which its fields lead.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Integer,
    Length,
    EachItem,
}

/// The number to which these fields lead, and its type. A pointer has the one field 0. `None` if they lead to something else.
pub fn number_at(program: &Program, mut ty: Ty, steps: &[u32], measure: Measure) -> Option<(Number, Ty)> {
    let inside = |ty: Ty| match (&program.types[ty], form_of(program, ty)) {
        (&TyKind::Ref(_, inner), _) | (_, Form::Wrapper(inner)) => Some(inner),
        _ => None,
    };
    let mut fields = Vec::new();
    for &index in steps {
        ty = match (inside(ty), form_of(program, ty)) {
            _ if may_be_empty(program, ty) => return None,
            (Some(inner), _) => inner,
            (None, Form::Record(types)) => {
                fields.push(index);
                *types.get(index as usize)?
            }
            _ => return None,
        };
    }
    while let Some(inner) = inside(ty).filter(|_| measure != Measure::Integer && !may_be_empty(program, ty)) {
        ty = inner;
    }
    let ty = match (measure, form_of(program, ty)) {
        (Measure::Integer, _) => ty,
        (Measure::Length, Form::Sequence(_)) => Ty::USIZE,
        (Measure::EachItem, Form::Sequence(item)) => item,
        _ => return None,
    };
    matches!(program.types[ty], TyKind::Int(_))
        .then_some((Number { fields, is_item: measure == Measure::EachItem }, ty))
}

fn may_be_empty(program: &Program, ty: Ty) -> bool {
    program.adt(ty).is_some_and(|adt| matches!(adt.kind, AdtKind::Undropped | AdtKind::Union))
}

struct Walk<'a> {
    source: &'a Parametric,
    given: &'a [FunctionId],
    of_struct: &'a mut dyn FnMut(Ty) -> Vec<Fact>,
    /// The types that hold the current one, the outermost first.
    enclosing: Vec<Ty>,
}

impl Walk<'_> {
    fn facts(&mut self, ty: Ty) -> Vec<Fact> {
        let program = &self.source.program;
        if self.enclosing.len() >= MAX_DEPTH || self.enclosing.contains(&ty) || may_be_empty(program, ty) {
            return Vec::new();
        }
        self.enclosing.push(ty);
        let mut facts = self.of_parts(ty);
        facts.extend(self.of_whole(ty));
        self.enclosing.pop();
        facts
    }

    fn of_parts(&mut self, ty: Ty) -> Vec<Fact> {
        let (program, mut facts) = (&self.source.program, Vec::new());
        match (&program.types[ty], form_of(program, ty)) {
            (&TyKind::Ref(_, inner), _) | (_, Form::Wrapper(inner)) => return self.facts(inner),
            (_, Form::Sequence(element)) => {
                facts.push(self.length(ty, element));
                facts.extend(self.facts(element).into_iter().map(|fact| Fact::Each(fact.into())));
            }
            (_, Form::Record(fields)) => {
                for (index, field) in (0..).zip(fields) {
                    facts.extend(self.facts(field).into_iter().map(|fact| Fact::Field(index, fact.into())));
                }
            }
            (_, Form::Enum) => {
                for (variant, layout) in (0..).zip(program.variants(ty).unwrap_or_default()) {
                    for (index, &field) in (0..).zip(&layout.fields) {
                        let within = |fact: Fact| Fact::Payload { variant, index, fact: fact.into() };
                        facts.extend(self.facts(field).into_iter().map(within));
                    }
                }
            }
            _ => {}
        }
        facts
    }

    fn of_whole(&mut self, ty: Ty) -> Vec<Fact> {
        let program = &self.source.program;
        let Some(adt) = program.adt(ty) else {
            return Vec::from_iter((program.types[ty] == TyKind::Str && !self.is_in_model()).then_some(Fact::Utf8));
        };
        let field = |name: &str| {
            let index = adt.variants.first()?.fields.iter().position(|field| field.name == name)?;
            Some(Number { fields: vec![index as u32], is_item: false })
        };
        let at_most =
            |smaller, larger| Some(Fact::AtLeast { sum: vec![(-1, field(smaller)?), (1, field(larger)?)], least: 0 });
        match adt.std_item() {
            _ if adt.origin == Origin::Package => (self.of_struct)(ty),
            Some(StdItem::String) if !self.is_in_model() => vec![Fact::Utf8],
            Some(StdItem::NonZero) => vec![Fact::Field(0, Fact::NotZero.into())],
            Some(StdItem::SliceIter) => at_most("front", "back").into_iter().chain(at_most("back", "items")).collect(),
            _ if adt.origin == Origin::Std && adt.name == "std::time::Duration" => {
                Vec::from_iter(field("nanos").map(|it| Fact::AtLeast { sum: vec![(-1, it)], least: 1 - NANOSECONDS }))
            }
            _ => Vec::new(),
        }
    }

    fn length(&self, sequence: Ty, element: Ty) -> Fact {
        let program = &self.source.program;
        if let TyKind::Array(_, length) = program.types[sequence] {
            let is_length = |given: &FunctionId| {
                let meaning = &self.source.functions[given];
                meaning.declaration.is_fact && meaning.path == [program.ty_name(length)]
            };
            if let TyKind::Const(length) = program.types[length] {
                return Fact::Length(length);
            } else if let Some(position) = self.given.iter().position(is_length) {
                return Fact::LengthIsParameter(position);
            }
        }
        Fact::ItemsTake(if self.is_in_model() { 0 } else { program.min_size(element) })
    }

    /// Whether the current type is a field that a model of std has for its own ends, and the real type need not have.
    fn is_in_model(&self) -> bool {
        let program = &self.source.program;
        let is_model = |ty: &Ty| {
            matches!(form_of(program, *ty), Form::Record(_))
                && program.adt(*ty).is_some_and(|it| it.origin == Origin::Std)
        };
        self.enclosing.iter().rposition(is_model).is_some_and(|at| {
            let arguments = program.types[self.enclosing[at]].children();
            !self.enclosing[at + 1..].iter().any(|inner| arguments.contains(inner))
        })
    }
}
