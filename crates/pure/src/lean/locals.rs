//! Names for variables. A name is used again, as Rust's `x = f(x)` does, once its last holder is no longer needed.

use super::names::is_library_name;
use super::words::{identifier, word};
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Locals {
    /// What no variable may hide.
    reserved: Rc<FxHashSet<String>>,
    holders: FxHashMap<String, Var>,
    names: FxHashMap<Var, String>,
}

/// The variables that are still needed at some point.
pub type Live = FxHashSet<Var>;

/// For a variable that the source does not name.
pub fn stock_name(module: &Module, ty: &Type) -> String {
    match ty {
        Type::Scalar(Scalar::Bool) => "b".to_owned(),
        Type::Scalar(Scalar::Char) => "c".to_owned(),
        Type::Scalar(Scalar::Int(_)) => "n".to_owned(),
        Type::List(_) => "items".to_owned(),
        Type::Function(arrow) => if arrow.fallible { "f" } else { "back" }.to_owned(),
        Type::Data(id, _) => match (module.data[*id].kind, module.data[*id].path.segments.last()) {
            (DataKind::Flow, _) => "flow".to_owned(),
            (_, Some(name)) => name
                .chars()
                .enumerate()
                .flat_map(|(at, char)| {
                    (at > 0 && char.is_uppercase()).then_some('_').into_iter().chain(char.to_lowercase())
                })
                .collect(),
            _ => "x".to_owned(),
        },
        _ => "x".to_owned(),
    }
}

impl Locals {
    pub fn new(reserved: FxHashSet<String>) -> Locals {
        Locals { reserved: Rc::new(reserved), ..Locals::default() }
    }

    pub fn name(&self, var: Var) -> String {
        self.names.get(&var).map_or("_".to_owned(), |name| identifier(name))
    }

    /// The new variable counts as live from now on.
    pub fn bind(&mut self, var: Var, wanted: &str, live: &mut Live) -> String {
        let base = word(wanted);
        let is_free = |name: &String| {
            !self.reserved.contains(name)
                && !is_library_name(name)
                && self.holders.get(name).is_none_or(|it| !live.contains(it))
        };
        let separator = if base.ends_with(|char: char| char.is_ascii_digit()) { "_" } else { "" };
        let numbered = (1..).map(|number| format!("{base}{separator}{number}"));
        let name = [base.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        if let Some(hidden) = self.holders.insert(name.clone(), var) {
            self.names.remove(&hidden);
        }
        self.names.insert(var, name);
        live.insert(var);
        self.name(var)
    }
}
