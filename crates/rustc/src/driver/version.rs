//! Which compiler we have.

use super::{Driver, Error, Invocation, Package};
use std::ops::RangeInclusive;

/// The minor versions between the oldest and the newest on which the front end's tests have run.
const TESTED: RangeInclusive<u32> = 85..=96;

pub(super) struct Version {
    /// As in `1.95.0` or `1.97.0-nightly`.
    release: String,
}

impl Version {
    fn minor(&self) -> Option<u32> {
        self.release.strip_prefix("1.")?.split('.').next()?.parse().ok()
    }

    pub(super) fn may_hide_strings(&self) -> bool {
        self.minor().is_some_and(|minor| minor < 92)
    }
}

impl Driver<'_> {
    pub(super) fn version(self, invocation: &Invocation) -> Result<Version, Error> {
        Ok(Version {
            release: self
                .ask(invocation, &["-V"])?
                .split_whitespace()
                .nth(1)
                .unwrap_or("of no known version")
                .to_owned(),
        })
    }

    /// For the user, if the package's compiler is not a stable one of those that we know.
    pub fn untested_compiler(self, package: &Package) -> Result<Option<String>, Error> {
        let version = self.version(&package.crates[0].invocation)?;
        let is_tested = version.minor().is_some_and(|minor| TESTED.contains(&minor)) && !version.release.contains('-');
        let (release, oldest, newest) = (version.release, TESTED.start(), TESTED.end());
        Ok((!is_tested)
            .then(|| format!("rustc {release} is untested: aplomb is tested with Rust 1.{oldest} to 1.{newest}")))
    }
}
