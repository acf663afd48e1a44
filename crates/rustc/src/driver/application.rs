//! A package's binaries compiled for the search of applications: with a call at each edge and comparison, and linked to
//! that search's runtime.
//!
//! Only the package's own crates are compiled again, by the calls with which Cargo checked them. Their dependencies are
//! those of the build for replays, which is needed in any case.

use super::cache::Slot;
use super::dependencies::externs;
use super::instrumented::COVERAGE;
use super::wrapper::without;
use super::{Crate, Driver, Error, Invocation, Native, Package, succeeded};
use std::fs;
use std::path::{Path, PathBuf};

/// The runtime tells panics apart by their stacks, and needs no lines.
const CODE: [&str; 5] = ["-Cpanic=abort", "-Cforce-unwind-tables=yes", "-Cdebuginfo=0", "-Cstrip=symbols", "-Clto=off"];

pub struct Runtime<'a> {
    /// Each file's path and text. The crate's root is the first.
    pub sources: &'a [(&'a str, &'a str)],
    /// The C functions that it stands in for, parted by spaces.
    pub wrapped: &'a str,
}

/// What the binaries of one package share.
pub struct Applications<'a> {
    driver: Driver<'a>,
    package: &'a Package,
    build: &'a Native,
    folder: PathBuf,
    /// The package's own, instrumented.
    library: Option<PathBuf>,
    link_flags: Vec<String>,
}

impl Package {
    /// Whether it is a Cargo package, with any library besides its own.
    pub fn has_dependencies(&self) -> bool {
        let own = self.crates.iter().filter(|krate| !krate.is_binary).count();
        self.crates.iter().any(|krate| self.dependencies.below(krate).len() > if krate.is_binary { own } else { 0 })
    }
}

impl<'a> Driver<'a> {
    pub fn applications(
        self,
        package: &'a Package,
        build: &'a Native,
        runtime: &Runtime,
    ) -> Result<Applications<'a>, Error> {
        let folder = self.supervisor.scratch_folder("instrumented")?;
        let object = self.compile_runtime(&package.crates[0].invocation, runtime, &folder)?;
        let wraps = String::from_iter(runtime.wrapped.split(' ').map(|name| format!(",--wrap={name}")));
        let link_flags = vec![format!("-Clink-arg={}", object.display()), format!("-Clink-arg=-Wl{wraps}")];
        let mut applications = Applications { driver: self, package, build, folder, library: None, link_flags };
        if let Some(library) = package.crates.iter().find(|krate| !krate.is_binary && build.rlib(krate).is_some()) {
            let rlib = applications.folder.join(format!("lib{}.rlib", library.name));
            applications.compile(library, &["--crate-type=rlib".to_owned()], &rlib)?;
            applications.library = Some(rlib);
        }
        Ok(applications)
    }

    /// It is compiled once for each compiler, and kept in the user's cache.
    fn compile_runtime(self, compiler: &Invocation, runtime: &Runtime, folder: &Path) -> Result<PathBuf, Error> {
        let object = folder.join("aplomb_runtime.o");
        let write = |path: &Path, bytes: &[u8]| fs::write(path, bytes).map_err(Error::io("write the runtime"));
        let slot = Slot::of_user("application-runtime", (self.ask(compiler, &["-vV"])?, runtime.sources));
        if let Some(bytes) = slot.as_ref().and_then(Slot::load::<serde_bytes::ByteBuf>) {
            return write(&object, &bytes).map(|()| object);
        }
        for (path, text) in runtime.sources {
            write(&folder.join(path), text.as_bytes())?;
        }
        let kind = ["--crate-name=aplomb_runtime", "--edition=2021", "--crate-type=lib", "--emit=obj"];
        let code = ["-Copt-level=2", "-Ccodegen-units=1", "-Cpanic=abort", "-Cforce-unwind-tables=yes"];
        self.compile(compiler, &folder.join(runtime.sources[0].0), &[kind, code].concat())?;
        if let Some(slot) = slot {
            slot.store(&serde_bytes::ByteBuf::from(fs::read(&object).map_err(Error::io("read the runtime"))?));
        }
        Ok(object)
    }
}

impl Applications<'_> {
    /// The executable of the binary crate with this name.
    pub fn instrument(&self, name: &str) -> Result<PathBuf, Error> {
        let _stage = tracing::info_span!("instrument", name).entered();
        let binary = self.package.crates.iter().find(|krate| krate.is_binary && krate.name == name);
        let binary = binary.ok_or_else(|| Error::BadInput(format!("`{name}` is no binary")))?;
        let executable = self.folder.join(format!("{name}.bin"));
        self.compile(binary, &[&["--crate-type=bin".to_owned()], &self.link_flags[..]].concat(), &executable)?;
        Ok(executable)
    }

    fn compile(&self, krate: &Crate, flags: &[String], output: &Path) -> Result<(), Error> {
        let mut args = without(&krate.invocation.args, &["--crate-type"]);
        for given in externs(krate) {
            let Some(rlib) = self.package.dependencies.with_file(&given.file).and_then(|it| self.rlib(&it.krate))
            else {
                continue;
            };
            for arg in args.iter_mut().filter(|arg| arg.ends_with(&given.file)) {
                *arg = arg.replace(&given.file, &rlib.to_string_lossy());
            }
        }
        args.extend(COVERAGE.into_iter().chain(CODE).map(String::from));
        args.extend_from_slice(flags);
        let mut command = self.driver.command(&Invocation { args, ..krate.invocation.clone() });
        command.args(["--error-format=short", "-o"]).arg(output);
        succeeded(self.driver.run(command)?).map(drop)
    }

    fn rlib(&self, library: &Crate) -> Option<&Path> {
        let is_own = self.package.crates.iter().any(|own| own.invocation.note == library.invocation.note);
        if is_own { self.library.as_deref() } else { self.build.rlib(library) }
    }
}
