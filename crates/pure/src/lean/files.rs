//! Shares out a package's declarations among Lean files.
//!
//! | File | Holds |
//! | --- | --- |
//! | `Support` | What depends on nothing of the package's |
//! | `Types` | The other types |
//! | `Externals` | The user's definitions of functions that have no body here |
//! | `Helpers` | The functions from outside the package that depend on those two |
//! | `Root`, `Modules/…` | The functions of each Rust module, and the helpers that call them |
//!
//! Lean's files cannot import one another in a circle. So of the modules that do, the first has all their functions, and the
//! others import it. A package with one module and no externals has `Support` and one more file.

use super::Printer;
use super::project::{File, capitalized};
use super::words::{dotted, identifier};
use crate::recursion::data_in;
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

const OPTIONS: &str = "\
set_option autoImplicit false
set_option genSizeOfSpec false
set_option linter.all false
set_option linter.unusedVariables false
set_option maxHeartbeats 2000000
set_option maxRecDepth 32768";

const ROOT: &str = "Root";

/// In the order of their imports.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Support,
    Types,
    Helpers,
    /// With its Lean name, after the package's.
    Module(String),
}

/// Each declaration with its file, in an order in which they can be declared.
struct Layout {
    declarations: Vec<(Part, Vec<String>)>,
    /// For each module, those whose functions it calls.
    imports: BTreeMap<String, BTreeSet<String>>,
}

/// `ring::raw_parts` is `Modules.Ring.RawParts`.
fn module_file(module: &str) -> String {
    let segment = |name: &str| match capitalized(name) {
        name if name.starts_with(char::is_alphabetic) => name,
        name => format!("Module{name}"),
    };
    if module.is_empty() {
        ROOT.to_owned()
    } else {
        format!("Modules.{}", Vec::from_iter(module.split("::").map(segment)).join("."))
    }
}

/// The names after `def` and its kin, outside comments.
fn defined_in(text: &str) -> FxHashSet<&str> {
    let outside_blocks = text
        .split("/-")
        .enumerate()
        .filter_map(|(at, it)| if at == 0 { Some(it) } else { Some(it.rsplit_once("-/")?.1) });
    let code = outside_blocks.flat_map(str::lines).filter_map(|line| line.split("--").next());
    let words: Vec<&str> =
        code.flat_map(|line| line.split([' ', '\t', '(', '{', ':'])).filter(|word| !word.is_empty()).collect();
    let is_definition = |pair: &&[&str]| matches!(pair[0], "def" | "abbrev" | "opaque" | "axiom");
    words.windows(2).filter(is_definition).map(|pair| pair[1]).collect()
}

