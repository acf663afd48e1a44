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
        (&["a.rs", "--entry=absent"], "--entry: there is no function named `absent`"),
        (&["a.rs", "--opaque=absent"], "--opaque: there is no function named `absent`"),
        (&["broken.rs"], "mismatched types"),
    ] {
        let (status, message) = translate(&folder, args);
        assert!(status == Some(2) && message.to_string().contains(cause), "{args:?}: {message}");
    }
}

/// Each function's name, status, and what it rests on.
fn outline(report: &Value) -> Value {
    report["functions"].as_array().unwrap().iter().map(|it| json!([it["name"], it["status"], it["rests_on"]])).collect()
}

#[test]
fn translates_the_part_that_is_asked_for() {
    let code = "fn raw(v: &[u8; 2]) -> u8 { unsafe { *v.as_ptr() } }
                fn half(x: u8) -> u8 { x / 2 }
                pub fn top(x: u8) -> u8 { half(x) + 1 }
                pub fn above(v: &[u8; 2]) -> u8 { top(raw(v)) }";
    let folder = Folder::with(&[("a.rs", code)]);
    let (status, report) = translate(&folder, &["a.rs"]);
    assert_eq!((status, &outline(&report)[3]), (Some(3), &json!(["above", "translated", ["a.raw"]])));

    let (status, report) = translate(&folder, &["a.rs", "--entry=top"]);
    assert_eq!((status, outline(&report)), (Some(0), json!([["half", "translated", []], ["top", "translated", []]])));
    assert!(!folder.read("lean code/A.lean").contains("above"));

    let (status, report) = translate(&folder, &["a.rs", "--opaque=raw", "--opaque=half"]);
    let expected = json!([
        ["raw", "opaque", []],
        ["half", "opaque", []],
        ["top", "translated", ["a.half"]],
        ["above", "translated", ["a.raw", "a.half"]]
    ]);
    assert_eq!((status, outline(&report)), (Some(0), expected));
    assert!(folder.read("lean code/A.lean").contains("opaque half (x : U8) : Result U8\n"));
}

#[test]
fn another_function_renames_no_helper() {
    let function = |name: &str, ty: &str| {
        format!("pub fn {name}(a: &mut [{ty}], b: &[{ty}]) {{ for (x, y) in a.iter_mut().zip(b) {{ *x ^= *y }} }}\n")
    };
    let helpers = |code: String| -> Vec<String> {
        let folder = Folder::with(&[("a.rs", &code)]);
        assert_eq!(translate(&folder, &["a.rs"]).0, Some(0));
        folder
            .read("lean code/A/Support.lean")
            .split("\n\n")
            .filter(|it| it.starts_with("def "))
            .map(str::to_owned)
            .collect()
    };
    let (alone, among) = (helpers(function("old", "u8")), helpers(function("new", "u16") + &function("old", "u8")));
    assert!(!alone.is_empty() && alone.iter().all(|helper| among.contains(helper)), "{alone:?} and {among:?}");
}

#[test]
fn a_workspace_is_one_project_with_a_file_for_each_module() {
    let folder = Folder::with(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"one\", \"two\"]\nresolver = \"2\"\n"),
        ("one/Cargo.toml", &manifest("one", "")),
        ("one/src/lib.rs", "pub mod old_name { pub fn f() {} }"),
        ("two/Cargo.toml", &manifest("two", "")),
        ("two/src/lib.rs", "pub fn g() {}"),
        ("lean code/One/Notes.lean", "-- mine"),
    ]);
    let (status, report) = translate(&folder, &["--workspace"]);
    assert_eq!((status, &report["modules"]), (Some(0), &json!(["One", "Two"])), "{report}");
    assert!(folder.read("lean code/lakefile.toml").contains(r#"defaultTargets = ["One", "Two"]"#));
    assert!(folder.read("lean code/One/Modules/OldName.lean").contains("def old_name.f"));

    folder.write("one/src/lib.rs", "pub mod fresh { pub fn f() {} }");
    assert_eq!(translate(&folder, &["--workspace", "--entry=f"]).1["modules"], json!(["One"]));
    assert!(folder.read("lean code/One.lean").contains("import One.Modules.Fresh\n"));
    assert!(!folder.path("lean code/One/Modules/OldName.lean").exists());
    assert_eq!(folder.read("lean code/One/Notes.lean"), "-- mine");
}
