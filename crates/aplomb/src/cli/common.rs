//! The options that say which code is read and how it is built. Most commands have them.

use super::values::{Format, alias, format, jobs, overflow, profile, seconds};
use aplomb_imp::AliasMode;
use aplomb_ir::Overflow;
use clap::Args;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Args, Clone)]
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
    /// Whether we run inside someone else's program.
    #[arg(skip)]
    pub is_embedded: bool,
    /// Whether to ignore what earlier runs have read of the project's own crates.
    #[arg(skip)]
    pub reads_anew: bool,
    /// Write what Z3 is asked to this folder, as SMT-LIB files
    #[arg(long, value_name = "FOLDER")]
    pub save_queries: Option<PathBuf>,
    #[command(flatten)]
    pub cargo: CargoArgs,
    #[command(flatten)]
    pub imp: ImpArgs,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = ".imp options")]
pub struct ImpArgs {
    /// Whether an `alias` is checked, is taken as true, or is left out [default: check]
    #[arg(long, value_name = "MODE", value_parser = alias())]
    pub alias: Option<AliasMode>,
    /// Using null is a failure; without this it only ends the run
    #[arg(long)]
    pub check_null: bool,
}

#[derive(Args, Clone, Default, PartialEq)]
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
    pub fn imp_file(&self) -> Option<&Path> {
        let is_imp = |path: &&Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("imp"));
        self.path.as_deref().filter(is_imp).filter(|path| !path.is_dir())
    }

    /// Whether the user has said where the code is.
    pub fn names_code(&self) -> bool {
        self.path.is_some() || self.cargo.manifest_path.is_some()
    }

    /// The one that `--release` or `--profile` names.
    pub fn profile(&self) -> Option<&str> {
        if self.release { Some("release") } else { self.profile.as_deref() }
    }

    pub fn profile_decides_checks(&self) -> bool {
        self.profile().is_some() && self.overflow.is_none()
    }

    /// The mode wherever Cargo does not decide it. A single file has Cargo's default profiles.
    pub fn overflow(&self) -> Overflow {
        self.overflow.unwrap_or(if self.profile() == Some("release") { Overflow::Wrap } else { Overflow::Check })
    }

    pub fn selection(&self) -> aplomb_rustc::Selection {
        let cargo = &self.cargo;
        let switches = [
            ("--all-features", cargo.all_features),
            ("--no-default-features", cargo.no_default_features),
            ("--lib", cargo.lib),
            ("--bins", cargo.bins),
            ("--examples", cargo.examples),
            ("--offline", self.offline),
        ];
        let jobs = self.jobs.map(|jobs| jobs.to_string());
        let options = [
            ("--features", &cargo.features[..]),
            ("--bin", &cargo.bin),
            ("--example", &cargo.example),
            ("--target", cargo.target.as_slice()),
            ("--jobs", jobs.as_slice()),
        ];
        let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned());
        let options =
            options.iter().flat_map(|(flag, values)| values.iter().map(move |value| format!("{flag}={value}")));
        aplomb_rustc::Selection {
            manifest: cargo.manifest_path.clone(),
            packages: cargo.packages.clone(),
            workspace: cargo.workspace,
            excluded: cargo.exclude.clone(),
            locked: cargo.locked,
            profile: self.profile().map(str::to_owned),
            profile_decides_checks: self.profile_decides_checks(),
            kani: self.kani,
            acts_as_wrapper: !self.is_embedded,
            cargo_flags: switches.chain(options).collect(),
        }
    }
}
