//! The arrows in `crates/aplomb` run one way: no files import each other in a circle, and no top-level modules do.
//!
//! A file imports its submodules, and the files that define what it names. So `use super::Check` in `report/groups.rs`
//! is an arrow to `report/check.rs`, through the `pub use` in `report/mod.rs`.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::{Item, UseTree, Visibility};

/// From the crate's root, as in `["report", "check"]`.
type ModulePath = Vec<String>;
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

#[derive(Default)]
struct Module {
    mentions: Vec<ModulePath>,
    reexports: BTreeMap<String, ModulePath>,
}

impl Module {
    fn parse(own: &[String], text: &str) -> Module {
        // The unit tests at the end of a file are no part of the product.
        let text = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        let mut module = Module::default();
        for item in syn::parse_file(text).unwrap().items {
            match item {
                Item::Mod(child) => module.mentions.push([own, &[child.ident.to_string()]].concat()),
                Item::Use(import) => {
                    for (name, path) in imported(&import.tree, Vec::new()) {
                        let path = absolute(own, &path);
                        if !matches!(import.vis, Visibility::Inherited) {
                            module.reexports.insert(name, path.clone());
                        }
                        module.mentions.push(path);
                    }
                }
                _ => {}
            }
        }
        module.mentions.extend(inline_paths(text.parse().unwrap()).iter().map(|path| absolute(own, path)));
        module
    }
}

/// Each name that a `use` brings in, and its path.
fn imported(tree: &UseTree, prefix: Vec<String>) -> Vec<(String, Vec<String>)> {
    let extended = |ident: &syn::Ident| [prefix.clone(), vec![ident.to_string()]].concat();
    match tree {
        UseTree::Path(path) => imported(&path.tree, extended(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), extended(&name.ident))],
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), extended(&rename.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), prefix)],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| imported(tree, prefix.clone())).collect(),
    }
}

/// The paths that start with `crate::` or `super::` and end in a name.
fn inline_paths(tokens: TokenStream) -> Vec<Vec<String>> {
    let (mut paths, mut path, mut colons) = (Vec::new(), Vec::<String>::new(), 0);
    for token in tokens.into_iter().map(Some).chain([None]) {
        match &token {
            Some(TokenTree::Punct(mark)) if mark.as_char() == ':' => colons += 1,
            Some(TokenTree::Ident(name)) if colons == 2 => {
                path.push(name.to_string());
                colons = 0;
            }
            _ => {
                let ended = std::mem::take(&mut path);
                if colons == 0 && ended.len() > 1 && matches!(&*ended[0], "crate" | "super") {
                    paths.push(ended);
                }
                colons = 0;
                match token {
                    Some(TokenTree::Ident(name)) => path.push(name.to_string()),
                    Some(TokenTree::Group(group)) => paths.extend(inline_paths(group.stream())),
                    _ => {}
                }
            }
        }
    }
    paths
}

/// Another crate's path becomes one of the module itself, which is no arrow.
fn absolute(own: &[String], path: &[String]) -> ModulePath {
    let mut absolute = own.to_vec();
    for segment in path {
        match &**segment {
            "crate" => absolute.clear(),
            "super" => absolute.truncate(absolute.len() - 1),
            "self" => {}
            _ => absolute.push(segment.clone()),
        }
    }
    absolute
}

fn defining_module(modules: &BTreeMap<ModulePath, Module>, path: &[String]) -> ModulePath {
    let length = (0..=path.len()).rfind(|&length| modules.contains_key(&path[..length])).unwrap();
    match path.get(length).and_then(|name| modules[&path[..length]].reexports.get(name)) {
        Some(original) => defining_module(modules, original),
        None => path[..length].to_vec(),
    }
}

/// Modules that are more than `depth` below the root count as their ancestor at that depth.
fn imports(sources: &[(ModulePath, String)], depth: usize) -> Graph {
    let modules = BTreeMap::from_iter(sources.iter().map(|(path, text)| (path.clone(), Module::parse(path, text))));
    let ancestor = |path: &[String]| path[..depth.min(path.len())].to_vec();
    let mut graph = Graph::new();
    for (path, module) in &modules {
        let targets = module.mentions.iter().map(|mention| ancestor(&defining_module(&modules, mention)));
        graph.entry(ancestor(path)).or_default().extend(targets.filter(|target| *target != ancestor(path)));
    }
    graph
}

fn circle(mut graph: Graph) -> Option<String> {
    // Once the modules that import nothing are peeled off, every walk runs into a circle.
    while let Some(leaf) = graph.iter().find(|(_, targets)| targets.is_empty()).map(|(leaf, _)| leaf.clone()) {
        graph.remove(&leaf);
        for targets in graph.values_mut() {
            targets.remove(&leaf);
        }
    }
    let mut walk = vec![graph.keys().next()?];
    loop {
        let next = graph[*walk.last()?].first()?;
        let start = walk.iter().position(|&module| module == next);
        walk.push(next);
        if let Some(start) = start {
            return Some(Vec::from_iter(walk[start..].iter().map(|module| module.join("::"))).join(" -> "));
        }
    }
}

fn module_path(file: &Path) -> ModulePath {
    let names = Vec::from_iter(file.with_extension("").iter().map(|name| name.to_str().unwrap().to_owned()));
    names.into_iter().filter(|name| name != "mod" && name != "lib").collect()
}

fn sources_of_aplomb() -> Vec<(ModulePath, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/aplomb/src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    files.map(|file| (module_path(file.strip_prefix(&root).unwrap()), std::fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn nothing_in_aplomb_imports_in_a_circle() {
    let sources = sources_of_aplomb();
    assert_eq!(circle(imports(&sources, usize::MAX)), None, "among files");
    assert_eq!(circle(imports(&sources, 1)), None, "among top-level modules");
}

#[test]
fn the_command_line_is_at_the_top_and_the_report_near_the_bottom() {
    let sources = sources_of_aplomb();
    let graph = imports(&sources, 1);
    let importers = graph.iter().filter(|(_, targets)| targets.contains(&vec!["cli".to_owned()]));
    assert_eq!(Vec::from_iter(importers.map(|(module, _)| module.concat())), ["", "api"]);
    for (module, text) in &sources {
        assert!(module.first().is_some_and(|top| top == "cli") || !text.contains("clap::"), "{module:?} uses clap");
    }
    let below_report = Vec::from_iter(graph[&vec!["report".to_owned()]].iter().map(|module| module.concat()));
    assert_eq!(below_report, ["digest", "options", "shard"]);
}

#[test]
fn a_circle_is_found_through_reexports_and_inline_paths() {
    let circle_with = |low: &str| {
        let files = [
            ("lib.rs", "mod a; mod b;"),
            ("a/mod.rs", "mod high; mod low; pub use high::High; pub use low::Low;"),
            ("a/high.rs", "use super::{Low}; use crate::b::{self};"),
            ("a/low.rs", low),
            ("b.rs", "use std::fmt; use crate::a::Low;"),
        ];
        circle(imports(&files.map(|(file, text)| (module_path(Path::new(file)), text.to_owned())), usize::MAX))
    };
    assert_eq!(circle_with("pub(crate) struct Low;"), None);
    assert_eq!(circle_with("use super::High;").as_deref(), Some("a::high -> a::low -> a::high"));
    assert_eq!(circle_with("fn f() { crate::b::g() }").as_deref(), Some("a::low -> b -> a::low"));
}
