//! One call of rustc, in a form that can be repeated with other outputs.

use super::Checks;
use aplomb_ir::Overflow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Debug)]
pub(super) struct Invocation {
    /// The user's `RUSTC_WRAPPER`, which may add flags of its own.
    pub(super) wrapper: Option<PathBuf>,
    pub(super) rustc: PathBuf,
    /// What is compiled and how, without any flag that chooses an output.
    pub(super) args: Vec<String>,
    pub(super) working_dir: PathBuf,
    /// What is added to our own environment.
    pub(super) env: BTreeMap<String, String>,
}

impl Invocation {
    /// The compiler that the user would get in this folder.
    pub(super) fn in_folder(folder: PathBuf) -> Invocation {
        let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()).into();
        Invocation { wrapper: None, rustc, args: Vec::new(), working_dir: folder, env: BTreeMap::new() }
    }

    /// The same compiler, with no arguments.
    pub(super) fn compiler(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.current_dir(&self.working_dir).envs(&self.env);
        command
    }

    fn wrapped_compiler(&self) -> Command {
        let Some(wrapper) = &self.wrapper else { return self.compiler() };
        let mut command = Command::new(wrapper);
        command.arg(&self.rustc).current_dir(&self.working_dir).envs(&self.env);
        command
    }

    /// `overflow` decides the checks unless the arguments do, as those of a call that Cargo made always do.
    pub(super) fn command(&self, overflow: Overflow) -> Command {
        let mut command = self.wrapped_compiler();
        command.args(Checks::of_mode(overflow).flags()).args(&self.args).args(["--cap-lints=allow", "--color=always"]);
        command
    }

    /// The platform that is compiled for, unless it is the default.
    pub(super) fn target(&self) -> Option<&str> {
        super::wrapper::value_of(&self.args, "--target")
    }
}
