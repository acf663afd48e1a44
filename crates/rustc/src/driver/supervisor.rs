//! Owns a run's child processes and scratch files, so that none outlives it.

use super::Error;
use aplomb_ir::Deadline;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use tempfile::TempDir;

/// What a child writes beyond this many bytes is dropped.
const OUTPUT_LIMIT: u64 = 64 << 20;

pub struct Supervisor {
    deadline: Deadline,
    /// Absent once stopped.
    owned: Mutex<Option<Owned>>,
}

struct Owned {
    scratch: TempDir,
    children: BTreeSet<u32>,
}

impl Supervisor {
    pub fn new(deadline: Deadline) -> Result<Supervisor, Error> {
        let scratch = TempDir::with_prefix("aplomb-").map_err(Error::io("create a scratch folder"))?;
        Ok(Supervisor { deadline, owned: Mutex::new(Some(Owned { scratch, children: BTreeSet::new() })) })
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// A new, empty folder that lasts until [`Supervisor::stop`].
    pub fn scratch_folder(&self, prefix: &str) -> Result<PathBuf, Error> {
        let owned = self.owned();
        let folder = TempDir::with_prefix_in(prefix, &owned.as_ref().ok_or(Error::Timeout)?.scratch);
        Ok(folder.map_err(Error::io("create a scratch folder"))?.keep())
    }

    pub fn run(&self, command: Command) -> Result<Output, Error> {
        self.run_until(command, self.deadline)
    }

    /// Runs a command without input. At either deadline it is killed, with all that it started.
    pub fn run_until(&self, command: Command, deadline: Deadline) -> Result<Output, Error> {
        let child = self.spawn(command)?;
        let id = child.id();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(wait(child)));
        let outcome = receiver.recv_timeout(deadline.remaining().min(self.deadline.remaining()));
        if matches!(outcome, Err(RecvTimeoutError::Timeout)) {
            kill_tree(id);
        }
        self.owned().as_mut().ok_or(Error::Timeout)?.children.remove(&id);
        outcome.map_err(|_| Error::Timeout)?.map_err(Error::io("wait for a child process"))
    }

    /// Kills every child and removes the scratch files. Nothing can be started afterwards.
    pub fn stop(&self) {
        let mut owned = self.owned();
        if let Some(Owned { scratch, children }) = owned.take() {
            children.into_iter().for_each(kill_tree);
            // A child that is still dying may add a file after the first attempt has listed its folder.
            let _ = std::fs::remove_dir_all(&scratch);
        }
    }

    fn spawn(&self, mut command: Command) -> Result<Child, Error> {
        tracing::debug!(program = ?command.get_program(), args = ?command.get_args().collect::<Vec<_>>(), "run");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut owned = self.owned();
        let owned = owned.as_mut().filter(|_| !self.deadline.has_passed()).ok_or(Error::Timeout)?;
        let child = command.spawn().map_err(Error::io(format!("run `{}`", command.get_program().display())))?;
        owned.children.insert(child.id());
        Ok(child)
    }

    fn owned(&self) -> MutexGuard<'_, Option<Owned>> {
        self.owned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.stop();
    }
}

fn wait(mut child: Child) -> std::io::Result<Output> {
    fn drain(pipe: Option<impl Read>) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            pipe.by_ref().take(OUTPUT_LIMIT).read_to_end(&mut bytes)?;
            std::io::copy(&mut pipe, &mut std::io::sink())?;
        }
        Ok(bytes)
    }
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (stdout, stderr) = super::side_by_side(|| drain(stdout), || drain(stderr));
    Ok(Output { status: child.wait()?, stdout: stdout?, stderr: stderr? })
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
