//! One call of rustc, in a form that can be repeated with other outputs.

use super::Checks;
use super::cache::Slot;
use aplomb_ir::Overflow;
use std::collections::BTreeMap;
use std::hash::Hash;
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
    /// Where the wrapper has noted it, if Cargo made this call.
    pub(super) note: Option<PathBuf>,
    /// If there are any, only the bodies in these are wanted.
    pub(super) modules: &'static [&'static str],
}

impl Invocation {
    /// The compiler that the user would get in this folder.
    pub(super) fn in_folder(folder: PathBuf) -> Invocation {
        let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()).into();
        Invocation {
            wrapper: None,
            rustc,
            args: Vec::new(),
            working_dir: folder,
            env: BTreeMap::new(),
            note: None,
            modules: &[],
        }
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

    /// A place for something that holds only until Cargo makes this call again.
    pub(super) fn slot(&self, kind: &str, key: impl Hash) -> Option<Slot> {
        let note = self.note.as_ref()?;
        let made_at = note.metadata().and_then(|metadata| metadata.modified()).ok()?;
        Some(Slot::at(note.with_extension(format!("aplomb-{kind}")), (made_at, key)))
    }

    /// Where that call has listed its sources: `ring-3f2a.d`, beside `libring-3f2a.rmeta`.
    pub(super) fn dep_info_file(&self) -> Option<PathBuf> {
        let note = self.note.as_ref()?;
        Some(note.with_file_name(note.file_name()?.to_str()?.strip_prefix("lib")?).with_extension("d"))
    }

    /// The platform that is compiled for, unless it is the default.
    pub(super) fn target(&self) -> Option<&str> {
        super::wrapper::value_of(&self.args, "--target")
    }
}
