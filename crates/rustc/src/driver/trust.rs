//! Finds how far trust in a crate extends, and which functions there document a panic. Only the crate's expanded code
//! is needed for that, so its size does not matter.

use super::dependencies::{direct_dependencies, macro_dependencies};
use super::{Crate, Driver, Error, Package, succeeded};
use crate::expanded::{Import, Interface, read_interface};
use crate::link::is_std;
use crate::unit::Packed;
use aplomb_ir::{Holder, PanickingFunction, TrustedCrate};
use std::collections::{BTreeMap, BTreeSet};

/// How many imports a path may go through on its way out of the crate.
const MOST_HOPS: usize = 4;

impl Package {
    /// The name of the library or macro crate that the user means by `name`, if this package is built with it. That
    /// may be the name of its package, or the one that the manifest gives it.
    pub fn dependency_named(&self, name: &str) -> Option<String> {
        self.dependency_names().remove(&name.replace('-', "_"))
    }

    /// The real name of each crate that it is built with, by each name that it goes by.
    pub fn dependency_names(&self) -> BTreeMap<String, String> {
        let mut names = BTreeMap::new();
        let upstream = BTreeSet::from_iter(self.crates.iter().flat_map(|own| self.dependencies.upstream_of(own).names));
        let libraries = Vec::from_iter(upstream.iter().flat_map(|name| self.dependencies.named(name)));
        for library in &libraries {
            names.extend(macro_dependencies(library).into_values().map(|name| (name.clone(), name)));
            names.insert(library.name.clone(), library.name.clone());
        }
        for library in libraries {
            if let Some(package) = library.invocation.env.get("CARGO_PKG_NAME") {
                names.entry(package.replace('-', "_")).or_insert_with(|| library.name.clone());
            }
        }
        for (alias, real_name) in self.crates.iter().flat_map(given_crates) {
            names.entry(real_name.clone()).or_insert_with(|| real_name.clone());
            names.insert(alias, real_name);
        }
        names.retain(|_, name| self.crates.iter().all(|own| own.is_binary || own.name != *name));
        names
    }

    /// The names of the packages that some selection, feature or platform of the workspace is built with.
    pub fn locked_names(&self) -> Vec<String> {
        let lock_file = self.id().and_then(|_| std::fs::read_to_string(self.workspace_root().join("Cargo.lock")).ok());
        let lines = lock_file.iter().flat_map(|text| text.lines());
        lines.filter_map(|line| Some(line.strip_prefix("name = ")?.trim_matches('"').replace('-', "_"))).collect()
    }
}

fn given_crates(krate: &Crate) -> BTreeMap<String, String> {
    direct_dependencies(krate).into_iter().chain(macro_dependencies(krate)).collect()
}

impl Driver<'_> {
    /// `name` is a crate's real one. `announces_panic` judges a doc comment.
    pub fn trusted_crate(
        self,
        package: &Package,
        name: &str,
        announces_panic: &dyn Fn(&str) -> bool,
    ) -> Result<TrustedCrate, Error> {
        let _stage = tracing::info_span!("trust", name).entered();
        let mut trusted = TrustedCrate { name: name.to_owned(), whole: [name.to_owned()].into(), ..Default::default() };
        let mut interfaces: BTreeMap<String, Vec<Exporter>> = BTreeMap::new();
        let mut pending = vec![name.to_owned()];
        while let Some(name) = pending.pop() {
            if interfaces.contains_key(&name) {
                continue;
            }
            let read = package.dependencies.named(&name).map(|krate| self.exporter(package, krate, announces_panic));
            let versions: Vec<Exporter> = read.collect::<Result<_, _>>()?;
            pending.extend(versions.iter().flat_map(Exporter::possible_sources));
            interfaces.insert(name, versions);
        }

        let mut pending = vec![name.to_owned()];
        while let Some(name) = pending.pop() {
            for path in interfaces.get(&name).into_iter().flatten().flat_map(Exporter::exports) {
                match &path[..] {
                    [krate, ..] if is_std(krate) => {}
                    [krate] if trusted.whole.insert(krate.clone()) => pending.push(krate.clone()),
                    [_] => {}
                    _ => {
                        trusted.parts.insert(path);
                    }
                }
            }
        }
        trusted.sources = trusted.whole.iter().chain(trusted.parts.iter().map(|part| &part[0])).cloned().collect();
        let exporters = Vec::from_iter(interfaces.values().flatten());
        let is_declared = |name: &String| exporters.iter().any(|it| it.interface.declared.contains(name));
        trusted.from_std = exporters.iter().flat_map(|it| it.names_from_std()).filter(|it| !is_declared(it)).collect();
        add_documented_panics(&mut trusted, &exporters);
        Ok(trusted)
    }

    fn exporter(
        self,
        package: &Package,
        krate: &Crate,
        announces_panic: &dyn Fn(&str) -> bool,
    ) -> Result<Exporter, Error> {
        let cannot_print = |message: String| Error::Dump { name: krate.name.clone(), message };
        let expanded = self.kept(package, krate, "expanded", || {
            let mut command = self.command(&krate.invocation);
            command.env("RUSTC_BOOTSTRAP", "1").arg("-Zunpretty=expanded");
            let output = succeeded(self.run(command)?).map_err(|error| cannot_print(error.to_string()))?;
            Ok(Packed::new(&output.stdout))
        })?;
        let interface = (expanded.text().and_then(|text| read_interface(&text, announces_panic)))
            .ok_or_else(|| cannot_print("its expanded code cannot be read".to_owned()))?;
        Ok(Exporter { interface, dependencies: given_crates(krate) })
    }
}

