//! `--trust` and `--assume`, from the user's words to what a program takes for granted.

use crate::docs::panics_text;
use crate::failure::Failure;
use crate::options::Assume;
use crate::session::Session;
use crate::spelling::nearest;
use aplomb_ir::{Assumption, Program, TrustedCrate};
use aplomb_rustc::Package;
use std::collections::BTreeSet;

/// What the user lets the proofs of one package take for granted.
#[derive(Clone, Debug, Default)]
pub struct Granted {
    pub trust: BTreeSet<String>,
    pub assume: BTreeSet<Assume>,
}

impl Granted {
    pub fn add(&mut self, other: &Granted) {
        self.trust.extend(other.trust.iter().cloned());
        self.assume.extend(&other.assume);
    }

    pub fn is_empty(&self) -> bool {
        self.trust.is_empty() && self.assume.is_empty()
    }

    /// Fails for a crate that none of the packages is ever built with. One table serves all members, features and
    /// platforms, so it is enough that the lock file has the name.
    pub(super) fn check_names(&self, packages: &[Package]) -> Result<(), Failure> {
        if self.trust.is_empty() {
            return Ok(());
        }
        let names = packages.iter().flat_map(|it| it.dependency_names().into_keys().chain(it.locked_names()));
        let known: BTreeSet<String> = names.collect();
        let Some(name) = self.trust.iter().find(|name| !known.contains(&name.replace('-', "_"))) else { return Ok(()) };
        let hint = match nearest(name, &Vec::from_iter(known.iter().map(String::as_str))) {
            _ if matches!(&**name, "std" | "core" | "alloc") => {
                "; the standard library is checked against its models".to_owned()
            }
            "" => String::new(),
            nearest => format!("; the nearest is `{nearest}`"),
        };
        Err(Failure::BadInput(format!("trust: there is no dependency named `{name}`{hint}")))
    }

    /// Keeps the crates that the package is built with, under their real names, and reads their docs.
    pub(super) fn read_crates(&mut self, session: &Session, package: &Package) -> Result<Vec<TrustedCrate>, Failure> {
        self.trust = self.trust.iter().filter_map(|name| package.dependency_named(name)).collect();
        let announces_panic = |docs: &str| docs.to_lowercase().contains("panic") && panics_text(docs).is_some();
        let read = self.trust.iter().map(|name| session.driver().trusted_crate(package, name, &announces_panic));
        Ok(read.collect::<Result<_, _>>()?)
    }

    pub(super) fn apply_assumptions(&self, session: &Session, program: &mut Program) {
        if self.assume.contains(&Assume::Counters) {
            for check in aplomb_dataflow::counter_checks(program, session.deadline()) {
                program.granted.entry(check).or_insert_with(|| [Assumption::Counters].into());
            }
        }
    }
}
