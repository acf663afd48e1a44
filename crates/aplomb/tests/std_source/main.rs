//! Holds the models against the source of the standard library, which `APLOMB_RUST_SRC` names.
//!
//! Each test lists what std has and the models lack. The list must be what `reviewed.txt` has, no more and no less. A
//! function or an impl without a model is in no list, since a call of it is `unknown`.

mod inventory;

use aplomb_ir::StdItem;
use inventory::{Function, Inventory, Owner, Type};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use walkdir::WalkDir;

static STD: LazyLock<Inventory> = LazyLock::new(read_std);
static MODELS: LazyLock<Inventory> = LazyLock::new(read_models);

/// The names that std gives to a type in more than one module.
static AMBIGUOUS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let types: BTreeSet<&Type> = STD.types.iter().collect();
    let has_namesake = |ty: &&Type| types.iter().any(|other| other.name == ty.name && other.module != ty.module);
    types.iter().copied().filter(has_namesake).map(|ty| ty.name.as_str()).collect()
});

/// Parts of the source that declare nothing public, or only what has no model.
const PRIVATE_FOLDERS: [&str; 7] = ["tests", "sys", "os", "intrinsics", "sort", "nonpoison", "mpmc"];

/// The unstable methods through which std's adaptors reach each other, and what stands for each in the models.
const HIDDEN_METHODS: [(&str, &str); 3] = [
    ("advance_by", "model_pass_over"),
    ("advance_back_by", "model_pass_over_back"),
    ("__iterator_get_unchecked", "model_nature"),
];

fn read_std() -> Inventory {
    let library = std::env::var_os("APLOMB_RUST_SRC").map(PathBuf::from);
    let library = library.expect("run `cargo xtask test`, or name the folder `library` of rust-src in APLOMB_RUST_SRC");
    let mut inventory = Inventory::default();
    for root in ["core", "alloc", "std"].map(|name| library.join(name).join("src")) {
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let path = entry.expect("rust-src can be listed").into_path();
            let relative = path.strip_prefix(&root).unwrap().with_extension("");
            let parts: Vec<&str> = relative.iter().map(|part| part.to_str().unwrap()).collect();
            if path.extension().is_some_and(|it| it == "rs") && !parts.iter().any(|it| PRIVATE_FOLDERS.contains(it)) {
                inventory.add(&std::fs::read_to_string(&path).unwrap(), &public_module(&parts));
            }
        }
    }
    assert!(inventory.functions.len() > 5000, "{} is not the source of std", library.display());
    inventory
}

fn public_module(path: &[&str]) -> String {
    match path {
        ["collections", family @ ("btree" | "hash"), kind, ..] => format!("{family}_{kind}"),
        ["collections", module, ..] | [module, ..] => (*module).to_owned(),
        [] => String::new(),
    }
}

/// With their macros and derives expanded.
fn read_models() -> Inventory {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../models/std/lib.rs");
    let mut rustc = Command::new("rustc");
    rustc.env("RUSTC_BOOTSTRAP", "1").args(["--edition=2021", "--crate-type=lib", "-Zunpretty=expanded"]).arg(source);
    let output = rustc.output().expect("rustc runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut inventory = Inventory::default();
    inventory.add(&String::from_utf8_lossy(&output.stdout), "");
    inventory
}

/// The name by which both sides know a type. Std's macros stand for all numbers of a kind, and so do `i8`, `u8` and `f32`.
fn spelled(ty: &Type) -> String {
    match &*ty.name {
        name if AMBIGUOUS.contains(name) || name.starts_with('$') => format!("{}::{name}", ty.module),
        name => name.to_owned(),
    }
}

fn place(function: &Function) -> String {
    match &function.owner {
        // The methods of integers come from macros, outside any impl.
        Owner::Module(module) => module.clone(),
        Owner::Inherent(ty) if matches!(&*ty.name, "i32" | "u32") => "num".to_owned(),
        Owner::Trait(name) => name.clone(),
        Owner::Inherent(ty) | Owner::Impl(_, ty) => spelled(ty),
    }
}

/// Fails unless `found` is what the section of `reviewed.txt` lists.
fn assert_reviewed(section: &str, found: BTreeSet<String>) {
    let (_, text) = include_str!("reviewed.txt").split_once(&format!("[{section}]\n")).expect("the section is there");
    let mut reviewed = BTreeSet::new();
    for paragraph in text.split("\n[").next().unwrap().trim().split("\n\n") {
        assert!(paragraph.starts_with("# "), "this has no reason:\n{paragraph}");
        for line in paragraph.lines().filter(|line| !line.starts_with('#')) {
            let (owner, methods) = line.split_once(": ").expect("a line is `OWNER: METHOD ...`");
            reviewed.extend(methods.split(' ').map(|method| format!("{owner}: {method}")));
        }
    }
    let (new, stale) = (by_owner(found.difference(&reviewed)), by_owner(reviewed.difference(&found)));
    assert!(new.is_empty(), "model these, or give a reason under [{section}] in reviewed.txt:\n{new}");
    assert!(stale.is_empty(), "remove these from [{section}] in reviewed.txt:\n{stale}");
}

fn by_owner<'a>(entries: impl Iterator<Item = &'a String>) -> String {
    let mut lines: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (owner, method) in entries.filter_map(|entry| entry.split_once(": ")) {
        lines.entry(owner).or_default().push(method);
    }
    lines.iter().map(|(owner, methods)| format!("{owner}: {}\n", methods.join(" "))).collect()
}

/// Each as its trait and its name.
fn provided_methods(inventory: &Inventory) -> BTreeSet<(&str, &str)> {
    let mut provided = BTreeSet::new();
    for function in inventory.functions.iter().filter(|function| function.body.is_some()) {
        if let Owner::Trait(owner) = &function.owner {
            provided.insert((owner.as_str(), function.name.as_str()));
        }
    }
    provided
}

