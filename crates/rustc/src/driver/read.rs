//! Gets the units of a package and of the dependencies that it needs, and links them into one library.

use super::cache::cache_limit;
use super::{
    Announce, Crate, Driver, Error, KnownAnswers, Package, Preparing, Source, StdSources, models, side_by_side,
};
use crate::link::allow_both;
use crate::unit::{CrateId, Demand, Member, Unit, Wanted};
use crate::{CrateDump, LinkError, Linker, Role};
use aplomb_ir::TrustedCrate;
use aplomb_ir::generic::Library;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A trusted crate's bodies can only sharpen results, so they are read only if that is quick. In bytes of metadata,
/// which is about 6,000 lines.
const LARGEST_TRUSTED: u64 = 600_000;
/// How much of the time that is left may go into dumping dependencies.
const DEPENDENCIES_SHARE: f64 = 0.5;

pub struct Linked {
    pub library: Library,
    pub std_sources: StdSources,
    /// For the user: what was wanted and could not be read, and why.
    pub warnings: Vec<String>,
}

impl Driver<'_> {
    /// Links the package's crates against the models and their dependencies.
    pub fn read(
        self,
        package: &Package,
        trusted: Vec<TrustedCrate>,
        known: &KnownAnswers,
        announce: Announce,
    ) -> Result<Linked, Error> {
        cache_limit()?;
        let mut reading = Reading::new(self, package, &trusted, announce);
        let (dumps, models) =
            side_by_side(|| reading.dumps(), || models::linker(self, &package.crates[0].invocation, known, announce));
        let (mut dumps, mut warnings, (mut linker, std_sources)) = (dumps?, reading.warnings, models?);
        if let StdSources::Unread(reason) = &std_sources {
            warnings.push(format!("the sources of std are unread, so what has no model is unknown: {reason}"));
        }
        linker.trust(trusted);
        'attempt: loop {
            // A crate that fails leaves half of itself behind, so linking then starts again without it.
            let pristine = dumps.iter().any(|dump| dump.role == Role::Dependency).then(|| linker.clone());
            for (position, dump) in dumps.iter().enumerate() {
                match (self.link(&mut linker, dump), &pristine) {
                    (Err(Error::Link(error @ LinkError::Undeclared(_))), Some(pristine))
                        if dump.role == Role::Dependency =>
                    {
                        warnings.push(unread(&dump.name, &error.to_string()));
                        linker = pristine.clone();
                        dumps.remove(position);
                        continue 'attempt;
                    }
                    (outcome, _) => outcome?,
                }
            }
            let mut library = linker.finish();
            if package.mixes_overflow_checks() {
                allow_both(&mut library);
            }
            return Ok(Linked { library, std_sources, warnings });
        }
    }

    pub(super) fn link(self, linker: &mut Linker, dump: &CrateDump) -> Result<(), Error> {
        let _stage = tracing::info_span!("link", name = dump.name).entered();
        Ok(linker.add_crate(dump, self.supervisor.deadline())?)
    }
}

fn unread(name: &str, why: &str) -> String {
    format!("the dependency `{name}` is unread, so calls into it are unknown: {why}")
}

struct Reading<'a> {
    driver: Driver<'a>,
    package: &'a Package,
    /// The libraries of the build, then those of the package's crates that are not among them.
    crates: Vec<&'a Crate>,
    own: Vec<CrateId>,
    trusted: BTreeSet<String>,
    announce: Announce<'a>,
    warnings: Vec<String>,
}

