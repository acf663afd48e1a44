//! One check of a report.

use super::triage::Triage;
use super::{Status, WayIn, fingerprint};
use crate::cli::CheckArgs;
use crate::digest::Digest;
use crate::doubts::{Cause, CauseKind};
use crate::excuses::Excuses;
use crate::explain;
use crate::front_end::kani::{Claim, Harness};
use crate::front_end::{Subject, Unread, file_name};
use crate::replay::{Refutation, Replayed};
use crate::schedule::{Finding, Outcome, Proof};
use crate::sources::Sources;
use aplomb_ir::{CheckId, CheckKind, Position};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub struct Check {
    #[serde(flatten)]
    pub place: Place,
    /// Its source, shortened.
    pub code: String,
    pub fingerprint: Digest,
    pub status: Status,
    pub engine: Option<String>,
    /// False if it is proved only because no run enters its function.
    #[serde(default = "is_reached_by_default")]
    pub reached: bool,
    /// What its proof takes from `trust` and `assume`.
    #[serde(default)]
    pub assumes: Vec<String>,
    /// Only with `--certify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certified: Option<bool>,
    pub reason: Option<String>,
    /// Only if it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(flatten)]
    pub triage: Triage,
    /// Whether the documentation announces the failure.
    pub documented: bool,
    pub suppressed: Option<Suppression>,
    /// Whether it counts for the exit status.
    pub fails: bool,
    pub counterexample: Option<Counterexample>,
    /// Only with `--verbose`, for a check that Horn clauses proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariants: Option<Vec<String>>,
    /// Only for a finding at a call: the check that the call makes fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leads_to: Option<Place>,
    /// The position of its subject, and what it is there.
    #[serde(skip)]
    pub origin: Option<(usize, CheckId)>,
    /// As far as they were asked for.
    #[serde(skip)]
    pub ways: Vec<WayIn>,
}

/// An entry of the baseline, as people read it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub package: String,
    pub function: String,
    pub kind: CheckKind,
    pub code: String,
    pub fingerprint: Digest,
    pub status: Status,
}

impl Accepted {
    pub fn of(Check { place, code, fingerprint, status, .. }: &Check) -> Accepted {
        let (package, function, kind) = (place.package.clone(), place.function.clone(), place.kind);
        Accepted { package, function, kind, code: code.clone(), fingerprint: fingerprint.clone(), status: *status }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "lowercase")]
pub enum Suppression {
    Baseline,
    Exclusion { reason: String },
    Comment { reason: String },
}

/// Where a check is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub package: String,
    pub function: String,
    pub kind: CheckKind,
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// Just after it. A check that stands for code that was not read ends on line 0.
    #[serde(default)]
    pub end: Position,
    /// The file, from the report's base.
    #[serde(default)]
    pub path: String,
    /// The whole path, unless the code was not read.
    #[serde(skip)]
    pub source: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Counterexample {
    pub entry: String,
    pub replayed: Replayed,
    pub program: Option<String>,
    pub inputs: Vec<String>,
    pub message: Option<String>,
    /// The calls that lead to the check, the outermost first.
    pub calls: Vec<Place>,
}

fn is_reached_by_default() -> bool {
    true
}

/// A recursion may be far deeper.
const MOST_CALLS: usize = 32;

impl Check {
    fn blank(args: &CheckArgs, place: Place, sources: &mut Sources) -> Check {
        let (code, fingerprint) = fingerprint::of(&place, sources);
        Check {
            place,
            code,
            fingerprint,
            status: Status::Unknown,
            engine: None,
            reached: true,
            assumes: Vec::new(),
            certified: args.certify.then_some(false),
            reason: None,
            cause: None,
            triage: Triage::default(),
            documented: false,
            suppressed: None,
            fails: false,
            counterexample: None,
            invariants: None,
            leads_to: None,
            origin: None,
            ways: Vec::new(),
        }
    }

