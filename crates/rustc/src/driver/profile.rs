//! Which checks rustc compiles into a crate, and how Cargo's profile bears on that.

use aplomb_ir::Overflow;

/// The settings of rustc that decide whether code panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Checks {
    pub overflow: bool,
    pub debug_assertions: bool,
}

impl Checks {
    pub(super) fn of_mode(overflow: Overflow) -> Checks {
        // Instantiation removes the overflow checks of an unbounded program.
        let are_on = overflow != Overflow::Wrap;
        Checks { overflow: are_on, debug_assertions: are_on }
    }

    pub(super) fn flags(self) -> [String; 2] {
        super::wrapper::check_flags(self.overflow, self.debug_assertions)
    }

    /// Our wrapper ends each call that Cargo makes with the [`Checks::flags`] that hold for it.
    pub(super) fn last_in(args: &[String]) -> Option<Checks> {
        let all = [(true, true), (true, false), (false, true), (false, false)];
        let all = all.map(|(overflow, debug_assertions)| Checks { overflow, debug_assertions });
        args.windows(2).rev().find_map(|pair| all.into_iter().find(|checks| pair == checks.flags()))
    }
}

/// How Cargo builds.
#[derive(Clone, Debug, Hash)]
pub(super) struct Profile {
    /// The one that the user has named.
    pub(super) name: Option<String>,
    /// What holds for every crate, whatever the profile and `RUSTFLAGS` say.
    pub(super) forced: Option<Checks>,
}

impl Profile {
    pub(super) fn cargo_flags(&self) -> Vec<String> {
        let mut flags = vec![format!("--profile={}", self.cargo_name())];
        if self.name.as_deref() == Some("test") {
            flags.push(self.setting("inherits=\"test\""));
        }
        // The wrapper has the last word with rustc. These are for build scripts, which ask Cargo.
        if self.name.is_none() {
            flags.extend(["opt-level=0", "debug=1"].map(|setting| self.setting(setting)));
        }
        if let Some(Checks { overflow, debug_assertions }) = self.forced {
            flags.push(self.setting(&format!("overflow-checks={overflow}")));
            flags.push(self.setting(&format!("debug-assertions={debug_assertions}")));
        }
        flags
    }

    /// A replay must end at its first panic, since nobody has looked at what unwinding would run. And it links to the
    /// library's machine code, which a build for link-time optimisation leaves out.
    pub(super) fn replay_flags(&self) -> [String; 2] {
        ["panic=\"abort\"", "lto=\"off\""].map(|setting| self.setting(setting))
    }

    fn cargo_name(&self) -> &str {
        match self.name.as_deref() {
            None => "dev",
            // Under this very name, `cargo check` would compile the unit tests in place of the package.
            Some("test") => "aplomb-test",
            Some(name) => name,
        }
    }

    fn setting(&self, setting: &str) -> String {
        format!("--config=profile.\"{}\".{setting}", self.cargo_name())
    }
}
