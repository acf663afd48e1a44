//! Where Z3 comes from, and what happens without a good one.

use crate::processes::{assert_nothing_is_left, eventually};
use crate::support::{self, field, run, text};
use crate::{Folder, SAFE, refutations};
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};

/// Only a solver refutes the first line, and any search the second.
const SOURCE: &str = "pub fn hard(x: u64) { assert!(x.wrapping_mul(0x9e37_79b9_7f4a_7c15) != 0x0123_4567_89ab_cdef) }\n\
                      pub fn easy(x: u8) -> u8 { x + 1 }\n";
const EASY: [&str; 1] = ["a.rs:2:28 native"];

/// A solver that states a version, and then does `rest` with each other line.
fn mock(folder: &Folder, version: &str, rest: &str) -> Command {
    let script = format!(
        r#"while read -r line; do case "$line" in
            *:version*) echo '(:version "{version}")';;
            *"get-info :rlimit"*) echo '(:rlimit 1)';;
            "(echo"*) echo end-of-reply;;
            "(check-sat"*) {rest};;
        esac; done"#
    );
    let mut command = folder.aplomb(&["check", "a.rs"]);
    command.env("APLOMB_Z3", folder.script("z3", &script));
    command
}

/// Gives the command a cache that has no Z3, and its tools an index that has nothing. The result has the first line of
/// each request to that index.
fn without_z3(command: &mut Command) -> Receiver<String> {
    let index = TcpListener::bind("127.0.0.1:0").unwrap();
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("PIP_") || upper.starts_with("UV_") || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    let address = index.local_addr().unwrap();
    command.env_remove("APLOMB_Z3");
    command.env("PIP_CONFIG_FILE", "/dev/null").env("PIP_INDEX_URL", format!("http://{address}/for-pip"));
    command
        .env("UV_NO_CONFIG", "1")
        .env("UV_NO_CACHE", "1")
        .env("UV_DEFAULT_INDEX", format!("http://{address}/for-uv"));
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in index.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            sender.send(head[0].clone()).unwrap();
            stream.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n").unwrap();
        }
    });
    requests
}

/// `aplomb setup`, with only these scripts on the `PATH`.
fn setup_with(folder: &Folder, tools: &[(&str, &str)]) -> Command {
    std::fs::create_dir(folder.path("bin")).unwrap();
    std::fs::create_dir(folder.path("scratch")).unwrap();
    for (name, script) in tools {
        folder.script(&format!("bin/{name}"), &format!("PATH=/usr/bin:/bin\n{script}"));
    }
    let mut command = folder.aplomb(&["setup"]);
    command.env_remove("APLOMB_Z3").env("APLOMB_CACHE", folder.path("cache"));
    command.env("PATH", folder.path("bin")).env("TMPDIR", folder.path("scratch"));
    command
}

#[track_caller]
fn assert_fails(command: &mut Command, words: &str) {
    let output = run(command);
    let said = text(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(words) && said.contains("APLOMB_Z3"), "{said}");
}

fn warning(report: &Value) -> &str {
    report["warnings"][0].as_str().unwrap_or_default()
}

#[test]
fn queries_can_be_saved() {
    let folder = Folder::with(&[("a.rs", SOURCE)]);
    let report = folder.check(&["a.rs", "--engines=search", "--save-queries=new/queries"]);
    assert_eq!((refutations(&report).len(), warning(&report)), (2, ""));
    assert_eq!(field(&report, "z3"), aplomb_smt::PINNED_VERSION);
    assert!(folder.read("new/queries/0001-search.smt2").contains("bvmul"));
}

#[test]
fn the_other_engines_run_without_z3_and_the_report_says_why() {
    let folder = Folder::with(&[("a.rs", SOURCE), ("safe.rs", SAFE)]);
    let check = |args: &[&str], expected_requests: usize| {
        let mut command = folder.aplomb(&["check"]);
        let requests = without_z3(command.args(args));
        let report = support::report(&mut command);
        assert_eq!(requests.try_iter().count(), expected_requests, "{report:#}");
        report
    };
    let missing = support::report(folder.aplomb(&["check", "a.rs"]).env("APLOMB_Z3", "./missing"));
    for (report, cause) in [
        (check(&["a.rs", "--offline"], 0), "--offline"),
        (check(&["a.rs"], 1), "pip could not fetch it"),
        (missing, "./missing does not work"),
    ] {
        assert!(warning(&report).contains(cause) && report["z3"].is_null(), "{report:#}");
        assert_eq!(refutations(&report), EASY);
    }
    assert_eq!(warning(&check(&["safe.rs"], 0)), "");
}

