//! The result of `aplomb check`. These types are the JSON, whose fields may be added to but never changed.

mod assumptions;
mod cargo;
mod causes;
mod check;
pub mod entries;
mod fingerprint;
mod groups;
mod html;
mod human;
mod operands;
mod overview;
mod sarif;
mod scenario;
mod test_files;
mod topics;
mod triage;
mod ways;

pub use check::{Accepted, Check, Counterexample, Place, Suppression};
pub use human::{render_causes, render_failure};
pub use test_files::write_tests;
pub use ways::{Novelty, WayIn};

use crate::cli::{CheckArgs, FailOn, Format};
use crate::digest::Digest;
use crate::doubts::CauseKind;
use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::front_end::{Subject, Unread, file_name};
use crate::output::{print_json, written};
use crate::schedule::Finding;
use crate::schedule::Outcome;
use crate::settings::Settings;
use crate::shard::Part;
use crate::sources::Sources;
use crate::z3;
use aplomb_ir::enclosing_function;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

const WITH_STD_SOURCES: &str = "some functions of std that have no model may be read from their source, once it is \
    installed: `rustup component add rust-src`";

pub const SCHEMA: u32 = 1;

/// What is known of a check, an entry or a whole report, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// No run fails.
    #[default]
    Proved,
    /// Neither of the others was shown.
    Unknown,
    /// A run that fails was found, and made.
    Refuted,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    schema: u32,
    pub verdict: Status,
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
    /// The version that ran, if any did.
    z3: Option<String>,
    /// How many checks are; only with `--certify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    certified: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Part>,
    pub packages: Vec<Package>,
    functions: Functions,
    entries: Vec<Entry>,
    pub checks: Vec<Check>,
    /// The findings by cause, in the order in which to read them.
    #[serde(skip_deserializing)]
    groups: Vec<groups::Group>,
    /// The baseline's entries that excuse nothing.
    pub stale: Vec<Accepted>,
    #[serde(skip_deserializing)]
    causes: Vec<causes::Tally>,
    /// Only with `--verbose`.
    #[serde(skip_serializing_if = "Option::is_none")]
    type_invariants: Option<Vec<TypeInvariant>>,
    /// Where each `path` starts.
    #[serde(skip)]
    base: PathBuf,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    /// Cargo's.
    id: Option<String>,
    path: String,
    #[serde(skip)]
    library: Option<aplomb_rustc::BuiltLibrary>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct TypeInvariant {
    package: String,
    name: String,
    facts: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Functions {
    pub total: usize,
    pub read: usize,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    package: String,
    name: String,
    status: Status,
    /// In a shard's report: the status if all the checks of the other shards are proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    within_shard: Option<Status>,
}

impl Status {
    pub(crate) fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Status::Proved => 0,
            Status::Refuted => 1,
            Status::Unknown => 3,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Status::Proved => "proved",
            Status::Refuted => "refuted",
            Status::Unknown => "unknown",
        }
    }
}

