//! A library and its dependencies compiled for compiled search: optimised a little, with a call at each edge and comparison.
//!
//! Cargo has no part in it. We repeat the calls that it made to check each crate, with other outputs. So the code is the
//! one that was read, with the same `OUT_DIR`, and no build script or procedural macro is built again.

use super::cache::Slot;
use super::dependencies::{Dependencies, externs};
use super::wrapper::without;
use super::{Checks, Crate, Driver, Error, Invocation, Package, hash, succeeded};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Stable rustc has LLVM's SanitizerCoverage, though not under that name. The runtime defines what it calls.
pub(super) const COVERAGE: [&str; 6] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc-guard",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    // Otherwise a loop without an exit has no edge, and spends no fuel.
    "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
    // A comparison of bytes then stays a call, whose operands the runtime sees.
    "-Cllvm-args=-max-loads-per-memcmp=0",
];
/// A driver catches panics, and needs the lines of their backtraces.
const CODE: [&str; 7] = [
    // Two panics must not share one call.
    "-Cllvm-args=-enable-tail-merge=false",
    "-Cpanic=unwind",
    "-Cdebuginfo=line-tables-only",
    "-Cstrip=none",
    "-Clto=off",
    "-Cembed-bitcode=no",
    "-Ccodegen-units=4",
];
/// In bytes of metadata, the largest dependency that is worth optimising. Most of a large one is never run.
const LARGEST_OPTIMISED: u64 = 400_000;

pub struct Instrumented {
    /// With the flags that link a program to the library and to the runtime.
    client: Invocation,
}

struct Build<'a> {
    driver: Driver<'a>,
    libraries: &'a Dependencies,
    folder: PathBuf,
}

impl Package {
    /// In bytes of metadata, how much [`Driver::instrument`] has to compile.
    pub fn build_size(&self) -> u64 {
        let libraries = self.dependencies.below(&self.crates[0]);
        libraries.into_iter().map(|id| self.dependencies.all()[id].metadata_size).sum()
    }
}

impl Driver<'_> {
    /// `None` if there is no library that a driver on this system could link to.
    pub fn instrument(self, package: &Package) -> Result<Option<Instrumented>, Error> {
        let _stage = tracing::info_span!("instrument", name = package.name, size = package.build_size()).entered();
        let library = &package.crates[0];
        let is_supported = cfg!(all(target_os = "linux", target_endian = "little", target_pointer_width = "64"));
        if !is_supported || !is_rust_library(library) || !self.runs_here(package)? {
            return Ok(None);
        }
        let folder = match package.target_dir() {
            Some(target_dir) => target_dir.join("instrumented"),
            None => self.supervisor.scratch_folder("instrumented")?,
        };
        let cannot = || Error::io(format!("write to `{}`", folder.display()));
        fs::create_dir_all(&folder).map_err(cannot())?;
        let lock = fs::File::create(folder.join("lock")).map_err(cannot())?;
        lock.lock().map_err(cannot())?;

        let build = Build { driver: self, libraries: &package.dependencies, folder };
        let (runtime, compiled) = rayon::join(
            || build.runtime(&library.invocation),
            || build.dependencies(library).and_then(|()| build.compile(library, true)),
        );
        compiled?;
        let mut args = Vec::from(
            ["--edition=2021", "--crate-name=driver", "--cap-lints=allow", "-Copt-level=1"].map(String::from),
        );
        args.extend(COVERAGE.into_iter().chain(CODE).map(String::from));
        args.extend(package.checks().unwrap_or(Checks::of_mode(self.overflow)).flags());
        // A function that nothing defines then costs only the runs that call it.
        args.push("-Clink-arg=-Wl,--warn-unresolved-symbols".to_owned());
        args.extend(values_of(&library.invocation.args, "-L").map(|path| format!("-L{path}")));
        args.push(format!("-Ldependency={}", build.folder.display()));
        args.extend(build.externs(library));
        args.push(format!("--extern={}={}", library.name, build.rlib(library).display()));
        args.push(format!("--extern={}={}", aplomb_fuzz::CRATE_NAME, runtime?.display()));
        Ok(Some(Instrumented { client: Invocation { args, ..library.invocation.clone() } }))
    }
}

impl Instrumented {
    /// A call of rustc that compiles a driver.
    pub fn compile_driver(&self, source: &Path, executable: &Path) -> Command {
        let mut command = self.client.compiler();
        command.args(&self.client.args).args(["--color=never", "-o"]).arg(executable).arg(source);
        command
    }
}

