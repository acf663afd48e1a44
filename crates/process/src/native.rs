//! A run of the user's compiled code: in an empty environment, and under limits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

const MEMORY_LIMIT_KIB: u64 = 2 << 20;
/// Of one file, in the shell's blocks of 512 bytes.
const FILE_LIMIT_BLOCKS: u64 = 1 << 20;
/// Where the system looks for shared libraries.
const LOADER_PATHS: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

/// A run's standard input.
pub enum Input {
    Empty,
    /// A pipe from us.
    Piped,
    File(PathBuf),
}

pub struct NativeRun {
    pub executable: PathBuf,
    pub args: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub input: Input,
    /// Where it runs, and the only place where it can write if it is confined.
    pub folder: PathBuf,
    pub time_limit: Duration,
    /// If so, it does not start unless it can be confined.
    pub is_confined: bool,
}

impl NativeRun {
    pub(crate) fn command(&self) -> std::io::Result<Command> {
        let mut command = Command::new(&self.executable);
        if cfg!(unix) {
            // The shell is there for `ulimit` alone, which some systems refuse in part.
            let seconds = self.time_limit.as_secs();
            let limits = [("c", 0), ("t", seconds), ("v", MEMORY_LIMIT_KIB), ("f", FILE_LIMIT_BLOCKS)];
            let script = limits.map(|(resource, limit)| format!("ulimit -{resource} {limit}; ")).concat();
            command = Command::new("/bin/sh");
            command.arg("-c").arg(script + r#"exec "$@""#).arg("sh").arg(&self.executable);
        }
        command.args(&self.args).current_dir(&self.folder).env_clear().env("RUST_BACKTRACE", "full");
        command.envs(LOADER_PATHS.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        let input = match &self.input {
            Input::Empty => Stdio::null(),
            Input::Piped => Stdio::piped(),
            Input::File(path) => std::fs::File::open(path)?.into(),
        };
        command.envs(&self.variables).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }
}
