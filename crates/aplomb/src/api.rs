//! The library's interface. Its types are its own, so that the rest of the crate is free to change.

pub use crate::report::Status;

use crate::failure::Failure;
use crate::{check, cli, report};
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// One check of a Cargo package or workspace, a `.rs` file or an `.imp` file.
///
/// A package's settings, baseline and cache apply as they do to the command. It needs no `aplomb` binary, sets no signal
/// handler, and may run on several threads at once. It confines its replays, and not the calling program.
/// A first run says on standard error what it prepares.
#[derive(Clone, Debug)]
pub struct Checker {
    path: PathBuf,
    flags: Vec<OsString>,
}

/// What a check found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The worst status of the checks.
    pub verdict: Status,
    /// Whether the command would exit with 0, given the baseline and the settings.
    pub passes: bool,
    /// False if the limit on time or memory cut the run short, so that another run might decide more.
    pub complete: bool,
    /// Sorted by package, file and position.
    pub checks: Vec<Check>,
    /// What every proof takes for granted.
    pub assumptions: Vec<String>,
    /// For people to read.
    pub warnings: Vec<String>,
}

/// One place where one kind of failure could happen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// For a single file, its stem.
    pub package: String,
    /// As in `Ring::push`.
    pub function: String,
    /// As in `overflow`. Later releases may add kinds.
    pub kind: &'static str,
    /// From the package's root.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// Whether it can fail.
    pub status: Status,
    /// What its proof takes from `trust` and `assume`, as in `trust:clap`.
    pub assumes: Vec<String>,
    /// Why it is unknown.
    pub reason: Option<String>,
    /// How it fails.
    pub counterexample: Option<Counterexample>,
    /// Stays the same when lines move or are reformatted.
    pub fingerprint: String,
}

/// A run that fails.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The function whose call fails.
    pub entry: String,
    /// A whole program that makes the run, if code outside the package can.
    pub program: Option<String>,
    /// For a binary that takes inputs: lines for a POSIX shell that make its files and run it.
    pub command: Option<String>,
    /// The values that were chosen, for people to read.
    pub inputs: Vec<String>,
    /// What the compiled code said as it panicked.
    pub message: Option<String>,
}

/// Bad options, or code that cannot be found or does not compile.
#[derive(Clone, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Checker {
    /// Checks everything at `path`, with the command's defaults.
    pub fn new(path: impl Into<PathBuf>) -> Checker {
        Checker { path: path.into(), flags: Vec::new() }
    }

    /// Starts only from this function, which may be private. Repeatable.
    pub fn entry(self, name: &str) -> Checker {
        self.flag(format!("--entry={name}"))
    }

    /// Checks this member of the workspace, or this dependency. Repeatable.
    pub fn package(self, name: &str) -> Checker {
        self.flag(format!("--package={name}"))
    }

    /// Takes the code as this Cargo profile builds it, as in `release`.
    pub fn profile(self, name: &str) -> Checker {
        self.flag(format!("--profile={name}"))
    }

    /// Calls into this dependency, and the code of its macros, panic only where its docs say so. Repeatable.
    pub fn trust(self, dependency: &str) -> Checker {
        self.flag(format!("--trust={dependency}"))
    }

    /// Takes this for granted, as in `counters`. Repeatable.
    pub fn assume(self, what: &str) -> Checker {
        self.flag(format!("--assume={what}"))
    }

    /// What is undecided by then is unknown.
    pub fn timeout(self, limit: Duration) -> Checker {
        self.flag(format!("--timeout={}", limit.as_secs_f64()))
    }

    /// Any other flag of `aplomb check` that bears on the report, as in `--overflow=wrap`.
    pub fn flag(mut self, flag: impl Into<OsString>) -> Checker {
        self.flags.push(flag.into());
        self
    }

    /// Compiles the code, which runs its build scripts and procedural macros, and decides its checks.
    pub fn run(&self) -> Result<Report, Error> {
        let words = self.flags.iter().cloned().chain(["--".into(), self.path.clone().into()]).collect();
        let report = cli::configured(words).and_then(|(mut options, _, settings)| {
            options.common.is_embedded = true;
            check::report(&options, &settings)
        });
        let report =
            report.map_err(|(Failure::BadInput(text) | Failure::Rejected(text) | Failure::Unfinished(text))| {
                Error(anstream::adapter::strip_str(&text).to_string())
            })?;
        let passes = report.outcome() == Status::Proved;
        let report::Report { verdict, complete, checks, assumptions, warnings, .. } = report;
        Ok(Report {
            verdict,
            passes,
            complete,
            checks: checks.into_iter().map(Check::of).collect(),
            assumptions,
            warnings,
        })
    }
}

impl Check {
    fn of(report::Check { place, status, assumes, reason, counterexample, fingerprint, .. }: report::Check) -> Check {
        let report::Place { package, function, kind, file, line, column, .. } = place;
        let counterexample =
            counterexample.map(|report::Counterexample { entry, program, command, inputs, message, .. }| {
                Counterexample { entry, program, command, inputs, message }
            });
        let (kind, fingerprint) = (kind.name(), fingerprint.0);
        Check { package, function, kind, file, line, column, status, assumes, reason, counterexample, fingerprint }
    }
}
