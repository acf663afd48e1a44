//! Which package of a workspace can hold an integration test of a library, and what that test needs.

use super::{Driver, Error, Package, Selection};
use cargo_metadata::{CrateType, DependencyKind, Edition, Metadata, semver};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A Cargo package's library, or else its first binary, as one run has compiled it.
#[derive(Clone, Debug, PartialEq)]
pub struct BuiltLibrary {
    id: String,
    package: String,
    version: String,
    crate_name: String,
    features: BTreeSet<String>,
}

pub struct Workspace(Metadata);

/// A member whose tests can name a library.
pub struct TestHost {
    pub name: String,
    pub root: PathBuf,
    pub is_older_than_2021: bool,
    /// The library's own name, which a counterexample uses.
    pub library: String,
    /// The name under which the member knows it.
    pub alias: String,
    /// The member's features that were on, and those that are on by default. Neither has `default` itself.
    pub features: BTreeSet<String>,
    pub default_features: BTreeSet<String>,
    /// As `--features DEPENDENCY/FEATURE` names them.
    pub dependencies: BTreeSet<String>,
}

impl Package {
    /// `None` for a single file.
    pub fn built_library(&self) -> Option<BuiltLibrary> {
        let library = self.crates.first()?;
        let feature = |arg: &String| {
            let cfg = arg.strip_prefix("--cfg=").unwrap_or(arg);
            Some(cfg.strip_prefix("feature=\"")?.strip_suffix('"')?.to_owned())
        };
        Some(BuiltLibrary {
            id: self.id()?.to_owned(),
            package: self.name.clone(),
            version: self.version().to_owned(),
            crate_name: library.name.clone(),
            features: library.invocation.args.iter().filter_map(feature).filter(|name| name != "default").collect(),
        })
    }
}

impl Driver<'_> {
    /// The workspace around `folder`, as it is now.
    pub fn workspace(self, folder: &Path, selection: &Selection) -> Result<Workspace, Error> {
        self.metadata(folder, selection).map(Workspace)
    }
}

impl Workspace {
    /// The package itself, if it is a member. Only its own tests can run its binaries.
    pub fn own_host(&self, library: &BuiltLibrary) -> Option<TestHost> {
        let own = *self.0.workspace_packages().iter().find(|member| member.id.repr == library.id)?;
        let (features, default_features) = (library.features.clone(), default_features(&own.features));
        Some(TestHost { features, default_features, ..host(own, library) })
    }

    /// The library's own package if that is a member, or else a member that always depends on it.
    pub fn host_of(&self, library: &BuiltLibrary) -> Option<TestHost> {
        let members = self.0.workspace_packages();
        if let Some(own) = members.iter().find(|member| member.id.repr == library.id) {
            let is_linkable = |kind: &CrateType| matches!(kind, CrateType::Lib | CrateType::RLib | CrateType::DyLib);
            if !own.targets.iter().any(|target| target.crate_types.iter().any(is_linkable) && !target.is_example()) {
                return None;
            }
            return self.own_host(library);
        }
        let version = semver::Version::parse(&library.version).ok()?;
        members.iter().find_map(|member| {
            let dependency = member.dependencies.iter().find(|dependency| {
                let is_always_there =
                    dependency.kind != DependencyKind::Build && !dependency.optional && dependency.target.is_none();
                is_always_there && dependency.name == library.package && dependency.req.matches(&version)
            })?;
            let alias = dependency.rename.as_ref().unwrap_or(&library.crate_name).replace('-', "_");
            Some(TestHost { alias, ..host(member, library) })
        })
    }

    /// Whether `folder` has the manifest of the workspace or of a member.
    pub fn has_manifest_in(&self, folder: &Path) -> bool {
        let members = self.0.packages.iter().filter_map(|member| member.manifest_path.parent());
        members.chain([&*self.0.workspace_root]).any(|root| is_same_file(root.as_ref(), folder))
    }

    /// Whether Cargo takes `file` for an integration test.
    pub fn has_test(&self, file: &Path) -> bool {
        let mut targets = self.0.packages.iter().flat_map(|member| &member.targets);
        targets.any(|target| target.is_test() && is_same_file(target.src_path.as_ref(), file))
    }
}

fn host(member: &cargo_metadata::Package, library: &BuiltLibrary) -> TestHost {
    TestHost {
        name: member.name.to_string(),
        root: member.manifest_path.parent().map(PathBuf::from).unwrap_or_default(),
        is_older_than_2021: member.edition < Edition::E2021,
        library: library.crate_name.clone(),
        alias: library.crate_name.clone(),
        features: BTreeSet::new(),
        default_features: BTreeSet::new(),
        dependencies: member.dependencies.iter().map(|it| it.rename.as_ref().unwrap_or(&it.name).clone()).collect(),
    }
}

/// Those of the `declared` features that `default` turns on, directly or not.
fn default_features(declared: &BTreeMap<String, Vec<String>>) -> BTreeSet<String> {
    let (mut pending, mut found) = (vec!["default"], BTreeSet::new());
    while let Some(entry) = pending.pop() {
        let name = match entry.split_once('/') {
            // `serde/std` also turns on the feature that stands for an optional `serde`.
            Some((dependency, _)) if stands_for_dependency(declared, dependency) => dependency,
            _ => entry,
        };
        if let Some(entries) = declared.get(name)
            && found.insert(name.to_owned())
        {
            pending.extend(entries.iter().map(String::as_str));
        }
    }
    found.remove("default");
    found
}

fn stands_for_dependency(declared: &BTreeMap<String, Vec<String>>, name: &str) -> bool {
    declared.get(name).is_some_and(|entries| entries.contains(&format!("dep:{name}")))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}
