//! Reads `core` and `alloc` from the sources that `rust-src` installs, once for each toolchain.

use super::cache::Slot;
use super::{Announce, Driver, Error, Invocation, Preparing};
use crate::link::OVERLAY_MODULES;
use crate::{CrateDump, LinkError, Linker, Role, Upstream};
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

/// How much of the time that is left may go into it.
const SHARE: f64 = 0.6;
/// With less, it is not worth starting.
const LEAST_TIME: Duration = Duration::from_secs(20);

/// What became of the sources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StdSources {
    Missing,
    Read,
    /// Why not, for the user.
    Unread(String),
}

/// How an earlier try ended.
#[derive(Serialize, Deserialize)]
enum Outcome {
    Linked(Box<Linker>),
    Failed(String),
    /// It needs longer than this.
    Late(Duration),
}

impl Driver<'_> {
    /// The `library` folder. An empty `RUST_SRC_PATH` asks for none.
    pub(super) fn std_sources(self, user: &Invocation) -> Result<Option<PathBuf>, Error> {
        let has_core = |folder: &PathBuf| folder.join("core/src/lib.rs").is_file();
        let named = env::var_os("RUST_SRC_PATH");
        if named.as_ref().is_some_and(|folder| folder.is_empty()) {
            return Ok(None);
        }
        let installed = Path::new(self.ask(user, &["--print=sysroot"])?.trim()).join("lib/rustlib/src/rust/library");
        let named = named.and_then(|folder| std::path::absolute(folder).ok());
        Ok(named.into_iter().chain([installed]).find(has_core))
    }

    /// The models with the code in `sources` laid over them, or else alone. `key` is all that `models` depends on.
    pub(super) fn with_std_sources(
        self,
        user: &Invocation,
        sources: &Path,
        key: impl Hash,
        models: impl FnOnce() -> Result<Linker, Error>,
        announce: Announce,
    ) -> Result<(Linker, StdSources), Error> {
        let written_at = sources.join("core/src/lib.rs").metadata().and_then(|file| file.modified()).ok();
        let slot = Slot::of_user("core", (key, sources, written_at, user.target()));
        let earlier = slot.as_ref().and_then(Slot::load);
        if let Some(Outcome::Linked(linker)) = earlier {
            return Ok((*linker, StdSources::Read));
        }
        let models = models()?;
        let driver = Driver { deadline: self.deadline.portion(SHARE), ..self };
        let allowed = driver.deadline.remaining();
        let outcome = match earlier {
            Some(Outcome::Late(tried)) if allowed < tried.mul_f64(1.5) => Outcome::Late(tried),
            Some(failed @ Outcome::Failed(_)) => failed,
            _ if allowed < LEAST_TIME => Outcome::Late(allowed),
            _ => {
                announce(Preparing::StdSources);
                let outcome = match driver.overlay(user, sources, models.clone()) {
                    Ok(linker) => Outcome::Linked(linker.into()),
                    Err(_) if self.supervisor.children().is_stopped() => return Err(Error::Timeout),
                    Err(Error::Timeout | Error::Link(LinkError::Timeout)) => Outcome::Late(allowed),
                    Err(error @ Error::Io { .. }) => return Err(error),
                    Err(error) => {
                        tracing::info!(%error, "cannot read std's sources");
                        Outcome::Failed(format!("this compiler cannot print those in `{}`", sources.display()))
                    }
                };
                if let Some(slot) = slot {
                    slot.store(&outcome);
                }
                outcome
            }
        };
        Ok(match outcome {
            Outcome::Linked(linker) => (*linker, StdSources::Read),
            Outcome::Failed(reason) => (models, StdSources::Unread(reason)),
            Outcome::Late(_) => {
                self.deadline.note_cut();
                (models, StdSources::Unread("that needs one run with a longer --timeout".to_owned()))
            }
        })
    }

    fn overlay(self, user: &Invocation, sources: &Path, mut linker: Linker) -> Result<Linker, Error> {
        for name in ["core", "alloc"] {
            let folder = sources.join(name);
            let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
            let edition = manifest.lines().find_map(|line| line.strip_prefix("edition = ")).unwrap_or("2024");
            // As the standard library is shipped. Its functions that inherit their user's checks have them all the same.
            let mut args =
                ["--crate-name", name, "--crate-type=lib", "-Coverflow-checks=off", "-Cdebug-assertions=off"]
                    .map(String::from)
                    .to_vec();
            args.push(format!("--edition={}", edition.trim().trim_matches('"')));
            args.extend(user.target().map(|target| format!("--target={target}")));
            args.push(folder.join("src/lib.rs").display().to_string());
            let mut invocation = Invocation { args, wrapper: None, modules: &OVERLAY_MODULES, ..user.clone() };
            invocation.env.insert("RUSTC_BOOTSTRAP".to_owned(), "1".to_owned());
            let unit = self.dump(name, &invocation, &Upstream::default())?;
            let _stage = tracing::info_span!("link", name).entered();
            linker.add_crate(&CrateDump::new(name, Role::Core, unit.into(), folder), self.deadline)?;
        }
        Ok(linker)
    }
}