impl Build<'_> {
    /// Each as soon as a wave has compiled all that it is given.
    fn dependencies(&self, krate: &Crate) -> Result<(), Error> {
        let (all, mut pending) = (self.libraries.all(), self.libraries.below(krate));
        while !pending.is_empty() {
            let is_ready = |id: &usize| self.libraries.given_to(&all[*id].krate).is_disjoint(&pending);
            let wave = BTreeSet::from_iter(pending.iter().copied().filter(is_ready));
            wave.par_iter()
                .try_for_each(|&id| self.compile(&all[id].krate, all[id].metadata_size <= LARGEST_OPTIMISED))?;
            pending.retain(|id| !wave.contains(id));
        }
        Ok(())
    }

    /// Tells the crates of one name apart, and ours from Cargo's.
    fn suffix(krate: &Crate) -> String {
        format!("-i{:016x}", hash(&krate.invocation.note))
    }

    fn rlib(&self, krate: &Crate) -> PathBuf {
        self.folder.join(format!("lib{}{}.rlib", krate.name, Build::suffix(krate)))
    }

    /// The crate's own, with our libraries in place of those that Cargo checked.
    fn externs(&self, krate: &Crate) -> Vec<String> {
        let given = externs(krate);
        let ours = |value: &str| {
            let given =
                given.iter().find(|given| value.strip_suffix(&given.file) == Some(&format!("{}=", given.alias)))?;
            Some(format!("{}={}", given.alias, self.rlib(&self.libraries.with_file(&given.file)?.krate).display()))
        };
        let values = values_of(&krate.invocation.args, "--extern");
        values.map(|value| format!("--extern={}", ours(value).unwrap_or_else(|| value.to_owned()))).collect()
    }

    fn compile(&self, krate: &Crate, is_optimised: bool) -> Result<(), Error> {
        let mut args = without(&krate.invocation.args, &["--extern", "--crate-type"]);
        args.extend(self.externs(krate));
        args.extend(COVERAGE.into_iter().chain(CODE).chain(["--crate-type=rlib"]).map(String::from));
        args.push(format!("-Copt-level={}", u8::from(is_optimised)));
        args.push(format!("-Cextra-filename={}", Build::suffix(krate)));
        args.extend([
            format!("-Ldependency={}", self.folder.display()),
            format!("--out-dir={}", self.folder.display()),
        ]);

        // What a library was compiled from is still there if Cargo has not checked it again, and those that it is given
        // are no newer than it is.
        let made_at = |krate: &Crate| self.rlib(krate).metadata().and_then(|it| it.modified()).ok();
        let given = self.libraries.given_to(krate).into_iter().map(|id| made_at(&self.libraries.all()[id].krate));
        let slot = krate.invocation.slot("instrumented", (&args, Vec::from_iter(given)));
        if made_at(krate).is_some() && slot.as_ref().and_then(Slot::load) == made_at(krate) {
            return Ok(());
        }
        let _stage = tracing::debug_span!("compile", name = krate.name, is_optimised).entered();
        succeeded(self.driver.run(self.driver.command(&Invocation { args, ..krate.invocation.clone() }))?)?;
        if let Some((slot, made_at)) = slot.zip(made_at(krate)) {
            slot.store(&made_at);
        }
        Ok(())
    }

    /// It is compiled once for each compiler, and kept in the user's cache.
    fn runtime(&self, compiler: &Invocation) -> Result<PathBuf, Error> {
        let Build { driver, .. } = *self;
        let folder = driver.supervisor.scratch_folder("runtime")?;
        let rlib = folder.join(format!("lib{}.rlib", aplomb_fuzz::CRATE_NAME));
        let write = |path: &Path, bytes: &[u8]| {
            let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes));
            written.map_err(Error::io("write the runtime"))
        };
        let slot = Slot::of_user("runtime", (driver.ask(compiler, &["-vV"])?, aplomb_fuzz::SOURCES));
        if let Some(bytes) = slot.as_ref().and_then(Slot::load::<serde_bytes::ByteBuf>) {
            return write(&rlib, &bytes).map(|()| rlib);
        }
        aplomb_fuzz::SOURCES.iter().try_for_each(|(path, text)| write(&folder.join(path), text.as_bytes()))?;
        let name = format!("--crate-name={}", aplomb_fuzz::CRATE_NAME);
        let flags =
            [&name, "--edition=2024", "--crate-type=rlib", "-Copt-level=2", "-Ccodegen-units=1", "-Cembed-bitcode=no"];
        driver.compile(compiler, &folder.join(aplomb_fuzz::SOURCES[0].0), &flags)?;
        if let Some(slot) = slot {
            slot.store(&serde_bytes::ByteBuf::from(fs::read(&rlib).map_err(Error::io("read the runtime"))?));
        }
        Ok(rlib)
    }
}

fn is_rust_library(krate: &Crate) -> bool {
    values_of(&krate.invocation.args, "--crate-type").any(|kind| matches!(kind, "lib" | "rlib"))
}

/// Whether written `--flag value`, `--flag=value` or `-Fvalue`.
fn values_of<'a>(args: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(position, arg)| match arg.strip_prefix(flag)? {
        "" => args.get(position + 1).map(String::as_str),
        value if flag.starts_with("--") => value.strip_prefix('='),
        value => Some(value),
    })
}
