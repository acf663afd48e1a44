//! What the models must know of the platform that a package is compiled for.

use super::{Driver, Error, Invocation};

#[derive(Clone, Copy, Hash)]
pub(super) struct Platform {
    pub pointer_bits: u32,
    pub is_big_endian: bool,
    /// Cygwin does not count, since its paths are also those of Windows.
    is_unix: bool,
    is_linux: bool,
    is_bare_wasm: bool,
    /// True only if `thread_local!` expands to a `#[thread_local]` static.
    has_native_thread_locals: bool,
}

impl Platform {
    pub fn of(driver: Driver, user: &Invocation) -> Result<Platform, Error> {
        let target = user.target().into_iter().flat_map(|target| ["--target", target]);
        let cfg = driver.ask(user, &Vec::from_iter(["--print=cfg"].into_iter().chain(target)))?;
        let has = |setting: &str| cfg.lines().any(|line| line == setting);
        let bits = [16, 32, 64].into_iter().find(|bits| has(&format!("target_pointer_width=\"{bits}\"")));
        let is_linux = has("target_os=\"linux\"") && (has("target_env=\"gnu\"") || has("target_env=\"musl\""));
        let is_mainstream = is_linux || has("target_os=\"macos\"") || has("target_env=\"msvc\"");
        Ok(Platform {
            pointer_bits: bits
                .ok_or_else(|| Error::BadInput("rustc does not tell the width of a pointer".to_owned()))?,
            is_big_endian: has("target_endian=\"big\""),
            is_unix: has("unix") && !has("target_os=\"cygwin\""),
            is_linux,
            is_bare_wasm: has("target_family=\"wasm\"") && has("target_os=\"unknown\""),
            has_native_thread_locals: is_mainstream && bits == Some(64),
        })
    }

    /// For compiling the models, to which a platform without flags is a 64-bit little-endian Linux.
    pub fn flags(self) -> impl Iterator<Item = String> {
        let settings = [
            ("pointer_16", self.pointer_bits == 16),
            ("pointer_32", self.pointer_bits == 32),
            ("big_endian", self.is_big_endian),
            ("not_unix", !self.is_unix),
            ("not_linux", !self.is_linux),
            ("bare_wasm", self.is_bare_wasm),
            ("other_thread_locals", !self.has_native_thread_locals),
        ];
        settings.into_iter().filter(|setting| setting.1).map(|(name, _)| format!("--cfg={name}"))
    }
}
