//! `aplomb check --certify` and `aplomb recheck`

use crate::support::{self, checks, field, run, text};
use crate::{Folder, SAFE};
use serde_json::{Value, json};

/// Written by the first release of format 1, about `SOURCE`. It must be accepted for ever.
pub const RELEASED: &str = include_str!("certificate-1.json");

const SOURCE: &str = "\
fn depth(n: u8) -> u8 { if n == 0 { 0 } else { depth(n - 1) / 2 + 1 } }
pub fn walk(ring: &[u8; 200], laps: u32) -> u8 {
    let (mut at, mut left) = (0, laps);
    while left > 0 {
        at = if at == 199 { 0 } else { at + 1 };
        left -= 1;
    }
    depth(ring[at]) + 100
}
pub fn fail(x: u8) -> u8 { x + 1 }
";

/// The exit status, and what was printed.
fn recheck(folder: &Folder, certificate: &str, path: &[&str]) -> (i32, String) {
    folder.write("kept.json", certificate);
    let output = run(folder.aplomb(&["recheck", "kept.json"]).args(path));
    (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
}

fn certified(folder: &Folder) -> Value {
    let report = folder.check(&["a.rs", "--engines=dataflow", "--certify", "--save-certificates=kept"]);
    for check in checks(&report) {
        assert_eq!(check["certified"], check["function"] != "fail", "{check:#}");
    }
    assert_eq!(report["certified"], checks(&report).len() - 1);
    serde_json::from_str(&folder.read("kept/a.certificate.json")).unwrap()
}

/// Calls `change` on every value inside, until it says that it made a change.
fn change_first(value: &mut Value, change: &impl Fn(&mut Value) -> bool) -> bool {
    change(value)
        || match value {
            Value::Array(items) => items.iter_mut().any(|item| change_first(item, change)),
            Value::Object(fields) => fields.values_mut().any(|field| change_first(field, change)),
            _ => false,
        }
}

#[test]
fn a_saved_certificate_is_accepted_until_the_code_changes() {
    let folder = Folder::with(&[("a.rs", SOURCE)]);
    let saved = serde_json::to_string_pretty(&certified(&folder)).unwrap();
    let resaved = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
    assert_eq!(recheck(&folder, &resaved, &["a.rs"]), (0, "accepted: 7 checks of `a` cannot fail\n".to_owned()));

    folder.write("a.rs", &format!("// Lines may move.\n{SOURCE}"));
    let (_, moved) = recheck(&folder, &saved, &["a.rs", "--format=json"]);
    assert_eq!(
        serde_json::from_str::<Value>(&moved).unwrap()["checks"][0]["line"].as_u64().map(|line| line > 1),
        Some(true)
    );

    folder.write("a.rs", &SOURCE.replace("199", "200"));
    let (status, said) = recheck(&folder, &saved, &["a.rs"]);
    assert!(status == 1 && said.starts_with("stale:"), "{said}");
}

#[test]
fn the_checker_rejects_what_is_not_true() {
    let folder = Folder::with(&[("a.rs", SOURCE)]);
    let good = certified(&folder);
    let rejects = |what: &str, part: &str, change: &dyn Fn(&mut Value) -> bool| {
        let mut bad = good.clone();
        assert!(change_first(&mut bad[part], &change), "there is no place for {what}");
        let (status, said) = recheck(&folder, &bad.to_string(), &[]);
        assert!(status == 1 && said.starts_with("rejected:"), "{what}: {said}");
    };
    let replace = |value: &mut Value, old: Value, new: Value| (*value == old).then(|| *value = new).is_some();
    let within = |value: &mut Value, key: &str, old: u64, new: u64| {
        value.get_mut(key).is_some_and(|inner| change_first(inner, &|it| replace(it, json!(old), json!(new))))
    };
    rejects("a narrowed bound", "certificate", &|it| within(it, "facts", 199, 198));
    rejects("a dropped edge", "certificate", &|it| {
        let script = it.get_mut("script").and_then(Value::as_array_mut);
        script.is_some_and(|script| {
            script.iter().position(|step| step.get("jump").is_some()).map(|at| script.remove(at)).is_some()
        })
    });
    rejects("a dropped invariant", "certificate", &|it| {
        it.get_mut("invariants").and_then(Value::as_array_mut).is_some_and(|all| all.pop().is_some())
    });
    rejects("a false summary", "certificate", &|it| {
        let ensures = it.get_mut("ensures").and_then(Value::as_array_mut).filter(|it| !it.is_empty());
        ensures.map(|it| it.push(json!([0, [[-1, [1]]]]))).is_some()
    });
    rejects("a precondition that no caller shows", "certificate", &|it| {
        let is_called = it["ensures"].as_array().is_some_and(|it| !it.is_empty());
        is_called && replace(&mut it["requires"], json!([]), json!([[-1, [[1, [0, 1]]]]]))
    });
    rejects("a root without a summary", "certificate", &|it| {
        it.get_mut("summaries").and_then(Value::as_array_mut).is_some_and(|all| all.pop().is_some())
    });
    rejects("a claim of a check that can fail", "certificate", &|it| {
        let claims = it.get_mut("claims").and_then(Value::as_array_mut);
        claims.map(|it| it.extend((0..40).map(|site| json!({ "site": site, "kind": "overflow" })))).is_some()
    });
    rejects("IR that has changed", "program", &|it| replace(it, json!(199), json!(150)));
}

const RING: &str = "\
pub struct Ring { at: usize, slots: [u8; 8] }
impl Ring {
    pub fn new() -> Ring { Ring { at: 0, slots: [0; 8] } }
    pub fn turn(&mut self) -> u8 { self.at = (self.at + 1) % 8; self.slots[self.at] }
    pub fn peek(&self) -> u8 { self.slots[self.at] }
}
impl std::fmt::Display for Ring {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, \"{} of {:?}\", self.at, self.peek()) }
}
fn climb(depth: usize, table: &[u8; 32]) -> u8 { if depth == 31 { table[depth] } else { climb(depth + 1, table) } }
pub fn top(table: &[u8; 32]) -> u8 { climb(0, table) }
fn settle(level: &mut u8) { if *level > 9 { *level /= 2; settle(level) } }
pub fn digit(mut level: u8) -> u8 { settle(&mut level); level + b'0' }
pub fn tail(text: &str) -> &str { if text.as_bytes().first() == Some(&b'=') { &text[1..] } else { text } }
pub fn fail(x: u8) -> u8 { x + 1 }
";

#[test]
fn invariants_and_preconditions_are_certified_and_false_ones_rejected() {
    let folder = Folder::with(&[("a.rs", RING)]);
    let good = certified(&folder);
    assert_eq!(recheck(&folder, &good.to_string(), &["a.rs"]).0, 0);
    assert_eq!(good["certificate"]["pools"], json!([[[7, [[-1, [0]]]]]]), "`at <= 7`");
    let summaries = good["certificate"]["summaries"].as_array().unwrap();
    let climb = summaries.iter().position(|it| it["requires"].to_string().contains("[31,[[-1,[0,1]]]]")).unwrap();
    let requires = format!("/certificate/summaries/{climb}/requires");
    for (what, field, value) in [
        ("an invariant that a method breaks", "/certificate/pools/0", json!([[6, [[-1, [0]]]]])),
        ("an invariant that no constructor makes", "/certificate/pools/0", json!([[7, [[-1, [0]]]], [-1, [[1, [0]]]]])),
        ("an invariant of which all follows", "/certificate/pools/0", json!([[7, [[-1, [0]]]], [-1, []]])),
        ("a proof without its invariant", "/certificate/pools", json!([])),
        ("a precondition that the recursion breaks", &requires, json!([[30, [[-1, [0, 1]]]]])),
        ("a proof without its precondition", &requires, json!([])),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(field).unwrap() = value;
        let (status, said) = recheck(&folder, &bad.to_string(), &[]);
        assert!(status == 1 && said.starts_with("rejected:"), "{what}: {said}");
    }

    // The file's plan cannot give a pool to a field that outside code can change.
    folder.write("a.rs", &RING.replace("{ at: usize", "{ pub at: usize"));
    assert!(recheck(&folder, &good.to_string(), &["a.rs"]).1.starts_with("stale:"));
}

#[test]
fn only_the_checks_that_the_certificate_supports_are_listed() {
    let folder = Folder::with(&[("a.rs", SOURCE)]);
    let (fresh, released) = (certified(&folder), serde_json::from_str::<Value>(RELEASED).unwrap());
    let with_line = |certificate: &Value, site: Option<u32>| {
        let (mut changed, mut line) = (certificate.clone(), certificate["checks"][0].clone());
        (line["function"], line["line"]) = (json!("fail"), json!(10));
        line["site"] = site.map_or(line["site"].clone(), |site| json!(site));
        changed["checks"].as_array_mut().unwrap().push(line);
        changed
    };
    let mut bad = vec![with_line(&released, None), with_line(&released, Some(999)), with_line(&fresh, None)];
    for (field, value) in
        [("/checks/0/line", json!(10)), ("/checks/0/function", json!("fail")), ("/options/overflow", json!("wrap"))]
    {
        let mut changed = fresh.clone();
        *changed.pointer_mut(field).unwrap() = value;
        bad.push(changed);
    }
    for certificate in bad {
        for path in [&[][..], &["a.rs"]] {
            let (status, said) = recheck(&folder, &certificate.to_string(), path);
            assert!(status == 1 && said.starts_with("rejected:"), "{said}");
        }
    }

    // No run gets to a check that the program does not have, so the checker accepts any claim of one.
    let listed = |certificate: &Value, args: &[&str]| {
        serde_json::from_str::<Value>(&recheck(&folder, &certificate.to_string(), args).1).unwrap()
    };
    let mut vacuous = with_line(&released, Some(999));
    vacuous["certificate"]["claims"].as_array_mut().unwrap().push(json!({ "site": 999, "kind": "overflow" }));
    let report = listed(&vacuous, &["--format=json"]);
    assert_eq!((checks(&report).len(), &report["omitted"]), (7, &json!(1)));
    assert!(report["unverified"].as_array().unwrap().contains(&json!("checks[].line")));

    // Whoever edits the names can drop the digest too, but with PATH they come from the source.
    let mut renamed: Value =
        serde_json::from_str(&fresh.to_string().replace("\"a\"", "\"b\"").replace("walk", "fail")).unwrap();
    renamed["digest"] = Value::Null;
    let report = listed(&renamed, &["a.rs", "--format=json"]);
    assert_eq!((&report["package"], checks(&report).len(), &report["unverified"]), (&json!("a"), 7, &json!([])));
    assert!(checks(&report).iter().all(|check| check["function"] != "fail"));
}

#[test]
fn a_certificate_remembers_its_profile_and_its_entries() {
    let source = "pub fn first(bytes: &[u8], x: u8) -> u8 { if bytes.len() > 1 { bytes[1..][0] + x } else { 0 } }";
    let folder = Folder::package(source, "");
    let flags = ["--release", "--entry=first", "--engines=dataflow", "--certify", "--save-certificates=kept"];
    let count = folder.check(&flags)["certified"].clone();
    let saved = folder.read("kept/demo.certificate.json");
    let accepted = format!("accepted: {count} checks of `demo` cannot fail under --profile=release --entry=first");
    for path in [&[][..], &["."]] {
        let (status, said) = recheck(&folder, &saved, path);
        assert!(status == 0 && said.starts_with(&accepted), "{said}");
    }
    assert_eq!(recheck(&folder, &saved, &[".", "--profile=dev"]).0, 2);
    folder.write("Cargo.toml", &crate::manifest("demo", "[profile.release]\noverflow-checks = true"));
    assert!(recheck(&folder, &saved, &["."]).1.starts_with("stale:"));
}

#[test]
fn a_released_certificate_still_opens_and_a_bad_file_is_named() {
    let folder = Folder::with(&[]);
    let (status, said) = recheck(&folder, RELEASED, &[]);
    assert!(status == 0 && said.starts_with("accepted: 7 checks"), "{said}");
    for (bad, message) in [
        (&RELEASED[..RELEASED.len() / 2], "is damaged"),
        (&RELEASED.replace("\"absurd\"", "\"obvious\""), "is damaged"),
        ("[]", "is not a certificate"),
        (r#"{"format": 3}"#, "use a newer aplomb"),
    ] {
        let (status, said) = recheck(&folder, bad, &[]);
        assert!(status == 2 && said.contains(message), "{said}");
    }
}

#[test]
fn without_lean_the_flag_says_how_to_get_it() {
    let folder = Folder::with(&[("a.rs", SAFE)]);
    let output = run(folder.aplomb(&["check", "a.rs", "--certify"]).env("APLOMB_LAKE", folder.path("no-lake")));
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains("conda-forge lean4="), "{}", text(&output.stderr));
}

#[cfg(unix)]
#[test]
fn a_rejection_is_our_fault_and_a_dead_checker_certifies_nothing() {
    for (checker, verdict, warning) in
        [("echo no; exit 1", "unknown", "a fault in aplomb"), ("kill -9 $$", "proved", "is not certified")]
    {
        let folder = Folder::with(&[("a.imp", "{ let x = 1 in assert(x = 1) }")]);
        let checker = folder.script("checker", checker);
        let lake =
            folder.script("lake", &format!("mkdir -p .lake/build/bin && cp '{}' .lake/build/bin", checker.display()));
        let mut command = folder.aplomb(&["check", "a.imp", "--certify", "--save-certificates=kept"]);
        let report = support::report(command.env("APLOMB_LAKE", lake).env("APLOMB_CACHE", folder.path("cache")));
        assert_eq!((&report["verdict"], &report["certified"]), (&json!(verdict), &json!(0)));
        assert!(report["warnings"][0].as_str().unwrap().contains(warning), "{report:#}");
        assert_eq!(field(&report["checks"][0]["cause"], "kind") == "internal", verdict == "unknown");
        assert!(!folder.path("kept/a.certificate.json").exists());
    }
}
