//! Counterexamples as integration tests that Cargo runs.

use super::binary_test;
use crate::failure::Failure;
use crate::front_end::{self, Input};
use crate::options::CommonOptions;
use crate::output::create_folder;
use crate::progress::announce;
use crate::report::{Check, Replayed, Report};
use crate::sources::file_name;
use aplomb_ir::{Deadline, source_identifier};
use aplomb_rustc::{Driver, Supervisor, TestHost, Workspace};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

const NAME_LIMIT: usize = 60;

/// A test's file, and the package that is to run it.
struct Hosted {
    name: String,
    path: PathBuf,
    host: TestHost,
}

/// A finding always gets the same name, so a second run adds only the new ones.
pub fn write_tests(report: &Report, options: &CommonOptions, folder: &Path) -> Result<(), Failure> {
    if report.checks.iter().all(|check| check.counterexample.is_none()) {
        return Ok(());
    }
    let workspace = read_workspace(options)?;
    let is_for_cargo = workspace.as_ref().is_some_and(|workspace| is_tests_folder(folder, workspace));
    let (mut seen, mut hosted) = (BTreeMap::new(), Vec::new());
    for check in &report.checks {
        let Some(run) = &check.counterexample else { continue };
        let skip = |why: &str| announce("Skipping", &format!("{}:{}, {why}", check.place.path, check.place.line));
        if run.program.is_none() && run.run.is_none() {
            skip("which no program outside the package reaches");
            continue;
        }
        let occurrence = seen.entry(&check.fingerprint).and_modify(|count| *count += 1).or_insert(0);
        let name = test_name(check, *occurrence);
        let host = workspace.as_ref().and_then(|workspace| host_of(check, report, workspace));
        // One file that does not compile would stop all of the user's tests.
        let folder = match &host {
            None if run.run.is_some() => {
                skip("whose binary no member's tests can run");
                continue;
            }
            _ if !is_for_cargo => folder.to_owned(),
            Some(host) if let Some(name) = packages(&run.dependencies).find(|&it| !host.dependencies.contains(it)) => {
                skip(&format!("whose program needs `{name}`; name a folder other than `tests` to get it"));
                continue;
            }
            Some(host) if run.replayed == Replayed::Native => host.root.join("tests"),
            Some(_) => {
                skip("whose program cannot be compiled here; name a folder other than `tests` to get it");
                continue;
            }
            None => {
                skip("whose library no member's tests can link to; name a folder other than `tests` to get it");
                continue;
            }
        };
        create_folder(&folder)?;
        let path = folder.join(&name).with_extension("rs");
        let program = run.run.as_ref().map(|run| binary_test::program(run, &name)).or(run.program.clone());
        write_new(&path, &source(check, &name, &program.unwrap_or_default(), host.as_ref(), options))?;
        if let Some(host) = host {
            hosted.push(Hosted { name, path, host });
        }
    }
    say_how_to_run(&hosted, options)
}

fn packages(dependencies: &[String]) -> impl Iterator<Item = &str> {
    dependencies.iter().filter_map(|spec| spec.split('@').next())
}

/// `None` for a single file.
fn read_workspace(options: &CommonOptions) -> Result<Option<Workspace>, Failure> {
    let (None, Ok(Input::Cargo(folder))) = (options.imp_file(), front_end::input(options)) else { return Ok(None) };
    // The run's own time may be over, and its findings are still worth their tests.
    let supervisor = Supervisor::new(Deadline::after(options.timeout))?;
    Ok(Some(Driver::new(&supervisor, options.overflow()).workspace(folder, &options.selection())?))
}

/// Whether it is plain `tests`, or that of the workspace or of a member. All of these mean each package's own.
fn is_tests_folder(folder: &Path, workspace: &Workspace) -> bool {
    let is_of_package = |parent: &Path| parent == "" || parent == "." || workspace.has_manifest_in(parent);
    folder.ends_with("tests") && folder.parent().is_some_and(is_of_package)
}

fn host_of(check: &Check, report: &Report, workspace: &Workspace) -> Option<TestHost> {
    let named: Vec<_> = report.packages.iter().filter(|package| package.name == check.place.package).collect();
    // A check does not say which of two versions it is in.
    let [package] = named[..] else { return None };
    let library = package.library.as_ref()?;
    if runs_binary(check) { workspace.own_host(library) } else { workspace.host_of(library) }
}

fn runs_binary(check: &Check) -> bool {
    check.counterexample.as_ref().is_some_and(|it| it.run.is_some())
}

fn test_name(check: &Check, occurrence: usize) -> String {
    let words = check.place.function.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let function: String = Vec::from_iter(words).join("_").to_lowercase().chars().take(NAME_LIMIT).collect();
    let digest = String::from_iter(check.fingerprint.0.chars().take(6));
    format!("aplomb_{function}_{}_{digest}{occurrence}", check.place.kind.name())
}

