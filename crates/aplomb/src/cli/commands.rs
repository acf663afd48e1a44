//! The commands, and the options that each has of its own.

use super::common::CommonArgs;
use super::values::{Prover, format, tool};
use crate::options::{Analysis, Assume, CheckOptions, CheckOutput, Engines, FailOn, Format, engines, seconds};
use crate::shard::Shard;
use aplomb_work::Effort;
use clap::{Args, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const EXIT_STATUS: &str =
    "Exit status: 0 all proved; 1 something refuted; 3 nothing refuted but something unknown; 2 bad usage or input.";
const EXAMPLES: &str = "\
Examples:
  cargo aplomb                          check the package around the current folder
  aplomb check src/parse.rs             check one file
  aplomb check -p hex                   audit a dependency
  cargo aplomb --release                see what can panic in a release build
  cargo aplomb --update-baseline        accept today's findings, so that only new ones fail
  cargo aplomb --write-tests tests      turn each counterexample into a test
  cargo aplomb --format html > a.html   browse the findings
  cargo aplomb --kani                   run the package's Kani harnesses
  aplomb explain overflow               what a finding means, and what to do about it";
const OWNERSHIP_EXIT_STATUS: &str =
    "Exit status: 0 fractions describe all cells; 3 some are left over; 2 bad usage or input.";
const TRANSLATE_EXIT_STATUS: &str =
    "Exit status: 0 every function is translated; 3 some are skipped; 2 bad usage or input.";
const ANALYZE_EXIT_STATUS: &str = "Exit status: 0 every function is analysed; 3 some are not; 2 bad usage or input.";
const RECHECK_EXIT_STATUS: &str =
    "Exit status: 0 accepted; 1 rejected, or not about the code at PATH; 2 bad usage or input.";
const RUN_EXIT_STATUS: &str =
    "Exit status: 0 it returned; 1 it panicked; 3 the interpreter could not finish; 2 bad usage or input.";

const REPORT_FORMATS: [&str; 5] = ["human", "json", "sarif", "html", "cargo"];

/// Proves that Rust code cannot panic, or finds the input that makes it panic.
#[derive(Parser)]
#[command(name = "aplomb", version, propagate_version = true, args_override_self = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Decide, for each place that could panic, whether it can
    #[command(after_help = format!("{EXAMPLES}\n\n{EXIT_STATUS}"), display_name = "aplomb")]
    #[command(mut_arg("format", |arg| arg.value_parser(format(&REPORT_FORMATS))))]
    Check(Box<CheckArgs>),
    /// Say what a kind of check or a cause of `unknown` means, and what to do about it
    #[command(display_name = "aplomb")]
    Explain(ExplainArgs),
    /// Join the JSON reports of all the shards of a check
    #[command(after_help = EXIT_STATUS, display_name = "aplomb")]
    Merge(MergeArgs),
    /// Show which name owns how much of each shared cell
    #[command(after_help = OWNERSHIP_EXIT_STATUS, display_name = "aplomb")]
    Ownership(OwnershipArgs),
    /// Show what is known of each variable at each line
    #[command(after_help = ANALYZE_EXIT_STATUS, display_name = "aplomb")]
    #[command(mut_arg("format", |arg| arg.value_parser(format(&["human", "json", "dot"]))))]
    Analyze(AnalyzeArgs),
    /// Have Lean check a saved certificate again, and see that it is about the code at PATH, if one is given
    #[command(after_help = RECHECK_EXIT_STATUS, display_name = "aplomb")]
    Recheck(RecheckArgs),
    /// Run a function on the reference interpreter
    #[command(after_help = RUN_EXIT_STATUS, display_name = "aplomb")]
    Run(RunArgs),
    /// Write every function as a pure one, to prove things about in a proof assistant
    #[command(after_help = TRANSLATE_EXIT_STATUS, display_name = "aplomb")]
    Translate(TranslateArgs),
    /// Install Z3 into your cache, as the first check that needs it would
    #[command(display_name = "aplomb")]
    Setup(SetupArgs),
    /// Remove from your cache what aplomb has read of dependencies and of the standard library
    #[command(display_name = "aplomb")]
    Clean,
    /// Print a script that completes aplomb's commands in a shell
    #[command(display_name = "aplomb")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct CheckArgs {
    /// Start only from this function, which may be private, or from this harness; repeatable
    #[arg(long = "entry", value_name = "NAME")]
    pub entries: Vec<String>,
    /// With --kani: run only the harnesses whose paths contain this text; repeatable
    #[arg(long = "harness", value_name = "NAME")]
    pub harnesses: Vec<String>,
    /// Each --harness is a whole path, such as `proofs::stays_between`
    #[arg(long, requires = "harnesses")]
    pub exact: bool,
    /// Calls of this function return any value of their type; repeatable
    #[arg(long, value_name = "NAME")]
    pub any: Vec<String>,
    /// Calls into this dependency, and the code of its macros, panic only where its docs say so; repeatable
    #[arg(long, value_name = "CRATE", value_delimiter = ',')]
    pub trust: Vec<String>,
    /// Take this for granted; repeatable
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub assume: Vec<Assume>,
    /// The engines to use, separated by commas
    #[arg(long, value_name = "LIST", default_value = "dataflow,search,horn,exhaustion", value_parser = engines)]
    pub engines: Engines,
    /// Also show the invariants that were inferred, of types and for the checks that Horn clauses proved
    #[arg(short, long)]
    pub verbose: bool,
    /// Show every finding by itself, with no grouping
    #[arg(long)]
    pub all: bool,
    /// Show only why checks are unknown, the commonest cause first
    #[arg(long)]
    pub causes: bool,
    /// Have a checker that is proved in Lean confirm the proofs
    #[arg(long)]
    pub certify: bool,
    /// Keep the accepted certificates in this folder, for `aplomb recheck`
    #[arg(long, value_name = "FOLDER", requires = "certify")]
    pub save_certificates: Option<PathBuf>,
    /// Count the goals that are proved in this Lean project, which `aplomb translate --goals` starts
    #[arg(long, value_name = "FOLDER")]
    pub proofs: Option<PathBuf>,
    /// Count no proofs, whatever the settings say
    #[arg(long, conflicts_with = "proofs")]
    pub no_proofs: bool,
    /// Print the intermediate representation and stop
    #[arg(long, hide = true)]
    pub emit_ir: bool,
    /// Write each new counterexample to this folder as a test; `tests` means each package's own
    #[arg(long, value_name = "FOLDER")]
    pub write_tests: Option<PathBuf>,
    /// Scale the budget of every engine by this factor [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = crate::options::effort, overrides_with = "thorough")]
    pub effort: Option<Effort>,
    /// The same as --effort 4
    #[arg(long, overrides_with = "effort")]
    pub thorough: bool,
    /// Read the project's own crates anew, and decide every check anew
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    pub ci: CiArgs,
}

