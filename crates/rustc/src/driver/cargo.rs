//! Cargo packages. Features, build scripts and dependencies stay Cargo's business: `cargo check` runs in a target
//! folder of our own, and the [`wrapper`](super::wrapper) records how it calls rustc for each crate.

use super::dependencies::{Dependencies, Dependency};
use super::profile::Profile;
use super::{Checks, Crate, Driver, Error, Invocation, Package, Source, hash, succeeded, wrapper};
use cargo_metadata::{Artifact, Message, Metadata, PackageId};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

/// Which packages are wanted, and built how.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each is `NAME` or `NAME@VERSION`.
    pub packages: Vec<String>,
    pub workspace: bool,
    pub excluded: Vec<String>,
    /// Whether to refuse to create a lock file. An existing one is never changed.
    pub locked: bool,
    /// Flags that `cargo check` and `cargo build` both take.
    pub cargo_flags: Vec<String>,
    /// Cargo's profile, if the user names one.
    pub profile: Option<String>,
    /// Whether that profile decides each crate's checks, rather than [`Driver::overflow`].
    pub profile_decides_checks: bool,
    /// Whether to build with `cfg(kani)` and the crate `kani`.
    pub kani: bool,
    /// Whether this process's binary starts with [`act_as_rustc_wrapper`](super::act_as_rustc_wrapper).
    pub acts_as_wrapper: bool,
}

/// The `metadata` tables of a workspace and of its members.
pub struct Manifests {
    pub root: PathBuf,
    pub workspace: Value,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    pub path: PathBuf,
    pub metadata: Value,
    pub is_default: bool,
}

#[derive(Debug)]
pub(super) struct Project {
    folder: PathBuf,
    pub(super) root: PathBuf,
    pub(super) target_dir: PathBuf,
    lock_file: PathBuf,
    selection: Selection,
    pub(super) profile: Profile,
    wrapper: PathBuf,
    more_flags: Vec<String>,
}

impl Driver<'_> {
    /// The selected packages of the Cargo project around `folder`, once they are known to compile.
    pub fn cargo_packages(self, folder: &Path, selection: Selection) -> Result<Vec<Package>, Error> {
        let _stage = tracing::info_span!("cargo").entered();
        let metadata = self.metadata(folder)?;
        let forced = (!selection.profile_decides_checks).then(|| Checks::of_mode(self.overflow));
        let profile = Profile { name: selection.profile.clone(), forced };
        let compiler = Invocation::in_folder(folder.to_owned());
        let target_dir = target_dir(&metadata, &profile, selection.kani);
        let target = wrapper::value_of(&selection.cargo_flags, "--target");
        let kani = selection.kani.then(|| self.kani(&compiler, target, &target_dir)).transpose()?;
        let project = Arc::new(Project {
            folder: folder.to_owned(),
            root: metadata.workspace_root.clone().into(),
            wrapper: self.wrapper(selection.acts_as_wrapper, &compiler, &target_dir)?,
            more_flags: kani.iter().flat_map(|kani| kani.flags.clone()).collect(),
            target_dir,
            lock_file: metadata.workspace_root.join("Cargo.lock").into(),
            selection,
            profile,
        });
        let output = succeeded(self.supervisor.run(project.command("check"))?);
        let output = output.map_err(|error| match error {
            // Cargo's own advice is to drop a flag that the user never gave.
            Error::Rejected(message) if message.contains("--locked was passed") && !project.selection.locked => {
                let lock_file = project.lock_file.display();
                Error::BadInput(format!("`{lock_file}` is out of date and aplomb never changes it; run `cargo check`"))
            }
            other => other,
        })?;

        let mut packages: BTreeMap<PackageId, Package> = BTreeMap::new();
        let mut dependencies = Dependencies::default();
        let mut libraries = BTreeMap::new();
        kani.into_iter().for_each(|kani| dependencies.add(kani.into()));
        for artifact in messages(&output).filter_map(artifact) {
            let (Some(krate), Some(root)) = (checked_crate(&artifact)?, artifact.manifest_path.parent()) else {
                continue;
            };
            if !krate.is_binary {
                libraries.insert(artifact.filenames[0].to_string(), krate.clone());
                let metadata_size = artifact.filenames[0].metadata().map_err(Error::io("read what Cargo built"))?.len();
                dependencies.add(Dependency { krate: krate.clone(), metadata_size });
            }
            let package = packages.entry(artifact.package_id.clone()).or_insert_with(|| Package {
                name: krate.invocation.env.get("CARGO_PKG_NAME").unwrap_or(&krate.name).clone(),
                root: root.into(),
                crates: Vec::new(),
                dependencies: Arc::default(),
                source: Source::Cargo {
                    project: project.clone(),
                    id: artifact.package_id,
                    mixes_overflow_checks: false,
                },
            });
            package.crates.push(krate);
        }
        let mut selected = project.select(packages, &metadata)?;
        selected.sort_by(|left, right| left.name.cmp(&right.name));
        let dependencies = Arc::new(dependencies);
        for package in &mut selected {
            package.dependencies = dependencies.clone();
            package.crates.sort_by_key(|krate| (krate.is_binary, krate.name.clone()));
            if let Source::Cargo { mixes_overflow_checks, .. } = &mut package.source {
                *mixes_overflow_checks = differ_in_overflow_checks(&package.crates, &libraries);
            }
        }
        Ok(selected)
    }

    pub fn manifests(self, folder: &Path) -> Result<Manifests, Error> {
        let metadata = self.metadata(folder)?;
        let member = |package: &cargo_metadata::Package| Member {
            name: package.name.to_string(),
            path: package.manifest_path.clone().into(),
            metadata: package.metadata.clone(),
            is_default: metadata.workspace_default_members.contains(&package.id),
        };
        let members = metadata.packages.iter().map(member).collect();
        Ok(Manifests { root: metadata.workspace_root.into(), workspace: metadata.workspace_metadata, members })
    }

    fn metadata(self, folder: &Path) -> Result<Metadata, Error> {
        let mut command = cargo(folder, "metadata");
        command.args(["--no-deps", "--format-version=1"]);
        let output = succeeded(self.supervisor.run(command)?)?;
        serde_json::from_slice(&output.stdout).map_err(|error| Error::io("read Cargo's metadata")(error.into()))
    }
}