/// One version of a crate.
struct Exporter {
    interface: Interface,
    /// The real name of each, by the name that this crate knows.
    dependencies: BTreeMap<String, String>,
}

impl Exporter {
    /// The paths in other crates that an import may mean, going by names alone. Each starts with its crate's real name.
    fn sources_of(&self, import: &Import) -> BTreeSet<Vec<String>> {
        self.resolve(&import.path, import.name.is_none(), MOST_HOPS)
    }

    fn resolve(&self, path: &[String], is_module: bool, hops: usize) -> BTreeSet<Vec<String>> {
        let Some((root, rest)) = path.split_first() else { return BTreeSet::new() };
        if let Some(krate) = self.dependencies.get(root).or(Some(root).filter(|root| is_std(root))) {
            return [[std::slice::from_ref(krate), rest].concat()].into();
        }
        let mut found = BTreeSet::new();
        if matches!(&**root, "crate" | "self" | "super") || self.interface.declared.contains(root) {
            found = self.resolve(rest, is_module, hops);
        }
        // A module may be one that is imported. An item that is, and gets out, has a `pub use` of its own.
        if hops > 0 && (is_module || !rest.is_empty()) {
            for import in self.interface.imports.iter().filter(|it| it.name.as_ref() == Some(root)) {
                found.extend(self.resolve(&[&import.path, rest].concat(), is_module, hops - 1));
            }
        }
        found
    }

    /// The crates whose functions may be reached through this one, and whose docs are therefore needed.
    fn possible_sources(&self) -> Vec<String> {
        let imports = self.interface.imports.iter().filter(|import| import.is_public || import.name.is_none());
        imports.flat_map(|import| self.sources_of(import)).map(|mut path| path.swap_remove(0)).collect()
    }

    /// What it surely re-exports. Scopes are not followed, so a path must have one meaning, and name no local module.
    fn exports(&self) -> Vec<Vec<String>> {
        let is_exported = |import: &&Import| import.is_public && self.is_visible(import, MOST_HOPS);
        let is_plain = |import: &&Import| {
            let root = import.path.iter().find(|name| !matches!(&***name, "crate" | "self" | "super"));
            root.is_some_and(|root| !self.interface.declared.contains(root))
        };
        let exported = self.interface.imports.iter().filter(is_exported).filter(is_plain);
        exported.map(|import| self.sources_of(import)).filter(|paths| paths.len() == 1).flatten().collect()
    }

    /// Whether it stands in a public module, or a `pub use` there takes it out of its private one.
    fn is_visible(&self, import: &Import, hops: usize) -> bool {
        let Some(module) = &import.hidden_in else { return true };
        let takes_it_out = |outer: &&Import| match (&outer.path[..], &outer.name) {
            ([.., last], _) if last == module => true,
            ([.., parent, last], Some(_)) => parent == module && import.name.as_ref() == Some(last),
            _ => false,
        };
        let mut outer = self.interface.imports.iter().filter(|outer| outer.is_public).filter(takes_it_out);
        hops > 0 && outer.any(|outer| self.is_visible(outer, hops - 1))
    }

    /// Where a crate does not link `std` or `alloc` itself, rustc prints their items by such names.
    fn names_from_std(&self) -> Vec<String> {
        let is_from_std = |import: &&Import| import.path.first().is_some_and(|root| root == "std" || root == "alloc");
        let exported = self.interface.imports.iter().filter(|it| it.is_public && self.is_visible(it, MOST_HOPS));
        exported.filter(is_from_std).filter_map(|import| import.name.clone()).collect()
    }
}

fn add_documented_panics(trusted: &mut TrustedCrate, exporters: &[&Exporter]) {
    let interfaces = || exporters.iter().map(|exporter| &exporter.interface);
    let imports = interfaces().flat_map(|interface| &interface.imports);
    let named = imports.filter_map(|import| Some((import.path.last()?, import.name.as_ref()?)));
    let renames = Vec::from_iter(named.filter(|(old, new)| old != new && *new != "_"));
    let synonyms = |name: &String| {
        let (mut names, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if names.insert(name.clone()) {
                pending.extend(renames.iter().filter(|(old, _)| *old == name).map(|&(_, new)| new));
                pending.extend(renames.iter().filter(|(_, new)| *new == name).map(|&(old, _)| old));
            }
        }
        names
    };
    for function in interfaces().flat_map(|interface| &interface.functions) {
        let holder = function.block.as_ref().map_or(Holder::Module, |block| {
            let mut types = block.ty.as_ref().map(synonyms).unwrap_or_default();
            if interfaces().any(|interface| !interface.type_aliases.is_disjoint(&types)) {
                types.clear();
            }
            Holder::Block { types, traits: block.of_trait.as_ref().map(synonyms).unwrap_or_default() }
        });
        trusted.panicking_functions.push(PanickingFunction { names: synonyms(&function.name), holder });
    }
    trusted.panicking_macros = interfaces().flat_map(|interface| &interface.macros).flat_map(synonyms).collect();
}