#[test]
fn each_tool_asks_its_own_index_and_the_other_does_not_stand_in() {
    for (args, tool) in [(&["setup"][..], "pip"), (&["setup", "--with=uv"], "uv")] {
        let mut command = support::aplomb();
        let requests = without_z3(command.args(args));
        assert_fails(&mut command, &format!("{tool} could not fetch it"));
        assert_eq!(Vec::from_iter(requests.try_iter()), [format!("GET /for-{tool}/z3-solver/ HTTP/1.1")]);
    }
}

#[test]
fn a_setup_that_fails_says_why() {
    let no_pip = ("python3", "echo 'No module named pip' >&2; exit 1");
    let uv = ("uv", r#"[ "$1" = --version ] || { echo 'the proxy refuses' >&2; exit 2; }"#);
    assert_fails(&mut setup_with(&Folder::with(&[]), &[no_pip]), "neither pip nor uv is on the PATH");
    assert_fails(&mut setup_with(&Folder::with(&[]), &[no_pip, uv]), "uv could not fetch it (the proxy refuses)");
    assert_fails(setup_with(&Folder::with(&[]), &[uv]).arg("--with=pip"), "pip is not on the PATH");
    assert_fails(&mut setup_with(&Folder::with(&[]), &[("pip", "true")]), "it left no z3_solver-");
}

#[test]
fn a_wheel_is_not_taken_on_pip_s_word() {
    let pip = r#"while [ $# -gt 0 ]; do
            case "$1" in --platform) tag=$2;; --dest) echo other > "$2/z3_solver-5.5.0.0-py3-none-$tag.whl";; esac; shift
        done"#;
    let folder = Folder::with(&[]);
    assert_fails(&mut setup_with(&folder, &[("pip3", pip)]), "does not have the expected checksum");
    assert!(!folder.path("cache/z3-5.5.0/z3").exists());
}

#[test]
fn a_download_that_hangs_ends_at_the_timeout_and_on_ctrl_c() {
    let pip =
        [("pip3", r#"[ "$1" = --version ] && exit; touch "$TMPDIR/part"; sleep 600 & echo $! >> sleepers; wait"#)];
    let folder = Folder::with(&[("sleepers", "")]);
    assert_fails(setup_with(&folder, &pip).arg("--timeout=1"), "the time ran out");
    assert_nothing_is_left(&folder);

    let folder = Folder::with(&[("sleepers", "")]);
    let mut aplomb = setup_with(&folder, &pip).stderr(Stdio::null()).spawn().unwrap();
    eventually("pip starts", || !folder.read("sleepers").is_empty());
    run(Command::new("sh").args(["-c", "kill -INT $0", &aplomb.id().to_string()]));
    assert_eq!(aplomb.wait().unwrap().code(), Some(130));
    assert_nothing_is_left(&folder);
}

#[test]
fn a_bad_solver_decides_nothing_and_its_version_is_named() {
    let folder = Folder::with(&[("a.rs", SOURCE)]);
    for misbehaviour in ["exit 7", "echo sat"] {
        let report = support::report(&mut mock(&folder, "4.0.1", misbehaviour));
        assert!(warning(&report).contains("Z3 4.0.1 is untested"), "{report:#}");
        assert_eq!(refutations(&report), EASY);
        assert_eq!(crate::doubts(&report).len(), 2);
    }
}

#[test]
fn a_solver_that_proves_everything_or_never_answers_proves_nothing() {
    let folder = Folder::with(&[("a.rs", SOURCE)]);
    for (misbehaviour, words) in [("echo unsat", "answers `unsat` where nothing is asserted"), ("exec sleep 600", "")] {
        let report = support::report(
            mock(&folder, aplomb_smt::PINNED_VERSION, misbehaviour).args(["--timeout=5", "--engines=dataflow,horn"]),
        );
        assert!(warning(&report).contains(words), "{report:#}");
        assert_eq!(crate::doubts(&report).len(), 2);
    }
}

#[test]
fn ctrl_c_ends_the_solvers() {
    let folder = Folder::with(&[("a.rs", SOURCE), ("sleepers", "")]);
    std::fs::create_dir(folder.path("scratch")).unwrap();
    let mut command = mock(&folder, "5.5.0", r#"echo $$ >> "$(dirname "$0")/sleepers"; exec sleep 600"#);
    let mut aplomb = command.env("TMPDIR", folder.path("scratch")).stdout(Stdio::null()).spawn().unwrap();
    eventually("a solver starts", || !folder.read("sleepers").is_empty());
    run(Command::new("sh").args(["-c", "kill -INT $0", &aplomb.id().to_string()]));
    assert_eq!(aplomb.wait().unwrap().code(), Some(130));
    assert_nothing_is_left(&folder);
}
