//! What a run has outside its own process: children, which must not outlive it, and the user's cache. This crate is
//! internal: it has no stable interface.

mod confine;
mod native;
#[cfg(unix)]
mod watchdog;

pub use confine::can_confine;
pub use native::{Input, NativeRun};

use etcetera::BaseStrategy;
use std::collections::BTreeMap;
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
    /// Each child, with its process group.
    running: BTreeMap<u32, u32>,
    is_stopped: bool,
    /// From the first child until the stop.
    #[cfg(unix)]
    watchdog: Option<watchdog::Watchdog>,
}

impl State {
    fn tell_watchdog(&mut self) {
        #[cfg(unix)]
        {
            if self.is_stopped {
                self.watchdog = None;
            } else if self.watchdog.is_none() {
                self.watchdog =
                    watchdog::Watchdog::start().inspect_err(|error| tracing::warn!("no watchdog: {error}")).ok();
            }
            if let Some(watchdog) = &mut self.watchdog {
                watchdog.watch(self.running.values().copied());
            }
        }
    }
}

struct Started {
    child: Child,
    group: u32,
}

impl Children {
    /// Starts a child, unless [`Children::stop`] came first.
    pub fn spawn(&self, mut command: Command) -> io::Result<Option<Child>> {
        log(&command);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        self.adopt(|| command.spawn().map(|child| Started { group: child.id(), child }))
    }

    /// The same for the user's compiled code. Its output is piped.
    pub fn spawn_native(&self, run: &NativeRun) -> io::Result<Option<Child>> {
        let command = run.command()?;
        if !run.is_confined {
            return self.spawn(command);
        }
        log(&command);
        self.adopt(|| confine::spawn(command, &run.folder))
    }

    fn adopt(&self, start: impl FnOnce() -> io::Result<Started>) -> io::Result<Option<Child>> {
        let mut state = self.state();
        if state.is_stopped {
            return Ok(None);
        }
        // The watchdog starts first, so that the child is unwatched for only an instant.
        state.tell_watchdog();
        let Started { child, group } = start()?;
        state.running.insert(child.id(), group);
        state.tell_watchdog();
        Ok(Some(child))
    }

    /// Kills a child, with all that it started.
    pub fn kill(&self, child: u32) {
        let mut state = self.state();
        if let Some(group) = state.running.remove(&child) {
            kill_tree(group);
            state.tell_watchdog();
        }
    }

    /// For a child that has been waited for, whose number may soon be another process's.
    pub fn forget(&self, child: u32) {
        let mut state = self.state();
        state.running.remove(&child);
        state.tell_watchdog();
    }

    /// Kills every child. Nothing can be started afterwards.
    pub fn stop(&self) {
        let mut state = self.state();
        state.is_stopped = true;
        for group in std::mem::take(&mut state.running).into_values() {
            kill_tree(group);
        }
        state.tell_watchdog();
    }

    pub fn is_stopped(&self) -> bool {
        self.state().is_stopped
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn log(command: &Command) {
    tracing::debug!(program = ?command.get_program(), args = ?command.get_args().collect::<Vec<_>>(), "run");
}

/// Each child has a process group of its own. Killing fails only if it has ended already.
#[cfg(unix)]
fn kill_tree(group: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = i32::try_from(group).ok().and_then(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_tree(child: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.to_string()]).output();
}