fn source(check: &Check, name: &str, program: &str, host: Option<&TestHost>, options: &CommonOptions) -> String {
    let comment = |text: String| format!("// {}\n", text.replace(char::is_control, " "));
    let mut text = comment(format!("aplomb {}. This test fails until that is fixed.", check.title()));
    if let Some(host) = host {
        text += &comment(format!("{} --test {name}", cargo_test(host, options)));
        text += &feature_gate(host);
    }
    // A manifest may deny lints, which `warnings` then does not cover.
    text += "#![allow(warnings, unused)]\n\n";
    if let Some(host) = host.filter(|_| !runs_binary(check)) {
        text += &imports(host);
        let dependencies = check.counterexample.iter().flat_map(|run| packages(&run.dependencies));
        for package in dependencies.filter(|_| host.is_older_than_2021) {
            text += &format!("extern crate {};\n\n", source_identifier(&package.replace('-', "_")));
        }
    }
    text + &format!("#[test]\nfn {name}() {{\n    let _ = main();\n}}\n\n{}\n", program.trim_end())
}

/// Leaves the test out of a build that may lack the code which it calls. Features that are off by default and were
/// off in the run only add code, by Cargo's convention, so the test also runs under `--all-features`.
fn feature_gate(host: &TestHost) -> String {
    let on = host.features.iter().map(|name| format!("feature = {name:?}"));
    let off = host.default_features.difference(&host.features).map(|name| format!("not(feature = {name:?})"));
    match &Vec::from_iter(on.chain(off))[..] {
        [] => String::new(),
        [only] => format!("#![cfg({only})]\n"),
        all => format!("#![cfg(all({}))]\n", all.join(", ")),
    }
}

/// Gives the program, which is of edition 2021, the names that it expects.
fn imports(host: &TestHost) -> String {
    let (library, alias) = (source_identifier(&host.library), source_identifier(&host.alias));
    let mut text = String::new();
    if alias != library {
        text += &format!("extern crate {alias} as {library};\n\n");
    } else if host.is_older_than_2021 {
        text += &format!("extern crate {library};\n\n");
    }
    if host.is_older_than_2021 {
        text += "use std::prelude::rust_2021::*;\n\n";
    }
    text
}

/// The command that builds the code as the run did.
fn cargo_test(host: &TestHost, options: &CommonOptions) -> String {
    let mut command = format!("cargo test -p {}", host.name);
    let mut features: Vec<&str> = host.features.iter().map(String::as_str).collect();
    if host.default_features.is_subset(&host.features) {
        features.retain(|name| !host.default_features.contains(*name));
    } else {
        command += " --no-default-features";
    }
    // No `cfg` tells of the features that were given to a dependency.
    let asked = options.cargo.features.iter().flat_map(|list| list.split([',', ' ']));
    features.extend(asked.filter(|name| name.split_once('/').is_some_and(|(of, _)| host.dependencies.contains(of))));
    if !features.is_empty() {
        command += &format!(" --features {}", features.join(","));
    }
    if let Some(profile) = options.profile() {
        command += &format!(" --profile {profile}");
    }
    command
}

fn write_new(path: &Path, text: &str) -> Result<(), Failure> {
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => announce("Wrote", &shown(path)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => announce("Keeping", &shown(path)),
        Err(error) => return Err(Failure::BadInput(format!("cannot write {}: {error}", shown(path)))),
    }
    Ok(())
}

fn shown(path: &Path) -> String {
    file_name(&std::env::current_dir().unwrap_or_default(), path)
}

/// Asks Cargo which of the files it sees, since that depends on `autotests`, the edition and the other targets.
fn say_how_to_run(tests: &[Hosted], options: &CommonOptions) -> Result<(), Failure> {
    let Some(workspace) = read_workspace(options)? else { return Ok(()) };
    let mut commands = BTreeSet::new();
    let mut unseen: BTreeMap<&Path, String> = BTreeMap::new();
    for Hosted { name, path, host } in tests {
        commands.insert(cargo_test(host, options));
        if !workspace.has_test(path) {
            // A string of JSON is also one of TOML.
            let path = serde_json::json!(file_name(&host.root, &path.canonicalize().unwrap_or(path.clone())));
            *unseen.entry(&host.root).or_default() += &format!("\n[[test]]\nname = \"{name}\"\npath = {path}\n");
        }
    }
    for (root, tables) in unseen {
        let problem = "Cargo finds a test only in its package's `tests` folder, and not with `autotests = false`";
        announce("Note", &format!("{problem}; add this to {}:\n{tables}", shown(&root.join("Cargo.toml"))));
    }
    for command in commands {
        announce("Run", &command);
    }
    Ok(())
}
