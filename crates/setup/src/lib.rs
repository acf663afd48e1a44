//! Installs Z3 from its makers' `z3-solver` wheel, which the user's own pip or uv fetches. This crate is internal: it
//! has no stable interface.
//!
//! The index is not trusted: a wheel counts only if it has the checksum that is written here.

mod fetch;
#[cfg(all(test, unix))]
mod tests;
mod wheel;

pub use fetch::Tool;

use aplomb_ir::Deadline;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;
use wheel::{Part, Wheel};

const POLL: Duration = Duration::from_millis(50);
/// How much of a child's complaint is passed on.
const LAST_LINES: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Z3's makers publish no build for this platform")]
    Platform,
    #[error("neither pip nor uv is on the PATH to fetch it; install one of them")]
    NoTool,
    #[error("{0} is not on the PATH; install it")]
    Absent(Tool),
    #[error("{tool} could not fetch it ({problem}); see to {tool}'s index, proxy and certificate settings")]
    Fetch { tool: Tool, problem: String },
    #[error("the time ran out; run `aplomb setup`, whose --timeout can be raised")]
    Timeout,
    #[error("the {0} that was fetched does not have the expected checksum")]
    Checksum(String),
    #[error("the wheel holds no executable that can be read")]
    Archive,
    #[error("its makers' build, which needs {needs}, does not start here ({problem})")]
    DoesNotStart { needs: String, problem: String },
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("another run is still installing it")]
    Busy,
}

impl Error {
    fn io(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { path: path.to_owned(), cause }
    }
}

pub struct Installer<'a> {
    /// The user's choice. Without one it is pip, or uv if there is no pip.
    pub tool: Option<Tool>,
    /// Runs a child without input. At the deadline it kills it, and fails with [`ErrorKind::TimedOut`].
    pub run: &'a dyn Fn(Command) -> io::Result<Output>,
    /// An empty folder, which the caller removes.
    pub scratch: &'a Path,
    pub deadline: Deadline,
}

impl Installer<'_> {
    /// Puts Z3's executable at `target`, unless it is there. Runs may race: one downloads while the others wait, and
    /// the file appears only once it is whole and has been seen to start.
    pub fn install(&self, target: &Path) -> Result<(), Error> {
        self.install_wheel(&Wheel::for_this_platform().ok_or(Error::Platform)?, target)
    }

    fn install_wheel(&self, wheel: &Wheel, target: &Path) -> Result<(), Error> {
        let _lock = lock(&target.with_extension("lock"), self.deadline)?;
        if target.is_file() {
            return Ok(());
        }
        let parts = self.fetch(wheel)?;
        if !parts.iter().any(|part| part.name == wheel.executable()) {
            return Err(Error::Archive);
        }
        // Beside the target, since a scratch folder may be on a file system that runs nothing.
        let staging = target.with_extension("staging");
        let outcome = self.try_out(wheel, &parts, &staging).and_then(|()| publish(wheel, &parts, &staging, target));
        let _ = fs::remove_dir_all(&staging);
        outcome
    }

    /// Writes the parts to `folder`, and starts the executable there.
    fn try_out(&self, wheel: &Wheel, parts: &[Part], folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        for part in parts {
            let path = folder.join(&part.name);
            write_executable(&path, &part.content).map_err(Error::io(&path))?;
        }
        let problem = loop {
            let mut command = Command::new(folder.join(wheel.executable()));
            command.arg("--version");
            match (self.run)(command) {
                Ok(output) if output.status.success() && output.stdout.starts_with(b"Z3 version") => return Ok(()),
                Ok(output) => break complaint(&output),
                // A child that another thread is just starting may have inherited the open file for a moment.
                Err(cause) if cause.kind() == ErrorKind::ExecutableFileBusy && !self.deadline.has_passed() => {
                    std::thread::sleep(POLL)
                }
                Err(cause) if cause.kind() == ErrorKind::TimedOut => return Err(Error::Timeout),
                Err(cause) => break cause.to_string(),
            }
        };
        Err(Error::DoesNotStart { needs: wheel.needs.to_owned(), problem })
    }
}

/// The executable goes last, since other runs take it as the sign that Z3 is installed.
fn publish(wheel: &Wheel, parts: &[Part], staging: &Path, target: &Path) -> Result<(), Error> {
    for library in parts.iter().filter(|part| part.name != wheel.executable()) {
        let path = target.with_file_name(&library.name);
        fs::rename(staging.join(&library.name), &path).map_err(Error::io(&path))?;
    }
    fs::rename(staging.join(wheel.executable()), target).map_err(Error::io(target))
}

/// Why a child failed, on one line.
fn complaint(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return format!("it ended with {}", output.status);
    }
    lines[lines.len().saturating_sub(LAST_LINES)..].join(" | ")
}

/// The system releases the lock when the file is closed, also if we are killed.
fn lock(path: &Path, deadline: Deadline) -> Result<File, Error> {
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    let file = file.map_err(Error::io(path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if deadline.has_passed() => return Err(Error::Busy),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(cause)) => return Err(Error::io(path)(cause)),
        }
    }
}

fn write_executable(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
    let mut file = options.write(true).create(true).truncate(true).open(path)?;
    file.write_all(content)?;
    file.sync_all()
}
