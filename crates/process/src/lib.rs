//! What a run has outside its own process: children, which must not outlive it, and the user's cache. This crate is
//! internal: it has no stable interface.

use etcetera::BaseStrategy;
use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// `None` for a user without a home.
pub fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("APLOMB_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => Some(folder.into()),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("aplomb")),
    }
}

/// The running children of one run. Clones share them, so any thread can stop them all.
#[derive(Clone, Debug, Default)]
pub struct Children(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    running: BTreeSet<u32>,
    is_stopped: bool,
}

impl Children {
    /// Starts a child, unless [`Children::stop`] came first.
    pub fn spawn(&self, mut command: Command) -> io::Result<Option<Child>> {
        tracing::debug!(program = ?command.get_program(), args = ?command.get_args().collect::<Vec<_>>(), "run");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut state = self.state();
        if state.is_stopped {
            return Ok(None);
        }
        let child = command.spawn()?;
        state.running.insert(child.id());
        Ok(Some(child))
    }

    /// Kills a child, with all that it started.
    pub fn kill(&self, child: u32) {
        if self.state().running.remove(&child) {
            kill_tree(child);
        }
    }

    /// For a child that has been waited for, whose number may soon be another process's.
    pub fn forget(&self, child: u32) {
        self.state().running.remove(&child);
    }

    /// Kills every child. Nothing can be started afterwards.
    pub fn stop(&self) {
        let mut state = self.state();
        state.is_stopped = true;
        std::mem::take(&mut state.running).into_iter().for_each(kill_tree);
    }

    pub fn is_stopped(&self) -> bool {
        self.state().is_stopped
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Each child leads its own process group. Killing fails only if it has ended already.
#[cfg(unix)]
fn kill_tree(child: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = i32::try_from(child).ok().and_then(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_tree(child: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.to_string()]).output();
}
