//! Types, and the declarations of data.

use super::Printer;
use super::names::{View, field_names, is_library_name, member};
use super::term::Term;
use super::words::{doc_comment, dotted, identifier, word};
use crate::*;
use aplomb_ir::FloatTy;

/// Where types are written: the names in view, and those of the type parameters.
#[derive(Clone)]
pub struct Scope<'a> {
    pub module: &'a Module,
    pub view: View<'a>,
    pub params: Vec<(TypeParam, String)>,
}

impl Scope<'_> {
    pub fn library(&self, name: &str) -> Term {
        Term::atom(self.view.library(name))
    }

    pub fn ty(&self, ty: &Type) -> Term {
        let all = |types: &[Type]| types.iter().map(|ty| self.ty(ty)).collect::<Vec<_>>();
        match ty {
            Type::Scalar(Scalar::Bool) => self.library("Bool"),
            Type::Scalar(Scalar::Char) => self.library("Char"),
            Type::Scalar(Scalar::Float(FloatTy::F32)) => self.library("Float32"),
            Type::Scalar(Scalar::Float(FloatTy::F64)) => self.library("Float"),
            Type::Scalar(Scalar::Int(int)) => {
                self.library(&int.to_string().replacen(['u', 'i'], if int.signed { "I" } else { "U" }, 1))
            }
            Type::Never => self.library("Empty"),
            Type::Tuple(parts) => Term::chain(all(parts), "×", 35).unwrap_or_else(|| self.library("Unit")),
            Type::List(element) => self.library("List").apply([self.ty(element)]),
            Type::Param(param) => {
                Term::atom(self.params.iter().find(|(own, _)| own == param).map_or("_", |(_, name)| name))
            }
            Type::Function(arrow) => {
                let output = self.outcome(&arrow.output, arrow.fallible);
                Term::chain([all(&arrow.inputs), vec![output.clone()]].concat(), "→", 25).unwrap_or(output)
            }
            Type::Data(id, args) => match self.module.data[*id].kind {
                DataKind::Option => self.library("Option").apply(all(args)),
                DataKind::Result => self.library("Except").apply([1, 0].map(|it| self.payload(ty, it))),
                DataKind::Flow => self.library("Flow").apply(all(args)),
                _ => Term::atom(self.view.global(&self.view.names.data[id])).apply(all(args)),
            },
        }
    }

    fn payload(&self, ty: &Type, variant: u32) -> Term {
        self.ty(&Type::tuple(self.module.fields(ty, variant).unwrap_or_default()))
    }

    pub fn outcome(&self, ty: &Type, fallible: bool) -> Term {
        if fallible { self.library("Result").apply([self.ty(ty)]) } else { self.ty(ty) }
    }

    /// As a pattern or a value whose type is known.
    pub fn constructor(&self, data: &Data, variant: u32) -> Term {
        match (data.kind, &*data.variants[variant as usize].name) {
            (DataKind::Option, "None") => self.library("none"),
            (DataKind::Option, _) => self.library("some"),
            (DataKind::Result, "Ok") => Term::atom(".ok"),
            (DataKind::Result, _) => Term::atom(".error"),
            (_, name) => Term::atom(format!(".{}", identifier(&member(name)))),
        }
    }

    /// ` (A B : Type)` or ` {A B : Type}`, or nothing.
    pub fn binders(&self, [open, close]: [char; 2]) -> String {
        let names: Vec<&str> = self.params.iter().map(|(_, name)| &**name).collect();
        if names.is_empty() { String::new() } else { format!(" {open}{} : Type{close}", names.join(" ")) }
    }
}

impl Printer<'_> {
    /// They hide no other name, so that a function's are the same to its callers.
    pub fn type_params(&self, params: &[TypeParam]) -> Vec<(TypeParam, String)> {
        let mut named: Vec<(TypeParam, String)> = Vec::new();
        for &param in params {
            let written = &self.module.type_params[param];
            let mut name = word(written.split(['<', '(', '+']).next().filter(|it| !it.is_empty()).unwrap_or(written));
            while self.first_words.contains(&name)
                || is_library_name(&name)
                || named.iter().any(|(_, it)| *it == identifier(&name))
            {
                name.push('\'');
            }
            named.push((param, identifier(&name)));
        }
        named
    }

    pub fn scope<'a>(&'a self, path: &'a [String], params: &[TypeParam]) -> Scope<'a> {
        let view = View { names: &self.names, within: &path[..path.len().saturating_sub(1)], hidden: Vec::new() };
        Scope { module: self.module, view, params: self.type_params(params) }
    }

    /// Types that mention one another, which must name their parameters alike.
    pub fn data_group(&self, group: &[DataId]) -> Vec<String> {
        let names = self.type_params(&self.module.data[group[0]].params);
        let scope = |id: DataId| {
            let params = self.module.data[id].params.iter().copied().zip(names.iter().map(|(_, name)| name.clone()));
            Scope { params: params.collect(), ..self.scope(&self.names.data[&id], &[]) }
        };
        let mut items = super::together(group.iter().map(|&id| self.data(id, scope(id))).collect());
        let numbered = group.iter().filter(|id| self.numbered.contains(id));
        items.extend(numbered.map(|&id| self.discriminant(id, &scope(id))));
        items
    }

    fn data(&self, id: DataId, mut scope: Scope) -> String {
        let data = &self.module.data[id];
        let head = format!("{}{}", dotted(&self.names.data[&id]), scope.binders(['(', ')']));
        let mut lines: Vec<String> = data.doc.iter().map(|doc| doc_comment(doc)).collect();
        match data.kind {
            DataKind::Opaque => lines.push(format!("opaque {head} : Type")),
            DataKind::Struct => {
                lines.push(format!("structure {head} where"));
                let names = field_names(&data.variants[0]);
                for (name, (_, ty)) in names.into_iter().zip(&data.variants[0].fields) {
                    lines.push(format!("  {} : {}", identifier(&name), scope.ty(ty)));
                    scope.view.hidden.push(name);
                }
            }
            _ => {
                lines.push(format!("inductive {head} : Type where"));
                for variant in &data.variants {
                    let (mut scope, mut line) = (scope.clone(), format!("  | {}", identifier(&member(&variant.name))));
                    for (name, (written, ty)) in field_names(variant).into_iter().zip(&variant.fields) {
                        let binder = if written.parse::<u32>().is_ok() { "_".to_owned() } else { identifier(&name) };
                        line += &format!(" ({binder} : {})", scope.ty(ty));
                        scope.view.hidden.push(name);
                    }
                    lines.push(line);
                }
            }
        }
        lines.join("\n")
    }

    fn discriminant(&self, id: DataId, scope: &Scope) -> String {
        let (data, path) = (&self.module.data[id], &self.names.data[&id]);
        let scope = Scope { view: View { within: path, ..scope.view.clone() }, ..scope.clone() };
        let own = scope.ty(&Type::Data(id, data.params.iter().map(|&param| Type::Param(param)).collect()));
        let mut text = format!(
            "def {}.discriminant{} : {own} → {}",
            dotted(path),
            scope.binders(['{', '}']),
            scope.library("Int")
        );
        for (variant, Variant { discriminant, fields, .. }) in (0..).zip(&data.variants) {
            let rest = if fields.is_empty() { "" } else { " .." };
            text += &format!("\n  | {}{rest} => {}", scope.constructor(data, variant), *discriminant as i128);
        }
        if data.variants.is_empty() { text + " := nofun" } else { text }
    }
}
