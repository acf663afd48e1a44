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
mod assemble;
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
mod finding;
mod front_end;
mod memory;
mod merge;
mod native_runs;
mod options;
mod output;
mod ownership;
mod progress;
mod proofs;
mod render;
mod replay;
mod report;
mod run;
mod schedule;
mod session;
mod settings;
mod setup;
mod shard;
mod sources;
mod spelling;
mod syntax;
mod translate;
mod ways;
mod z3;

pub use api::*;

use failure::Failure;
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
    let is_command = |word: &OsString| cli::is_command(word) && !Path::new(word).join("Cargo.toml").exists();
    let check = (!args.first().is_some_and(is_command)).then(|| "check".into());
    main(["aplomb".into()].into_iter().chain(check).chain(args).collect())
}

#[doc(hidden)]
pub fn main(args: Vec<OsString>) -> ExitCode {
    if let Some(code) = aplomb_rustc::act_as_rustc_wrapper() {
        return code;
    }
    let outcome = start_log().and_then(|()| cli::execute(args));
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
