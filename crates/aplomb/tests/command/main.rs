//! The command as a whole, on files and packages that each test creates.

mod analyze;
#[cfg(target_os = "linux")]
mod applications;
mod bad_input;
mod baseline;
mod cache;
mod cargo;
mod certify;
#[cfg(target_os = "linux")]
mod compiled;
mod conditions;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod formats;
mod fuzz;
mod gate;
mod horn;
mod imp;
mod kani;
#[cfg(target_os = "linux")]
mod known_answers;
mod library;
mod limits;
mod namesakes;
mod ownership;
#[cfg(unix)]
mod platform;
mod processes;
mod reexports;
mod report;
mod roots;
mod sarif;
mod settings;
mod shards;
mod skeleton;
#[cfg(unix)]
mod solver;
#[path = "../support/mod.rs"]
mod support;
mod translate;
mod trust;
#[cfg(unix)]
mod unfollowed;
mod units;

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use support::field;

/// `fail(255)` overflows, at line 1 and column 28.
const OVERFLOWS: &str = "pub fn fail(x: u8) -> u8 { x + 1 }\n";
const SAFE: &str = "pub fn safe(x: u8) -> u8 { x / 2 + 1 }\n";

/// Makes a dependency unread. It compiles only under Cargo, where aplomb's wrapper has this variable.
const UNREAD: &str = "const _: &str = env!(\"APLOMB_WRAPPER_FLAGS\");";

/// A scratch folder that the user works in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::TempDir::with_prefix("aplomb tést ").unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A library named `demo`; `rest` ends its manifest.
    fn package(source: &str, rest: &str) -> Folder {
        Folder::with(&[("Cargo.toml", &manifest("demo", rest)), ("src/lib.rs", source)])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[cfg(unix)]
    fn script(&self, name: &str, text: &str) -> PathBuf {
        // Written by a child: a file that one of our threads has open for writing cannot be executed by another's.
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#]).arg(self.path(name)).arg(text);
        assert!(support::run(&mut shell).status.success());
        self.path(name)
    }

    fn aplomb(&self, args: &[&str]) -> Command {
        let mut command = support::aplomb();
        command.current_dir(&self.0).args(args);
        command
    }

    fn check(&self, args: &[&str]) -> Value {
        support::report(self.aplomb(&["check"]).args(args))
    }

    /// The exit status, and all that was printed.
    fn outcome(&self, args: &[&str]) -> (i32, String) {
        let output = support::run(&mut self.aplomb(args));
        (output.status.code().unwrap(), support::text(&[output.stdout, output.stderr].concat()))
    }

    /// Fails unless the command ends with this status and says this.
    #[track_caller]
    fn expect(&self, args: &[&str], status: i32, words: &str) {
        let (found, said) = self.outcome(args);
        assert!(found == status && said.contains(words), "exit status {found}:\n{said}");
    }

    /// Where dataflow alone leaves checks open: a quick way to see which code was read.
    fn doubts(&self, args: &[&str]) -> Vec<String> {
        doubts(&support::report(self.aplomb(&["check", "--engines=dataflow"]).args(args)))
    }
}

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.2.3\"\nedition = \"2021\"\n{rest}\n")
}

/// Each check that is not proved, as `package file:line`.
fn doubts(report: &Value) -> Vec<String> {
    let open = support::checks(report).iter().filter(|check| check["status"] != "proved");
    open.map(|check| format!("{} {}:{}", field(check, "package"), field(check, "file"), check["line"])).collect()
}

/// The one check that is not proved.
fn finding(report: &Value) -> &Value {
    let open: Vec<_> = support::checks(report).iter().filter(|check| check["status"] != "proved").collect();
    assert_eq!(open.len(), 1, "{report:#}");
    open[0]
}

/// Each refuted check, as `file:line:column replayed`.
fn refutations(report: &Value) -> Vec<String> {
    let refuted = support::checks(report).iter().filter(|check| check["status"] == "refuted");
    let describe = |check: &Value| {
        let replayed = field(&check["counterexample"], "replayed");
        format!("{}:{}:{} {replayed}", field(check, "file"), check["line"], check["column"])
    };
    refuted.map(describe).collect()
}