    pub(super) fn new(
        args: &CheckArgs,
        subject: &Subject,
        (id, finding): (CheckId, &Finding),
        is_certified: bool,
        sources: &mut Sources,
    ) -> Check {
        let mut check = Check::blank(args, Place::new(subject, id), sources);
        check.certified = check.certified.map(|_| is_certified);
        check.assumes = super::assumptions::of_check(&subject.program, id, finding);
        match finding.clone() {
            Finding::Proved(Proof::Granted) => check.decided(Status::Proved, "assumption"),
            Finding::Proved(Proof::Dataflow) => check.decided(Status::Proved, "dataflow"),
            Finding::Proved(Proof::Horn(invariants)) => Check {
                invariants: args.shows_invariants().then_some(invariants),
                ..check.decided(Status::Proved, "horn")
            },
            Finding::Unknown(unknown) => {
                check.triage = Triage::of_unknown(subject, (id, &check.place), &unknown, sources);
                let reason = unknown.reason_after(check.triage.summary.as_deref().unwrap_or_default());
                let reason = match subject.program.outlets.get(&id.site) {
                    Some(functions) => {
                        let functions = Vec::from_iter(functions.iter().map(String::as_str)).join("`, `");
                        format!("this lets outside code run `{functions}`, where it may panic: {reason}")
                    }
                    None => reason,
                };
                Check { reason: Some(reason), cause: Some(unknown.cause), ..check }
            }
            Finding::Refuted(Refutation { entry, sites, replayed, program, inputs, message }) => {
                let entry = subject.program.entries[entry].name.clone();
                let call = |&site| Place::new(subject, CheckId { site, kind: CheckKind::Call });
                let calls = sites.iter().skip(1).take(MOST_CALLS).rev().map(call).collect();
                check.counterexample = Some(Counterexample { entry, replayed, program, inputs, message, calls });
                check.decided(Status::Refuted, "search")
            }
        }
    }

    /// With what it stands for, and what excuses it.
    pub(super) fn placed(self, origin: (usize, CheckId), excuses: &Excuses) -> Check {
        let suppressed = if self.status == Status::Proved { None } else { excuses.of(origin.1) };
        Check { origin: Some(origin), suppressed, ..self }
    }

    fn decided(self, status: Status, engine: &str) -> Check {
        Check { status, engine: Some(engine.to_owned()), ..self }
    }

    /// One check for the claim of a harness, in place of all that it reaches.
    pub(super) fn of_harness(
        args: &CheckArgs,
        subject: &Subject,
        harness: &Harness,
        outcome: &Outcome,
        sources: &mut Sources,
    ) -> Check {
        let place = Place::new(subject, CheckId { site: harness.site, kind: CheckKind::Panic });
        let check = Check::blank(args, place, sources);
        let doubt =
            outcome.findings.values().find_map(|it| if let Finding::Unknown(doubt) = it { Some(doubt) } else { None });
        let (reason, cause) = match (&harness.claim, doubt) {
            (Claim::Unsupported(reason), _) => (reason.clone(), CauseKind::Unsupported.of("a feature of Kani")),
            _ if outcome.findings.values().any(|it| matches!(it, Finding::Refuted(_))) => {
                return check.decided(Status::Proved, "search");
            }
            (_, Some(doubt)) => {
                (format!("it should panic, and no panic was found: {}", doubt.reason()), doubt.cause.clone())
            }
            (_, None) => {
                let by_horn = outcome.findings.values().any(|it| matches!(it, Finding::Proved(Proof::Horn(_))));
                let reason = Some("it has `#[kani::should_panic]`, and is proved not to panic".to_owned());
                return Check { reason, ..check.decided(Status::Refuted, if by_horn { "horn" } else { "dataflow" }) };
            }
        };
        Check { reason: Some(reason), cause: Some(cause), ..check }
    }

