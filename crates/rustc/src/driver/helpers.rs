//! Small crates of our own that the user's compiler builds, once.

use super::{Driver, Error, Invocation, succeeded};
use std::fs;
use std::path::{Path, PathBuf};

impl Driver<'_> {
    /// Has `fill` make the folder, unless some run has done that to its end.
    pub(super) fn prepared(
        self,
        folder: PathBuf,
        fill: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let cannot = || Error::io(format!("write to `{}`", folder.display()));
        fs::create_dir_all(&folder).map_err(cannot())?;
        let lock = fs::File::create(folder.join("lock")).map_err(cannot())?;
        lock.lock().map_err(cannot())?;
        if !folder.join("done").exists() {
            fill(&folder)?;
            fs::write(folder.join("done"), "").map_err(cannot())?;
        }
        Ok(folder)
    }

    /// Leaves the output beside the source.
    pub(super) fn compile(self, compiler: &Invocation, source: &Path, flags: &[impl AsRef<str>]) -> Result<(), Error> {
        let mut command = compiler.compiler();
        command.arg(source).args(flags.iter().map(AsRef::as_ref)).arg("--cap-lints=allow");
        command.arg("--out-dir").arg(source.with_file_name(""));
        succeeded(self.supervisor.run(command)?).map(drop)
    }
}
