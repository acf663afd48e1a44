//! The libraries of a build, and which of them each crate is given.

use super::{Crate, Package};
use crate::Upstream;
use crate::unit::CrateId;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::OnceLock;

#[derive(Debug)]
pub(super) struct Dependency {
    pub(super) krate: Crate,
    /// What `--extern` calls it.
    pub(super) file: String,
    /// In bytes, which is a fair measure of the time that a dump takes.
    pub(super) metadata_size: u64,
    /// A digest of its sources and of those below it, once that is needed.
    pub(super) key: OnceLock<Option<u64>>,
    direct: OnceLock<BTreeSet<CrateId>>,
}

impl Dependency {
    pub(super) fn new(krate: Crate, file: String, metadata_size: u64) -> Dependency {
        Dependency { krate, file, metadata_size, key: OnceLock::new(), direct: OnceLock::new() }
    }
}

#[derive(Debug, Default)]
pub(super) struct Dependencies(Vec<Dependency>);

impl Dependencies {
    pub(super) fn add(&mut self, dependency: Dependency) {
        self.0.push(dependency);
    }

    /// Cargo reports them in the order in which they happen to be ready.
    pub(super) fn sort(&mut self) {
        self.0.sort_by(|left, right| (&left.krate.name, &left.file).cmp(&(&right.krate.name, &right.file)));
    }

    pub(super) fn all(&self) -> &[Dependency] {
        &self.0
    }

    pub(super) fn with_file(&self, file: &str) -> Option<&Dependency> {
        self.0.iter().find(|library| library.file == file)
    }

    /// The libraries that a crate is given.
    pub(super) fn given_to(&self, krate: &Crate) -> BTreeSet<CrateId> {
        let position = |given: Extern| self.0.iter().position(|library| library.file == given.file);
        externs(krate).into_iter().filter_map(position).collect()
    }

    /// Those, and all that they depend on.
    pub(super) fn below(&self, krate: &Crate) -> BTreeSet<CrateId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(self.given_to(krate)));
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.0[id].direct.get_or_init(|| self.given_to(&self.0[id].krate)));
            }
        }
        found
    }

    /// The names that several libraries have, such as two versions of one.
    pub(super) fn shared_names(&self) -> BTreeSet<String> {
        let mut seen = BTreeSet::new();
        self.0.iter().map(|library| &library.krate.name).filter(|name| !seen.insert(*name)).cloned().collect()
    }

    pub(super) fn upstream_of(&self, krate: &Crate) -> Upstream {
        let libraries = self.below(krate).into_iter().map(|id| &self.0[id].krate);
        let (mut folders, mut files) = (BTreeMap::new(), BTreeMap::<String, BTreeSet<String>>::new());
        for (owner, name) in libraries.map(|library| (library, Some(&library.name))).chain([(krate, None)]) {
            if let Some(folder) = owner.invocation.env.get("CARGO_MANIFEST_DIR") {
                folders.insert(folder.into(), name.cloned());
            }
            for library in externs(owner).into_iter().filter(|given| !given.is_macro) {
                files.entry(library.real_name).or_default().insert(library.file);
            }
        }
        // Flags can give a crate a library that Cargo knows nothing of.
        let mut shared_names = self.shared_names();
        shared_names.extend(files.iter().filter(|(_, files)| files.len() > 1).map(|(name, _)| name.clone()));
        Upstream {
            names: files.keys().cloned().collect(),
            shared_names,
            real_names: direct_dependencies(krate),
            macro_crates: macro_dependencies(krate),
            folders,
            files,
            confused_names: BTreeSet::new(),
        }
    }

    /// Each version of a library.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Crate> {
        self.0.iter().map(|dependency| &dependency.krate).filter(move |krate| krate.name == name)
    }
}

/// The libraries that a crate is given, each by the name that it knows and by its real name.
pub(super) fn direct_dependencies(krate: &Crate) -> BTreeMap<String, String> {
    externs(krate).into_iter().filter(|it| !it.is_macro).map(|it| (it.alias, it.real_name)).collect()
}

/// The same for procedural macros.
pub(super) fn macro_dependencies(krate: &Crate) -> BTreeMap<String, String> {
    externs(krate).into_iter().filter(|it| it.is_macro).map(|it| (it.alias, it.real_name)).collect()
}

impl Package {
    /// The crates that a counterexample may name besides the library: those that the library knows by their own names.
    pub(super) fn nameable_crates(&self) -> impl Iterator<Item = &Crate> {
        let given = externs(&self.crates[0]).into_iter().filter(|given| given.alias == given.real_name);
        given.filter_map(|given| Some(&self.dependencies.with_file(&given.file)?.krate))
    }

    /// For each of those, its name in Rust and Cargo's `NAME@VERSION`.
    pub fn nameable_dependencies(&self) -> Vec<(&str, String)> {
        let spec = |krate: &Crate| {
            let env = &krate.invocation.env;
            Some(format!("{}@{}", env.get("CARGO_PKG_NAME")?, env.get("CARGO_PKG_VERSION")?))
        };
        self.nameable_crates().filter_map(|krate| Some((krate.name.as_str(), spec(krate)?))).collect()
    }

    /// Whether the build has a library of this name, other than the package's own.
    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies.named(name).next().is_some() && self.crates.iter().all(|own| own.name != name)
    }
}

/// `--extern old=deps/libring-3f2a.rmeta` has the alias `old` and the real name `ring`.
pub(super) struct Extern {
    pub(super) alias: String,
    real_name: String,
    pub(super) file: String,
    is_macro: bool,
}

pub(super) fn externs(krate: &Crate) -> Vec<Extern> {
    let (mut found, mut args) = (Vec::new(), krate.invocation.args.iter().map(String::as_str));
    while let Some(arg) = args.next() {
        let value = if arg == "--extern" { args.next() } else { arg.strip_prefix("--extern=") };
        let Some((alias, file)) = value.and_then(|value| value.split_once('=')) else { continue };
        let file_name = Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let Some((stem, extension)) = file_name.rsplit_once('.') else { continue };
        // Under `-Zbuild-std`, the standard library is passed as `noprelude:core`.
        let (options, alias) = alias.split_once(':').unwrap_or(("", alias));
        if let Some(stem) = if extension == "dll" { Some(stem) } else { stem.strip_prefix("lib") }
            && !options.contains("noprelude")
        {
            let real_name = stem.split_once('-').map_or(stem, |(name, _)| name).to_owned();
            let is_macro = extension == std::env::consts::DLL_EXTENSION;
            found.push(Extern { alias: alias.to_owned(), real_name, file: file.to_owned(), is_macro });
        }
    }
    found
}

impl Package {
    /// Where the sources are of each library of the build that has this name.
    pub fn dependency_folders(&self, name: &str) -> Vec<std::path::PathBuf> {
        let folders = self.dependencies.named(name).filter_map(|krate| krate.invocation.env.get("CARGO_MANIFEST_DIR"));
        folders.map(Into::into).filter(|folder| *folder != self.root).collect()
    }
}
