//! Chooses the dependencies whose bodies we read: those that the package uses, as far as they are small. A call into
//! any other is judged by its signature.

use super::{Crate, Driver, Error, Package};
use crate::{CrateDump, Role, hir};
use std::collections::{BTreeMap, BTreeSet};

/// In bytes of `.rmeta`, which is a fair measure of the time that a dump takes: 600 kB is about 6,000 lines.
const LARGEST_CRATE: u64 = 600_000;
const LARGEST_TOTAL: u64 = 1_500_000;

#[derive(Debug)]
pub(super) struct Dependency {
    pub(super) krate: Crate,
    pub(super) metadata_size: u64,
}

/// The libraries of a build, by name. Dumps name a crate without its version, so a name that two share has `None`.
#[derive(Debug, Default)]
pub(super) struct Dependencies(BTreeMap<String, Option<Dependency>>);

impl Dependencies {
    pub(super) fn add(&mut self, dependency: Dependency) {
        self.0.entry(dependency.krate.name.clone()).and_modify(|known| *known = None).or_insert(Some(dependency));
    }
}

struct Reading<'a> {
    driver: Driver<'a>,
    available: &'a Dependencies,
    considered: BTreeSet<String>,
    room: u64,
    dumps: Vec<CrateDump>,
}

impl Driver<'_> {
    /// Dumps what `users` need, each crate after those that it needs.
    pub(super) fn dump_dependencies(self, package: &Package, users: &[CrateDump]) -> Result<Vec<CrateDump>, Error> {
        let considered = package.crates.iter().filter(|own| !own.is_binary).map(|own| own.name.clone()).collect();
        let mut reading = Reading {
            driver: self,
            available: &package.dependencies,
            considered,
            room: LARGEST_TOTAL,
            dumps: Vec::new(),
        };
        users.iter().try_for_each(|user| reading.follow(user))?;
        Ok(reading.dumps)
    }
}

impl Reading<'_> {
    fn follow(&mut self, user: &CrateDump) -> Result<(), Error> {
        if self.available.0.keys().all(|name| self.considered.contains(name)) {
            return Ok(());
        }
        for name in hir::crates_named(&user.hir_file).map_err(Error::io("read a dump"))? {
            let Some(Some(dependency)) = self.available.0.get(&name) else { continue };
            if !self.considered.insert(name) || dependency.metadata_size > LARGEST_CRATE.min(self.room) {
                continue;
            }
            self.room -= dependency.metadata_size;
            let krate = &dependency.krate;
            match self.driver.dump(&krate.name, Role::Dependency, &krate.invocation) {
                Ok(dump) => {
                    self.follow(&dump)?;
                    self.dumps.push(dump);
                }
                Err(Error::Timeout) => return Err(Error::Timeout),
                Err(error) => tracing::info!(dependency = krate.name, %error, "unread"),
            }
        }
        Ok(())
    }
}
