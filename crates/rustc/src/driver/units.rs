//! Keeps what rustc prints for a crate, under a key made of all that it depends on.
//!
//! The key has the contents of the sources, and not their dates: Cargo takes a file for unchanged if an older one is
//! moved over it, and a proof must not. It leaves out the project's target folder, so that a published crate has the
//! same key in every project that builds it alike.

use super::cache::Slot;
use super::dependencies::{Dependencies, externs};
use super::{Crate, Driver, Error, Package, hash, models};
use crate::unit::Unit;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::path::{Path, PathBuf};

/// Cargo sets these to suit the project. If a crate reads one with `env!`, its dep-info file has the value.
const PROJECT_VARIABLES: [&str; 4] = ["PATH", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "CARGO_PRIMARY_PACKAGE"];

impl Driver<'_> {
    /// `announce` is called if the crate must be dumped.
    pub(super) fn unit(self, package: &Package, krate: &Crate, announce: impl FnOnce()) -> Result<Unit, Error> {
        self.kept(package, krate, "unit", || {
            announce();
            self.dump(&krate.name, &krate.invocation, &package.dependencies.upstream_of(krate))
        })
    }

    /// What `make` gives for the crate, from an earlier run if nothing has changed since. `kind` names it.
    pub(super) fn kept<T: Serialize + DeserializeOwned>(
        self,
        package: &Package,
        krate: &Crate,
        kind: &str,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(target_dir) = package.target_dir() else { return make() };
        let Some(sources) = source_key(krate, &package.dependencies, target_dir) else { return make() };
        let compiler = self.ask(&package.crates[0].invocation, &["-vV"])?;
        let key = (models::fingerprint(), compiler, self.overflow == aplomb_ir::Overflow::Wrap, sources);
        let shared = krate.is_published.then(|| Slot::of_user(&format!("{}-{kind}", krate.name), &key)).flatten();
        // A macro may read more than rustc knows of. Then its user has Cargo compile the crate again.
        let Some(slot) = shared.or_else(|| krate.invocation.slot(kind, &key)) else { return make() };
        if (self.reuses_units || krate.is_published)
            && let Some(value) = slot.load()
        {
            return Ok(value);
        }
        let value = make()?;
        if source_key(krate, &package.dependencies, target_dir) == Some(sources) {
            slot.store(&value);
        }
        Ok(value)
    }
}

/// `None` if some input cannot be read, or may be unknown.
fn source_key(krate: &Crate, libraries: &Dependencies, target_dir: &Path) -> Option<u64> {
    let invocation = &krate.invocation;
    let portable = |text: &str| text.replace(&*target_dir.to_string_lossy(), "");
    let mut words = Vec::from_iter(invocation.args.iter().map(|arg| portable(arg)));
    for (name, value) in invocation.env.iter().filter(|(name, _)| !PROJECT_VARIABLES.contains(&name.as_str())) {
        words.push(format!("{name}={}", portable(value)));
    }
    let (sources, variables) = read_dep_info(&fs::read_to_string(invocation.dep_info_file()?).ok()?);
    words.extend(variables.iter().chain(&sources).map(|word| portable(word)));

    let mut contents = Vec::new();
    for file in &sources {
        contents.push(hash(fs::read(invocation.working_dir.join(file)).ok()?));
    }
    // After an edit that Cargo has missed, its list of sources may lack some.
    let at_first = invocation.slot("sources", ())?;
    match at_first.load::<Vec<u64>>() {
        Some(first) if first != contents => return None,
        Some(_) => {}
        None => at_first.store(&contents),
    }
    for given in externs(krate) {
        contents.push(match libraries.with_file(&given.file).filter(|it| it.krate.invocation.note.is_some()) {
            Some(library) => (*library.key.get_or_init(|| source_key(&library.krate, libraries, target_dir)))?,
            None => hash(fs::read(PathBuf::from(given.file)).ok()?),
        });
    }
    Some(hash((&invocation.rustc, &invocation.wrapper, words, contents)))
}

/// The files that a crate is made of, and the variables that it reads, each with its value.
pub(super) fn read_dep_info(text: &str) -> (Vec<String>, Vec<String>) {
    let (mut files, mut variables) = (Vec::new(), Vec::new());
    for line in text.lines() {
        if let Some(variable) = line.strip_prefix("# env-dep:") {
            variables.push(variable.to_owned());
        } else if let Some(file) = line.strip_suffix(':') {
            files.push(file.replace("\\ ", " "));
        }
    }
    (files, variables)
}

#[test]
fn dep_info_lists_files_and_variables() {
    let text = "out/a.d: src/lib.rs src/my\\ data.txt\n\nsrc/lib.rs:\nsrc/my\\ data.txt:\n\n# env-dep:MODE=a:\n";
    assert_eq!(read_dep_info(text), (vec!["src/lib.rs".into(), "src/my data.txt".into()], vec!["MODE=a:".into()]));
}