impl<'a> Reading<'a> {
    fn new(driver: Driver<'a>, package: &'a Package, trusted: &[TrustedCrate], announce: Announce<'a>) -> Reading<'a> {
        let (mut crates, mut own) = (Vec::from_iter(package.dependencies.all().iter().map(|it| &it.krate)), Vec::new());
        for krate in &package.crates {
            let note = &krate.invocation.note;
            own.push(crates.iter().position(|it| note.is_some() && it.invocation.note == *note).unwrap_or_else(|| {
                crates.push(krate);
                crates.len() - 1
            }));
        }
        let trusted = trusted.iter().flat_map(|krate| &krate.sources).cloned().collect();
        Reading { driver, package, crates, own, trusted, announce, warnings: Vec::new() }
    }

    /// Each crate comes after those that it depends on.
    fn dumps(&mut self) -> Result<Vec<CrateDump>, Error> {
        let (driver, package, libraries) = (self.driver, self.package, &self.package.dependencies);
        let units: Vec<_> =
            self.own.par_iter().map(|&id| Ok((id, driver.unit(package, self.crates[id], || {})?.into()))).collect();
        let own: Vec<(CrateId, Arc<Unit>)> = units.into_iter().collect::<Result<_, Error>>()?;
        if self.crates.len() == own.len() {
            return Ok(own.into_iter().map(|(id, unit)| self.placed(id, unit, Wanted::All)).collect());
        }
        let member = |krate: &&Crate| Member {
            name: krate.name.clone(),
            direct: libraries.given_to(krate),
            upstream: libraries.below(krate),
        };
        let mut demand = Demand::new(self.crates.iter().map(member).collect(), own);
        self.satisfy(&mut demand)?;

        let (shared_names, mut dumps) = (libraries.shared_names(), Vec::new());
        for (id, unit, wanted) in demand.live_crates() {
            dumps.push(CrateDump { versions: demand.versions(id, &shared_names), ..self.placed(id, unit, wanted) });
        }
        // With both versions unread, the package's body costs only its calls into them.
        let own = dumps.iter().filter(|dump| dump.role != Role::Dependency);
        let confused = BTreeSet::from_iter(own.flat_map(|dump| dump.versions.unclear_names()).cloned());
        for name in &confused {
            self.warnings.push(unread(name, "one function may use two versions of it, which rustc prints alike"));
        }
        dumps.retain(|dump| dump.role != Role::Dependency || !confused.contains(&dump.name));
        for dump in &mut dumps {
            dump.upstream.confused_names.clone_from(&confused);
        }
        Ok(dumps)
    }

    /// Gets the units that live code needs, a round of them at a time.
    fn satisfy(&mut self, demand: &mut Demand) -> Result<(), Error> {
        let _stage = tracing::info_span!("dependencies").entered();
        let driver = Driver { deadline: self.driver.deadline.portion(DEPENDENCIES_SHARE), ..self.driver };
        let (mut tried, mut late) = (BTreeSet::new(), Vec::new());
        loop {
            let needed = demand.advance(&tried).into_iter().filter(|&(id, user)| self.is_worth_reading(id, user));
            let round = BTreeSet::from_iter(needed.map(|(id, _)| id));
            if round.is_empty() {
                break;
            }
            let unit = |&id: &CrateId| {
                let krate = self.crates[id];
                (id, driver.unit(self.package, krate, || (self.announce)(Preparing::Dependency(&krate.name))))
            };
            for (id, outcome) in round.par_iter().map(unit).collect::<Vec<_>>() {
                tried.insert(id);
                match outcome {
                    Ok(unit) => {
                        demand.add(id, unit.into());
                        // Kani's attributes name functions in strings.
                        if self.package.has_kani() {
                            demand.want_all_of(id);
                        }
                    }
                    Err(Error::Timeout | Error::Link(LinkError::Timeout)) => {
                        driver.deadline.note_cut();
                        late.push(format!("`{}`", self.crates[id].name))
                    }
                    Err(error) => {
                        tracing::info!(dependency = self.crates[id].name, %error, "unread");
                        self.warnings.push(unread(&self.crates[id].name, "rustc cannot print it"));
                    }
                }
            }
        }
        if self.driver.deadline.has_passed() {
            return Err(Error::Timeout);
        } else if !late.is_empty() {
            self.warnings.push(format!(
                "half of the time ran out before these dependencies were read, so calls into them are unknown: {}; \
                 the next run goes on from there, and `--trust` spares reading a crate",
                late.join(", ")
            ));
        }
        Ok(())
    }

    fn is_worth_reading(&self, id: CrateId, user: CrateId) -> bool {
        let is_trusted = [id, user].iter().any(|&id| self.trusted.contains(&self.crates[id].name));
        !is_trusted || self.package.dependencies.all()[id].metadata_size <= LARGEST_TRUSTED
    }

    fn placed(&self, id: CrateId, unit: Arc<Unit>, wanted: Wanted) -> CrateDump {
        let krate = self.crates[id];
        let role = match self.package.source {
            _ if !self.own.contains(&id) => Role::Dependency,
            Source::File => Role::File,
            _ if krate.is_binary => Role::Binary,
            _ => Role::Library,
        };
        let upstream = self.package.dependencies.upstream_of(krate);
        CrateDump { upstream, wanted, ..CrateDump::new(&krate.name, role, unit, krate.invocation.working_dir.clone()) }
    }
}
