//! What the front end gives to the engines and the report.

use super::kani::{Filter, Harness, Obligations};
use super::trust::Granted;
use crate::docs::Announcements;
use crate::report::{Functions, Place};
use crate::sources::file_name;
use aplomb_ir::{CheckId, FileId, Program};
use aplomb_rustc::Package;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A package or a single file that has been read.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    /// The folder to which reports give paths.
    pub root: PathBuf,
    /// Absent for `.imp`, which has no compiler.
    pub package: Option<Arc<Package>>,
    pub program: Arc<Program>,
    pub functions: Functions,
    pub documented: Arc<Announcements>,
    /// Those of the user's names that apply to it.
    pub names: Names,
    /// With only the crates that it is built with.
    pub granted: Granted,
    /// Present if all its checks together decide one claim about a Kani harness.
    pub harness: Option<Harness>,
    pub obligations: Obligations,
    pub lacks_std_sources: bool,
    pub warnings: Vec<String>,
}

impl Subject {
    /// The folder from which tools are given paths: the current one if the code is under it, so that a run from the
    /// root of a repository gives paths from there.
    pub fn base(&self) -> PathBuf {
        let root = self.package.as_ref().map_or(&*self.root, |package| package.workspace_root());
        std::env::current_dir().ok().filter(|here| root.starts_with(here)).unwrap_or_else(|| root.to_owned())
    }

    pub fn place(&self, id: CheckId) -> Place {
        let site = &self.program.sites[id.site];
        let source = &self.program.files[site.span.file];
        Place {
            package: self.name.clone(),
            function: site.function.clone(),
            kind: id.kind,
            file: self.file_name(site.span.file),
            line: site.span.start.line,
            column: site.span.start.column,
            end: site.span.end,
            path: file_name(&self.base(), source),
            source: Some(source.clone()),
        }
    }

    /// As reports give it.
    pub fn file_name(&self, file: FileId) -> String {
        file_name(&self.root, &self.program.files[file])
    }
}

/// A package, or the whole input, that the front end could not finish.
pub struct Unread {
    pub package: Option<Arc<Package>>,
    pub reason: String,
}

/// The functions that `--entry`, `--harness` and `--any` name, and what is trusted and assumed.
#[derive(Clone, Default)]
pub struct Names {
    pub entries: Vec<String>,
    pub harnesses: Filter,
    pub any: Vec<String>,
    /// The entries that packages' settings name, which `entries` overrides.
    pub configured: BTreeMap<String, Vec<String>>,
    /// For every package.
    pub granted: Granted,
    /// What each package's own settings add.
    pub granted_by_package: BTreeMap<String, Granted>,
}
