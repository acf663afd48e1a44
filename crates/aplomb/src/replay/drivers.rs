//! Compiles and starts the drivers of a compiled search, and reads their backtraces.

use super::backtrace::{Panic, Sources};
use super::suspects::likeliest;
use crate::session::Session;
use aplomb_ir::{CheckId, Program};
use aplomb_process::{Input, NativeRun};
use aplomb_rustc::Instrumented;
use aplomb_search::{DRIVER_FILE, Host};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A driver bounds each run by itself. This is the system's limit on its processor time.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

/// No driver outlives it.
pub struct Drivers<'a> {
    session: &'a Session,
    build: &'a Instrumented,
    sources: Sources<'a>,
    proved: &'a BTreeSet<CheckId>,
    running: Mutex<Vec<Child>>,
}

impl<'a> Drivers<'a> {
    pub fn new(
        session: &'a Session,
        build: &'a Instrumented,
        program: &'a Program,
        proved: &'a BTreeSet<CheckId>,
    ) -> Drivers<'a> {
        Drivers { session, build, sources: Sources::as_checked(program), proved, running: Mutex::default() }
    }
}

impl Host for Drivers<'_> {
    fn compile(&self, source: &str) -> Result<PathBuf, String> {
        let supervisor = &self.session.supervisor;
        let file = supervisor.scratch_folder("driver").map_err(|error| error.to_string())?.join(DRIVER_FILE);
        std::fs::write(&file, source).map_err(|error| error.to_string())?;
        let executable = file.with_file_name("driver");
        let output =
            supervisor.run(self.build.compile_driver(&file, &executable)).map_err(|error| error.to_string())?;
        if output.status.success() { Ok(executable) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
    }

    fn start(&self, executable: &Path) -> io::Result<(ChildStdin, ChildStdout)> {
        let supervisor = &self.session.supervisor;
        let run = NativeRun {
            executable: executable.to_owned(),
            args: Vec::new(),
            folder: supervisor.scratch_folder("run").map_err(io::Error::other)?,
            time_limit: TIME_LIMIT,
            variables: Default::default(),
            input: Input::Piped,
            is_confined: self.session.native_runs.must_be_confined().map_err(io::Error::other)?,
        };
        let mut child = supervisor.children().spawn_native(&run)?.ok_or(io::ErrorKind::Interrupted)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        self.running.lock().unwrap_or_else(PoisonError::into_inner).push(child);
        Ok(pipes.ok_or(io::ErrorKind::BrokenPipe)?)
    }

    fn blame(&self, report: &str) -> Option<CheckId> {
        let panic = Panic::parse(report)?;
        let mut suspects = self.sources.suspects(&panic);
        if suspects.is_empty() {
            suspects = self.sources.suspects_by_message(&panic);
        }
        tracing::debug!(?suspects);
        likeliest(suspects, self.proved)
    }
}

impl Drop for Drivers<'_> {
    fn drop(&mut self) {
        for child in self.running.get_mut().unwrap_or_else(PoisonError::into_inner) {
            self.session.supervisor.children().kill(child.id());
            // This fails only in a program that has its children reaped for it.
            let _ = child.wait();
        }
    }
}