/// With `all`, the terminal shows each finding by itself.
pub fn print(report: &Report, format: Format, all: bool, elapsed: Option<Duration>) -> Result<(), Failure> {
    match format {
        Format::Json => print_json(report),
        Format::Sarif => print_json(&sarif::log(report)),
        Format::Html => written(io::stdout().write_all(html::page(report).as_bytes())),
        Format::Cargo => written(io::stdout().write_all(cargo::messages(report).as_bytes())),
        _ => written(anstream::stdout().write_all(human::render(report, all, elapsed).as_bytes())),
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl Report {
    /// Follow it with [`Report::add_findings_at_calls`], [`Report::judge`] and [`Report::conclude`].
    pub fn new<'a>(
        args: &CheckArgs,
        settings: &Settings,
        decided: impl Iterator<Item = (&'a Excuses<'a>, Outcome)>,
        unread: Vec<Unread>,
        z3: z3::Usage,
    ) -> Report {
        let mut report = Report {
            schema: SCHEMA,
            assumptions: assumptions::list(args),
            warnings: z3.warning.into_iter().chain(settings.warnings.clone()).collect(),
            type_invariants: args.shows_invariants().then(Vec::new),
            ..Report::default()
        };
        let mut run =
            vec![Digest::of([env!("CARGO_PKG_VERSION").to_owned(), format!("{:?}", (args.engines, args.certify))])];
        for (position, (excuses, outcome)) in decided.enumerate() {
            let subject = excuses.subject;
            let mut sources = Sources::default();
            run.extend(
                subject.program.files.iter().map(|file| Digest::of(sources.text(file).unwrap_or_default().lines())),
            );
            run.push(Digest::of([&subject.name, &subject.program.checks.len().to_string()]));
            report.add(args, (position, excuses), outcome, &mut sources);
        }
        report.shard = args
            .ci
            .shard
            .map(|shard| Part { shard, run: Digest::of(run.into_iter().chain([Digest::of(&report.assumptions)])) });
        report.checks.extend(unread.into_iter().map(|unread| Check::unread(args, unread)));
        report.sort_checks();
        report.assumptions.extend(z3.version.iter().map(|version| format!("Z3 {version} is right")));
        Report { z3: z3.version, certified: args.certify.then_some(0), ..report }
    }

    fn add(
        &mut self,
        args: &CheckArgs,
        (position, excuses): (usize, &Excuses),
        outcome: Outcome,
        sources: &mut Sources,
    ) {
        let subject = excuses.subject;
        let Subject { name: package, program, functions, .. } = subject;
        (self.functions.total, self.functions.read) =
            (self.functions.total + functions.total, self.functions.read + functions.read);
        self.base = subject.base();
        let id = subject.package.as_ref().and_then(|package| package.id()).map(str::to_owned);
        let library = subject.package.as_ref().and_then(|package| package.built_library());
        add_new(
            &mut self.packages,
            [Package { name: package.clone(), id, path: file_name(&self.base, &subject.root), library }],
        );
        add_new(&mut self.assumptions, assumptions::of_subject(args, subject));
        add_new(&mut self.warnings, subject.warnings.iter().chain(&outcome.warnings).cloned());
        if subject.lacks_std_sources && outcome.findings.values().any(may_need_std_sources) {
            add_new(&mut self.warnings, [WITH_STD_SOURCES.to_owned()]);
        }
        if let Some(known) = &mut self.type_invariants {
            let found = outcome.invariants.iter().cloned();
            add_new(known, found.map(|it| TypeInvariant { package: package.clone(), name: it.name, facts: it.facts }));
        }
        let mut statuses: Box<dyn Fn(Status) -> Vec<Status>> =
            Box::new(|elsewhere| entries::statuses(program, &outcome.findings, elsewhere));
        if let Some(harness) = &subject.harness {
            let is_ours = args.ci.shard.is_none_or(|shard| shard.holds(package, &program.sites[harness.site].function));
            let check = is_ours.then(|| Check::of_harness(args, subject, harness, &outcome, sources));
            let status = check.as_ref().map(|check| check.status);
            statuses = Box::new(move |elsewhere| vec![status.unwrap_or(elsewhere); program.entries.len()]);
            let id = aplomb_ir::CheckId { site: harness.site, kind: aplomb_ir::CheckKind::Panic };
            self.checks.extend(check.map(|check| check.placed((position, id), excuses)));
        } else {
            let reached = aplomb_ir::Blame::new(program).checks_from(&program.roots);
            for (&id, finding) in &outcome.findings {
                let check = Check::new(args, subject, (id, finding), outcome.certified.contains(&id), sources);
                let reached = check.status != Status::Proved || reached.contains(&id) || !check.assumes.is_empty();
                let ways = outcome.ways.open.get(&id).into_iter().flatten();
                let ways = ways.map(|way| WayIn::new(args, excuses, way, sources)).collect();
                let documented = match check.status {
                    Status::Proved => subject.documented.get(enclosing_function(&check.place.function)).is_some(),
                    _ => outcome.ways.documented.contains(&id),
                };
                self.checks.push(Check { reached, documented, ways, ..check }.placed((position, id), excuses));
            }
        }
        let mut within_shard = args.ci.shard.into_iter().flat_map(|_| statuses(Status::Proved));
        let chosen = program.entries.iter().zip(statuses(Status::Unknown)).filter(|(entry, _)| !entry.is_support);
        self.entries.extend(chosen.map(|(entry, status)| Entry {
            package: package.clone(),
            name: entry.name.clone(),
            status,
            within_shard: within_shard.next(),
        }));
    }

    /// Decides which findings fail the run. Code that was not read always does.
    pub fn judge(&mut self, fail_on: impl Fn(&str) -> FailOn) {
        for check in &mut self.checks {
            let is_refuted = check.status == Status::Refuted;
            check.fails = check.is_unread()
                || match fail_on(&check.place.package) {
                    FailOn::Unproved => check.is_open(),
                    FailOn::Unexpected => check.is_open() && !check.documented,
                    FailOn::Refuted => check.is_open() && is_refuted,
                    FailOn::Undocumented => check.is_open() && is_refuted && !check.documented,
                };
        }
    }

    /// Fills in what follows from the checks.
    pub fn conclude(&mut self) {
        self.verdict = self.checks.iter().map(|check| check.status).max().unwrap_or(Status::Proved);
        self.certified = self.certified.map(|_| self.checks.iter().filter(|it| it.certified == Some(true)).count());
        self.causes = causes::rank(&self.checks);
        self.groups = groups::gather(&mut self.checks);
    }

    /// The worst of the findings that fail.
    pub fn outcome(&self) -> Status {
        self.checks.iter().filter(|check| check.fails).map(|check| check.status).max().unwrap_or(Status::Proved)
    }

    pub fn exit_code(&self) -> ExitCode {
        self.outcome().exit_code()
    }

    /// Prepares a shard's report for [`Report::joined`].
    pub fn take_part(&mut self) -> Option<Part> {
        self.entries.iter_mut().for_each(|entry| entry.status = entry.within_shard.take().unwrap_or(entry.status));
        self.shard.take()
    }

    /// Of two shards of one run.
    pub fn joined(mut self, other: Report) -> Report {
        self.entries
            .iter_mut()
            .zip(other.entries)
            .for_each(|(entry, other)| entry.status = entry.status.max(other.status));
        // Each shard tells of the code that it did not read.
        self.checks.extend(other.checks.into_iter().filter(|check| !check.is_unread()));
        self.sort_checks();
        self.stale.extend(other.stale);
        self.stale.sort();
        add_new(&mut self.assumptions, other.assumptions);
        add_new(&mut self.warnings, other.warnings);
        self.type_invariants.iter_mut().zip(other.type_invariants).for_each(|(known, more)| add_new(known, more));
        Report { z3: self.z3.or(other.z3), ..self }
    }

    /// Finds the sources of a report that was read from a file.
    pub fn locate(&mut self, base: PathBuf) {
        for check in self.checks.iter_mut().filter(|check| !check.is_unread()) {
            let calls = check.counterexample.iter_mut().flat_map(|run| &mut run.calls);
            calls
                .chain(&mut check.leads_to)
                .chain([&mut check.place])
                .for_each(|place| place.source = Some(base.join(&place.path)));
        }
        self.base = base;
    }

    fn count(&self, status: Status) -> usize {
        self.checks.iter().filter(|check| check.status == status).count()
    }
}

fn may_need_std_sources(finding: &Finding) -> bool {
    let Finding::Unknown(unknown) = finding else { return false };
    unknown.cause.kind == CauseKind::NoModel
        && unknown.cause.subject.as_deref().is_some_and(aplomb_rustc::may_be_in_overlay)
}
