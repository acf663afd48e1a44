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

mod acceptance;
mod analyze;
mod api;
mod baseline;
mod cache;
mod certify;
mod check;
mod clean;
mod cli;
mod digest;
mod docs;
mod doubts;
mod excuses;
mod explain;
mod failure;
mod front_end;
mod merge;
mod output;
mod ownership;
mod progress;
mod replay;
mod report;
mod run;
mod schedule;
mod session;
mod settings;
mod setup;
mod shard;
mod sources;
mod syntax;
mod translate;
mod ways;
mod z3;

pub use api::*;

use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use failure::Failure;
use output::written;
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
        Command::Merge(args) => merge::merge(args),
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
        Command::Clean => clean::clean(),
        Command::Setup(args) => setup::setup(args),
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
