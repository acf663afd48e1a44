//! Builds the recording copy of a package, in which each probe logs that it is reached, with its tests and examples.
//!
//! The first try has every probe, every example and no development dependency. The compiler's errors then say which
//! dependencies to add, and which probes, examples and tests to leave out, until all that remains compiles.

use super::blocks::{self, Block};
use super::examples::{self, Example};
use super::package::{Package, Target};
use super::source::{Edited, Source};
use super::{list, text, write};
use crate::{Outcome, cargo};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

const RECORDER: &str = include_str!("native/recorder.rs");
/// The folder of the merged doc examples, and the name of their program.
const EXAMPLES: &str = "doc-examples";
/// Tests that use these only run the compiler, which takes long and reaches no probe.
const COMPILER_DRIVERS: [&str; 2] = ["trybuild", "compiletest_rs"];

pub struct Build<'a> {
    package: &'a Package,
    folder: &'a Path,
    target_folder: &'a Path,
    /// The library's files, with their probes.
    pub library: Vec<Source>,
    /// All other files, with their `unsafe` blocks.
    clients: Vec<Source>,
    tests: Vec<Target>,
    /// By its module, the name of each example.
    pub examples: BTreeMap<String, String>,
    dev_dependencies: BTreeSet<String>,
    pub left_out: Vec<String>,
}

pub struct Program {
    pub name: String,
    pub path: PathBuf,
}

/// One of the compiler's errors.
struct Error {
    /// The name of the test, or none for the library.
    test: Option<String>,
    diagnostic: Value,
}

impl<'a> Build<'a> {
    pub fn new(package: &'a Package, folder: &'a Path, target_folder: &'a Path) -> Result<Build<'a>, String> {
        let mut build = Build {
            package,
            folder,
            target_folder,
            library: Vec::new(),
            clients: Vec::new(),
            tests: package.tests(),
            examples: BTreeMap::new(),
            dev_dependencies: BTreeSet::new(),
            left_out: Vec::new(),
        };
        let mut probes = 0;
        for path in package.copy_to(folder)? {
            // What is not UTF-8 is no part of any crate.
            let Ok(text) = std::fs::read_to_string(folder.join(&path)) else { continue };
            let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            if package.is_in_library(&path) {
                let blocks = BTreeMap::from_iter((probes..).zip(blocks::all(&text)));
                probes += blocks.len();
                build.library.push(Source { path, text, blocks });
            } else {
                build.add_client(path, text);
            }
        }

        let examples = build.extract_examples()?;
        if !examples.is_empty() {
            build.tests.push(Target { name: EXAMPLES.to_owned(), path: Path::new(EXAMPLES).join("main.rs") });
        }
        for (number, Example { name, code }) in examples.into_iter().enumerate() {
            let module = format!("example_{number}");
            build.add_client(example_file(&module), code);
            build.examples.insert(module, name);
        }
        let recorder = folder.join(&package.library.path).with_file_name("aplomb_probe.rs");
        write(&recorder, &format!("{RECORDER}const PROBES: usize = {probes};\n"))?;
        Ok(build)
    }

    fn extract_examples(&mut self) -> Result<Vec<Example>, String> {
        loop {
            // Under `cfg(doctest)`, the library itself may use development dependencies, which `cargo rustdoc` omits.
            let text = self.package.manifest(&[], &self.dev_dependencies);
            self.write(Path::new("Cargo.toml"), &text.replace("dev-dependencies.", "dependencies."))?;
            match examples::extract(self.cargo(), &self.package.library.name) {
                Err(problem) if self.add_dependencies(&[&problem]) => {}
                outcome => return outcome,
            }
        }
    }

    fn add_client(&mut self, path: PathBuf, text: String) {
        let blocks = blocks::unsafe_only(&text).into_iter().enumerate().collect();
        self.clients.push(Source { path, text, blocks });
    }

    fn cargo(&self) -> Command {
        let mut cargo = cargo();
        cargo.current_dir(self.folder).env("CARGO_TARGET_DIR", self.target_folder).env("CARGO_BUILD_JOBS", "1");
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "--cap-lints=allow");
        cargo
    }

    pub fn compile(&mut self) -> Result<Vec<Program>, String> {
        loop {
            let edits = self.write_files()?;
            let arguments = ["build", "--lib", "--tests", "--keep-going", "--message-format=json"];
            let output = self.cargo().args(arguments).output().map_err(|error| format!("cannot run Cargo: {error}"))?;
            let (programs, errors) = read_messages(&String::from_utf8_lossy(&output.stdout));
            if output.status.success() {
                return Ok(programs);
            }
            let messages = Vec::from_iter(errors.iter().map(|it| text(&it.diagnostic["message"])));
            let is_mended = self.add_dependencies(&messages)
                || self.remove_statements(&errors, &edits)
                || self.remove_examples(&errors)
                || self.remove_tests(&errors);
            if !is_mended {
                let first = errors.first().map_or("", |it| text(&it.diagnostic["rendered"]));
                return Err(format!("it does not compile:\n{first}{}", String::from_utf8_lossy(&output.stderr)));
            }
        }
    }

