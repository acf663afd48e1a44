//! Which packages the user's flags select. Cargo reads the same flags and rejects the bad ones, but does not say which
//! of the packages that it built were asked for.

use super::{Error, Package};
use cargo_metadata::{Metadata, PackageId};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Which packages are wanted, and built how.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Without it, Cargo looks for one from the folder that it runs in.
    pub manifest: Option<PathBuf>,
    /// Each is `NAME`, `NAME@VERSION`, or a glob over the names of the workspace's members.
    pub packages: Vec<String>,
    pub workspace: bool,
    pub excluded: Vec<String>,
    /// Whether to refuse to create a lock file. An existing one is never changed.
    pub locked: bool,
    /// Flags that `cargo check` and `cargo build` both take.
    pub cargo_flags: Vec<String>,
    /// Cargo's profile, if the user names one.
    pub profile: Option<String>,
    /// Whether that profile decides each crate's checks, rather than [`Driver::overflow`](super::Driver::overflow).
    pub profile_decides_checks: bool,
    /// Whether to build with `cfg(kani)` and the crate `kani`.
    pub kani: bool,
    /// Whether this process's binary starts with [`act_as_rustc_wrapper`](super::act_as_rustc_wrapper).
    pub acts_as_wrapper: bool,
}

impl Selection {
    /// The selected members of the workspace.
    pub(super) fn members<'m>(&self, metadata: &'m Metadata) -> Vec<&'m cargo_metadata::Package> {
        let is_selected = |member: &&cargo_metadata::Package| {
            if self.workspace {
                !self.excluded.iter().any(|spec| selects_member(spec, member))
            } else if self.packages.is_empty() {
                metadata.workspace_default_members.contains(&member.id)
            } else {
                self.packages.iter().any(|spec| selects_member(spec, member))
            }
        };
        metadata.workspace_packages().into_iter().filter(is_selected).collect()
    }

    /// Tells the wanted packages from those that were built only as their dependencies.
    pub(super) fn among(
        &self,
        mut built: BTreeMap<PackageId, Package>,
        metadata: &Metadata,
    ) -> Result<Vec<Package>, Error> {
        let mut wanted: Vec<PackageId> = self.members(metadata).iter().map(|member| member.id.clone()).collect();
        for spec in self.packages.iter().filter(|spec| !is_glob(spec)) {
            let named = built.iter().filter(|(_, package)| names(spec, &package.name, package.version()));
            let Some((id, _)) = named.max_by_key(|(id, _)| metadata.workspace_members.contains(id)) else {
                return Err(Error::BadInput(format!("`{spec}` is not the NAME or NAME@VERSION of a built package")));
            };
            wanted.push(id.clone());
        }
        let selected: Vec<_> = wanted.iter().filter_map(|id| built.remove(id)).collect();
        if selected.is_empty() {
            return Err(Error::BadInput("these flags select no library and no binary".to_owned()));
        }
        Ok(selected)
    }
}

fn is_glob(spec: &str) -> bool {
    spec.contains(['*', '?', '[', ']'])
}

fn selects_member(spec: &str, member: &cargo_metadata::Package) -> bool {
    if is_glob(spec) {
        glob::Pattern::new(spec).is_ok_and(|pattern| pattern.matches(&member.name))
    } else {
        names(spec, &member.name, &member.version.to_string())
    }
}

/// The version in `spec` may be absent, or only the start of one, as in `hex@0.4`.
fn names(spec: &str, name: &str, version: &str) -> bool {
    let Some((wanted_name, wanted_version)) = spec.split_once('@') else { return spec == name };
    let rest = version.strip_prefix(wanted_version);
    wanted_name == name && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
}
