//! Which Z3 to run, and how.

use crate::conversation::Conversation;
use crate::process::{Launch, Processes};
use crate::{Error, Script, Solver};
use aplomb_ir::Deadline;
use aplomb_process::Children;
use aplomb_work::Allowance;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The version that `aplomb setup` installs and that the tests run.
pub const PINNED_VERSION: &str = "5.5.0";

/// A Z3 executable. Clones share their children and the numbering of saved queries.
#[derive(Clone, Debug)]
pub struct Z3 {
    path: PathBuf,
    processes: Processes,
    queries: Option<(PathBuf, Arc<AtomicUsize>)>,
}

/// What one solver process may use.
#[derive(Clone, Debug)]
pub struct Limits {
    pub allowance: Allowance,
    /// For all its checks together.
    pub steps: usize,
    pub memory_mib: u32,
}

impl Limits {
    pub fn until(deadline: Deadline) -> Limits {
        Limits::new(&Allowance::until(deadline), usize::MAX)
    }

    pub fn new(allowance: &Allowance, steps: usize) -> Limits {
        Limits { allowance: allowance.clone(), steps, memory_mib: 512 }
    }
}

impl Z3 {
    pub fn new(path: PathBuf, children: Children) -> Z3 {
        Z3 { path, processes: Processes::new(children), queries: None }
    }

    /// The executable that `APLOMB_Z3` names.
    pub fn chosen_path() -> Option<PathBuf> {
        std::env::var_os("APLOMB_Z3").filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// Where the pinned version belongs in the user's cache, if there is a home folder.
    pub fn pinned_path() -> Option<PathBuf> {
        let cache = aplomb_process::cache_folder()?;
        Some(cache.join(format!("z3-{PINNED_VERSION}")).join(format!("z3{}", std::env::consts::EXE_SUFFIX)))
    }

    /// The chosen Z3, or else the pinned one if it is installed, with children of its own.
    pub fn installed() -> Option<Z3> {
        let path = Z3::chosen_path().or_else(|| Z3::pinned_path().filter(|path| path.is_file()))?;
        Some(Z3::new(path, Children::default()))
    }

    /// Writes all that each solver is sent to a file of its own in `folder`, which must exist.
    pub fn saving_queries_in(self, folder: Option<PathBuf>) -> Z3 {
        Z3 { queries: folder.map(|folder| (folder, Arc::default())), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The numbers of the processes that are running.
    pub fn running(&self) -> Vec<u32> {
        self.processes.running()
    }

    /// Whether one has crashed or talked nonsense, so that another run might get further.
    pub fn has_fault(&self) -> bool {
        self.processes.has_fault()
    }

    /// Such as `5.5.0`.
    pub fn version(&self, deadline: Deadline) -> Result<String, Error> {
        self.start("version", Script::default(), &[], &Limits::until(deadline))?.version()
    }

    /// Whether it does not call a true formula false. Every proof that rests on a solver is an `unsat`.
    pub fn is_truthful(&self, deadline: Deadline) -> bool {
        !self
            .start("sanity", Script::default(), &[], &Limits::until(deadline))
            .is_ok_and(|mut it| it.denies_everything())
    }

    /// Starts a solver on `script`. `purpose` goes into the name of the saved query. Each of `options` is a parameter
    /// of Z3 and its value, such as `("fp.spacer.iuc", "0")`.
    pub fn start(
        &self,
        purpose: &'static str,
        script: Script,
        options: &[(&str, &str)],
        limits: &Limits,
    ) -> Result<Solver, Error> {
        if limits.allowance.deadline.has_passed() {
            return Err(Error::Timeout);
        }
        let mut options: Vec<_> = options.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let transcript = self.transcript(purpose, &options).map_err(|cause| {
            self.processes.note_fault();
            Error::Save(cause.to_string())
        })?;
        options.insert(0, format!("-memory:{}", limits.memory_mib));
        let launch = Launch { path: self.path.clone(), options, processes: self.processes.clone() };
        Ok(Solver::new(script, Conversation::new(launch, limits.allowance.clone()), transcript, limits.steps))
    }

    fn transcript(&self, purpose: &str, options: &[String]) -> std::io::Result<Option<File>> {
        let Some((folder, count)) = &self.queries else { return Ok(None) };
        let name = format!("{:04}-{purpose}.smt2", count.fetch_add(1, Ordering::Relaxed) + 1);
        let mut file = File::create(folder.join(&name))?;
        writeln!(file, "; z3 {}", [options, &[name]].concat().join(" "))?;
        Ok(Some(file))
    }
}