    /// One check that stands for all those which the front end did not get to list.
    pub(super) fn unread(args: &CheckArgs, unread: Unread) -> Check {
        let package = unread.package.map(|package| package.name.clone()).unwrap_or_default();
        let single_file = args.common.path.as_ref().filter(|path| path.is_file()).and_then(|path| path.file_name());
        let file = single_file.map_or("Cargo.toml".into(), |name| name.to_string_lossy()).into_owned();
        let (function, path, end) = (package.clone(), file.clone(), Position::default());
        let place =
            Place { package, function, kind: CheckKind::Call, file, line: 1, column: 1, end, path, source: None };
        let blank = Check::blank(args, place, &mut Sources::default());
        Check { reason: Some(unread.reason), cause: Some(CauseKind::Unread.alone()), ..blank }
    }

    pub fn is_unread(&self) -> bool {
        self.place.end.line == 0
    }

    /// Whether it is a finding that nothing excuses.
    pub fn is_open(&self) -> bool {
        self.status != Status::Proved && self.suppressed.is_none()
    }

    /// One line.
    pub fn title(&self) -> String {
        let (failure, Place { function, package, .. }) = (explain::failure(self.place.kind), &self.place);
        match self.status {
            _ if self.is_unread() && package.is_empty() => "nothing was checked".to_owned(),
            _ if self.is_unread() => format!("`{package}` was not checked"),
            status if let Some(Place { function: callee, .. }) = &self.leads_to => {
                let verb = if status == Status::Refuted { "found" } else { "cannot rule out" };
                format!("{verb} {failure} in `{callee}`, through this call in `{function}`")
            }
            Status::Proved => format!("ruled out {failure} in `{function}`"),
            Status::Unknown => format!("cannot rule out {failure} in `{function}`"),
            Status::Refuted if self.counterexample.is_none() => format!("the harness `{function}` cannot panic"),
            Status::Refuted if self.documented => {
                format!("found {failure}, documented under `# Panics`, in `{function}`")
            }
            Status::Refuted => format!("found {failure} in `{function}`"),
        }
    }

    /// How to make it fail, why it is unknown, or the invariants of its proof.
    pub fn details(&self) -> Option<String> {
        let Some(run) = &self.counterexample else {
            return self
                .reason
                .clone()
                .or(self.invariants.as_ref().map(|all| all.join("\n")))
                .filter(|it| !it.is_empty());
        };
        let here = self.leads_to.as_ref().map_or("here".to_owned(), |it| format!("at {}:{}", it.path, it.line));
        let inputs: String = run.inputs.iter().map(|input| format!("\n{input}")).collect();
        Some(match (&run.program, run.replayed) {
            (Some(program), Replayed::Native) => format!("this program panics {here}:\n{}", program.trim_end()),
            (Some(program), Replayed::Interpreter) => {
                format!("on the interpreter, this program fails {here}:\n{}", program.trim_end())
            }
            (None, Replayed::Native) => format!("running `{}` panics {here}", run.entry),
            (None, _) if inputs.is_empty() => format!("on the interpreter, `{}` fails {here}", run.entry),
            (None, _) => format!("on the interpreter, `{}` fails {here}, given:{inputs}", run.entry),
        })
    }
}

impl Place {
    pub fn new(subject: &Subject, id: CheckId) -> Place {
        let site = &subject.program.sites[id.site];
        let source = &subject.program.files[site.span.file];
        Place {
            package: subject.name.clone(),
            function: site.function.clone(),
            kind: id.kind,
            file: subject.file_name(site.span.file),
            line: site.span.start.line,
            column: site.span.start.column,
            end: site.span.end,
            path: file_name(&subject.base(), source),
            source: Some(source.clone()),
        }
    }

    pub fn start(&self) -> Position {
        Position { line: self.line, column: self.column }
    }

    pub(super) fn order(&self) -> impl Ord {
        (&self.package, &self.file, self.line, self.column, self.kind, self.end, &self.function)
    }
}
