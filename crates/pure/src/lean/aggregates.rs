//! Records, variants and lists, as terms.

use super::definitions::Writer;
use super::names::field_names;
use super::operations::Known;
use super::term::{Term, separated};
use super::words::identifier;
use crate::*;

impl Writer<'_> {
    /// Also whether it matches every value.
    pub fn payload_pattern(&self, ty: &Type, variant: u32, index: u32, binder: Term) -> (Term, bool) {
        let Some(data) = self.scope.module.data_of(ty) else { return (binder, true) };
        let field = |at: usize| if at == index as usize { binder.clone() } else { Term::atom("_") };
        let fields = (0..data.variants[variant as usize].fields.len()).map(field);
        (self.scope.constructor(data, variant).apply(fields), data.variants.len() == 1)
    }

    pub fn project(&self, whole: Term, ty: &Type, index: usize) -> Term {
        match (ty, self.scope.module.data_of(ty)) {
            (_, Some(data)) => whole.dot(&identifier(&field_names(&data.variants[0])[index])),
            (ty, None) => {
                let rest = (0..index).fold(whole, |rest, _| rest.dot("2"));
                if index + 1 == ty.children().len() { rest } else { rest.dot("1") }
            }
        }
    }

    /// The record that it is a change of, if any, and the fields that it sets.
    pub fn record_parts(&mut self, data: &Data, args: &[Atom], ty: &Type) -> (Option<Term>, Vec<String>) {
        let source = |(at, &arg): (u32, &Atom)| match self.definition(arg) {
            Some((&Op::Field(index), &[whole])) if index == at && type_of(self.vars, whole) == *ty => Some(whole),
            _ => None,
        };
        let sources: Vec<Option<Atom>> = (0..).zip(args).map(source).collect();
        let base =
            sources.iter().flatten().copied().max_by_key(|&it| sources.iter().filter(|own| **own == Some(it)).count());
        let changed = field_names(&data.variants[0])
            .into_iter()
            .zip(args)
            .zip(sources)
            .filter(|(_, it)| base.is_none() || *it != base);
        let fields = changed.map(|((name, &arg), _)| (identifier(&name), self.atom(arg, Known::Yes).to_string()));
        let fields =
            fields.map(|(name, value)| if name == value { name } else { format!("{name} := {value}") }).collect();
        (base.map(|base| self.atom(base, Known::No)), fields)
    }

    pub fn construct(&mut self, variant: u32, args: &[Atom], ty: &Type, known: Known) -> Term {
        let Some(data) = self.scope.module.data_of(ty) else { return Term::tuple(self.all(args, known)) };
        let term = match data.kind {
            DataKind::Struct if data.variants[0].fields.first().is_none_or(|(name, _)| name == "0") => {
                Term::atom(format!("⟨{}⟩", separated(self.all(args, Known::Yes), ", ")))
            }
            DataKind::Struct => match self.record_parts(data, args, ty) {
                (Some(base), fields) if data.params.is_empty() => {
                    return Term::atom(format!("{{ {base} with {} }}", fields.join(", ")));
                }
                (Some(base), fields) => Term::atom(format!("{{ {base} with {} }}", fields.join(", "))),
                (None, fields) => Term::atom(format!("{{ {} }}", fields.join(", "))),
            },
            _ => self.scope.constructor(data, variant).apply(self.all(args, Known::Yes)),
        };
        self.ascribed(term, ty, known)
    }

    pub fn traversal(&mut self, traversal: Traversal, args: &[Atom]) -> Term {
        let (pure, fallible) = match traversal {
            Traversal::Fold => ("foldl", "foldlM"),
            Traversal::TryFold => ("tryFold", "tryFold"),
            Traversal::Map => ("map", "mapM"),
            Traversal::Filter => ("filter", "filterM"),
            Traversal::FilterMap => ("filterMap", "filterMapM"),
            Traversal::All => ("all", "allM"),
            Traversal::Any => ("any", "anyM"),
            Traversal::Find => ("find?", "findM?"),
            Traversal::FindMap => ("findSome?", "findSomeM?"),
        };
        let may_fail = type_of(self.vars, args[0]).arrow().is_some_and(|step| step.fallible);
        let method = self.atom(args[1], Known::No).dot(if may_fail { fallible } else { pure });
        method.apply([self.atom(args[0], Known::No)]).apply(self.all(&args[2..], Known::Yes))
    }

    pub fn list(&mut self, op: ListOp, args: &[Atom], ty: &Type, known: Known) -> Term {
        use ListOp::*;
        let (method, counts) = match op {
            Literal => {
                let items = Term::atom(format!("[{}]", separated(self.all(args, Known::Yes), ", ")));
                return self.ascribed(items, ty, known);
            }
            Repeat => {
                return self.scope.library("List.replicate").apply([self.natural(args[1]), self.atom(args[0], known)]);
            }
            Append => return Term::infix(&self.atom(args[0], Known::No), "++", &self.atom(args[1], Known::Yes), 65),
            Interval => return self.function("interval", args),
            IntervalTo => return self.function("intervalTo", args),
            ToLeBytes => return self.function("toLeBytes", args),
            FromLeBytes => {
                return self.scope.library("fromLeBytes").apply([self.scope.ty(ty), self.atom(args[0], Known::Yes)]);
            }
            Zip => return self.atom(args[0], Known::No).dot("zip").apply([self.atom(args[1], Known::No)]),
            Reverse => ("reverse", false),
            Sort => ("sorted", false),
            Enumerate => ("enumerateFrom", true),
            Chunks => ("chunks", true),
            ChunksExact => ("chunksExact", true),
            Windows => ("windows", true),
            StepBy => ("stepBy", true),
            Length => ("len", false),
            Get | Index => ("index", false),
            Put => ("put", false),
            Update => ("update", false),
            PutAll => ("putAll", false),
            Part => ("part", false),
            GetOr => ("getD", true),
            Take => ("take", true),
            Drop => ("drop", true),
            Insert => ("insertIdx", true),
            Remove => ("eraseIdx", true),
        };
        let mut rest = self.all(&args[1..], Known::Yes);
        if counts {
            rest[0] = self.natural(args[1]);
        }
        self.atom(args[0], Known::No).dot(method).apply(rest)
    }
}
