//! Holds the table of std's special items against the models and against the real std.

#[path = "../src/front_end/known_answers/mod.rs"]
mod known_answers;

use aplomb_ir::generic::Library;
use aplomb_ir::{AdtKind, Deadline, Origin, Overflow, StdItem};
use aplomb_rustc::{Driver, Package, Supervisor};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// What only compilers before 1.95 call.
const FORMER_ITEMS: [&str; 1] = ["std::alloc::exchange_malloc"];

/// An empty crate, linked to the models.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let file = tempfile::Builder::new().prefix("empty").suffix(".rs").tempfile().unwrap();
    let (supervisor, package) = (Supervisor::new(Deadline::NEVER).unwrap(), Package::from_file(file.path(), "2021"));
    let driver = Driver::new(&supervisor, Overflow::Check);
    driver.read(&package.unwrap(), Vec::new(), &known_answers::ALL, &|_| {}).unwrap().library
});

fn paths_of_the_models() -> BTreeSet<String> {
    let adts = LIBRARY.adts.iter().map(|decl| &decl.adt).filter(|adt| adt.kind != AdtKind::Foreign);
    let mut paths = BTreeSet::from_iter(adts.map(|adt| adt.name.clone()));
    paths.extend(LIBRARY.traits.iter().filter(|it| it.declared).map(|it| it.name.clone()));
    paths.extend(LIBRARY.items.indices().filter_map(|id| Some(LIBRARY.std_path(id)?.into_owned())));
    paths.extend(LIBRARY.items.iter().map(|item| item.module.clone()));
    paths
}

/// Those of `paths` to which rustdoc can link. It finds methods too, and needs no type arguments for that.
fn resolved_by_rustdoc(paths: &[String]) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    let links = String::from_iter(paths.iter().map(|path| format!("//! [{path}]\n")));
    let source = format!("{links}#![feature(intra_doc_pointers)]\nextern crate alloc;");
    std::fs::write(folder.path().join("links.rs"), source).unwrap();
    let mut rustdoc = Command::new("rustdoc");
    rustdoc.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1").args([
        "--edition=2021",
        "--error-format=short",
        "links.rs",
    ]);
    let output = rustdoc.output().expect("rustdoc runs");
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{warnings}");
    paths.iter().filter(|path| !warnings.contains(&format!("unresolved link to `{path}`"))).cloned().collect()
}

/// The table spells `core` and `alloc` as `std`, and pointers as MIR does.
fn spellings(path: &str) -> [String; 3] {
    let path = path.replace("*const T", "pointer").replace("*mut T", "pointer");
    ["std::", "core::", "alloc::"].map(|krate| path.replacen("std::", krate, 1))
}

/// For the private modules, by which rustc prints what belongs to the processor.
fn is_in_the_source(path: &str) -> bool {
    let library = std::env::var_os("APLOMB_RUST_SRC").map(PathBuf::from);
    let library = library.expect("run `cargo xtask test`, or name the folder `library` of rust-src in APLOMB_RUST_SRC");
    let file = match path.split("::").collect::<Vec<_>>()[..] {
        ["std", "core_arch"] => "stdarch/crates/core_arch".to_owned(),
        ["std_detect"] => "std_detect".to_owned(),
        ["std_detect", "detect", "arch", name, "__is_feature_detected"] => {
            format!("std_detect/src/detect/arch/{name}.rs")
        }
        _ => return false,
    };
    library.join(file).exists()
}

#[test]
fn each_path_names_an_item_of_std_or_of_the_models() {
    let modelled = paths_of_the_models();
    let mut paths = Vec::from_iter(StdItem::ALL.iter().flat_map(|item| item.paths()).copied());
    // It shows that the test can fail.
    paths.push("std::vec::Vec::no_such_method");
    paths.retain(|&path| !modelled.contains(path) && !FORMER_ITEMS.contains(&path) && !is_in_the_source(path));
    let real = resolved_by_rustdoc(&Vec::from_iter(paths.iter().flat_map(|path| spellings(path))));
    // rustdoc takes what is no path for plain text.
    paths.retain(|path| path.starts_with('<') || !spellings(path).iter().any(|spelling| real.contains(spelling)));
    assert_eq!(paths, ["std::vec::Vec::no_such_method"]);
}

#[test]
fn each_member_that_the_models_add_to_a_trait_is_listed() {
    let traits = LIBRARY.traits.iter().filter(|it| it.origin == Origin::Std && it.public_path.is_some());
    for (name, id) in traits.flat_map(|declared| &declared.items) {
        let path = LIBRARY.std_path(*id).unwrap();
        let is_listed = StdItem::at(&path).is_some_and(StdItem::is_added_member);
        assert_eq!(is_listed, name.starts_with("model_"), "`{path}` and the table in ir/src/std_items.rs disagree");
    }
}
