//! Runs Cargo and rustc: to dump a package for the readers, and to build it for a native replay.

mod application;
mod cache;
mod cargo;
mod declarations;
mod dependencies;
mod dump;
mod file;
mod helpers;
mod instrumented;
mod invocation;
mod kani;
mod known_answers;
mod layouts;
mod models;
mod native;
mod platform;
mod profile;
mod read;
mod reexports;
mod selection;
mod std_sources;
mod supervisor;
mod test_hosts;
mod trust;
mod units;
mod version;
mod wrapper;

pub use application::{Applications, Runtime};
pub use cache::{Removed, clean_cache};
pub use cargo::Manifests;
pub use instrumented::Instrumented;
pub use known_answers::KnownAnswers;
pub use native::{Native, Wanted};
pub use profile::Checks;
pub use read::Linked;
pub use selection::Selection;
pub use std_sources::StdSources;
pub use supervisor::Supervisor;
pub use test_hosts::{BuiltLibrary, TestHost, Workspace};
pub use wrapper::act_as_rustc_wrapper;

use crate::LinkError;
use aplomb_ir::{Deadline, Overflow};
use invocation::Invocation;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};
use std::{io, thread};

/// The readers recurse over the user's types. Untouched stack costs no memory.
const STACK_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadInput(String),
    /// Cargo or rustc rejects the input, in these words.
    #[error("{0}")]
    Rejected(String),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    #[error("the time ran out")]
    Timeout,
    #[error("a first run must prepare the models of the standard library, and needs a longer --timeout for that")]
    ModelsTimeout,
    #[error("rustc cannot print `{name}`: {message}")]
    Dump { name: String, message: String },
    #[error(transparent)]
    Link(#[from] LinkError),
}

impl Error {
    fn io(action: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { action: action.to_string(), cause }
    }
}

/// What every step of one run shares.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub supervisor: &'a Supervisor,
    /// The mode of all code whose checks no Cargo profile decides.
    pub overflow: Overflow,
    /// For dumps. It is no later than the supervisor's.
    pub deadline: Deadline,
    /// Whether the project's own crates may be taken from an earlier run.
    pub reuses_units: bool,
    /// Whether the sources of `core` and `alloc`, if they are there, serve for what has no model.
    pub reads_std_sources: bool,
}

/// Work that takes a while, and that later runs are spared.
pub enum Preparing<'a> {
    /// For this compiler.
    Models(&'a str),
    StdSources,
    Dependency(&'a str),
}

pub type Announce<'a> = &'a (dyn Fn(Preparing) + Sync);

/// The crates that are verified together: a Cargo package's library and binaries, or one file.
#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub root: PathBuf,
    /// Never empty. The library comes first.
    crates: Vec<Crate>,
    source: Source,
    /// Every library of the build, its own included.
    dependencies: Arc<dependencies::Dependencies>,
}

#[derive(Debug)]
enum Source {
    File,
    Cargo { project: Arc<cargo::Project>, id: cargo_metadata::PackageId, mixes_overflow_checks: bool },
}

#[derive(Clone, Debug)]
struct Crate {
    name: String,
    is_binary: bool,
    /// Whether it comes from a registry or from Git, so that other projects may build the same.
    is_published: bool,
    invocation: Invocation,
}

impl Package {
    /// Cargo's name for it.
    pub fn id(&self) -> Option<&str> {
        if let Source::Cargo { id, .. } = &self.source { Some(&id.repr) } else { None }
    }

    fn has_kani(&self) -> bool {
        self.crates[0].invocation.args.iter().any(|arg| arg == wrapper::KANI_CFG)
    }

    /// Empty for a single file.
    fn version(&self) -> &str {
        self.crates[0].invocation.env.get("CARGO_PKG_VERSION").map_or("", String::as_str)
    }

    pub fn workspace_root(&self) -> &Path {
        if let Source::Cargo { project, .. } = &self.source { &project.root } else { &self.root }
    }

