//! `aplomb setup`

use crate::failure::Failure;
use crate::progress::Progress;
use crate::session::{INTERRUPTED, on_ctrl_c};
use crate::z3;
use aplomb_ir::Deadline;
use aplomb_rustc::Supervisor;
use aplomb_setup::Tool;
use aplomb_smt::{PINNED_VERSION, Z3};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

pub fn setup(tool: Option<aplomb_setup::Tool>, timeout: Duration) -> Result<ExitCode, Failure> {
    let (supervisor, progress) = (Arc::new(Supervisor::new(Deadline::after(timeout))?), Progress::start());
    let (to_stop, to_clear) = (supervisor.clone(), progress.clone());
    on_ctrl_c(move || {
        to_stop.stop();
        to_clear.clear();
        std::process::exit(INTERRUPTED.into());
    })?;
    let outcome = set_up(&supervisor, &progress, tool);
    let is_interrupted = supervisor.children().is_stopped();
    supervisor.stop();
    progress.clear();
    if is_interrupted {
        return Ok(ExitCode::from(INTERRUPTED));
    }
    outcome.map(|()| ExitCode::SUCCESS).map_err(Failure::BadInput)
}

fn set_up(supervisor: &Supervisor, progress: &Progress, tool: Option<Tool>) -> Result<(), String> {
    let version_at = |path: &Path| z3::version(&Z3::new(path.to_owned(), Default::default()), supervisor.deadline());
    if let Some(chosen) = Z3::chosen_path() {
        let version = version_at(&chosen)?;
        progress.announce("Using", &format!("Z3 {version} at {}, which APLOMB_Z3 names", chosen.display()));
        return Ok(());
    }
    let path = z3::pinned_path()?;
    if path.is_file() && version_at(&path).ok().as_deref() != Some(PINNED_VERSION) {
        std::fs::remove_file(&path).map_err(|cause| format!("cannot replace {}: {cause}", path.display()))?;
    }
    if !path.is_file() {
        z3::install(&path, tool, supervisor, progress, supervisor.deadline())?;
    }
    progress.announce("Installed", &format!("Z3 {} at {}", version_at(&path)?, path.display()));
    Ok(())
}
