//! A certificate's file. What one release wrote, every later one must read.

use crate::cli::CommonArgs;
use crate::front_end::{Names, Subject};
use crate::report::Place;
use aplomb_certify::{Certificate, Draft, Plan, Program};
use aplomb_ir::{Overflow, SiteId};
use serde::{Deserialize, Serialize};

pub const FORMAT: u64 = 1;

/// The checker reads `format`, `program` and `certificate`. The rest ties them to the source.
#[derive(Serialize, Deserialize)]
pub struct Stored<P = Program, C = Certificate> {
    pub format: u64,
    /// The release that wrote it.
    pub aplomb: String,
    pub package: String,
    pub options: Options,
    pub checks: Vec<Claim>,
    pub plan: Plan,
    pub program: P,
    pub certificate: C,
}

/// The flags that change the IR, Cargo's aside.
#[derive(Clone, Serialize, Deserialize)]
pub struct Options {
    pub overflow: Overflow,
    pub entries: Vec<String>,
    pub any: Vec<String>,
    #[serde(default)]
    pub kani: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub site: SiteId,
    #[serde(flatten)]
    pub place: Place,
}

impl Options {
    pub fn of(args: &CommonArgs, subject: &Subject) -> Options {
        let Names { entries, any, .. } = subject.names.clone();
        Options { overflow: args.overflow, entries, any, kani: args.kani }
    }
}

impl Stored {
    pub fn new(subject: &Subject, options: Options, Draft { plan, program, certificate }: Draft) -> Stored {
        let claimed = certificate.claims.iter().filter_map(|claim| claim.check());
        let checks = claimed.map(|id| Claim { site: id.site, place: Place::new(subject, id) }).collect();
        let (aplomb, package) = (env!("CARGO_PKG_VERSION").to_owned(), subject.name.clone());
        Stored { format: FORMAT, aplomb, package, options, checks, plan, program, certificate }
    }
}
