//! Cargo packages. Features, build scripts and dependencies stay Cargo's business: `cargo check` runs in a target
//! folder of our own, and the [`wrapper`](super::wrapper) records how it calls rustc for each crate.

use super::dependencies::{Dependencies, Dependency};
use super::profile::Profile;
use super::selection::Selection;
use super::{Checks, Crate, Driver, Error, Invocation, Package, Source, hash, succeeded, wrapper};
use cargo_metadata::{Artifact, Message, Metadata, PackageId};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

/// The `metadata` tables of a workspace and of its selected members.
pub struct Manifests {
    pub root: PathBuf,
    pub workspace: Value,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    pub path: PathBuf,
    pub metadata: Value,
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
        let metadata = self.metadata(folder, &selection)?;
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
        if let Some(kani) = kani {
            dependencies.add(kani.into());
        }
        for artifact in messages(&output).filter_map(artifact) {
            let (Some(krate), Some(root)) = (checked_crate(&artifact)?, artifact.manifest_path.parent()) else {
                continue;
            };
            if !krate.is_binary {
                let metadata_size = artifact.filenames[0].metadata().map_err(Error::io("read what Cargo built"))?.len();
                dependencies.add(Dependency::new(krate.clone(), artifact.filenames[0].to_string(), metadata_size));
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
        dependencies.sort();
        let mut selected = project.selection.among(packages, &metadata)?;
        selected.sort_by(|left, right| left.name.cmp(&right.name));
        let dependencies = Arc::new(dependencies);
        for package in &mut selected {
            package.dependencies = dependencies.clone();
            package.crates.sort_by_key(|krate| (krate.is_binary, krate.name.clone()));
            if let Source::Cargo { mixes_overflow_checks, .. } = &mut package.source {
                *mixes_overflow_checks = differ_in_overflow_checks(&package.crates, &dependencies);
            }
        }
        Ok(selected)
    }

    pub fn manifests(self, folder: &Path, selection: &Selection) -> Result<Manifests, Error> {
        let metadata = self.metadata(folder, selection)?;
        let member = |package: &cargo_metadata::Package| Member {
            name: package.name.to_string(),
            path: package.manifest_path.clone().into(),
            metadata: package.metadata.clone(),
        };
        let members = selection.members(&metadata).into_iter().map(member).collect();
        Ok(Manifests { root: metadata.workspace_root.into(), workspace: metadata.workspace_metadata, members })
    }

    pub(super) fn metadata(self, folder: &Path, selection: &Selection) -> Result<Metadata, Error> {
        let mut command = cargo(folder, selection, "metadata");
        command.args(["--no-deps", "--format-version=1"]);
        let output = succeeded(self.supervisor.run(command)?)?;
        serde_json::from_slice(&output.stdout).map_err(|error| Error::io("read Cargo's metadata")(error.into()))
    }
}

impl Project {
    /// `cargo check` or `cargo build`, with JSON messages on its standard output.
    pub(super) fn command(&self, subcommand: &str) -> Command {
        let mut command = cargo(&self.folder, &self.selection, subcommand);
        command.args(["--quiet", "--message-format=json-render-diagnostics"]);
        command.args(self.profile.cargo_flags()).args(&self.selection.cargo_flags);
        command.args(self.selection.packages.iter().map(|spec| format!("--package={spec}")));
        if self.selection.workspace {
            command.arg("--workspace");
        }
        command.args(self.selection.excluded.iter().map(|spec| format!("--exclude={spec}")));
        if self.selection.locked || self.lock_file.exists() {
            command.arg("--locked");
        }
        command.env("CARGO_TARGET_DIR", &self.target_dir).env("CARGO_BUILD_BUILD_DIR", &self.target_dir);
        command.env("CARGO_INCREMENTAL", "0");
        wrapper::install(&mut command, &self.wrapper, &self.more_flags, self.profile.forced);
        command
    }
}

/// Among `own` and all that they are linked to.
fn differ_in_overflow_checks(own: &[Crate], libraries: &Dependencies) -> bool {
    let linked = own.iter().flat_map(|krate| libraries.below(krate)).map(|id| &libraries.all()[id].krate);
    // Our own `kani` has no settings.
    let settings = own.iter().chain(linked).filter_map(|krate| Some(krate.checks()?.overflow));
    BTreeSet::from_iter(settings).len() > 1
}

/// Cargo finds a build fresh after its project has been moved or copied, but our records would still name the old
/// sources. So each place has a folder of its own. Nor does Cargo know of the flags that the wrapper adds.
fn target_dir(metadata: &Metadata, profile: &Profile, kani: bool) -> PathBuf {
    let place = (&metadata.workspace_root, &metadata.target_directory, super::models::fingerprint(), profile, kani);
    metadata.target_directory.join("aplomb").join(format!("{:016x}", hash(place))).into()
}

fn cargo(folder: &Path, selection: &Selection, subcommand: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(folder).args([subcommand, "--color=always"]);
    if let Some(manifest) = &selection.manifest {
        let mut flag = OsString::from("--manifest-path=");
        flag.push(manifest);
        command.arg(flag);
    }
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
    let is_published = ["registry+", "sparse+", "git+"].iter().any(|kind| artifact.package_id.repr.starts_with(kind));
    Ok(Some(Crate { name: artifact.target.name.replace('-', "_"), is_binary, is_published, invocation }))
}
