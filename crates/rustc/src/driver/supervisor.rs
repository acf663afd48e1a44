//! Owns a run's child processes and scratch files, so that none outlives it.

use super::Error;
use aplomb_ir::Deadline;
use aplomb_process::{Children, NativeRun};
use std::collections::HashMap;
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
    children: Children,
    /// Absent once stopped.
    scratch: Mutex<Option<TempDir>>,
    /// What each compiler has said of itself.
    pub(super) answers: Mutex<HashMap<Question, String>>,
}

/// A compiler, the folder in which it runs, and its arguments.
type Question = (PathBuf, PathBuf, Vec<String>);

impl Supervisor {
    pub fn new(deadline: Deadline) -> Result<Supervisor, Error> {
        let scratch = TempDir::with_prefix("aplomb-").map_err(Error::io("create a scratch folder"))?;
        Ok(Supervisor {
            deadline,
            children: Children::default(),
            scratch: Mutex::new(Some(scratch)),
            answers: Mutex::default(),
        })
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// For a child that must be talked to while it runs.
    pub fn children(&self) -> &Children {
        &self.children
    }

    /// A new, empty folder that lasts until [`Supervisor::stop`].
    pub fn scratch_folder(&self, prefix: &str) -> Result<PathBuf, Error> {
        let scratch = self.scratch();
        let folder = TempDir::with_prefix_in(prefix, scratch.as_ref().ok_or(Error::Timeout)?);
        Ok(folder.map_err(Error::io("create a scratch folder"))?.keep())
    }

    pub fn run(&self, command: Command) -> Result<Output, Error> {
        self.run_until(command, self.deadline)
    }

    /// Runs a command without input. At either deadline it is killed, with all that it started.
    pub fn run_until(&self, command: Command, deadline: Deadline) -> Result<Output, Error> {
        let child = self.spawn(command)?;
        let id = child.id();
        let output = self.output_of(child, deadline);
        self.children.forget(id);
        output
    }

    /// Runs the user's compiled code. Nothing that it starts outlives it.
    pub fn run_native(&self, run: &NativeRun) -> Result<Output, Error> {
        let child = self.children.spawn_native(run).map_err(Error::io("start it"))?.ok_or(Error::Timeout)?;
        let id = child.id();
        let output = self.output_of(child, Deadline::after(run.time_limit));
        self.children.kill(id);
        output
    }

    fn output_of(&self, child: Child, deadline: Deadline) -> Result<Output, Error> {
        let id = child.id();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(wait(child)));
        let outcome = receiver.recv_timeout(deadline.remaining().min(self.deadline.remaining()));
        if matches!(outcome, Err(RecvTimeoutError::Timeout)) {
            deadline.note_cut();
            self.children.kill(id);
        }
        if self.children.is_stopped() {
            return Err(Error::Timeout);
        }
        outcome.map_err(|_| Error::Timeout)?.map_err(Error::io("wait for a child process"))
    }

    /// Kills every child and removes the scratch files. Nothing can be started afterwards.
    pub fn stop(&self) {
        let mut scratch = self.scratch();
        self.children.stop();
        if let Some(scratch) = scratch.take() {
            // A child that is still dying may add a file after the first attempt has listed its folder.
            let _ = std::fs::remove_dir_all(&scratch);
        }
    }

    fn spawn(&self, mut command: Command) -> Result<Child, Error> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if self.deadline.has_passed() {
            return Err(Error::Timeout);
        }
        let action = format!("run `{}`", command.get_program().display());
        self.children.spawn(command).map_err(Error::io(action))?.ok_or(Error::Timeout)
    }

    fn scratch(&self) -> MutexGuard<'_, Option<TempDir>> {
        self.scratch.lock().unwrap_or_else(PoisonError::into_inner)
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