#[derive(Args)]
#[command(next_help_heading = "CI options")]
pub struct CiArgs {
    /// Which findings make the exit status other than 0 [default: unproved]
    #[arg(long, value_enum, value_name = "FINDINGS")]
    pub fail_on: Option<FailOn>,
    /// The findings in this file do not fail [default: aplomb-baseline.json in the workspace's root, if it is there]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Make the baseline hold exactly today's findings
    #[arg(long)]
    pub update_baseline: bool,
    /// Use no baseline
    #[arg(long, conflicts_with = "update_baseline")]
    pub no_baseline: bool,
    /// Decide only the I-th of N parts of the checks, counting from 1; `aplomb merge` joins the reports
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// As the report gives it, such as `overflow` or `no-model` [default: list them]
    pub name: Option<String>,
}

#[derive(Args)]
pub struct MergeArgs {
    /// One for each shard
    #[arg(required = true)]
    pub reports: Vec<PathBuf>,
    /// The form of the joined report
    #[arg(long, default_value = "human", value_parser = format(&REPORT_FORMATS))]
    pub format: Format,
    /// Show every finding by itself, with no grouping
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct OwnershipArgs {
    /// Start only from this function, which may be private; repeatable
    #[arg(long = "entry", value_name = "NAME")]
    pub entries: Vec<String>,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct AnalyzeArgs {
    /// What to find out
    #[arg(long, value_enum, value_name = "NAME", default_value_t = Analysis::Intervals)]
    #[arg(default_value_if("certify", "true", "sign"))]
    pub analysis: Analysis,
    /// Run the analysis that is proved in Lean: `sign`, which is then the default, or `constants`
    #[arg(long)]
    pub certify: bool,
    /// Show only this function, which may be private; repeatable
    #[arg(long = "entry", value_name = "NAME")]
    pub entries: Vec<String>,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct RecheckArgs {
    /// A file that --save-certificates wrote
    pub certificate: PathBuf,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct RunArgs {
    /// The function to run, which may be private
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub entry: String,
    #[command(flatten)]
    pub common: CommonArgs,
    /// The function's arguments: numbers, `true` or `false`, bare text, or lists such as `[1, 2]`; for .imp, then
    /// the value of each `_` in turn
    #[arg(last = true, help_heading = "Arguments")]
    pub arguments: Vec<String>,
}

#[derive(Args)]
pub struct TranslateArgs {
    /// The proof assistant
    #[arg(long, value_enum, value_name = "PROVER", default_value_t = Prover::Lean)]
    pub to: Prover,
    /// The folder for the project, which may be there already
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,
    /// Translate only this function and what it needs; repeatable
    #[arg(long = "entry", value_name = "NAME")]
    pub entries: Vec<String>,
    /// Give this function a type and no body, so that theorems take its specification as a hypothesis; repeatable
    #[arg(long, value_name = "NAME")]
    pub opaque: Vec<String>,
    /// Also check the code, and add theorems to Proofs.lean that would prove the unknown checks
    #[arg(long)]
    pub goals: bool,
    /// The engines to use for --goals, separated by commas
    #[arg(long, value_name = "LIST", default_value = "dataflow,search,horn,exhaustion", value_parser = engines, requires = "goals")]
    pub engines: Engines,
    /// Show who borrows what at the head of each loop
    #[arg(long)]
    pub explain_loops: bool,
    /// Also run the pure functions: each line of the file is a name and some numbers
    #[arg(long, value_name = "FILE", hide = true)]
    pub evaluate: Option<PathBuf>,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct SetupArgs {
    /// The tool that fetches Z3 [default: pip, or uv if there is no pip]
    #[arg(long, value_name = "TOOL", value_parser = tool())]
    pub with: Option<aplomb_setup::Tool>,
    /// The limit for the download
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    pub timeout: Duration,
}

impl CheckArgs {
    /// `words` are those after `aplomb check`.
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<CheckArgs, clap::Error> {
        match Cli::try_parse_from(["aplomb".into(), "check".into()].into_iter().chain(words))?.command {
            Command::Check(args) => Ok(*args),
            _ => unreachable!("the command is `check`"),
        }
    }

    pub fn into_options(mut self) -> (CheckOptions, CheckOutput) {
        // Without Kani's harnesses, the function that serves as one is an entry.
        if !self.common.kani {
            self.entries.append(&mut self.harnesses);
        }
        let format = self.common.format;
        let mut common = self.common.into_options();
        common.reads_anew = self.no_cache;
        let options = CheckOptions {
            entries: self.entries,
            harnesses: self.harnesses,
            exact: self.exact,
            any: self.any,
            trust: self.trust,
            assume: self.assume,
            engines: self.engines,
            shows_invariants: self.verbose || format == Format::Html,
            certify: self.certify,
            save_certificates: self.save_certificates,
            proofs: self.proofs,
            no_proofs: self.no_proofs,
            effort: self.effort.unwrap_or(if self.thorough { Effort::THOROUGH } else { Effort::USUAL }),
            no_cache: self.no_cache,
            fail_on: self.ci.fail_on,
            baseline: self.ci.baseline,
            update_baseline: self.ci.update_baseline,
            no_baseline: self.ci.no_baseline,
            shard: self.ci.shard,
            common,
        };
        let output = CheckOutput {
            format,
            all: self.all,
            causes: self.causes,
            emit_ir: self.emit_ir,
            write_tests: self.write_tests,
        };
        (options, output)
    }
}
