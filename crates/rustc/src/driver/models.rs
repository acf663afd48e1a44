//! The models of the standard library: embedded as source, and linked once for each toolchain.

use super::cache::Slot;
use super::platform::Platform;
use super::{Announce, Driver, Error, Invocation, KnownAnswers, Preparing, StdSources, side_by_side};
use crate::{Linker, Role};
use std::fs;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

const CRATE_NAME: &str = "aplomb_models";

pub(super) fn fingerprint() -> u64 {
    FINGERPRINT
}

/// A linker that holds the standard library, for the compiler and the platform of `user`.
pub(super) fn linker(
    driver: Driver,
    user: &Invocation,
    known: &KnownAnswers,
    announce: Announce,
) -> Result<(Linker, StdSources), Error> {
    let _stage = tracing::info_span!("models").entered();
    let version = driver.ask(user, &["-vV"])?;
    let platform = Platform::of(driver, user)?;
    let key = (fingerprint(), &version, platform, known.source);
    let models = || prepared(driver, user, (&version, platform), Slot::of_user("models", key), known, announce);
    match if driver.reads_std_sources { driver.std_sources(user)? } else { None } {
        Some(sources) => driver.with_std_sources(user, &sources, key, models, announce),
        None => Ok((models()?, StdSources::Missing)),
    }
}

fn prepared(
    driver: Driver,
    user: &Invocation,
    (version, platform): (&str, Platform),
    slot: Option<Slot>,
    known: &KnownAnswers,
    announce: Announce,
) -> Result<Linker, Error> {
    if let Some(linker) = slot.as_ref().and_then(Slot::load) {
        return Ok(linker);
    }
    let compiler = version.lines().next().unwrap_or("rustc");
    announce(Preparing::Models(compiler));
    let (linker, programs) = side_by_side(|| link(driver, user, platform), || known.dump(driver, user));
    let linker = linker
        .and_then(|linker| known.examine(driver, compiler, linker, programs?))
        .map_err(|error| if driver.supervisor.deadline().has_passed() { Error::ModelsTimeout } else { error })?;
    if let Some(slot) = slot {
        slot.store(&linker);
    }
    Ok(linker)
}

fn link(driver: Driver, user: &Invocation, platform: Platform) -> Result<Linker, Error> {
    let root = driver.supervisor.scratch_folder("models")?;
    for (name, text) in aplomb_models::SOURCES {
        let path = root.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(&root)).and_then(|()| fs::write(&path, text));
        written.map_err(Error::io("write the models to a scratch folder"))?;
    }
    // The models use `std`, which a bare-metal platform lacks, so they are read for the host and told of the platform.
    let source = root.join("lib.rs").display().to_string();
    let args = ["--crate-name", CRATE_NAME, "--crate-type=lib", "--edition=2021", &source].map(String::from);
    let args = args.into_iter().chain(platform.flags()).collect();
    let invocation = Invocation { args, wrapper: None, ..user.clone() };
    let dump = driver.dump_ours(CRATE_NAME, Role::Models, &invocation)?;
    let mut linker = Linker::new(platform.pointer_bits, platform.is_big_endian);
    driver.link(&mut linker, &dump)?;
    Ok(linker)
}
