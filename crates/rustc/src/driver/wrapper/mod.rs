//! Learns how Cargo calls rustc for each crate, by standing between the two.

mod program;

pub(super) use program::{KANI_CFG, UNSTABLE_FEATURES, check_flags, value_of, without};

use super::{Checks, Driver, Error, Invocation, hash};
use program::*;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

const SOURCE: &str = include_str!("program.rs");

/// Stands in for rustc if that is why this process was started.
pub fn act_as_rustc_wrapper() -> Option<ExitCode> {
    env::var_os(INHERITED).map(|_| program::main())
}

impl Driver<'_> {
    /// This binary if it `acts` as the wrapper, or else a small one that is compiled into `target_dir`.
    pub(super) fn wrapper(self, acts: bool, compiler: &Invocation, target_dir: &Path) -> Result<PathBuf, Error> {
        if acts {
            return env::current_exe().map_err(Error::io("find aplomb's own binary"));
        }
        let name = Path::new("wrapper").with_extension(env::consts::EXE_EXTENSION);
        let folder = self.prepared(target_dir.join(format!("wrapper-{:016x}", hash(SOURCE))), |folder| {
            let source = folder.join("wrapper.rs");
            fs::write(&source, SOURCE).map_err(Error::io("write a program"))?;
            self.compile(compiler, &source, &["--edition=2021"])
        })?;
        Ok(folder.join(name))
    }
}

/// Makes `cargo` call rustc through `wrapper`.
pub(super) fn install(cargo: &mut Command, wrapper: &Path, more_flags: &[String], forced: Option<Checks>) {
    let inherited: Vec<_> = env::vars_os().map(|variable| digest(&variable)).collect();
    // An empty name would also turn off the user's inner wrapper, but Cargo would then ask rustc its version in every run.
    cargo.env("RUSTC_WRAPPER", wrapper).env(INNER_WRAPPER, wrapper).env(INHERITED, inherited.join(","));
    cargo.env(USERS_WRAPPER, named_program("RUSTC_WRAPPER").unwrap_or_default());
    cargo.env(MORE_FLAGS, more_flags.join(FLAG_SEPARATOR));
    cargo.env(FORCED_CHECKS, forced.map(|checks| checks.flags().join(FLAG_SEPARATOR)).unwrap_or_default());
}

/// Whether Cargo made this library for a build script or a macro.
pub(super) fn is_for_build_time(library: &Path) -> bool {
    library.with_extension(BUILD_TIME_EXTENSION).exists()
}

/// The call that made `metadata_file`.
pub(super) fn recorded(metadata_file: &Path) -> Result<Invocation, Error> {
    let path = metadata_file.with_extension(NOTE_EXTENSION);
    let call = fs::read_to_string(&path).and_then(|note| {
        let mut words = note.split_terminator('\0');
        let (rustc, folder) = words.next().zip(words.next()).ok_or(io::ErrorKind::UnexpectedEof)?;
        let variables = words.by_ref().map_while(|word| word.split_once('='));
        let env = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (wrapper, args) = (named_program("RUSTC_WRAPPER"), words.map(String::from).collect());
        Ok(Invocation {
            wrapper,
            rustc: rustc.into(),
            args,
            working_dir: folder.into(),
            env,
            note: Some(path.clone()),
            modules: &[],
        })
    });
    call.map_err(Error::io(format!("read `{}` (remove `target/aplomb`)", path.display())))
}
