//! The search for arguments, variables, files and standard input on which a binary panics.

use crate::support::{self, checks, field, text};
use crate::{Folder, manifest};
use serde_json::{Value, json};
use std::process::Command;

const TOOL: &str = r#"use std::io::Read;
fn main() {
    let args = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["share", "--among", count] => println!("{}", 100 / count.parse::<u8>().unwrap_or(1)), // divide
        ["it's $HOME", path] => println!("{}", 8 / my_tool::parts(&std::fs::read_to_string(path).unwrap_or(";".into()))), // divide
        ["pipe"] => {
            let worker = std::thread::spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(5));
                let mut byte = [1];
                let _ = std::io::stdin().read(&mut byte);
                byte[0] - 1 // overflow
            });
            let _ = worker.join();
        }
        ["level"] => assert!(std::env::var("TOOL_LEVEL").is_err()), // assert
        _ => eprintln!("usage: my-tool share --among <COUNT>"),
    }
}"#;

const LIBRARY: &str = "pub fn parts(text: &str) -> u8 { if text.contains(';') { 2 } else { 0 } }";

fn search(folder: &Folder, args: &[&str]) -> Value {
    support::report(
        folder
            .aplomb(&["check", "--engines=dataflow,search", "--effort=0.4"])
            .args(args)
            .env_remove("APLOMB_COMPILED_SEARCH"),
    )
}

fn refuted(report: &Value) -> Vec<&Value> {
    checks(report).iter().filter(|check| check["status"] == "refuted").collect()
}

#[test]
fn every_kind_of_input_is_found_and_repeats_in_a_shell_and_in_a_test() {
    let folder =
        Folder::with(&[("Cargo.toml", &manifest("my-tool", "")), ("src/main.rs", TOOL), ("src/lib.rs", LIBRARY)]);
    let report = search(&folder, &["--write-tests=tests"]);
    let found =
        refuted(&report).into_iter().map(|it| format!("{}:{} {}", field(it, "file"), it["line"], field(it, "kind")));
    let expected = ["src/main.rs:5 divide", "src/main.rs:6 divide", "src/main.rs:12 overflow", "src/main.rs:16 assert"];
    assert_eq!(Vec::from_iter(found), expected);
    let run = json!({ "binary": "my-tool", "args": ["pipe"], "env": {}, "stdin": "AA==", "files": {} });
    assert_eq!(refuted(&report)[2]["counterexample"]["run"], run);
    let again = search(&folder, &["--no-cache", "--jobs=1"]);
    assert_eq!(refuted(&again), refuted(&report));

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder.path("")).args(["test", "--test=*", "--no-fail-fast", "--target-dir=target"]);
    let tested = support::run(&mut cargo);
    let path = format!("{}:{}", folder.path("target/debug").display(), std::env::var("PATH").unwrap());
    for check in refuted(&report) {
        let place = format!("panicked at {}:{}:", field(check, "file"), check["line"]);
        assert!(text(&tested.stdout).contains(&place), "{}", text(&tested.stderr));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &field(&check["counterexample"], "command")])
            .env("PATH", &path)
            .env("TMPDIR", folder.path(""));
        assert!(text(&support::run(&mut shell).stderr).contains(&place), "{check:#}");
    }
}

#[test]
fn a_panic_that_needs_a_race_a_server_or_confinement_is_not_reported() {
    let folder = Folder::with(&[("Cargo.toml", &manifest("demo", "")), ("outside", "kept")]);
    let source = r#"fn main() {
        match std::env::args().nth(1).as_deref() {
            Some("serve") => drop(std::net::TcpListener::bind("127.0.0.1:0").unwrap()),
            Some("tidy") => std::fs::remove_file(OUTSIDE).unwrap(),
            Some("race") => drop(std::thread::spawn(|| panic!())),
            Some("home") => drop(std::env::var("HOME").unwrap()),
            Some("spin") => loop { std::hint::black_box(()) },
            Some("wait") => std::thread::park(),
            _ => {}
        }
    }"#;
    folder.write("src/main.rs", &format!("{source} const OUTSIDE: &str = {:?};", folder.path("outside")));
    let report = search(&folder, &[]);
    assert_eq!(refuted(&report), [] as [&Value; 0]);
    assert_eq!(folder.read("outside"), "kept");
    let bind = checks(&report).iter().find(|check| check["line"] == 3 && check["kind"] == "unwrap").unwrap();
    assert!(field(bind, "reason").contains("would use files outside its folder, or the network"), "{bind:#}");
}
