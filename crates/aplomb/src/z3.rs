//! Finds Z3 for a run, and installs it the first time.

use crate::options::CommonOptions;
use crate::progress::Progress;
use aplomb_ir::Deadline;
use aplomb_rustc::{Error, Supervisor};
use aplomb_setup::{Installer, Tool};
use aplomb_smt::{PINNED_VERSION, Z3};
use std::io;
use std::path::{Path, PathBuf};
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
    /// Whether it was missed or has misbehaved, so that another run might decide more.
    pub has_let_down: bool,
}

/// Changes when another Z3 would run.
pub fn identity() -> String {
    let Some(chosen) = Z3::chosen_path() else { return PINNED_VERSION.to_owned() };
    let z3 = Z3::new(chosen, Default::default());
    format!("{:?}", (z3.path(), version(&z3, Deadline::NEVER)))
}

impl LazyZ3 {
    /// The error says why there is none, for the user.
    pub fn get(&self, options: &CommonOptions, supervisor: &Supervisor, progress: &Progress) -> Result<&Z3, String> {
        let found = self.found.get_or_init(|| find(options, supervisor, progress));
        found.as_ref().map(|found| &found.z3).map_err(String::clone)
    }

    pub fn recall(&self, version: &str) {
        self.recalled.get_or_init(|| version.to_owned());
    }

    /// The numbers of its processes.
    pub fn running(&self) -> Vec<u32> {
        self.found.get().into_iter().flatten().flat_map(|found| found.z3.running()).collect()
    }

    pub fn usage(&self) -> Usage {
        let used = |version: &String| Usage {
            version: Some(version.clone()),
            warning: untested(version),
            has_let_down: false,
        };
        match self.found.get() {
            None => self.recalled.get().map(used).unwrap_or_default(),
            Some(Ok(Found { z3, version })) => Usage { has_let_down: z3.has_fault(), ..used(version) },
            Some(Err(reason)) => Usage {
                version: None,
                warning: Some(format!("the engines ran without Z3: {reason}")),
                has_let_down: true,
            },
        }
    }
}

fn find(options: &CommonOptions, supervisor: &Supervisor, progress: &Progress) -> Result<Found, String> {
    let chosen = Z3::chosen_path();
    let is_ours = chosen.is_none();
    let path = chosen.map_or_else(pinned_path, Ok)?;
    if is_ours && !path.is_file() {
        if options.offline {
            return Err("it is not installed, and --offline rules out a download; run `aplomb setup`".to_owned());
        }
        install(&path, None, supervisor, progress, supervisor.deadline().portion(INSTALL_SHARE))?;
    }
    let z3 = Z3::new(path, supervisor.children().clone());
    // A run whose time is over must not blame Z3, and ours answers at once.
    let version = version(&z3, Deadline::after(supervisor.deadline().remaining().max(SANITY_LIMIT)))
        .map_err(|problem| if is_ours { format!("{problem}; `aplomb setup` replaces it") } else { problem })?;
    if !is_ours && !z3.is_truthful(Deadline::after(SANITY_LIMIT)) {
        return Err(format!("{} answers `unsat` where nothing is asserted", z3.path().display()));
    }
    Ok(Found { z3: z3.saving_queries_in(options.save_queries.clone()), version })
}

pub fn pinned_path() -> Result<PathBuf, String> {
    Z3::pinned_path().ok_or_else(|| "there is no home folder to keep Z3 in; set APLOMB_CACHE or APLOMB_Z3".to_owned())
}

pub fn install(
    path: &Path,
    tool: Option<Tool>,
    supervisor: &Supervisor,
    progress: &Progress,
    deadline: Deadline,
) -> Result<(), String> {
    progress.announce("Installing", &format!("Z3 {PINNED_VERSION} into the cache (once, about 40 MB)"));
    let run = |command| {
        supervisor.run_until(command, deadline).map_err(|error| match error {
            Error::Io { cause, .. } => cause,
            Error::Timeout => io::ErrorKind::TimedOut.into(),
            other => io::Error::other(other),
        })
    };
    let failed = |problem: &dyn std::fmt::Display| {
        format!("Z3 cannot be installed: {problem}; to use a Z3 that you installed yourself, name it in APLOMB_Z3")
    };
    let scratch = supervisor.scratch_folder("z3").map_err(|error| failed(&error))?;
    Installer { tool, run: &run, scratch: &scratch, deadline }.install(path).map_err(|error| failed(&error))
}

pub fn version(z3: &Z3, deadline: Deadline) -> Result<String, String> {
    let version = z3.version(Deadline::after(deadline.remaining().min(VERSION_LIMIT)));
    version.map_err(|error| format!("{} does not work: {error}", z3.path().display()))
}

fn untested(version: &str) -> Option<String> {
    (version != PINNED_VERSION).then(|| format!("Z3 {version} is untested: aplomb is tested with {PINNED_VERSION}"))
}
