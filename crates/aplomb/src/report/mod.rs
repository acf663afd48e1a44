//! The result of `aplomb check`. These types are the JSON, whose fields may be added to but never changed.

mod assumptions;
mod causes;
pub mod entries;
mod human;

pub use human::{render, render_causes, render_failure};

use crate::cli::CheckArgs;
use crate::doubts::{Cause, CauseKind};
use crate::front_end::{Subject, Unread};
use crate::replay::Replayed;
use crate::schedule::{Finding, Outcome, Proof};
use crate::z3;
use aplomb_ir::{CheckId, CheckKind, Position};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::ExitCode;

pub const SCHEMA: u32 = 1;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Proved,
    Unknown,
    Refuted,
}

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    pub verdict: Status,
    assumptions: Vec<String>,
    warnings: Vec<String>,
    /// The version that ran, if any did.
    z3: Option<String>,
    /// How many checks are; only with `--certify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    certified: Option<usize>,
    functions: Functions,
    entries: Vec<Entry>,
    checks: Vec<Check>,
    causes: Vec<causes::Tally>,
    /// Only with `--verbose`.
    #[serde(skip_serializing_if = "Option::is_none")]
    type_invariants: Option<Vec<TypeInvariant>>,
}

#[derive(Serialize)]
struct TypeInvariant {
    package: String,
    name: String,
    facts: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Functions {
    pub total: usize,
    pub read: usize,
}

#[derive(Serialize)]
struct Entry {
    package: String,
    name: String,
    status: Status,
}

#[derive(Serialize)]
struct Check {
    #[serde(flatten)]
    place: Place,
    status: Status,
    engine: Option<&'static str>,
    /// Only with `--certify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    certified: Option<bool>,
    reason: Option<String>,
    /// Only if it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    /// Whether a `# Panics` section announces the failure.
    documented: bool,
    counterexample: Option<Counterexample>,
    /// Only with `--verbose`, for a check that Horn clauses proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    invariants: Option<Vec<String>>,
}

/// Where a check is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    package: String,
    function: String,
    pub kind: CheckKind,
    file: String,
    line: u32,
    column: u32,
    /// The whole path and the end of the span; absent for a check that stands for code that was not read.
    #[serde(skip)]
    source: Option<(PathBuf, Position)>,
}

#[derive(Serialize)]
struct Counterexample {
    entry: String,
    replayed: Replayed,
    program: Option<String>,
    inputs: Vec<String>,
    message: Option<String>,
}

impl Status {
    pub fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Status::Proved => 0,
            Status::Refuted => 1,
            Status::Unknown => 3,
        })
    }
}

impl Report {
    pub fn new<'a>(
        args: &CheckArgs,
        decided: impl Iterator<Item = (&'a Subject, Outcome)>,
        unread: Vec<Unread>,
        z3: z3::Usage,
    ) -> Report {
        let (mut functions, mut entries, mut checks) = (Functions::default(), Vec::new(), Vec::new());
        let (mut type_invariants, mut warnings) = (Vec::new(), Vec::from_iter(z3.warning));
        for (subject, Outcome { findings, invariants, certified, warnings: more }) in decided {
            warnings.extend(more);
            functions.total += subject.functions.total;
            functions.read += subject.functions.read;
            let statuses = subject.program.entries.iter().zip(entries::statuses(&subject.program, &findings));
            let package = &subject.name;
            entries.extend(statuses.map(|(entry, status)| Entry {
                package: package.clone(),
                name: entry.name.clone(),
                status,
            }));
            let describe = |it: aplomb_dataflow::TypeInvariant| TypeInvariant {
                package: package.clone(),
                name: it.name,
                facts: it.facts,
            };
            type_invariants.extend(invariants.into_iter().map(describe));
            checks.extend(findings.into_iter().map(|(id, finding)| Check {
                certified: args.certify.then(|| certified.contains(&id)),
                ..Check::new(args, subject, id, finding)
            }));
        }
        checks.extend(unread.into_iter().map(|unread| Check::unread(args, unread)));
        checks.sort_by(|left, right| left.place.order().cmp(&right.place.order()));
        let verdict = checks.iter().map(|check| check.status).max().unwrap_or(Status::Proved);
        let mut assumptions = assumptions::list(args);
        assumptions.extend(z3.version.iter().map(|version| format!("Z3 {version} is right")));
        let certified = args.certify.then(|| checks.iter().filter(|check| check.certified == Some(true)).count());
        let (causes, type_invariants) = (causes::rank(&checks), args.verbose.then_some(type_invariants));
        Report {
            schema: SCHEMA,
            verdict,
            assumptions,
            warnings,
            z3: z3.version,
            certified,
            functions,
            entries,
            checks,
            causes,
            type_invariants,
        }
    }
}

impl Check {
    fn blank(place: Place) -> Check {
        Check {
            place,
            status: Status::Unknown,
            engine: None,
            certified: None,
            reason: None,
            cause: None,
            documented: false,
            counterexample: None,
            invariants: None,
        }
    }

    fn new(args: &CheckArgs, subject: &Subject, id: CheckId, finding: Finding) -> Check {
        let place = Place::new(subject, id);
        let blank = Check { documented: subject.documented.covers(&place.function), ..Check::blank(place) };
        match finding {
            Finding::Proved(Proof::Dataflow) => Check { status: Status::Proved, engine: Some("dataflow"), ..blank },
            Finding::Proved(Proof::Horn(invariants)) => {
                let invariants = args.verbose.then(|| invariants.iter().map(ToString::to_string).collect());
                Check { status: Status::Proved, engine: Some("horn"), invariants, ..blank }
            }
            Finding::Unknown(unknown) => Check { reason: Some(unknown.reason), cause: Some(unknown.cause), ..blank },
            Finding::Refuted(refutation) => {
                let counterexample = Counterexample {
                    entry: subject.program.entries[refutation.entry].name.clone(),
                    replayed: refutation.replayed,
                    program: refutation.program,
                    inputs: refutation.inputs,
                    message: refutation.message,
                };
                let documented = blank.documented || subject.documented.covers(&counterexample.entry);
                Check {
                    status: Status::Refuted,
                    engine: Some("search"),
                    documented,
                    counterexample: Some(counterexample),
                    ..blank
                }
            }
        }
    }

    /// One check that stands for all those which the front end did not get to list.
    fn unread(args: &CheckArgs, unread: Unread) -> Check {
        let package = unread.package.map(|package| package.name.clone()).unwrap_or_default();
        let single_file = args.common.path.as_ref().filter(|path| path.is_file()).and_then(|path| path.file_name());
        let file = single_file.map_or("Cargo.toml".into(), |name| name.to_string_lossy()).into_owned();
        let function = package.clone();
        let place = Place { package, function, kind: CheckKind::Call, file, line: 1, column: 1, source: None };
        let (cause, certified) = (Some(CauseKind::Unread.alone()), args.certify.then_some(false));
        Check { reason: Some(unread.reason), cause, certified, ..Check::blank(place) }
    }
}

impl Place {
    pub fn new(subject: &Subject, id: CheckId) -> Place {
        let site = &subject.program.sites[id.site];
        Place {
            package: subject.name.clone(),
            function: site.function.clone(),
            kind: id.kind,
            file: subject.file_name(site.span.file),
            line: site.span.start.line,
            column: site.span.start.column,
            source: Some((subject.program.files[site.span.file].clone(), site.span.end)),
        }
    }

    fn order(&self) -> impl Ord {
        (&self.package, &self.file, self.line, self.column, self.kind)
    }
}
