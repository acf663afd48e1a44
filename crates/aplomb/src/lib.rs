//! Proves that Rust code cannot panic, or finds the input that makes it panic.
//!
//! This library does what `aplomb check` does, and gives the report as a value. The manual describes the command.
//!
//! ```no_run
//! let report = aplomb::Checker::new("path/to/package").entry("parse").run()?;
//! for check in report.checks.iter().filter(|check| check.status == aplomb::Status::Refuted) {
//!     println!("{}:{}: {}", check.file, check.line, check.kind);
//! }
//! # Ok::<(), aplomb::Error>(())
//! ```

#![warn(missing_docs)]

mod analyze;
mod api;
mod baseline;
mod cache;
mod certify;
mod check;
mod cli;
mod digest;
mod doubts;
mod explain;
mod front_end;
mod ownership;
mod progress;
mod replay;
mod report;
mod run;
mod schedule;
mod session;
mod settings;
mod shard;
mod sources;
mod translate;
mod z3;

pub use api::*;

use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use session::Failure;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{format::FmtSpan, time::uptime};
use tracing_subscriber::prelude::*;

const BAD_INPUT: u8 = 2;

/// `args` come after `cargo aplomb`.
#[doc(hidden)]
pub fn cargo_main(args: Vec<OsString>) -> ExitCode {
    // A folder with a command's name is still a path to check.
    let is_command = |word: &OsString| {
        Cli::command().find_subcommand(word).is_some() && !Path::new(word).join("Cargo.toml").exists()
    };
    let check = (!args.first().is_some_and(is_command)).then(|| "check".into());
    main(["aplomb".into()].into_iter().chain(check).chain(args).collect())
}

#[doc(hidden)]
pub fn main(args: Vec<OsString>) -> ExitCode {
    if let Some(code) = aplomb_rustc::act_as_rustc_wrapper() {
        return code;
    }
    let command = Cli::parse_from(&args).command;
    let outcome = start_log().and_then(|()| match command {
        Command::Check(_) => check::check(args.into_iter().skip(2).collect()),
        Command::Explain(args) => explain::explain(args),
        Command::Merge(args) => shard::merge(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "aplomb", &mut script);
            written(io::stdout().write_all(&script)).map(|()| ExitCode::SUCCESS)
        }
        Command::Ownership(args) => ownership::ownership(args),
        Command::Analyze(args) => analyze::analyze(args),
        Command::Recheck(args) => certify::recheck(args),
        Command::Run(args) => run::run(args),
        Command::Translate(args) => translate::translate(args),
        Command::Setup(args) => z3::setup(args),
    });
    outcome.unwrap_or_else(|failure| {
        let style = annotate_snippets::renderer::DEFAULT_ERROR_STYLE;
        let _ = match failure {
            Failure::Rejected(message) => writeln!(anstream::stderr(), "{message}"),
            Failure::BadInput(message) | Failure::Unfinished(message) => {
                writeln!(anstream::stderr(), "{style}error{style:#}: {message}")
            }
        };
        ExitCode::from(BAD_INPUT)
    })
}

fn start_log() -> Result<(), Failure> {
    let Some(filter) = std::env::var("APLOMB_LOG").ok().filter(|filter| !filter.is_empty()) else { return Ok(()) };
    let filter: Targets = filter.parse().map_err(|error| Failure::BadInput(format!("APLOMB_LOG: {error}")))?;
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_timer(uptime());
    tracing_subscriber::registry().with(log.with_span_events(FmtSpan::CLOSE)).with(filter).init();
    Ok(())
}

/// A reader that has seen enough, as `head` has, is no error.
fn written(outcome: io::Result<()>) -> Result<(), Failure> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::BadInput(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    let outcome = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
    written(outcome.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A reader sees the old file or the new one, never a part.
fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let write = || {
        // A symbolic link stays one.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.with_file_name("");
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| Failure::BadInput(format!("cannot write {}: {error}", path.display())))
}

fn create_folder(folder: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Failure::BadInput(format!("cannot create {}: {cause}", folder.display())))
}
