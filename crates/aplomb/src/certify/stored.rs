//! A certificate's file. What one release wrote, every later one must read.

use crate::digest::Digest;
use crate::front_end::{Names, Subject};
use crate::options::CommonOptions;
use crate::report::Place;
use aplomb_certify::{Certificate, Draft, FORMAT, Failure, Plan, Program};
use aplomb_ir::{CheckId, Overflow, SiteId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The checker reads `format`, `program` and `certificate`. The rest ties them to the source.
#[derive(Serialize, Deserialize)]
pub struct Stored<P = Program, C = Certificate> {
    pub format: u64,
    /// The release that wrote it.
    pub aplomb: String,
    pub package: String,
    pub options: Options,
    pub checks: Vec<Claim>,
    /// Of `package`, `options` and `checks`, about which the checker says nothing. It shows an edit, not a forgery.
    #[serde(default)]
    pub digest: Option<Digest>,
    pub plan: Plan,
    pub program: P,
    pub certificate: C,
}

/// The flags that change the IR, Cargo's choice of packages, features and targets aside.
#[derive(Clone, Serialize, Deserialize)]
pub struct Options {
    /// Absent if the profile decides.
    pub overflow: Option<Overflow>,
    #[serde(default)]
    pub profile: Option<String>,
    pub entries: Vec<String>,
    pub any: Vec<String>,
    #[serde(default)]
    pub kani: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub trust: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub site: SiteId,
    #[serde(flatten)]
    pub place: Place,
}

impl Claim {
    pub fn new(subject: &Subject, id: CheckId) -> Claim {
        Claim { site: id.site, place: subject.place(id) }
    }

    pub fn failure(&self) -> Failure {
        Failure { site: Some(self.site), kind: self.place.kind }
    }
}

impl Options {
    pub fn of(common: &CommonOptions, subject: &Subject) -> Options {
        let Names { entries, any, .. } = subject.names.clone();
        let overflow = (!common.profile_decides_checks()).then(|| common.overflow());
        Options {
            overflow,
            profile: common.profile().map(str::to_owned),
            entries,
            any,
            kani: common.kani,
            trust: subject.granted.trust.clone(),
        }
    }

    /// Those that are not the default, as on the command line.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::from_iter(self.profile.iter().map(|name| format!("--profile={name}")));
        match self.overflow {
            Some(Overflow::Check) if self.profile.is_some() => flags.push("--overflow=check".to_owned()),
            Some(Overflow::Wrap) => flags.push("--overflow=wrap".to_owned()),
            Some(Overflow::Unbounded) => flags.push("--overflow=unbounded".to_owned()),
            Some(Overflow::Check) | None => {}
        }
        if self.kani {
            flags.push("--kani".to_owned());
        }
        flags.extend(self.entries.iter().map(|name| format!("--entry={name}")));
        flags.extend(self.trust.iter().map(|name| format!("--trust={name}")));
        flags.extend(self.any.iter().map(|name| format!("--any={name}")));
        flags
    }
}

impl Stored {
    pub fn new(subject: &Subject, options: Options, Draft { plan, program, certificate }: Draft) -> Stored {
        let claimed = certificate.claims.iter().filter_map(|claim| claim.check());
        let checks = claimed.map(|id| Claim::new(subject, id)).collect();
        let (aplomb, package) = (env!("CARGO_PKG_VERSION").to_owned(), subject.name.clone());
        let stored =
            Stored { format: FORMAT, aplomb, package, options, checks, digest: None, plan, program, certificate };
        Stored { digest: Some(stored.digest_of_labels()), ..stored }
    }
}

impl<P, C> Stored<P, C> {
    /// Saved files hold it, so the recipe is fixed.
    pub fn digest_of_labels(&self) -> Digest {
        let mut parts = vec![Digest::of([&self.package]), Digest::of(self.options.flags())];
        for Claim { site, place } in &self.checks {
            let numbers = [site.raw(), place.line, place.column, place.end.line, place.end.column];
            parts.push(Digest::of(numbers.map(u32::to_be_bytes)));
            parts.push(Digest::of([&place.package, &place.function, place.kind.name(), &place.file, &place.path]));
        }
        Digest::of(parts)
    }
}
