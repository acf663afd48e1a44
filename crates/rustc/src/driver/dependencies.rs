//! Chooses the dependencies whose bodies we read: those that the package uses, as far as they are small. A call into
//! any other is judged by its signature.

use super::{Crate, Driver, Error, Package};
use crate::{CrateDump, Role, Upstream, hir};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// In bytes of `.rmeta`, which is a fair measure of the time that a dump takes: 600 kB is about 6,000 lines.
const LARGEST_CRATE: u64 = 600_000;
const LARGEST_TOTAL: u64 = 1_500_000;
const LIBRARY_EXTENSIONS: &[&str] = &["rmeta", "rlib"];

#[derive(Debug)]
pub(super) struct Dependency {
    pub(super) krate: Crate,
    pub(super) metadata_size: u64,
}

/// The libraries of a build, by name. Dumps name a crate without its version, so we read none that shares its name.
#[derive(Debug, Default)]
pub(super) struct Dependencies(BTreeMap<String, Vec<Dependency>>);

impl Dependencies {
    pub(super) fn add(&mut self, dependency: Dependency) {
        self.0.entry(dependency.krate.name.clone()).or_default().push(dependency);
    }

    pub(super) fn upstream_of(&self, krate: &Crate) -> Upstream {
        let real_names = direct_dependencies(krate);
        let (mut names, mut pending) = (BTreeSet::new(), Vec::from_iter(real_names.values().cloned()));
        while let Some(name) = pending.pop() {
            if names.insert(name.clone()) {
                for dependency in self.0.get(&name).into_iter().flatten() {
                    pending.extend(direct_dependencies(&dependency.krate).into_values());
                }
            }
        }
        let shared = self.0.iter().filter(|(_, libraries)| libraries.len() > 1);
        let shared_names = shared.map(|(name, _)| name.clone()).collect();
        let libraries = names.iter().flat_map(|name| self.named(name)).map(|library| (library, Some(&library.name)));
        let (mut folders, mut files) = (BTreeMap::new(), BTreeMap::<String, BTreeSet<String>>::new());
        for (owner, name) in libraries.chain([(krate, None)]) {
            if let Some(folder) = owner.invocation.env.get("CARGO_MANIFEST_DIR") {
                folders.insert(folder.into(), name.cloned());
            }
            for library in externs(owner, LIBRARY_EXTENSIONS) {
                files.entry(library.real_name).or_default().insert(library.file);
            }
        }
        Upstream {
            names,
            shared_names,
            real_names,
            macro_crates: macro_dependencies(krate),
            folders,
            files,
            reexports: Default::default(),
        }
    }

    /// Each version of a library.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Crate> {
        self.0.get(name).into_iter().flatten().map(|dependency| &dependency.krate)
    }
}

/// The libraries that a crate is given, each by the name that it knows and by its real name.
pub(super) fn direct_dependencies(krate: &Crate) -> BTreeMap<String, String> {
    externs(krate, LIBRARY_EXTENSIONS).into_iter().map(|it| (it.alias, it.real_name)).collect()
}

/// The same for procedural macros.
pub(super) fn macro_dependencies(krate: &Crate) -> BTreeMap<String, String> {
    externs(krate, &[std::env::consts::DLL_EXTENSION]).into_iter().map(|it| (it.alias, it.real_name)).collect()
}

impl Package {
    /// Whether the build has a library of this name, other than the package's own.
    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies.0.contains_key(name) && self.crates.iter().all(|own| own.name != name)
    }
}

/// `--extern old=deps/libring-3f2a.rmeta` has the alias `old` and the real name `ring`.
struct Extern {
    alias: String,
    real_name: String,
    file: String,
}

/// Those whose file has one of the extensions.
fn externs(krate: &Crate, extensions: &[&str]) -> Vec<Extern> {
    let (mut found, mut args) = (Vec::new(), krate.invocation.args.iter().map(String::as_str));
    while let Some(arg) = args.next() {
        let value = if arg == "--extern" { args.next() } else { arg.strip_prefix("--extern=") };
        let Some((alias, file)) = value.and_then(|value| value.split_once('=')) else { continue };
        let file_name = Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let Some((stem, extension)) = file_name.rsplit_once('.') else { continue };
        // Under `-Zbuild-std`, the standard library is passed as `noprelude:core`.
        let (options, alias) = alias.split_once(':').unwrap_or(("", alias));
        if let Some(stem) = if extension == "dll" { Some(stem) } else { stem.strip_prefix("lib") }
            && extensions.contains(&extension)
            && !options.contains("noprelude")
        {
            let real_name = stem.split_once('-').map_or(stem, |(name, _)| name).to_owned();
            found.push(Extern { alias: alias.to_owned(), real_name, file: file.to_owned() });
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

struct Reading<'a> {
    driver: Driver<'a>,
    available: &'a Dependencies,
    considered: BTreeSet<String>,
    room: u64,
    dumps: Vec<CrateDump>,
}

impl Driver<'_> {
    /// Dumps what `users` need, each crate after those that it needs.
    pub(super) fn dump_dependencies(self, package: &Package, users: &[CrateDump]) -> Result<Vec<CrateDump>, Error> {
        let considered = package.crates.iter().filter(|own| !own.is_binary).map(|own| own.name.clone()).collect();
        let mut reading = Reading {
            driver: self,
            available: &package.dependencies,
            considered,
            room: LARGEST_TOTAL,
            dumps: Vec::new(),
        };
        users.iter().try_for_each(|user| reading.follow(user))?;
        Ok(reading.dumps)
    }
}

impl Reading<'_> {
    fn follow(&mut self, user: &CrateDump) -> Result<(), Error> {
        if self.available.0.keys().all(|name| self.considered.contains(name)) {
            return Ok(());
        }
        for name in hir::crates_named(&user.hir_file).map_err(Error::io("read a dump"))? {
            let Some([dependency]) = self.available.0.get(&name).map(Vec::as_slice) else { continue };
            if !self.considered.insert(name) || dependency.metadata_size > LARGEST_CRATE.min(self.room) {
                continue;
            }
            self.room -= dependency.metadata_size;
            let krate = &dependency.krate;
            match self.driver.dump(&krate.name, Role::Dependency, &krate.invocation, self.available.upstream_of(krate))
            {
                Ok(dump) => {
                    self.follow(&dump)?;
                    self.dumps.push(dump);
                }
                Err(Error::Timeout) => return Err(Error::Timeout),
                Err(error) => tracing::info!(dependency = krate.name, %error, "unread"),
            }
        }
        Ok(())
    }
}
