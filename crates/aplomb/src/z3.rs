//! Finds Z3 for a run, and installs it the first time: also as `aplomb setup`.

use crate::cli::SetupArgs;
use crate::progress::Progress;
use crate::session::{Failure, Session};
use aplomb_ir::Deadline;
use aplomb_smt::{PINNED_VERSION, Z3};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

/// Of the time that is left, what a download during a check may use.
const INSTALL_SHARE: f64 = 0.5;
const SANITY_LIMIT: Duration = Duration::from_secs(1);
const VERSION_LIMIT: Duration = Duration::from_secs(5);

/// Z3 is looked for when an engine first asks for it, so a run that needs none downloads nothing.
#[derive(Default)]
pub struct LazyZ3 {
    found: OnceLock<Result<Found, String>>,
    /// The version on which cached results rest.
    recalled: OnceLock<String>,
}

struct Found {
    z3: Z3,
    version: String,
}

/// What the report says of Z3.
#[derive(Default)]
pub struct Usage {
    /// Absent if no Z3 ran.
    pub version: Option<String>,
    pub warning: Option<String>,
}

impl Usage {
    /// Whether an engine asked for Z3 in vain.
    pub fn is_missing(&self) -> bool {
        self.version.is_none() && self.warning.is_some()
    }
}

/// Changes when another Z3 would run.
pub fn identity() -> String {
    let Some(chosen) = Z3::chosen_path() else { return PINNED_VERSION.to_owned() };
    let z3 = Z3::new(chosen, Default::default());
    format!("{:?}", (z3.path(), version(&z3, Deadline::NEVER)))
}

impl Session {
    /// The error says why there is none, for the user.
    pub fn z3(&self) -> Result<&Z3, String> {
        self.lazy_z3.found.get_or_init(|| self.find_z3()).as_ref().map(|found| &found.z3).map_err(String::clone)
    }

    pub fn recall_z3(&self, version: &str) {
        self.lazy_z3.recalled.get_or_init(|| version.to_owned());
    }

    pub fn z3_usage(&self) -> Usage {
        let used = |version: &String| Usage { version: Some(version.clone()), warning: untested(version) };
        match self.lazy_z3.found.get() {
            None => self.lazy_z3.recalled.get().map(used).unwrap_or_default(),
            Some(Ok(Found { version, .. })) => used(version),
            Some(Err(reason)) => {
                Usage { version: None, warning: Some(format!("the engines ran without Z3: {reason}")) }
            }
        }
    }

    fn find_z3(&self) -> Result<Found, String> {
        let path = match (Z3::chosen_path(), pinned_path()) {
            (Some(chosen), _) => chosen,
            (None, Ok(pinned)) if self.args.offline && !pinned.is_file() => {
                return Err("it is not installed, and --offline rules out a download; run `aplomb setup`".to_owned());
            }
            (None, pinned) => installed(pinned?, &self.progress, self.deadline().portion(INSTALL_SHARE))?,
        };
        let z3 = Z3::new(path, self.supervisor.children().clone());
        // A run whose time is over must not blame Z3, and ours answers at once.
        let version = version(&z3, Deadline::after(self.deadline().remaining().max(SANITY_LIMIT)))?;
        if Z3::chosen_path().is_some() && !z3.is_truthful(Deadline::after(SANITY_LIMIT)) {
            return Err(format!("{} answers `unsat` where nothing is asserted", z3.path().display()));
        }
        Ok(Found { z3: z3.saving_queries_in(self.args.save_queries.clone()), version })
    }
}

pub fn setup(args: SetupArgs) -> Result<ExitCode, Failure> {
    let (progress, deadline) = (Progress::start(), Deadline::after(args.timeout));
    let outcome = set_up(&progress, deadline);
    progress.clear();
    outcome.map(|()| ExitCode::SUCCESS).map_err(Failure::BadInput)
}

fn set_up(progress: &Progress, deadline: Deadline) -> Result<(), String> {
    let version_at = |path: &PathBuf| version(&Z3::new(path.clone(), Default::default()), deadline);
    if let Some(chosen) = Z3::chosen_path() {
        let version = version_at(&chosen)?;
        progress.announce("Using", &format!("Z3 {version} at {}, which APLOMB_Z3 names", chosen.display()));
        return Ok(());
    }
    let path = pinned_path()?;
    if path.is_file() && version_at(&path).ok().as_deref() != Some(PINNED_VERSION) {
        std::fs::remove_file(&path).map_err(|cause| format!("cannot replace {}: {cause}", path.display()))?;
    }
    let path = installed(path, progress, deadline)?;
    progress.announce("Installed", &format!("Z3 {} at {}", version_at(&path)?, path.display()));
    Ok(())
}

fn pinned_path() -> Result<PathBuf, String> {
    Z3::pinned_path().ok_or_else(|| "there is no home folder to keep Z3 in; set APLOMB_CACHE or APLOMB_Z3".to_owned())
}

fn installed(path: PathBuf, progress: &Progress, deadline: Deadline) -> Result<PathBuf, String> {
    if !path.is_file() {
        progress.announce("Installing", &format!("Z3 {PINNED_VERSION} into the cache (once, about 40 MB)"));
        aplomb_setup::install(&path, deadline)
            .map_err(|error| format!("Z3 cannot be installed: {error}; set APLOMB_Z3 to use your own"))?;
    }
    Ok(path)
}

fn version(z3: &Z3, deadline: Deadline) -> Result<String, String> {
    let version = z3.version(Deadline::after(deadline.remaining().min(VERSION_LIMIT)));
    version.map_err(|error| format!("{} does not work: {error}", z3.path().display()))
}

fn untested(version: &str) -> Option<String> {
    (version != PINNED_VERSION).then(|| format!("Z3 {version} is untested: aplomb is tested with {PINNED_VERSION}"))
}