/// Each method of each impl of a trait, as the trait, the type and its name.
fn impl_methods(inventory: &Inventory) -> BTreeSet<(&str, String, &str)> {
    let mut methods = BTreeSet::new();
    for function in &inventory.functions {
        if let Owner::Impl(implemented, ty) = &function.owner {
            methods.insert((implemented.as_str(), spelled(ty), function.name.as_str()));
        }
    }
    methods
}

fn impls(inventory: &Inventory) -> BTreeSet<(&str, String)> {
    inventory.impls.iter().map(|(implemented, ty)| (implemented.as_str(), spelled(ty))).collect()
}

#[test]
fn each_override_of_std_is_modelled_or_reviewed() {
    let (provided, modelled, ours) = (provided_methods(&MODELS), impls(&MODELS), impl_methods(&MODELS));
    let mut missing = BTreeSet::new();
    for (implemented, ty, method) in impl_methods(&STD) {
        let hidden = HIDDEN_METHODS.iter().find(|(name, _)| *name == method).map(|(_, ours)| *ours);
        // A macro's impl may be for any type.
        let has_model = ty.contains('$') || modelled.contains(&(implemented, ty.clone()));
        let is_override = hidden.is_some() || provided.contains(&(implemented, method));
        if has_model && is_override && !ours.contains(&(implemented, ty.clone(), hidden.unwrap_or(method))) {
            missing.insert(format!("{implemented} for {ty}: {method}"));
        }
    }
    assert_reviewed("overrides that only std has", missing);
}

#[test]
fn each_override_of_the_models_is_stds_or_reviewed() {
    let (provided, real, theirs) = (provided_methods(&STD), impls(&STD), impl_methods(&STD));
    let mut extra = BTreeSet::new();
    for (implemented, ty, method) in impl_methods(&MODELS) {
        let is_override = provided.contains(&(implemented, method)) && real.contains(&(implemented, ty.clone()));
        if is_override && !theirs.contains(&(implemented, ty.clone(), method)) {
            extra.insert(format!("{implemented} for {ty}: {method}"));
        }
    }
    assert_reviewed("overrides that only the models have", extra);
}

/// Whether a model mentions `check`, or a function that can fail. A name stands for the functions of the same type if there
/// are any, and else for all that have it. So this errs towards yes, and finds the models in which nothing can fail.
fn can_fail<'a>(function: &'a Function, seen: &mut Vec<&'a Function>) -> bool {
    let Some(mentioned) = function.body.as_ref().filter(|_| !seen.iter().any(|it| std::ptr::eq(*it, function))) else {
        return false;
    };
    seen.push(function);
    mentioned.contains("check")
        || mentioned.iter().any(|name| {
            let is_other = |it: &&Function| it.name == *name && !std::ptr::eq(*it, function);
            let all: Vec<&Function> = MODELS.functions.iter().filter(is_other).collect();
            let near: Vec<&Function> = all.iter().copied().filter(|it| place(it) == place(function)).collect();
            let is_free = |it: &&Function| matches!(it.owner, Owner::Module(_));
            let callees = if !near.is_empty() {
                near
            } else if *name == function.name || all.len() <= 3 {
                all
            } else {
                all.into_iter().filter(is_free).collect()
            };
            callees.into_iter().any(|callee| can_fail(callee, seen))
        })
}

fn documented_panics() -> impl Iterator<Item = &'static Function> {
    STD.functions.iter().filter(|function| function.documents_panic && !function.is_unstable)
}

#[test]
fn each_documented_panic_is_modelled_or_reviewed() {
    let (mut missing, mut modelled) = (BTreeSet::new(), 0);
    for real in documented_panics() {
        let is_its_model = |model: &&Function| {
            let is_public = model.is_public || matches!(model.owner, Owner::Trait(_) | Owner::Impl(..));
            model.name == real.name && is_public && model.body.is_some() && place(model) == place(real)
        };
        for model in MODELS.functions.iter().filter(is_its_model) {
            modelled += 1;
            if !can_fail(model, &mut Vec::new()) {
                missing.insert(format!("{}: {}", place(real), real.name));
            }
        }
    }
    assert!(modelled > 200, "only {modelled} documented panics were matched with a model");
    assert_reviewed("documented panics without a check", missing);
}

/// Each path of these items, as its last two segments.
fn listed(items: &[StdItem]) -> BTreeSet<(&'static str, &'static str)> {
    let paths = items.iter().flat_map(|item| item.paths());
    paths
        .filter_map(|path| path.rsplit_once("::"))
        .map(|(owner, name)| (owner.rsplit("::").next().unwrap(), name))
        .collect()
}

#[test]
fn nothing_with_a_documented_panic_is_taken_for_infallible() {
    let types = listed(&[StdItem::Path, StdItem::OsStr, StdItem::PathLike, StdItem::SystemType]);
    let functions = listed(&[StdItem::LowLevelFunction, StdItem::SystemFunction, StdItem::Exit]);
    let fallible = listed(&[StdItem::FallibleMethod]);
    let mut trusted = BTreeSet::new();
    for function in documented_panics() {
        let is_trusted = match &function.owner {
            Owner::Inherent(ty) => {
                let method = (&*ty.name, &*function.name);
                functions.contains(&method) || (types.iter().any(|it| it.1 == ty.name) && !fallible.contains(&method))
            }
            Owner::Module(module) => functions.contains(&(&**module, &*function.name)),
            Owner::Trait(_) | Owner::Impl(..) => false,
        };
        if is_trusted {
            trusted.insert(format!("{}: {}", place(function), function.name));
        }
    }
    assert!(trusted.is_empty(), "these are documented to panic: {trusted:?}");
}
