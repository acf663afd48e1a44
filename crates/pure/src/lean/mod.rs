//! Writes a structured module as a Lake project. Nothing outside this module knows Lean's syntax.

mod aggregates;
mod arithmetic;
mod blocks;
mod definitions;
mod files;
mod goals;
mod lines;
mod locals;
mod names;
mod operations;
mod plan;
mod project;
mod term;
mod types;
mod words;

pub use goals::{Claim, Fact, Goal, NEVER_FAILS, Number, PROOFS, goals_module, invariants_in};
pub use project::{File, MARKER, VERSION, library_files, project_files};

use crate::recursion::data_in;
use crate::*;
use names::Names;
use rustc_hash::FxHashSet;

pub struct Printer<'a> {
    module: &'a Module,
    /// The Lean module that has it all.
    pub name: String,
    names: Names,
    /// What the names of declarations start with.
    first_words: FxHashSet<String>,
    /// The enums whose discriminants are read.
    numbered: FxHashSet<DataId>,
    /// In an order in which they can be declared.
    data: Vec<Vec<DataId>>,
    functions: Vec<Vec<FunctionId>>,
}

/// The items for declarations that depend on one another.
fn together(declarations: Vec<String>) -> Vec<String> {
    if declarations.len() == 1 {
        declarations
    } else {
        [vec!["mutual".to_owned()], declarations, vec!["end".to_owned()]].concat()
    }
}

/// The groups that `roots` reach, in the order of the roots, each after those that it needs.
fn reached<Id: Copy + Eq + std::hash::Hash>(
    groups: Vec<Vec<Id>>,
    roots: &[Id],
    needs: impl Fn(Id) -> Vec<Id>,
) -> Vec<Vec<Id>> {
    let group_of: rustc_hash::FxHashMap<Id, usize> =
        groups.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |&id| (id, at))).collect();
    let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
    let mut pending: Vec<(usize, bool)> = roots.iter().rev().map(|root| (group_of[root], false)).collect();
    while let Some((group, is_done)) = pending.pop() {
        if is_done {
            order.push(groups[group].clone());
        } else if seen.insert(group) {
            pending.push((group, true));
            pending
                .extend(groups[group].iter().flat_map(|&id| needs(id)).rev().map(|needed| (group_of[&needed], false)));
        }
    }
    order
}

impl<'a> Printer<'a> {
    /// For `written` and all that they need. Those among `exported` that are not written still keep their names free.
    pub fn new(module: &'a Module, package: &str, exported: &[FunctionId], written: &[FunctionId]) -> Printer<'a> {
        let functions = reached(module.call_groups(), written, |id| module.functions[id].callees());
        let all: Vec<FunctionId> = functions.concat();
        let (mut mentioned, mut numbered) = (Vec::new(), FxHashSet::default());
        for function in all.iter().map(|&id| &module.functions[id]) {
            mentioned.extend(data_in(function.types()));
            function.body.iter().for_each(|body| {
                body.for_each_op(|_, op, args| match op {
                    Op::Discriminant if let Type::Data(id, _) = type_of(&function.vars, args[0]) => {
                        _ = numbered.insert(id)
                    }
                    Op::Call(_, types) => mentioned.extend(data_in(types)),
                    _ => {}
                })
            });
        }
        let mut data = reached(module.data_groups(), &mentioned, |id| data_in(module.data[id].field_types()));
        data.retain(|group| matches!(module.data[group[0]].kind, DataKind::Struct | DataKind::Enum | DataKind::Opaque));
        let names = Names::new(module, package, &data.concat(), exported, &all);
        let first_words = names.data.values().chain(names.functions.values()).map(|path| path[0].clone()).collect();
        Printer { module, name: project::module_name(package), names, first_words, numbered, data, functions }
    }

    /// As any Lean file names it.
    pub fn full_name(&self, function: FunctionId) -> String {
        self.names.full(&self.names.functions[&function])
    }

    /// The functions that it declares without defining.
    pub fn externals(&self) -> impl Iterator<Item = FunctionId> {
        self.functions.iter().flatten().copied().filter(|&id| self.module.functions[id].body.is_none())
    }
}