impl Project {
    /// `cargo check` or `cargo build`, with JSON messages on its standard output.
    pub(super) fn command(&self, subcommand: &str) -> Command {
        let mut command = cargo(&self.folder, subcommand);
        command.args(["--quiet", "--message-format=json-render-diagnostics"]);
        command.args(self.profile.cargo_flags()).args(&self.selection.cargo_flags);
        command.args(self.selection.packages.iter().map(|spec| format!("--package={spec}")));
        command.args(self.selection.workspace.then_some("--workspace"));
        command.args(self.selection.excluded.iter().map(|spec| format!("--exclude={spec}")));
        command.args((self.selection.locked || self.lock_file.exists()).then_some("--locked"));
        command.env("CARGO_TARGET_DIR", &self.target_dir).env("CARGO_BUILD_BUILD_DIR", &self.target_dir);
        command.env("CARGO_INCREMENTAL", "0");
        wrapper::install(&mut command, &self.wrapper, &self.more_flags, self.profile.forced);
        command
    }

    /// Tells the wanted packages from those that were checked only as their dependencies.
    fn select(&self, mut packages: BTreeMap<PackageId, Package>, metadata: &Metadata) -> Result<Vec<Package>, Error> {
        let mut wanted = Vec::new();
        for spec in &self.selection.packages {
            let named = packages.iter().filter(|(_, package)| package.matches(spec)).map(|(id, _)| id.clone());
            let Some(id) = named.max_by_key(|id| metadata.workspace_members.contains(id)) else {
                return Err(Error::BadInput(format!("`{spec}` is not the NAME or NAME@VERSION of a built package")));
            };
            wanted.push(id);
        }
        if self.selection.workspace {
            packages.retain(|_, package| !self.selection.excluded.iter().any(|spec| package.matches(spec)));
            wanted.extend(metadata.workspace_members.iter().cloned());
        } else if wanted.is_empty() {
            wanted.extend(metadata.workspace_default_members.iter().cloned());
        }
        let selected: Vec<_> = wanted.iter().filter_map(|id| packages.remove(id)).collect();
        if selected.is_empty() {
            return Err(Error::BadInput("these flags select no library and no binary".to_owned()));
        }
        Ok(selected)
    }
}

impl Package {
    fn matches(&self, spec: &str) -> bool {
        let (name, wanted) = spec.split_once('@').unwrap_or((spec, ""));
        let version = self.crates[0].invocation.env.get("CARGO_PKG_VERSION").map_or("", String::as_str);
        let rest = version.strip_prefix(wanted);
        name == self.name
            && rest.is_some_and(|rest| wanted.is_empty() || rest.is_empty() || rest.starts_with(['.', '+']))
    }
}

/// Among `own` and all that they are linked to. `libraries` are known by the files that `--extern` names.
fn differ_in_overflow_checks(own: &[Crate], libraries: &BTreeMap<String, Crate>) -> bool {
    let (mut pending, mut seen, mut settings) = (Vec::from_iter(own), BTreeSet::new(), BTreeSet::new());
    while let Some(krate) = pending.pop() {
        settings.insert(krate.checks().map(|checks| checks.overflow));
        let named = krate.invocation.args.iter().filter_map(|arg| Some(arg.split_once('=')?.1));
        for (file, library) in named.filter_map(|file| libraries.get_key_value(file)) {
            if seen.insert(file) {
                pending.push(library);
            }
        }
    }
    settings.len() > 1
}

/// Cargo finds a build fresh after its project has been moved or copied, but our records would still name the old
/// sources. So each place has a folder of its own. Nor does Cargo know of the flags that the wrapper adds.
fn target_dir(metadata: &Metadata, profile: &Profile, kani: bool) -> PathBuf {
    let place = (&metadata.workspace_root, &metadata.target_directory, super::models::fingerprint(), profile, kani);
    metadata.target_directory.join("aplomb").join(format!("{:016x}", hash(place))).into()
}

fn cargo(folder: &Path, subcommand: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(folder).args([subcommand, "--color=always"]);
    command
}

pub(super) fn messages(output: &Output) -> impl Iterator<Item = Message> {
    Message::parse_stream(&output.stdout[..]).flatten()
}

fn artifact(message: Message) -> Option<Artifact> {
    if let Message::CompilerArtifact(artifact) = message { Some(artifact) } else { None }
}

/// `None` for what Cargo built in order to run it: build scripts, macros and their dependencies.
fn checked_crate(artifact: &Artifact) -> Result<Option<Crate>, Error> {
    let [metadata_file] = &artifact.filenames[..] else { return Ok(None) };
    if metadata_file.extension() != Some("rmeta") {
        return Ok(None);
    }
    let invocation: Invocation = wrapper::recorded(metadata_file.as_ref())?;
    let is_binary = artifact.target.crate_types.contains(&cargo_metadata::CrateType::Bin);
    Ok(Some(Crate { name: artifact.target.name.replace('-', "_"), is_binary, invocation }))
}
