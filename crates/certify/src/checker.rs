//! Builds the checker from its embedded sources, once, in the user's cache.

use crate::Analysis;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
const PROGRAM: &str = "checker";

pub struct Checker(PathBuf);

#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error(
        "certificates need Lean {version}, and `{lake}` cannot be run: {cause}\n\
         Install it with elan, or with `micromamba create -n lean -c conda-forge lean4={version}`. \
         Then put its `lake` on the PATH, or name it in APLOMB_LAKE."
    )]
    NoLean { version: &'static str, lake: String, cause: String },
    #[error("the checker, which is written for Lean {version}, does not build:\n{log}")]
    Build { version: &'static str, log: String },
    #[error("cannot build the checker in {0}: {1}")]
    Io(PathBuf, io::Error),
}

pub enum Ruling {
    Accepted,
    Rejected(String),
    Unreadable(String),
    /// It was killed, or ran out of memory.
    Died(String),
}

impl Checker {
    /// Calls `announce` before a build, which takes about a minute.
    pub fn find_or_build(
        cache: &Path,
        lean_version: &'static str,
        announce: impl FnOnce(),
    ) -> Result<Checker, Unavailable> {
        let mut fingerprint = DefaultHasher::new();
        (SOURCES, lean_version).hash(&mut fingerprint);
        let folder = cache.join(format!("checker-{:016x}", fingerprint.finish()));
        let io = |error| Unavailable::Io(folder.clone(), error);
        let folder = std::path::absolute(&folder).map_err(io)?;
        fs::create_dir_all(&folder).map_err(io)?;
        let _lock = File::create(folder.join("lock")).and_then(|file| file.lock().map(|()| file)).map_err(io)?;

        let program = folder.join(PROGRAM).with_extension(std::env::consts::EXE_EXTENSION);
        let is_built = program.is_file();
        if !is_built {
            write_sources(&folder, lean_version).map_err(io)?;
        }
        let no_lean =
            |cause| Unavailable::NoLean { version: lean_version, lake: lake_name().display().to_string(), cause };
        let run = |args: &[&str]| {
            lake(&folder).and_then(|mut lake| lake.args(args).output()).map_err(|error| no_lean(error.to_string()))
        };
        let version = run(&["--version"])?;
        if !version.status.success() {
            return Err(no_lean(log(&version)));
        } else if !is_built {
            announce();
            let build = run(&["build", PROGRAM])?;
            if !build.status.success() {
                return Err(Unavailable::Build { version: lean_version, log: log(&build) });
            }
            let built = folder.join(".lake/build/bin").join(PROGRAM).with_extension(std::env::consts::EXE_EXTENSION);
            fs::rename(built, &program).and_then(|()| fs::remove_dir_all(folder.join(".lake"))).map_err(io)?;
        }
        Ok(Checker(program))
    }

    /// Give the command's output to [`Ruling::of`].
    pub fn command(&self, file: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command.arg("check").arg(file);
        command
    }

    /// The file holds [`Questions`](crate::Questions). The command prints one [`Answer`](crate::Answer) a line, in JSON, or
    /// null for a function that is too large.
    pub fn analysis(&self, analysis: Analysis, file: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command.arg(analysis.mode()).arg(file);
        command
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Ruling {
    pub fn of(output: &Output) -> Ruling {
        let said = log(output);
        match output.status.code() {
            Some(0) if said.starts_with("accepted") => Ruling::Accepted,
            Some(1) => Ruling::Rejected(said),
            Some(2) => Ruling::Unreadable(said),
            _ => Ruling::Died(format!("the checker ended with {}", output.status)),
        }
    }
}

fn write_sources(folder: &Path, lean_version: &str) -> io::Result<()> {
    let toolchain = format!("leanprover/lean4:v{lean_version}\n");
    SOURCES.iter().chain([&("lean-toolchain", &*toolchain)]).try_for_each(|(name, text)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text))
    })
}

fn lake_name() -> OsString {
    std::env::var_os("APLOMB_LAKE").filter(|lake| !lake.is_empty()).unwrap_or_else(|| "lake".into())
}

/// The user's `lake`, to be run in `folder`.
pub fn lake(folder: &Path) -> io::Result<Command> {
    // A relative path is from the user's folder, and not from ours.
    let lake = PathBuf::from(lake_name());
    let lake = if lake.components().count() > 1 { std::path::absolute(lake)? } else { lake };
    let mut command = Command::new(lake);
    command.current_dir(folder).stdin(Stdio::null());
    Ok(command)
}

fn log(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).trim().to_owned()
}
