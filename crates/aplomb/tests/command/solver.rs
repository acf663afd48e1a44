//! Where Z3 comes from, and what happens without a good one.

use crate::processes::{assert_nothing_is_left, eventually};
use crate::support::{self, field, run, text};
use crate::{Folder, SAFE, refutations};
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};

/// Only a solver refutes the first line, and any search the second.
const SOURCE: &str = "pub fn hard(x: u64) { assert!(x.wrapping_mul(0x9e37_79b9_7f4a_7c15) != 0x0123_4567_89ab_cdef) }\n\
                      pub fn easy(x: u8) -> u8 { x + 1 }\n";
const EASY: [&str; 1] = ["a.rs:2:28 native"];

/// A solver that states a version, and then does `rest` with each other line.
fn mock(folder: &Folder, version: &str, rest: &str) -> Command {
    let script = format!(
        r#"while read -r line; do case "$line" in
            *:version*) echo '(:version "{version}")';;
            "(echo"*) echo end-of-reply;;
            "(check-sat"*) {rest};;
        esac; done"#
    );
    let mut command = folder.aplomb(&["check", "a.rs"]);
    command.env("APLOMB_Z3", folder.script("z3", &script));
    command
}

/// With a cache that has no Z3, and an index that has nothing.
fn without_z3(command: &mut Command) -> &mut Command {
    let index = TcpListener::bind("127.0.0.1:0").unwrap();
    let inherited = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
    for name in inherited.filter(|name| name.starts_with("PIP_") || name.to_uppercase().ends_with("_PROXY")) {
        command.env_remove(name);
    }
    command.env_remove("APLOMB_Z3").env("PIP_CONFIG_FILE", "/dev/null");
    command.env("PIP_INDEX_URL", format!("http://{}", index.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut stream in index.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n").unwrap();
        }
    });
    command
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
    let check = |args: &[&str]| support::report(without_z3(folder.aplomb(&["check"]).args(args)));
    let missing = support::report(folder.aplomb(&["check", "a.rs"]).env("APLOMB_Z3", "./missing"));
    for (report, cause) in
        [(check(&["a.rs", "--offline"]), "--offline"), (check(&["a.rs"]), "404"), (missing, "./missing does not work")]
    {
        assert!(warning(&report).contains(cause) && report["z3"].is_null(), "{report:#}");
        assert_eq!(refutations(&report), EASY);
    }
    assert_eq!(warning(&check(&["safe.rs"])), "");
}

#[test]
fn a_setup_that_fails_says_why() {
    let output = run(without_z3(support::aplomb().arg("setup")));
    assert!(output.status.code() == Some(2) && text(&output.stderr).contains("404"), "{output:?}");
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
