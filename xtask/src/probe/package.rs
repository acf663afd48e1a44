//! Gets a package through Cargo, and makes copies of it that stand alone.

use super::{list, output, text, write};
use crate::cargo;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What would tie a copy to its old workspace, toolchain or build.
const LEFT_BEHIND: [&str; 6] = ["target", ".git", ".cargo", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"];

pub struct Package {
    /// As `cargo metadata` describes it.
    metadata: Value,
    folder: PathBuf,
    pub library: Target,
}

pub struct Target {
    pub name: String,
    /// Its root file, from the package's folder.
    pub path: PathBuf,
}

impl Package {
    pub fn local(folder: &Path) -> Result<Package, String> {
        let manifest = folder.join("Cargo.toml").canonicalize().map_err(|error| format!("no Cargo.toml: {error}"))?;
        Package::find(&manifest, &["--no-deps"], |it| {
            Path::new(text(&it["manifest_path"])).canonicalize().is_ok_and(|it| it == manifest)
        })
    }

    /// `subject` is `NAME` or `NAME@VERSION`. A package in `scratch` depends on it, so that Cargo downloads it.
    pub fn published(subject: &str, scratch: &Path) -> Result<Package, String> {
        let (name, version) = subject.split_once('@').map_or((subject, "*".into()), |it| (it.0, format!("={}", it.1)));
        let manifest = format!(
            "[package]\nname = 'aplomb-probe-download'\nedition = '2021'\n[workspace]\n[dependencies]\n\
             {} = {{ version = {}, default-features = false }}\n",
            json!(name),
            json!(version)
        );
        write(&scratch.join("Cargo.toml"), &manifest)?;
        write(&scratch.join("src/lib.rs"), "")?;
        // A crate may depend on a later version of itself, and Cargo lists the earlier one first.
        Package::find(&scratch.join("Cargo.toml"), &[], |it| it["name"] == name)
    }

    fn find(manifest: &Path, flags: &[&str], is_wanted: impl Fn(&Value) -> bool) -> Result<Package, String> {
        let said =
            output(cargo().args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest).args(flags))?;
        let all: Value = serde_json::from_str(&said).map_err(|error| format!("cannot read Cargo's answer: {error}"))?;
        let metadata = list(&all["packages"]).iter().find(|it| is_wanted(it)).ok_or("Cargo lists no such package")?;
        let folder = Path::new(text(&metadata["manifest_path"])).with_file_name("");
        let library = targets(metadata, "lib").chain(targets(metadata, "rlib")).next();
        let library = Target::new(library.ok_or("it has no library that Rust code can call")?, &folder)?;
        Ok(Package { metadata: metadata.clone(), folder, library })
    }

    /// The integration tests that the default features allow.
    pub fn tests(&self) -> Vec<Target> {
        let mut enabled = vec![json!("default")];
        let mut next = 0;
        while let Some(feature) = enabled.get(next) {
            let implied = list(&self.metadata["features"][text(feature)]);
            enabled.extend(Vec::from_iter(implied.iter().filter(|it| !enabled.contains(it)).cloned()));
            next += 1;
        }
        let is_allowed = |test: &&Value| list(&test["required-features"]).iter().all(|it| enabled.contains(it));
        targets(&self.metadata, "test").filter(is_allowed).filter_map(|it| Target::new(it, &self.folder).ok()).collect()
    }

    /// The names by which tests may use the development dependencies.
    pub fn dev_dependencies(&self) -> BTreeSet<String> {
        self.dependencies().filter(|it| it["kind"] == "dev").map(|it| key(it).replace('-', "_")).collect()
    }

    fn dependencies(&self) -> impl Iterator<Item = &Value> {
        list(&self.metadata["dependencies"]).iter()
    }

    /// Whether this file, given from the package's folder, seems to be a part of the library.
    pub fn is_in_library(&self, file: &Path) -> bool {
        let is_root = |target: &Value| Path::new(text(&target["src_path"])) == self.folder.join(file);
        let is_elsewhere = ["tests", "examples", "benches", "src/bin"].iter().any(|it| file.starts_with(it))
            || list(&self.metadata["targets"]).iter().any(is_root);
        file == self.library.path || (file.starts_with(self.library.path.with_file_name("")) && !is_elsewhere)
    }

    /// Copies all the files, and lists those that are Rust.
    pub fn copy_to(&self, copy: &Path) -> Result<Vec<PathBuf>, String> {
        let mut sources = Vec::new();
        let entries = WalkDir::new(&self.folder).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(|it| it.depth() != 1 || !LEFT_BEHIND.iter().any(|name| it.file_name() == *name))
        {
            let entry = entry.map_err(|error| error.to_string())?;
            let path = entry.path().strip_prefix(&self.folder).expect("the walk stays in its folder");
            let copied = match entry.file_type().is_dir() {
                true => std::fs::create_dir_all(copy.join(path)),
                false => std::fs::copy(entry.path(), copy.join(path)).map(drop),
            };
            copied.map_err(|error| format!("cannot copy {}: {error}", entry.path().display()))?;
            if entry.file_type().is_file() && path.extension().is_some_and(|it| it == "rs") {
                sources.push(path.to_owned());
            }
        }
        Ok(sources)
    }

    /// The manifest of a copy with the library, these tests and these of the development dependencies.
    /// JSON's strings, booleans and arrays are also TOML's.
    pub fn manifest(&self, tests: &[Target], dev_dependencies: &BTreeSet<String>) -> String {
        let package = &self.metadata;
        let build = targets(package, "custom-build").find_map(|it| Target::new(it, &self.folder).ok());
        let mut lines = vec!["[workspace]\n[profile.dev]\ndebug = false\nincremental = false\n[package]".to_owned()];
        lines.extend(fields(package, &[("name", "name"), ("version", "version"), ("edition", "edition")]));
        lines.extend(fields(package, &[("links", "links"), ("readme", "readme")]));
        lines.push(format!("build = {}", build.map_or(json!(false), |it| json!(it.path))));
        lines.extend(["bins", "examples", "tests", "benches"].map(|it| format!("auto{it} = false")));

        let Target { name, path } = &self.library;
        lines.push(format!("[lib]\nname = {}\npath = {}\ntest = false", json!(name), json!(path)));
        for Target { name, path } in tests {
            // The recorder tells the library from a test by the crate's name.
            lines.push(format!("[[test]]\nname = {}\npath = {}", json!(format!("test-{name}")), json!(path)));
        }

        let is_kept = |it: &&Value| it["kind"] != "dev" || dev_dependencies.contains(&key(it).replace('-', "_"));
        let kept = Vec::from_iter(self.dependencies().filter(is_kept));
        for dependency in &kept {
            let platform = dependency["target"].as_str().map_or(String::new(), |it| format!("target.{}.", json!(it)));
            let kind = dependency["kind"].as_str().map_or(String::new(), |it| format!("{it}-"));
            lines.push(format!("[{platform}{kind}dependencies.{}]", json!(key(dependency))));
            lines.extend(fields(dependency, &[("package", "name"), ("path", "path"), ("optional", "optional")]));
            lines
                .extend(fields(dependency, &[("features", "features"), ("default-features", "uses_default_features")]));
            if dependency["path"].is_null() {
                lines.push(format!("version = {}", dependency["req"]));
            }
        }

        lines.push("[features]".to_owned());
        let is_known = |implied: &&Value| match text(implied).split_once('/') {
            Some((name, _)) => kept.iter().any(|it| key(it) == name.trim_end_matches('?')),
            None => true,
        };
        for (feature, implied) in package["features"].as_object().into_iter().flatten() {
            lines.push(format!(
                "{} = {}",
                json!(feature),
                json!(Vec::from_iter(list(implied).iter().filter(is_known)))
            ));
        }
        lines.join("\n") + "\n"
    }
}

impl Target {
    fn new(target: &Value, folder: &Path) -> Result<Target, String> {
        let root = Path::new(text(&target["src_path"]));
        match root.strip_prefix(folder) {
            // What is written to the copy must not climb out of it.
            Ok(path) if !path.iter().any(|it| it == "..") => {
                Ok(Target { name: text(&target["name"]).to_owned(), path: path.to_owned() })
            }
            _ => Err(format!("{} is outside the package's folder", root.display())),
        }
    }
}

fn targets<'a>(package: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&package["targets"]).iter().filter(move |it| list(&it["kind"]).contains(&json!(kind)))
}

/// A dependency's key in the manifest.
fn key(dependency: &Value) -> &str {
    dependency["rename"].as_str().unwrap_or(text(&dependency["name"]))
}

/// A line of TOML for each field that is set. Each has its name in the manifest, and then that in the metadata.
fn fields(object: &Value, names: &[(&str, &str)]) -> Vec<String> {
    names.iter().filter(|it| !object[it.1].is_null()).map(|it| format!("{} = {}", it.0, object[it.1])).collect()
}
