//! A package compiled to machine code, so that counterexamples can be run against it.

use super::cargo::{self, Project};
use super::{Checks, Crate, Driver, Error, Invocation, Package, Source, succeeded, wrapper};
use cargo_metadata::{Message, PackageId};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Enough debug information for a backtrace to give lines.
const BACKTRACES: [&str; 2] = ["-Cdebuginfo=1", "-Cforce-unwind-tables=yes"];

#[derive(Debug, Default)]
pub struct Native {
    runs_here: bool,
    /// Compiles a program that uses the library, given its source.
    client: Option<Invocation>,
    binaries: BTreeMap<String, PathBuf>,
    out_dirs: Option<OutDirs>,
    libraries: Rlibs,
}

/// The libraries that Cargo has built, by the folder of their manifest.
type Rlibs = BTreeMap<PathBuf, PathBuf>;

/// The package's `OUT_DIR`, which Cargo chooses anew for each profile.
#[derive(Debug)]
struct OutDirs {
    checked: PathBuf,
    built: PathBuf,
}

/// Which forms of a single file are needed. Cargo builds all of a package's targets.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub library: bool,
    pub binary: bool,
}

impl Driver<'_> {
    /// A package for another platform gives a build with nothing to run.
    pub fn build(self, package: &Package, wanted: Wanted) -> Result<Native, Error> {
        let _stage = tracing::info_span!("build", name = package.name).entered();
        if !self.runs_here(package)? {
            return Ok(Native::default());
        }
        match &package.source {
            Source::File => self.build_file(package, wanted),
            Source::Cargo { project, id, .. } => self.build_with_cargo(package, project, id),
        }
    }

    pub(super) fn runs_here(self, package: &Package) -> Result<bool, Error> {
        let invocation = &package.crates[0].invocation;
        let Some(target) = invocation.target() else { return Ok(true) };
        Ok(self.ask(invocation, &["--print=host-tuple"])?.trim() == target)
    }

    fn build_file(self, package: &Package, wanted: Wanted) -> Result<Native, Error> {
        let (krate, folder) = (&package.crates[0], self.supervisor.scratch_folder("build")?);
        let compile = |invocation: &Invocation, output: &Path| {
            let mut command = invocation.command(self.overflow);
            command.args(BACKTRACES).arg("-o").arg(output);
            self.supervisor.run(command)
        };
        let mut binaries = BTreeMap::new();
        if wanted.binary {
            let mut invocation = krate.invocation.clone();
            invocation.args.retain(|arg| !arg.starts_with("--crate-type="));
            invocation.args.extend(["--crate-type=bin", "-Cpanic=abort"].map(String::from));
            let executable = folder.join(&krate.name).with_extension(std::env::consts::EXE_EXTENSION);
            // A file that is no whole program may still be a library.
            if compile(&invocation, &executable)?.status.success() {
                binaries.insert(krate.name.clone(), executable);
            }
        }
        let rlib = wanted.library.then(|| folder.join(format!("lib{}.rlib", krate.name)));
        if let Some(rlib) = &rlib {
            succeeded(compile(&krate.invocation, rlib)?)?;
        }
        Ok(Native {
            runs_here: true,
            client: Some(self.client(package, rlib.as_deref(), Vec::new())),
            binaries,
            out_dirs: None,
            libraries: Rlibs::new(),
        })
    }

    fn build_with_cargo(self, package: &Package, project: &Project, id: &PackageId) -> Result<Native, Error> {
        let mut command = project.command("build");
        command.arg("--keep-going").args(project.profile.replay_flags());
        let output = self.supervisor.run(command)?;

        let (mut rlib, mut search_paths, mut binaries) = (None, Vec::new(), BTreeMap::new());
        let (mut out_dirs, mut libraries) = (None, Rlibs::new());
        for message in cargo::messages(&output) {
            match message {
                Message::BuildScriptExecuted(script) => {
                    if script.package_id == *id
                        && let Some(checked) = package.crates[0].invocation.env.get("OUT_DIR")
                    {
                        out_dirs = Some(OutDirs { checked: checked.into(), built: script.out_dir.into() });
                    }
                    search_paths.extend(script.linked_paths.iter().map(|path| format!("-L{path}")));
                }
                Message::CompilerArtifact(artifact) => {
                    let folders = artifact.filenames.iter().filter_map(|file| file.parent());
                    search_paths.extend(folders.map(|folder| format!("-Ldependency={folder}")));
                    let library = artifact.filenames.into_iter().find(|file| file.extension() == Some("rlib"));
                    let library = library.filter(|file| !wrapper::is_for_build_time(file.as_ref()));
                    if let (Some(folder), Some(library)) = (artifact.manifest_path.parent(), &library) {
                        libraries.insert(folder.into(), library.into());
                    }
                    if artifact.package_id != *id {
                        continue;
                    }
                    rlib = library.or(rlib);
                    let name = artifact.target.name.replace('-', "_");
                    binaries.extend(artifact.executable.map(|executable| (name, executable.into())));
                }
                _ => {}
            }
        }
        // One target that fails to link need not keep the others from being replayed.
        if rlib.is_none() && binaries.is_empty() {
            succeeded(output)?;
        }
        search_paths.sort();
        search_paths.dedup();
        let build = Native { runs_here: true, client: None, binaries, out_dirs, libraries };
        let given = |krate: &Crate| Some(format!("--extern={}={}", krate.name, build.rlib(krate)?.display()));
        let args = search_paths.into_iter().chain(package.nameable_crates().filter_map(given)).collect();
        Ok(Native { client: rlib.map(|rlib| self.client(package, Some(rlib.as_ref()), args)), ..build })
    }

    fn client(self, package: &Package, rlib: Option<&Path>, mut args: Vec<String>) -> Invocation {
        let library = &package.crates[0];
        if let Some(rlib) = rlib {
            args.push(format!("--extern={}={}", library.name, rlib.display()));
        }
        // Lints that deny stay on: the program must compile wherever the user pastes it.
        let flags = ["--edition=2021", "--crate-name=counterexample", "-Awarnings", "-Cpanic=abort"];
        args.extend(flags.into_iter().chain(BACKTRACES).map(String::from));
        args.extend(package.checks().unwrap_or(Checks::of_mode(self.overflow)).flags());
        Invocation { args, ..library.invocation.clone() }
    }
}

impl Native {
    pub fn runs_here(&self) -> bool {
        self.runs_here
    }

    /// Where this build has a file that the build script wrote when the package was checked.
    pub fn generated_again(&self, checked: &Path) -> Option<PathBuf> {
        let out_dirs = self.out_dirs.as_ref()?;
        Some(out_dirs.built.join(checked.strip_prefix(&out_dirs.checked).ok()?))
    }

    pub(super) fn rlib(&self, library: &Crate) -> Option<&Path> {
        self.libraries.get(Path::new(library.invocation.env.get("CARGO_MANIFEST_DIR")?)).map(PathBuf::as_path)
    }

    /// The executable of the binary crate with this name.
    pub fn binary(&self, name: &str) -> Option<&Path> {
        self.binaries.get(name).map(PathBuf::as_path)
    }

    /// A call of rustc that compiles a program against the library; `None` if Rust code cannot link to it.
    pub fn compile_client(&self, source: &Path, executable: &Path) -> Option<Command> {
        let client = self.client.as_ref()?;
        let mut command = client.compiler();
        command.args(&client.args).args(["--error-format=short", "--color=never", "-o"]).arg(executable).arg(source);
        Some(command)
    }
}
