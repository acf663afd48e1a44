//! One call of rustc, in a form that can be repeated with other outputs.

use aplomb_ir::Overflow;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Invocation {
    /// The user's `RUSTC_WRAPPER`, which may add flags of its own.
    #[serde(skip)]
    pub(super) wrapper: Option<PathBuf>,
    pub(super) rustc: PathBuf,
    /// What is compiled and how, without any flag that chooses an output.
    pub(super) args: Vec<String>,
    pub(super) working_dir: PathBuf,
    /// What is added to our own environment.
    pub(super) env: BTreeMap<String, String>,
}

impl Invocation {
    /// The same compiler, with no arguments.
    pub(super) fn compiler(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.current_dir(&self.working_dir).envs(&self.env);
        command
    }

    pub(super) fn wrapped_compiler(&self) -> Command {
        let Some(wrapper) = &self.wrapper else { return self.compiler() };
        let mut command = Command::new(wrapper);
        command.arg(&self.rustc).current_dir(&self.working_dir).envs(&self.env);
        command
    }

    pub(super) fn command(&self, overflow: Overflow) -> Command {
        let mut command = self.wrapped_compiler();
        command.args(&self.args).args(semantics(overflow)).args(["--cap-lints=allow", "--color=always"]);
        command
    }

    /// The platform that is compiled for, unless it is the default.
    pub(super) fn target(&self) -> Option<&str> {
        self.value_of("--target")
    }

    pub(super) fn value_of(&self, flag: &str) -> Option<&str> {
        let joined = self.args.iter().find_map(|arg| arg.strip_prefix(flag)?.strip_prefix('='));
        joined.or_else(|| self.args.iter().skip_while(|arg| *arg != flag).nth(1).map(String::as_str))
    }
}

/// The flags that give a mode its meaning. They come last, so they win over the user's profile.
pub(super) fn semantics(overflow: Overflow) -> [&'static str; 2] {
    match overflow {
        // Instantiation removes the overflow checks of an unbounded program.
        Overflow::Check | Overflow::Unbounded => ["-Coverflow-checks=on", "-Cdebug-assertions=on"],
        Overflow::Wrap => ["-Coverflow-checks=off", "-Cdebug-assertions=off"],
    }
}