impl Printer<'_> {
    /// From the project's folder. The file belongs to the user.
    pub fn externals_path(&self) -> String {
        format!("{}/Externals.lean", self.name)
    }

    /// Whether the user's file defines this function.
    pub fn is_defined_in(&self, externals: &str, function: FunctionId) -> bool {
        let defined = defined_in(externals);
        [dotted(&self.names.functions[&function]), self.full_name(function)]
            .iter()
            .any(|name| defined.contains(&**name))
    }

    /// The package's Lean code. `externals` is the text at [`Printer::externals_path`], if there is such a file.
    pub fn files(&self, externals: Option<&str>) -> Vec<File> {
        let defined =
            self.externals().filter(|&id| externals.is_some_and(|text| self.is_defined_in(text, id))).collect();
        let Layout { declarations, imports } = self.layout(&defined);
        let within = |part: &str| format!("{}.{part}", self.name);
        let items = |is_wanted: &dyn Fn(&Part) -> bool| -> Vec<String> {
            declarations.iter().filter(|(part, _)| is_wanted(part)).flat_map(|(_, items)| items.clone()).collect()
        };
        let file = |name: &str, imports: &[String], items| self.code_file(name, imports, items, externals.is_some());
        let mut files =
            vec![file(&within("Support"), &["Aplomb.Prelude".to_owned()], items(&|it| *it == Part::Support))];
        if externals.is_none() && imports.keys().all(|module| module == ROOT) {
            files.push(file(&self.name, &[within("Support")], items(&|it| *it != Part::Support)));
            return files;
        }
        files.push(file(&within("Types"), &[within("Support")], items(&|it| *it == Part::Types)));
        let mut base: Vec<String> =
            [Some("Types"), externals.map(|_| "Externals")].into_iter().flatten().map(within).collect();
        let helpers = items(&|it| *it == Part::Helpers);
        if !helpers.is_empty() {
            files.push(file(&within("Helpers"), &base, helpers));
            base = vec![within("Helpers")];
        }
        let modules: Vec<&String> = imports.keys().collect();
        let imported =
            |at: usize| imports[modules[at]].iter().filter_map(|it| modules.binary_search(&it).ok()).collect();
        for circle in components(modules.len(), imported) {
            let circle: Vec<&String> = circle.into_iter().map(|at| modules[at]).collect();
            let others: BTreeSet<&String> =
                circle.iter().flat_map(|&it| &imports[it]).filter(|it| !circle.contains(it)).collect();
            let needed: Vec<String> = base.iter().cloned().chain(others.into_iter().map(|it| within(it))).collect();
            files.push(file(
                &within(circle[0]),
                &needed,
                items(&|it| matches!(it, Part::Module(it) if circle.contains(&it))),
            ));
            files.extend(circle[1..].iter().map(|module| file(&within(module), &[within(circle[0])], Vec::new())));
        }
        let all: Vec<String> = base.into_iter().chain(modules.into_iter().map(|module| within(module))).collect();
        files.push(file(&self.name, &all, Vec::new()));
        files
    }

    /// If it `may_be_noncomputable`, it can use definitions of the user's that Lean cannot run.
    pub(super) fn code_file(
        &self,
        name: &str,
        imports: &[String],
        items: Vec<String>,
        may_be_noncomputable: bool,
    ) -> File {
        let section = if may_be_noncomputable { "noncomputable section\n\n" } else { "" };
        let imports: String = imports.iter().map(|import| format!("import {import}\n")).collect();
        let namespace = identifier(&self.names.namespace);
        let code = match String::from_iter(items.into_iter().map(|item| item + "\n\n")) {
            items if items.is_empty() => String::new(),
            items => {
                format!("\n{OPTIONS}\n\n{section}open Aplomb\n\nnamespace {namespace}\n\n{items}end {namespace}\n")
            }
        };
        File::lean(&format!("{}.lean", name.replace('.', "/")), &(imports + &code))
    }

    /// The user has `defined` some functions.
    fn layout(&self, defined: &FxHashSet<FunctionId>) -> Layout {
        let mut layout = Layout { declarations: Vec::new(), imports: BTreeMap::new() };
        let mut own_data = FxHashSet::default();
        for group in &self.data {
            let is_own =
                |data: &Data| data.path.is_own || data_in(data.field_types()).iter().any(|it| own_data.contains(it));
            let is_own = group.iter().any(|&id| is_own(&self.module.data[id]));
            own_data.extend(group.iter().copied().filter(|_| is_own));
            layout.declarations.push((if is_own { Part::Types } else { Part::Support }, self.data_group(group)));
        }
        // Some file systems take names that differ in case for one.
        let mut spellings = FxHashMap::<String, String>::default();
        let mut parts = FxHashMap::<FunctionId, Part>::default();
        for group in &self.functions {
            let functions = || group.iter().map(|&id| &self.module.functions[id]);
            let own = functions().filter(|it| it.path.is_own).map(|it| module_file(&it.path.module));
            let own: Vec<String> =
                own.map(|name| spellings.entry(name.to_lowercase()).or_insert(name).clone()).collect();
            let called: BTreeSet<Part> =
                functions().flat_map(Function::callees).filter_map(|it| parts.get(&it).cloned()).collect();
            let needs_own = defined.contains(&group[0])
                || data_in(functions().flat_map(Function::types)).iter().any(|it| own_data.contains(it));
            let part = match (own.first(), called.last()) {
                (Some(module), _) => Part::Module(module.clone()),
                (None, Some(part)) if *part != Part::Support => part.clone(),
                _ if needs_own => Part::Helpers,
                _ => Part::Support,
            };
            if let Part::Module(home) = &part {
                let called =
                    called.into_iter().filter_map(|it| if let Part::Module(module) = it { Some(module) } else { None });
                layout.imports.entry(home.clone()).or_default().extend(called);
                for module in own {
                    layout.imports.entry(module).or_default().insert(home.clone());
                }
            }
            parts.extend(group.iter().map(|&id| (id, part.clone())));
            let is_defined = defined.contains(&group[0]);
            let items = if is_defined {
                vec![self.with_writer(group[0], &[], |it| it.confirmation(group[0]))]
            } else {
                self.function_group(group)
            };
            layout.declarations.push((part, items));
        }
        layout
    }
}
