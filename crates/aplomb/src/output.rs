//! Writing to standard output and to files, with errors for the user.

use crate::failure::Failure;
use std::io::{self, Write};
use std::path::Path;

/// A reader that has seen enough, as `head` has, is no error.
pub fn written(outcome: io::Result<()>) -> Result<(), Failure> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::BadInput(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    let outcome = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
    written(outcome.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A reader sees the old file or the new one, never a part.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let write = || {
        // A symbolic link stays one.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.with_file_name("");
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| Failure::BadInput(format!("cannot write {}: {error}", path.display())))
}

pub fn create_folder(folder: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Failure::BadInput(format!("cannot create {}: {cause}", folder.display())))
}
