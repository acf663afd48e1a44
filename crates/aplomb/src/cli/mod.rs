//! The command line. It turns flags into [options](crate::options) and calls a command; nothing else knows of clap.

mod commands;
mod common;
mod values;

use crate::failure::Failure;
use crate::options::{CheckOptions, CheckOutput};
use crate::output::written;
use crate::settings::Settings;
use crate::translate::{self, Selection, TranslateOptions};
use crate::{analyze, certify, check, clean, explain, merge, ownership, run, setup};
use clap::{CommandFactory, Parser};
use commands::{CheckArgs, Cli, Command};
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;
use values::Prover;

pub fn is_command(word: &OsStr) -> bool {
    Cli::command().find_subcommand(word).is_some()
}

/// `words` start with the program's name.
pub fn execute(words: Vec<OsString>) -> Result<ExitCode, Failure> {
    match Cli::parse_from(&words).command {
        Command::Check(_) => {
            let start = Instant::now();
            let (options, output, settings) = configured(words.into_iter().skip(2).collect())?;
            check::check(&options, &settings, &output, start)
        }
        Command::Explain(args) => explain::explain(args.name.as_deref()),
        Command::Merge(args) => merge::merge(&args.reports, args.format, args.all),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "aplomb", &mut script);
            written(io::stdout().write_all(&script)).map(|()| ExitCode::SUCCESS)
        }
        Command::Ownership(args) => ownership::ownership(args.entries, args.common.format, &args.common.into_options()),
        Command::Analyze(args) => {
            analyze::analyze(args.analysis, args.certify, args.entries, args.common.format, &args.common.into_options())
        }
        Command::Recheck(args) => certify::recheck(&args.certificate, args.common.format, args.common.into_options()),
        Command::Run(args) => run::run(&args.entry, args.arguments, args.common.format, &args.common.into_options()),
        Command::Translate(args) => {
            let Prover::Lean = args.to;
            translate::translate(TranslateOptions {
                out: args.out,
                selection: Selection { entries: args.entries, opaque: args.opaque },
                goals: args.goals.then_some(args.engines),
                explain_loops: args.explain_loops,
                evaluate: args.evaluate,
                format: args.common.format,
                common: args.common.into_options(),
            })
        }
        Command::Clean => clean::clean(),
        Command::Setup(args) => setup::setup(args.with, args.timeout),
    }
}

/// The words after `aplomb check`, with what the manifests add.
pub fn configured(words: Vec<OsString>) -> Result<(CheckOptions, CheckOutput, Settings), Failure> {
    let parse = |words: Vec<OsString>| match CheckArgs::parse(words) {
        Ok(args) => Ok(args.into_options()),
        Err(error) => Err(Failure::Rejected(error.render().to_string())),
    };
    let (given, _) = parse(words.clone())?;
    let settings = Settings::read(&given.common, !given.entries.is_empty())?;
    let (options, output) = parse(settings.flags.iter().map(OsString::from).chain(words).collect())?;
    Ok((options, output, settings))
}