    fn write_files(&self) -> Result<BTreeMap<PathBuf, Edited>, String> {
        let library = &self.package.library;
        let mut edits = BTreeMap::new();
        for source in &self.library {
            let mut edited = source.edit(recording_probe);
            if source.path == library.path {
                edited.text += "\npub mod aplomb_probe;\n";
            }
            edits.insert(source.path.clone(), edited);
        }
        // The build script is among these files, and cannot name the library. Its errors remove its statements too.
        for source in &self.clients {
            let edited = source.edit(|_, _| format!("{}::aplomb_probe::enter_unsafe();", library.name));
            edits.insert(source.path.clone(), edited);
        }
        for (path, edited) in &edits {
            self.write(path, &edited.text)?;
        }
        self.write(&Path::new(EXAMPLES).join("main.rs"), &examples::root(&library.name, self.examples.keys()))?;
        self.write(Path::new("Cargo.toml"), &self.package.manifest(&self.tests, &self.dev_dependencies))?;
        Ok(edits)
    }

    /// Leaves a file alone that has this text, so that Cargo does not build it again.
    fn write(&self, path: &Path, text: &str) -> Outcome {
        let path = self.folder.join(path);
        if std::fs::read_to_string(&path).is_ok_and(|old| old == text) { Ok(()) } else { write(&path, text) }
    }

    /// Benchmarks' dependencies are never missed, and so never built.
    fn add_dependencies(&mut self, errors: &[&str]) -> bool {
        let before = self.dev_dependencies.len();
        for name in self.package.dev_dependencies() {
            let is_named = |error: &&str| error.contains(&format!("`{name}`"));
            if errors.iter().any(is_named) && !COMPILER_DRIVERS.contains(&name.as_str()) {
                self.dev_dependencies.insert(name);
            }
        }
        self.dev_dependencies.len() > before
    }

    /// Removes the added statements in which an error starts, or else, in the library, those that it spans.
    fn remove_statements(&mut self, errors: &[Error], edits: &BTreeMap<PathBuf, Edited>) -> bool {
        let mut is_changed = false;
        for error in errors {
            for span in list(&error.diagnostic["spans"]).iter().filter(|it| it["is_primary"] == true) {
                let is_file =
                    |it: &&mut Source| self.folder.join(&it.path) == self.folder.join(text(&span["file_name"]));
                let Some(source) = self.library.iter_mut().chain(&mut self.clients).find(is_file) else { continue };
                let [start, end] = ["byte_start", "byte_end"].map(|it| span[it].as_u64().unwrap_or(0) as usize);
                for (number, statement) in &edits[&source.path].statements {
                    // The brace before the statement may be new too.
                    let starts_here = statement.contains(&start) || statement.start == start + 1;
                    if starts_here || (error.test.is_none() && (start..end).contains(&statement.start)) {
                        is_changed |= source.blocks.remove(number).is_some();
                    }
                }
            }
        }
        is_changed
    }

    fn remove_examples(&mut self, errors: &[Error]) -> bool {
        let mut files = BTreeSet::new();
        for span in errors.iter().flat_map(|it| list(&it.diagnostic["spans"])) {
            let mut span = span;
            // From a macro's body to its call.
            while span.is_object() {
                files.insert(PathBuf::from(text(&span["file_name"])));
                span = &span["expansion"]["span"];
            }
        }
        let before = self.left_out.len();
        let failing = self.examples.extract_if(.., |module, _| files.contains(&example_file(module)));
        self.left_out.extend(failing.map(|(_, name)| format!("{name} does not compile")));
        self.left_out.len() > before
    }

    fn remove_tests(&mut self, errors: &[Error]) -> bool {
        let before = self.left_out.len();
        let failing = self.tests.extract_if(.., |test| errors.iter().any(|it| it.test.as_ref() == Some(&test.name)));
        self.left_out.extend(failing.map(|test| format!("{} does not compile", test.path.display())));
        self.left_out.len() > before
    }
}

fn recording_probe(number: usize, block: &Block) -> String {
    match block.is_in_macro {
        true => format!("let _ = $crate::aplomb_probe::hit_in_macro({number}, module_path!());"),
        false => format!("let _ = crate::aplomb_probe::hit({number});"),
    }
}

fn example_file(module: &str) -> PathBuf {
    Path::new(EXAMPLES).join(format!("{module}.rs"))
}

fn read_messages(lines: &str) -> (Vec<Program>, Vec<Error>) {
    let (mut programs, mut errors) = (Vec::new(), Vec::new());
    for message in lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let target = &message["target"];
        let test =
            text(&target["name"]).strip_prefix("test-").filter(|_| target["kind"][0] == "test").map(String::from);
        if message["message"]["level"] == "error" {
            errors.push(Error { test, diagnostic: message["message"].clone() });
        } else if let (Some(name), Some(path)) = (test, message["executable"].as_str()) {
            programs.push(Program { name, path: path.into() });
        }
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    (programs, errors)
}
