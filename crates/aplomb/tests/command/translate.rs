//! What `aplomb translate` writes, and what it leaves alone.

use crate::support::{run, text};
use crate::{Folder, SAFE, manifest};
use serde_json::{Value, json};

fn translate(folder: &Folder, args: &[&str]) -> (Option<i32>, Value) {
    let output = run(folder.aplomb(&["translate", "--to=lean", "--out=lean code", "--format=json"]).args(args));
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap_or_else(|_| text(&output.stderr).into()))
}

#[test]
fn reports_each_function_of_a_package() {
    let code = "mod inner { pub fn hidden(c: char) -> bool { c.is_numeric() } }\n\
                pub fn raw(p: *mut u8) {\n unsafe { *p = 0 }\n}\npub const LIMIT: u8 = 3;";
    let folder = Folder::with(&[("Cargo.toml", &manifest("Two-words", "")), ("src/lib.rs", code)]);
    let (status, report) = translate(&folder, &[]);
    assert_eq!((status, &report["schema"], &report["module"]), (Some(3), &json!(1), &json!("TwoWords")));
    let summary = |it: &Value| json!([it["name"], it["lean"], it["status"], it["file"], it["line"]]);
    let functions: Vec<Value> = report["functions"].as_array().unwrap().iter().map(summary).collect();
    let expected = [
        json!(["inner::hidden", "two_words.inner.hidden", "translated", "src/lib.rs", 1]),
        json!(["raw", null, "skipped", "src/lib.rs", 3]),
        json!(["<char>::is_numeric", "two_words.std.char.is_numeric", "external", null, null]),
    ];
    assert_eq!(functions, expected);
    assert_eq!(report["constants"][0]["lean"], "two_words.LIMIT");
    assert!(folder.read("lean code/lean-toolchain").starts_with("leanprover/lean4:v"));
}

#[test]
fn overwrites_only_its_own_files() {
    let settings = "name = \"mine\"\n";
    let folder =
        Folder::with(&[("a.rs", SAFE), ("lean code/lakefile.toml", settings), ("lean code/Proofs.lean", "-- mine")]);
    assert_eq!(translate(&folder, &["a.rs"]).0, Some(0));
    folder.write("a.rs", "pub fn renamed() {}");
    assert_eq!(translate(&folder, &["a.rs"]).0, Some(0));
    assert!(folder.read("lean code/A.lean").contains("def renamed"));
    assert_eq!([folder.read("lean code/lakefile.toml"), folder.read("lean code/Proofs.lean")], [settings, "-- mine"]);

    folder.write("lean code/A.lean", "-- mine");
    let (status, message) = translate(&folder, &["a.rs"]);
    assert!(status == Some(2) && message.to_string().contains("A.lean was not written by aplomb"), "{message}");
    assert_eq!(folder.read("lean code/A.lean"), "-- mine");
}

#[test]
fn a_file_as_users_save_it_gives_the_same_code() {
    let code = "/// Größe,\n/// in two lines.\npub fn size(x: u8) -> u8 {\n    x + 1\n}\n";
    let [clean, saved] = [code.to_owned(), format!("\u{feff}{}", code.replace('\n', "\r\n"))].map(|code| {
        let folder = Folder::with(&[("größe 1.rs", &code)]);
        let (_, report) = translate(&folder, &["größe 1.rs"]);
        folder.read(&format!("lean code/{}.lean", report["module"].as_str().unwrap()))
    });
    assert!(clean.contains("/--\nGröße,\nin two lines.\n-/\ndef size"), "{clean}");
    assert_eq!(clean, saved);
}

#[test]
fn a_row_of_branches_gives_code_of_linear_size() {
    let size = |count: usize| {
        let branch =
            |at| format!("if k > {at} {{ if *p == {at} {{ return None; }} (p, q) = (q, p); }} else {{ *q += 1; }}");
        let branches: String = (0..count).map(branch).collect();
        let code = format!(
            "pub fn f<'a>(k: u8, mut p: &'a mut u8, mut q: &'a mut u8) -> Option<&'a mut u8> {{ {branches} Some(p) }}"
        );
        let folder = Folder::with(&[("a.rs", &code)]);
        assert_eq!(translate(&folder, &["a.rs"]).0, Some(0));
        folder.read("lean code/A.lean").len()
    };
    let (short, long) = (size(30), size(60));
    assert!(short < 30 * 1000 && long < 21 * short / 10, "{short} and {long} bytes");
}

#[test]
fn what_cannot_be_translated_is_bad_input() {
    let folder =
        Folder::with(&[("a.rs", SAFE), ("a.imp", "{ 0 }"), ("broken.rs", "fn f() -> u8 { true }"), ("file", "")]);
    for (args, cause) in [
        (&["a.imp"][..], "only Rust"),
        (&["a.rs", "--overflow=unbounded"], "machine integers"),
        (&["a.rs", "--to=coq"], "possible values: lean"),
        (&["a.rs", "--out=file"], "cannot read"),
        (&["broken.rs"], "mismatched types"),
    ] {
        let (status, message) = translate(&folder, args);
        assert!(status == Some(2) && message.to_string().contains(cause), "{args:?}: {message}");
    }
}