    /// Ours, inside the project's target folder. A single file has none.
    pub fn target_dir(&self) -> Option<&Path> {
        if let Source::Cargo { project, .. } = &self.source { Some(&project.target_dir) } else { None }
    }

    /// What Cargo compiles it with. A single file has only the mode of the run.
    pub fn checks(&self) -> Option<Checks> {
        self.crates[0].checks()
    }

    /// Whether overflow checks are on in some of the crates that it is linked from, and off in others.
    fn mixes_overflow_checks(&self) -> bool {
        matches!(self.source, Source::Cargo { mixes_overflow_checks: true, .. })
    }
}

impl Crate {
    fn checks(&self) -> Option<Checks> {
        Checks::last_in(&self.invocation.args)
    }
}

impl<'a> Driver<'a> {
    pub fn new(supervisor: &'a Supervisor, overflow: Overflow) -> Driver<'a> {
        Driver { supervisor, overflow, deadline: supervisor.deadline(), reuses_units: true, reads_std_sources: false }
    }

    /// What the package's own arithmetic does.
    pub fn overflow_in(self, package: &Package) -> Overflow {
        match package.checks() {
            Some(checks) if self.overflow != Overflow::Unbounded && checks.overflow => Overflow::Check,
            Some(checks) if !checks.overflow => Overflow::Wrap,
            _ => self.overflow,
        }
    }

    /// Changes with the package's compiler and its arguments, and with our models and readers.
    pub fn toolchain(self, package: &Package) -> Result<String, Error> {
        let version = self.ask(&package.crates[0].invocation, &["-vV"])?;
        let calls = Vec::from_iter(package.crates.iter().map(|it| (&it.invocation.wrapper, &it.invocation.args)));
        Ok(format!("{version}models: {:016x}\ncalls: {calls:?}", models::fingerprint()))
    }

    /// The call of rustc, with the flags that this run adds.
    fn command(self, invocation: &Invocation) -> std::process::Command {
        invocation.command(self.overflow)
    }

    fn run(self, command: std::process::Command) -> Result<std::process::Output, Error> {
        if self.deadline.has_passed() { Err(Error::Timeout) } else { self.supervisor.run_until(command, self.deadline) }
    }

    /// What the compiler of `invocation` prints about itself.
    fn ask(self, invocation: &Invocation, args: &[&str]) -> Result<String, Error> {
        let question =
            (invocation.rustc.clone(), invocation.working_dir.clone(), args.iter().map(|&arg| arg.into()).collect());
        let mut answers = self.supervisor.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers.get(&question) {
            return Ok(answer.clone());
        }
        // With another compiler, Cargo would have made its call again.
        let slot = invocation.slot(&format!("answer-{:016x}", hash(args)), &question);
        let answer = match slot.as_ref().and_then(cache::Slot::load) {
            Some(answer) => answer,
            None => {
                let mut command = invocation.compiler();
                command.args(args);
                let answer = String::from_utf8_lossy(&succeeded(self.supervisor.run(command)?)?.stdout).into_owned();
                if let Some(slot) = slot {
                    slot.store(&answer);
                }
                answer
            }
        };
        answers.insert(question, answer.clone());
        Ok(answer)
    }
}

/// Turns a failure of Cargo or rustc into its own message.
fn succeeded(output: std::process::Output) -> Result<std::process::Output, Error> {
    if output.status.success() {
        return Ok(output);
    }
    Err(Error::Rejected(match String::from_utf8_lossy(&output.stderr).trim_end() {
        "" => format!("error: the compiler stopped with {}", output.status),
        message => message.to_owned(),
    }))
}

/// The same in every run of one binary.
fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// For steps that mostly wait on a child process, and so do not belong in a thread pool.
fn side_by_side<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let beside = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, beside);
        let beside = beside.expect("a thread can be started");
        (here(), beside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
