//! A program for a counterexample that runs the private `main` of a single file. No other crate can call that, but
//! another program can take in the whole file.

use super::executable::Executable;
use crate::front_end::{self, Input};
use crate::session::Session;
use aplomb_rustc::Native;

/// The program and its executable. `None` for a Cargo package, and for a file that rustc cannot include, such as one
/// that starts with `#![...]` or `//!`.
pub fn compile(session: &Session, build: &Native) -> Option<(String, Executable)> {
    let Ok(Input::File(file)) = front_end::input(&session.options) else { return None };
    let program = format!("include!({:?});", std::path::absolute(file).ok()?.to_str()?);
    let source = session.supervisor.scratch_folder("replay").ok()?.join("counterexample.rs");
    std::fs::write(&source, &program).ok()?;
    let path = source.with_extension(std::env::consts::EXE_EXTENSION);
    let output = session.supervisor.run(build.compile_client(&source, &path)?).ok()?;
    output.status.success().then_some((program, Executable { path, argument: None }))
}
