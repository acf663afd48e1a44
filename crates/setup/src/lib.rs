//! Installs Z3 from its makers' `z3-solver` wheel, which it finds as pip would. This crate is internal: it has no
//! stable interface.
//!
//! The index is not trusted: a wheel counts only if it has the checksum that is written here.

mod fetch;
mod settings;
#[cfg(test)]
mod tests;
mod wheel;

use aplomb_ir::Deadline;
use settings::Settings;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use wheel::Wheel;

const LOCK_POLL: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Z3's makers publish no build for this platform")]
    Platform,
    #[error("no package index is known: install pip, or set PIP_INDEX_URL or PIP_FIND_LINKS")]
    NoIndex,
    #[error("pip's {origin} cannot be used: {problem}")]
    Settings { origin: String, problem: String },
    #[error("cannot fetch {address}: {problem}")]
    Fetch { address: String, problem: String },
    #[error("{place} does not offer {wheel}")]
    NotOffered { place: String, wheel: String },
    #[error("{0} does not have the expected checksum")]
    Checksum(String),
    #[error("the wheel holds no executable that can be read")]
    Archive,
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

/// Puts Z3's executable at `target`, unless it is there. Runs may race: one downloads while the others wait, and the
/// file appears whole or not at all.
pub fn install(target: &Path, deadline: Deadline) -> Result<(), Error> {
    install_from(&Settings::of_user()?, &Wheel::for_this_platform().ok_or(Error::Platform)?, target, deadline)
}

fn install_from(settings: &Settings, wheel: &Wheel, target: &Path, deadline: Deadline) -> Result<(), Error> {
    let _lock = lock(&target.with_extension("lock"), deadline)?;
    if target.is_file() {
        return Ok(());
    }
    let executable = wheel::executable(&fetch::wheel(settings, wheel, deadline)?).ok_or(Error::Archive)?;
    let partial = target.with_extension("partial");
    write_executable(&partial, &executable).and_then(|()| fs::rename(&partial, target)).map_err(Error::io(target))
}

/// The system releases the lock when the file is closed, also if we are killed.
fn lock(path: &Path, deadline: Deadline) -> Result<File, Error> {
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    let file = file.map_err(Error::io(path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if deadline.has_passed() => return Err(Error::Busy),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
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
