//! Builds and runs what was translated.

use crate::support::{field, succeed};
use crate::{Call, list};
use libtest_mimic::Failed;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// With these, Lake builds each module of the library once, for this project and for `check --proofs`.
pub fn shared_artifacts() -> [(&'static str, PathBuf); 3] {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lake cache");
    [("LAKE_CACHE_DIR", folder), ("LAKE_ARTIFACT_CACHE", "true".into()), ("LAKE_RESTORE_ARTIFACTS", "true".into())]
}

/// The tests take turns in one folder, so that the library is built once.
pub struct Project(MutexGuard<'static, PathBuf>);

impl Project {
    pub fn shared() -> Project {
        static FOLDER: Mutex<PathBuf> = Mutex::new(PathBuf::new());
        let mut folder = FOLDER.lock().unwrap_or_else(PoisonError::into_inner);
        *folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lean project");
        std::fs::create_dir_all(&*folder).expect("the build folder can be written to");
        let _ = std::fs::remove_file(folder.join("Proofs.lean"));
        Project(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn code(&self, report: &Value) -> Result<String, Failed> {
        let module = self.folder().join(field(report, "module"));
        let mut code = std::fs::read_to_string(module.with_extension("lean"))?;
        for entry in walkdir::WalkDir::new(module).into_iter().flatten().filter(|it| it.file_type().is_file()) {
            code += &std::fs::read_to_string(entry.path())?;
        }
        Ok(code)
    }

    pub fn lake(&self, args: &[&str]) -> Result<String, Failed> {
        let lake = std::env::var_os("APLOMB_LAKE").ok_or("the tests need Lean: run `cargo xtask test`")?;
        Ok(succeed(Command::new(lake).envs(shared_artifacts()).current_dir(self.folder()).args(args))?)
    }

    /// A warning, such as that of a `sorry`, is a failure.
    pub fn build(&self) -> Result<(), Failed> {
        self.lake(&["build", "--wfail"]).map(drop)
    }

    pub fn evaluate(&self, report: &Value, calls: &[Call]) -> Result<Vec<String>, Failed> {
        let mut script = format!("import {}\n{}", field(report, "module"), include_str!("outcomes.lean"));
        for calls in calls.chunk_by(|one, other| one.function == other.function) {
            let function =
                list(report, "functions").find(|it| it["name"] == calls[0].function).ok_or("no such function")?;
            let args: Vec<_> = calls.iter().map(|call| (call.args[0], call.args[1], call.args[2])).collect();
            script += &format!("#eval outcomes {} {args:?}\n", field(function, "lean"));
        }
        std::fs::write(self.folder().join("Calls.lean"), script)?;
        Ok(self
            .lake(&["env", "lean", "Calls.lean"])?
            .lines()
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect())
    }
}
