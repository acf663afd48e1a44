//! Which code is read, and how it is built.

use aplomb_imp::AliasMode;
use aplomb_ir::Overflow;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What most commands are told.
#[derive(Clone, Default)]
pub struct CommonOptions {
    pub path: Option<PathBuf>,
    pub overflow: Option<Overflow>,
    pub profile: Option<String>,
    pub edition: Option<String>,
    pub timeout: Duration,
    /// In bytes, for this process and its solvers.
    pub memory: u64,
    pub jobs: Option<NonZeroUsize>,
    pub offline: bool,
    pub kani: bool,
    pub unconfined: bool,
    /// Whether we run inside someone else's program.
    pub is_embedded: bool,
    /// Whether to ignore what earlier runs have read of the project's own crates.
    pub reads_anew: bool,
    pub save_queries: Option<PathBuf>,
    pub cargo: CargoOptions,
    pub imp: ImpOptions,
}

#[derive(Clone, Default, PartialEq)]
pub struct ImpOptions {
    pub alias: Option<AliasMode>,
    pub check_null: bool,
}

/// Each means what Cargo's flag of that name does.
#[derive(Clone, Default, PartialEq)]
pub struct CargoOptions {
    pub manifest_path: Option<PathBuf>,
    pub packages: Vec<String>,
    pub workspace: bool,
    pub exclude: Vec<String>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub lib: bool,
    pub bin: Vec<String>,
    pub bins: bool,
    pub example: Vec<String>,
    pub examples: bool,
    pub target: Option<String>,
    pub locked: bool,
}

impl CommonOptions {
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
        self.profile.as_deref()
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
