//! One check of a report.

use super::cause::Cause;
use super::run::Run;
use super::status::Status;
use super::triage::Triage;
use super::way::Way;
use super::wording;
use crate::digest::Digest;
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
    /// Where one is known, the condition on its function's arguments under which it fails, as Rust.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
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

/// A way that is not proved.
pub struct WayIn {
    pub way: Way,
    /// Absent if no engine was given it.
    pub status: Option<Status>,
    /// The finding that it would be. Absent if the check is in the root.
    pub at_call: Option<Check>,
    pub at_last_call: Option<Check>,
    pub stands_alone: bool,
    pub novelty: Novelty,
}

/// What a baseline says of a way.
#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    Recorded,
    New,
    /// The root's call is old, and the last call is new.
    NewBelow,
}

impl WayIn {
    /// Whether only a baseline could keep it from failing the run.
    pub fn counts(&self, is_check_open: bool) -> bool {
        (is_check_open || self.stands_alone) && self.at_call.iter().chain(&self.at_last_call).all(Check::is_open)
    }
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
    /// The other crates that `program` names, each as `NAME@VERSION`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<String>,
    /// For a binary of a Cargo package.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    /// The same for a shell, unless it takes no inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    pub inputs: Vec<String>,
    pub message: Option<String>,
    /// The calls that lead to the check, the outermost first.
    pub calls: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Replayed {
    Native,
    Interpreter,
}

fn is_reached_by_default() -> bool {
    true
}

impl Check {
    pub fn is_unread(&self) -> bool {
        self.place.end.line == 0
    }

    /// Whether it is a finding that nothing excuses.
    pub fn is_open(&self) -> bool {
        self.status != Status::Proved && self.suppressed.is_none()
    }

    /// One line.
    pub fn title(&self) -> String {
        let (failure, Place { function, package, .. }) = (wording::failure(self.place.kind), &self.place);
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

    /// When it fails, and then how to make it fail, why it is unknown, or the invariants of its proof.
    pub fn details(&self) -> Option<String> {
        let when =
            self.condition.iter().map(|condition| format!("`{}` panics when `{condition}`", self.place.function));
        Some(Vec::from_iter(when.chain(self.evidence())).join("\n")).filter(|text| !text.is_empty())
    }

    /// The lines of a doc comment that would announce it.
    pub fn suggested_docs(&self) -> Option<String> {
        let condition = self.condition.as_ref().filter(|_| !self.documented)?;
        Some(format!("/// # Panics\n///\n/// Panics if `{condition}`."))
    }

    fn evidence(&self) -> Option<String> {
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
            (None, _) if let Some(command) = &run.command => format!("this command panics {here}:\n{command}"),
            (None, Replayed::Native) => format!("running `{}` panics {here}", run.entry),
            (None, _) if inputs.is_empty() => format!("on the interpreter, `{}` fails {here}", run.entry),
            (None, _) => format!("on the interpreter, `{}` fails {here}, given:{inputs}", run.entry),
        })
    }
}

impl Place {
    pub fn start(&self) -> Position {
        Position { line: self.line, column: self.column }
    }

    /// For a list, in which the whole path to a package in Cargo's registry would fill each line.
    pub fn short_path(&self) -> &str {
        if std::path::Path::new(&self.path).is_absolute() { &self.file } else { &self.path }
    }

    pub(super) fn order(&self) -> impl Ord {
        (&self.package, &self.file, self.line, self.column, self.kind, self.end, &self.function)
    }
}
