//! The options that say which code is read and how it is built. Most commands have them.

use super::values::{alias, format, jobs, overflow};
use crate::options::{CargoOptions, CommonOptions, Format, ImpOptions, bytes, profile, seconds};
use aplomb_imp::AliasMode;
use aplomb_ir::Overflow;
use clap::Args;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct CommonArgs {
    /// A Cargo package or workspace, a .rs file or an .imp file [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// What arithmetic does when its result does not fit: fail as in a debug build, wrap as in a release build, or
    /// go on with mathematical integers [default: check, or what --release or --profile say]
    #[arg(long, value_name = "MODE", value_parser = overflow())]
    pub overflow: Option<Overflow>,
    /// Take the code as Cargo's release profile builds it, with that profile's overflow checks and debug assertions
    #[arg(short, long, overrides_with = "profile")]
    pub release: bool,
    /// The same for any of Cargo's profiles
    #[arg(long, value_name = "NAME", value_parser = profile, overrides_with = "release")]
    pub profile: Option<String>,
    /// The edition of a single file [default: 2021]
    #[arg(long, value_name = "YEAR", value_parser = ["2015", "2018", "2021", "2024"])]
    pub edition: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "human", value_parser = format(&["human", "json"]))]
    pub format: Format,
    /// The limit for the whole run; what is undecided by then is unknown
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    pub timeout: Duration,
    /// The most memory for aplomb and its solvers, as in 800M or 4G; past it, what is undecided is unknown
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = bytes)]
    pub memory: u64,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Do not use the network
    #[arg(long)]
    pub offline: bool,
    /// Build with `cfg(kani)`, and start from the `#[kani::proof]` harnesses
    #[arg(long)]
    pub kani: bool,
    /// Replay counterexamples even on a system that cannot confine them
    #[arg(long)]
    pub unconfined: bool,
    /// Write what Z3 is asked to this folder, as SMT-LIB files
    #[arg(long, value_name = "FOLDER")]
    pub save_queries: Option<PathBuf>,
    #[command(flatten)]
    pub cargo: CargoArgs,
    #[command(flatten)]
    pub imp: ImpArgs,
}

#[derive(Args)]
#[command(next_help_heading = ".imp options")]
pub struct ImpArgs {
    /// Whether an `alias` is checked, is taken as true, or is left out [default: check]
    #[arg(long, value_name = "MODE", value_parser = alias())]
    pub alias: Option<AliasMode>,
    /// Using null is a failure; without this it only ends the run
    #[arg(long)]
    pub check_null: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Cargo options")]
pub struct CargoArgs {
    /// The Cargo.toml of the package or workspace; Cargo's configuration still comes from the current folder
    #[arg(long, value_name = "FILE", conflicts_with = "path")]
    pub manifest_path: Option<PathBuf>,
    /// A workspace member, a glob over the members' names, or any dependency; repeatable
    #[arg(short, long = "package", value_name = "NAME[@VERSION]")]
    pub packages: Vec<String>,
    /// Every member of the workspace
    #[arg(long, conflicts_with = "packages")]
    pub workspace: bool,
    /// Leave out this member of the workspace, or those that a glob matches; repeatable
    #[arg(long, value_name = "NAME", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Features to turn on, separated by commas or spaces; repeatable
    #[arg(short = 'F', long, value_name = "LIST")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// The library alone
    #[arg(long)]
    pub lib: bool,
    /// This binary, with its package's library; repeatable
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Every binary, with its package's library
    #[arg(long)]
    pub bins: bool,
    /// This example, with its package's library; repeatable
    #[arg(long, value_name = "NAME")]
    pub example: Vec<String>,
    /// Every example, with its package's library
    #[arg(long)]
    pub examples: bool,
    /// The platform to compile for
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Fail if there is no lock file; an existing one is never changed
    #[arg(long)]
    pub locked: bool,
}

impl CommonArgs {
    pub fn into_options(self) -> CommonOptions {
        CommonOptions {
            path: self.path,
            overflow: self.overflow,
            profile: if self.release { Some("release".to_owned()) } else { self.profile },
            edition: self.edition,
            timeout: self.timeout,
            memory: self.memory,
            jobs: self.jobs,
            offline: self.offline,
            kani: self.kani,
            unconfined: self.unconfined,
            is_embedded: false,
            reads_anew: false,
            save_queries: self.save_queries,
            cargo: self.cargo.into_options(),
            imp: ImpOptions { alias: self.imp.alias, check_null: self.imp.check_null },
        }
    }
}

impl CargoArgs {
    fn into_options(self) -> CargoOptions {
        CargoOptions {
            manifest_path: self.manifest_path,
            packages: self.packages,
            workspace: self.workspace,
            exclude: self.exclude,
            features: self.features,
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            lib: self.lib,
            bin: self.bin,
            bins: self.bins,
            example: self.example,
            examples: self.examples,
            target: self.target,
            locked: self.locked,
        }
    }
}
