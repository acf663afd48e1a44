//! What happens to the compiler's processes, with scripts standing in for it.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;

use crate::support::{self, field, run, text};
use crate::{Folder, OVERFLOWS, SAFE, finding, refutations};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

/// `aplomb check` with a compiler that never ends, and that starts a process of its own.
fn with_stuck_compiler(folder: &Folder) -> Command {
    let compiler = folder.script("stuck", r#"sleep 600 & echo $! >> "$(dirname "$0")/sleepers"; wait"#);
    std::fs::create_dir(folder.path("scratch")).unwrap();
    let mut command = folder.aplomb(&["check", "a.rs"]);
    command.env("RUSTC", compiler).env("TMPDIR", folder.path("scratch"));
    command
}

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..3000).any(|_| {
        sleep(Duration::from_millis(20));
        holds()
    });
    assert!(held, "{what}");
}

fn assert_no_sleeper_is_left(folder: &Folder) {
    for sleeper in folder.read("sleepers").lines() {
        eventually("a child outlives aplomb", || {
            let state = text(&run(Command::new("ps").args(["-o", "stat=", "-p", sleeper])).stdout);
            state.trim().is_empty() || state.trim().starts_with('Z')
        });
    }
}

pub fn assert_nothing_is_left(folder: &Folder) {
    assert_no_sleeper_is_left(folder);
    assert_eq!(std::fs::read_dir(folder.path("scratch")).unwrap().count(), 0);
}

#[test]
fn a_front_end_that_does_not_finish_gives_an_unknown_check() {
    let folder = Folder::with(&[("a.rs", SAFE)]);
    let report = support::report(with_stuck_compiler(&folder).arg("--timeout=2"));
    assert_eq!(report["verdict"], "unknown");
    assert_eq!(finding(&report)["reason"], "the front end did not finish within --timeout");
    assert_nothing_is_left(&folder);
}

#[test]
fn ctrl_c_ends_the_children() {
    let folder = Folder::with(&[("a.rs", SAFE), ("sleepers", "")]);
    let aplomb = with_stuck_compiler(&folder).stdout(Stdio::piped()).spawn().unwrap();
    eventually("the compiler starts", || !folder.read("sleepers").is_empty());
    run(Command::new("sh").args(["-c", "kill -INT $0", &aplomb.id().to_string()]));
    let output = aplomb.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stdout).as_str()), (Some(130), ""));
    assert_nothing_is_left(&folder);
}

#[test]
fn no_compiler_outlives_a_killed_run() {
    let folder = Folder::with(&[("a.rs", SAFE), ("sleepers", "")]);
    let mut aplomb = with_stuck_compiler(&folder).spawn().unwrap();
    eventually("the compiler starts", || !folder.read("sleepers").is_empty());
    aplomb.kill().unwrap();
    aplomb.wait().unwrap();
    assert_no_sleeper_is_left(&folder);
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let folder = Folder::with(&[("a.rs", SAFE)]);
    let mut aplomb = folder.aplomb(&["check", "a.rs"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop((aplomb.stdout.take(), aplomb.stderr.take()));
    assert_eq!(aplomb.wait().unwrap().code(), Some(0));
}

#[test]
fn a_run_that_the_compiled_code_does_not_repeat_refutes_nothing() {
    let source = "pub fn calm(x: u8) -> u8 { if cfg!(native) { 0 } else { x + 1 } }\n\
                  pub fn moved(x: u8) -> u8 { if cfg!(native) { panic!() }\n\
                      x + 1 }\n\
                  #[cfg(not(native))] pub fn gone(x: u8) -> u8 { x + 1 }\n";
    let folder = Folder::with(&[("a.rs", &format!("{source}{OVERFLOWS}"))]);
    let two_faced = r#"case "$*" in *-Cdebuginfo*) exec rustc "$@" --cfg native;; esac; exec rustc "$@""#;
    let report = support::report(folder.aplomb(&["check", "a.rs"]).env("RUSTC", folder.script("rustc", two_faced)));
    for (function, status, reason) in [
        ("calm", "unknown", "ends without a panic"),
        ("moved", "unknown", "panics elsewhere, at a.rs:2:47"),
        ("gone", "unknown", "does not compile: error[E0425]"),
        ("fail", "refuted", ""),
    ] {
        let mut checks = support::checks(&report).iter();
        let check = checks.find(|check| check["function"] == function && check["kind"] == "overflow").unwrap();
        assert!(check["status"] == status && field(check, "reason").contains(reason), "{check:#}");
    }
}

#[test]
fn the_private_main_of_a_file_is_replayed_as_a_program() {
    let source = "fn fail(x: u8) -> u8 { x + 1 }\nfn main() { crate::fail(255); }\n";
    let folder =
        Folder::with(&[("a.rs", source), ("documented.rs", &format!("//! No file can include this.\n{source}"))]);
    let report = folder.check(&["a.rs"]);
    assert_eq!(refutations(&report), ["a.rs:1:24 native"]);
    folder.write("elsewhere/program.rs", &field(&finding(&report)["counterexample"], "program"));
    support::succeed(support::rustc().current_dir(folder.path("elsewhere")).args(["--edition=2021", "program.rs"]))
        .unwrap();
    let said = support::succeed(&mut Command::new(folder.path("elsewhere/program"))).unwrap_err();
    assert!(said.contains("a.rs:1:24"), "{said}");

    let report = folder.check(&["documented.rs"]);
    assert_eq!(refutations(&report), ["documented.rs:2:24 native"]);
    assert!(finding(&report)["counterexample"]["program"].is_null());
}
